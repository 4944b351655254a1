//! Node's resolution of modules, with the paths of `tsconfig.json` and the packages of a workspace.

use std::collections::BTreeMap;

use serde_json::Value;
use shallflow_source::file_name;

use crate::layout::{Layout, Location, folder_of, folders_above, join, not_found};
use crate::syntax::{File, Import};

const EXTENSIONS: [&str; 9] = ["ts", "tsx", "js", "jsx", "mjs", "cjs", "mts", "cts", "d.ts"];
const MAX_EXTENDS: usize = 8;

pub fn is_manifest(name: &str) -> bool {
    name == "package.json" || (name.starts_with("tsconfig") || name.starts_with("jsconfig")) && name.ends_with(".json")
}

#[derive(Default)]
struct Options {
    base: Option<String>,
    /// Each pattern, with the paths from the root that it stands for.
    paths: Vec<(String, Vec<String>)>,
}

struct Settings {
    /// By the folder that they govern.
    options: BTreeMap<String, Options>,
    /// Each `package.json`, by its folder.
    packages: BTreeMap<String, Value>,
}

/// JSON as TypeScript reads it, with comments and commas to spare.
fn lenient_json(text: &str) -> Option<Value> {
    static NOISE: std::sync::LazyLock<[regex::Regex; 2]> = std::sync::LazyLock::new(|| {
        [r"//[^\n]*|/\*(?s:.*?)\*/", r",\s*([}\]])"]
            .map(|noise| regex::Regex::new(&format!(r#"("(?:[^"\\]|\\.)*")|{noise}"#)).expect("a valid pattern"))
    });
    serde_json::from_str(&NOISE[1].replace_all(&NOISE[0].replace_all(text, "$1"), "$1$2")).ok()
}

fn read_options(layout: &Layout, path: &str, seen: &mut Vec<String>, options: &mut Options) {
    if seen.len() == MAX_EXTENDS || seen.iter().any(|earlier| earlier == path) {
        return;
    }
    seen.push(path.to_owned());
    let Some(config) = layout.manifest(path).and_then(lenient_json) else { return };
    let (folder, own) = (folder_of(path), &config["compilerOptions"]);
    let references = config["references"].as_array().into_iter().flatten().filter_map(|other| other["path"].as_str());
    for parent in strings(&config["extends"]).into_iter().chain(references.filter(|other| other.ends_with(".json"))) {
        read_options(layout, &format!("{}.json", join(folder, parent.trim_end_matches(".json"))), seen, options);
    }
    options.base = own["baseUrl"].as_str().map(|base| join(folder, base)).or(options.base.take());
    if let Some(paths) = own["paths"].as_object() {
        let base = options.base.as_deref().unwrap_or(folder);
        let targets = |targets| strings(targets).into_iter().map(|target| join(base, target)).collect();
        options.paths = paths.iter().map(|(pattern, all)| (pattern.clone(), targets(all))).collect();
        options.paths.sort_by_key(|(pattern, _)| std::cmp::Reverse(pattern.find('*').unwrap_or(usize::MAX)));
    }
}

/// Every string in a value, as in the conditions of `exports`.
fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(conditions) => conditions.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

fn read_settings(layout: &Layout) -> Settings {
    let mut options = BTreeMap::new();
    for name in ["jsconfig.json", "tsconfig.json"] {
        for (folder, _) in layout.manifests(name) {
            read_options(layout, &join(folder, name), &mut Vec::new(), options.entry(folder.to_owned()).or_default());
        }
    }
    let packages =
        layout.manifests("package.json").filter_map(|(folder, text)| Some((folder.to_owned(), lenient_json(text)?)));
    Settings { options, packages: packages.collect() }
}

fn source_at(layout: &Layout, path: &str) -> Option<Location> {
    // TypeScript names a module by the file that it will compile to.
    let stem = [".js", ".jsx", ".mjs", ".cjs"].iter().find_map(|compiled| path.strip_suffix(compiled)).unwrap_or(path);
    let extended = |stem: &str| EXTENSIONS.iter().find_map(|extension| layout.file(&format!("{stem}.{extension}")));
    layout.file(path).or_else(|| extended(stem)).or_else(|| extended(&join(path, "index")))
}

fn package_entry(layout: &Layout, folder: &str, package: &Value, subpath: &str) -> Option<Location> {
    let exports = &package["exports"];
    let mut targets = match subpath {
        "" if exports.get(".").is_none() => strings(exports),
        _ => strings(&exports[format!("./{subpath}").trim_end_matches('/')]),
    };
    if subpath.is_empty() {
        targets.extend(["source", "module", "main", "types"].iter().filter_map(|key| package[key].as_str()));
    }
    targets.push(subpath);
    let built = |target: &str| {
        let relative = join("", target);
        let unbuilt = relative.split_once('/').map_or(relative.as_str(), |(_, rest)| rest);
        [relative.as_str(), &join("src", &relative), &join("src", unbuilt)]
            .iter()
            .find_map(|path| source_at(layout, &join(folder, path)))
    };
    targets.into_iter().find_map(built)
}

/// What `pattern` maps `specifier` to, given one of its targets.
fn substituted(pattern: &str, specifier: &str, target: &str) -> Option<String> {
    match pattern.split_once('*') {
        Some((before, after)) => Some(target.replacen('*', specifier.strip_prefix(before)?.strip_suffix(after)?, 1)),
        None => (pattern == specifier).then(|| target.to_owned()),
    }
}

pub fn locate(layout: &Layout, file: &File, import: &Import) -> Location {
    let (settings, specifier) = (layout.settings(read_settings), import.module.split('?').next().unwrap_or_default());
    let at =
        |path: &str| source_at(layout, path).or_else(|| package_entry(layout, path, settings.packages.get(path)?, ""));
    let absent = |path: &str| if is_asset(path) { Location::Foreign } else { not_found(path) };
    if specifier.starts_with('.') {
        let path = join(folder_of(&file.path), specifier);
        return at(&path).unwrap_or_else(|| absent(&path));
    }
    let (mut candidates, mut is_ours) = (Vec::new(), false);
    if let Some(options) = folders_above(&file.path).find_map(|folder| settings.options.get(folder)) {
        for (pattern, targets) in &options.paths {
            candidates.extend(targets.iter().filter_map(|target| substituted(pattern, specifier, target)));
            is_ours |= pattern != "*" && substituted(pattern, specifier, "").is_some();
        }
        is_ours &= !candidates.iter().any(|path| path.contains("node_modules"));
        candidates.extend(options.base.iter().map(|base| join(base, specifier)));
    }
    let own = folders_above(&file.path).find_map(|folder| settings.packages.get_key_value(folder));
    let folder = own.map_or("", |(folder, _)| folder);
    for (pattern, targets) in own.and_then(|(_, package)| package["imports"].as_object()).into_iter().flatten() {
        candidates.extend(
            strings(targets).iter().filter_map(|target| substituted(pattern, specifier, &join(folder, target))),
        );
    }
    // Bundlers give these two prefixes to the source folder.
    if let Some(rest) = specifier.strip_prefix("@/").or(specifier.strip_prefix("~/")).filter(|_| !is_ours) {
        candidates.extend([join(&join(folder, "src"), rest), join(folder, rest)]);
        is_ours = true;
    }
    let in_workspace = || {
        settings.packages.iter().find_map(|(folder, package)| {
            let rest = specifier.strip_prefix(package["name"].as_str()?)?;
            package_entry(layout, folder, package, if rest.is_empty() { rest } else { rest.strip_prefix('/')? })
        })
    };
    let found = candidates.iter().find_map(|path| at(path)).or_else(in_workspace);
    found.unwrap_or_else(|| if is_ours { absent(specifier) } else { Location::Foreign })
}

/// A file that a bundler can import and that is not code.
fn is_asset(path: &str) -> bool {
    const ASSETS: &str = "json css scss sass less svg png jpg jpeg gif webp ico html md mdx txt vue svelte astro wasm node \
        yaml yml graphql gql woff woff2 ttf mp3 mp4";
    file_name(path).rsplit_once('.').is_some_and(|(_, extension)| crate::dialects::lists(ASSETS, extension))
}
