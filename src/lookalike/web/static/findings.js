// What the views share whose lists take the server a while to make.

import { ask } from "./api.js";
import { breakable, element } from "./dom.js";
import { lastPart, sentence } from "./format.js";
import { notice } from "./notices.js";
import { firstAnswer, server, showProgress } from "./status.js";
import { tile } from "./tiles.js";

const LARGEST_PAGE = 1000;
const PATIENCE = "In a large library this takes a while. You can leave and come back.";

/** A view's `load`, for the list `name` of a route, and what to show until it is there. */
export function findings(route, question, name, doing) {
  const bar = element("progress", { "aria-label": doing });
  let latest = { [name]: [], pictures: [], count: 0, isWaiting: true };

  // Always from the start, so that no two pages can disagree.
  async function* load(count, { signal }) {
    await firstAnswer;
    let [found, page, version] = [[], null, null];
    do {
      const limit = Math.min(count - found.length, LARGEST_PAGE);
      page = await ask(route, { ...question, offset: found.length, limit }, { signal });
      found = found.length && page.version !== version ? [] : [...found, ...page[name]];
      version = page.version;
      if (page.progress) {
        showProgress(bar, page.progress);
        yield { ...latest, isUpdating: true };
      }
    } while (page.progress || found.length < Math.min(count, page.total));
    const pictures = found.flatMap(({ picture }) => picture ?? []);
    latest = { ...page, [name]: found, pictures, count: found.length, hasMore: count < page.total };
    yield latest;
    if (!page.is_current && !server.status?.indexing) yield* load(count, { signal });
  }

  return { load, waiting: notice("busy", `${doing}…`, PATIENCE, bar) };
}

/** A file with a reason, which is a tile if the index has its picture. */
export function fileItem({ path, reason, picture }, options = {}) {
  const caption = element(
    "div",
    { class: "facts", title: path },
    element("b", {}, ...breakable(picture ? lastPart(path) : path)),
    reason && element("span", {}, sentence(reason)),
  );
  return picture ? tile(picture, { ...options, caption }) : element("li", { class: "file" }, caption);
}
