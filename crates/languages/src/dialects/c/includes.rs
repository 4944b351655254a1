//! Where C and C++ find their headers.

use shallflow_source::file_name;

use crate::layout::{Layout, Location, folder_of, join, not_found};
use crate::syntax::{File, Import};

/// The folders after `-I` in each `compile_commands.json`, then those of the settings.
fn read_search_path(layout: &Layout) -> Vec<String> {
    let mut written: Vec<String> = Vec::new();
    for (_, text) in layout.manifests("compile_commands.json") {
        let commands: Vec<serde_json::Value> = serde_json::from_str(text).unwrap_or_default();
        for command in &commands {
            let listed = command["arguments"].as_array().into_iter().flatten().filter_map(|word| word.as_str());
            let mut words = listed.chain(command["command"].as_str().unwrap_or_default().split_whitespace());
            while let Some(word) = words.next() {
                let Some(rest) = ["-I", "-iquote", "-isystem"].iter().find_map(|flag| word.strip_prefix(flag)) else {
                    continue;
                };
                let folder = if rest.is_empty() { words.next().unwrap_or_default() } else { rest };
                let base = command["directory"].as_str().filter(|_| !folder.starts_with('/')).unwrap_or_default();
                written.extend(Some(join(base, folder)).filter(|folder| !written.contains(folder)));
            }
        }
    }
    // The paths are those of the machine that built the code: only their ends are in this folder.
    let local = |path: &String| {
        let endings = std::iter::once(0).chain(path.match_indices('/').map(|(slash, _)| slash + 1));
        endings.map(|start| path[start..].to_owned()).find(|ending| layout.folder(ending).is_some())
    };
    written.iter().filter_map(local).chain(layout.include_paths.iter().map(|folder| join("", folder))).collect()
}

pub fn locate(layout: &Layout, file: &File, import: &Import) -> Location {
    let (name, is_system) = (import.module.as_str(), import.is_other_style);
    // A namespace is another name for everything.
    if name.is_empty() {
        return Location::Package(String::new());
    }
    let beside = join(folder_of(&file.path), name);
    let search_path = layout.settings(read_search_path).iter().map(|folder| join(folder, name));
    let found = (!is_system).then(|| beside.clone()).into_iter().chain(search_path).find_map(|path| layout.file(&path));
    // `<time.h>` is the system's even where the project has a `util/time.h`.
    let is_root = |root: &str| !is_system || name.contains('/') || matches!(file_name(root), "include" | "inc");
    let guessed = || layout.ending_with(name.trim_start_matches(['.', '/']), &file.path, is_root);
    found.or_else(guessed).unwrap_or_else(|| {
        let is_header = crate::dialects::by_extension(name).is_some();
        let is_unread = || layout.passed_over().any(|path| path.ends_with(name.trim_start_matches(['.', '/'])));
        // A folder that the project does not have is a library's, as in "gtest/gtest.h".
        let top = name.split_once('/').map(|(top, _)| top).filter(|top| !top.starts_with('.'));
        let is_library = top.is_some_and(|top| layout.folders.iter().all(|folder| file_name(folder) != top));
        let is_standard = crate::dialects::lists(STANDARD, name.trim_end_matches(".h"));
        if is_system || !is_header || is_library || is_standard || is_unread() {
            Location::Foreign
        } else {
            not_found(&beside)
        }
    })
}

const STANDARD: &str = "assert ctype errno fcntl float inttypes limits locale math pthread setjmp signal stdarg stdbool \
    stddef stdint stdio stdlib string time unistd wchar windows";
