//! What starts a function from outside: `main`, HTTP routes and command handlers.

use shallflow_model::{EntryKind, Language};

use super::dialects::lists;
use super::syntax::{File, Form, Scope, Term, Trigger};

const METHODS: &str = "get post put patch delete head options";
/// Calls and decorators that take a path, and say nothing of the method by their name.
const ROUTERS: &str = "route api_route add_url_rule add_route add_api_route handle handlefunc all any path re_path url \
    websocket createcontext requestmapping";

/// `GET` for `get`, `GetMapping` and the like, and nothing for a router that takes any method.
fn method_of(name: &str) -> Option<String> {
    let name = name.to_ascii_lowercase();
    let verb = name.strip_suffix("mapping").unwrap_or(&name);
    if lists(METHODS, verb) { Some(verb.to_ascii_uppercase()) } else { lists(ROUTERS, &name).then(String::new) }
}

fn route(method: &str, path: &str) -> Trigger {
    let method = if path.contains(' ') {
        ""
    } else if method.is_empty() {
        "ANY"
    } else {
        method
    };
    let slash = if path.starts_with(['/', '^']) || path.contains(' ') { "" } else { "/" };
    Trigger { kind: EntryKind::Route, label: format!("{method} {slash}{path}").trim().to_owned() }
}

fn command(name: &str) -> Trigger {
    Trigger {
        kind: EntryKind::Command,
        label: format!("command {}", name.split_whitespace().next().unwrap_or_default()).trim().to_owned(),
    }
}

fn mark(file: &mut File, handler: &mut Term, trigger: Trigger) {
    if let Form::Definition(scope) = handler.form {
        let scope = &mut file.scopes[scope];
        if scope.name.is_empty() {
            scope.name = if trigger.label.contains(' ') { trigger.label.as_str().into() } else { "the command".into() };
        }
    }
    let inner = std::mem::take(handler);
    *handler = Term::new(inner.span, Form::Handler(Box::new(trigger), Box::new(inner)));
}

/// The text given to the nearest call named `name` earlier in a chain.
fn earlier_text<'a>(callee: &'a Term, name: &str) -> Option<&'a str> {
    match &callee.form {
        Form::Member(base, _) => earlier_text(base, name),
        Form::Call(inner, arguments) if inner.last_name() == name => arguments.first()?.as_text(),
        Form::Call(inner, _) => earlier_text(inner, name),
        _ => None,
    }
}

/// Marks the argument of a call that registers a handler.
pub fn mark_handlers(file: &mut File, callee: &Term, arguments: &mut [Term]) {
    let name = callee.last_name();
    let first = arguments.first().and_then(Term::as_text).map(str::to_owned);
    let is_handler = |argument: &&mut Term| match &argument.form {
        Form::Named(key, _) => matches!(key.as_str(), "func" | "handler" | "view_func" | "endpoint"),
        form => matches!(form, Form::Definition(_) | Form::Name(_) | Form::Member(..) | Form::Call(..)),
    };
    let Some(mut handler) = arguments.iter_mut().rev().find(is_handler) else { return };
    let trigger = match (name, &first) {
        ("action", _) => earlier_text(callee, "command").or(earlier_text(callee, "name")).map(command),
        ("set_defaults", _) => matches!(handler.form, Form::Named(..)).then(|| command("")),
        ("command" | "task", Some(name)) => matches!(handler.form, Form::Definition(_)).then(|| command(name)),
        // Django's paths have no slash in front.
        (_, Some(path))
            if path.contains('/') && (path.starts_with(['/', '^']) || path.contains(" /") || name == "path") =>
        {
            method_of(name).map(|method| route(&method, path))
        }
        (_, None) if matches!(callee.form, Form::Member(..)) && name.len() <= 7 => {
            earlier_text(callee, "route").and_then(|path| Some(route(&method_of(name)?, path)))
        }
        _ => None,
    };
    let Some(trigger) = trigger else { return };
    if let Term { form: Form::Named(..), .. } = handler {
        let Form::Named(_, value) = &mut handler.form else { return };
        handler = value;
    }
    mark_wrapped(file, handler, trigger, first.as_deref().unwrap_or_default());
}

/// Looks through `get(show).post(create)` and `auth(handler)` to the functions inside.
fn mark_wrapped(file: &mut File, handler: &mut Term, trigger: Trigger, path: &str) {
    let Form::Call(wrapper, inner) = &mut handler.form else { return mark(file, handler, trigger) };
    let own = method_of(wrapper.last_name()).map_or(trigger.clone(), |method| route(&method, path));
    if let Some(last) = inner.last_mut() {
        mark_wrapped(file, last, own, path);
    }
    if let Form::Member(earlier, _) = &mut wrapper.form
        && matches!(earlier.form, Form::Call(..))
    {
        mark_wrapped(file, earlier, trigger, path);
    }
}

/// Marks the handler in a literal such as `cobra.Command{Use: "add", Run: add}`.
pub fn mark_command(file: &mut File, class: &str, fields: &mut [Term]) {
    if !matches!(class, "Command" | "App") {
        return;
    }
    let name = fields.iter().find_map(|field| match &field.form {
        Form::Named(key, value) if key == "Use" || key == "Name" => value.as_text(),
        _ => None,
    });
    let trigger = command(name.unwrap_or_default());
    for field in fields {
        if let Form::Named(key, handler) = &mut field.form
            && matches!(key.as_str(), "Run" | "RunE" | "Action")
        {
            mark(file, handler, trigger.clone());
        }
    }
}

fn arguments_of(attribute: &Term) -> &[Term] {
    match &attribute.form {
        Form::Call(_, arguments) => arguments,
        _ => &[],
    }
}

/// The path or name that a decorator is given.
fn text_of(attribute: &Term) -> Option<&str> {
    arguments_of(attribute).iter().find_map(|argument| match &argument.form {
        Form::Named(key, value) if matches!(key.as_str(), "value" | "path" | "rule" | "name") => value.as_text(),
        Form::List(paths) => paths.first()?.as_text(),
        _ => argument.as_text(),
    })
}

fn decorated_route(function: &Scope, class: Option<&Scope>) -> Option<Trigger> {
    let routes =
        || function.attributes.iter().filter_map(|attribute| Some((attribute, method_of(attribute.last_name())?)));
    let path = routes().find_map(|(attribute, _)| text_of(attribute));
    let (attribute, mut method) = routes().max_by_key(|(_, method)| method.len())?;
    // `@patch("module.name")` is a mock, and `@cache.get("key")` is no route either.
    if !attribute.last_name().starts_with(char::is_uppercase) && !path?.starts_with('/') && path != Some("") {
        return None;
    }
    for argument in arguments_of(attribute) {
        if let Form::Named(key, value) = &argument.form
            && key.starts_with("method")
        {
            let mut methods = Vec::new();
            value.visit(&mut |part| methods.extend(method_of(part.as_text().unwrap_or(part.last_name()))));
            method = methods.join("|");
        }
    }
    let marks = class.into_iter().flat_map(|class| &class.attributes);
    let prefix = marks.filter(|mark| lists("RequestMapping Path Controller", mark.last_name())).find_map(text_of);
    let parts = [prefix, path].map(|part| part.unwrap_or_default().trim_matches('/'));
    Some(route(&method, parts.join("/").trim_matches('/')))
}

/// What a function's own definition says of how it is started.
pub fn of_function(file: &File, scope: usize) -> Option<Trigger> {
    let own = &file.scopes[scope];
    let function = own.function()?;
    let parent = own.parent.map(|parent| &file.scopes[parent]);
    let class = parent.filter(|_| function.is_method);
    let inherits = |ending: &str| {
        let bases = class.and_then(Scope::class).into_iter().flat_map(|class| &class.bases);
        bases.into_iter().any(|base| base.path.iter().any(|word| word.ends_with(ending)))
    };
    let class_name = class.map_or("", Scope::short_name);
    let name = own.name.as_str();
    let marked = own
        .attributes
        .iter()
        .find(|mark| lists("command Command group task shared_task ShellMethod", mark.last_name()));
    match () {
        () if name == "main" && (own.parent == Some(0) || function.is_static) => Some(Trigger::main()),
        () if marked.is_some() => Some(command(marked.and_then(text_of).unwrap_or(name))),
        () if !own.attributes.is_empty() && decorated_route(own, class).is_some() => decorated_route(own, class),
        () if class.is_none() || function.is_constructor => None,
        () if inherits("Controller") && file.dialect.language == Language::Ruby && is_public(file, own, class?) => {
            Some(Trigger { kind: EntryKind::Route, label: format!("{class_name}#{name}") })
        }
        () if inherits("Thor") && is_public(file, own, class?) => Some(command(name)),
        () if inherits("BaseCommand") && name == "handle" => {
            Some(command(shallflow_source::file_name(&file.path).split('.').next()?))
        }
        () if matches!(name, "call" | "run") && class?.attributes.iter().any(|mark| mark.last_name() == "Command") => {
            Some(command(class?.attributes.iter().find_map(text_of).unwrap_or(class_name)))
        }
        () if ["View", "Resource", "Handler", "Servlet"].into_iter().any(inherits) => {
            let method =
                method_of(name.trim_start_matches("do").trim_start_matches('_')).filter(|method| !method.is_empty())?;
            Some(Trigger { kind: EntryKind::Route, label: format!("{method} {class_name}") })
        }
        () => None,
    }
}

/// Whether a Ruby method stands before its class's `private`.
fn is_public(file: &File, method: &Scope, class: &Scope) -> bool {
    let before = super::syntax::Span { start: class.span.start, end: method.span.start }.of(&file.text);
    !before.lines().any(|line| matches!(line.trim(), "private" | "protected"))
}

/// Whether a file's top level is a program: it starts with `#!`, or tests whether it was run.
pub fn is_script(file: &File) -> bool {
    let is_guard = |line: &str| line.starts_with("if") && is_main_guard(line);
    !file.dialect.is_typed
        && (file.text.starts_with("#!") || file.path.ends_with("__main__.py") || file.text.lines().any(is_guard))
}

pub fn is_main_guard(condition: &str) -> bool {
    let tests = ["__name__ ==", "== __name__", "require.main ===", "__FILE__ ==", "== __FILE__", "import.meta.main"];
    tests.iter().any(|test| condition.contains(test))
}
