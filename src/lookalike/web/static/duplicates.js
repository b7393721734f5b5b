// The views of groups: duplicates, and similar shots.

import { address, ask } from "./api.js";
import { element, icon, reusing } from "./dom.js";
import { keypointWarning, nothingIn } from "./empty.js";
import { findings } from "./findings.js";
import { byteSize, counted } from "./format.js";
import { groupCard, inOrder } from "./groups.js";
import { notice } from "./notices.js";
import { change, scopeOf } from "./route.js";
import { server } from "./status.js";
import { tidyButton, undoButton } from "./tidy.js";

const KEYS = "K keeps a shot, X rejects it, O rejects the others, and C compares.";

export function groupsView(route) {
  const similar = route.mode === "similar";
  const question = { ...scopeOf(route), similar: similar || null };
  const title = similar ? "Similar shots" : "Duplicates";
  const { load, waiting } = findings("duplicates", question, "groups", `Looking for ${title.toLowerCase()}`);
  const cards = reusing(groupCard);
  const link = { class: "button", href: address("duplicates.csv", question), download: "" };
  const download = element("a", link, icon("download"), "Download the list");
  const [tidy, undo] = [tidyButton(similar ? { rejected: true } : {}), undoButton()];
  const widen = element("button", { onclick: () => change({ folder: null }) }, "Show all folders");
  let elsewhere;
  return {
    async *load(count, { signal }) {
      let result, page;
      for await (const loaded of load(count, { signal })) {
        const groups = loaded.groups.filter(({ pictures }) => pictures.length > 1).map(inOrder);
        const pictures = groups.flatMap((group) => group.pictures);
        yield (result = { ...loaded, groups, pictures });
      }
      if (!route.folder || similar) return;
      do page = await ask("duplicates/elsewhere", scopeOf(route), { signal });
      while (page.progress);
      elsewhere = page.files;
      yield result;
    },

    nodes: ({ groups }) => cards(groups),

    heading(result) {
      const { count, total, spare_files, spare_bytes, rejected, isUpdating } = result ?? {};
      const spare = spare_files
        ? `${counted(spare_files, "spare file")}, ${byteSize(spare_bytes)}.`
        : "Nothing is spare.";
      const sentences = [
        count && `${counted(total, "group")}${server.status?.indexing ? " so far" : ""}.`,
        count && (similar ? KEYS : spare),
        rejected && `${counted(rejected, "rejected file")}.`,
        elsewhere && `${counted(elsewhere, "file")} here ${elsewhere === 1 ? "has" : "have"} a copy in another folder.`,
        count && isUpdating && "Looking again…",
      ];
      const actions = [keypointWarning(), elsewhere && widen, undo(), count && download, (count || rejected) && tidy];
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
