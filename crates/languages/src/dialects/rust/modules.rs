//! Rust's modules, crates and workspaces.

use rustc_hash::FxHashMap;
use shallflow_source::file_name;

use crate::layout::{Layout, Location, folder_of, folders_above, join, not_found};
use crate::syntax::{File, Import};

struct Crates {
    /// The root file of each library, by the name that code gives it.
    libraries: FxHashMap<String, String>,
    /// The file that declares each file as a module.
    parents: FxHashMap<String, usize>,
}

/// A file whose modules lie beside it, not in a folder of its own name.
fn owns_its_folder(path: &str) -> bool {
    matches!(file_name(path), "mod.rs" | "lib.rs" | "main.rs" | "build.rs")
}

fn declared_module(layout: &Layout, path: &str, name: &str) -> Option<Location> {
    if name.ends_with(".rs") {
        return layout.file(&join(folder_of(path), name));
    }
    // A test, an example or a second binary is a root whatever its name.
    let folders = [(!owns_its_folder(path)).then(|| path.trim_end_matches(".rs")), Some(folder_of(path))];
    let candidates = folders
        .into_iter()
        .flatten()
        .flat_map(|folder| [".rs", "/mod.rs"].map(|end| join(folder, &format!("{name}{end}"))));
    candidates.filter(|candidate| candidate != path).find_map(|candidate| layout.file(&candidate))
}

fn read_crates(layout: &Layout) -> Crates {
    let mut crates = Crates { libraries: FxHashMap::default(), parents: FxHashMap::default() };
    let manifests: Vec<(&str, toml::Table)> =
        layout.manifests("Cargo.toml").filter_map(|(folder, text)| Some((folder, text.parse().ok()?))).collect();
    let text =
        |manifest: &toml::Table, table: &str, key: &str| Some(manifest.get(table)?.get(key)?.as_str()?.to_owned());
    let root = |folder: &str| {
        let manifest = manifests.iter().find(|(other, _)| *other == folder);
        join(folder, &manifest.and_then(|(_, manifest)| text(manifest, "lib", "path")).unwrap_or("src/lib.rs".into()))
    };
    for (folder, manifest) in &manifests {
        let name = text(manifest, "lib", "name").or_else(|| text(manifest, "package", "name"));
        crates.libraries.extend(name.map(|name| (name.replace('-', "_"), root(folder))));
        let shared = manifest.get("workspace").and_then(|workspace| workspace.get("dependencies"));
        let tables = [manifest.get("dependencies"), manifest.get("dev-dependencies"), shared];
        for (name, dependency) in tables.into_iter().filter_map(|table| table?.as_table()).flatten() {
            let path = dependency.get("path").and_then(toml::Value::as_str);
            crates.libraries.extend(path.map(|path| (name.replace('-', "_"), root(&join(folder, path)))));
        }
    }
    for (index, file) in layout.files.iter().enumerate() {
        for import in file.imports.iter().filter(|import| import.is_other_style) {
            if let Some(Location::File(child)) = declared_module(layout, &file.path, &import.module) {
                crates.parents.entry(layout.files[child].path.to_string()).or_insert(index);
            }
        }
    }
    crates
}

pub fn locate(layout: &Layout, file: &File, import: &Import) -> Location {
    if !import.is_other_style {
        return Location::Named;
    }
    declared_module(layout, &file.path, &import.module)
        .unwrap_or_else(|| not_found(&join(folder_of(&file.path), &import.module)))
}

pub fn beside(layout: &Layout, path: &str, name: &str) -> Option<Location> {
    const MAX_DEPTH: usize = 64;
    let crates = layout.settings(read_crates);
    let parent = |path: &str| crates.parents.get(path).map(|index| &*layout.files[*index].path);
    match name {
        "super" => layout.file(parent(path)?),
        "crate" => {
            let top = std::iter::successors(Some(path), |path| parent(path)).take(MAX_DEPTH).last()?;
            let is_root = top != path || owns_its_folder(top) || !top.contains("src/") || top.contains("/bin/");
            // A file that no `mod` names, as under a macro, belongs to the nearest root.
            let nearest = || {
                folders_above(top)
                    .find_map(|folder| ["lib.rs", "main.rs"].iter().find_map(|root| layout.file(&join(folder, root))))
            };
            (!is_root).then(nearest).flatten().or_else(|| layout.file(top))
        }
        _ => layout.file(crates.libraries.get(name)?),
    }
}
