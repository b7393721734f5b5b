// The header: the views, the box for text search, the folder and the filters.

import { ask } from "./api.js";
import { $, element } from "./dom.js";
import { toast } from "./notices.js";
import { addressOf, change, currentRoute, go, hasFilters, scopeOf, showsGroups } from "./route.js";
import { server } from "./status.js";

const FILTER_FIELDS = ["from", "until", "camera", "min-side"];

let shownAddress;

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
    showFilters(false);
    $("show-filters").focus();
    change({ taken: null, camera: null, min_side: null });
  });
  $("rescan").addEventListener("click", rescan);
  const bar = document.querySelector(".bar");
  new ResizeObserver(() => document.documentElement.style.setProperty("--bar", `${bar.offsetHeight}px`)).observe(bar);
}

export function showHeader() {
  const route = currentRoute();
  for (const mode of [null, "duplicates", "similar"]) {
    const link = $(`to-${mode ?? "pictures"}`);
    link.href = addressOf({ mode, ...scopeOf(route) });
    link.ariaCurrent = mode === (showsGroups(route) ? route.mode : null) ? "page" : null;
  }
  $("rescan").hidden = !server.status?.folder;
  showFolders(route.folder);
  const typed = addressOf({ text: route.text, ...scopeOf(route) });
  if (typed !== shownAddress) showTyped(route); // Not at each change of the library, which would wipe what is being typed.
  shownAddress = typed;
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
  [from, until, route.camera, route.min_side].forEach((value, place) => ($(FILTER_FIELDS[place]).value = value ?? ""));
  $("text").value = route.text ?? "";
  $("show-filters").classList.toggle("active", hasFilters(route));
  if (hasFilters(route)) showFilters(true);
}

function showFilters(areShown) {
  $("filters").hidden = !areShown;
  $("show-filters").ariaExpanded = areShown;
}

function applyFilters() {
  const [from, until, camera, least] = FILTER_FIELDS.map((id) => $(id).value.trim());
  const filters = {
    taken: from || until ? `${from}..${until}` : null,
    camera: camera || null,
    min_side: least || null,
  };
  shownAddress = addressOf({ text: currentRoute().text, ...scopeOf({ ...currentRoute(), ...filters }) });
  $("show-filters").classList.toggle("active", hasFilters(filters));
  change(filters);
}

async function rescan() {
  try {
    await ask("rescan", {}, { method: "POST" });
    toast("check", "Looking through the folder again.");
  } catch (error) {
    toast("warning", error.message);
  }
}
