// Where the reader is. The address holds what is being looked at, in names that survive a rebuild:
//
//   process, q (the search), only, finding, hook, class with image, and method with entry.
//
// The history entry holds how the page was left: what is unfolded, the focus and the scroll position.

let place = {};
let process = NO_PROCESS;
let view;

const freshView = () => ({ pages: {}, open: {} });

function addressOf(parts) {
  const all = { process: process.id, ...parts };
  if (all.process === data.processes[0]?.id) delete all.process;
  return `#${new URLSearchParams(Object.entries(all).filter(([, value]) => value))}`;
}

const placeOfClass = (cls, inProcess = process) => ({ process: inProcess.id, class: cls.name, image: cls.image });
const placeOfEntry = (cls, entry, inProcess) => ({ ...placeOfClass(cls, inProcess), method: entry.name, entry: entry.id });

/** The place of what a finding or a +load names, or null if the page does not have it. */
function placeOfParty(party, inProcess, twinsBefore = 0) {
  const classes = party.class ? classesNamed(inProcess, party.class) : [];
  const id = entryId(party.image, party) + (twinsBefore > 0 ? ` ${twinsBefore + 1}` : "");
  for (const cls of party.selector ? classes : []) {
    const entry = entriesOf(cls).get(signOf(party.side) + party.selector)?.find((each) => each.id === id);
    if (entry) return placeOfEntry(cls, entry, inProcess);
  }
  const holdsIt = (cls) => cls.image === party.image || SIDES.some(([side]) => cls[side].some((list) => list.image === party.image));
  const cls = classes.find(holdsIt) ?? (classes.length === 1 && !classes[0].external ? everyClassOf(inProcess).find((each) => each.name === party.class && holdsIt(each)) : null) ?? classes[0];
  return cls ? placeOfClass(cls, inProcess) : null;
}

function rememberView() {
  const focus = document.activeElement?.closest(".stop")?.dataset.key;
  history.replaceState({ ...view, focus, scroll: scrollY }, "", addressOf(place));
}

function goTo(address) {
  rememberView();
  history.pushState(null, "", address);
  arrive();
}

/** Draws what the address and the history entry say. */
function arrive() {
  place = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  process = processWithId(place.process);
  const left = history.state;
  view = left ?? freshView();
  byId("search").value = place.q ?? "";
  drawPage();

  const marked = document.querySelector(".marked") ?? (place.section && byId(place.section));
  const isLost = !marked && (place.finding || place.class || place.hook);
  byId("lost").replaceChildren(isLost ? div("card", badge("warning", "not found"), `This report has no ${place.finding ?? place.hook ?? [place.class, place.method].join(" ").trim()}.`) : "");
  const focus = left ? [...document.querySelectorAll(".stop")].find((each) => each.dataset.key === left.focus)
    : marked && (marked.closest(".stop") ?? marked.querySelector(".stop"));
  focus?.focus({ preventScroll: true });
  if (left || !marked) scrollTo(0, left?.scroll ?? 0);
  else marked.scrollIntoView({ block: marked.matches(".method") ? "center" : "start" });
}

let pendingAddress;

/** For the search and the filters, which do not make a step in the history. */
function narrow(parts) {
  place = { process: place.process, q: place.q, only: place.only, ...parts };
  view = freshView();
  byId("lost").replaceChildren();
  drawPage();
  // Safari allows only so many changes of address.
  clearTimeout(pendingAddress);
  pendingAddress = setTimeout(rememberView, 400);
}
