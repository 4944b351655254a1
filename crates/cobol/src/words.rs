//! Templates for what rule trees have no form of their own for. Each `{}` stands for an operand.

use shallflow_exact::{Category, Rounding};

pub const COPY_OF: &str = "a copy of {}";
pub const COPY_NAMESAKES: &str = "copy the fields of {} to those of the same names in {}";
pub const DE_EDIT: &str = "remove all but the digits from {}";
pub const FIRST_KEY_FROM: &str = "for the first key at or after {}";
pub const FIRST_WORD: &str = "{} up to its first space";
pub const INTO: &str = "into {}";
pub const KEY_START: &str = "by the start of a key, {}";
pub const MODULO: &str = "the remainder of {} divided by {} (with the sign of the divisor)";
pub const SHOW_SCREEN: &str = "show a screen";
pub const TRIM_LEADING: &str = "{} without leading spaces";
pub const TRIM_TRAILING: &str = "{} without trailing spaces";

pub const RUN_OF: &str = "run of {}";
pub const SPLIT_FROM: &str = ", starting at {}";
pub const SPLIT_LENGTH: &str = ", putting the length of the part for {} in {}";
pub const SPLIT_DELIMITER: &str = ", putting what ended the part for {} in {}";
pub const SPLIT_TALLY: &str = ", adding the number of parts to {}";

/// The two answers of a test.
pub type Answers = (String, String);

pub fn found_or_failed(subject: &str) -> Answers {
    (
        format!("no matching record is found in the {subject}"),
        format!("either a matching record is found in the {subject} or access to it fails"),
    )
}

pub fn has_entry(has_start: bool) -> Answers {
    let table = searched(has_start);
    (format!("{table} has an entry where {{}}"), format!("{table} has no entry where {{}}"))
}

pub fn first_entry(has_start: bool) -> Answers {
    let entry = format!("the first entry of {} where {{}}", searched(has_start));
    (format!("{entry} turns out to be one where {{}}"), format!("{entry} turns out not to be one where {{}}"))
}

fn searched(has_start: bool) -> &'static str {
    if has_start { "{}, from position {} on," } else { "{}" }
}

pub fn alter(jump: &str, target: &str) -> String {
    format!("from now on continue from \"{jump}\" with \"{target}\"")
}

pub fn set_switch(switch: u8, is_on: bool) -> String {
    format!("turn switch {switch} {}", if is_on { "on" } else { "off" })
}

pub fn fill_fields(category: Category) -> String {
    let kind = match category {
        Category::Alphabetic => "alphabetic",
        Category::Alphanumeric => "text",
        Category::AlphanumericEdited => "edited text",
        Category::Numeric => "numeric",
        Category::NumericEdited => "edited numeric",
    };
    format!("set each {kind} field of {{}} to {{}}")
}

pub fn wrapped(bytes: u64) -> String {
    format!("{{}} (wrapped round to fit {bytes} byte{})", if bytes == 1 { "" } else { "s" })
}

/// A value that is cut or rounded to so many decimals, or to a number with so many zeros at its end.
pub fn rounded(rounding: Rounding, decimals: u8, zeros: u8) -> String {
    let step = match decimals {
        0 if zeros > 0 => format!("a multiple of 1{}", "0".repeat(zeros.into())),
        0 => "a whole number".to_owned(),
        1 => "1 decimal place".to_owned(),
        places => format!("{places} decimal places"),
    };
    match rounding {
        Rounding::Truncation => format!("{{}} (truncated to {step})"),
        Rounding::NearestAwayFromZero => format!("{{}} (rounded to {step})"),
        Rounding::NearestEven => format!("{{}} (rounded to {step} with a half going to the even digit)"),
        Rounding::NearestTowardZero => format!("{{}} (rounded to {step} with a half going towards zero)"),
        Rounding::AwayFromZero => format!("{{}} (rounded away from zero to {step})"),
        Rounding::TowardGreater => format!("{{}} (rounded up to {step})"),
        Rounding::TowardLesser => format!("{{}} (rounded down to {step})"),
        Rounding::Prohibited => format!("{{}} (which must come out exact to {step})"),
    }
}
