//! `pkgdrill schema` and `pkgdrill completions`: what editors and shells need to know.

use clap::CommandFactory;
use clap_complete::Shell;

use super::{Verdict, print};
use crate::error::Result;

/// Print the JSON Schema of scenario files, for editors
#[derive(clap::Args)]
#[command(after_help = "Example:\n  pkgdrill schema > scenario.schema.json")]
pub struct Schema;

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "Example:\n  pkgdrill completions bash > ~/.local/share/bash-completion/completions/pkgdrill")]
pub struct Completions {
    shell: Shell,
}

pub fn schema(_: Schema) -> Result<Verdict> {
    print(&format!("{:#}\n", crate::scenario::schema())).map(|()| Verdict::Passed)
}

pub fn completions(Completions { shell }: Completions) -> Result<Verdict> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut super::Arguments::command(), "pkgdrill", &mut script);
    print(&String::from_utf8_lossy(&script)).map(|()| Verdict::Passed)
}
