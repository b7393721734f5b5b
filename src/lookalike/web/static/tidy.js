// The plan for moving files away, carrying it out, and undoing it.

import { ask } from "./api.js";
import { commandLine, decide, decided, NO_CHANGES } from "./deciding.js";
import { $, element, icon } from "./dom.js";
import { byteSize, counted } from "./format.js";
import { failure, notice, toast } from "./notices.js";
import { currentRoute, hasFilters, scopeOf } from "./route.js";
import { chosenFolder, server } from "./status.js";
import { ignoreSecondClick } from "./tiles.js";

const MOST_LISTED = 500;

let planning;

export function startTidy() {
  $("close-plan").addEventListener("click", (event) => {
    ignoreSecondClick(event);
    $("plan").close();
  });
  $("plan").addEventListener("close", () => planning?.abort());
  addEventListener("popstate", () => $("plan").close());
}

export const tidyButton = (about) =>
  element("button", { class: "primary", onclick: () => showPlan(about) }, icon("folder"), "Tidy…");

/** Gives the button whenever there is something to undo. */
export function undoButton() {
  const button = element("button", { onclick: () => undoTidy() }, icon("undo"), "Undo the last tidy");
  return () => server.status?.can_undo && server.status.allows_changes && button;
}

/** `about` says which files it is for. A folder's plan is also given the number of all its `files`. */
export async function showPlan(about, files) {
  const { signal } = (planning = new AbortController());
  const route = currentRoute();
  $("plan-body").replaceChildren(notice("busy", "Checking every file…"));
  if (!$("plan").open) $("plan").showModal();
  try {
    await decided();
    const plan = await ask("tidy", { ...scopeOf(route), ...about }, { signal });
    const rest = files - plan.moves.length;
    const note =
      rest > 0 &&
      `The folder keeps ${counted(rest, "file")}: only pictures that others hold move, with their sidecars.`;
    $("plan-body").replaceChildren(...[...planParts(plan, route), note && element("p", {}, note)].filter(Boolean));
  } catch (error) {
    if (!signal.aborted)
      $("plan-body").replaceChildren(failure(error, "There is no plan", () => showPlan(about, files)));
  }
}

export async function undoTidy(tidy) {
  toast("busy", "Putting the files back…");
  const answer = await decide("POST", "undo", { tidy }, ["undo", ...(tidy ? [`${tidy}`] : [])]);
  if (answer) report(answer, "put back", answer.left);
}

function planParts(plan, route) {
  const { moves, left, bytes, move_to } = plan;
  const staying =
    left.length && folded(`${counted(left.length, "file")} will stay`, left.map(withReason), !moves.length);
  if (!moves.length) return [element("p", {}, "Nothing here is spare or rejected, so nothing would move."), staying];
  const summary = element(
    "p",
    {},
    element("b", {}, `${counted(moves.length, "file")}, ${byteSize(bytes)}`),
    `, would move${move_to ? ` to ${move_to}` : ""}. Nothing is deleted: the space is free once you empty that folder.`,
  );
  const [held, lost] = [moves.filter(({ kept }) => kept), moves.filter(({ kept }) => !kept)];
  const copies = held.map(({ source, kept }) => `${source}: held by ${kept}`);
  const moving = held.length && folded(counted(held.length, "spare file"), copies, held.length <= 12);
  const losses = lost.map(({ source, reason }) => `${source}: ${reason}`);
  const losing = lost.length && folded(`${counted(lost.length, "file")} that no other file holds`, losses, true);
  const apply = element(
    "button",
    { class: "primary", onclick: () => carryOut(plan) },
    `Move ${counted(moves.length, "file")}`,
  );
  const action = server.status.allows_changes && move_to ? [apply] : instead(move_to, route);
  return [summary, ...action, losing, moving, staying];
}

/** Only the plan for all the duplicates of a folder is one that a command makes too. */
function instead(target, route) {
  const why = server.status.allows_changes ? "The server was started without --move-to." : NO_CHANGES;
  if (route.mode !== "duplicates" || hasFilters(route)) return [element("p", {}, why)];
  const within = chosenFolder(route)?.path ?? server.status.folder;
  const words = ["tidy", ...(within ? ["--within", within] : []), "--move-to", target ?? "FOLDER", "--apply"];
  return [element("p", {}, `${why} You can run this instead:`), element("code", { tabindex: 0 }, commandLine(words))];
}

async function carryOut({ plan }) {
  $("plan-body").replaceChildren(notice("busy", "Moving the files…"));
  $("close-plan").focus();
  const answer = await decide("POST", "tidy", { plan });
  $("plan").close();
  document.body.append($("toast")); // It may tell of a failure, and would go with the dialog.
  if (!answer) return;
  const undo = answer.tidy && element("button", { onclick: () => undoTidy(answer.tidy) }, "Undo");
  report(answer, "moved", answer.left.slice(answer.left.length - answer.failed), undo);
}

function report({ moves, bytes }, done, failures, action) {
  const text = `${counted(moves.length, "file")} ${done} (${byteSize(bytes)}).`;
  if (failures.length) toast("warning", `${text} ${failures.length} not, such as ${withReason(failures[0])}.`, action);
  else toast("check", text, action);
}

const withReason = ({ path, reason }) => `${path}: ${reason}`;

function folded(title, lines, isOpen) {
  const rest = lines.length > MOST_LISTED ? [`and ${(lines.length - MOST_LISTED).toLocaleString()} more`] : [];
  const items = [...lines.slice(0, MOST_LISTED), ...rest].map((line) => element("li", {}, line));
  return element("details", { open: isOpen ? "" : null }, element("summary", {}, title), element("ul", {}, ...items));
}
