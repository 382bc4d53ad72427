// Findings by cause, and the methods of Apple's that are overridden.

/** The process that is being looked at, if the finding is in it. */
function processOf(finding) {
  const hasIt = (each) => (finding.processes.length === 0 || finding.processes.includes(each.name)) && finding.archs.includes(each.arch);
  return [process, ...data.processes].find(hasIt) ?? process;
}

function drawParty(finding, party, index) {
  const isTwin = (other) => entryId(other.image, other) === entryId(party.image, party);
  const owner = party.class && ownerName(party.display_name ?? party.class, party);
  const name = party.function ?? (party.selector ? `${signOf(party.side)}[${owner} ${party.selector}]` : owner);
  const target = party.origin === "declaration" ? null : placeOfParty(party, processOf(finding), finding.sides.slice(0, index).filter(isTwin).length);
  return div("party", span(index === 0 ? "good" : "dim", finding.winner && (index === 0 ? "wins" : "loses")),
    span("", name && [link(target, code(name)), " in "], party.image, sourceOf(party), party.reason && span("dim", `: ${party.reason}`)));
}

function drawFinding(finding, advice) {
  const where = [data.processes.length > 1 && finding.processes.join(", "), finding.archs.join(", ")].filter(Boolean).join("; ");
  const card = element("article", { className: `card finding ${finding.severity}` },
    div("row", span("", badge(finding.severity, finding.severity), element("b", {}, finding.summary)),
      span("end dim", `${where}  `, link({ finding: finding.id }, finding.rule))),
    drawPaged(`sides ${finding.id}`, finding.sides, (party, index) => drawParty(finding, party, index)),
    finding.hurts.length > 0 && div("party", span("warning", "hurts"), finding.hurts.join(", ")),
    finding.same_code && aside("The rivals' code is the same."), advice && aside(advice));
  return markIf(finding.id === place.finding, stop(card, `finding ${finding.id}`));
}

const matchingFindings = (findings) => matching(findings, (finding) => [finding.message, finding.rule, finding.severity, finding.class]);

function drawCause(cause) {
  if (cause.findings.length === 1) return drawFinding(cause.findings[0], cause.advice);
  const wanted = cause.findings.find(({ id }) => id === place.finding);
  const key = `cause ${cause.findings[0].id}`;
  const heading = [badge(cause.severity, cause.severity), element("b", {}, cause.summary), span("dim", counted(cause.findings.length, "finding")),
    cause.details.map((line) => div("", line)), aside(cause.advice)];
  return drawFolded(`cause ${cause.severity}`, key, heading,
    () => drawPaged(key, matchingFindings(cause.findings), (finding) => drawFinding(finding), { wanted }), wanted || place.q);
}

function drawFindings() {
  drawSection("findings", data.causes, data.causes.filter((cause) => matchingFindings(cause.findings).length > 0), drawCause,
    place.finding && data.causes.find((cause) => cause.findings.some(({ id }) => id === place.finding)));
  const overrides = data.findings.filter(({ rule }) => rule === "replaces-system-method");
  drawSection("overrides", overrides, matchingFindings(overrides), (finding) => stop(div("call row",
    link({ finding: finding.id }, code(`${signOf(finding.side)}[${finding.display_name} ${finding.selector}]`)),
    span("dim", `by ${ownerName(finding.display_name, finding.sides[0])} in ${finding.image}`)), `override ${finding.id}`));
  byId("overrides").hidden = overrides.length === 0;
}
