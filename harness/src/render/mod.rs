//! Reports for people and programs.
//!
//! A [`Format`] makes an [`Entry`] of each outcome, on the thread that ran it, and a document of all the entries.

pub mod comparison;
mod diagnostic;
pub mod graph;
mod human;
mod json;
mod text;

use std::time::Duration;

pub use diagnostic::diagnostic;
pub use human::{Detail, details, diff};
pub use json::{Finding, Resource, Run, Step};
pub use text::{printable, unstyled};

use crate::error::Error;
use crate::run::{Ending, Outcome};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Human,
    Json,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Passed,
    Failed,
    Skipped,
    Broken,
}

impl Standing {
    fn of(outcome: &Outcome) -> Self {
        match outcome.ending {
            Ending::Skipped(_) => Self::Skipped,
            Ending::Broken(_) => Self::Broken,
            Ending::Ran { .. } if outcome.passed() => Self::Passed,
            Ending::Ran { .. } => Self::Failed,
        }
    }

    fn word(self) -> &'static str {
        match self {
            Self::Passed => "pass",
            Self::Failed => "FAIL",
            Self::Skipped => "skip",
            Self::Broken => "ERROR",
        }
    }
}

/// What is kept of an outcome until the end, so that a long suite doesn't hold every report.
#[derive(Debug)]
pub struct Entry {
    pub scenario: String,
    pub target: String,
    pub standing: Standing,
    pub error: Option<Error>,
    pub took: Duration,
    /// Its part of the output, in the format's own terms.
    pub body: String,
}

impl Format {
    pub fn entry(self, outcome: &Outcome, detail: Detail) -> Entry {
        Entry {
            scenario: outcome.scenario.clone(),
            target: outcome.target.clone(),
            standing: Standing::of(outcome),
            error: if let Ending::Broken(error) = &outcome.ending { Some(error.clone()) } else { None },
            took: outcome.took,
            body: match self {
                Self::Human => human::entry(outcome, detail),
                Self::Json => json::run(outcome),
            },
        }
    }

    /// Whether each body is printed as it comes, ahead of the document.
    pub fn streams(self) -> bool {
        self == Self::Human
    }

    pub fn document(self, entries: &[Entry], took: Duration) -> String {
        match self {
            Self::Human => human::summary(entries, took),
            Self::Json => json::document(entries),
        }
    }
}
