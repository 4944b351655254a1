//! Tarjan's algorithm, without recursion so that no chain is too long for the stack.

use crate::adjacency::Adjacency;

const NONE: usize = usize::MAX;

/// A graph's strongly connected components, numbered so that every edge between two leads to a higher number.
pub(super) struct Condensation {
    pub component_of: Vec<usize>,
    pub members: Adjacency<usize>,
    pub successors: Adjacency<usize>,
}

impl Condensation {
    pub fn new(nodes: usize, edges: impl Iterator<Item = (usize, usize)> + Clone) -> Self {
        let (count, mut component_of) = tarjan(&Adjacency::new(nodes, edges.clone()));
        component_of.iter_mut().for_each(|component| *component = count - 1 - *component);
        let between = edges.map(|(from, to)| (component_of[from], component_of[to])).filter(|(from, to)| from != to);
        let successors = Adjacency::new(count, between);
        Self { members: Adjacency::by_label(count, &component_of), successors, component_of }
    }

    pub fn len(&self) -> usize {
        self.members.len()
    }

    /// Raises each component's level above those of its predecessors, unless `is_fixed`.
    pub fn deepen(&self, levels: &mut [u32], is_fixed: impl Fn(usize) -> bool) {
        for (component, successors) in self.successors.lists().enumerate() {
            for &next in successors.iter().filter(|&&next| !is_fixed(next)) {
                levels[next] = levels[next].max(levels[component] + 1);
            }
        }
    }
}

/// The number of components, and each node's, with the deepest first.
fn tarjan(graph: &Adjacency<usize>) -> (usize, Vec<usize>) {
    let mut component_of = vec![NONE; graph.len()];
    let mut low = vec![NONE; graph.len()];
    let (mut open, mut path, mut count) = (Vec::new(), Vec::new(), 0);
    for root in 0..graph.len() {
        let mut entering = (low[root] == NONE).then_some(root);
        loop {
            if let Some(node) = entering.take() {
                low[node] = open.len();
                path.push((node, open.len(), graph[node].iter()));
                open.push(node);
            }
            let Some((node, height, successors)) = path.last_mut() else { break };
            let (node, height) = (*node, *height);
            match successors.next() {
                Some(&next) if low[next] == NONE => entering = Some(next),
                Some(&next) if component_of[next] == NONE => low[node] = low[node].min(low[next]),
                Some(_) => {}
                None => {
                    path.pop();
                    if low[node] == height {
                        open.drain(height..).for_each(|member| component_of[member] = count);
                        count += 1;
                    } else if let Some(&(parent, ..)) = path.last() {
                        low[parent] = low[parent].min(low[node]);
                    }
                }
            }
        }
    }
    (count, component_of)
}
