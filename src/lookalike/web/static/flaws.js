// The views of spoilt pictures, and of files that could not be read.

import { ask } from "./api.js";
import { markBadge, markTool } from "./deciding.js";
import { element, reusing } from "./dom.js";
import { nothingIn, unread } from "./empty.js";
import { fileItem, findings } from "./findings.js";
import { counted } from "./format.js";
import { card } from "./groups.js";
import { notice } from "./notices.js";
import { scopeOf } from "./route.js";
import { server } from "./status.js";
import { showPlan, tidyButton, undoButton } from "./tidy.js";

const TITLES = { blank: "Blank", blurry: "Blurry", bright: "Overexposed", damaged: "Damaged", dark: "Too dark" };

export function flawsView(route) {
  const { load, waiting } = findings("flaws", scopeOf(route), "flaws", "Looking for flaws");
  const [tidy, undo] = [tidyButton({ flaw: Object.keys(TITLES) }), undoButton()];
  const cards = reusing(kindCard);
  return {
    load,
    nodes: ({ flaws, kinds }) =>
      cards(Object.entries(Object.groupBy(flaws, ({ kind }) => kind)).map(([kind, own]) => [kind, kinds[kind], own])),
    heading: (result) => ({
      title: "Flaws",
      subtitle: result?.count
        ? `${counted(result.total, "picture")}. Keep those that you want with K; a tidy moves the rest.`
        : "",
      actions: [server.status?.skipped && unread(server.status.skipped), undo(), result?.count && tidy],
    }),
    empty: ({ isWaiting }) =>
      isWaiting ? waiting : nothingIn(route, () => notice("check", "No flaws", "No picture here seems spoilt.")),
  };
}

function kindCard([kind, total, flaws]) {
  const onclick = () => showPlan({ flaw: kind });
  const tidy = element("button", { class: "link", onclick }, "Move these…");
  const item = ({ picture, ...flaw }) =>
    picture
      ? fileItem(
          { ...flaw, picture, reason: null },
          { badges: [markBadge(picture)], tools: [markTool(picture, "keep")] },
        )
      : fileItem(flaw);
  return card([TITLES[kind], element("span", {}, counted(total, "picture")), tidy], ...flaws.map(item));
}

export function unreadView() {
  return {
    async *load(count, { signal }) {
      const files = await ask("skipped", {}, { signal });
      yield { files, pictures: [], count: files.length };
    },
    nodes: ({ files }) => [
      card([counted(server.status?.skipped ?? files.length, "file")], ...files.map((each) => fileItem(each))),
    ],
    heading: () => ({ title: "Files that could not be read" }),
    empty: () => notice("check", "All files were read"),
  };
}
