use std::sync::Arc;

use shallflow_model::{Cond, Field, Lines, Literal, Relation, State};

use super::lexicon::{COMPARISONS, NEGATORS, NUMBERS, OPENERS, RELATIVES};
use super::*;

const RELATIONS: [(Relation, &[&str]); 6] = [
    (Relation::Equal, &["is @", "equals @", "is exactly @", "does not differ from @", "= @"]),
    (Relation::NotEqual, &["is not @", "differs from @", "is other than @", "isn't equal to @", "<> @"]),
    (Relation::Less, &["is under @", "falls below @", "is not at least @", "< @"]),
    (
        Relation::AtMost,
        &["is @ or less", "does not exceed @", "is no more than @", "is less than or equal to @", "<= @"],
    ),
    (Relation::Greater, &["exceeds @", "is higher than @", "is not at most @", "> @"]),
    (
        Relation::AtLeast,
        &["is @ or more", "is not below @", "meets or exceeds @", "is equal to or greater than @", "≥ @"],
    ),
];

fn field(words: &str) -> Expr {
    Expr::Field(Arc::new(Field {
        name: words.to_uppercase().replace(' ', "-").into(),
        words: words.into(),
        ..Field::default()
    }))
}

fn rule(relation: Relation) -> Rule {
    let set = |words, value| Action::Set { target: field(words), value: Expr::number(value) };
    let actions = vec![set("over limit fee", "25"), set("reason code", "51")];
    Rule {
        when: Cond::compare(field("loan amount"), relation, Expr::number("1500.00")),
        ..Rule::new(Lines::default(), actions)
    }
}

fn verdict(statement: &str, relation: Relation) -> Result<bool, Verdict> {
    check(statement, &rule(relation), &Code::default())
        .map(|accepted| accepted.is_whole)
        .map_err(|objection| objection.verdict)
}

#[test]
fn each_wording_of_a_comparison_fits_one_relation_alone() {
    for (meant, wordings) in RELATIONS {
        for (wording, limit) in wordings.iter().zip(["1500", "$1,500.00", "fifteen hundred"].iter().cycle()) {
            let test = wording.replace('@', limit);
            for (relation, _) in RELATIONS {
                let (when, unless) = (
                    format!("If the loan {test}, the system shall set a fee of 25."),
                    format!("The fee shall be 25 unless the amount {test}."),
                );
                assert_eq!(verdict(&when, relation).is_ok(), relation == meant, "{when} {relation:?}");
                assert_eq!(verdict(&unless, relation).is_ok(), relation == meant.negated(), "{unless} {relation:?}");
            }
        }
    }
}

#[test]
fn a_value_belongs_to_its_own_field_and_none_may_be_left_out() {
    let response =
        |words: &str| verdict(&format!("When the loan exceeds 1500, the system shall {words}."), Relation::Greater);
    assert_eq!(response("charge an over limit fee of 25 and give reason 51"), Ok(true));
    assert_eq!(response("charge a fee of 25"), Ok(false));
    assert_eq!(response("charge a fee of 51 and give reason 25"), Err(Verdict::Contradicted));
    assert_eq!(response("charge a fee of 1500"), Err(Verdict::NotSupported));
    assert_eq!(response("never charge a fee of 25"), Err(Verdict::Contradicted));
}

#[test]
fn a_flag_must_get_its_own_state_by_name_and_by_value() {
    let state =
        State { name: "ERASE-NO".into(), words: "no".into(), values: vec![(Literal::Text("N".into()), None)], id: 0 };
    let rule = Rule::new(Lines::default(), vec![Action::Mark { target: field("erase flag"), state: Arc::new(state) }]);
    let passes = |value| check(&format!("The system shall change the erase flag to {value}."), &rule, &Code::default());
    assert_eq!(["no ('N')", "no", "off", "'N'"].map(|value| passes(value).is_ok()), [true; 4]);
    assert_eq!(["yes ('N')", "no ('Y')", "yes", "on"].map(|value| passes(value).is_ok()), [false; 4]);
}

#[test]
fn a_summary_keeps_to_the_values_and_limits_of_its_sources() {
    let sources = ["When the amount is greater than 500.00 and the tier is 'G', the system shall set the code to 51."];
    assert!(follows_from("The system shall refuse amounts over 500 for tier 'G'.", &sources));
    for beyond in ["refuse amounts over 50", "refuse amounts of 500 or more", "refuse tier 'P'", "not set a code"] {
        assert!(!follows_from(&format!("The system shall {beyond}."), &sources), "{beyond}");
    }
}

#[test]
fn noise_never_panics_and_a_foreign_number_never_passes() {
    let marks = "( ) [ ] , ; . ' \" “ ’ - − % $ é 𝄞 n't 1e999 -.5 1,5 0 25 1500 'G' A-1 between to and or nor is the system shall \
        loan amount fee blank outside hundred fails because 99999999999999999999999999999999999999999";
    let lists = [marks, marks, NEGATORS, NUMBERS, OPENERS, RELATIVES].map(|list| list.split(' '));
    let pieces: Vec<&str> =
        lists.into_iter().flatten().chain(COMPARISONS.iter().flat_map(|(_, list)| list.split(',').take(5))).collect();
    let mut random = fastrand::Rng::with_seed(7);
    let mut noise = || {
        (0..random.usize(..12))
            .map(|_| [pieces[random.usize(..pieces.len())], [" ", " ", ""][random.usize(..3)]].concat())
            .collect::<String>()
    };
    for _ in 0..1000 {
        let statement = format!(
            "{} the loan exceeds 1500 {} shall {} set the fee to 25 , 7777 , {}",
            noise(),
            noise(),
            noise(),
            noise()
        );
        assert!(verdict(&statement, Relation::Greater).is_err(), "{statement}");
        let _ =
            (verdict(&format!("{} shall {}", noise(), noise()), Relation::Equal), follows_from(&noise(), &[&noise()]));
    }
}
