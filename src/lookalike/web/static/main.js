// Joins the parts. What is shown follows from two things: the address, and the server's state.

import { browseView } from "./browse.js";
import { showComparison, startComparison } from "./compare.js";
import { decisionsView } from "./decisions.js";
import { groupsView } from "./duplicates.js";
import { flawsView, unreadView } from "./flaws.js";
import { foldersView, lackingView } from "./folders.js";
import { followRenames } from "./follow.js";
import { showHeader, startHeader } from "./header.js";
import { startKeys } from "./keys.js";
import { followServer, redraw, showListing, startListing } from "./listing.js";
import { retryPreviews } from "./previews.js";
import { showQuery, startQuery } from "./query.js";
import { addressOf, currentRoute, NO_DIALOG, noteLibrary, startRouting } from "./route.js";
import { searchView } from "./search.js";
import { server, watchServer } from "./status.js";
import { startTidy } from "./tidy.js";
import { startUploads } from "./upload.js";
import { showViewer, startViewer } from "./viewer.js";
import { textView } from "./text.js";

let listed;

const VIEWS = new Map([
  ["duplicates", groupsView],
  ["similar", groupsView],
  ["flaws", flawsView],
  ["folders", (route) => (route.of ? lackingView(route) : foldersView(route))],
  ["decisions", decisionsView],
  ["unread", unreadView],
]);

function viewOf(route) {
  if (VIEWS.has(route.mode)) return VIEWS.get(route.mode)(route);
  return route.like.length ? searchView(route) : route.text ? textView(route) : browseView(route);
}

function show() {
  noteLibrary(server.status?.library);
  const route = currentRoute();
  const library = route.like.length ? route.library : null;
  const listing = addressOf({ ...route, ...NO_DIALOG, library });
  if (listing === listed) return redraw();
  listed = listing;
  showHeader();
  showQuery();
  showListing(viewOf(route));
  showDialogs();
}

function showDialogs() {
  showViewer();
  showComparison();
}

startComparison();
startHeader();
startKeys();
startQuery();
startTidy();
startUploads();
startViewer();
startListing(showDialogs);
startRouting(show);
watchServer(async (isFirst) => {
  if (!isFirst) await followRenames();
  showHeader();
  if (isFirst) return show();
  showQuery();
  retryPreviews();
  followServer();
});
