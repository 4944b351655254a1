//! The product is measured on CardDemo and GenApp, so it must know nothing of them.

use std::fs;
use std::path::Path;

use regex::Regex;

const PRODUCT: [&str; 5] = ["src", "crates", "config", "operators/src", "dataflows/src"];

/// The estates' names, and the coinages and misspellings of their programs, files and fields.
const OWN_WORDS: &str = "card.?demo|genapp|gena[a-z]{2,4}|cdemo|ccda|ccard|cactup|ccup|acup|daly(tran|rejs)?|expiraion|\
    t?ran.?cat(g|bal)?|tcatbalf?|discgrp|usrsec|acctdat|carddat|custdat|cxacaix|cardaix|ksds(cust|poly)|ssmap[cp]?1?|\
    lgstsq|lg[adiutw][cpes][a-z]{2}[0-9]{2}|lgcmarea|lgpolicy|c[bosv][a-z]{3}[0-9]{2}[acy]|co(act|crd)[a-z]{2}c|\
    csutldtc|cobswait";

fn own_words() -> Regex {
    Regex::new(&format!("(?i)(?:^|[^a-z0-9])({OWN_WORDS})(?:$|[^a-z0-9])")).unwrap()
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn no_word_of_the_measured_estates_is_in_the_product() {
    let (words, mut found, mut files) = (own_words(), Vec::new(), 0);
    for entry in PRODUCT.iter().flat_map(|folder| ignore::Walk::new(root().join(folder))) {
        let path = entry.unwrap().into_path();
        let Ok(text) = fs::read_to_string(&path) else { continue };
        files += 1;
        found.extend(words.captures_iter(&text).map(|word| format!("{}: {}", path.display(), &word[1])));
    }
    assert!(files > 100, "only {files} files were read");
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn the_words_cover_every_labelled_program_of_those_estates() {
    let words = own_words();
    for estate in ["carddemo", "genapp"] {
        let labels = fs::read_to_string(root().join(format!("tests/evaluation/{estate}.toml"))).unwrap();
        let paths: Vec<_> = labels.lines().filter(|line| line.starts_with("path = ")).collect();
        assert!(!paths.is_empty() && paths.iter().all(|path| words.is_match(path)), "{paths:#?}");
    }
}
