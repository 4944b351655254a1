// A question's hits, best first. It follows `search/terms.rs` and `search/ranking.rs`, which the shell uses.

const SHORTEST_STEM = 3;
const REWORDED = 6;
const NAMESAKE = 2 ** 32;
const LEAST_DIGITS = [4, 8];
const LETTER = String.raw`(?:(?=[\0-\u2E7F])[\p{Alphabetic}\p{N}])`;
const TOKEN = new RegExp(String.raw`${LETTER}+(?:[-_.]${LETTER}+)*|[\p{Alphabetic}\p{N}]`, "gu");

function tokensOf(text) {
  const withoutThousands = text.toLowerCase().replace(/(?<=\d),(?=\d{3}(?!\d))/g, "");
  return withoutThousands.match(TOKEN) ?? [];
}

const isNumber = (token) => /^\d+(\.\d+)?$/.test(token);
const wholeOf = (text) => `=${tokensOf(text).join("+")}`;

function partsOf(token) {
  const joints = token.includes(".") ? /\./ : /[-_]/;
  return isNumber(token) || !joints.test(token) ? [] : token.split(joints);
}

function termOf(token) {
  const { skipped, irregular, endings } = estate.language;
  if (isNumber(token)) return token.replace(/^0+(?=\d)/, "").replace(/\.0+$|(?<=\.\d*[1-9])0+$/, "");
  if (!/^[a-z]+$/.test(token)) return token;
  let stem = irregular.find(([form]) => form === token)?.[1] ?? token;
  for (const round of endings) {
    const fitting = round.filter(([old]) => stem.endsWith(old)).map(([old, now]) => stem.slice(0, -old.length) + now);
    stem = fitting.find((other) => other.length >= SHORTEST_STEM) ?? stem;
  }
  return skipped.includes(token) ? undefined : stem;
}

function termsOf(text) {
  const withParts = (token) => {
    const parts = partsOf(token).filter((part) => !/[a-z]/.test(token) || !isNumber(part));
    return [termOf(token), ...parts.flatMap(withParts)];
  };
  return tokensOf(text).flatMap(withParts).filter(Boolean);
}

/** Visits the place and the weight of each holder of a term, or of every term that starts so. */
function eachHolder({ text, first }, term, isStart, visit) {
  const [capitalA, smallA] = ["A", "a"].map((letter) => letter.charCodeAt(0));
  const opening = `\n${term}${isStart ? "" : "\t"}`;
  for (let at = text.indexOf(opening); at >= 0; at = isStart ? text.indexOf(opening, at) : -1) {
    let [place, unit] = [first, 1];
    for (at = text.indexOf("\t", at) + 1; text[at] !== "\n"; at++) {
      const code = text.charCodeAt(at);
      const isLast = code < smallA;
      place += unit * (code - (isLast ? capitalA : smallA));
      unit = isLast ? 1 : unit * 26;
      if (isLast) visit(place, text.charCodeAt(++at) - capitalA + 1);
    }
  }
}

/** Weights by place. `reworded` holds places, each with its terms. */
function holdersOf(index, term, isStart = false, reworded = []) {
  const weights = new Map();
  const add = (place, weight) => weights.set(place, Math.max(weight, weights.get(place) ?? 0));
  for (const part of index.parts) eachHolder(part, term, isStart, add);
  const fits = (other) => (isStart ? other.startsWith(term) : other === term);
  for (const [place, terms] of reworded) if (terms.some(fits)) add(place, REWORDED);
  return weights;
}

function isNamedBy(id, question) {
  const lower = id.toLowerCase();
  const hash = lower.slice(lower.lastIndexOf("-") + 1);
  if (lower.startsWith(question) && question.length >= lower.length - hash.length + LEAST_DIGITS[0]) return true;
  return hash.startsWith(question) && question.length >= LEAST_DIGITS[1] && (!isNumber(question) || question === hash);
}

/** `rewordings` holds places, each with its words. An id is found whatever `isWanted` says. */
function rank(index, question, rewordings, isWanted) {
  const lower = question.trim().toLowerCase();
  const named = index.entries.filter(({ id }) => id && isNamedBy(id, lower));
  if (named.length) return { hits: named };
  const reworded = rewordings.map(([place, words]) => [place, termsOf(words)]);
  const wanted = new Map();
  const want = (token) => {
    const term = termOf(token);
    if (!term || wanted.has(term)) return;
    let weights = holdersOf(index, term, false, reworded);
    if (!weights.size && term.length >= SHORTEST_STEM && !isNumber(term)) weights = holdersOf(index, term, true, reworded);
    if (!weights.size && partsOf(token).length) partsOf(token).forEach(want);
    else wanted.set(term, weights);
  };
  tokensOf(question).forEach(want);

  const found = new Map();
  for (const weights of wanted.values()) {
    const rarity = 32 - Math.clz32(Math.max(Math.floor(index.entries.length / (weights.size || 1)), 1));
    for (const [place, weight] of weights) {
      const { held = 0, score = 0 } = found.get(place) ?? {};
      found.set(place, { place, held: held + 1, score: score + rarity * weight });
    }
  }
  for (const hit of found.values()) hit.score *= hit.held ** 2;
  for (const [place, weight] of holdersOf(index, wholeOf(question))) {
    found.set(place, { place, held: wanted.size, score: NAMESAKE * weight });
  }
  const all = [...found.values()].filter(({ place }) => isWanted(index.entries[place]));
  const most = all.length ? all.reduce((greatest, { held }) => Math.max(greatest, held), 0) : wanted.size;
  const least = Math.min(most, wanted.size - Math.floor(wanted.size / 3));
  const hits = all.filter(({ held }) => held >= least).sort((one, other) => other.score - one.score || one.place - other.place);
  return { hits: hits.map(({ place }) => index.entries[place]), isPartial: most < wanted.size };
}
