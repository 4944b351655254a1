//! JavaScript's and TypeScript's functions, classes, imports and exports.

use crate::builder::Builder;
use crate::literals;
use crate::syntax::{Class, ClassKind, Form, Import, Owner, Parameter, Term, Type};
use crate::tree::{Node, inside};

pub fn type_parameters(builder: &mut Builder, node: Node) {
    for parameter in inside(node.field("type_parameters")) {
        let bound = builder.type_of(parameter.field("constraint"));
        builder.alias(parameter.field_text("name"), parameter.span(), bound);
    }
}

fn parameter(builder: &mut Builder, node: Node) -> Parameter {
    let written = node.field("pattern").or(node.field("left")).unwrap_or(node);
    let pattern = builder.term(written);
    builder.bind(&pattern, node.span());
    let default = builder.maybe(node.field("value").or(node.field("right")));
    let (is_rest, pattern) = match pattern.form {
        Form::Spread(inner) => (true, *inner),
        _ => (false, pattern),
    };
    Parameter { pattern, declared: builder.type_of(node.field("type")), default, is_rest }
}

pub fn function(builder: &mut Builder, node: Node, name: &str) -> usize {
    let is_member = node.kind().contains("method");
    let declared = inside(node.field("parameters")).chain(node.field("parameter"));
    // TypeScript makes a field of a constructor's parameter that has a modifier.
    for field in declared.clone().filter(|field| field.has("accessibility_modifier") || field.has("readonly")) {
        builder.variable(field.field_text("pattern"), field.span()).declared = builder.type_of(field.field("type"));
    }
    let own = builder.terms(node.fields("decorator"));
    builder.attributes.extend(own);
    builder.function(node, name, |builder, function| {
        type_parameters(builder, node);
        function.has_own_this = node.kind() != "arrow_function";
        function.is_static = node.has("static");
        function.is_property = is_member && (node.has("get") || node.has("set"));
        function.is_constructor = is_member && name == "constructor";
        let declared = declared.filter(|first| first.field_text("pattern") != "this");
        function.parameters = declared.map(|node| parameter(builder, node)).collect();
        function.returns = builder.type_of(node.field("return_type"));
        let body = builder.field(node, "body");
        match node.field("body") {
            Some(value) if value.kind() != "statement_block" && !matches!(body.form, Form::Assign(..)) => {
                Term::new(value.span(), Form::Return(body))
            }
            _ => *body,
        }
    })
}

pub fn class(builder: &mut Builder, node: Node) -> Form {
    let clauses = inside(node.child("class_heritage")).chain(node.child("extends_type_clause"));
    let listed = clauses
        .flat_map(|clause| if clause.kind().ends_with("_clause") { clause.children().collect() } else { vec![clause] });
    let bases = builder.types(listed.filter(|base| base.kind() != "type_arguments"));
    let kind = match node.kind() {
        "interface_declaration" | "type_alias_declaration" => ClassKind::Interface,
        "enum_declaration" => ClassKind::Enum,
        "internal_module" | "module" => ClassKind::Namespace,
        _ => ClassKind::Class,
    };
    let own = builder.terms(node.fields("decorator"));
    builder.attributes.extend(own);
    builder.class(node, node.field_text("name"), Class { kind, bases }, |builder| {
        type_parameters(builder, node);
        let members = inside(node.field("body").or(node.field("value")));
        let member = |member: Node| match (kind, member.kind()) {
            (ClassKind::Enum, _) => {
                builder.enumerator(member, member.field("name").unwrap_or(member).text(), member.field("value"));
                None
            }
            (_, "decorator") => {
                let decorator = builder.term(member);
                builder.attributes.push(decorator);
                None
            }
            // In a class it is one of several overloads, whose one body follows.
            (ClassKind::Class, "method_signature") => None,
            (_, "method_signature") if let Some(first) = overloaded(builder, member.field_text("name")) => {
                builder.file.scopes[first].span.end = member.span().end;
                None
            }
            _ => Some(builder.term(member)),
        };
        Term::new(node.span(), Form::Block(members.filter_map(member).collect()))
    })
}

/// The signature of this name that an interface has just declared.
fn overloaded(builder: &Builder, name: &str) -> Option<usize> {
    let last = builder.file.scopes.last()?;
    (last.name == name && last.parent == Some(builder.scope)).then(|| builder.file.scopes.len() - 1)
}

pub fn field(builder: &mut Builder, node: Node) -> Form {
    builder.attributes.clear();
    let Some(name) = node.field("name").or(node.field("property")) else { return Form::Nothing };
    let value = *builder.field(node, "value");
    if let Form::Definition(scope) = value.form {
        builder.christen(&value, name.text(), node.span());
        if let Owner::Function(function) = &mut builder.file.scopes[scope].owner {
            (function.is_method, function.is_static) = (true, node.has("static"));
        }
        return builder.define(scope);
    }
    let declared = builder.type_of(node.field("type"));
    builder
        .declare(
            node.span(),
            Term::new(name.span(), Form::Name(name.text().into())),
            declared,
            value,
            node.has("readonly"),
        )
        .form
}

pub fn declarator(builder: &mut Builder, node: Node, is_final: bool) -> Term {
    if let Some(imports) = node.field("value").and_then(|value| required(builder, node, value)) {
        return Term::new(node.span(), Form::Block(imports));
    }
    let (pattern, value) = (*builder.field(node, "name"), *builder.field(node, "value"));
    if let (Form::Name(name), Form::Definition(scope)) = (&pattern.form, &value.form) {
        builder.christen(&value, name, node.span());
        builder.variable(name, node.span()).definitions.push(*scope);
        return value;
    }
    if let (Form::Name(name), Form::Map(pairs)) = (&pattern.form, &value.form) {
        for scope in pairs
            .iter()
            .filter_map(|(_, member)| if let Form::Definition(scope) = member.form { Some(scope) } else { None })
        {
            let method = &mut builder.file.scopes[scope].name;
            *method = format!("{name}.{method}").into();
        }
    }
    let declared = builder.type_of(node.field("type"));
    builder.declare(node.span(), pattern, declared, value, is_final)
}

/// The module that `require('module')` or `import('module')` names.
pub fn required_module<'a>(call: Node<'a>) -> Option<&'a str> {
    let argument = call.field("arguments")?.first().filter(|argument| argument.kind() == "string")?;
    matches!(call.field_text("function"), "require" | "import").then(|| literals::unquoted(argument.text()))
}

/// `const { a, b } = require('module')` as the imports that it is.
fn required(builder: &mut Builder, node: Node, value: Node) -> Option<Vec<Term>> {
    let (module, pattern) = (required_module(value)?, node.field("name")?);
    if pattern.kind() == "identifier" {
        return Some(vec![import_of(builder, node, module, pattern.text(), None)]);
    }
    let is_plain = |part: Node| part.field("value").unwrap_or(part).kind().contains("identifier");
    let named = |part: Node| {
        let (name, binding) = (part.field("key").unwrap_or(part), part.field("value").unwrap_or(part));
        import_of(builder, node, module, binding.text(), Some(name.text()))
    };
    (pattern.kind() == "object_pattern" && pattern.children().all(is_plain))
        .then(|| pattern.children().map(named).collect())
}

pub fn import_of(builder: &mut Builder, node: Node, module: &str, binding: &str, member: Option<&str>) -> Term {
    let members = member.into_iter().map(Into::into).collect();
    builder.import(node, binding, Import { module: module.into(), members, ..Import::default() })
}

pub fn import(builder: &mut Builder, node: Node) -> Form {
    let clause = node.child("import_clause").or(node.child("import_require_clause"));
    let module = literals::unquoted(
        node.field("source").or(clause.and_then(|clause| clause.field("source"))).map_or("", Node::text),
    );
    let mut imports = Vec::new();
    for part in inside(clause) {
        match part.kind() {
            "identifier" => {
                let member = node.has("import_clause").then_some("default");
                imports.push(import_of(builder, node, module, part.text(), member));
            }
            "namespace_import" => {
                imports.push(import_of(builder, node, module, part.first().map_or("", Node::text), None))
            }
            "named_imports" => imports.extend(part.children().map(|item| specifier(builder, node, module, item))),
            _ => {}
        }
    }
    if imports.is_empty() {
        imports.push(import_of(builder, node, module, "", None));
    }
    Form::Block(imports)
}

fn specifier(builder: &mut Builder, node: Node, module: &str, item: Node) -> Term {
    let name = item.field_text("name");
    import_of(builder, node, module, item.field("alias").map_or(name, Node::text), Some(name))
}

pub fn export(builder: &mut Builder, node: Node) -> Form {
    let items = inside(node.child("export_clause"));
    if let Some(module) = node.field("source").map(|source| literals::unquoted(source.text())) {
        return match node.child("namespace_export").and_then(Node::first) {
            Some(name) => import_of(builder, node, module, name.text(), None).form,
            None if node.has("*") => {
                builder.import(node, "", Import { module: module.into(), is_glob: true, ..<_>::default() }).form
            }
            None => Form::Block(items.map(|item| specifier(builder, node, module, item)).collect()),
        };
    }
    let renamed = |builder: &mut Builder, name: &str, alias: &str| {
        builder.import(
            node,
            alias,
            Import { module: name.into(), is_other_style: true, is_silent: true, ..<_>::default() },
        )
    };
    builder.attributes = builder.terms(node.fields("decorator"));
    let Some(value) = node.field("declaration").or(node.field("value")).or(node.first().filter(|_| node.has("=")))
    else {
        let aliased =
            items.filter_map(|item| Some(renamed(builder, item.field_text("name"), item.field("alias")?.text())));
        return Form::Block(aliased.collect());
    };
    let alias = if node.has("=") { super::EXPORTS } else { "default" };
    match builder.term(value) {
        exported if !node.has("default") && !node.has("=") => exported.form,
        Term { form: Form::Name(name), .. } => renamed(builder, &name, alias).form,
        exported @ Term { form: Form::Definition(scope), .. } => {
            builder.christen(&exported, "default", node.span());
            builder.variable(alias, node.span()).definitions.push(scope);
            exported.form
        }
        exported => {
            builder.declare(node.span(), Term::new(node.span(), Form::Name(alias.into())), None, exported, false).form
        }
    }
}

pub fn assignment(builder: &mut Builder, node: Node) -> Form {
    let target = builder.field(node, "left");
    let path = target.path().unwrap_or_default();
    let words: Vec<&str> = path.iter().map(|word| word.as_str()).collect();
    let is_function = |value: &Node| value.kind().contains("function");
    match (words.as_slice(), node.field("right")) {
        ([class @ .., "prototype", name], Some(value)) if is_function(&value) => {
            return builder.extension(node, &class.join("."), |builder| {
                let scope = function(builder, value, name);
                builder.file.scopes[scope].span = node.span();
                builder.define(scope)
            });
        }
        ([class @ .., "prototype"], Some(value)) if value.kind() == "object" => {
            return builder.extension(node, &class.join("."), |builder| {
                let methods = value.children().filter_map(|member| {
                    let definition =
                        Some(member.field("value").unwrap_or(member)).filter(|body| body.field("body").is_some())?;
                    let scope = function(builder, definition, member.field("key").or(member.field("name"))?.text());
                    Some(Term::new(member.span(), builder.define(scope)))
                });
                Form::Block(methods.collect())
            });
        }
        ([class @ .., "prototype"], Some(value)) => {
            let base = value.field("constructor").or_else(|| value.field("arguments")?.first()?.field("object"));
            let base = builder.type_of(base);
            return builder.extension(node, &class.join("."), |builder| {
                base.into_iter().for_each(|base| builder.inherit(base));
                Form::Nothing
            });
        }
        _ => {}
    }
    let value = builder.field(node, "right");
    let exported = match words.as_slice() {
        ["module", "exports"] => Some(super::EXPORTS),
        ["module", "exports", name] | ["exports", name] => Some(*name),
        _ => None,
    };
    let name = match exported {
        Some(super::EXPORTS) => "default".to_owned(),
        Some(name) => name.to_owned(),
        None if words.is_empty() => target.last_name().to_owned(),
        None => words.join("."),
    };
    builder.christen(&value, &name, node.span());
    let Some(exported) = exported else { return builder.assign(target, "=", value) };
    let scope = std::mem::replace(&mut builder.scope, 0);
    builder.variable(exported, node.span()).is_shared = true;
    builder.scope = scope;
    Form::Assign(Term::boxed(target.span, Form::Name(exported.into())), None, value)
}

pub fn translate_type(builder: &mut Builder, node: Node) -> Type {
    match node.kind() {
        "type_identifier" | "nested_type_identifier" | "predefined_type" | "identifier" | "member_expression" => {
            builder.generic(node.text(), inside(None))
        }
        "this_type" => builder.generic("Self", inside(None)),
        "generic_type" => builder.generic(node.field_text("name"), inside(node.field("type_arguments"))),
        "array_type" => builder.generic(Type::LIST, node.children()),
        "tuple_type" => builder.generic(Type::TUPLE, node.children()),
        "function_type" | "constructor_type" => {
            let parameters = inside(node.field("parameters")).filter(|first| first.field_text("pattern") != "this");
            let types = parameters.map(|parameter| parameter.field("type")).chain([node.field("return_type")]);
            Type::new(
                node.span(),
                Type::FUNCTION,
                types.map(|part| builder.type_of(part).unwrap_or_default()).collect(),
            )
        }
        "call_expression" => builder.generic("dynamic base", inside(None)),
        "object_type" | "conditional_type" | "literal_type" | "lookup_type" | "index_type_query" => Type::default(),
        "type_predicate" | "asserts" => builder.generic("boolean", inside(None)),
        _ => builder.generic("", node.children()),
    }
}
