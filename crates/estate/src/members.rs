//! The mainframe files of an estate, and how one finds another by name.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use shallflow_cobol_syntax::text::{self, Lexed, Options};
use shallflow_model::{Gap, Skipped, Text};
use shallflow_source::{self as source, Encoding, Kind, limits};

use crate::languages;

/// Control cards and bits of copybooks are smaller than this; data files need not stay in memory.
const MAX_UNKNOWN_BYTES: usize = 1 << 20;

/// A file, decoded and sorted.
pub enum Loaded {
    Member(Member),
    /// For the readers of the other languages.
    Modern(Text),
    Skipped(Skipped),
}

impl Loaded {
    pub fn new(path: &Text, bytes: Result<Vec<u8>, String>, is_library: bool, encoding: &Encoding) -> Self {
        let skipped =
            |reason: String| Self::Skipped(Skipped { file_path: path.clone(), reason, language: None, lines: 0 });
        let decoded = bytes.and_then(|bytes| match limits::size_fault(bytes.len() as u64) {
            Some(fault) => Err(fault),
            None => source::decode(bytes, encoding).ok_or_else(|| "a binary file".to_owned()),
        });
        let decoded = match decoded {
            Ok(decoded) => decoded,
            Err(_) if is_library => return Self::Member(Member::unusable(path)),
            Err(reason) => return skipped(reason),
        };
        if !is_library && languages::wants(path) {
            return Self::Modern(decoded.text.into());
        }
        let kind = source::classify(path, &decoded.text);
        let (line_count, longest) = measure(&decoded.text);
        let mut member =
            Member { kind, line_count, is_library, double_width: decoded.double_width, ..Member::unusable(path) };
        match kind {
            Kind::Unread(_) => {}
            Kind::Other if decoded.text.len() > MAX_UNKNOWN_BYTES || longest.0 > limits::LINE_BYTES => {}
            Kind::Other if !source::may_be_included(path) => {}
            _ if longest.0 > limits::LINE_BYTES => {
                let reason = format!("line {} is longer than the limit of {} bytes", longest.1, limits::LINE_BYTES);
                let language = Some(kind.language().name().to_owned());
                return Self::Skipped(Skipped { file_path: path.clone(), reason, language, lines: line_count });
            }
            _ => {
                member.is_job = kind == Kind::Jcl && source::has_statement(&decoded.text, &["JOB"]);
                let emptiness = decoded.text.trim().is_empty().then(|| (1, "the file is empty".to_owned()));
                member.text = Some(decoded.text.into());
                member.doubt = emptiness.or(decoded.doubt).map(|(line, message)| Gap::new(path, line, message));
            }
        }
        Self::Member(member)
    }
}

/// The number of lines, and the length and number of the longest.
fn measure(text: &str) -> (u32, (usize, u32)) {
    let unended = (!text.is_empty() && !text.ends_with('\n')).then_some(text.len());
    let (mut count, mut start, mut longest) = (0, 0, (0, 0));
    for end in memchr::memchr_iter(b'\n', text.as_bytes()).chain(unended) {
        count += 1;
        longest = longest.max((end - start, count));
        start = end + 1;
    }
    (count, longest)
}

pub struct Member {
    pub path: Text,
    pub kind: Kind,
    /// `None` for a file that nothing will read.
    pub text: Option<Text>,
    pub line_count: u32,
    pub is_library: bool,
    pub doubt: Option<Gap>,
    /// It has a JOB statement, so nothing can take it in.
    is_job: bool,
    double_width: bool,
    /// As a copybook, without and with its debugging lines.
    lexed: [OnceLock<Arc<Lexed>>; 2],
}

impl PartialEq for Member {
    fn eq(&self, other: &Self) -> bool {
        let facts = |member: &Self| (member.kind, member.line_count, member.is_library, member.double_width);
        facts(self) == facts(other) && self.text == other.text && self.doubt == other.doubt
    }
}

impl Member {
    fn unusable(path: &Text) -> Self {
        let (path, lexed) = (path.clone(), Default::default());
        Self {
            path,
            kind: Kind::Other,
            text: None,
            line_count: 0,
            is_library: true,
            doubt: None,
            is_job: false,
            double_width: false,
            lexed,
        }
    }

    pub fn text(&self) -> &str {
        self.text.as_deref().unwrap_or_default()
    }

    /// Whether it belongs to the estate even when no statement asks for it.
    pub fn stands_alone(&self) -> bool {
        !self.is_library && !matches!(self.kind, Kind::Other | Kind::Unread(_))
    }

    pub fn lex(&self, options: Options) -> Lexed {
        text::lex(self.text(), Options { double_width: self.double_width, ..options })
    }

    /// Its text words, made once however many programs include it.
    pub fn as_copybook(&self, debugging: bool, lex: impl FnOnce() -> Lexed) -> Arc<Lexed> {
        self.lexed[usize::from(debugging)].get_or_init(|| Arc::new(lex())).clone()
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
        self.by_name.entry(source::member_name(&member.path)).or_default().push(member.clone());
        self.by_path.insert(member.path.clone(), member);
    }

    pub fn remove(&mut self, path: &str) -> Option<Arc<Member>> {
        let member = self.by_path.remove(path)?;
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

    /// The nearest member that fits, and a word on the choice if an equally fitting one differs from it.
    pub fn find(&self, wanted: &Wanted) -> Option<(&Arc<Member>, Option<String>)> {
        let name = source::member_name(wanted.name);
        let mut candidates: Vec<_> =
            self.named(&name).iter().filter_map(|member| Some((wanted.misfit(member)?, member))).collect();
        candidates.sort_by_key(|&(misfit, member)| (misfit, source::distance(wanted.from, &member.path), &member.path));
        let ((best, chosen), others) = candidates.split_first()?;
        let rivals = others.iter().filter(|(misfit, other)| misfit == best && other.text != chosen.text);
        let rivals: Vec<&str> = rivals.map(|(_, other)| &*other.path).collect();
        Some((chosen, choice(&name, &chosen.path, &rivals)))
    }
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
        let in_library = self.library.is_some_and(|library| {
            let library = library.trim_matches(['.', '/']).to_uppercase();
            path.contains(&format!("/{library}/"))
                || path.contains(&format!(".{library}/"))
                || library.rsplit('.').next().is_some_and(|last| path.contains(&format!("/{last}/")))
        });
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
