//! `reboot-pending`: the timeline ends with a kernel or an update waiting for a reboot.

use itertools::Itertools;

use super::evidence::Evidence;
use super::words;
use crate::report::Finding;
use crate::scenario::CheckName;

pub fn check(evidence: &Evidence) -> Vec<Finding> {
    let end = evidence.timeline.last_moment();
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
