// Any two files of a group at full size: side by side with one zoom, or one in the place of the other.

import { ask } from "./api.js";
import { toggleMark } from "./deciding.js";
import { $, breakable, element, reusing, setChildren, shape } from "./dom.js";
import { byteSize, dimensions } from "./format.js";
import { bestOf, groupOf, keepApart, standing } from "./groups.js";
import { focusTile, pressByKey, scrollToTile } from "./keys.js";
import { shown } from "./listing.js";
import { preview } from "./previews.js";
import { adjust, currentRoute, leaveDialog } from "./route.js";
import { isForeign } from "./status.js";
import { ignoreSecondClick } from "./tiles.js";
import { linkedZoom } from "./zoom.js";

const SIDES = ["left", "right"];
const SAME_SHAPE = 0.08;

let group, pair, zoom, groupNumber;

const stripButtons = reusing(stripButton);

export function startComparison() {
  const on = (id, listener) => $(id).addEventListener("click", listener);
  zoom = linkedZoom(
    $("comparison"),
    SIDES.map((side) => $(`${side}-pane`)),
  );
  on("close-comparison", (event) => {
    ignoreSecondClick(event);
    leaveDialog();
  });
  $("comparison").addEventListener("cancel", (event) => {
    event.preventDefault();
    leaveDialog();
  });
  $("comparison").addEventListener("keydown", (event) => pressByKey($("comparison"), event));
  on("zoom-in", () => zoom.by(1.5));
  on("zoom-out", () => zoom.by(1 / 1.5));
  on("zoom-fit", () => zoom.to(1));
  on("zoom-full", () => zoom.to(fullSize()));
  on("flip", () => flipTo($("panes").dataset.only === "right" ? "left" : "right"));
  on("both", () => flipTo(null));
  on("swap", () => show(pair[1], pair[0]));
  on("previous-pair", () => step(-1));
  on("next-pair", () => step(1));
  on("pair-apart", (event) => {
    ignoreSecondClick(event);
    keepApart(group, pair[1] === bestOf(group) ? pair[0] : pair[1]);
  });
  SIDES.forEach((side, number) => {
    for (const decision of ["keep", "reject"]) on(`${decision}-${side}`, () => toggleMark(pair[number], decision));
  });
}

const show = (left, right) => adjust({ beside: left?.id, compare: right?.id });
const othersThan = ({ pictures }, left) => pictures.filter(({ id }) => id !== left.id);

/** Both sides are named in the address, so that neither changes when a decision gives the group another best. */
export function showComparison() {
  const route = currentRoute();
  if (!route.compare) return close();
  if (!shown().groups || shown().isWaiting) return;
  const found = !isForeign(route) && groupOf(route.compare);
  if (!found) return showNextInPlace(!isForeign(route) && $("comparison").open && route);
  const left = found.pictures.find(({ id }) => id === route.beside) ?? bestOf(found);
  const right = othersThan(found, left).find(({ id }) => id === route.compare) ?? othersThan(found, left)[0];
  if (left.id !== route.beside || right.id !== route.compare) return show(left, right);
  if (!found.pictures.some(({ id }) => id === pair?.[0].id)) zoom.to(1);
  [group, pair, groupNumber] = [found, [left, right], shown().groups.indexOf(found)];
  $("comparison-title").textContent = `Group ${groupNumber + 1} of ${shown().total}`;
  $("previous-pair").ariaDisabled = !neighbour(-1);
  $("next-pair").ariaDisabled = !neighbour(1);
  $("pair-apart").hidden = group.kind === "similar" || !group.pictures.every(({ path }) => path);
  SIDES.forEach((side, number) => showSide(side, pair[number]));
  showPictures();
  $("strip").hidden = group.pictures.length < 3;
  setChildren(
    $("strip"),
    stripButtons(group.pictures.map(({ id, name, thumbnail, mark }) => ({ id, name, thumbnail, mark }))),
  );
  group.pictures.forEach((each, place) => ($("strip").children[place].ariaPressed = pair.includes(each)));
  if (!$("comparison").open) $("comparison").showModal();
}

/** A file that has gone, as after keeping it apart, gives way to the rest of its group or to the next. */
function showNextInPlace(route) {
  const next = route && (groupOf(route.beside) ?? shown().groups[groupNumber]);
  show(null, next ? bestOf(next) : null);
}

function showSide(side, picture) {
  const { label, why } = standing(group, picture);
  $(`${side}-pane`).ariaLabel = picture.name;
  $(`${side}-facts`).replaceChildren(
    element("b", {}, ...breakable(picture.path ?? picture.name)),
    element("span", {}, [label, dimensions(picture), byteSize(picture.bytes)].filter(Boolean).join(" · ")),
    element("span", {}, why),
  );
  for (const decision of ["keep", "reject"]) {
    $(`${decision}-${side}`).hidden = !picture.path;
    $(`${decision}-${side}`).ariaPressed = picture.mark === decision;
  }
}

/** A crop is then moved to where it lies in the other picture, so that one zoom shows the same place in both. */
async function showPictures() {
  const [key, own] = [pair.map(({ thumbnail }) => thumbnail).join(), pair];
  if ($("panes").dataset.shown === key) return;
  $("panes").dataset.shown = key;
  const full = ({ thumbnail }) => `${thumbnail}&size=full`;
  SIDES.forEach((side, at) => $(`${side}-pane`).replaceChildren(preview(own[at].thumbnail), preview(full(own[at]))));
  if (!own.some(({ relation }) => relation === "edited" || relation === "better")) return;
  const { crop, box } = await ask("alignment", { first: own[0].id, second: own[1].id }).catch(() => ({}));
  const at = own.findIndex(({ id }) => id === crop);
  if (at < 0 || $("panes").dataset.shown !== key) return;
  const [[x, y, width, height], part, whole] = [box, own[at], own[1 - at]];
  if (Math.abs(Math.log((width * part.height) / (height * part.width))) > SAME_SHAPE) return; // It was rotated too.
  const image = shape("image", { href: full(part), x, y, width, height, preserveAspectRatio: "none" });
  $(`${SIDES[at]}-pane`).replaceChildren(shape("svg", { viewBox: `0 0 ${whole.width} ${whole.height}` }, image));
}

function stripButton(picture) {
  const onclick = () => (picture.id === pair[0].id ? show(pair[1], picture) : show(pair[0], picture));
  const attributes = { class: "chip", "aria-label": `Show ${picture.name}`, title: picture.name, onclick };
  const image = element("img", { alt: "", src: picture.thumbnail });
  return element("button", { ...attributes, "data-mark": picture.mark }, image);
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

/** The left side stays while the right goes through the group. */
function neighbour(offset) {
  const others = othersThan(group, pair[0]);
  const [right, next] = [others[others.indexOf(pair[1]) + offset], shown().groups[groupNumber + offset]];
  if (right) return [pair[0], right];
  return next && [bestOf(next), othersThan(next, bestOf(next)).at(Math.min(offset, 0))];
}

function step(offset) {
  const next = neighbour(offset);
  if (!next) return;
  show(...next);
  scrollToTile(next[1].id);
}

function close() {
  if (!$("comparison").open) return;
  $("comparison").close();
  focusTile(pair[1].id);
  pair = null;
}
