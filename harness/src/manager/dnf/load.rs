//! Filling the sack from the rpm database, the cache and the repos.

use super::Dnf;
use crate::manager::call::Flow;
use crate::manager::libdnf::Sack;
use crate::manager::repos::{Refresh, RepoDefinition};
use crate::solver::{Family, Pool, Source};

impl Dnf<'_, '_> {
    /// Installed packages only.
    pub fn local_sack(&mut self) -> Flow<Sack> {
        self.sack_with(Vec::new(), false)
    }

    /// A path among `specs` makes dnf read the repos' full lists of files.
    pub fn sack(&mut self, specs: &[String]) -> Flow<Sack> {
        let sources = self.load_repos()?;
        let all_files = specs.iter().any(|spec| spec.starts_with('/') || spec.starts_with("*/"))
            || self.config.main.list("optional_metadata_types").any(|kind| kind == "filelists");
        self.sack_with(sources, all_files)
    }

    fn sack_with(&mut self, sources: Vec<Source>, all_files: bool) -> Flow<Sack> {
        let pool = Pool::new(Family::Libdnf, self.call.system.installed()?, sources, all_files);
        Ok(Sack::new(pool, &self.config))
    }

    pub fn require_repos(&mut self) -> Flow {
        if self.config.enabled_repos().next().is_some() {
            return Ok(());
        }
        self.error(
            r#"There are no enabled repositories in "/etc/yum.repos.d", "/etc/yum/repos.d", "/etc/distro.repos.d"."#,
        )
    }

    pub fn load_repos(&mut self) -> Flow<Vec<Source>> {
        let (mut sources, before) = (Vec::new(), self.call.system.memory().cache.clone());
        for repo in self.config.enabled_repos().cloned().collect::<Vec<_>>() {
            let refresh = match self.config.refresh(&repo) {
                Refresh::IfExpired if self.arguments.has("--refresh") => Refresh::Always,
                refresh => refresh,
            };
            if let Some(source) = repo.load(self.call, refresh) {
                sources.push(source);
                continue;
            }
            self.call.system.memory().expire(&repo.id);
            let message = unavailable(&repo, refresh);
            if self.config.inherited(&repo, "skip_if_unavailable").flag("skip_if_unavailable") != Some(true) {
                return self.error(message);
            }
            self.warn(format_args!("Error: {message}\nIgnoring repositories: {}", repo.id));
        }
        // The line is left out when a repo has just been read.
        if !sources.is_empty()
            && sources.iter().all(|source| before.contains_key(&source.name))
            && self.call.system.memory().cache == before
        {
            self.say("Last metadata expiration check: 0:00:01 ago.");
        }
        Ok(sources)
    }
}

fn unavailable(repo: &RepoDefinition, refresh: Refresh) -> String {
    let id = &repo.id;
    if refresh == Refresh::Never {
        format!("Cache-only enabled but no cache for '{id}'")
    } else if repo.urls().is_empty() {
        format!("Cannot find a valid baseurl for repo: {id}")
    } else {
        format!(
            "Failed to download metadata for repo '{id}': Cannot download repomd.xml: \
             Cannot download repodata/repomd.xml: All mirrors were tried"
        )
    }
}
