//! Which part of a transactional host a path belongs to.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Zone {
    /// Read-only on the live system. Each snapshot has its own.
    Snapshot,
    /// Writable on both sides, and merged file by file.
    Etc,
    /// The same on both sides, and never rolled back.
    Shared,
    /// The live system has a volume here that a transaction doesn't see, and that covers what a transaction writes.
    Hidden,
    /// Empty at the start of each transaction.
    Fresh,
}

/// The first that holds a path counts. `images/sandbox/snapshots.sh` mounts the same.
const FOLDERS: [(&str, Zone); 17] = [
    ("/etc", Zone::Etc),
    ("/opt", Zone::Shared),
    ("/root", Zone::Shared),
    ("/var/log", Zone::Shared),
    ("/var/cache", Zone::Shared),
    ("/var/lib/zypp", Zone::Shared),
    ("/var/lib/pkgdrill", Zone::Shared),
    ("/repos", Zone::Shared),
    ("/dev", Zone::Shared),
    ("/proc", Zone::Shared),
    ("/tmp", Zone::Fresh),
    ("/run", Zone::Fresh),
    ("/var/tmp", Zone::Fresh),
    ("/var", Zone::Hidden),
    ("/home", Zone::Hidden),
    ("/srv", Zone::Hidden),
    ("/usr/local", Zone::Hidden),
];

impl Zone {
    /// `path` is absolute, and leads through no link.
    pub fn of(path: &str) -> Self {
        FOLDERS.iter().find(|(folder, _)| lies_in(path, folder)).map_or(Self::Snapshot, |(_, zone)| *zone)
    }
}

pub(super) fn lies_in(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("/", Zone::Snapshot)]
    #[case("/etc", Zone::Etc)]
    #[case("/etcetera", Zone::Snapshot)]
    #[case("/usr/local/bin/tool", Zone::Hidden)]
    #[case("/var/log/web", Zone::Shared)]
    #[case("/var/logs", Zone::Hidden)]
    #[case("/var/tmp/bundle", Zone::Fresh)]
    fn the_nearest_volume_decides(#[case] path: &str, #[case] expected: Zone) {
        assert_eq!(Zone::of(path), expected);
    }
}
