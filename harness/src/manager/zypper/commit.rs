//! The commands that change packages: solve, sum up, ask, and call rpm for each package.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::grammar::Verb;
use super::world::World;
use super::{Zypper, exit, problems};
use crate::manager::call::{Flow, Stop};
use crate::solver::{Reason, Solution, Step, StepKind};

const ABORTED: &str = "Problem occurred during or after installation or removal of packages:\n\
                       Installation has been aborted as directed.\nPlease see the above error message for a hint.";

impl Zypper<'_, '_> {
    pub fn transact(&mut self) -> Flow {
        let world = self.world()?;
        let marks = self.mark(&world)?;
        let requests = self.requests(marks, &world)?;
        let solution = self.solve(&requests, &world);
        // An update of everything goes on with what it can have.
        if !self.updates_all() {
            self.say("Resolving package dependencies...");
            if solution.failed() {
                self.tell(problems::describe(&solution, &requests, &world));
                return Err(Stop::Exit(exit::ZYPP));
            }
        }
        let steps = solution.steps();
        if steps.is_empty() {
            self.say("Nothing to do.");
            return Ok(());
        }
        self.sum_up(&steps, &world);
        if !self.unattended() {
            return self.fail(
                exit::ZYPP,
                "Cannot read input: bad stream or EOF.\nIf you run zypper without a terminal, use '--non-interactive' \
                 global\noption to make zypper use default answers to prompts.",
            );
        }
        self.tell("Continue? [y/n/v/...? shows all options] (y): y");
        if self.arguments.has("--dry-run") {
            return Ok(());
        }
        if self.call.system.fault().repo_down && steps.iter().any(|step| step.kind != StepKind::Erase) {
            return self.fail(exit::COMMIT, format_args!("The repository is out of reach.\n{ABORTED}"));
        }
        if self.arguments.has("--download-only") || self.arguments.values("--download").contains("only") {
            return Ok(());
        }
        self.commit(&steps, &solution, &world)
    }

    fn sum_up(&mut self, steps: &[Step], world: &World) {
        let name = |id| world.pool.nevra(id).name.as_str();
        let shown = |id| match world.installed(name(id)).len() {
            0 | 1 => name(id).to_owned(),
            _ => world.pool.nevra(id).without_arch(),
        };
        let of_kind = |kind| steps.iter().filter(move |step| step.kind == kind).map(|step| shown(step.id));
        let obsoleted = steps
            .iter()
            .flat_map(|step| step.replaces.iter().map(|&old| name(old)).filter(|old| *old != name(step.id)));
        let groups: [(&str, &str, &str, BTreeSet<String>); 5] = [
            ("", "upgraded", "upgrade", of_kind(StepKind::Upgrade).collect()),
            ("", "downgraded", "downgrade", of_kind(StepKind::Downgrade).collect()),
            ("", "reinstalled", "reinstall", of_kind(StepKind::Reinstall).collect()),
            ("NEW ", "installed", "install", of_kind(StepKind::Install).collect()),
            ("", "REMOVED", "remove", of_kind(StepKind::Erase).chain(obsoleted.map(String::from)).collect()),
        ];
        let mut totals = Vec::new();
        for (adjective, fate, verb, names) in groups.iter().filter(|(.., names)| !names.is_empty()) {
            let (count, plural) = (names.len(), if names.len() == 1 { "" } else { "s" });
            let subject =
                if count == 1 { format!("{adjective}package is") } else { format!("{count} {adjective}packages are") };
            self.tell(format_args!("\nThe following {subject} going to be {fate}:\n  {}", names.iter().join(" ")));
            let noun = if totals.is_empty() { format!("package{plural} ") } else { String::new() };
            totals.push(format!("{count} {}{noun}to {verb}", adjective.to_lowercase()));
        }
        self.tell(format_args!("\n{}.", totals.join(", ")));
    }

    fn commit(&mut self, steps: &[Step], solution: &Solution, world: &World) -> Flow {
        let pool = &world.pool;
        self.remember_reasons(solution, world);
        let commit = self.call.commit(pool, steps, true)?;
        if !commit.refused.is_empty() {
            return self.fail(exit::COMMIT, format_args!("{}\n{ABORTED}", commit.refused.join("\n")));
        }
        for (index, step) in steps.iter().enumerate() {
            let nevra = pool.nevra(step.id);
            let (doing, deed) =
                if step.kind == StepKind::Erase { ("Removing", "Removal") } else { ("Installing", "Installation") };
            if [&step.id].into_iter().chain(&step.replaces).any(|&id| commit.failed.contains(pool.nevra(id))) {
                return self.fail(exit::COMMIT, format_args!("{deed} of {nevra} failed:\n{ABORTED}"));
            }
            self.say(format_args!("({}/{}) {doing}: {nevra} [..done]", index + 1, steps.len()));
        }
        if !commit.script_warnings.is_empty() {
            self.exit_code = exit::SCRIPT_FAILED;
        }
        Ok(())
    }

    /// libzypp keeps a list of the names that nobody asked for, and writes it before rpm runs.
    fn remember_reasons(&mut self, solution: &Solution, world: &World) {
        let (pool, memory) = (&world.pool, self.call.system.memory());
        let requested: BTreeSet<_> = solution.user_installed().into_iter().map(|id| &pool.nevra(id).name).collect();
        for id in pool.ids().filter(|&id| pool.is_installed(id) || solution.keeps(id)) {
            let nevra = pool.nevra(id);
            memory.forget(nevra);
            if solution.keeps(id) && !requested.contains(&nevra.name) {
                memory.record(nevra, Reason::Dependency, None);
            }
        }
    }

    /// `remove` works on the installed packages alone.
    pub fn needs_repos(&self) -> bool {
        let adds = |word: &String| word.starts_with(['+', '~']);
        let removes_only = self.verb == Verb::Remove && !self.arguments.words.iter().any(adds);
        !removes_only && !self.global.has("--disable-repositories")
    }
}
