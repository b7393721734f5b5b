// A renamed file or folder has a new id. The address follows it, so that the visitor stays where they are.

import { ask } from "./api.js";
import { toast } from "./notices.js";
import { addressOf, currentRoute, idOf, placeOf, rename } from "./route.js";
import { chosenFolder, isForeign } from "./status.js";

/** Null if it is gone. If the server cannot say, the id stands. */
const idNow = (route, id) =>
  ask(`${route}/${encodeURIComponent(id)}`, { follow: true }).then(
    (found) => found.id,
    ({ status }) => (status === 404 ? null : id),
  );

/** The search goes on without an example that is gone, if it has others. True if the address has changed. */
export async function followRenames() {
  const route = currentRoute();
  if (isForeign(route)) return false;
  const followed = async (example) => {
    const id = example && (await idNow("pictures", idOf(example)));
    return id && id + example.slice(idOf(example).length);
  };
  const sides = [route.like, route.unlike, [route.view, route.compare, route.beside]];
  const [like, unlike, [view, compare, beside]] = await Promise.all(sides.map((ids) => Promise.all(ids.map(followed))));
  const folder = route.folder && !chosenFolder(route) ? await idNow("folders", route.folder) : route.folder;
  const next = { ...route, folder, view: view ?? route.view, compare: compare ?? route.compare, beside };
  if (like.some(Boolean)) Object.assign(next, withExamples(like, unlike));
  if (addressOf(currentRoute()) !== addressOf(route) || addressOf(next) === addressOf(route)) return false;
  if (next.like.length + next.unlike.length < like.length + unlike.length)
    toast("warning", "An example is no longer here, so the search goes on without it.");
  rename(next);
  return true;
}

/** If the query is gone, the first of the further examples takes its place. */
function withExamples(like, unlike) {
  const [first, ...rest] = like.filter(Boolean);
  const { page = null, time = null } = placeOf(first);
  return {
    like: [idOf(first), ...rest],
    unlike: unlike.filter(Boolean),
    ...(!like[0] && { region: null, page, time }),
  };
}
