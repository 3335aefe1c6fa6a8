//! Redirections.

use std::mem;

use super::Shell;
use super::syntax::Redirect;
use crate::host::Output;
use crate::sim::files::Refusal;

#[derive(Clone, Copy)]
enum Sink {
    /// The shell's own standard output or error.
    Stream(usize),
    File(usize),
    Nowhere,
}

/// A file that gets its content when the command ends, so that it sees one write.
struct OpenFile {
    path: String,
    append: bool,
    text: String,
}

struct Plumbing {
    sinks: [Sink; 2],
    files: Vec<OpenFile>,
    input: Option<String>,
}

impl Shell<'_, '_> {
    pub(super) fn redirected(&mut self, redirects: &[Redirect], work: impl FnOnce(&mut Self)) {
        let Plumbing { sinks, mut files, input } = match self.open(redirects) {
            Ok(plumbing) => plumbing,
            Err((path, refusal)) => return self.refuse(&path, refusal),
        };
        let own_input = input.map(|input| mem::replace(&mut self.process.input, input));
        let mut streams = [mem::take(&mut self.output.stdout), mem::take(&mut self.output.stderr)];
        work(self);
        for (sink, text) in sinks.into_iter().zip([&self.output.stdout, &self.output.stderr]) {
            match sink {
                Sink::Stream(stream) => streams[stream] += text,
                Sink::File(file) => files[file].text += text,
                Sink::Nowhere => {}
            }
        }
        [self.output.stdout, self.output.stderr] = streams;
        if let Some(input) = own_input {
            self.process.input = input;
        }
        for OpenFile { path, append, text } in files {
            let start = self.machine.read_file(&path).ok().filter(|_| append).unwrap_or_default();
            let content = format!("{start}{text}");
            let fits = if content.len() > super::TEXT_LIMIT { Err(Refusal::DiskFull) } else { Ok(()) };
            // Opening the file needs no room, so it is there, and empty, even if its text doesn't fit.
            let opened = self.machine.write_content(&path, start);
            if let Err(refusal) = opened.and(fits).and_then(|()| self.machine.write_content(&path, content.into())) {
                self.refuse(&path, refusal);
            }
        }
    }

    fn refuse(&mut self, path: &str, refusal: Refusal) {
        self.absorb(Output::failure(1, format!("sh: {path}: {refusal}\n")));
    }

    fn open(&mut self, redirects: &[Redirect]) -> Result<Plumbing, (String, Refusal)> {
        let mut plumbing = Plumbing { sinks: [Sink::Stream(0), Sink::Stream(1)], files: Vec::new(), input: None };
        for redirect in redirects {
            match redirect {
                Redirect::Copy { from, to } => plumbing.sinks[*from] = plumbing.sinks[*to],
                Redirect::Read(path) => {
                    let path = self.text(path);
                    let text =
                        self.machine.read_input(&self.process.absolute(&path)).map_err(|refusal| (path, refusal))?;
                    plumbing.input = Some(text.to_string());
                }
                Redirect::Write { streams, append, path } => {
                    let path = self.text(path);
                    let sink = match self.process.absolute(&path) {
                        path if path == "/dev/null" => Sink::Nowhere,
                        path if path == "/dev/stdout" => plumbing.sinks[0],
                        path if path == "/dev/stderr" => plumbing.sinks[1],
                        path if self.machine.files().is_folder(&path) => return Err((path, Refusal::IsFolder)),
                        path => {
                            let path = self.machine.place_for(&path, true).map_err(|refusal| (path, refusal))?;
                            plumbing.files.push(OpenFile { path, append: *append, text: String::new() });
                            Sink::File(plumbing.files.len() - 1)
                        }
                    };
                    (0..2).filter(|stream| streams[*stream]).for_each(|stream| plumbing.sinks[stream] = sink);
                }
            }
        }
        Ok(plumbing)
    }
}
