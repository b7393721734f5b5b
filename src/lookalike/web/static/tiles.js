// One picture in a grid, with what can be done to it.

import { element, icon, shape } from "./dom.js";
import { addressOf, change, currentRoute, searchFrom } from "./route.js";
import { openViewer } from "./viewer.js";

const SHAPES = [0.55, 2.4]; // Thinner pictures lie in a tile of such a shape.
const KINDS = { copy: "Copy", object: "Same object" };

export function tile(picture, { refinable = false, badge, caption } = {}) {
  const { id, name, score, offline, kind } = picture;
  const ratio = Math.min(Math.max(picture.width / picture.height, SHAPES[0]), SHAPES[1]);
  const link = element(
    "a",
    {
      class: "frame",
      href: addressOf(searchFrom(id)),
      title: picture.path ?? name,
      "aria-label": `Search from ${name}${offline ? ", offline" : ""}`,
    },
    ...pictureWithBox(picture, picture.thumbnail),
  );
  const badges = [
    badge,
    kind && element("span", { class: "badge" }, KINDS[kind]),
    offline && element("span", { class: "badge" }, icon("offline"), "Offline"),
  ];
  const tools = element(
    "div",
    { class: "tools" },
    refinable && tool("plus", "More like this", "+", name, () => refine(id, "like", "unlike")),
    refinable && tool("minus", "Less like this", "-", name, () => refine(id, "unlike", "like")),
    tool("expand", "View large", "v", name, () => openViewer(id)),
  );
  const label =
    score !== undefined &&
    element("div", { class: "label" }, element("b", {}, score.toFixed(3)), element("span", {}, name));
  const under = caption ?? label;
  return element(
    "li",
    { class: under ? "tile captioned" : "tile", "data-id": id, "--ratio": ratio.toFixed(3) },
    link,
    element("div", { class: "badges" }, ...badges),
    under,
    tools,
  );
}

/** The picture, and over it the box where the query was found. Both are fitted alike into their parent. */
export function pictureWithBox({ width, height, box }, source) {
  const image = element("img", {
    alt: "",
    loading: "lazy",
    src: source,
    draggable: false,
    onerror: () => image.replaceWith(element("span", { class: "missing" }, icon("picture"), "No preview")),
  });
  if (!box) return [image];
  const place = { x: box[0], y: box[1], width: box[2], height: box[3] };
  const shade = `M0 0H${width}V${height}H0zM${box[0]} ${box[1]}h${box[2]}v${box[3]}h${-box[2]}z`;
  const attributes = { class: "box", viewBox: `0 0 ${width} ${height}`, "aria-hidden": true };
  return [image, shape("svg", attributes, shape("path", { d: shade }), shape("rect", place))];
}

function tool(iconName, title, key, name, onclick) {
  const attributes = {
    title: `${title} (${key.toUpperCase()})`,
    "aria-label": `${title}: ${name}`,
    "aria-keyshortcuts": key,
    onclick,
  };
  return element("button", attributes, icon(iconName));
}

/** A picture joins one side of the query and leaves the other; chosen again, it leaves both. */
function refine(id, side, otherSide) {
  const route = currentRoute();
  const without = (ids) => ids.filter((other) => other !== id);
  change({
    [side]: route[side].includes(id) ? without(route[side]) : [...route[side], id],
    [otherSide]: without(route[otherSide]),
  });
}
