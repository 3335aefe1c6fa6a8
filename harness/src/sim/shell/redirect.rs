//! Redirections, and where the shell's output goes.

use std::mem;

use super::syntax::Redirect;
use super::{Shell, TEXT_LIMIT};
use crate::host::Output;
use crate::sim::files::Refusal;

/// Copying this many bytes counts as one command towards the limit on commands.
const BYTES_PER_COMMAND: usize = 4096;

#[derive(Debug, Clone)]
pub enum Sink {
    /// The standard output (0) or error (1) of whatever started the shell.
    Stream(usize),
    File(String),
    Nowhere,
}

pub const STREAMS: [Sink; 2] = [Sink::Stream(0), Sink::Stream(1)];

impl Shell<'_, '_> {
    /// Takes over the exit code of a command that has ended, and passes on what it printed.
    pub(super) fn absorb(&mut self, output: Output) {
        self.output.exit_code = output.exit_code;
        for (stream, text) in
            [output.stdout, output.stderr].into_iter().enumerate().filter(|(_, text)| !text.is_empty())
        {
            match self.sinks[stream].clone() {
                Sink::Stream(0) => self.output.stdout += &text,
                Sink::Stream(_) => self.output.stderr += &text,
                Sink::File(path) => self.append(&path, &text),
                Sink::Nowhere => {}
            }
        }
        if self.output.stdout.len().max(self.output.stderr.len()) > TEXT_LIMIT {
            self.give_up("makes text without end");
        }
    }

    fn append(&mut self, path: &str, text: &str) {
        // A file that was removed while open takes the text with it.
        let Ok(start) = self.machine.read_file(path) else { return };
        let content = format!("{start}{text}");
        self.machine.work.commands_run += content.len() / BYTES_PER_COMMAND;
        if content.len() > TEXT_LIMIT {
            self.give_up("makes text without end");
        } else if let Err(refusal) = self.machine.write_content(path, content.into()) {
            self.output.exit_code = 1;
            self.output.stderr += &format!("sh: write error: {refusal}\n");
        }
    }

    pub(super) fn redirected(&mut self, redirects: &[Redirect], work: impl FnOnce(&mut Self)) {
        let (own_sinks, mut own_input) = (self.sinks.clone(), None);
        match redirects.iter().try_for_each(|redirect| self.open(redirect, &mut own_input)) {
            Ok(()) => work(self),
            Err((path, refusal)) => self.absorb(Output::failure(1, format!("sh: {path}: {refusal}\n"))),
        }
        self.sinks = own_sinks;
        if let Some(input) = own_input {
            self.process.input = input;
        }
    }

    fn open(&mut self, redirect: &Redirect, own_input: &mut Option<String>) -> Result<(), (String, Refusal)> {
        match redirect {
            Redirect::Copy { from, to } => self.sinks[*from] = self.sinks[*to].clone(),
            Redirect::Read(path) => {
                let path = self.text(path);
                let text = self.machine.read_input(&self.process.absolute(&path)).map_err(|refusal| (path, refusal))?;
                own_input.get_or_insert(mem::replace(&mut self.process.input, text.to_string()));
            }
            Redirect::Write { streams, append, path } => {
                let path = self.text(path);
                let sink = self.sink(self.process.absolute(&path), *append).map_err(|refusal| (path, refusal))?;
                (0..2).filter(|stream| streams[*stream]).for_each(|stream| self.sinks[stream] = sink.clone());
            }
        }
        Ok(())
    }

    fn sink(&mut self, path: String, append: bool) -> Result<Sink, Refusal> {
        Ok(match &*path {
            "/dev/null" => Sink::Nowhere,
            "/dev/stdout" => self.sinks[0].clone(),
            "/dev/stderr" => self.sinks[1].clone(),
            _ if append && self.machine.read_file(&path).is_ok() => Sink::File(path),
            _ => self.machine.write_content(&path, "".into()).map(|()| Sink::File(path))?,
        })
    }
}
