// Two files of a group at full size: side by side with one zoom, or one in the place of the other.

import { $, element } from "./dom.js";
import { byteSize, dimensions } from "./format.js";
import { choose, groupOf, keepApart, mayChoose, standing } from "./groups.js";
import { focusTile, pressByKey, scrollToTile } from "./keys.js";
import { shown } from "./listing.js";
import { preview } from "./previews.js";
import { adjust, currentRoute, leaveDialog } from "./route.js";
import { isForeign } from "./status.js";
import { ignoreSecondClick } from "./tiles.js";
import { linkedZoom } from "./zoom.js";

const SIDES = ["left", "right"];

let pair, zoom, place;

/** Every file but the first of its group, in order. */
const others = () => shown().groups?.flatMap(({ pictures }) => pictures.slice(1)) ?? [];

export function startComparison() {
  const on = (id, listener) => $(id).addEventListener("click", listener);
  zoom = linkedZoom(
    $("comparison"),
    SIDES.map((side) => $(`${side}-pane`)),
  );
  on("close-comparison", leave);
  $("comparison").addEventListener("cancel", (event) => {
    event.preventDefault();
    leave();
  });
  $("comparison").addEventListener("keydown", (event) => pressByKey($("comparison"), event));
  on("zoom-in", () => zoom.by(1.5));
  on("zoom-out", () => zoom.by(1 / 1.5));
  on("zoom-fit", () => zoom.to(1));
  on("zoom-full", () => zoom.to(fullSize()));
  on("flip", () => flipTo($("panes").dataset.only === "right" ? "left" : "right"));
  on("both", () => flipTo(null));
  on("previous-pair", () => step(-1));
  on("next-pair", () => step(1));
  on("pair-apart", (event) => {
    ignoreSecondClick(event);
    keepApart(pair[1].id);
  });
  SIDES.forEach((side, number) =>
    on(`keep-${side}`, () => mayChoose(groupOf(pair[1].id), pair[number]) && choose(pair[number].id)),
  );
}

export function showComparison() {
  const route = currentRoute();
  if (!route.compare) return close();
  if (!shown().groups || shown().isWaiting) return;
  const group = !isForeign(route) && groupOf(route.compare);
  // A pair that has gone, as after keeping it apart, gives way to the next.
  if (!group) return adjust({ compare: $("comparison").open && !isForeign(route) ? others()[place]?.id : null });
  const { pictures } = group;
  const next = [pictures[0], pictures.slice(1).find(({ id }) => id === route.compare) ?? pictures[1]];
  if (next[1].id !== pair?.[1].id) zoom.to(1);
  [pair, place] = [next, others().indexOf(next[1])];
  $("comparison-title").textContent = `Group ${shown().groups.indexOf(group) + 1} of ${shown().total}`;
  $("previous-pair").ariaDisabled = place === 0;
  $("next-pair").ariaDisabled = place === others().length - 1;
  $("pair-apart").hidden = !pictures.every(({ path }) => path);
  SIDES.forEach((side, number) => showSide(side, group, pair[number]));
  if (!$("comparison").open) $("comparison").showModal();
}

function showSide(side, group, picture) {
  const [pane, source] = [$(`${side}-pane`), `${picture.thumbnail}&size=full`];
  if (pane.dataset.source !== source) pane.replaceChildren(preview(picture.thumbnail), preview(source));
  pane.dataset.source = source;
  pane.ariaLabel = picture.name;
  const { label, why } = standing(group, picture);
  $(`${side}-facts`).replaceChildren(
    element("b", {}, picture.path ?? picture.name),
    element("span", {}, [label, dimensions(picture), byteSize(picture.bytes)].filter(Boolean).join(" · ")),
    element("span", {}, why),
  );
  $(`keep-${side}`).hidden = group.kind === "similar" || !picture.path;
  $(`keep-${side}`).ariaPressed = !mayChoose(group, picture);
}

/** The zoom at which the larger picture has one pixel for each of the screen's. */
function fullSize() {
  const { clientWidth, clientHeight } = $(`${$("panes").dataset.only ?? "left"}-pane`);
  const sides = pair.flatMap(({ width, height }) => [width / clientWidth, height / clientHeight]);
  return Math.max(...sides) / devicePixelRatio;
}

function flipTo(side) {
  if (side) $("panes").dataset.only = side;
  else delete $("panes").dataset.only;
  $("both").ariaPressed = !side;
  $("flip").ariaPressed = Boolean(side);
}

function step(offset) {
  const next = others()[place + offset];
  if (!next) return;
  adjust({ compare: next.id });
  scrollToTile(next.id);
}

const leave = () => leaveDialog({ compare: null });

function close() {
  if (!$("comparison").open) return;
  $("comparison").close();
  focusTile(pair[1].id);
  pair = null;
}
