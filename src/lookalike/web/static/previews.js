// Pictures as the server draws them.

import { element, icon, shape } from "./dom.js";

const failed = new WeakMap();

/** The picture, and over it the box where the query was found. Both are fitted alike into their parent. */
export function pictureWithBox({ width, height, box }, source) {
  if (!box) return [preview(source)];
  const place = { x: box[0], y: box[1], width: box[2], height: box[3] };
  const shade = `M0 0H${width}V${height}H0zM${box[0]} ${box[1]}h${box[2]}v${box[3]}h${-box[2]}z`;
  const attributes = { class: "box", viewBox: `0 0 ${width} ${height}`, "aria-hidden": true };
  return [preview(source), shape("svg", attributes, shape("path", { d: shade }), shape("rect", place))];
}

export function preview(source) {
  const image = element("img", { alt: "", loading: "lazy", src: source, draggable: false });
  image.addEventListener("error", () => {
    const missing = element("span", { class: "missing" }, icon("picture"), "No preview");
    failed.set(missing, source);
    image.replaceWith(missing);
  });
  return image;
}

/** For when the server or a drive is back. */
export function retryPreviews() {
  for (const missing of document.querySelectorAll(".missing")) missing.replaceWith(preview(failed.get(missing)));
}
