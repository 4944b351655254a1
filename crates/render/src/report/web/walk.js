// Follows bytes along the published edges of the field flow, as `walk.rs` does. It loads only the files that it reaches.

const EVERY_BYTE = [0, 2 ** 30];
/** A page stops at this many states, and says so. */
const MOST_STATES = 200_000;
// The numbers that `packed.rs` gives to origins, effects and turns.
const [STORED, INITIAL, , , PORT] = [0, 1, 2, 3, 4];
const [COPIES, , , DECIDES] = [0, 1, 2, 3];
const [STRAIGHT, DOWN, UP, FORGET, LASTS] = [0, 1, 2, 3, 4];

const overlap = ([start, end], [from, to]) =>
  Math.max(start, from) < Math.min(end, to) ? [Math.max(start, from), Math.min(end, to)] : undefined;
const shifted = ([start, end], by) => [start + by, end + by];
const span = (start, length) => [start, start + length];

/** The rows of a table of numbers, each of which is written in letters and is one too high. */
function unpackRows(letters, width, row) {
  const [capitalA, smallA] = ["A", "a"].map((letter) => letter.charCodeAt(0));
  const [rows, numbers] = [[], []];
  for (let index = 0, value = 0, weight = 1; index < letters.length; index++) {
    const code = letters.charCodeAt(index);
    value += weight * (code - (code < smallA ? capitalA : smallA));
    weight *= 26;
    if (code >= smallA) continue;
    if (numbers.push(value - 1) === width) rows.push(row(numbers.splice(0)));
    [value, weight] = [0, 1];
  }
  return rows;
}

function unpackFlow(file, packed) {
  const text = (index) => packed.texts[index];
  const fields = unpackRows(packed.fields, 11, ([name, owner, parent, area, start, length, occurs, flags, ...rest]) => {
    const [value, path, line] = [text(rest[0]), text(rest[1]), rest[2]];
    const about = { name: text(name), owner: text(owner), redefines: flags & 1, isGroup: flags & 2, parts: [] };
    return { ...about, parent, area, bytes: span(start, length), occurs, value, path, line };
  });
  for (const field of fields) (field.parent = fields[field.parent])?.parts.push(field);
  const sites = unpackRows(packed.sites, 6, ([owner, verb, constant, path, line, tests]) => {
    return { owner: text(owner), verb: text(verb), constant: text(constant), path: text(path), line, tests };
  });
  const flow = { file, fields, given: new Map(packed.given), lasts: packed.is_called_again };
  flow.isCoarse = packed.is_coarse;
  flow.values = unpackRows(packed.values, 5, ([origin, site, field, start, length]) => {
    const about = { origin, site: sites[site], field: fields[field], bytes: span(start, length) };
    return { flow, ...about, tests: packed.cases[sites[site]?.tests] ?? [], arrows: [[], []], ports: [] };
  });
  let last = 0;
  flow.arrows = unpackRows(packed.arrows, 9, ([rise, distance, start, length, from, size, kind, call, item]) => {
    last += rise;
    const ends = [flow.values[distance % 2 ? last + (distance + 1) / 2 : last - distance / 2], flow.values[last]];
    const bytes = [span(from, size), span(start, length)];
    const arrow = { ends, bytes, effect: kind % 4, turn: kind >> 2, call, item: fields[item] };
    if (arrow.effect !== DECIDES) ends.forEach((value, side) => value.arrows[side].push(arrow));
    return arrow;
  });
  for (const [value, isOutward, isChannel, hops] of packed.ports) {
    flow.values[value].ports.push({ side: isOutward ? 0 : 1, isChannel, hops });
  }
  return flow;
}

async function flowOf(path) {
  const file = fileAt(path);
  const packed = await load(file.shard.edges);
  return (file.flow ??= unpackFlow(file, packed[file.place]));
}

/** By key. A store's hops and its layouts are in the data that its `run` names. */
async function allStores() {
  const unpackStore = ([key, name, kind, scope, aliases, run]) => [key, { key, name, kind, scope, aliases, run }];
  return (estate.storesByKey ??= new Map((await load(estate.stores)).map(unpackStore)));
}

const storeDetails = async (store) => (await load(store.run)).find(({ key }) => key === store.key);

/** The case in which two others hold, if there is one. A test is a position, its first byte, and literals. */
function bothCases(one, other) {
  if (!one.length || !other.length) return one.length ? one : other;
  const subjects = groupBy([...one, ...other], ([position, start, [first]]) => `${position} ${start} ${first.length}`);
  const common = (tests) => tests[0][2].filter((literal) => tests.every((test) => test[2].includes(literal)));
  const all = [...subjects.values()].map((tests) => [tests[0][0], tests[0][1], common(tests)]).sort();
  return all.every(([, , literals]) => literals.length) ? all : undefined;
}

/** What a callee's case asks of the caller's parameters, or nothing if the call cannot meet it. */
function caseThrough(tests, site) {
  if (!site) return tests;
  let outer = [];
  for (const [position, start, literals] of tests) {
    const given = [...literals[0]].map((_, byte) => site.flow.given.get(`${site.call} ${position} ${start + byte}`));
    const mayBe = (literal) => given.every((any, byte) => typeof any !== "string" || any.includes(literal[byte]));
    if (!literals.some(mayBe)) return undefined;
    const isHandedOn = (any, byte) => Array.isArray(any) && any[0] === given[0][0] && any[1] === given[0][1] + byte;
    if (given.every(isHandedOn)) outer = outer && bothCases(outer, [[...given[0], literals]]);
  }
  return outer;
}

/**
 * `side` is 0 to go forwards and 1 to go backwards. A state is `at` a value, a store's column or the end of a trail,
 * and has the state from which it was first reached.
 */
class Walk {
  states = [];
  #known = new Map();
  #contexts = new Map();
  #columns = new Map();
  #waiting = [];

  constructor(side) {
    this.side = side;
  }

  async run(seeds) {
    for (const [at, bytes] of seeds) this.#arrive({ at, bytes, step: "", tests: [] });
    for (let next = 0; next < this.states.length && !(this.isCut = next > MOST_STATES); next++) {
      const state = this.states[next];
      for (const arrow of state.at.arrows?.[this.side] ?? []) this.#follow(state, arrow);
      if (state.at.store || state.at.ports?.length) await this.#leave(state);
      if (next + 1 === this.states.length) for (const late of this.#waiting.splice(0)) this.#arrive(late);
    }
    return this;
  }

  column(store, column) {
    const key = `${store.key} ${column}`;
    if (!this.#columns.has(key)) this.#columns.set(key, { store, column });
    return this.#columns.get(key);
  }

  #follow(from, { ends, bytes, effect, turn, call }) {
    const [near, far] = [bytes[this.side], bytes[1 - this.side]];
    const taken = overlap(from.bytes, near);
    if (!taken || (turn === LASTS && !from.at.flow.lasts)) return;
    const next = { ...from, from, at: ends[1 - this.side] };
    next.bytes = effect === COPIES ? shifted(taken, far[0] - near[0]) : far;
    this.#go(next, this.side && (turn === DOWN || turn === UP) ? DOWN + UP - turn : turn, call);
  }

  async #leave(from) {
    const { store, column, ports, flow } = from.at;
    const isMeant = ([other]) => !column || !other || other === column;
    const hops = store
      ? (await storeDetails(store)).hops[this.side].filter(isMeant).map(([, hop]) => hop)
      : ports.filter((port) => port.side === this.side).flatMap((port) => port.hops);
    for (const [target, first, turn, call, step, kinds] of hops) {
      const bytes = overlap(from.bytes, [first, EVERY_BYTE[1]]);
      if (!bytes || (from.step && step && from.step !== step)) continue;
      if (store && from.kinds && !(from.kinds & kinds)) continue;
      const next = { ...from, from, bytes, kinds, step: target.store ? "" : store ? step : from.step };
      if (target.value) next.at = (await flowOf(target.value[0])).values[target.value[1]];
      else if (target.store) next.at = this.column((await allStores()).get(target.store[0]), target.store[1]);
      else next.at = target;
      const site = (turn === DOWN || turn === UP) && { flow: turn === DOWN ? flow : next.at.flow, call };
      this.#go(next, turn, site && `${call} ${site.flow.file.path}`, site);
    }
  }

  #go(next, turn, call, site) {
    if (turn >= FORGET) return this.#arrive({ ...next, context: undefined, tests: [] });
    if (turn === DOWN) {
      const caller = { context: next.context, tests: site ? next.tests : [], site };
      if (site) next.tests = [];
      next.context = this.#entry(this.#contexts, { ...next, context: undefined }, () => ({ calls: new Map() }));
      const { callers, exits } = this.#call(next.context, call);
      if (!callers.some((it) => it.context === caller.context && `${it.tests}` === `${caller.tests}`)) {
        callers.push(caller);
        for (const exit of exits) this.#comeUp(exit, caller);
      }
    } else if (turn === UP) {
      if (!(next.tests = caseThrough(next.tests, site))) return;
      if (next.context) {
        const { callers, exits } = this.#call(next.context, call);
        exits.push(next);
        return callers.forEach((caller) => this.#comeUp(next, caller));
      }
    }
    this.#arrive(next);
  }

  #call(context, call) {
    if (!context.calls.has(call)) context.calls.set(call, { callers: [], exits: [] });
    return context.calls.get(call);
  }

  #comeUp(exit, { context, tests }) {
    const both = bothCases(exit.tests, tests);
    if (both) this.#arrive({ ...exit, context, tests: both });
  }

  #arrive(state) {
    const tests = bothCases(state.tests, state.at.tests ?? []);
    if (!tests) return;
    if (!this.#isMet(tests, state.context, new Set())) return void this.#waiting.push(state);
    this.#entry(this.#known, { ...state, tests }, () => ({ index: this.states.push({ ...state, tests }) }));
  }

  #isMet(tests, context, seen) {
    if (!tests.length || !context) return true;
    if (seen.has(`${context.id} ${tests}`)) return false;
    seen.add(`${context.id} ${tests}`);
    const meets = (caller) => {
      const outer = caseThrough(tests, caller.site);
      const both = outer && bothCases(outer, caller.tests);
      return both && this.#isMet(both, caller.context, seen);
    };
    return [...context.calls.values()].some(({ callers }) => callers.some(meets));
  }

  /** What a table holds for a state, which `make` makes the first time. */
  #entry(table, { at, bytes, context, step, tests, kinds }, make) {
    if (!table.has(at)) table.set(at, new Map());
    const [entries, key] = [table.get(at), `${bytes} ${context?.id} ${step} ${tests} ${at.store && kinds}`];
    if (!entries.has(key)) entries.set(key, { id: (this.made = (this.made ?? 0) + 1), ...make() });
    return entries.get(key);
  }
}
