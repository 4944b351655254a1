//! The document's chapters as trees, from which the page makes its elements and the shell its text.

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use serde::{Deserialize, Serialize};
use shallflow_model::Result;

use super::files::{self, Folder};
use super::shards::hash;
use crate::markdown::Chapters;

const INTO_THE_REPORT: &str = "report/index.html";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Node {
    Text(String),
    Element(Element, Vec<Node>),
    /// With its address within the report.
    Link(Element, Vec<Node>, String),
}

/// By their names in HTML.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Element {
    A,
    B,
    Blockquote,
    Code,
    H2,
    H3,
    I,
    Li,
    Ol,
    P,
    Span,
    Table,
    Td,
    Th,
    Tr,
    Ul,
}

/// Stores some chapters, and returns the name of their list.
pub fn write<'a>(folder: &Folder, chapters: &'a Chapters<'a>, indexes: impl Iterator<Item = usize>) -> Result<String> {
    let texts: Vec<String> = indexes.map(|index| chapters.text(index)).collect();
    let anchors = texts.iter().flat_map(|text| text.split("](#").skip(1)).filter_map(|rest| rest.split(')').next());
    let targets: Vec<Option<&str>> = anchors.map(|anchor| chapters.function_at(anchor)).collect();
    folder.put_keyed("chapters", hash(&(&texts, targets)), || {
        files::json(&Vec::from_iter(texts.iter().map(|text| tree(text, &|anchor| chapters.function_at(anchor)))))
    })
}

/// Without the chapter's own heading. A link that leads out of the report is only its words.
fn tree<'a>(markdown: &str, function_at: &dyn Fn(&str) -> Option<&'a str>) -> Vec<Node> {
    let address = |target: &str| match target.strip_prefix('#') {
        Some(anchor) => function_at(anchor).map(|id| format!("#/function/{id}")),
        None => target.strip_prefix(INTO_THE_REPORT).map(str::to_owned),
    };
    let (mut open, mut nodes, mut cell) = (Vec::new(), Vec::new(), Element::Td);
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
        let text = match event {
            Event::Start(tag) => {
                cell = if tag == Tag::TableHead { Element::Th } else { cell };
                let target = if let Tag::Link { dest_url, .. } = &tag { address(dest_url) } else { None };
                open.push((element(&tag, cell), target, std::mem::take(&mut nodes)));
                continue;
            }
            Event::End(tag) => {
                cell = if tag == TagEnd::TableHead { Element::Td } else { cell };
                let (element, target, outer) = open.pop().expect("each end has its start");
                let inner = std::mem::replace(&mut nodes, outer);
                nodes.push(match target {
                    Some(target) => Node::Link(Element::A, inner, target),
                    None => Node::Element(element, inner),
                });
                continue;
            }
            Event::Code(text) => {
                nodes.push(Node::Element(Element::Code, vec![Node::Text(text.into_string())]));
                continue;
            }
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => text,
            Event::SoftBreak | Event::HardBreak => "\n".into(),
            _ => continue,
        };
        match nodes.last_mut() {
            Some(Node::Text(before)) => before.push_str(&text),
            _ => nodes.push(Node::Text(text.into_string())),
        }
    }
    nodes.split_off(nodes.len().min(1))
}

fn element(tag: &Tag, cell: Element) -> Element {
    match tag {
        Tag::Paragraph => Element::P,
        Tag::Heading { level, .. } if *level <= HeadingLevel::H4 => Element::H2,
        Tag::Heading { .. } => Element::H3,
        Tag::BlockQuote(_) => Element::Blockquote,
        Tag::List(Some(_)) => Element::Ol,
        Tag::List(None) => Element::Ul,
        Tag::Item => Element::Li,
        Tag::Table(_) => Element::Table,
        Tag::TableHead | Tag::TableRow => Element::Tr,
        Tag::TableCell => cell,
        Tag::Strong => Element::B,
        Tag::Emphasis => Element::I,
        _ => Element::Span,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn escapes_are_undone_and_only_links_within_the_report_stay() {
        let markdown = "### Pay\n\n1. Report &lt;b> \\[x\\]. [P:1] [Menu](#menu) [far](https://example.com)\n\n\
                        [P:1]: report/index.html#/source/P?lines=1-1\n";
        let found = tree(markdown, &|anchor| (anchor == "menu").then_some("M-F1"));
        let item = json!([
            "Report <b> [x]. ",
            ["a", ["P:1"], "#/source/P?lines=1-1"],
            " ",
            ["a", ["Menu"], "#/function/M-F1"],
            " ",
            ["span", ["far"]]
        ]);
        assert_eq!(json!(found), json!([["ol", [["li", item]]]]));
        assert_eq!(serde_json::from_value::<Vec<Node>>(json!(found)).unwrap(), found);
    }
}
