//! The one error type: what failed, and what to do about it.

use std::fmt::{self, Display};
use std::path::Path;

/// Why a command could not run.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    hint: Option<String>,
}

/// What is at fault, for a caller that treats some errors differently.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The call or command itself, such as a name that nothing has.
    Usage,
    /// A setting, a settings file or an environment variable.
    Settings,
    /// Source code, or another file that the user gave, is missing or cannot be read.
    Input,
    /// What an earlier run stored is damaged, or comes from a newer version.
    Stored,
    /// A result cannot be written, or something is in its way.
    Output,
    /// The language model failed, or a cap on its use was reached.
    Model,
    /// A server, or another process of the cluster.
    Service,
    /// The operating system refused a thread, a port or the like.
    System,
    /// This build cannot do it.
    Unsupported,
    /// The work was stopped from outside.
    Interrupted,
    /// A fault in shallflow itself.
    Internal,
}

/// A result whose failure is an [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

// The constructors are for the workspace's own crates, and no part of the released API.
impl Error {
    #[doc(hidden)]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), hint: None }
    }

    /// A fault that belongs to one file or folder.
    #[doc(hidden)]
    pub fn at(kind: ErrorKind, path: impl AsRef<Path>, cause: impl Display) -> Self {
        Self::new(kind, format!("{}: {cause}", path.as_ref().display()))
    }

    /// `subject` needs a Cargo feature that is off.
    #[doc(hidden)]
    pub fn without_feature(subject: impl Display, feature: &str) -> Self {
        Self::new(
            ErrorKind::Unsupported,
            format!("{subject} needs the Cargo feature `{feature}`, which this build lacks"),
        )
        .with_hint(format!("build with `--features {feature}`, or with the default features"))
    }

    #[doc(hidden)]
    #[must_use]
    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    /// What is at fault.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What the user can do about it, when that is known.
    pub fn hint(&self) -> Option<&str> {
        self.hint.as_deref()
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
