// The rectangle on the query. It is kept as [x, y, width, height] in pixels of the upright original.

import { $ } from "./dom.js";

const LEAST_DRAG = 6; // Screen pixels; anything less was a click.
const KEY_STEP = 0.03;
const KEY_REST_MILLISECONDS = 350;
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

let size, region, keyTimer, given;

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** Unless nothing is new, so that a rectangle that is being drawn outlives a change of the library. */
export function showRegion(picture, next) {
  const before = given;
  given = JSON.stringify([picture.thumbnail, picture.offline, next ?? null]);
  if (given === before) return;
  clearTimeout(keyTimer);
  size = picture.offline ? null : [picture.width, picture.height];
  $("canvas").classList.toggle("drawable", Boolean(size));
  draw(size && next);
}

export const middleRegion = () => [
  ...size.map((side) => Math.floor(side / 4)),
  ...size.map((side) => Math.ceil(side / 2)),
];

/** `onChange` gets the new rectangle, or null. */
export function startRegion(onChange) {
  $("canvas").addEventListener("pointerdown", (down) => size && down.button === 0 && follow(down, onChange));
  $("region").addEventListener("keydown", (event) => {
    if (["Delete", "Backspace", "Escape"].includes(event.key)) {
      $("part").focus();
      return onChange(null);
    }
    if (!DIRECTIONS[event.key] || event.altKey) return;
    event.preventDefault();
    const step = DIRECTIONS[event.key].map((sign, axis) => sign * Math.ceil(size[axis] * KEY_STEP));
    draw(event.shiftKey ? resized(region, step) : moved(region, step));
    clearTimeout(keyTimer);
    keyTimer = setTimeout(() => onChange(region, { replace: true }), KEY_REST_MILLISECONDS);
  });
}

/** A drag that starts in the rectangle moves it; any other draws a new one. */
function follow(down, onChange) {
  const [before, start, isMove] = [region, pointAt(down), down.target === $("region")];
  const drag = new AbortController();
  const listen = (type, listener) => $("canvas").addEventListener(type, listener, { signal: drag.signal });
  const reach = (event) => [event.clientX - down.clientX, event.clientY - down.clientY].map(Math.abs);
  $("canvas").setPointerCapture(down.pointerId);
  listen("pointermove", (event) => {
    const step = pointAt(event).map((value, axis) => value - start[axis]);
    const corner = start.map((value, axis) => Math.min(value, value + step[axis]));
    draw(isMove ? moved(before, step) : [...corner, ...step.map(Math.abs)]);
  });
  listen("pointerup", (event) => {
    const isDrag = (isMove ? Math.max : Math.min)(...reach(event)) >= LEAST_DRAG && region?.[2] && region[3];
    if (isDrag) onChange(region);
    else draw(before);
  });
  listen("pointercancel", () => draw(before));
  listen("lostpointercapture", () => drag.abort());
}

function pointAt({ clientX, clientY }) {
  const { left, top, width, height } = $("canvas").getBoundingClientRect();
  return [(clientX - left) / width, (clientY - top) / height].map((share, axis) =>
    Math.round(clamp(share, 0, 1) * size[axis]),
  );
}

function moved([x, y, width, height], [across, down]) {
  return [clamp(x + across, 0, size[0] - width), clamp(y + down, 0, size[1] - height), width, height];
}

function resized([x, y, width, height], [across, down]) {
  const side = (length, step, most) => (length + step > 0 ? Math.min(length + step, most) : length);
  return [x, y, side(width, across, size[0] - x), side(height, down, size[1] - y)];
}

function draw(next) {
  region = next;
  $("region").hidden = !region;
  ["left", "top", "width", "height"].forEach((name, place) => {
    $("region").style[name] = region ? `${(100 * region[place]) / size[place % 2]}%` : "";
  });
}
