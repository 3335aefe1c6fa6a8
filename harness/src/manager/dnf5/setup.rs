//! dnf5's settings, and filling the sack from the rpm database, the cache and the repos.

use itertools::Itertools;

use super::grammar::is_setting;
use super::{Dnf5, misuse};
use crate::manager::arguments::Arguments;
use crate::manager::call::{Call, Flow};
use crate::manager::libdnf::{Config, Sack};
use crate::manager::repos::{Refresh, RepoDefinition};
use crate::manager::settings::Settings;
use crate::solver::Source;

pub const REPO_OVERRIDES: &str = "/etc/dnf/repos.override.d";
const DROP_INS: &str = "/etc/dnf/libdnf5.conf.d";

/// The options that stand for a setting, beside those that dnf 4 has too.
const SWITCHES: [(&str, &str, &str); 2] = [
    ("--allow-downgrade", "--no-allow-downgrade", "allow_downgrade"),
    ("--allow-vendor-change", "--no-allow-vendor-change", "allow_vendor_change"),
];

impl<'a, 'b> Dnf5<'a, 'b> {
    pub fn new(call: &'a mut Call<'b>, mut arguments: Arguments) -> Flow<Self> {
        for option in arguments.values("--setopt") {
            match option.split_once('=') {
                Some((key, _)) if key.contains('.') || is_setting(key) => {}
                Some((key, _)) => misuse(call, format_args!("setopt: \"{option}\": Option \"{key}\" not found"))?,
                None => misuse(call, format_args!("setopt: Badly formatted argument value \"{option}\""))?,
            }
        }
        for RepoDefinition { id, settings, .. } in RepoDefinition::read_all(call, REPO_OVERRIDES)?.iter().rev() {
            let options = settings.entries().map(|(key, value)| ("--setopt", format!("{id}.{key}={value}")));
            arguments.options.splice(..0, options);
        }
        let drop_ins = call.read_folder(DROP_INS, ".conf")?;
        let sections = drop_ins.iter().flat_map(|(_, text)| Settings::parse(text).unwrap_or_default()).collect_vec();
        let given = sections.iter().filter(|(name, _)| name == "main").flat_map(|(_, main)| main.entries());
        let config = Config::read(call, &arguments, &[("best", "1")].into_iter().chain(given).collect_vec())?;
        let mut dnf = Self { call, arguments, config };
        dnf.respell_settings();
        dnf.switch_repos()?;
        Ok(dnf)
    }

    /// Puts what dnf5 spells differently into the terms of dnf 4.
    fn respell_settings(&mut self) {
        let main = &mut self.config.main;
        for (on, off, key) in SWITCHES {
            if let Some(is_on) = self.arguments.switch(on, off) {
                main.set(key, if is_on { "1" } else { "0" });
            }
        }
        if self.arguments.has("--skip-unavailable") {
            main.set("skip_unavailable", "1");
        }
        if matches!(main.text("cacheonly"), Some("all" | "metadata")) {
            main.set("cacheonly", "1");
        }
        let scopes = main.list("disable_excludes").filter(|scope| *scope != "all");
        let scopes = scopes.map(|scope| if scope == "*" { "all" } else { scope }).join(",");
        main.set("disable_excludes", &scopes);
        // The setting adds to this default, where in dnf 4 it replaces it.
        main.append("protected_packages", "dnf5,glob:/etc/dnf/protected.d/*.conf");
    }

    fn switch_repos(&mut self) -> Flow {
        match self.config.switch_repos(&self.arguments).first() {
            Some((pattern, _)) => misuse(self.call, format_args!("No matching repositories for {pattern}")),
            None => Ok(()),
        }
    }

    /// Whether `skip_broken` or `skip_unavailable` is on. The older `strict` stands for both.
    pub fn skips(&self, key: &str) -> bool {
        self.config.main.flag(key).unwrap_or(!self.config.left_on("strict"))
    }

    /// Installed packages only.
    pub fn local_sack(&mut self) -> Flow<Sack> {
        Sack::load(self.call, &self.config, Vec::new(), &[])
    }

    /// With no regard to version locks.
    pub fn sack(&mut self, specs: &[String]) -> Flow<Sack> {
        let sources = self.load_repos()?;
        Sack::load(self.call, &self.config, sources, specs)
    }

    pub fn load_repos(&mut self) -> Flow<Vec<Source>> {
        self.say("Updating and loading repositories:");
        let mut sources = Vec::new();
        for repo in self.config.enabled_repos() {
            match self.config.load_repo(self.call, repo, self.arguments.has("--refresh")) {
                Ok(source) => sources.push(source),
                Err(_) if self.config.may_skip(repo) => {}
                Err(refresh) => return self.call.fail(1, unavailable(repo, refresh)),
            }
        }
        self.say("Repositories loaded.");
        Ok(sources)
    }
}

fn unavailable(repo: &RepoDefinition, refresh: Refresh) -> String {
    let id = &repo.id;
    match repo.urls().first() {
        _ if refresh == Refresh::Never => format!("Cache-only enabled but no cache for repository \"{id}\""),
        None => format!("No valid source (baseurl, mirrorlist or metalink) found for repository \"{id}\""),
        Some(url) => {
            format!("Failed to download metadata (baseurl: \"{url}\") for repository \"{id}\": Usable URL not found")
        }
    }
}
