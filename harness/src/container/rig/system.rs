//! The container as the built-in agents and the fake managers see it.

use std::sync::Arc;

use itertools::Itertools;

use super::guest::Job;
use super::machine::Machine;
use crate::host::{Command, Ending, FileOutcome, Host, HostResult, Line, Output, Role};
use crate::manager::{Commit, Element, Memory, System, Transaction};
use crate::report::Entry;
use crate::rpm::{Nevra, Package, Repo};
use crate::scenario::Fault;

impl Host for Machine<'_> {
    fn run(&mut self, command: &Command) -> HostResult<Output> {
        let (mut job, text) = match &command.line {
            Line::Words(words) => (Job::new(words), words.join(" ")),
            Line::Shell(text) => (Job::new(["/bin/sh", "-c", text]), text.clone()),
        };
        job.environment.extend(command.environment.iter().cloned());
        job.cwd = command.cwd.clone().unwrap_or(job.cwd);
        let shown = if let Role::Exec { shown } = &command.role { Some(shown.as_str()) } else { None };
        let outer = self.activity.command.take();
        self.begin_command(shown, command.timeout, shown.is_some_and(|shown| shown != text))?;
        if let Some(ending) = self.activity.cut {
            return Ok(Output { exit_code: 137, ending, ..Output::default() });
        }
        let pid = self.station.guest.spawn(&job)?;
        self.activity.command.iter_mut().for_each(|running| running.pid = Some(pid));
        let output = self.finish(pid)?;
        let ending = if self.end_command()? { Ending::TimedOut } else { Ending::Exited };
        self.activity.command = outer;
        Ok(Output { ending: self.activity.cut.unwrap_or(ending), ..output })
    }

    fn entry(&mut self, path: &str) -> HostResult<Option<Entry>> {
        Ok(self.station.guest.entries(&[path])?.pop().flatten())
    }

    fn list(&mut self, folder: &str) -> HostResult<Vec<String>> {
        self.station.guest.request(("list", folder))
    }

    fn write(&mut self, path: &str, entry: &Entry) -> HostResult<FileOutcome> {
        let outcome = self.station.guest.write(path, entry)?;
        self.take_changes()?;
        self.kill_if_due().map(|()| outcome)
    }

    fn remove(&mut self, path: &str) -> HostResult<FileOutcome> {
        let outcome = self.station.guest.remove(path)?;
        self.take_changes()?;
        self.kill_if_due().map(|()| outcome)
    }

    fn attribute_to(&mut self, resource: Option<&str>) -> HostResult<()> {
        self.journal.by = resource.map(Arc::from);
        Ok(())
    }
}

impl System for Machine<'_> {
    fn installed(&mut self) -> HostResult<Vec<Arc<Package>>> {
        self.read_database()?;
        Ok(self.journal.installed.values().cloned().collect())
    }

    fn repo_at(&self, url: &str) -> Option<Repo> {
        self.repos.iter().find(|repo| repo.url() == url).cloned()
    }

    fn memory(&mut self) -> &mut Memory {
        &mut self.memory
    }

    fn fault(&self) -> &Fault {
        &self.fault
    }

    fn assume(&mut self, what: String) {
        self.observation.assumed.push(what);
    }

    fn boot(&self) -> (Option<Nevra>, Vec<Nevra>) {
        (self.boot.kernel.clone(), self.boot.waiting(self.journal.installed.values().map(AsRef::as_ref)))
    }

    fn commit(&mut self, transaction: &Transaction) -> HostResult<Commit> {
        let mut commit = Commit::default();
        self.activity.failed_scriptlets.clear();
        let seen_before = self.activity.scriptlets_seen;
        let batches = transaction.elements.chunks(if transaction.one_by_one { 1 } else { usize::MAX });
        for batch in batches {
            // No process has a number so high, and each batch gets another.
            self.activity.transaction = Some(u32::MAX - 1 - self.activity.scriptlets_seen as u32);
            for words in self.rpm_calls(batch, &transaction.elements) {
                let output = self.run_job(&Job { joined: true, ..Job::new(words) })?;
                commit.ending = output.ending;
                if !output.succeeded() && self.activity.scriptlets_seen == seen_before {
                    commit.refused = output.stdout.lines().map(|line| line.trim().to_owned()).collect();
                }
                commit.output += &output.stdout;
                if commit.ending != Ending::Exited || !commit.refused.is_empty() {
                    self.activity.transaction = None;
                    return Ok(commit);
                }
            }
            commit.failed.extend(batch.iter().filter_map(|element| self.undone(element)));
            if !commit.failed.is_empty() {
                break;
            }
        }
        self.activity.transaction = None;
        let warned = self.activity.failed_scriptlets.iter().filter(|nevra| !commit.failed.contains(nevra));
        commit.script_warnings = warned.unique().cloned().collect();
        Ok(commit)
    }
}

impl Machine<'_> {
    /// rpm's command line can't add and erase at once, nor put one build beside its twin while it replaces another.
    fn rpm_calls(&self, batch: &[Element], all: &[Element]) -> Vec<Vec<String>> {
        let erases = all.iter().any(|element| matches!(element, Element::Erase(_)));
        let (mut adds, mut erased) = (Vec::new(), Vec::new());
        for element in batch {
            match element {
                Element::Erase(package) => erased.push(package.nevra.to_string()),
                Element::Add { package, replaces } => {
                    let stays = |old: &&Arc<Package>| old.nevra.name == package.nevra.name && !replaces.contains(old);
                    let beside = package.installonly && self.journal.installed.values().any(|old| stays(&old));
                    adds.push((if beside { "-i" } else { "-U" }, self.builds[&package.nevra].1.clone()));
                    erased.extend(replaces.iter().filter(|_| beside).map(|old| old.nevra.to_string()));
                }
            }
        }
        // A package that is about to be erased may still own files of one that takes its place.
        let adding =
            ["--noorder", "--oldpackage", "--replacepkgs"].into_iter().chain(erases.then_some("--replacefiles"));
        let call = |options: Vec<&str>, subjects: Vec<String>| {
            ["rpm", "--nodeps"].into_iter().chain(options).map(String::from).chain(subjects).collect_vec()
        };
        let mut calls = Vec::new();
        for run in adds.chunk_by(|a, b| a.0 == b.0) {
            calls.push(call(adding.clone().chain([run[0].0]).collect(), run.iter().map(|add| add.1.clone()).collect()));
        }
        calls.extend((!erased.is_empty()).then(|| call(vec!["-e"], erased)));
        calls
    }

    /// The package of an element that rpm did not carry out.
    fn undone(&self, element: &Element) -> Option<Nevra> {
        let (package, wanted) = match element {
            Element::Add { package, .. } => (package, true),
            Element::Erase(package) => (package, false),
        };
        (self.journal.installed.contains_key(&package.nevra) != wanted).then(|| package.nevra.clone())
    }
}
