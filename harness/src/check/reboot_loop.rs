//! `reboot-loop`: every apply asks for a reboot.

use itertools::Itertools;

use super::evidence::{Evidence, Step};
use super::words;
use crate::report::Finding;
use crate::scenario::{CheckName, Status};

pub fn check(evidence: &Evidence) -> Vec<Finding> {
    let looping = evidence.loops().filter(|repeating| repeating.iter().all(Step::rebooted));
    looping.map(explain).unique_by(|finding| finding.subjects.clone()).collect()
}

fn explain(repeating: &[Step]) -> Finding {
    let changed = |step: &Step| {
        step.resources().iter().filter(|it| it.status == Status::Changed).map(|it| it.reference.clone()).collect_vec()
    };
    let subjects = repeating.iter().flat_map(changed).unique().collect_vec();
    let first = subjects.first().map_or("something", String::as_str);
    let (cause, fix) = if repeating.iter().any(|step| step.live().pending.is_some()) {
        (
            format!("{first} leaves a new snapshot on every apply, and a reboot follows each"),
            format!("guard {first}, or give its transaction `--drop-if-no-change`"),
        )
    } else {
        (
            format!("{first} has work to do again after each reboot"),
            format!("guard {first} by something that outlasts a reboot; /run does not"),
        )
    };
    Finding {
        check: CheckName::RebootLoop,
        summary: "every apply reboots the host".to_owned(),
        evidence: repeating
            .iter()
            .map(|step| (step.label.clone(), format!("{} changed, and the host rebooted", words::list(changed(step)))))
            .collect(),
        cause,
        fix,
        subjects: subjects.iter().cloned().sorted().collect(),
    }
}
