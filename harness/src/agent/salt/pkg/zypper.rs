//! Salt's `zypperpkg`.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{native, with_version};
use crate::agent::machine::{Attempt, fail};
use crate::agent::salt::{Minion, Outcome};
use crate::catalog::salt::{Packages, State};
use crate::host::{Command, Output};

const SUCCESSES: [i32; 5] = [0, 100, 101, 102, 103];
/// No repos, a repo that was skipped, and a failed scriptlet.
const WARNINGS: [i32; 3] = [6, 106, 107];
const LOCKED: i32 = 7;
/// Salt tries for the lock every five seconds without end. These add up to an hour, as in `images/guest/salt/hooks.py`.
const PAUSES: [u32; 7] = [5, 10, 45, 120, 420, 1200, 1800];

fn run(words: &[impl AsRef<str>], minion: &mut Minion) -> Attempt<Output> {
    let words = ["zypper", "--non-interactive"].into_iter().chain(words.iter().map(AsRef::as_ref));
    let command = Command::words(words);
    for pause in PAUSES {
        let output = minion.machine.run(&command)?;
        if output.exit_code != LOCKED {
            return Ok(output);
        }
        minion.sleep(pause)?;
    }
    fail("Salt waits for zypper's lock without end; pkgdrill gave up after an hour")
}

pub fn call(words: &[impl AsRef<str>], minion: &mut Minion) -> Attempt<String> {
    let Output { exit_code, stdout, stderr, .. } = run(words, minion)?;
    if SUCCESSES.contains(&exit_code) || WARNINGS.contains(&exit_code) {
        return Ok(stdout);
    }
    fail(format!("Zypper command failure: {}\n{}", stderr.trim(), stdout.trim()))
}

pub fn refresh(minion: &mut Minion) -> Attempt {
    call(&["refresh", "--force"], minion).map(drop)
}

pub fn newer(names: &[&str], minion: &mut Minion) -> Attempt<BTreeMap<String, String>> {
    let words = ["--no-refresh", "info", "-t", "package"].into_iter().chain(names.iter().copied().sorted().dedup());
    let answer = call(&words.collect_vec(), minion)?;
    let offer = |block: &str| {
        let field = |key: &str| {
            block.lines().filter_map(|line| line.split_once(':')).find(|it| it.0.trim() == key).map(|it| it.1.trim())
        };
        let is_behind =
            ["not installed", "out-of-date"].iter().any(|word| field("Status").is_some_and(|it| it.contains(word)));
        Some((field("Name")?.to_owned(), field("Version")?.to_owned()))
            .filter(|(name, _)| is_behind && names.contains(&&**name))
    };
    Ok(answer.split("Information for package").filter_map(offer).collect())
}

pub fn updates(minion: &mut Minion) -> Attempt<BTreeMap<String, String>> {
    let answer = call(&["--xmlout", "--no-refresh", "list-updates"], minion)?;
    let update = |element: &str| {
        let attribute = |key: &str| Some(element.split_once(&format!(" {key}=\""))?.1.split_once('"')?.0.to_owned());
        attribute("name").zip(attribute("edition"))
    };
    Ok(answer.split("<update").filter(|element| element.starts_with(' ')).filter_map(update).collect())
}

pub fn install(targets: &Packages, state: &State, minion: &mut Minion) -> Attempt<Outcome> {
    let argument = |(name, wanted): (&String, &Option<String>)| {
        wanted.as_ref().map_or_else(|| native(name).to_owned(), |version| with_version(native(name), version))
    };
    let repo = state.text("fromrepo");
    let mut words = Vec::from_iter(state.is_on("skip_verify").then_some("--no-gpg-checks"));
    words.extend(["install", "--auto-agree-with-licenses", "--name"]);
    words.extend(repo.iter().flat_map(|repo| ["--force", "--force-resolution", "--from", repo]));
    words.extend(state.is_on("no_recommends").then_some("--no-recommends"));
    transaction(&words, &targets.iter().map(argument).collect_vec(), minion)
}

/// Where zypper fails, Salt reports no changes and keeps its old list of packages.
pub fn transaction(words: &[&str], arguments: &[String], minion: &mut Minion) -> Attempt<Outcome> {
    minion.installed()?;
    let mut with = |arguments: &[&str]| call(&[&["--no-refresh"], words, arguments].concat(), minion);
    let answer = with(&arguments.iter().map(String::as_str).collect_vec())?;
    let refused = answer.lines().filter(|line| line.contains("has lower version"));
    let downgrades =
        refused.filter_map(|line| line.strip_prefix("The selected package '")?.split('\'').next()).collect_vec();
    if !downgrades.is_empty() {
        with(&[&["--force"], &downgrades[..]].concat())?;
    }
    minion.watching(|_| Ok(()))
}

pub fn upgrade(names: &[String], state: &State, minion: &mut Minion) -> Attempt<Outcome> {
    let mut words = vec!["--no-refresh"];
    words.extend(state.is_on("skip_verify").then_some("--no-gpg-checks"));
    let is_whole = state.is_on("dist_upgrade");
    words.extend([if is_whole { "dist-upgrade" } else { "update" }, "--auto-agree-with-licenses"]);
    words.extend(names.iter().map(String::as_str).filter(|_| !is_whole));
    minion.watching(|minion| match run(&words, minion)? {
        Output { exit_code, .. } if SUCCESSES.contains(&exit_code) => Ok(()),
        Output { stdout, stderr, .. } => fail(format!("Problem encountered upgrading packages: {stdout}{stderr}")),
    })
}
