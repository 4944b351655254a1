//! Names that the compiler, CICS, Db2 and IMS supply.

use shallflow_model::{Digits, Expr, FieldType, Literal, Role};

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
        _ if name.starts_with("DFH") => return Some((None, Role::ScreenAttribute)),
        _ if name.starts_with("EIB") && name.len() <= 8 && !name.contains('-') => return Some((None, Role::Technical)),
        _ => return None,
    };
    Some((Some(words), role))
}

pub fn data_type(name: &str) -> Option<FieldType> {
    (name == "EIBCALEN").then_some(FieldType::Number(Digits { integer: 4, decimal: 0, signed: false }))
}

/// Whether a value is the current date or time.
pub fn is_clock(value: &Expr) -> bool {
    match value {
        Expr::Phrase(phrase) => phrase.operands.is_empty() && phrase.template.starts_with("the system"),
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

/// An intrinsic function as English, for the number of its arguments.
pub fn function(name: &str, arguments: usize) -> Option<&'static str> {
    Some(match (name, arguments) {
        ("CURRENT-DATE", 0) => "the system date and time",
        ("WHEN-COMPILED", 0) => "the time of compilation",
        ("RANDOM", 0) => "a random number",
        ("UPPER-CASE", 1) => "{} in upper case",
        ("LOWER-CASE", 1) => "{} in lower case",
        ("TRIM", 1) => "{} without surrounding spaces",
        ("TRIM LEADING", 1) => super::words::TRIM_LEADING,
        ("TRIM TRAILING", 1) => super::words::TRIM_TRAILING,
        ("REVERSE", 1) => "{} reversed",
        ("LENGTH" | "BYTE-LENGTH", 1) => "the length of {}",
        ("NUMVAL" | "NUMVAL-C" | "NUMVAL-F", 1) => "the numeric value of {}",
        ("TEST-NUMVAL" | "TEST-NUMVAL-C", 1) => "the position of the first character that keeps {} from being a number",
        ("INTEGER-OF-DATE", 1) => "the day number of {}",
        ("DATE-OF-INTEGER", 1) => "the date whose day number is {}",
        ("INTEGER", 1) => "{} rounded down to a whole number",
        ("INTEGER-PART", 1) => "the whole part of {}",
        ("ABS", 1) => "the absolute value of {}",
        ("SQRT", 1) => "the square root of {}",
        ("MOD" | "REM", 2) => "the remainder of {} divided by {}",
        ("MAX", 2) => "the greater of {} and {}",
        ("MIN", 2) => "the lesser of {} and {}",
        _ => return None,
    })
}
