//! A run's requirements in the formats of other tools.

/// Whether a spreadsheet would run this cell of a CSV file rather than show it.
pub fn looks_like_a_formula(cell: &str) -> bool {
    cell.trim_start().starts_with(['=', '+', '-', '@'])
}
