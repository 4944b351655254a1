// The first screen, and the subsystems.

/** More would push the figures off the first screen. */
const SYSTEM_STATEMENTS = 5;
const FIRST_SUBSYSTEMS = 12;

async function overviewView() {
  const { totals, summaries } = estate;
  const [map, changes] = await Promise.all([load(estate.map), load("changes", "")]);
  const caption = "A solid arrow is a call. A dashed one is data that one subsystem writes and another reads.";
  const figure = picture(map, caption, (node) => address("subsystem", node.target));
  const statements = (texts) =>
    h(
      "ul.summaries",
      texts.map((text) => h("li", emphasised(text))),
    );
  const rest = summaries.slice(SYSTEM_STATEMENTS);
  const system = [
    summaries.length === 1 ? h("p.lede", summaries[0]) : statements(summaries.slice(0, SYSTEM_STATEMENTS)),
    rest.length && h("details", h("summary", `${number(rest.length)} more`), statements(rest)),
  ];
  // A model says what the system is for. `rules` can only list its data, which reads better after the table.
  return [
    heading(estate.title),
    estate.is_synthesised && system,
    h("div.tiles", rulesTile(totals), coverageTile(totals.decisions), missingTile(), reviewTile(changes)),
    section(
      "What it does",
      subsystemsTable(estate.subsystems, groupBy(await wholeFunctions(), (one) => one.subsystem)),
      !estate.is_synthesised && summaries.map((text) => note(text)),
    ),
    figure && section("How it fits together", figure),
  ];
}

function tile(title, figure, href, ...content) {
  return h("div.tile", h("h2", title), h("a.figure", { href, "aria-label": `${title}: ${figure}` }, figure), content);
}

const findingsList = (findings) =>
  h(
    "ul",
    findings.filter(Boolean).map((finding) => h("li", finding)),
  );

function rulesTile({ rules, run, programs, lines, files, plumbing }) {
  const starts = estate.counts.entry_points;
  const about = [
    ["in ", link(address("functions"), count(estate.functions.total, "function")), " of ", link(address("programs"), count(programs, "program"))],
    `from ${count(lines, "line")} in ${count(files, "file")}`,
    `${run ? number(run) : "none"} checked by running their code`,
    starts && ["started at ", link(address("entries"), count(starts, "entry point"))],
    plumbing && [link(address("search", "", { class: "plumbing" }), number(plumbing)), " more are plumbing"],
  ];
  return tile("Business rules", number(rules), address("search"), findingsList(about));
}

function coverageTile(decisions) {
  const { passed, found, wanted } = estate.coverage;
  const failed = `Coverage failed: ${percent(found, 1)} of the units, where ${percent(wanted, 1)} is required.`;
  const href = address("programs", "", { order: "unaccounted" });
  const warnings = [estate.not_understood && `${estate.not_understood}.`, !passed && failed];
  const content = [coverageBar(decisions), coverageKey(decisions), warnings.map((text) => text && h("p.warning", text))];
  return tile("Decisions accounted for", accountedShare(decisions), href, content);
}

function missingFindings() {
  const { totals, counts } = estate;
  return [
    [counts.gaps, "place", "not found or not understood"],
    [counts.unread, "source file", "not read"],
    [totals.decisions.unaccounted + totals.procedures.unaccounted, "piece", "of code not accounted for"],
  ];
}

const missingTotal = () => sum(missingFindings().map(([total]) => total));

function missingTile() {
  const findings = missingFindings().map(([total, noun, rest]) => total && `${count(total, noun)} ${rest}`);
  const others = estate.counts.passed_over && `${count(estate.counts.passed_over, "other file")} passed over`;
  const nothing = !missingTotal() && "all that the code refers to was found";
  return tile(
    "Missing",
    missingTotal() ? number(missingTotal()) : "Nothing",
    address("gaps"),
    findingsList([...findings, nothing, others]),
  );
}

function reviewTile(changes) {
  const standings = [...reviews.standings.values()];
  const withStatus = (...statuses) => standings.filter(({ status }) => statuses.includes(status)).length;
  const finding = (total, href, noun, rest) => total && link(href, `${count(total, noun)} ${rest}`);
  const findings = [
    finding(withStatus("disputed"), address("review"), "rule", "disputed"),
    finding(withStatus("needs_another_look"), address("review"), "rule", "changed since the decision"),
    finding(estate.counts.contradictions, address("gaps", "", { at: "contradictions" }), "possible contradiction", ""),
    finding(
      estate.totals.unsupported,
      address("search", "", { class: "all", verdict: "failed" }),
      "claim",
      "not borne out",
    ),
    changes && ["since the last run: ", link(address("changes"), changes.summary)],
  ];
  const decided = `${number(withStatus("accepted", "reworded", "rejected"))} of ${number(estate.totals.rules)}`;
  return tile("Reviewed", decided, address("review"), findingsList(findings));
}

/** `functions` are by the name of their subsystem. */
function subsystemsTable(subsystems, functions) {
  const cells = (subsystem) => [
    h("b", subsystemLink(subsystem)),
    functions.has(subsystem.name) ? some(functions.get(subsystem.name).map(functionLink), 6, " · ") : subsystem.purpose,
    subsystem.members,
    number(subsystem.totals.rules),
    coverageBar(subsystem.totals.decisions),
  ];
  const largestFirst = subsystems.toSorted((left, right) => right.totals.rules - left.totals.rules);
  return h(
    "div.subsystems",
    table(["Subsystem", "Functions", "Size", "Rules:", "Decisions"], largestFirst, cells, FIRST_SUBSYSTEMS),
  );
}

async function subsystemView({ name }) {
  const subsystem = estate.subsystems.find((other) => other.name === name);
  if (!subsystem) throw new Error(`This run has no subsystem named ${name}.`);
  const caption = "A solid arrow is a call. A dashed one leads from data that is read, or to data that is changed.";
  const target = (node) =>
    node.kind === "data" ? address("crud", "", { q: node.target }) : address("program", node.target);
  const functions = (await wholeFunctions()).filter((one) => one.subsystem === name);
  return [
    heading(capitalised(name), link(address(""), "Overview")),
    h("p.lede", subsystem.purpose),
    subsystem.summaries.filter((text) => text !== subsystem.purpose).map((text) => note(text)),
    functions.length && functionsTable(functions),
    subsystem.picture && picture(await load(subsystem.picture), caption, target),
    section(subsystem.members, programsTable(subsystem.files.filter((file) => file.role))),
  ];
}
