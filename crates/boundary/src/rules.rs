//! The `rules` extractor: it words the facts that the readers found, and needs no model.

use shallflow_model::{Code, Text};
use shallflow_wording as wording;
use shallflow_wording::phrases::list;

use super::{Answer, Bundle, Claim, Extractor, Group, Judgement, Judgements, Question, Reply, Summary, Tier, Verdict};

const CERTAIN: u8 = 100;

pub struct Rules;

impl Rules {
    pub const NAME: &str = "rules";

    /// The words of `rules` for one rule of the node at this index of a bundle.
    pub fn claim(node: u32, code: &Code, index: u32) -> Claim {
        let rule = &code.rules[index as usize];
        Claim {
            node,
            lines: (rule.lines.first, rule.lines.last),
            rules: vec![index],
            statement: wording::statement(rule),
            rationale: wording::rationale(rule, code),
            remark: None,
            confidence: CERTAIN,
            is_plumbing: rule.plumbing.is_some(),
            is_filled: false,
            verdict: Verdict::Entailed,
            objection: None,
        }
    }

    /// One statement for the whole group, made of the data and the steps that its rules name.
    pub fn summary(group: &Group) -> Summary {
        let themes = &group.themes;
        let named = |names: Vec<&Text>| list(names.iter().map(|name| format!("the {name}")));
        let only_read: Vec<&Text> = themes.read.iter().filter(|name| !themes.written.contains(name)).collect();
        let duties = [
            ("maintain", themes.written.iter().collect()),
            ("consult", only_read),
            ("serve", themes.shown.iter().collect()),
        ];
        let duties = duties.into_iter().filter(|(_, names)| !names.is_empty());
        let mut duties: Vec<String> = duties.map(|(verb, names)| format!("{verb} {}", named(names))).collect();
        if !themes.steps.is_empty() && (duties.is_empty() || group.tier <= Tier::File) {
            duties.push(format!("apply its rules for {}", list(themes.steps.iter().map(|step| format!("\"{step}\"")))));
        }
        let statement = match duties.as_slice() {
            [] => "The system shall apply its rules.".to_owned(),
            [only] => format!("The system shall {only}."),
            [first @ .., last] => format!("The system shall {}; and {last}.", first.join("; ")),
        };
        Summary {
            statement,
            sources: (0..group.statements.len() as u32).collect(),
            is_assumption: false,
            is_copy: false,
        }
    }
}

fn reply<'a, T>(work: impl FnOnce() -> T + Send + 'a) -> Reply<'a, T> {
    Box::pin(async move { Ok(Ok(Answer::new(work(), false))) })
}

impl Extractor for Rules {
    fn name(&self) -> &'static str {
        Self::NAME
    }

    fn extract(&self, bundle: Bundle) -> Reply<'_, Vec<Claim>> {
        reply(move || {
            let nodes = (0..).zip(&bundle.nodes).map(|(at, node)| (at, &*node.code));
            nodes
                .flat_map(|(at, code)| (0..code.rules.len() as u32).map(move |index| Self::claim(at, code, index)))
                .collect()
        })
    }

    fn reduce(&self, group: Group) -> Reply<'_, Vec<Summary>> {
        reply(move || vec![Self::summary(&group)])
    }

    /// Its statements are made from the facts, and are held against them when they arrive.
    fn judge(&self, questions: Vec<Question>) -> Judgements<'_> {
        let judgement = Judgement { verdict: Verdict::Entailed, reason: "the facts bear it out".into() };
        Box::pin(async move { Ok(vec![Ok(Answer::new(judgement, false)); questions.len()]) })
    }
}
