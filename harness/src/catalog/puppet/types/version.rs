//! Package versions as Puppet's providers compare them, which is not quite as rpm does.

use std::cmp::Ordering;
use std::fmt;

use crate::rpm::{Comparison, Evr};

/// The arches that Puppet knows. Where one starts with another, Puppet matches the first in the list.
const ARCHES: [&str; 18] = [
    ".noarch",
    ".i386",
    ".i686",
    ".ppc",
    ".armv3l",
    ".armv4b",
    ".armv4l",
    ".armv4tl",
    ".armv5tel",
    ".armv5tejl",
    ".armv6l",
    ".armv7l",
    ".m68kmint",
    ".s390",
    ".ia64",
    ".x86_64",
    ".sh3",
    ".sh4",
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Version {
    epoch: Option<u32>,
    version: String,
    release: Option<String>,
}

impl Version {
    pub fn parse(text: &str) -> Self {
        let (epoch, rest) = text.split_once(':').map_or((None, text), |(epoch, rest)| (epoch.parse().ok(), rest));
        let without_arch = |release: &str| ARCHES.iter().fold(release.to_owned(), |rest, arch| rest.replace(arch, ""));
        let (version, release) = rest.split_once('-').map_or((rest, None), |(a, b)| (a, Some(without_arch(b))));
        Self { epoch, version: version.into(), release }
    }

    /// Compares only the parts that `self` has. An epoch of 0 counts as newer than none.
    pub fn compare_to(&self, other: &Self) -> Ordering {
        let releases = || match (&self.release, &other.release) {
            (None, _) => Ordering::Equal,
            (Some(_), None) => Ordering::Greater,
            (Some(mine), Some(theirs)) => compare_segments(mine, theirs),
        };
        let epochs = if self.epoch.is_some() { self.epoch.cmp(&other.epoch) } else { Ordering::Equal };
        epochs.then_with(|| compare_segments(&self.version, &other.version)).then_with(releases)
    }

    /// The order within ranges, where a missing epoch is 0.
    pub fn rank(&self, other: &Self) -> Ordering {
        self.epoch.unwrap_or(0).cmp(&other.epoch.unwrap_or(0)).then_with(|| self.compare_to(other))
    }

    pub fn without_epoch(self) -> Self {
        Self { epoch: None, ..self }
    }

    /// `lib.i686` and `1.0-1` give `lib-1.0-1.i686`.
    pub fn after_name(name: &str, version: &str) -> String {
        let joined = format!("{name}-{version}");
        let arch_at = |at: usize| ARCHES.iter().find(|arch| joined[at..].starts_with(**arch)).map(|arch| (at, *arch));
        let inner_arch = (joined.rmatch_indices('.').filter_map(|(at, _)| arch_at(at)))
            .find(|(at, arch)| *at > 0 && at + arch.len() < joined.len());
        match inner_arch {
            Some((at, arch)) => format!("{}{}{arch}", &joined[..at], &joined[at + arch.len()..]),
            None => joined,
        }
    }
}

/// Puppet takes a caret for a plain separator.
fn compare_segments(left: &str, right: &str) -> Ordering {
    let alone = |text: &str| Evr { version: text.replace('^', "."), ..Evr::default() };
    alone(left).compare(&alone(right))
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.epoch.iter().try_for_each(|epoch| write!(f, "{epoch}:"))?;
        f.write_str(&self.version)?;
        self.release.iter().try_for_each(|release| write!(f, "-{release}"))
    }
}

/// `>=1.0 <2.0`. Puppet reads two bounds at most.
#[derive(Debug, Clone)]
pub struct VersionRange(Vec<(Comparison, Version)>);

impl VersionRange {
    /// `None` for a pin, and for text that Puppet then treats as one.
    pub fn parse(text: &str) -> Option<Self> {
        let bound = |word: &str| {
            let version = word.trim_start_matches(['<', '>', '=']);
            let comparison = match &word[..word.len() - version.len()] {
                "" => Comparison::Equal,
                "=" => return None,
                symbol => Comparison::from_symbol(symbol)?,
            };
            (!version.is_empty()).then(|| (comparison, Version::parse(version)))
        };
        let mut bounds: Vec<_> = text.split_whitespace().map(bound).collect::<Option<_>>()?;
        bounds.truncate(2);
        (!matches!(bounds[..], [] | [(Comparison::Equal, _)])).then_some(Self(bounds))
    }

    pub fn includes(&self, version: &Version) -> bool {
        self.0.iter().all(|(comparison, bound)| match comparison {
            Comparison::Equal => version == bound,
            _ => comparison.admits(version.rank(bound)),
        })
    }

    pub fn newest<'a>(&self, versions: impl Iterator<Item = &'a str>) -> Option<Version> {
        versions.map(Version::parse).filter(|version| self.includes(version)).max_by(Version::rank)
    }

    /// To Puppet a bound without a release lies below every release of its version.
    pub(super) fn bounds(&self) -> Vec<(Comparison, Evr)> {
        let in_rpm_terms = |(comparison, bound): &(Comparison, Version)| {
            let comparison = match (comparison, &bound.release) {
                (Comparison::Greater, None) => Comparison::AtLeast,
                (Comparison::AtMost, None) => Comparison::Less,
                _ => *comparison,
            };
            (comparison, Evr::parse(&bound.to_string()))
        };
        self.0.iter().map(in_rpm_terms).collect()
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;
    use crate::catalog::PackageWish;

    #[rstest]
    #[case("1.0", "1.0-7", Ordering::Equal)]
    #[case("1.0-1", "2:1.0-1", Ordering::Equal)]
    #[case("0:1.0-1", "1.0-1", Ordering::Greater)]
    #[case("1:1.0-1", "2:1.0-1", Ordering::Less)]
    #[case("1.10-1", "1.9-1", Ordering::Greater)]
    #[case("1.0-1.x86_64", "1.0-1", Ordering::Equal)]
    fn a_pin_compares_the_parts_that_it_has(#[case] pin: &str, #[case] installed: &str, #[case] order: Ordering) {
        assert_eq!(Version::parse(pin).compare_to(&Version::parse(installed)), order);
    }

    #[rstest]
    #[case(">=1.0 <2.0", "1.5-1", true)]
    #[case(">=1.0 <2.0", "2.0-1", false)]
    #[case(">1.0", "1.0-1", true)]
    #[case("<=1.0", "1.0-1", false)]
    #[case("<=1.0-1", "1.0-1", true)]
    #[case("<2.0", "1:1.0-1", false)]
    fn the_provider_and_the_checks_agree_on_ranges(#[case] range: &str, #[case] version: &str, #[case] inside: bool) {
        let range = VersionRange::parse(range).unwrap();
        assert_eq!(range.includes(&Version::parse(version)), inside);
        assert_eq!(PackageWish::Range(range.bounds()).admits(&Evr::parse(version)), inside);
    }

    #[rstest]
    #[case("1.0-1")]
    #[case("=1.0")]
    #[case(">= 1.0")]
    fn some_text_is_no_range(#[case] text: &str) {
        assert!(VersionRange::parse(text).is_none());
    }

    #[rstest]
    #[case("lib", "lib-1.0-1")]
    #[case("lib.i686", "lib-1.0-1.i686")]
    #[case("python3.11", "python3.11-1.0-1")]
    fn an_arch_moves_behind_the_version(#[case] name: &str, #[case] joined: &str) {
        assert_eq!(Version::after_name(name, "1.0-1"), joined);
    }
}
