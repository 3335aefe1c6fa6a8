//! What RPM knows: versions, capabilities, packages and repos.

mod capability;
mod package;
mod version;

pub use capability::{Capability, Comparison, Dependency};
pub use package::{ConfigKind, Package, PackagedFile, Repo, ScriptPhase};
pub use version::{Evr, Nevra};
