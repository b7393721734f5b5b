// The view of a search by text, whose results improve as the model looks at more pictures.

import { ask } from "./api.js";
import { element } from "./dom.js";
import { nothingIn } from "./empty.js";
import { counted } from "./format.js";
import { grid } from "./grid.js";
import { followServer } from "./listing.js";
import { notice } from "./notices.js";
import { scopeOf } from "./route.js";
import { MOST_RESULTS } from "./search.js";
import { showProgress } from "./status.js";

const ROUND = 24;
const BUDGET = 400;

export function textView(route) {
  let [allowance, hasStarted] = [BUDGET, false];
  const bar = element("progress", { "aria-label": "How much of the library the model has seen" });
  const lookFurther = () => {
    allowance = BUDGET;
    followServer();
  };
  const further = element("button", { onclick: lookFurther }, "Look at more pictures");
  const waiting = notice("busy", "Asking the model…", "The first search by text takes longer.");
  return {
    nodes: grid(),
    empty: ({ isWaiting }) => (isWaiting ? waiting : nothingIn(route)),

    async *load(count, { signal }) {
      const top = Math.min(count, MOST_RESULTS);
      if (!hasStarted) {
        hasStarted = true;
        yield { pictures: [], count: 0, isWaiting: true };
      }
      for (let budget = 0, before = -1, isWorking = true; isWorking; budget = ROUND) {
        const question = { text: route.text, ...scopeOf(route), top, budget };
        const { pictures, seen, total, kept } = await ask("words", question, { signal });
        allowance -= budget;
        const canSeeMore = seen < total && seen > before && kept;
        [isWorking, before] = [canSeeMore && allowance > 0, seen];
        const hasMore = pictures.length === top && top < MOST_RESULTS;
        const isWaiting = isWorking && !pictures.length;
        yield { pictures, count: pictures.length, hasMore, isWaiting, seen, total, isWorking, canSeeMore };
      }
    },

    heading(result) {
      const title = `“${route.text}”`;
      if (!result?.total) return { title };
      const { seen, total, isWorking, canSeeMore } = result;
      if (seen === total) return { title, subtitle: `The model has seen all ${counted(total, "picture")}.` };
      showProgress(bar, { done: seen, total });
      const outlook = isWorking ? "The results improve as it looks further." : "Better matches may be among the rest.";
      const subtitle = `The model has seen ${seen.toLocaleString()} of ${counted(total, "picture")}. ${outlook}`;
      return { title, subtitle, actions: [bar, !isWorking && canSeeMore && further] };
    },
  };
}
