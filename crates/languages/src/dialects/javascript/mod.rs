//! JavaScript and TypeScript.

mod definitions;
mod modules;

use shallflow_model::Language;

use super::{Dialect, Family, PLAIN, as_written};
use crate::builder::Builder;
use crate::layout::Location;
use crate::literals;
use crate::syntax::{Binary, Case, EXPORTS, Form, Term};
use crate::tree::{Grammar, Node, inside};

static GRAMMARS: [Grammar; 3] = [
    Grammar::new(|| tree_sitter_javascript::LANGUAGE.into()),
    Grammar::new(|| tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into()),
    Grammar::new(|| tree_sitter_typescript::LANGUAGE_TSX.into()),
];

static FAMILY: Family = Family {
    name: Language::JavaScript,
    is_manifest: modules::is_manifest,
    locate: |layout, file, import| {
        if import.is_other_style { Location::Named } else { modules::locate(layout, file, import) }
    },
    constructor: "constructor",
    hoists: true,
    universal_methods: Some("toString valueOf hasOwnProperty isPrototypeOf toLocaleString constructor call apply bind"),
    is_hook: |name| name.starts_with('[') || matches!(name, "toString" | "toJSON" | "valueOf"),
    ..PLAIN
};

pub static JAVASCRIPT: Dialect = Dialect {
    language: Language::JavaScript,
    grammar: &GRAMMARS[0],
    prepare: as_written,
    translate,
    translate_type: definitions::translate_type,
    family: &FAMILY,
    is_typed: false,
};

pub static TYPESCRIPT: Dialect =
    Dialect { language: Language::TypeScript, grammar: &GRAMMARS[1], is_typed: true, ..JAVASCRIPT };

pub static TSX: Dialect = Dialect { grammar: &GRAMMARS[2], ..TYPESCRIPT };

fn translate(builder: &mut Builder, node: Node) -> Form {
    match node.kind() {
        "program" | "statement_block" | "sequence_expression" | "class_static_block" => builder.block(node),
        "expression_statement"
        | "parenthesized_expression"
        | "await_expression"
        | "non_null_expression"
        | "decorator"
        | "satisfies_expression"
        | "ambient_declaration"
        | "jsx_expression"
        | "instantiation_expression"
        | "computed_property_name" => builder.form(node.first()),
        "identifier" | "shorthand_property_identifier" | "shorthand_property_identifier_pattern" => {
            builder.name(node.text())
        }
        "this" => Form::This,
        "super" => Form::Super,
        "member_expression" if matches!(node.text(), "module.exports") => {
            Form::Member(Term::boxed(node.span(), Form::Name("module".into())), "exports".into())
        }
        "member_expression" => match builder.member(node, "object", "property") {
            // What a file has exported is one of its own names.
            Form::Member(base, name) if base.last_name() == "exports" && node.role() == "function" => Form::Name(name),
            member => member,
        },
        "subscript_expression" => Form::Index(builder.field(node, "object"), builder.field(node, "index")),
        "number" => literals::number(node.text()),
        "string" => literals::string(node),
        "property_identifier" | "private_property_identifier" => literals::text(node.text()),
        "template_string" => literals::template(builder, node, "template_substitution"),
        "regex" => Form::New(
            Box::new(builder.generic("RegExp", inside(None))),
            vec![Term::new(node.span(), literals::text(node.field_text("pattern")))],
        ),
        "true" | "false" => literals::boolean(node.kind() == "true"),
        "null" | "undefined" => literals::NULL,
        "call_expression" => match (definitions::required_module(node), node.field("arguments")) {
            (Some(module), _) => definitions::import_of(builder, node, module, "", None).form,
            (None, given) => {
                let callee = builder.field(node, "function");
                let is_tagged = given.is_some_and(|given| given.kind() != "arguments");
                let arguments = if is_tagged { builder.terms(given.into_iter()) } else { builder.list(given) };
                builder.call(callee, arguments)
            }
        },
        "new_expression" => match node.field("constructor") {
            Some(class)
                if matches!(class.kind(), "identifier" | "member_expression") && !class.text().starts_with("this") =>
            {
                let mut class = builder.boxed_type(Some(class));
                class.arguments = builder.types(inside(node.field("type_arguments")));
                Form::New(class, builder.list(node.field("arguments")))
            }
            _ => Form::Call(builder.field(node, "constructor"), builder.list(node.field("arguments"))),
        },
        "jsx_opening_element" | "jsx_self_closing_element" if literals::is_capitalised(node.field_text("name")) => {
            let properties = builder.terms(node.fields("attribute"));
            Form::Call(builder.field(node, "name"), vec![Term::new(node.span(), Form::Other(properties))])
        }
        "jsx_opening_element" | "jsx_self_closing_element" => Form::Other(builder.terms(node.fields("attribute"))),
        "array" | "array_pattern" => Form::List(builder.list(Some(node))),
        "object" | "object_pattern" => Form::Map(node.children().map(|member| property(builder, member)).collect()),
        "spread_element" | "rest_pattern" => Form::Spread(builder.first(node)),
        "assignment_pattern" | "object_assignment_pattern" => {
            Form::Binary(Binary::Fallback, builder.field(node, "left"), builder.field(node, "right"))
        }
        "binary_expression" if node.field_text("operator") == "instanceof" => {
            Form::Is(builder.field(node, "left"), builder.boxed_type(node.field("right")))
        }
        "binary_expression" => builder.binary(node),
        "unary_expression" if matches!(node.field_text("operator"), "typeof" | "delete") => {
            let operator = Term::boxed(node.span(), Form::Name(node.field_text("operator").into()));
            Form::Call(operator, builder.terms(node.fields("argument")))
        }
        "unary_expression" | "update_expression" => builder.unary(node.field_text("operator"), node.field("argument")),
        "as_expression" => Form::Cast(builder.boxed_type(node.children().nth(1)), builder.first(node)),
        "type_assertion" => {
            Form::Cast(builder.boxed_type(node.first()), Box::new(builder.maybe(node.children().nth(1))))
        }
        "assignment_expression" => definitions::assignment(builder, node),
        "augmented_assignment_expression" => builder.assignment(node),
        "lexical_declaration" | "variable_declaration" => {
            Form::Block(node.children().map(|part| definitions::declarator(builder, part, node.has("const"))).collect())
        }
        "function_declaration"
        | "generator_function_declaration"
        | "method_definition"
        | "method_signature"
        | "abstract_method_signature" => {
            let scope = definitions::function(builder, node, literals::unquoted(node.field_text("name")));
            builder.define(scope)
        }
        "function_signature" if builder.file.path.ends_with(".d.ts") => {
            let scope = definitions::function(builder, node, node.field_text("name"));
            builder.define(scope)
        }
        "function_expression" | "generator_function" | "arrow_function" => {
            let scope = definitions::function(builder, node, node.field_text("name"));
            builder.define(scope)
        }
        "class_declaration"
        | "abstract_class_declaration"
        | "class"
        | "interface_declaration"
        | "enum_declaration"
        | "internal_module" => definitions::class(builder, node),
        "type_alias_declaration" if node.field("value").is_some_and(|value| value.kind() == "object_type") => {
            definitions::class(builder, node)
        }
        "type_alias_declaration" => {
            let declared = builder.type_of(node.field("value"));
            builder.alias(node.field_text("name"), node.span(), declared)
        }
        "field_definition" | "public_field_definition" | "property_signature" => definitions::field(builder, node),
        "import_statement" => definitions::import(builder, node),
        "export_statement" => definitions::export(builder, node),
        "if_statement" => builder.conditional("if", node),
        "ternary_expression" => builder.conditional("?", node),
        "switch_statement" => {
            let subject = builder.field(node, "value");
            let case = |case: Node| Case {
                span: case.span(),
                patterns: builder.terms(case.fields("value")),
                body: builder.block_of(case.span(), case.fields("body")),
                falls: true,
                ..Case::default()
            };
            Form::Switch(subject, inside(node.field("body")).map(case).collect())
        }
        "while_statement" | "do_statement" | "for_statement" => builder.repeat(node, node),
        "for_in_statement" => {
            let item = *builder.field(node, "left");
            builder.each(item, node.field("right"), node.field("body"))
        }
        "try_statement" => {
            let tried = builder.field(node, "body");
            let handler = node.field("handler").map(|clause| {
                let name = builder.field(clause, "parameter");
                builder.bind(&name, clause.span());
                Case { span: clause.span(), body: *builder.field(clause, "body"), ..Case::default() }
            });
            let last = builder.maybe(node.field("finalizer").and_then(Node::first));
            Form::Try(tried, Vec::from_iter(handler), Box::new(last))
        }
        "labeled_statement" => Form::Labelled(node.field_text("label").into(), builder.field(node, "body")),
        "return_statement" => Form::Return(builder.first(node)),
        "yield_expression" => Form::Yield(builder.first(node)),
        "throw_statement" => Form::Raise(builder.first(node)),
        "break_statement" => Form::Break(node.field_text("label").into()),
        "continue_statement" => Form::Continue(node.field_text("label").into()),
        "empty_statement"
        | "function_signature"
        | "jsx_closing_element"
        | "jsx_text"
        | "hash_bang_line"
        | "module"
        | "index_signature"
        | "call_signature"
        | "construct_signature" => Form::Nothing,
        _ => builder.other(node),
    }
}

/// The key and the value of one member of an object or of its pattern.
fn property(builder: &mut Builder, node: Node) -> (Term, Term) {
    let key = |name: &str| Term::new(node.span(), literals::text(literals::unquoted(name)));
    match node.kind() {
        "pair" | "pair_pattern" => {
            let (key, value) = (*builder.field(node, "key"), *builder.field(node, "value"));
            builder.christen(&value, key.as_text().unwrap_or_default(), node.span());
            (key, value)
        }
        "method_definition" => {
            let scope = definitions::function(builder, node, literals::unquoted(node.field_text("name")));
            (key(node.field_text("name")), Term::new(node.span(), Form::Definition(scope)))
        }
        "spread_element" | "rest_pattern" => (Term::default(), builder.term(node)),
        _ => (key(node.field("left").unwrap_or(node).text()), builder.term(node)),
    }
}
