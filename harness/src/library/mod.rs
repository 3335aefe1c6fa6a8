//! What other crates use: scenarios as `cargo test` cases, and as values.

mod scenario;
mod suite;

use std::fmt;

pub use scenario::Scenario;
pub use suite::Suite;

use crate::render::{diagnostic, unstyled};
use crate::run::CompileIn;
use crate::scenario::Loader;

/// A scenario could not be run at all. One that runs and doesn't pass is no error.
#[derive(Clone, thiserror::Error)]
#[error(transparent)]
pub struct Error(crate::error::Error);

impl Error {
    /// Whether the machine is at fault, as with no container engine, rather than the scenario.
    pub fn is_environment(&self) -> bool {
        matches!(self.0, crate::error::Error::Environment(_))
    }

    fn new(error: impl Into<crate::error::Error>) -> Self {
        Self(error.into())
    }
}

/// What `unwrap` and a test's `?` print: the message with the lines of the file.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{}", unstyled(&diagnostic(&self.0)))
    }
}

/// Runs nothing of a scenario's on this machine, and reaches no network.
fn safe_loader() -> Loader {
    CompileIn::Container.loader(false)
}
