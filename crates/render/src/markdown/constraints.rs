//! What database tables demand of their rows, with one row for each table.

use std::collections::BTreeSet;

use shallflow_artifacts::functions::{Lead, Line};
use shallflow_model::store::Constraint;
use shallflow_wording::constraints::heading;
use shallflow_wording::phrases::capitalised;

use super::Part;
use super::contents::{Listed, listed};
use super::escape::inert;
use super::page::Page;
use super::steps::Told;

/// For the files that define tables and do nothing else.
pub const CONSTRAINTS: Part = Part {
    heading: "Table constraints",
    is_present: |outline| listed(outline, Listed::Constraints).next().is_some(),
    write: |page| {
        let outline = page.layout.outline;
        let stories = listed(outline, Listed::Constraints).flat_map(|chapter| &chapter.stories);
        write(page, &Vec::from_iter(stories.map(|story| Told::new(outline, story))));
    },
};

fn cell(line: &Line) -> Option<(Constraint, &str)> {
    line.reach.0.iter().find_map(|lead| match lead {
        Lead::Constraint(constraint, words) => Some((*constraint, &**words)),
        _ => None,
    })
}

/// A column that no row fills is left out.
pub fn write(page: &mut Page, told: &[Told]) {
    let blocks = told.iter().flat_map(|told| told.story.blocks.iter().map(move |block| (told, block)));
    let rows = Vec::from_iter(blocks.filter(|(_, block)| block.is_constraints()));
    let cells = rows.iter().flat_map(|(_, block)| &block.lines).filter_map(cell);
    let columns = BTreeSet::from_iter(cells.map(|(constraint, _)| constraint));
    if columns.is_empty() {
        return;
    }
    page.paragraph("The system shall refuse any change that breaks one of these constraints:");
    let headings = ["Table"].into_iter().chain(columns.iter().copied().map(heading)).chain(["Rules"]);
    page.table_head(&Vec::from_iter(headings));
    for (told, block) in rows {
        let filled = columns.iter().map(|column| {
            let own = block.lines.iter().filter_map(cell).filter(|(constraint, _)| constraint == column);
            inert(Vec::from_iter(own.map(|(_, words)| words)).join("; "))
        });
        let name = inert(capitalised(block.title.strip_suffix(" table").unwrap_or(&block.title)));
        let sources = told.sources(page, &Told::rules(&block.lines));
        page.row([name].into_iter().chain(filled).chain([sources]));
    }
    page.blank();
}
