// Telling the visitor how things stand.

import { Unreachable } from "./api.js";
import { $, element, icon } from "./dom.js";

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
  const again = element("button", { onclick: retry }, "Try again");
  const made =
    error instanceof Unreachable
      ? notice("offline", "No connection", error.message, again)
      : notice("warning", title, error.message, again);
  made.role = "alert";
  return made;
}

export function toast(iconName, text) {
  clearTimeout(toastTimer);
  $("toast").replaceChildren(icon(iconName), text);
  $("toast").hidden = false;
  if (iconName !== "busy") toastTimer = setTimeout(hideToast, TOAST_MILLISECONDS);
}

export function hideToast() {
  $("toast").hidden = true;
}

/** For screen readers alone. */
export function speak(text) {
  $("spoken").textContent = text;
}
