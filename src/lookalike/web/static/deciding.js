// Sending the visitor's decisions to the server, which keeps them where the command line finds them too.

import { ask } from "./api.js";
import { element } from "./dom.js";
import { shellWord } from "./format.js";
import { followServer, redraw, shown } from "./listing.js";
import { speak, toast } from "./notices.js";
import { askStatusNow, server } from "./status.js";
import { badge, tool } from "./tiles.js";

export const NO_CHANGES = "This page changes nothing, unless the server is started with --allow-changes.";
const MOST_IDS = 1000;
const SPOKEN = { keep: "is kept", reject: "is rejected", null: "has no mark" };

let sent = Promise.resolve();

/** Settles once the server has all that was decided. */
export const decided = () => sent;

export const commandLine = ([name, ...words]) =>
  `lookalike ${[name, "--index", server.status.index, ...words].map(shellWord).join(" ")}`;

/** Gives the answer, or null once the visitor has been told why not. `command` does the same in a terminal. */
export function decide(method, route, question, command) {
  if (!server.status.allows_changes) {
    toast("warning", NO_CHANGES, ...(command ? [" Run: ", element("code", {}, commandLine(command))] : []));
    return null;
  }
  // One at a time, so that they arrive in the order of the keys that were pressed.
  return (sent = sent.then(async () => {
    try {
      return (await ask(route, { ...question, library: server.status.library }, { method })) ?? {};
    } catch (error) {
      toast("warning", error.message);
      followServer();
      return null;
    } finally {
      askStatusNow();
    }
  }));
}

/** They show at once, though the groups take a moment to follow. */
export async function setMarks(pictures, decision) {
  const ids = pictures.map(({ id }) => id);
  if (server.status.allows_changes) {
    for (const each of shown().pictures) if (ids.includes(each.id)) each.mark = decision;
    redraw();
  }
  const command = ["mark", decision ?? "none", ...pictures.map(({ path }) => path)];
  for (let start = 0; start < ids.length; start += MOST_IDS) {
    const question = { picture: ids.slice(start, start + MOST_IDS), decision };
    if (!(await decide(decision ? "PUT" : "DELETE", "marks", question, command))) return;
  }
  if (pictures.length === 1 && pictures[0].name) speak(`${pictures[0].name} ${SPOKEN[decision]}.`);
}

export const toggleMark = (picture, decision) => setMarks([picture], picture.mark === decision ? null : decision);

export function markTool(picture, decision) {
  const [iconName, title, key] = decision === "keep" ? ["check", "Keep this one", "k"] : ["close", "Reject", "x"];
  const button = tool(iconName, title, key, picture.name, () => toggleMark(picture, decision));
  button.ariaPressed = picture.mark === decision;
  return button;
}

export const markBadge = ({ mark }) =>
  mark && (mark === "keep" ? badge("Your choice", "check", "strong") : badge("Rejected", "close", "rejected"));

export const allowTogether = (picture, others) =>
  decide("DELETE", "apart", { picture: picture.id, other: others.map(({ id }) => id) }, [
    "keep-apart",
    "--undo",
    picture.path,
    others[0].path,
  ]);
