//! The mainframe files of an estate, and how one finds another by name.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;
use shallflow_cobol_syntax::text::{self, Lexed, Options};
use shallflow_model::{Gap, Skipped, SourceText, Text};
use shallflow_source::{self as source, Kind};

pub struct Member {
    pub path: Text,
    pub kind: Kind,
    /// `None` for a file that nothing will read.
    pub text: Option<SourceText>,
    /// The number of its first line in the file that the user gave.
    pub first_line: u32,
    pub line_count: u32,
    pub is_library: bool,
    pub doubts: Vec<Gap>,
    /// The members that lie inside it, however deep. Only a file has any.
    pub parts: Vec<Arc<Member>>,
    pub listing: Option<Listing>,
    /// It was taken for a copybook, and is a program that could not be read unless something copies it in.
    pub is_headless: bool,
    /// It has a JOB statement, so nothing can take it in.
    pub is_job: bool,
    pub double_width: bool,
    /// As a copybook, without and with its debugging lines.
    pub lexed: Mutex<[Option<Arc<Lexed>>; 2]>,
    pub digest: OnceLock<u128>,
}

/// What a compiler's listing holds.
pub struct Listing {
    pub program: String,
    /// With a line for each of the listing's.
    pub code: Text,
}

impl PartialEq for Member {
    fn eq(&self, other: &Self) -> bool {
        let facts =
            |member: &Self| (member.kind, member.first_line, member.line_count, member.is_library, member.double_width);
        facts(self) == facts(other) && self.text == other.text && self.doubts == other.doubts
    }
}

impl Member {
    pub fn unusable(path: &Text) -> Self {
        let (path, lexed) = (path.clone(), Default::default());
        Self {
            path,
            kind: Kind::Other,
            text: None,
            line_count: 0,
            is_library: true,
            first_line: 1,
            doubts: Vec::new(),
            parts: Vec::new(),
            listing: None,
            is_headless: false,
            is_job: false,
            double_width: false,
            lexed,
            digest: OnceLock::new(),
        }
    }

    /// Of all that a reader can see of it. The rest follows from these.
    pub fn digest(&self) -> u128 {
        let Self { path, kind, text, first_line, is_library, double_width, doubts, .. } = self;
        let text = text.as_ref().map(SourceText::digest);
        let seen = (path, std::mem::discriminant(kind), text, first_line, is_library, double_width, doubts);
        *self.digest.get_or_init(|| shallflow_cache::digest(&seen))
    }

    pub fn text(&self) -> Text {
        self.text.as_ref().map(SourceText::load).unwrap_or_default()
    }

    /// Whether it belongs to the estate even when no statement asks for it.
    pub fn stands_alone(&self) -> bool {
        !self.is_library && !matches!(self.kind, Kind::Other | Kind::Unread(_))
    }

    pub fn lex(&self, options: Options) -> Lexed {
        let mut lexed = text::lex(&self.code(), Options { double_width: self.double_width, ..options });
        lexed.renumber(|line| line + self.first_line - 1);
        lexed
    }

    /// Its text, or the source code in it if it is a listing.
    pub fn code(&self) -> Text {
        self.listing.as_ref().map_or_else(|| self.text(), |listing| listing.code.clone())
    }

    /// Its text words, made once however many programs include it.
    pub fn as_copybook(&self, debugging: bool, lex: impl FnOnce() -> Lexed) -> Arc<Lexed> {
        let mut lexed = self.lexed.lock().unwrap_or_else(PoisonError::into_inner);
        lexed[usize::from(debugging)].get_or_insert_with(|| Arc::new(lex())).clone()
    }

    /// They take more memory than its text, and an edit needs those of few copybooks.
    pub fn forget_words(&self) {
        *self.lexed.lock().unwrap_or_else(PoisonError::into_inner) = Default::default();
    }

    pub fn skipped(&self) -> Skipped {
        let (reason, language) = match self.kind {
            Kind::Unread(language) => (format!("written in {language}, which is not read"), Some(language.to_owned())),
            _ => ("not source code".to_owned(), None),
        };
        Skipped { file_path: self.path.clone(), reason, language, lines: self.line_count }
    }
}

/// What a statement asks for.
pub struct Wanted<'a> {
    /// As written, perhaps with a folder and an extension.
    pub name: &'a str,
    pub library: Option<&'a str>,
    /// The kinds that will do, the best first.
    pub kinds: &'a [Kind],
    pub from: &'a str,
}

#[derive(Default)]
pub struct Members {
    pub by_path: BTreeMap<Text, Arc<Member>>,
    by_name: FxHashMap<String, Vec<Arc<Member>>>,
}

impl Members {
    pub fn insert(&mut self, member: Member) {
        let member = Arc::new(member);
        for member in member.parts.iter().chain([&member]) {
            self.by_name.entry(source::member_name(&member.path)).or_default().push(member.clone());
            self.by_path.insert(member.path.clone(), member.clone());
        }
    }

    pub fn remove(&mut self, path: &str) -> Option<Arc<Member>> {
        let member = self.by_path.remove(path)?;
        member.parts.iter().for_each(|part| _ = self.remove(&part.path));
        let name = source::member_name(path);
        let namesakes = self.by_name.get_mut(&name)?;
        namesakes.retain(|other| other.path != member.path);
        if namesakes.is_empty() {
            self.by_name.remove(&name);
        }
        Some(member)
    }

    pub fn named(&self, name: &str) -> &[Arc<Member>] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// The source of the program that a listing shows, if the estate has it too.
    pub fn source_of(&self, member: &Member) -> Option<&Text> {
        let names = [member.listing.as_ref()?.program.clone(), source::member_name(&member.path)];
        let is_source =
            |other: &&Arc<Member>| other.kind == Kind::Cobol && other.stands_alone() && other.listing.is_none();
        names.iter().flat_map(|name| self.named(name)).filter(is_source).map(|other| &other.path).min()
    }

    /// The nearest member that fits, and a word on the choice if an equally fitting one differs from it.
    pub fn find(&self, wanted: &Wanted) -> Option<(&Arc<Member>, Option<String>)> {
        let name = source::member_name(wanted.name);
        let mut candidates: Vec<_> =
            self.named(&name).iter().filter_map(|member| Some((wanted.misfit(member)?, member))).collect();
        candidates.sort_by_key(|&(misfit, member)| (misfit, source::distance(wanted.from, &member.path), &member.path));
        let ((best, chosen), others) = candidates.split_first()?;
        let rivals = others.iter().filter(|(misfit, other)| misfit == best && other.text != chosen.text);
        // A compiler looks in the source's folder and in those that it is given, and in none below them.
        let folder = folder_of(&chosen.path);
        let is_searched = chosen.is_library || folder == folder_of(wanted.from);
        let is_below = |path: &str| {
            folder_of(path).strip_prefix(folder).is_some_and(|rest| !rest.is_empty() && !rest.starts_with("../"))
        };
        let rivals = rivals.filter(|(_, other)| !(is_searched && is_below(&other.path)));
        let rivals: Vec<&str> = rivals.map(|(_, other)| &*other.path).collect();
        Some((chosen, choice(&name, &chosen.path, &rivals)))
    }
}

/// With its last slash.
fn folder_of(path: &str) -> &str {
    &path[..path.rfind('/').map_or(0, |slash| slash + 1)]
}

impl Wanted<'_> {
    /// How badly a member of the right name fits; `None` when it will not do.
    fn misfit(&self, member: &Member) -> Option<(bool, bool, bool, usize)> {
        let rank = self.kinds.iter().position(|kind| *kind == member.kind).filter(|_| member.text.is_some())?;
        let is_itself = *member.path == *self.from;
        // A job often has the name of the procedure that it calls.
        if is_itself && matches!(member.kind, Kind::Cobol | Kind::Jcl) || member.is_job {
            return None;
        }
        let path = format!("/{}", member.path.to_uppercase());
        let written = format!("/{}", self.name.trim_start_matches(['.', '/']).replace('\\', "/").to_uppercase());
        let is_spelled_out =
            self.name.contains(['.', '/']) && (path.ends_with(&written) || path.contains(&format!("{written}.")));
        // Where extensions tell members apart, as in `STOCK.FD` and `STOCK.WS`, one cannot stand in for another.
        let is_telling =
            |extension: &str| !matches!(extension, "" | "cbl" | "cob" | "cobol" | "copy" | "cpy" | "txt" | "bms");
        let (asked, own) = (source::extension(self.name), source::extension(&member.path));
        if !is_spelled_out && asked != own && is_telling(&asked) && is_telling(&own) {
            return None;
        }
        let in_library = self.library.is_some_and(|library| {
            let library = library.trim_matches(['.', '/']).to_uppercase();
            path.contains(&format!("/{library}/"))
                || path.contains(&format!(".{library}/"))
                || library.rsplit('.').next().is_some_and(|last| path.contains(&format!("/{last}/")))
        });
        // A copybook of statements may show no sign of its kind, and its full name is sign enough.
        let rank = if is_spelled_out && member.kind == Kind::Other { 0 } else { rank };
        Some((is_itself, !is_spelled_out, !in_library, rank))
    }
}

/// Reports that one of several namesakes was taken.
pub fn choice(name: &str, chosen: &str, rivals: &[&str]) -> Option<String> {
    let others = match rivals {
        [] => return None,
        [other] => (*other).to_owned(),
        [other, more @ ..] => format!("{other} and {} more", more.len()),
    };
    Some(format!("several members are named {name}: the nearest, {chosen}, was taken, and not {others}"))
}
