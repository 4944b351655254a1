//! What SQL, DL/I, IDMS and Adabas reply.

use shallflow_exact::{Exec, System};
use shallflow_interpret::trace::{FIRST_VALUE, Reply, Scene};

use super::{Director, GivenKind, feed_of};

const NOT_FOUND: i128 = 100;
const STATUSES: [&str; 6] = ["SQLCODE", "SQLCA", "SQLSTATE", "DIBSTAT", "ADACODE", "ERROR-STATUS"];

impl Director<'_> {
    pub(super) fn database(&mut self, scene: &mut Scene, exec: &Exec) -> Reply {
        let (spots, command) = (scene.spots, &*exec.command);
        let named = |name: &str| exec.operands.iter().position(|operand| &*operand.name == name);
        let resource = match (exec.sql(), &exec.detail) {
            (Some(sql), _) => sql.tables.iter().map(|(table, _)| &**table).collect::<Vec<_>>().join(", "),
            (_, shallflow_exact::Detail::Idms(dml)) => dml.record.as_deref().unwrap_or_default().to_owned(),
            _ => {
                let last = exec.operands.iter().rposition(|operand| matches!(&*operand.name, "SEGMENT" | "PSB"));
                last.map(|at| self.text_of(scene, &spots[at])).unwrap_or_default()
            }
        };
        let (system, feed) = match exec.system {
            System::Dli => ("dli", feed_of(command, &resource)),
            System::Idms => ("idms", feed_of("idms", &scene.site.0.to_string())),
            System::Adabas => ("adabas", feed_of("cursor", &format!("{:?}", exec.cursor))),
            _ => ("sql", feed_of("cursor", &format!("{} {:?}", scene.module.key(), exec.cursor))),
        };
        if command == "OPEN" {
            self.counts.remove(&feed);
        } else if command == "GN" || command == "GU" {
            self.counts.retain(|known, _| !self.task.children.contains(known));
        } else if command == "GNP" {
            self.task.children.push(feed);
        }
        self.begin(scene, system, command, resource);
        let is_read =
            |at: &usize| exec.operands[*at].is_read && !matches!(&*exec.operands[*at].name, "SEGMENT" | "PSB" | "PCB");
        (0..spots.len()).filter(is_read).for_each(|at| self.send(scene, &exec.operands[at].name, &spots[at]));
        let is_next =
            matches!(command, "FETCH" | "GN" | "GNP") || exec.system == System::Idms && exec.text.contains(" NEXT");
        let (ordinal, is_there) = if is_next { self.next_of(scene, feed) } else { self.lookup() };
        let succeeds = if let Some(at) = named("SQLCODE").or(named("ADACODE")) {
            if let Some(area) = named("SQLCA") {
                self.give_kept(scene, area, &spots[area]);
            }
            let end = if exec.system == System::Adabas { 3 } else { NOT_FOUND };
            let codes: &[i128] = match command {
                "SELECT" | "FETCH" | "UPDATE" | "DELETE" => &[0, end, -904, -911, 304],
                "INSERT" => &[0, -803, -904, -530, 445],
                _ => &[0, -904, -911],
            };
            let code = self.give_code(scene, at, &spots[at], if is_there { 0 } else { end }, codes);
            if let Some(state) = named("SQLSTATE").map(|at| spots[at].range.clone()) {
                self.put_text(scene, state.clone(), sql_state(code));
                scene.set_tags(state, FIRST_VALUE);
            }
            self.settle(code.to_string(), code < 0 || code == end);
            code >= 0 && code != end
        } else if let Some(at) = named("DIBSTAT") {
            let usual = match (is_there, command) {
                (true, _) => "  ",
                (false, "GN") => "GB",
                (false, _) => "GE",
            };
            let status = self.give_word(scene, at, &spots[at], usual, &["  ", "GE", "GB", "II", "AI"]);
            let succeeds = matches!(&*status, "" | "GA" | "GK" | "FW");
            self.settle(status, !succeeds);
            succeeds
        } else if let Some(at) = named("ERROR-STATUS") {
            let usual = if is_there {
                "0000"
            } else if is_next {
                "0307"
            } else {
                "0326"
            };
            let status = self.give_word(scene, at, &spots[at], usual, &["0000", "0326", "0307", "1205", "0069"]);
            let succeeds = status == "0000";
            self.settle(status, !succeeds);
            succeeds
        } else {
            true
        };
        let indicators: Vec<_> =
            exec.sql().iter().flat_map(|sql| &sql.hosts).filter_map(|host| host.indicator.as_ref()).collect();
        for (at, operand) in exec.operands.iter().enumerate() {
            if !succeeds || !operand.is_written || STATUSES.contains(&&*operand.name) {
                continue;
            }
            if operand.value.as_ref().is_some_and(|value| indicators.contains(&value)) {
                self.give_code(scene, at, &spots[at], 0, &[0, -1]);
            } else if operand.is_read {
                self.give_kept(scene, at, &spots[at]);
            } else {
                self.give_data(scene, at, &spots[at], ordinal);
            }
        }
        Reply::Done
    }

    pub(super) fn give_kept(&mut self, scene: &mut Scene, operand: usize, spot: &shallflow_interpret::trace::Spot) {
        if spot.item.is_some() {
            self.give(scene, operand, spot, GivenKind::Kept);
        }
    }
}

fn sql_state(code: i128) -> &'static str {
    match code {
        0 => "00000",
        NOT_FOUND => "02000",
        -803 => "23505",
        -530 => "23503",
        -532 => "23504",
        -811 => "21000",
        -911 => "40001",
        -913 => "57033",
        1.. => "01000",
        _ => "57011",
    }
}
