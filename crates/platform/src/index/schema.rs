//! The labels, relationships, constraints and indexes of the code index, with their queries.

pub const STATEMENTS: [&str; 16] = [
    "CREATE CONSTRAINT IF NOT EXISTS FOR (n:File) REQUIRE n.id IS UNIQUE",
    "CREATE CONSTRAINT IF NOT EXISTS FOR (n:Class) REQUIRE n.id IS UNIQUE",
    "CREATE CONSTRAINT IF NOT EXISTS FOR (n:Function) REQUIRE n.id IS UNIQUE",
    "CREATE CONSTRAINT IF NOT EXISTS FOR (n:CallSite) REQUIRE n.id IS UNIQUE",
    "CREATE CONSTRAINT IF NOT EXISTS FOR (n:ImportSite) REQUIRE n.id IS UNIQUE",
    "CREATE CONSTRAINT IF NOT EXISTS FOR (n:Import) REQUIRE n.id IS UNIQUE",
    "CREATE INDEX IF NOT EXISTS FOR (n:File) ON (n.path)",
    "CREATE INDEX IF NOT EXISTS FOR (n:File) ON (n.repository)",
    "CREATE INDEX IF NOT EXISTS FOR (n:Class) ON (n.name)",
    "CREATE INDEX IF NOT EXISTS FOR (n:Function) ON (n.name)",
    "CREATE INDEX IF NOT EXISTS FOR (n:Function) ON (n.name, n.file_id)",
    "CREATE INDEX IF NOT EXISTS FOR (n:Function) ON (n.name, n.class_id)",
    "CREATE INDEX IF NOT EXISTS FOR (n:Class) ON (n.name, n.file_id)",
    "CREATE INDEX IF NOT EXISTS FOR (n:CallSite) ON (n.call_name, n.call_module)",
    "CREATE INDEX IF NOT EXISTS FOR (n:ImportSite) ON (n.import_name, n.module_name)",
    "CALL db.awaitIndexes()",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Label {
    File,
    Class,
    Function,
    CallSite,
    ImportSite,
    Import,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Relation {
    Contains,
    InheritsFrom,
    Imports,
    Calls,
    ResolvesTo,
}

pub struct Queries {
    /// Returns `key` and `properties`, without the times, of all that belongs to the repository `$prefix`.
    pub read: &'static str,
    pub write: &'static str,
    pub remove: &'static str,
}

macro_rules! nodes {
    ($label:literal) => {
        Queries {
            read: concat!(
                "MATCH (node:", $label, ") WHERE node.id STARTS WITH $prefix
                 RETURN [node.id] AS key, node {.*, id: null, created_at: null, last_updated: null} AS properties"
            ),
            write: concat!(
                "UNWIND $rows AS row MERGE (node:", $label, " {id: row.key[0]})
                 WITH node, row, coalesce(node.created_at, datetime()) AS created_at
                 SET node = row.properties, node.id = row.key[0], node.created_at = created_at, node.last_updated = datetime()"
            ),
            remove: concat!("UNWIND $rows AS key MATCH (node:", $label, " {id: key[0]}) DETACH DELETE node"),
        }
    };
}

macro_rules! relationships {
    ($source:literal, $type:literal, $target:literal $(, $stamp:literal)?) => {
        Queries {
            read: concat!(
                "MATCH (source:", $source, ")-[edge:", $type, "]->(target:", $target, ")
                 WHERE source.id STARTS WITH $prefix AND target.id STARTS WITH $prefix
                 RETURN [source.id, target.id] AS key, edge {.*, timestamp: null} AS properties"
            ),
            write: concat!(
                "UNWIND $rows AS row MATCH (source:", $source, " {id: row.key[0]}) MATCH (target:", $target, " {id: row.key[1]})
                 MERGE (source)-[edge:", $type, "]->(target) SET edge = row.properties", $($stamp)?
            ),
            remove: concat!(
                "UNWIND $rows AS key MATCH (source:", $source, " {id: key[0]}) MATCH (target:", $target, " {id: key[1]})
                 MATCH (source)-[edge:", $type, "]->(target) DELETE edge"
            ),
        }
    };
}

impl Label {
    pub const ALL: [Self; 6] =
        [Self::File, Self::Class, Self::Function, Self::CallSite, Self::ImportSite, Self::Import];

    pub fn queries(self) -> Queries {
        match self {
            Self::File => nodes!("File"),
            Self::Class => nodes!("Class"),
            Self::Function => nodes!("Function"),
            Self::CallSite => nodes!("CallSite"),
            Self::ImportSite => nodes!("ImportSite"),
            Self::Import => nodes!("Import"),
        }
    }
}

impl Relation {
    pub const ALL: [Self; 5] = [Self::Contains, Self::InheritsFrom, Self::Imports, Self::Calls, Self::ResolvesTo];

    pub fn queries(self) -> Queries {
        match self {
            Self::Contains => relationships!("File|Class|Function", "CONTAINS", "Class|Function|CallSite|ImportSite"),
            Self::InheritsFrom => relationships!("Class", "INHERITS_FROM", "Class"),
            Self::Imports => relationships!("File", "IMPORTS", "Import"),
            Self::Calls => relationships!("File|Function", "CALLS", "Function"),
            Self::ResolvesTo => {
                relationships!("CallSite|ImportSite", "RESOLVES_TO", "Class|Function", ", edge.timestamp = datetime()")
            }
        }
    }
}
