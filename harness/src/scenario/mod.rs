//! The scenario file, and the typed [`Scenario`] that each of its variants becomes.

mod expectations;
mod model;

pub use expectations::{CheckName, Expectations, FindingPattern, ServiceExpectation, Status};
pub use model::{ApplyOptions, DeclaredCommand, Fault, HostSpec, Manager, RepoSettings, Scenario, ServiceSpec, Step};
