// The keyboard in the grid. Tab reaches one tile only; the arrows reach the rest.

import { $ } from "./dom.js";

const tiles = () => [...$("content").querySelectorAll(".tile")];

export function startKeys() {
  $("content").addEventListener(
    "focusin",
    ({ target }) => target.closest(".tile") && setTabStop(target.closest(".tile")),
  );
  $("content").addEventListener("keydown", (event) => {
    const tile = event.target.closest(".tile");
    if (!tile || event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key === "=" ? "+" : event.key.toLowerCase();
    const tool = [...tile.querySelectorAll("button")].find((button) => button.ariaKeyShortcuts === key);
    const target = tool ?? neighbour(tile, event.key);
    if (!target) return;
    event.preventDefault();
    if (tool) tool.click();
    else target.querySelector("a").focus();
  });
}

export function setTabStop(chosen = document.activeElement?.closest(".tile") ?? tiles()[0]) {
  for (const control of $("content").querySelectorAll(".tile :is(a, button):not([tabindex='-1'])"))
    control.tabIndex = -1;
  for (const control of chosen?.querySelectorAll("a, button") ?? []) control.tabIndex = 0;
}

export function focusTile(id, options) {
  tiles()
    .find((tile) => tile.dataset.id === id)
    ?.querySelector("a")
    .focus(options);
}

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
