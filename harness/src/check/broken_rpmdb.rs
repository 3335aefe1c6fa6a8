//! `broken-rpmdb`: duplicates or unmet requirements are left.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::evidence::Evidence;
use super::words;
use crate::report::Finding;
use crate::rpm::{Dependency, Nevra};
use crate::scenario::CheckName;

pub fn check(evidence: &Evidence) -> Vec<Finding> {
    let (start, end) =
        (&evidence.timeline.initial.host.packages, &evidence.timeline.last_moment().host.latest().packages);
    let mut findings = duplicates(evidence, end);
    let mut unmet = unmet_in(evidence, end);
    if !unmet.is_empty() {
        // A list of installed packages comes without their metadata, so what seems unmet from the start may be met.
        let from_the_start = unmet_in(evidence, start);
        let could_be_met = |requirement: &Dependency| {
            requirement.wanted().iter().any(|it| !evidence.inventory.providers(&it.name).is_empty())
        };
        unmet.retain(|pair| {
            !from_the_start.contains(pair) || (!evidence.scenario.host.assume_unknown && could_be_met(pair.1))
        });
    }
    // Of two builds side by side, one is bound to miss what the other replaced.
    unmet.retain(|(build, _)| !findings.iter().any(|finding| finding.subjects.contains(&build.name)));
    findings.extend(unmet.chunk_by(|left, right| left.0 == right.0).map(|missing| explain_unmet(evidence, missing)));
    findings
}

fn duplicates(evidence: &Evidence, installed: &BTreeSet<Nevra>) -> Vec<Finding> {
    let single = evidence
        .inventory
        .packages(installed)
        .filter(|package| !package.installonly)
        .map(|package| &package.nevra)
        .collect_vec();
    let is_multilib =
        |left: &Nevra, right: &Nevra| left.arch != right.arch && left.arch != "noarch" && right.arch != "noarch";
    let twice = single
        .chunk_by(|left, right| left.name == right.name)
        .filter(|builds| builds.iter().array_combinations().any(|[left, right]| !is_multilib(left, right)));
    twice
        .map(|builds| Finding {
            check: CheckName::BrokenRpmdb,
            subjects: vec![builds[0].name.clone()],
            summary: format!(
                "{} are installed side by side",
                words::list(builds.iter().map(|build| build.without_arch()))
            ),
            evidence: builds
                .iter()
                .filter_map(|build| evidence.last_event(|action| action.arrival() == Some(build)))
                .map(|(step, event)| words::deed(step, event))
                .collect(),
            cause: "rpm added one build and did not get to remove the other: it was cut off, or a scriptlet failed"
                .to_owned(),
            fix: "let the transaction finish; on such a host, remove the older build with rpm -e --noscripts"
                .to_owned(),
        })
        .collect()
}

fn unmet_in<'a>(evidence: &Evidence<'a>, installed: &BTreeSet<Nevra>) -> Vec<(&'a Nevra, &'a Dependency)> {
    let set = evidence.inventory.set_of(installed);
    set.unmet().map(|(package, requirement)| (&package.nevra, requirement)).collect()
}

fn explain_unmet(evidence: &Evidence, missing: &[(&Nevra, &Dependency)]) -> Finding {
    let (build, first) = missing[0];
    let provided = |gone: &Nevra| {
        evidence.inventory.get(gone).is_some_and(|gone| first.wanted().iter().any(|it| gone.satisfies(it)))
    };
    let culprit =
        evidence.last_event(|action| action.arrival() == Some(build) || action.departure().is_some_and(provided));
    let requirements = words::list(missing.iter().map(|(_, requirement)| requirement));
    Finding {
        check: CheckName::BrokenRpmdb,
        subjects: vec![build.name.clone()],
        summary: format!("{} lacks {requirements}", build.without_arch()),
        evidence: culprit.iter().map(|(step, event)| words::deed(step, event)).collect(),
        cause: match culprit {
            Some((step, _)) if step.apply().is_some_and(|(_, agent)| agent.cut_short.is_some()) => {
                "the transaction was cut off".to_owned()
            }
            Some(_) => "a command ignored dependencies, or a scriptlet held back part of its transaction".to_owned(),
            None => "the host started that way".to_owned(),
        },
        fix: format!("install what provides {requirements}, or remove {}", build.name),
    }
}
