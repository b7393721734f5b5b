// The view of duplicate groups.

import { address, ask } from "./api.js";
import { emptyLibrary } from "./browse.js";
import { $, element, icon } from "./dom.js";
import { byteSize, counted, dimensions, folderOf } from "./format.js";
import { notice } from "./notices.js";
import { firstAnswer, keypointWarnings, server, showProgress } from "./status.js";
import { tile } from "./tiles.js";

const LARGEST_PAGE = 1000;

export function duplicatesView({ folder }) {
  const cards = new WeakMap();
  const bar = element("progress", { "aria-label": "Looking for duplicates" });
  const waiting = notice(
    "busy",
    "Looking for duplicates…",
    "In a large library this takes a while. You can leave and come back.",
    bar,
  );
  return {
    async load(count, { signal, earlier }) {
      await firstAnswer;
      let groups = earlier?.groups ?? [];
      let page;
      do {
        page = await ask(
          "duplicates",
          { folder, offset: groups.length, limit: Math.min(count - groups.length, LARGEST_PAGE) },
          { signal },
        );
        groups = [...groups, ...page.groups];
        if (page.progress) {
          showProgress(bar, page.progress);
          if (!waiting.isConnected) $("content").replaceChildren(waiting);
        }
      } while (page.progress || groups.length < Math.min(count, page.total));
      const pictures = groups.flatMap((group) => group.pictures);
      return { groups, pictures, total: page.total, count: groups.length, hasMore: groups.length < page.total };
    },

    nodes({ groups }) {
      for (const group of groups) if (!cards.has(group)) cards.set(group, groupCard(group));
      return groups.map((group) => cards.get(group));
    },

    heading(result) {
      if (!result?.count) return { title: "Duplicates", actions: keypointWarnings() };
      const download = element(
        "a",
        { class: "button", href: address("duplicates.csv", { folder }), download: "" },
        icon("download"),
        "Download the list",
      );
      return {
        title: "Duplicates",
        subtitle: `${counted(result.total, "group")}. This page changes nothing; “lookalike tidy” moves the spare files away.`,
        actions: [...keypointWarnings(), download],
      };
    },

    empty: () =>
      server.status?.pictures
        ? notice("check", "No duplicates", "No two files here were found to show the same picture.")
        : emptyLibrary(),
  };
}

function groupCard({ kind, pictures }) {
  const spare = pictures.filter((picture) => picture.spare).reduce((sum, { size }) => sum + size, 0);
  const title = `${pictures.length} ${kind === "identical" ? "identical files" : "versions of one picture"}`;
  const member = (picture, place) => {
    const badge = place === 0 ? element("span", { class: "badge best" }, icon("check"), "Best copy") : spareBadge(picture);
    return tile(picture, { badge, caption: caption(picture) });
  };
  return element(
    "section",
    { class: "group" },
    element("h2", {}, title, element("span", {}, spare ? `${byteSize(spare)} to be won` : "nothing is spare")),
    element("ul", {}, ...pictures.map(member)),
  );
}

function spareBadge({ spare }) {
  return spare ? element("span", { class: "badge" }, "Spare") : null;
}

function caption(picture) {
  return element(
    "div",
    { class: "facts" },
    element("b", {}, picture.name),
    element("span", { class: "place" }, element("bdi", {}, folderOf(picture))),
    element("span", {}, `${dimensions(picture)} · ${byteSize(picture.size)}`),
    element("span", { class: "reason" }, picture.reason),
  );
}
