//! The report's search, for the shell.

use serde_json::{Value, json};
use shallflow_artifacts::validation::{Class, Evidence, Verdict, verdict_words};
use shallflow_model::Result;
use shallflow_render::outline::{Outline, Role};
use shallflow_render::search::{Index, Kind, Subjects, rank};
use shallflow_review::{Standings, Status};
use shallflow_wording::phrases::{count, number};

use crate::names::Subject;
use crate::{Reply, Run};

pub struct Query<'a> {
    pub words: &'a str,
    pub kind: Option<Kind>,
    pub has_plumbing: bool,
    /// How many hits to pass over, and how many to give.
    pub skip: usize,
    pub limit: usize,
}

pub struct Catalogue {
    index: Index,
    /// By place in the index.
    listed: Vec<Listed>,
}

struct Listed {
    subject: Subject,
    /// A rule's function, by its id and its name.
    home: Option<(String, String)>,
    /// A program's name, and whether it is a job.
    program: Option<(String, bool)>,
}

impl Catalogue {
    fn new(run: &Run) -> Self {
        let outline = Outline::new(&run.validation);
        let subjects = Subjects::new(&outline);
        let places: rustc_hash::FxHashMap<&str, usize> =
            run.validation.requirements.iter().zip(0..).map(|(rule, at)| (&*rule.id, at)).collect();
        let mut entries = Vec::from_iter(subjects.things());
        entries.extend(outline.files.iter().flat_map(|file| subjects.rules(file.requirements())));
        let listed = entries.iter().map(|entry| {
            let rule = entry.id.filter(|_| entry.kind == Kind::Rule);
            let file = (entry.kind == Kind::Program).then(|| &outline.files[entry.at]);
            Listed {
                subject: Subject { kind: entry.kind, at: rule.map_or(entry.at, |id| places[id]) },
                home: rule
                    .and_then(|id| subjects.homes.of(&run.validation.requirements[places[id]]))
                    .map(|home| (home.id.to_string(), home.name.to_string())),
                program: file.map(|file| (file.name().to_owned(), file.role() == Some(Role::Job))),
            }
        });
        Self { listed: listed.collect(), index: Index::new(&entries) }
    }
}

impl Run {
    pub fn search(&self, query: &Query) -> Result<Reply> {
        let Catalogue { index, listed } = self.catalogue.get_or_init(|| Catalogue::new(self));
        let reviews = self.reviews()?;
        let ids = || (0..).zip(listed).filter_map(|(place, it)| Some((place, self.id_of(it.subject)?)));
        let reworded = ids().filter_map(|(place, id)| Some((place, reviews.standings.get(id)?.wording())));
        let reworded = Vec::from_iter(reworded.filter(|(_, words)| !words.is_empty()));
        let is_wanted = |place: u32| {
            let Subject { kind, at } = listed[place as usize].subject;
            let is_plumbing = kind == Kind::Rule && self.validation.requirements[at].class == Class::Plumbing;
            query.kind.is_none_or(|wanted| wanted == kind) && (query.has_plumbing || !is_plumbing)
        };
        let words = reviews.current_id(query.words.trim());
        let ranked = rank(index, words, ids(), &reworded, is_wanted);

        let shown = ranked.hits.iter().skip(query.skip).take(query.limit);
        let (mut lines, hits): (Vec<String>, Vec<Value>) =
            shown.map(|place| self.hit(&listed[*place as usize], &reviews.standings)).unzip();
        let total = ranked.hits.len();
        lines.push(match hits.len() {
            _ if total == 0 => "Nothing found.".to_owned(),
            0 => format!("There are only {}.", count(total, "hit")),
            all if all == total => format!("{}.", count(total, "hit")),
            some => format!("Hits {} to {} of {}.", number(query.skip + 1), number(query.skip + some), number(total)),
        });
        lines.extend(ranked.is_partial.then(|| "Nothing holds all the words, so these hold the most.".to_owned()));
        let json = json!({ "question": "search", "total": total, "is_partial": ranked.is_partial, "results": hits });
        Ok(Reply::new(&lines, json))
    }

    fn id_of(&self, Subject { kind, at }: Subject) -> Option<&str> {
        match kind {
            Kind::Rule => Some(&self.validation.requirements[at].id),
            Kind::Function => Some(&self.validation.functions[at].id),
            _ => None,
        }
    }

    /// `name` is what `show` takes.
    fn hit(&self, Listed { subject, home, program }: &Listed, standings: &Standings) -> (String, Value) {
        let (validation, Subject { kind, at }) = (&self.validation, *subject);
        let mut json = json!({ "kind": kind });
        let (name, place, text) = match kind {
            Kind::Rule => {
                let rule = &validation.requirements[at];
                let standing = standings.get(&rule.id);
                let status = standing.map_or(Status::Unreviewed, |standing| standing.status);
                let words = standing.map(|standing| standing.wording()).filter(|words| !words.is_empty());
                json["function"] = json!(home.as_ref().map(|(id, _)| id));
                (json["class"], json["status"]) = (json!(rule.class), json!(status));
                let remarks = [
                    rule.evidence.first().map(Evidence::place),
                    home.as_ref().map(|(id, name)| format!("in \"{name}\" ({id})")),
                    (rule.class == Class::Plumbing).then(|| "plumbing".to_owned()),
                    (rule.verdict != Verdict::Entailed).then(|| verdict_words(rule.verdict).to_owned()),
                    (status != Status::Unreviewed).then(|| status.words().to_owned()),
                    (!rule.preconditions.is_empty()).then(|| count(rule.preconditions.len(), "precondition")),
                ];
                let remarks = Vec::from_iter(remarks.into_iter().flatten()).join(", ");
                (rule.id.to_string(), remarks, words.unwrap_or(&rule.statement).to_owned())
            }
            Kind::Function => {
                let function = &validation.functions[at];
                let text = format!("{}. {}.", function.name, function.trigger);
                (function.id.to_string(), function.file_path.to_string(), text)
            }
            Kind::Program => {
                let (file, (name, is_job)) = (&validation.files[at], program.clone().unwrap_or_default());
                let place = format!("{}{}", file.file_path, if is_job { ", a job" } else { "" });
                (name, place, file.description.as_deref().unwrap_or_default().to_owned())
            }
            Kind::Store => {
                let store = &validation.stores[at];
                let scope = store.scope.as_ref().map(|scope| format!("of {scope}")).unwrap_or_default();
                (store.name.to_string(), scope, store.aliases.join(", "))
            }
            Kind::Table => {
                let table = &validation.tables[at];
                let place = format!("{}:{}", table.place.file_path, table.place.start_line);
                (table.name.to_string(), place, format!("{}, {}", table.words, count(table.rows.len(), "row")))
            }
            Kind::Field => {
                let field = &validation.dictionary[at];
                let place = format!("{}:{}", field.definition.file_path, field.definition.start_line);
                (field.name.to_string(), place, format!("{}; {}", field.words, field.data_type))
            }
        };
        let line = format!("{:9}{name}  {place}\n         {text}", kind.word());
        if let Some(id) = self.id_of(*subject) {
            json["id"] = id.into();
        }
        (json["name"], json["text"]) = (name.into(), text.into());
        if let Some((path, start, end)) = self.place_of(*subject) {
            (json["file_path"], json["start_line"], json["end_line"]) = (path.into(), start.into(), end.into());
        }
        (line.trim_end().to_owned(), json)
    }

    fn place_of(&self, Subject { kind, at }: Subject) -> Option<(&str, u32, u32)> {
        let validation = &self.validation;
        let of_file = |path: &str| {
            validation.files.iter().find(|file| *file.file_path == *path).map(|file| (&*file.file_path, 1, file.lines))
        };
        let place = match kind {
            Kind::Rule => {
                let own = validation.requirements[at].evidence.first()?;
                return Some((&own.file_path, own.start_line, own.end_line));
            }
            Kind::Function => return of_file(&validation.functions[at].file_path),
            Kind::Program => return of_file(&validation.files[at].file_path),
            Kind::Store => return None,
            Kind::Table => &validation.tables[at].place,
            Kind::Field => &validation.dictionary[at].definition,
        };
        Some((&place.file_path, place.start_line, place.end_line))
    }
}
