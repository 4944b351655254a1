//! A table as CSV that Excel opens as it is.

use shallflow_review::looks_like_a_formula;

use super::tables::Table;

/// Without it, Excel reads UTF-8 as the local code page.
const BYTE_ORDER_MARK: &str = "\u{FEFF}";

pub fn render(table: &Table) -> Vec<u8> {
    // Quoted cells stay whole when a spreadsheet also splits at semicolons.
    let mut writer = csv::WriterBuilder::new()
        .quote_style(csv::QuoteStyle::NonNumeric)
        .terminator(csv::Terminator::CRLF)
        .from_writer(BYTE_ORDER_MARK.as_bytes().to_vec());
    let guarded = |cell: &String| if looks_like_a_formula(cell) { format!("'{cell}") } else { cell.clone() };
    let headings = table.columns.iter().map(|column| column.heading.clone()).collect();
    for row in std::iter::once(&headings).chain(&table.rows) {
        writer.write_record(row.iter().map(guarded)).expect("rows have one length, and memory takes any bytes");
    }
    writer.into_inner().expect("memory takes any bytes")
}
