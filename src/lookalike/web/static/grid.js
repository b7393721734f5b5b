// Tiles in justified rows.

import { element, setChildren } from "./dom.js";
import { tile } from "./tiles.js";

/** Gives a view's `nodes`. A tile is made once, so that it keeps its picture and its focus as the list changes. */
export function grid(tileOptions) {
  const list = element("ul", { class: "grid", "aria-labelledby": "title" });
  const made = new Map();
  return ({ pictures }) => {
    const tiles = pictures.map((picture) => {
      const key = JSON.stringify(picture);
      if (!made.has(key)) made.set(key, tile(picture, tileOptions?.(picture)));
      return made.get(key);
    });
    setChildren(list, tiles);
    return [list];
  };
}
