//! The walk through a loop: what its passes may write, and the paths that leave it.

use shallflow_model::{Lines, Literal, Repeat, StorageSet};

use super::guard::Guard;
use super::ir::{Kind, Statement};
use super::sequence::note_turns;
use super::sketch::Trace;
use super::status::is_end_of_data;
use super::values::Point;
use super::walk::{Opening, Scope, Walker, writes_of};

impl<'a> Walker<'_, 'a> {
    pub fn repeat(&mut self, repeat: &Repeat, body: &'a [Statement], lines: Lines, scope: &mut Scope) {
        // A later pass starts with whatever an earlier one wrote.
        let mut writes = StorageSet::default();
        if let Repeat::Counting { counter, .. } | Repeat::Each { item: counter, .. } = repeat {
            counter.field().into_iter().for_each(|field| writes.insert(field.storage));
        }
        for statement in body {
            statement.visit(&mut |inner| match &inner.kind {
                Kind::Act(act) => writes_of(act).for_each(|storage| writes.insert(storage)),
                Kind::Perform(range) => writes.add_all(&self.analysis.summary(*range).writes),
                Kind::Unread(_) => writes = StorageSet::everything(),
                _ => {}
            });
        }
        repeat.visit_values(&mut |value| self.note_named(value));
        self.write(&writes);
        let before = self.point.clone();
        let mut inner = scope.clone();
        inner.repeats.push(repeat.clone());
        inner.opening.get_or_insert(Opening { lines: Lines::new(lines.first, lines.first), row: None });
        if let Repeat::Until { end, at_least_once: false } = repeat {
            self.just_tested = Some(end.negated()).filter(|_| is_end_of_data(end));
        }
        let first = self.found.drafts.len();
        let traces = self.nested(body, &mut inner);
        self.found.sketch.traces.push(Trace::Loop(repeat.clone().into(), traces));
        self.just_tested = None;
        note_turns(&mut self.found.drafts[first..], &mut self.analysis.conditions.guards);

        let after_pass = self.point.guard;
        self.point = match repeat {
            Repeat::Forever => Point::new(Guard::NEVER),
            _ if after_pass == Guard::NEVER && !runs_at_least_once(repeat) => before,
            _ => Point::with_guard(before, after_pass),
        };
        // Whatever way the loop goes on, it is left only by a jump: that jump is certain.
        if matches!(repeat, Repeat::Forever)
            && after_pass != Guard::NEVER
            && let Some((_, left)) = self.leaving.last_mut()
        {
            left.guard = self.analysis.conditions.guards.or(left.guard, after_pass);
            left.values.clear();
        }
    }
}

fn runs_at_least_once(repeat: &Repeat) -> bool {
    match repeat {
        Repeat::Until { at_least_once, .. } | Repeat::Counting { at_least_once, .. } => *at_least_once,
        Repeat::Times(count) => {
            matches!(count.literal(), Some(Literal::Number(digits)) if digits.parse().is_ok_and(|times: u64| times > 0))
        }
        Repeat::Each { .. } => false,
        Repeat::Forever => true,
    }
}
