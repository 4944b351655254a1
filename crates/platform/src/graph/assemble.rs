//! Puts a file together from nodes whose spans nest, overlap or leave lines out.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use shallflow_model::Text;

use super::stored::StoredNode;

/// The text of nodes, by their ids.
pub type Texts = FxHashMap<Text, String>;

/// The outermost nodes, whose spans hold every line that any node holds.
pub fn cover(nodes: &[StoredNode]) -> Vec<&StoredNode> {
    let mut sorted: Vec<&StoredNode> = nodes.iter().collect();
    sorted.sort_by_key(|node| (node.start_line, Reverse(node.end_line), &node.node_id));
    let mut reached = 0;
    sorted.retain(|node| {
        let goes_further = node.end_line > reached;
        reached = reached.max(node.end_line);
        goes_further
    });
    sorted
}

/// The lines of one file. A line that no text has given is `None`.
pub struct Lines<'a>(Vec<Option<&'a str>>);

impl<'a> Lines<'a> {
    /// Where two nodes disagree, the longer one is believed: the shorter may begin in the middle of a line.
    pub fn new(nodes: &[StoredNode], texts: &'a Texts) -> Self {
        let mut known: Vec<_> = nodes.iter().filter_map(|node| Some((node, texts.get(&node.node_id)?))).collect();
        known.sort_by_key(|(node, _)| (Reverse(node.end_line - node.start_line), node.start_line, &node.node_id));
        let mut lines = vec![None; nodes.iter().map(|node| node.end_line as usize).max().unwrap_or_default()];
        for (node, text) in known {
            for (slot, line) in lines[span(node)].iter_mut().zip(text.lines()) {
                slot.get_or_insert(line);
            }
        }
        Self(lines)
    }

    pub fn lacks_some_of(&self, node: &StoredNode) -> bool {
        self.0[span(node)].contains(&None)
    }

    /// A missing line is left blank, so that the others keep their numbers.
    pub fn into_text(self) -> String {
        self.0.into_iter().flat_map(|line| [line.unwrap_or_default(), "\n"]).collect()
    }
}

fn span(node: &StoredNode) -> std::ops::Range<usize> {
    node.start_line as usize - 1..node.end_line as usize
}

/// The first line that lies in no node, and how many there are.
pub fn uncovered(nodes: &[StoredNode], line_count: u32) -> Option<(u32, u32)> {
    let spans = cover(nodes).into_iter().map(|node| (node.start_line, node.end_line));
    let (mut reached, mut missing) = (0, None);
    for (start, end) in spans.chain([(line_count.saturating_add(1), line_count)]) {
        if start > reached + 1 {
            missing.get_or_insert((reached + 1, 0)).1 += start - reached - 1;
        }
        reached = end;
    }
    missing
}

#[cfg(test)]
mod tests {
    use super::*;

    fn node(start_line: u32, end_line: u32) -> StoredNode {
        StoredNode { node_id: format!("{start_line}-{end_line}").into(), start_line, end_line, ..StoredNode::default() }
    }

    #[test]
    fn the_cover_of_any_spans_gives_back_the_lines_that_they_hold() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..500 {
            let starts: Vec<u32> = (0..random.usize(1..8)).map(|_| random.u32(1..30)).collect();
            let nodes: Vec<_> = starts.into_iter().map(|start| node(start, random.u32(start..30))).collect();
            let text_of = |node: &StoredNode| (node.start_line..=node.end_line).map(|n| format!("{n}\r\n")).collect();
            let texts = cover(&nodes).into_iter().map(|node| (node.node_id.clone(), text_of(node))).collect();
            let text = Lines::new(&nodes, &texts).into_text();
            let is_held = |line: &u32| nodes.iter().any(|node| (node.start_line..=node.end_line).contains(line));
            for (number, line) in (1..).zip(text.lines()) {
                assert_eq!(line, if is_held(&number) { number.to_string() } else { String::new() });
            }
            let missing: Vec<u32> = (1..=30).filter(|line| !is_held(line)).collect();
            assert_eq!(uncovered(&nodes, 30), Some((missing[0], missing.len() as u32)));
        }
    }

    #[test]
    fn an_inner_node_fills_what_its_parent_lacks_and_overrides_nothing() {
        let nodes = [node(1, 3), node(2, 3)];
        let mut texts = Texts::from_iter([("1-3".into(), "a\n  b".to_owned())]);
        assert!(Lines::new(&nodes, &texts).lacks_some_of(&nodes[1]));
        texts.insert("2-3".into(), "b\nc".into());
        assert_eq!(Lines::new(&nodes, &texts).into_text(), "a\n  b\nc\n");
    }
}
