// What the search and the filters leave.

/** A message such as -[UIView(Extras) setFrame:] is searched for by its parts. */
function searchWords() {
  return (place.q ?? "").toLowerCase().split(/[\s[\]()]+/).map((word) => word.replace(/^[-+]/, "")).filter(Boolean);
}

const asText = (...parts) => parts.flat(2).filter(Boolean).join("\n").toLowerCase();
const hasAll = (text, words) => words.every((word) => text.includes(word));

/** `textOf` is asked once for each item. */
function matching(items, textOf) {
  const words = searchWords();
  return words.length === 0 ? items : items.filter((item) => hasAll(item.text ??= asText(textOf(item)), words));
}

const wordsOfClass = (cls) => [cls.name, cls.display_name, cls.image];
const wordsOfEntry = (list, method) => [list.image, list.category, method.selector, method.category];

/** Whether a method is shown in its class, or null if all are. */
function methodTest(cls) {
  const title = asText(wordsOfClass(cls));
  const words = searchWords().filter((word) => !title.includes(word));
  if (words.length === 0 && !place.only) return null;
  const hooked = new Set(hookedMethodsOf(process, cls).flatMap(({ hooks }) => hooks.flatMap((hook) => [hook.selector, hook.helper_selector])));
  return (list, method) => hasAll(asText(wordsOfEntry(list, method)), words)
    && (place.only !== "contested" || (method.entries > 1 && method.selector !== "load"))
    && (place.only !== "swizzled" || hooked.has(method.selector))
    && (!place.between || (method.entry ?? false) && isBetween(entriesOf(cls).get(method.entry.name)));
}

/** `between` names two images, with a line break between them. */
const isBetween = (rivals) => place.between.split("\n").every((image) => rivals.some(({ list }) => list.image === image));

function shownClasses() {
  let classes = searchWords().length > 0 ? everyClassOf(process) : process.classes;
  if (place.only === "contested") classes = classes.filter((cls) => contestsOf(cls).some((rivals) => !place.between || isBetween(rivals)));
  if (place.only === "swizzled") classes = classes.filter((cls) => hookedMethodsOf(process, cls).length > 0);
  const lists = (cls) => [...cls.instance, ...cls.class];
  return matching(classes, (cls) => [wordsOfClass(cls), lists(cls).flatMap((list) => (list.methods ?? []).map((method) => wordsOfEntry(list, method)))])
    .filter((cls) => {
      const test = searchWords().length > 1 && methodTest(cls);
      return !test || lists(cls).some((list) => list.methods?.some((method) => test(list, method)));
    });
}
