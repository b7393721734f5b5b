// The view of results: similar pictures, or those in which the query appears.

import { ask } from "./api.js";
import { element } from "./dom.js";
import { keypointWarning, nothingIn } from "./empty.js";
import { followRenames } from "./follow.js";
import { counted } from "./format.js";
import { grid } from "./grid.js";
import { notice } from "./notices.js";
import { change, hasFilters, idOf, scopeOf } from "./route.js";
import { chosenFolder, firstAnswer, server } from "./status.js";
import { badge, refiningTools } from "./tiles.js";

export const MOST_RESULTS = 1000;

export function searchView(route) {
  const { like, unlike, region, page, time, macro, mode, library } = route;
  const locating = mode === "locate";
  const [liked, unliked] = [like.map(idOf), unlike.map(idOf)];
  const mark = (id) =>
    id === like[0] ? "Your query" : liked.includes(id) ? "More like this" : unliked.includes(id) && "Less like this";
  return {
    nodes: grid((picture) =>
      locating
        ? {}
        : {
            tools: picture.id === like[0] ? [] : refiningTools(picture),
            badges: [mark(picture.id) && badge(mark(picture.id), null, "strong")],
          },
    ),

    async *load(count, { signal }) {
      await firstAnswer;
      const top = Math.min(count, MOST_RESULTS);
      const question = { ...(locating ? { like: like[0] } : { like, unlike, macro }), region, page, time, library };
      try {
        const pictures = await ask(locating ? "locate" : "search", { ...question, ...scopeOf(route), top }, { signal });
        yield { pictures, count: pictures.length, hasMore: pictures.length === top && top < MOST_RESULTS };
      } catch (error) {
        if (error.status !== 404 || !(await followRenames())) throw error;
      }
    },

    heading(result) {
      const title = locating ? "Where it appears" : "Similar pictures";
      const actions = [locating && keypointWarning()];
      if (!result?.count) return { title, actions };
      const { count, hasMore } = result;
      const chosen = chosenFolder(route);
      const pool =
        (hasFilters(route)
          ? "the pictures"
          : counted(chosen?.pictures ?? server.status?.pictures ?? count, "picture")) +
        (chosen ? ` in ${chosen.name}` : "") +
        (hasFilters(route) ? " that pass the filters" : "");
      const subtitle = locating ? `Found in ${count}${hasMore ? " or more" : ""} of ${pool}` : `The closest of ${pool}`;
      return { title, subtitle, actions };
    },

    empty: () => nothingIn(route, locating ? notFound : undefined),
  };
}

function notFound() {
  const instead = element("button", { onclick: () => change({ mode: null }) }, "Show similar pictures");
  const text =
    "Only verified copies, crops and other shots of the same object count here. " +
    "To find a very small part of a picture, index with --points 2000.";
  return notice("search", "Not found in any picture", text, instead);
}
