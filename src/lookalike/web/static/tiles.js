// One picture in a grid, with what can be done to it.

import { element, icon } from "./dom.js";
import { clock } from "./format.js";
import { toast } from "./notices.js";
import { pictureWithBox } from "./previews.js";
import { addressOf, change, currentRoute, exampleOf, idOf, openDialog, searchFrom } from "./route.js";

const SHAPES = [0.55, 2.4]; // Thinner pictures lie in a tile of such a shape.
const DOUBLE_CLICK_MILLISECONDS = 500;
const DOUBLE_TAP_PIXELS = 14;
const MOST_EXAMPLES = 32;
const KINDS = { copy: "Copy", object: "Same object" };

export const badge = (text, iconName, style = "") =>
  element("span", { class: `badge ${style}` }, iconName && icon(iconName), text);

export function tile(picture, { badges = [], tools = [], caption } = {}) {
  const { id, name, score, offline, kind, page, time } = picture;
  const ratio = Math.min(Math.max(picture.width / picture.height, SHAPES[0]), SHAPES[1]);
  const link = element(
    "a",
    {
      class: "frame",
      href: addressOf(searchFrom(picture)),
      title: picture.path ?? name,
      "aria-label": `Search from ${name}${offline ? ", offline" : ""}`,
    },
    ...pictureWithBox(picture, picture.thumbnail),
  );
  const version = new URL(picture.thumbnail, location.href).searchParams.get("v");
  const isMatch = score !== undefined && !caption;
  const own = [
    kind && badge(KINDS[kind]),
    time !== null && badge(isMatch ? clock(time) : "Video", "play"),
    page !== null && badge(isMatch ? `Page ${page + 1}` : "Pages", "copy"),
    offline && badge("Offline", "offline"),
  ];
  const under =
    caption ??
    (isMatch && element("div", { class: "label" }, element("b", {}, score.toFixed(3)), element("span", {}, name)));
  return element(
    "li",
    {
      class: under ? "tile captioned" : "tile",
      "data-id": id,
      "data-version": version,
      "data-mark": picture.mark,
      "--ratio": ratio.toFixed(3),
    },
    link,
    element("div", { class: "badges" }, ...badges, ...own),
    under,
    element(
      "div",
      { class: "tools" },
      ...tools,
      tool("expand", "View large", "v", name, () => openDialog({ view: id })),
    ),
  );
}

/** By the second click of a double one, something else may lie under the pointer. */
export function ignoreSecondClick(first) {
  if (!first.detail) return; // It came from a key.
  const swallow = (event) => {
    if (!event.detail || Math.hypot(event.clientX - first.clientX, event.clientY - first.clientY) > DOUBLE_TAP_PIXELS)
      return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("click", swallow, { capture: true, signal: AbortSignal.timeout(DOUBLE_CLICK_MILLISECONDS) });
}

export function tool(iconName, title, key, name, act) {
  const attributes = {
    title: `${title} (${key.toUpperCase()})`,
    "aria-label": `${title}: ${name}`,
    "aria-keyshortcuts": key,
    onclick: (event) => {
      ignoreSecondClick(event);
      act();
    },
  };
  return element("button", attributes, icon(iconName));
}

export const refiningTools = (picture) => [
  tool("plus", "More like this", "+", picture.name, () => refine(picture, "like", "unlike")),
  tool("minus", "Less like this", "-", picture.name, () => refine(picture, "unlike", "like")),
];

/** A picture joins one side of the query and leaves the other; chosen again, it leaves both. */
function refine(picture, side, otherSide) {
  const route = currentRoute();
  const without = (ids) => ids.filter((other) => idOf(other) !== picture.id);
  const isChosen = route[side].map(idOf).includes(picture.id);
  if (!isChosen && route[side].length === MOST_EXAMPLES)
    return toast("warning", `A search takes up to ${MOST_EXAMPLES} examples of each kind. Remove one first.`);
  change({
    [side]: isChosen ? without(route[side]) : [...route[side], exampleOf(picture)],
    [otherSide]: without(route[otherSide]),
  });
}
