// Building the page. Text only ever becomes text nodes and attribute values, never markup.

export const $ = (id) => document.getElementById(id);

export function element(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

export function shape(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function icon(name) {
  return shape("svg", { class: `icon ${name}`, "aria-hidden": true }, shape("use", { href: `#icon-${name}` }));
}

/** A path that wraps after a separator, and not within a word. */
export const breakable = (text) => text.split(/(?<=[/\\_])/).flatMap((part) => [part, element("wbr")]);

/** Like `replaceChildren`, but what stays is not touched, so it keeps the focus. */
export function setChildren(parent, children) {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next) next = next.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}

/** Gives nodes for values. One that is shown already is not made again, so it keeps its picture and its focus. */
export function reusing(make) {
  let made = new Map();
  return (values) => {
    const keyed = values.map((value) => [JSON.stringify(value), value]);
    made = new Map(keyed.map(([key, value]) => [key, made.get(key) ?? make(value)]));
    return [...made.values()];
  };
}

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined || value === null) continue;
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) node.style.setProperty(name, value);
    else node.setAttribute(name, value);
  }
  node.append(...children.filter(Boolean));
  return node;
}
