// Search and filters over all the rules. It loads only the shards that can hold a match, and stops when it has enough.

const RESULTS_PAGE = 50;
/** After this long, what has been found is shown, and counting stops once the page is full. */
const PATIENCE_MILLISECONDS = 250;
const SHARDS_AHEAD = 16;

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

/** The tests of a search, from the cheapest to the exact one. */
function criteria({ q, class: kind, verdict, status, cites }) {
  const terms = searchTerms(q);
  const [, path, line] = cites?.match(/^(.*):(\d+)$/s) ?? [];
  const decided = [...reviews.standings.values(), ...reviews.drafts];
  const reviewed = status && status !== "unreviewed" && new Set(decided.map((entry) => entry.file_path));
  const hasVerdict = (rule) =>
    !verdict || (verdict === "failed" ? rule.verdict !== "entailed" : rule.verdict === verdict);
  const inFile = (file) => {
    const entailed = (kind !== "plumbing" && file.rules) + (kind !== "business" && file.plumbingRules);
    const possible = (verdict !== "entailed" && file.unsupported) + ((!verdict || verdict === "entailed") && entailed);
    return possible > 0 && (!reviewed || reviewed.has(file.path));
  };
  const inShard = (shard) => !terms.length || mayHold(shard, terms);
  const matches = (rule) =>
    (kind === "all" || rule.kind === kind) &&
    hasVerdict(rule) &&
    (!status || statusOf(rule) === status) &&
    (!path || rule.evidence.some((lines) => lines.path === path && lines.start === Number(line))) &&
    hasTerms(
      terms,
      rule.id,
      rule.statement,
      rule.title,
      rule.symbol,
      rule.program,
      rule.file.path,
      ...rule.preconditions,
    );
  return { inFile, inShard, matches };
}

/** Yields the matches of one shard after another. */
async function* matching({ inFile, inShard, matches }) {
  const shards = estate.shards.filter((shard) => shard.files.some(inFile));
  for (let first = 0; first < shards.length; first += SHARDS_AHEAD) {
    const batch = shards.slice(first, first + SHARDS_AHEAD);
    const holds = await Promise.all(batch.map(inShard));
    const candidates = batch.filter((_, index) => holds[index]);
    for (const [index, shard] of candidates.entries()) {
      if (candidates[index + 1]) load(candidates[index + 1].rules).catch(() => {});
      const details = await Promise.all(shard.files.filter(inFile).map(detailsOf));
      yield details.flatMap(({ rules }) => rules.filter(matches));
    }
  }
}

async function searchResults(values, isCurrent) {
  const source = matching(criteria(values));
  const [total, list] = [h("p.note", { role: "status" }), h("div")];
  let [found, isDone] = [[], false];
  const result = (rule) => {
    const place = h("p.trail", fileLink(rule.file.path), ` › ${capitalised(rule.title || rule.symbol)}`);
    return h("div.result", place, ruleItem(rule, givenInBrief(rule.preconditions)));
  };
  const draw = (wanted) => {
    list.append(...found.slice(list.childElementCount, wanted).map(result));
    total.textContent = `${isDone ? "" : "At least "}${count(found.length, "rule")}`;
    more.hidden = found.length <= wanted;
  };
  /** Resolves when there is something to show. Matches that lie far apart go on arriving after that. */
  const showPage = (resolve, reject) => {
    const [shown, started] = [list.childElementCount, performance.now()];
    const wanted = shown + Math.max(RESULTS_PAGE, shown);
    const isLate = () => performance.now() - started > PATIENCE_MILLISECONDS;
    const search = async () => {
      while (!isDone && isCurrent() && (found.length <= wanted || !isLate())) {
        const { done, value = [] } = await source.next();
        [found, isDone] = [found.concat(value), done];
        if (isLate() && found.length > shown) resolve(draw(wanted));
      }
      draw(wanted);
    };
    search().then(resolve, reject);
  };
  const showMore = async () => {
    const shown = list.childElementCount;
    await new Promise(showPage);
    list.children[shown]?.querySelector("a")?.focus();
  };
  const more = button("Show more", showMore, { class: "more" });
  await new Promise(showPage);
  const elsewhere =
    values.q &&
    note(
      "Look for it among ",
      joined(
        ["programs", "dictionary"].map((view) => {
          return link(address(view, "", { q: values.q }), `the ${view}`);
        }),
        " or in ",
      ),
      ".",
    );
  return [total, list, more, elsewhere];
}

async function searchView(route) {
  const { cites } = route.query;
  const statuses = [["", "Any"], ...STATUSES.map((status) => [status, capitalised(spaced(status))])];
  const controls = [
    ["q", "Words, a number or an id"],
    ["class", "Class", cites ? CLASSES.toReversed() : CLASSES],
    ["verdict", "Verdict", VERDICTS],
    ["status", "Review", statuses],
  ];
  let latest;
  const results = (values) => {
    latest = values;
    return searchResults({ ...values, cites }, () => latest === values);
  };
  return [heading(cites ? `Rules that cite ${cites}` : "Rules"), await filtered(route, controls, results)];
}
