//! Lays files, variables and flags over the defaults, checking each key and type against them.

use std::path::Path;

use shallflow_model::{Error, ErrorKind, Result};
use toml::{Table, Value};

use super::Settings;

const DEFAULTS: [&str; 8] = [
    include_str!("../../../config/analysis.toml"),
    include_str!("../../../config/source.toml"),
    include_str!("../../../config/cobol.toml"),
    include_str!("../../../config/wording.toml"),
    include_str!("../../../config/languages.toml"),
    include_str!("../../../config/llm.toml"),
    include_str!("../../../config/report.toml"),
    include_str!("../../../config/worker.toml"),
];
const VARIABLE_PREFIX: &str = "SHALLFLOW_";

/// Settings on their way up through the layers.
#[derive(Debug, Clone)]
pub struct Layers {
    values: Table,
    /// The dotted keys of the defaults. A table that is empty there is one setting, with free keys.
    keys: Vec<String>,
}

impl Layers {
    pub fn defaults() -> Self {
        let values: Table = Self::default_text().parse().expect("the files in config/ are TOML");
        let mut keys = Vec::new();
        collect_keys("", &values, &mut keys);
        Self { values, keys }
    }

    /// The defaults with their comments, as one file.
    pub fn default_text() -> String {
        DEFAULTS.join("\n")
    }

    pub fn file(&mut self, path: &Path) -> Result<()> {
        let text = std::fs::read_to_string(path).map_err(|cause| Error::at(ErrorKind::Settings, path, cause))?;
        let table: Table =
            text.trim_start_matches('\u{feff}').parse().map_err(|cause| Error::at(ErrorKind::Settings, path, cause))?;
        self.merge("", table).map_err(|error| located(&path.display().to_string(), &error))
    }

    /// Applies the platform's variables for the model, then each `SHALLFLOW_<KEY>`.
    /// Returns warnings about names that look like a slip of the keyboard;
    /// other names are left alone, because container platforms invent variables with this prefix.
    pub fn environment(&mut self, variables: impl IntoIterator<Item = (String, String)>) -> Result<Vec<String>> {
        let variables: Vec<(String, String)> = variables.into_iter().collect();
        for (name, key) in crate::llm::ENVIRONMENT {
            if let Some((_, text)) = variables.iter().find(|(given, text)| given == name && !text.is_empty()) {
                self.set(key, text).map_err(|error| located(name, &error))?;
            }
        }
        let mut warnings = Vec::new();
        for (name, text) in variables.into_iter().filter(|(name, _)| name.starts_with(VARIABLE_PREFIX)) {
            if let Some(key) = self.keys.iter().find(|key| variable_name(key) == name).cloned() {
                self.set(&key, &text).map_err(|error| located(&name, &error))?;
            } else if let Some(meant) =
                self.keys.iter().map(|key| variable_name(key)).find(|known| strsim::osa_distance(known, &name) <= 2)
            {
                warnings.push(format!("{name} is not a setting; did you mean {meant}?"));
            }
        }
        Ok(warnings)
    }

    /// Applies `KEY=VALUE`.
    pub fn assign(&mut self, assignment: &str) -> Result<()> {
        let (key, text) = assignment.split_once('=').ok_or_else(|| {
            Error::new(ErrorKind::Settings, format!("`{assignment}` has no value"))
                .with_hint("write KEY=VALUE, as in max_uoa_tokens=4000")
        })?;
        self.set(key.trim(), text.trim())
    }

    /// Reads `text` as the type that the setting has. A list is TOML, or values between commas.
    pub fn set(&mut self, key: &str, text: &str) -> Result<()> {
        let parsed = text.parse::<Value>().ok();
        let value = match (self.slot(key)?, parsed) {
            (Value::String(_), Some(quoted @ Value::String(_))) | (Value::Array(_), Some(quoted @ Value::Array(_))) => {
                quoted
            }
            (Value::Array(_), _) => {
                text.split(',').map(str::trim).filter(|item| !item.is_empty()).collect::<Vec<_>>().into()
            }
            (Value::Boolean(_), Some(Value::Integer(flag @ (0 | 1)))) => Value::Boolean(flag == 1),
            (Value::String(_), _) | (_, None) => text.into(),
            (_, Some(value)) => value,
        };
        self.store(key, value)
    }

    /// Adds to the end of a list.
    pub fn append(&mut self, key: &str, item: &str) -> Result<()> {
        match self.slot(key)? {
            Value::Array(items) => items.push(item.into()),
            _ => return Err(Error::new(ErrorKind::Settings, format!("the setting `{key}` is not a list"))),
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Settings> {
        let settings: Settings = self.values.try_into().map_err(|cause: toml::de::Error| {
            Error::new(
                ErrorKind::Settings,
                format!("a setting is not valid: {}", cause.to_string().trim().replace('\n', " ")),
            )
        })?;
        settings.validate()?;
        Ok(settings)
    }

    fn merge(&mut self, prefix: &str, table: Table) -> Result<()> {
        table.into_iter().try_for_each(|(name, value)| {
            let key = format!("{prefix}{name}");
            match value {
                Value::Table(inner) if !self.keys.contains(&key) => self.merge(&format!("{key}."), inner),
                value => self.store(&key, value),
            }
        })
    }

    fn store(&mut self, key: &str, value: Value) -> Result<()> {
        let slot = self.slot(key)?;
        *slot = match (&*slot, value) {
            (Value::Float(_), Value::Integer(whole)) => Value::Float(whole as f64),
            (old, new) if old.same_type(&new) => new,
            (old, new) => {
                return Err(Error::new(
                    ErrorKind::Settings,
                    format!("the setting `{key}` takes {}, not {new}", type_in_words(old)),
                ));
            }
        };
        Ok(())
    }

    fn slot(&mut self, key: &str) -> Result<&mut Value> {
        let inside = |known: &&String| key.strip_prefix(known.as_str()).is_some_and(|rest| rest.starts_with('.'));
        let Some(known) = self.keys.iter().find(|known| *known == key || inside(known)).cloned() else {
            return Err(self.unknown(key));
        };
        let unknown = self.unknown(key);
        let mut names = known.split('.');
        let top = names.next().and_then(|name| self.values.get_mut(name));
        match (names.fold(top, |value, name| value?.get_mut(name)), key.get(known.len() + 1..)) {
            (Some(value), None) => Ok(value),
            (Some(Value::Table(free)), Some(name)) => Ok(free.entry(name).or_insert_with(|| "".into())),
            _ => Err(unknown),
        }
    }

    fn unknown(&self, key: &str) -> Error {
        let last = |key: &str| key.rsplit('.').next().unwrap_or(key).to_owned();
        let likeness = |known: &&String| {
            strsim::jaro_winkler(known, key).max(strsim::jaro_winkler(&last(known), &last(key)) - 0.01)
        };
        let error = Error::new(ErrorKind::Settings, format!("there is no setting `{key}`"));
        match self.keys.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
            Some(nearest) => error.with_hint(format!("did you mean `{nearest}`? `shallflow settings` lists them all")),
            None => error,
        }
    }
}

fn collect_keys(prefix: &str, table: &Table, keys: &mut Vec<String>) {
    for (name, value) in table {
        match value {
            Value::Table(inner) if !inner.is_empty() => collect_keys(&format!("{prefix}{name}."), inner, keys),
            _ => keys.push(format!("{prefix}{name}")),
        }
    }
}

fn variable_name(key: &str) -> String {
    format!("{VARIABLE_PREFIX}{}", key.to_uppercase().replace('.', "_"))
}

fn type_in_words(value: &Value) -> &'static str {
    match value {
        Value::Integer(_) => "a whole number",
        Value::Float(_) => "a number",
        Value::Boolean(_) => "true or false",
        Value::Array(_) => "a list",
        Value::Table(_) => "a table",
        Value::String(_) | Value::Datetime(_) => "text",
    }
}

fn located(origin: &str, error: &Error) -> Error {
    let located = Error::new(ErrorKind::Settings, format!("{origin}: {error}"));
    match error.hint() {
        Some(hint) => located.with_hint(hint),
        None => located,
    }
}
