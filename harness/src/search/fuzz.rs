//! Runs random scenarios on two targets, and shrinks those on which they differ.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::generate::Kind;
use super::shrink::shrink;
use crate::error::Result;
use crate::run::{Aspect, Comparison, Difference, Strictness, Target, compare};
use crate::scenario::{Document, Loader, Scenario, ScenarioFile};

pub struct Fuzzer<'a> {
    pub targets: &'a [Target; 2],
    pub strictness: Strictness,
    pub loader: &'a Loader,
    pub shrinks: bool,
}

pub struct Discovery {
    /// `dnf-17`: the kind and the seed.
    pub name: String,
    pub yaml: String,
    pub difference: Box<Difference>,
}

/// Equal for two discoveries that differ only in their names and numbers.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Likeness {
    aspect: Aspect,
    differing: [BTreeSet<String>; 2],
    vocabulary: BTreeSet<String>,
}

impl Fuzzer<'_> {
    /// Whether both targets can run scenarios of this kind.
    pub fn fits(&self, kind: Kind) -> Result<bool> {
        let sample = self.load("sample", &kind.generate(0))?;
        Ok(self.targets.iter().all(|target| target.skip_reason(&sample).is_none()))
    }

    pub fn try_seed(&self, kind: Kind, seed: u64) -> Result<Option<Discovery>> {
        let (name, yaml) = (format!("{kind}-{seed}"), kind.generate(seed));
        let scenario = self.load(&name, &yaml)?;
        let Some(difference) = self.difference(&scenario)? else { return Ok(None) };
        let whole = Discovery { name, yaml, difference };
        Ok(Some(if self.shrinks { self.shrunk(&scenario, whole)? } else { whole }))
    }

    fn shrunk(&self, scenario: &Scenario, whole: Discovery) -> Result<Discovery> {
        let aspect = whole.difference.aspect;
        let mut holds = |candidate: &Scenario| Ok(self.difference(candidate)?.is_some_and(|it| it.aspect == aspect));
        let document = shrink(scenario, self.loader, &mut holds)?;
        // A difference that comes and goes is kept as it was found.
        let Some(difference) = self.difference(&document.load(&whole.name, self.loader)?)? else { return Ok(whole) };
        Ok(Discovery { yaml: self.described(document, &difference).to_yaml(), difference, ..whole })
    }

    /// The file passes on the first target, so that `pkgdrill run` on the second shows what is new there.
    fn described(&self, document: Document, difference: &Difference) -> Document {
        let [left, right] = self.targets.each_ref().map(Target::name);
        let about = format!("{left} and {right} differ in its {}.", difference.aspect);
        document.about(&about).expecting(difference.sides[0].report.findings.iter().map(|finding| finding.check))
    }

    fn difference(&self, scenario: &Scenario) -> Result<Option<Box<Difference>>> {
        Ok(match compare(scenario, self.targets, self.strictness)? {
            Comparison::Differs(difference) => Some(difference),
            Comparison::Same | Comparison::Skipped(_) => None,
        })
    }

    fn load(&self, name: &str, yaml: &str) -> Result<Scenario> {
        ScenarioFile::parse(name, yaml)?.load(None, self.loader)
    }
}

impl Discovery {
    pub fn likeness(&self) -> Likeness {
        let [left, right] = self.difference.sides.each_ref().map(|side| BTreeSet::from_iter(&side.lines));
        // A line's verb or status, and the type of its resource.
        let shape = |line: &&String| {
            line.split_once('[').or(line.split_once(' ')).map_or(&***line, |(head, _)| head).to_owned()
        };
        // Keys, parameters and bare values say which features are at play; quoted text and versions are names.
        let unquoted = self
            .yaml
            .lines()
            .take_while(|line| !line.starts_with("expect:"))
            .flat_map(|line| line.split('\'').step_by(2));
        let words = unquoted.flat_map(str::split_whitespace).tuple_windows();
        let features = words.filter(|(word, next)| word.ends_with(':') || *word == "=>" || *next == "=>");
        let features = features.map(|(word, next)| if word == "=>" { next } else { word });
        Likeness {
            aspect: self.difference.aspect,
            differing: [left.difference(&right).map(shape).collect(), right.difference(&left).map(shape).collect()],
            vocabulary: features
                .map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()))
                .filter(|word| !word.contains(|c: char| c.is_ascii_digit() || c == '/'))
                .map(str::to_owned)
                .collect(),
        }
    }
}
