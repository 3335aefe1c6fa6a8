//! Capabilities and the dependencies made of them: `lib >= 2.0`, `(tls if certs)`.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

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

/// A name, perhaps with a range of versions.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Capability {
    pub name: String,
    pub range: Option<(Comparison, Evr)>,
}

impl Capability {
    /// Whether some version lies in both ranges, which is how rpm matches a provide with a requirement.
    pub fn overlaps(&self, other: &Self) -> bool {
        if self.name != other.name {
            return false;
        }
        let (Some((mine, my_evr)), Some((theirs, their_evr))) = (&self.range, &other.range) else {
            return true;
        };
        match my_evr.compare(their_evr) {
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
            [name] => Ok(Self { name: name.into(), range: None }),
            [name, symbol, evr] => {
                let comparison = Comparison::from_symbol(symbol).ok_or_else(malformed)?;
                Ok(Self { name: name.into(), range: Some((comparison, Evr::parse(evr))) })
            }
            _ => Err(malformed()),
        }
    }
}

impl fmt::Display for Capability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        self.range.iter().try_for_each(|(comparison, evr)| write!(f, " {} {evr}", comparison.symbol()))
    }
}

/// What a package requires, conflicts with, recommends or supplements.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Dependency {
    Simple(Capability),
}

impl Dependency {
    /// The capabilities that could satisfy this, leaving out the conditions of `if` and `unless`.
    pub fn wanted(&self) -> Vec<&Capability> {
        let Self::Simple(capability) = self;
        vec![capability]
    }
}

impl FromStr for Dependency {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.parse().map(Self::Simple)
    }
}

impl fmt::Display for Dependency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self::Simple(capability) = self;
        capability.fmt(f)
    }
}
