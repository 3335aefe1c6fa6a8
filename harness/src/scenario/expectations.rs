//! What a scenario says must hold.

use std::fmt;

use crate::error::Location;

pub const EVENT_VERBS: [&str; 11] =
    ["install", "upgrade", "downgrade", "erase", "start", "stop", "restart", "write", "delete", "exec", "reboot"];

#[derive(Debug, Clone, Default)]
pub struct Expectations {
    pub location: Option<Location>,
    /// At the end of the scenario, `None` means the same as an empty list.
    pub findings: Option<Vec<FindingPattern>>,
    pub installed: Vec<String>,
    pub absent: Vec<String>,
    pub resources: Vec<(String, Status)>,
    pub order: Vec<String>,
    pub count: Vec<(String, usize)>,
    pub services: Vec<(String, ServiceExpectation)>,
    /// `None` for a file that must not exist.
    pub files: Vec<(String, Option<String>)>,
    pub reboots: Option<usize>,
    pub booted: Option<String>,
}

#[derive(Debug, Clone, Default)]
pub struct ServiceExpectation {
    pub running: Option<bool>,
    pub enabled: Option<bool>,
    pub loaded: Vec<String>,
    pub restarts: Option<usize>,
}

/// A check, perhaps for one subject only.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FindingPattern {
    pub check: CheckName,
    pub subject: Option<String>,
}

impl fmt::Display for FindingPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.check)?;
        self.subject.iter().try_for_each(|subject| write!(f, " of {subject}"))
    }
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, strum::Display, strum::EnumString, strum::VariantNames,
)]
#[strum(serialize_all = "kebab-case")]
pub enum CheckName {
    Cycle,
    Failure,
    Timeout,
    Flapping,
    PhantomChange,
    RestartLoop,
    LateConvergence,
    LostRefresh,
    Drift,
    Collateral,
    EarlyRestart,
    StaleService,
    OverwrittenFile,
    RebootPending,
    RebootLoop,
    LostChange,
    BrokenRpmdb,
    /// Only `explore` looks for it.
    OrderDependent,
}

/// What became of a resource in one apply, as Puppet's report would have it.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Hash,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
    strum::IntoStaticStr,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Status {
    Changed,
    Unchanged,
    Failed,
    Skipped,
    Noop,
}
