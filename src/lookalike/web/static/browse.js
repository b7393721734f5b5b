// The view of all pictures.

import { ask } from "./api.js";
import { element, icon } from "./dom.js";
import { decide } from "./deciding.js";
import { nothingIn, unread } from "./empty.js";
import { counted, folderOf, lastPart } from "./format.js";
import { grid } from "./grid.js";
import { shown } from "./listing.js";
import { toast } from "./notices.js";
import { hasFilters, scopeOf } from "./route.js";
import { chosenFolder, firstAnswer, server } from "./status.js";

const [LEAST_PAGE, LARGEST_PAGE] = [10, 1000];

export function browseView(route) {
  let lastShown = [];
  const forget = element("button", { onclick: forgetMissing }, icon("offline"), "Forget the missing files");
  return {
    nodes: grid(),
    empty: () => nothingIn(route),

    async *load(count, { signal, earlier }) {
      let { pictures, next } = earlier ?? { pictures: [] };
      // Files that were added above must not push those in sight off the end of the list.
      const ends = new Set(scrollY ? lastShown.map(({ id }) => id) : []);
      const isShort = () =>
        ends.size && pictures.length < count + LARGEST_PAGE && !pictures.some(({ id }) => ends.has(id));
      do {
        const limit = Math.min(Math.max(count - pictures.length, LEAST_PAGE), LARGEST_PAGE);
        const page = await ask("pictures", { ...scopeOf(route), after: next, limit }, { signal });
        [pictures, next] = [[...pictures, ...page.pictures], page.next];
      } while (next && (pictures.length < count || isShort()));
      lastShown = pictures.slice(-LEAST_PAGE);
      if (!pictures.length) await firstAnswer;
      yield { pictures, next, count: pictures.length, hasMore: Boolean(next) };
    },

    heading(result) {
      const { folder: served, pictures, skipped } = server.status ?? {};
      const chosen = chosenFolder(route);
      const title = chosen?.name ?? (served ? lastPart(served) : "All pictures");
      if (!result?.count || !pictures) return { title };
      const all = counted(chosen?.pictures ?? pictures, "picture");
      const total = hasFilters(route) ? `${result.count}${result.hasMore ? " or more" : ""} of ${all}` : all;
      const subtitle = `${total}. Choose one to find its lookalikes, or drop or paste your own.`;
      return { title, subtitle, actions: [missing().length && forget, skipped && unread(skipped)] };
    },
  };
}

/** One from each folder that has some. */
const missing = () => [
  ...new Map(shown().pictures.flatMap((each) => (each.offline ? [[folderOf(each), each]] : []))).values(),
];

async function forgetMissing() {
  const answer = await decide("DELETE", "offline", { picture: missing().map(({ id }) => id) }, ["forget", "--offline"]);
  if (answer)
    toast("check", `${counted(answer.files, "missing file")} forgotten. Any that come back are indexed again.`);
}
