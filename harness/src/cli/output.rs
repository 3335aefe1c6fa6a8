//! Prints outcomes as they come, and the document at the end.

use std::collections::HashSet;
use std::io::Write;
use std::time::{Duration, Instant};

use clap::Args;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::{Verdict, in_github_actions, print, say};
use crate::error::Result;
use crate::render::{self, Detail, Entry, Format, Standing};
use crate::run::Outcome;

#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "Output")]
pub struct OutputOptions {
    /// What standard output gets
    #[arg(long, default_value = "human")]
    pub format: Format,
    /// Show each run's timeline: statuses, the manager's command lines, and events
    #[arg(long, short)]
    verbose: bool,
}

impl OutputOptions {
    /// `detail` is what a run that passed gets without `--verbose`.
    pub fn entry(self, outcome: &Outcome, detail: Detail) -> Entry {
        self.format.entry(outcome, if self.verbose { Detail::Timeline } else { detail })
    }

    pub fn reporter(self) -> Reporter {
        Reporter {
            format: self.format,
            started: Instant::now(),
            entries: Vec::new(),
            said: HashSet::new(),
            progress: ProgressBar::hidden(),
        }
    }
}

pub struct Reporter {
    format: Format,
    started: Instant,
    entries: Vec<Entry>,
    /// A mistake in a file is one in each of its variants too.
    said: HashSet<String>,
    progress: ProgressBar,
}

/// A bar on standard error, if that is a terminal.
pub fn progress_bar(length: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len}  {elapsed}").unwrap_or(ProgressStyle::default_bar());
    let bar = ProgressBar::new(length as u64).with_style(style).with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_secs(1));
    }
    bar
}

impl Reporter {
    pub fn show_progress(&mut self, entries: usize) {
        self.progress = progress_bar(entries);
    }

    pub fn add(&mut self, mut entry: Entry) -> Result<()> {
        self.progress.inc(1);
        if self.format.streams() && !entry.body.is_empty() {
            self.progress.suspend(|| print(&std::mem::take(&mut entry.body)))?;
        }
        if let Some(error) = entry.error.as_ref().filter(|error| self.said.insert(error.to_string())) {
            self.progress.suspend(|| say(&render::diagnostic(error)));
        }
        if let Some(annotation) = in_github_actions().then(|| render::actions::annotation(&entry)).flatten() {
            // Not through `say`, which would defuse it.
            let _ = std::io::stderr().write_all(annotation.as_bytes());
        }
        self.entries.push(entry);
        Ok(())
    }

    pub fn finish(self) -> Result<Verdict> {
        self.progress.finish_and_clear();
        print(&self.format.document(&self.entries, self.started.elapsed()))?;
        let verdict = |entry: &Entry| match (&entry.error, entry.standing) {
            (Some(error), _) => Verdict::from(error),
            (None, Standing::Failed) => Verdict::Failed,
            (None, _) => Verdict::Passed,
        };
        Ok(self.entries.iter().map(verdict).max().unwrap_or(Verdict::Passed))
    }
}
