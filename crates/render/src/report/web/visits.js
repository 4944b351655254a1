// Going back returns to the place that was left: the same elements, opened and scrolled as they were.

/** The elements of older visits are dropped, and their views drawn again. */
const KEPT_VISITS = 20;
/** These are drawn again once a decision has been made. In the others, only what is `live` is. */
const VIEWS_OF_DECISIONS = ["rule", "review"];

/** By the mark in the browser's history, the latest last. */
const visits = new Map();

const draftsMark = () => `${reviews.drafts.map(entryKey)}`;

/** Content that follows the decisions. */
function live(tag, draw) {
  const element = h(`${tag}.live`, draw());
  return Object.assign(element, { redraw: () => fill(element, draw()) });
}

const redrawLive = (root) => root.querySelectorAll(".live").forEach((element) => element.redraw());

/** `shown` is what the main element holds now. */
function keepVisit(shown, main) {
  const isInView = (element) => main.contains(element) && Math.abs(element.getBoundingClientRect().top) < innerHeight;
  const focus = main.contains(document.activeElement) ? document.activeElement : undefined;
  // What is off the screen has only a guessed height, so the place is kept by something that is on it.
  const middle = document.elementFromPoint(main.getBoundingClientRect().left + 40, innerHeight / 2);
  const anchor = [focus, middle].find(isInView);
  const panes = [...main.querySelectorAll(".scrolls, .listing")].map((pane) => [pane, pane.scrollLeft, pane.scrollTop]);
  const elements = { content: [...main.childNodes], focus, anchor, top: anchor?.getBoundingClientRect().top, panes };
  visits.delete(shown.mark);
  visits.set(shown.mark, { ...shown, scrolled: scrollY, drafts: draftsMark(), elements });
  for (const old of [...visits.values()].slice(0, -KEPT_VISITS)) old.elements = undefined;
}

/** The visit that the history has come back to, if its elements still hold. */
function keptVisit(view) {
  const visit = visits.get(history.state);
  const isStale = VIEWS_OF_DECISIONS.includes(view) && visit?.drafts !== draftsMark();
  return visit?.elements && !isStale ? visit : undefined;
}

function returnTo({ scrolled, elements: { focus, anchor, top, panes } }, main) {
  for (const [pane, left, down] of panes) pane.scrollTo(left, down);
  focus?.focus({ preventScroll: true });
  scrollTo(0, scrolled);
  if (main.contains(anchor)) scrollBy(0, anchor.getBoundingClientRect().top - top);
}
