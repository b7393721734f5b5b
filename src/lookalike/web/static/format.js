// Amounts as people read them.

export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
export const dimensions = ({ width, height }) => `${width} × ${height}`;
export const percent = (share) => `${Math.round(100 * share)}%`;
export const date = (text) => new Date(text).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
export const folderOf = ({ path, name }) => path?.slice(0, -name.length - 1) ?? "An item";
export const lastPart = (path) => path.split(/[/\\]/).pop() || path;

/** The server writes its messages as clauses. */
export const sentence = (text) => `${text.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase())}.`;

export function byteSize(size) {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(1, size * 1.0005)) / 3));
  return `${Number((size / 1000 ** power).toPrecision(3))} ${["B", "kB", "MB", "GB"][power]}`;
}

export const isItem = ({ key, path }) => Boolean(key) && !path;
