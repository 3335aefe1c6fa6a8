//! Leaving no container behind.
//!
//! Three nets lie under one another. A run removes its own containers, also on a panic or a signal. A container ends
//! when its connection to the run does. What a killed run had made but not yet started, its owner's next run removes.

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File};
use std::sync::{Mutex, OnceLock, PoisonError, RwLock};
use std::time::{Duration, SystemTime};

use futures_util::future::join_all;
use testcontainers::bollard::models::{ContainerCreateBody, ContainerSummary};
use testcontainers::bollard::query_parameters::{
    CreateContainerOptions, ListContainersOptions, RemoveContainerOptions, RenameContainerOptions,
};
use tokio::signal::unix::{SignalKind, signal};

use super::engine::Engine;
use crate::cache;
use crate::error::EnvironmentError;

/// No container outlives this, kept or not.
pub const LIFETIME: Duration = Duration::from_secs(12 * 60 * 60);

const OWNER_LABEL: &str = "pkgdrill.owner";
const RUN_LABEL: &str = "pkgdrill.run";
const EXPIRY_LABEL: &str = "pkgdrill.expires";
/// Labels can't change, so a kept container is known by its name.
const KEPT_PREFIX: &str = "kept-";

/// The names of this run's containers.
static LIVE: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
/// Held for writing from a signal until the exit, so that no container is made and no failure is reported meanwhile.
static INTERRUPTION: RwLock<()> = RwLock::new(());

/// When dropped, removes every container that this process still has, such as those of a pool in a static.
#[must_use]
pub struct Cleanup;

impl Drop for Cleanup {
    fn drop(&mut self) {
        remove_live();
    }
}

/// Removes what this owner's dead runs left, as every run does before its first container.
pub fn sweep() -> Result<(), EnvironmentError> {
    Run::current(Engine::get()?).map(drop)
}

/// Makes a container that is this run's to remove, and returns its name.
pub(super) fn create(engine: &'static Engine, mut body: ContainerCreateBody) -> Result<String, EnvironmentError> {
    let run = Run::current(engine)?;
    let expiry = humantime::format_rfc3339_seconds(SystemTime::now() + LIFETIME).to_string();
    let labels = [(OWNER_LABEL, &run.owner), (RUN_LABEL, &run.id), (EXPIRY_LABEL, &expiry)];
    body.labels = Some(labels.into_iter().map(|(label, value)| (label.to_owned(), value.clone())).collect());

    let name = format!("pkgdrill-{}", random_id());
    let options = CreateContainerOptions { name: Some(name.clone()), ..Default::default() };
    let _uninterrupted = INTERRUPTION.read();
    engine.call("making a container", engine.api.create_container(Some(options), body))?;
    live().insert(name.clone());
    Ok(name)
}

/// Removes the container, unless it was kept.
pub(super) fn release(engine: &Engine, name: &str) {
    if live().contains(name) {
        engine.runtime.block_on(remove(engine, name));
        live().remove(name);
    }
}

/// Leaves the container to its expiry, and returns its new name.
pub(super) fn keep(engine: &Engine, name: &str) -> Result<String, EnvironmentError> {
    let kept = format!("{KEPT_PREFIX}{name}");
    let options = RenameContainerOptions { name: kept.clone() };
    engine.call("keeping a container", engine.api.rename_container(name, options))?;
    live().remove(name);
    Ok(kept)
}

/// Never returns once a signal has struck: a container that vanishes then is no failure to report.
pub(super) fn yield_to_interruption() {
    drop(INTERRUPTION.read());
}

struct Run {
    /// Stands for the cache folder, through whose locks its runs can tell which of them are alive.
    owner: String,
    id: String,
    _alive: File,
}

impl Run {
    /// The first call sweeps.
    fn current(engine: &'static Engine) -> Result<&'static Self, EnvironmentError> {
        static RUN: OnceLock<Result<Run, EnvironmentError>> = OnceLock::new();
        RUN.get_or_init(|| Self::begin(engine)).as_ref().map_err(Clone::clone)
    }

    fn begin(engine: &'static Engine) -> Result<Self, EnvironmentError> {
        remove_live_on_signals(engine).map_err(EnvironmentError::during("listening for signals"))?;
        let _alone = cache::lock("runs")?;
        let (folder, id) = (cache::folder("runs")?, random_id());
        let in_folder = |error| EnvironmentError::during(format!("writing to {}", folder.display()))(error);
        let owner_file = cache::folder("owner")?.join("id");
        let owner = fs::read_to_string(&owner_file).or_else(|_| {
            let owner = random_id();
            cache::write_whole(&owner_file, owner.as_bytes()).map(|()| owner).map_err(in_folder)
        })?;
        let alive = File::create(folder.join(&id)).and_then(|file| file.lock().map(|()| file)).map_err(in_folder)?;

        for entry in fs::read_dir(&folder).map_err(in_folder)?.flatten() {
            if File::open(entry.path()).is_ok_and(|file| file.try_lock().is_ok()) {
                fs::remove_file(entry.path()).map_err(in_folder)?;
            }
        }
        let filters = HashMap::from([("label".to_owned(), vec![format!("{OWNER_LABEL}={owner}")])]);
        let options = ListContainersOptions { all: true, filters: Some(filters), ..Default::default() };
        let owned = engine.call("listing containers", engine.api.list_containers(Some(options)))?;
        let abandoned = owned.iter().filter(|container| is_abandoned(container, |run| folder.join(run).exists()));
        engine.runtime.block_on(join_all(abandoned.flat_map(|container| &container.id).map(|id| remove(engine, id))));
        Ok(Self { owner, id, _alive: alive })
    }
}

fn is_abandoned(container: &ContainerSummary, is_alive: impl Fn(&str) -> bool) -> bool {
    let label = |name| container.labels.as_ref().and_then(|labels| labels.get(name));
    let expiry = label(EXPIRY_LABEL).and_then(|expiry| humantime::parse_rfc3339(expiry).ok());
    let kept = container.names.iter().flatten().any(|name| name.trim_start_matches('/').starts_with(KEPT_PREFIX));
    expiry.is_some_and(|expiry| expiry < SystemTime::now())
        || !(kept || label(RUN_LABEL).is_some_and(|run| is_alive(run)))
}

fn remove_live_on_signals(engine: &'static Engine) -> std::io::Result<()> {
    let _runtime = engine.runtime.enter();
    for kind in [SignalKind::interrupt(), SignalKind::terminate()] {
        let mut signals = signal(kind)?;
        engine.runtime.spawn(async move {
            signals.recv().await;
            std::thread::spawn(move || {
                let _until_exit = INTERRUPTION.write();
                remove_live();
                std::process::exit(128 + kind.as_raw_value());
            });
        });
    }
    Ok(())
}

fn remove_live() {
    let names = live().clone();
    if !names.is_empty()
        && let Ok(engine) = Engine::get()
    {
        engine.runtime.block_on(join_all(names.iter().map(|name| remove(engine, name))));
        live().retain(|name| !names.contains(name));
    }
}

/// A failure is left to the other two nets.
async fn remove(engine: &Engine, container: &str) {
    let options = RemoveContainerOptions { force: true, v: true, link: false };
    if engine.api.remove_container(container, Some(options)).await.is_ok() {
        return;
    }
    // The engine refuses while it is removing the container of its own accord.
    for _ in 0..250 {
        if engine.api.inspect_container(container, None).await.is_err() {
            return;
        }
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

fn live() -> std::sync::MutexGuard<'static, BTreeSet<String>> {
    LIVE.lock().unwrap_or_else(PoisonError::into_inner)
}

fn random_id() -> String {
    hex::encode(rand::random::<[u8; 6]>())
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case::its_run_is_alive("/pkgdrill-1", "alive", "2999", false)]
    #[case::its_run_is_dead("/pkgdrill-1", "dead", "2999", true)]
    #[case::kept("/kept-pkgdrill-1", "dead", "2999", false)]
    #[case::kept_and_expired("/kept-pkgdrill-1", "dead", "2001", true)]
    fn a_container_is_abandoned(#[case] name: &str, #[case] run: &str, #[case] year: &str, #[case] expected: bool) {
        let labels = [(RUN_LABEL.into(), run.into()), (EXPIRY_LABEL.into(), format!("{year}-01-01T00:00:00Z"))];
        let container =
            ContainerSummary { names: Some(vec![name.into()]), labels: Some(labels.into()), ..Default::default() };
        assert_eq!(is_abandoned(&container, |run| run == "alive"), expected);
    }
}
