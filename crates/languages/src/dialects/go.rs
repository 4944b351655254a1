//! Go.

use shallflow_model::Language;

use super::{Dialect, Family, PLAIN, as_written};
use crate::builder::Builder;
use crate::layout::{Layout, Location, folder_of, join};
use crate::syntax::{Case, Class, ClassKind, File, Form, Import, Parameter, Term, Type};
use crate::tree::{Grammar, Node, inside};
use crate::{literals, triggers};

static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_go::LANGUAGE.into());

pub static GO: Dialect = Dialect {
    language: Language::Go,
    grammar: &GRAMMAR,
    prepare: as_written,
    translate,
    translate_type,
    is_typed: true,
    family: &Family {
        name: Language::Go,
        is_manifest: |name| name == "go.mod",
        locate,
        has_explicit_receiver: true,
        builtins: Some(
            "append cap clear close complex copy delete imag len make max min new panic print println real recover any \
             bool byte rune string error int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 uintptr float32 \
             float64 complex64 complex128",
        ),
        universal_methods: Some(""),
        is_hook: |name| {
            super::lists("init String GoString Error Unwrap Len Less Swap Read Write Close ServeHTTP Scan Value", name)
                || name.starts_with("Marshal")
                || name.starts_with("Unmarshal")
        },
        ..PLAIN
    },
};

/// The import path and the folder of each module, the longest path first.
fn read_modules(layout: &Layout) -> Vec<(String, String)> {
    let mut modules = Vec::new();
    for (folder, text) in layout.manifests("go.mod") {
        for line in text.lines().map(|line| line.split("//").next().unwrap_or_default()) {
            match line.split_whitespace().filter(|word| *word != "replace").collect::<Vec<_>>().as_slice() {
                ["module", path] => modules.push((path.trim_matches('"').to_owned(), folder.to_owned())),
                [path, .., "=>", local] if local.starts_with('.') => {
                    modules.push(((*path).to_owned(), join(folder, local)))
                }
                _ => {}
            }
        }
    }
    modules.sort_by_key(|(path, _)| std::cmp::Reverse(path.len()));
    modules
}

fn locate(layout: &Layout, file: &File, import: &Import) -> Location {
    let (path, modules) = (import.module.as_str(), layout.settings(read_modules));
    let within = |(module, folder): &(String, String)| {
        path.strip_prefix(module).filter(|rest| rest.is_empty() || rest.starts_with('/')).map(|rest| join(folder, rest))
    };
    let folder =
        if path.starts_with('.') { Some(join(folder_of(&file.path), path)) } else { modules.iter().find_map(within) };
    match folder {
        Some(folder) => layout.package(&folder).unwrap_or_else(|| {
            let is_unread = folder.starts_with("..") || layout.passed_over().any(|path| folder_of(path) == folder);
            if is_unread { Location::Foreign } else { Location::Missing }
        }),
        // With no go.mod, the end of a path is all there is to go by.
        None if modules.is_empty() => path
            .match_indices('/')
            .find_map(|(slash, _)| layout.package(&path[slash + 1..]))
            .unwrap_or(Location::Foreign),
        None => Location::Foreign,
    }
}

fn translate(builder: &mut Builder, node: Node) -> Form {
    match node.kind() {
        "source_file" | "block" | "statement_list" | "import_declaration" | "import_spec_list" | "type_declaration"
        | "var_declaration" | "var_spec_list" | "const_declaration" => builder.block(node),
        "expression_statement"
        | "parenthesized_expression"
        | "literal_element"
        | "go_statement"
        | "defer_statement" => builder.form(node.first()),
        "package_clause" => {
            let suffix = if node.text().ends_with("_test") { "_test" } else { "" };
            builder.file.package = Some(format!("{}{suffix}", folder_of(&builder.file.path)).into());
            Form::Nothing
        }
        "import_spec" => {
            let module = literals::unquoted(node.field_text("path"));
            let is_version = |part: &&str| part.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
            let last = module.rsplit('/').find(|part| !is_version(part)).unwrap_or(module);
            let last = last.split('.').next().unwrap_or(last).trim_start_matches("go-").trim_end_matches("-go");
            let name = node.field("name").map_or(last, Node::text);
            let import = Import { module: module.into(), is_glob: name == ".", ..Import::default() };
            builder.variable(name, node.span()).is_private = true;
            builder.import(node, if matches!(name, "." | "_") { "" } else { name }, import).form
        }
        "identifier" => builder.name(node.text()),
        "selector_expression" => builder.member(node, "operand", "field"),
        "index_expression" => Form::Index(builder.field(node, "operand"), builder.field(node, "index")),
        "slice_expression" => {
            let range = Form::Range(builder.field(node, "start"), builder.field(node, "end"), false);
            Form::Slice(builder.field(node, "operand"), Term::boxed(node.span(), range))
        }
        "int_literal" | "float_literal" => literals::number(node.text()),
        "interpreted_string_literal" | "raw_string_literal" | "rune_literal" => literals::string(node),
        "true" | "false" => literals::boolean(node.kind() == "true"),
        "nil" => literals::NULL,
        "call_expression" => {
            let arguments = node.field("arguments");
            match node.field_text("function") {
                "make" | "new" => {
                    let made = builder.boxed_type(arguments.and_then(Node::first));
                    Form::New(made, builder.terms(inside(arguments).skip(1)))
                }
                "panic" => Form::Raise(Box::new(builder.maybe(arguments.and_then(Node::first)))),
                _ => {
                    let (callee, arguments) = (builder.field(node, "function"), builder.list(arguments));
                    builder.call(callee, arguments)
                }
            }
        }
        "variadic_argument" => Form::Spread(builder.first(node)),
        "composite_literal" => {
            let (made, mut fields) = (builder.boxed_type(node.field("type")), builder.list(node.field("body")));
            triggers::mark_command(&mut builder.file, made.name(), &mut fields);
            Form::New(made, fields)
        }
        "literal_value" => Form::List(builder.list(Some(node))),
        "keyed_element" => Form::Named(literals::unquoted(node.field_text("key")).into(), builder.field(node, "value")),
        "expression_list" if node.children().count() == 1 => builder.form(node.first()),
        "expression_list" => Form::List(builder.list(Some(node))),
        "binary_expression" => builder.binary(node),
        "unary_expression" if node.field_text("operator") == "<-" => Form::Unwrap(builder.field(node, "operand")),
        "unary_expression" => builder.unary(node.field_text("operator"), node.field("operand")),
        "inc_statement" => builder.unary("++", node.first()),
        "dec_statement" => builder.unary("--", node.first()),
        "type_assertion_expression" | "type_conversion_expression" => {
            Form::Cast(builder.boxed_type(node.field("type")), builder.field(node, "operand"))
        }
        "assignment_statement" => builder.assignment(node),
        "short_var_declaration" | "receive_statement" => {
            let (pattern, value) = (*builder.field(node, "left"), *builder.field(node, "right"));
            declare(builder, node, pattern, value)
        }
        "var_spec" | "const_spec" => {
            let mut names = builder.terms(node.fields("name"));
            if node.kind() == "const_spec" && (node.field("value").is_none() || node.text().contains("iota")) {
                return builder.enumerator(node, node.field_text("name"), None);
            }
            let pattern = if names.len() == 1 { names.remove(0) } else { Term::new(node.span(), Form::List(names)) };
            let value = *builder.field(node, "value");
            declare(builder, node, pattern, value)
        }
        "type_spec" => definition(builder, node),
        "type_alias" => {
            let declared = builder.type_of(node.field("type"));
            builder.alias(node.field_text("name"), node.span(), declared)
        }
        "function_declaration" | "func_literal" | "method_elem" => function(builder, node),
        "method_declaration" => {
            let receiver = node.field("receiver").and_then(Node::first).and_then(|first| first.field("type"));
            let class =
                receiver.map_or("", Node::text).trim_start_matches(['*', ' ']).split('[').next().unwrap_or_default();
            builder.extension(node, class, |builder| function(builder, node))
        }
        "if_statement" => builder.conditional("if", node),
        "expression_switch_statement" | "type_switch_statement" | "select_statement" => switch(builder, node),
        "for_statement" => match node.first().filter(|header| header.role() != "body") {
            Some(range) if range.kind() == "range_clause" => {
                let mut names = builder.list(range.field("left"));
                let item = if names.len() == 2 { names.pop() } else { None };
                names.iter().for_each(|key| builder.bind(key, range.span()));
                let key = names.pop().map(|key| Term::new(key.span, Form::Other(vec![key])));
                builder.each(item.or(key).unwrap_or_default(), range.field("right"), node.field("body"))
            }
            Some(clause) if clause.kind() == "for_clause" => builder.repeat(node, clause),
            condition => {
                Form::While(Box::new([builder.maybe(condition), *builder.field(node, "body"), Term::default()]), false)
            }
        },
        "labeled_statement" => {
            Form::Labelled(node.field_text("label").into(), Box::new(builder.maybe(node.children().nth(1))))
        }
        "return_statement" => Form::Return(builder.first(node)),
        "break_statement" => Form::Break(node.first().map_or("", Node::text).into()),
        "continue_statement" => Form::Continue(node.first().map_or("", Node::text).into()),
        "goto_statement" => Form::GoTo(node.first().map_or("", Node::text).into()),
        "fallthrough_statement" | "empty_statement" => Form::Nothing,
        _ => builder.other(node),
    }
}

fn translate_type(builder: &mut Builder, node: Node) -> Type {
    match node.kind() {
        "type_identifier" | "qualified_type" | "identifier" | "selector_expression" => {
            builder.generic(node.text(), inside(None))
        }
        "generic_type" => builder.generic(node.field_text("type"), inside(node.field("type_arguments"))),
        "slice_type" | "array_type" | "implicit_length_array_type" => {
            builder.generic(Type::LIST, node.fields("element"))
        }
        "map_type" | "channel_type" => builder.generic(Type::LIST, node.children()),
        "function_type" => builder.generic(Type::FUNCTION, node.fields("result")),
        "parameter_list" => {
            let each = |result: Node<'_>| result.fields("name").count().max(1);
            let results =
                node.children().flat_map(|result| std::iter::repeat_n(result.field("type"), each(result))).flatten();
            let results = builder.types(results);
            Type::new(node.span(), if results.len() == 1 { "" } else { Type::TUPLE }, results)
        }
        "struct_type" | "interface_type" => Type::default(),
        _ => builder.generic("", node.children()),
    }
}

fn declare(builder: &mut Builder, node: Node, pattern: Term, value: Term) -> Form {
    if !builder.is_in_function() {
        builder.christen(&value, pattern.last_name(), node.span());
    }
    let declared = builder.type_of(node.field("type"));
    builder.declare(node.span(), pattern, declared, value, node.kind() == "const_spec").form
}

fn type_parameters(builder: &mut Builder, node: Node) {
    for declaration in inside(node.field("type_parameters")) {
        for name in declaration.fields("name") {
            let bound = builder.type_of(declaration.field("type"));
            builder.alias(name.text(), name.span(), bound);
        }
    }
}

fn definition(builder: &mut Builder, node: Node) -> Form {
    let Some(body) = node.field("type") else { return Form::Nothing };
    let kind = if body.kind() == "interface_type" { ClassKind::Structural } else { ClassKind::Class };
    builder.class(node, node.field_text("name"), Class { kind, bases: Vec::new() }, |builder| {
        type_parameters(builder, node);
        let mut methods = Vec::new();
        match body.kind() {
            "struct_type" | "interface_type" => {
                for member in if kind == ClassKind::Class { inside(body.first()) } else { inside(Some(body)) } {
                    if member.kind() == "method_elem" {
                        methods.push(builder.term(member));
                        continue;
                    }
                    let declared = builder.type_of(member.field("type").or(member.first())).unwrap_or_default();
                    for name in member.fields("name") {
                        builder.variable(name.text(), member.span()).declared = Some(declared.clone());
                    }
                    if member.field("name").is_none() {
                        builder.variable(declared.name(), member.span()).declared = Some(declared.clone());
                        builder.inherit(declared);
                    }
                }
            }
            // A named slice or map is indexed as the plain one is.
            _ => builder.variable(Type::LIST, node.span()).declared = builder.type_of(Some(body)),
        }
        Term::new(node.span(), Form::Block(methods))
    })
}

fn function(builder: &mut Builder, node: Node) -> Form {
    let scope = builder.function(node, node.field_text("name"), |builder, function| {
        type_parameters(builder, node);
        if let Some(receiver) = node.field("receiver").and_then(Node::first) {
            builder.receiver = receiver.field_text("name").into();
        }
        for declaration in inside(node.field("parameters")) {
            let (declared, is_rest) = (builder.type_of(declaration.field("type")), declaration.has("..."));
            let unnamed = declaration.field("name").is_none().then_some(None);
            for name in declaration.fields("name").map(Some).chain(unnamed) {
                let pattern =
                    name.map(|name| Term::new(name.span(), Form::Name(name.text().into()))).unwrap_or_default();
                if pattern.last_name() == builder.receiver {
                    builder.receiver = "".into();
                }
                builder.bind(&pattern, declaration.span());
                function.parameters.push(Parameter {
                    pattern,
                    declared: declared.clone(),
                    is_rest,
                    ..Parameter::default()
                });
            }
        }
        function.returns = builder.type_of(node.field("result"));
        for result in inside(node.field("result")).filter(|result| result.kind() == "parameter_declaration") {
            for name in result.fields("name") {
                builder.variable(name.text(), result.span()).declared = builder.type_of(result.field("type"));
            }
        }
        *builder.field(node, "body")
    });
    builder.define(scope)
}

fn switch(builder: &mut Builder, node: Node) -> Form {
    let (first, subject) = (*builder.field(node, "initializer"), builder.field(node, "value"));
    let alias = builder.field(node, "alias");
    builder.bind(&alias, subject.span);
    let case = |case: Node| {
        let mut patterns = builder.terms(inside(case.field("value")).chain(case.field("communication")));
        let typed = builder.types(case.fields("type"));
        patterns.extend(typed.into_iter().map(|typed| Term::new(typed.span, Form::Is(alias.clone(), Box::new(typed)))));
        let statements = case.child("statement_list");
        let falls = statements.is_some_and(|statements| statements.has("fallthrough_statement"));
        Case { span: case.span(), patterns, body: builder.maybe(statements), falls, ..Case::default() }
    };
    let cases = node.children().filter(|case| case.kind().ends_with("_case")).map(case).collect();
    Form::Block(vec![first, Term::new(node.span(), Form::Switch(subject, cases))])
}
