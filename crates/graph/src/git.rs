//! What git knows of a folder.

use std::path::Path;
use std::process::{Command, Stdio};

use shallflow_model::{Error, ErrorKind, Result};

/// Where a folder's code comes from.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Checkout {
    /// The folder's own name.
    pub name: Option<String>,
    /// The address of `origin`, with no user or password.
    pub url: Option<String>,
    pub commit: Option<String>,
    pub branch: Option<String>,
}

impl Checkout {
    pub fn of(root: &Path) -> Self {
        let root = root.canonicalize().unwrap_or_else(|_| root.to_owned());
        let folder = if root.is_file() { root.parent().unwrap_or(&root) } else { &root };
        let ask = |arguments: &[&str]| git(folder, arguments).ok().map(|answer| answer.trim().to_owned());
        Self {
            name: folder.file_name().map(|name| name.to_string_lossy().into_owned()),
            url: ask(&["config", "--get", "remote.origin.url"]).map(without_credentials),
            commit: ask(&["rev-parse", "--verify", "HEAD"]),
            branch: ask(&["symbolic-ref", "--short", "HEAD"]),
        }
    }
}

fn without_credentials(address: String) -> String {
    let Ok(mut url) = url::Url::parse(&address) else { return address };
    // These fail only for an address with no host, which has no credentials either.
    let _ = (url.set_username(""), url.set_password(None));
    url.into()
}

/// One file in one commit.
#[derive(Debug)]
pub(super) struct Change {
    pub path: String,
    pub renamed_from: Option<String>,
    /// False for a move that left the text alone.
    pub is_edit: bool,
    pub is_new: bool,
}

#[derive(Debug)]
pub(super) struct Log {
    /// Newest first.
    pub commits: Vec<Vec<Change>>,
    pub is_shallow: bool,
}

/// The changes under `folder`, with paths relative to it.
///
/// Commits with no parent are left out: the first commit, and the edge of a shallow clone, seem to add every file.
pub(super) fn log(folder: &Path, limit: u32) -> Result<Log> {
    let is_shallow = git(folder, &["rev-parse", "--is-shallow-repository"])?.trim() == "true";
    if git(folder, &["rev-parse", "--verify", "HEAD"]).is_err() {
        return Ok(Log { commits: Vec::new(), is_shallow });
    }
    let limit = format!("--max-count={limit}");
    let selection = ["log", &limit, "--no-merges", "--min-parents=1", "--topo-order", "--full-history", "--relative"];
    let form = ["-z", "--format=%x01", "--name-status", "--find-renames", "--no-show-signature", "--", "."];
    Ok(Log { commits: parse_log(&git(folder, &[&selection[..], &form].concat())?), is_shallow })
}

fn parse_log(output: &str) -> Vec<Vec<Change>> {
    let mut commits: Vec<Vec<Change>> = Vec::new();
    let mut fields = output.split('\0');
    while let Some(status) = fields.next().map(str::trim) {
        if status == "\u{1}" {
            commits.push(Vec::new());
        } else if let Some(commit) = commits.last_mut().filter(|_| !status.is_empty()) {
            let renamed_from = if status.starts_with('R') { fields.next().map(str::to_owned) } else { None };
            let path = fields.next().unwrap_or_default().to_owned();
            commit.push(Change { path, renamed_from, is_edit: status != "R100", is_new: status == "A" });
        }
    }
    commits
}

fn git(folder: &Path, arguments: &[&str]) -> Result<String> {
    let mut command = Command::new("git");
    // A partial clone would otherwise go to the network for the files that it lacks.
    command.env("GIT_NO_LAZY_FETCH", "1").args(["-c", "protocol.allow=never"]);
    let output = command.arg("-C").arg(folder).args(arguments).stdin(Stdio::null()).output().map_err(|cause| {
        Error::new(ErrorKind::System, format!("could not run git: {cause}"))
            .with_hint("install git, which reads the history")
    })?;
    if !output.status.success() {
        let cause = String::from_utf8_lossy(&output.stderr);
        let cause = cause.lines().next().unwrap_or_default().trim_start_matches("fatal: ");
        return Err(Error::at(ErrorKind::Input, folder.components().collect::<std::path::PathBuf>(), cause)
            .with_hint("co-change needs a git clone with its history"));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

#[cfg(test)]
mod tests {
    use super::without_credentials;

    #[test]
    fn a_token_in_the_remote_address_is_dropped() {
        let address = without_credentials("https://user:token@example.org/team/code.git".into());
        assert_eq!(address, "https://example.org/team/code.git");
    }
}
