//! The verbs that only look: `check-upgrade`, `list`, `info`, `search` and `provides`.

use itertools::Itertools;

use super::Dnf5;
use super::grammar::Verb;
use super::requests::find;
use crate::manager::call::{Flow, table};
use crate::manager::libdnf::{Goal, Query, Sack, Search, wants_advisories};
use crate::rpm::{Evr, Nevra};
use crate::solver::Id;

const OBSOLETING: &str = "Obsoleting packages";
const NO_MATCHES: &str = "No matches found.";

fn upgrades(sack: &Sack, among: &Query) -> Query {
    sack.upgrades(&sack.latest_by_priority(&sack.available(among)))
}

impl Dnf5<'_, '_> {
    /// The heading is on stdout with no blank line after it, and Puppet's provider takes it for a package's name.
    /// A successor under another name is not listed unless it also upgrades something.
    pub fn check_upgrade(&mut self, patterns: &[String]) -> Flow<i32> {
        let mut sack = self.sack(patterns)?;
        self.apply_locks(&mut sack)?;
        let among = if wants_advisories(self.call, &self.arguments) {
            Query::new()
        } else {
            sack.matching(patterns, Search::NAMES)
        };
        let upgrades = upgrades(&sack, &among);
        let obsoleting = &upgrades & &sack.obsoleters(&sack.all_installed());
        Ok(if self.show_lists(&[("Upgrades", upgrades), (OBSOLETING, obsoleting)], &sack) { 100 } else { 0 })
    }

    pub fn list(&mut self, verb: Verb, patterns: &[String]) -> Flow {
        let scopes = ["--available", "--installed", "--extras", "--obsoletes", "--upgrades", "--autoremove"];
        let scope = scopes.into_iter().find(|scope| self.arguments.has(scope)).unwrap_or_default();
        let sack = &if matches!(scope, "--installed" | "--autoremove") { self.local_sack()? } else { self.sack(&[])? };
        let among = sack.matching(patterns, Search::NAMES);
        let (installed, available) = (sack.installed(&among), sack.available(&among));
        let every_build = self.arguments.has("--showduplicates");
        let offered = |newest: Query| ("Available packages", if every_build { available.clone() } else { newest });
        let sections = match scope {
            "--installed" => vec![("Installed packages", installed)],
            "--available" => vec![offered(sack.latest_by_priority(&available))],
            "--extras" => vec![("Extra packages", sack.extras(&installed))],
            "--obsoletes" => vec![(OBSOLETING, &sack.best_priority(&available) & &sack.obsoleters(&installed))],
            "--upgrades" => vec![("Available upgrades", upgrades(sack, &among))],
            "--autoremove" => {
                vec![("Autoremove packages", &Goal::unneeded(sack, &self.config, self.call.system.memory()) & &among)]
            }
            _ => vec![("Installed packages", installed), offered(sack.newest_unless_installed(&among))],
        };
        let show = if verb == Verb::Info { Self::show_details } else { Self::show_lists };
        if show(self, &sections, sack) || patterns.is_empty() { Ok(()) } else { self.call.fail(1, NO_MATCHES) }
    }

    /// All sections share their columns. False if all are empty.
    fn show_lists(&mut self, sections: &[(&str, Query)], sack: &Sack) -> bool {
        let (mut rows, mut lengths) = (Vec::new(), Vec::new());
        for (heading, ids) in sections.iter().filter(|(_, ids)| !ids.is_empty()) {
            let start = rows.len();
            for &id in ids.iter().sorted_by_key(|&&id| sack.pool.nevra(id)) {
                rows.push(self.row("", id, sack));
                if *heading == OBSOLETING {
                    let obsolete = sack.pool.package(id).obsoletes.iter().flat_map(|one| sack.pool.providers(one));
                    rows.extend(sack.installed(&sack.visible(obsolete)).iter().map(|&old| self.row("    ", old, sack)));
                }
            }
            lengths.push((heading, rows.len() - start));
        }
        let mut lines = table(&rows, " ").into_iter();
        let blocks =
            lengths.into_iter().map(|(heading, length)| format!("{heading}\n{}", (&mut lines).take(length).join("\n")));
        self.show_blocks(&blocks.collect_vec())
    }

    fn row(&mut self, indent: &str, id: Id, sack: &Sack) -> Vec<String> {
        let nevra = sack.pool.nevra(id);
        vec![format!("{indent}{}.{}", nevra.name, nevra.arch), nevra.evr.to_string(), self.origin(id, sack)]
    }

    fn show_details(&mut self, sections: &[(&str, Query)], sack: &Sack) -> bool {
        let mut blocks = Vec::new();
        for (heading, ids) in sections.iter().filter(|(_, ids)| !ids.is_empty()) {
            let details = |&id: &Id| {
                let Nevra { name, evr: Evr { epoch, version, release }, arch } = sack.pool.nevra(id);
                let place = if sack.pool.is_installed(id) { "From repository" } else { "Repository" };
                let fields = ["Name", "Epoch", "Version", "Release", "Architecture", place];
                let values = [name, &epoch.to_string(), version, release, arch, &self.origin(id, sack)];
                fields.iter().zip(values).map(|(field, value)| format!("{field:15} : {value}")).join("\n")
            };
            blocks.push(format!("{heading}\n{}", ids.iter().map(details).sorted().join("\n\n")));
        }
        self.show_blocks(&blocks)
    }

    fn show_blocks(&mut self, blocks: &[String]) -> bool {
        if !blocks.is_empty() {
            self.call.print(blocks.join("\n\n"));
        }
        !blocks.is_empty()
    }

    pub fn search(&mut self, terms: &[String]) -> Flow {
        match self.sack(&[])?.search(terms, self.arguments.has("--all")) {
            names if names.is_empty() => self.call.print_error(NO_MATCHES),
            names => self.call.print(format_args!("Matched fields: name\n {}", names.iter().join("\n "))),
        }
        Ok(())
    }

    pub fn provides(&mut self, specs: &[String]) -> Flow {
        let sack = self.sack(specs)?;
        let found: Query = specs.iter().flat_map(|spec| find(&sack, spec, Search::ANYTHING).1).collect();
        let block = |&id: &Id| format!("{}\nRepo         : {}", sack.pool.nevra(id), sack.pool.source(id).name);
        if self.show_blocks(&found.iter().map(block).collect_vec()) { Ok(()) } else { self.call.fail(1, NO_MATCHES) }
    }
}
