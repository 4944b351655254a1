// Source text, with what each line became in its margin.

/** The browser lays out only the blocks that are on screen. */
const BLOCK_LINES = 200;
const CONTEXT_LINES = 3;
const LINE_KINDS = {
  captured: "a requirement",
  condition: "a condition of the rules inside",
  definition: "relied on by a rule",
  copied: "copies a member in",
  plumbing: "plumbing",
  unreachable: "unreachable",
  unaccounted: "not accounted for",
};

/** Stretches of lines, each with what it became, its words and where it leads. */
function marksOf(file, { rules, ledger, cited, marks: others }) {
  const marks = [];
  for (const { start, end, disposition, reason } of ledger.filter((entry) => entry.disposition !== "captured")) {
    marks.push({ start, end, kind: disposition, text: reason || LINE_KINDS[disposition] });
  }
  for (const { start, end } of ledger.filter((entry) => entry.isDecision && entry.disposition === "captured")) {
    marks.push({ start, end, kind: "condition", text: LINE_KINDS.condition });
  }
  for (const [start, end, { copies, gap }] of others) {
    const href = gap ? address("gaps") : estate.byPath.has(copies) && address("source", copies);
    const text = gap ?? `copies ${href ? fileName(copies) : `${copies}, which is not among the files`}`;
    marks.push({ start, end, kind: gap ? "unaccounted" : "copied", text, href, isRemark: Boolean(gap) });
  }
  for (const [[start, end, role], [total, id]] of cited) {
    const kind = role === "business" ? "captured" : role;
    const text = `${role === "definition" ? "relied on by" : "copied into"} ${count(total, "rule")}`;
    const href = total === 1 ? address("rule", id) : address("search", "", { cites: `${file.path}:${start}` });
    marks.push({ start, end, kind, text, href });
  }
  const reliedOn = [];
  for (const rule of rules) {
    const [own, ...rest] = rule.evidence.map((lines) => lines.path === file.path && lines);
    const kind = isBusinessRule(rule) ? "captured" : rule.verdict === "entailed" ? "plumbing" : "unaccounted";
    const text =
      kind === "plumbing" ? rule.reason || "plumbing" : (splitStatement(rule.statement)?.[1] ?? rule.statement);
    if (own) marks.push({ ...own, kind, text, href: address("rule", rule.id), title: `${rule.id}: ${rule.statement}` });
    if (kind === "captured") reliedOn.push(...rest.filter(Boolean).map((lines) => ({ ...lines, id: rule.id })));
  }
  for (const [{ start, end, id }, ...others] of groupBy(reliedOn, (lines) => `${lines.start} ${lines.end}`).values()) {
    const href = others.length ? address("search", "", { cites: `${file.path}:${start}` }) : address("rule", id);
    marks.push({ start, end, kind: "definition", text: `relied on by ${count(others.length + 1, "rule")}`, href });
  }
  return marks;
}

/** For each line, the innermost mark that holds it, and the marks whose words stand beside it. */
function margins(marks) {
  const closeness = { captured: -0.5, condition: 0.5 };
  const isBackground = (mark) => mark.kind === "definition" || mark.isRemark;
  const rank = (mark) => (isBackground(mark) ? Infinity : mark.end - mark.start + (closeness[mark.kind] ?? 0));
  const owners = [];
  for (const mark of marks.toSorted((left, right) => rank(right) - rank(left) || 0)) {
    for (let line = mark.start; line <= mark.end; line++) owners[line] = mark;
  }
  const labels = [];
  for (const mark of marks) {
    let line = mark.start;
    while (line <= mark.end && owners[line] !== mark) line++;
    if (line <= mark.end || ["captured", "copied"].includes(mark.kind) || mark.isRemark)
      (labels[line > mark.end ? mark.start : line] ??= []).push(mark);
  }
  return { owners, labels };
}

const markLabel = ({ href, title, text, kind }) =>
  h(`${href ? "a" : "span"}.${kind}`, { href, title: title ?? text }, text);

async function sourceView({ name, query }) {
  // A member of a library or of a job is shown in the file that holds it, with the marks of all its members.
  const file = fileAt(name.split("//")[0]);
  const parts = [file, ...estate.files.filter(({ path }) => path.startsWith(`${file.path}//`))];
  const [lines, ...details] = await Promise.all([linesOf(file), ...parts.map(detailsOf)]);
  const marks = details.flatMap((part) => marksOf(file, part));
  const memberStart = name !== file.path && details[parts.indexOf(fileAt(name))].ledger[0]?.start;
  const [start, end = start] = (query.lines ?? `${memberStart || 0}`).split("-").map(Number);
  const trail = [
    subsystemLink(file.subsystem),
    file.role ? fileLink(file.path) : link(address("files"), "Source files"),
  ];
  return [
    heading(file.path, ...trail),
    colourKey([...Object.entries(LINE_KINDS), ["nothing", "nothing"]]),
    lines ? listing(file, lines, margins(marks), [start, end]) : marksTable(marks),
  ];
}

function listing(file, lines, { owners, labels }, [start, end]) {
  const wrappedLabel = (mark, line) => {
    let room = 1;
    while (owners[line + room] === mark && !labels[line + room] && (line + room - 1) % BLOCK_LINES) room++;
    const label = markLabel(mark);
    label.classList.add("wrapped");
    label.style.webkitLineClamp = room;
    return label;
  };
  const row = (text, line) => {
    const href = address("source", file.path, { lines: line });
    return h(
      `div.line.${owners[line]?.kind ?? "nothing"}${line >= start && line <= end ? ".chosen" : ""}`,
      { id: line === start && "target", "data-line": line },
      h("span.margin", labels[line]?.length === 1 ? wrappedLabel(labels[line][0], line) : labels[line]?.map(markLabel)),
      h("a.number", { href, tabindex: -1 }, `${line}`),
      h("code", text),
    );
  };
  const blocks = [];
  for (let first = 0; first < lines.length; first += BLOCK_LINES) {
    const rows = lines.slice(first, first + BLOCK_LINES).map((text, index) => row(text, first + index + 1));
    const isNear = Math.abs(first - start) <= 2 * BLOCK_LINES || rows.length < BLOCK_LINES;
    blocks.push(h(isNear ? "div" : "div.block", rows));
  }
  return h("div.listing", { tabindex: 0 }, h("div.sheet", blocks));
}

function marksTable(marks) {
  const inOrder = marks.toSorted((left, right) => left.start - right.start);
  const cells = (mark) => [lineRange(mark.start, mark.end), LINE_KINDS[mark.kind], markLabel(mark)];
  return [note("This report was made without source text."), table(["Lines", "Became", "What"], inOrder, cells)];
}

/** Some stretches of one file, highlighted, with `context` lines around each. */
async function excerpt(stretches, context) {
  const { path } = stretches[0];
  const lines = estate.byPath.has(path) && (await linesOf(fileAt(path)));
  const places = some(
    stretches.map(({ start, end }) => placeLink(path, start, end)),
    4,
  );
  if (!lines) return h("div.excerpt", h("p", places));
  const shown = new Map();
  for (const { start, end } of stretches) {
    for (let line = Math.max(1, start - context); line <= Math.min(lines.length, end + context); line++) {
      shown.set(line, shown.get(line) || (line >= start && line <= end));
    }
  }
  const rows = [...shown]
    .sort(([left], [right]) => left - right)
    .map(([line, isChosen], index, all) => {
      const follows = index === 0 || all[index - 1][0] === line - 1;
      const tag = `div.line${isChosen && context ? ".chosen" : ""}${follows ? "" : ".after-gap"}`;
      return h(tag, { "data-line": line }, h("span.number", `${line}`), h("code", lines[line - 1]));
    });
  return h("div.excerpt", h("p", places), h("div.listing", { tabindex: 0 }, h("div.sheet", rows)));
}

async function filesView(route) {
  const results = ({ q }) => {
    const files = estate.files.filter((file) => hasTerms(searchTerms(q), file.path, file.language));
    const cells = (file) => [
      link(address("source", file.path), file.path),
      file.language,
      number(file.lines),
      number(file.rules),
    ];
    return table(["File", "Language", "Lines:", "Rules:"], files, cells);
  };
  return [heading("Source files"), await filtered(route, [["q", "Path or language"]], results)];
}
