//! The English that the checks understand.

use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;

use super::order::Order;

pub const NEGATORS: &str = "not no never cannot neither nor none non without nothing";
pub const MODALS: [&str; 4] = ["shall", "must", "will", "should"];
pub const SUBJECTS: &str = "system program application job";
/// They start a condition wherever they stand.
pub const OPENERS: &str = "when whenever if while once unless until";
pub const INVERTING_OPENERS: &str = "unless until";
pub const RELATIVES: &str = "whose that which where with for having";
pub const VERBS: &str = "is are was were be been being has have had does do did can could would will";
pub const FILLERS: &str = "a an the of to in on at by for from with as into onto its their his her it they them this \
    that these those which whose where who there than then both either also still yet just only all any each every \
    some such so and or but per via shall must should may system ws s already currently now";
/// They set a scene, and claim nothing about the data.
pub const SCENERY: &str = "process run start begin program job step handle execute perform invoke call user request \
    record time complete finish need reach batch point read receive next new current done work value field data";
/// They speak of whatever the earlier rows of a decision leave.
pub const REMAINDER: &str = "other otherwise else another earlier previous preceding remaining default unrecognised \
    unrecognized unsupported unexpected";

/// The longest phrase that fits is taken.
pub const COMPARISONS: [(Order, &str); 6] = [
    (
        Order::GREATER,
        "greater,more than,above,over,exceed,exceeds,exceeded,exceeding,higher,larger,bigger,longer than,after,later,\
         beyond,past,in excess of,surpass,surpasses,newer,>",
    ),
    (
        Order::LESS,
        "less than,fewer,below,under,lower than,smaller,shorter,before,earlier than,precede,precedes,prior to,short of,\
         predate,predates,beneath,<",
    ),
    (
        Order::AT_LEAST,
        "at least,or more,or greater,or above,or over,or higher,or later,or larger,or longer,or after,and above,and over,\
         at or above,at or over,at or after,at or beyond,on or after,a minimum of,meets or exceeds,meet or exceed,\
         reaches or exceeds,reach or exceed,reached or exceeded,reached or passed,cover,covers,> =,≥",
    ),
    (
        Order::AT_MOST,
        "at most,or less,or fewer,or below,or under,or lower,or earlier,or smaller,or shorter,or before,and below,\
         and under,at or below,at or under,at or before,on or before,a maximum of,up to,within,< =,≤",
    ),
    (Order::EQUAL, "equal,equals,equalled,equaled,the same,identical,exactly,=,= ="),
    (
        Order::UNEQUAL,
        "differ,differs,differed,different,differing,other than,anything but,except,unequal,apart from,! =,< >,≠",
    ),
];
/// These comparisons are verbs too, so no "is not" before them reaches them.
pub const COMPARING_VERBS: &str = "exceeds surpasses precedes predates equals differs";
/// Outside a test, these comparisons are usually plain prepositions.
pub const PREPOSITIONS: &str = "over under after before later past beyond within up above below cover covers";

/// What a word can affirm or deny.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Quality {
    Sound,
    Present,
    Unfinished,
    Switched,
    Repeated,
    Unchanged,
}

/// The words that affirm each quality, and those that deny it.
const QUALITIES: [(Quality, &str, &str); 6] = [
    (
        Quality::Sound,
        "valid isvalid ok okay succeed success successful pass good correct normal accept acceptable approve allow \
         permit eligible sufficient authorised authorized clean",
        "invalid error erroneous err fail failure unsuccessful bad wrong incorrect abnormal reject decline deny refuse \
         fault faulty problem ineligible insufficient unauthorised unauthorized unable",
    ),
    (
        Quality::Present,
        "found find exist present known available locate enter supply provide given fill specify populate choose chosen",
        "missing absent unknown nonexistent unavailable lack blank empty space low null omit unset unspecified notfnd",
    ),
    (Quality::Unfinished, "more remain further", "end eof exhaust"),
    (Quality::Switched, "yes true active enable raise", "off false inactive disable clear reset"),
    (Quality::Repeated, "duplicate", "unique"),
    (Quality::Unchanged, "match unchanged unmodified agree", "change modify mismatch alter disagree"),
];

/// Words that name the same thing. The first stands for them all.
const SYNONYMS: [&str; 14] = [
    "id identifier identification",
    "customer client",
    "expiry expiration expire",
    "maximum max",
    "minimum min",
    "flag indicator switch",
    "count counter tally",
    "show display present send",
    "read retrieve fetch look lookup get load obtain",
    "report tell inform notify warn message prompt ask",
    "update rewrite save",
    "write insert create store append",
    "stop skip end terminate exit halt leave abandon abort abend cease finish quit",
    "call invoke",
];

/// Deeds that exclude each other: a statement may not name one when the rule has only the other.
pub const OPPOSITES: [(&str, &str); 5] = [
    ("add plus increase increment sum", "subtract minus decrease decrement deduct reduce"),
    ("multiply times product", "divide quotient"),
    ("round", "truncate"),
    ("next", "previous"),
    ("delete erase purge", "read update write"),
];

pub const NUMBERS: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen \
    fifteen sixteen seventeen eighteen nineteen";
pub const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
pub const SCALES: [(&str, f64); 4] = [("hundred", 1e2), ("thousand", 1e3), ("million", 1e6), ("billion", 1e9)];

pub fn has(list: &str, word: &str) -> bool {
    if word.is_empty() || !list.contains(word) {
        return false;
    }
    list.split(' ').any(|entry| entry == word)
}

pub fn stem(word: &str) -> String {
    Stemmer::create(Algorithm::English).stem(word).into_owned()
}

/// Whether a word of the list has this stem.
pub fn has_stem(list: &str, wanted: &str) -> bool {
    // A stem is the start of its word, but for its last letter.
    let start = wanted.trim_end_matches(['e', 'i']);
    list.contains(start) && list.split(' ').any(|entry| entry.starts_with(start) && stem(entry) == wanted)
}

/// The quality that a stem speaks of, and whether it denies it.
pub fn quality(wanted: &str) -> Option<(Quality, bool)> {
    static STEMS: LazyLock<FxHashMap<String, (Quality, bool)>> = LazyLock::new(|| {
        let lists = QUALITIES.iter().flat_map(|&(quality, yes, no)| [(yes, (quality, false)), (no, (quality, true))]);
        lists.flat_map(|(list, meaning)| list.split(' ').map(move |word| (stem(word), meaning))).collect()
    });
    STEMS.get(wanted).copied()
}

/// Whether two stems may name one thing. Names in code are often cut short.
pub fn are_alike(one: &str, other: &str) -> bool {
    static GROUPS: LazyLock<FxHashMap<String, usize>> = LazyLock::new(|| {
        let groups = SYNONYMS.iter().enumerate();
        groups.flat_map(|(group, list)| list.split(' ').map(move |word| (stem(word), group))).collect()
    });
    let (short, long) = if one.len() <= other.len() { (one, other) } else { (other, one) };
    short == long
        || short.len() >= 4 && long.starts_with(short) && short.chars().all(char::is_alphabetic)
        || GROUPS.get(one).is_some_and(|group| GROUPS.get(other) == Some(group))
}
