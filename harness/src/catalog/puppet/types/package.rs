//! The `package` type.

use itertools::Itertools;

use super::{Checked, Parameters, VersionRange};
use crate::catalog::{PackageWish, WantedState};

#[derive(Debug, Clone)]
pub struct Package {
    pub name: String,
    pub ensure: PackageEnsure,
    /// `None` for the host's default.
    pub provider: Option<PackageProvider>,
    /// Its provider is `yum3`, which switches batching on for the whole catalog.
    pub asks_for_batching: bool,
    pub source: Option<String>,
    pub allow_virtual: bool,
    pub install_only: bool,
    pub install_options: Vec<String>,
    pub uninstall_options: Vec<String>,
    /// The files that it reads, which come first if they are managed.
    pub input_files: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum PackageEnsure {
    Present,
    Latest,
    Absent,
    Purged,
    /// A pin or a range, as written.
    Version(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum PackageProvider {
    Dnf,
    Yum,
    Zypper,
    Rpm,
}

impl Package {
    pub fn new(name: String, ensure: PackageEnsure) -> Self {
        Self {
            name,
            ensure,
            provider: None,
            asks_for_batching: false,
            source: None,
            allow_virtual: true,
            install_only: false,
            install_options: Vec::new(),
            uninstall_options: Vec::new(),
            input_files: Vec::new(),
        }
    }

    pub(super) fn read(parameters: &mut Parameters) -> Checked<Self> {
        let ensure = match parameters.text("ensure").as_deref() {
            None | Some("present" | "installed") => PackageEnsure::Present,
            Some("latest") => PackageEnsure::Latest,
            Some("absent") => PackageEnsure::Absent,
            Some("purged") => PackageEnsure::Purged,
            Some("") => return Err(parameters.invalid("ensure", "installed, latest, absent, purged or a version")),
            Some(version) => PackageEnsure::Version(version.into()),
        };
        if parameters.text("mark").as_deref() == Some("hold") {
            parameters.assume("`mark` has no effect, since Puppet's RPM providers can't hold a package");
        }
        Ok(Self {
            provider: parameters.text("provider").and_then(|provider| provider.parse().ok()),
            asks_for_batching: parameters.text("provider").as_deref() == Some("yum3"),
            source: parameters.text("source"),
            allow_virtual: parameters.flag("allow_virtual")?.unwrap_or(true),
            install_only: parameters.is_on("install_only")?,
            install_options: parameters.list("install_options"),
            uninstall_options: parameters.list("uninstall_options"),
            input_files: ["responsefile", "adminfile", "source"]
                .iter()
                .flat_map(|name| parameters.list(name))
                .collect(),
            ..Self::new(parameters.name("name"), ensure)
        })
    }

    /// The install options that also count for queries.
    pub fn repo_options(&self) -> Vec<String> {
        let starting = |start| self.install_options.iter().filter(move |option| option.starts_with(start)).unique();
        ["--disablerepo=", "--enablerepo=", "--disableexcludes="].into_iter().flat_map(starting).cloned().collect()
    }

    pub(super) fn wanted(&self) -> WantedState {
        WantedState::Package { name: self.name.clone(), wish: self.wish() }
    }

    pub fn wish(&self) -> PackageWish {
        match &self.ensure {
            PackageEnsure::Present => PackageWish::Installed,
            PackageEnsure::Latest => PackageWish::Latest,
            PackageEnsure::Absent | PackageEnsure::Purged => PackageWish::Absent,
            PackageEnsure::Version(text) => match VersionRange::parse(text) {
                Some(range) => PackageWish::Range(range.bounds()),
                None => PackageWish::Pinned(text.clone()),
            },
        }
    }
}
