// Searching with a picture of one's own: picked, dropped or pasted.

import { ask } from "./api.js";
import { $ } from "./dom.js";
import { byteSize } from "./format.js";
import { hideToast, toast } from "./notices.js";
import { currentRoute, go, searchFrom } from "./route.js";
import { server } from "./status.js";

let sending;

export function startUploads() {
  $("pick").addEventListener("click", () => $("file").click());
  $("file").addEventListener("change", ({ target }) => {
    if (target.files.length) searchWith(target.files[0]);
    target.value = "";
  });
  addEventListener("paste", ({ clipboardData: { files }, target }) => {
    if (files.length || !(target instanceof HTMLInputElement)) searchWith(files[0]);
  });
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    $("drop").hidden = false;
  });
  addEventListener("dragleave", ({ relatedTarget }) => relatedTarget || ($("drop").hidden = true));
  addEventListener("drop", (event) => {
    event.preventDefault();
    $("drop").hidden = true;
    if (event.dataTransfer.items[0]?.webkitGetAsEntry?.()?.isDirectory)
      return toast("warning", "That is a folder. Drop one picture, or show a folder with: lookalike serve FOLDER");
    searchWith(event.dataTransfer.files[0]);
  });
}

async function searchWith(file) {
  if (!file) return toast("warning", "That is not a picture. Use the picture itself, not its address or its name.");
  const limit = server.status?.max_upload_bytes;
  if (file.size > limit) return toast("warning", `${file.name} is over the limit of ${byteSize(limit)}.`);
  if (
    !(await file
      .slice(0, 1)
      .arrayBuffer()
      .catch(() => null))
  )
    return toast("warning", `${file.name} cannot be read. It may be a folder, or have been moved.`);
  sending?.abort();
  const { signal } = (sending = new AbortController());
  toast("busy", `Reading ${file.name}…`);
  try {
    const { id } = await ask("uploads", { name: file.name }, { method: "POST", body: file, signal });
    hideToast();
    go({ ...searchFrom({ id }), mode: currentRoute().mode === "locate" ? "locate" : null });
  } catch (error) {
    if (!signal.aborted) toast("warning", error.message);
  }
}
