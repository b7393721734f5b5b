// The view of all pictures.

import { ask } from "./api.js";
import { element } from "./dom.js";
import { nothingIn, unread } from "./empty.js";
import { counted, lastPart } from "./format.js";
import { grid } from "./grid.js";
import { hasFilters, scopeOf } from "./route.js";
import { chosenFolder, firstAnswer, server } from "./status.js";

const LARGEST_PAGE = 1000;

export function browseView(route) {
  return {
    nodes: grid(),
    empty: () => nothingIn(route),

    async *load(count, { signal, earlier }) {
      let { pictures, next } = earlier ?? { pictures: [] };
      do {
        const limit = Math.min(count - pictures.length, LARGEST_PAGE);
        const page = await ask("pictures", { ...scopeOf(route), after: next, limit }, { signal });
        [pictures, next] = [[...pictures, ...page.pictures], page.next];
      } while (next && pictures.length < count);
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
      return { title, subtitle, actions: [skipped && element("p", {}, unread(skipped))] };
    },
  };
}
