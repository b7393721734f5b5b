// The large view of one picture.

import { address, ask, Unreachable } from "./api.js";
import { $, element, icon } from "./dom.js";
import { byteSize, clock, date, dimensions, isItem } from "./format.js";
import { groupOf, standing } from "./groups.js";
import { focusTile, scrollToTile } from "./keys.js";
import { growListing, shown } from "./listing.js";
import { failure, notice, toast } from "./notices.js";
import { pictureWithBox } from "./previews.js";
import { adjust, currentRoute, go, leaveDialog, NO_DIALOG, searchFrom } from "./route.js";
import { firstAnswer, isForeign, server } from "./status.js";
import { ignoreSecondClick } from "./tiles.js";
import { explanation } from "./why.js";

let picture, sceneKey, loading;
let neighbours = [];

export function startViewer() {
  $("close").addEventListener("click", (event) => {
    ignoreSecondClick(event);
    leaveDialog();
  });
  $("viewer").addEventListener("cancel", (event) => {
    event.preventDefault();
    leaveDialog();
  });
  $("viewer").addEventListener("keydown", (event) => {
    if (event.key === "Escape" && $("viewer").matches(".explaining")) {
      event.preventDefault();
      $("why").focus();
      adjust({ why: null });
    } else if (!event.altKey && !event.target.matches("video")) {
      ({ ArrowLeft: $("previous"), ArrowRight: $("next") })[event.key]?.click();
    }
  });
  $("play").addEventListener("click", play);
  $("to-comparison").addEventListener("click", () => adjust({ view: null, compare: picture.id }));
  $("previous").addEventListener("click", () => step(-1));
  $("next").addEventListener("click", () => step(1));
  $("why").addEventListener("click", () => adjust({ why: currentRoute().why ? null : 1 }));
  $("search-from").addEventListener("click", () => go(searchFrom(picture)));
  $("copy-path").addEventListener("click", copyPath);
}

export async function showViewer() {
  const route = currentRoute();
  if (!route.view) return close();
  const found =
    shown().pictures.find(({ id }) => id === route.view) ??
    (await ask(`pictures/${encodeURIComponent(route.view)}`, { follow: true }).catch((error) => error));
  await firstAnswer;
  if (currentRoute().view !== route.view) return;
  if (found instanceof Unreachable) return;
  if (found instanceof Error || isForeign(route)) {
    const next = $("viewer").open && !isForeign(route) && neighbours.find((each) => each && placeOf(each) >= 0);
    adjust(next ? { view: next.id } : NO_DIALOG);
    return toast("warning", next ? `${picture.name} is no longer here.` : "That picture is no longer here.");
  }
  if (found.id !== route.view) return adjust({ view: found.id });
  picture = found;
  if (placeOf(picture) < 0) growListing();
  else neighbours = [neighbour(1), neighbour(-1)];
  const canExplain = Boolean(server.status?.can_explain) && route.like.length > 0 && !route.mode && !isItem(picture);
  const explaining = canExplain && Boolean(route.why);
  $("why").hidden = !canExplain;
  $("why").ariaPressed = explaining;
  $("previous").ariaDisabled = !neighbour(-1);
  $("next").ariaDisabled = !neighbour(1);
  showDetails();
  if (!$("viewer").open) $("viewer").showModal();
  const key = JSON.stringify([picture.thumbnail, picture.box, explaining]);
  if (key !== sceneKey) showScene(route, explaining);
  sceneKey = key;
}

async function showScene(route, explaining) {
  loading?.abort();
  const { signal } = (loading = new AbortController());
  if ($("scene").contains(document.activeElement)) $($("why").hidden ? "close" : "why").focus(); // It is about to go.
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
    if (signal.aborted) return;
    if (error instanceof Unreachable) sceneKey = null; // It is asked for again when the server is back.
    $("scene").replaceChildren(failure(error, "This match cannot be explained", () => showScene(route, true)));
  }
}

function showDetails() {
  const { name, path, score, bytes, taken, modified, offline, attributes, camera, page, time } = picture;
  const group = groupOf(picture.id);
  const { label, why } = group ? standing(group, picture) : {};
  const facts = {
    Group:
      group &&
      `File ${group.pictures.indexOf(picture) + 1} of ${group.pictures.length} in group ${shown().groups.indexOf(group) + 1}`,
    [label ?? "Stays"]: why,
    Link: picture.link && "It is another name of a file.",
    Score: score?.toFixed(3),
    Page: page !== null && `${page + 1}`,
    Frame: time !== null && clock(time),
    Size: `${dimensions(picture)}${bytes ? ` · ${byteSize(bytes)}` : ""}`,
    Taken: taken && date(taken),
    Camera: camera,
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
    value
      ? [
          element("dt", {}, term),
          element("dd", { class: ["Path", "Attributes"].includes(term) ? term.toLowerCase() : null }, value),
        ]
      : [];
  $("to-comparison").hidden = !group;
  $("play").hidden = time === null || offline;
  $("play").replaceChildren(icon("play"), time ? `Play from ${clock(time)}` : "Play");
  if ($("facts").dataset.shown === JSON.stringify(facts)) return; // A selection in them stays.
  $("facts").dataset.shown = JSON.stringify(facts);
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

function play() {
  const { id, time } = picture;
  const onerror = () =>
    video.replaceWith(
      notice("warning", "This browser cannot play it", `Open the file in a player, at ${clock(time)}.`),
    );
  const source = `${address(`pictures/${id}/video`)}#t=${time}`;
  const video = element("video", { src: source, controls: "", autoplay: "", playsinline: "", onerror });
  video.addEventListener("loadedmetadata", () => video.videoWidth || onerror()); // It knows only the sound's codec.
  $("scene").replaceChildren(video);
}

const placeOf = (wanted) => shown().pictures.findIndex(({ id }) => id === wanted.id);

/** From a picture that the list lacks, the next is its first. */
const neighbour = (offset) => shown().pictures[placeOf(picture) + offset];

function step(offset) {
  if (!neighbour(offset)) return;
  const { id } = neighbour(offset);
  adjust({ view: id });
  scrollToTile(id);
}

function close() {
  loading?.abort();
  sceneKey = null;
  if (!$("viewer").open) return;
  $("viewer").close();
  $("scene").replaceChildren(); // A video would play on.
  focusTile(picture.id);
}
