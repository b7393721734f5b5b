// Why a result matched: macro on the left, micro on the right, the query first in each pair.

import { ask } from "./api.js";
import { element } from "./dom.js";
import { percent } from "./format.js";

export async function explanation({ like, unlike, region, page, time, macro: weight }, result, signal) {
  const { score, macro, micro, weights, panels } = await ask(
    "explain",
    {
      first: like[0],
      page,
      time,
      region,
      second: result.id,
      second_page: result.page,
      second_time: result.time,
      macro: weight,
    },
    { signal },
  );
  const panel = Object.fromEntries(panels.map((each) => [each.kind, each]));
  const names = [region ? "the part of the query" : "the query", result.name];
  const pair = ({ title, images }) =>
    element(
      "div",
      { class: "pair" },
      ...images.map((src, side) => element("img", { src, alt: `${title}: ${names[side]}` })),
    );
  const figure = (each) =>
    element("figure", {}, element("figcaption", {}, element("b", {}, each.title), each.note), pair(each));
  const part = (name, title, value, ...figures) =>
    element(
      "section",
      { class: name },
      element("h4", {}, title, element("span", {}, value.toFixed(3))),
      element("div", { class: "meter", "--value": percent(value) }),
      ...figures.map(figure),
    );
  const notes = [
    `${percent(weights[0])} of the macro score, plus ${percent(weights[1])} of the micro score.`,
    Math.abs(score - result.score) >= 0.0005 &&
      `The list's score also reflects ${like.length + unlike.length > 1 ? "your other examples" : "how the best results resemble each other"}.`,
  ];
  return element(
    "div",
    { class: "why-sheet", tabindex: 0, role: "group", "aria-label": "Why it matched" },
    element(
      "header",
      {},
      element(
        "div",
        {},
        element("h3", {}, `Similarity ${score.toFixed(3)}`),
        element("p", {}, notes.filter(Boolean).join(" ")),
      ),
      pair(panel.picture),
    ),
    part("macro", "Macro: colour and smooth areas", macro, panel.redrawn, panel.areas),
    part("micro", "Micro: edges and fine detail", micro, panel.split, panel.points),
  );
}
