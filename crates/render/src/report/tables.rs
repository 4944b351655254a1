//! The data of the tables' views.

use rayon::prelude::*;
use serde_json::json;
use shallflow_artifacts::Reuse;
use shallflow_artifacts::validation::ValueTable;
use shallflow_model::Result;

use super::files::Folder;

/// Returns the name of the list of tables. The rows of each are a piece of their own.
pub fn write(folder: &Folder, reuse: &Reuse, tables: &[ValueTable]) -> Result<String> {
    let brief = |table: &ValueTable| {
        let ValueTable { name, words, kind, place, programs, requirements, columns, rows } = table;
        let values = folder.put_large(reuse, "table", &(columns, rows))?;
        Ok(
            json!({ "name": name, "words": words, "kind": kind, "place": place, "programs": programs, "requirements": requirements, "size": rows.len(), "values": values }),
        )
    };
    folder.put("tables", &tables.par_iter().map(brief).collect::<Result<Vec<_>>>()?)
}
