// The views of groups: duplicates, and similar shots.

import { address, ask } from "./api.js";
import { element, icon, reusing } from "./dom.js";
import { keypointWarning, nothingIn } from "./empty.js";
import { byteSize, counted } from "./format.js";
import { groupCard, keptOf } from "./groups.js";
import { notice } from "./notices.js";
import { change, scopeOf } from "./route.js";
import { firstAnswer, server, showProgress } from "./status.js";
import { showPlan, undoTidy } from "./tidy.js";

const LARGEST_PAGE = 1000;

export function groupsView(route) {
  const similar = route.mode === "similar";
  const question = { ...scopeOf(route), similar: similar || null };
  const title = similar ? "Similar shots" : "Duplicates";
  const cards = reusing(groupCard);
  const bar = element("progress", { "aria-label": `Looking for ${title.toLowerCase()}` });
  const patience = "In a large library this takes a while. You can leave and come back.";
  const waiting = notice("busy", `Looking for ${title.toLowerCase()}…`, patience, bar);
  const link = { class: "button", href: address("duplicates.csv", question), download: "" };
  const download = element("a", link, icon("download"), "Download the list");
  const tidy = element("button", { class: "primary", onclick: showPlan }, icon("folder"), "Tidy…");
  const undo = element("button", { onclick: undoTidy }, icon("undo"), "Undo the last tidy");
  const widen = element("button", { onclick: () => change({ folder: null }) }, "Show all folders");
  let latest = { groups: [], pictures: [], count: 0, isWaiting: true };
  return {
    // Always from the first group, so that no two pages can disagree.
    async *load(count, { signal }) {
      await firstAnswer;
      let [groups, page, version] = [[], null, null];
      do {
        const limit = Math.min(count - groups.length, LARGEST_PAGE);
        page = await ask("duplicates", { ...question, offset: groups.length, limit }, { signal });
        groups = groups.length && page.version !== version ? [] : [...groups, ...page.groups];
        version = page.version;
        if (page.progress) {
          showProgress(bar, page.progress);
          yield { ...latest, isUpdating: true };
        }
      } while (page.progress || groups.length < Math.min(count, page.total));
      const { total, spare_bytes, is_current } = page;
      groups = groups.filter(({ pictures }) => pictures.length > 1);
      const pictures = groups.flatMap((group) => group.pictures);
      const found = { groups, pictures, total, spare_bytes, count: groups.length, hasMore: count < total };
      yield (latest = { ...found, elsewhere: latest.elsewhere });
      if (!is_current && !server.status?.indexing) return yield* this.load(count, { signal });
      if (route.folder && !similar) {
        do page = await ask("duplicates/elsewhere", scopeOf(route), { signal });
        while (page.progress);
        yield (latest = { ...found, elsewhere: page.files });
      }
    },

    nodes: ({ groups }) => cards(groups.map((group) => ({ ...group, kept: keptOf(group).id }))),

    heading(result) {
      const { count, total, spare_bytes, elsewhere, isUpdating } = result ?? {};
      const { indexing, can_undo, allows_changes } = server.status ?? {};
      const sentences = [
        count && `${counted(total, "group")}${indexing ? " so far" : ""}.`,
        count && (similar ? "Bursts, retakes and variants; none is spare." : `${byteSize(spare_bytes)} is spare.`),
        elsewhere && `${counted(elsewhere, "file")} here ${elsewhere === 1 ? "has" : "have"} a copy in another folder.`,
        count && isUpdating && "Looking again…",
      ];
      const mayUndo = !similar && can_undo && allows_changes;
      const actions = [
        keypointWarning(),
        elsewhere && widen,
        mayUndo && undo,
        count && download,
        count && !similar && tidy,
      ];
      return { title, subtitle: sentences.filter(Boolean).join(" "), actions };
    },

    empty({ isWaiting }) {
      if (isWaiting) return waiting;
      if (server.status?.indexing && server.status.pictures)
        return notice("busy", "None so far", "Groups appear here as the pictures are indexed.");
      const text = `No two files here were found to show the same ${similar ? "view" : "picture"}.`;
      return nothingIn(route, () => notice("check", `No ${title.toLowerCase()}`, text));
    },
  };
}
