//! What a name stands for in a run.

use shallflow_model::{EntryKind, Error, ErrorKind, Place, Result, Text};
use shallflow_render::search::Kind;
use shallflow_review::Recorder;

use crate::Run;

const MOST_CANDIDATES: usize = 12;
/// Where things of several kinds have a name, the first is meant.
const KINDS: [Kind; 6] = [Kind::Rule, Kind::Program, Kind::Function, Kind::Store, Kind::Table, Kind::Field];

/// An entry of that list of the validation which holds its kind.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Subject {
    pub kind: Kind,
    pub at: usize,
}

/// Its place in its list, and its names from the shortest to one that nothing else has.
type Candidate = (usize, Vec<String>);

fn at_place(name: &str, place: &Place) -> String {
    format!("{name}@{}:{}", place.file_path, place.start_line)
}

impl Run {
    /// With the other kinds that have something of this name. `kind:` before a name limits it to that kind.
    pub(crate) fn subject(&self, written: &str, reviews: &Recorder) -> Result<(Subject, Vec<Kind>)> {
        let written = written.trim();
        let limited = written.split_once(':').and_then(|(word, name)| {
            Some((KINDS.into_iter().find(|kind| kind.word().eq_ignore_ascii_case(word))?, name))
        });
        let name = limited.map_or(written, |(_, name)| name);
        let kinds = KINDS.into_iter().filter(|kind| limited.is_none_or(|(only, _)| only == *kind));
        let mut found = kinds.map(|kind| (kind, self.candidates(kind, name))).filter(|(_, all)| !all.is_empty());
        match found.next() {
            Some((kind, all)) if all.len() == 1 => Ok((Subject { kind, at: all[0].0 }, found.map(|it| it.0).collect())),
            Some((_, all)) => Err(ambiguous(written, &all)),
            None => self.by_start_of_id(name, reviews).map(|subject| (subject, Vec::new())),
        }
    }

    /// Or by an id that a rule once had.
    fn by_start_of_id(&self, name: &str, reviews: &Recorder) -> Result<Subject> {
        let starts_so = |id: &str| id.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name));
        let rules = self.validation.requirements.iter().enumerate().map(|(at, it)| (Kind::Rule, at, &it.id));
        let functions = self.validation.functions.iter().enumerate().map(|(at, it)| (Kind::Function, at, &it.id));
        let current = reviews.current_id(name);
        let is_meant = |id: &Text| **id == *current || name.contains('-') && starts_so(id);
        match &Vec::from_iter(rules.chain(functions).filter(|(.., id)| is_meant(id)))[..] {
            &[(kind, at, _)] => Ok(Subject { kind, at }),
            [] => Err(Error::new(
                ErrorKind::Usage,
                format!("no rule, function, program, store, table or field is named {name}"),
            )
            .with_hint("search for it by words; an id changes when its rule does")),
            all => Err(ambiguous(name, &Vec::from_iter(all.iter().map(|(_, at, id)| (*at, vec![id.to_string()]))))),
        }
    }

    fn candidates(&self, kind: Kind, name: &str) -> Vec<Candidate> {
        let validation = &self.validation;
        let owned = |names: &[&Text]| Vec::from_iter(names.iter().map(ToString::to_string));
        let entries = validation.entry_points.iter().filter(|entry| entry.kind == EntryKind::Transaction);
        let transactions = Vec::from_iter(entries.filter(|entry| entry.symbol.eq_ignore_ascii_case(name)));
        let all: Box<dyn Iterator<Item = Vec<String>>> = match kind {
            Kind::Rule => Box::new(validation.requirements.iter().map(|rule| owned(&[&rule.id]))),
            Kind::Function => Box::new(validation.functions.iter().map(|function| {
                let first = function.programs.first().filter(|_| function.part_of.is_none());
                let starts = transactions.iter().filter(|entry| first.is_some_and(|first| entry.runs.contains(first)));
                owned(&Vec::from_iter(starts.map(|entry| &entry.symbol).chain([&function.name, &function.id])))
            })),
            Kind::Program => Box::new(
                validation.files.iter().map(|it| owned(&Vec::from_iter(it.programs.iter().chain([&it.file_path])))),
            ),
            Kind::Store => Box::new(validation.stores.iter().map(|store| {
                let scoped = store.scope.iter().map(|scope| format!("{scope}.{}", store.name));
                let names = [&store.name].into_iter().chain(&store.aliases).map(ToString::to_string);
                names.chain(scoped).chain([format!("{}@{:?}", store.name, store.kind)]).collect()
            })),
            Kind::Table => Box::new(validation.tables.iter().map(|table| {
                let qualified = table.programs.iter().map(|program| format!("{program}.{}", table.name));
                let names = owned(&[&table.name, &table.words]).into_iter().chain(qualified);
                names.chain([at_place(&table.name, &table.place)]).collect()
            })),
            Kind::Field => Box::new(validation.dictionary.iter().map(|field| {
                let users = field.set_in.iter().chain(&field.used_in).filter_map(|place| place.split('.').next());
                let member = shallflow_source::member_name(&field.definition.file_path);
                let outer = users.chain([&*member, &*field.record]).map(|outer| format!("{outer}.{}", field.name));
                [field.name.to_string()]
                    .into_iter()
                    .chain(outer)
                    .chain([at_place(&field.name, &field.definition)])
                    .collect()
            })),
        };
        let mut found: Vec<Candidate> =
            all.enumerate().filter(|(_, names)| names.iter().any(|it| it.eq_ignore_ascii_case(name))).collect();
        // What has it for its own name goes before what is only also called so.
        if kind == Kind::Store && found.iter().any(|(_, names)| names[0].eq_ignore_ascii_case(name)) {
            found.retain(|(_, names)| names[0].eq_ignore_ascii_case(name));
        }
        found
    }
}

fn ambiguous(written: &str, all: &[Candidate]) -> Error {
    let telling = |(at, names): &Candidate| {
        let is_its_own = |name: &&String| all.iter().all(|(other, names)| other == at || !names.contains(name));
        format!("\n  {}", names.iter().find(is_its_own).unwrap_or(&names[0]))
    };
    let mut listed: String = all.iter().take(MOST_CANDIDATES).map(telling).collect();
    listed.extend((all.len() > MOST_CANDIDATES).then(|| format!("\n  and {} more", all.len() - MOST_CANDIDATES)));
    Error::new(ErrorKind::Usage, format!("{written} is ambiguous. It could be:{listed}"))
        .with_hint("give one of these names")
}
