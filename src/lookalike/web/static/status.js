// What the server holds and is doing, kept up to date, and the header that shows it.

import { ask, pause, Unreachable } from "./api.js";
import { $, element } from "./dom.js";
import { sentence } from "./format.js";
import { addressOf, change, currentRoute } from "./route.js";

const BUSY_MILLISECONDS = 700;
const IDLE_MILLISECONDS = 3000;
const STAGES = {
  starting: "Starting",
  waiting: "Waiting for another program that is changing the index",
  scanning: "Looking through the folder",
  previewing: "Taking a first look",
  indexing: "Indexing",
};

/** `status` is null only until `firstAnswer` settles, or if the server has never answered. */
export const server = { status: null, folders: [] };

const answered = Promise.withResolvers();
export const firstAnswer = answered.promise;

/** Calls `onChange` with "revised" when the index changes, "resumed" when indexing or an outage ends, or "first". */
export async function watchServer(onChange) {
  $("folder").addEventListener("change", ({ target }) => change({ folder: target.value || null }));
  let wasLost = false;
  for (;;) {
    try {
      const status = await ask("status");
      const event = changeBetween(server.status, status, wasLost);
      if (event) server.folders = await ask("folders");
      [server.status, wasLost] = [status, false];
      showBanner(status.problem && `${sentence(status.problem)} You are seeing what it holds now.`);
      showActivity(status.indexing);
      if (event) {
        showHeader();
        onChange(event);
      }
    } catch (error) {
      showBanner(
        error instanceof Unreachable
          ? "Lookalike is not answering. This page carries on when it is back."
          : error.message,
      );
      showActivity(null);
      wasLost = true;
    }
    answered.resolve();
    await pause(server.status?.indexing || wasLost ? BUSY_MILLISECONDS : IDLE_MILLISECONDS);
  }
}

/** For the heading of a view that needs keypoints. */
export function keypointWarnings() {
  const text =
    "Some pictures have no keypoints, so their crops and edits are missed. Add them with: lookalike index --keypoints";
  return server.status?.lacks_keypoints ? [element("p", {}, text)] : [];
}

function changeBetween(before, now, wasLost) {
  if (before && (before.revision !== now.revision || before.pictures !== now.pictures)) return "revised";
  if (wasLost || (before?.indexing && !now.indexing)) return "resumed";
  return before ? null : "first";
}

export function showHeader() {
  const { folder, mode } = currentRoute();
  $("to-pictures").href = addressOf({ folder });
  $("to-duplicates").href = addressOf({ mode: "duplicates", folder });
  $("to-pictures").ariaCurrent = mode === "duplicates" ? null : "page";
  $("to-duplicates").ariaCurrent = mode === "duplicates" ? "page" : null;
  const hasOneRoot = server.folders.filter(({ depth }) => depth === 0).length === 1;
  const choices = server.folders.slice(hasOneRoot ? 1 : 0);
  $("folder-filter").hidden = !choices.length && !folder;
  if ($("folder").length !== choices.length + 1 || document.activeElement !== $("folder")) {
    const option = ({ id, name, path, depth }) =>
      element("option", { value: id, title: path }, "\u2003".repeat(depth - hasOneRoot) + name);
    $("folder").replaceChildren(element("option", { value: "" }, "All folders"), ...choices.map(option));
  }
  $("folder").value = folder ?? "";
}

export function showProgress(bar, { done, total }) {
  if (total) Object.assign(bar, { max: total, value: done });
  else bar.removeAttribute("value");
}

function showActivity(progress) {
  $("activity").hidden = !progress;
  if (!progress) return;
  const { stage, done, total } = progress;
  const count = total
    ? ` ${done.toLocaleString()} of ${total.toLocaleString()}`
    : done
      ? `: ${done.toLocaleString()} files`
      : "…";
  $("activity-text").textContent =
    (STAGES[stage] ?? "Finishing") + count + (server.status.pictures ? " · You can search meanwhile" : "");
  showProgress($("activity-bar"), progress);
}

function showBanner(text) {
  $("banner").hidden = !text;
  if (text && $("banner").textContent !== text) $("banner").textContent = text;
}
