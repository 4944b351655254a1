use super::*;
use crate::Block;

const SAMPLE: &str = include_str!("sample.cbl");

fn count_unsupported(block: &Block, lines: u32) -> usize {
    let inside = |statement: &crate::Statement| {
        assert!(statement.span.first <= statement.span.last && statement.span.last < lines, "{statement:?}");
        let inner: usize = statement.action.blocks().into_iter().map(|inner| count_unsupported(inner, lines)).sum();
        inner + usize::from(matches!(statement.action, Action::Unsupported { transfer: None, .. }))
    };
    block.iter().map(inside).sum()
}

fn check(unit: &Unit) {
    for program in &unit.programs {
        let sentences = program.paragraphs.iter().flat_map(|paragraph| &paragraph.sentences);
        let unsupported: usize = sentences.map(|sentence| count_unsupported(sentence, unit.lines.len() as u32)).sum();
        assert!(unsupported + program.faults.len() == 0 || !unit.gaps.is_empty(), "something was lost in silence");
        for item in unit.items.iter().filter(|_| unit.programs.iter().all(|program| program.faults.is_empty())) {
            assert!(item.offset + item.extent() <= unit[item.area].size, "{item:?} leaves its area");
        }
    }
}

#[test]
fn the_sample_has_no_gap() {
    for dialect in [Dialect::Ibm, Dialect::GnuCobol] {
        assert_eq!(gaps(&lowered(SAMPLE, dialect)), [""; 0]);
    }
}

/// `MUTATIONS` sets how many seeds are tried.
#[test]
fn damaged_text_never_panics_and_what_is_lost_has_a_gap() {
    const ODD: [&str; 12] = ["(", ")", ".", "'", "é", "0", "99999999999999999999", "X''", ":", "COPY GONE.", "\n", "&"];
    let words: Vec<&str> = SAMPLE.split(' ').filter(|word| !word.is_empty()).collect();
    for seed in 0..std::env::var("MUTATIONS").map_or(400, |count| count.parse().unwrap()) {
        let (mut random, mut damaged) = (fastrand::Rng::with_seed(seed), words.clone());
        for _ in 0..1 << random.u32(..7) {
            let at = random.usize(..damaged.len().max(1));
            let end = (at + random.usize(1..4)).min(damaged.len());
            match random.u32(..40) {
                0 => damaged.truncate(at),
                1..14 => drop(damaged.drain(at..end)),
                14..24 => drop(damaged.splice(at..end, random.choice(words.iter().copied()))),
                24..34 => damaged.insert(at, words[random.usize(..words.len())]),
                _ => damaged.insert(at, ODD[random.usize(..ODD.len())]),
            }
        }
        let (text, dialect) = (damaged.join(" "), if random.bool() { Dialect::Ibm } else { Dialect::GnuCobol });
        assert!(std::panic::catch_unwind(|| check(&lowered(&text, dialect))).is_ok(), "seed {seed}:\n{text}");
    }
}
