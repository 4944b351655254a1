// Business functions: the list of them, and one with its refusals and rules.

const FIRST_FUNCTIONS = 10;

/** In the order in which `functions.rs` packs them. */
async function allFunctions() {
  estate.functions.all ??= (await load(estate.functions.list)).map((packed, index) => {
    const [id, name, trigger, partOf, reads, changes, [refusals, rules], path, subsystem] = packed;
    return { id, name, trigger, partOf, reads, changes, refusals, rules, path, subsystem, index };
  });
  return estate.functions.all;
}

const functionLink = ({ id, name }) => link(address("function", id), name);
const choiceLabel = (choice, whole) => choice.name.replace(`${whole.name}: `, "");
const choiceLinks = (choices, whole) => choices.map((choice) => functionLink({ ...choice, name: choiceLabel(choice, whole) }));

/** Those that are no choice of another, each with its choices, and those with the most rules first. */
async function wholeFunctions() {
  const byWhole = groupBy(await allFunctions(), (one) => one.partOf);
  const wholes = (byWhole.get(null) ?? []).map((one) => ({ ...one, choices: byWhole.get(one.id) ?? [] }));
  return wholes.sort((left, right) => right.rules - left.rules);
}

function functionsTable(wholes) {
  const store = ([name, words]) => h("a", { href: address("store", name), title: name }, words?.replace(/ \(.*\)$/, "") ?? name);
  const cells = (one) => [
    [h("b", functionLink(one)), one.choices.length && h("p.given", some(choiceLinks(one.choices, one), 6))],
    one.trigger,
    h("span.names", some(one.changes.map(store), 4)),
    number(one.refusals),
    number(one.rules),
  ];
  return h("div.functions", table(["Function", "Started by", "Changes", "Refusals:", "Rules:"], wholes, cells));
}

async function functionsView(route) {
  const wholes = await wholeFunctions();
  const texts = (one) => [one.name, one.trigger, one.changes, one.choices.map((choice) => choice.name)];
  const results = ({ q }) => {
    const list = h("div");
    const found = groupBy(wholes.filter((one) => hasTerms(searchTerms(q), ...texts(one))), (one) => one.subsystem);
    const part = ([name, own]) => section(name ? subsystemLink({ name }) : "Others", functionsTable(own));
    return [list, paged(list, [...found], part, FIRST_SUBSYSTEMS * 2)];
  };
  return [heading("Functions"), await filtered(route, [["q", "Name, trigger or data"]], results)];
}

async function functionView(route) {
  const id = route.name;
  const functions = await allFunctions();
  const withId = (wanted) => functions.find((one) => one.id === wanted);
  const { index } = withId(id) ?? {};
  if (index === undefined) throw new Error(`This run has no function with the id ${id}.`);
  const { runs, run } = estate.functions;
  const one = (await load(runs[Math.floor(index / run)]))[index % run];
  const whole = withId(one.part_of ?? id);
  const [stored, place, paths] = (await load(estate.functions.chapters))[whole.id];
  const files = [...paths, ...one.programs.flatMap((name) => programsNamed(name, one.file_path)).map(({ path }) => path)];
  const details = await Promise.all([...new Set(files)].map((path) => detailsOf(fileAt(path))));
  const known = new Map(details.flatMap(({ rules }) => rules).map((rule) => [rule.id, rule]));
  const rules = await Promise.all(one.requirements.map((rule) => known.get(rule) ?? ruleWithId(rule)));
  const nodes = (await load(stored))[place];
  const own = one.part_of && partOfChapter(nodes, choiceLabel(one, whole));
  const tables = await tablesOf(one.requirements);
  const choices = functions.filter((other) => other.partOf === id);
  const list = h("div");
  const more = paged(list, rules, (rule) => ruleItem(rule, givenInBrief(rule.preconditions)));
  // A program that the chapter tells is that one, whatever others have its name.
  const program = (name) => programLink(name, paths.find((path) => fileAt(path).name === name) ?? one.file_path);
  return [
    heading(one.name, link(address("functions"), "Functions"), whole.subsystem && subsystemLink({ name: whole.subsystem }), one.part_of && functionLink(whole)),
    facts(
      ["Id", h("span.id", id)],
      ["Started by", one.part_of && one.trigger],
      ["Programs", one.programs.length && some(one.programs.map(program))],
      ["Its choices", choices.length && some(choiceLinks(choices, one))],
      ["Reviewed", rules.length && live("span", () => decidedShare(rules))],
      ["Looks in", tables.length && some(tables.map(tableLink))],
    ),
    chapter(own || nodes, { rules: [...known.values()], stores: [...one.reads, ...one.changes], steps: stepsOfChapter(nodes), whole, at: route.query.at }),
    own && note("The steps that it shares with other choices are told in ", functionLink(whole), "."),
    rules.length && h("details.rules", h("summary", `Its ${count(rules.length, "rule")} in full, in the order in which they run`), list, more),
    rules.length && live("div", () => functionReview(rules)),
  ];
}
