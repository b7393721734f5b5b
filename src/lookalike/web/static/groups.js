// One group of copies or similar shots, and what the visitor decides about it.

import { allowTogether, decide, markBadge, markTool, setMarks } from "./deciding.js";
import { breakable, element } from "./dom.js";
import { byteSize, counted, differingParts, dimensions, folderOf, moment, sentence } from "./format.js";
import { shown } from "./listing.js";
import { toast } from "./notices.js";
import { currentRoute, openDialog, scopeOf } from "./route.js";
import { badge, tile, tool } from "./tiles.js";

const RELATIONS = {
  identical: "Identical",
  "same-pixels": "Same pixels",
  reduced: "Reduced",
  edited: "Edited",
  better: "Better",
  similar: "Similar",
};
const NOUNS = { identical: "identical files", copy: "versions of one picture", similar: "shots of one view" };

export const groupOf = (id) => shown().groups?.find(({ pictures }) => pictures.some((each) => each.id === id));

export const bestOf = ({ pictures }) => pictures.find(({ relation }) => relation === "first") ?? pictures[0];

/** Shots in the order in which they were taken; copies with the best first. */
export function inOrder(group) {
  const key = ({ taken, path, name }) => `${taken ?? ""} ${path ?? name}`;
  const byTime = (one, other) => key(one).localeCompare(key(other), "en", { numeric: true });
  return group.kind === "similar" ? { ...group, pictures: group.pictures.toSorted(byTime) } : group;
}

/** How a file stands in its group, as a label and a sentence. */
export function standing(group, picture) {
  const { relation, reason, spare, mark } = picture;
  const why = RELATIONS[relation] ? `${RELATIONS[relation]}. ${sentence(reason)}` : sentence(reason);
  if (mark === "reject") return { label: "Rejected", why: "It moves with the next tidy." };
  if (mark === "keep") return { label: "Your choice", why: "It stays." };
  if (picture === bestOf(group)) return { label: group.kind === "similar" ? "Sharpest" : "Best copy", why };
  return { label: spare ? "Spare" : null, why };
}

export async function keepApart(group, picture) {
  const others = group.pictures.filter((each) => each !== picture);
  const question = { picture: picture.id, other: others.map(({ id }) => id) };
  if (!(await decide("PUT", "apart", question, ["keep-apart", picture.path, others[0].path]))) return;
  const undo = async () =>
    (await allowTogether(picture, others)) && toast("check", `${picture.name} is back in its group.`);
  toast("check", `${picture.name} is kept apart. “Decisions” lists it.`, element("button", { onclick: undo }, "Undo"));
}

async function preferFolder({ id }) {
  const answer = await decide("PUT", "prefer", { picture: id, ...scopeOf(currentRoute()) });
  if (!answer) return;
  const { folder, marked } = answer;
  if (!marked.length) return toast("check", `No other group has an equally good copy in ${folder}.`);
  const undo = () =>
    setMarks(
      marked.map((each) => ({ id: each })),
      null,
    );
  const text = `${counted(marked.length, "file")} in ${folder} will be kept.`;
  toast("check", text, element("button", { onclick: undo }, "Undo"));
}

export function groupCard(group) {
  const { kind, pictures } = group;
  const [best, areFiles] = [bestOf(group), pictures.every(({ path }) => path)];
  const leaving = pictures.filter(({ spare, mark }) => mark === "reject" || (spare && !mark));
  const freed = leaving.reduce((sum, { bytes }) => sum + bytes, 0);
  const gain = freed ? `${byteSize(freed)} can be freed` : kind !== "similar" && "nothing is spare";
  const [names, folders] = [({ name }) => name, folderOf].map((part) => differingParts(pictures.map(part)));
  const rejectOthers = (kept) =>
    setMarks(
      pictures.filter((each) => each !== kept && each.mark !== "keep"),
      "reject",
    );
  const member = (picture, place) => {
    const { id, name, link, path, branch, mark, taken } = picture;
    const { label, why } = standing(group, picture);
    const badges = [
      markBadge(picture) || (label && (picture === best ? badge(label, "star", "best") : badge(label))),
      link && badge("Link", "link"),
    ];
    const keepOnly = () => {
      if (mark === "reject") setMarks([picture], null);
      rejectOthers(picture);
    };
    const ofShot = [areFiles && tool("star", "Reject the others", "o", name, keepOnly)];
    const ofCopy = [
      picture !== best &&
        branch &&
        tool("folder", `Prefer the folder ${branch}`, "p", name, () => preferFolder(picture)),
      picture !== best && areFiles && tool("apart", "Keep apart", "a", name, () => keepApart(group, picture)),
    ];
    const tools = [
      tool("compare", "Compare", "c", name, () => openDialog({ compare: id })),
      path && markTool(picture, "keep"),
      path && markTool(picture, "reject"),
      ...(kind === "similar" ? ofShot : ofCopy),
    ];
    const caption = element(
      "div",
      { class: "facts", title: path },
      element("b", {}, ...marked(names[place])),
      element("span", { class: "place" }, ...marked(folders[place])),
      element("span", {}, `${dimensions(picture)} · ${byteSize(picture.bytes)}`),
      element("span", { class: "reason" }, kind === "similar" ? taken && moment(taken) : why),
    );
    return tile(picture, { badges, tools, caption });
  };
  return card([`${pictures.length} ${NOUNS[kind]}`, gain && element("span", {}, gain)], ...pictures.map(member));
}

export const card = (heading, ...items) =>
  element("section", { class: "group" }, element("h2", {}, ...heading), element("ul", {}, ...items));

const marked = ([before, own, after]) => [
  ...breakable(before),
  own && element("mark", {}, ...breakable(own)),
  ...breakable(after),
];
