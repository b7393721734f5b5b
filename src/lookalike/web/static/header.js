// The header: the views, the box for text search, the folder and the filters.

import { ask } from "./api.js";
import { $, element } from "./dom.js";
import { toast } from "./notices.js";
import { addressOf, change, CLEARING_MODES, currentRoute, go, hasFilters, NO_FILTERS, scopeOf } from "./route.js";
import { server } from "./status.js";

const FILTER_FIELDS = ["from", "until", "camera", "min-side"];

const DATE = /^(\d{4})(?:-(\d\d?)(?:-(\d\d?))?)?$/;

let shownText, shownFilters;

const filtersKey = ({ taken, camera, min_side }) => JSON.stringify([taken, camera, min_side]);

export function startHeader() {
  $("folder").addEventListener("change", ({ target }) => change({ folder: target.value || null }));
  $("text-search").addEventListener("submit", (event) => {
    event.preventDefault();
    go({ text: $("text").value.trim() || null, ...scopeOf(currentRoute()) });
  });
  $("show-filters").addEventListener("click", () => {
    showFilters($("filters").hidden);
    $("from").focus();
  });
  $("filters").addEventListener("change", applyFilters);
  $("clear-filters").addEventListener("click", () => {
    showTyped(NO_FILTERS);
    showFilters(false);
    $("show-filters").focus();
    change(NO_FILTERS);
  });
  $("rescan").addEventListener("click", rescan);
  const bar = document.querySelector(".bar");
  new ResizeObserver(() => document.documentElement.style.setProperty("--bar", `${bar.offsetHeight}px`)).observe(bar);
}

export function showHeader() {
  const route = currentRoute();
  for (const mode of [null, ...CLEARING_MODES]) {
    const link = $(`to-${mode ?? "pictures"}`);
    link.href = addressOf({ mode, ...scopeOf(route) });
    link.ariaCurrent = mode === (CLEARING_MODES.includes(route.mode) ? route.mode : null) ? "page" : null;
  }
  $("rescan").hidden = !server.status?.folder;
  showFolders(route.folder);
  // Each only when it has changed, or what is being typed would be wiped.
  if (route.text !== shownText) $("text").value = route.text ?? "";
  if (filtersKey(route) !== shownFilters) showTyped(route);
  [shownText, shownFilters] = [route.text, filtersKey(route)];
}

function showFolders(folder) {
  const hasOneRoot = server.folders.filter(({ depth }) => depth === 0).length === 1;
  const choices = server.folders.slice(hasOneRoot ? 1 : 0);
  $("folder-filter").hidden = !choices.length && !folder;
  if ([...$("folder").options].map(({ value }) => value).join() !== ["", ...choices.map(({ id }) => id)].join()) {
    const option = ({ id, name, path, depth }) =>
      element("option", { value: id, title: path }, "\u2003".repeat(depth - hasOneRoot) + name);
    $("folder").replaceChildren(element("option", { value: "" }, "All folders"), ...choices.map(option));
  }
  $("folder").value = folder ?? "";
}

function showTyped(route) {
  const [from, until = from] = (route.taken ?? "").split("..");
  [from, until, route.camera, route.min_side].forEach((value, place) => {
    $(FILTER_FIELDS[place]).value = value ?? "";
    $(FILTER_FIELDS[place]).setCustomValidity("");
  });
  $("show-filters").classList.toggle("active", hasFilters(route));
  if (hasFilters(route)) showFilters(true);
}

function showFilters(areShown) {
  $("filters").hidden = !areShown;
  $("show-filters").ariaExpanded = areShown;
}

function applyFilters() {
  const [from, until, camera, typed] = FILTER_FIELDS.map((id) => $(id).value.trim());
  const least = typed.replace(/[,.' ](?=\d{3}\b)/g, "");
  const [first, last] = [daysOf(from)?.[0], daysOf(until)?.[1]];
  const notADate = "Write a year, a month or a day: 2019, 2019-06 or 2019-06-30.";
  const slips = {
    from: from && !first && notADate,
    until: until && (last ? first > last && "This is before “Taken from”." : notADate),
    "min-side": !/^\d{0,9}$/.test(least) && "Write a number of pixels, such as 1000.",
  };
  for (const [id, slip] of Object.entries(slips)) $(id).setCustomValidity(slip || "");
  if (!Object.keys(slips).every((id) => $(id).reportValidity())) return;
  const filters = {
    taken: from || until ? `${from}..${until}` : null,
    camera: camera || null,
    min_side: least || null,
  };
  shownFilters = filtersKey(filters);
  $("show-filters").classList.toggle("active", hasFilters(filters));
  change(filters);
}

/** The first and the last day of a year, a month or a day. */
function daysOf(text) {
  const [year, month, day] = DATE.exec(text)?.slice(1) ?? [];
  const first = new Date(year, (month ?? 1) - 1, day ?? 1);
  const isReal = first.getFullYear() === Number(year) && first.getMonth() === (month ?? 1) - 1;
  return isReal ? [first, day ? first : new Date(year, month ?? 12, 0)] : null;
}

async function rescan() {
  try {
    await ask("rescan", {}, { method: "POST" });
    toast("check", "Looking through the folder again.");
  } catch (error) {
    toast("warning", error.message);
  }
}
