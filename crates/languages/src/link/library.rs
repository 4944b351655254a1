//! Collections and options, and what the standard libraries do with their contents.

use super::Linker;
use super::calls::Argument;
use super::cells::{CellId, ScopeId, Value, Values, add_all};
use crate::syntax::Symbol;

/// The slot of a holder that has all of its entries.
const ALL: Symbol = Symbol::of("\0all");
/// The slot of the entries whose keys are not known.
const UNKEYED: Symbol = Symbol::of("\0unkeyed");
/// Entries further into a list than this are not told apart.
const MAX_POSITION: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// Gives one of the entries.
    Takes,
    /// Keeps its last argument.
    Stores,
    /// Keeps the entries of its argument.
    Merges,
    /// Gives a collection of the same entries.
    Keeps,
    /// Gives a collection of what its callback returns.
    Maps,
    /// Gives what its callback returns.
    Chains,
    /// Gives pairs of a position or a key, and an entry.
    Pairs,
    /// Gives nothing of the project's.
    Plain,
}

/// What a method of this name does in the standard libraries.
pub fn effect_of(method: &str) -> Option<Effect> {
    Some(match method {
        "unwrap" | "expect" | "unwrap_or" | "unwrap_or_else" | "unwrap_or_default" | "orElse" | "orElseGet"
        | "orElseThrow" | "borrow" | "borrow_mut" | "or_insert" | "or_insert_with" | "or_default" | "get"
        | "getOrDefault" | "computeIfAbsent" | "at" | "pop" | "popleft" | "shift" | "poll" | "peek" | "first"
        | "last" | "front" | "back" | "top" | "getFirst" | "getLast" | "next" | "find" | "detect" | "fetch"
        | "remove" | "getValue" | "value" | "get_mut" | "last_mut" | "first_mut" | "removeLast" | "removeFirst"
        | "previous" => Effect::Takes,
        "push" | "push_back" | "emplace_back" | "append" | "appendleft" | "add" | "insert" | "put" | "set"
        | "unshift" | "setdefault" | "<<" => Effect::Stores,
        "extend" | "update" | "addAll" | "putAll" | "merge" | "merge!" => Effect::Merges,
        "iter" | "iter_mut" | "into_iter" | "iterator" | "stream" | "values" | "values_mut" | "entrySet" | "filter"
        | "select" | "reject" | "slice" | "splice" | "concat" | "sort" | "sorted" | "sort_by" | "reverse" | "rev"
        | "copy" | "clone" | "cloned" | "copied" | "dup" | "collect" | "to_vec" | "to_a" | "toList" | "to_owned"
        | "as_ref" | "as_mut" | "as_deref" | "as_slice" | "take" | "skip" | "drain" | "peekable" | "chain" | "lock"
        | "ok" | "ok_or" | "ok_or_else" | "map_err" | "context" | "entry" | "begin" | "findFirst" | "compact"
        | "flatten" | "freeze" | "uniq" | "each" | "each_value" | "each_with_index" | "forEach" | "for_each"
        | "subList" | "or" | "or_else" => Effect::Keeps,
        "map" | "flatMap" | "flat_map" | "filter_map" => Effect::Maps,
        "and_then" | "then" | "map_or" | "map_or_else" | "find_map" => Effect::Chains,
        "items" | "entries" | "enumerate" => Effect::Pairs,
        "len" | "size" | "length" | "is_empty" | "isEmpty" | "empty" | "empty?" | "contains" | "includes"
        | "include?" | "has" | "keys" | "key?" | "join" | "split" | "strip" | "trim" | "replace" | "format"
        | "clear" | "delete" | "index" | "indexOf" | "count" | "any" | "all" | "some" | "every" | "any?" | "all?"
        | "nil?" | "reduce" | "test" | "match" | "exec" | "read" | "write" | "close" | "encode" | "decode"
        | "lower" | "upper" | "startswith" | "endswith" | "startsWith" | "endsWith" | "toString" | "to_string"
        | "to_s" | "to_i" | "to_sym" | "into" | "equals" | "hashCode" | "inspect" | "new" | "call" | "apply"
        | "bind" | "end" | "send" | "class" | "name" | "is_some" | "is_none" | "fmt" | "cmp" | "eq" | "hash"
        | "min" | "max" | "Error" | "String" | "group" | "sub" | "gsub" | "catch" | "on" | "log" | "ifPresent"
        | "is_some_and" | "retain" | "c_str" | "data" | "reset" | "swap" => Effect::Plain,
        _ => return None,
    })
}

impl<'a> Linker<'a> {
    /// The holder that is made at a byte of a scope's file.
    pub(super) fn holder(&self, scope: ScopeId, at: u32) -> Value {
        Value::Holder(u64::from(self.home(scope).module) << 32 | u64::from(at))
    }

    pub(super) fn holder_of(&mut self, scope: ScopeId, at: u32, entries: &[Value]) -> Value {
        let holder = self.holder(scope, at);
        self.store(holder, None, entries);
        holder
    }

    pub(super) fn tuple_of(&mut self, scope: ScopeId, at: u32, entries: &[Values]) -> Value {
        let holder = self.holder(scope, at);
        entries.iter().enumerate().for_each(|(position, entry)| self.store(holder, position_key(position), entry));
        holder
    }

    /// The type of a function, whose entry is what it returns.
    pub(super) fn signature(&mut self, scope: ScopeId, at: u32, parameters: &[Values], result: &[Value]) -> Value {
        let holder = self.holder_of(scope, at, result);
        for (position, values) in parameters.iter().enumerate() {
            let cell = self.slot(holder, Symbol(position as u64));
            self.cells.write(cell, values);
        }
        holder
    }

    /// A callback with no types of its own has those of the place that it is given to.
    pub(super) fn give_context(&mut self, place: CellId, given: &[Value]) {
        let is_callback =
            |scope: &ScopeId| self.home(*scope).file.dialect.is_typed && !self.home(*scope).scope.is_node();
        let Some(callback) = given.iter().filter_map(|value| value.function()).find(is_callback) else { return };
        for signature in self.cells.at(place).values.clone() {
            let typed = (0..).map_while(|position| self.members.get(&(signature, Symbol(position))));
            let arguments: Vec<Argument> =
                typed.map(|cell| Argument::of(self.cells.all[*cell as usize].values.clone())).collect();
            if !arguments.is_empty()
                && arguments.iter().flat_map(|argument| &argument.values).all(|value| value.function().is_none())
            {
                self.pass(callback, &arguments);
            }
        }
    }

    pub(super) fn store(&mut self, holder: Value, key: Option<Symbol>, values: &[Value]) {
        for slot in [key.unwrap_or(UNKEYED), ALL].into_iter().filter(|_| !values.is_empty()) {
            let cell = self.slot(holder, slot);
            self.cells.write(cell, values);
        }
    }

    pub(super) fn entry(&mut self, holder: Value, key: Symbol) -> Values {
        let (own, unkeyed) = (self.slot(holder, key), self.slot(holder, UNKEYED));
        let mut values = self.walk.held.get(&own).cloned().unwrap_or_else(|| self.read(own));
        add_all(&mut values, self.cells.read(unkeyed));
        values
    }

    /// What indexing, unwrapping or iterating gives. With no key it may be any entry.
    pub(super) fn entries(&mut self, holders: &[Value], key: Option<Symbol>) -> Values {
        let mut values = Values::new();
        for &holder in holders {
            let found = match (holder, key) {
                (Value::Holder(_), Some(key)) => self.entry(holder, key),
                (Value::Holder(_), None) => {
                    let cell = self.slot(holder, ALL);
                    self.read(cell)
                }
                (Value::Typed(class) | Value::Instance(class), _) if self.home(class).file.dialect.is_typed => {
                    let named = self.class_member(holder, Symbol::of(crate::syntax::Type::LIST), 0);
                    let inner = named
                        .map(|named| named.into_iter().filter(|inner| inner.class().is_none()).collect::<Values>());
                    // A pointer in C is indexed as an array is, and an option may have been taken for its content.
                    inner.map_or(vec![holder], |inner| self.entries(&inner, None))
                }
                (Value::Key(_) | Value::Foreign(_), _) => vec![Value::FOREIGN],
                _ => Values::new(),
            };
            add_all(&mut values, &found);
        }
        values
    }

    /// A method of a collection, called at the byte `at`.
    pub(super) fn apply(&mut self, holder: Value, effect: Effect, arguments: &[Argument<'a>], at: u32) -> Values {
        let (scope, last) = (self.walk.scope, arguments.last().map_or(&[][..], |last| &last.values));
        let callbacks = || arguments.iter().flat_map(|argument| &argument.values).filter_map(|value| value.function());
        let mut results = Values::new();
        if effect == Effect::Stores {
            self.store(holder, None, last);
            return vec![Value::FOREIGN];
        }
        let entries = self.entries(&[holder], None);
        for callback in callbacks() {
            add_all(&mut results, &self.pass(callback, &[Argument::of(entries.clone())]));
        }
        match effect {
            // Rust's collections give an option, and the others the entry itself: an entry unwraps to itself.
            Effect::Takes => {
                let key = arguments.first().and_then(|first| key_of(&first.values));
                if key.is_some() { self.entries(&[holder], key) } else { entries }
            }
            Effect::Merges => {
                for pair in arguments.iter().flat_map(Argument::pairs) {
                    let slot = self.slot(holder, pair);
                    let values = self.entries(last, Some(pair));
                    self.cells.write(slot, &values);
                    self.hold(slot, &values, true);
                }
                let merged = self.entries(last, None);
                let is_literal = arguments.iter().flat_map(Argument::pairs).next().is_some();
                self.store(holder, is_literal.then_some(ALL), &merged);
                vec![holder]
            }
            Effect::Keeps => vec![holder],
            Effect::Maps => vec![self.holder_of(scope, at, &results)],
            Effect::Chains => results,
            Effect::Pairs => {
                let pair = self.tuple_of(scope, at - 1, &[vec![Value::FOREIGN], entries]);
                vec![self.holder_of(scope, at, &[pair])]
            }
            Effect::Stores | Effect::Plain => vec![Value::FOREIGN],
        }
    }

    /// A function of a library, as far as its name tells what it gives back.
    pub(super) fn call_library(&mut self, name: &str, arguments: &[Argument<'a>], at: u32) -> Values {
        let (scope, first) = (self.walk.scope, arguments.first().map_or(&[][..], |first| &first.values));
        match name {
            "Some" | "Ok" | "asList" | "singletonList" | "of" => vec![self.holder_of(scope, at, first)],
            "list" | "tuple" | "sorted" | "reversed" | "iter" | "set" | "copy" | "deepcopy" | "partial" | "wraps"
            | "move" | "new" | "clone" | "take" | "replace" | "from" | "values" | "freeze" | "assign" | "create"
            | "append" | "requireNonNull" | "unmodifiableList" | "promisify" | "useCallback"
                if first.iter().any(|value| !value.is_foreign()) =>
            {
                first.to_vec()
            }
            "next" | "min" | "max" => self.entries(first, None),
            "enumerate" | "entries" => {
                first.iter().flat_map(|holder| self.apply(*holder, Effect::Pairs, &[], at)).collect()
            }
            _ => vec![Value::FOREIGN],
        }
    }
}

pub fn position_key(position: usize) -> Option<Symbol> {
    const DIGITS: [&str; MAX_POSITION] =
        ["0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11", "12", "13", "14", "15"];
    DIGITS.get(position).map(|digits| Symbol::of(digits))
}

pub fn key_of(values: &[Value]) -> Option<Symbol> {
    if let [Value::Key(key)] = values { Some(*key) } else { None }
}
