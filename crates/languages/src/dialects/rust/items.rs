//! Rust's items: functions, types, `impl` blocks, modules and `use`.

use super::{is_in_inline_module, token_terms};
use crate::builder::{Builder, returning};
use crate::syntax::{Class, ClassKind, Form, Import, Owner, Parameter, Term, Type, Word};
use crate::tree::{Node, inside};

pub fn translate(builder: &mut Builder, node: Node) -> Form {
    let name = node.field_text("name");
    let form = match node.kind() {
        "attribute_item" => {
            let attribute = node.first().unwrap_or(node);
            let mut arguments =
                attribute.field("arguments").map(|tokens| token_terms(builder, tokens)).unwrap_or_default();
            arguments.extend(builder.terms(attribute.fields("value")));
            let name = attribute.first().map_or("", Node::text).rsplit(':').next().unwrap_or_default();
            let call = Form::Call(Term::boxed(node.span(), Form::Name(name.into())), arguments);
            builder.attributes.push(Term::new(node.span(), call));
            return Form::Nothing;
        }
        "function_item" | "function_signature_item" | "closure_expression" => function(builder, node),
        "struct_item" | "union_item" => builder.class(node, name, Class::default(), |builder| fields(builder, node)),
        "enum_item" => builder.class(node, name, Class { kind: ClassKind::Enum, bases: Vec::new() }, |builder| {
            type_parameters(builder, node);
            inside(node.field("body"))
                .filter(|part| part.kind() == "enum_variant")
                .for_each(|part| variant(builder, part));
            Term::default()
        }),
        "trait_item" => {
            let class = Class { kind: ClassKind::Interface, bases: builder.types(inside(node.field("bounds"))) };
            builder.class(node, name, class, |builder| members(builder, node))
        }
        "impl_item" => {
            let mut target = builder.type_of(node.field("type")).unwrap_or_default();
            while target.path.is_empty() && !target.arguments.is_empty() {
                target = target.arguments.remove(target.arguments.len() - 1);
            }
            let class = Class { kind: ClassKind::Extension, bases: builder.types(node.fields("trait")) };
            builder.class(node, &target.path.join("."), class, |builder| members(builder, node))
        }
        "mod_item" if node.field("body").is_some() => {
            builder.class(node, name, Class { kind: ClassKind::Namespace, bases: Vec::new() }, |builder| {
                *builder.field(node, "body")
            })
        }
        "mod_item" => {
            let attribute = builder.attributes.iter().find(|attribute| attribute.last_name() == "path");
            let given = attribute.and_then(|attribute| match &attribute.form {
                Form::Call(_, arguments) => arguments.first()?.as_text().map(Word::new),
                _ => None,
            });
            let outer = builder
                .file
                .around(builder.scope)
                .map(|scope| &builder.file.scopes[scope])
                .filter(|scope| scope.class().is_some());
            let nested =
                outer.fold(name.trim_start_matches("r#").to_owned(), |path, scope| format!("{}/{path}", scope.name));
            builder
                .import(
                    node,
                    name,
                    Import { module: given.unwrap_or(nested.into()), is_other_style: true, ..<_>::default() },
                )
                .form
        }
        "use_declaration" => {
            let mut imports = Vec::new();
            node.field("argument").into_iter().for_each(|tree| use_tree(builder, node, tree, Vec::new(), &mut imports));
            Form::Block(imports)
        }
        "extern_crate_declaration" => {
            builder
                .import(
                    node,
                    node.field("alias").map_or(name, Node::text),
                    Import { module: name.into(), ..<_>::default() },
                )
                .form
        }
        "type_item" | "associated_type" => {
            let declared = builder.type_of(node.field("type").or(node.field("bounds")));
            builder.alias(name, node.span(), declared)
        }
        "macro_definition" => {
            // The marks are turned round at the end of the file.
            builder.variable(name, node.span()).is_private = true;
            let scope = builder.function(node, &format!("{name}!"), |builder, function| {
                function.is_inlined = true;
                let bodies = node.children().filter_map(|rule| rule.field("right"));
                Term::new(node.span(), Form::Other(bodies.flat_map(|body| token_terms(builder, body)).collect()))
            });
            builder.define(scope);
            builder.variable(&format!("{name}!"), node.span()).is_private = true;
            Form::Nothing
        }
        "foreign_mod_item" => builder.form(node.field("body")),
        _ => builder.other(node),
    };
    builder.attributes.clear();
    form
}

fn type_parameters(builder: &mut Builder, node: Node) {
    let predicates = inside(node.child("where_clause"));
    for parameter in inside(node.field("type_parameters")).filter(|part| part.kind() == "type_parameter") {
        let name = parameter.field_text("name");
        let further = predicates.clone().filter(|predicate| predicate.field_text("left") == name);
        let bounds =
            builder.generic("", std::iter::once(parameter).chain(further).filter_map(|part| part.field("bounds")));
        builder.alias(name, parameter.span(), Some(bounds));
    }
}

fn members(builder: &mut Builder, node: Node) -> Term {
    type_parameters(builder, node);
    *builder.field(node, "body")
}

fn fields(builder: &mut Builder, node: Node) -> Term {
    type_parameters(builder, node);
    let Some(body) = node.field("body") else { return Term::default() };
    for (position, field) in body.fields("type").enumerate() {
        builder.variable(&position.to_string(), field.span()).declared = builder.type_of(Some(field));
    }
    for field in body.children().filter(|part| part.kind() == "field_declaration") {
        builder.variable(field.field_text("name"), field.span()).declared = builder.type_of(field.field("type"));
    }
    Term::default()
}

/// A variant with fields is a class with no name of its own, so that patterns find the types of its fields.
fn variant(builder: &mut Builder, node: Node) {
    let name = node.field_text("name");
    if node.field("body").is_none() {
        builder.enumerator(node, name, node.field("value"));
        builder.variable(name, node.span()).declared = Some(Type::new(node.span(), "Self", Vec::new()));
        return;
    }
    let scope = builder.open(node.span(), "", Owner::Class(Class::default()), |builder| fields(builder, node));
    builder.variable(name, node.span()).definitions.push(scope);
}

fn function(builder: &mut Builder, node: Node) -> Form {
    let scope = builder.function(node, node.field_text("name"), |builder, function| {
        type_parameters(builder, node);
        function.is_static = function.is_method;
        for declaration in node.field("parameters").into_iter().flat_map(Node::tokens) {
            match declaration.kind() {
                "(" | ")" | "|" | "," | "attribute_item" => {}
                "self_parameter" => function.is_static = false,
                _ if declaration.field_text("pattern") == "self" => function.is_static = false,
                _ => {
                    let pattern = builder.term(declaration.field("pattern").unwrap_or(declaration));
                    builder.bind(&pattern, declaration.span());
                    let declared =
                        builder.type_of(declaration.field("type").filter(|_| declaration.kind() == "parameter"));
                    function.parameters.push(Parameter { pattern, declared, ..Parameter::default() });
                }
            }
        }
        function.returns = builder.type_of(node.field("return_type"));
        let body = *builder.field(node, "body");
        if function.returns.is_some() || node.kind() == "closure_expression" { returning(body) } else { body }
    });
    builder.define(scope)
}

fn use_tree(builder: &mut Builder, statement: Node, tree: Node, mut path: Vec<Word>, imports: &mut Vec<Term>) {
    let own = match tree.kind() {
        "use_list" => "",
        "scoped_use_list" | "use_as_clause" => tree.field_text("path"),
        "use_wildcard" => tree.first().map_or("", Node::text),
        _ => tree.text(),
    };
    path.extend(own.split("::").map(str::trim).filter(|word| !matches!(*word, "" | "self")).map(Word::new));
    if let Some(list) = tree.field("list").or(Some(tree).filter(|tree| tree.kind() == "use_list")) {
        return builder.nested(list, |builder| {
            list.children().for_each(|item| use_tree(builder, statement, item, path.clone(), imports));
        });
    }
    let is_glob = tree.kind() == "use_wildcard";
    let binding = tree.field("alias").map(|alias| Word::new(alias.text())).or(path.last().cloned()).unwrap_or_default();
    // An inline module already sees the names around it.
    if path.first().is_some_and(|first| first == "super") && is_in_inline_module(builder) {
        path.remove(0);
        if path.is_empty() || path == [&binding] && !is_glob {
            return;
        }
    }
    if !path.is_empty() {
        let import = Import { module: path.remove(0), members: path, is_glob, ..Import::default() };
        imports.push(builder.import(statement, if is_glob { "" } else { &binding }, import));
    }
}
