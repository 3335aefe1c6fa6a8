//! The verbs that change packages: resolve the goal, ask, and have rpm carry it out.

use itertools::Itertools;

use super::grammar::Verb;
use super::requests::Request;
use super::{Dnf5, misuse, parse};
use crate::manager::call::Flow;
use crate::manager::libdnf::{Goal, Plan, Query, Sack};
use crate::solver::{Action, Flag, Job, Reason, StepKind};

const RPM_FAILED: &str = "Transaction failed: Rpm transaction failed.";

impl Dnf5<'_, '_> {
    /// For `do`, the words still have their options between them.
    pub fn transact(&mut self, verb: Verb, words: &[String]) -> Flow {
        let parts = if verb == Verb::Do { self.actions(words)? } else { vec![(verb, words.to_vec())] };
        let only_removes = parts.iter().all(|(verb, _)| matches!(verb, Verb::Remove | Verb::Autoremove));
        let is_local = only_removes && !self.arguments.has("--duplicates");
        let mut sack = if is_local { self.local_sack()? } else { self.sack(words)? };
        let locked_out = self.apply_locks(&mut sack)?;
        let goal = self.goal(verb, &sack)?;
        let mut request = Request { sack: &sack, locked_out, goal, notes: Vec::new(), failed: false };
        for (verb, specs) in parts {
            self.request(verb, &specs, &mut request)?;
        }
        let Request { goal, .. } = &mut request;
        let kept = goal.protected().map(|id| Job::one(Action::UserInstalled, id)).collect_vec();
        goal.jobs.extend(kept);
        let plan = match goal.resolve(&sack, &self.config, self.call.system.memory()) {
            Ok(plan) if !request.failed => plan,
            outcome => return self.refuse(verb, &request, outcome.err()),
        };
        self.show_plan(&request, &plan);
        if plan.steps.is_empty() {
            self.call.print("Nothing to do.");
            return Ok(());
        }
        self.carry_out(&plan, &sack)
    }

    /// Each `--action` of `dnf do`, with the arguments up to the next.
    fn actions(&mut self, line: &[String]) -> Flow<Vec<(Verb, Vec<String>)>> {
        let mut parts = Vec::new();
        for chunk in line.chunk_by(|_, next| !next.starts_with("--action")) {
            let arguments = parse(self.call, Verb::Do.grammar(), "do", chunk)?;
            let action = arguments.values("--action").next().and_then(Verb::named);
            match action {
                _ if arguments.words.is_empty() => {}
                Some(verb @ (Verb::Install | Verb::Remove | Verb::Upgrade | Verb::Downgrade | Verb::Reinstall)) => {
                    parts.push((verb, arguments.words));
                }
                _ => misuse(self.call, "The items need an --action: install, remove, upgrade, downgrade or reinstall")?,
            }
        }
        Ok(parts)
    }

    fn goal(&mut self, verb: Verb, sack: &Sack) -> Flow<Goal> {
        let mut goal = Goal::new(self.call, sack, &self.config)?;
        goal.allow_erasing = verb == Verb::Remove || self.arguments.has("--allowerasing");
        goal.flags = vec![(Flag::FocusNew, true), (Flag::AllowDowngrade, self.config.left_on("allow_downgrade"))];
        Ok(goal)
    }

    /// Nobody is there to answer, and no answer means no.
    pub fn confirm(&mut self) -> Flow {
        if self.config.says_yes() { Ok(()) } else { self.call.fail(1, "Operation aborted by the user.") }
    }

    fn carry_out(&mut self, plan: &Plan, sack: &Sack) -> Flow {
        self.confirm()?;
        if plan.download(self.call, sack, &self.config, &self.arguments) == Some(false) {
            return self.call.fail(1, "Failed to download packages");
        }
        if self.arguments.has("--offline") || self.arguments.has("--store") {
            return self.call.pretend("a dnf transaction that is stored for later");
        }
        if self.config.stops_after_download(&self.arguments) || self.arguments.has("--destdir") {
            return Ok(());
        }
        self.config.disregard_tsflags(self.call);
        self.say("Running transaction");
        if self.call.system.fault().lock_held {
            return self.call.fail(1, RPM_FAILED);
        }
        let commit = self.call.commit(&sack.pool, &plan.steps, false)?;
        // Any failed scriptlet fails the call, and then dnf5 doesn't note why the packages came.
        if !(commit.refused.is_empty() && commit.failed.is_empty() && commit.script_warnings.is_empty()) {
            let causes: String = commit.refused.iter().flat_map(|cause| ["\n  - ", cause]).collect();
            return self.call.fail(1, format_args!("{RPM_FAILED}{causes}"));
        }
        self.record(plan, sack);
        self.say("Complete!");
        Ok(())
    }

    /// Unlike in dnf 4, an upgrade too takes over the reasons of what it obsoletes.
    fn record(&mut self, plan: &Plan, sack: &Sack) {
        let memory = self.call.system.memory();
        let is_wanted = |&id: &_| memory.reason(sack.pool.nevra(id)) == Reason::Requested;
        let heirs =
            plan.steps.iter().filter(|step| step.kind != StepKind::Erase && step.replaces.iter().any(is_wanted));
        let heirs: Query = heirs.map(|step| step.id).collect();
        plan.record(sack, memory, |_| true);
        heirs.into_iter().for_each(|id| memory.record(sack.pool.nevra(id), Reason::Requested, None));
    }
}
