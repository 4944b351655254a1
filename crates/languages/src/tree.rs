//! A tree-sitter tree, copied into one array so that walking it costs no call into C.

use std::sync::OnceLock;

use super::syntax::Span;

/// A tree-sitter grammar, with the names of its kinds and fields.
pub struct Grammar {
    load: fn() -> tree_sitter::Language,
    names: OnceLock<(Vec<String>, Vec<String>)>,
}

struct Entry<'a> {
    kind: &'a str,
    field: u16,
    is_named: bool,
    span: Span,
    /// The index just past its last descendant.
    after: u32,
}

pub struct Tree<'a> {
    text: &'a str,
    fields: &'a [String],
    entries: Vec<Entry<'a>>,
    pub comments: Vec<Span>,
    pub errors: Vec<Span>,
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    tree: &'a Tree<'a>,
    index: u32,
}

impl Grammar {
    pub const fn new(load: fn() -> tree_sitter::Language) -> Self {
        Self { load, names: OnceLock::new() }
    }

    pub fn parse(&self, bytes: &[u8]) -> Option<tree_sitter::Tree> {
        let mut parser = tree_sitter::Parser::new();
        parser.set_language(&(self.load)()).ok()?;
        parser.parse(bytes, None)
    }

    /// `text` has the same length as the bytes that were parsed.
    pub fn flatten<'a>(&'a self, parsed: &tree_sitter::Tree, text: &'a str) -> Tree<'a> {
        let (kinds, fields) = self.names.get_or_init(|| {
            let language = (self.load)();
            let kinds = (0..language.node_kind_count() as u16).map(|id| language.node_kind_for_id(id));
            let fields = (0..=language.field_count() as u16).map(|id| language.field_name_for_id(id));
            let owned = |name: Option<&str>| name.unwrap_or_default().to_owned();
            (kinds.map(owned).collect(), fields.map(owned).collect())
        });
        let entries = Vec::with_capacity(text.len() / 5);
        let mut tree = Tree { text, fields, entries, comments: Vec::new(), errors: Vec::new() };
        let (mut cursor, mut open, has_errors) = (parsed.walk(), Vec::new(), parsed.root_node().has_error());
        loop {
            let node = cursor.node();
            let kind = kinds.get(usize::from(node.kind_id())).map_or("ERROR", String::as_str);
            let span = Span { start: node.start_byte() as u32, end: node.end_byte() as u32 };
            if has_errors && (node.is_error() || node.is_missing()) {
                tree.errors.push(span);
            }
            if kind.ends_with("comment") {
                tree.comments.push(span);
            } else {
                let (field, index) = (cursor.field_id().map_or(0, u16::from), tree.entries.len());
                tree.entries.push(Entry { kind, field, is_named: node.is_named(), span, after: index as u32 + 1 });
                if cursor.goto_first_child() {
                    open.push(index);
                    continue;
                }
            }
            while !cursor.goto_next_sibling() {
                let Some(parent) = open.pop() else { return tree };
                cursor.goto_parent();
                tree.entries[parent].after = tree.entries.len() as u32;
            }
        }
    }
}

impl<'a> Tree<'a> {
    pub fn root(&'a self) -> Node<'a> {
        Node { tree: self, index: 0 }
    }
}

impl<'a> Node<'a> {
    fn entry(self) -> &'a Entry<'a> {
        &self.tree.entries[self.index as usize]
    }

    pub fn kind(self) -> &'a str {
        self.entry().kind
    }

    pub fn span(self) -> Span {
        self.entry().span
    }

    pub fn text(self) -> &'a str {
        self.span().of(self.tree.text)
    }

    /// The field of its parent that it fills, or nothing.
    pub fn role(self) -> &'a str {
        &self.tree.fields[usize::from(self.entry().field)]
    }

    /// Its children, keywords and punctuation included.
    pub fn tokens(self) -> impl Iterator<Item = Self> + Clone {
        let within = move |index: u32| (index < self.entry().after).then_some(Self { index, ..self });
        std::iter::successors(within(self.index + 1), move |child| within(child.entry().after))
    }

    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        self.tokens().filter(|child| child.entry().is_named)
    }

    /// Its named descendants, in the order of the text.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index + 1..self.entry().after)
            .map(move |index| Self { index, ..self })
            .filter(|node| node.entry().is_named)
    }

    pub fn first(self) -> Option<Self> {
        self.children().next()
    }

    pub fn fields(self, field: &'static str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.role() == field)
    }

    pub fn field(self, field: &str) -> Option<Self> {
        self.tokens().find(|child| child.role() == field)
    }

    pub fn field_text(self, field: &str) -> &'a str {
        self.field(field).map_or("", Self::text)
    }

    pub fn child(self, kind: &str) -> Option<Self> {
        self.tokens().find(|child| child.kind() == kind)
    }

    pub fn has(self, kind: &str) -> bool {
        self.child(kind).is_some()
    }
}

/// The children of a node that may be absent.
pub fn inside(node: Option<Node<'_>>) -> impl Iterator<Item = Node<'_>> + Clone {
    node.into_iter().flat_map(Node::children)
}
