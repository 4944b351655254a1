// The search view. It ranks by the indexes alone, and loads only the rules that it shows.

const RESULTS_PAGE = 50;

const KINDS = [
  ["", "Anything"],
  ...["function", "rule", "program", "field", "store", "table"].map((kind) => [kind, `${capitalised(kind)}s`]),
];
const CLASSES = [
  ["business", "Business rules"],
  ["plumbing", "Plumbing"],
  ["all", "All"],
];
const VERDICTS = [
  ["", "Any"],
  ["entailed", "Entailed"],
  ["failed", "Not borne out"],
  ["not_supported", "Not supported"],
  ["contradicted", "Contradicted"],
];

/** The status of each rule that someone has decided on, and the words of those that are reworded. */
async function decidedRules(index) {
  const entries = [...new Set([...reviews.standings.keys(), ...reviews.draftsById.keys()])].map((id) => index.rules.get(id));
  // Only a draft's status takes the rule itself.
  const decided = entries.filter(Boolean).map(async (entry) => {
    const rule = reviews.draftsById.has(entry.id) ? await ruleAt(entry) : entry;
    return [entry, { status: statusOf(rule), words: rewording(rule) }];
  });
  return new Map(await Promise.all(decided));
}

async function find({ q, kind, class: wantedClass, verdict, status, cites }) {
  const index = await searchIndex();
  const decided = await decidedRules(index);
  const citing = cites && holdersOf(index, `@${cites}`);
  const isForRules = !q.trim() || wantedClass === "plumbing" || verdict || status || cites;
  const isWantedRule = (entry) =>
    (wantedClass === "all" || entry.class === wantedClass) &&
    (!verdict || (verdict === "failed" ? entry.verdict !== "entailed" : entry.verdict === verdict)) &&
    (!status || (decided.get(entry)?.status ?? "unreviewed") === status) &&
    (!citing || citing.has(entry.place));
  const isWanted = (entry) =>
    (!kind || entry.kind === kind) && (entry.kind === "rule" ? isWantedRule(entry) : kind || !isForRules);
  if (!q.trim()) return { hits: index.entries.filter(isWanted) };
  const rewordings = [...decided].filter(([, { words }]) => words).map(([{ place }, { words }]) => [place, words]);
  return rank(index, await currentId(q.trim()), rewordings, isWanted);
}

/** For each kind but rules: its link, and what else is said of it. */
const THINGS = {
  function: (id, name, trigger) => [functionLink({ id, name }), trigger],
  program: (path) => [fileLink(path), fileAt(path).description ?? path],
  store: (name, kind, scope, aliases) => [
    link(storeAddress({ name, kind, scope }), name),
    [capitalised(storeKind(kind)), scope && ` of ${scope}`, aliases.length && [", also called ", some(aliases, 4)]],
  ],
  table: (name, words, place) => [tableLink({ name, words, place }), [`${name}, at `, tablePlace({ place })]],
  field: (name, words, path, line, total) =>
    total > 1
      ? [link(address("dictionary", "", { q: name }), name), `${capitalised(words)}, defined in ${count(total, "place")}`]
      : [link(fieldAddress({ name, path, line }), name), [`${capitalised(words)}, at `, placeLink(path, line)]],
};

async function result(entry) {
  if (entry.kind !== "rule") {
    const [name, about] = THINGS[entry.kind](...entry.shown);
    const kind = entry.kind === "program" && fileAt(entry.shown[0]).role === "job" ? "job" : entry.kind;
    return h("div.result.thing", h("p", h("b", name), " ", badge("kind", kind)), h("p.given", about));
  }
  const rule = await ruleAt(entry);
  const trail = [rule.home && functionLink(rule.home), fileLink(rule.file.path), capitalised(rule.title || rule.symbol)];
  const place = h("p.trail", joined(trail.filter(Boolean), " › "));
  return h("div.result", place, ruleItem(rule, givenInBrief(rule.preconditions)));
}

async function searchResults(values) {
  const { hits, isPartial } = await find(values);
  const list = h("div");
  const showPage = async () => {
    const shown = list.childElementCount;
    more.hidden = true;
    const page = await Promise.all(hits.slice(shown, shown + Math.max(RESULTS_PAGE, shown)).map(result));
    list.append(...page);
    more.hidden = list.childElementCount === hits.length;
    return page[0];
  };
  const more = button("Show more", async () => (await showPage()).querySelector("a")?.focus(), { class: "more" });
  await showPage();
  const kinds = groupBy(hits, (hit) => hit.kind);
  const totals = KINDS.filter(([kind]) => kinds.has(kind)).map(([kind]) => count(kinds.get(kind).length, kind));
  const caution = isPartial && ". Nothing holds all the words, so these hold the most.";
  return [h("p.note", { role: "status" }, totals.join(", ") || "Nothing found", caution), list, more];
}

async function searchView(route) {
  const { cites } = route.query;
  const statuses = [["", "Any"], ...STATUSES.map((status) => [status, capitalised(spaced(status))])];
  const controls = [
    ["q", "Words, a name, a number or an id"],
    ["kind", "Kind", KINDS],
    ["class", "Class", cites ? CLASSES.toReversed() : CLASSES],
    ["verdict", "Verdict", VERDICTS],
    ["status", "Review", statuses],
  ];
  const title = cites ? `Rules that cite ${cites}` : route.query.q ? "Search" : "Rules";
  return [heading(title), await filtered(route, controls, (values) => searchResults({ ...values, cites }))];
}
