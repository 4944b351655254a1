//! Places boxes and arrows. The layout sees only sizes, and the page draws the text.

use std::fmt::Write;

use serde::Serialize;

use super::layers::{Layers, Link};

/// In pixels, to match `style.css`.
const LETTER_WIDTH: f64 = 7.2;
const PADDING: f64 = 22.0;
const LINE_HEIGHT: f64 = 16.0;
const LONGEST_LABEL: usize = 34;
/// The least space between two ranks, and between two boxes of one rank.
const GAPS_ACROSS: [f64; 2] = [48.0, 12.0];
const GAPS_DOWN: [f64; 2] = [28.0, 22.0];
/// Two ranks move apart by this share of the way that an arrow goes sideways, up to as much again as their gap.
const SLOPE: f64 = 0.12;
/// The space between the ends of two arrows at one box, where it has the room.
const PORT_GAP: f64 = 9.0;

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
        let [rank_gap, box_gap] = if self.runs_down { GAPS_DOWN } else { GAPS_ACROSS };
        // Sizes and points are first along the arrows and then along a rank. This turns them to x and y, and back.
        let turned = |[first, second]: [f64; 2]| if self.runs_down { [second, first] } else { [first, second] };
        let sizes: Vec<[f64; 2]> = self.nodes.iter().map(|node| turned(size(node))).collect();
        let (links, mut arrows) = self.links();
        let layers = Layers::new(&sizes.iter().map(|size| size[1] + box_gap).collect::<Vec<_>>(), &links);
        let bands = bands(&layers, &sizes, rank_gap);
        let centre = |slot: usize| {
            let [start, end] = bands[layers.slots[slot].rank];
            [start.midpoint(end).round(), layers.slots[slot].place.round()]
        };
        let ports = [0, 1].map(|end| ports(&layers, &sizes, end));
        for (index, (route, Path(text, ..))) in layers.routes.iter().zip(&mut arrows).enumerate() {
            let mut add = |command: char, points: &[[f64; 2]]| {
                for (point, before) in points.iter().zip([command, ' ', ' ']) {
                    let [x, y] = turned(*point).map(|value| value.round() as i32);
                    write!(text, "{before}{x} {y}").expect("a string takes any text");
                }
            };
            let (first, last) = (route[0], route[route.len() - 1]);
            let mut place = centre(first)[1] + ports[0][index];
            add('M', &[[centre(first)[0] + sizes[first][0] / 2.0, place]]);
            // An arrow bends only between two ranks, where there is no box.
            for pair in route.windows(2) {
                let next = centre(pair[1])[1] + if pair[1] == last { ports[1][index] } else { 0.0 };
                if next != place {
                    let (from, to) = (bands[layers.slots[pair[0]].rank][1], bands[layers.slots[pair[1]].rank][0] - 5.0);
                    add('L', &[[from, place]]);
                    add('C', &[[from.midpoint(to), place], [from.midpoint(to), next], [to, next]]);
                    place = next;
                }
            }
            add('L', &[[centre(last)[0] - sizes[last][0] / 2.0, place]]);
        }
        let nodes = self.nodes.iter().enumerate().map(|(index, node)| {
            let ([x, y], [width, height]) = (turned(centre(index)), turned(sizes[index]));
            (node.clone(), shortened(&node.label), [x, y, width, height].map(|value| value as i32))
        });
        Picture { nodes: nodes.collect(), arrows, left_out: self.left_out }
    }

    /// An arrow that would close a cycle is turned round, a dashed one first. Two that oppose each other become one.
    fn links(&self) -> (Vec<Link>, Vec<Path>) {
        let mut edges: Vec<_> = self.edges.iter().copied().filter(|(from, to, _)| from != to).collect();
        edges.sort_by_key(|&(.., is_dashed)| is_dashed);
        let (mut links, mut arrows) = (Vec::<Link>::new(), Vec::<Path>::new());
        let mut next = vec![Vec::new(); self.nodes.len()];
        for (from, to, is_dashed) in edges {
            let is_turned = leads_to(&next, to, from);
            let (from, to) = if is_turned { (to, from) } else { (from, to) };
            let is_same = |(link, arrow): (&Link, &Path)| (link.from, link.to, arrow.1) == (from, to, is_dashed);
            let index = links.iter().zip(&arrows).position(is_same).unwrap_or_else(|| {
                next[from].push(to);
                links.push(Link { from, to, weight: if is_dashed { 1.0 } else { 8.0 } });
                arrows.push(Path(String::new(), is_dashed, false, false));
                links.len() - 1
            });
            arrows[index].2 |= is_turned;
            arrows[index].3 |= !is_turned;
        }
        (links, arrows)
    }
}

fn leads_to(next: &[Vec<usize>], start: usize, goal: usize) -> bool {
    let (mut seen, mut stack) = (vec![false; next.len()], vec![start]);
    while let Some(node) = stack.pop() {
        stack.extend(next[node].iter().filter(|&&other| !std::mem::replace(&mut seen[other], true)));
    }
    seen[goal]
}

/// Where each rank starts and ends.
fn bands(layers: &Layers, sizes: &[[f64; 2]], gap: f64) -> Vec<[f64; 2]> {
    let total = layers.slots.iter().map(|slot| slot.rank + 1).max().unwrap_or(0);
    let (mut depths, mut sideways) = (vec![0.0_f64; total], vec![0.0_f64; total]);
    layers.slots.iter().zip(sizes).for_each(|(slot, size)| depths[slot.rank] = depths[slot.rank].max(size[0]));
    for pair in layers.routes.iter().flat_map(|route| route.windows(2)) {
        let (from, to) = (&layers.slots[pair[0]], &layers.slots[pair[1]]);
        sideways[from.rank] = sideways[from.rank].max((from.place - to.place).abs());
    }
    let mut start = 0.0;
    let band = |(depth, sideways): (f64, f64)| {
        let band = [start, start + depth];
        start += depth + gap + (sideways * SLOPE).min(gap).round();
        band
    };
    depths.into_iter().zip(sideways).map(band).collect()
}

/// How far from the middle of its box each arrow starts (`end` is 0) or ends (1), so that their heads stay apart.
fn ports(layers: &Layers, sizes: &[[f64; 2]], end: usize) -> Vec<f64> {
    let mut at_box = vec![Vec::new(); sizes.len()];
    for (index, route) in layers.routes.iter().enumerate() {
        let (own, other) = if end == 0 { (0, 1) } else { (route.len() - 1, route.len() - 2) };
        at_box[route[own]].push((layers.slots[route[other]].place - layers.slots[route[own]].place, index));
    }
    let mut ports = vec![0.0; layers.routes.len()];
    for (mut arrows, size) in at_box.into_iter().zip(sizes) {
        arrows.sort_by(|left, right| left.0.total_cmp(&right.0));
        let last = arrows.len().saturating_sub(1) as f64;
        // One that runs straight keeps the middle.
        let middle = arrows.iter().position(|arrow| arrow.0.abs() < 1.0).map_or(last / 2.0, |index| index as f64);
        let gap = PORT_GAP.min((size[1] / 2.0 - 8.0) / middle.max(last - middle).max(1.0));
        arrows.iter().zip(0..).for_each(|(&(_, index), order)| ports[index] = (f64::from(order) - middle) * gap);
    }
    ports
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

/// Its width and height, both even, so that its edges lie on whole pixels.
fn size(node: &Node) -> [f64; 2] {
    let letters =
        shortened(&node.label).chars().map(|letter| if letter.is_uppercase() { 1.2 } else { 1.0 }).sum::<f64>();
    let lines = if node.note.is_empty() { 1.0 } else { 2.0 };
    let width = letters.max(node.note.len() as f64 * 0.85) * LETTER_WIDTH + PADDING;
    [(width / 2.0).ceil() * 2.0, lines * LINE_HEIGHT + 12.0]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random_graphs() -> impl Iterator<Item = Graph> {
        let mut random = fastrand::Rng::with_seed(7);
        (0..60).map(move |round| {
            let total = random.usize(1..=48);
            let node = |_| Node {
                label: "é".repeat(random.usize(0..40)),
                note: "x".repeat(random.usize(0..2)),
                kind: "",
                target: String::new(),
            };
            let nodes = (0..total).map(node).collect();
            let edges = (0..random.usize(0..72)).map(|_| (random.usize(..total), random.usize(..total), random.bool()));
            Graph { nodes, edges: edges.collect(), left_out: [0, 0], runs_down: round % 2 == 0 }
        })
    }

    /// The points of a path, control points included.
    fn points(path: &Path) -> Vec<[i32; 2]> {
        let numbers = path.0.split([' ', 'M', 'L', 'C']).skip(1).map(|number| number.parse().unwrap());
        numbers.collect::<Vec<i32>>().chunks(2).map(|pair| [pair[0], pair[1]]).collect()
    }

    #[test]
    fn no_box_overlaps_another_or_lies_under_an_arrow() {
        for graph in random_graphs() {
            let picture = graph.picture();
            let corners = |&(.., [x, y, width, height]): &(Node, String, [i32; 4])| {
                [[x - width / 2, y - height / 2], [x + width / 2, y + height / 2]]
            };
            let boxes: Vec<_> = picture.nodes.iter().map(corners).collect();
            assert_eq!(boxes.len(), graph.nodes.len());
            let is_apart = |[low, high]: [[i32; 2]; 2], [one, other]: [[i32; 2]; 2]| {
                (0..2).any(|axis| one[axis].max(other[axis]) <= low[axis] || one[axis].min(other[axis]) >= high[axis])
            };
            for (index, &one) in boxes.iter().enumerate() {
                assert!(boxes[..index].iter().all(|&other| is_apart(one, other)), "{graph:?}");
            }
            for points in picture.arrows.iter().map(points) {
                let is_clear = |pair: &[[i32; 2]]| boxes.iter().all(|&one| is_apart(one, [pair[0], pair[1]]));
                assert!(points.windows(2).all(is_clear), "{graph:?}");
            }
        }
    }

    #[test]
    fn the_arrows_are_just_the_edges() {
        for graph in random_graphs() {
            let picture = graph.picture();
            let box_at = |point: [i32; 2]| {
                let touches =
                    |found: [i32; 4]| (0..2).all(|axis| 2 * (point[axis] - found[axis]).abs() <= found[axis + 2]);
                picture.nodes.iter().position(|node| touches(node.2)).unwrap()
            };
            let mut drawn = std::collections::BTreeSet::new();
            for arrow @ Path(_, is_dashed, has_start, has_end) in &picture.arrows {
                let points = points(arrow);
                let (start, end) = (box_at(points[0]), box_at(points[points.len() - 1]));
                drawn.extend(has_start.then_some((end, start, *is_dashed)));
                drawn.extend(has_end.then_some((start, end, *is_dashed)));
            }
            assert_eq!(drawn, graph.edges.iter().copied().filter(|(from, to, _)| from != to).collect());
        }
    }
}
