// Telling the visitor how things stand.

import { Unreachable } from "./api.js";
import { $, element, icon } from "./dom.js";
import { change, currentRoute, hasFilters, NO_FILTERS } from "./route.js";

const TOAST_MILLISECONDS = 8000;
let toastTimer;

/** Fills the place of something that is empty, busy or broken. */
export function notice(iconName, title, text, ...actions) {
  return element(
    "div",
    { class: "notice" },
    icon(iconName),
    element("h2", {}, title),
    text && element("p", {}, text),
    ...actions,
  );
}

export function failure(error, title, retry) {
  const { status, parameter, message } = error;
  const again = element("button", { onclick: retry }, "Try again");
  const home = element("a", { class: "button", href: "/" }, "Show all pictures");
  const leaveOut = element("button", { onclick: () => change({ [parameter]: null }) }, "Leave it out");
  const unfiltered = element("button", { onclick: () => change(NO_FILTERS) }, "Clear the filters");
  const back = hasFilters(currentRoute()) ? unfiltered : home;
  let made;
  if (error instanceof Unreachable) made = notice("offline", "No connection", message, again);
  else if (status === 404 || status === 410) made = notice("picture", "No longer here", message, home);
  else made = notice("warning", title, message, parameter ? leaveOut : status === 422 ? back : again);
  made.role = "alert";
  made.dataset.message = message;
  return made;
}

/** In the open dialog, if there is one, since that covers the page. A command in it stays until it is closed. */
export function toast(iconName, text, ...more) {
  clearTimeout(toastTimer);
  const close = element("button", { class: "quiet", "aria-label": "Dismiss", onclick: hideToast }, icon("close"));
  $("toast").replaceChildren(icon(iconName), element("span", {}, text, ...more), close);
  (document.querySelector("dialog[open]") ?? document.body).append($("toast"));
  $("toast").hidden = false;
  if (iconName !== "busy" && !$("toast").querySelector("code")) toastTimer = setTimeout(hideToast, TOAST_MILLISECONDS);
}

export function hideToast() {
  $("toast").hidden = true;
  document.body.append($("toast"));
}

/** For screen readers alone. */
export function speak(text) {
  $("spoken").textContent = text;
}
