//! What dnf prints about a transaction, before and after.

use itertools::Itertools;

use super::Dnf;
use crate::manager::call::table;
use crate::manager::libdnf::{Goal, Plan, Query, Sack, describe};
use crate::rpm::Nevra;
use crate::solver::{Action, Id, Reason, StepKind};

const RULE: &str = "================================================================================";

/// The headings of the table in dnf's order, with what goes under each. No reason stands for any.
const SECTIONS: [(&str, StepKind, Option<Reason>); 9] = [
    ("Installing", StepKind::Install, Some(Reason::Requested)),
    ("Upgrading", StepKind::Upgrade, None),
    ("Reinstalling", StepKind::Reinstall, None),
    ("Installing dependencies", StepKind::Install, Some(Reason::Dependency)),
    ("Installing weak dependencies", StepKind::Install, Some(Reason::Weak)),
    ("Removing", StepKind::Erase, Some(Reason::Requested)),
    ("Removing dependent packages", StepKind::Erase, Some(Reason::Dependency)),
    ("Removing unused dependencies", StepKind::Erase, Some(Reason::Unneeded)),
    ("Downgrading", StepKind::Downgrade, None),
];

/// A package in the table, with what it replaces.
type Entry<'a> = (Id, &'a [Id]);

impl Dnf<'_, '_> {
    pub fn show_plan(&mut self, goal: &Goal, plan: &Plan, sack: &Sack) {
        if !self.talkative {
            return;
        }
        let pool = &sack.pool;
        let [conflicting, broken] = self.skipped(goal, plan, sack);
        let mut sections: Vec<(&str, Vec<Entry>)> = Vec::new();
        for (heading, kind, reason) in SECTIONS {
            sections.push((heading, plan.of_kind(kind, reason).map(|step| (step.id, &step.replaces[..])).collect()));
        }
        let skipped = |ids: &Query| ids.iter().map(|&id| (id, &[][..])).collect();
        sections.push(("Skipping packages with conflicts", skipped(&conflicting)));
        sections.push(("Skipping packages with broken dependencies", skipped(&broken)));
        sections.retain(|(_, entries)| !entries.is_empty());
        if sections.is_empty() {
            return;
        }
        sections.iter_mut().for_each(|(_, entries)| entries.sort_by_key(|(id, _)| pool.nevra(*id)));
        let mut rows = vec![["Package", "Architecture", "Version", "Repository"].map(String::from).to_vec()];
        for &(id, _) in sections.iter().flat_map(|(_, entries)| entries) {
            let Nevra { name, evr, arch } = pool.nevra(id);
            rows.push(vec![name.clone(), arch.clone(), evr.to_string(), self.origin(id, sack)]);
        }
        let mut lines = table(&rows, "  ").into_iter();
        self.say(format_args!("{RULE}\n {}\n{RULE}", lines.next().unwrap_or_default()));
        for (heading, entries) in sections {
            self.say(format_args!("{heading}:"));
            for ((id, replaces), line) in entries.into_iter().zip(&mut lines) {
                self.say(format_args!(" {line}"));
                for old in replaces.iter().map(|&old| pool.nevra(old)).filter(|old| old.name != pool.nevra(id).name) {
                    self.say(format_args!("     replacing  {}.{} {}", old.name, old.arch, old.evr));
                }
            }
        }
        self.show_summary(plan, (&conflicting | &broken).len());
    }

    fn show_summary(&mut self, plan: &Plan, skipped: usize) {
        use StepKind::*;
        let kinds = [("Install", Install), ("Upgrade", Upgrade), ("Remove", Erase), ("Downgrade", Downgrade)];
        let counts = kinds.map(|(verb, kind)| (verb, plan.of_kind(kind, None).count()));
        let rows = counts.into_iter().chain([("Skip", skipped)]).filter(|(_, count)| *count > 0);
        let row = |(verb, count): (&str, usize)| {
            vec![verb.to_owned(), format!("{count} Package{}", if count == 1 { "" } else { "s" })]
        };
        let lines = table(&rows.map(row).collect_vec(), "  ");
        self.say(format_args!("\nTransaction Summary\n{RULE}\n{}\n", lines.join("\n")));
    }

    /// Warns of what a lenient goal left out, and gives those with conflicts and those with broken dependencies.
    fn skipped(&mut self, goal: &Goal, plan: &Plan, sack: &Sack) -> [Query; 2] {
        if (goal.best && self.strict()) || goal.jobs.iter().all(|job| job.action == Action::Erase) {
            return Default::default();
        }
        let Err(unsolved) = goal.insisting().resolve(sack, &self.config, self.call.system.memory()) else {
            return Default::default();
        };
        self.warn(format_args!("\n{}", describe(sack, &unsolved)));
        let in_plan: Query = plan.steps.iter().map(|step| step.id).collect();
        let conflicting = &sack.available(&unsolved.conflicting()) - &in_plan;
        [conflicting.clone(), &(&sack.available(&unsolved.broken()) - &in_plan) - &conflicting]
    }

    pub fn show_outcome(&mut self, plan: &Plan, sack: &Sack, failed: &[Nevra]) {
        use StepKind::*;
        let done =
            |kind| plan.of_kind(kind, None).map(|step| sack.pool.nevra(step.id)).filter(|one| !failed.contains(one));
        let kinds = [
            ("Upgraded", Upgrade),
            ("Downgraded", Downgrade),
            ("Installed", Install),
            ("Reinstalled", Reinstall),
            ("Removed", Erase),
        ];
        let sections = kinds.map(|(heading, kind)| (heading, done(kind).collect_vec()));
        self.call.print("");
        for (heading, packages) in sections.into_iter().chain([("Failed", failed.iter().collect())]) {
            if !packages.is_empty() {
                self.call.print(format_args!("{heading}:\n  {}", packages.iter().sorted().join("\n  ")));
            }
        }
        self.call.print("");
    }

    /// The repo of an available package, or `@` and the repo that an installed one came from.
    pub fn origin(&mut self, id: Id, sack: &Sack) -> String {
        let from = self.call.system.memory().origin(sack.pool.nevra(id)).filter(|_| sack.pool.is_installed(id));
        from.map_or_else(|| sack.pool.source(id).name.clone(), |repo| format!("@{repo}"))
    }
}
