// Elements, links and words. Text only ever enters the page as a text node, so it is never markup.

const PAGE_ROWS = 100;

/** `tag` may end in classes, as in "p.note". Attributes are optional; those that start with "on" are handlers. */
function h(tag, ...content) {
  const [name, ...classes] = tag.split(".");
  const element = name.startsWith("svg:")
    ? document.createElementNS("http://www.w3.org/2000/svg", name.slice(4))
    : document.createElement(name);
  if (classes.length) element.classList.add(...classes);
  const attributes = content[0]?.constructor === Object ? content.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value !== undefined && value !== false) element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, content);
}

/** Replaces the children. What is false, 0 or absent is left out, so that `count && h(...)` works. */
function fill(element, ...content) {
  element.replaceChildren();
  for (const child of content.flat(Infinity)) if (child) element.append(child);
  return element;
}

function address(view, name = "", query = {}) {
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value)).toString();
  const path = name && `/${name.split("/").map(encodeURIComponent).join("/")}`;
  return `#/${view}${path}${search && `?${search}`}`;
}

const link = (href, ...content) => h("a", { href }, content);
const button = (text, onclick, more = {}) => h("button", { type: "button", onclick, ...more }, text);
const number = (value) => value.toLocaleString("en");
const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const spaced = (name) => name.replaceAll("_", " ");
const fileName = (path) => path.slice(path.lastIndexOf("/") + 1);
const lineRange = (start, end) => (end > start ? `${start}-${end}` : `${start}`);
const note = (...content) => h("p.note", content);
const badge = (kind, text = spaced(kind)) => h(`span.badge.${kind}`, text);
const joined = (items, separator = ", ") => items.flatMap((item, index) => (index ? [separator, item] : [item]));
const sum = (values) => values.reduce((total, value) => total + value, 0);
const searchTerms = (text) => text.toLowerCase().split(/\s+/).filter(Boolean);

function hasTerms(terms, ...texts) {
  const text = texts.join(" ").toLowerCase();
  return terms.every((term) => text.includes(term));
}

/** Rounded down, so that "100%" means all. */
const percent = (part, whole) => `${whole ? Math.floor((1000 * part) / whole) / 10 : 100}%`;

function groupBy(items, key) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(key(item))) groups.set(key(item), []);
    groups.get(key(item)).push(item);
  }
  return groups;
}

/** The first few, and a button for the rest. */
function some(items, most = 8, separator = ", ") {
  const list = h("span", joined(items.slice(0, most), separator));
  const showAll = () => fill(list, joined(items, separator));
  if (items.length > most)
    list.append(" ", button(`and ${number(items.length - most)} more`, showAll, { class: "quiet" }));
  return list;
}

/** A list of names and values, without those that have no value. */
function facts(...pairs) {
  const present = pairs.filter(([, value]) => value && value.length !== 0);
  return h(
    "dl.facts",
    present.map(([name, value]) => [h("dt", name), h("dd", value)]),
  );
}

function heading(title, ...trail) {
  const crumbs = trail.filter(Boolean);
  return [crumbs.length && h("p.trail", joined(crumbs, " › ")), h("h1", { tabindex: -1 }, title)];
}

const section = (title, ...content) => h("section", h("h2", title), content);

/** Puts items into `list` a page at a time, and returns the button that shows more. */
function paged(list, items, render, first = PAGE_ROWS) {
  let shown = 0;
  const more = button("", () => showPage()?.querySelector("a")?.focus(), { class: "more" });
  const showPage = () => {
    const page = items.slice(shown, shown ? shown + Math.max(PAGE_ROWS, shown) : first).map(render);
    list.append(...page);
    shown += page.length;
    more.textContent = `Show more (${number(items.length - shown)} left)`;
    more.hidden = shown === items.length;
    return page[0];
  };
  showPage();
  return more;
}

/** A heading that ends in a colon is set to the right. */
function table(headings, items, cells, first = PAGE_ROWS) {
  const side = (index) => (headings[index].endsWith(":") ? ".right" : "");
  const head = headings.map((text, index) => h(`th${side(index)}`, { scope: "col" }, text.replace(/:$/, "")));
  const body = h("tbody");
  const row = (item) =>
    h(
      "tr",
      cells(item).map((cell, index) => h(`td${side(index)}`, cell)),
    );
  const more = paged(body, items, row, first);
  return [h("div.scrolls", { tabindex: 0 }, h("table", h("thead", h("tr", head)), body)), more];
}

/**
 * Controls that are kept in the address, and the results that follow them. A control is [key, label] for text,
 * or [key, label, choices]. `results` takes their values.
 */
async function filtered(route, controls, results) {
  const values = Object.fromEntries(
    controls.map(([key, , choices]) => [key, route.query[key] ?? choices?.[0][0] ?? ""]),
  );
  const output = h("div.results", await results({ ...values }));
  let turn = 0;
  const change = async (key, value) => {
    values[key] = value;
    history.replaceState(history.state, "", address(route.view, route.name, { ...route.query, ...values }));
    const mine = ++turn;
    output.setAttribute("aria-busy", "true");
    const content = await Promise.resolve(results({ ...values })).catch(failure);
    if (mine === turn) fill(output, content).removeAttribute("aria-busy");
  };
  const control = ([key, label, choices]) => {
    const oninput = (event) => change(key, event.target.value);
    const option = ([value, text]) => h("option", { value, selected: value === values[key] }, text);
    const input = choices
      ? h("select", { name: key, oninput }, choices.map(option))
      : h("input", { type: "search", name: key, value: values[key], oninput });
    return h("label", h("span", label), input);
  };
  return [h("div.filters", controls.map(control)), output];
}

const failure = (error) => h("p.warning", { role: "alert" }, error.message);
