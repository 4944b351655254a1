//! Java.

use shallflow_model::Language;

use super::{Dialect, Family, PLAIN, as_written};
use crate::builder::{Builder, returning, unless};
use crate::layout::{Layout, Location};
use crate::literals;
use crate::syntax::{Case, Class, ClassKind, File, Form, Import, Parameter, Span, Term, Type, Word};
use crate::tree::{Grammar, Node, inside};

static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_java::LANGUAGE.into());

pub static JAVA: Dialect = Dialect {
    language: Language::Java,
    grammar: &GRAMMAR,
    prepare: as_written,
    translate,
    translate_type,
    is_typed: true,
    family: &Family {
        name: Language::Java,
        locate,
        has_implicit_this: true,
        overloads: true,
        universal_methods: Some("equals hashCode toString getClass clone notify notifyAll wait finalize"),
        is_hook: |name| {
            super::lists("equals hashCode toString finalize clone readObject writeObject readResolve", name)
        },
        ..PLAIN
    },
};

fn locate(layout: &Layout, file: &File, import: &Import) -> Location {
    if let Some(package) = layout.package(&import.module) {
        return package;
    }
    // A package is the project's when it lies under, or beside, the one that all of its neighbours are in.
    let own = file.package.as_deref().unwrap_or_default();
    let shared = |other: &str| own.split('.').zip(other.split('.')).take_while(|(left, right)| left == right).count();
    let has_domain =
        own.split('.').next().is_some_and(|first| first.len() == 2 || super::lists("com org net edu gov dev", first));
    let organisation = if has_domain { 2 } else { 1 };
    let root = layout.packages().map(shared).filter(|depth| *depth >= organisation).min().unwrap_or(usize::MAX);
    let root = root.min(own.split('.').count().saturating_sub(1).max(organisation + usize::from(has_domain)));
    let is_unread = || {
        let folder = format!("{}/", import.module.replace('.', "/"));
        layout.passed_over().any(|path| path.contains(&folder))
    };
    if !own.is_empty() && shared(&import.module) >= root && !is_unread() {
        Location::Missing
    } else {
        Location::Foreign
    }
}

fn translate(builder: &mut Builder, node: Node) -> Form {
    match node.kind() {
        "program" => {
            builder.file.package = Some("".into());
            builder.block(node)
        }
        "block"
        | "constructor_body"
        | "class_body"
        | "interface_body"
        | "enum_body"
        | "enum_body_declarations"
        | "static_initializer"
        | "synchronized_statement"
        | "resource_specification" => builder.block(node),
        "expression_statement" | "parenthesized_expression" | "pattern" | "yield_statement" => {
            builder.form(node.first())
        }
        "package_declaration" => {
            builder.file.package = node.children().last().map(|name| name.text().into());
            Form::Nothing
        }
        "import_declaration" => {
            let words: Vec<&str> = node.first().map_or("", Node::text).split('.').map(str::trim).collect();
            let (package, members) = words
                .split_at(words.iter().position(|word| !word.starts_with(char::is_lowercase)).unwrap_or(words.len()));
            let is_glob = node.has("asterisk");
            let binding = members.last().filter(|_| !is_glob).copied().unwrap_or_default();
            let members = members.iter().map(Word::new).collect();
            let import = builder.import(
                node,
                binding,
                Import { module: package.join(".").into(), members, is_glob, ..<_>::default() },
            );
            if !binding.is_empty() {
                builder.variable(binding, node.span()).is_private = true;
            }
            import.form
        }
        "identifier" => builder.name(node.text()),
        "this" => Form::This,
        "super" => Form::Super,
        "field_access" if node.field_text("field") == "this" => {
            Form::Cast(builder.boxed_type(node.field("object")), Box::default())
        }
        "field_access" => builder.member(node, "object", "field"),
        "array_access" => Form::Index(builder.field(node, "array"), builder.field(node, "index")),
        "decimal_integer_literal"
        | "hex_integer_literal"
        | "octal_integer_literal"
        | "binary_integer_literal"
        | "decimal_floating_point_literal" => literals::number(node.text()),
        "string_literal" => literals::string(node),
        "character_literal" => Form::Cast(
            Box::new(Type::new(node.span(), "char", Vec::new())),
            Term::boxed(node.span(), literals::string(node)),
        ),
        "class_literal" => Form::Cast(
            Box::new(builder.generic("Class", inside(None))),
            Term::boxed(node.span(), literals::text(node.text())),
        ),
        "true" | "false" => literals::boolean(node.kind() == "true"),
        "null_literal" => literals::NULL,
        "method_invocation" => {
            let name = node.field("name").map_or(node.span(), Node::span);
            let callee = match node.field("object") {
                Some(object) => Term::boxed(object.span().to(name), builder.member(node, "object", "name")),
                None => Term::boxed(name, Form::Name(node.field_text("name").into())),
            };
            let arguments = builder.list(node.field("arguments"));
            builder.call(callee, arguments)
        }
        "explicit_constructor_invocation" => {
            Form::Call(builder.field(node, "constructor"), builder.list(node.field("arguments")))
        }
        "method_reference" => Form::Member(builder.first(node), node.tokens().last().map_or("", Node::text).into()),
        "object_creation_expression" => {
            let made = Form::New(builder.boxed_type(node.field("type")), builder.list(node.field("arguments")));
            let Some(body) = node.child("class_body") else { return made };
            let class = Class { kind: ClassKind::Class, bases: builder.types(node.fields("type")) };
            let anonymous = builder.class(node, "", class, |builder| builder.term(body));
            Form::Block(vec![Term::new(node.span(), anonymous), Term::new(node.span(), made)])
        }
        "array_creation_expression" => {
            let parts = builder.terms(node.children().skip(1));
            Form::Cast(
                Box::new(builder.generic(Type::LIST, node.fields("type"))),
                Term::boxed(node.span(), Form::List(parts)),
            )
        }
        "array_initializer" | "element_value_array_initializer" => Form::List(builder.list(Some(node))),
        "annotation" | "marker_annotation" => {
            let name = node.field_text("name").rsplit('.').next().unwrap_or_default();
            Form::Call(Term::boxed(node.span(), Form::Name(name.into())), builder.list(node.field("arguments")))
        }
        "element_value_pair" => Form::Named(node.field_text("key").into(), builder.field(node, "value")),
        "binary_expression" => builder.binary(node),
        "unary_expression" => builder.unary(node.field_text("operator"), node.field("operand")),
        "update_expression" => builder.unary(if node.has("++") { "++" } else { "--" }, node.first()),
        "cast_expression" => Form::Cast(builder.boxed_type(node.field("type")), builder.field(node, "value")),
        "instanceof_expression" if node.field("name").is_none() && node.field("right").is_some() => {
            Form::Is(builder.field(node, "left"), builder.boxed_type(node.field("right")))
        }
        "instanceof_expression" => {
            let pattern = typed_pattern(
                builder,
                node.span(),
                node.field("right").or(node.field("pattern").and_then(Node::first)),
                node.field("name"),
            );
            Form::Matches(builder.field(node, "left"), Box::new(pattern))
        }
        "type_pattern" => typed_pattern(builder, node.span(), node.first(), node.children().nth(1)).form,
        "assignment_expression" => builder.assignment(node),
        "local_variable_declaration" | "field_declaration" | "constant_declaration" => {
            let is_final = node.kind() == "constant_declaration" || has_modifier(node, "final");
            Form::Block(node.fields("declarator").map(|part| declare(builder, node, part, is_final)).collect())
        }
        "resource" if node.field("name").is_some() => declare(builder, node, node, false).form,
        "class_declaration"
        | "interface_declaration"
        | "enum_declaration"
        | "record_declaration"
        | "annotation_type_declaration" => class(builder, node),
        "enum_constant" => enum_constant(builder, node),
        "method_declaration" | "constructor_declaration" | "compact_constructor_declaration" | "lambda_expression" => {
            function(builder, node)
        }
        "if_statement" => builder.conditional("if", node),
        "ternary_expression" => builder.conditional("?", node),
        "switch_expression" => {
            let subject = builder.field(node, "condition");
            Form::Switch(subject, inside(node.field("body")).map(|group| case(builder, group)).collect())
        }
        "while_statement" | "do_statement" | "for_statement" => builder.repeat(node, node),
        "enhanced_for_statement" => {
            let item = typed_pattern(builder, node.span(), node.field("type"), node.field("name"));
            builder.each(item, node.field("value"), node.field("body"))
        }
        "try_statement" | "try_with_resources_statement" => {
            let tried = builder.block_of(node.span(), node.fields("resources").chain(node.fields("body")));
            let handler = |clause: Node| {
                let caught = clause.first().unwrap_or(clause);
                let pattern = typed_pattern(builder, caught.span(), caught.child("catch_type"), caught.field("name"));
                Case {
                    span: clause.span(),
                    patterns: vec![pattern],
                    body: *builder.field(clause, "body"),
                    ..Case::default()
                }
            };
            let handlers = node.children().filter(|clause| clause.kind() == "catch_clause").map(handler).collect();
            Form::Try(
                Box::new(tried),
                handlers,
                Box::new(builder.maybe(node.child("finally_clause").and_then(Node::first))),
            )
        }
        "assert_statement" => {
            let error = Form::New(
                Box::new(builder.generic("AssertionError", inside(None))),
                builder.terms(node.children().skip(1)),
            );
            unless("assert", node.span(), *builder.first(node), Term::new(node.span(), error))
        }
        "labeled_statement" => {
            Form::Labelled(node.first().map_or("", Node::text).into(), Box::new(builder.maybe(node.children().nth(1))))
        }
        "return_statement" => Form::Return(builder.first(node)),
        "throw_statement" => Form::Raise(builder.first(node)),
        "break_statement" => Form::Break(node.first().map_or("", Node::text).into()),
        "continue_statement" => Form::Continue(node.first().map_or("", Node::text).into()),
        "module_declaration" | "annotation_type_body" => Form::Nothing,
        _ => builder.other(node),
    }
}

fn translate_type(builder: &mut Builder, node: Node) -> Type {
    match node.kind() {
        "type_identifier"
        | "scoped_type_identifier"
        | "identifier"
        | "integral_type"
        | "floating_point_type"
        | "boolean_type"
        | "void_type"
        | "field_access" => builder.generic(node.text(), inside(None)),
        "generic_type" => builder.generic(node.first().map_or("", Node::text), inside(node.child("type_arguments"))),
        "array_type" => builder.generic(Type::LIST, node.fields("element")),
        "annotation" | "marker_annotation" => Type::default(),
        _ => builder.generic("", node.children()),
    }
}

fn has_modifier(node: Node, modifier: &str) -> bool {
    node.child("modifiers").is_some_and(|modifiers| modifiers.has(modifier))
}

fn typed_pattern(builder: &mut Builder, span: Span, declared: Option<Node>, name: Option<Node>) -> Term {
    let name = builder.maybe(name);
    builder.bind(&name, name.span);
    Term::new(span, Form::Is(Box::new(name), builder.boxed_type(declared)))
}

fn declare(builder: &mut Builder, node: Node, declarator: Node, is_final: bool) -> Term {
    let (name, value) = (*builder.field(declarator, "name"), *builder.field(declarator, "value"));
    let declared = match declarator.field("dimensions") {
        Some(dimensions) => Some(Type { span: dimensions.span(), ..builder.generic(Type::LIST, node.fields("type")) }),
        None => builder.type_of(node.field("type")),
    };
    builder.declare(node.span().to(declarator.span()), name, declared, value, is_final)
}

fn type_parameters(builder: &mut Builder, node: Node) {
    for parameter in inside(node.field("type_parameters")) {
        let bound = builder.type_of(parameter.child("type_bound"));
        builder.alias(parameter.child("type_identifier").map_or("", Node::text), parameter.span(), bound);
    }
}

fn class(builder: &mut Builder, node: Node) -> Form {
    let lists = [node.field("interfaces"), node.child("extends_interfaces")];
    let interfaces = lists.into_iter().flat_map(|list| inside(list.and_then(Node::first)));
    let bases = builder.types(inside(node.field("superclass")).chain(interfaces));
    let kind = match node.kind() {
        "interface_declaration" => ClassKind::Interface,
        "enum_declaration" => ClassKind::Enum,
        _ => ClassKind::Class,
    };
    builder.attributes = builder.terms(inside(node.child("modifiers")));
    // Lombok writes the accessors.
    let is_open = builder
        .attributes
        .iter()
        .any(|mark| super::lists("Data Value Getter Setter Builder SuperBuilder With", mark.last_name()));
    builder.class(node, node.field_text("name"), Class { kind, bases }, |builder| {
        builder.current().is_open = is_open || kind == ClassKind::Enum || node.text().contains("@Getter");
        type_parameters(builder, node);
        for component in inside(node.field("parameters")) {
            builder.variable(component.field_text("name"), component.span()).declared =
                builder.type_of(component.field("type"));
        }
        *builder.field(node, "body")
    })
}

fn enum_constant(builder: &mut Builder, node: Node) -> Form {
    let (name, own) = (node.field_text("name"), Type::new(node.span(), &builder.current().name, Vec::new()));
    builder.enumerator(node, name, None);
    builder.variable(name, node.span()).declared = Some(own.clone());
    let made = Term::new(node.span(), Form::New(Box::new(own.clone()), builder.list(node.field("arguments"))));
    let Some(body) = node.field("body") else { return made.form };
    let class = crate::syntax::Owner::Class(Class { kind: ClassKind::Class, bases: vec![own] });
    builder.open(node.span(), name, class, |builder| builder.term(body));
    made.form
}

fn function(builder: &mut Builder, node: Node) -> Form {
    builder.attributes = builder.terms(inside(node.child("modifiers")));
    let scope = builder.function(node, node.field_text("name"), |builder, function| {
        type_parameters(builder, node);
        function.is_static = has_modifier(node, "static");
        function.is_constructor = node.kind().contains("constructor");
        let only = node.field("parameters").filter(|only| only.kind() == "identifier");
        for declaration in
            inside(node.field("parameters")).chain(only).filter(|part| part.kind() != "receiver_parameter")
        {
            let is_rest = declaration.kind() == "spread_parameter";
            let name =
                declaration.child("variable_declarator").unwrap_or(declaration).field("name").unwrap_or(declaration);
            let pattern = Term::new(name.span(), Form::Name(name.text().into()));
            builder.bind(&pattern, name.span());
            let unlabelled = declaration.children().find(|part| is_rest && part.kind() != "modifiers");
            let declared = builder.type_of(declaration.field("type").or(unlabelled));
            function.parameters.push(Parameter { pattern, declared, is_rest, ..Parameter::default() });
        }
        function.returns = builder.type_of(node.field("type"));
        let body = *builder.field(node, "body");
        if node.field("body").is_some_and(|body| matches!(body.kind(), "block" | "constructor_body")) {
            body
        } else {
            returning(body)
        }
    });
    builder.define(scope)
}

fn case(builder: &mut Builder, group: Node) -> Case {
    let labels = group.children().filter(|part| part.kind() == "switch_label");
    let is_default = labels.clone().any(|label| label.has("default"));
    let (guards, patterns): (Vec<Node>, Vec<Node>) =
        labels.flat_map(Node::children).partition(|part| part.kind() == "guard");
    let statements = group.children().filter(|part| part.kind() != "switch_label");
    let yields = statements.clone().any(|statement| statement.kind() == "yield_statement");
    Case {
        span: group.span(),
        patterns: builder.terms(patterns.into_iter().filter(|_| !is_default)),
        guard: builder.maybe(guards.first().and_then(|guard| guard.first())),
        body: builder.block_of(group.span(), statements),
        falls: group.kind() != "switch_rule" && !yields,
    }
}
