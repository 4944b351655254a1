//! What files reply.

use shallflow_exact::{Assign, File};
use shallflow_interpret::trace::{Reply, Scene};

use super::{Director, Fork, Given, GivenKind, feed_of};

/// The operand whose edits choose the status.
const STATUS: usize = 9;

impl Director<'_> {
    pub(super) fn file(
        &mut self,
        scene: &mut Scene,
        file: &File,
        verb: &str,
        is_keyed: bool,
        handles_failure: bool,
    ) -> Reply {
        let name = match &file.assign {
            Assign::Name(name) => name.trim().to_owned(),
            Assign::Item(_) => file.name.to_string(),
        };
        let (feed, spots, page) = (feed_of("file", &name), scene.spots, self.page);
        self.begin(scene, "file", verb, name);
        if matches!(verb, "OPEN" | "START") {
            self.counts.remove(&feed);
        }
        let (ordinal, is_there) = match verb {
            "READ" if is_keyed => self.lookup(),
            "READ" => self.next_of(scene, feed),
            _ => (0, true),
        };
        let (expected, failures): (&[&str], &[&str]) = match (verb, is_keyed) {
            ("OPEN", _) => (&[], &["35", "37", "90", "97"]),
            ("READ", false) => (&["10"], &["30", "90", "04"]),
            ("WRITE", true) => (&["22"], &["24", "30", "90"]),
            ("WRITE", false) => (&[], &["34", "90"]),
            ("CLOSE", _) | (_, false) => (&[], &["30", "90"]),
            (_, true) => (&["23"], &["30", "90"]),
        };
        let statuses = ["00"].iter().chain(expected).chain(failures.iter().filter(|_| handles_failure));
        let statuses: Vec<_> = statuses.map(|status| page.bytes(status.as_bytes())).collect();
        let (slot, mut status) = (self.slot(scene, STATUS), statuses[usize::from(!is_there)].clone());
        self.edit(slot, &mut status);
        if file.status.is_none() && handles_failure {
            self.log.forks.push(Fork { site: scene.site, slot, offset: 0, values: statuses[1..].to_vec() });
        }
        let (first, ask, kind) = (scene.take_status(), self.log.asks.len() - 1, GivenKind::Status(statuses));
        self.log.givens.push(Given { slot, first, bytes: status.clone(), field: None, kind, ask });
        let succeeds = page.latin(status[0]) == b'0';
        self.settle(page.string(&status), !succeeds);
        match (verb, spots) {
            ("WRITE" | "REWRITE", [record]) => self.send(scene, &file.name, record),
            (_, [_, key]) if key.item.is_some() => self.send(scene, &file.name, key),
            _ => {}
        }
        if verb == "READ" && succeeds {
            self.give_record(scene, 0, &spots[0], spots.get(1), ordinal);
        }
        if matches!(verb, "WRITE" | "REWRITE") || verb == "READ" && succeeds {
            self.ask().bytes.push(scene.bytes_of(&spots[0]).to_vec());
        }
        Reply::Status([status[0], status[1]], first)
    }
}
