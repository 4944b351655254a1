//! A workbook to review in: requirements, traceability, dictionary, CRUD, functions and examples.

use rust_xlsxwriter::{
    Color, DataValidation, DocProperties, Format, FormatAlign, FormatBorder, Workbook, Worksheet, XlsxError,
};
use shallflow_model::{Error, ErrorKind, Result};
use shallflow_review::{Status, columns};

use super::Record;
use super::tables::{self, Column, Content};
use crate::outline::Outline;

/// Excel's limit, less the heading. A longer table goes on in further sheets.
const MOST_ROWS: usize = 1_048_575;
/// Excel's limit is 32,767, counted in UTF-16.
const MOST_BYTES_IN_A_CELL: usize = 32_000;
const HEADING_COLOUR: Color = Color::RGB(0x1F_3A5F);
const ANSWER_COLOUR: Color = Color::RGB(0xFF_F8E1);
const LINE_COLOUR: Color = Color::RGB(0xD9_D9D9);

pub fn render(title: &str, outline: &Outline, records: &[Record]) -> Result<Vec<u8>> {
    workbook(title, outline, records)
        .map_err(|cause| Error::new(ErrorKind::Output, format!("cannot make the workbook: {cause}")))
}

fn workbook(title: &str, outline: &Outline, records: &[Record]) -> std::result::Result<Vec<u8>, XlsxError> {
    let (mut workbook, validation) = (Workbook::new(), outline.validation);
    workbook.set_properties(&DocProperties::new().set_title(title));
    let (requirements, traceability) = (tables::requirements(records), tables::traceability(records));
    let further = [tables::functions(outline, records), tables::examples(validation, records)];
    let tables = [requirements, traceability, tables::dictionary(validation), tables::crud(validation)];
    for table in tables.into_iter().chain(further.into_iter().filter(|table| !table.rows.is_empty())) {
        let no_rows = table.rows.is_empty().then_some(&[][..]);
        for (number, rows) in (1..).zip(table.rows.chunks(MOST_ROWS).chain(no_rows)) {
            let name = if number == 1 { table.name.to_owned() } else { format!("{} {number}", table.name) };
            write_sheet(workbook.add_worksheet().set_name(name)?, &table.columns, rows)?;
        }
    }
    workbook.save_to_buffer()
}

fn write_sheet(sheet: &mut Worksheet, columns: &[Column], rows: &[Vec<String>]) -> std::result::Result<(), XlsxError> {
    let plain = Format::new().set_text_wrap().set_align(FormatAlign::Top);
    let heading = plain.clone().set_bold().set_font_color(Color::White).set_background_color(HEADING_COLOUR);
    // In a cell formatted as text, a comment that starts with "=" or "-" stays as it was typed.
    let answer = plain.clone().set_num_format("@").set_background_color(ANSWER_COLOUR);
    let answer = answer.set_border(FormatBorder::Thin).set_border_color(LINE_COLOUR);
    let last_row = rows.len() as u32;
    for (index, column) in (0..).zip(columns) {
        sheet.set_column_width(index, column.width)?.write_string_with_format(0, index, &column.heading, &heading)?;
        if column.heading == columns::DECISION && last_row > 0 {
            let choices = [Status::Accepted, Status::Rejected, Status::Reworded, Status::Unreviewed].map(Status::words);
            sheet.add_data_validation(
                1,
                index,
                last_row,
                index,
                &DataValidation::new().allow_list_strings(&choices)?,
            )?;
        }
    }
    for (number, row) in (1..).zip(rows) {
        for ((index, column), cell) in (0..).zip(columns).zip(row) {
            match (column.content, cell.parse::<f64>()) {
                (Content::Number, Ok(value)) => sheet.write_number_with_format(number, index, value, &plain)?,
                (Content::Answer, _) => sheet.write_string_with_format(number, index, fitted(cell), &answer)?,
                _ if cell.is_empty() => continue,
                _ => sheet.write_string_with_format(number, index, fitted(cell), &plain)?,
            };
        }
    }
    sheet.autofilter(0, 0, last_row, columns.len() as u16 - 1)?.set_freeze_panes(1, 1)?;
    sheet.set_landscape().set_repeat_rows(0, 0)?;
    Ok(())
}

fn fitted(cell: &str) -> String {
    let kept = &cell[..cell.floor_char_boundary(MOST_BYTES_IN_A_CELL)];
    if kept.len() < cell.len() { format!("{kept}{}", columns::CUT_SHORT) } else { cell.to_owned() }
}
