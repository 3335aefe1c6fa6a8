//! A program in a running container, through the engine's exec.

use std::time::Duration;

use testcontainers::bollard::container::AttachContainerResults;
use testcontainers::bollard::exec::StartExecResults;
use testcontainers::bollard::models::ExecConfig;

use super::Stream;
use crate::container::engine::Engine;
use crate::error::EnvironmentError;
use crate::host::Output;

pub(super) struct Exec {
    engine: &'static Engine,
    id: String,
    pub stream: Stream,
}

/// Runs a program as root in a container of the user's, to its end.
pub fn run_in(container: &str, words: &[&str]) -> Result<Output, EnvironmentError> {
    Exec::begin(Engine::get()?, container, words.iter().copied(), false)?.finish(&format!("reading {container}"), &[])
}

impl Exec {
    pub fn begin<'w>(
        engine: &'static Engine,
        container: &str,
        words: impl Iterator<Item = &'w str>,
        has_input: bool,
    ) -> Result<Self, EnvironmentError> {
        let config = ExecConfig {
            cmd: Some(words.map(String::from).collect()),
            user: Some("0:0".into()),
            attach_stdin: Some(has_input),
            attach_stdout: Some(true),
            attach_stderr: Some(true),
            ..Default::default()
        };
        let doing = "starting a command in a container";
        let id = engine.call(doing, engine.api.create_exec(container, config))?.id;
        match engine.call(doing, engine.api.start_exec(&id, None))? {
            StartExecResults::Attached { output, input } => {
                Ok(Self { engine, id, stream: Stream::new(engine, AttachContainerResults { output, input }) })
            }
            StartExecResults::Detached => Err(EnvironmentError::during(doing)("the engine gave no streams")),
        }
    }

    pub fn finish(mut self, doing: &str, input: &[u8]) -> Result<Output, EnvironmentError> {
        let stdout = self.stream.converse(input).map_err(EnvironmentError::during(doing))?;
        let exit_code = loop {
            let state = self.engine.call(doing, self.engine.api.inspect_exec(&self.id))?;
            match state.exit_code {
                Some(code) if state.running != Some(true) => break code as i32,
                _ => std::thread::sleep(Duration::from_millis(2)),
            }
        };
        Ok(Output { exit_code, stdout, stderr: self.stream.stderr(), ..Output::default() })
    }
}
