// The view of all that can be taken back: tidies, marks, and files that are kept apart.

import { ask } from "./api.js";
import { allowTogether, markBadge, markTool } from "./deciding.js";
import { element, icon, reusing } from "./dom.js";
import { fileItem } from "./findings.js";
import { byteSize, counted, date } from "./format.js";
import { card } from "./groups.js";
import { notice } from "./notices.js";
import { scopeOf } from "./route.js";
import { tidyButton, undoTidy } from "./tidy.js";

const LARGEST_PAGE = 1000;
const CARDS = { tidies: tidiesCard, apart: apartCard, marked: markedCard };

export function decisionsView(route) {
  const [cards, tidy] = [reusing(([name, list]) => CARDS[name](list)), tidyButton({ rejected: true })];
  return {
    async *load(count, { signal }) {
      let [marked, page] = [[], null];
      do {
        page = await ask(
          "decisions",
          { ...scopeOf(route), offset: marked.length, limit: Math.min(count, LARGEST_PAGE) },
          { signal },
        );
        marked = [...marked, ...page.marked];
      } while (page.marked.length && marked.length < Math.min(count, page.total));
      const all = page.tidies.length + page.apart.length + marked.length;
      yield { ...page, marked, pictures: marked, count: all, hasMore: marked.length < page.total };
    },
    nodes: (result) => cards(Object.keys(CARDS).flatMap((name) => (result[name].length ? [[name, result[name]]] : []))),
    heading: (result) => ({
      title: "Decisions",
      subtitle: "What you decided here, or with the command line. Each can be taken back.",
      actions: [result?.rejected && tidy],
    }),
    empty: () => notice("check", "Nothing is decided yet"),
  };
}

const row = (text, note, button) =>
  element(
    "li",
    { class: "file" },
    element("div", { class: "facts" }, element("b", {}, text), element("span", {}, note)),
    button,
  );

function tidiesCard(tidies) {
  const item = ({ id, when, files, bytes, target }) =>
    row(
      `${counted(files, "file")}, ${byteSize(bytes)}${when ? `, on ${date(when)}` : ""}`,
      `Moved to ${target}`,
      element("button", { onclick: () => undoTidy(id) }, icon("undo"), "Undo"),
    );
  return card(["Tidies"], ...tidies.map(item));
}

function apartCard(pairs) {
  const item = ([first, second]) =>
    row(
      first.path,
      `and ${second.path}`,
      element("button", { onclick: () => allowTogether(first, [second]) }, "Group again"),
    );
  return card(["Kept apart"], ...pairs.map(item));
}

function markedCard(pictures) {
  const tools = (picture) => ["keep", "reject"].map((decision) => markTool(picture, decision));
  const item = (picture) =>
    fileItem({ path: picture.path, picture }, { badges: [markBadge(picture)], tools: tools(picture) });
  return card(["Marked"], ...pictures.map(item));
}
