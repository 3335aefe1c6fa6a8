//! The machine before the first step.

use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;

use super::Resolver;
use crate::error::{InputError, Result};
use crate::rpm::{Nevra, Package, Repo, inventory};
use crate::scenario::format::{HostKeys, ManagerWord, RepoKeys, Word};
use crate::scenario::yaml::{At, TextOr};
use crate::scenario::{HostSpec, Manager, RepoSettings, ServiceSpec, read_text};

impl From<ManagerWord> for Manager {
    fn from(word: ManagerWord) -> Self {
        match word {
            ManagerWord::Dnf => Self::Dnf,
            ManagerWord::Dnf5 => Self::Dnf5,
            ManagerWord::Zypper => Self::Zypper,
        }
    }
}

impl Resolver<'_> {
    pub(super) fn host(&self, keys: &HostKeys, repos: &[Repo]) -> Result<HostSpec> {
        let transactional = keys.transactional.as_ref().filter(|word| word.value != "false");
        self.refuse("transactional", transactional.map(|word| word.mark))?;
        let mut host = HostSpec {
            manager: keys.manager.into(),
            installed: self.installed(&keys.installed, repos)?,
            locks: keys.locks.iter().map(|lock| self.name("lock", lock, "._+~^:*?-")).try_collect()?,
            files: self.files(&keys.files)?,
            ..HostSpec::default()
        };
        for (key, values) in &keys.config.0 {
            let values: Vec<_> = values.iter().map(|value| self.one_line(value)).try_collect()?;
            host.config.insert(self.name("setting", key, "._-")?, values.join(","));
        }
        for (name, &RepoKeys { configured, enabled, priority }) in &keys.repos.0 {
            let settings =
                RepoSettings { configured: configured != Some(false), enabled: enabled != Some(false), priority };
            host.repos.insert(self.repo_name(name, repos)?, settings);
        }
        for (name, keys) in &keys.services.0 {
            let service =
                ServiceSpec { running: keys.running, enabled: keys.enabled, starts_if: keys.starts_if.clone() };
            host.services.insert(self.unit(name)?, service);
        }
        if let Some(kernel) = &keys.booted {
            let builds = Builds::new(&host.installed);
            host.booted = Some(self.placed(kernel.mark, builds.one(kernel, "the installed packages"))?.nevra.clone());
        }
        Ok(host)
    }

    fn installed(&self, installed: &At<TextOr<Vec<Word>>>, repos: &[Repo]) -> Result<Vec<Arc<Package>>> {
        match &installed.value {
            TextOr::Text(file) => {
                let path = self.project_path(file, installed.mark)?;
                Ok(inventory::resolve(&inventory::parse(&read_text(&path)?, &path.to_string_lossy())?, repos))
            }
            TextOr::Full(words) if words.is_empty() => Ok(Vec::new()),
            TextOr::Full(words) => {
                let builds = Builds::new(repos.iter().flat_map(|repo| repo.packages.iter()));
                let found = words.iter().map(|word| self.placed(word.mark, builds.one(word, "the repos")));
                found.process_results(|found| found.unique_by(|package| &package.nevra).cloned().collect())
            }
        }
    }
}

/// Packages, to be found by what people call them.
pub(super) struct Builds<'a>(HashMap<&'a str, Vec<&'a Arc<Package>>>);

impl<'a> Builds<'a> {
    pub fn new(packages: impl IntoIterator<Item = &'a Arc<Package>>) -> Self {
        Self(packages.into_iter().into_group_map_by(|package| package.nevra.name.as_str()))
    }

    /// The builds of the package that `text` names, whatever version it gives.
    pub fn namesakes(&self, text: &str) -> impl Iterator<Item = &'a Arc<Package>> {
        let with_version = text.parse::<Nevra>().ok().and_then(|nevra| self.0.get(nevra.name.as_str()));
        let bare = self.0.get(text).or_else(|| self.0.get(Nevra::split_arch(text).0));
        bare.into_iter().chain(with_version).flatten().copied()
    }

    pub fn matching(&self, text: &str) -> impl Iterator<Item = &'a Arc<Package>> {
        self.namesakes(text).filter(|package| package.nevra.answers_to(text))
    }

    /// Where `text` leaves the arch open, the host's own is meant.
    fn one(&self, text: &str, among: &str) -> Result<&'a Arc<Package>, InputError> {
        let distinct = self.matching(text).unique_by(|package| &package.nevra);
        match distinct.min_set_by_key(|package| !matches!(&*package.nevra.arch, "x86_64" | "noarch"))[..] {
            [package] => Ok(package),
            [] => Err(self.missing(text, among)),
            ref several => Err(InputError::new(format!("`{text}` could mean several builds"))
                .help(format!("name one of {}", several.iter().map(|package| &package.nevra).join(", ")))),
        }
    }

    pub fn missing(&self, text: &str, among: &str) -> InputError {
        let spellings = self.0.iter().sorted_by_key(|(name, _)| *name).flat_map(|(name, builds)| {
            builds.iter().map(|package| package.nevra.without_arch()).chain([(*name).to_owned()])
        });
        InputError::new(format!("there is no package `{text}` among {among}")).suggest(text, spellings)
    }
}
