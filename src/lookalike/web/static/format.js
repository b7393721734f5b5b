// Amounts as people read them.

export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
export const dimensions = ({ width, height }) => `${width} × ${height}`;
export const percent = (share) => `${Math.round(100 * share)}%`;
export const date = (text) => new Date(text).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
export const moment = (text) => new Date(text).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });
export const folderOf = ({ path, name }) => path?.slice(0, -name.length - 1) ?? "An item";
export const lastPart = (path) => path.split(/[/\\]/).pop() || path;

/** The server writes its messages as clauses. */
export const sentence = (text) => `${text.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase())}.`;

export function byteSize(size) {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(1, size * 1.0005)) / 3));
  return `${Number((size / 1000 ** power).toPrecision(3))} ${["B", "kB", "MB", "GB"][power]}`;
}

export const isItem = ({ key, path }) => Boolean(key) && !path;

export function clock(seconds) {
  const [hours, minutes, rest] = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  const padded = (number) => String(number).padStart(2, "0");
  return hours ? `${hours}:${padded(minutes)}:${padded(rest)}` : `${minutes}:${padded(rest)}`;
}

/** For a command to be copied: a Windows path in double quotes, and anything else that needs it in single ones. */
export function shellWord(word) {
  if (/^[\w./:-]+$/.test(word)) return word;
  return /^([a-z]:|\\)\\/i.test(word) ? `"${word}"` : `'${word.replaceAll("'", "'\\''")}'`;
}

/** Each text as [before, own, after]: what all share is cut short between two words, and what differs never is. */
export function differingParts(texts, context = 14) {
  const split = texts.map((text) => text.match(/[\p{L}\p{M}\p{N}]+|./gsu) ?? []);
  const shortest = Math.min(...split.map(({ length }) => length));
  const isShared = (place) => split.every((words) => words.at(place) === split[0].at(place));
  let [start, end] = [0, 0];
  while (start < shortest && isShared(start)) start++;
  while (start + end < shortest && isShared(-1 - end)) end++;
  const room = new Set(texts).size === 1 ? 2 * context : context;
  const cut = (words) => {
    const count = words.findIndex((_, place) => words.slice(0, place).join("").length >= room);
    return count < 0 ? words : [...words.slice(0, count), "…"];
  };
  return split.map((words) => [
    cut(words.slice(0, start).reverse()).toReversed().join(""),
    words.slice(start, words.length - end).join(""),
    cut(words.slice(words.length - end)).join(""),
  ]);
}
