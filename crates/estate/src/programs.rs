//! The COBOL programs of a folder in their exact form, each read only when it is asked for.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use shallflow_cobol_syntax::text::Options;
use shallflow_exact::Unit;
use shallflow_exact::lower::lower;
use shallflow_interpret::Module;
use shallflow_model::{Error, ErrorKind, Result, Text};
use shallflow_settings::Settings;
use shallflow_source::{Encoding, Folder, Kind, distance, member_name};

use super::load::Loaded;
use super::members::{Member, Members};
use super::read;

pub struct Programs<'a> {
    members: Members,
    settings: &'a Settings,
}

impl<'a> Programs<'a> {
    pub fn open(root: &Path, settings: &'a Settings) -> Result<Self> {
        let encoding = Encoding::named(&settings.source.encoding)?;
        let entries = Folder::open(root, None, &settings.source)?.list().into_par_iter();
        let loaded = entries.map(|(path, entry)| Loaded::new(&path, entry.read(), entry.is_library, &encoding));
        let mut members = Members::default();
        for loaded in loaded.collect::<Vec<_>>() {
            if let Loaded::Member(member) = loaded {
                members.insert(member);
            }
        }
        Ok(Self { members, settings })
    }

    /// The file at this path in the estate, if it is a COBOL program.
    pub fn at(&self, path: &str) -> Option<Unit> {
        self.members.by_path.get(path).filter(|member| is_program(member)).map(|member| self.lower(member))
    }

    /// The file that a call of `name` from the file `from` reaches: the member of that name, or else a file of which
    /// `defines` holds. Of several it is the nearest, and an error if they are equally near and differ.
    fn find(&self, name: &str, from: Option<&str>, defines: impl Fn(Unit) -> bool + Sync) -> Result<Option<Unit>> {
        let upper = name.to_uppercase();
        let mut found: Vec<_> = self.members.named(&upper).iter().filter(|member| is_program(member)).collect();
        if found.is_empty() {
            let mentions = |member: &Member| is_program(member) && member.text().to_uppercase().contains(&upper);
            let members = self.members.by_path.par_iter().map(|(_, member)| member);
            found = members.filter(|member| mentions(member) && defines(self.lower(member))).collect();
        }
        found.retain(|member| self.members.source_of(member).is_none());
        let remoteness = |member: &Arc<Member>| from.map(|from| distance(from, &member.path));
        found.sort_by_key(|member| (remoteness(member), &member.path));
        let Some(nearest) = found.first() else { return Ok(None) };
        match found.iter().find(|other| remoteness(other) == remoteness(nearest) && other.text != nearest.text) {
            None => Ok(Some(self.lower(nearest))),
            Some(rival) => {
                let message =
                    format!("both {} and {} hold a program {name}, and they differ", nearest.path, rival.path);
                Err(Error::new(ErrorKind::Usage, message))
            }
        }
    }

    /// What a call of `name` runs. A program is loaded by the name of its member, which need not be its `PROGRAM-ID`.
    pub fn called(&self, name: &str, from: Option<&str>) -> Result<Option<Arc<Module>>> {
        let Some(unit) = self.find(name, from, |unit| Module::new(unit).defines(name))? else { return Ok(None) };
        let module = Module::new(unit);
        if module.defines(name) {
            return Ok(Some(module));
        }
        let mut unit = Unit::clone(module.unit());
        let Some(first) = unit.programs.first_mut() else {
            let gap = unit.gaps.first().map(|gap| format!(" (line {}: {})", gap.line, gap.message)).unwrap_or_default();
            return Err(Error::at(ErrorKind::Input, &*unit.paths[0], format_args!("no program could be read{gap}")));
        };
        first.name = name.into();
        Ok(Some(Module::new(unit)))
    }

    /// The paths of the members that hold programs, in order.
    pub fn paths(&self) -> Vec<Text> {
        let is_own =
            |member: &Member| is_program(member) && !member.is_library && self.members.source_of(member).is_none();
        let mut paths: Vec<Text> =
            self.members.by_path.iter().filter(|(_, member)| is_own(member)).map(|(path, _)| path.clone()).collect();
        paths.sort();
        paths
    }

    pub fn text(&self, path: &str) -> Option<Text> {
        self.members.by_path.get(path).map(|member| member.text())
    }

    /// The names of the members that hold programs.
    pub fn names(&self) -> impl Iterator<Item = String> {
        let paths = self.members.by_path.iter().filter(|(_, member)| is_program(member)).map(|(path, _)| path);
        paths.map(|path: &Text| member_name(path))
    }

    fn lower(&self, member: &Member) -> Unit {
        let source = &self.settings.source;
        let options = Options { format: source.format, defines: &source.defines, ..Options::default() };
        lower(&read::expand(member, &self.members, options), self.settings.cobol.dialect)
    }
}

fn is_program(member: &Member) -> bool {
    member.kind == Kind::Cobol && member.stands_alone()
}
