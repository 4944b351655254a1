// Programs: all of them with their coverage, and one with its flow and its rules.

const PROGRAM_ORDERS = {
  path: (left, right) => left.path.localeCompare(right.path),
  rules: (left, right) => right.rules - left.rules,
  unaccounted: (left, right) => right.decisions.unaccounted - left.decisions.unaccounted,
  unreachable: (left, right) => right.decisions.unreachable - left.decisions.unreachable,
};

function programsTable(files) {
  const cells = (file) => [
    h("b", fileLink(file.path)),
    file.description ?? h("span.muted", file.path),
    number(file.lines),
    number(file.rules),
    coverageBar(file.decisions),
    accountedShare(file.decisions),
  ];
  return [table(["Name", "Purpose", "Lines:", "Rules:", "Decisions", "Accounted for:"], files, cells), coverageKey()];
}

async function programsView(route) {
  const orders = [
    ["path", "Path"],
    ["rules", "Most rules"],
    ["unaccounted", "Most not accounted for"],
    ["unreachable", "Most never reached"],
  ];
  const results = ({ q, role, order }) => {
    const terms = searchTerms(q);
    const files = estate.files.filter(
      (file) => file.role === role && hasTerms(terms, file.name, file.path, file.description),
    );
    return programsTable(files.sort(PROGRAM_ORDERS[order]));
  };
  const roles = ["program", "job", "tables"].map((role) => [role, capitalised(role)]);
  const controls = [
    ["q", "Name or purpose"],
    ["role", "Kind", roles],
    ["order", "Order", orders],
  ];
  return [heading("Programs"), await filtered(route, controls, results)];
}

async function programView({ name, query }) {
  const file = fileAt(name);
  const [details, flows] = await Promise.all([detailsOf(file), load(file.shard.flows)]);
  const rules = details.rules.filter((rule) => query.all || isBusinessRule(rule));
  const hidden = details.rules.length - rules.length;
  const procedures = groupBy(rules, (rule) => `${rule.program} ${rule.symbol}`);
  const target = (symbol) => {
    const lines = details.ledger.find((entry) => !entry.isDecision && entry.symbol === symbol);
    if (rules.some((rule) => rule.symbol === symbol)) return address("program", name, { all: query.all, at: symbol });
    return lines && address("source", name, { lines: lineRange(lines.start, lines.end) });
  };
  const procedure = (members) => {
    const [{ title, symbol }] = members;
    const words = h("h3", capitalised(title || symbol), " ", h("span.place", symbol));
    return h("section.procedure", { id: symbol === query.at && "target" }, words, scoped(blocksOf(members)));
  };
  const toggle = query.all
    ? link(address("program", name), "Show only the business rules")
    : hidden && link(address("program", name, { all: "1" }), `Show the ${count(hidden, "rule")} set apart as well`);
  return [
    heading(file.name, subsystemLink(file.subsystem)),
    file.description && h("p.lede", file.description),
    details.summaries.map(sentence),
    programFacts(file, details),
    programFlow(flows[file.place], target),
    section(count(file.rules, "business rule"), toggle && note(toggle), [...procedures.values()].map(procedure)),
  ];
}

function programFacts(file, details) {
  const job = file.role === "job" && link(address("entry", file.path), "Steps and data sets");
  const starter = ([kind, symbol, path]) =>
    kind === "program" ? "a caller outside this code" : link(entryAddress(path, symbol), `${spaced(kind)} ${symbol}`);
  const use = ({ resource, operations }) =>
    h("span", link(address("crud", "", { q: resource }), resource), h("span.muted", ` (${operations.join(", ")})`));
  const files = (paths) => paths.length && some(paths.map(fileLink));
  const homes = new Map(details.rules.filter((rule) => rule.home).map(({ home }) => [home.id, home]));
  return facts(
    ["Functions", homes.size && some([...homes.values()].map(functionLink))],
    ["Source", [link(address("source", file.path), file.path), `, ${count(file.lines, "line")}`]],
    ["Job", job],
    ["Started by", details.started_by.length && some(details.started_by.map(starter))],
    ["Called by", files(details.called_by)],
    [file.role === "job" ? "Runs" : "Calls", files(details.calls)],
    ["Data", details.data.length && some(details.data.map(use))],
    ["Decisions", tallyTotal(file.decisions) && [coverageBar(file.decisions), coverageKey(file.decisions)]],
  );
}

/** The picture shows the upper levels; the table has every step. */
function programFlow([{ procedures, edges }, drawn], target) {
  if (!edges.length) return undefined;
  const caption = "The steps that lead to business rules. A dashed arrow does not come back.";
  const figure = drawn && picture(drawn, caption, (node) => target(node.target));
  const step = (index) => {
    const [symbol] = procedures[index];
    return target(symbol) ? link(target(symbol), symbol) : symbol;
  };
  const outline = h("details", h("summary", "Every step"));
  const cells = ([from, next]) => [step(from), joined(next.map(([, to]) => step(to)))];
  const unfold = () => outline.append(...table(["Step", "Leads to"], [...groupBy(edges, ([from]) => from)], cells));
  outline.addEventListener("toggle", unfold, { once: true });
  return section("Flow", figure, outline);
}
