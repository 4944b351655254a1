//! Settings, by each way in which they are given.

use std::collections::BTreeMap;
use std::process::Command;

use toml::{Table, Value};

use super::{releases, without_warning};

const MODEL_VARIABLES: [(&str, &str); 6] = [
    ("OAI_BASE_URL", "llm.base_url"),
    ("OAI_API_VERSION", "llm.api_version"),
    ("OAI_MODEL", "llm.model"),
    ("OAI_MODEL_FAST", "llm.fast_model"),
    ("OAI_EMBED_MODEL_NAME", "llm.embedding_model"),
    ("OAI_EMBED_DEPLOYMENT_NAME", "llm.embedding_deployment"),
];

/// Other programs count on these defaults. The rest may be tuned.
const FIXED_DEFAULTS: [&str; 9] = [
    "extractor",
    "strict",
    "llm.base_url",
    "report.html",
    "report.review_file",
    "worker.queue",
    "worker.task",
    "worker.progress_channel",
    "worker.listen",
];

type Settings = BTreeMap<String, Value>;

fn parse(text: &str) -> Settings {
    fn flatten(prefix: &str, table: Table, settings: &mut Settings) {
        for (name, value) in table {
            match value {
                Value::Table(inner) => flatten(&format!("{prefix}{name}."), inner, settings),
                value => drop(settings.insert(format!("{prefix}{name}"), value)),
            }
        }
    }
    let mut settings = Settings::new();
    flatten("", text.parse().unwrap(), &mut settings);
    settings
}

/// As it is written on a command line.
fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}

#[track_caller]
fn assert_in_effect(command: &mut Command, expected: &Settings) {
    let effective = parse(&without_warning(command.args(["settings", "--effective"])));
    for (key, value) in expected {
        assert_eq!(effective.get(key), Some(value), "{key}");
    }
}

#[test]
fn a_settings_file_still_opens_whole() {
    for release in releases() {
        for file in ["settings.toml", "changed.toml"] {
            assert_in_effect(release.command("--config").arg(file), &parse(&release.text(file)));
        }
    }
}

#[test]
fn every_setting_is_still_set_by_flag_and_by_variable() {
    for release in releases() {
        let [defaults, changed] = ["settings.toml", "changed.toml"].map(|file| parse(&release.text(file)));
        for (key, default) in &defaults {
            assert!(changed.get(key).is_some_and(|value| value != default), "changed.toml must change {key}");
        }
        let flags = changed.iter().map(|(key, value)| format!("--set={key}={}", plain(value)));
        assert_in_effect(release.command("").args(flags), &changed);

        let variable = |key: &str| format!("SHALLFLOW_{}", key.to_uppercase().replace('.', "_"));
        let variables = changed.iter().map(|(key, value)| (variable(key), plain(value)));
        assert_in_effect(release.command("").envs(variables), &changed);

        let variables = MODEL_VARIABLES.map(|(name, key)| (name, plain(&changed[key])));
        let expected = MODEL_VARIABLES.map(|(_, key)| (key.to_owned(), changed[key].clone()));
        assert_in_effect(release.command("").envs(variables), &expected.into());
    }
}

#[test]
fn the_layers_keep_their_order() {
    for release in releases() {
        let mut command = release.command("--config changed.toml --set workers=5 --workers 6 --set level_window=2");
        command.envs([("OAI_MODEL", "a"), ("OAI_MODEL_FAST", "b"), ("SHALLFLOW_LLM_FAST_MODEL", "c")]);
        let expected = parse("workers = 6\nlevel_window = 2\nllm.model = 'a'\nllm.fast_model = 'c'");
        assert_in_effect(command.env("SHALLFLOW_LEVEL_WINDOW", "3"), &expected);
    }
}

#[test]
fn the_defaults_that_others_count_on_stay() {
    for release in releases() {
        let defaults = parse(&release.text("settings.toml"));
        let expected = FIXED_DEFAULTS.map(|key| (key.to_owned(), defaults[key].clone()));
        assert_in_effect(&mut release.command(""), &expected.into());
    }
}
