// The view of all pictures.

import { ask } from "./api.js";
import { element } from "./dom.js";
import { counted, lastPart } from "./format.js";
import { grid } from "./grid.js";
import { notice } from "./notices.js";
import { firstAnswer, server } from "./status.js";

const LARGEST_PAGE = 1000;

const unread = (count) => `${counted(count, "file")} could not be read; the terminal says why.`;

export function browseView({ folder }) {
  return {
    follows: true,
    nodes: grid(),
    empty: emptyLibrary,

    async load(count, { signal, earlier }) {
      let { pictures, next } = earlier ?? { pictures: [] };
      do {
        const limit = Math.min(count - pictures.length, LARGEST_PAGE);
        const page = await ask("pictures", { folder, after: next, limit }, { signal });
        [pictures, next] = [[...pictures, ...page.pictures], page.next];
      } while (next && pictures.length < count);
      if (!pictures.length) await firstAnswer;
      return { pictures, next, count: pictures.length, hasMore: Boolean(next) };
    },

    heading(result) {
      const chosen = server.folders.find(({ id }) => id === folder);
      const { folder: served, pictures, skipped } = server.status ?? {};
      const title = chosen?.name ?? (served ? lastPart(served) : "All pictures");
      if (!result?.count || !pictures) return { title };
      const total = counted(chosen?.pictures ?? pictures, "picture");
      const actions = skipped ? [element("p", {}, unread(skipped))] : [];
      return { title, subtitle: `${total}. Choose one to find its lookalikes, or drop or paste your own.`, actions };
    },
  };
}

export function emptyLibrary() {
  const { indexing, folder, skipped } = server.status ?? {};
  if (indexing)
    return notice(
      "busy",
      "Reading your pictures…",
      "They appear here as they are indexed. The very first run takes a while to start.",
    );
  if (skipped) return notice("picture", "No pictures here", unread(skipped));
  const text = folder ? `The index has none in ${folder}.` : "The index is empty.";
  return notice(
    "picture",
    "No pictures here",
    `${text} Start Lookalike again with a folder of pictures: lookalike serve FOLDER`,
  );
}
