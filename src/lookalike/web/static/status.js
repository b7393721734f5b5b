// What the server holds and is doing, kept up to date.

import { ask, pause, Unreachable } from "./api.js";
import { $ } from "./dom.js";
import { byteSize, counted, sentence } from "./format.js";

const POLL_MILLISECONDS = 500;
const PATIENCE_MILLISECONDS = 5000; // A suspended server takes the request, and never answers.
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

let nudged = Promise.withResolvers();

/** After a change that the visitor made. */
export const askStatusNow = () => nudged.resolve();

const summary = (status) =>
  JSON.stringify([
    status.state,
    status.pictures,
    status.skipped,
    status.allows_changes,
    status.can_undo,
    !status.indexing,
  ]);

/** Calls `onChange` whenever what the page shows may be out of date; with true for the answer that it starts with. */
export async function watchServer(onChange) {
  for (let shown, isFirst = true; ; isFirst = false) {
    nudged = Promise.withResolvers();
    try {
      const options = { signal: AbortSignal.timeout(PATIENCE_MILLISECONDS), priority: "high" };
      const status = await ask("status", {}, options);
      const hasChanged = summary(status) !== shown;
      if (hasChanged) server.folders = await ask("folders", {}, options);
      [server.status, shown] = [status, summary(status)];
      showBanner(troubleIn(status));
      showActivity(status.download ?? status.indexing);
      if (hasChanged) await onChange(isFirst);
    } catch (error) {
      const isLost = error instanceof Unreachable;
      showBanner(isLost ? "Lookalike is not answering. This page carries on when it is back." : error.message);
      showActivity(null);
      shown = null;
    }
    answered.resolve();
    await Promise.race([pause(POLL_MILLISECONDS), nudged.promise]);
  }
}

/** Whether the ids in a route are of a library that was served here before. */
export const isForeign = ({ library }) => Boolean(library && server.status && library !== server.status.library);

export const chosenFolder = ({ folder }) => server.folders.find(({ id }) => id === folder);

function troubleIn({ problem, polls_every }) {
  if (problem) return `${sentence(problem)} You are seeing what it holds now.`;
  const rest = polls_every && counted(Math.round(polls_every), "second");
  return rest && `This folder cannot be watched, so it is looked through every ${rest}.`;
}

export function showProgress(bar, { done, total }) {
  if (total) Object.assign(bar, { max: total, value: done });
  else bar.removeAttribute("value");
}

function showActivity(progress) {
  $("activity").hidden = !progress;
  if (!progress) return;
  const { stage, done, total } = progress;
  showProgress($("activity-bar"), progress);
  if (stage === "downloading") {
    $("activity-text").textContent = `Downloading the model: ${byteSize(done)} of ${byteSize(total)}`;
    return;
  }
  const count = total
    ? ` ${done.toLocaleString()} of ${total.toLocaleString()}`
    : done
      ? `: ${done.toLocaleString()} files`
      : "…";
  $("activity-text").textContent =
    (STAGES[stage] ?? "Finishing") + count + (server.status.pictures ? " · You can search meanwhile" : "");
}

/** Each dialog has one too, since it covers the page's. */
function showBanner(text) {
  for (const banner of document.querySelectorAll(".banner")) {
    banner.hidden = !text;
    if (text && banner.textContent !== text) banner.textContent = text;
  }
}
