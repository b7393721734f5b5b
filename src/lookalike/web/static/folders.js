// The views of folders that others hold, and of the files that only one folder has.

import { breakable, element, icon, reusing } from "./dom.js";
import { nothingIn } from "./empty.js";
import { fileItem, findings } from "./findings.js";
import { byteSize, counted, lastPart, percent, sentence } from "./format.js";
import { card } from "./groups.js";
import { notice } from "./notices.js";
import { addressOf, scopeOf } from "./route.js";
import { showPlan, undoButton } from "./tidy.js";

const DOING = "Comparing the folders";

export function foldersView(route) {
  const { load, waiting } = findings("overlap", { folder: route.folder }, "folders", DOING);
  const [cards, undo] = [reusing((folder) => folderCard(folder, route)), undoButton()];
  const none = () => notice("check", "No folder repeats another", "No file here has a copy in another folder.");
  return {
    load,
    nodes: ({ folders }) => cards(folders),
    heading: (result) => ({
      title: "Folders",
      subtitle: result?.count
        ? `${counted(result.total, "folder")} with files that exist elsewhere too. Files of every kind count, whatever the filters.`
        : "",
      actions: [undo()],
    }),
    empty: ({ isWaiting }) => (isWaiting ? waiting : nothingIn({ folder: route.folder }, none)),
  };
}

function folderCard({ id, path, files, bytes, lacking, held_in, spare, reason }, route) {
  const href = addressOf({ mode: "folders", of: id, ...scopeOf(route) });
  const plan = () => showPlan({ empty: id }, files);
  const verdict = spare ? "Nothing is lost without it." : !lacking && sentence(reason);
  return element(
    "section",
    { class: "group folder", "aria-label": path },
    element("h2", {}, lastPart(path), element("span", {}, `${counted(files, "file")}, ${byteSize(bytes)}`)),
    element("div", { class: "meter", "--value": percent(1 - lacking / files) }),
    element(
      "div",
      { class: "facts" },
      element("span", {}, ...breakable(path)),
      element(
        "b",
        {},
        lacking ? `${counted(files - lacking, "file")} also elsewhere.` : "All its files are also elsewhere.",
        " ",
        verdict,
      ),
      element("span", {}, ...breakable(`Mostly in ${held_in.join(", ")}`)),
    ),
    element(
      "div",
      { class: "choices" },
      lacking && element("a", { class: "button", href }, `${counted(lacking, "file")} only here`),
      element("button", { class: spare ? "primary" : null, onclick: plan }, icon("folder"), "Move its copies…"),
    ),
  );
}

export function lackingView(route) {
  const { load, waiting } = findings("overlap/lacking", { of: route.of }, "files", DOING);
  const cards = reusing((files) => card([], ...files.map((each) => fileItem(each))));
  return {
    load,
    nodes: ({ files }) => cards([files]),
    heading: (result) => ({
      title: result?.path ? `Only in ${lastPart(result.path)}` : "Only in this folder",
      subtitle: result?.count ? `${counted(result.total, "file")} that nothing outside ${result.path} holds.` : "",
    }),
    empty: ({ isWaiting }) => (isWaiting ? waiting : notice("check", "All its files are also elsewhere")),
  };
}
