//! Filling the sack from the rpm database, the cache and the repos.

use super::Dnf;
use crate::manager::call::Flow;
use crate::manager::libdnf::Sack;
use crate::manager::repos::{Refresh, RepoDefinition};
use crate::solver::Source;

impl Dnf<'_, '_> {
    /// Installed packages only.
    pub fn local_sack(&mut self) -> Flow<Sack> {
        Sack::load(self.call, &self.config, Vec::new(), &[])
    }

    pub fn sack(&mut self, specs: &[String]) -> Flow<Sack> {
        let sources = self.load_repos()?;
        Sack::load(self.call, &self.config, sources, specs)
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
            let message = match self.config.load_repo(self.call, &repo, self.arguments.has("--refresh")) {
                Ok(source) => {
                    // Puppet's version ranges work only if some line comes before a listing.
                    if self.call.system.memory().cache.get(&repo.id) != before.get(&repo.id) {
                        self.say(format_args!("{:47} 1.0 MB/s | 1.0 kB     00:00", repo.name()));
                    }
                    sources.push(source);
                    continue;
                }
                Err(refresh) => unavailable(&repo, refresh),
            };
            if !self.config.may_skip(&repo) {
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
