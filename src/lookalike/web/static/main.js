// Joins the parts. What is shown follows from two things: the address, and the server's state.

import { browseView } from "./browse.js";
import { showComparison, startComparison } from "./compare.js";
import { groupsView } from "./duplicates.js";
import { showHeader, startHeader } from "./header.js";
import { startKeys } from "./keys.js";
import { followServer, redraw, showListing, startListing } from "./listing.js";
import { retryPreviews } from "./previews.js";
import { showQuery, startQuery } from "./query.js";
import { addressOf, currentRoute, noteLibrary, showsGroups, startRouting } from "./route.js";
import { searchView } from "./search.js";
import { server, watchServer } from "./status.js";
import { startTidy } from "./tidy.js";
import { startUploads } from "./upload.js";
import { showViewer, startViewer } from "./viewer.js";
import { textView } from "./text.js";

let listed;

function viewOf(route) {
  if (showsGroups(route)) return groupsView(route);
  return route.like.length ? searchView(route) : route.text ? textView(route) : browseView(route);
}

function show() {
  noteLibrary(server.status?.library);
  const route = currentRoute();
  const library = route.like.length ? route.library : null;
  const listing = addressOf({ ...route, view: null, why: null, compare: null, keep: null, library });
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
watchServer((isFirst) => {
  showHeader();
  if (isFirst) return show();
  showQuery();
  retryPreviews();
  followServer();
});
