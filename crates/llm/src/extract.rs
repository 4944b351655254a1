//! The claims about one bundle: asked for, checked, asked for once more, and filled in.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use futures_util::future::{BoxFuture, join_all};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use shallflow_boundary::{Answer, Bundle, Claim, Question, Rules, Verdict};
use shallflow_model::{Code, Rule};
use shallflow_wording::{self as wording, pattern::Pattern};

use super::answers::{Failure, Outcome, joined};
use super::chat::Chat;
use super::prompt::{Prompt, even_parts, object, one_line, quote, quote_code, quote_definitions, tokens_in};
use super::reply::{lenient_number, lenient_numbers, lenient_texts, nth};
use super::{figures, structure};

const INSTRUCTIONS: &str = include_str!("../../../config/prompts/extract.md");
/// A claim's keys and numbers, and its share of the remarks.
const TOKENS_AROUND_A_CLAIM: u64 = 35;
const LONGEST_STEP: usize = 60;
const LONGEST_REMARK: usize = 200;
const CERTAIN: u8 = 100;

#[derive(Serialize, Deserialize)]
pub struct Said {
    claims: Vec<SaidClaim>,
    #[serde(default)]
    remarks: Vec<SaidRemark>,
}

#[derive(Serialize, Deserialize)]
struct SaidClaim {
    #[serde(default, deserialize_with = "lenient_number")]
    rule: f64,
    #[serde(default)]
    when: Option<String>,
    #[serde(default, deserialize_with = "lenient_texts")]
    then: Vec<String>,
    #[serde(default = "certain", deserialize_with = "lenient_number")]
    confidence: f64,
}

fn certain() -> f64 {
    1.0
}

#[derive(Serialize, Deserialize)]
struct SaidRemark {
    #[serde(default, deserialize_with = "lenient_numbers")]
    rules: Vec<f64>,
    text: String,
}

/// A node's index in the bundle, and a rule's in that node.
type RuleId = (usize, usize);

/// One thing that a reply says of the rules.
enum Heard {
    /// With the objection to it in placeholders.
    Claim(RuleId, Claim, Option<String>),
    Remark(Vec<RuleId>, String),
}

/// The rules that one request asks about, each with why an earlier claim about it does not stand.
pub struct Work<'a> {
    bundle: &'a Bundle,
    rules: Vec<(RuleId, Option<String>)>,
}

pub async fn extract(chat: &Chat, bundle: &Bundle) -> Outcome<Answer<Vec<Claim>>> {
    let work = Work::whole(bundle);
    let mut heard = ask(chat, &work).await?;
    match ask(chat, &work.left_by(&heard.value)).await {
        Ok(again) => heard = joined(vec![Ok(heard), Ok(again)])?,
        Err(stop @ Failure::Stop(_)) => return Err(stop),
        Err(_) => heard.is_reused = false,
    }
    let value = claims(bundle, heard.value, &mut heard.dropped);
    Ok(Answer { value, is_reused: heard.is_reused, dropped: heard.dropped })
}

/// Exactly one that stands for each rule, and each different one that does not.
fn claims(bundle: &Bundle, heard: Vec<Heard>, dropped: &mut Vec<String>) -> Vec<Claim> {
    let (mut standing, mut all, mut remarks) = (BTreeMap::<RuleId, Claim>::new(), Vec::new(), Vec::new());
    for said in heard {
        match said {
            Heard::Claim(id, claim, None) => _ = standing.entry(id).or_insert(claim),
            Heard::Claim(_, claim, Some(_)) => all.push(claim),
            Heard::Remark(rules, text) => remarks.push((rules, text)),
        }
    }
    for (rules, text) in remarks {
        let mut is_placed = false;
        for id in &rules {
            if let Some(claim) = standing.get_mut(id) {
                is_placed |= *claim.remark.get_or_insert_with(|| text.clone()) == text;
            }
        }
        dropped.extend((!is_placed).then(|| format!("the remark \"{text}\": it has no sound claim to itself")));
    }
    for ((node, index), rule) in rules_of(bundle) {
        let plain = || Claim { is_filled: rule.plumbing.is_none(), ..plain_claim(bundle, (node, index)) };
        all.push(standing.remove(&(node, index)).unwrap_or_else(plain));
    }
    all.sort_by(|a, b| (a.node, &a.rules, a.verdict, &a.statement).cmp(&(b.node, &b.rules, b.verdict, &b.statement)));
    all.dedup_by(|a, b| (a.node, &a.rules, a.verdict, &a.statement) == (b.node, &b.rules, b.verdict, &b.statement));
    all
}

fn plain_claim(bundle: &Bundle, (node, index): RuleId) -> Claim {
    Rules::claim(node as u32, &bundle.nodes[node].code, index as u32)
}

fn ask<'a>(chat: &'a Chat, work: &'a Work) -> BoxFuture<'a, Outcome<Answer<Vec<Heard>>>> {
    Box::pin(async move {
        let most = chat.settings().rules_per_request;
        if work.rules.is_empty() {
            return Ok(Answer::new(Vec::new(), true));
        }
        if work.rules.len() <= most {
            match chat.ask::<Said>(&work.prompt(), work.rules.len() > 1).await {
                Err(Failure::TooLong(_)) if work.rules.len() > 1 => {}
                outcome => return outcome.map(|said| work.heard(&said)),
            }
        }
        joined(join_all(work.parts(most).iter().map(|part| ask(chat, part))).await)
    })
}

fn rules_of(bundle: &Bundle) -> impl Iterator<Item = (RuleId, &Rule)> {
    let nodes = bundle.nodes.iter().enumerate();
    nodes.flat_map(|(at, node)| node.code.rules.iter().enumerate().map(move |(index, rule)| ((at, index), rule)))
}

impl<'a> Work<'a> {
    pub fn whole(bundle: &'a Bundle) -> Self {
        let rules = rules_of(bundle).filter(|(_, rule)| rule.plumbing.is_none()).map(|(id, _)| (id, None));
        Self { bundle, rules: rules.collect() }
    }

    pub fn rule_count(&self) -> usize {
        self.rules.len()
    }

    pub fn drafts(&self) -> impl Iterator<Item = String> {
        self.rules.iter().map(|(id, _)| wording::statement(self.rule(*id)))
    }

    /// What Gate 2 would ask if the model kept to the rules' own frames.
    pub fn questions(&self) -> Vec<Question> {
        let question = |(((node, index), _), draft): (&(RuleId, _), String)| {
            let node = &self.bundle.nodes[*node];
            let (file_path, code) = (node.file_path.clone(), node.code.clone());
            Question::Entailment { statement: draft.into(), remark: None, file_path, code, rule: *index as u32 }
        };
        self.rules.iter().zip(self.drafts()).map(question).collect()
    }

    /// Smaller pieces of work, of at most this many rules, or none if this is one rule. No node's text is ever cut.
    pub fn parts(&self, most: usize) -> Vec<Self> {
        even_parts(&self.rules, most).map(|rules| Self { bundle: self.bundle, rules: rules.to_vec() }).collect()
    }

    /// The rules that no claim states soundly.
    fn left_by(&self, heard: &[Heard]) -> Self {
        let mut reasons: BTreeMap<RuleId, Option<&String>> = BTreeMap::new();
        for said in heard {
            if let Heard::Claim(id, _, objection) = said {
                let known = reasons.entry(*id).or_insert(objection.as_ref());
                *known = known.filter(|_| objection.is_some());
            }
        }
        let left = self.rules.iter().filter_map(|(id, _)| {
            let reason = reasons.get(id).map_or(Some("it was left out"), |reason| reason.map(String::as_str))?;
            Some((*id, Some(reason.to_owned())))
        });
        Self { bundle: self.bundle, rules: left.collect() }
    }

    fn code(&self, node: usize) -> &'a Code {
        &self.bundle.nodes[node].code
    }

    fn rule(&self, (node, index): RuleId) -> &'a Rule {
        &self.code(node).rules[index]
    }

    pub fn prompt(&self) -> Prompt {
        let mut material = String::new();
        let starts = self.quote_source(&mut material);
        let (mut expected_output, mut longest_when, mut most_steps) = (0, 0, 0);
        for (number, (id, objection)) in (1..).zip(&self.rules) {
            let (rule, start) = (self.rule(*id), starts[&id.0]);
            let pattern = Pattern::of(rule);
            let when = structure::notation(&pattern.when);
            let then = Value::from_iter(pattern.steps.iter().copied().map(structure::step_notation)).to_string();
            let (first, last) = (start + rule.lines.first, start + rule.lines.last);
            let _ = writeln!(material, "\nRule {number}, lines {first}-{last}\nwhen: \"{when}\"\nthen: {then}");
            structure::legend(&pattern).for_each(|(placeholder, words)| quote(&mut material, placeholder, words));
            if let Some(objection) = objection {
                quote(&mut material, "An earlier claim does not stand, because ", objection);
            }
            expected_output += tokens_in(&when) + tokens_in(&then) + TOKENS_AROUND_A_CLAIM;
            (longest_when, most_steps) = (longest_when.max(when.len()), most_steps.max(pattern.steps.len()));
        }
        let schema = self.schema(2 * longest_when + 20, most_steps);
        Prompt { name: "claims", instructions: INSTRUCTIONS, material, schema, expected_output, is_judgement: false }
    }

    /// The nodes that have a rule here. Returns the number of the first line of each, since they run on through all.
    fn quote_source(&self, material: &mut String) -> BTreeMap<usize, u32> {
        let shown: BTreeSet<usize> = self.rules.iter().map(|(id, _)| id.0).collect();
        let (mut starts, mut next) = (BTreeMap::new(), 1);
        for (part, &index) in (1..).zip(&shown) {
            let node = &self.bundle.nodes[index];
            let heading = format!("{} in {}", node.code.symbol, node.file_path);
            quote(material, format_args!("Part {part} ({}) ", node.language.name()), &heading);
            starts.insert(index, next);
            for line in node.code.text.lines() {
                quote_code(material, next, line);
                next += 1;
            }
        }
        quote_definitions(material, shown.iter().flat_map(|node| &self.code(*node).definitions));
        let part_of = |node: u32| Some(shown.iter().position(|shown| *shown == node as usize)? + 1);
        let edges = self.bundle.edges.iter();
        let edges: BTreeSet<_> =
            edges.filter_map(|&(from, kind, to, _)| Some((part_of(from)?, kind, part_of(to)?))).collect();
        for (index, (from, kind, to)) in edges.into_iter().enumerate() {
            let heading = if index == 0 { "\nRelations\n" } else { "" };
            let _ = writeln!(material, "{heading}Part {from} {kind:?} part {to}");
        }
        starts
    }

    fn schema(&self, longest_when: usize, most_steps: usize) -> Value {
        let count = self.rules.len();
        let number = json!({ "type": "integer", "minimum": 1, "maximum": count });
        let claim = object(json!({
            "rule": number,
            "when": { "type": "string", "maxLength": longest_when },
            "then": { "type": "array", "items": { "type": "string", "maxLength": LONGEST_STEP }, "maxItems": most_steps },
            "confidence": { "type": "number" },
        }));
        let remark = object(json!({
            "rules": { "type": "array", "items": number, "minItems": 1, "maxItems": count },
            "text": { "type": "string", "maxLength": LONGEST_REMARK },
        }));
        object(json!({
            "claims": { "type": "array", "items": claim, "minItems": count, "maxItems": count },
            "remarks": { "type": "array", "items": remark, "maxItems": count },
        }))
    }

    fn heard(&self, said: &Answer<Said>) -> Answer<Vec<Heard>> {
        let mut answer = Answer::new(Vec::new(), said.is_reused);
        let claims = said.value.claims.iter().map(|claim| self.checked_claim(claim));
        let remarks = said.value.remarks.iter().filter(|remark| !remark.text.trim().is_empty());
        for checked in claims.chain(remarks.map(|remark| self.checked_remark(remark))) {
            match checked {
                Ok(heard) => answer.value.push(heard),
                Err(reason) => answer.dropped.push(reason),
            }
        }
        answer
    }

    fn checked_claim(&self, said: &SaidClaim) -> Result<Heard, String> {
        let (id, _) = nth(&self.rules, said.rule).ok_or_else(|| format!("a claim: there is no rule {}", said.rule))?;
        let (pattern, when) = (Pattern::of(self.rule(*id)), one_line(said.when.as_deref().unwrap_or_default()));
        let then: Vec<String> = said.then.iter().map(|step| one_line(step)).collect();
        let percent = if said.confidence > 1.0 { said.confidence } else { said.confidence * 100.0 };
        let claim = Claim { confidence: (percent.round() as u8).min(CERTAIN), ..plain_claim(self.bundle, *id) };
        Ok(match structure::check(&pattern, &when, &then) {
            Ok(statement) => Heard::Claim(*id, Claim { statement, verdict: Verdict::Entailed, ..claim }, None),
            Err(structure::Objection { verdict, reason }) => {
                let statement = structure::as_claimed(&pattern, &when, &then);
                let objection = Some(structure::filled(&pattern, &reason));
                Heard::Claim(*id, Claim { statement, verdict, objection, ..claim }, Some(reason))
            }
        })
    }

    fn checked_remark(&self, said: &SaidRemark) -> Result<Heard, String> {
        let text = one_line(&said.text);
        let rules: Vec<RuleId> = said.rules.iter().filter_map(|number| Some(nth(&self.rules, *number)?.0)).collect();
        let statements: Vec<String> = rules.iter().map(|id| wording::statement(self.rule(*id))).collect();
        let sources = statements.iter().map(String::as_str);
        let flaw = match figures::invented(&text, sources) {
            _ if rules.is_empty() => "it names no rule".to_owned(),
            _ if text.chars().count() > 2 * LONGEST_REMARK => "it is too long".to_owned(),
            Some(figure) => format!("its rules do not have {figure}"),
            None => return Ok(Heard::Remark(rules, text)),
        };
        Err(format!("the remark \"{}\": {flaw}", super::fault::excerpt(&text)))
    }
}
