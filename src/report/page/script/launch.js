// The images, the order of +load, and the hooks.

/** For each image, how many selectors it wins against each other one. */
function collisionsOf({ classes }) {
  const wins = new Map();
  for (const [winner, ...losers] of classes.flatMap(contestsOf))
    for (const image of new Set(losers.map(({ list }) => list.image))) {
      if (image === winner.list.image) continue;
      if (!wins.has(winner.list.image)) wins.set(winner.list.image, new Map());
      wins.get(winner.list.image).set(image, (wins.get(winner.list.image).get(image) ?? 0) + 1);
    }
  return wins;
}

function drawImage(image) {
  process.collisions ??= process.images.length > 1 ? collisionsOf(process) : new Map();
  const collision = (other, kind, text) => link({ section: "classes", only: "contested", between: `${image.name}\n${other}` }, badge(kind, text));
  const beats = [...(process.collisions.get(image.name) ?? [])].map(([other, count]) => collision(other, "good", `beats ${other} on ${counted(count, "selector")}`));
  const loses = [...process.collisions].filter(([, losers]) => losers.has(image.name))
    .map(([other, losers]) => collision(other, "warning", `loses ${losers.get(image.name)} to ${other}`));
  const number = process.images.indexOf(image) + 1;
  return stop(div("card row", span("number", `${number}`), element("b", {}, image.name), beats, loses,
    span("end dim", `${image.system ? "system, " : ""}${counted(image.class_count, "class", "classes")}, ${counted(image.category_count, "category", "categories")}`)), `image ${number}`);
}

function drawCall(call, previous) {
  return div("", call.image !== previous?.image && element("h4", {}, call.image),
    stop(div("call row", span("number", `${call.number}`), link(placeOfParty(call, process), code(call.name)),
      call.kind === "initializer" && span("dim", "initializer"), call.swizzles && badge("warning", "swizzles"),
      call.swizzles && span("dim", call.selectors.join(", ")), call.swizzles === null && span("dim", "swizzling unknown")), `call ${call.number}`));
}

function drawChain({ chain, ends, certain }) {
  const ending = { recurses: "calls itself without end", unrecognized: "unrecognized selector", unknown: "unknown from here" }[ends];
  const steps = chain.map((imp) => span("step", imp ? [link(imp.kind === "method" && imp.imp !== undefined && placeOfParty(imp, process), code(imp.name)),
    span("dim", imp.image ?? "not read")] : "unknown code"));
  return div("chain", steps, ending && span(`step ${ends === "unknown" ? "dim" : "error"}`, ending), !certain && span("dim", "perhaps"));
}

function drawHooked(hooked) {
  const drawHook = (hook) => div("party", span("dim", hook.when), span("", code(hook.replacement?.name ?? "unknown code"),
    span("dim", ` by ${hook.by.name} in ${hook.by.image}${hook.conditional ? ", perhaps" : ""}`), sourceOf(hook.by)));
  return markIf(hooked.message === place.hook, stop(div("card hooked", div("row", element("b", {}, code(hooked.message)), span("end", link({ hook: hooked.message }, "link"))),
    hooked.after_launch && drawChain(hooked.after_launch), drawPaged(`hooks ${hooked.message}`, hooked.hooks, drawHook)), `hook ${hooked.message}`));
}

function drawLaunch() {
  const notes = (id, texts) => byId(id).querySelector(".items").append(...texts.map((text) => aside(text)));
  drawSection("swizzles", process.hooked, matching(process.hooked, ({ message, hooks }) => [message, hooks.map((hook) => [hook.by.name, hook.by.image, hook.helper_selector])]),
    drawHooked, process.hooked.find(({ message }) => message === place.hook));
  notes("swizzles", process.notes.map((note) => `Note: ${note}.`));

  drawSection("images", process.images, matching(process.images, ({ name }) => name), drawImage);
  notes("images", [...(process.never_loaded ?? []).map((name) => `${name} is embedded but never loaded.`),
    ...(process.unread_libraries ?? []).filter(({ kind }) => kind !== "system").map(({ install_name: name }) => `${name} was not read.`)]);

  process.calls.forEach((call, index) => { call.number = index + 1; });
  const calls = matching(process.calls, (call) => [call.name, call.image, call.selectors]);
  drawSection("loads", process.calls, calls, (call, index) => drawCall(call, calls[index - 1]));
}
