//! The page, its style and its scripts, compiled in.

use quick_xml::escape::escape;
use shallflow_model::Result;
use xxhash_rust::xxh3::xxh3_64;

use super::files::{DATA, Folder};

const PAGE: &str = include_str!("web/index.html");
const STYLE: &str = include_str!("web/style.css");
/// Browsers refuse modules from disk, so these share one scope, in this order.
const SCRIPTS: &[&str] = &[
    include_str!("web/dom.js"),
    include_str!("web/data.js"),
    include_str!("web/pictures.js"),
    include_str!("web/review.js"),
    include_str!("web/source.js"),
    include_str!("web/rules.js"),
    include_str!("web/program.js"),
    include_str!("web/tables.js"),
    include_str!("web/chapter.js"),
    include_str!("web/functions.js"),
    include_str!("web/overview.js"),
    include_str!("web/ranking.js"),
    include_str!("web/search.js"),
    include_str!("web/reference.js"),
    include_str!("web/walk.js"),
    include_str!("web/lineage.js"),
    include_str!("web/visits.js"),
    include_str!("web/app.js"),
];

/// Stores the style and the scripts, and returns the page. `index` names the data that the page loads first.
pub fn page(folder: &Folder, title: &str, index: &str) -> Result<Vec<u8>> {
    let put = |kind: &str, extension: &str, text: String| {
        let file = format!("{kind}-{:016x}.{extension}", xxh3_64(text.as_bytes()));
        folder.put_text(file.clone(), &text).map(|()| format!("{DATA}/{file}"))
    };
    let page = PAGE
        .replace("{style}", &put("style", "css", STYLE.to_owned())?)
        .replace("{script}", &put("app", "js", format!("\"use strict\";\n{}", SCRIPTS.join("\n")))?)
        .replace("{index}", index)
        .replace("{title}", &escape(title));
    Ok(page.into_bytes())
}
