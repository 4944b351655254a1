//! Reads one member, and records what it looked up on the way.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use shallflow_cobol::{self as cobol, Context};
use shallflow_cobol_syntax::text::{self, Expanded, Found, Library, Options, Request};
use shallflow_jobs::{self as jobs, Labels, Wiring};
use shallflow_model::{
    Body, Dialect, Gap, GapKind, Name, Namespace, Node, NodeKey, NodeKind, Place, Reading, Text, given_path,
};
use shallflow_source::{self as source, Format, Kind};
use shallflow_wording::Glossary;

use super::ims::Catalogue;
use super::lookup::Lookup;
use super::members::{Member, Members, Wanted};
use super::summary::Summary;

/// The labels of each screen map, by its name and then the file that defines it.
pub type Screens = FxHashMap<Text, BTreeMap<Text, Labels>>;

/// Gate 2, as [`shallflow_cobol::Gate`].
pub type Gate = dyn Fn(&cobol::Derivation) -> Vec<Vec<shallflow_model::Check>> + Send + Sync;

#[derive(Serialize, Deserialize)]
pub struct Readers {
    pub glossary: Arc<Glossary>,
    pub format: Format,
    pub dialect: Dialect,
    #[serde(serialize_with = "write_gate", deserialize_with = "read_gate")]
    pub gate: Option<Arc<Gate>>,
    pub defines: Vec<String>,
    pub max_node_tokens: u32,
    pub max_analysis_steps: usize,
}

/// Another process is told only whether to run Gate 2.
fn write_gate<S: Serializer>(gate: &Option<Arc<Gate>>, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_bool(gate.is_some())
}

fn read_gate<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Arc<Gate>>, D::Error> {
    Ok(bool::deserialize(input)?.then(|| Arc::new(shallflow_check::check) as Arc<Gate>))
}

/// What was found in one member.
#[derive(Clone)]
pub struct Unit {
    pub summary: Arc<Summary>,
    /// Its nodes, rules and positions, on which no other file depends.
    pub body: Body,
    pub lookups: Vec<Lookup>,
    /// The members whose text it took in.
    pub included: Vec<Text>,
    /// It was read as a member that others take in.
    pub is_included: bool,
    /// It is a listing of this program, and so was not read.
    pub superseded_by: Option<Text>,
}

impl Readers {
    pub fn read(
        &self,
        member: &Member,
        is_included: bool,
        members: &Members,
        screens: &Screens,
        catalogue: &Catalogue,
    ) -> Unit {
        let options = Options { format: self.format, defines: &self.defines, ..Options::default() };
        let mut shelf = Shelf::new(members, options);
        let maps = RefCell::new(Vec::new());
        let screen_labels = |name: &str| {
            maps.borrow_mut().push(Lookup::map(name));
            let nearest = screens.get(name)?.iter().min_by_key(|(path, _)| source::distance(&member.path, path));
            nearest.map(|(_, labels)| labels.clone())
        };
        let ims = |name: &str| {
            maps.borrow_mut().push(Catalogue::lookup(name));
            catalogue.find(name, &member.path)
        };
        let context = Context {
            ims: &ims,
            glossary: &self.glossary,
            dialect: self.dialect,
            max_node_tokens: self.max_node_tokens,
            max_analysis_steps: self.max_analysis_steps,
            screen_labels: &screen_labels,
            gate: self.gate.as_deref().map(|gate| gate as &cobol::Gate),
        };
        if let Some(listing) = &member.listing {
            shelf
                .lookups
                .extend([&listing.program, &source::member_name(&member.path)].map(|name| Lookup::member(name)));
        }
        let superseded_by = members.source_of(member).cloned();
        let outcome = match superseded_by {
            Some(_) => Ok(Default::default()),
            None => catch_unwind(AssertUnwindSafe(|| self.read_as_kind(member, is_included, &mut shelf, &context))),
        };
        let (mut reading, mut wiring) = outcome.unwrap_or_else(|panic| {
            if panic.is::<shallflow_cache::Lost>() {
                resume_unwind(panic);
            }
            let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            let message = format!("not read: the reader failed on this file ({})", cause.unwrap_or("no cause given"));
            (Reading { gaps: vec![not_read(member, message)], ..Reading::default() }, Wiring::default())
        });
        // A procedure may be read again after the programs, so only jobs tell them their PSBs.
        wiring.ims.retain(|_| member.is_job || member.kind == Kind::Ims);
        reading.gaps.extend(member.doubts.iter().cloned());
        reading.unresolved.iter_mut().for_each(|missing| missing.file_path = given_path(&missing.file_path));
        let whole = reading.gaps.iter_mut().filter(|gap| gap.kind == GapKind::NotRead);
        whole.for_each(|gap| gap.line = gap.line.max(member.first_line));
        let Shelf { mut lookups, mut included, .. } = shelf;
        lookups.extend(maps.take());
        lookups.sort_unstable();
        lookups.dedup();
        included.sort_unstable();
        included.dedup();
        let summary = Arc::new(Summary::of(&reading, wiring));
        Unit { summary, body: reading.into(), lookups, included, is_included, superseded_by }
    }

    fn read_as_kind(
        &self,
        member: &Member,
        is_included: bool,
        shelf: &mut Shelf,
        context: &Context,
    ) -> (Reading, Wiring) {
        let reading = match member.kind {
            _ if member.is_library => copybook(member),
            Kind::Cobol => {
                let expanded = shelf.expand(member);
                let mut reading = with_member_name(cobol::read(expanded, context), &member.path);
                let is_told = reading.gaps.iter().any(|gap| gap.kind == GapKind::NotRead);
                if reading.statements == 0 && !is_told && source::has_verbs(&member.code()) {
                    reading.gaps.push(not_read(member, "not read: none of the statements of this program was found"));
                }
                reading
            }
            Kind::Copybook if member.is_headless && !is_included => {
                let gap = not_read(member, "not read: no PROGRAM-ID was found in this file, and nothing copies it in");
                Reading { gaps: vec![gap], ..copybook(member) }
            }
            Kind::Jcl | Kind::Csd | Kind::Bms | Kind::Ims | Kind::Sql | Kind::Schedule => {
                let source = jobs::Source {
                    kind: member.kind,
                    path: &member.path,
                    text: &member.text(),
                    first_line: member.first_line,
                    is_included,
                };
                return jobs::read(&source, shelf, &self.glossary);
            }
            _ => copybook(member),
        };
        (reading, Wiring::default())
    }
}

fn not_read(member: &Member, message: impl Into<String>) -> Gap {
    Gap::new(&member.path, member.first_line, message).of_kind(GapKind::NotRead)
}

/// A COBOL member with its copybooks in place.
pub fn expand(member: &Member, members: &Members, options: Options) -> Expanded {
    Shelf::new(members, options).expand(member)
}

/// A program is loaded by the name of its member, which need not be its PROGRAM-ID.
fn with_member_name(mut reading: Reading, path: &str) -> Reading {
    let name = Name { space: Namespace::Program, text: source::member_name(path).into() };
    let first = reading.nodes.iter().find(|node| node.kind == NodeKind::Program);
    if let Some(program) = first.filter(|_| reading.definitions.iter().all(|(defined, _)| *defined != name)) {
        reading.definitions.push((name, program.key));
    }
    reading
}

fn copybook(member: &Member) -> Reading {
    let symbol: Text = source::member_name(&member.path).into();
    let key = NodeKey::new(&member.path, NodeKind::Copybook, &symbol, 0);
    let place = Place::new(&member.path, member.first_line, member.first_line + member.line_count.max(1) - 1);
    Reading {
        nodes: vec![Node {
            key,
            kind: NodeKind::Copybook,
            symbol,
            parent: None,
            place,
            description: None,
            procedure: None,
        }],
        definitions: vec![(Name { space: Namespace::Copybook, text: member.path.clone() }, key)],
        ..Reading::default()
    }
}

/// The members, as one reading sees them.
struct Shelf<'a> {
    members: &'a Members,
    options: Options<'a>,
    lookups: Vec<Lookup>,
    included: Vec<Text>,
}

impl<'a> Shelf<'a> {
    fn new(members: &'a Members, options: Options<'a>) -> Self {
        Self { members, options, lookups: Vec::new(), included: Vec::new() }
    }

    fn expand(&mut self, member: &Member) -> Expanded {
        text::expand(&member.path, member.lex(self.options), self)
    }

    fn take(&mut self, wanted: &Wanted) -> Option<(&'a Arc<Member>, Option<String>)> {
        self.lookups.push(Lookup::member(&source::member_name(wanted.name)));
        self.members.find(wanted).inspect(|(member, _)| {
            self.included.push(member.path.clone());
            // Evidence will point into the file that holds it.
            let holder = self.members.by_path.get(&given_path(&member.path)).filter(|holder| holder.is_library);
            self.included.extend(holder.map(|holder| holder.path.clone()));
        })
    }
}

impl Library for Shelf<'_> {
    fn find(&mut self, request: &Request, from: &Text, debugging: bool) -> Option<Found> {
        let kinds = [Kind::Copybook, Kind::Other, Kind::Cobol, Kind::Bms];
        let wanted = Wanted { name: &request.name, library: request.library.as_deref(), kinds: &kinds, from };
        let (member, choice) = self.take(&wanted)?;
        let lexed = member.as_copybook(debugging, || match member.kind {
            Kind::Bms => jobs::symbolic_map(&member.text(), member.first_line),
            _ => member.lex(Options { debugging, ..self.options }),
        });
        Some(Found { path: member.path.clone(), lexed, choice })
    }
}

impl jobs::Library for Shelf<'_> {
    fn member(&mut self, name: &str, library: Option<&str>, kinds: &[Kind], from: &Text) -> Option<jobs::Member> {
        let (member, choice) = self.take(&Wanted { name, library, kinds, from })?;
        Some(jobs::Member {
            path: member.path.clone(),
            text: member.text.as_ref()?.load(),
            first_line: member.first_line,
            stands_alone: member.stands_alone(),
            choice,
        })
    }
}
