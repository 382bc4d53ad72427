// Each class's stacks of method lists.

const classKey = (cls) => `class ${cls.name} ${cls.image}`;

function drawVerdict(cls, entry) {
  const [winner, ...losers] = entriesOf(cls).get(entry.name);
  if (!entry.method.entries) return null;
  if (entry.name === "+load") return span("dim", "called directly");
  if (entry.method.wins)
    return link(losers[0] && placeOfEntry(cls, losers[0]), span("good", `wins over ${entry.method.entries - 1}${entry.method.certain ? "" : ", uncertainly"}`));
  return winner.method.wins ? link(placeOfEntry(cls, winner), span("warning", `shadowed by ${ownerName(cls.display_name, winner.method)}`))
    : span("warning", "shadowed by a list that is filtered out");
}

function drawSenders({ selector }) {
  process.sendersBySelector ??= new Map(process.senders.map((each) => [each.selector, each]));
  const found = process.sendersBySelector.get(selector);
  if (!found) return null;
  const names = found.sent_by.map((sender) => `${sender.function} in ${sender.image}`);
  const rest = found.count - names.length;
  return div("senders dim", found.count === 0 ? "nothing that was read sends it" : `sent by ${names.join(", ")}${rest > 0 ? ` and ${rest} more` : ""}`);
}

function drawMethod(cls, entry, wanted) {
  const { list, method, name } = entry;
  const merged = method.origin === "unknown" ? "origin unknown" : method.category !== list.category && `from (${method.category})`;
  const hooked = hookedMethodsOf(process, cls).find(({ hooks: [hook] }) => signOf(hook.side) + hook.selector === name);
  const isContested = method.entries && name !== "+load";
  const row = div(`method row${isContested && !method.wins ? " shadowed" : ""}`, span("selector", name), merged && span("dim", merged),
    hooked && link({ hook: hooked.message }, badge("warning", "swizzled")), span("end", drawVerdict(cls, entry)), isContested && method.wins && drawSenders(method));
  return markIf(entry === wanted, isContested || entry === wanted ? stop(row, `${classKey(cls)} ${name} ${entry.id}`) : row);
}

function drawStack(cls, side, test, wanted) {
  const passing = (list) => list.methods.filter((method) => !test || test(list, method));
  const lists = cls[side].filter((list) => !test || (list.methods && passing(list).length > 0));
  const key = `${classKey(cls)} ${side}`;
  const drawList = (list) => {
    const number = cls[side].indexOf(list) + 1;
    return div("list", stop(element("header", { className: "row" }, `${number}`, element("b", {}, ownerName(cls.display_name, list)),
      span("end dim", list.image + (list.merged ? ", merged by the linker" : ""))), `${key} ${number}`),
      list.methods === null ? div("method error", "could not be read")
        : drawPaged(`${key} ${number}`, passing(list), (method) => drawMethod(cls, method.entry, wanted), { size: 200, wanted: wanted?.method }));
  };
  return lists.length > 0 && div("", element("h4", {}, `${side} methods`), drawPaged(key, lists, drawList, { wanted: wanted?.list }));
}

function drawClassBody(cls, isWanted) {
  if (cls.isPlain) return aside("No category extends it. With --all-classes, the report has its methods too.");
  const rivals = entriesOf(cls).get(isWanted && place.method);
  const wanted = rivals?.find(({ id }) => !place.entry || id === place.entry);
  const test = methodTest(cls);
  return [div("sides", SIDES.map(([side]) => drawStack(cls, side, test, wanted))),
    ["protocols", "properties", "class_properties"].filter((list) => !test && cls[list]?.length).map((list) =>
      [element("h4", {}, list.replace("_", " ")), code(cls[list].map((entry) => shown(entry.name)).join(", "))])];
}

function drawClass(cls, isWanted, isAmongFew) {
  const contested = contestsOf(cls).length;
  const hooked = hookedMethodsOf(process, cls).length;
  const heading = [element("b", {}, shown(cls.display_name)), span("dim", cls.external ? `from ${cls.image ?? "another image"}, not read` : `in ${cls.image}`),
    !cls.isPlain && span("dim", counted(cls.instance.length + cls.class.length, "list")), contested > 0 && badge("warning", `${contested} contested`),
    hooked > 0 && badge("warning", `${hooked} swizzled`), !cls.complete && badge("error", "not all readable"), link(placeOfClass(cls), "link")];
  const card = drawFolded("class", classKey(cls), heading, () => drawClassBody(cls, isWanted), isWanted || (isAmongFew && (contested > 0 || methodTest(cls))));
  markIf(isWanted && !place.method, card.firstChild);
  return card;
}

function drawClasses() {
  const named = place.class ? classesNamed(process, place.class) : [];
  const isInImage = (cls) => cls.name === place.class && (!place.image || cls.image === place.image);
  const wanted = named.find(isInImage) ?? (named.length > 0 ? everyClassOf(process).find(isInImage) : null);
  const classes = shownClasses();
  const items = wanted && !classes.includes(wanted) ? [wanted, ...classes] : classes;
  const isNarrowed = place.q || place.only;
  drawSection("classes", process.classes, items, (cls, index) => drawClass(cls, cls === wanted, isNarrowed ? index < 10 : items.length <= 20), wanted);
}
