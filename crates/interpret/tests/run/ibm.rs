//! Rules of IBM's Language Reference and Programming Guide, worked out from them. No IBM compiler has run these.

use shallflow_exact::Dialect;

use crate::{output, sample};

#[track_caller]
fn prints(data: &str, statements: &str, expected: &str) {
    assert_eq!(output(&sample(data, statements), Dialect::Ibm).lines().collect::<Vec<_>>().join("|"), expected);
}

#[test]
fn lower_case_sorts_before_upper_case_and_that_before_digits() {
    let data = "01 t value '1Aa '. 02 c pic x occurs 4.";
    let statements = "if c(3) < c(2) and c(2) < c(1) display 'yes' end-if sort c ascending c display t";
    prints(data, statements, "yes| aA1");
    prints("01 c pic x value x'C1'.", "display c function ord(c) function char(241)", "A1940");
}

#[test]
fn an_ascii_alphabet_puts_digits_first() {
    let environment = "environment division. configuration section. object-computer. z program collating sequence s.
        special-names. alphabet s is standard-1. data division.";
    let source =
        sample("01 c pic x value '1'.", "if c < 'A' display 'first' end-if").replace("data division.", environment);
    assert_eq!(output(&source, Dialect::Ibm), "first\n");
}

#[test]
fn numbers_are_stored_as_the_tables_of_internal_representation_show() {
    for (description, value, bytes) in [
        ("pic s9999", "1234", "F1F2F3C4"),
        ("pic s9999", "-1234", "F1F2F3D4"),
        ("pic 9999", "-1234", "F1F2F3F4"),
        ("pic s9999 sign leading", "-1234", "D1F2F3F4"),
        ("pic s9999 sign leading separate", "1234", "4EF1F2F3F4"),
        ("pic s9999 sign trailing separate", "-1234", "F1F2F3F460"),
        ("pic s9999 binary", "-1234", "FB2E"),
        ("pic s9999 comp-5", "12345", "3039"),
        ("pic s9999 comp-3", "-1234", "01234D"),
        ("pic 9999 comp-3", "1234", "01234F"),
        ("comp-1", "1234", "434D2000"),
        ("comp-2", "-1234", "C34D200000000000"),
    ] {
        prints(&format!("01 g. 02 n {description}."), &format!("move {value} to n display function hex-of(g)"), bytes);
    }
}

#[test]
fn display_shows_no_point_and_a_sign_over_the_last_digit() {
    let data = "01 z pic s99v9 value 12.3. 01 p pic s99v9 comp-3 value -12.1. 01 b pic s9(4) comp value 7. 01 f comp-1 value 1234.";
    prints(data, "display z ' ' p ' ' b ' ' f", "12C 12J 0007  .12340000E 04");
}

#[test]
fn binary_is_cut_to_its_picture_and_comp_5_to_its_bytes() {
    let data = "01 b pic s99 binary. 01 n pic s99 comp-5. 01 big pic 9(6) value 123451.";
    prints(data, "move big to b n display b ' ' function hex-of(n) ' ' length of b", "51 E23B 000000002");
}

#[test]
fn a_division_keeps_the_places_of_the_statement() {
    let data = "01 whole pic 999. 01 cents pic 999v99. 01 a pic 9 value 2. 01 b pic 9 value 3.";
    prints(data, "compute whole = a / b * 100 display whole", "000");
    prints(data, "compute cents = a / b * 100 display cents", "06600");
    prints(data, "compute cents rounded = a / b * 100 display cents", "06660");
    prints(data, "compute whole = a / b * 100.0 display whole", "060");
    prints(data, "if a / b = 0 display 'cut' end-if", "cut");
}

#[test]
fn a_product_of_more_than_30_digits_loses_its_last_places() {
    let data = "01 a pic 9(9)v9(9) value 0.000000015. 01 b pic 9(9)v9(9) value 0.0001. 01 r pic 9v9(9).";
    // 18 places before the point leave 12 after it, so 0.0000000000015 loses its 5.
    prints(data, "compute r = a * b * 1000000 display r", "0000001000");
}

#[test]
fn the_final_result_is_whole_when_it_is_tested_for_size() {
    let data = "01 a pic 9(18) value 100000000000000000.";
    prints(data, "compute a = a * a on size error display 'error' end-compute", "error");
}

#[test]
fn a_formula_in_floating_point_is_rounded() {
    let data = "01 r pic 9v99. 01 f comp-2 value 2.";
    prints(data, "compute r = f / 3 display r compute r = 8 ** 0.5 display r", "067|283");
    prints(data, "compute r = function numval('2') / 3 display r", "067");
}

#[test]
fn zero_to_the_power_zero_is_a_size_error() {
    prints("01 z pic 9 value 0.", "compute z = z ** z on size error display 'error' end-compute", "error");
}

#[test]
fn any_open_perform_returns_when_control_passes_its_end() {
    let statements = "perform a thru a-end display 'back' stop run.
        a. perform b. a-end. exit. after-a. display 'fell through' stop run. b. go to a-end";
    prints("", statements, "back");
    assert_eq!(output(&sample("", statements), Dialect::GnuCobol), "fell through\n");
}

#[test]
fn inspect_tries_each_phrase_at_each_position() {
    prints("01 t pic x(4) value 'aabb'.", "inspect t replacing all 'b' by 'x' all 'ab' by 'yy' display t", "ayyx");
}

#[test]
fn items_after_a_variable_table_move_with_it() {
    let data = "01 n pic 9 value 2. 01 r. 02 t pic x occurs 1 to 5 depending on n. 02 tail pic xx.";
    prints(data, "move 'abcd' to r display tail move 1 to n display tail ' ' r", "cd|bc abc");
}

#[test]
fn all_stands_for_every_occurrence() {
    prints(
        "01 t value '1234'. 02 r occurs 2. 03 n pic 9 occurs 2.",
        "display function sum(n(all, all)) function max(n(all, 1))",
        "103",
    );
}
