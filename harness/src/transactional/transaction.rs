//! One transaction, from its new snapshot to that snapshot's fate.

use super::zone::lies_in;
use super::{Fate, Platform, Switch, Zone};
use crate::host::HostResult;
use crate::scenario::{Generation, RpmBackend};

const RPM_DATABASE: &str = "/usr/lib/sysimage/rpm";

/// The kind of reboot that a snapshot needs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(super) enum Level {
    SoftReboot,
    Reboot,
}

pub(super) struct Transaction {
    pub number: u32,
    base: u32,
}

/// Why `transactional-update` won't start now, if it won't.
pub(super) fn obstacle(platform: &mut impl Platform) -> Option<String> {
    let is_locked = platform.volumes().is_inside() || platform.fault().lock_held;
    is_locked.then(|| "transactional-update is already running".to_owned())
}

impl Transaction {
    /// The inner error is the host's own refusal.
    pub fn open(platform: &mut impl Platform, base: u32) -> HostResult<Result<Self, String>> {
        let no_room = platform.fault().disk_full.then(|| "can't create a snapshot: No space left on device".to_owned());
        if let Some(refusal) = obstacle(platform).or(no_room) {
            return Ok(Err(refusal));
        }
        let live = platform.read_disk()?;
        let (number, inside) = platform.volumes().open(base, live);
        platform.switch(Switch::Open { number, base }, inside)?;
        Ok(Ok(Self { number, base }))
    }

    /// Any write to the read-only part counts, whatever it leaves. The rpm database counts only if packages changed.
    pub fn has_changed(&self, platform: &mut impl Platform) -> HostResult<bool> {
        let inside = platform.read_disk()?;
        let counts = |path: &String| Zone::of(path) == Zone::Snapshot && !lies_in(path, RPM_DATABASE);
        Ok(platform.volumes().has_changed(self.number, &inside) || platform.written()?.iter().any(counts))
    }

    /// What a command of the user's leads to, with or without `--drop-if-no-change`.
    pub fn fate_after_run(&self, platform: &mut impl Platform, succeeded: bool, may_drop: bool) -> HostResult<Fate> {
        let host = platform.volumes().host.clone();
        if platform.is_cut_off() || (!succeeded && host.generation == Generation::Six) {
            return Ok(Fate::Deleted);
        }
        // sqlite opens its files for writing even to answer a query.
        let has_queried =
            host.rpmdb == RpmBackend::Sqlite && platform.written()?.iter().any(|path| lies_in(path, RPM_DATABASE));
        Ok(if may_drop && !has_queried && !self.has_changed(platform)? { Fate::Dropped } else { Fate::Default })
    }

    pub fn close(self, platform: &mut impl Platform, fate: Fate, level: Level) -> HostResult<()> {
        let inside = platform.read_disk()?;
        let live = platform.volumes().close(self.number, &inside, fate);
        platform.switch(Switch::Close { number: self.number, base: self.base, fate }, live)?;
        if fate == Fate::Default { platform.set_flag(Some(level.into())) } else { Ok(()) }
    }
}
