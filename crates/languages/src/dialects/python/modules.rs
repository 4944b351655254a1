//! Python's packages and relative imports.

use crate::dialects::lists;
use crate::layout::{Layout, Location, folder_of, folders_above, join, not_found};
use crate::syntax::{File, Import};

/// Standard modules that projects often name a file after. Such a file hides one only from its own folder.
const STANDARD: &str = "abc argparse array ast asyncio base64 calendar cmd code codecs collections concurrent \
    configparser contextlib copy csv dataclasses datetime decimal email enum functools glob hashlib html http \
    importlib inspect io itertools json keyword locale logging math mimetypes multiprocessing numbers operator os \
    pathlib pickle platform profile queue random re secrets select shutil signal site socket sqlite3 ssl stat \
    statistics string struct subprocess sys tempfile test threading time token tokenize trace traceback types typing \
    unittest urllib uuid warnings xml zipfile";

fn module_at(layout: &Layout, path: &str) -> Option<Location> {
    let files = [join(path, "__init__.py"), format!("{path}.py"), format!("{path}.pyi"), join(path, "__init__.pyi")];
    files.iter().find_map(|file| layout.file(file)).or_else(|| layout.folder(path))
}

fn is_package(layout: &Layout, folder: &str) -> bool {
    layout.file(&join(folder, "__init__.py")).is_some()
}

pub fn locate(layout: &Layout, file: &File, import: &Import) -> Location {
    let name = import.module.trim_start_matches('.');
    let (relative, dots) = (name.replace('.', "/"), import.module.len() - name.len());
    if dots > 0 {
        let path = join(folder_of(&file.path), &("../".repeat(dots - 1) + &relative));
        return module_at(layout, &path).unwrap_or_else(|| not_found(&path));
    }
    let (top, rest) = relative.split_once('/').unwrap_or((&relative, ""));
    // A script's folder and those above it come first. A package's own folder is not searched.
    let roots = folders_above(&file.path).filter(|folder| folder.is_empty() || !is_package(layout, folder));
    let roots: Vec<String> =
        roots.flat_map(|folder| [folder.to_owned(), join(folder, "src"), join(folder, "lib")]).collect();
    let is_standard = lists(STANDARD, top);
    let is_own = |location: &Location| match location {
        Location::File(index) => layout.files[*index].path != file.path,
        Location::Folder(_) => !is_standard,
        _ => true,
    };
    let below = |root: &String| module_at(layout, &join(root, &relative)).filter(is_own);
    if let Some(found) = roots.iter().find_map(below) {
        return found;
    }
    if is_standard {
        return Location::Foreign;
    }
    let is_root = |root: &str| !is_package(layout, root);
    let elsewhere = [format!("{relative}/__init__.py"), format!("{relative}.py")];
    if let Some(found) =
        elsewhere.iter().find_map(|ending| layout.ending_with(ending, &file.path, is_root)).filter(is_own)
    {
        return found;
    }
    // The folder that was given may itself be the package, whose name is then in no path.
    let inside_root = (is_package(layout, "") && !rest.is_empty()).then(|| module_at(layout, rest)).flatten();
    let is_ours = layout.ending_with(&format!("{top}/__init__.py"), &file.path, is_root).is_some()
        || roots.iter().any(|root| layout.folder(&join(root, top)).is_some());
    inside_root.unwrap_or(if is_ours { Location::Missing } else { Location::Foreign })
}

pub fn submodule(layout: &Layout, path: &str, name: &str) -> Option<Location> {
    let folder = if path.ends_with("__init__.py") { folder_of(path) } else { layout.folder(path).map(|_| path)? };
    module_at(layout, &join(folder, name))
}
