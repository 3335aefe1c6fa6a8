//! `failure`: a resource or a `run` step failed, or a `settle` gave up.

use indexmap::IndexMap;

use super::evidence::{Evidence, Step};
use super::{MOST_APPLIES, timeout, words};
use crate::report::{Finding, ResourceReport, StepKind};
use crate::scenario::{CheckName, Status};

pub fn check(evidence: &Evidence) -> Vec<Finding> {
    let mut failed: IndexMap<&str, Vec<(&Step, &ResourceReport)>> = IndexMap::new();
    let mut rejections: IndexMap<&str, Vec<&Step>> = IndexMap::new();
    for (step, agent) in evidence.applies().filter(|(_, agent)| !agent.cycle) {
        for resource in agent.resources.iter().filter(|it| it.status == Status::Failed && !timeout::struck(agent, it)) {
            failed.entry(&resource.reference).or_default().push((step, resource));
        }
        agent.errors.iter().for_each(|error| rejections.entry(error).or_default().push(step));
    }
    let resources = failed.iter().map(|(reference, times)| of_resource(reference, times));
    let catalog = (!rejections.is_empty()).then(|| of_catalog(&rejections));
    resources.chain(catalog).chain(evidence.steps.iter().filter_map(of_command)).chain(unsettled(evidence)).collect()
}

fn of_resource(reference: &str, times: &[(&Step, &ResourceReport)]) -> Finding {
    let (_, first) = times[0];
    let lines = times.iter().map(|(step, resource)| {
        let what = if resource.refresh_failed { "failed to refresh" } else { "failed" };
        let skipped = step.resources().iter().filter(|other| other.status == Status::Skipped).count();
        let rest = if skipped == 0 {
            String::new()
        } else {
            format!("; {skipped} {} skipped", words::agree(skipped, "resource was", "resources were"))
        };
        (step.label.clone(), format!("{reference} {what}{rest}"))
    });
    Finding {
        check: CheckName::Failure,
        subjects: vec![reference.to_owned()],
        summary: format!("{reference} failed"),
        evidence: lines.collect(),
        cause: first.message.as_deref().and_then(words::gist).unwrap_or_else(|| "the agent gave no reason".to_owned()),
        fix: format!("order what {reference} needs before it, or correct what it asks for"),
    }
}

fn of_catalog(rejections: &IndexMap<&str, Vec<&Step>>) -> Finding {
    Finding {
        check: CheckName::Failure,
        subjects: vec!["catalog".to_owned()],
        summary: "the agent reported an error outside any resource".to_owned(),
        evidence: rejections
            .iter()
            .map(|(error, steps)| {
                (words::list(steps.iter().map(|step| &step.label)), words::gist(error).unwrap_or_default())
            })
            .collect(),
        cause: "the agent could not use all of the catalog".to_owned(),
        fix: "correct what the message names".to_owned(),
    }
}

fn of_command(step: &Step) -> Option<Finding> {
    let StepKind::Run { command, exit_code, output } = &step.report.kind else { return None };
    let command = command.trim();
    (*exit_code != 0).then(|| Finding {
        check: CheckName::Failure,
        subjects: vec![command.to_owned()],
        summary: format!("`{command}` failed"),
        evidence: vec![(step.label.clone(), format!("exited with {exit_code}"))],
        cause: words::gist(output).unwrap_or_else(|| "it printed no reason".to_owned()),
        fix: "correct the command, or the state that it meets".to_owned(),
    })
}

fn unsettled<'a>(evidence: &'a Evidence) -> impl Iterator<Item = Finding> + 'a {
    evidence.timeline.settles.iter().filter_map(|applies| {
        let (last, earlier) = evidence.steps[applies.clone()].split_last()?;
        earlier.iter().all(|step| step.report.after != last.report.after).then(|| Finding {
            check: CheckName::Failure,
            subjects: vec!["settle".to_owned()],
            summary: format!("the host was still changing after {MOST_APPLIES} applies"),
            evidence: last.events().take(5).map(|event| words::deed(last, event)).collect(),
            cause: "each apply leaves the host in a state that it has not had before".to_owned(),
            fix: "guard what changes on every apply".to_owned(),
        })
    })
}
