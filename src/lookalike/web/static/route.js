// All that the page shows follows from its address, which is what makes Back, reload and new tabs work.

import { queryString } from "./api.js";

let onChange;

export function currentRoute() {
  const parameters = new URLSearchParams(location.search);
  const single = ["mode", "region", "macro", "folder", "view", "why"].map((name) => [name, parameters.get(name)]);
  return { like: parameters.getAll("like"), unlike: parameters.getAll("unlike"), ...Object.fromEntries(single) };
}

export const addressOf = (route) => `/${queryString(route)}`;

/** The route of a new search from one picture, with the settings of the present one. */
export function searchFrom(id) {
  const { folder, macro } = currentRoute();
  return { like: [id], folder, macro };
}

export function go(route, { replace = false, state = null } = {}) {
  if (replace || addressOf(route) === location.pathname + location.search) {
    history.replaceState(state, "", addressOf(route));
  } else {
    remember({ scroll: scrollY, focus: document.activeElement?.closest("[data-id]")?.dataset.id });
    history.pushState(state, "", addressOf(route));
  }
  onChange();
}

export const change = (changes, options) => go({ ...currentRoute(), ...changes }, options);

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
