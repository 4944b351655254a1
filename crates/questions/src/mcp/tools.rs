//! The tools: what each is for, what it takes, and its answer a page at a time.

use clap::ValueEnum;
use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use serde_json::{Value, json};
use shallflow_lineage::{Direction, Question};
use shallflow_model::{Error, ErrorKind, Result};
use shallflow_render::search::Kind;
use shallflow_wording::phrases::{count, list, printable};

use crate::{Query, Run, compare};

/// About 2,000 tokens.
const PAGE_BYTES: usize = 8_000;
const PAGE_HITS: usize = 10;

#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// It must be given. The others need not.
    Text,
    Flag,
    Count,
    Kind,
}

type Parameter = (&'static str, Form, &'static str);

struct Spec {
    name: &'static str,
    purpose: &'static str,
    parameters: &'static [Parameter],
    answer: fn(&Run, &Arguments) -> Result<String>,
}

const PAGE: Parameter = ("page", Form::Count, "Which page of a long reply, from 1");
const FOLLOWED: Parameter = (
    "name",
    Form::Text,
    "A field (NAME, or PROGRAM.NAME where that is ambiguous), data set, table, TABLE.COLUMN, program or copybook",
);
const ALL: Parameter = ("all", Form::Flag, "Every step, name and rule id, not only the nearest");

const TOOLS: &[Spec] = &[
    Spec {
        name: "summary",
        purpose: "What the system is for: its business functions, main data, batch flow, and what is missing from the source.",
        parameters: &[PAGE],
        answer: |run, given| given.paged(&run.summary()?),
    },
    Spec {
        name: "search",
        purpose: "Finds business functions, rules, programs, stores (data sets and database tables), tables of values and \
                  fields, best first. Each hit starts with its kind and the name that `show` takes.",
        parameters: &[
            ("words", Form::Text, "A few words of the business, a message, a number, a name from the source, or an id"),
            ("kind", Form::Kind, "Only hits of this kind"),
            ("plumbing", Form::Flag, "Also technical rules, such as logging and the handling of faults"),
            PAGE,
        ],
        answer: search,
    },
    Spec {
        name: "show",
        purpose: "One thing in full. A function: its refusals and steps in order, with the id and lines of each rule. \
                  A rule: its statement, preconditions, review and source text. Also a program, store, table or field, \
                  or some source lines.",
        parameters: &[("name", Form::Text, "An id or its start, a name, a transaction, or FILE:FIRST-LAST"), PAGE],
        answer: |run, given| given.paged(&run.show(given.text("name"))?.text),
    },
    Spec {
        name: "lineage",
        purpose: "Where a value comes from, statement by statement, back to screens, data sets, tables and constants. \
                  The first call of this or of `impact` reads the whole estate, and is slow on a large one.",
        parameters: &[FOLLOWED, ALL, PAGE],
        answer: |run, given| follow(run, given, Direction::Backwards),
    },
    Spec {
        name: "impact",
        purpose: "What a change to a field, copybook, program, data set or column reaches: fields, stores, programs, jobs and rules.",
        parameters: &[
            FOLLOWED,
            (
                "widen",
                Form::Count,
                "Also say where the value would be cut if the field had so many more digits or characters",
            ),
            ALL,
            PAGE,
        ],
        answer: |run, given| follow(run, given, Direction::Forwards),
    },
    Spec {
        name: "compare",
        purpose: "The rules and tables that differ between two programs, such as two years' versions or two near copies.",
        parameters: &[
            ("old", Form::Text, "A program, or its file"),
            ("new", Form::Text, "The program to compare it with"),
            PAGE,
        ],
        answer: |run, given| {
            let (rules, tables) = (&run.validation.requirements.to_vec(), &run.validation.tables);
            given.paged(&compare::text(&compare::programs(rules, tables, given.text("old"), given.text("new"))?))
        },
    },
    Spec {
        name: "examples",
        purpose: "Worked examples: inputs, and the outputs that the code gave when it was run on them.",
        parameters: &[("name", Form::Text, "The id of a rule or a function, or a program"), PAGE],
        answer: |run, given| given.paged(&run.examples(given.text("name"))?),
    },
];

fn kinds() -> Vec<&'static str> {
    Kind::value_variants().iter().map(|kind| kind.word()).collect()
}

pub fn described() -> Vec<Tool> {
    let property = |&(name, form, description): &Parameter| {
        let mut schema = match form {
            Form::Text => json!({ "type": "string" }),
            Form::Flag => json!({ "type": "boolean" }),
            Form::Count => json!({ "type": "integer", "minimum": 1 }),
            Form::Kind => json!({ "type": "string", "enum": kinds() }),
        };
        schema["description"] = description.into();
        (name.to_owned(), schema)
    };
    let tool = |spec: &Spec| {
        let required = spec.parameters.iter().filter(|(_, form, _)| *form == Form::Text).map(|(name, ..)| *name);
        let schema = [
            ("type", "object".into()),
            ("properties", Value::Object(spec.parameters.iter().map(property).collect())),
            ("required", required.collect()),
            ("additionalProperties", false.into()),
        ];
        let schema: JsonObject = schema.into_iter().map(|(key, value)| (key.to_owned(), value)).collect();
        let manner = ToolAnnotations::new().read_only(true).idempotent(true).open_world(false);
        Tool::new(spec.name, spec.purpose, schema).with_annotations(manner)
    };
    TOOLS.iter().map(tool).collect()
}

fn refused(message: String, hint: String) -> Error {
    Error::new(ErrorKind::Usage, printable(&message)).with_hint(hint)
}

pub fn call(run: &Run, tool: &str, arguments: &JsonObject) -> Result<String> {
    let spec = TOOLS.iter().find(|spec| spec.name == tool).ok_or_else(|| {
        refused(
            format!("there is no tool named {tool}"),
            format!("the tools are {}", list(TOOLS.iter().map(|it| it.name))),
        )
    })?;
    (spec.answer)(run, &Arguments::checked(spec, arguments)?)
}

struct Arguments<'a>(&'a JsonObject);

impl<'a> Arguments<'a> {
    fn checked(spec: &Spec, given: &'a JsonObject) -> Result<Self> {
        let names = || spec.parameters.iter().map(|(name, ..)| *name);
        if let Some(other) = given.keys().find(|key| names().all(|name| name != *key)) {
            return Err(refused(format!("{} takes no {other}", spec.name), format!("it takes {}", list(names()))));
        }
        for &(name, form, description) in spec.parameters {
            let value = given.get(name).unwrap_or(&Value::Null);
            let (fits, wanted) = match form {
                Form::Text => (value.as_str().is_some_and(|text| !text.trim().is_empty()), "some text".to_owned()),
                _ if value.is_null() => continue,
                Form::Flag => (value.is_boolean(), "true or false".to_owned()),
                Form::Count => (
                    value.as_u64().is_some_and(|it| (1..=1_000_000).contains(&it)),
                    "a whole number from 1 to 1,000,000".to_owned(),
                ),
                Form::Kind => {
                    (value.as_str().is_some_and(|it| kinds().contains(&it)), format!("one of {}", list(kinds())))
                }
            };
            if !fits {
                return Err(refused(format!("{name} must be {wanted}"), format!("{name}: {description}")));
            }
        }
        Ok(Self(given))
    }

    fn text(&self, name: &str) -> &'a str {
        self.0.get(name).and_then(Value::as_str).unwrap_or_default()
    }

    fn flag(&self, name: &str) -> bool {
        self.0.get(name) == Some(&Value::Bool(true))
    }

    fn count(&self, name: &str) -> Option<u32> {
        self.0.get(name).and_then(Value::as_u64).map(|count| count as u32)
    }

    fn page(&self) -> usize {
        self.count("page").unwrap_or(1) as usize
    }

    /// What follows a page's text, or a refusal of a page past the last.
    fn ending(&self, pages: usize) -> Result<String> {
        match self.page() {
            page if page > pages.max(1) => Err(refused(
                format!("the reply has only {}", count(pages.max(1), "page")),
                "ask for one of those".into(),
            )),
            page if page < pages => {
                Ok(format!("\nPage {page} of {pages}. For more, call again with page={}.", page + 1))
            }
            _ => Ok(String::new()),
        }
    }

    fn paged(&self, mut text: &str) -> Result<String> {
        let mut pages = Vec::new();
        while text.len() > PAGE_BYTES {
            let most = text.floor_char_boundary(PAGE_BYTES);
            let (page, rest) = text.split_at(text[..most].rfind('\n').map_or(most, |end| end + 1));
            pages.push(page);
            text = rest;
        }
        pages.push(text);
        self.ending(pages.len()).map(|ending| format!("{}{ending}", pages[self.page() - 1]))
    }
}

fn search(run: &Run, given: &Arguments) -> Result<String> {
    let reply = run.search(&Query {
        words: given.text("words"),
        kind: Kind::from_str(given.text("kind"), false).ok(),
        has_plumbing: given.flag("plumbing"),
        skip: (given.page() - 1) * PAGE_HITS,
        limit: PAGE_HITS,
    })?;
    let total = reply.json["total"].as_u64().unwrap_or_default() as usize;
    Ok(reply.text + &given.ending(total.div_ceil(PAGE_HITS))?)
}

fn follow(run: &Run, given: &Arguments, direction: Direction) -> Result<String> {
    let answer = run.follow(&Question { name: given.text("name"), direction, widen: given.count("widen") })?;
    let text = answer.text_with_advice(given.flag("all"), ["all=true", "all=true"]);
    given.paged(&String::from_iter(text.lines().map(|line| printable(line) + "\n")))
}
