//! Ruby.

use shallflow_model::Language;

use super::{Dialect, Family, PLAIN, as_written, lists};
use crate::builder::{Builder, returning};
use crate::layout::{Layout, Location, folder_of, folders_above, join, not_found};
use crate::literals;
use crate::syntax::{Arm, Case, Class, File, Form, Import, Owner, Parameter, Symbol, Term, Type};
use crate::tree::{Grammar, Node, inside};

static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_ruby::LANGUAGE.into());

pub static RUBY: Dialect = Dialect {
    language: Language::Ruby,
    grammar: &GRAMMAR,
    prepare: as_written,
    translate,
    translate_type: |builder, node| match node.kind() {
        "superclass" | "exceptions" => builder.generic("", node.children()),
        "call" => builder.generic("dynamic base", inside(None)),
        _ => builder.generic(node.text(), inside(None)),
    },
    is_typed: false,
    family: &Family {
        name: Language::Ruby,
        locate,
        constructor: "initialize",
        has_implicit_this: true,
        hoists: true,
        is_hook: |name| {
            !name.starts_with(|letter: char| letter.is_alphabetic() || letter == '_')
                || lists(
                    "to_s to_str to_a to_h inspect hash eql? each call coerce method_missing respond_to_missing? included \
                     extended inherited initialize_copy",
                    name,
                )
        },
        ..PLAIN
    },
};

fn locate(layout: &Layout, file: &File, import: &Import) -> Location {
    let name = format!("{}.rb", import.module.trim_end_matches(".rb"));
    if import.is_other_style || name.starts_with('.') {
        let path = join(folder_of(&file.path), &name);
        return layout.file(&path).or_else(|| layout.file(&join("", &name))).unwrap_or_else(|| not_found(&path));
    }
    let is_on_load_path =
        |root: &str| root.is_empty() || lists("lib test spec app src", shallflow_source::file_name(root));
    match layout.ending_with(&name, &file.path, is_on_load_path) {
        Some(Location::File(found)) if layout.files[found].path != file.path => Location::File(found),
        _ => {
            let gem = name.split_once('/').map(|(gem, _)| gem);
            let is_ours = |gem| {
                folders_above(&file.path).any(|folder| layout.file(&join(folder, &format!("lib/{gem}.rb"))).is_some())
            };
            let is_unread = || layout.passed_over().any(|path| path.ends_with(&name));
            if gem.is_some_and(is_ours) && !is_unread() { Location::Missing } else { Location::Foreign }
        }
    }
}

fn translate(builder: &mut Builder, node: Node) -> Form {
    match node.kind() {
        "program" => {
            builder.file.package = Some("".into());
            builder.block(node)
        }
        "then" | "else" | "do" | "block_body" | "ensure" => builder.block(node),
        "parenthesized_statements" if node.children().count() > 1 => builder.block(node),
        "parenthesized_statements" | "pattern" | "in" | "if_guard" => builder.form(node.first()),
        "body_statement" | "begin" => attempt(builder, node),
        "identifier" if is_local(builder, node.text()) => builder.name(node.text()),
        "identifier" if node.text() == "raise" => Form::Raise(Box::default()),
        "identifier" if lists("private protected public module_function", node.text()) => Form::Nothing,
        "identifier" => Form::Call(Term::boxed(node.span(), Form::Name(node.text().into())), Vec::new()),
        "constant" | "global_variable" => builder.name(node.text()),
        "instance_variable" | "class_variable" => {
            Form::Member(Term::boxed(node.span(), Form::This), node.text().trim_start_matches('@').into())
        }
        "self" => Form::This,
        "super" => call_super(builder, node, Vec::new()),
        "scope_resolution" if node.field("scope").is_none() => builder.form(node.field("name")),
        "scope_resolution" => builder.member(node, "scope", "name"),
        "element_reference" => {
            Form::Index(builder.field(node, "object"), Box::new(builder.maybe(node.children().nth(1))))
        }
        "integer" | "float" => literals::number(node.text()),
        "string" | "bare_string" | "bare_symbol" | "delimited_symbol" | "heredoc_body" => {
            literals::template(builder, node, "interpolation")
        }
        "regex" => Form::New(
            Box::new(builder.generic("Regexp", inside(None))),
            vec![Term::new(node.span(), literals::template(builder, node, "interpolation"))],
        ),
        "simple_symbol" | "hash_key_symbol" => literals::text(node.text().trim_start_matches(':')),
        "true" | "false" => literals::boolean(node.kind() == "true"),
        "nil" => literals::NULL,
        "call" => call(builder, node),
        "pair" => Form::Named(
            literals::unquoted(node.field_text("key")).trim_matches(':').into(),
            builder.field(node, "value"),
        ),
        "splat_argument" | "hash_splat_argument" => Form::Spread(builder.first(node)),
        "block_argument" => builder.form(node.first()),
        "argument_list" if node.children().count() == 1 => builder.form(node.first()),
        "array" | "string_array" | "symbol_array" | "right_assignment_list" | "argument_list" => {
            Form::List(builder.list(Some(node)))
        }
        "hash" => {
            let pair = |pair: Node| (*builder.field(pair, "key"), builder.term(pair.field("value").unwrap_or(pair)));
            Form::Map(node.children().map(pair).collect())
        }
        "range" => {
            Form::Range(builder.field(node, "begin"), builder.field(node, "end"), node.field_text("operator") == "..")
        }
        "binary" if matches!(node.field_text("operator"), "<<" | "=~") => {
            let name = if node.field_text("operator") == "<<" { "<<" } else { "match?" };
            let callee = Term::boxed(node.span(), Form::Member(builder.field(node, "left"), name.into()));
            Form::Call(callee, builder.terms(node.fields("right")))
        }
        "binary" => builder.binary(node),
        "unary" => builder.unary(node.field_text("operator"), node.field("operand")),
        "assignment" | "operator_assignment" => assignment(builder, node),
        "class" | "module" => {
            let class = Class { bases: builder.types(inside(node.field("superclass"))), ..Class::default() };
            let name = node.field_text("name").trim_start_matches(':').replace("::", ".");
            builder.class(node, &name, class, |builder| *builder.field(node, "body"))
        }
        "singleton_class" => {
            let (first, body) = (builder.file.scopes.len(), builder.form(node.field("body")));
            for scope in &mut builder.file.scopes[first..] {
                if let Owner::Function(function) = &mut scope.owner {
                    function.is_static = function.is_method;
                }
            }
            body
        }
        "method" | "singleton_method" | "block" | "do_block" | "lambda" => function(builder, node),
        "alias" => alias(builder, node.field_text("name"), node.field_text("alias")),
        "if" => builder.conditional("if", node),
        "conditional" => builder.conditional("?", node),
        "unless" | "if_modifier" | "unless_modifier" => {
            let is_unless = node.kind().starts_with("unless");
            let keyword = if is_unless { "unless" } else { "if" };
            let (condition, body) =
                (condition(builder, node, is_unless), builder.maybe(node.field("consequence").or(node.field("body"))));
            let other = node.field("alternative").map(|other| Arm {
                keyword,
                condition: Term::default(),
                body: builder.term(other),
            });
            Form::If(std::iter::once(Arm { keyword, condition, body }).chain(other).collect())
        }
        "case" | "case_match" => {
            let subject = builder.field(node, "value");
            let case = |clause: Node| Case {
                span: clause.span(),
                patterns: builder.terms(clause.fields("pattern")),
                guard: *builder.field(clause, "guard"),
                body: builder.maybe(if clause.kind() == "else" { Some(clause) } else { clause.field("body") }),
                falls: false,
            };
            Form::Switch(subject, node.children().filter(|part| part.role() != "value").map(case).collect())
        }
        "alternative_pattern" => builder.other(node),
        "while" | "until" | "while_modifier" | "until_modifier" => {
            let condition = condition(builder, node, node.kind().starts_with("until"));
            Form::While(Box::new([condition, *builder.field(node, "body"), Term::default()]), false)
        }
        "for" => {
            let item = target(builder, node.field("pattern"));
            builder.each(item, node.field("value"), node.field("body"))
        }
        "rescue_modifier" => {
            let handler = Case { span: node.span(), body: *builder.field(node, "handler"), ..Case::default() };
            Form::Try(builder.field(node, "body"), vec![handler], Box::default())
        }
        "return" => Form::Return(builder.first(node)),
        "yield" => Form::Yield(builder.first(node)),
        "break" => Form::Break("".into()),
        "next" => Form::Continue("".into()),
        "empty_statement" => Form::Nothing,
        _ => builder.other(node),
    }
}

fn condition(builder: &mut Builder, node: Node, is_negated: bool) -> Term {
    let condition = builder.field(node, "condition");
    if is_negated { Term::new(condition.span, Form::Not(condition)) } else { *condition }
}

/// A bare word is a variable once it has been assigned in its method, and otherwise a call.
fn is_local(builder: &Builder, name: &str) -> bool {
    for scope in builder.file.around(builder.scope).map(|scope| &builder.file.scopes[scope]) {
        if let Some(variable) = scope.names.get(&Symbol::of(name)) {
            return scope.class().is_none() && builder.file.variables[*variable].definitions.is_empty();
        }
        if scope.class().is_some() || !scope.name.is_empty() && !scope.name.contains(' ') {
            break;
        }
    }
    false
}

fn target(builder: &mut Builder, node: Option<Node>) -> Term {
    let Some(node) = node else { return Term::default() };
    let form = match node.kind() {
        "identifier" => Form::Name(node.text().into()),
        "call" => builder.member(node, "receiver", "method"),
        "left_assignment_list" | "destructured_left_assignment" | "destructured_parameter" => Form::List(
            builder.nested(node, |builder| node.children().map(|part| target(builder, Some(part))).collect()),
        ),
        "rest_assignment" => Form::Spread(Box::new(target(builder, node.first()))),
        _ => builder.form(Some(node)),
    };
    Term::new(node.span(), form)
}

fn assignment(builder: &mut Builder, node: Node) -> Form {
    let (target, value) = (target(builder, node.field("left")), builder.field(node, "right"));
    match &target.form {
        Form::Name(name) if !is_local(builder, name) && !name.starts_with('$') => {
            let is_constant = literals::is_capitalised(name);
            builder.variable(name, node.span()).is_private = !is_constant;
            let index = builder.slot(name, node.span());
            if is_constant && let Some(literal) = literals::fold(&value, builder) {
                let variable = &mut builder.file.variables[index];
                (variable.is_constant, variable.literal) = (true, Some(literal));
            }
            let variable = &mut builder.file.variables[index];
            variable.choices = literals::choices(name, &value);
            variable.is_constant |= !variable.choices.is_empty();
            Form::Declare(Box::new(target), None, value)
        }
        Form::List(_) => builder.declare(node.span(), target, None, *value, false).form,
        _ => builder.assign(Box::new(target), node.field_text("operator"), value),
    }
}

fn alias(builder: &mut Builder, name: &str, original: &str) -> Form {
    if let Some(original) = builder.find(original.trim_start_matches(':')) {
        builder.current().names.insert(Symbol::of(name.trim_start_matches(':')), original);
    }
    Form::Nothing
}

fn call_super(builder: &Builder, node: Node, arguments: Vec<Term>) -> Form {
    let method = builder.file.scopes[builder.file.node_of(builder.scope)].name.clone();
    Form::Call(Term::boxed(node.span(), Form::Member(Term::boxed(node.span(), Form::Super), method)), arguments)
}

fn call(builder: &mut Builder, node: Node) -> Form {
    let (name, given) = (node.field_text("method"), node.field("arguments"));
    let receiver = node.field("receiver").map(|receiver| Box::new(builder.term(receiver)));
    let mut arguments = builder.list(given);
    let texts = || arguments.iter().filter_map(Term::as_text);
    match (name, receiver.is_some()) {
        ("require" | "require_relative" | "autoload", false) if arguments.last().and_then(Term::as_text).is_some() => {
            let module = texts().next_back().unwrap_or_default().into();
            return builder
                .import(node, "", Import { module, is_other_style: name == "require_relative", ..<_>::default() })
                .form;
        }
        ("include" | "extend" | "prepend", false) if builder.is_in_class() => {
            let mixins = builder.types(inside(given).filter(|mixin| mixin.kind() != "self"));
            mixins.into_iter().for_each(|mixin| builder.inherit(mixin));
            return Form::Nothing;
        }
        ("attr_reader" | "attr_accessor" | "attr_writer", false) => {
            texts().for_each(|attribute| _ = builder.slot(attribute, node.span()));
            return Form::Nothing;
        }
        ("alias_method", false) => {
            return alias(builder, texts().next().unwrap_or_default(), texts().nth(1).unwrap_or_default());
        }
        ("raise" | "fail", false) => {
            let error = match arguments
                .first()
                .and_then(Term::path)
                .filter(|path| path.iter().all(|word| literals::is_capitalised(word)))
            {
                Some(path) => {
                    Form::New(Box::new(Type { span: node.span(), path, arguments: Vec::new() }), arguments.split_off(1))
                }
                None => arguments.into_iter().next().unwrap_or_default().form,
            };
            return Form::Raise(Term::boxed(given.unwrap_or(node).span(), error));
        }
        ("super", false) => return call_super(builder, node, arguments),
        ("is_a?" | "kind_of?" | "instance_of?", true) => {
            return Form::Is(receiver.unwrap_or_default(), builder.boxed_type(given.and_then(Node::first)));
        }
        _ => {}
    }
    arguments.extend(builder.terms(node.fields("block")));
    let head = node.field("method").map_or(node.span(), Node::span);
    let callee = match receiver {
        Some(object) if name == "class" && matches!(object.form, Form::This) => return Form::Name("Self".into()),
        Some(object) => {
            Term::boxed(object.span.to(head), Form::Member(object, if name.is_empty() { "call" } else { name }.into()))
        }
        None if name == "new" => {
            Term::boxed(head, Form::Member(Term::boxed(head, Form::Name("Self".into())), name.into()))
        }
        None => Term::boxed(head, Form::Name(name.into())),
    };
    builder.call(callee, arguments)
}

fn function(builder: &mut Builder, node: Node) -> Form {
    let name = node.field_text("name");
    let scope = builder.function(node, name, |builder, function| {
        function.is_static = node.kind() == "singleton_method";
        function.is_constructor = name == "initialize";
        for declaration in inside(node.field("parameters")) {
            let pattern = target(builder, declaration.field("name").or(Some(declaration)));
            builder.bind(&pattern, declaration.span());
            let (default, is_rest) =
                (*builder.field(declaration, "value"), declaration.text().starts_with(['*', '&', '.']));
            function.parameters.push(Parameter { pattern, declared: None, default, is_rest });
        }
        let block = node.field("body").filter(|_| node.kind() == "lambda").unwrap_or(node);
        let body = builder.block_of(node.span(), block.fields("body"));
        // A block's `return` leaves the method around it, so its last value is left unmarked.
        if name.is_empty() || function.is_constructor { body } else { returning(body) }
    });
    builder.define(scope)
}

fn attempt(builder: &mut Builder, node: Node) -> Form {
    let tried =
        builder.block_of(node.span(), node.children().filter(|part| !matches!(part.kind(), "rescue" | "ensure")));
    let handler = |clause: Node| {
        let name = target(builder, clause.field("variable").and_then(Node::first));
        builder.bind(&name, clause.span());
        let caught = clause
            .field("exceptions")
            .map(|errors| Term::new(errors.span(), Form::Is(Box::new(name), builder.boxed_type(Some(errors)))));
        Case {
            span: clause.span(),
            patterns: Vec::from_iter(caught),
            body: *builder.field(clause, "body"),
            ..Case::default()
        }
    };
    let handlers: Vec<Case> = node.children().filter(|part| part.kind() == "rescue").map(handler).collect();
    match node.child("ensure") {
        None if handlers.is_empty() => tried.form,
        last => Form::Try(Box::new(tried), handlers, Box::new(builder.maybe(last))),
    }
}
