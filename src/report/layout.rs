//! Places boxes and arrows. The layout library sees only sizes, and the page draws the text.

use std::fmt::Write;

use layout::core::base::Orientation;
use layout::core::format::{ClipHandle, RenderBackend};
use layout::core::geometry::Point;
use layout::core::style::StyleAttr;
use layout::std_shapes::shapes::{Arrow, Element, ShapeKind};
use layout::topo::layout::VisualGraph;
use serde::Serialize;

/// In pixels, to match `style.css`.
const LETTER_WIDTH: f64 = 7.2;
const PADDING: f64 = 22.0;
const LINE_HEIGHT: f64 = 16.0;
const LONGEST_LABEL: usize = 34;
/// The space around a box. The library's own is so wide that a picture outgrows the screen.
const MARGIN_ACROSS: Point = Point { x: 64.0, y: 12.0 };
const MARGIN_DOWN: Point = Point { x: 22.0, y: 34.0 };

#[derive(Debug, Clone, Hash, Serialize)]
pub struct Node {
    pub label: String,
    pub note: String,
    /// Its style: `subsystem`, `program`, `step`, `data`, `rules` or `plain`.
    pub kind: &'static str,
    /// What it leads to: a subsystem's name, a file's path or a procedure's symbol.
    pub target: String,
}

#[derive(Debug, Default, Hash)]
pub struct Graph {
    pub nodes: Vec<Node>,
    /// From, to, and whether it is dashed.
    pub edges: Vec<(usize, usize, bool)>,
    /// How many boxes and arrows were left out to keep it legible.
    pub left_out: [usize; 2],
    /// From top to bottom, and not from left to right.
    pub runs_down: bool,
}

#[derive(Debug, Default, Serialize)]
pub struct Picture {
    /// Each with the text that fits it, its centre and its size.
    nodes: Vec<(Node, String, [i32; 4])>,
    arrows: Vec<Path>,
    left_out: [usize; 2],
}

/// An SVG path, whether it is dashed, and whether its start and its end have a head.
#[derive(Debug, Serialize)]
struct Path(String, bool, bool, bool);

impl Graph {
    pub fn picture(&self) -> Picture {
        let mut picture = Picture { left_out: self.left_out, ..Picture::default() };
        if self.nodes.is_empty() {
            return picture;
        }
        let (orientation, margin) = if self.runs_down {
            (Orientation::TopToBottom, MARGIN_DOWN)
        } else {
            (Orientation::LeftToRight, MARGIN_ACROSS)
        };
        let mut visual = VisualGraph::new(orientation);
        let handles: Vec<_> =
            self.nodes.iter().map(|node| visual.add_node(element(node, orientation, margin))).collect();
        for &(from, to, is_dashed) in self.edges.iter().filter(|(from, to, _)| from != to) {
            let mut arrow = Arrow::simple("");
            if is_dashed {
                arrow.line_style = layout::core::style::LineStyleKind::Dashed;
            }
            visual.add_edge(arrow, handles[from], handles[to]);
        }
        visual.do_it(false, false, false, &mut picture);
        for (node, handle) in self.nodes.iter().zip(handles) {
            let (centre, size) = (visual.pos(handle).center(), visual.pos(handle).size(false));
            picture.nodes.push((
                node.clone(),
                shortened(&node.label),
                [centre.x, centre.y, size.x, size.y].map(|value| value as i32),
            ));
        }
        picture
    }
}

fn shortened(label: &str) -> String {
    let letters: Vec<char> = label.chars().collect();
    if letters.len() <= LONGEST_LABEL {
        return label.to_owned();
    }
    // Names of data sets differ at their ends.
    let half = LONGEST_LABEL / 2;
    letters[..half - 1].iter().chain(&['…']).chain(&letters[letters.len() - half..]).collect()
}

fn element(node: &Node, orientation: Orientation, margin: Point) -> Element {
    let letters =
        shortened(&node.label).chars().map(|letter| if letter.is_uppercase() { 1.2 } else { 1.0 }).sum::<f64>();
    let lines = if node.note.is_empty() { 1.0 } else { 2.0 };
    let size =
        Point::new(letters.max(node.note.len() as f64 * 0.85) * LETTER_WIDTH + PADDING, lines * LINE_HEIGHT + 12.0);
    let mut element = Element::create(ShapeKind::new_box(""), StyleAttr::simple(), orientation, size);
    element.pos = layout::core::geometry::Position::new(Point::zero(), size, Point::zero(), margin);
    element
}

impl RenderBackend for Picture {
    fn draw_arrow(
        &mut self,
        path: &[(Point, Point)],
        dashed: bool,
        head: (bool, bool),
        _: &StyleAttr,
        _: Option<String>,
        _: &str,
    ) {
        let mut text = String::new();
        for (index, (first, second)) in path.iter().enumerate() {
            let (before, between) = [("M", "C"), (" ", " "), ("S", " ")][index.min(2)];
            write!(text, "{before}{:.0} {:.0}{between}{:.0} {:.0}", first.x, first.y, second.x, second.y)
                .expect("a string takes any text");
        }
        self.arrows.push(Path(text, dashed, head.0, head.1));
    }

    // Boxes are read back from the graph, where it is known which is which.
    fn draw_rect(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>, _: Option<ClipHandle>) {}
    fn draw_line(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}
    fn draw_circle(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}
    fn draw_text(&mut self, _: Point, _: &str, _: &StyleAttr) {}
    fn create_clip(&mut self, _: Point, _: Point, _: usize) -> ClipHandle {
        0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn boxes_never_overlap_whatever_the_arrows() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..40 {
            let total = random.usize(1..16);
            let node = |_| Node {
                label: "é".repeat(random.usize(0..40)),
                note: String::new(),
                kind: "",
                target: String::new(),
            };
            let nodes = (0..total).map(node).collect();
            let edges = (0..random.usize(0..24)).map(|_| (random.usize(..total), random.usize(..total), random.bool()));
            let boxes: Vec<[i32; 4]> =
                Graph { nodes, edges: edges.collect(), left_out: [0, 0], runs_down: total % 2 == 0 }
                    .picture()
                    .nodes
                    .iter()
                    .map(|node| node.2)
                    .collect();
            assert_eq!(boxes.len(), total);
            for (index, one) in boxes.iter().enumerate() {
                let is_apart = |other: &[i32; 4], axis: usize| {
                    2 * (one[axis] - other[axis]).abs() >= one[axis + 2] + other[axis + 2]
                };
                assert!(boxes[..index].iter().all(|other| is_apart(other, 0) || is_apart(other, 1)), "{boxes:?}");
            }
        }
    }
}
