//! `pkgdrill doctor`.

use super::{Verdict, print};
use crate::container::doctor::{self, Checkup};
use crate::error::Result;
use crate::render::printable;

const EXAMPLES: &str = "\
Examples:
  pkgdrill doctor              the engine, the cache and the stock images
  pkgdrill doctor my/image:9   whether that image works as a target";

/// Say what this machine, or an image, lacks for running scenarios in containers
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A stock image's name, or any image that the engine has
    image: Option<String>,
}

pub fn run(arguments: Arguments) -> Result<Verdict> {
    let checkups = arguments.image.as_deref().map_or_else(|| Ok(doctor::machine()), doctor::image)?;
    let width = checkups.iter().map(|checkup| checkup.subject.len()).max().unwrap_or(0);
    for Checkup { subject, outcome } in &checkups {
        let (mark, detail) = match outcome {
            Ok(found) => ("ok", found),
            Err(lack) => ("MISSING", &lack.0),
        };
        print(&format!("{}\n", format!("{mark:7}  {subject:width$}  {}", printable(detail)).trim_end()))?;
    }
    Ok(if checkups.iter().all(|checkup| checkup.outcome.is_ok()) { Verdict::Passed } else { Verdict::BadEnvironment })
}
