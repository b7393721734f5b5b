// One group of copies or similar shots, and what the visitor decides about it.

import { ask } from "./api.js";
import { element } from "./dom.js";
import { byteSize, differingParts, dimensions, folderOf, isItem, sentence, shellWord } from "./format.js";
import { shown } from "./listing.js";
import { speak, toast } from "./notices.js";
import { adjust, currentRoute, openDialog } from "./route.js";
import { askStatusNow, server } from "./status.js";
import { badge, tile, tool } from "./tiles.js";

const RELATIONS = {
  identical: "Identical",
  "same-pixels": "Same pixels",
  reduced: "Reduced",
  edited: "Edited",
  better: "Better",
  similar: "Similar",
};

export const groupOf = (id) => shown().groups?.find(({ pictures }) => pictures.some((each) => each.id === id));

/** The file that the visitor chose, or else the first. */
export const keptOf = ({ pictures }) => pictures.findLast(({ id }) => currentRoute().keep.includes(id)) ?? pictures[0];

export const mayChoose = (group, picture) => group.kind !== "similar" && picture !== keptOf(group) && !isItem(picture);

export function choose(id) {
  const { pictures } = groupOf(id);
  const others = currentRoute().keep.filter((kept) => pictures.every((each) => each.id !== kept));
  adjust({ keep: id === pictures[0].id ? others : [...others, id] });
  speak(`${pictures.find((each) => each.id === id).name} is kept.`);
}

/** How a file stands in its group, as a label and a sentence. Only the plan says for sure what moves. */
export function standing(group, picture) {
  const [first, kept] = [group.pictures[0], keptOf(group)];
  const why = sentence(picture.reason);
  if (picture === first && kept === first) return { label: group.kind === "similar" ? "Sharpest" : "Best copy", why };
  if (picture === kept) return { label: "Your choice", why: `${RELATIONS[picture.relation]}. It stays.` };
  if (picture !== first)
    return { label: picture.spare ? "Spare" : null, why: `${RELATIONS[picture.relation]}. ${why}` };
  if (kept.spare && kept.relation !== "reduced")
    return { label: null, why: "It is spare now, unless it holds something that your choice lacks." };
  return { label: null, why: "It stays too, since your choice is not as good, or not the same." };
}

export async function keepApart(id) {
  const { pictures } = groupOf(id);
  const picture = pictures.find((each) => each.id === id);
  const others = picture.relation === "identical" ? [pictures[0]] : pictures.filter((each) => each !== picture);
  if (!server.status.allows_changes) {
    const words = ["--index", server.status.index, picture.path, others[0].path].map(shellWord).join(" ");
    return toast("warning", `${NO_CHANGES} Run: `, element("code", {}, `lookalike keep-apart ${words}`));
  }
  const question = { picture: id, other: others.map((each) => each.id), library: server.status.library };
  const send = (method, done) =>
    ask("apart", question, { method })
      .then(done, ({ message }) => toast("warning", message))
      .then(askStatusNow);
  const undo = () => send("DELETE", () => toast("check", `${picture.name} is back in its group.`));
  await send("PUT", () =>
    toast("check", `${picture.name} is kept apart.`, element("button", { onclick: undo }, "Undo")),
  );
}

export const NO_CHANGES = "This page changes nothing, unless the server is started with --allow-changes.";

export function groupCard(group) {
  const { kind, pictures } = group;
  const kept = keptOf(group);
  const spare = pictures.filter((each) => each.spare).reduce((sum, { bytes }) => sum + bytes, 0);
  const noun = { identical: "identical files", copy: "versions of one picture", similar: "shots of one view" }[kind];
  const gain =
    kind !== "similar" && kept === pictures[0] && (spare ? `${byteSize(spare)} can be freed` : "nothing is spare");
  const [names, folders] = [({ name }) => name, folderOf].map((part) => differingParts(pictures.map(part)));
  const member = (picture, place) => {
    const { id, name, link, path } = picture;
    const { label, why } = standing(group, picture);
    const badges = [
      label && (picture === kept ? badge(label, "check", "best") : badge(label)),
      link && badge("Link", "link"),
      picture.mark && badge(picture.mark === "keep" ? "Marked to keep" : "Rejected"),
    ];
    const tools = [
      tool("compare", "Compare", "c", name, () => openDialog({ compare: id })),
      mayChoose(group, picture) && tool("check", "Keep this one", "k", name, () => choose(id)),
      place > 0 && pictures.every((each) => each.path) && tool("apart", "Keep apart", "a", name, () => keepApart(id)),
    ];
    const caption = element(
      "div",
      { class: "facts", title: path },
      element("b", {}, ...marked(names[place])),
      element("span", { class: "place" }, ...marked(folders[place])),
      element("span", {}, `${dimensions(picture)} · ${byteSize(picture.bytes)}`),
      element("span", { class: "reason" }, why),
    );
    return tile(picture, { badges, tools, caption });
  };
  return element(
    "section",
    { class: "group" },
    element("h2", {}, `${pictures.length} ${noun}`, gain && element("span", {}, gain)),
    element("ul", {}, ...pictures.map(member)),
  );
}

const marked = ([before, own, after]) => [before, own && element("mark", {}, own), after];
