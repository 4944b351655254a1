// The report's data, loaded in pieces when a view needs them.

const loads = new Map();
const received = new Map();

/** What the first screen needs, and the names of all other data. */
const estate = { files: [], byPath: new Map(), byProgram: new Map() };

/** Each data file is a call of this. */
window.receive = (name, value) => received.set(name, value);

function load(name, folder = "data/") {
  const start = (resolve, reject) => {
    const onload = () => {
      resolve(received.get(name));
      received.delete(name);
      script.remove();
    };
    const onerror = () => {
      loads.delete(name);
      reject(new Error("Part of the report is missing. If a later run has replaced it, reload the page."));
    };
    const script = h("script", { src: `${folder}${name}.js`, onload, onerror });
    document.head.append(script);
  };
  if (!loads.has(name)) loads.set(name, new Promise(start));
  return loads.get(name);
}

async function openEstate() {
  const [about, files] = await load(document.body.dataset.index);
  Object.assign(estate, about);
  estate.files = files.map(([[path, name, language, description, role], sizes, tally]) => {
    const [lines, rules, plumbingRules, unsupported] = sizes;
    const [captured, plumbing, unreachable, unaccounted] = tally;
    const decisions = { captured, plumbing, unreachable, unaccounted };
    return { path, name, language, description, role, lines, rules, plumbingRules, unsupported, decisions };
  });
  estate.shards.forEach((shard, index) => {
    shard.files = estate.files.slice(estate.shards[index - 1]?.end ?? 0, shard.end);
    shard.files.forEach((file, place) => Object.assign(file, { shard, place }));
  });
  for (const subsystem of estate.subsystems) {
    subsystem.files = subsystem.files.map((index) => estate.files[index]);
    subsystem.files.forEach((file) => (file.subsystem = subsystem));
  }
  estate.byPath = new Map(estate.files.map((file) => [file.path, file]));
  estate.byProgram = groupBy(
    estate.files.filter((file) => file.role === "program"),
    (file) => file.name,
  );
}

function fileAt(path) {
  if (!estate.byPath.has(path)) throw new Error(`This run read no file named ${path}.`);
  return estate.byPath.get(path);
}

/** A file's rules, its ledger and its neighbours. */
async function detailsOf(file) {
  const shard = await load(file.shard.rules);
  file.details ??= unpack(file, shard[file.place]);
  return file.details;
}

function unpack(file, packed) {
  const text = (index) => packed.texts[index];
  const rules = packed.rules.map((rule) => {
    const [id, statement, given, kind, verdict, about, evidence, confidence, row, twins, filled, meaning] = rule;
    const [program, symbol, title, rationale, reason, unrun, homeId, homeName, remark] = about.map(text);
    return {
      ...{ id, statement, kind, verdict, confidence, file, program, symbol, title, rationale, reason, unrun, remark },
      preconditions: given.map(text),
      evidence: evidence.map(([path, start, end]) => ({ path: text(path), start, end })),
      row: row && { table: row[0], position: row[1], test: row[2], implied: row[3] },
      twins: twins && { total: twins[0], ids: twins[1] },
      isFilled: Boolean(filled),
      home: homeId && { id: homeId, name: homeName },
      meaning: meaning ? { logic: meaning[0], values: meaning[1] } : undefined,
    };
  });
  const ledger = packed.ledger.map(([isDecision, symbol, start, end, disposition, reason]) => {
    return { isDecision, symbol: text(symbol), start, end, disposition, reason: text(reason) };
  });
  return { ...packed, rules, ledger };
}

/** None when the report was made without source text. */
async function linesOf(file) {
  if (!file.shard.source) return undefined;
  file.text ??= (await load(file.shard.source))[file.place].replace(/\n$/, "").split("\n");
  return file.text;
}

/** All that can be searched for, in the order of `words.rs`, and the terms of each part of it. */
async function searchIndex() {
  const loaded = await Promise.all([estate, ...estate.shards].map(({ words }) => load(words)));
  if (estate.index) return estate.index;
  const index = { entries: [], parts: [], rules: new Map() };
  const add = (entry) => index.entries[index.entries.push({ ...entry, place: index.entries.length }) - 1];
  const addRule = (file) => ([id, flags], at) => {
    const [kind, verdict] = [["business", "plumbing"][flags % 2], ["entailed", "not_supported", "contradicted"][flags >> 1]];
    index.rules.set(id, add({ kind: "rule", id, class: kind, verdict, file, at }));
  };
  loaded.forEach(([text, listed], part) => {
    index.parts.push({ text, first: index.entries.length });
    if (part) listed.forEach((rules, place) => rules.forEach(addRule(estate.shards[part - 1].files[place])));
    else for (const [kind, ...shown] of listed) add({ kind, shown, id: kind === "function" && shown[0] });
  });
  return (estate.index = index);
}

const ruleAt = async ({ file, at }) => (await detailsOf(file)).rules[at];

/** An id from an earlier release, or one that a decision was made under, leads to the rule that took its place. */
async function currentId(id) {
  const wasDecided = (standing) => standing.history.some((entry) => entry.id === id);
  const decided = reviews.standings.get(id) ?? [...reviews.standings.values()].find(wasDecided);
  if (decided?.file_path) return decided.id;
  const former = estate.formerIds ? await load(estate.formerIds) : {};
  return Object.hasOwn(former, id) ? former[id] : id;
}

/** An id starts with its program's name, which is tried before the index is loaded. */
async function ruleWithId(asked) {
  const id = await currentId(asked);
  const namesakes = (estate.byProgram.get(id.slice(0, id.lastIndexOf("-"))) ?? []).slice(0, 8);
  const near = (await Promise.all(namesakes.map(detailsOf))).flatMap(({ rules }) => rules).find((rule) => rule.id === id);
  const entry = !near && (await searchIndex()).rules.get(id);
  if (!near && !entry) throw new Error(`No requirement has the id ${id}. An id changes when its rule does.`);
  return near ?? ruleAt(entry);
}

const isBusinessRule = (rule) => rule.kind === "business" && rule.verdict === "entailed";
const subsystemLink = (subsystem) =>
  subsystem && link(address("subsystem", subsystem.name), capitalised(subsystem.name));
const fileAddress = (file) => address(file.role ? "program" : "source", file.path);
const fileLink = (path) => (estate.byPath.has(path) ? link(fileAddress(fileAt(path)), fileAt(path).name) : path);
const ruleLink = (id) => h("a.id", { href: address("rule", id) }, id);

/** The programs of a name that a file may mean: the nearest, as in `link.rs`, or without a file, all. */
function programsNamed(name, from) {
  const namesakes = estate.byProgram.get(name) ?? [];
  if (!from || namesakes.length < 2) return namesakes;
  const folders = (path) => path.split("/").slice(0, -1);
  const distance = ({ path }) => {
    const [here, there] = [from, path].map(folders);
    let shared = 0;
    while (shared < here.length && here[shared] === there[shared]) shared++;
    const isOtherMember = fileName(path).split(".")[0].toUpperCase() !== name;
    return [path !== from, here.length - shared, there.length - shared, isOtherMember];
  };
  const order = (one, other) => distance(one).reduce((first, part, at) => first || part - distance(other)[at], 0);
  return namesakes.toSorted(order).slice(0, 1);
}

/** Where several programs may be meant, it leads to their list. */
function programLink(name, from) {
  const [first, ...others] = programsNamed(name, from);
  if (!first) return name;
  return others.length ? link(address("programs", "", { q: name }), name) : link(fileAddress(first), name);
}

const programLinks = (names, from) => names.map((name) => programLink(name, from));

function placeLink(path, start, end = start) {
  const text = start ? `${fileName(path)}:${lineRange(start, end)}` : fileName(path);
  const href = address("source", path, { lines: start && lineRange(start, end) });
  return estate.byPath.has(path) ? h("a.place", { href, title: path }, text) : h("span.place", text);
}
