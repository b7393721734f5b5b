// The panel beside the results: the query, its part, its balance and its further examples.

import { address, ask, Unreachable } from "./api.js";
import { $, element, icon } from "./dom.js";
import { dimensions, isItem, percent } from "./format.js";
import { middleRegion, showRegion, startRegion } from "./region.js";
import { change, CLEARING_MODES, currentRoute, idOf, placeOf } from "./route.js";
import { firstAnswer, server } from "./status.js";

let picture, isSliding;

export function startQuery() {
  startRegion((region, options) => change({ region: region?.join(",") }, options));
  $("part").addEventListener("click", () => {
    const region = currentRoute().region ? null : middleRegion();
    showRegion(picture, region);
    change({ region: region?.join(",") });
    if (region) $("region").focus();
  });
  $("modes").addEventListener("change", ({ target }) => change({ mode: target.value || null }));
  $("balance").addEventListener("input", () => {
    const macro = (100 - $("balance").value) / 100;
    showBalance(macro);
    change({ macro }, { replace: isSliding }); // One move of the slider is one step of the history.
    isSliding = true;
  });
  for (const end of ["change", "pointerup", "blur"]) $("balance").addEventListener(end, () => (isSliding = false));
  $("reset-balance").addEventListener("click", () => {
    change({ macro: null });
    $("balance").focus();
  });
  $("query-picture").addEventListener("error", ({ target }) => target.removeAttribute("src"));
}

export async function showQuery() {
  const { like, library, mode, page } = currentRoute();
  const [id] = like;
  if (!id || CLEARING_MODES.includes(mode)) return ($("query").hidden = true);
  const lastKnown = (error) => error instanceof Unreachable && picture?.id === id && picture;
  const [found] = await Promise.all([
    ask(`pictures/${encodeURIComponent(id)}`, { library, page }).catch(lastKnown),
    firstAnswer,
  ]);
  const route = currentRoute();
  if (route.like[0] !== id || route.page !== page) return;
  $("query").hidden = !found || !server.status; // The results say what is wrong.
  if ($("query").hidden) return;
  const thumbnail = new URL(found.thumbnail, location.href);
  for (const name of ["page", "time"]) if (route[name]) thumbnail.searchParams.set(name, route[name]);
  picture = { ...found, thumbnail: thumbnail.pathname + thumbnail.search };
  showPicture(/^\d+(,\d+){3}$/.test(route.region) ? route.region.split(",").map(Number) : null);
  const locating = route.mode === "locate";
  $("modes").querySelectorAll("input")[Number(locating)].checked = true;
  $("weights").hidden = locating || server.status.macro === null;
  $("reset-balance").hidden = route.macro === null;
  if (!isSliding) showBalance(route.macro >= 0 && route.macro <= 1 ? Number(route.macro ?? server.status.macro) : 0.5);
  $("examples").hidden = locating;
  const examples = JSON.stringify([route.like, route.unlike]);
  if ($("examples").dataset.shown !== examples) showExamples(route);
  $("examples").dataset.shown = examples;
}

function showPicture(region) {
  $("canvas").style.setProperty("--ratio", picture.width / picture.height);
  if ($("query-picture").getAttribute("src") !== picture.thumbnail) $("query-picture").src = picture.thumbnail;
  $("query-picture").alt = `The query, ${picture.name}`;
  $("query-name").textContent = $("query-name").title = picture.name;
  const hint = region
    ? `A part of ${dimensions({ width: region[2], height: region[3] })} pixels`
    : "Drag to search by a part";
  $("query-hint").textContent = picture.offline ? "Offline: searching by what the index knows" : hint;
  $("part").hidden = (picture.offline || isItem(picture)) && !region;
  $("part").replaceChildren(icon(region ? "close" : "crop"), region ? "Use all" : "Select");
  $("part").ariaLabel = region ? "Use all of the picture" : "Select a part";
  showRegion(picture, region);
}

function showBalance(macro) {
  $("balance").value = Math.round(100 * (1 - macro));
  $("balance").ariaValueText = `${percent(macro)} macro (colour and areas), ${percent(1 - macro)} micro (fine detail)`;
  $("macro-share").textContent = percent(macro);
  $("micro-share").textContent = percent(1 - macro);
}

function showExamples(route) {
  const row = (side, title, ids) => {
    const remove = (id) => {
      $("part").focus({ preventScroll: true }); // The chip is about to go.
      change({ [side]: route[side].filter((other) => other !== id) });
    };
    const chip = (id, place) =>
      element(
        "button",
        {
          class: "chip",
          title: "Remove",
          "aria-label": `Remove example ${place + 1} from “${title}”`,
          onclick: () => remove(id),
        },
        element("img", { alt: "", src: address(`pictures/${encodeURIComponent(idOf(id))}/thumbnail`, placeOf(id)) }),
        icon("close"),
      );
    return ids.length ? [element("h3", {}, title), element("div", { class: "chips" }, ...ids.map(chip))] : [];
  };
  const rows = [...row("like", "More like", route.like.slice(1)), ...row("unlike", "Less like", route.unlike)];
  const tip = element(
    "p",
    { class: "tip" },
    "Press ",
    element("kbd", {}, "+"),
    " or ",
    element("kbd", {}, "−"),
    " on a result for more or less of it.",
  );
  $("examples").replaceChildren(...(rows.length ? rows : [tip]));
}
