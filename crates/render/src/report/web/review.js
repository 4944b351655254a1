// Decisions on requirements. Those made in the page are drafts, until their file is saved and imported.

const STATUSES = ["unreviewed", "accepted", "reworded", "rejected", "needs_another_look", "disputed"];
const STATUS_AFTER = { accept: "accepted", reject: "rejected", reword: "reworded", reopen: "unreviewed" };
const SAVED_FILE = "decisions.jsonl";

const reviews = { standings: new Map(), drafts: [], draftsById: new Map(), isStored: true };

/** The browser may refuse storage; the page then works on without it. */
function stored(key, value) {
  try {
    if (value !== undefined) localStorage.setItem(`shallflow ${key}`, JSON.stringify(value));
    return JSON.parse(localStorage.getItem(`shallflow ${key}`));
  } catch {
    reviews.isStored = false;
    return undefined;
  }
}

const draftsKey = () => `drafts ${location.pathname}`;
const entryKey = (entry) => `${entry.id} ${entry.at}`;

async function openReviews() {
  const { standings, fault } = await load("reviews", "");
  Object.assign(reviews, { fault, standings: new Map(standings.map((standing) => [standing.id, standing])) });
  const imported = new Set(standings.flatMap(({ history }) => history.map(entryKey)));
  changeDrafts((drafts) => drafts.filter((draft) => !imported.has(entryKey(draft))));
  addEventListener("storage", () => showDrafts(stored(draftsKey()) ?? []));
  addEventListener("beforeunload", (event) => !reviews.isStored && reviews.drafts.length && event.preventDefault());
}

/** Starts from what is stored, since another tab may have added to it. */
function changeDrafts(change) {
  const drafts = change((reviews.isStored && stored(draftsKey())) || reviews.drafts);
  stored(draftsKey(), drafts);
  showDrafts(drafts);
}

function showDrafts(drafts) {
  Object.assign(reviews, { drafts, draftsById: groupBy(drafts, (draft) => draft.id) });
  const bar = document.getElementById("drafts");
  bar.hidden = !drafts.length;
  const total = link(address("review"), `${count(drafts.length, "decision")} made here`);
  fill(bar, h("span", total, " and not yet imported."), button("Save to a file", saveDrafts, { class: "primary" }));
}

function saveDrafts() {
  const lines = [{ format: "shallflow-review", format_version: 1 }, ...reviews.drafts];
  const file = new Blob(lines.map((line) => `${JSON.stringify(line)}\n`));
  h("a", { href: URL.createObjectURL(file), download: SAVED_FILE }).click();
}

const historyOf = (id) => [...(reviews.standings.get(id)?.history ?? []), ...(reviews.draftsById.get(id) ?? [])];
const lastDecision = (entries) => entries?.findLast((entry) => entry.action !== "comment");

/** As in `sameness.rs`. A draft from an earlier report holds no meaning. */
function isOnThisMeaning({ meaning, preconditions }, rule) {
  const hasItsConditions = `${preconditions.toSorted()}` === `${rule.preconditions.toSorted()}`;
  if (!meaning || !rule.meaning) return hasItsConditions;
  return meaning.logic === rule.meaning.logic || (meaning.values === rule.meaning.values && hasItsConditions);
}

function statusOf(rule) {
  const draft = lastDecision(reviews.draftsById.get(rule.id));
  if (!draft) return reviews.standings.get(rule.id)?.status ?? "unreviewed";
  const isCurrent = draft.action === "reopen" || isOnThisMeaning(draft, rule);
  return isCurrent ? STATUS_AFTER[draft.action] : "needs_another_look";
}

/** The reviewer's words for a rule, while they hold. */
const rewording = (rule) => statusOf(rule) === "reworded" && lastDecision(historyOf(rule.id)).wording;

function draftOf(rule, decision) {
  // A colleague's clock may be ahead, and the later decision must still win.
  const at = new Date(Math.max(Date.now(), Date.parse(historyOf(rule.id).at(-1)?.at) + 1 || 0)).toISOString();
  const { id, statement, preconditions, meaning, program, symbol } = rule;
  const seen = historyOf(id).at(-1)?.at ?? "";
  return { id, at, ...decision, statement, preconditions, meaning, file_path: rule.file.path, program, symbol, seen };
}

function decide(rules, decision) {
  changeDrafts((drafts) => [...drafts, ...rules.map((rule) => draftOf(rule, decision))]);
}

function reviewPanel(rule, onChange) {
  const comment = h("textarea", { name: "comment", rows: 2 });
  const wording = h("textarea", { name: "wording", rows: 4 }, rewording(rule) || rule.statement);
  const by = h("input", { name: "by", value: stored("reviewer") ?? "", autocomplete: "name" });
  const wordingField = h("label", { hidden: true }, h("span", "New wording; press Reword again to record it"), wording);
  const act = (pressed) => () => {
    // To accept a rule whose words were changed is to accept those words.
    const isRetyped = !wordingField.hidden && ![rule.statement, ""].includes(wording.value.trim());
    const action = pressed === "accept" && isRetyped ? "reword" : pressed;
    const needed = { reword: wording, comment }[action];
    if (needed && (needed.parentElement.hidden || !needed.value.trim())) {
      needed.parentElement.hidden = false;
      return needed.focus();
    }
    stored("reviewer", by.value.trim());
    const proposal = isRetyped && action !== "reword" && `Proposed wording: ${wording.value.trim()}`;
    const remarks = [comment.value.trim(), proposal].filter(Boolean).join("\n");
    const words = { wording: action === "reword" ? wording.value.trim() : "", comment: remarks };
    decide([rule], { action, ...words, by: by.value.trim() });
    onChange(action);
  };
  const status = statusOf(rule);
  const actions = ["accept", "reject", "reword", "comment", status !== "unreviewed" && "reopen"].filter(Boolean);
  const changed = status === "needs_another_look" && reviews.standings.get(rule.id)?.comparison;
  return section(
    ["Review ", badge(status)],
    changed && sideBySide(changed, "When it was decided on", "Now"),
    historyList(historyOf(rule.id)),
    h(
      "div.decide",
      wordingField,
      h("div.fields", h("label", h("span", "Comment"), comment), h("label", h("span", "Your name"), by)),
      h(
        "div.actions",
        actions.map((action) => button(capitalised(action), act(action), { name: action })),
      ),
    ),
  );
}

function historyList(entries) {
  const item = ({ action, by, at, wording, comment }) => {
    const verb = action === "reopen" ? "reopened" : (STATUS_AFTER[action] ?? "comment");
    const said = `${capitalised(verb)}${by ? ` by ${by}` : ""} on ${at.slice(0, 10)}`;
    return h("li", h("span.muted", said), wording && h("p", h("b", wording)), comment && h("p", comment));
  };
  return entries.length && h("ul.history", entries.map(item));
}

/** Each piece holds the old words and the new. Preconditions are shown when they differ. */
function sideBySide([statement, preconditions], ...titles) {
  const differ = preconditions.some(([old, now]) => old !== now);
  const words = (pieces, side) =>
    pieces.map((piece) => (piece[0] === piece[1] ? piece[0] : piece[side] && h(side ? "ins" : "del", piece[side])));
  const column = (title, side) => {
    const given = differ && [h("p.label", "Provided that"), h("p.lines", words(preconditions, side))];
    return h("div", h("p.label", title), h("p", words(statement, side)), given);
  };
  return h("div.comparison", titles.map(column));
}

async function reviewView(route) {
  const standings = groupBy(reviews.standings.values(), (standing) => standing.status);
  const card = ({ id, status, history, comparison }) => {
    const rule = comparison
      ? sideBySide(comparison, "When it was decided on", "Now")
      : sentence(history.at(-1).statement);
    return h("li.card", h("p", status === "gone" ? h("span.id", id) : ruleLink(id)), rule, historyList(history));
  };
  const group = (status, title) => {
    const list = h("ul.cards");
    const members = standings.get(status) ?? [];
    return members.length && section(`${title} (${number(members.length)})`, list, paged(list, members, card));
  };
  return [
    heading("Review"),
    reviews.fault && h("p.warning", `The decisions could not be read. ${reviews.fault}`),
    note(
      "Open a rule to accept, reject, reword or comment on it. Then save your decisions to a file, and record them with ",
      h("code", `shallflow review DIR import ${SAVED_FILE}`),
      ". ",
      link(address("search", "", { status: "unreviewed" }), "Show the unreviewed rules"),
      ".",
    ),
    reviews.drafts.length && section("Made here, not yet imported", draftsTable(route)),
    reviews.standings.size && (await progress()),
    group("disputed", "Disputed: decide again to settle"),
    group("needs_another_look", "Changed since the decision"),
    group("rejected", "Rejected"),
    group("reworded", "Reworded"),
    group("accepted", "Accepted"),
    group("unreviewed", "Commented on or reopened"),
    group("gone", "No longer in the code"),
  ];
}

const SETTLED = ["accepted", "reworded", "rejected"];
const isSettled = (id) => SETTLED.includes(reviews.standings.get(id)?.status);

/** How far the recorded decisions have come, by function and by reviewer. */
async function progress() {
  const functions = (await Promise.all(estate.functions.runs.map((run) => load(run)))).flat();
  const wholes = functions.filter((one) => !one.part_of && one.requirements.length);
  const settled = (one) => one.requirements.filter(isSettled).length;
  const ofFunction = (one) => [functionLink(one), number(settled(one)), number(one.requirements.length)];
  const signed = [...reviews.standings.values()].flatMap(({ reviewers, status }) =>
    reviewers.map((by) => ({ by, status })),
  );
  const statuses = [...SETTLED, "disputed", "needs_another_look"];
  const ofReviewer = ([by, own]) => [
    by,
    ...statuses.map((wanted) => number(own.filter(({ status }) => status === wanted).length)),
  ];
  const headings = ["Reviewer", ...statuses.map((status) => `${capitalised(spaced(status))}:`)];
  return [
    section("By function", table(["Function", "Decided:", "Rules:"], wholes, ofFunction, FIRST_FUNCTIONS)),
    signed.length && section("By reviewer", table(headings, [...groupBy(signed, ({ by }) => by)], ofReviewer)),
  ];
}

function decidedShare(rules) {
  const decided = rules.filter((rule) => SETTLED.includes(statusOf(rule))).length;
  return `${number(decided)} of ${count(rules.length, "rule")} decided`;
}

/** Signs a function as a whole. Decisions that were made one by one stay. */
function functionReview(rules) {
  const open = rules.filter((rule) => statusOf(rule) === "unreviewed");
  const by = h("input", { name: "by", value: stored("reviewer") ?? "", autocomplete: "name" });
  const accept = () => {
    stored("reviewer", by.value.trim());
    decide(open, { action: "accept", by: by.value.trim() });
    redrawLive(document);
  };
  return section(
    "Review",
    note(`${decidedShare(rules)}.`),
    open.length &&
      h(
        "div.decide",
        h("div.fields", h("label", h("span", "Your name"), by)),
        h("div.actions", button(`Accept the ${count(open.length, "unreviewed rule")}`, accept)),
      ),
  );
}

function draftsTable(route) {
  const discard = (draft) => {
    changeDrafts((drafts) => drafts.filter((other) => entryKey(other) !== entryKey(draft)));
    route.refresh();
  };
  return table(["Rule", "Decision", "Undo"], reviews.drafts, (draft) => [
    [ruleLink(draft.id), sentence(draft.statement)],
    historyList([draft]),
    button("Discard", () => discard(draft)),
  ]);
}

async function changesView() {
  const changes = await load("changes", "");
  if (!changes)
    return [heading("Changes"), note("This is the first run into this folder, so there is nothing to compare.")];
  const group = (title, items, card) => {
    const list = h("ul.cards");
    return (
      items.length &&
      section(
        title,
        list,
        paged(list, items, (item) => h("li.card", card(item))),
      )
    );
  };
  const about = (id, place) => h("p", id, " ", h("span.place", place));
  const stated = (rule) => [sentence(rule.statement), givenInBrief(rule.preconditions)];
  return [
    heading("Changes"),
    h("p.lede", `Since the last run: ${changes.summary}.`),
    changes.is_cut && note("The lists are cut short. requirements-diff.md holds all of them."),
    group("Changed", changes.changed, (rule) => [
      about(ruleLink(rule.id), rule.place),
      sideBySide(rule.comparison, "Was", "Now"),
    ]),
    group("Added", changes.added, (rule) => [about(ruleLink(rule.id), rule.place), stated(rule)]),
    group("Removed", changes.removed, (rule) => [about(h("span.id", rule.id), rule.place), stated(rule)]),
  ];
}
