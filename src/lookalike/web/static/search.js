// The view of results: similar pictures, or those in which the query appears.

import { ask } from "./api.js";
import { emptyLibrary } from "./browse.js";
import { element } from "./dom.js";
import { counted } from "./format.js";
import { grid } from "./grid.js";
import { notice } from "./notices.js";
import { change } from "./route.js";
import { firstAnswer, keypointWarnings, server } from "./status.js";

const MOST_RESULTS = 1000;

export function searchView({ like, unlike, region, macro, folder, mode }) {
  const locating = mode === "locate";
  const badge = (id) => {
    const text =
      id === like[0] ? "Your query" : like.includes(id) ? "More like this" : unlike.includes(id) && "Less like this";
    return text && !locating ? element("span", { class: "badge strong" }, text) : null;
  };
  return {
    nodes: grid(({ id }) => ({ refinable: !locating && id !== like[0], badge: badge(id) })),

    async load(count, { signal }) {
      await firstAnswer;
      const top = Math.min(count, MOST_RESULTS);
      const question = locating ? { like: like[0] } : { like, unlike, macro };
      const pictures = await ask(locating ? "locate" : "search", { ...question, region, folder, top }, { signal });
      const chosen = server.folders.find(({ id }) => id === folder);
      const pool =
        counted(chosen?.pictures ?? server.status?.pictures ?? pictures.length, "picture") +
        (chosen ? ` in ${chosen.name}` : "");
      return { pictures, pool, count: pictures.length, hasMore: pictures.length === top && top < MOST_RESULTS };
    },

    heading(result) {
      const title = locating ? "Where it appears" : "Similar pictures";
      const actions = locating ? keypointWarnings() : [];
      if (!result?.count) return { title, actions };
      const { count, hasMore, pool } = result;
      const subtitle = locating ? `Found in ${count}${hasMore ? " or more" : ""} of ${pool}` : `The closest of ${pool}`;
      return { title, subtitle, actions };
    },

    empty() {
      if (!server.status?.pictures || !locating) return emptyLibrary();
      const instead = element("button", { onclick: () => change({ mode: null }) }, "Show similar pictures");
      return notice(
        "search",
        "Not found in any picture",
        "Only verified copies, crops and other shots of the same object count here.",
        instead,
      );
    },
  };
}
