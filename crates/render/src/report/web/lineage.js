// The pages of fields and stores: where their values come from, and where they go.

const MOST_BOXES = 24;
const BOX = { width: 200, height: 38, across: 240, down: 48, letters: 26 };
const BLANKS = ["SPACES", "ZERO", "LOW-VALUES", "0", "' '", "''"];
const STORE_KINDS = { cics_file: "CICS file", external: "external record" };

const storeKind = (kind) => STORE_KINDS[kind] ?? spaced(kind);
const storeAddress = ({ name, kind, scope }) => address("store", name, { kind, scope });
const fieldAddress = ({ name, path, line }, file) => address("field", name, { path, line, in: file?.path });
const ancestry = (field) => (field ? [field, ...ancestry(field.parent)] : []);

/** The innermost named field of an item that holds all these bytes of its area, in any row of a table. */
function fieldAt(item, bytes) {
  const inFirstRow = (field, [start, end]) => {
    const stride = Math.max(field.bytes[1] - field.bytes[0], 1);
    const row = Math.min(Math.floor((start - field.bytes[0]) / stride), Math.max(field.occurs - 1, 0));
    return shifted([start, end], -Math.max(row, 0) * stride);
  };
  const own = ancestry(item).reduceRight((place, field) => inFirstRow(field, place), bytes);
  const holds = (part) => !part.redefines && `${overlap(inFirstRow(part, own), part.bytes)}` === `${inFirstRow(part, own)}`;
  const inner = item?.parts.find(holds);
  return (inner && fieldAt(inner, own)) ?? (item?.name ? item : undefined);
}

/** What statements store in a field or in a group around it, and what they read under those names. */
function fieldSeeds(flow, field) {
  let places = [field.bytes];
  for (const { occurs, bytes } of ancestry(field).filter((table) => table.occurs > 1)) {
    const stride = bytes[1] - bytes[0];
    const rows = (place) => Array.from({ length: occurs }, (_, row) => shifted(place, row * stride));
    places = places.length * occurs > 64 ? [[places[0][0], bytes[0] + occurs * stride]] : places.flatMap(rows);
  }
  const isRelated = (item) => item?.area === field.area && (ancestry(item).includes(field) || ancestry(field).includes(item));
  const stored = flow.values.filter((value) => value.origin === STORED && isRelated(value.field));
  const read = flow.arrows.filter((arrow) => isRelated(arrow.item));
  return [...stored.map((value) => [value, value.bytes]), ...read.map(({ ends, bytes }) => [ends[0], bytes[0]])]
    .flatMap(([value, bytes]) => places.map((place) => [value, overlap(place, bytes)]))
    .filter(([, bytes]) => bytes);
}

/** Whether a statement moves these bytes only as part of a record or an argument. */
function onlyCarries({ arrows: [, sources], bytes: whole, field, site }, bytes) {
  if (!sources.length || sources.some((arrow) => arrow.effect !== COPIES)) return false;
  const isPart = `${bytes}` !== `${whole}` || field?.isGroup;
  return sources[0].ends[0].ports.some((port) => !port.isChannel) || (isPart && site?.verb !== "STRING");
}

/** A statement that gives a field its value, a store, or the end of a trail. Other states only lead to one. */
function stepOf({ at, bytes, from }, side) {
  const value = at.flow ? at : from?.at;
  const start = value?.origin === PORT ? (value.field?.bytes[0] ?? 0) : 0;
  const field = fieldAt(value?.field, shifted(bytes, start));
  const made = { site: value?.site, file: value?.flow?.file, detail: field && `as ${field.name}` };
  if (at.end) return { ...made, name: at.end[1], kind: "plain", isEnd: true, isUnresolved: at.end[0] };
  if (at.store && from) {
    const { name, kind, scope } = at.store;
    const href = kind !== "spool" && storeAddress(at.store);
    const isUnresolved = Boolean(scope) && kind !== "spool" && kind !== "data_set";
    const detail = isUnresolved ? "not tied to a data set" : made.detail;
    return { ...made, name: at.column ? `${name}.${at.column}` : name, kind: "data", href, detail, isEnd: true, isUnresolved };
  }
  const isInitial = at.origin === INITIAL && !at.arrows[1].length;
  if (!isInitial && (at.origin !== STORED || onlyCarries(at, bytes) || (!from && side === 0))) return undefined;
  const constant = isInitial ? ancestry(field).find((it) => it.value)?.value : at.site.constant;
  if (BLANKS.includes(constant) || (!constant && (isInitial || (at.site.verb === "INITIALIZE" && !at.arrows[1].length)))) return undefined;
  const site = at.site ?? { ...field, verb: "VALUE" };
  const href = field && fieldAddress(field, made.file);
  return { ...made, site, name: field?.name ?? "a value", kind: "field", href, detail: constant && `= ${constant}` };
}

/** Nearest first, each with the step before it. */
function stepsOf(walk, subject) {
  const [steps, placed] = [[subject], new Map()];
  for (const state of walk.states) {
    const [parent, step] = [state.from?.nearest ?? subject, stepOf(state, walk.side)];
    if (step && !placed.has(state.at)) placed.set(state.at, new Map());
    const [known, key] = [placed.get(state.at), `${step?.name} ${step?.detail}`];
    if (step && !known.has(key)) known.set(key, steps[steps.push({ ...step, parent, depth: parent.depth + 1 }) - 1]);
    state.nearest = step ? known.get(key) : parent;
  }
  return steps.sort((one, other) => one.depth - other.depth);
}

/** The ways to the nearest stores and screens, then the nearest of the rest, as a tree. */
function stepsPicture(steps, side) {
  const [shown, ends] = [new Set(), groupBy(steps.filter((step) => step.isEnd), (step) => step.name)];
  for (const step of [...[...ends.values()].map(([first]) => first), ...steps.filter((it) => !it.isEnd)]) {
    const way = ancestry(step).filter((it) => !shown.has(it));
    if (shown.size + way.length <= MOST_BOXES) way.forEach((it) => shown.add(it));
  }
  const children = groupBy([...shown], (step) => step.parent);
  const [nodes, arrows] = [[], []];
  let rows = 0;
  const place = (step) => {
    const below = (children.get(step) ?? []).map(place);
    const [x, y] = [step.depth * BOX.across, below.length ? Math.round((below[0] + below.at(-1)) / 2) : BOX.down * rows++];
    const [near, far] = [x + BOX.width / 2, x + BOX.across - BOX.width / 2];
    const middle = (near + far) / 2;
    for (const end of below) arrows.push([`M${near} ${y}C${middle} ${y} ${middle} ${end} ${far} ${end}`, false, side === 1, side === 0]);
    const label = step.name.length > BOX.letters ? `…${step.name.slice(1 - BOX.letters)}` : step.name;
    const told = step.site && `${step.site.verb} in ${step.site.owner}`.slice(0, BOX.letters + 4);
    nodes.push([{ kind: step.kind, label: step.name, target: step.name, note: told, href: step.href }, label, [x, y, BOX.width, BOX.height]]);
    return y;
  };
  place(steps[0]);
  const caption = "Arrows point the way that values go.";
  return picture({ nodes, arrows, left_out: [steps.length - shown.size, 0] }, caption, (node) => node.href);
}

/** The narrowest rule around a step's line, a business rule if there is one. */
async function ruleOfStep({ site, file }) {
  const lines = (rule) => rule.evidence[0];
  const isAround = (rule) => lines(rule).path === site.path && lines(rule).start <= site.line && site.line <= lines(rule).end;
  const rank = (rule) => 2 * (lines(rule).end - lines(rule).start) + (isBusinessRule(rule) ? 0 : 1);
  return site && (await detailsOf(file)).rules.filter(isAround).sort((one, other) => rank(one) - rank(other))[0];
}

async function trailSection(side, name, seeds) {
  const walk = new Walk(side);
  await walk.run(seeds(walk));
  const steps = stepsOf(walk, { name, kind: "subject", depth: 0 });
  const rules = new Map(await Promise.all(steps.map(async (step) => [step, await ruleOfStep(step)])));
  const named = (step) => (step.href ? link(step.href, step.name) : step.name);
  const cells = (step) => [
    number(step.depth),
    [h("b.names", named(step)), step.detail && h("span.muted", ` ${step.detail}`)],
    step.parent.name,
    step.site && [`${step.site.verb} in `, programLink(step.site.owner, step.file?.path), " ", placeLink(step.site.path, step.site.line)],
    rules.get(step) && ruleLink(rules.get(step).id),
  ];
  const distinct = (items) => [...new Set(items.filter(Boolean))];
  const files = distinct(walk.states.map(({ at }) => at.flow?.file));
  const filesOf = (role) => files.filter((file) => file.role === role).map((file) => fileLink(file.path));
  const stores = distinct(walk.states.map(({ at }) => at.store)).filter((store) => store.kind !== "spool");
  const loose = [
    ...distinct(steps.filter((step) => step.isUnresolved).map((step) => step.name)),
    ...files.filter((file) => file.flow.isCoarse).map((file) => `the order of the statements of ${file.name}`),
    ...(walk.isCut ? ["what lies past the limit of this page; `shallflow query` goes further"] : []),
  ];
  const list = (items) => items.length && some(items);
  return section(
    side ? "Where its value comes from" : "Where its value goes",
    facts(
      ["Programs", list(filesOf("program"))],
      ["Stores", list(stores.map((store) => link(storeAddress(store), store.name)))],
      ["Jobs", list(filesOf("job"))],
      ["Not followed", list(loose)],
    ),
    steps.length > 1
      ? [stepsPicture(steps, side), table(["Steps away:", "What", side ? "Goes into" : "Comes from", "Where", "Rule"], steps.slice(1), cells)]
      : note(side ? "Nothing but spaces or zeros goes into it." : "Its value goes nowhere else."),
  );
}

const trailSections = (name, seeds) => Promise.all([1, 0].map((side) => trailSection(side, name, seeds)));

async function dictionaryEntry(name, path, line) {
  for (const run of estate.dictionary) {
    const entry = (await load(run)).find((it) => it[0] === name && it[3] === path && it[4] === line);
    if (entry) return entry;
  }
  return [];
}

/** With `in`, only that file's copy of the field. */
async function fieldView({ name, query: { path, line, in: only } }) {
  const [, words, record, , , type, size, values, setIn = [], usedIn = [], , rules = []] = await dictionaryEntry(name, path, +line);
  const programs = [...new Set([...setIn, ...usedIn].map((place) => place.split(".")[0]))];
  const namers = programs.flatMap((program) => estate.byProgram.get(program) ?? []).map((file) => file.path);
  const flows = await Promise.all((only ? [only] : [...new Set([...namers, path])]).filter((it) => estate.byPath.has(it)).map(flowOf));
  const isIt = (field) => field.name === name && field.path === path && field.line === +line;
  const copies = flows.flatMap((flow) => flow.fields.filter(isIt).map((field) => [flow, field]));
  if (!copies.length && !type) throw new Error(`No field named ${name} is defined there.`);
  const everywhere = only && namers.some((other) => other !== only) && link(fieldAddress({ name, path, line }), "every program");
  const list = (items = []) => items.length && some(items);
  return [
    heading(name, link(address("dictionary"), "Data dictionary")),
    facts(
      ["In words", words],
      ["Type", type && `${type}, ${count(size, "byte")}`],
      ["Valid values", list(values)],
      ["Defined at", [placeLink(path, +line), record && record !== name && `, in ${record}`]],
      ["Followed in", only && [fileLink(only), everywhere && [". Follow it in ", everywhere]]],
      ["Set in", list(setIn)],
      ["Used in", list(usedIn)],
      ["Rules", list(rules.map(ruleLink))],
    ),
    copies.length && (await trailSections(name, () => copies.flatMap(([flow, field]) => fieldSeeds(flow, field)))),
  ];
}

async function storesView(route) {
  const stores = [...(await allStores()).values()].filter((store) => store.kind !== "spool");
  const cells = (store) => [
    h("b.names", link(storeAddress(store), store.name)),
    [storeKind(store.kind), store.scope && ` of ${store.scope}`],
    h("span.names", some(store.aliases, 4)),
  ];
  const results = ({ q }) => {
    const isWanted = (store) => hasTerms(searchTerms(q), store.name, store.aliases);
    return table(["Store", "Kind", "Also called"], stores.filter(isWanted), cells);
  };
  const about = note("Each data set, table, segment and queue, whatever the programs call it.");
  return [heading("Stores"), about, await filtered(route, [["q", "Name"]], results)];
}

async function storeView({ name, query: { kind, scope } }) {
  const namesakes = [...(await allStores()).values()].filter((it) => it.name === name && it.kind !== "spool");
  const found = namesakes.find((it) => it.kind === kind && it.scope === (scope ?? null)) ?? namesakes[0];
  if (!found) return storesView({ view: "stores", query: { q: name } });
  const [store, layouts] = (await storeDetails(found)).store;
  const list = (items = []) => items.length && some(items);
  const wholes = await wholeFunctions();
  const functions = (isAmong) => list(wholes.filter(isAmong).map(functionLink));
  const layout = ([record, path, line, length, programs, fields]) => {
    const cells = ([field, depth, offset, bytes, usage, picture, occurs, redefines]) => [
      h("span.names", "\u2003".repeat(depth - 1), field, redefines > 0 && h("span.muted", " (redefines)")),
      number(offset),
      number(bytes),
      picture,
      usage ?? "group",
      occurs > 0 && number(occurs),
    ];
    return h(
      "details",
      h("summary", `${record}, ${count(length, "byte")}`),
      note(placeLink(path, line), ". Used by ", some(programLinks(programs, ownProgram(path))), "."),
      table(["Field", "Offset:", "Length:", "Picture", "Usage", "Occurs:"], fields, cells),
    );
  };
  return [
    heading(name, link(address("stores"), "Stores")),
    facts(
      ["Kind", [storeKind(store.kind), store.scope && ` of ${store.scope}`, store.note && `: ${store.note}`]],
      ["Also called", list(store.aliases)],
      ["Columns", list(store.columns)],
      ["Changed by", !store.scope && functions((one) => one.changes.some(([other]) => other === name))],
      ["Read by", !store.scope && functions((one) => one.reads.includes(name))],
      ["Used by", list(programLinks(store.programs))],
      ["Named in jobs", list(store.jobs)],
      ["Findings", store.findings.length && h("ul.plain", store.findings.map((text) => h("li", text)))],
    ),
    layouts.length && section("Layouts", layouts.map(layout)),
    await trailSections(name, (walk) => [[walk.column(found, null), EVERY_BYTE]]),
  ];
}
