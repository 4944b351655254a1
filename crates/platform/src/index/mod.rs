//! The code index in Neo4j. A run compares what is there with what should be, and writes the difference.

mod rows;
mod schema;

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use shallflow_graph::{Checkout, CodeGraph};
use shallflow_model::{Error, ErrorKind, Result};
use shallflow_settings::Settings;

use super::services::{Environment, Neo4j, Served};
use rows::Rows;
use schema::{Label, Relation};

/// What one run did to the nodes or to the relationships.
#[derive(Debug, Default, Serialize)]
pub struct Tally {
    added: usize,
    changed: usize,
    removed: usize,
    unchanged: usize,
}

#[derive(Debug, Serialize)]
pub struct Summary {
    repository: String,
    nodes: Tally,
    relationships: Tally,
}

type Properties = Map<String, Value>;

/// A node has one id as its key, and a relationship those of its two ends.
type Entries = BTreeMap<Vec<String>, Properties>;

#[derive(Serialize, Deserialize)]
struct Row {
    key: Vec<String>,
    properties: Properties,
}

pub fn run(path: &Path, repository: Option<String>, settings: &Settings) -> Result<Summary> {
    let checkout = Checkout::of(path);
    // One file is a repository of its own, so that indexing it does not remove its neighbours.
    let file_name = path.file_name().filter(|_| path.is_file()).map(|name| name.to_string_lossy().into_owned());
    let repository =
        (repository.or(file_name).or(checkout.name.clone()).filter(|name| !name.is_empty())).ok_or_else(|| {
            Error::at(ErrorKind::Usage, path, "the repository has no name").with_hint("give one with --repository")
        })?;
    super::block_on(&settings.worker, async {
        let neo4j = Neo4j::new(&Environment::of_process(), &settings.worker).await?;
        let rows = Rows::new(&repository, &checkout, &CodeGraph::open(path, settings)?.index());
        let mut summary = Summary { repository, nodes: Tally::default(), relationships: Tally::default() };
        write(&neo4j, rows, &mut summary).await?;
        Ok(summary)
    })
}

async fn write(neo4j: &Neo4j, mut rows: Rows, summary: &mut Summary) -> Served<()> {
    for statement in schema::STATEMENTS {
        neo4j.run(statement, &Value::Null).await?;
    }
    let parameters = json!({"prefix": rows.prefix});
    let mut departed = Vec::new();
    for label in Label::ALL {
        let (queries, wanted) = (label.queries(), rows.nodes.remove(&label).unwrap_or_default());
        departed.push((queries.remove, update(neo4j, &queries, &parameters, wanted, &mut summary.nodes).await?));
    }
    for relation in Relation::ALL {
        let (queries, wanted) = (relation.queries(), rows.relationships.remove(&relation).unwrap_or_default());
        departed
            .push((queries.remove, update(neo4j, &queries, &parameters, wanted, &mut summary.relationships).await?));
    }
    for (query, keys) in departed.into_iter().rev() {
        neo4j.write(query, &parameters, &keys).await?;
    }
    Ok(())
}

/// Writes what is new or changed, and returns the keys of what has left the code.
async fn update(
    neo4j: &Neo4j,
    queries: &schema::Queries,
    parameters: &Value,
    mut wanted: Entries,
    tally: &mut Tally,
) -> Served<Vec<Vec<String>>> {
    wanted.values_mut().for_each(|properties| properties.retain(|_, value| !value.is_null()));
    let (mut departed, mut due) = (Vec::new(), Vec::new());
    for Row { key, properties: mut stored } in neo4j.rows(queries.read, parameters).await? {
        stored.retain(|_, value| !value.is_null());
        match wanted.remove(&key) {
            Some(properties) if properties == stored => tally.unchanged += 1,
            Some(properties) => due.push(Row { key, properties }),
            None => departed.push(key),
        }
    }
    tally.changed += due.len();
    tally.added += wanted.len();
    tally.removed += departed.len();
    due.extend(wanted.into_iter().map(|(key, properties)| Row { key, properties }));
    neo4j.write(queries.write, parameters, &due).await?;
    Ok(departed)
}
