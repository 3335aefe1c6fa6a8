//! `reboot-pending`: the timeline ends with a snapshot, a kernel or an update waiting for a reboot.

use itertools::Itertools;

use super::evidence::Evidence;
use super::words;
use crate::report::{Finding, HostState};
use crate::scenario::CheckName;

pub fn check(evidence: &Evidence) -> Vec<Finding> {
    let end = evidence.timeline.last_moment();
    if let Some(pending) = &end.host.pending {
        return vec![of_snapshot(evidence, pending)];
    }
    let waiting = &end.awaiting_reboot;
    if waiting.is_empty() {
        return Vec::new();
    }
    let arrivals =
        waiting.iter().filter_map(|build| evidence.last_event(|action| action.arrival() == Some(build))).collect_vec();
    let running =
        end.booted.iter().map(|kernel| ("at the end".to_owned(), format!("the host runs {}", kernel.without_arch())));
    let fix = match arrivals.last().and_then(|(_, event)| event.by.as_ref()) {
        Some(resource) => format!("let {resource} notify a reboot, or add a `reboot` step"),
        None => "add a `reboot` step".to_owned(),
    };
    vec![Finding {
        check: CheckName::RebootPending,
        subjects: waiting.iter().map(|build| build.name.clone()).sorted().dedup().collect(),
        summary: format!(
            "{} {} for a reboot",
            words::list(waiting.iter().map(|build| build.without_arch())),
            words::agree(waiting.len(), "waits", "wait")
        ),
        evidence: arrivals.iter().map(|(step, event)| words::deed(step, event)).chain(running).collect(),
        cause: "such an update takes effect only at boot, and no reboot followed it".to_owned(),
        fix,
    }]
}

fn of_snapshot(evidence: &Evidence, pending: &HostState) -> Finding {
    let end = evidence.timeline.last_moment();
    let waiting = pending.packages.symmetric_difference(&end.host.packages).chain(&end.awaiting_reboot);
    let names = waiting.map(|build| build.name.clone()).sorted().dedup().collect_vec();
    let since = evidence.steps.iter().rfind(|step| step.before.host.pending.is_none() || step.rebooted());
    let changes = if names.is_empty() { String::new() } else { format!(" that changes {}", words::list(&names)) };
    Finding {
        check: CheckName::RebootPending,
        summary: format!("a snapshot{changes} waits for a reboot"),
        subjects: if names.is_empty() { vec!["snapshot".to_owned()] } else { names },
        evidence: Vec::from_iter(since.map(|step| (step.label.clone(), "changed the default snapshot".to_owned()))),
        cause: "the default snapshot is not the booted one".to_owned(),
        fix: "add a `reboot` step, or run `transactional-update reboot` outside the transaction".to_owned(),
    }
}
