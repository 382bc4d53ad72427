// The keyboard and the theme.

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
}

/** A page that is opened from a file may be refused storage. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function toggleTheme() {
  setTheme(document.documentElement.dataset.theme === "dark" ? "light" : "dark");
  withStorage((storage) => storage.setItem("catscan-theme", document.documentElement.dataset.theme));
}

/** From the focus or, if that is nowhere, from what is on the screen. */
function moveFocus(step) {
  const stops = [...document.querySelectorAll(".stop")].filter((each) => each.matches("summary") ? !each.parentNode.parentNode.closest("details:not([open])") : !each.closest("details:not([open])"));
  const current = stops.indexOf(document.activeElement?.closest(".stop"));
  (current >= 0 ? stops[current + step] : stops.find((each) => each.getBoundingClientRect().top >= 0))?.focus();
}

function onKey(event) {
  const search = byId("search");
  const clear = () => {
    search.blur();
    if (search.value === "") return;
    search.value = "";
    narrow({ q: "" });
  };
  const actions = event.target === search ? { Escape: clear, Enter: () => moveFocus(1) }
    : { "/": () => search.focus(), Escape: clear, j: () => moveFocus(1), k: () => moveFocus(-1), t: toggleTheme };
  // A summary and a button already answer Enter.
  if (event.target.matches?.(".stop:not(summary, button)"))
    actions.Enter = () => (event.target.querySelector(".party a") ?? event.target.querySelector("a"))?.click();
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches?.("select") || !Object.hasOwn(actions, event.key)) return;
  event.preventDefault();
  actions[event.key]();
}
