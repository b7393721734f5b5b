// What the visitor looks at is in the address, which is what makes Back, reload and new tabs work. What they decide is
// not: the server stores that.

import { queryString } from "./api.js";

const LISTS = ["like", "unlike"];
const SCOPE = ["folder", "taken", "camera", "min_side"];
export const NO_DIALOG = { view: null, why: null, compare: null, beside: null };
const SINGLE = [
  "mode",
  "text",
  "region",
  "page",
  "time",
  "macro",
  "of",
  ...SCOPE,
  ...Object.keys(NO_DIALOG),
  "library",
];

let onChange;

export function currentRoute() {
  const parameters = new URLSearchParams(location.search);
  return Object.fromEntries([
    ...LISTS.map((name) => [name, parameters.getAll(name)]),
    ...SINGLE.map((name) => [name, parameters.get(name) || null]),
  ]);
}

export const addressOf = (route) => `/${queryString(route)}`;

/** The folder and the filters, which every view shares. */
export const scopeOf = (route) => Object.fromEntries(SCOPE.map((name) => [name, route[name]]));
export const NO_FILTERS = { taken: null, camera: null, min_side: null };
export const hasFilters = ({ taken, camera, min_side }) => Boolean(taken || camera || min_side);
export const CLEARING_MODES = ["duplicates", "similar", "flaws", "folders", "decisions"];

/** A further example is an id, with the page or second that matched: `12~time=17.5`. */
export const exampleOf = ({ id, page, time }) => id + (page ? `~page=${page}` : time ? `~time=${time}` : "");
export const idOf = (example) => example.split("~")[0];
export const placeOf = (example) => Object.fromEntries(new URLSearchParams(example.split("~")[1]));

/** The route of a new search from one picture, with the settings of the present one. */
export function searchFrom({ id, page, time }) {
  const route = currentRoute();
  return { like: [id], page: page || null, time: time || null, macro: route.macro, ...scopeOf(route) };
}

const place = () => ({ scroll: scrollY, focus: document.activeElement?.closest("[data-id]")?.dataset.id });

export function go(route, { replace = false, state = null } = {}) {
  if (replace || addressOf(route) === addressOf({ ...currentRoute(), library: route.library })) {
    history.replaceState(state, "", addressOf(route));
  } else {
    remember(place());
    history.pushState(state, "", addressOf(route));
  }
  onChange();
}

export const change = (changes, options) => go({ ...currentRoute(), ...changes }, options);

/** Within this step of the history. */
export const adjust = (changes) => change(changes, { replace: true, state: history.state });

/** The same, for a route that names the same things by other ids: the visitor stays where they are. */
export function rename(changes) {
  remember(place());
  adjust(changes);
}

/** A dialog is a step of its own, so that Back closes it. */
export const openDialog = (changes) => change(changes, { state: { ...history.state, scroll: scrollY, isOver: true } });

export const leaveDialog = () => (history.state?.isOver ? history.back() : adjust(NO_DIALOG));

/** Ids hold only within one library, so an address that has some says which. */
export function noteLibrary(library) {
  const route = currentRoute();
  const hasIds = route.view || route.compare || LISTS.some((name) => route[name].length);
  const noted = hasIds ? (route.library ?? library ?? null) : null;
  if (noted !== route.library) history.replaceState(history.state, "", addressOf({ ...route, library: noted }));
}

/** Keep something with this step of the history, for when the visitor comes back to it. */
export const remember = (facts) => history.replaceState({ ...history.state, ...facts }, "");

export function startRouting(listener) {
  onChange = listener;
  history.scrollRestoration = "manual";
  addEventListener("popstate", listener);
  addEventListener("beforeunload", () => remember({ scroll: scrollY }));
  addEventListener("click", (event) => {
    const link = event.target.closest("a[href]:not([download])");
    if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    const parameters = new URL(link.href).searchParams;
    go(Object.fromEntries([...parameters.keys()].map((name) => [name, parameters.getAll(name)])));
  });
  listener();
}
