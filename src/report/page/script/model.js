// The report's data, and what is worked out from it.

const data = JSON.parse(byId("data").textContent);
const SIDES = [["instance", "-"], ["class", "+"]];
const signOf = (side) => side === "class" ? "+" : "-";
const NO_PROCESS = { name: "catscan", classes: [], plain_classes: [], images: [], calls: [], hooked: [], senders: [], notes: [] };

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** Gives each item an `id`, which a number tells apart only where two would be the same. */
function identify(items, idOf) {
  for (const [id, same] of groupBy(items, idOf)) same.forEach((item, index) => { item.id = index > 0 ? `${id} ${index + 1}` : id; });
}

identify(data.processes, ({ name, arch, platform }) => `${name} ${arch} ${platform}`);
identify(data.findings, (finding) => [finding.rule, finding.class, finding.selector ? signOf(finding.side) + finding.selector : finding.category ?? finding.image].filter(Boolean).join(" "));
for (const cause of data.causes) cause.findings = cause.findings.map((index) => data.findings[index]);
// A class that an earlier process has too is stored as the two indexes of that one.
for (const each of data.processes)
  each.classes = each.classes.map((cls) => Array.isArray(cls) ? data.processes[cls[0]].classes[cls[1]] : cls);

const processWithId = (id) => data.processes.find((each) => each.id === id) ?? data.processes[0] ?? NO_PROCESS;

/** With those that no category extends, of which only the names are stored. */
function everyClassOf(process) {
  return process.everyClass ??= process.classes.concat(process.plain_classes.flatMap(({ image, names }) => names.map((each) => {
    const [name, display_name = name] = [each].flat();
    return { name, display_name, image, instance: [], class: [], complete: true, isPlain: true };
  })));
}

function classesNamed(process, name) {
  process.byName ??= groupBy(process.classes, (cls) => cls.name);
  if (process.byName.has(name)) return process.byName.get(name);
  process.everyByName ??= groupBy(everyClassOf(process), (cls) => cls.name);
  return process.everyByName.get(name) ?? [];
}

/** Each method of a class, by its name with a sign, as entries in search order. */
function entriesOf(cls) {
  if (cls.entries) return cls.entries;
  const entries = SIDES.flatMap(([side, sign]) => cls[side].flatMap((list) =>
    (list.methods ?? []).map((method) => method.entry = { name: sign + shown(method.selector), list, method })));
  cls.entries = groupBy(entries, ({ name }) => name);
  for (const rivals of cls.entries.values()) identify(rivals, ({ list, method }) => entryId(list.image, method));
  return cls.entries;
}
const entryId = (image, { category }) => category ? `${image} ${category}` : image;

/** The winner and the losers of each contested method. */
function contestsOf(cls) {
  const isContested = SIDES.some(([side]) => cls[side].some((list) => list.methods?.some((method) => method.entries)));
  return cls.contests ??= isContested ? [...entriesOf(cls).values()].filter((rivals) => rivals[0].method.entries && rivals[0].name !== "+load") : [];
}

function hookedMethodsOf(process, cls) {
  process.hookedByClass ??= groupBy(process.hooked, (hooked) => hooked.hooks[0].class);
  return process.hookedByClass.get(cls.name) ?? [];
}

function ownerName(className, { category, origin }) {
  const name = origin === "unknown" ? "?" : category;
  return name ? `${shown(className)}(${name})` : shown(className);
}
