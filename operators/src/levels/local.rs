//! The steps inside one partition.

use super::Placed;
use super::condensation::Condensation;
use super::ports::Vertex;
use crate::part::Numbered;
use crate::{Key, Part, Partition};

/// A partition condensed by its own edges.
pub(super) struct Local<'a> {
    partition: Partition,
    part: &'a Part,
    numbered: Numbered<'a>,
    components: Condensation,
    /// The least key of each component, which stands for it in the port graph.
    leaders: Vec<Key>,
}

impl<'a> Local<'a> {
    pub fn new(partition: Partition, part: &'a Part) -> Self {
        let numbered = Numbered::new(partition, part.nodes.iter().map(|node| node.key), &part.edges);
        let components = Condensation::new(part.nodes.len(), numbered.inner.iter().map(|&(from, to, _)| (from, to)));
        let least = |members: &[usize]| members.iter().fold(Key::MAX, |least, &node| least.min(part.nodes[node].key));
        let leaders = components.members.lists().map(least).collect();
        Self { partition, part, numbered, components, leaders }
    }

    /// The part of the port graph that this partition holds, sorted by key.
    pub fn skeleton(&self, entered: impl Iterator<Item = Key>) -> Vec<Vertex> {
        let entered: Vec<_> = entered.filter_map(|key| Some((key, self.component(key)?))).collect();
        let kept = self.between_ports(entered.iter().map(|&(_, component)| component));
        let mut vertices = self.vertices(&kept);
        for &(source, edge) in &self.numbered.outer {
            if let Some(vertex) = &mut vertices[self.components.component_of[source]] {
                vertex.successors.push(edge.address());
            }
        }
        // An edge from outside names a node, not its leader: a stand-in of no size joins the two in a cycle.
        for (key, component) in entered {
            let leader = self.leaders[component];
            if let Some(vertex) = vertices[component].as_mut().filter(|_| key != leader) {
                vertex.successors.push((self.partition, key));
                vertices.push(Some(Vertex { key, size: 0, floor: 0, successors: vec![(self.partition, leader)] }));
            }
        }
        let mut vertices: Vec<Vertex> = vertices.into_iter().flatten().collect();
        for vertex in &mut vertices {
            vertex.successors.sort_unstable();
            vertex.successors.dedup();
        }
        vertices.sort_unstable_by_key(|vertex| vertex.key);
        vertices
    }

    /// Every node's place, given those of the skeleton's vertices.
    pub fn place(&self, ports: impl Iterator<Item = Placed>) -> Vec<Placed> {
        let mut fixed = vec![None; self.components.len()];
        for port in ports {
            if let Some(component) = self.component(port.key) {
                fixed[component] = Some(port);
            }
        }
        let mut levels: Vec<u32> = fixed.iter().map(|port| port.map_or(0, |port| port.level)).collect();
        self.components.deepen(&mut levels, |component| fixed[component].is_some());
        let place = |(node, &own): (&crate::Node, &usize)| {
            let alone = (self.leaders[own], self.size(own));
            let (component, size) = fixed[own].map_or(alone, |port| (port.component, port.size));
            Placed { key: node.key, component, size, level: levels[own] }
        };
        let mut placed: Vec<Placed> = self.part.nodes.iter().zip(&self.components.component_of).map(place).collect();
        placed.sort_unstable_by_key(|placed| placed.key);
        placed
    }

    fn component(&self, key: Key) -> Option<usize> {
        self.numbered.position.get(&key).map(|&node| self.components.component_of[node])
    }

    fn size(&self, component: usize) -> u32 {
        self.components.members[component].len() as u32
    }

    /// Marks the ports, and the components on a path from an entered node to a port.
    fn between_ports(&self, entered: impl Iterator<Item = usize>) -> Vec<bool> {
        let successors = &self.components.successors;
        let mut reached = vec![false; self.components.len()];
        entered.for_each(|component| reached[component] = true);
        let mut kept = reached.clone();
        self.numbered.outer.iter().for_each(|&(source, _)| kept[self.components.component_of[source]] = true);
        for component in 0..reached.len() {
            if reached[component] {
                successors[component].iter().for_each(|&next| reached[next] = true);
            }
        }
        for component in (0..kept.len()).rev() {
            kept[component] |= reached[component] && successors[component].iter().any(|&next| kept[next]);
        }
        kept
    }

    /// A vertex for each kept component, with its edges inside the partition.
    fn vertices(&self, kept: &[bool]) -> Vec<Option<Vertex>> {
        let mut levels = vec![0; kept.len()];
        self.components.deepen(&mut levels, |_| false);
        let mut floors = vec![0; kept.len()];
        let vertex = |(component, successors): (usize, &[usize])| {
            let successors = successors.iter().copied().filter(|&next| kept[next]);
            if !kept[component] {
                // It precedes a kept component, so nothing outside reaches it and its own level is final.
                successors.for_each(|next| floors[next] = u32::max(floors[next], levels[component] + 1));
                return None;
            }
            let successors = successors.map(|next| (self.partition, self.leaders[next])).collect();
            Some(Vertex {
                key: self.leaders[component],
                size: self.size(component),
                floor: floors[component],
                successors,
            })
        };
        self.components.successors.lists().enumerate().map(vertex).collect()
    }
}
