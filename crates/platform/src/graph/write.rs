//! Writes an ingestion into Neo4j, beside the earlier ones. Writing it again changes nothing.

use serde_json::{Value, json};
use shallflow_model::EdgeType;

use super::form::{Ingestion, NodeRow};
use crate::services::{Neo4j, Served};

const CONSTRAINTS: [&str; 4] = [
    "CREATE CONSTRAINT IF NOT EXISTS FOR (n:__Project__) REQUIRE n.id IS UNIQUE",
    "CREATE CONSTRAINT IF NOT EXISTS FOR (n:__Repo__) REQUIRE (n.project_id, n.repo_fingerprint) IS UNIQUE",
    "CREATE CONSTRAINT IF NOT EXISTS FOR (n:__File__) REQUIRE (n.project_id, n.repo_fingerprint, n.file_path) IS UNIQUE",
    "CREATE CONSTRAINT IF NOT EXISTS FOR (n:__CodeNode__) REQUIRE (n.project_id, n.repo_fingerprint, n.node_id) IS UNIQUE",
];

/// The mark stays until the last edge is written. A graph that was whole before stays so.
const REPO: &str = "
    MERGE (project:__Project__ {id: $project_id})
    MERGE (repo:__Repo__ {project_id: $project_id, repo_fingerprint: $repo_fingerprint})
    ON CREATE SET repo.shallflow_unfinished = true
    MERGE (repo)-[:IN_PROJECT]->(project)";

const FINISHED: &str = "
    MATCH (repo:__Repo__ {project_id: $project_id, repo_fingerprint: $repo_fingerprint})
    REMOVE repo.shallflow_unfinished";

const FILES: &str = "
    MATCH (project:__Project__ {id: $project_id})
    MATCH (repo:__Repo__ {project_id: $project_id, repo_fingerprint: $repo_fingerprint})
    UNWIND $rows AS row
    MERGE (file:__File__ {project_id: $project_id, repo_fingerprint: $repo_fingerprint, file_path: row.file_path})
    SET file += row
    MERGE (repo)-[:HAS_FILE]->(file)
    MERGE (file)-[:IN_PROJECT]->(project)";

const NODES: &str = "
    MATCH (project:__Project__ {id: $project_id})
    UNWIND $rows AS row
    MATCH (file:__File__ {project_id: $project_id, repo_fingerprint: $repo_fingerprint, file_path: row.file_path})
    MERGE (node:__CodeNode__ {project_id: $project_id, repo_fingerprint: $repo_fingerprint, node_id: row.node_id})
    SET node += row
    FOREACH (_ IN CASE row.kind WHEN 'unresolved' THEN [1] ELSE [] END | SET node:__UnresolvedCall__)
    FOREACH (_ IN CASE row.kind WHEN 'sql_table' THEN [1] ELSE [] END | SET node:__ExecSqlTable__)
    MERGE (file)-[:CONTAINS]->(node)
    MERGE (node)-[:IN_PROJECT]->(project)";

macro_rules! edges {
    ($type:literal) => {
        edges!($type, "__CodeNode__", "node_id")
    };
    ($type:literal, $label:literal, $key:literal) => {
        concat!(
            "UNWIND $rows AS row
             MATCH (source:__CodeNode__ {project_id: $project_id, repo_fingerprint: $repo_fingerprint, node_id: row[0]})
             MATCH (target:", $label, " {project_id: $project_id, repo_fingerprint: $repo_fingerprint, ", $key, ": row[1]})
             MERGE (source)-[edge:", $type, "]->(target)
             SET edge.project_id = $project_id, edge.repo_fingerprint = $repo_fingerprint, edge.confidence = row[2]"
        )
    };
}

/// The platform has no other types.
const EDGES: [(EdgeType, &str); 10] = [
    (EdgeType::Imports, edges!("IMPORTS")),
    (EdgeType::Calls, edges!("CALLS")),
    (EdgeType::Performs, edges!("PERFORMS")),
    (EdgeType::Includes, edges!("INCLUDES", "__File__", "file_path")),
    (EdgeType::Reads, edges!("READS")),
    (EdgeType::Writes, edges!("WRITES")),
    (EdgeType::ConfigWires, edges!("CONFIG_WIRES")),
    (EdgeType::References, edges!("REFERENCES")),
    (EdgeType::Contains, edges!("CONTAINS")),
    (EdgeType::NextChunk, edges!("NEXT_CHUNK")),
];

/// A transaction is held in the server's memory.
const BATCH_BYTES: usize = 8 << 20;

pub(super) fn is_stored(kind: EdgeType) -> bool {
    EDGES.iter().any(|(stored, _)| *stored == kind)
}

pub async fn write(neo4j: &Neo4j, ingestion: &Ingestion) -> Served<()> {
    let scope = ingestion.scope.parameters();
    for constraint in CONSTRAINTS {
        neo4j.run(constraint, &Value::Null).await?;
    }
    neo4j.run(REPO, &scope).await?;
    neo4j.write(FILES, &scope, &ingestion.files).await?;
    let (mut batch, mut bytes): (Vec<&NodeRow>, usize) = (Vec::new(), 0);
    for node in ingestion.nodes.values() {
        batch.push(node);
        bytes += node.text.len();
        if bytes >= BATCH_BYTES {
            neo4j.write(NODES, &scope, &std::mem::take(&mut batch)).await?;
            bytes = 0;
        }
    }
    neo4j.write(NODES, &scope, &batch).await?;
    for (wanted, query) in EDGES {
        let edges = ingestion.edges.iter().filter(|((kind, ..), _)| *kind == wanted);
        let rows =
            edges.map(|((_, source, target), confidence)| json!([source, target, f64::from(*confidence) / 100.0]));
        neo4j.write(query, &scope, &rows.collect::<Vec<_>>()).await?;
    }
    neo4j.run(FINISHED, &scope).await
}
