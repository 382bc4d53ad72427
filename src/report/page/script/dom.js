// Makes elements. Names from binaries only ever become text nodes.
"use strict";

const byId = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat(2).filter((child) => child));
  return made;
}
const span = (className, ...children) => element("span", { className }, ...children);
const div = (className, ...children) => element("div", { className }, ...children);
const code = (text) => element("code", {}, text);
const badge = (kind, text) => span(`badge ${kind}`, text);
const aside = (...children) => element("p", { className: "dim" }, ...children);

/** A link to a place, or plain text if there is none to go to. */
const link = (place, ...children) => place ? element("a", { href: addressOf(place) }, ...children) : span("", ...children);

/** Something that j and k stop at. `key` finds it again after the page is redrawn. */
function stop(node, key) {
  node.classList.add("stop");
  node.tabIndex = 0;
  node.dataset.key = key;
  return node;
}

function markIf(isMarked, node) {
  node.classList.toggle("marked", Boolean(isMarked));
  return node;
}

const shown = (name) => name ?? "<unreadable>";
const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

function sourceOf({ object, file, line }) {
  const text = [object, file && file.split("/").pop() + (line ? `:${line}` : "")].filter(Boolean).join(", ");
  return text && span("dim", ` (${text})`);
}
