//! The verbs that look after the cache, the repos and the reasons of packages.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::setup::REPO_OVERRIDES;
use super::{Dnf5, misuse, unknown};
use crate::manager::call::Flow;
use crate::manager::libdnf::{Query, Search};
use crate::manager::pattern::Pattern;
use crate::manager::settings::Settings;
use crate::report::{Entry, EntryKind};
use crate::solver::Reason;

impl Dnf5<'_, '_> {
    pub fn clean(&mut self, kinds: &[String]) -> Flow {
        if let Some(kind) = kinds.iter().find(|kind| !self.call.system.memory().clean(kind)) {
            return misuse(self.call, format_args!("Unknown cache type \"{kind}\""));
        }
        self.call.print("Removed 0 files, 0 directories (total of 0 B). 0 errors occurred.");
        Ok(())
    }

    pub fn makecache(&mut self) -> Flow {
        self.load_repos()?;
        self.call.print("Metadata cache created.");
        Ok(())
    }

    pub fn repolist(&mut self, patterns: &[String]) {
        let scope = ["all", "disabled"].into_iter().find(|scope| self.arguments.has(&format!("--{scope}")));
        self.config.show_repos(self.call, scope.unwrap_or("enabled"), patterns.iter());
    }

    pub fn mark(&mut self, reason: &str, specs: &[String]) -> Flow {
        let reason = match reason {
            "user" => Reason::Requested,
            "dependency" => Reason::Dependency,
            "weak" => Reason::Weak,
            "group" => return self.call.pretend("`dnf mark group`"),
            other => return unknown(self.call, other, "mark"),
        };
        let (sack, mut marked) = (self.local_sack()?, Query::new());
        for spec in specs {
            let found = sack.find(spec, Search::ANYTHING).1;
            if found.is_empty() && !self.skips("skip_unavailable") {
                return self
                    .call
                    .fail(1, format_args!("Failed to resolve the transaction:\nNo match for argument: {spec}"));
            }
            marked.extend(found);
        }
        self.confirm()?;
        marked.into_iter().for_each(|id| self.call.system.memory().record(sack.pool.nevra(id), reason, None));
        self.say("Complete!");
        Ok(())
    }

    /// A repo's own file stays as it is; the change goes into a file that overrides it.
    pub fn config_manager(&mut self, action: &str, words: &[String]) -> Flow {
        let changes = match action {
            "enable" => words.iter().map(|repo| (&**repo, "enabled", "1")).collect(),
            "disable" => words.iter().map(|repo| (&**repo, "enabled", "0")).collect(),
            "setopt" if let Some(changes) = words.iter().map(|word| repo_setting(word)).collect::<Option<Vec<_>>>() => {
                changes
            }
            "setopt" | "unsetopt" | "setvar" | "unsetvar" => {
                return self.call.pretend(format_args!("this use of `dnf config-manager {action}`"));
            }
            other => return unknown(self.call, other, "config-manager"),
        };
        let path = format!("{REPO_OVERRIDES}/99-config_manager.repo");
        let text = self.call.read(&path)?.unwrap_or_default();
        let mut sections: BTreeMap<_, _> = Settings::parse(&text).unwrap_or_default().into_iter().collect();
        for (pattern, key, value) in changes {
            let ids = self.config.repos.iter().map(|repo| &repo.id).filter(|id| Pattern::new(pattern).matches(id));
            let ids = ids.collect_vec();
            if ids.is_empty() {
                return self.call.fail(1, format_args!("No matching repository to modify: {pattern}"));
            }
            ids.into_iter().for_each(|id| sections.entry(id.clone()).or_default().set(key, value));
        }
        let section = |(id, settings): (&String, &Settings)| {
            format!("[{id}]\n{}", settings.entries().map(|(key, value)| format!("{key}={value}\n")).join(""))
        };
        if self.call.system.entry(REPO_OVERRIDES)?.is_none() {
            let made = self.call.system.write(REPO_OVERRIDES, &Entry::new(EntryKind::Folder))?;
            made.or_else(|message| self.call.fail(1, message))?;
        }
        self.call.write(&path, &sections.iter().map(section).join(""))
    }
}

/// `REPO.KEY=VALUE`, in its parts.
fn repo_setting(word: &str) -> Option<(&str, &str, &str)> {
    let (name, value) = word.split_once('=')?;
    name.rsplit_once('.').map(|(repo, key)| (repo, key, value))
}
