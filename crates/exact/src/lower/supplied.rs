//! What compilers, translators and vendors' copybooks supply, and estates therefore lack.
//!
//! Names, pictures and values are those that the vendors' manuals give. A name that is not here has no value, and a
//! run that needs it stops.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use shallflow_cobol_syntax::text::{self, Found, Library, Options, Request};
use shallflow_cobol_syntax::tree::Entry;
use shallflow_source::{Format, is_listed, member_name};

use super::Lowerer;
use crate::{Dialect, Text};

pub const IDMS_BLOCK: &str = "SUBSCHEMA-CTRL";

/// Each member's name, whether a program has it without asking, and its text.
const MEMBERS: [(&str, bool, &str); 14] = [
    ("", true, include_str!("supplied/registers.cpy")),
    ("SQLCA", true, include_str!("supplied/sqlca.cpy")),
    ("DFHEIBLK", true, include_str!("supplied/dfheiblk.cpy")),
    ("DLZDIB", true, include_str!("supplied/dlzdib.cpy")),
    ("DFHAID", true, include_str!("supplied/dfhaid.cpy")),
    ("DFHBMSCA", true, include_str!("supplied/dfhbmsca.cpy")),
    ("CMQV", false, include_str!("supplied/cmqv.cpy")),
    ("CMQODV", false, include_str!("supplied/cmqodv.cpy")),
    ("CMQMDV", false, include_str!("supplied/cmqmdv.cpy")),
    ("CMQGMOV", false, include_str!("supplied/cmqgmov.cpy")),
    ("CMQPMOV", false, include_str!("supplied/cmqpmov.cpy")),
    ("CMQTML", false, include_str!("supplied/cmqtml.cpy")),
    (IDMS_BLOCK, false, include_str!("supplied/subschema.cpy")),
    ("", false, "77 RETURN-CODE USAGE INDEX VALUE 0."),
];

static ENTRIES: [std::sync::OnceLock<Vec<Entry>>; MEMBERS.len()] =
    [const { std::sync::OnceLock::new() }; MEMBERS.len()];

/// The record that holds each name that needs no `COPY`.
static RECORDS: LazyLock<FxHashMap<&str, &[Entry]>> = LazyLock::new(|| {
    let members = (0..MEMBERS.len()).filter(|index| MEMBERS[*index].1).map(entries);
    let records = members.flat_map(|entries| entries.chunk_by(|_, next| !matches!(next.level, 1 | 77)));
    records.flat_map(|record| record.iter().filter_map(move |entry| Some((entry.name.as_deref()?, record)))).collect()
});

struct NoMembers;

impl Library for NoMembers {
    fn find(&mut self, _: &Request, _: &Text, _: bool) -> Option<Found> {
        None
    }
}

fn entries(index: usize) -> &'static [Entry] {
    ENTRIES[index].get_or_init(|| {
        let text = format!("DATA DIVISION.\n{}", MEMBERS[index].2);
        let lexed = text::lex(&text, Options { format: Format::Free, ..Options::default() });
        let tree = shallflow_cobol_syntax::parse(&text::expand(&Text::default(), lexed, &mut NoMembers));
        debug_assert_eq!(tree.gaps, []);
        tree.programs.into_iter().flat_map(|program| program.data.entries).collect()
    })
}

pub fn member(name: &str) -> Option<&'static [Entry]> {
    let name = member_name(name);
    MEMBERS.iter().position(|member| member.0 == name && !name.is_empty()).map(entries)
}

pub fn implicit(name: &str, dialect: Dialect) -> Option<&'static [Entry]> {
    match (name, dialect) {
        ("RETURN-CODE", Dialect::GnuCobol) => Some(entries(MEMBERS.len() - 1)),
        _ => RECORDS.get(name).copied(),
    }
}

impl Lowerer<'_> {
    /// Whether a name that nothing here defines is a vendor's, and so no gap of the user's.
    pub(super) fn is_vendors(&self, name: &str) -> bool {
        const REGISTERS: &str = "DFH* XML-* JSON-* COB-* WHEN-COMPILED CURRENT-DATE TIME-OF-DAY LINE-COUNTER \
            PAGE-COUNTER NUMBER-OF-CALL-PARAMETERS";
        const IN_MEMBERS: &str = "MQ* SQL* CEE* IGZ* DSN* UIB* DLI* AIB* ORA* EZA* FCD-*";
        is_listed(REGISTERS, name) || (!self.source.absent.is_empty() && is_listed(IN_MEMBERS, name))
    }
}

/// The conditions of CICS, each at the index of its code.
const RESPONSES: &str = "NORMAL ERROR RDATT WRBRK EOF EODS EOC INBFMH ENDINPT NONVAL NOSTART TERMIDERR FILENOTFOUND \
    NOTFND DUPREC DUPKEY INVREQ IOERR NOSPACE NOTOPEN ENDFILE ILLOGIC LENGERR QZERO SIGNAL QBUSY ITEMERR PGMIDERR \
    TRANSIDERR ENDDATA INVTSREQ EXPIRED RETPAGE RTEFAIL RTESOME TSIOERR MAPFAIL INVERRTERM INVMPSZ IGREQID OVERFLOW \
    INVLDC NOSTG JIDERR QIDERR NOJBUFSP DSSTAT SELNERR FUNCERR UNEXPIN NOPASSBKRD NOPASSBKWR - SYSIDERR ISCINVREQ \
    ENQBUSY ENVDEFERR IGREQCD SESSIONERR SYSBUSY SESSBUSY NOTALLOC CBIDERR INVEXITREQ INVPARTNSET INVPARTN PARTNFAIL \
    - - USERIDERR NOTAUTH VOLIDERR SUPPRESSED - - - - - - - NOSPOOL TERMERR ROLLEDBACK END DISABLED ALLOCERR STRELERR \
    OPENERR SPOLBUSY SPOLERR NODEIDERR TASKIDERR TCIDERR DSNNOTFOUND LOADING MODELIDERR OUTDESCRERR PARTNERIDERR \
    PROFILEIDERR NETNAMEIDERR LOCKED RECORDBUSY UOWNOTFOUND UOWLNOTFOUND LINKABEND CHANGED PROCESSBUSY ACTIVITYBUSY \
    PROCESSERR ACTIVITYERR CONTAINERERR EVENTERR TOKENERR NOTFINISHED POOLERR TIMERERR SYMBOLERR TEMPLATERR \
    NOTSUPERUSER CSDERR DUPRES RESUNAVAIL CHANNELERR CCSIDERR TIMEDOUT CODEPAGEERR INCOMPLETE APPNOTFOUND BUSY";

/// By their codes. Some codes have no name.
static RESPONSE_NAMES: LazyLock<Vec<Option<&str>>> =
    LazyLock::new(|| RESPONSES.split_ascii_whitespace().map(|name| Some(name).filter(|name| *name != "-")).collect());

/// The name of each code of `DFHRESP`, from 0 up.
pub fn cics_response_names() -> impl Iterator<Item = Option<&'static str>> {
    RESPONSE_NAMES.iter().copied()
}

pub fn cics_response(name: &str) -> Option<i64> {
    let name = if name == "DSIDERR" { "FILENOTFOUND" } else { name };
    cics_response_names().position(|known| known == Some(name)).map(|code| code as i64)
}

/// The name for which `DFHRESP` gives this code.
pub fn cics_response_name(code: i128) -> Option<&'static str> {
    *RESPONSE_NAMES.get(usize::try_from(code).ok()?)?
}
