//! The statements that make the single tests of a rule.

use std::cell::LazyCell;
use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;
use shallflow_analysis::Trace;
use shallflow_exact::StatementId;
use shallflow_model::{Cond, Expr, Rule};

/// The same for a test and its opposite, and seldom for any other.
pub fn fingerprint(test: &Cond) -> u64 {
    let mut hasher = FxHasher::default();
    if let Cond::InState { state, .. } = test {
        state.id.hash(&mut hasher);
    }
    test.visit_values(&mut |value| match value {
        Expr::Field(field) => field.id.hash(&mut hasher),
        Expr::Literal(literal) => literal.hash(&mut hasher),
        _ => {}
    });
    hasher.finish()
}

/// Each single test of the program, with its fingerprint and its statement.
pub struct Made<'a> {
    singles: Vec<(u64, &'a Cond, StatementId)>,
    /// Where those of each whole test start, and where the last end.
    starts: Vec<usize>,
}

impl<'a> Made<'a> {
    pub fn new(tests: &'a [(Cond, Option<StatementId>)]) -> Self {
        let (mut singles, mut starts) = (Vec::new(), vec![0]);
        for (condition, site) in tests {
            condition.visit_tests(&mut |test| singles.extend(site.map(|site| (fingerprint(test), test, site))));
            starts.push(singles.len());
        }
        Self { singles, starts }
    }

    /// For each single test of a rule's conditions, the statements on the way to the rule that make it.
    pub fn sites(&self, rule: &Rule, trace: &Trace) -> Vec<Vec<StatementId>> {
        let mut stated = Vec::new();
        for part in rule.given.iter().chain([&rule.when]) {
            let count = part.test_count();
            let is_alone = count == 1 || matches!(part, Cond::All(parts) if parts.len() == count);
            part.visit_tests(&mut |test| stated.push((fingerprint(test), test, is_alone)));
        }
        let on_the_way = trace.tests.iter().filter(|_| !stated.is_empty()).map(|test| *test as usize);
        let mut made = Vec::from_iter(on_the_way.flat_map(|test| self.starts[test]..self.starts[test + 1]));
        made.retain(|single| stated.iter().any(|(print, ..)| *print == self.singles[*single].0));
        let sites = |(at, &(print, test, _)): (usize, &(u64, &Cond, bool))| {
            let opposite = LazyCell::new(|| test.negated());
            let is_same =
                |other_print: u64, other: &Cond| other_print == print && (other == test || *other == *opposite);
            let same = made.iter().map(|single| self.singles[*single]).filter(|(print, made, _)| is_same(*print, made));
            let mut sites: Vec<StatementId> = same.map(|(.., site)| site).collect();
            sites.dedup();
            if sites.len() > 1 {
                // A test that is stated as often as it is made is stated in the same order.
                let twins = Vec::from_iter((0..stated.len()).filter(|twin| is_same(stated[*twin].0, stated[*twin].1)));
                if twins.len() == sites.len() && twins.iter().all(|twin| stated[*twin].2) {
                    return vec![sites[twins.partition_point(|twin| *twin < at)]];
                }
            }
            sites
        };
        stated.iter().enumerate().map(sites).collect()
    }
}
