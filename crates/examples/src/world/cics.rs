//! What CICS replies, and where its handlers lead.

use shallflow_exact::lower::{cics_response, cics_response_name};
use shallflow_exact::{Exec, Expr, ParagraphId};
use shallflow_interpret::trace::{FIRST_VALUE, Reply, Scene, Spot};

use super::calls::shortened;
use super::task::{KEY, KEYS, key_name};
use super::{Director, Fork, GivenKind, feed_of};

/// The options that name what a command works on.
const RESOURCES: [&str; 9] = ["FILE", "DATASET", "MAP", "QUEUE", "QNAME", "PROGRAM", "CONTAINER", "COUNTER", "TRANSID"];
/// The options whose values are outputs.
const SENT: [&str; 9] = ["FROM", "COMMAREA", "RIDFLD", "ABCODE", "VALUE", "ITEM", "TEXT", "PROGRAM", "TRANSID"];
/// Stands among the handlers for `HANDLE ABEND`.
const ABEND: &str = "LABEL";

/// The conditions that a command usually meets. For one that gives record after record, the first is their end.
fn conditions(command: &str) -> &'static [&'static str] {
    match command {
        "READNEXT" | "READPREV" => &["ENDFILE", "IOERR", "NOTFND"],
        "READ" | "STARTBR" | "RESETBR" | "DELETE" => &["NOTFND", "IOERR", "NOTOPEN"],
        "WRITE" => &["DUPREC", "IOERR", "NOSPACE"],
        "REWRITE" => &["IOERR", "INVREQ"],
        "READQ TS" => &["ITEMERR", "QIDERR", "IOERR"],
        "READQ TD" => &["QZERO", "QIDERR", "IOERR"],
        "WRITEQ TS" | "WRITEQ TD" | "DELETEQ TS" | "DELETEQ TD" => &["QIDERR", "IOERR"],
        "RETRIEVE" => &["ENDDATA", "IOERR"],
        "RECEIVE MAP" => &["MAPFAIL", "INVREQ"],
        "RECEIVE" => &["LENGERR", "INVREQ"],
        "LINK" | "XCTL" | "INQUIRE PROGRAM" => &["PGMIDERR", "NOTAUTH"],
        "GET CONTAINER" => &["CONTAINERERR", "LENGERR"],
        _ => &["INVREQ"],
    }
}

/// A command with its operands.
#[derive(Clone, Copy)]
struct Command<'a> {
    exec: &'a Exec,
    spots: &'a [Spot],
}

impl<'a> Command<'a> {
    fn position(self, name: &str) -> Option<usize> {
        self.exec.operands.iter().position(|operand| &*operand.name == name)
    }

    fn spot(self, name: &str) -> Option<&'a Spot> {
        self.position(name).map(|at| &self.spots[at])
    }

    fn length(self) -> Option<i64> {
        self.spot("LENGTH").or(self.spot("FLENGTH"))?.number
    }

    /// Whether the program looks at the response itself.
    fn is_checked(self) -> bool {
        self.position("RESP").or(self.position("NOHANDLE")).is_some()
    }
}

impl Director<'_> {
    pub(super) fn cics(&mut self, scene: &mut Scene, exec: &Exec) -> Reply {
        let (command, name) = (Command { exec, spots: scene.spots }, &*exec.command);
        self.task.handlers.split_off(&(scene.depth + 1));
        if name.starts_with("HANDLE") || name.starts_with("IGNORE") {
            return self.set_handlers(scene, exec);
        }
        let resource = RESOURCES.iter().find_map(|option| command.spot(option));
        let resource = resource.map(|spot| self.text_of(scene, spot)).unwrap_or_default();
        let feed = feed_of(if name.contains('Q') { "queue" } else { "cics" }, &resource);
        self.begin(scene, "cics", name, resource.clone());
        for (operand, spot) in exec.operands.iter().zip(command.spots) {
            match &*operand.name {
                _ if !operand.is_read || name == "LINK" => {}
                "FROM" | "COMMAREA" => self.send(scene, &operand.name, &shortened(spot, command.length())),
                "PROGRAM" | "TRANSID" => self.send(scene, &operand.name, &Spot { is_whole: false, ..spot.clone() }),
                option if SENT.contains(&option) => self.send(scene, &operand.name, spot),
                _ => {}
            }
        }
        if matches!(name, "STARTBR" | "RESETBR") {
            self.counts.remove(&feed);
        }
        let (ordinal, is_there) = match name {
            "READNEXT" | "READPREV" | "READQ TS" | "READQ TD" | "RETRIEVE" => self.next_of(scene, feed),
            "READ" => self.lookup(),
            _ => (self.times, true),
        };
        let response = self.respond(scene, command, is_there);
        if matches!(response, "NORMAL" | "DUPKEY" | "LENGERR") {
            self.fill_operands(scene, command, ordinal);
        }
        if name == "ABEND" {
            return if command.position("CANCEL").is_some() { self.abend_task() } else { self.abend(scene) };
        }
        if let Some(reply) = self.handle(scene, command, response) {
            return reply;
        }
        let area = command.spot("COMMAREA").map(|area| shortened(area, command.length()).range);
        match name {
            _ if response != "NORMAL" => Reply::Done,
            "LINK" => Reply::Link { program: resource, area: area.unwrap_or_default() },
            "RETURN" if scene.depth == 1 && command.position("TRANSID").is_some() => {
                let area = area.unwrap_or_default();
                self.task.next_area = Some((scene.bytes[area.clone()].to_vec(), scene.tags(area).to_vec()));
                self.log.can_go_on = true;
                Reply::Return
            }
            "RETURN" | "XCTL" => Reply::Return,
            _ => Reply::Done,
        }
    }

    /// A program that the estate lacks may leave anything in its area.
    pub(super) fn unlinked(&mut self, scene: &mut Scene, exec: &Exec) -> Reply {
        let command = Command { exec, spots: scene.spots };
        if let Some(at) = command.position("COMMAREA") {
            let area = shortened(&command.spots[at], command.length());
            self.send(scene, &exec.operands[at].name, &area);
            self.give_kept(scene, at, &area);
        }
        Reply::Done
    }

    fn set_handlers(&mut self, scene: &Scene, exec: &Exec) -> Reply {
        let handlers = self.task.handlers.entry(scene.depth).or_default();
        for (name, label) in &exec.handlers {
            _ = if label.is_some() { handlers.insert(name.clone(), *label) } else { handlers.remove(name) };
        }
        let options = exec.operands.iter().filter(|operand| operand.value.is_none());
        match &*exec.command {
            "IGNORE CONDITION" => handlers.extend(options.map(|condition| (condition.name.clone(), None))),
            "HANDLE ABEND" if exec.handlers.is_empty() => _ = handlers.remove(ABEND),
            _ => {}
        }
        Reply::Done
    }

    fn handler(&self, scene: &Scene, name: &str) -> Option<Option<ParagraphId>> {
        self.task.handlers.get(&scene.depth)?.get(name).copied()
    }

    /// Gives the response, and returns its name.
    fn respond(&mut self, scene: &mut Scene, command: Command, is_there: bool) -> &'static str {
        let name = &*command.exec.command;
        let mut codes = vec![0];
        codes.extend(conditions(name).iter().filter_map(|name| cics_response(name)).map(i128::from));
        let Some(at) = command.position("RESP").or(command.position("EIBRESP")) else { return "NORMAL" };
        let (spot, usual) = (&command.spots[at], codes[usize::from(!is_there)]);
        let code = self.give_code(scene, at, spot, usual, &codes);
        if let Some(copy) = command.spot("EIBRESP").filter(|copy| copy.range != spot.range) {
            self.put_number(scene, copy, code);
            let tags = scene.tags(spot.range.clone()).to_vec();
            scene.tags(copy.range.clone()).iter_mut().zip(tags).for_each(|(tag, given)| *tag = given);
        }
        if let Some(at) = command.position("RESP2") {
            self.put_number(scene, &command.spots[at], 0);
            self.give(scene, at, &command.spots[at], GivenKind::Data);
        }
        if !command.is_checked() && !matches!(name, "RETURN" | "ABEND" | "ASKTIME" | "FORMATTIME") {
            let has = |name: &str| self.handler(scene, name).is_some();
            let is_handled = |code: &&i128| cics_response_name(**code).is_some_and(has);
            let other = codes.last().filter(|_| has("ERROR") || has(ABEND));
            let item = spot.item.map(|item| &scene.module.unit()[item]);
            let values = codes[1..].iter().filter(is_handled).chain(other);
            let values = values.filter_map(|code| self.page.with_number(item?, *code, 0)).collect();
            self.log.forks.push(Fork { site: scene.site, slot: self.slot(scene, at), offset: 0, values });
        }
        let response = cics_response_name(code).unwrap_or("ERROR");
        self.settle(response, code != 0);
        response
    }

    /// Where a handler, or the lack of one, takes control.
    fn handle(&mut self, scene: &Scene, command: Command, response: &str) -> Option<Reply> {
        if command.is_checked() {
            return None;
        }
        if let Some(key) = command.spot("EIBAID").filter(|key| !key.range.is_empty()) {
            let handled = KEYS.iter().filter(|(name, _)| self.handler(scene, name).is_some());
            let values = handled.chain(&KEYS[5..6]).map(|(_, key)| vec![self.page.byte(*key)]).collect();
            self.log.forks.extend(self.task.block.map(|slot| Fork { site: scene.site, slot, offset: KEY, values }));
            let name = key_name(self.page.latin(scene.bytes[key.range.start])).unwrap_or_default();
            let any = || self.handler(scene, "ANYKEY").filter(|_| name != "ENTER");
            if let Some(Some(label)) = self.handler(scene, name).or_else(any) {
                return Some(self.jump(label));
            }
        }
        if response == "NORMAL" {
            return None;
        }
        match self.handler(scene, response).or_else(|| self.handler(scene, "ERROR")) {
            Some(label) => label.map(|label| self.jump(label)),
            None => Some(self.abend(scene)),
        }
    }

    fn jump(&mut self, label: ParagraphId) -> Reply {
        self.ask().jump = Some(label.0);
        Reply::GoTo(label)
    }

    /// An exit for abends is taken once.
    fn abend(&mut self, scene: &Scene) -> Reply {
        match self.task.handlers.get_mut(&scene.depth).and_then(|handlers| handlers.remove(ABEND)) {
            Some(Some(label)) => self.jump(label),
            _ => self.abend_task(),
        }
    }

    fn abend_task(&mut self) -> Reply {
        self.log.has_abended = true;
        Reply::EndRun
    }

    fn fill_operands(&mut self, scene: &mut Scene, command: Command, ordinal: u32) {
        let (name, into) = (&*command.exec.command, command.spot("INTO"));
        for (at, (operand, spot)) in command.exec.operands.iter().zip(command.spots).enumerate() {
            let option = &*operand.name;
            if !operand.is_written || spot.item.is_none() || option.starts_with("EIB") || option.starts_with("RESP") {
                continue;
            }
            let is_in_record = into.is_some_and(|into| into.range.contains(&spot.range.start));
            match option {
                "INTO" if name == "READ" && command.position("GTEQ").is_none() => {
                    self.give_record(scene, at, spot, command.spot("RIDFLD"), ordinal);
                }
                "COMMAREA" => {}
                "RIDFLD" if is_in_record => {}
                "LENGTH" | "FLENGTH" if let Some(into) = into => {
                    let most = into.range.len() as i64;
                    self.put_number(
                        scene,
                        spot,
                        spot.number.filter(|own| (1..most).contains(own)).unwrap_or(most).into(),
                    );
                    self.give(scene, at, spot, GivenKind::Data);
                }
                _ if matches!(name, "ASKTIME" | "FORMATTIME") => self.tell_time(scene, command, option, spot),
                _ if operand.is_read && !matches!(operand.value, Some(Expr::AddressOf(_))) => {
                    self.give_kept(scene, at, spot)
                }
                _ => self.give_data(scene, at, spot, ordinal),
            }
        }
    }

    fn tell_time(&mut self, scene: &mut Scene, command: Command, option: &str, spot: &Spot) {
        let now = self.now();
        let separator = |option: &str, usual: &str| match command.spot(option) {
            Some(spot) => Some(self.text_of(scene, spot)).filter(|text| !text.is_empty()).unwrap_or(usual.to_owned()),
            None => String::new(),
        };
        let parts: &[&str] = match option {
            "YYYYMMDD" => &["%Y", "%m", "%d"],
            "YYYYDDMM" => &["%Y", "%d", "%m"],
            "MMDDYYYY" | "FULLDATE" => &["%m", "%d", "%Y"],
            "DDMMYYYY" => &["%d", "%m", "%Y"],
            "YYMMDD" => &["%y", "%m", "%d"],
            "YYDDMM" => &["%y", "%d", "%m"],
            "MMDDYY" | "DATE" => &["%m", "%d", "%y"],
            "DDMMYY" => &["%d", "%m", "%y"],
            "YYDDD" => &["%y", "%j"],
            "YYYYDDD" => &["%Y", "%j"],
            "TIME" => &["%H", "%M", "%S"],
            _ => &[],
        };
        let between = if option == "TIME" { separator("TIMESEP", ":") } else { separator("DATESEP", "/") };
        let since_1900 = now.duration_since(jiff::civil::date(1900, 1, 1).into());
        let number = match option {
            "ABSTIME" => since_1900.as_millis(),
            "DAYCOUNT" => (since_1900.as_hours() / 24 + 1).into(),
            "YEAR" => now.year().into(),
            "MONTHOFYEAR" => now.month().into(),
            "DAYOFMONTH" => now.day().into(),
            "DAYOFWEEK" => now.weekday().to_sunday_zero_offset().into(),
            _ => 0,
        };
        let text: Vec<String> = parts.iter().map(|part| now.strftime(part).to_string()).collect();
        if text.is_empty() {
            self.put_number(scene, spot, number)
        } else {
            self.put_text(scene, spot.range.clone(), &text.join(&between))
        }
        scene.set_tags(spot.range.clone(), FIRST_VALUE);
    }
}
