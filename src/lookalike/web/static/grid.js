// Tiles in justified rows.

import { element, reusing, setChildren } from "./dom.js";
import { tile } from "./tiles.js";

/** Gives a view's `nodes`. */
export function grid(tileOptions) {
  const list = element("ul", { class: "grid", "aria-labelledby": "title" });
  const tiles = reusing((picture) => tile(picture, tileOptions?.(picture)));
  return ({ pictures }) => {
    setChildren(list, tiles(pictures));
    return [list];
  };
}
