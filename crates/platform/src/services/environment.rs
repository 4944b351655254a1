//! The platform's environment variables. Their values may be secrets, so no error repeats one.

use std::collections::HashMap;
use std::fmt::Display;

use shallflow_model::{Error, ErrorKind, Result};

pub struct Environment(HashMap<String, String>);

impl Environment {
    pub fn of_process() -> Self {
        let variables = std::env::vars_os();
        Self(
            variables.filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?))).collect(),
        )
    }

    #[cfg(test)]
    pub fn of(variables: &[(&str, &str)]) -> Self {
        Self(variables.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect())
    }

    /// An empty variable is unset, as compose files leave them.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    /// The first of `names` that is set, with its value.
    pub fn require<'a>(&self, names: &[&'a str]) -> Result<(&'a str, &str)> {
        names.iter().find_map(|name| Some((*name, self.get(name)?))).ok_or_else(|| {
            Error::new(ErrorKind::Settings, format!("{} is not set", names.join(" or ")))
                .with_hint("docs/worker.md lists the variables; `scripts/services start` prints those of local servers")
        })
    }

    pub fn number<T: std::str::FromStr>(&self, name: &str) -> Result<Option<T>> {
        self.get(name).map(|text| text.trim().parse().map_err(|_| invalid(name, "it is not a number"))).transpose()
    }
}

pub(super) fn invalid(name: &str, cause: impl Display) -> Error {
    Error::new(ErrorKind::Settings, format!("{name} is not valid: {cause}"))
}
