//! Rust.

mod items;
mod modules;

use std::borrow::Cow;

use shallflow_model::Language;

use super::{Dialect, Family, PLAIN, lists};
use crate::builder::{Builder, binary, unless};
use crate::literals;
use crate::syntax::{Arm, Binary, Case, ClassKind, Form, Term, Type};
use crate::tree::{Grammar, Node, inside};

static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_rust::LANGUAGE.into());

pub static RUST: Dialect = Dialect {
    language: Language::Rust,
    grammar: &GRAMMAR,
    prepare,
    translate,
    translate_type,
    is_typed: true,
    family: &Family {
        name: Language::Rust,
        is_manifest: |name| name == "Cargo.toml",
        locate: modules::locate,
        beside: modules::beside,
        has_explicit_receiver: true,
        ..PLAIN
    },
};

/// The grammar leaves a macro's arguments as tokens. Those of these macros are expressions, so they are parsed as calls.
fn prepare(text: &str) -> Cow<'_, [u8]> {
    const LIKE_CALLS: &str = "assert assert_eq assert_ne debug_assert debug_assert_eq format format_args print println \
        eprint eprintln write writeln panic unreachable bail ensure anyhow dec";
    let mut bytes = Cow::Borrowed(text.as_bytes());
    let mut in_rules = 0;
    for bang in memchr::memchr_iter(b'!', text.as_bytes()) {
        let start = text[..bang].trim_end_matches(|letter: char| letter.is_alphanumeric() || letter == '_').len();
        let (name, next) = (&text[start..bang], text.as_bytes().get(bang + 1));
        if name == "macro_rules" {
            in_rules = text[bang..].find("\n}").map_or(text.len(), |end| bang + end);
        } else if bang > in_rules && next == Some(&b'(') && lists(LIKE_CALLS, name) {
            bytes.to_mut()[bang] = b'_';
        } else if bang > in_rules && next == Some(&b'[') && name == "vec" && !text[..start].ends_with(':') {
            bytes.to_mut()[start..=bang].fill(b' ');
        }
    }
    bytes
}

fn translate(builder: &mut Builder, node: Node) -> Form {
    match node.kind() {
        "source_file" => {
            builder.file.package = Some("".into());
            let block = builder.block(node);
            // Of a file's names, only its macros are seen without a path.
            builder.file.variables.iter_mut().for_each(|variable| variable.is_private = !variable.is_private);
            block
        }
        "block" => {
            let mut statements = builder.terms(node.children().filter(|part| part.kind() != "label"));
            // A semicolon leaves the block with no value.
            if node.children().last().is_some_and(|last| last.has(";")) {
                statements.push(Term::default());
            }
            labelled(node, Form::Block(statements))
        }
        "declaration_list" | "unsafe_block" | "async_block" | "const_block" | "try_block" => builder.block(node),
        "expression_statement"
        | "parenthesized_expression"
        | "await_expression"
        | "generic_function"
        | "match_pattern" => builder.form(node.first()),
        "reference_expression" | "reference_pattern" | "ref_pattern" | "mut_pattern" | "captured_pattern" => {
            builder.form(node.children().find(|part| part.kind() != "mutable_specifier"))
        }
        "identifier" | "type_identifier" | "shorthand_field_identifier" | "crate" | "super" | "primitive_type" => {
            builder.name(node.text())
        }
        "_" => Form::Name("_".into()),
        "self" => Form::This,
        "generic_type" | "generic_type_with_turbofish" | "qualified_type" => builder.form(node.field("type")),
        "bracketed_type" => builder.form(node.first()),
        "scoped_identifier" | "scoped_type_identifier" => match node.field_text("path") {
            "" | "self" => Form::Name(node.field_text("name").into()),
            "super" if is_in_inline_module(builder) => Form::Name(node.field_text("name").into()),
            _ => builder.member(node, "path", "name"),
        },
        "field_expression" => builder.member(node, "value", "field"),
        "index_expression" => match (builder.first(node), Box::new(builder.maybe(node.children().nth(1)))) {
            (whole, range) if matches!(range.form, Form::Range(..)) => Form::Slice(whole, range),
            (whole, index) => Form::Index(whole, index),
        },
        "range_expression" | "range_pattern" => {
            let is_dots = |part: &Node| part.kind().starts_with("..");
            let (from, to) = (
                node.tokens().next().filter(|part| !is_dots(part)),
                node.tokens().last().filter(|part| !is_dots(part)),
            );
            Form::Range(Box::new(builder.maybe(from)), Box::new(builder.maybe(to)), !node.has(".."))
        }
        "integer_literal" | "float_literal" | "negative_literal" => literals::number(node.text()),
        "string_literal" | "raw_string_literal" | "char_literal" => literals::string(node),
        "boolean_literal" => literals::boolean(node.text() == "true"),
        "call_expression" => call(builder, node),
        "macro_invocation" => invocation(builder, node),
        "struct_expression" => Form::New(builder.boxed_type(node.field("name")), builder.list(node.field("body"))),
        "struct_pattern" => Form::New(builder.boxed_type(node.field("type")), builder.terms(node.children().skip(1))),
        "tuple_struct_pattern" => Form::Call(builder.field(node, "type"), patterns(builder, node, 1)),
        "field_initializer" => Form::Named(node.field_text("field").into(), builder.field(node, "value")),
        "field_pattern" => Form::Named(
            node.field_text("name").into(),
            Box::new(builder.maybe(node.field("pattern").or(node.field("name")))),
        ),
        "shorthand_field_initializer" => Form::Named(node.text().into(), builder.first(node)),
        "base_field_initializer" => Form::Spread(builder.first(node)),
        "tuple_pattern" | "slice_pattern" => Form::List(patterns(builder, node, 0)),
        "tuple_expression" | "array_expression" => Form::List(builder.list(Some(node))),
        "binary_expression" => builder.binary(node),
        "unary_expression" => builder.unary(node.tokens().next().map_or("", Node::kind), node.first()),
        "try_expression" => Form::Unwrap(builder.first(node)),
        "type_cast_expression" => Form::Cast(builder.boxed_type(node.field("type")), builder.field(node, "value")),
        "assignment_expression" | "compound_assignment_expr" => builder.assignment(node),
        "let_declaration" if node.field("alternative").is_some() => {
            let matches = Term::boxed(node.span(), matched(builder, node));
            let head = node.field("value").map_or(node.span(), Node::span);
            let condition = Term::new(head, Form::Not(matches));
            Form::If(vec![Arm { keyword: "let else", condition, body: *builder.field(node, "alternative") }])
        }
        "let_declaration" | "const_item" | "static_item" => {
            builder.attributes.clear();
            let pattern = builder.maybe(node.field("pattern").or(node.field("name")));
            let (declared, value) = (builder.type_of(node.field("type")), *builder.field(node, "value"));
            builder.declare(node.span(), pattern, declared, value, node.kind() == "const_item").form
        }
        "let_condition" => matched(builder, node),
        "let_chain" => {
            let both =
                |all: Term, next| Term::new(node.span(), Form::Binary(Binary::And, Box::new(all), Box::new(next)));
            builder.terms(node.children().take(32)).into_iter().reduce(both).unwrap_or_default().form
        }
        "if_expression" => builder.conditional("if", node),
        "match_expression" => {
            let subject = builder.field(node, "value");
            let arm = |arm: Node| {
                let written = arm.field("pattern")?;
                let pattern = builder.maybe(written.tokens().next());
                builder.bind_matched(&pattern);
                let (guard, body) = (*builder.field(written, "condition"), *builder.field(arm, "value"));
                Some(Case { span: arm.span(), patterns: vec![pattern], guard, body, falls: false })
            };
            Form::Switch(subject, inside(node.field("body")).filter_map(arm).collect())
        }
        "or_pattern" => Form::Other(patterns(builder, node, 0)),
        "while_expression" | "loop_expression" => labelled(node, builder.repeat(node, node)),
        "for_expression" => {
            let item = *builder.field(node, "pattern");
            labelled(node, builder.each(item, node.field("value"), node.field("body")))
        }
        "return_expression" => Form::Return(builder.first(node)),
        "break_expression" => {
            let label = node.child("label").map_or("", Node::text);
            let mut parts = builder.terms(node.children().filter(|part| part.kind() != "label"));
            parts.push(Term::new(node.span(), Form::Break(label.into())));
            Form::Block(parts)
        }
        "continue_expression" => Form::Continue(node.first().map_or("", Node::text).into()),
        "unit_expression" | "empty_statement" | "inner_attribute_item" | "remaining_field_pattern" => Form::Nothing,
        _ => items::translate(builder, node),
    }
}

fn translate_type(builder: &mut Builder, node: Node) -> Type {
    let named = |builder: &mut Builder, name: &str, arguments| {
        let name = name.trim_start_matches("self::");
        builder.generic(
            if is_in_inline_module(builder) { name.trim_start_matches("super::") } else { name },
            inside(arguments),
        )
    };
    match node.kind() {
        "type_identifier" | "scoped_type_identifier" | "primitive_type" | "identifier" | "scoped_identifier" => {
            named(builder, node.text(), None)
        }
        "generic_type" | "generic_type_with_turbofish" => {
            let mut generic = named(builder, node.field_text("type"), node.field("type_arguments"));
            if generic.name() == "Result" {
                generic.arguments.truncate(1);
            }
            generic
        }
        "array_type" => builder.generic(Type::LIST, node.fields("element")),
        "tuple_type" => builder.generic(Type::TUPLE, node.children()),
        "function_type" => {
            let mut signature = builder.generic(Type::FUNCTION, inside(node.field("parameters")));
            signature.arguments.push(builder.type_of(node.field("return_type")).unwrap_or_default());
            signature
        }
        "type_binding" => builder.generic("", node.fields("type")),
        "unit_type" => builder.generic("unit", inside(None)),
        "lifetime" => Type::default(),
        _ => builder.generic("", node.children()),
    }
}

fn is_in_inline_module(builder: &Builder) -> bool {
    builder.file.around(builder.scope).any(|scope| builder.file.scopes[scope].is_class_of(ClassKind::Namespace))
}

fn labelled(node: Node, form: Form) -> Form {
    match node.child("label") {
        Some(label) => Form::Labelled(label.text().into(), Term::boxed(node.span(), form)),
        None => form,
    }
}

/// The parts of a pattern, among which `_` keeps its place.
fn patterns(builder: &mut Builder, node: Node, skipped: usize) -> Vec<Term> {
    let parts = node.tokens().filter(|part| !matches!(part.kind(), "(" | ")" | "[" | "]" | "," | "|"));
    parts.skip(skipped).map(|part| builder.term(part)).collect()
}

fn matched(builder: &mut Builder, node: Node) -> Form {
    let (value, pattern) = (builder.field(node, "value"), builder.field(node, "pattern"));
    builder.bind_matched(&pattern);
    Form::Matches(value, pattern)
}

fn call(builder: &mut Builder, node: Node) -> Form {
    let (callee, mut arguments) = (builder.field(node, "function"), builder.list(node.field("arguments")));
    let message = |arguments: Vec<Term>| {
        let formatted = Form::Call(Term::boxed(node.span(), Form::Name("format!".into())), arguments);
        Term::new(node.span(), formatted)
    };
    match callee.last_name() {
        "panic!" | "unreachable!" | "bail!" => Form::Raise(Box::new(message(arguments))),
        "assert!" | "ensure!" if !arguments.is_empty() => {
            unless("assert", node.span(), arguments.remove(0), message(arguments))
        }
        name @ ("assert_eq!" | "assert_ne!") if arguments.len() > 1 => {
            let (left, right) = (Box::new(arguments.remove(0)), Box::new(arguments.remove(0)));
            let test = Term::new(node.span(), binary(if name == "assert_eq!" { "==" } else { "!=" }, left, right));
            unless("assert", node.span(), test, message(arguments))
        }
        _ => builder.call(callee, arguments),
    }
}

fn invocation(builder: &mut Builder, node: Node) -> Form {
    let name = node.field_text("macro").rsplit(':').next().unwrap_or_default();
    builder.current().is_open |= !builder.is_in_function();
    builder.attributes.clear();
    let mut arguments = node.child("token_tree").map(|tokens| token_terms(builder, tokens)).unwrap_or_default();
    if name == "matches" && arguments.len() > 1 && !node.text().contains(" if ") && !node.text().contains("..=") {
        let value = Box::new(arguments.remove(0));
        return Form::Matches(value, Term::boxed(node.span(), Form::Other(arguments)));
    }
    Form::Call(Term::boxed(node.span(), Form::Name(format!("{name}!").into())), arguments)
}

/// The paths, calls and literals among the tokens of a macro or an attribute.
fn token_terms(builder: &mut Builder, tree: Node) -> Vec<Term> {
    const MAX_CHAIN: usize = 16;
    let (mut terms, mut previous, mut chain) = (Vec::<Term>::new(), "", 0);
    for token in tree.tokens() {
        let continues = match token.kind() {
            "identifier" => matches!(previous, "." | "::"),
            "token_tree" => previous == "identifier" && token.text().starts_with('('),
            _ => false,
        };
        chain = if continues {
            chain + 1
        } else if matches!(token.kind(), "." | "::") {
            chain
        } else {
            0
        };
        let base = terms.pop_if(|_| continues && chain < MAX_CHAIN).map(Box::new);
        let span = base.as_ref().map_or(token.span(), |base| base.span.to(token.span()));
        let form = match (token.kind(), base) {
            ("identifier", Some(base)) => Form::Member(base, token.text().into()),
            ("token_tree", base) => {
                let inner = builder.nested(token, |builder| token_terms(builder, token));
                if let Some(callee) = base { Form::Call(callee, inner) } else { Form::Other(inner) }
            }
            (kind, _) if kind.ends_with("_literal") || matches!(kind, "identifier" | "self" | "crate" | "super") => {
                builder.form(Some(token))
            }
            _ => Form::Nothing,
        };
        previous = token.kind();
        terms.extend(Some(Term::new(span, form)).filter(|term| !term.is_nothing()));
    }
    terms
}
