// A requirement: in a list, in a decision table, and on its own beside its lines.

/** Fewer rows read better as sentences. */
const LEAST_ROWS = 3;
const LONG_CONDITION = 200;
const VALUES = /("[^"]*"|\B'[^']*'|(?<![\w-])-?\d+(?:[.,]\d+)*(?![\w-])|\bshall\b)/;

/** With "shall" and the values picked out. */
function emphasised(text) {
  const part = (words, index) => (index % 2 ? h(words === "shall" ? "b" : "span.value", words) : words);
  return text.split(VALUES).map(part);
}

const sentence = (text) => h("p.sentence", emphasised(text));
const asClause = (text) => text.replace(/\.$/, "").replace(/^[A-Z](?=[a-z]*[ ,])/, (first) => first.toLowerCase());

/** What comes before "the system shall" and what comes after it. */
function splitStatement(statement) {
  const parts = statement.match(/^(?:The|(.*?), the) system shall (.*?)\.?$/s);
  return parts ? [parts[1] ?? "", parts[2]] : undefined;
}

/** A long condition takes one line until it is clicked or reached by keyboard. */
const givenLine = (text, ...content) =>
  text.length > LONG_CONDITION ? h("p.given.long", { tabindex: 0 }, content) : h("p.given", content);

function givenInBrief(preconditions) {
  const text = preconditions.map(asClause).join("; and ");
  return text && givenLine(text, `Provided that ${text}.`);
}

function ruleBadges(rule) {
  const status = statusOf(rule);
  const kinds = [rule.kind !== "business" && rule.kind, rule.verdict !== "entailed" && rule.verdict];
  return [...kinds, rule.isFilled && "filled", status !== "unreviewed" && status].filter(Boolean).map((kind) => badge(kind));
}

function ruleReferences(rule) {
  const [own] = rule.evidence;
  return h("p.references", ruleLink(rule.id), own && placeLink(own.path, own.start, own.end), live("span", () => ruleBadges(rule)));
}

function ruleItem(rule, ...more) {
  const words = h("a.statement", { href: address("rule", rule.id) }, live("span", () => emphasised(rewording(rule) || rule.statement)));
  return h(`div.rule.${rule.kind}`, words, more, ruleReferences(rule));
}

const outerPreconditions = (rule) => rule.preconditions.slice(0, rule.preconditions.length - (rule.row?.implied ?? 0));

/** Rules and decision tables. A table stands where its first row does, and only when no row before its last is missing. */
function blocksOf(rules) {
  const isRow = (rule) => rule.row && splitStatement(rule.statement) && !rewording(rule);
  const key = (rule) => JSON.stringify([rule.row.table, outerPreconditions(rule)]);
  const tables = groupBy(rules.filter(isRow), key);
  return rules.flatMap((rule) => {
    const rows = isRow(rule) ? tables.get(key(rule)) : [];
    const isTable = rows.length >= LEAST_ROWS && rows.every(({ row }, index) => row.position === index + 1);
    if (!isTable) return [{ given: rule.preconditions, content: ruleItem(rule) }];
    return rows[0] === rule ? [{ given: outerPreconditions(rule), content: decisionTable(rows) }] : [];
  });
}

function decisionTable(rows) {
  const cells = (rule) => [
    rule.row.test ? emphasised(asClause(rule.row.test)) : "otherwise",
    h("a.statement", { href: address("rule", rule.id) }, emphasised(splitStatement(rule.statement)[1])),
    ruleReferences(rule),
  ];
  const [, repeats] = splitStatement(rows[0].statement)[0].match(/^(?!When )(.*?), when /s) ?? [];
  const opening = note(repeats ? `${repeats}, the` : "The", " first row that matches applies.");
  return h("div.decision", opening, table(["When", "The system shall", "Requirement"], rows, cells));
}

/** Blocks that share their first `stated` preconditions. Each further one is stated once, above all that it holds for. */
function scoped(blocks, stated = 0) {
  const content = [];
  for (let first = 0, end = 1; first < blocks.length; first = end++) {
    const { given } = blocks[first];
    if (given.length === stated) {
      content.push(blocks[first].content);
      continue;
    }
    while (blocks[end]?.given[stated] === given[stated]) end++;
    const run = blocks.slice(first, end);
    let shared = stated + 1;
    while (shared < given.length && run.every((block) => block.given[shared] === given[shared])) shared++;
    const conditions = given.slice(stated, shared).map((text, index) => {
      return givenLine(text, h("b", index || stated ? "and " : "Provided that "), emphasised(asClause(text)));
    });
    content.push(h("div.scope", conditions, scoped(run, shared)));
  }
  return content;
}

async function ruleView(route) {
  const rule = await ruleWithId(route.name);
  const { file } = rule;
  const [own, ...others] = rule.evidence;
  const reliedOn = [...groupBy(others, (lines) => lines.path).values()];
  const [lines, ...definitions] = await Promise.all([
    own && excerpt([own], CONTEXT_LINES),
    ...reliedOn.map((stretches) => excerpt(stretches, 0)),
  ]);
  const procedure = link(address("program", file.path, { at: rule.symbol }), rule.symbol);
  const reworded = rewording(rule);
  const preconditions = rule.preconditions.map((text) => h("li", emphasised(asClause(text))));
  const words = h(
    "div",
    h("p.requirement", emphasised(reworded || rule.statement)),
    rule.verdict !== "entailed" && h("p.warning", "The cited lines do not bear this out, so it is not a requirement."),
    preconditions.length && section("Provided that", h("ul.conditions", preconditions)),
    ruleFacts(rule, reworded),
    reviewPanel(rule, (action) => route.refresh(`button[name=${action === "reopen" ? "accept" : action}]`)),
  );
  const evidence = h("div", section("Its lines", lines), definitions.length && section("It relies on", definitions));
  return [
    heading(capitalised(rule.title || rule.symbol), rule.home ? functionLink(rule.home) : subsystemLink(file.subsystem), fileLink(file.path), procedure),
    h("p.references", h("span.id", rule.id), ruleBadges(rule), neighbours(rule)),
    h("div.beside", words, evidence),
  ];
}

function ruleFacts(rule, isReworded) {
  const twins = rule.twins?.ids.filter((id) => id !== rule.id) ?? [];
  const unlisted = rule.twins && rule.twins.total - 1 - twins.length;
  return facts(
    ["As extracted", isReworded && rule.statement],
    ["Why", rule.rationale],
    ["A model's remark", rule.remark],
    ["Wording", rule.isFilled && "The parser's, since the model gave no sound one."],
    ["Finding", rule.verdict !== "entailed" && rule.reason],
    ["Checked", `${capitalised(spaced(rule.verdict))}, with confidence ${rule.confidence.toFixed(2)}`],
    ["How", rule.unrun ? `By reading only: ${rule.unrun}` : "By running its code"],
    ["Also stated as", twins.length && [joined(twins.map(ruleLink)), unlisted && ` and ${number(unlisted)} more`]],
  );
}

function neighbours(rule) {
  const peers = rule.file.details.rules.filter((other) => isBusinessRule(other) === isBusinessRule(rule));
  const index = peers.indexOf(rule);
  const step = (other, rel, text) => other && h("a", { href: address("rule", other.id), rel }, text);
  const place = h("span.muted", `${index + 1} of ${number(peers.length)}`);
  return h(
    "span.steps",
    step(peers[index - 1], "prev", "← Previous (k)"),
    place,
    step(peers[index + 1], "next", "Next (j) →"),
  );
}
