//! Names that the compiler, CICS, Db2, IMS and MQ supply.

use shallflow_model::{Cobol, Digits, Expr, FieldType, Literal, Role};

/// The control blocks of MQ, and the constants that go into them.
const MQ_SETTINGS: [&str; 13] =
    ["MQMD", "MQOD", "MQGMO", "MQPMO", "MQOO", "MQCO", "MQOT", "MQMI", "MQCI", "MQFMT", "MQPER", "MQMT", "MQCCSI"];

/// The words and the role of a field that the run-time system owns.
pub fn register(name: &str) -> Option<(Option<&'static str>, Role)> {
    let (words, role) = match name {
        "RETURN-CODE" => ("return code", Role::Data),
        "TALLY" => ("tally", Role::Working),
        "EIBAID" => ("key pressed", Role::Data),
        "EIBCALEN" => ("length of the data passed in", Role::Data),
        "EIBTRNID" => ("current transaction ID", Role::Data),
        "EIBTRMID" => ("terminal ID", Role::Technical),
        "EIBTASKN" => ("task number", Role::Technical),
        "EIBDATE" => ("date of the task", Role::Data),
        "EIBTIME" => ("time of the task", Role::Data),
        "EIBCPOSN" => ("cursor position", Role::Data),
        "DFHCOMMAREA" => ("communication area", Role::Data),
        "EIBRESP" | "EIBRCODE" => ("CICS response", Role::Status),
        "EIBRESP2" => ("CICS reason code", Role::Status),
        "SQLCODE" => ("SQL code", Role::Status),
        "SQLSTATE" => ("SQL state", Role::Status),
        "DIBSTAT" => ("IMS status", Role::Status),
        "SORT-RETURN" => ("sort return code", Role::Status),
        "SQLCA" | "SQLERRM" | "SQLERRMC" | "SQLERRML" | "SQLERRP" | "SQLERRD" => return Some((None, Role::Status)),
        "DFHEIBLK" => return Some((None, Role::Technical)),
        "MQOD-OBJECTNAME" => ("name of the queue to open", Role::Data),
        "MQMD-REPLYTOQ" => ("reply queue of the message", Role::Data),
        _ if name.split_once('-').is_some_and(|(block, _)| MQ_SETTINGS.contains(&block)) => {
            return Some((None, Role::Technical));
        }
        _ if name.starts_with("DFH") => return Some((None, Role::ScreenAttribute)),
        _ if name.starts_with("EIB") && name.len() <= 8 && !name.contains('-') => return Some((None, Role::Technical)),
        _ => return None,
    };
    Some((Some(words), role))
}

pub fn data_type(name: &str) -> Option<FieldType> {
    let (integer, signed) = match name {
        "EIBCALEN" => (4, false),
        "SQLCODE" => (9, true),
        _ => return None,
    };
    Some(FieldType::Number(Digits { integer, decimal: 0, signed }))
}

/// Whether a value is the current date or time.
pub fn is_clock(value: &Expr) -> bool {
    match value {
        Expr::Phrase(phrase) if phrase.is(Cobol::Function) => phrase.name(0) == Some("CURRENT-DATE"),
        Expr::Phrase(phrase) => [Cobol::SystemDate, Cobol::SystemDay, Cobol::SystemWeekday, Cobol::SystemTime]
            .iter()
            .any(|form| phrase.is(*form)),
        Expr::Field(field) => matches!(&*field.name, "EIBDATE" | "EIBTIME" | "CURRENT-DATE" | "TIME-OF-DAY"),
        _ => false,
    }
}

/// `DFHPF3` as the name on the key.
pub fn attention_key(name: &str) -> Option<Literal> {
    let key = name.strip_prefix("DFH")?;
    let number = key.strip_prefix("PF").or(key.strip_prefix("PA"));
    (matches!(key, "ENTER" | "CLEAR") || number.is_some_and(|number| number.parse::<u8>().is_ok()))
        .then(|| Literal::Text(key.into()))
}
