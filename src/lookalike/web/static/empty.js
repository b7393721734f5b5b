// What stands in the place of a list with nothing in it.

import { element, icon } from "./dom.js";
import { counted } from "./format.js";
import { notice } from "./notices.js";
import { change, hasFilters, NO_FILTERS } from "./route.js";
import { server } from "./status.js";

export const unread = (count) =>
  element(
    "a",
    { class: "button", href: "/?mode=unread" },
    icon("warning"),
    `${counted(count, "file")} could not be read`,
  );

/** `otherwise` gives the notice for when the whole library was asked. */
export function nothingIn(route, otherwise = emptyLibrary) {
  if (!server.status?.pictures) return emptyLibrary();
  if (!route.folder && !hasFilters(route)) return otherwise();
  const widen = (label, changes) => element("button", { onclick: () => change(changes) }, label);
  return notice(
    "search",
    hasFilters(route) ? "None passes the filters" : "None in this folder",
    "There may be some in the rest of the library.",
    hasFilters(route) && widen("Clear the filters", NO_FILTERS),
    route.folder && widen("Look in all folders", { folder: null }),
  );
}

function emptyLibrary() {
  const { indexing, folder, skipped } = server.status ?? {};
  if (indexing)
    return notice(
      "busy",
      "Reading your pictures…",
      "They appear here as they are indexed. The very first run takes a while to start.",
    );
  if (skipped) return notice("picture", "No pictures here", null, unread(skipped));
  const text = folder ? `Put some in ${folder}, or start Lookalike again` : "The index is empty. Start Lookalike again";
  return notice("picture", "No pictures here", `${text} with a folder of pictures: lookalike serve FOLDER`);
}

/** For the heading of a view that needs keypoints. */
export function keypointWarning() {
  const text =
    "Some pictures have no keypoints, so their crops and edits are missed. Add them with: lookalike index --keypoints";
  return server.status?.lacks_keypoints && element("p", {}, text);
}
