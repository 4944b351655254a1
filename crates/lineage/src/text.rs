//! An answer for a terminal.

use std::fmt::Write;

use shallflow_model::Text;

use crate::answer::{Answer, Field};
use crate::tree::{Kind, Step};

/// The tree is cut to about so many lines, unless all of it is asked for.
const MOST_LINES: usize = 32;
const MOST_NAMES: usize = 12;

pub fn unresolved(step: &Step) -> String {
    let note = step.note.as_ref().map(|note| format!(": {note}")).unwrap_or_default();
    let place = step.file_path.as_ref().zip(step.line).map(|(path, line)| format!(" ({path}:{line})"));
    format!("{}{note}{}", step.name, place.unwrap_or_default())
}

impl Step {
    pub(crate) fn title(&self) -> String {
        let name = match (&self.program, self.kind) {
            (Some(program), Kind::Subject | Kind::Field | Kind::Constant | Kind::Blank) => {
                format!("{program}.{}", self.name)
            }
            _ => self.name.to_string(),
        };
        match (&self.detail, self.kind) {
            (Some(value), Kind::Constant | Kind::Blank) => format!("{name} = {value}"),
            (Some(picture), Kind::Subject) => format!("{name} PIC {picture}"),
            (Some(field), _) => format!("{name}, as {field}"),
            (None, _) => name,
        }
    }

    pub(crate) fn place(&self) -> String {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        let place = self.file_path.as_ref().map(|path| format!("{path}{line}"));
        Vec::from_iter(self.verb.as_deref().into_iter().chain(place.as_deref())).join(" ")
    }
}

fn listed<T: AsRef<str>>(names: &[T], most: usize) -> String {
    let more = if names.len() > most { format!(" and {} more", names.len() - most) } else { String::new() };
    Vec::from_iter(names.iter().take(most).map(AsRef::as_ref)).join(", ") + &more
}

fn names(fields: &[Field]) -> Vec<Text> {
    let mut seen = rustc_hash::FxHashSet::default();
    fields.iter().map(|field| field.name.clone()).filter(|name| seen.insert(name.clone())).collect()
}

impl Answer {
    /// Which steps a short tree shows: the way to the nearest use of each store, screen and loose end, then what is nearest.
    pub(crate) fn shown(&self, is_whole: bool) -> Vec<bool> {
        let (steps, mut seen) = (&self.steps, rustc_hash::FxHashSet::default());
        let mut shown = vec![is_whole; steps.len()];
        let mut is_explained = vec![false; steps.len()];
        for step in steps.iter().filter(|step| step.kind != Kind::Blank) {
            step.parent.into_iter().for_each(|parent| is_explained[parent] = true);
        }
        let is_end = |index: usize| (Kind::Store..=Kind::Unresolved).contains(&steps[index].kind);
        // The subject's own branches take turns, so that one which has many ends does not crowd out the others.
        let (mut branches, mut turns, mut order) = (vec![0; steps.len()], vec![0; steps.len()], Vec::new());
        for (index, step) in steps.iter().enumerate() {
            let branch = step.parent.filter(|parent| *parent > 0).map_or(index, |parent| branches[parent]);
            branches[index] = branch;
            // Spaces and zeros are told only where nothing else sets a field.
            let is_idle = step.kind == Kind::Blank
                && step.parent.is_some_and(|parent| is_explained[parent] || !steps[parent].also.is_empty());
            if is_idle
                || is_end(index) && !seen.insert((&step.name, &step.detail, if step.depth > 1 { branch } else { 0 }))
            {
                continue;
            }
            turns[branch] += usize::from(is_end(index) && step.depth > 1);
            order.push(match step.depth {
                0 | 1 => (0, index),
                _ if is_end(index) => (2 * turns[branch], index),
                depth => (2 * depth as usize - 1, index),
            });
        }
        order.sort_unstable();
        let mut lines = 0;
        for (_, index) in order {
            let way: Vec<usize> =
                std::iter::successors(Some(index), |it| steps[*it].parent).take_while(|it| !shown[*it]).collect();
            if lines + way.len() <= MOST_LINES {
                lines += way.len();
                way.into_iter().for_each(|it| shown[it] = true);
            }
        }
        shown
    }

    pub fn text(&self, is_whole: bool) -> String {
        self.text_with_advice(is_whole, ["--all", "--json"])
    }

    /// With the caller's ways to ask for all steps, and for the ids of all requirements.
    pub fn text_with_advice(&self, is_whole: bool, [for_steps, for_ids]: [&str; 2]) -> String {
        let (mut text, most) = (self.tree(is_whole, for_steps), if is_whole { usize::MAX } else { MOST_NAMES });
        let tests = self
            .decides
            .iter()
            .flat_map(|it| &it.tests)
            .map(|it| format!("{} ({}:{})", it.name, it.file_path, it.line).into());
        let counted =
            |count: usize| Vec::from_iter((count > 0).then(|| Text::from(format!("{count} ({for_ids} lists them)"))));
        let is_impact = self.decides.is_some();
        let lists: [(&str, Vec<Text>); 12] = [
            ("Fields", if is_impact { names(&self.fields) } else { Vec::new() }),
            ("Layouts", if is_impact { names(&self.layouts) } else { Vec::new() }),
            ("Programs", self.programs.clone()),
            ("Maps", self.maps.clone()),
            ("Stores", self.stores.clone()),
            ("Columns", self.columns.clone()),
            ("Jobs", self.jobs.clone()),
            ("Requirements", if is_whole { self.requirements.clone() } else { counted(self.requirements.len()) }),
            ("Decided by", self.decided_by.as_deref().map(names).unwrap_or_default()),
            ("Tested as", tests.collect()),
            ("Decides whether these are set", self.decides.as_ref().map(|it| names(&it.fields)).unwrap_or_default()),
            (
                "Decides whether these are changed",
                self.decides.as_ref().map(|it| it.stores.clone()).unwrap_or_default(),
            ),
        ];
        text.push('\n');
        for (title, names) in lists.iter().filter(|(_, names)| !names.is_empty()) {
            _ = writeln!(text, "{title}: {}", listed(names, most));
        }
        let mut section = |title: &str, lines: Vec<String>, most: usize| {
            if !lines.is_empty() {
                _ = writeln!(text, "\n{title}");
                lines.iter().take(most).for_each(|line| _ = writeln!(text, "  {line}"));
                text.extend((lines.len() > most).then(|| format!("  and {} more\n", lines.len() - most)));
            }
        };
        section("Not followed to the end:", self.unresolved.clone(), most);
        if let Some(widen) = &self.widen {
            for (is_computed, title) in
                [(false, "the value would be cut in"), (true, "a result of it may no longer fit")]
            {
                let cuts = widen.cuts.iter().filter(|cut| cut.is_computed == is_computed);
                let mut lines: Vec<String> = cuts
                    .map(|cut| {
                        format!(
                            "{}.{} PIC {} holds {}  {}:{}",
                            cut.program,
                            cut.name,
                            cut.picture.as_deref().unwrap_or("-"),
                            cut.width,
                            cut.file_path,
                            cut.line
                        )
                    })
                    .collect();
                lines.extend((lines.is_empty() && !is_computed).then(|| "no field".to_owned()));
                section(&format!("At a width of {}, {title}:", widen.width), lines, most.max(MOST_LINES));
            }
            let records = widen.records.iter().map(|it| {
                let moved = if it.moved.is_empty() {
                    "no field moves".to_owned()
                } else {
                    format!("that moves {}", listed(&it.moved, most / 4))
                };
                format!(
                    "{} ({}:{}): {} grows by {}, and {moved}",
                    it.name,
                    it.file_path,
                    it.line,
                    it.field,
                    if it.bytes == 1 { "1 byte".to_owned() } else { format!("{} bytes", it.bytes) }
                )
            });
            section("Records whose offsets or length change:", records.collect(), most.max(MOST_LINES));
            section("Stores that hold the value:", widen.stores.iter().map(Text::to_string).collect(), most);
        }
        text
    }

    fn tree(&self, is_whole: bool, for_steps: &str) -> String {
        let (steps, shown, mut text) = (&self.steps, self.shown(is_whole), String::new());
        let mut children = vec![Vec::new(); steps.len()];
        steps
            .iter()
            .enumerate()
            .filter_map(|(index, step)| Some((step.parent?, index)))
            .for_each(|(parent, index)| children[parent].push(index));
        let mut pending = vec![(0, String::new(), "")];
        while let Some((index, indent, branch)) = pending.pop() {
            let step = &steps[index];
            let mut parts =
                vec![step.title(), step.place(), step.requirements.first().map(Text::to_string).unwrap_or_default()];
            parts.extend((!step.via.is_empty()).then(|| format!("via {}", step.via.join(", "))));
            let mut also: Vec<&str> = step
                .also
                .iter()
                .map(|it| &steps[*it])
                .filter(|it| it.kind != Kind::Blank && step.kind == Kind::Field)
                .map(|it| &*it.name)
                .collect();
            shallflow_model::tidy(&mut also);
            parts.extend(
                (!also.is_empty()).then(|| {
                    format!("also {} {}", if self.decides.is_some() { "to" } else { "from" }, listed(&also, 3))
                }),
            );
            parts.extend(step.note.as_ref().map(|note| format!("({note})")));
            let left_out = children[index].iter().filter(|it| !shown[**it] && steps[**it].kind != Kind::Blank).count();
            parts.extend((left_out > 0).then(|| format!("[+{left_out}]")));
            parts.retain(|part| !part.is_empty());
            _ = writeln!(text, "{indent}{branch}{}", parts.join("  "));
            let indent = indent
                + match branch {
                    "├─ " => "│  ",
                    "└─ " => "   ",
                    _ => "",
                };
            let visible = children[index].iter().rev().filter(|it| shown[**it]).enumerate();
            pending
                .extend(visible.map(|(rank, child)| (*child, indent.clone(), if rank == 0 { "└─ " } else { "├─ " })));
        }
        let hidden =
            steps.iter().zip(&shown).filter(|(step, is_shown)| !**is_shown && step.kind != Kind::Blank).count();
        match (steps.len(), hidden) {
            (1, _) => {
                text + if self.decides.is_some() {
                    "Its value goes nowhere else.\n"
                } else {
                    "Nothing that can run sets or reads it.\n"
                }
            }
            (_, 0) => text,
            _ => text + &format!("[+N] marks where steps are left out: {hidden} in all. {for_steps} shows them.\n"),
        }
    }
}
