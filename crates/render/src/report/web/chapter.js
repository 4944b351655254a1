// A function's chapter, as the document tells it. `chapters.rs` writes its tree.

const RULE_ID = /([^\s(]+-[0-9a-f]{4,16})(?![\w-])/;

const NAMES = /("[^"]*"|(?<![\w.'-])[A-Z][A-Z0-9_$#@]{2,}(?:[.-][A-Z0-9_$#@]+)*(?![\w']))/;

const textOf = (node) => (typeof node === "string" ? node : node[1].map(textOf).join(""));

const isTitle = ([tag, inner]) => tag === "p" && inner.length === 1 && inner[0][0] === "b";

/** The titles of its steps and choices, in lower case. */
const stepsOfChapter = (nodes) => nodes.filter((node) => isTitle(node) || node[0] === "h2").map((node) => textOf(node).toLowerCase());

/** What stands under a heading, up to the next. */
function partOfChapter(nodes, title) {
  const isHeading = (node) => node[0] === "h2";
  const start = nodes.findIndex((node) => isHeading(node) && textOf(node) === title);
  const end = nodes.findIndex((node, at) => at > start && isHeading(node));
  return start >= 0 && nodes.slice(start + 1, end < 0 ? undefined : end);
}

/**
 * An id becomes a short link that shows the rule's review, so that the words stay in front. The names of `stores` lead to
 * their pages, and a quoted title to that one of the `steps` of the `whole` function. `at` is the step to go to.
 */
function chapter(nodes, { rules, stores, steps, whole, at }) {
  const named = (text, place) => {
    if (place % 2 === 0) return emphasised(text);
    const step = text.slice(1, -1).toLowerCase();
    if (text.startsWith('"') && steps.includes(step)) return link(address("function", whole.id, { at: step }), text);
    return stores.includes(text) ? link(address("store", text), text) : emphasised(text);
  };
  const words = (text) => text.split(NAMES).map(named);
  const stem = (id) => id.slice(0, id.lastIndexOf("-") + 5);
  const byStem = groupBy(rules, (rule) => stem(rule.id));
  const reference = (id) => {
    const rule = byStem.get(stem(id))?.find((other) => other.id.startsWith(id));
    if (!rule) return id;
    const status = () => statusOf(rule) !== "unreviewed" && [" ", badge(statusOf(rule))];
    const title = `${rule.id}: ${rule.statement}`;
    return [h("a.cite", { href: address("rule", rule.id), title, "aria-label": rule.id }, "rule"), live("span", status)];
  };
  const element = (node) => {
    if (typeof node === "string") return node.split(RULE_ID).map((text, place) => (place % 2 ? reference(text) : words(text)));
    const [tag, inner, href] = node;
    if (href?.startsWith("#/source/")) return h("a.place", { href }, textOf(node));
    if (tag === "table") return h("div.scrolls", { tabindex: 0 }, h("table", inner.map(element)));
    if (href) return link(href, textOf(node));
    if (!isTitle(node) && tag !== "h2") return h(tag, inner.map(element));
    return h(tag === "h2" ? tag : "h3", { id: textOf(node).toLowerCase() === at && "target" }, textOf(node));
  };
  return h("div.chapter", nodes.map(element));
}
