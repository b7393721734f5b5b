// The main list of any view: loading it, growing it as the visitor scrolls, and keeping it fresh.
//
// A view is { load(count, { signal, earlier }), heading(result), nodes(result), empty(), follows }. `load` gives at least `count`
// entries if there are so many, as { pictures, count, hasMore }. A view that `follows` changes along with the index.

import { $, element, setChildren } from "./dom.js";
import { focusTile, setTabStop } from "./keys.js";
import { failure, notice, speak } from "./notices.js";
import { remember } from "./route.js";

const STEP = 60;
const MOST_TO_REFRESH = 600;

let view, result, loading, onLoaded;

const sentinel = new IntersectionObserver(
  (entries) => entries.at(-1).isIntersecting && result?.hasMore && !loading && load(result.count + STEP),
  { rootMargin: "900px" },
);

const refresh = () => load(Math.max(result?.count ?? 0, STEP), { afresh: true });
const refreshButton = element("button", { onclick: refresh }, "The index has changed: refresh");

export const shownPictures = () => result?.pictures ?? [];

export function startListing(listener) {
  onLoaded = listener;
}

export async function showListing(next) {
  const { count = STEP, scroll = 0, focus } = history.state ?? {};
  const hadFocus = $("content").contains(document.activeElement) || $("viewer").open;
  [view, result] = [next, null];
  if (!(await load(Math.max(count, STEP)))) return;
  scrollTo(0, scroll);
  if (focus || hadFocus) focusTile(focus ?? result.pictures[0]?.id, { preventScroll: true });
  speak(`${$("title").textContent}. ${$("subtitle").textContent}`);
}

/** Results do not shift under the visitor's hand: they get a button instead. */
export function serverChanged(event) {
  if (loading) return loading.done.then(() => loading || serverChanged(event));
  if (result?.count ? view.follows && result.count <= MOST_TO_REFRESH : view.follows || event !== "first")
    return refresh();
  if (event === "revised") showHeading(refreshButton);
}

async function load(count, { afresh = false } = {}) {
  loading?.controller.abort();
  const controller = new AbortController();
  const finished = Promise.withResolvers();
  loading = { controller, done: finished.promise };
  if (!result) showBusy();
  try {
    const loaded = await view.load(count, { signal: controller.signal, earlier: afresh ? null : result });
    controller.signal.throwIfAborted();
    result = loaded;
    setChildren($("content"), result.count ? view.nodes(result) : [view.empty()]);
    remember({ count: result.count });
    setTabStop();
  } catch (error) {
    if (controller.signal.aborted) return false;
    result = null;
    $("content").replaceChildren(failure(error, "That did not work", () => load(count)));
  } finally {
    finished.resolve();
  }
  loading = null;
  $("content").ariaBusy = false;
  showHeading();
  onLoaded();
  sentinel.disconnect();
  sentinel.observe($("end")); // Anew, so that it fires even if the end has stayed in sight.
  return Boolean(result);
}

/** Tiles stay, dimmed, until the next ones come; a quick answer then shows no flicker. */
function showBusy() {
  $("content").ariaBusy = true;
  if (!$("content").querySelector(".tile")) $("content").replaceChildren(notice("busy", "One moment…"));
  showHeading();
}

function showHeading(...extra) {
  const { title, subtitle = "", actions = [] } = view.heading(result);
  document.title = `${title} · Lookalike`;
  $("title").textContent = title;
  $("subtitle").textContent = subtitle;
  setChildren($("actions"), [...extra, ...actions]);
}
