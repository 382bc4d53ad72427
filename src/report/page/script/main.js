// Draws the page, and starts it.

function drawSection(id, all, items, draw, wanted) {
  const section = byId(id);
  const isNarrowed = place.q || place.only;
  section.querySelector(".count").textContent = isNarrowed && items.length !== all.length ? `${items.length.toLocaleString("en")} shown` : all.length.toLocaleString("en");
  const nothing = all.length > 0 || isNarrowed ? "Nothing matches." : data.filter ? `None that ${data.filter} lets through.` : "None in what was read.";
  section.querySelector(".items").replaceChildren(items.length === 0 ? aside(nothing) : drawPaged(id, items, draw, { wanted }));
}

function drawPage() {
  document.title = `${process.name}: catscan report`;
  byId("name").textContent = process.name;
  byId("release").textContent = process.arch ? `${process.arch}, as on ${process.release} (objc4-${process.objc4}, ${process.dyld})${process.prediction ? ", a prediction" : ""}` : "";
  byId("process").value = process.id;
  byId("only").value = place.only ?? "";
  byId("between").textContent = place.between ? `Between ${place.between.replace("\n", " and ")}.` : "";
  for (const each of document.querySelectorAll("nav a")) each.href = addressOf({ section: each.dataset.section, q: place.q });
  drawFindings();
  drawClasses();
  drawLaunch();
}

function onClick(event) {
  const target = event.target.closest("a[href]");
  if (!target || event.metaKey || event.ctrlKey || event.shiftKey) return;
  event.preventDefault();
  // Safari does not focus a link that is clicked.
  target.closest(".stop")?.focus({ preventScroll: true });
  goTo(target.getAttribute("href"));
}

byId("problems").append(data.filter ? div("card", badge("note", "filtered"), `This report shows only what ${data.filter} lets through.`) : "",
  ...[...data.problems, ...data.warnings].map(({ kind, message }) =>
    div("card", badge(kind === "unreadable" ? "error" : "note", kind === "unreadable" ? "incomplete" : kind), message)));
const hasSeveralPlatforms = new Set(data.processes.map(({ platform }) => platform)).size > 1;
byId("process").append(...data.processes.map(({ id, name, arch, platform }) => element("option", { value: id }, `${name} (${arch}${hasSeveralPlatforms ? `, ${platform}` : ""})`)));
byId("process").hidden = data.processes.length < 2;
byId("process").onchange = ({ target }) => goTo(addressOf({ process: target.value, q: place.q }));
byId("only").onchange = ({ target }) => narrow({ only: target.value });
byId("search").oninput = ({ target }) => narrow({ q: target.value });
byId("theme").onclick = toggleTheme;
addEventListener("click", onClick);
addEventListener("keydown", onKey);
addEventListener("popstate", arrive);
history.scrollRestoration = "manual";
setTheme(withStorage((storage) => storage.getItem("catscan-theme")) ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light"));
arrive();
