//! An extractor's claims as leaves: each with its id, and locked from then on.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use shallflow_boundary::{Claim, Rules, Themes, Verdict};
use shallflow_cache::Parcel;
use shallflow_dataflows::{self as flow, CERTAIN, Encoding, Id, Wording, hash64, hash128};
use shallflow_model::{Check, Code, Lazy, Lines, Rule, Text, shared};
use shallflow_operators::Key;
use xxhash_rust::xxh3::xxh3_64;

use super::brief::condition_hashes;
use super::file::{Opened, Routine};
use super::pieces::Pieces;
use super::{Plugs, fingerprint, hex};

const LONGEST_PREFIX: usize = 30;
/// A leaf shares its themes with one of so many before it.
const RECENT_LEAVES: usize = 4;

/// The leaves of one procedure.
pub struct Extracted {
    head: Head,
    /// Its own are at this index.
    words: (Words, u32),
}

/// What stays in memory of them.
#[derive(Clone, Serialize, Deserialize)]
pub struct Head {
    /// What the dataflow knows of them, in the same order.
    pub record: Arc<flow::Claims>,
    /// A hash of all that the document takes from them.
    pub digest: u128,
    /// Of their names.
    #[serde(with = "shared")]
    prefix: Text,
}

/// The leaves of some procedures.
type Words = Lazy<Vec<Arc<[Leaf]>>>;

/// The leaves of one unit.
pub struct Extraction {
    /// For each node of the bundle, in its order.
    pub nodes: Vec<(Key, Arc<Extracted>)>,
    /// Of their words, if those have left memory.
    pub parcel: Option<Parcel>,
}

#[derive(Serialize, Deserialize)]
pub struct StoredExtraction(Vec<(Key, Head)>, Parcel);

impl Extraction {
    pub fn new(nodes: Vec<(Key, Extracted)>, pieces: Option<&Pieces>) -> Self {
        let Some(pieces) = pieces else {
            return Self { nodes: nodes.into_iter().map(|(key, node)| (key, Arc::new(node))).collect(), parcel: None };
        };
        let (heads, words): (_, Vec<_>) =
            nodes.into_iter().map(|(key, it)| ((key, it.head.clone()), it.leaves())).unzip();
        Self::opened(StoredExtraction(heads, pieces.wrap(&words)), Some(words), pieces)
    }

    pub fn restore(stored: StoredExtraction, pieces: &Pieces) -> Option<Self> {
        pieces.has(&stored.1).then(|| Self::opened(stored, None, pieces))
    }

    fn opened(
        StoredExtraction(heads, parcel): StoredExtraction,
        words: Option<Vec<Arc<[Leaf]>>>,
        pieces: &Pieces,
    ) -> Self {
        let words: Words = pieces.open(&parcel, words, |words| words);
        let nodes = heads.into_iter().zip(0..);
        let nodes = nodes.map(|((key, head), at)| (key, Arc::new(Extracted { head, words: (words.clone(), at) })));
        Self { nodes: nodes.collect(), parcel: Some(parcel) }
    }

    pub fn stored(&self) -> Option<StoredExtraction> {
        let heads = self.nodes.iter().map(|(key, node)| (*key, node.head.clone()));
        Some(StoredExtraction(heads.collect(), self.parcel.clone()?))
    }
}

impl std::ops::Deref for Extracted {
    type Target = Head;

    fn deref(&self) -> &Head {
        &self.head
    }
}

impl Head {
    /// The id of one of its leaves, as people read it.
    pub fn name(&self, id: Id) -> Text {
        name(&self.prefix, id)
    }
}

fn name(prefix: &str, id: Id) -> Text {
    [prefix, "-", &hex(id)].concat().into()
}

#[derive(Hash, Serialize, Deserialize)]
pub struct Leaf {
    /// Its id, as people read it.
    pub name: Text,
    pub statement: Text,
    #[serde(with = "shared")]
    pub rationale: Text,
    pub remark: Option<Text>,
    pub objection: Option<Text>,
    pub lines: Lines,
    pub rules: Box<[u32]>,
    pub is_filled: bool,
    #[serde(with = "shared")]
    pub themes: Arc<Themes>,
    /// The judge refused it, and it has given way.
    is_overruled: bool,
}

impl Leaf {
    pub fn rules<'a>(&self, code: &'a Code) -> impl Iterator<Item = &'a Rule> {
        self.rules.iter().map(|&index| &code.rules[index as usize])
    }
}

impl Extracted {
    pub fn new(file: &Opened, routine: &Routine, unit: Id, claims: Vec<Claim>, plugs: &Plugs) -> Self {
        Self::of(file, routine, unit, claims.into_iter().map(|claim| (claim, false)), plugs)
    }

    pub fn leaves(&self) -> Arc<[Leaf]> {
        self.words.0.load()[self.words.1 as usize].clone()
    }

    /// Whether the leaf at this index stands only as long as the judge does not refuse it.
    pub fn is_on_trial(&self, index: usize) -> bool {
        self.record.claims[index].question.is_some() && !self.leaves()[index].is_overruled
    }

    /// The same leaves, with the words of `rules` for each rule that the refused ones leave unstated.
    pub fn overruled(&self, file: &Opened, routine: &Routine, is_refused: impl Fn(Id) -> bool, plugs: &Plugs) -> Self {
        let is_overruled = |index: usize| {
            self.leaves()[index].is_overruled || self.is_on_trial(index) && is_refused(self.record.claims[index].id)
        };
        let mut claims: Vec<(Claim, bool)> =
            self.claims().into_iter().zip((0..self.record.claims.len()).map(is_overruled)).collect();
        let mut unstated: BTreeSet<u32> = claims
            .iter()
            .filter(|(_, is_overruled)| *is_overruled)
            .flat_map(|(claim, _)| claim.rules.clone())
            .collect();
        for (claim, is_overruled) in &claims {
            if claim.verdict == Verdict::Entailed && !is_overruled {
                claim.rules.iter().for_each(|rule| _ = unstated.remove(rule));
            }
        }
        let code = &file.procedure(routine).code;
        claims
            .extend(unstated.into_iter().map(|rule| (Claim { is_filled: true, ..Rules::claim(0, code, rule) }, false)));
        claims.sort_by(|(a, _), (b, _)| a.rules.cmp(&b.rules));
        Self::of(file, routine, self.record.unit, claims.into_iter(), plugs)
    }

    /// From claims, each with whether it is overruled.
    fn of(
        file: &Opened,
        routine: &Routine,
        unit: Id,
        claims: impl ExactSizeIterator<Item = (Claim, bool)>,
        plugs: &Plugs,
    ) -> Self {
        let procedure = file.procedure(routine);
        let code = &*procedure.code;
        let is_plain = |letter: &char| letter.is_ascii_alphanumeric() || matches!(letter, '-' | '_');
        let prefix: String = routine.program.chars().filter(is_plain).take(LONGEST_PREFIX).collect();
        let prefix: Text = match &*prefix {
            "" => "R".into(),
            whole if *whole == *routine.program => routine.program.clone(),
            part => part.into(),
        };
        let mut ordinals: FxHashMap<Id, u32> = FxHashMap::default();
        let (mut records, mut leaves) = (Vec::with_capacity(claims.len()), Vec::<Leaf>::with_capacity(claims.len()));
        let mut last_given = (&[][..], Vec::new());
        for (mut claim, is_overruled) in claims {
            hold_against(&mut claim, code, procedure.line_map.len());
            let is_refuted_by_run = hold_against_run(&mut claim, &procedure.checks);
            let text = xxh3_64(claim.statement.as_bytes());
            let rule = claim.rules.first().map(|&index| &code.rules[index as usize]);
            // A claim that does not stand must not take the id of the rule's true statement.
            let stated = claim
                .rules
                .first()
                .filter(|_| (claim.verdict == Verdict::Entailed || is_refuted_by_run) && !is_overruled);
            let base = stated.map_or_else(
                || Encoding::default().id(routine.key).id(text).finish(),
                |&index| routine.rule_ids[index as usize],
            );
            let ordinal = ordinals.entry(base).or_default();
            let id =
                if *ordinal == 0 { base } else { Encoding::default().id(base).text("again").count(*ordinal).finish() };
            *ordinal += 1;
            let given = rule.map_or(&[][..], |rule| &rule.given);
            if last_given.0 != given {
                last_given = (given, condition_hashes(given));
            }
            let previous = leaves.last().map(|leaf| &leaf.rationale).filter(|previous| ***previous == *claim.rationale);
            let themes = Themes::of(&code.title, claim.rules.iter().map(|&index| &code.rules[index as usize]));
            let same_themes = leaves.iter().rev().take(RECENT_LEAVES).find(|earlier| *earlier.themes == themes);
            let leaf = Leaf {
                themes: same_themes.map_or_else(|| Arc::new(themes), |earlier| earlier.themes.clone()),
                name: name(&prefix, id),
                statement: claim.statement.into(),
                rationale: previous.cloned().unwrap_or_else(|| claim.rationale.into()),
                remark: claim.remark.map(Text::from),
                objection: claim.objection.map(Text::from),
                lines: Lines::new(claim.lines.0, claim.lines.1),
                rules: claim.rules.into(),
                is_filled: claim.is_filled,
                is_overruled,
            };
            let is_business = !claim.is_plumbing;
            let renamed = plugs.rename.as_ref().map(|rename| rename(&leaf.statement));
            let compared = renamed.as_deref().unwrap_or(&leaf.statement);
            let needs_judge = plugs.is_model() && is_business && !claim.is_filled && claim.verdict == Verdict::Entailed;
            records.push(Arc::new(flow::Claim {
                id,
                text,
                digest: if is_business { hash64(&(text, &leaf.themes)) } else { text },
                wording: if is_business { Wording::new(compared) } else { Wording::exact(compared) },
                given: last_given.1.clone(),
                is_business,
                confidence: u32::from(claim.confidence.min(100)) * (CERTAIN / 100),
                verdict: claim.verdict,
                // No two procedures share a question, so what goes into a batch does not depend on timing.
                question: needs_judge.then(|| hash64(&(&leaf.remark, &leaf.rules, routine.key, procedure.content))),
                stances: rule.filter(|_| is_business).map(fingerprint::stances).unwrap_or_default(),
            }));
            leaves.push(leaf);
        }
        let published = records.iter().map(|claim| (claim.id, claim.is_business, claim.confidence));
        let digest = hash128(&(&leaves, Vec::from_iter(published)));
        let record = flow::Claims { file: file.partition, unit, rank: flow::rank(&code.symbol), claims: records };
        Self { head: Head { record: Arc::new(record), digest, prefix }, words: (vec![leaves.into()].into(), 0) }
    }

    /// The claims that it was made from.
    fn claims(&self) -> Vec<Claim> {
        let claim = |(leaf, record): (&Leaf, &Arc<flow::Claim>)| Claim {
            node: 0,
            lines: (leaf.lines.first, leaf.lines.last),
            rules: leaf.rules.to_vec(),
            statement: leaf.statement.to_string(),
            rationale: leaf.rationale.to_string(),
            remark: leaf.remark.as_deref().map(str::to_owned),
            confidence: (record.confidence / (CERTAIN / 100)) as u8,
            is_plumbing: !record.is_business,
            is_filled: leaf.is_filled,
            verdict: record.verdict,
            objection: leaf.objection.as_deref().map(str::to_owned),
        };
        self.leaves().iter().zip(&self.record.claims).map(claim).collect()
    }
}

/// Gate 2, for every extractor: a claim must cite lines and rules that its procedure has.
fn hold_against(claim: &mut Claim, code: &Code, line_count: u32) {
    let cited = claim.rules.len();
    claim.rules.retain(|&index| (index as usize) < code.rules.len());
    let last_line = line_count.saturating_sub(1);
    let objection = if claim.lines.0 > claim.lines.1 || claim.lines.1 > last_line {
        claim.lines = (0, last_line);
        "it cites lines that its procedure does not have"
    } else if claim.rules.is_empty() || claim.rules.len() < cited {
        "it states no rule of the code"
    } else {
        return;
    };
    if claim.verdict == Verdict::Entailed {
        (claim.verdict, claim.objection) = (Verdict::NotSupported, Some(objection.to_owned()));
    }
}

/// A claim that states its rules faithfully falls with any that a run contradicts. Says whether this one does.
fn hold_against_run(claim: &mut Claim, checks: &[Check]) -> bool {
    let fault = claim.rules.iter().find_map(|rule| match checks.get(*rule as usize)? {
        Check::Contradicted(fault) => Some(&**fault),
        _ => None,
    });
    let fault = fault.filter(|fault| claim.verdict == Verdict::Entailed || claim.objection.as_deref() == Some(fault));
    if let Some(fault) = fault {
        (claim.verdict, claim.objection) = (Verdict::Contradicted, Some(fault.to_owned()));
    }
    fault.is_some()
}
