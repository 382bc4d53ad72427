// Draws the JSON in #data. Names from binaries only ever become text nodes.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
// A class that an earlier process has too is stored as the two indexes of that one.
for (const each of data.processes)
  each.classes = each.classes.map((cls) => Array.isArray(cls) ? data.processes[cls[0]].classes[cls[1]] : cls);
const PAGE = 50; // How many items a section draws at a time, which keeps a huge app quick.
const SIDES = [["instance", "-"], ["class", "+"]];
const byId = (id) => document.getElementById(id);
let process = data.processes[0] ?? { name: "catscan", classes: [], images: [], calls: [] };

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter((child) => child !== null && child !== undefined && child !== false));
  return made;
}
const span = (className, ...children) => element("span", { className }, ...children);
const div = (className, ...children) => element("div", { className }, ...children);
const code = (text) => element("code", {}, text);
const link = (href, ...children) => element("a", { href }, ...children);
const badge = (kind, text) => span(`badge ${kind}`, text);
const shown = (name) => name ?? "<unreadable>";
const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

function ownerName(className, { category, origin }) {
  const name = origin === "unknown" ? "?" : category;
  return name ? `${shown(className)}(${name})` : shown(className);
}

function place({ object, file, line }) {
  return [object, file && file.split("/").pop() + (line ? `:${line}` : "")].filter(Boolean).join(", ");
}

function classHref(name, method) {
  const parts = new URLSearchParams({ class: name, ...(method && { method }) });
  if (process !== data.processes[0]) parts.set("process", data.processes.indexOf(process));
  return `#${parts}`;
}

/** Draws `items` into `parent` a page at a time, and returns a function that draws up to an index. */
function drawPaged(parent, items, draw, size = PAGE) {
  const more = element("button", { type: "button", className: "stop" });
  let drawn = 0;
  const drawUpTo = (count) => {
    more.before(...items.slice(drawn, count).map((item, index) => draw(item, drawn + index)));
    drawn = Math.max(drawn, Math.min(count, items.length));
    more.textContent = `Show more (${(items.length - drawn).toLocaleString("en")} left)`;
    more.hidden = drawn === items.length;
  };
  more.onclick = () => drawUpTo(drawn + 4 * size);
  parent.append(more);
  drawUpTo(size);
  return drawUpTo;
}

// Findings

function drawFinding(finding) {
  const sign = finding.side === "class" ? "+" : "-";
  const parties = div("");
  drawPaged(parties, finding.sides.filter((side) => side.class !== null), (side, index) => {
    const owner = ownerName(side.display_name ?? finding.display_name, side);
    const name = side.side ? `${side.side === "class" ? "+" : "-"}[${owner} ${finding.selector}]` : owner;
    return div("party",
      finding.winner ? span(index === 0 ? "good" : "dim", index === 0 ? "wins" : "loses") : span(""),
      span("", link(classHref(side.class, finding.selector && sign + finding.selector), code(name)), ` in ${side.image}`,
        place(side) && span("dim", ` (${place(side)})`), side.reason && span("dim", `: ${side.reason}`)));
  });
  return element("article", { className: `card finding stop ${finding.severity}`, id: finding.id, tabIndex: 0 },
    div("row", span("", badge(finding.severity, finding.severity), element("b", {}, finding.summary)),
      span("end dim", `${finding.archs.join(", ")}  `, link(`#finding=${finding.id}`, finding.rule))),
    parties, element("p", { className: "dim" }, finding.advice));
}

// Classes

/** For each contested selector of one side, its entries in search order. */
function contestsOf(lists) {
  const contests = new Map();
  for (const list of lists)
    for (const method of list.methods ?? [])
      if (method.entries) {
        if (!contests.has(method.selector)) contests.set(method.selector, []);
        contests.get(method.selector).push({ list, method });
      }
  return contests;
}

function drawMethod(cls, sign, list, method, contest) {
  const name = sign + shown(method.selector);
  const isLoad = name === "+load";
  const href = classHref(cls.name, name);
  let verdict = null;
  if (contest && isLoad) verdict = span("dim", "called directly");
  else if (contest && method.wins) verdict = link(href, span("good", `wins over ${method.entries - 1}${method.certain ? "" : ", uncertainly"}`));
  else if (contest) verdict = link(href, span("warning", `shadowed by ${contest[0].method.wins ? ownerName(cls.display_name, contest[0].method) : "a list not shown"}`));
  const merged = method.origin === "unknown" ? "origin unknown" : method.category !== list.category && `from (${method.category})`;
  const row = div(`method row${contest && !method.wins && !isLoad ? " shadowed" : ""}`,
    span("selector", name), merged && span("dim", merged), verdict && span("end", verdict));
  row.dataset.method = name;
  return row;
}

function drawStack(cls, side, sign) {
  const contests = contestsOf(cls[side]);
  const stack = div("", element("h4", {}, `${side} methods`));
  drawPaged(stack, cls[side], (list, index) => {
    const box = div("list", element("header", { className: "row" }, `${index + 1}`, element("b", {}, ownerName(cls.display_name, list)),
      span("end dim", list.image + (list.merged ? ", merged by the linker" : ""))));
    if (list.methods === null) box.append(div("method error", "could not be read"));
    else drawPaged(box, list.methods, (method) => drawMethod(cls, sign, list, method, contests.get(method.selector)), 1000);
    return box;
  }, 200);
  return stack;
}

function drawClass(cls) {
  const contested = SIDES.reduce((sum, [side]) => sum + [...contestsOf(cls[side]).keys()].filter((name) => name !== "load").length, 0);
  const card = element("details", { className: "card class" },
    element("summary", { className: "stop" }, element("b", {}, shown(cls.display_name)),
      span("dim", cls.external ? `from ${cls.image ?? "another image"}, not read` : `in ${cls.image}`),
      span("dim", counted(cls.instance.length + cls.class.length, "list")), contested > 0 && badge("warning", `${contested} contested`),
      !cls.complete && badge("error", "not all readable"), link(classHref(cls.name), "link")));
  card.fill = () => {
    if (card.children.length > 1) return;
    card.append(div("sides", SIDES.filter(([side]) => cls[side].length > 0).map(([side, sign]) => drawStack(cls, side, sign))));
    for (const list of ["protocols", "properties", "class_properties"])
      if (cls[list]?.length) card.append(element("h4", {}, list.replace("_", " ")), code(cls[list].map((entry) => shown(entry.name)).join(", ")));
  };
  card.ontoggle = card.fill;
  card.cls = cls;
  if (contested > 0 && process.classes.length <= 20) {
    card.open = true;
    card.fill();
  }
  return card;
}

// Images and +load

/** For each image, how many selectors it wins against each other one. */
function collisionsOf({ classes }) {
  const wins = new Map();
  for (const cls of classes)
    for (const [side] of SIDES)
      for (const [selector, [winner, ...losers]] of cls[side].length > 1 ? contestsOf(cls[side]) : [])
        for (const image of selector === "load" ? [] : new Set(losers.map(({ list }) => list.image))) {
          if (image === winner.list.image) continue;
          if (!wins.has(winner.list.image)) wins.set(winner.list.image, new Map());
          wins.get(winner.list.image).set(image, (wins.get(winner.list.image).get(image) ?? 0) + 1);
        }
  return wins;
}

function drawImage(image) {
  process.collisions ??= collisionsOf(process);
  const beats = [...(process.collisions.get(image.name) ?? [])].map(([other, count]) => badge("good", `beats ${other} on ${counted(count, "selector")}`));
  const loses = [...process.collisions].filter(([, losers]) => losers.has(image.name))
    .map(([other, losers]) => badge("warning", `loses ${losers.get(image.name)} to ${other}`));
  return element("div", { className: "card row stop", tabIndex: 0 }, span("number", `${process.images.indexOf(image) + 1}`), element("b", {}, image.name), beats, loses,
    span("end dim", `${image.system ? "system, " : ""}${counted(image.class_count, "class", "classes")}, ${counted(image.category_count, "category", "categories")}`));
}

function drawCall(call, previous) {
  return div("", call.image !== previous?.image && element("h4", {}, call.image),
    element("div", { className: "call row stop", tabIndex: 0 }, span("number", `${call.number}`), call.class ? link(classHref(call.class, "+load"), code(call.name)) : code(call.name),
      call.kind === "initializer" && span("dim", "initializer"), call.swizzles && badge("warning", "swizzles"),
      call.swizzles && span("dim", call.selectors.join(", ")), call.swizzles === null && span("dim", "swizzling unknown")));
}

// Search, links and keys

function wordsOf(item) {
  if (item.instance)
    return [item.name, item.display_name, item.image, ...SIDES.flatMap(([side]) => item[side]).flatMap((list) =>
      [list.image, list.category, ...(list.methods ?? []).flatMap((method) => [method.selector, method.category])])];
  return [item.name, item.message, item.rule, item.severity, item.image, ...(item.selectors ?? [])];
}
const searchText = (item) => (item.text ??= wordsOf(item).filter(Boolean).join("\n").toLowerCase());

function drawSection(id, all, draw, pinned) {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  let items = words.length === 0 ? all : all.filter((item) => words.every((word) => searchText(item).includes(word)));
  // What a link points at goes first if it would otherwise be pages down.
  const position = items.indexOf(pinned);
  if (pinned && (position < 0 || position >= PAGE)) items = [pinned, ...items.filter((item) => item !== pinned)];
  const section = byId(id);
  section.querySelector(".count").textContent = items.length === all.length ? all.length.toLocaleString("en") : `${items.length} of ${all.length}`;
  const parent = section.querySelector(".items");
  parent.replaceChildren(items.length === 0 ? element("p", { className: "dim" }, all.length === 0 ? "None in what was read." : "Nothing matches.") : "");
  drawPaged(parent, items, (item, index) => draw(item, items[index - 1]));
}

function drawAll({ finding, cls } = {}) {
  document.title = `${process.name}: catscan report`;
  byId("name").textContent = process.name;
  byId("release").textContent = process.arch ? `${process.arch}, as on ${process.os} (objc4-${process.objc4}, ${process.dyld})${process.prediction ? ", a prediction" : ""}` : "";
  drawSection("findings", data.findings, drawFinding, finding);
  drawSection("classes", process.classes, drawClass, cls);
  drawSection("images", process.images, drawImage);
  const absent = [...(process.never_loaded ?? []).map((name) => `${name} is embedded but never loaded.`),
    ...(process.unread_libraries ?? []).filter(({ kind }) => kind !== "system").map(({ install_name: name }) => `${name} was not read.`)];
  byId("images").querySelector(".items").append(...absent.map((text) => element("p", { className: "dim" }, text)));
  drawSection("loads", process.calls, drawCall);
}

function followLink() {
  const parts = new URLSearchParams(location.hash.slice(1));
  const name = parts.get("class");
  const finding = data.findings.find(({ id }) => id === parts.get("finding"));
  if (name === null && !finding) return;
  const hasClass = (candidate) => candidate?.classes.some((cls) => cls.name === name);
  if (name !== null) process = [data.processes[parts.get("process") ?? 0], ...data.processes].find(hasClass) ?? process;
  byId("process").value = data.processes.indexOf(process);
  const cls = process.classes.find((candidate) => candidate.name === name);
  drawAll({ finding, cls });
  const card = finding ? byId(finding.id) : [...document.querySelectorAll(".class")].find((candidate) => candidate.cls === cls);
  if (!card) return;
  card.open = true;
  card.fill?.();
  const rows = [...card.querySelectorAll(".method")].filter((row) => row.dataset.method === parts.get("method"));
  for (const marked of finding ? [card] : rows) marked.classList.add("marked");
  (card.querySelector("summary") ?? card).focus({ preventScroll: true });
  (rows[0] ?? card).scrollIntoView({ block: rows.length > 0 ? "center" : "start" });
}

function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
}
const toggleTheme = () => setTheme(document.documentElement.dataset.theme !== "dark");

function onKey(event) {
  const search = byId("search");
  const stops = () => [...document.querySelectorAll(".stop:not([hidden])")];
  const move = (step) => stops()[Math.max(0, stops().indexOf(document.activeElement) + step)]?.focus();
  const clear = () => {
    search.value = "";
    search.blur();
    drawAll();
  };
  const actions = event.target === search ? { Escape: clear, Enter: () => move(1) }
    : { "/": () => search.focus(), Escape: clear, j: () => move(1), k: () => move(-1), t: toggleTheme };
  if (event.ctrlKey || event.metaKey || event.altKey || event.target === byId("process") || !Object.hasOwn(actions, event.key)) return;
  event.preventDefault();
  actions[event.key]();
}

data.findings.forEach((finding, index) => { finding.id = `${finding.rule}-${index + 1}`; });
for (const { calls } of data.processes) calls.forEach((call, index) => { call.number = index + 1; });
byId("problems").append(...[...data.problems, ...data.warnings].map(({ kind, message }) =>
  div("card", badge(kind === "unreadable" ? "error" : "note", kind === "unreadable" ? "incomplete" : kind), message)));
byId("process").append(...data.processes.map(({ name, arch }, value) => element("option", { value }, `${name} (${arch})`)));
byId("process").hidden = data.processes.length < 2;
byId("process").onchange = ({ target }) => {
  process = data.processes[target.value];
  drawAll();
};
byId("search").oninput = () => drawAll();
byId("theme").onclick = toggleTheme;
addEventListener("keydown", onKey);
addEventListener("hashchange", followLink);
setTheme(matchMedia("(prefers-color-scheme: dark)").matches);
drawAll();
followLink();
