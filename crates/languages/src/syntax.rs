//! The one syntax into which every language is translated. Linking and facts see nothing else.

use compact_str::CompactString;
use rustc_hash::{FxHashMap, FxHashSet};
use shallflow_model::{EntryKind, Gap, Literal, Operator, Relation, Text};

use super::dialects::Dialect;

pub type Word = CompactString;

/// The hash of a word.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(pub u64);

impl Symbol {
    pub const fn of(word: &str) -> Self {
        let (bytes, mut hash, mut index) = (word.as_bytes(), 0xcbf2_9ce4_8422_2325_u64, 0);
        while index < bytes.len() {
            hash = (hash ^ bytes[index] as u64).wrapping_mul(0x0100_0000_01b3);
            index += 1;
        }
        Self(hash)
    }
}

/// Bytes of a file.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn of(self, text: &str) -> &str {
        text.get(self.start as usize..self.end as usize).unwrap_or_default()
    }

    pub fn to(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }
}

/// An expression, a statement or a pattern: in Rust and Ruby they are one thing.
#[derive(Debug, Clone, Default)]
pub struct Term {
    pub span: Span,
    pub form: Form,
}

#[derive(Debug, Clone, Default)]
pub enum Form {
    #[default]
    Nothing,
    Literal(Literal),
    Template(Vec<Term>),
    Name(Word),
    This,
    Super,
    Member(Box<Term>, Word),
    Index(Box<Term>, Box<Term>),
    /// A collection, and the range that is taken from it.
    Slice(Box<Term>, Box<Term>),
    /// From, to, and whether the end is included.
    Range(Box<Term>, Box<Term>, bool),
    Call(Box<Term>, Vec<Term>),
    /// A constructor's call, or a literal of a struct.
    New(Box<Type>, Vec<Term>),
    /// A keyword argument, or a field of a literal or a pattern.
    Named(Word, Box<Term>),
    Spread(Box<Term>),
    List(Vec<Term>),
    Map(Vec<(Term, Term)>),
    Binary(Binary, Box<Term>, Box<Term>),
    Not(Box<Term>),
    Cast(Box<Type>, Box<Term>),
    /// Whether a value has a type. As a pattern, the term is what it binds.
    Is(Box<Term>, Box<Type>),
    /// Whether a value matches a pattern.
    Matches(Box<Term>, Box<Term>),
    /// The content of an option or a result.
    Unwrap(Box<Term>),
    /// The function or class that has this scope.
    Definition(usize),
    /// A decorator, and what it wraps.
    Decorate(Box<Term>, Box<Term>),
    Import(usize),
    /// A function that is handed to a router or a command line.
    Handler(Box<Trigger>, Box<Term>),
    Assign(Box<Term>, Option<Binary>, Box<Term>),
    /// A pattern, its type and its value.
    Declare(Box<Term>, Option<Box<Type>>, Box<Term>),
    Block(Vec<Term>),
    If(Vec<Arm>),
    Switch(Box<Term>, Vec<Case>),
    /// The condition, the body and the step. The flag is set when the body runs before the first test.
    While(Box<[Term; 3]>, bool),
    /// The pattern, the collection and the body.
    Each(Box<[Term; 3]>),
    /// The body, the handlers, and what follows in any case.
    Try(Box<Term>, Vec<Case>, Box<Term>),
    Labelled(Word, Box<Term>),
    Return(Box<Term>),
    Yield(Box<Term>),
    Raise(Box<Term>),
    Break(Word),
    Continue(Word),
    GoTo(Word),
    /// Anything else, with the terms inside it.
    Other(Vec<Term>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Binary {
    Arithmetic(Operator),
    WholeDivision,
    Compare(Relation),
    And,
    Or,
    /// The first value, or the second when the first is null.
    Fallback,
    In,
    Bits(&'static str),
}

/// A branch of an `if`. An `else` has no condition.
#[derive(Debug, Clone)]
pub struct Arm {
    pub keyword: &'static str,
    pub condition: Term,
    pub body: Term,
}

/// A case of a `switch`, or a handler of errors. The default has no pattern.
#[derive(Debug, Clone, Default)]
pub struct Case {
    pub span: Span,
    pub patterns: Vec<Term>,
    pub guard: Term,
    pub body: Term,
    /// Control runs on into the next case unless it jumps.
    pub falls: bool,
}

/// With no path it is any of its arguments: a union, or nothing known.
#[derive(Debug, Clone, Default)]
pub struct Type {
    pub span: Span,
    pub path: Vec<Word>,
    pub arguments: Vec<Type>,
}

/// What makes a function an entry point.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Trigger {
    pub kind: EntryKind,
    pub label: String,
}

#[derive(Debug, Default)]
pub struct Parameter {
    pub pattern: Term,
    pub declared: Option<Type>,
    pub default: Term,
    pub is_rest: bool,
}

#[derive(Debug, Default)]
pub struct Function {
    pub parameters: Vec<Parameter>,
    pub returns: Option<Type>,
    pub is_method: bool,
    pub is_static: bool,
    pub is_constructor: bool,
    /// Reading or setting the member of this name calls it.
    pub is_property: bool,
    /// It has no body.
    pub is_abstract: bool,
    /// A macro: its calls belong to whoever uses it.
    pub is_inlined: bool,
    /// `this` means whatever it is attached to, not what it means outside.
    pub has_own_this: bool,
    /// The parameter that it returns as it came.
    pub returns_parameter: Option<usize>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum ClassKind {
    #[default]
    Class,
    Enum,
    Interface,
    /// An interface that any type with its methods satisfies.
    Structural,
    /// Adds members to the class that its name refers to: an `impl`, a receiver, a prototype.
    Extension,
    Namespace,
}

#[derive(Debug, Default)]
pub struct Class {
    pub kind: ClassKind,
    pub bases: Vec<Type>,
}

#[derive(Debug, Default)]
pub enum Owner {
    #[default]
    Module,
    Class(Class),
    Function(Function),
}

/// A file, a class or a function.
#[derive(Debug, Default)]
pub struct Scope {
    /// Empty for a callback, which counts as part of the function around it. It may have dots.
    pub name: Word,
    pub span: Span,
    pub parent: Option<usize>,
    pub owner: Owner,
    /// Decorators and annotations.
    pub attributes: Vec<Term>,
    pub documentation: Option<Text>,
    pub body: Term,
    pub names: FxHashMap<Symbol, usize>,
    /// The imports that bring in all of a module's names.
    pub globs: Vec<usize>,
    /// It may have names that cannot be seen, as a macro makes them.
    pub is_open: bool,
}

#[derive(Debug, Default)]
pub struct Variable {
    pub name: Word,
    pub scope: usize,
    pub span: Span,
    /// The functions and classes of this name.
    pub definitions: Vec<usize>,
    pub declared: Option<Type>,
    /// The name stands for the type in `declared`.
    pub is_alias: bool,
    pub is_imported: bool,
    /// Other files of its package cannot see it.
    pub is_private: bool,
    /// A function inside its scope assigns to it.
    pub is_shared: bool,
    pub is_constant: bool,
    pub literal: Option<Literal>,
    /// The members of a constant list or set of literals.
    pub choices: Vec<Literal>,
}

#[derive(Debug, Default)]
pub struct Import {
    pub span: Span,
    pub scope: usize,
    /// As the language spells it.
    pub module: Word,
    /// The names to follow from the module.
    pub members: Vec<Word>,
    pub binding: Option<usize>,
    pub is_glob: bool,
    /// The other way to look for a module: `<header>`, `require_relative`, `mod`, or a local name.
    pub is_other_style: bool,
    /// It only binds a name: another import of the same statement makes the edge.
    pub is_silent: bool,
}

pub struct File {
    pub path: Text,
    pub text: Text,
    pub dialect: &'static Dialect,
    /// The file's own comes first, and each comes after its parent.
    pub scopes: Vec<Scope>,
    pub variables: Vec<Variable>,
    pub imports: Vec<Import>,
    /// Files with the same package see each other's names.
    pub package: Option<Word>,
    /// The names and members that are assigned to after their declaration.
    pub reassigned: FxHashSet<Symbol>,
    pub line_starts: Vec<u32>,
    pub gaps: Vec<Gap>,
    /// The errors of syntax, in the order of the text.
    pub errors: Vec<Span>,
}

impl Term {
    pub fn new(span: Span, form: Form) -> Self {
        Self { span, form }
    }

    pub fn boxed(span: Span, form: Form) -> Box<Self> {
        Box::new(Self { span, form })
    }

    pub fn is_nothing(&self) -> bool {
        matches!(self.form, Form::Nothing)
    }

    /// The last word of a name, a member or a call.
    pub fn last_name(&self) -> &str {
        match &self.form {
            Form::Name(name) | Form::Member(_, name) => name,
            Form::Call(callee, _) => callee.last_name(),
            Form::New(class, _) => class.name(),
            _ => "",
        }
    }

    /// The words of `a.b.c`, when it is no more than that.
    pub fn path(&self) -> Option<Vec<Word>> {
        match &self.form {
            Form::Name(name) => Some(vec![name.clone()]),
            Form::Member(base, name) => Some([base.path()?, vec![name.clone()]].concat()),
            _ => None,
        }
    }

    pub fn as_text(&self) -> Option<&str> {
        match &self.form {
            Form::Literal(Literal::Text(text)) => Some(text),
            _ => None,
        }
    }

    /// Calls `visit` on each term directly inside this one. The bodies of definitions are not inside it.
    pub fn each_part<'a>(&'a self, visit: &mut impl FnMut(&'a Term)) {
        let cases =
            |cases: &'a [Case]| cases.iter().flat_map(|case| case.patterns.iter().chain([&case.guard, &case.body]));
        match &self.form {
            Form::Nothing | Form::Literal(_) | Form::Name(_) | Form::This | Form::Super => {}
            Form::Definition(_) | Form::Import(_) | Form::Break(_) | Form::Continue(_) | Form::GoTo(_) => {}
            Form::Template(parts)
            | Form::New(_, parts)
            | Form::List(parts)
            | Form::Block(parts)
            | Form::Other(parts) => {
                parts.iter().for_each(visit);
            }
            Form::Member(part, _) | Form::Named(_, part) | Form::Spread(part) | Form::Not(part) => visit(part),
            Form::Cast(_, part) | Form::Is(part, _) | Form::Unwrap(part) | Form::Handler(_, part) => visit(part),
            Form::Labelled(_, part) | Form::Return(part) | Form::Yield(part) | Form::Raise(part) => visit(part),
            Form::Index(left, right)
            | Form::Slice(left, right)
            | Form::Range(left, right, _)
            | Form::Binary(_, left, right)
            | Form::Matches(left, right)
            | Form::Decorate(left, right)
            | Form::Assign(left, _, right)
            | Form::Declare(left, _, right) => [&**left, right].into_iter().for_each(visit),
            Form::Call(callee, arguments) => std::iter::once(&**callee).chain(arguments).for_each(visit),
            Form::Map(pairs) => pairs.iter().flat_map(|(key, value)| [key, value]).for_each(visit),
            Form::If(arms) => arms.iter().flat_map(|arm| [&arm.condition, &arm.body]).for_each(visit),
            Form::Switch(subject, all) => std::iter::once(&**subject).chain(cases(all)).for_each(visit),
            Form::While(parts, _) | Form::Each(parts) => parts.iter().for_each(visit),
            Form::Try(body, all, last) => std::iter::once(&**body).chain(cases(all)).chain([&**last]).for_each(visit),
        }
    }

    /// Calls `visit` on this term and on every term inside it.
    pub fn visit<'a>(&'a self, visit: &mut dyn FnMut(&'a Term)) {
        visit(self);
        self.each_part(&mut |part| part.visit(visit));
    }
}

impl Trigger {
    pub fn main() -> Self {
        Self { kind: EntryKind::Main, label: String::new() }
    }
}

impl Type {
    pub const LIST: &str = "[]";
    pub const TUPLE: &str = "()";
    /// Its arguments are the types of its parameters, where they are known, and last that of its result.
    pub const FUNCTION: &str = "=>";

    pub fn new(span: Span, name: &str, arguments: Vec<Type>) -> Self {
        let path = name.split(['.', ':']).map(str::trim).filter(|part| !part.is_empty()).map(Word::new).collect();
        Self { span, path, arguments }
    }

    pub fn name(&self) -> &str {
        self.path.last().map_or("", |name| name)
    }
}

impl Scope {
    pub fn function(&self) -> Option<&Function> {
        match &self.owner {
            Owner::Function(function) => Some(function),
            _ => None,
        }
    }

    pub fn class(&self) -> Option<&Class> {
        match &self.owner {
            Owner::Class(class) => Some(class),
            _ => None,
        }
    }

    pub fn is_class_of(&self, kind: ClassKind) -> bool {
        self.class().is_some_and(|class| class.kind == kind)
    }

    /// Whether it is a node of the graph.
    pub fn is_node(&self) -> bool {
        match &self.owner {
            Owner::Module => true,
            Owner::Class(class) => {
                !self.name.is_empty() && !matches!(class.kind, ClassKind::Extension | ClassKind::Namespace)
            }
            Owner::Function(function) => !self.name.is_empty() && !function.is_inlined,
        }
    }

    /// Its name without the class or object that it was attached to.
    pub fn short_name(&self) -> &str {
        if self.name.contains(' ') { &self.name } else { self.name.rsplit('.').next().unwrap_or_default() }
    }
}

impl File {
    /// Counted from 1.
    pub fn line(&self, offset: u32) -> u32 {
        self.line_starts.partition_point(|start| *start <= offset).max(1) as u32
    }

    pub fn lines(&self, span: Span) -> (u32, u32) {
        (self.line(span.start), self.line(span.end.saturating_sub(1).max(span.start)))
    }

    pub fn column(&self, offset: u32) -> u32 {
        offset - self.line_starts[self.line(offset) as usize - 1]
    }

    pub fn line_text(&self, line: u32) -> &str {
        let end = self.line_starts.get(line as usize).map_or(self.text.len() as u32, |next| *next);
        Span { start: self.line_starts[line as usize - 1], end }.of(&self.text)
    }

    /// A scope, and then those around it.
    pub fn around(&self, scope: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(scope), |scope| self.scopes[*scope].parent)
    }

    /// The node of the graph that a scope is, or is part of.
    pub fn node_of(&self, scope: usize) -> usize {
        self.around(scope).find(|scope| self.scopes[*scope].is_node()).unwrap_or(0)
    }
}

/// The variable of a module that is the whole of what it exports, as CommonJS has it.
pub const EXPORTS: &str = "module.exports";
