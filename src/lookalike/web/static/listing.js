// The main list of any view: loading it, growing it as the visitor scrolls, and following the library.
//
// A view is { load(count, { signal, earlier }), heading(result), nodes(result), empty() }. `load` yields ever better results, as
// { pictures, count, hasMore }, of at least `count` entries if there are so many. `earlier` is one that may be built on.

import { pause, Unreachable } from "./api.js";
import { $, setChildren } from "./dom.js";
import { focusTile, keepingFocus, keepingView, setTabStop } from "./keys.js";
import { failure, notice, speak } from "./notices.js";
import { remember } from "./route.js";

const [STEP, MOST_GROWN] = [60, 4000];
const RETRY_MILLISECONDS = 2000;
const LONGEST_REST_MILLISECONDS = 3000;

let view, result, wanted, loading, isStale, arrive, onDrawn;

const sentinel = new IntersectionObserver(
  (entries) => entries.at(-1).isIntersecting && result?.hasMore && wanted <= result.count && load(result.count + STEP),
  { rootMargin: "900px" },
);

export const shown = () => result ?? { pictures: [] };

export function startListing(listener) {
  onDrawn = listener;
}

export function showListing(next) {
  const { count = STEP, scroll = 0, focus } = history.state ?? {};
  const hadFocus = $("content").contains(document.activeElement) || Boolean(document.querySelector("dialog[open]"));
  [view, result] = [next, null];
  arrive = () => {
    scrollTo(0, scroll);
    if (focus || hadFocus) focusTile(focus ?? result.pictures[0]?.id, { preventScroll: true });
    speak(`${$("title").textContent}. ${$("subtitle").textContent}`);
  };
  load(Math.max(count, STEP));
}

/** Loads what is shown anew, once any load that is under way has ended. */
export function followServer() {
  isStale = true;
  if (!loading) load(wanted);
}

/** For a picture that was opened by a link, and lies further down than the list reaches. */
export function growListing() {
  if (result?.hasMore && !loading && result.count < MOST_GROWN) load(2 * result.count);
}

export function redraw() {
  if (result) {
    const draw = () =>
      keepingFocus(() => setChildren($("content"), result.count ? view.nodes(result) : [view.empty(result)]));
    if (arrive) draw();
    else keepingView(draw);
    setTabStop();
  }
  showHeading();
  onDrawn();
}

async function load(count) {
  loading?.abort();
  const { signal } = (loading = new AbortController());
  const [earlier, started] = [isStale ? null : result, performance.now()];
  let rest = 0;
  [wanted, isStale] = [count, false];
  if (!result) showBusy();
  try {
    for await (const loaded of view.load(count, { signal, earlier })) {
      signal.throwIfAborted();
      showResult(loaded);
    }
  } catch (error) {
    if (signal.aborted) return;
    if (error instanceof Unreachable) [isStale, rest] = [true, RETRY_MILLISECONDS];
    if (!rest || !result) showFailure(error);
  }
  // A list that is slow to load must not keep the server from the indexing that outdates it.
  if (isStale) await pause(rest || Math.min(performance.now() - started, LONGEST_REST_MILLISECONDS));
  if (signal.aborted) return;
  loading = null;
  if (isStale) load(wanted);
  else if (result) onDrawn();
}

function showResult(loaded) {
  [result, wanted] = [loaded, Math.max(wanted, loaded.count)];
  $("content").ariaBusy = false;
  redraw();
  if (!result.isWaiting) {
    if (history.state?.count !== result.count) remember({ count: result.count });
    arrive?.();
    arrive = null;
  }
  sentinel.disconnect();
  sentinel.observe($("end")); // Anew, so that it fires even if the end has stayed in sight.
}

function showFailure(error) {
  result = null;
  $("content").ariaBusy = false;
  if ($("content").firstElementChild?.dataset.message !== error.message)
    $("content").replaceChildren(failure(error, "That did not work", () => load(wanted)));
  redraw();
}

/** Tiles stay, dimmed, until the next ones come; a quick answer then shows no flicker. */
function showBusy() {
  if (!$("content").firstElementChild?.dataset.message) {
    $("content").ariaBusy = true;
    if (!$("content").querySelector(".tile")) $("content").replaceChildren(notice("busy", "One moment…"));
  }
  showHeading();
}

function showHeading() {
  const { title, subtitle = "", actions = [] } = view.heading(result);
  document.title = `${title} · Lookalike`;
  $("title").textContent = title;
  $("subtitle").textContent = subtitle;
  setChildren($("actions"), actions.filter(Boolean));
}
