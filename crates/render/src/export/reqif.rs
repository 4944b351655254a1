//! ReqIF 1.2, with the attribute names that requirements tools map by themselves.

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesStart, BytesText, Event};
use shallflow_artifacts::functions::Function;
use shallflow_artifacts::validation::{Evidence, verdict_words};
use shallflow_review::Standing;
use shallflow_wording::phrases::{capitalised, printable};
use xxhash_rust::xxh3::xxh3_128;

use super::{Home, Record};
use crate::outline::is_rule;

const TOOL: &str = concat!("shallflow ", env!("CARGO_PKG_VERSION"));
const LONGEST_STRING: usize = 32_000;
const SET_APART: &str = "Plumbing and unsupported claims";

#[derive(Clone, Copy)]
enum Kind {
    String,
    Xhtml,
    Enumeration(&'static [&'static str]),
}

impl Kind {
    fn tag(self, prefix: &str, suffix: &str) -> String {
        let name = match self {
            Self::String => "STRING",
            Self::Xhtml => "XHTML",
            Self::Enumeration(_) => "ENUMERATION",
        };
        format!("{prefix}-{name}{suffix}")
    }
}

/// Its name, its kind, and its paragraphs for one requirement.
type Attribute = (&'static str, Kind, fn(&Record) -> Vec<String>);

const CHAPTER: Attribute = ("ReqIF.ChapterName", Kind::Xhtml, |_| Vec::new());
const TEXT: Attribute = ("ReqIF.Text", Kind::Xhtml, |record| one(record.wording()));
const STATUSES: &[&str] = &["unreviewed", "accepted", "reworded", "rejected", "needs another look", "disputed", "gone"];
const VERDICTS: &[&str] = &["entailed", "not supported", "contradicted"];
const ATTRIBUTES: [Attribute; 14] = [
    ("ReqIF.ForeignID", Kind::String, |record| one(&record.rule.id)),
    CHAPTER,
    TEXT,
    ("Preconditions", Kind::Xhtml, |record| record.rule.preconditions.iter().map(ToString::to_string).collect()),
    ("Extracted statement", Kind::Xhtml, |record| {
        if record.wording() == &*record.rule.statement { Vec::new() } else { one(&record.rule.statement) }
    }),
    ("Rationale", Kind::Xhtml, |record| one(&record.rule.rationale)),
    ("Function", Kind::String, |record| one(record.function())),
    ("Program", Kind::String, |record| one(&record.rule.program)),
    ("Source", Kind::String, |record| record.rule.evidence.iter().map(Evidence::place).collect()),
    ("Class", Kind::Enumeration(&["business", "plumbing"]), |record| one(record.rule.class.words())),
    ("Verdict", Kind::Enumeration(VERDICTS), |record| one(verdict_words(record.rule.verdict))),
    ("Review status", Kind::Enumeration(STATUSES), |record| one(record.status().words())),
    ("Reviewer", Kind::String, |record| one(record.standing.map_or("", |standing| &standing.basis().decision.by))),
    ("Review comment", Kind::Xhtml, |record| one(record.standing.map_or("", Standing::last_comment))),
];

fn one(text: &str) -> Vec<String> {
    if text.is_empty() { Vec::new() } else { vec![text.to_owned()] }
}

/// The same in every export, so that a tool updates what it imported before.
fn identifier(parts: &[&str]) -> String {
    format!("_{:032x}", xxh3_128(parts.join("\0").as_bytes()))
}

/// A heading with what stands under it, or a requirement.
struct Item<'a> {
    identifier: String,
    heading: String,
    /// What starts the function that it heads.
    trigger: &'a str,
    record: Option<&'a Record<'a>>,
    children: Vec<Item<'a>>,
}

/// A key that tells it from its namesakes, its words, and for a function its trigger.
type Heading<'a> = (String, String, &'a str);

/// Subsystem, program and procedure.
fn program_headings<'a>(record: &Record<'a>) -> Vec<Heading<'a>> {
    let rule = record.rule;
    let top = if is_rule(rule) { capitalised(record.subsystem) } else { SET_APART.to_owned() };
    let program = format!("{}\0{}\0{}", is_rule(rule), rule.file_path, rule.program);
    let procedure = format!("{program}\0{}", rule.symbol);
    vec![(top.clone(), top, ""), (program, rule.program.to_string(), ""), (procedure, record.heading(), "")]
}

/// Subsystem, function and any choice. There are none for what is in no function.
fn function_headings<'a>(record: &Record<'a>) -> Vec<Heading<'a>> {
    let Some(Home { function, whole, subsystem, .. }) = record.home.filter(|_| is_rule(record.rule)) else {
        return Vec::new();
    };
    let heading =
        |function: &'a Function| (format!("function\0{}", function.id), function.name.to_string(), &*function.trigger);
    let top = (format!("functions\0{subsystem}"), capitalised(subsystem), "");
    [top, heading(whole)].into_iter().chain((function.id != whole.id).then(|| heading(function))).collect()
}

fn tree<'a>(records: &'a [Record<'a>], headings: fn(&Record<'a>) -> Vec<Heading<'a>>) -> Vec<Item<'a>> {
    let mut roots: Vec<Item> = Vec::new();
    for (record, headings) in records.iter().map(|record| (record, headings(record))).filter(|(_, it)| !it.is_empty()) {
        let mut level = &mut roots;
        for (key, heading, trigger) in headings {
            let identifier = identifier(&["heading", &key]);
            let index = level.iter().rposition(|item| item.identifier == identifier).unwrap_or_else(|| {
                level.push(Item { identifier, heading, trigger, record: None, children: Vec::new() });
                level.len() - 1
            });
            level = &mut level[index].children;
        }
        let identifier = identifier(&["requirement", &record.rule.id]);
        level.push(Item {
            identifier,
            heading: String::new(),
            trigger: "",
            record: Some(record),
            children: Vec::new(),
        });
    }
    roots
}

/// Two documents over the same requirements, or just that by program if no function has any.
pub fn render(title: &str, by_function: &[Record], by_program: &[Record]) -> Vec<u8> {
    let time = format!("{:.0}", jiff::Timestamp::now());
    let mut document = Document { writer: Writer::new_with_indent(Vec::new(), b' ', 1), time };
    document.event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)));
    let namespaces = [
        ("xmlns", "http://www.omg.org/spec/ReqIF/20110401/reqif.xsd"),
        ("xmlns:xhtml", "http://www.w3.org/1999/xhtml"),
    ];
    let (functions, programs) = (tree(by_function, function_headings), tree(by_program, program_headings));
    document.element("REQ-IF", &namespaces, |document| {
        document.within("THE-HEADER", |document| document.header(title));
        document.within("CORE-CONTENT", |document| {
            document.within("REQ-IF-CONTENT", |document| {
                document.within("DATATYPES", Document::datatypes);
                document.within("SPEC-TYPES", Document::types);
                document.within("SPEC-OBJECTS", |document| {
                    document.objects(&functions, false);
                    document.objects(&programs, true);
                });
                document.within("SPECIFICATIONS", |document| {
                    // A tool that takes only the first document must find every requirement there.
                    document.specification(title, "place", &programs);
                    if !functions.is_empty() {
                        document.specification(&format!("{title} by function"), "place in function", &functions);
                    }
                });
            });
        });
    });
    let mut bytes = document.writer.into_inner();
    bytes.push(b'\n');
    bytes
}

fn start_tag<'a>(tag: &'a str, attributes: &[(&str, &str)]) -> BytesStart<'a> {
    let mut start = BytesStart::new(tag);
    attributes.iter().for_each(|&(name, value)| start.push_attribute((name, &*printable(value))));
    start
}

struct Document {
    writer: Writer<Vec<u8>>,
    time: String,
}

impl Document {
    fn event(&mut self, event: Event) {
        self.writer.write_event(event).expect("memory takes any bytes");
    }

    fn element(&mut self, tag: &str, attributes: &[(&str, &str)], content: impl FnOnce(&mut Self)) {
        let start = start_tag(tag, attributes);
        self.event(Event::Start(start.borrow()));
        content(self);
        self.event(Event::End(start.to_end()));
    }

    fn within(&mut self, tag: &str, content: impl FnOnce(&mut Self)) {
        self.element(tag, &[], content);
    }

    fn text(&mut self, tag: &str, text: &str) {
        self.within(tag, |document| document.event(Event::Text(BytesText::new(&printable(text)))));
    }

    fn reference(&mut self, role: &str, tag: &str, identifier: &str) {
        self.within(role, |document| document.text(tag, identifier));
    }

    fn identified(&mut self, tag: &str, identifier: &str, more: &[(&str, &str)], content: impl FnOnce(&mut Self)) {
        let time = self.time.clone();
        self.element(tag, &[&[("IDENTIFIER", identifier), ("LAST-CHANGE", &time)], more].concat(), content);
    }

    fn header(&mut self, title: &str) {
        let time = self.time.clone();
        self.element("REQ-IF-HEADER", &[("IDENTIFIER", &identifier(&["header", &time]))], |document| {
            document.text("CREATION-TIME", &time);
            document.text("REQ-IF-TOOL-ID", TOOL);
            // The schema of ReqIF 1.2 still asks for this value.
            document.text("REQ-IF-VERSION", "1.0");
            document.text("SOURCE-TOOL-ID", TOOL);
            document.text("TITLE", title);
        });
    }

    fn datatypes(&mut self) {
        let longest = LONGEST_STRING.to_string();
        for (name, kind, _) in ATTRIBUTES {
            let limit = matches!(kind, Kind::String).then_some(("MAX-LENGTH", &*longest));
            let more: Vec<_> = [("LONG-NAME", name)].into_iter().chain(limit).collect();
            self.identified(&kind.tag("DATATYPE-DEFINITION", ""), &identifier(&["type", name]), &more, |document| {
                if let Kind::Enumeration(values) = kind {
                    document.within("SPECIFIED-VALUES", |document| document.choices(name, values));
                }
            });
        }
    }

    fn choices(&mut self, name: &str, values: &[&str]) {
        for (key, value) in values.iter().enumerate() {
            self.identified("ENUM-VALUE", &identifier(&["value", name, value]), &[("LONG-NAME", value)], |document| {
                let embedded = [("KEY", &*key.to_string()), ("OTHER-CONTENT", value)];
                document.within("PROPERTIES", |document| {
                    document.event(Event::Empty(start_tag("EMBEDDED-VALUE", &embedded)))
                });
            });
        }
    }

    fn types(&mut self) {
        self.identified("SPEC-OBJECT-TYPE", "shallflow-requirement", &[("LONG-NAME", "Requirement")], |document| {
            document.within("SPEC-ATTRIBUTES", |document| ATTRIBUTES.into_iter().for_each(|one| document.define(one)));
        });
        self.identified("SPECIFICATION-TYPE", "shallflow-document", &[("LONG-NAME", "Requirements")], |_| {});
    }

    fn define(&mut self, (name, kind, _): Attribute) {
        let single = matches!(kind, Kind::Enumeration(_)).then_some(("MULTI-VALUED", "false"));
        let more: Vec<_> = [("LONG-NAME", name)].into_iter().chain(single).collect();
        self.identified(&kind.tag("ATTRIBUTE-DEFINITION", ""), &identifier(&["attribute", name]), &more, |document| {
            document.reference("TYPE", &kind.tag("DATATYPE-DEFINITION", "-REF"), &identifier(&["type", name]));
        });
    }

    fn objects(&mut self, items: &[Item], with_requirements: bool) {
        for item in items.iter().filter(|item| with_requirements || item.record.is_none()) {
            self.identified("SPEC-OBJECT", &item.identifier, &[], |document| {
                document.within("VALUES", |document| match item.record {
                    Some(record) => ATTRIBUTES.into_iter().for_each(|one| document.value(one, &one.2(record))),
                    None => {
                        document.value(CHAPTER, &one(&item.heading));
                        document.value(TEXT, &one(item.trigger));
                    }
                });
                document.reference("TYPE", "SPEC-OBJECT-TYPE-REF", "shallflow-requirement");
            });
            self.objects(&item.children, with_requirements);
        }
    }

    fn value(&mut self, (name, kind, _): Attribute, paragraphs: &[String]) {
        if paragraphs.is_empty() {
            return;
        }
        let text = paragraphs.join(", ");
        let text = &text[..text.floor_char_boundary(LONGEST_STRING)];
        let inline = matches!(kind, Kind::String).then_some(("THE-VALUE", text));
        self.element(&kind.tag("ATTRIBUTE-VALUE", ""), inline.as_slice(), |document| {
            let definition = kind.tag("ATTRIBUTE-DEFINITION", "-REF");
            document.reference("DEFINITION", &definition, &identifier(&["attribute", name]));
            match kind {
                Kind::String => {}
                Kind::Enumeration(_) => {
                    document.reference("VALUES", "ENUM-VALUE-REF", &identifier(&["value", name, text]))
                }
                Kind::Xhtml => document.within("THE-VALUE", |document| match paragraphs {
                    [only] => document.text("xhtml:div", only),
                    _ => document.within("xhtml:div", |document| {
                        paragraphs.iter().for_each(|text| document.text("xhtml:p", text));
                    }),
                }),
            }
        });
    }

    /// `places` keeps the identifiers of its places apart from those of the other document.
    fn specification(&mut self, title: &str, places: &str, items: &[Item]) {
        self.identified("SPECIFICATION", &identifier(&["document", title]), &[("LONG-NAME", title)], |document| {
            document.reference("TYPE", "SPECIFICATION-TYPE-REF", "shallflow-document");
            document.hierarchy(places, items);
        });
    }

    fn hierarchy(&mut self, places: &str, items: &[Item]) {
        if items.is_empty() {
            return;
        }
        self.within("CHILDREN", |document| {
            for item in items {
                document.identified("SPEC-HIERARCHY", &identifier(&[places, &item.identifier]), &[], |document| {
                    document.reference("OBJECT", "SPEC-OBJECT-REF", &item.identifier);
                    document.hierarchy(places, &item.children);
                });
            }
        });
    }
}
