//! Compares a claim with its rule. A claim is placeholders in a fixed notation, so no English is read.

use std::iter::Peekable;

use shallflow_boundary::Verdict;
use shallflow_wording::pattern::{self, FRAMES, Pattern, Shape, Step};

/// No rule's condition is nested half as deep.
const DEEPEST: usize = 32;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Objection {
    pub verdict: Verdict,
    /// In placeholders, as a second ask needs it.
    pub reason: String,
}

fn unsupported(reason: String) -> Objection {
    Objection { verdict: Verdict::NotSupported, reason }
}

fn contradicted(reason: String) -> Objection {
    Objection { verdict: Verdict::Contradicted, reason }
}

/// The statement, if the claim has the rule's condition and the rule's steps in their order.
pub fn check(pattern: &Pattern, when: &str, then: &[String]) -> Result<String, Objection> {
    check_condition(pattern, when)?;
    let said = steps(pattern, then);
    let checked = said.iter().enumerate().map(|(position, text)| check_step(pattern, position, text));
    let checked = checked.collect::<Result<Vec<Step>, _>>()?;
    match pattern.steps.get(checked.len()) {
        Some(missing) => Err(unsupported(format!("it leaves out the step \"{}\"", step_notation(*missing)))),
        None => Ok(pattern.statement(&checked)),
    }
}

/// What a claim says, whatever its rule does.
pub fn as_claimed(pattern: &Pattern, when: &str, then: &[String]) -> String {
    let deeds = then.iter().map(|step| filled(pattern, step.trim_end_matches('.')));
    pattern::claimed(&filled(pattern, when), deeds.collect())
}

/// Each placeholder with its words.
pub fn legend<'p>(pattern: &'p Pattern) -> impl Iterator<Item = (String, &'p str)> {
    let lists = [('T', &pattern.tests), ('F', &pattern.fields), ('V', &pattern.values), ('A', &pattern.actions)];
    lists
        .into_iter()
        .flat_map(|(letter, list)| (1..).zip(list).map(move |(at, words)| (format!("{letter}{at}"), &**words)))
}

/// A text with the words of each placeholder in its place.
pub fn filled(pattern: &Pattern, text: &str) -> String {
    let text = text.replace(['{', '}'], "");
    let pieces = text.trim().split_inclusive(|letter: char| !letter.is_alphanumeric()).map(|piece| {
        let (word, mark) = piece.split_at(piece.trim_end_matches(|last: char| !last.is_alphanumeric()).len());
        let words = legend(pattern).find(|(placeholder, _)| placeholder.eq_ignore_ascii_case(word));
        [words.map_or(word, |(_, words)| words), mark].concat()
    });
    pieces.collect()
}

pub fn notation(shape: &Shape) -> String {
    let joined = |parts: &[Shape], word: &str| {
        let parts = parts.iter().map(|part| match part {
            Shape::Test(..) => notation(part),
            _ => format!("({})", notation(part)),
        });
        parts.collect::<Vec<_>>().join(word)
    };
    match shape {
        Shape::Test(index, holds) => format!("{}T{}", if *holds { "" } else { "not " }, index + 1),
        Shape::All(parts) => joined(parts, " and "),
        Shape::Any(parts) => joined(parts, " or "),
    }
}

pub fn step_notation(step: Step) -> String {
    match step {
        Step::Change { frame, field, value } => frame.filled(&format!("F{}", field + 1), &format!("V{}", value + 1)),
        Step::Action(index) => format!("A{}", index + 1),
    }
}

fn tokens(text: &str) -> Vec<String> {
    let text =
        text.trim().trim_end_matches(['.', ',']).replace(['{', '}'], " ").replace('(', " ( ").replace(')', " ) ");
    text.split_whitespace().map(str::to_ascii_lowercase).collect()
}

/// The index for which a placeholder such as `t2` stands, if the rule has it.
fn index(token: &str, letter: char, list: &[String]) -> Option<usize> {
    token.strip_prefix(letter)?.parse::<usize>().ok()?.checked_sub(1).filter(|index| *index < list.len())
}

fn check_condition(pattern: &Pattern, when: &str) -> Result<(), Objection> {
    let own = notation(&pattern.when);
    // A small model copies a placeholder's words, which is as true.
    if when.trim() == filled(pattern, &own) {
        return Ok(());
    }
    let wanted = if own.is_empty() { "the rule has no test".to_owned() } else { format!("the rule has \"{own}\"") };
    let Some(said) = parse(when, &pattern.tests) else {
        return Err(unsupported(format!("its condition is not made of the rule's tests alone: {wanted}")));
    };
    let (said, own) = (normal(said), normal(pattern.when.clone()));
    if said == own {
        Ok(())
    } else if conjuncts(&said).iter().all(|part| conjuncts(&own).contains(part)) {
        Err(unsupported(format!("it leaves out a test that must hold: {wanted}")))
    } else {
        Err(contradicted(format!("its condition is \"{}\", and {wanted}", notation(&said))))
    }
}

fn conjuncts(shape: &Shape) -> &[Shape] {
    if let Shape::All(parts) = shape { parts } else { std::slice::from_ref(shape) }
}

/// With no needless nesting or repetition, and in one order.
fn normal(shape: Shape) -> Shape {
    let (parts, is_all) = match shape {
        Shape::Test(..) => return shape,
        Shape::All(parts) => (parts, true),
        Shape::Any(parts) => (parts, false),
    };
    let flat = parts.into_iter().map(normal).flat_map(|part| match part {
        Shape::All(inner) if is_all => inner,
        Shape::Any(inner) if !is_all => inner,
        other => vec![other],
    });
    let mut parts: Vec<Shape> = flat.collect();
    parts.sort_unstable();
    parts.dedup();
    match parts.len() {
        1 => parts.remove(0),
        _ if is_all => Shape::All(parts),
        _ => Shape::Any(parts),
    }
}

fn negated(shape: Shape) -> Shape {
    match shape {
        Shape::Test(index, holds) => Shape::Test(index, !holds),
        Shape::All(parts) => Shape::Any(parts.into_iter().map(negated).collect()),
        Shape::Any(parts) => Shape::All(parts.into_iter().map(negated).collect()),
    }
}

fn parse(when: &str, tests: &[String]) -> Option<Shape> {
    let mut parser = Parser { tokens: tokens(when).into_iter().peekable(), tests };
    _ = parser.takes("when") || parser.takes("if");
    let is_always = parser.takes("always") || parser.tokens.peek().is_none();
    let shape = if is_always { Shape::All(Vec::new()) } else { parser.any(0)? };
    parser.tokens.peek().is_none().then_some(shape)
}

struct Parser<'a> {
    tokens: Peekable<std::vec::IntoIter<String>>,
    tests: &'a [String],
}

impl Parser<'_> {
    fn takes(&mut self, word: &str) -> bool {
        self.tokens.next_if(|token| token == word).is_some()
    }

    fn any(&mut self, depth: usize) -> Option<Shape> {
        self.joined("or", |parser| parser.joined("and", |parser| parser.single(depth)).map(Shape::All)).map(Shape::Any)
    }

    fn joined(&mut self, word: &str, part: impl Fn(&mut Self) -> Option<Shape>) -> Option<Vec<Shape>> {
        let mut parts = vec![part(self)?];
        while self.takes(word) {
            parts.push(part(self)?);
        }
        Some(parts)
    }

    fn single(&mut self, depth: usize) -> Option<Shape> {
        match self.tokens.next().filter(|_| depth < DEEPEST)?.as_str() {
            "not" => self.single(depth + 1).map(negated),
            "(" => self.any(depth + 1).filter(|_| self.takes(")")),
            token => Some(Shape::Test(index(token, 't', self.tests)?, true)),
        }
    }
}

/// The steps one by one, though several may have come in one string.
fn steps<'t>(pattern: &Pattern, then: &'t [String]) -> Vec<&'t str> {
    let mut steps = Vec::new();
    for text in then.iter().map(|text| text.trim()) {
        if is_copied(pattern, steps.len(), text) {
            steps.push(text);
        } else {
            steps.extend(text.split(';').map(str::trim).filter(|step| !step.is_empty()));
        }
    }
    steps
}

fn is_copied(pattern: &Pattern, position: usize, text: &str) -> bool {
    pattern.steps.get(position).is_some_and(|own| pattern.deed(position, *own) == text)
}

fn check_step(pattern: &Pattern, position: usize, text: &str) -> Result<Step, Objection> {
    let Some(&own) = pattern.steps.get(position) else {
        return Err(unsupported(format!("it adds the step \"{text}\"")));
    };
    let difference = format!("step {} is \"{text}\", and the rule has \"{}\"", position + 1, step_notation(own));
    match read_step(pattern, text) {
        _ if is_copied(pattern, position, text) => Ok(own),
        Some(said) if are_alike(said, own) => Ok(said),
        Some(_) => Err(contradicted(difference)),
        None => Err(unsupported(format!("{difference}: only its placeholders and a listed frame can be checked"))),
    }
}

fn are_alike(one: Step, other: Step) -> bool {
    match (one, other) {
        (Step::Change { frame, field, value }, Step::Change { frame: own, field: its_field, value: its_value }) => {
            (frame.effect, field, value) == (own.effect, its_field, its_value)
        }
        _ => one == other,
    }
}

fn read_step(pattern: &Pattern, text: &str) -> Option<Step> {
    let tokens = tokens(text);
    if let [only] = &tokens[..] {
        return index(only, 'a', &pattern.actions).map(Step::Action);
    }
    FRAMES.into_iter().filter(|frame| frame.words.split(' ').count() == tokens.len()).find_map(|frame| {
        let (mut field, mut value) = (None, None);
        for (word, token) in frame.words.split(' ').zip(&tokens) {
            match word {
                "F" => field = index(token, 'f', &pattern.fields),
                "V" => value = index(token, 'v', &pattern.values),
                word if word != token => return None,
                _ => {}
            }
        }
        Some(Step::Change { frame, field: field?, value: value? })
    })
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use shallflow_model::{Action, Cond, Digits, Expr, Field, Lines, Operator, Relation, Rule};

    use super::*;

    fn field(words: &str) -> Expr {
        Expr::Field(Arc::new(Field { name: words.to_uppercase().into(), words: words.into(), ..Field::default() }))
    }

    fn rule() -> Rule {
        let over = |words, limit: &str| Cond::compare(field(words), Relation::Greater, Expr::number(limit));
        let product = Arc::new(Expr::binary(Operator::Multiply, field("amount"), field("rate")));
        let digits = Digits { integer: 9, decimal: 2, signed: true };
        let result = Expr::binary(Operator::Subtract, field("balance"), field("fee"));
        let actions = vec![
            Action::Set { target: field("fee"), value: Expr::Stored { value: product, digits, rounded: true } },
            Action::Adjust { target: field("balance"), operator: Operator::Subtract, amount: field("fee"), result },
            Action::End,
        ];
        let when = Cond::all([over("amount", "500"), Cond::any([over("age", "65"), over("term", "12")])]);
        Rule { when, ..Rule::new(Lines::default(), actions) }
    }

    const WHEN: &str = "T1 and (T2 or T3)";
    const THEN: &str = "calculate F1 as V1; subtract V2 from F2; A1";

    fn verdict(when: &str, then: &str) -> Verdict {
        check(&Pattern::of(&rule()), when, &[then.to_owned()]).map_or_else(|it| it.verdict, |_| Verdict::Entailed)
    }

    #[test]
    fn the_rules_own_notation_gives_its_own_statement() {
        let rule = rule();
        let pattern = Pattern::of(&rule);
        let then: Vec<String> = pattern.steps.iter().copied().map(step_notation).collect();
        assert_eq!((notation(&pattern.when).as_str(), then.join("; ").as_str()), (WHEN, THEN));
        assert_eq!(check(&pattern, WHEN, &then), Ok(shallflow_wording::statement(&rule)));
    }

    #[test]
    fn another_frame_keeps_the_formula_and_its_rounding() {
        let then = ["Record {F1} as {V1}.", "deduct V2 from F2", "end the program"].map(str::to_owned);
        let statement = check(&Pattern::of(&rule()), "if (T3 or T2) and T1", &then).unwrap();
        let deeds =
            "record the fee as the amount times the rate, rounded to 2 decimal places; deduct the fee from the balance";
        assert!(statement.contains(deeds), "{statement}");
    }

    #[test]
    fn a_claim_of_another_structure_falls() {
        for when in ["T1 and T2 or T3", "T1 and T2 and T3", "not T1 and (T2 or T3)", "T1 and T2"] {
            assert_eq!(verdict(when, THEN), Verdict::Contradicted, "{when}");
        }
        for when in ["", "T1", "T1 and (T2 or T3) and T4", "T1 and (T2 or T3) on a weekday", "always T1", "T1 and (T2"]
        {
            assert_eq!(verdict(when, THEN), Verdict::NotSupported, "{when}");
        }
        for (own, said, expected) in [
            ("F1 as", "F2 as", Verdict::Contradicted),
            ("V2 from", "V1 from", Verdict::Contradicted),
            ("subtract V2 from", "add V2 to", Verdict::Contradicted),
            ("subtract V2 from F2; A1", "A1; subtract V2 from F2", Verdict::Contradicted),
            ("V2 from F2", "F2 from V2", Verdict::NotSupported),
            ("as V1", "as V1, truncated", Verdict::NotSupported),
            ("subtract", "refund", Verdict::NotSupported),
            ("A1", "A1 to stop fraud", Verdict::NotSupported),
            ("A1", "not A1", Verdict::NotSupported),
            ("; A1", "", Verdict::NotSupported),
            ("A1", "A1; A1", Verdict::NotSupported),
        ] {
            assert_eq!(verdict(WHEN, &THEN.replace(own, said)), expected, "{said}");
        }
        assert_eq!(verdict(&"(not ".repeat(100_000), THEN), Verdict::NotSupported);
    }

    fn holds(shape: &Shape, truths: usize) -> bool {
        match shape {
            Shape::Test(index, wanted) => (truths >> index & 1 == 1) == *wanted,
            Shape::All(parts) => parts.iter().all(|part| holds(part, truths)),
            Shape::Any(parts) => parts.iter().any(|part| holds(part, truths)),
        }
    }

    fn random_shape(random: &mut fastrand::Rng, depth: u8) -> Shape {
        let count = random.usize(2..4);
        match random.u8(..3) {
            0 if depth > 0 => Shape::All((0..count).map(|_| random_shape(random, depth - 1)).collect()),
            1 if depth > 0 => Shape::Any((0..count).map(|_| random_shape(random, depth - 1)).collect()),
            _ => Shape::Test(random.usize(..3), random.u8(..8) > 0),
        }
    }

    #[test]
    fn a_condition_that_stands_has_the_truth_table_of_its_rule() {
        let (rule, mut random, mut stood) = (rule(), fastrand::Rng::with_seed(1), 0);
        let pattern = Pattern::of(&rule);
        for _ in 0..20_000 {
            let shape = random_shape(&mut random, 2);
            let text = notation(&shape);
            for said in [text.clone(), format!("not (not ({text}))")] {
                if check_condition(&pattern, &said).is_ok() {
                    assert!((0..8).all(|truths| holds(&shape, truths) == holds(&pattern.when, truths)), "{said}");
                    stood += 1;
                }
            }
        }
        assert!(stood > 20, "{stood}");
    }
}
