// The plan for moving the spare files away, carrying it out, and undoing it.

import { ask } from "./api.js";
import { $, element } from "./dom.js";
import { byteSize, counted, shellWord } from "./format.js";
import { NO_CHANGES } from "./groups.js";
import { failure, notice, toast } from "./notices.js";
import { adjust, currentRoute, hasFilters, scopeOf } from "./route.js";
import { askStatusNow, chosenFolder, server } from "./status.js";

const MOST_LISTED = 500;

let planning;

export function startTidy() {
  $("close-plan").addEventListener("click", () => $("plan").close());
  $("plan").addEventListener("close", () => planning?.abort());
  addEventListener("popstate", () => $("plan").close());
}

export async function showPlan() {
  const { signal } = (planning = new AbortController());
  const route = currentRoute();
  const { library } = route;
  $("plan-body").replaceChildren(notice("busy", "Checking every file…"));
  if (!$("plan").open) $("plan").showModal();
  try {
    const found = (id) => ask(`pictures/${encodeURIComponent(id)}`, { library }, { signal }).catch(refuseLost);
    const kept = await Promise.all(route.keep.map(found));
    const plan = await ask("tidy", { ...scopeOf(route), keep: route.keep, library }, { signal });
    $("plan-body").replaceChildren(...planParts(plan, route, kept).filter(Boolean));
  } catch (error) {
    if (!signal.aborted) $("plan-body").replaceChildren(failure(error, "There is no plan", showPlan));
  }
}

export async function undoTidy() {
  toast("busy", "Putting the files back…");
  await report(ask("undo", {}, { method: "POST" }), "put back", ({ left }) => left);
}

function refuseLost(error) {
  if (![404, 410].includes(error.status)) throw error;
  adjust({ keep: [] });
  throw new Error("A file that you chose to keep has changed or gone. Look through the groups, and choose again.");
}

function planParts(plan, route, kept) {
  const { moves, left, bytes, move_to } = plan;
  const staying = left.length && folded(`${counted(left.length, "other")} will stay`, left.map(withReason));
  if (!moves.length) return [element("p", {}, "No file is spare, so nothing would move."), staying];
  const summary = element(
    "p",
    {},
    element("b", {}, `${counted(moves.length, "file")}, ${byteSize(bytes)}`),
    `, would move${move_to ? ` to ${move_to}` : ""}. Nothing is deleted: the space is free once you empty that folder.`,
  );
  const [held, lost] = [moves.filter(({ kept }) => kept), moves.filter(({ kept }) => !kept)];
  const moving = held.length && folded(lost.length ? "Spare files" : "What moves", held.map(({ source }) => source), held.length <= 12);
  const losses = lost.map(({ source, reason }) => `${source}: ${reason}`);
  const losing = lost.length && folded(`${counted(lost.length, "file")} that no other file holds`, losses, true);
  const apply = element(
    "button",
    { class: "primary", onclick: () => carryOut(plan) },
    `Move ${counted(moves.length, "file")}`,
  );
  const action = server.status.allows_changes && move_to ? [apply] : command(move_to, route, kept);
  return [summary, ...action, losing, moving, staying];
}

function command(target, route, kept) {
  const within = chosenFolder(route)?.path ?? server.status.folder;
  const words = [
    ["--index", server.status.index],
    within ? ["--within", within] : [],
    kept.flatMap(({ path }) => ["--prefer", path]),
    ["--move-to", target ?? "FOLDER", "--apply"],
  ];
  const why = server.status.allows_changes ? "The server was started without --move-to." : NO_CHANGES;
  const scope = hasFilters(route) ? ", which takes no filters and so may move more" : "";
  return [
    element("p", {}, `${why} You can run this instead${scope}:`),
    element("code", { tabindex: 0 }, `lookalike tidy ${words.flat().map(shellWord).join(" ")}`),
  ];
}

async function carryOut({ plan }) {
  $("plan-body").replaceChildren(notice("busy", "Moving the files…"));
  $("close-plan").focus();
  const sent = ask("tidy", { plan }, { method: "POST" }).finally(() => $("plan").close());
  const failed = ({ left }) => left.filter(({ reason }) => reason.startsWith("it was not moved"));
  await report(sent, "moved", failed, element("button", { onclick: undoTidy }, "Undo"));
  adjust({ keep: [] });
}

async function report(sent, done, failuresOf, ...actions) {
  try {
    const answer = await sent;
    const failures = failuresOf(answer);
    const text = `${counted(answer.moves.length, "file")} ${done} (${byteSize(answer.bytes)}).`;
    if (failures.length)
      toast("warning", `${text} ${failures.length} not, such as ${withReason(failures[0])}.`, ...actions);
    else toast("check", text, ...(answer.moves.length ? actions : []));
  } catch (error) {
    toast("warning", error.message);
  }
  askStatusNow();
}

const withReason = ({ path, reason }) => `${path}: ${reason}`;

function folded(title, lines, isOpen) {
  const rest = lines.length > MOST_LISTED ? [`and ${(lines.length - MOST_LISTED).toLocaleString()} more`] : [];
  const items = [...lines.slice(0, MOST_LISTED), ...rest].map((line) => element("li", {}, line));
  return element("details", { open: isOpen ? "" : null }, element("summary", {}, title), element("ul", {}, ...items));
}
