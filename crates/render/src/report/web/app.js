// Which view the address asks for, and the frame around it.

/** Each view, and the entry of the menu that it belongs to. */
const VIEWS = new Map([
  ["", [overviewView, ""]],
  ["subsystem", [subsystemView, ""]],
  ["functions", [functionsView, "functions"]],
  ["function", [functionView, "functions"]],
  ["search", [searchView, "search"]],
  ["rule", [ruleView, "search"]],
  ["programs", [programsView, "programs"]],
  ["program", [programView, "programs"]],
  ["entries", [entriesView, "entries"]],
  ["entry", [entryView, "entries"]],
  ["files", [filesView, "files"]],
  ["source", [sourceView, "files"]],
  ["tables", [tablesView, "tables"]],
  ["table", [tableView, "tables"]],
  ["dictionary", [dictionaryView, "dictionary"]],
  ["field", [fieldView, "dictionary"]],
  ["stores", [storesView, "stores"]],
  ["store", [storeView, "stores"]],
  ["crud", [crudView, "crud"]],
  ["gaps", [gapsView, "gaps"]],
  ["changes", [changesView, "changes"]],
  ["review", [reviewView, "review"]],
]);
const THEMES = ["system", "light", "dark"];

const main = document.querySelector("main");
const searchBox = document.querySelector("#search input");
let turn = 0;
let shown;

function currentRoute() {
  const [, view = "", name = "", search = ""] = location.hash.match(/^#\/([^/?]*)\/?([^?]*)\??(.*)$/s) ?? [];
  const query = Object.fromEntries(new URLSearchParams(search));
  return { view, name: decodeURIComponent(name), query, refresh: (focus) => show({ keepsPlace: true, focus }) };
}

async function render() {
  try {
    const route = currentRoute();
    if (!VIEWS.has(route.view)) throw new Error("The report has no such view.");
    const [view, menuEntry] = VIEWS.get(route.view);
    return [await view(route), menuEntry];
  } catch (error) {
    return [[heading("Not in this report"), failure(error), h("p", link(address(""), "Go to the overview"))]];
  }
}

async function show({ keepsPlace = false, focus = "h1" } = {}) {
  const mine = ++turn;
  if (shown) keepVisit(shown, main);
  const kept = !keepsPlace && keptVisit(location.hash.split(/[/?]/)[1]);
  main.setAttribute("aria-busy", "true");
  const [content, menuEntry] = kept ? [kept.elements.content, kept.menuEntry] : await render();
  if (mine !== turn) return;
  fill(main, content).removeAttribute("aria-busy");
  if (!history.state) history.replaceState(`${Date.now()} ${mine}`, "");
  shown = { mark: history.state, menuEntry };
  document.title = [...new Set([main.querySelector("h1").textContent, estate.title])].join(" · ");
  for (const entry of document.querySelectorAll("nav a")) {
    entry.ariaCurrent = menuEntry !== undefined && entry.hash === address(menuEntry) ? "page" : null;
  }
  if (kept) {
    if (kept.drafts !== draftsMark()) redrawLive(main);
    return returnTo(kept, main);
  }
  const target = !keepsPlace && document.getElementById("target");
  if (visits.has(shown.mark)) scrollTo(0, visits.get(shown.mark).scrolled);
  else if (target) target.scrollIntoView();
  else scrollTo(0, 0);
  if (target) target.tabIndex = -1;
  (target || main.querySelector(focus))?.focus({ preventScroll: true });
}

function fillMenu() {
  const { totals, counts } = estate;
  const entries = [
    ["", "Overview"],
    ["functions", "Functions", estate.functions.total],
    ["search", "Rules", totals.rules],
    ["programs", "Programs", totals.programs],
    ["entries", "Entry points", counts.entry_points],
    ["files", "Source files", totals.files],
    ["tables", "Tables", counts.tables],
    ["dictionary", "Dictionary", counts.dictionary],
    ["stores", "Stores", counts.stores],
    ["crud", "CRUD matrix"],
    ["gaps", "Gaps", missingTotal()],
    ["changes", "Changes"],
    ["review", "Review"],
  ];
  const entry = ([view, title, total]) => link(address(view), title, total && h("span.muted", " ", number(total)));
  fill(document.querySelector("nav"), entries.map(entry));
}

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  const next = THEMES[(THEMES.indexOf(theme) + 1) % THEMES.length];
  const onclick = () => {
    stored("theme", next);
    setTheme(next);
  };
  Object.assign(document.getElementById("theme"), { textContent: `Theme: ${theme}`, onclick });
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, textarea, select")) return;
  const action = {
    "/": () => searchBox.focus(),
    j: () => main.querySelector("[rel=next]")?.click(),
    k: () => main.querySelector("[rel=prev]")?.click(),
  }[event.key];
  if (!action) return;
  event.preventDefault();
  action();
}

function onSearch(event) {
  event.preventDefault();
  location.hash = address("search", "", { q: searchBox.value.trim() });
  searchBox.value = "";
}

async function start() {
  history.scrollRestoration = "manual";
  setTheme(stored("theme") ?? THEMES[0]);
  await Promise.all([openEstate(), openReviews()]);
  fillMenu();
  addEventListener("hashchange", () => show());
  addEventListener("keydown", onKey);
  document.getElementById("search").addEventListener("submit", onSearch);
  document.getElementById("skip").addEventListener("click", () => main.querySelector("h1").focus());
  await show();
}

start().catch((error) => fill(main, failure(error)));
