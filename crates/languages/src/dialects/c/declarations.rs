//! The declarations of C and C++: functions, variables, types and macros.

use shallflow_model::Language;

use crate::builder::Builder;
use crate::literals;
use crate::syntax::{Class, ClassKind, Form, Parameter, Span, Term, Type};
use crate::tree::{Node, inside};

/// What the layers of a declarator come to.
#[derive(Default)]
struct Declarator<'a> {
    name: Option<Node<'a>>,
    parameters: Option<Node<'a>>,
    is_array: bool,
    is_pointer: bool,
    /// A pointer to a function.
    is_callback: bool,
}

fn declarator(outermost: Option<Node<'_>>) -> Declarator<'_> {
    let (mut found, mut next) = (Declarator::default(), outermost);
    while let Some(node) = next {
        next = node.field("declarator");
        match node.kind() {
            "function_declarator" | "abstract_function_declarator" => {
                (found.parameters, found.is_callback) = (node.field("parameters"), false)
            }
            "array_declarator" => found.is_array = true,
            "pointer_declarator" => (found.is_pointer, found.is_callback) = (true, found.parameters.is_some()),
            "reference_declarator" | "parenthesized_declarator" | "attributed_declarator" | "variadic_declarator" => {
                found.is_pointer |= node.kind() == "reference_declarator";
                next = node.first();
            }
            "init_declarator" => {}
            kind if kind.starts_with("abstract_") => {}
            _ => found.name = found.name.or(Some(node)),
        }
    }
    found
}

/// The words of `a::b<T>::c`.
pub fn qualified(node: Node<'_>) -> Vec<&str> {
    let (mut words, mut next) = (Vec::new(), Some(node));
    while let Some(part) = next {
        next = part.field("name").or(part.first().filter(|_| part.kind() == "dependent_name"));
        match (part.field("scope"), next) {
            (Some(scope), _) => words.push(scope.field("name").unwrap_or(scope).text()),
            (None, None) => words.push(if part.kind() == "operator_cast" { "operator cast" } else { part.text() }),
            (None, Some(_)) => {}
        }
    }
    words
}

fn declared_type(builder: &mut Builder, node: Node, found: &Declarator) -> Option<Type> {
    let base = builder.type_of(node.field("type"))?;
    let layer = if found.is_callback {
        Type::FUNCTION
    } else if found.is_array {
        Type::LIST
    } else {
        return Some(base);
    };
    Some(Type::new(found.name.unwrap_or(node).span(), layer, vec![base]))
}

fn pattern_of(builder: &mut Builder, found: &Declarator) -> Term {
    let Some(name) = found.name else { return Term::default() };
    let form = match name.kind() {
        "structured_binding_declarator" => Form::List(builder.list(Some(name))),
        _ => builder.form(Some(name)),
    };
    Term::new(name.span(), form)
}

/// The variable of a loop or a handler, with its type.
pub fn typed_pattern(builder: &mut Builder, node: Node) -> Term {
    let pattern = pattern_of(builder, &declarator(node.field("declarator")));
    builder.bind(&pattern, pattern.span);
    Term::new(node.span(), Form::Is(Box::new(pattern), builder.boxed_type(node.field("type"))))
}

fn has_word(node: Node, word: &str) -> bool {
    node.tokens().any(|part| part.role().is_empty() && part.text() == word)
}

pub fn translate(builder: &mut Builder, node: Node) -> Form {
    match node.kind() {
        "function_definition" | "lambda_expression"
            if !node.has("default_method_clause") && !node.has("delete_method_clause") =>
        {
            definition(builder, node)
        }
        "declaration" | "field_declaration" => {
            let mut parts = Vec::from_iter(
                node.field("type").map(|defined| Term::new(defined.span(), class(builder, defined, ""))),
            );
            parts.extend(node.fields("declarator").map(|part| declaration(builder, node, part)));
            Form::Block(parts)
        }
        "type_definition" => {
            let (Some(defined), found) = (node.field("type"), declarator(node.field("declarator"))) else {
                return Form::Nothing;
            };
            let name = found.name.map_or("", Node::text);
            let form = class(builder, defined, name);
            let tag = defined.field("name").map_or(if defined.field("body").is_some() { name } else { "" }, Node::text);
            if tag != name {
                let declared = declared_type(builder, node, &found);
                builder.alias(name, node.span(), declared);
            }
            form
        }
        "alias_declaration" => {
            let declared = builder.type_of(node.field("type"));
            builder.alias(node.field_text("name"), node.span(), declared)
        }
        "struct_specifier" | "class_specifier" | "union_specifier" | "enum_specifier" => class(builder, node, ""),
        "friend_declaration" => builder.form(node.child("function_definition")),
        "preproc_def" | "preproc_function_def" => {
            let scope = std::mem::replace(&mut builder.scope, 0);
            define_macro(builder, node);
            builder.scope = scope;
            Form::Nothing
        }
        "function_definition" => Form::Nothing,
        _ => builder.other(node),
    }
}

fn declaration(builder: &mut Builder, node: Node, part: Node) -> Term {
    let found = declarator(Some(part));
    let given = part.field("value").or(node.field("default_value")).or(node.field("value"));
    let declared = declared_type(builder, node, &found);
    let mut arguments = None;
    if found.parameters.is_some() && !found.is_callback {
        // Inside a function, `Lock lock(mutex)` is a variable. A prototype matters only when it is pure.
        if !builder.is_in_function() {
            let is_pure = builder.is_in_class() && node.text().trim_end_matches([';', ' ']).ends_with("0");
            return if is_pure { Term::new(node.span(), definition(builder, node)) } else { Term::default() };
        }
        let name = |given: Node| Term::new(given.span(), Form::Name(given.text().into()));
        arguments = Some(inside(found.parameters).map(name).collect());
    }
    let is_plain = !found.is_pointer && !found.is_array && builder.file.dialect.language == Language::Cpp;
    let is_class =
        node.field("type").is_some_and(|written| !matches!(written.kind(), "primitive_type" | "sized_type_specifier"));
    match given {
        Some(list)
            if list.kind() == "argument_list" || list.kind() == "initializer_list" && !found.is_array && is_class =>
        {
            arguments = Some(builder.list(Some(list)));
        }
        None if is_plain && is_class && builder.is_in_function() => arguments = arguments.or(Some(Vec::new())),
        _ => {}
    }
    let value = match arguments {
        Some(arguments) if is_class => {
            Term::new(part.span(), Form::New(Box::new(declared.clone().unwrap_or_default()), arguments))
        }
        Some(arguments) => arguments.into_iter().next().unwrap_or_default(),
        None => builder.maybe(given),
    };
    let pattern = pattern_of(builder, &found);
    if let Form::Name(name) = &pattern.form
        && has_word(node, "extern")
        && value.is_nothing()
    {
        // The definition is in another file, and any value comes from there.
        return if builder.find(name).is_none() { Term::default() } else { pattern };
    }
    let name = pattern.last_name().to_owned();
    let span = Span { start: node.span().start, end: part.span().end };
    let term = builder.declare(span, pattern, declared, value, has_word(node, "const") || has_word(node, "constexpr"));
    if builder.scope == 0 && has_word(node, "static") && !is_header(builder) {
        builder.variable(&name, span).is_private = true;
    }
    term
}

fn is_header(builder: &Builder) -> bool {
    builder.file.path.rsplit('.').next().is_some_and(|extension| !extension.starts_with('c'))
}

fn definition(builder: &mut Builder, node: Node) -> Form {
    let found = declarator(node.field("declarator"));
    let mut words = found.name.map(qualified).unwrap_or_default();
    let name = words.pop().unwrap_or_default();
    let class = words.last().copied().map_or_else(|| builder.current().name.clone(), Into::into);
    let define = |builder: &mut Builder| {
        let scope = builder.function(node, name, |builder, function| {
            function.is_constructor = function.is_method && name == class.rsplit('.').next().unwrap_or_default();
            function.returns = builder.type_of(node.field("type"));
            for declaration in found.parameters.into_iter().flat_map(Node::tokens) {
                if !matches!(declaration.text(), "(" | ")" | "," | "void") {
                    function.parameters.push(parameter(builder, declaration));
                }
            }
            let parts = node.children().filter(|part| {
                matches!(part.kind(), "field_initializer_list" | "compound_statement" | "try_statement")
            });
            if parts.clone().count() == 0 { Term::default() } else { builder.block_of(node.span(), parts) }
        });
        let form = builder.define(scope);
        if builder.scope == 0 && has_word(node, "static") && !is_header(builder) {
            builder.variable(name, node.span()).is_private = true;
        }
        form
    };
    let is_namespace =
        |word: &&str| builder.find(word).is_some_and(|variable| builder.file.variables[variable].is_imported);
    words.retain(|word| !is_namespace(word));
    if words.is_empty() { define(builder) } else { builder.extension(node, &words.join("."), define) }
}

fn parameter(builder: &mut Builder, node: Node) -> Parameter {
    let found = declarator(node.field("declarator"));
    let pattern = pattern_of(builder, &found);
    builder.bind(&pattern, node.span());
    let (declared, default) = (declared_type(builder, node, &found), *builder.field(node, "default_value"));
    Parameter { pattern, declared, default, is_rest: node.text().contains("...") }
}

/// `unnamed` is the name that a `typedef` gives it.
fn class(builder: &mut Builder, node: Node, unnamed: &str) -> Form {
    let Some(body) = node.field("body") else { return Form::Nothing };
    let name = node.field("name").and_then(|name| qualified(name).pop()).unwrap_or(unnamed);
    if node.kind() == "enum_specifier" {
        let enumerators = |builder: &mut Builder| {
            body.children()
                .for_each(|part| drop(builder.enumerator(part, part.field_text("name"), part.field("value"))));
            Term::default()
        };
        if !node.has("class") && !node.has("struct") {
            enumerators(builder);
        }
        return builder.class(node, name, Class { kind: ClassKind::Enum, bases: Vec::new() }, enumerators);
    }
    let bases = builder.types(inside(node.child("base_class_clause")).filter(|base| base.kind() != "access_specifier"));
    builder.class(node, name, Class { kind: ClassKind::Class, bases }, |builder| builder.term(body))
}

/// A macro is a constant where it is a literal, and otherwise stands for the calls in its text.
fn define_macro(builder: &mut Builder, node: Node) {
    let (name, Some(body)) = (node.field_text("name"), node.field("value")) else { return };
    let written = body.text().split("//").next().unwrap_or_default().split("/*").next().unwrap_or_default().trim();
    let bare = written.trim_start_matches('(').trim_end_matches(')').trim();
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    if node.field("parameters").is_none() {
        let form = match bare.trim_start_matches('-').chars().next() {
            Some('"' | '\'') if bare.matches(['"', '\'']).count() == 2 => literals::text(literals::unquoted(bare)),
            Some('0'..='9') if bare[1..].chars().all(|letter| is_word(letter) || letter == '.') => {
                literals::number(bare)
            }
            Some(_) if bare.chars().all(is_word) => Form::Name(bare.into()),
            _ => Form::Nothing,
        };
        let span = Span { end: body.span().start + written.len() as u32, ..node.span() };
        if !matches!(form, Form::Nothing) {
            let declared =
                builder.declare(span, Term::new(span, Form::Name(name.into())), None, Term::new(span, form), true);
            return drop(declared);
        }
    }
    let scope = builder.function(node, name, |builder, function| {
        function.is_inlined = true;
        inside(node.field("parameters")).for_each(|parameter| _ = builder.slot(parameter.text(), Span::default()));
        let calls = body.text().match_indices('(').filter_map(|(bracket, _)| {
            let before = body.text()[..bracket].trim_end();
            let stem = before.trim_end_matches(is_word);
            let callee =
                Some(&before[stem.len()..]).filter(|callee| !callee.is_empty() && !stem.ends_with(['.', '>']))?;
            let unknown = vec![Term::new(body.span(), Form::Spread(Box::default()))];
            Some(Term::new(body.span(), Form::Call(Term::boxed(body.span(), Form::Name(callee.into())), unknown)))
        });
        Term::new(body.span(), Form::Other(calls.collect()))
    });
    builder.define(scope);
}
