// The view of results: similar pictures, or those in which the query appears.

import { ask } from "./api.js";
import { element } from "./dom.js";
import { keypointWarning, nothingIn } from "./empty.js";
import { counted } from "./format.js";
import { grid } from "./grid.js";
import { notice, toast } from "./notices.js";
import { adjust, change, hasFilters, idOf, placeOf, scopeOf } from "./route.js";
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
        if (error.status !== 404 || !(await dropLostExamples(route, signal))) throw error;
      }
    },

    heading(result) {
      const title = locating ? "Where it appears" : "Similar pictures";
      const actions = [locating && keypointWarning()];
      if (!result?.count) return { title, actions };
      const { count, hasMore } = result;
      const chosen = chosenFolder(route);
      const pool =
        counted(chosen?.pictures ?? server.status?.pictures ?? count, "picture") +
        (chosen ? ` in ${chosen.name}` : "") +
        (hasFilters(route) ? ", filtered" : "");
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

/** The search goes on with the others, if there are any. */
async function dropLostExamples({ like, unlike, region, page, time }, signal) {
  const isLost = (id) =>
    ask(`pictures/${idOf(id)}`, {}, { signal }).then(
      () => false,
      ({ status }) => status === 404 && id,
    );
  const lost = (await Promise.all([...like, ...unlike].map(isLost))).filter(Boolean);
  const [liked, unliked] = [like, unlike].map((ids) => ids.filter((id) => !lost.includes(id)));
  signal.throwIfAborted();
  if (!lost.length || !liked.length) return false;
  toast("warning", "An example is no longer here, so the search goes on without it.");
  adjust(liked[0] === like[0] ? { like: liked, unlike: unliked, region, page, time } : withQuery(liked, unliked));
  return true;
}

/** The first of the further examples becomes the query. */
function withQuery([first, ...rest], unlike) {
  const { page = null, time = null } = placeOf(first);
  return { like: [idOf(first), ...rest], unlike, region: null, page, time };
}
