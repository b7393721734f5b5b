// The keyboard in the grid. Tab reaches one tile only; the arrows reach the rest.

import { $ } from "./dom.js";

const tiles = () => [...$("content").querySelectorAll(".tile")];
const tileOf = (id) => tiles().find((tile) => tile.dataset.id === id);

export function startKeys() {
  $("content").addEventListener(
    "focusin",
    ({ target }) => target.closest(".tile") && setTabStop(target.closest(".tile")),
  );
  $("content").addEventListener("keydown", (event) => {
    const tile = event.target.closest(".tile");
    if (!tile || event.ctrlKey || event.metaKey || event.altKey || pressByKey(tile, event)) return;
    const target = neighbour(tile, event.key);
    if (!target) return;
    event.preventDefault();
    target.querySelector("a").focus();
  });
}

/** Presses the button in `parent` that has this key as its shortcut, if one has. */
export function pressByKey(parent, event) {
  const key = event.key === "=" ? "+" : event.key.toLowerCase();
  const button = [...parent.querySelectorAll("button:not([hidden])")].find((each) => each.ariaKeyShortcuts === key);
  if (!button || event.ctrlKey || event.metaKey || event.altKey) return false;
  event.preventDefault();
  button.click();
  return true;
}

/** If `redraw` replaces the focused tile, the focus goes to the same picture, or else to what takes its place. */
export function keepingFocus(redraw) {
  const [focused, before] = [document.activeElement?.closest(".tile"), tiles()];
  redraw();
  if (!focused || focused.contains(document.activeElement)) return;
  const [now, known] = [tiles(), new Set(before.map(({ dataset }) => dataset.id))];
  const renamed = now.find(({ dataset }) => dataset.version === focused.dataset.version && !known.has(dataset.id));
  const next = tileOf(focused.dataset.id) ?? renamed ?? now[before.indexOf(focused)] ?? now.at(-1);
  next?.querySelector("a").focus({ preventScroll: true });
}

/** The topmost picture in sight stays at its height, whatever comes or goes above it. */
export function keepingView(redraw) {
  const top = (tile) => tile.getBoundingClientRect().top;
  const inSight = scrollY ? tiles().filter((tile) => top(tile) >= 0 && top(tile) < innerHeight) : [];
  const heights = inSight.map((tile) => [tile.dataset.id, top(tile)]);
  redraw();
  const [id, height] = heights.find(([each]) => tileOf(each)) ?? [];
  if (id) scrollBy(0, top(tileOf(id)) - height);
}

export function setTabStop(chosen = document.activeElement?.closest(".tile") ?? tiles()[0]) {
  for (const control of $("content").querySelectorAll(".tile :is(a, button):not([tabindex='-1'])"))
    control.tabIndex = -1;
  for (const control of chosen?.querySelectorAll("a, button") ?? []) control.tabIndex = 0;
}

export const focusTile = (id, options) => tileOf(id)?.querySelector("a").focus(options);

/** Behind a dialog that steps through the list, so that the list grows. */
export const scrollToTile = (id) => tileOf(id)?.scrollIntoView({ block: "nearest" });

function neighbour(tile, key) {
  const all = tiles();
  const place = all.indexOf(tile);
  if (key === "ArrowUp") return nearestInNextRow(tile, all.slice(0, place).reverse());
  if (key === "ArrowDown") return nearestInNextRow(tile, all.slice(place + 1));
  return { ArrowLeft: all[place - 1], ArrowRight: all[place + 1], Home: all[0], End: all.at(-1) }[key];
}

function nearestInNextRow(tile, others) {
  const top = (each) => Math.round(each.getBoundingClientRect().top);
  const middle = (each) => each.getBoundingClientRect().left + each.offsetWidth / 2;
  const first = others.find((other) => top(other) !== top(tile));
  const row = first ? others.filter((other) => top(other) === top(first)) : [];
  return row.sort((one, other) => Math.abs(middle(one) - middle(tile)) - Math.abs(middle(other) - middle(tile)))[0];
}
