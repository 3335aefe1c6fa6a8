//! `--format json`.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use super::Entry;
use super::text::printable_json;
use crate::report::{Change, Finding, Report, ResourceReport, StepKind, StepReport};
use crate::run::{Ending, Judgement, Outcome};

#[derive(Default, Serialize)]
struct Run<'a> {
    scenario: &'a str,
    target: &'a str,
    passed: bool,
    steps: Vec<Step<'a>>,
    findings: Vec<Found<'a>>,
    assumed: &'a [String],
    unmet: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    tools: Option<&'a BTreeMap<String, String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    snapshot: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    kept: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    skipped: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

#[derive(Serialize)]
struct Step<'a> {
    step: &'static str,
    resources: Vec<Resource<'a>>,
    commands: Vec<&'a str>,
    events: Vec<String>,
    installed: Vec<String>,
}

#[derive(Serialize)]
struct Resource<'a> {
    r#ref: &'a str,
    status: &'static str,
    refreshed: bool,
    changes: &'a [Change],
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<&'a str>,
}

#[derive(Serialize)]
struct Found<'a> {
    check: String,
    subjects: &'a [String],
    message: String,
    cause: &'a str,
    fix: &'a str,
}

pub fn run(outcome: &Outcome) -> String {
    let named =
        Run { scenario: &outcome.scenario, target: &outcome.target, passed: outcome.passed(), ..Run::default() };
    let run = match &outcome.ending {
        Ending::Skipped(reason) => Run { skipped: Some(reason), ..named },
        Ending::Broken(error) => Run { error: Some(error.to_string()), ..named },
        Ending::Ran { report, snapshot, kept } => {
            let Report { timeline, findings, assumed, unmet, tools, .. } = &**report;
            Run {
                steps: timeline.steps.iter().map(step).collect(),
                findings: findings.iter().map(finding).collect(),
                assumed,
                unmet,
                tools: Some(tools).filter(|tools| !tools.is_empty()),
                snapshot: match snapshot {
                    Judgement::InOrder => None,
                    Judgement::Updated(_) => Some("updated"),
                    Judgement::Missing { .. } => Some("missing"),
                    Judgement::Differs { .. } => Some("differs"),
                },
                kept: kept.as_deref(),
                ..named
            }
        }
    };
    printable_json(serde_json::to_string(&run).expect("text, lists and maps with text keys are all JSON"))
}

/// One run a line.
pub fn document(entries: &[Entry]) -> String {
    format!("{{\"runs\":[\n{}\n]}}\n", entries.iter().map(|entry| &entry.body).format(",\n"))
}

fn step(step: &StepReport) -> Step<'_> {
    let resources = if let StepKind::Apply { agent, .. } = &step.kind { &agent.resources[..] } else { &[] };
    Step {
        step: step.kind.name(),
        resources: resources.iter().map(resource).collect(),
        commands: step.commands.iter().map(|command| &*command.line).collect(),
        events: step.events.iter().map(|event| event.action.to_string()).collect(),
        installed: step.after.host.packages.iter().map(ToString::to_string).sorted().collect(),
    }
}

fn resource(resource: &ResourceReport) -> Resource<'_> {
    Resource {
        r#ref: &resource.reference,
        status: resource.status.into(),
        refreshed: resource.refreshed,
        changes: &resource.changes,
        message: resource.message.as_deref(),
    }
}

fn finding(finding: &Finding) -> Found<'_> {
    let Finding { check, subjects, cause, fix, .. } = finding;
    Found { check: check.to_string(), subjects, message: finding.to_string(), cause, fix }
}
