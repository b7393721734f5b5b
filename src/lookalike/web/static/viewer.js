// The large view of one picture.

import { ask } from "./api.js";
import { $, element, icon } from "./dom.js";
import { byteSize, date, dimensions, isItem } from "./format.js";
import { focusTile } from "./keys.js";
import { shownPictures } from "./listing.js";
import { failure, notice } from "./notices.js";
import { change, currentRoute, go, searchFrom } from "./route.js";
import { firstAnswer, server } from "./status.js";
import { pictureWithBox } from "./tiles.js";
import { explanation } from "./why.js";

let picture, sceneKey, loading;

export const openViewer = (id) =>
  change({ view: id }, { state: { ...history.state, scroll: scrollY, overGrid: true } });

export function startViewer() {
  $("close").addEventListener("click", leave);
  $("viewer").addEventListener("cancel", (event) => {
    event.preventDefault();
    leave();
  });
  $("viewer").addEventListener(
    "keydown",
    ({ key, altKey }) => altKey || { ArrowLeft: $("previous"), ArrowRight: $("next") }[key]?.click(),
  );
  $("previous").addEventListener("click", () => step(-1));
  $("next").addEventListener("click", () => step(1));
  $("why").addEventListener("click", () => adjust({ why: currentRoute().why ? null : 1 }));
  $("search-from").addEventListener("click", () => go(searchFrom(picture.id)));
  $("copy-path").addEventListener("click", copyPath);
}

export async function showViewer() {
  const route = currentRoute();
  if (!route.view) return close();
  const found =
    shownPictures().find(({ id }) => id === route.view) ??
    (await ask(`pictures/${encodeURIComponent(route.view)}`).catch(() => null));
  await firstAnswer;
  if (currentRoute().view !== route.view) return;
  if (!found) return adjust({ view: null, why: null });
  picture = found;
  const canExplain = Boolean(server.status?.can_explain) && route.like.length > 0 && !route.mode && !isItem(picture);
  const explaining = canExplain && Boolean(route.why);
  $("why").hidden = !canExplain;
  $("why").ariaPressed = explaining;
  $("previous").ariaDisabled = !neighbour(-1);
  $("next").ariaDisabled = !neighbour(1);
  showDetails();
  if (!$("viewer").open) $("viewer").showModal();
  const key = JSON.stringify([picture.id, picture.box, explaining]);
  if (key !== sceneKey) showScene(route, explaining);
  sceneKey = key;
}

async function showScene(route, explaining) {
  loading?.abort();
  const { signal } = (loading = new AbortController());
  $("viewer").classList.toggle("explaining", explaining);
  if (!explaining) {
    const { thumbnail, width, height, name } = picture;
    const attributes = {
      class: "large",
      role: "img",
      "aria-label": name,
      "--ratio": width / height,
      "--width": `${width}px`,
    };
    const preview = element("img", { alt: "", src: thumbnail, onerror: () => preview.remove() }); // It is there at once.
    return $("scene").replaceChildren(
      element("div", attributes, preview, ...pictureWithBox(picture, `${thumbnail}&size=large`)),
    );
  }
  $("scene").replaceChildren(notice("busy", "Comparing…"));
  try {
    $("scene").replaceChildren(await explanation(route, picture, signal));
  } catch (error) {
    if (!signal.aborted)
      $("scene").replaceChildren(failure(error, "This match cannot be explained", () => showScene(route, true)));
  }
}

function showDetails() {
  const { name, path, score, size, captured, modified, offline, attributes } = picture;
  const facts = {
    Score: score?.toFixed(3),
    Size: `${dimensions(picture)}${size ? ` · ${byteSize(size)}` : ""}`,
    Taken: captured && date(captured),
    Modified: modified && date(modified),
    Offline: offline && "The file cannot be reached now. Is its drive plugged in?",
    Path: path,
    Item: isItem(picture) && "Its original is not kept; this is a small stand-in.",
    Attributes: Object.entries(attributes)
      .map(([name, value]) => `${name}: ${value}`)
      .join(" · "),
  };
  $("viewer-name").textContent = name;
  const pair = ([term, value]) =>
    value ? [element("dt", {}, term), element("dd", { class: term.toLowerCase() }, value)] : [];
  $("facts").replaceChildren(...Object.entries(facts).flatMap(pair));
  $("copy-path").hidden = !path;
  $("copy-path").replaceChildren(icon("copy"), "Copy path");
}

async function copyPath() {
  try {
    await navigator.clipboard.writeText(picture.path);
  } catch {
    // Browsers keep the clipboard from a page that comes from another machine without TLS.
    getSelection().selectAllChildren($("facts").querySelector(".path"));
    if (!document.execCommand("copy")) return;
  }
  $("copy-path").replaceChildren(icon("check"), "Copied");
}

function neighbour(offset) {
  const place = shownPictures().findIndex(({ id }) => id === picture.id);
  return place < 0 ? null : shownPictures()[place + offset];
}

function step(offset) {
  if (!neighbour(offset)) return;
  const { id } = neighbour(offset);
  adjust({ view: id });
  document.querySelector(`.tile[data-id="${id}"]`).scrollIntoView({ block: "nearest" }); // So that the list grows.
}

const adjust = (changes) => change(changes, { replace: true, state: history.state });

function leave() {
  if (history.state?.overGrid) history.back();
  else adjust({ view: null, why: null });
}

function close() {
  loading?.abort();
  sceneKey = null;
  if (!$("viewer").open) return;
  $("viewer").close();
  focusTile(picture.id);
}
