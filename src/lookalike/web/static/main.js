// Joins the parts: the address chooses the view.

import { browseView } from "./browse.js";
import { duplicatesView } from "./duplicates.js";
import { startKeys } from "./keys.js";
import { serverChanged, showListing, startListing } from "./listing.js";
import { showQuery, startQuery } from "./query.js";
import { addressOf, currentRoute, startRouting } from "./route.js";
import { searchView } from "./search.js";
import { showHeader, watchServer } from "./status.js";
import { startUploads } from "./upload.js";
import { showViewer, startViewer } from "./viewer.js";

let listed;

function show() {
  const route = currentRoute();
  const listing = addressOf({ ...route, view: null, why: null });
  if (listing !== listed) {
    listed = listing;
    showHeader();
    showQuery();
    showListing(
      route.mode === "duplicates" ? duplicatesView(route) : route.like.length ? searchView(route) : browseView(route),
    );
  }
  showViewer();
}

startKeys();
startQuery();
startUploads();
startViewer();
startListing(showViewer);
startRouting(show);
watchServer((event) => {
  showQuery();
  serverChanged(event);
});
