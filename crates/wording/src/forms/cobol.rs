//! The English of the forms of COBOL and CICS.

use shallflow_model::{Cobol, Expr, Literal, Phrase};

use super::{Template, counted, listed, slots};

pub fn template(form: Cobol, phrase: &Phrase) -> Template {
    Template::from(match form {
        Cobol::Function => return function(phrase),
        Cobol::Modulo => "the remainder of {} divided by {} (with the sign of the divisor)",
        Cobol::Repeated => "all {}",
        Cobol::Address => "the address of {}",
        Cobol::EveryEntry => "every entry",
        Cobol::Response => "the condition {}",
        Cobol::SystemValue => "{}",
        Cobol::CopyOf => "a copy of {}",
        Cobol::FirstWord => "{} up to its first space",
        Cobol::UpTo => "{} up to the first {}",
        Cobol::OtherThan => "other than {}",
        Cobol::StartingValues => "its starting values",
        Cobol::SystemDate => "the system date",
        Cobol::SystemDay => "the system date (year and day)",
        Cobol::SystemWeekday => "the system date's day of the week",
        Cobol::SystemTime => "the system time",
        Cobol::CommandLine => "what is given on the command line",
        Cobol::ArgumentCount => "the number of arguments",
        Cobol::Environment => "a setting of the environment",
        Cobol::ProgramNamedBy => "the program named by {}{}",
        Cobol::TransactionNamedBy => "the transaction named by {}{}",
        Cobol::Wrapped => {
            return counted(phrase, "{} (wrapped round to fit {} byte)", "{} (wrapped round to fit {} bytes)");
        }
        Cobol::PartBelow => "{} (keeping only its part below {})",
        Cobol::BytesOf => "the bytes that hold {}",
        Cobol::Uncounted => "{} (less what is counted as {})",
        Cobol::Truncated => "{} (truncated to {})",
        Cobol::Rounded => "{} (rounded to {})",
        Cobol::RoundedHalfEven => "{} (rounded to {} with a half going to the even digit)",
        Cobol::RoundedHalfDown => "{} (rounded to {} with a half going towards zero)",
        Cobol::RoundedAway => "{} (rounded away from zero to {})",
        Cobol::RoundedUp => "{} (rounded up to {})",
        Cobol::RoundedDown => "{} (rounded down to {})",
        Cobol::Exact => "{} (which must come out exact to {})",
        Cobol::IsAlphabetic => "{} is alphabetic|{} is not alphabetic",
        Cobol::IsLowerCase => "{} is in lower-case letters|{} is not in lower-case letters",
        Cobol::IsUpperCase => "{} is in capital letters|{} is not in capital letters",
        Cobol::IsOfClass => "{} is all of the class {}|{} is not all of the class {}",
        Cobol::IsOmitted => "{} is omitted|{} is not omitted",
        Cobol::IsValidNumber => "{} is a valid number|{} is not a valid number",
        Cobol::TooLarge => "{} is too large for {}|{} fits {}",
        Cobol::UndefinedOrTooLarge => "{} is undefined or too large for {}|{} fits {}",
        Cobol::AnyTooLarge => "a result is too large for its field|each result fits its field",
        Cobol::TextTooLong => "the text is too long for {}|the text fits {}",
        Cobol::TooManyParts => "{} has more parts than there are fields|every part of {} has a field",
        Cobol::HasEntry => "{}{} has an entry where {}|{}{} has no entry where {}",
        Cobol::FirstEntryIs => {
            "the first entry of {}{} where {} turns out to be one where {}|the first entry of {}{} where {} turns out not to be one where {}"
        }
        Cobol::NotFoundRatherThanOther => {
            "no matching record is found in the {}|either a matching record is found in the {} or access to it fails"
        }
        Cobol::PageIsFull => "the page is full|the page is not full",
        Cobol::WasAlteredTo => "this jump was last altered to \"{}\"|this jump was not last altered to \"{}\"",
        Cobol::IsDebugging => "debugging is switched on|debugging is switched off",
        Cobol::IsReporting => "a report group is about to be printed|no report group is about to be printed",
        Cobol::NoDataPassed => "no data is passed in|data is passed in",
        Cobol::KeyIsPressed => "the {} key is pressed|the {} key is not pressed",
        Cobol::OtherKeyIsPressed => "any other key is pressed|no other key is pressed",
        Cobol::ScreenIsEmpty => "the screen is sent back with no data|the screen is sent back with data",
        Cobol::CopyNamesakes => "copy the fields of {} to those of the same names in {}",
        Cobol::FillFields => "set each {} field of {} to {}",
        Cobol::FillTable => "load the values of the {}{-}",
        Cobol::SwitchOn => "turn switch {} on",
        Cobol::SwitchOff => "turn switch {} off",
        Cobol::SetUpAddress => "set up an address or a setting",
        Cobol::TakeInput => "take {} as input",
        Cobol::ShowScreen => "show a screen",
        Cobol::Append => "append {} to {}",
        Cobol::Split => "split {}{} into {}{}",
        Cobol::Count => "add the count of {} in {} to {}",
        Cobol::Replace => "replace {} in {}",
        Cobol::Convert => conversion(phrase),
        Cobol::Search => "search {}",
        Cobol::Sort => "sort {}{}",
        Cobol::Merge => "merge {}{}",
        Cobol::Alter => "from now on continue from \"{}\" with \"{}\"",
        Cobol::StopRepeating => "stop repeating",
        Cobol::NextPass => "go on with the next pass",
        Cobol::PrintReport => "print the {}",
        Cobol::Invoke => "call a method of the {}",
        Cobol::Serve => "carry out {}",
        Cobol::NumberedRoutine => "call the run-time system's routine X'{}'",
        Cobol::CicsCommand => "carry out the CICS command {}",
        Cobol::AskCics => "ask CICS for {} ({}), into {}",
        Cobol::Start => "start {}",
        Cobol::AwaitInput => "wait for the next input, to be handled by {}",
        Cobol::HandOver => "hand over at once to {}",
        Cobol::LeaveLoops => "leave every loop at hand for good",
        Cobol::DeEdit => "remove all but the digits from {}",
        Cobol::Retrieve => "take {} from the task that started it",
        Cobol::TakeNextNumber => "set {} to the next number of {}",
        Cobol::TakeCurrentNumber => "set {} to the current number of {}",
        Cobol::TakeTime => "set {} to the present date or time, as {}",
        Cobol::RunFrom => "the {} characters that start with {}",
        Cobol::ToWhole => "a whole number",
        Cobol::ToDecimals => return counted(phrase, "{} decimal place", "{} decimal places"),
        Cobol::ToMultiple => "a multiple of {}",
        Cobol::AlphabeticFields => "alphabetic",
        Cobol::TextFields => "text",
        Cobol::EditedTextFields => "edited text",
        Cobol::NumericFields => "numeric",
        Cobol::EditedNumericFields => "edited numeric",
        Cobol::OneOfNames => " ({})",
        Cobol::SomeNames => " (such as {})",
        Cobol::Transaction => "transaction {}",
        Cobol::FromPosition => ", from position {} on,",
        Cobol::ByKey => "by {}",
        Cobol::ByKeyStart => "by the start of a key, {}",
        Cobol::FirstKeyFrom => "for the first key at or after {}",
        Cobol::AtKey => "at {}",
        Cobol::AfterKey => "after {}",
        Cobol::AtOrAfterKey => "at or after {}",
        Cobol::BeforeKey => "before {}",
        Cobol::AtOrBeforeKey => "at or before {}",
        Cobol::IntoArea => "into {}",
        Cobol::Records => "the records",
        Cobol::SortKeys => return format!(" by {}", slots(phrase, ", then by ", ", then by ")).into(),
        Cobol::Ascending => "{} (ascending)",
        Cobol::Descending => "{} (descending)",
        Cobol::IntoFiles => " into {}",
        Cobol::AtEach => " at each {}",
        Cobol::RunOf => "run of {}",
        Cobol::StartingAt => ", starting at {}",
        Cobol::DelimiterIn => ", putting what ended the part for {} in {}",
        Cobol::LengthIn => ", putting the length of the part for {} in {}",
        Cobol::TallyIn => ", adding the number of parts to {}",
        Cobol::EveryCharacter => "every character{}",
        Cobol::EachMatch if !matches!(phrase.operands.first(), Some(Expr::Literal(_))) => "each occurrence of {}{}",
        Cobol::EachMatch => "each {}{}",
        Cobol::LeadingMatch => "each leading {}{}",
        Cobol::TrailingMatch => "each trailing {}{}",
        Cobol::FirstMatch => "the first {}{}",
        Cobol::ReplacedBy => " by {}",
        Cobol::Before => " before the first {}",
        Cobol::After => " after the first {}",
    })
}

const CAPITALS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const SMALL_LETTERS: &str = "abcdefghijklmnopqrstuvwxyz";
const DIGITS: &str = "0123456789";

/// The usual sets of characters have names.
fn conversion(phrase: &Phrase) -> &'static str {
    let text = |at: usize| match phrase.operands.get(at).and_then(Expr::literal) {
        Some(Literal::Text(text)) => Some(text.trim_end()),
        Some(Literal::Spaces) => Some(""),
        _ => None,
    };
    let is_made_of = |set: &str, parts: &[&str]| {
        set.len() == parts.concat().len() && parts.iter().flat_map(|part| part.chars()).all(|it| set.contains(it))
    };
    match text(0).zip(text(1)) {
        Some((SMALL_LETTERS, CAPITALS)) => "{-}{-}change each small letter{} in {} to a capital",
        Some((CAPITALS, SMALL_LETTERS)) => "{-}{-}change each capital{} in {} to a small letter",
        Some((set, "")) if is_made_of(set, &[CAPITALS, SMALL_LETTERS]) => "{-}{-}blank out each letter{} in {}",
        Some((set, "")) if is_made_of(set, &[DIGITS]) => "{-}{-}blank out each digit{} in {}",
        Some((set, "")) if is_made_of(set, &[CAPITALS, SMALL_LETTERS, DIGITS]) => {
            "{-}{-}blank out each letter and digit{} in {}"
        }
        _ => "convert the characters of {} to {}{} in {}",
    }
}

/// `{-}` passes over the function's name.
fn function(phrase: &Phrase) -> Template {
    let count = phrase.operands.len().saturating_sub(1);
    Template::from(match (phrase.name(0).unwrap_or_default(), count) {
        ("CURRENT-DATE", 0) => "{-}the system date and time",
        ("WHEN-COMPILED", 0) => "{-}the time of compilation",
        ("RANDOM", 0) => "{-}a random number",
        ("UPPER-CASE", 1) => "{-}{} in upper case",
        ("LOWER-CASE", 1) => "{-}{} in lower case",
        ("TRIM", 1) => "{-}{} without surrounding spaces",
        ("TRIM LEADING", 1) => "{-}{} without leading spaces",
        ("TRIM TRAILING", 1) => "{-}{} without trailing spaces",
        ("REVERSE", 1) => "{-}{} reversed",
        ("LENGTH" | "BYTE-LENGTH", 1) => "{-}the length of {}",
        ("NUMVAL" | "NUMVAL-C" | "NUMVAL-F", 1) => "{-}the numeric value of {}",
        ("TEST-NUMVAL" | "TEST-NUMVAL-C", 1) => {
            "{-}the position of the first character that keeps {} from being a number"
        }
        ("INTEGER-OF-DATE", 1) => "{-}the day number of {}",
        ("DATE-OF-INTEGER", 1) => "{-}the date whose day number is {}",
        ("INTEGER", 1) => "{-}{} rounded down to a whole number",
        ("INTEGER-PART", 1) => "{-}the whole part of {}",
        ("ABS", 1) => "{-}the absolute value of {}",
        ("SQRT", 1) => "{-}the square root of {}",
        ("MOD" | "REM", 2) => "{-}the remainder of {} divided by {}",
        ("MAX", 2) => "{-}the greater of {} and {}",
        ("MIN", 2) => "{-}the lesser of {} and {}",
        (_, 0) => "the {}",
        _ => return format!("the {{}} of {}", listed(count, ", ", " and ")).into(),
    })
}
