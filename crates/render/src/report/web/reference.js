// The views for looking things up: entry points, the dictionary, the CRUD matrix and the gaps.

/** More programs than this do not fit across a screen. */
const MATRIX_COLUMNS = 40;
/** The dictionary is searched until this many entries are found. */
const ENOUGH_ENTRIES = 2000;

const entryAddress = (path, name) => address("entry", path, { name });

/** A job's step may run a utility, but a transaction's program should be among the files. */
function startedBy({ kind, runs }, path) {
  const gap = h("a.badge.missing", { href: address("gaps") }, "not found or not read");
  const isMissing = (name) => kind === "transaction" && !estate.byProgram.has(name);
  return runs.map((name) => (isMissing(name) ? h("span", `${name} `, gap) : programLink(name, path)));
}

async function entriesView(route) {
  const unpackEntry = ([symbol, kind, path, runs, data]) => ({ symbol, kind, path, runs, data });
  const entries = (await load(estate.entry_points)).map(unpackEntry);
  const kinds = [...new Set(entries.map((entry) => entry.kind))].map((kind) => [kind, capitalised(spaced(kind))]);
  const cells = (entry) => [
    h("b", link(entryAddress(entry.path, entry.symbol), entry.symbol)),
    spaced(entry.kind),
    some(startedBy(entry, entry.path), 5),
    h("span.names", some(entry.data, 3)),
  ];
  const results = ({ q, kind }) => {
    const isWanted = (entry) =>
      (!kind || entry.kind === kind) && hasTerms(searchTerms(q), entry.symbol, entry.runs, entry.data);
    return table(["Entry point", "Kind", "Runs", "Data"], entries.filter(isWanted), cells);
  };
  const controls = [
    ["q", "Name, program or data"],
    ["kind", "Kind", [["", "Any"], ...kinds]],
  ];
  return [heading("Entry points"), note("Where work starts."), await filtered(route, controls, results)];
}

async function entryView({ name: path, query }) {
  const { shard, place } = fileAt(path);
  const entries = (await load(shard.entries))[place];
  const isNamed = ([entry, steps]) => [entry, ...steps].some(({ symbol }) => !query.name || symbol === query.name);
  const [entry, steps, drawn] = entries.find(isNamed) ?? [];
  if (!entry && query.name) throw new Error(`${path} has no entry point named ${query.name}.`);
  if (!entry) return [heading(path), note("No job starts here. Its steps are shown with each job that uses them.")];
  const caption = "The steps in order. A dashed arrow leads from data that is read, or to data that is changed.";
  const target = (node) => node.kind === "step" && programsNamed(node.target, path).map(fileAddress)[0];
  const [{ rules }, functions] = await Promise.all([detailsOf(fileAt(path)), allFunctions()]);
  const files = [path, ...entry.runs.flatMap((name) => programsNamed(name, path)).map((file) => file.path)];
  const isIts = (one) => !one.partOf && files.includes(one.path) && (one.path === path || !steps.length);
  // A step's rules say under which COND and IF it runs.
  const stepSection = (step) => {
    const own = rules.filter((rule) => `${rule.program}.${rule.symbol}` === step.symbol);
    return section(`Step ${step.symbol}`, scoped(blocksOf(own)), contract(step, path));
  };
  return [
    heading(`${capitalised(spaced(entry.kind))} ${entry.symbol}`, link(address("entries"), "Entry points")),
    drawn && picture(drawn, caption, target),
    contract(entry, path, ["Function", joined(functions.filter(isIts).map(functionLink))], ["Source", placeLink(path)]),
    steps.map(stepSection),
  ];
}

function contract(entry, path, ...more) {
  const { inputs, outputs, errors } = entry.io_contract;
  const list = (texts) =>
    texts.length &&
    h(
      "ul.plain",
      texts.map((text) => h("li", text)),
    );
  return facts(
    ...more,
    ["Runs", joined(startedBy(entry, path))],
    ["Inputs", list(inputs)],
    ["Outputs", list(outputs)],
    ["Errors", list(errors)],
  );
}

/** A copybook does not tell which of two programs with one name copies it. */
const ownProgram = (path) => estate.byPath.get(path)?.role && path;

async function dictionaryView(route) {
  const places = (names, path) => {
    const programs = groupBy(names, (name) => name.split(".")[0]);
    return some(
      [...programs].map(([program, members]) => h("span", { title: members.join("\n") }, programLink(program, ownProgram(path)))),
      3,
    );
  };
  const cells = ([name, words, , path, line, type, size, values, setIn, usedIn, guess]) => [
    [h("b.names", link(fieldAddress({ name, path, line }), name)), h("br"), words, guess ? h("span.muted", { title: `From ${guess}` }, " (a guess)") : ""],
    [type, h("br"), h("span.muted", count(size, "byte"))],
    some(values, 4),
    places(setIn, path),
    places(usedIn, path),
    placeLink(path, line),
  ];
  const results = async ({ q }) => {
    const [terms, found] = [searchTerms(q), []];
    for (const run of estate.dictionary) {
      if (found.length >= ENOUGH_ENTRIES) break;
      const isWanted = ([name, words, record, path]) => hasTerms(terms, name, words, record, path);
      found.push(...(await load(run)).filter(isWanted));
    }
    const total = note(`${number(found.length)} of ${count(estate.counts.dictionary, "data item")}`);
    return [total, table(["Name", "Type", "Valid values", "Set in", "Used in", "Defined at"], namesakesFirst(found, q), cells)];
  };
  const unknown = (await load(estate.abbreviations)).map(
    ({ abbreviation, uses }) => `${abbreviation} (${number(uses)})`,
  );
  const advice =
    "No word list explains these parts of names. Put them in a glossary (the setting wording.glossary) and run again.";
  return [
    heading("Data dictionary"),
    unknown.length &&
      h(
        "details",
        h("summary", count(unknown.length, "unknown abbreviation")),
        note(advice),
        h("p", some(unknown, 100)),
      ),
    await filtered(route, [["q", "Name, words, record or file"]], results),
  ];
}

function namesakesFirst(entries, asked) {
  const isOther = ([name]) => name !== asked.trim().toUpperCase();
  return entries.toSorted((one, other) => isOther(one) - isOther(other));
}

async function crudView(route) {
  const uses = await load(estate.crud);
  const subsystems = estate.subsystems.map(({ name }) => [name, capitalised(name)]);
  const results = ({ q, subsystem }) => {
    const terms = searchTerms(q);
    const isInside = (use) => !subsystem || estate.byPath.get(use.file_path)?.subsystem?.name === subsystem;
    return crudMatrix(uses.filter((use) => isInside(use) && hasTerms(terms, use.resource, use.aliases, use.program)));
  };
  return [
    heading("CRUD matrix"),
    note("Which program creates, reads, updates and deletes which data. To create a screen is to send it."),
    await filtered(
      route,
      [
        ["q", "Data or program"],
        ["subsystem", "Subsystem", [["", "All"], ...subsystems]],
      ],
      results,
    ),
  ];
}

/** With too many programs for columns, each row lists its own. */
function crudMatrix(uses) {
  const operations = ["create", "read", "update", "delete"];
  const programs = [...groupBy(uses, (use) => use.program).keys()].sort();
  const rows = [...groupBy(uses, (use) => `${use.kind} ${use.resource} ${use.scope}`)].sort(([left], [right]) =>
    left.localeCompare(right),
  );
  const data = ([{ resource, kind, scope }]) => [
    h("b.names", kind === "map" ? resource : link(storeAddress({ name: resource, kind, scope }), resource)),
    " ",
    h("span.muted", { map: "screen", cics_file: "CICS file" }[kind] ?? spaced(kind)),
  ];
  if (programs.length > MATRIX_COLUMNS) {
    const users = (row, operation) =>
      some(
        row.filter((use) => use.operations.includes(operation)).map((use) => fileLink(use.file_path)),
        4,
      );
    const cells = ([, row]) => [data(row), ...operations.map((operation) => users(row, operation))];
    const advice = note("Choose a subsystem to see a column for each program.");
    return [advice, table(["Data", "Created by", "Read by", "Updated by", "Deleted by"], rows, cells)];
  }
  const letters = (row, program) => {
    const done = operations.filter((operation) =>
      row.some((use) => use.program === program && use.operations.includes(operation)),
    );
    const title = `${program}: ${done.join(", ")}`;
    return (
      done.length &&
      h(
        `${done}` === "read" ? "span.reads" : "span.changes",
        { title },
        done.map((word) => word[0].toUpperCase()),
      )
    );
  };
  const cells = ([, row]) => [data(row), ...programs.map((program) => letters(row, program))];
  return h("div.matrix", table(["Data", ...programs], rows, cells));
}

async function gapsView({ query }) {
  const { gaps, skipped, unaccounted, contradictions, assumptions, defects } = await load(estate.findings);
  const part = (title, items, headings, cells) => items.length && section(title, table(headings, items, cells));
  const parts = [
    part(
      "Not found or not understood",
      [...groupBy(gaps, (gap) => gap.message)],
      ["What", "Where"],
      ([message, places]) => [
        message,
        some(
          places.map((gap) => placeLink(gap.file_path, gap.line)),
          4,
        ),
      ],
    ),
    part("Not accounted for", unaccounted, ["Code", "Why", "Where"], (entry) => [
      entry.keyword ? `${entry.keyword} in ${entry.symbol}` : entry.symbol,
      entry.reason,
      placeLink(entry.file_path, entry.start_line, entry.end_line),
    ]),
    part(
      "Files that were not read",
      [...groupBy(skipped, (file) => file.reason)],
      ["Why", "Files:", "Lines:", "Which"],
      ([why, files]) => [
        why,
        number(files.length),
        number(sum(files.map((file) => file.lines))),
        h(
          "span.names",
          some(
            files.map((file) => file.file_path),
            4,
          ),
        ),
      ],
    ),
  ];
  const inferred = [note("A model inferred these. No line of code proves them."), assumptions.map(sentence)];
  return [
    heading("Gaps and findings"),
    note(parts.some(Boolean) ? "Rules may be missing wherever something is listed here." : "Nothing is missing."),
    parts,
    part("Suspected defects", defects, ["Program", "What", "Where"], (defect) => [
      programLink(defect.program, ownProgram(defect.file_path)),
      defect.message,
      placeLink(defect.file_path, defect.start_line, defect.end_line),
    ]),
    contradictions.length &&
      h("div", { id: query.at === "contradictions" && "target" }, contradictionsSection(contradictions)),
    assumptions.length && section("Assumptions", inferred),
  ];
}

function contradictionsSection(contradictions) {
  const member = (rule) =>
    h("div.rule", sentence(rule.statement), h("p.references", ruleLink(rule.id), h("span.place", rule.place)));
  const list = h("ul.cards");
  const more = paged(list, contradictions, ({ reason, rules }) =>
    h("li.card", h("p", h("b", capitalised(reason))), rules.map(member)),
  );
  const caution = note("Each rule is what its code does, so the difference may be meant or may be a fault.");
  return section("Possible contradictions", caution, list, more);
}
