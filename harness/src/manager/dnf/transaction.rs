//! The verbs that change packages: resolve the goal, ask, and have rpm carry it out.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::Dnf;
use super::grammar::{GRAMMAR, Verb};
use crate::manager::call::{Flow, Stop};
use crate::manager::libdnf::{Goal, Plan, Sack, Unsolved, describe};
use crate::rpm::Nevra;
use crate::solver::StepKind;

impl Dnf<'_, '_> {
    pub fn transact(&mut self, verb: Verb, specs: &[String]) -> Flow {
        let removes = verb == Verb::Remove || (verb == Verb::Autoremove && !specs.is_empty());
        let only_removes = removes && !self.arguments.has("--duplicates");
        if verb == Verb::Autoremove {
            self.config.main.set("clean_requirements_on_remove", "1");
        } else if !removes {
            self.require_repos()?;
        }
        let mut sack = if only_removes { self.local_sack()? } else { self.sack(specs)? };
        self.apply_locks(&mut sack)?;
        let mut goal = self.goal(&sack)?;
        goal.allow_erasing |= only_removes;
        self.request(verb, specs, &sack, &mut goal)?;
        self.carry_out(&goal, &sack)
    }

    fn goal(&mut self, sack: &Sack) -> Flow<Goal> {
        let mut goal = Goal::new(self.call, sack, &self.config)?;
        goal.allow_erasing = self.arguments.has("--allowerasing");
        Ok(goal)
    }

    /// Runs a script of verbs, which `run` turns into one transaction. The exit code is 0 whatever fails in it.
    pub fn shell(&mut self, words: &[String]) -> Flow {
        let Some(path) = words.first() else { return self.call.pretend("`dnf shell` without a script file") };
        let Some(script) = self.call.read(path)? else {
            self.say(format_args!("Error: Cannot open {path} for reading"));
            return Err(Stop::Exit(1));
        };
        let lines = script.lines().filter(|line| !line.starts_with('#')).filter_map(shlex::split);
        let mut pending = None;
        for line in lines.filter(|line| !line.is_empty()) {
            let (sack, goal) = match &mut pending {
                Some(pending) => pending,
                None => {
                    let mut sack = self.sack(&[])?;
                    self.apply_locks(&mut sack)?;
                    let goal = self.goal(&sack)?;
                    pending.insert((sack, goal))
                }
            };
            let outcome = match line.iter().map(String::as_str).collect_vec()[..] {
                ["quit" | "exit"] => break,
                ["run"] | ["ts" | "transaction", "run"] => {
                    let outcome = self.carry_out(goal, sack);
                    pending = None;
                    outcome
                }
                _ => self.shell_request(&line, sack, goal),
            };
            match outcome {
                Err(Stop::Exit(_)) if !self.call.was_cut_off() => {}
                other => other?,
            }
        }
        Ok(())
    }

    fn shell_request(&mut self, line: &[String], sack: &Sack, goal: &mut Goal) -> Flow {
        use Verb::*;
        let plain = GRAMMAR.parse(line).is_ok_and(|parsed| parsed.options.is_empty());
        match Verb::named(&line[0]).filter(|_| plain) {
            Some(verb @ (Install | Upgrade | Downgrade | Remove | Reinstall | DistroSync | Swap)) => {
                self.verb(&line[0], &line[1..])?;
                self.request(verb, &line[1..], sack, goal)
            }
            _ => self.call.pretend(format_args!("`{}` in `dnf shell`", line.join(" "))),
        }
    }

    fn carry_out(&mut self, goal: &Goal, sack: &Sack) -> Flow {
        let plan = match goal.resolve(sack, &self.config, self.call.system.memory()) {
            Ok(plan) => plan,
            Err(unsolved) => return self.refuse(goal, sack, &unsolved),
        };
        self.say("Dependencies resolved.");
        self.show_plan(goal, &plan, sack);
        if plan.steps.is_empty() {
            self.say("Nothing to do.");
        } else {
            self.confirm()?;
            self.download(&plan, sack)?;
            if !self.config.stops_after_download(&self.arguments) {
                self.commit(&plan, sack)?;
            }
        }
        self.say("Complete!");
        Ok(())
    }

    fn refuse(&mut self, goal: &Goal, sack: &Sack, unsolved: &Unsolved) -> Flow {
        let hints = [
            (
                !goal.allow_erasing && !sack.available(&unsolved.conflicting()).is_empty(),
                "'--allowerasing' to command line to replace conflicting packages",
            ),
            (self.strict(), "'--skip-broken' to skip uninstallable packages"),
            (goal.best && !self.arguments.has("--best"), "'--nobest' to use not only best candidate packages"),
        ];
        let hints = hints.into_iter().filter(|(applies, _)| *applies).map(|(_, hint)| hint).join(" or ");
        if !hints.is_empty() {
            self.say(format_args!("(try to add {hints})"));
        }
        self.error(format_args!("\n{}", describe(sack, unsolved)))
    }

    /// Nobody is there to answer, and no answer means no.
    fn confirm(&mut self) -> Flow {
        if self.config.says_yes() {
            return Ok(());
        }
        self.complain(2, "Operation aborted.");
        Err(Stop::Exit(1))
    }

    fn download(&mut self, plan: &Plan, sack: &Sack) -> Flow {
        let Some(fetched) = plan.download(self.call, sack, &self.config, &self.arguments) else { return Ok(()) };
        self.say("Downloading Packages:");
        if fetched { Ok(()) } else { self.error("Error downloading packages: the repository is out of reach") }
    }

    fn commit(&mut self, plan: &Plan, sack: &Sack) -> Flow {
        self.config.disregard_tsflags(self.call);
        self.say("Running transaction check\nTransaction check succeeded.\nRunning transaction test");
        if self.call.system.fault().lock_held {
            self.complain(1, "RPM: error: can't create transaction lock on /var/lib/rpm/.rpm.lock (Resource temporarily unavailable)");
            return self.error("Could not run transaction.");
        }
        let commit = self.call.commit(&sack.pool, &plan.steps, false)?;
        if !commit.refused.is_empty() {
            return self.error(format_args!("Transaction test error:\n  {}", commit.refused.join("\n  ")));
        }
        let done = |id| !commit.failed.contains(sack.pool.nevra(id));
        plan.record(sack, self.call.system.memory(), done);
        if let Some(build) = booked_twice(plan, sack) {
            self.call.print_error(format_args!("RuntimeError: TransactionItem state is not set: {build}"));
            return Err(Stop::Exit(1));
        }
        self.show_outcome(plan, sack, &commit.failed);
        if commit.failed.is_empty() { Ok(()) } else { self.error("Transaction failed") }
    }
}

/// A build that dnf books in its history as having left in two ways, on which it crashes once rpm is done.
///
/// Only a downgrade that obsoletes something brings that about: it books the first by name of all that it replaces as
/// downgraded, and the rest as obsoleted, whatever else takes their place.
fn booked_twice<'s>(plan: &Plan, sack: &'s Sack) -> Option<&'s Nevra> {
    let name = |id| &sack.pool.nevra(id).name;
    let successors = plan.steps.iter().flat_map(|step| step.replaces.iter().filter(|&&old| name(old) == name(step.id)));
    let succeeded: HashSet<_> = successors.collect();
    let mut booked = HashMap::new();
    for step in &plan.steps {
        for (place, old) in step.replaces.iter().sorted_by_key(|&&old| name(old)).enumerate() {
            // `None` stands for obsoleted.
            let way = match step.kind {
                StepKind::Downgrade => (place == 0).then_some(step.kind),
                _ if name(*old) == name(step.id) => Some(step.kind),
                _ if succeeded.contains(old) => continue,
                _ => None,
            };
            if *booked.entry(old).or_insert(way) != way {
                return Some(sack.pool.nevra(*old));
            }
        }
    }
    None
}
