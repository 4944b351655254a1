//! Numbers, strings and comments, as the languages write them.

use shallflow_model::{Literal, Operator, Text};

use super::builder::Builder;
use super::syntax::{Binary, Form, Span, Term};
use super::tree::Node;

/// Types that are made from one literal and mean just that number.
const NUMBER_TYPES: [&str; 9] =
    ["Decimal", "BigDecimal", "BigInteger", "BigInt", "dec", "dec!", "Big", "float", "Fraction"];

pub fn is_capitalised(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

pub fn is_upper_case(name: &str) -> bool {
    name.contains(char::is_uppercase) && !name.contains(char::is_lowercase)
}

pub fn text(text: &str) -> Form {
    Form::Literal(Literal::Text(text.into()))
}

pub fn boolean(truth: bool) -> Form {
    Form::Literal(Literal::Boolean(truth))
}

pub const NULL: Form = Form::Literal(Literal::Null);

/// In decimal, without its separators or the suffix that gives its type.
pub fn number(written: &str) -> Form {
    let digits = |digits: &str| Form::Literal(Literal::Number(digits.into()));
    if written.bytes().all(|byte| byte.is_ascii_digit()) && (written.len() == 1 || !written.starts_with('0')) {
        return digits(written);
    }
    let plain = written.replace(['_', '\''], "").to_ascii_lowercase();
    let (sign, plain) = plain.strip_prefix('-').map_or(("", plain.as_str()), |rest| ("-", rest));
    let radix = [("0x", 16), ("0b", 2), ("0o", 8)]
        .into_iter()
        .find_map(|(prefix, radix)| Some((plain.strip_prefix(prefix)?, radix)));
    let decimal = plain.split(|letter: char| letter.is_ascii_alphabetic() && letter != 'e').next().unwrap_or_default();
    let is_octal = decimal.len() > 1 && decimal.starts_with('0') && decimal.bytes().all(|byte| byte.is_ascii_digit());
    let value = match radix.or(is_octal.then_some((decimal, 8))) {
        Some((rest, radix)) => {
            let end = rest.find(|letter: char| !letter.is_digit(radix)).unwrap_or(rest.len());
            u128::from_str_radix(&rest[..end], radix).ok().map(|value| value.to_string())
        }
        None if decimal.contains('e') => {
            decimal.parse::<f64>().ok().filter(|value| value.is_finite()).map(|value| value.to_string())
        }
        None if decimal.starts_with('.') => Some(format!("0{decimal}")),
        None => decimal.parse::<f64>().ok().map(|_| decimal.trim_end_matches('.').to_owned()),
    };
    value.map_or(Form::Other(Vec::new()), |value| digits(&format!("{sign}{value}")))
}

pub fn negated(operand: Term) -> Form {
    match &operand.form {
        Form::Literal(Literal::Number(digits)) => {
            let negated = digits.strip_prefix('-').map_or_else(|| format!("-{digits}"), str::to_owned);
            Form::Literal(Literal::Number(negated.into()))
        }
        _ => Form::Binary(
            Binary::Arithmetic(Operator::Subtract),
            Term::boxed(operand.span, number("0")),
            Box::new(operand),
        ),
    }
}

fn unescaped(written: &str) -> Form {
    if !written.contains('\\') {
        return text(written);
    }
    let (mut plain, mut letters) = (String::new(), written.chars());
    while let Some(letter) = letters.next() {
        match (letter == '\\').then(|| letters.next()).flatten() {
            None => plain.push(letter),
            Some(quoted @ ('\\' | '"' | '\'' | '`')) => plain.push(quoted),
            Some('\n') => {}
            // A line break stays as it is written, so that a statement is one line.
            Some(other) => plain.extend(['\\', other]),
        }
    }
    text(&plain)
}

/// What stands between the quotes of a literal, whatever its prefix.
pub fn unquoted(written: &str) -> &str {
    let Some(start) = written.find(['"', '\'', '`']) else { return written };
    let quoted = written[start..].trim_end_matches(|letter| !matches!(letter, '"' | '\'' | '`'));
    let width = if quoted.len() >= 6 && (quoted.starts_with("\"\"\"") || quoted.starts_with("'''")) { 3 } else { 1 };
    quoted.get(width..quoted.len().saturating_sub(width)).unwrap_or_default()
}

pub fn string(node: Node) -> Form {
    unescaped(unquoted(node.text()))
}

/// A string whose children of the kind `hole` hold expressions.
pub fn template(builder: &mut Builder, node: Node, hole: &str) -> Form {
    let is_content =
        |part: &Node| part.kind() == hole || !part.kind().ends_with("_start") && !part.kind().ends_with("_end");
    let pieces = node.children().filter(is_content);
    if !node.has(hole) {
        let span = pieces.map(Node::span).reduce(Span::to).unwrap_or_default();
        return unescaped(span.of(&builder.file.text));
    }
    let piece = |part: Node| {
        if part.kind() == hole { *builder.first(part) } else { Term::new(part.span(), unescaped(part.text())) }
    };
    Form::Template(pieces.map(piece).collect())
}

/// The value of a constant expression, where it is plain.
pub fn fold(term: &Term, builder: &Builder) -> Option<Literal> {
    match &term.form {
        Form::Literal(Literal::Null) => None,
        Form::Literal(literal) => Some(literal.clone()),
        Form::Name(name) => builder.file.variables[builder.find(name)?].literal.clone(),
        Form::Cast(_, value) => fold(value, builder),
        Form::Binary(Binary::Arithmetic(operator), left, right) => {
            match (fold(left, builder)?, fold(right, builder)?) {
                (Literal::Number(left), Literal::Number(right)) => {
                    let (left, right) = (left.parse::<i128>().ok()?, right.parse::<i128>().ok()?);
                    let value = match operator {
                        Operator::Add => left.checked_add(right),
                        Operator::Subtract => left.checked_sub(right),
                        Operator::Multiply => left.checked_mul(right),
                        Operator::Power => left.checked_pow(right.try_into().ok()?),
                        Operator::Divide | Operator::Remainder => None,
                    };
                    Some(Literal::Number(value?.to_string().into()))
                }
                (Literal::Text(left), Literal::Text(right)) if left.len() + right.len() < 1000 => {
                    Some(Literal::Text(format!("{left}{right}").into()))
                }
                _ => None,
            }
        }
        Form::Call(callee, arguments) if arguments.is_empty() => match &callee.form {
            Form::Member(value, name) if name == "freeze" => fold(value, builder),
            _ => None,
        },
        _ => wrapped_number(term),
    }
}

/// The members of a short list or set of literals whose name says that it is constant.
pub fn choices(name: &str, term: &Term) -> Vec<Literal> {
    const MAX_CHOICES: usize = 30;
    let is_collection = matches!(term.last_name(), "of" | "asList" | "Set" | "set" | "frozenset" | "freeze");
    let items = match &term.form {
        _ if !is_upper_case(name) => return Vec::new(),
        Form::Call(callee, given)
            if let (Form::Member(list, _), true) = (&callee.form, is_collection && given.is_empty()) =>
        {
            return choices(name, list);
        }
        Form::Call(_, items) | Form::New(_, items) if is_collection => match items.as_slice() {
            [list @ Term { form: Form::List(_), .. }] => return choices(name, list),
            _ => items,
        },
        Form::Cast(_, list) => return choices(name, list),
        Form::List(items) => items,
        _ => return Vec::new(),
    };
    let literal = |item: &Term| if let Form::Literal(literal) = &item.form { Some(literal.clone()) } else { None };
    items.iter().map(literal).collect::<Option<Vec<_>>>().filter(|all| all.len() <= MAX_CHOICES).unwrap_or_default()
}

/// `Decimal("1.5")`, `new BigDecimal("1.5")` or `BigDecimal.valueOf(1.5)`.
pub fn wrapped_number(term: &Term) -> Option<Literal> {
    let (path, arguments) = match &term.form {
        Form::Call(callee, arguments) => (callee.path()?, arguments),
        Form::New(class, arguments) => (class.path.clone(), arguments),
        _ => return None,
    };
    let [Term { form: Form::Literal(Literal::Number(digits) | Literal::Text(digits)), .. }] = arguments.as_slice()
    else {
        return None;
    };
    let is_number = path.iter().any(|name| NUMBER_TYPES.contains(&name.as_str()));
    (is_number && digits.parse::<f64>().is_ok_and(f64::is_finite)).then(|| Literal::Number(digits.clone()))
}

/// The comments that stand on the lines just before `start`.
pub fn comment_before(text: &str, comments: &[Span], start: u32) -> Option<Text> {
    let (mut lines, mut next) = (Vec::new(), start);
    for comment in comments[..comments.partition_point(|comment| comment.end <= start)].iter().rev() {
        let written = comment.of(text).trim_end();
        let between = Span { start: comment.start + written.len() as u32, end: next }.of(text);
        // Only a modifier such as `export` can stand between a comment and its definition.
        let is_adjacent = between.len() < 60
            && between.matches('\n').count() <= 1
            && between.split('\n').next().is_some_and(|rest| rest.trim().is_empty())
            && between.chars().all(|letter| letter.is_whitespace() || letter.is_ascii_lowercase());
        let before = Span { start: 0, end: comment.start }.of(text).trim_end_matches([' ', '\t']);
        if !is_adjacent || !(before.is_empty() || before.ends_with('\n')) {
            break;
        }
        lines.push(written);
        next = comment.start;
    }
    summary(lines.iter().rev().flat_map(|comment| comment.lines()))
}

/// The first paragraph of a comment or a docstring, on one line.
pub fn summary<'a>(lines: impl Iterator<Item = &'a str>) -> Option<Text> {
    let bare = lines.map(|line| line.trim().trim_end_matches("*/").trim_start_matches(['/', '*', '#', '!']).trim());
    let is_prose = |line: &&str| line.contains(char::is_alphanumeric) && !line.starts_with(['@', ':']);
    let paragraph: Vec<&str> =
        bare.skip_while(|line| !line.contains(char::is_alphanumeric)).take_while(is_prose).collect();
    (!paragraph.is_empty()).then(|| paragraph.join(" ").into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_lose_their_notation() {
        for (written, value) in [
            ("1_000", "1000"),
            ("0xFFu8", "255"),
            ("0755", "493"),
            ("500.00", "500.00"),
            ("0.5f", "0.5"),
            ("1e3", "1000"),
            (".5", "0.5"),
            ("10L", "10"),
            ("1'000ULL", "1000"),
            ("3usize", "3"),
        ] {
            assert!(
                matches!(number(written), Form::Literal(Literal::Number(digits)) if *digits == *value),
                "{written}"
            );
        }
    }
}
