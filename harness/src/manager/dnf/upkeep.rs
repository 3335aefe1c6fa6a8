//! The verbs that look after the cache, the repos and the history.

use itertools::Itertools;

use super::Dnf;
use crate::manager::call::{Flow, table};
use crate::manager::libdnf::Search;
use crate::manager::pattern::Pattern;
use crate::solver::Reason;

impl Dnf<'_, '_> {
    pub fn clean(&mut self, kinds: &[String]) -> Flow {
        for kind in kinds {
            let memory = self.call.system.memory();
            match kind.as_str() {
                "all" | "metadata" => memory.cache.clear(),
                "expire-cache" => memory.cache.values_mut().for_each(|cached| cached.stamp = None),
                "packages" | "dbcache" => {}
                other => return super::misuse(self.call, format_args!("invalid choice: '{other}'")),
            }
        }
        self.say("0 files removed");
        Ok(())
    }

    /// Like any other verb, it leaves a cache that has not expired as it is.
    pub fn makecache(&mut self) -> Flow {
        self.require_repos()?;
        self.load_repos()?;
        self.say("Metadata cache created.");
        Ok(())
    }

    pub fn repolist(&mut self, words: &[String]) {
        let scopes = ["all", "disabled", "enabled"];
        let asked = |scope: &&str| self.arguments.has(&format!("--{scope}")) || words.iter().any(|word| word == scope);
        let scope = scopes.into_iter().find(asked).unwrap_or("enabled");
        let patterns = words.iter().filter(|word| !scopes.contains(&word.as_str())).map(|word| Pattern::new(word));
        let patterns = patterns.collect_vec();
        let mut rows = vec![["repo id", "repo name", "status"].map(String::from).to_vec()];
        for repo in self.config.repos.iter().sorted_by_key(|repo| &repo.id) {
            let status = if repo.enabled() { "enabled" } else { "disabled" };
            let named = patterns.iter().any(|pattern| pattern.matches(&repo.id));
            if named || (patterns.is_empty() && ["all", status].contains(&scope)) {
                rows.push([&repo.id, repo.name(), status].map(String::from).into());
            }
        }
        if scope != "all" && patterns.is_empty() {
            rows.iter_mut().for_each(|row| row.truncate(2));
        }
        if rows.len() > 1 {
            self.call.print(table(&rows, "    ").join("\n"));
        }
    }

    pub fn mark(&mut self, words: &[String]) -> Flow {
        let (reason, verb) = match words[0].as_str() {
            "install" | "group" => (Reason::Requested, "marked"),
            "remove" => (Reason::Dependency, "unmarked"),
            other => return super::misuse(self.call, format_args!("invalid choice: '{other}'")),
        };
        let sack = self.local_sack()?;
        for spec in &words[1..] {
            let found = sack.find(spec, Search::ANYTHING).1;
            if found.is_empty() {
                return self.error(format_args!("Package {spec} is not installed."));
            }
            for nevra in found.into_iter().map(|id| sack.pool.nevra(id)) {
                self.call.system.memory().record(nevra, reason, None);
                self.say(format_args!("{nevra} {verb} as user installed."));
            }
        }
        Ok(())
    }

    pub fn config_manager(&mut self, patterns: &[String]) -> Flow {
        let Some(enabled) = self.arguments.switch("--set-enabled", "--set-disabled") else {
            return self.call.pretend("`dnf config-manager` without `--set-enabled` or `--set-disabled`");
        };
        for pattern in patterns.iter().flat_map(|patterns| patterns.split(',')) {
            let repos = self.config.repos.iter().filter(|repo| Pattern::new(pattern).matches(&repo.id)).collect_vec();
            if repos.is_empty() {
                return self.error(format_args!("No matching repo to modify: {pattern}."));
            }
            for repo in repos {
                repo.save_setting(self.call, "enabled", if enabled { "1" } else { "0" })?;
            }
        }
        Ok(())
    }

    pub fn needs_restarting(&mut self) -> Flow<i32> {
        if !self.arguments.has("--reboothint") {
            return self.call.pretend("`needs-restarting` without `-r`");
        }
        Ok(self.call.report_reboot(1))
    }
}
