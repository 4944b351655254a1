use super::{CLEAN, COPYBOOK, PROGRAM, assert_clean_as, each_line, edited, extract, gaps, requirements};

const MESSAGE: &str = "Payment is overdue";
const NEW_LINE: u8 = 0x15;

/// The characters that all Latin pages share, and `national` ones as `iconv` encodes them.
fn ebcdic(text: &str, national: &[(char, u8)]) -> Vec<u8> {
    let runs =
        [('a', 'i', 0x81), ('j', 'r', 0x91), ('s', 'z', 0xa2), ('A', 'I', 0xc1), ('J', 'R', 0xd1), ('S', 'Z', 0xe2)];
    let runs =
        runs.into_iter().chain([('0', '9', 0xf0)]).flat_map(|(first, last, start)| (first..=last).zip(start..=0xff));
    let signs = " .(+*)-/,>'=\n"
        .chars()
        .zip([0x40, 0x4b, 0x4d, 0x4e, 0x5c, 0x5d, 0x60, 0x61, 0x6b, 0x6e, 0x7d, 0x7e, NEW_LINE]);
    let page: Vec<(char, u8)> = runs.chain(signs).chain(national.iter().copied()).collect();
    text.chars().map(|character| page.iter().find(|(known, _)| *known == character).unwrap().1).collect()
}

fn records(text: &str) -> String {
    text.lines().map(|line| format!("{line:80}")).collect()
}

/// Runs on the program with another message, and returns the gaps. All else must be as in the clean form.
#[track_caller]
fn gaps_with(message: &str, save: impl Fn(&str) -> Vec<u8>, flags: &[&str]) -> Vec<String> {
    let validation = extract(&[("FEES.cbl", save(&edited(MESSAGE, message))), ("LOANREC.cpy", save(COPYBOOK))], flags);
    let expected: Vec<String> = CLEAN.iter().map(|statement| statement.replace(MESSAGE, message)).collect();
    assert_eq!(requirements(&validation), expected);
    gaps(&validation)
}

#[test]
fn ebcdic_with_line_ends_or_as_bare_records() {
    assert_clean_as(|text| ebcdic(text, &[]));
    assert_clean_as(|text| ebcdic(&text.replace('\n', "\r\u{85}"), &[('\r', 0x0d), ('\u{85}', 0x25)]));
    assert_clean_as(|text| ebcdic(&records(text), &[]));
}

#[test]
fn ascii_as_bare_records() {
    assert_clean_as(records);
}

type Page = (&'static str, &'static str, &'static [(char, u8)]);

const PAGES: [Page; 7] = [
    ("ibm-037", "Pay [now] 5¢", &[('[', 0xba), (']', 0xbb), ('¢', 0x4a)]),
    ("cp1047", "Pay [now] please", &[('[', 0xad), (']', 0xbd)]),
    ("1140", "Pay 5 € now", &[('€', 0x9f)]),
    ("IBM500", "Pay [now] please!", &[('[', 0x4a), (']', 0x5a), ('!', 0x4f)]),
    ("ibm-273", "Gebühr ist überfällig", &[('ü', 0xd0), ('ä', 0xc0)]),
    ("ibm-277", "Lånet må søkes på nytt", &[('å', 0xd0), ('ø', 0x6a)]),
    ("ibm-297", "Dépôt après échéance", &[('é', 0xc0), ('è', 0xd0), ('ô', 0xcb)]),
];

#[test]
fn each_ebcdic_page_reads_as_its_setting_says() {
    for (page, message, national) in PAGES {
        let setting = format!("source.encoding={page}");
        assert_eq!(gaps_with(message, |text| ebcdic(&records(text), national), &["--set", &setting]), [""; 0]);
    }
}

#[test]
fn a_guessed_page_is_reported_with_the_setting_that_settles_it() {
    let (_, message, national) = PAGES[5];
    let gaps = gaps_with(message, |text| ebcdic(text, national), &[]);
    assert!(
        gaps[0].starts_with("FEES.cbl:23 EBCDIC code pages differ") && gaps[0].contains("source.encoding"),
        "{gaps:?}"
    );
}

#[test]
fn latin_1_windows_1252_and_unicode_with_or_without_a_mark() {
    let windows = |text: &str| encoding_rs::WINDOWS_1252.encode(text).0.into_owned();
    assert!(gaps_with("Échéance dépassée, på nytt", windows, &[]).is_empty());
    let message = "Échéance – 5 € dus";
    assert!(gaps_with(message, windows, &[]).is_empty());
    for mark in ["", "\u{feff}"] {
        assert!(gaps_with(message, |text| format!("{mark}{text}").into(), &[]).is_empty());
        for order in [u16::to_le_bytes, u16::to_be_bytes] {
            let wide = |text: &str| format!("{mark}{text}").encode_utf16().flat_map(order).collect();
            assert!(gaps_with(message, wide, &[]).is_empty());
        }
    }
}

#[test]
fn shift_jis_counts_column_72_in_bytes() {
    let tagged = |text: &str| {
        let line = |line: &str| {
            let mut bytes = encoding_rs::SHIFT_JIS.encode(line).0.into_owned();
            bytes.resize(72, b' ');
            [&bytes[..], b"FEES0100\r\n"].concat()
        };
        text.lines().flat_map(line).collect()
    };
    assert!(gaps_with("お支払い が 遅れています", tagged, &[]).is_empty());
}

#[test]
fn crlf_cr_and_a_final_ctrl_z() {
    assert_clean_as(|text| text.replace('\n', "\r\n") + "\u{1a}");
    assert_clean_as(|text| text.replace('\n', "\r"));
    assert_clean_as(|text| each_line(text, |line| format!("{line:80}")).trim_end().to_owned() + "\u{1a}");
}

#[test]
fn colour_codes_from_a_terminal() {
    assert_clean_as(|text| each_line(text, |line| format!("\u{1b}[1;32m{line}\u{1b}[0m")));
}

#[test]
fn an_empty_member_is_reported() {
    let validation = extract(&[("FEES.cbl", PROGRAM), ("LOANREC.cpy", COPYBOOK), ("LOST.jcl", "")], &[]);
    assert_eq!(gaps(&validation), ["LOST.jcl:1 the file is empty"]);
}

#[test]
fn an_unknown_encoding_is_refused_with_a_hint() {
    let output =
        crate::support::Project::new(&[("FEES.cbl", PROGRAM)]).try_extract(&["--set", "source.encoding=ibm-9"]);
    assert_eq!(output.status.code(), Some(2));
    assert!(crate::support::stderr(&output).contains("unknown encoding \"ibm-9\""));
}
