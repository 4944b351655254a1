//! The rules and tables that differ between two programs of one run.

use shallflow_artifacts::validation::{Requirement, ValueTable};
use shallflow_model::{Error, ErrorKind, Result, tidy};
use shallflow_render::changes;
use shallflow_review::diff::{self, Diff, Row, TableChange};
use shallflow_wording::phrases::{capitalised, count, list_of_at_most, printable};

const NAMES_SHOWN: usize = 12;

/// `old` and `new` are programs or their files.
pub fn programs(requirements: &[Requirement], tables: &[ValueTable], old: &str, new: &str) -> Result<Diff> {
    let (old, new) = (rules_of(old, requirements)?, rules_of(new, requirements)?);
    let tables = diff::compare_tables(tables, &old[0].program, &new[0].program);
    Ok(Diff { tables: Some(tables), ..diff::compare_programs(&old, &new) })
}

pub fn text(diff: &Diff) -> String {
    let tables = diff.tables.as_deref().unwrap_or_default();
    let (rules, summary) = (changes::text(diff, usize::MAX), capitalised(&changes::summary(diff)));
    let differing =
        if tables.is_empty() { String::new() } else { format!("; differences in {}", count(tables.len(), "table")) };
    format!("{rules}{}{summary}{differing}.\n", String::from_iter(tables.iter().map(table_text)))
}

fn table_text(table: &TableChange) -> String {
    let cells = |row: &Option<Row>| match row {
        Some(row) => printable(&Vec::from_iter(row.iter().map(|cell| cell.as_deref().unwrap_or("none"))).join(", ")),
        None => "no row".to_owned(),
    };
    let [old, new] = [&table.old_place, &table.new_place].map(|place| place.as_deref().unwrap_or("nowhere"));
    let rows = table
        .rows
        .iter()
        .map(|change| format!("    row {}: {} → {}\n", change.row, cells(&change.old), cells(&change.new)));
    format!(
        "Table    {}  {} (was {})\n{}\n",
        printable(&table.name),
        printable(new),
        printable(old),
        String::from_iter(rows)
    )
}

fn rules_of<'a>(name: &str, requirements: &'a [Requirement]) -> Result<Vec<&'a Requirement>> {
    let is_meant = |rule: &&Requirement| rule.program.eq_ignore_ascii_case(name) || *rule.file_path == *name;
    let rules: Vec<&Requirement> = requirements.iter().filter(is_meant).collect();
    let mut files: Vec<&str> = rules.iter().map(|rule| &*rule.file_path).collect();
    tidy(&mut files);
    match files.len() {
        1 => Ok(rules),
        0 => {
            let mut programs: Vec<&str> = requirements.iter().map(|rule| &*rule.program).collect();
            tidy(&mut programs);
            let shared = |program: &str| {
                program.chars().zip(name.chars()).take_while(|(one, other)| one.eq_ignore_ascii_case(other)).count()
            };
            programs.sort_by_key(|program| std::cmp::Reverse(shared(program)));
            Err(Error::new(ErrorKind::Usage, format!("the run has no rules of a program named {name}"))
                .with_hint(format!("it has {}", list_of_at_most(NAMES_SHOWN, programs))))
        }
        _ => Err(Error::new(ErrorKind::Usage, format!("several files hold a program named {name}"))
            .with_hint(format!("give one of {}", list_of_at_most(NAMES_SHOWN, files)))),
    }
}
