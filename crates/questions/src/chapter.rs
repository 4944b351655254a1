//! A chapter as plain text.

use shallflow_render::report::{Element, Node};

/// What stands under a heading, up to the next.
pub fn part<'a>(nodes: &'a [Node], title: &str) -> Option<&'a [Node]> {
    let heading = |node: &Node| matches!(node, Node::Element(Element::H2, _)).then(|| words(node));
    let rest = &nodes[nodes.iter().position(|node| heading(node).as_deref() == Some(title))? + 1..];
    Some(&rest[..rest.iter().take_while(|node| heading(node).is_none()).count()])
}

pub fn text(nodes: &[Node]) -> String {
    Vec::from_iter(nodes.iter().map(|node| block(node).join("\n"))).join("\n\n")
}

fn children(node: &Node) -> &[Node] {
    match node {
        Node::Text(_) => &[],
        Node::Element(_, inner) | Node::Link(_, inner, _) => inner,
    }
}

fn words(node: &Node) -> String {
    let inner = || children(node).iter().map(words).collect::<String>();
    match node {
        Node::Text(text) => text.clone(),
        Node::Element(..) => inner(),
        Node::Link(_, _, address) => match address.strip_prefix("#/function/") {
            Some(id) => format!("{} ({id})", inner()),
            None => format!("[{}]", inner()),
        },
    }
}

fn is_block(node: &Node) -> bool {
    matches!(node, Node::Element(Element::P | Element::Ol | Element::Ul | Element::Table, _))
}

/// Its lines.
fn block(node: &Node) -> Vec<String> {
    match node {
        Node::Element(Element::H2 | Element::H3, _) => vec![format!("## {}", words(node))],
        Node::Element(list @ (Element::Ol | Element::Ul), items) => {
            let mark = |number: usize| if *list == Element::Ol { format!("{number}. ") } else { "- ".to_owned() };
            (1..).zip(items).flat_map(|(number, inner)| item(&mark(number), children(inner))).collect()
        }
        Node::Element(Element::Table, rows) => {
            rows.iter().map(|row| Vec::from_iter(children(row).iter().map(words)).join(" | ")).collect()
        }
        _ => vec![words(node)],
    }
}

fn item(mark: &str, inner: &[Node]) -> Vec<String> {
    let runs = inner.chunk_by(|one, next| !is_block(one) && !is_block(next));
    let lines =
        runs.flat_map(|run| if is_block(&run[0]) { block(&run[0]) } else { vec![run.iter().map(words).collect()] });
    lines.enumerate().map(|(at, line)| format!("{:1$}{line}", if at == 0 { mark } else { "" }, mark.len())).collect()
}
