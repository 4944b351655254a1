//! Python.

mod modules;

use shallflow_model::Language;

use super::{Dialect, Family, PLAIN, as_written};
use crate::builder::{Builder, binary, unless};
use crate::literals;
use crate::syntax::{Arm, Binary, Case, Class, ClassKind, Form, Import, Parameter, Symbol, Term, Type};
use crate::tree::{Grammar, Node, inside};

static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_python::LANGUAGE.into());

pub static PYTHON: Dialect = Dialect {
    language: Language::Python,
    grammar: &GRAMMAR,
    prepare: as_written,
    translate,
    translate_type,
    is_typed: false,
    family: &Family {
        name: Language::Python,
        locate: modules::locate,
        beside: modules::submodule,
        constructor: "__init__",
        has_explicit_receiver: true,
        hoists: true,
        builtins: Some(
            "abs aiter all anext any ascii bin bool breakpoint bytearray bytes callable chr classmethod compile complex \
             delattr dict dir divmod enumerate eval exec exit filter float format frozenset getattr globals hasattr \
             hash help hex id input int isinstance issubclass iter len list locals map max memoryview min next object \
             oct open ord pow print property quit range repr reversed round set setattr slice sorted staticmethod str \
             sum super tuple type vars zip basestring cmp execfile file long raw_input reduce reload unichr unicode \
             xrange _",
        ),
        universal_methods: Some("mro"),
        is_hook: |name| name.starts_with("__") && name.ends_with("__") && name != "__init__",
        ..PLAIN
    },
};

fn translate(builder: &mut Builder, node: Node) -> Form {
    match node.kind() {
        "module" | "block" => builder.block(node),
        "expression_statement" | "parenthesized_expression" | "await" | "decorator" | "as_pattern_target" => {
            builder.form(node.first())
        }
        "identifier" => builder.name(node.text()),
        "attribute" => builder.member(node, "object", "attribute"),
        "integer" | "float" => literals::number(node.text()),
        "true" | "false" => literals::boolean(node.kind() == "true"),
        "none" => literals::NULL,
        "string" => literals::template(builder, node, "interpolation"),
        "concatenated_string" => Form::Template(builder.terms(node.children())),
        "call" => call(builder, node),
        "keyword_argument" => Form::Named(node.field_text("name").into(), builder.field(node, "value")),
        "list_splat" | "list_splat_pattern" | "dictionary_splat" => Form::Spread(builder.first(node)),
        "list" | "tuple" | "set" | "expression_list" | "pattern_list" | "tuple_pattern" | "list_pattern" => {
            Form::List(builder.list(Some(node)))
        }
        "dictionary" => {
            let pair = |pair: Node| match pair.kind() {
                "pair" => (*builder.field(pair, "key"), *builder.field(pair, "value")),
                _ => (Term::default(), builder.term(pair)),
            };
            Form::Map(node.children().map(pair).collect())
        }
        "pair" => Form::Block(builder.terms(node.children())),
        "subscript" => match node.field("subscript") {
            Some(slice) if slice.kind() == "slice" => {
                Form::Slice(builder.field(node, "value"), Box::new(builder.term(slice)))
            }
            _ => Form::Index(builder.field(node, "value"), builder.field(node, "subscript")),
        },
        "slice" => {
            let from = node.tokens().take_while(|part| part.kind() != ":").last();
            let to = node.tokens().skip_while(|part| part.kind() != ":").nth(1).filter(|part| part.kind() != ":");
            Form::Range(Box::new(builder.maybe(from)), Box::new(builder.maybe(to)), false)
        }
        "binary_operator" | "boolean_operator" => builder.binary(node),
        "comparison_operator" => comparison(builder, node),
        "not_operator" => builder.unary("not", node.field("argument")),
        "unary_operator" => builder.unary(node.field_text("operator"), node.field("argument")),
        "conditional_expression" => {
            let mut parts = builder.list(Some(node)).into_iter();
            let [body, condition, other] = std::array::from_fn(|_| parts.next().unwrap_or_default());
            Form::If(vec![
                Arm { keyword: "if", condition, body },
                Arm { keyword: "if", condition: Term::default(), body: other },
            ])
        }
        "list_comprehension" | "set_comprehension" | "generator_expression" | "dictionary_comprehension" => {
            Form::List(vec![Term::new(node.span(), Form::Spread(Box::new(comprehension(builder, node))))])
        }
        "assignment" => assignment(builder, node, node.field("left"), node.field("right")),
        "named_expression" => assignment(builder, node, node.field("name"), node.field("value")),
        "augmented_assignment" => builder.assignment(node),
        "global_statement" | "nonlocal_statement" => {
            for name in node.children() {
                let outer = builder.find(name.text()).filter(|_| node.kind() == "nonlocal_statement");
                let scope = std::mem::replace(&mut builder.scope, 0);
                let outer = outer.unwrap_or_else(|| builder.slot(name.text(), name.span()));
                builder.scope = scope;
                builder.current().names.insert(Symbol::of(name.text()), outer);
            }
            Form::Nothing
        }
        "import_statement" | "import_from_statement" => import(builder, node),
        "decorated_definition" => decorated(builder, node),
        "function_definition" => function(builder, node),
        "lambda" => lambda(builder, node),
        "class_definition" => class(builder, node),
        "if_statement" => {
            let arm = |clause: Node| Arm {
                keyword: if clause.kind() == "elif_clause" { "elif" } else { "if" },
                condition: *builder.field(clause, "condition"),
                body: builder.maybe(clause.field("consequence").or(clause.field("body"))),
            };
            Form::If(std::iter::once(node).chain(node.fields("alternative")).map(arm).collect())
        }
        "match_statement" => {
            let subject = Box::new(one_or_list(builder, node, node.fields("subject").collect()));
            Form::Switch(subject, inside(node.field("body")).map(|clause| case(builder, clause)).collect())
        }
        "while_statement" | "for_statement" => {
            let repeated = match node.field("left") {
                Some(item) => {
                    let item = builder.term(item);
                    builder.each(item, node.field("right"), node.field("body"))
                }
                None => builder.repeat(node, node),
            };
            let Some(otherwise) = node.field("alternative") else { return repeated };
            // The `else` of a loop is part of what `break` skips.
            let parts = vec![Term::new(node.span(), repeated), *builder.field(otherwise, "body")];
            Form::Labelled("else".into(), Term::boxed(node.span(), Form::Block(parts)))
        }
        "try_statement" => attempt(builder, node),
        "with_statement" => {
            let items = inside(node.child("with_clause")).filter_map(|item| item.field("value"));
            Form::Block(builder.terms(items.chain(node.field("body"))))
        }
        "as_pattern" => assignment(builder, node, node.field("alias"), node.first()),
        "return_statement" => Form::Return(builder.first(node)),
        "yield" if node.has("from") => Form::Yield(Term::boxed(node.span(), Form::Spread(builder.first(node)))),
        "yield" => Form::Yield(builder.first(node)),
        "raise_statement" => Form::Raise(builder.first(node)),
        "assert_statement" => {
            let message = builder.terms(node.children().skip(1));
            let error = Form::Call(Term::boxed(node.span(), Form::Name("AssertionError".into())), message);
            unless("assert", node.span(), *builder.first(node), Term::new(node.span(), error))
        }
        "break_statement" => Form::Break("".into()),
        "continue_statement" => Form::Continue("".into()),
        "delete_statement" | "print_statement" => {
            let name = if node.kind() == "print_statement" { "print" } else { "delattr" };
            Form::Call(Term::boxed(node.span(), Form::Name(name.into())), builder.terms(node.children()))
        }
        "type_alias_statement" => {
            let declared = builder.type_of(node.field("right"));
            builder.alias(node.field_text("left"), node.span(), declared)
        }
        "pass_statement" | "future_import_statement" | "ellipsis" | "line_continuation" => Form::Nothing,
        _ => builder.other(node),
    }
}

fn translate_type(builder: &mut Builder, node: Node) -> Type {
    match node.kind() {
        "identifier" | "attribute" | "member_type" => builder.generic(node.text(), inside(None)),
        "string" => {
            builder.generic(literals::unquoted(node.text()).split('[').next().unwrap_or_default(), inside(None))
        }
        "generic_type" => builder.generic(node.first().map_or("", Node::text), inside(node.child("type_parameter"))),
        "subscript" => builder.generic(node.field_text("value"), node.fields("subscript")),
        "call" => builder.generic("dynamic base", inside(None)),
        _ => builder.generic("", node.children()),
    }
}

fn call(builder: &mut Builder, node: Node) -> Form {
    if node.field_text("function") == "super" {
        return Form::Super;
    }
    let callee = builder.field(node, "function");
    let mut arguments = match node.field("arguments") {
        Some(generator) if generator.kind() != "argument_list" => vec![builder.term(generator)],
        list => builder.list(list),
    };
    if matches!(callee.last_name(), "setattr") {
        let class = builder.file.around(builder.scope).find(|scope| builder.file.scopes[*scope].class().is_some());
        builder.file.scopes[class.unwrap_or(0)].is_open = true;
    }
    match inside(node.field("arguments")).nth(1) {
        Some(class) if callee.last_name() == "isinstance" => {
            Form::Is(Box::new(arguments.swap_remove(0)), builder.boxed_type(Some(class)))
        }
        _ => builder.call(callee, arguments),
    }
}

/// `a < b < c` is `a < b and b < c`.
fn comparison(builder: &mut Builder, node: Node) -> Form {
    const MAX_CHAIN: usize = 16;
    let operands = builder.terms(node.children().filter(|part| part.kind() != "line_continuation"));
    let operators = node.tokens().filter(|part| part.role() == "operators");
    if operands.len() > MAX_CHAIN {
        return Form::Other(operands);
    }
    if let [_, _] = operands.as_slice() {
        let (mut sides, operator) =
            (operands.into_iter().map(Box::new), operators.map(Node::kind).next().unwrap_or_default());
        return binary(operator, sides.next().unwrap_or_default(), sides.next().unwrap_or_default());
    }
    let tests = operands
        .windows(2)
        .zip(operators)
        .map(|(pair, operator)| binary(operator.kind(), Box::new(pair[0].clone()), Box::new(pair[1].clone())));
    let both = |all, next| Form::Binary(Binary::And, Term::boxed(node.span(), all), Term::boxed(node.span(), next));
    tests.reduce(both).unwrap_or_default()
}

fn comprehension(builder: &mut Builder, node: Node) -> Term {
    const MAX_CLAUSES: usize = 16;
    let clauses: Vec<Node> = node.children().skip(1).take(MAX_CLAUSES).collect();
    let mut term = *builder.field(node, "body");
    for clause in clauses.into_iter().rev() {
        let form = match clause.field("left") {
            Some(item) => {
                let item = builder.term(item);
                builder.bind(&item, clause.span());
                Form::Each(Box::new([item, *builder.field(clause, "right"), term]))
            }
            None => Form::If(vec![Arm { keyword: "if", condition: *builder.first(clause), body: term }]),
        };
        term = Term::new(node.span(), form);
    }
    term
}

fn assignment(builder: &mut Builder, node: Node, target: Option<Node>, value: Option<Node>) -> Form {
    let (target, value) = (builder.maybe(target), builder.maybe(value));
    let declared = builder.type_of(node.field("type"));
    let is_new = matches!(&target.form, Form::Name(name) if !builder.current().names.contains_key(&Symbol::of(name)));
    if is_new || declared.is_some() {
        let is_final = declared.as_ref().is_some_and(|_| node.field_text("type").contains("Final"));
        return builder.declare(node.span(), target, declared, value, is_final).form;
    }
    builder.bind(&target, node.span());
    builder.assign(Box::new(target), "=", Box::new(value))
}

fn import(builder: &mut Builder, node: Node) -> Form {
    let mut imports = Vec::new();
    let from = node.field("module_name").map(Node::text);
    if let Some(module) = from.filter(|_| node.has("wildcard_import")) {
        imports.push(builder.import(node, "", Import { module: module.into(), is_glob: true, ..Import::default() }));
    }
    for item in node.fields("name") {
        let (name, alias) = (item.field("name").unwrap_or(item).text(), item.field("alias").map(Node::text));
        let whole = |module: &str| Import { module: module.into(), ..Import::default() };
        match (from, name.split_once('.').filter(|_| alias.is_none())) {
            (Some(module), _) => {
                imports.push(builder.import(
                    node,
                    alias.unwrap_or(name),
                    Import { members: vec![name.into()], ..whole(module) },
                ));
            }
            (None, Some((top, _))) => {
                imports.push(builder.import(node, "", whole(name)));
                imports.push(builder.import(node, top, Import { is_silent: true, ..whole(top) }));
            }
            (None, None) => imports.push(builder.import(node, alias.unwrap_or(name), whole(name))),
        }
    }
    Form::Block(imports)
}

fn decorated(builder: &mut Builder, node: Node) -> Form {
    const DESCRIPTIVE: [&str; 8] = [
        "staticmethod",
        "classmethod",
        "property",
        "setter",
        "cached_property",
        "abstractmethod",
        "dataclass",
        "wraps",
    ];
    let decorators = builder.terms(node.children().filter(|part| part.kind() == "decorator"));
    if decorators.iter().any(|decorator| decorator.last_name() == "overload") {
        return Form::Nothing;
    }
    builder.attributes.clone_from(&decorators);
    let mut value = *builder.field(node, "definition");
    let Form::Definition(scope) = value.form else { return value.form };
    let wrappers = decorators.into_iter().rev().filter(|decorator| !DESCRIPTIVE.contains(&decorator.last_name()));
    for decorator in wrappers.take(16) {
        value = Term::new(decorator.span, Form::Decorate(Box::new(decorator), Box::new(value)));
    }
    if matches!(value.form, Form::Definition(_)) {
        return value.form;
    }
    let name = Term::boxed(node.span(), Form::Name(builder.file.scopes[scope].name.clone()));
    Form::Declare(name, None, Box::new(value))
}

fn parameters<'a>(builder: &mut Builder, nodes: impl Iterator<Item = Node<'a>>) -> Vec<Parameter> {
    let parameter = |node: Node| {
        let name = std::iter::once(node).chain(node.descendants()).find(|part| part.kind() == "identifier")?;
        builder.slot(name.text(), name.span());
        Some(Parameter {
            pattern: Term::new(name.span(), Form::Name(name.text().into())),
            declared: builder.type_of(node.field("type")),
            default: *builder.field(node, "value"),
            is_rest: node.text().starts_with('*'),
        })
    };
    nodes.filter_map(parameter).collect()
}

fn body(builder: &mut Builder, node: Node) -> Term {
    let first = inside(node.field("body")).next().and_then(Node::first).filter(|first| first.kind() == "string");
    if let Some(docstring) = first {
        builder.current().documentation = literals::summary(literals::unquoted(docstring.text()).lines());
    }
    *builder.field(node, "body")
}

fn function(builder: &mut Builder, node: Node) -> Form {
    let name = node.field_text("name");
    if name == "__getattr__" {
        builder.current().is_open = true;
    }
    let scope = builder.function(node, name, |builder, function| {
        let has =
            |builder: &mut Builder, name| builder.current().attributes.iter().any(|mark| mark.last_name() == name);
        let mut declared = inside(node.field("parameters")).peekable();
        if function.is_method && !has(builder, "staticmethod") {
            let receiver = declared.next_if(|first| !first.text().starts_with('*'));
            builder.receiver = receiver.map_or("", |first| first.first().unwrap_or(first).text()).into();
        }
        function.is_static = has(builder, "staticmethod") || has(builder, "classmethod") || name == "__new__";
        function.is_property = ["property", "cached_property", "setter"].into_iter().any(|name| has(builder, name));
        function.is_constructor = name == "__init__";
        function.parameters = parameters(builder, declared);
        function.returns = builder.type_of(node.field("return_type"));
        body(builder, node)
    });
    builder.define(scope)
}

/// Numbered within the scope around it, as PyCG does.
fn lambda(builder: &mut Builder, node: Node) -> Form {
    let siblings =
        builder.file.scopes[builder.scope..].iter().rev().filter(|scope| scope.parent == Some(builder.scope));
    let last =
        siblings.filter_map(|scope| scope.name.strip_prefix("<lambda")?.strip_suffix('>')?.parse::<u32>().ok()).next();
    Form::Definition(builder.function(node, &format!("<lambda{}>", last.unwrap_or(0) + 1), |builder, function| {
        function.is_method = false;
        function.parameters = parameters(builder, inside(node.field("parameters")));
        Term::new(node.span(), Form::Return(builder.field(node, "body")))
    }))
}

fn class(builder: &mut Builder, node: Node) -> Form {
    let listed = inside(node.field("superclasses"));
    let mut bases = builder.types(listed.clone().filter(|base| base.kind() != "keyword_argument"));
    bases.retain(|base| base.name() != "object");
    let is_enum = bases.iter().any(|base| base.name().ends_with("Enum") || base.name().ends_with("Choices"));
    let class = Class { kind: if is_enum { ClassKind::Enum } else { ClassKind::Class }, bases };
    builder.class(node, node.field_text("name"), class, |builder| {
        builder.current().is_open = listed.into_iter().any(|base| base.kind() == "keyword_argument");
        body(builder, node)
    })
}

fn attempt(builder: &mut Builder, node: Node) -> Form {
    let mut tried = vec![*builder.field(node, "body")];
    let (mut handlers, mut last) = (Vec::new(), Term::default());
    for clause in node.children().skip(1) {
        match clause.kind() {
            "else_clause" => tried.push(*builder.field(clause, "body")),
            "finally_clause" => last = *builder.first(clause),
            _ => {
                let caught = clause.field("value");
                let (error, name) = match caught.filter(|caught| caught.kind() == "as_pattern") {
                    Some(named) => (named.first(), named.field("alias")),
                    None => (caught, clause.field("alias")),
                };
                let name = builder.maybe(name);
                builder.bind(&name, clause.span());
                let pattern = error
                    .map(|error| Term::new(error.span(), Form::Is(Box::new(name), builder.boxed_type(Some(error)))));
                let body = builder.maybe(clause.child("block"));
                handlers.push(Case { span: clause.span(), patterns: Vec::from_iter(pattern), body, ..Case::default() });
            }
        }
    }
    Form::Try(Term::boxed(node.span(), Form::Block(tried)), handlers, Box::new(last))
}

fn one_or_list(builder: &mut Builder, node: Node, parts: Vec<Node>) -> Term {
    match parts.as_slice() {
        [only] => builder.term(*only),
        _ => Term::new(node.span(), Form::List(builder.terms(parts.into_iter()))),
    }
}

fn case(builder: &mut Builder, clause: Node) -> Case {
    let mut patterns: Vec<Term> =
        clause.children().filter(|part| part.kind() == "case_pattern").map(|part| pattern(builder, part)).collect();
    if patterns.len() > 1 {
        patterns = vec![Term::new(clause.span(), Form::List(patterns))];
    }
    patterns.iter().for_each(|pattern| builder.bind_matched(pattern));
    let guard = builder.maybe(clause.field("guard").and_then(Node::first));
    Case { span: clause.span(), patterns, guard, body: *builder.field(clause, "consequence"), falls: false }
}

fn pattern(builder: &mut Builder, node: Node) -> Term {
    let parts = |builder: &mut Builder, skipped| -> Vec<Term> {
        builder.nested(node, |builder| node.children().skip(skipped).map(|part| pattern(builder, part)).collect())
    };
    let form = match node.kind() {
        "case_pattern" if node.has("-") => literals::number(node.text()),
        "case_pattern" | "as_pattern" => {
            parts(builder, 0).into_iter().next().map_or(Form::Name("_".into()), |only| only.form)
        }
        "dotted_name" => {
            let mut names = node.children().take(16).map(Node::text);
            let first = Form::Name(names.next().unwrap_or_default().into());
            names.fold(first, |base, name| Form::Member(Term::boxed(node.span(), base), name.into()))
        }
        "union_pattern" => Form::Other(parts(builder, 0)),
        "class_pattern" => Form::New(
            Box::new(Type::new(node.span(), node.first().map_or("", Node::text), Vec::new())),
            parts(builder, 1),
        ),
        "keyword_pattern" => Form::Named(
            node.first().map_or("", Node::text).into(),
            Box::new(parts(builder, 1).pop().unwrap_or_default()),
        ),
        "list_pattern" | "tuple_pattern" => Form::List(parts(builder, 0)),
        "dict_pattern" => {
            let parts = parts(builder, 0);
            Form::Map(parts.chunks_exact(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect())
        }
        "splat_pattern" => Form::Spread(builder.first(node)),
        _ => builder.form(Some(node)),
    };
    Term::new(node.span(), form)
}
