//! C and C++. Namespaces are left out: a name means the nearest definition of that name.

mod declarations;
mod includes;

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;
use shallflow_model::Language;

use super::{Dialect, Family, PLAIN};
use crate::builder::Builder;
use crate::literals;
use crate::syntax::{Case, Form, Import, Term, Type};
use crate::tree::{Grammar, Node, inside};

static GRAMMARS: [Grammar; 2] =
    [Grammar::new(|| tree_sitter_c::LANGUAGE.into()), Grammar::new(|| tree_sitter_cpp::LANGUAGE.into())];

pub static C: Dialect = Dialect {
    language: Language::C,
    grammar: &GRAMMARS[0],
    prepare,
    translate,
    translate_type,
    is_typed: true,
    family: &Family {
        name: Language::C,
        is_manifest: |name| name == "compile_commands.json",
        locate: includes::locate,
        has_implicit_this: true,
        overloads: true,
        is_hook: |name| name.starts_with('~') || name.starts_with("operator"),
        ..PLAIN
    },
};

pub static CPP: Dialect = Dialect { language: Language::Cpp, grammar: &GRAMMARS[1], ..C };

pub fn is_cpp_header(text: &str) -> bool {
    let starts = ["class ", "namespace ", "template <", "template<", "using ", "public:", "private:"];
    text.lines().any(|line| starts.iter().any(|start| line.trim_start().starts_with(start)))
}

/// Blanks the macros that only mark a declaration, and the guards of `extern "C"`, whose braces pair across `#if`.
fn prepare(text: &str) -> Cow<'_, [u8]> {
    static MARKS: LazyLock<Regex> = LazyLock::new(|| {
        let marks = r"[A-Z][A-Z0-9_]*_(?:API|EXPORT|EXTERN|DLL|INLINE|CONSTEXPR|NOEXCEPT|OVERRIDE|NODISCARD|FUNC|DECLS|CDECL)_?[ \t\n;]";
        let guards = r#"# ?if[^\n]*__cplusplus[^\n]*\s+(?:extern "C"\s*\{|\}[^\n]*)\s*# ?endif"#;
        Regex::new(&format!("(?-u:{marks})|{guards}")).expect("a valid pattern")
    });
    let mut bytes = Cow::Borrowed(text.as_bytes());
    for mark in MARKS.find_iter(text) {
        let before = text[..mark.start()].rsplit('\n').next().unwrap_or_default().trim_start();
        let is_value =
            before.starts_with('#') || before.contains(['=', '(']) && !before.trim_end().ends_with([')', 't']);
        let is_part = text[..mark.start()].ends_with(|letter: char| letter.is_alphanumeric() || letter == '_');
        if !is_value && !is_part && !before.starts_with("return") && !before.starts_with("case") {
            let end = mark.end() - usize::from(mark.as_str().ends_with(';'));
            bytes.to_mut()[mark.start()..end].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
        }
    }
    bytes
}

fn translate(builder: &mut Builder, node: Node) -> Form {
    match node.kind() {
        "translation_unit" => {
            builder.file.package = Some("".into());
            builder.block(node)
        }
        "compound_statement"
        | "declaration_list"
        | "field_declaration_list"
        | "comma_expression"
        | "init_statement"
        | "field_initializer_list"
        | "attributed_statement" => builder.block(node),
        "preproc_if" | "preproc_ifdef" | "preproc_else" | "preproc_elif" | "preproc_elifdef" => {
            let is_off = node.field_text("condition") == "0";
            let parts =
                node.children().filter(|part| part.role() == "alternative" || part.role().is_empty() && !is_off);
            Form::Block(builder.terms(parts))
        }
        "condition_clause" if node.field("initializer").is_some() => builder.block(node),
        "expression_statement" | "parenthesized_expression" | "condition_clause" | "subscript_argument_list" => {
            builder.form(node.first())
        }
        "linkage_specification" => builder.form(node.field("body")),
        "namespace_definition" => {
            for name in node.field_text("name").split("::").filter(|name| !matches!(*name, "" | "std")) {
                builder.import(node, name, Import { is_silent: true, ..Import::default() });
            }
            let (first, body) = (builder.file.variables.len(), builder.form(node.field("body")));
            builder.file.variables[first..]
                .iter_mut()
                .for_each(|variable| variable.is_private |= node.field("name").is_none());
            body
        }
        "template_declaration" => {
            // They are known in the scope around the template, but to no other file.
            for name in inside(node.field("parameters")).filter_map(|parameter| {
                parameter.child("type_identifier").filter(|_| parameter.field("type").is_none())
            }) {
                builder.alias(name.text(), name.span(), None);
                builder.variable(name.text(), name.span()).is_private = true;
            }
            builder.form(node.children().last())
        }
        "preproc_include" => {
            let path = node.field_text("path");
            let import = Import {
                module: path.trim_matches(['"', '<', '>']).into(),
                is_other_style: !path.starts_with('"'),
                ..<_>::default()
            };
            builder.import(node, "", import).form
        }
        "identifier" | "namespace_identifier" | "type_identifier" | "field_identifier" => builder.name(node.text()),
        "template_function" | "template_type" => match inside(node.field("arguments")).next() {
            Some(target) if node.field_text("name").ends_with("_cast") => {
                Form::Cast(builder.boxed_type(Some(target)), Box::default())
            }
            _ => builder.form(node.field("name")),
        },
        "qualified_identifier" => {
            let mut names = declarations::qualified(node).into_iter().take(16);
            let first = Form::Name(names.next().unwrap_or_default().into());
            names.fold(first, |base, name| Form::Member(Term::boxed(node.span(), base), name.into()))
        }
        "this" => Form::This,
        "field_expression" => {
            let name = node.field("field").and_then(|field| declarations::qualified(field).pop()).unwrap_or_default();
            Form::Member(builder.field(node, "argument"), name.into())
        }
        "subscript_expression" => {
            Form::Index(builder.field(node, "argument"), Box::new(builder.maybe(node.children().nth(1))))
        }
        "number_literal" => literals::number(node.text()),
        "string_literal" | "raw_string_literal" | "char_literal" => literals::string(node),
        "concatenated_string" => Form::Template(builder.terms(node.children())),
        "true" | "false" => literals::boolean(node.kind() == "true"),
        "null" => literals::NULL,
        "call_expression" => call(builder, node),
        "new_expression" => Form::New(builder.boxed_type(node.field("type")), builder.list(node.field("arguments"))),
        "compound_literal_expression" => {
            Form::New(builder.boxed_type(node.field("type")), builder.list(node.field("value")))
        }
        "initializer_list" => Form::List(builder.list(Some(node))),
        "initializer_pair" => {
            Form::Named(node.field_text("designator").trim_start_matches('.').into(), builder.field(node, "value"))
        }
        "field_initializer" => {
            let (name, mut arguments) = (builder.first(node), builder.list(node.children().last()));
            if literals::is_capitalised(name.last_name()) || arguments.len() != 1 {
                return Form::Call(name, arguments);
            }
            let field = Form::Member(Term::boxed(name.span, Form::This), name.last_name().into());
            Form::Assign(Term::boxed(name.span, field), None, Box::new(arguments.remove(0)))
        }
        "binary_expression" => builder.binary(node),
        "unary_expression" | "pointer_expression" | "update_expression" => {
            builder.unary(node.field_text("operator"), node.field("argument"))
        }
        "cast_expression" => Form::Cast(builder.boxed_type(node.field("type")), builder.field(node, "value")),
        "sizeof_expression" => {
            Form::Call(Term::boxed(node.span(), Form::Name("sizeof".into())), builder.terms(node.fields("value")))
        }
        "assignment_expression" => builder.assignment(node),
        "if_statement" => builder.conditional("if", node),
        "conditional_expression" => builder.conditional("?", node),
        "switch_statement" => switch(builder, node),
        "while_statement" | "do_statement" | "for_statement" => builder.repeat(node, node),
        "for_range_loop" => {
            let item = declarations::typed_pattern(builder, node);
            builder.each(item, node.field("right"), node.field("body"))
        }
        "try_statement" => {
            let tried = builder.block_of(node.span(), node.children().filter(|part| part.kind() != "catch_clause"));
            let handler = |clause: Node| Case {
                span: clause.span(),
                patterns: inside(clause.field("parameters"))
                    .map(|caught| declarations::typed_pattern(builder, caught))
                    .collect(),
                body: *builder.field(clause, "body"),
                ..Case::default()
            };
            Form::Try(
                Box::new(tried),
                node.children().filter(|part| part.kind() == "catch_clause").map(handler).collect(),
                Box::default(),
            )
        }
        "labeled_statement" => {
            Form::Labelled(node.field_text("label").into(), Box::new(builder.maybe(node.children().nth(1))))
        }
        "return_statement" | "co_return_statement" => Form::Return(builder.first(node)),
        "throw_statement" => Form::Raise(builder.first(node)),
        "break_statement" => Form::Break("".into()),
        "continue_statement" => Form::Continue("".into()),
        "goto_statement" => Form::GoTo(node.field_text("label").into()),
        "access_specifier" | "using_declaration" | "preproc_call" | "static_assert_declaration" => Form::Nothing,
        _ => declarations::translate(builder, node),
    }
}

fn translate_type(builder: &mut Builder, node: Node) -> Type {
    match node.kind() {
        "type_identifier" | "primitive_type" | "sized_type_specifier" | "identifier" => {
            builder.generic(node.text(), inside(None))
        }
        "template_type" | "qualified_identifier" => {
            let last =
                std::iter::successors(Some(node), |part| part.field("name")).find_map(|part| part.field("arguments"));
            builder.generic(&declarations::qualified(node).join("."), inside(last))
        }
        "struct_specifier" | "class_specifier" | "union_specifier" | "enum_specifier" => {
            builder.generic("", node.fields("name"))
        }
        "type_descriptor" => builder.generic("", node.fields("type")),
        _ => Type::default(),
    }
}

fn call(builder: &mut Builder, node: Node) -> Form {
    let (callee, mut arguments) = (builder.field(node, "function"), builder.list(node.field("arguments")));
    if matches!(callee.last_name(), "make_unique" | "make_shared") {
        let given = std::iter::successors(node.field("function"), |part| part.field("name"))
            .find_map(|part| part.field("arguments"));
        return Form::New(builder.boxed_type(given.and_then(Node::first)), arguments);
    }
    match callee.form {
        Form::Cast(target, value) if value.is_nothing() => {
            Form::Cast(target, Box::new(arguments.pop().unwrap_or_default()))
        }
        _ => builder.call(callee, arguments),
    }
}

fn switch(builder: &mut Builder, node: Node) -> Form {
    let (subject, mut cases) = (builder.field(node, "condition"), Vec::<Case>::new());
    let mut parts: Vec<Node> = inside(node.field("body")).collect();
    parts.reverse();
    while let Some(part) = parts.pop() {
        if part.kind().starts_with("preproc_") {
            let inner: Vec<Node> = part.children().filter(|inner| matches!(inner.role(), "" | "alternative")).collect();
            parts.extend(inner.into_iter().rev());
        } else if part.kind() == "case_statement" {
            let patterns = builder.terms(part.fields("value"));
            let body = builder.block_of(part.span(), part.children().filter(|statement| statement.role() != "value"));
            cases.push(Case { span: part.span(), patterns, body, falls: true, ..Case::default() });
        } else if let Some(Form::Block(statements)) = cases.last_mut().map(|case| &mut case.body.form) {
            statements.push(builder.term(part));
        }
    }
    Form::Switch(subject, cases)
}
