//! What every trial of one program looks up.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;
use shallflow_analysis::ir::{Kind, Range};
use shallflow_analysis::{Callee, StorageSet};
use shallflow_cobol::Derivation;
use shallflow_exact::{self as exact, ItemId, Section, StatementId};
use shallflow_model::{Cond, Field, Named, Storage};

use crate::made::Made;
use crate::status::{self, Code, OUTCOMES};
use crate::tree::{Kind as FieldKind, Layout, Number, Place};

/// A field in which outcomes are left.
pub struct Status<'a> {
    pub item: ItemId,
    pub code: Code,
    pub place: Place<'a>,
    pub storage: Storage,
    /// The bytes for each code that it can hold.
    spellings: Vec<(&'static str, Vec<u8>)>,
}

impl<'a> Status<'a> {
    /// A code is a number or a text, as its field is.
    fn new(item: ItemId, code: Code, place: Place<'a>, storage: Storage, layout: &Layout) -> Self {
        let spell = |code: &str| match place.kind {
            FieldKind::Number(numeric) => numeric.bytes(Number::parse(code).ok()?, place.size, layout.page),
            _ => layout.encoded(&format!("{code:0$}", place.size)).ok().filter(|text| text.len() == place.size),
        };
        let codes = OUTCOMES.iter().flat_map(|outcome| code.values(*outcome));
        Self { item, code, place, storage, spellings: codes.filter_map(|code| Some((*code, spell(code)?))).collect() }
    }

    pub fn spelling(&self, code: &str) -> Option<&[u8]> {
        self.spellings.iter().find(|(known, _)| *known == code).map(|(_, bytes)| &bytes[..])
    }
}

pub struct Program<'a> {
    pub derivation: &'a Derivation<'a>,
    pub layout: Layout<'a>,
    pub statuses: Vec<Status<'a>>,
    pub made: Made<'a>,
    /// By their ids.
    statements: Vec<Option<&'a exact::Action>>,
    /// What each statement may change besides the targets of its actions.
    writes: FxHashMap<StatementId, StorageSet>,
    /// What each statement assigns, where no rule rests on the value that it gives.
    assigns: FxHashMap<StatementId, Option<StorageSet>>,
    performs: FxHashMap<StatementId, Range>,
    subjects: FxHashMap<StatementId, &'a Named>,
    end_flags: FxHashMap<(StatementId, &'a Named), Vec<&'a Cond>>,
    /// By the id of a field.
    can_vary: Vec<OnceCell<bool>>,
}

impl<'a> Program<'a> {
    pub fn new(derivation: &'a Derivation<'a>, addresses: Vec<Option<usize>>) -> Self {
        let (statuses, statements, writes, assigns, performs) = Default::default();
        let mut program = Self {
            derivation,
            layout: Layout::new(derivation, addresses),
            statuses,
            made: Made::new(&derivation.provenance.tests),
            statements,
            writes,
            assigns,
            performs,
            subjects: derivation.subjects.iter().map(|(statement, subject)| (*statement, subject)).collect(),
            end_flags: FxHashMap::default(),
            can_vary: vec![OnceCell::new(); derivation.items.len()],
        };
        for flag in derivation.end_flags {
            program.end_flags.entry((flag.source, &flag.file)).or_default().push(&flag.test);
        }
        let paragraphs = &program.layout.unit[derivation.program].paragraphs;
        paragraphs.iter().flat_map(|paragraph| &paragraph.sentences).for_each(|sentence| program.note(sentence));
        for statement in derivation.flow.routines.iter().flat_map(|routine| &routine.body) {
            statement.visit(&mut |inner| match &inner.kind {
                Kind::Act(act) => {
                    let target = act.action.target().and_then(shallflow_model::Expr::field);
                    let assigned = program.assigns.entry(inner.source).or_insert_with(|| Some(StorageSet::default()));
                    assigned
                        .take_if(|_| target.is_some_and(|field| derivation.provenance.followed.contains(&field.id)));
                    let storages = act.writes.iter().chain(target.map(|field| &field.storage));
                    storages.for_each(|storage| assigned.iter_mut().for_each(|assigned| assigned.insert(*storage)));
                    act.writes
                        .iter()
                        .for_each(|storage| program.writes.entry(inner.source).or_default().insert(*storage));
                }
                Kind::Perform(range) => _ = program.performs.insert(inner.source, *range),
                _ => {}
            });
        }
        program
    }

    fn note(&mut self, block: &'a [exact::Statement]) {
        for statement in block {
            self.statements.resize(self.statements.len().max(statement.id as usize + 1), None);
            self.statements[statement.id as usize] = Some(&statement.action);
            for (item, code) in status::fields_of(&statement.action, self.layout.unit) {
                if self.status(item).is_none()
                    && let Ok(place) = self.layout.place(item, &[])
                    && let Some(field) = self.derivation.items.iter().position(|known| *known == Some(item))
                {
                    self.statuses.push(Status::new(item, code, place, self.derivation.storages[field], &self.layout));
                }
            }
            statement.action.blocks().into_iter().for_each(|inner| self.note(inner));
        }
    }

    /// The index in [`Self::statuses`].
    pub fn status(&self, item: ItemId) -> Option<usize> {
        self.statuses.iter().position(|status| status.item == item)
    }

    #[inline]
    pub fn action(&self, statement: StatementId) -> Option<&'a exact::Action> {
        *self.statements.get(statement as usize)?
    }

    pub fn last_within(&self, statement: StatementId) -> Option<StatementId> {
        let last = self.action(statement)?.blocks().into_iter().flatten().next_back();
        last.map_or(Some(statement), |last| self.last_within(last.id))
    }

    pub fn writes(&self, statement: StatementId) -> Option<&StorageSet> {
        self.writes.get(&statement)
    }

    pub fn assigns(&self, statement: StatementId) -> Option<&StorageSet> {
        self.assigns.get(&statement)?.as_ref()
    }

    pub fn callee(&self, statement: StatementId) -> Option<&'a Callee> {
        self.derivation.provenance.callees.get(self.performs.get(&statement)?)
    }

    /// What rules call the thing that a statement works on.
    pub fn subject(&self, statement: StatementId) -> Option<&'a Named> {
        self.subjects.get(&statement).copied()
    }

    /// The tests of flags that a statement makes, and that rules tell as the end of this file.
    pub fn end_flags(&self, statement: StatementId, file: &'a Named) -> Vec<&'a Cond> {
        self.end_flags.get(&(statement, file)).cloned().unwrap_or_default()
    }

    /// Whether any run can find another value in a field than its first.
    pub fn can_vary(&self, field: &Field) -> bool {
        self.can_vary.get(field.id as usize).is_some_and(|known| *known.get_or_init(|| self.is_variable(field)))
    }

    fn is_variable(&self, field: &Field) -> bool {
        let unit = self.layout.unit;
        let is_own = |item: ItemId| {
            let area = &unit[unit[item].area];
            matches!(area.section, Section::Working | Section::Local) && !area.is_global && area.external.is_none()
        };
        let is_supplied = || ["EIB", "SQL", "DIB"].iter().any(|prefix| field.name.starts_with(prefix));
        self.layout.item(field).is_ok_and(|item| {
            let is_written = !is_own(item) || self.derivation.written.overlaps(field.storage) || is_supplied();
            is_written && !self.derivation.constants.overlaps(field.storage) && !field.name.starts_with("DFH")
                || &*field.name == "DFHCOMMAREA"
        })
    }
}
