//! Capabilities: `lib`, `lib >= 2.0`.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use super::Evr;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Comparison {
    Less,
    AtMost,
    Equal,
    AtLeast,
    Greater,
}

impl Comparison {
    const ALL: [Self; 5] = [Self::Less, Self::AtMost, Self::Equal, Self::AtLeast, Self::Greater];

    pub fn symbol(self) -> &'static str {
        ["<", "<=", "=", ">=", ">"][self as usize]
    }

    pub fn from_symbol(symbol: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|comparison| comparison.symbol() == symbol)
    }

    pub fn admits(self, ordering: Ordering) -> bool {
        match ordering {
            Ordering::Less => matches!(self, Self::Less | Self::AtMost),
            Ordering::Equal => matches!(self, Self::AtMost | Self::Equal | Self::AtLeast),
            Ordering::Greater => matches!(self, Self::AtLeast | Self::Greater),
        }
    }
}

/// A name, perhaps with a range of versions. A large repo has millions, which share their parts.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Capability {
    pub name: Arc<str>,
    pub range: Option<Arc<(Comparison, Evr)>>,
}

impl Capability {
    /// Any version of `name`.
    pub fn named(name: impl Into<Arc<str>>) -> Self {
        Self { name: name.into(), range: None }
    }

    pub fn ranged(name: impl Into<Arc<str>>, comparison: Comparison, evr: Evr) -> Self {
        Self { name: name.into(), range: Some(Arc::new((comparison, evr))) }
    }

    /// Whether some version lies in both ranges, which is how rpm matches a provide with a requirement.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.name == other.name && self.range.as_deref().is_none_or(|(comparison, evr)| other.meets(*comparison, evr))
    }

    /// Whether this range, whatever its name, overlaps the given one.
    pub(super) fn meets(&self, theirs: Comparison, their_evr: &Evr) -> bool {
        let Some((mine, my_evr)) = self.range.as_deref() else {
            return true;
        };
        // `= 1.0` stands for every release of 1.0, so it meets `> 1.0-1`.
        let spans_releases = |comparison: Comparison, evr: &Evr, other: &Evr| {
            evr.release.is_empty() && !other.release.is_empty() && comparison.admits(Ordering::Equal)
        };
        match my_evr.compare(their_evr) {
            Ordering::Equal
                if spans_releases(*mine, my_evr, their_evr) || spans_releases(theirs, their_evr, my_evr) =>
            {
                true
            }
            Ordering::Equal => [Ordering::Less, Ordering::Equal, Ordering::Greater]
                .into_iter()
                .any(|side| mine.admits(side) && theirs.admits(side)),
            side => mine.admits(side.reverse()) || theirs.admits(side),
        }
    }
}

impl FromStr for Capability {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let malformed = || format!("`{text}` is not of the form NAME or NAME >= VERSION");
        match text.split_whitespace().collect::<Vec<_>>()[..] {
            [name] => Ok(Self::named(name)),
            [name, symbol, evr] => {
                let comparison = Comparison::from_symbol(symbol).ok_or_else(malformed)?;
                Ok(Self::ranged(name, comparison, Evr::parse(evr)))
            }
            _ => Err(malformed()),
        }
    }
}

impl fmt::Display for Capability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        self.range.as_deref().iter().try_for_each(|(comparison, evr)| write!(f, " {} {evr}", comparison.symbol()))
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("lib", "lib >= 2.0", true)]
    #[case("lib = 2.0-1", "lib = 2.0", true)]
    #[case("lib = 2.0-1", "lib > 2.0", false)]
    #[case("lib = 2.0", "lib > 2.0-1", true)]
    #[case("lib = 2.0-1", "lib = 2.0-2", false)]
    #[case("lib = 1:1.0-1", "lib >= 2.0", true)]
    #[case("lib = 1:1.0-1", "lib = 1.0", false)]
    #[case("lib < 2", "lib > 1", true)]
    #[case("lib < 2", "lib >= 2", false)]
    #[case("lib = 1", "other = 1", false)]
    fn ranges_overlap_both_ways(#[case] left: Capability, #[case] right: Capability, #[case] expected: bool) {
        assert_eq!((left.overlaps(&right), right.overlaps(&left)), (expected, expected));
    }

    #[rstest]
    #[case("")]
    #[case("lib >=")]
    #[case("lib ~ 2")]
    #[case("lib = 1 2")]
    fn malformed_text_is_refused(#[case] text: &str) {
        assert!(text.parse::<Capability>().is_err());
    }
}
