//! Where batching enters Puppet's transaction: the batch before the walk, and a package's turn in it.

use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;

use super::evaluation::{Evaluation, blank};
use super::{Task, Transaction, providers};
use crate::agent::batch::{Provider, walk};
use crate::agent::machine::{Attempt, caught};
use crate::catalog::NodeId;
use crate::catalog::puppet::types::{Item, Package, PackageEnsure, Spec};
use crate::report::{BATCH, Batch, ResourceReport};
use crate::rpm::Nevra;
use crate::scenario::Status;

/// How a package resource stands before the batch.
enum Standing {
    InSync,
    Joins,
    Apart(String),
}

impl Transaction<'_, '_> {
    /// Under noop it works out the batch and runs nothing.
    pub(super) fn run_batch(&mut self) -> Attempt {
        if self.batch.is_none() || !self.tags.is_empty() {
            return Ok(());
        }
        let settled = self.configure_the_manager()?;
        self.machine.work_on(Some(BATCH))?;
        self.batch.iter_mut().for_each(Provider::forget_updates);
        let (mut obstacles, mut candidates) = (Vec::new(), Vec::new());
        for node in 0..self.layout.subjects.len() {
            let is_obstacle = match (settled.get(&node), self.item(node)) {
                (Some(is_settled), _) => !is_settled,
                (None, None) => false,
                (None, Some(item)) => match self.standing(&item)? {
                    None => !walk::is_inert(&item.spec),
                    Some(Standing::InSync) => false,
                    Some(standing) => {
                        let is_apart = matches!(standing, Standing::Apart(_));
                        candidates.push((node, item, standing));
                        is_apart
                    }
                },
            };
            obstacles.extend(is_obstacle.then_some(node));
        }
        let blocked = walk::obstacles_before(&self.layout.graph, obstacles);
        let (mut members, mut batch) = (Vec::new(), Batch::default());
        for (node, item, standing) in candidates {
            let waits = blocked[node].map(|obstacle| format!("it comes after {}", self.layout.graph.nodes()[obstacle]));
            match (standing, waits) {
                (Standing::Apart(why), _) | (_, Some(why)) => batch.left_out.push((item.reference.clone(), why)),
                _ => members.push(item),
            }
        }
        let packages = members.iter().filter_map(|item| package(item)).collect_vec();
        let Some(provider) = &mut self.batch else { return Ok(()) };
        batch.members = members.iter().map(|item| item.reference.clone()).collect();
        batch.command = provider.command(&packages, self.machine)?;
        *self.report.batch = batch;
        let Some(first) = members.first().filter(|_| !self.noop) else { return Ok(()) };
        let attempt = caught(provider.transact(&packages, self.machine));
        if self.unless_cut_short(attempt, blank(first, Status::Failed))?.is_err() {
            self.report.notes.push("the batch failed, so what was left of it went one by one".into());
        }
        Ok(())
    }

    /// The resource at a node, until its turn.
    fn item(&self, node: NodeId) -> Option<Arc<Item>> {
        if let Some(Task::Resource(item)) = &self.tasks[node] { Some(item.clone()) } else { None }
    }

    /// Applies the manager's own configuration, as far as nothing that has work to do must come before it.
    /// Says for each node that had its turn whether it is now as the catalog wants it.
    fn configure_the_manager(&mut self) -> Attempt<HashMap<NodeId, bool>> {
        let declared = self.layout.graph.nodes().len();
        let configures = |node: &NodeId| self.item(*node).is_some_and(|item| walk::configures_the_manager(&item.spec));
        let leads_there = walk::goals_after(&self.layout.graph, (0..declared).filter(configures).collect());
        let (mut settled, mut later) = (HashMap::new(), Vec::new());
        while let Some(node) = self.schedule.take_next() {
            let is_needed = node >= declared || leads_there[node].is_some();
            let goes_first = match self.item(node) {
                Some(item) if walk::configures_the_manager(&item.spec) => true,
                Some(item) if !walk::is_inert(&item.spec) => {
                    is_needed && matches!(self.standing(&item)?, Some(Standing::InSync))
                }
                _ => is_needed,
            };
            if !goes_first {
                later.push(node);
                continue;
            }
            let listed = self.report.resources.len();
            let signal = match self.tasks[node].take() {
                Some(Task::Resource(item)) => self.visit(node, &item)?,
                Some(Task::Marker(item)) => self.pass_marker(&item, self.schedule.received(node)),
                None => continue,
            };
            let is_pending = self.noop && self.report.resources.get(listed).is_some_and(|it| it.status == Status::Noop);
            // What a resource generated counts as part of it.
            *settled.entry(self.schedule.origin(node)).or_insert(true) &= !signal.failed && !is_pending;
            self.schedule.finish(node, signal);
        }
        later.into_iter().for_each(|node| self.schedule.put_back(node));
        Ok(settled)
    }

    /// `None` for all but packages.
    fn standing(&mut self, item: &Item) -> Attempt<Option<Standing>> {
        let (Some(package), Some(provider)) = (package(item), &mut self.batch) else { return Ok(None) };
        if let Some(why) = providers::unusable(item, self.machine) {
            return Ok(Some(Standing::Apart(why)));
        }
        let mut look = || {
            let apart = |why: &str| Standing::Apart(why.into());
            Ok(match provider.declines(package, self.machine)? {
                Some(why) => apart(why),
                None if provider.requests(package, self.machine)?.is_empty() => Standing::InSync,
                None if item.noop == Some(true) => apart("it is noop"),
                None if !package.install_options.is_empty() => apart("it has install_options of its own"),
                None => Standing::Joins,
            })
        };
        let attempt = caught(look());
        Ok(Some(self.unless_cut_short(attempt, blank(item, Status::Failed))?.unwrap_or_else(Standing::Apart)))
    }

    /// Whether a transaction has changed the package ahead of its turn. It then reports that, whatever came before it.
    pub(super) fn has_moved(&mut self, item: &Item) -> Attempt<bool> {
        let (Some(package), Some(provider)) = (package(item), &mut self.batch) else { return Ok(false) };
        let attempt = caught(
            provider
                .earlier(package, self.machine)
                .and_then(|earlier| Ok(earlier.is_some() && provider.requests(package, self.machine)?.is_empty())),
        );
        Ok(self.unless_cut_short(attempt, blank(item, Status::Failed))? == Ok(true) && self.is_tagged(item))
    }

    /// Takes note of a resource's turn, for what it may have done to the packages and the repos.
    pub(super) fn keep_up(&mut self, item: &Item, report: &ResourceReport) {
        if let Some(provider) = &mut self.batch {
            if matches!(report.status, Status::Changed | Status::Failed) {
                let runs_commands = matches!(item.spec, Spec::Exec(_));
                if runs_commands {
                    provider.forget_packages();
                }
                if runs_commands || walk::configures_the_manager(&item.spec) {
                    provider.forget_updates();
                }
            }
            self.report.notes.append(&mut provider.notes);
        }
    }
}

fn package(item: &Item) -> Option<&Package> {
    if let Spec::Package(package) = &item.spec { Some(package) } else { None }
}

/// A resource's turn, which `stock` takes unless it is a package for the batching provider.
pub fn sync(
    item: &Item,
    provider: Option<&mut Provider>,
    evaluation: &mut Evaluation,
    stock: impl FnOnce(&mut Evaluation) -> Attempt,
) -> Attempt {
    let (Some(package), Some(provider)) = (package(item), provider) else { return stock(evaluation) };
    if provider.declines(package, evaluation.machine)?.is_some() {
        let outcome = stock(evaluation);
        if !evaluation.report.changes.is_empty() {
            provider.forget_packages();
        }
        return outcome;
    }
    let (current, earlier) =
        (provider.current(package, evaluation.machine)?, provider.earlier(package, evaluation.machine)?);
    let is_in_sync = provider.requests(package, evaluation.machine)?.is_empty();
    let latest = provider.update(package, evaluation.machine)?.or(current.last().filter(|_| is_in_sync).cloned());
    let desired = match &package.ensure {
        PackageEnsure::Present => "present".into(),
        PackageEnsure::Absent => "absent".into(),
        PackageEnsure::Purged => "purged".into(),
        PackageEnsure::Version(text) => text.clone(),
        PackageEnsure::Latest => latest.map_or_else(|| "latest".into(), |build| build.evr.to_string()),
    };
    evaluation.manages("ensure", Some(desired));
    if !is_in_sync || (earlier.is_some() && !evaluation.noop) {
        let previous = versions(&earlier.unwrap_or(current));
        evaluation.change("ensure", &previous, |machine| provider.transact(&[package], machine))?;
    }
    let held_back = provider.held_back(package, evaluation.machine)?;
    provider.notes.extend(held_back.map(|how| format!("{} {how}", item.reference)));
    Ok(())
}

fn versions(builds: &[Nevra]) -> String {
    if builds.is_empty() { "absent".into() } else { builds.iter().map(|build| &build.evr).dedup().join("; ") }
}
