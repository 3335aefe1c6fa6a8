//! What a manager says that a transaction would do.

use std::collections::HashMap;

use itertools::Itertools;

use crate::rpm::{Evr, Nevra};
use crate::scenario::Manager;

/// Each package by name, with its version where the manager tells it.
type Listed = HashMap<String, Vec<Option<Evr>>>;

#[derive(Debug, Default)]
pub struct Preview {
    arriving: Listed,
    leaving: Listed,
}

impl Preview {
    pub fn read(manager: Manager, printed: &str) -> Self {
        let mut preview = Self::default();
        let lines = printed.lines().collect_vec();
        // A section is a heading and the indented lines below it.
        for section in lines.chunk_by(|_, next| next.starts_with(' ')) {
            let words = section[1..].iter().flat_map(|line| line.split_whitespace()).collect_vec();
            if manager == Manager::Zypper {
                preview.add_list(section[0], &words);
            } else {
                preview.add_table(section[0], &words);
            }
        }
        preview
    }

    fn add_list(&mut self, heading: &str, words: &[&str]) {
        let side = match heading.split_once(" going to be ").map(|(_, fate)| fate.trim_end_matches(':')) {
            Some("REMOVED") => &mut self.leaving,
            Some("installed" | "upgraded" | "downgraded" | "reinstalled") => &mut self.arriving,
            _ => return,
        };
        for word in words {
            side.entry((*word).into()).or_default().push(None);
            // A package whose builds go side by side comes with its version.
            if let Ok(Nevra { name, evr, .. }) = word.parse() {
                side.entry(name).or_default().push(Some(evr));
            }
        }
    }

    /// The rows are read as one run of words, since dnf wraps long ones.
    fn add_table(&mut self, heading: &str, words: &[&str]) {
        let removes = match heading.split([' ', ':']).next() {
            Some("Removing") => true,
            Some("Installing" | "Upgrading" | "Downgrading" | "Reinstalling") => false,
            _ => return,
        };
        let is_arch = |word: &str| Nevra::split_arch(&format!(".{word}")).1 == Some(word);
        for at in 0..words.len() {
            let is_replaced = at > 0 && words[at - 1] == "replacing";
            let (name, evr) = match words[at..] {
                [name, arch, evr, ..] if is_arch(arch) => (name, evr),
                [with_arch, evr, ..] if is_replaced => (Nevra::split_arch(with_arch).0, evr),
                _ => continue,
            };
            let side = if removes || is_replaced { &mut self.leaving } else { &mut self.arriving };
            side.entry(name.into()).or_default().push(Some(Evr::parse(evr)));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.arriving.is_empty() && self.leaving.is_empty()
    }

    /// Where only its name is told, any build may be meant.
    pub fn may_bring(&self, build: &Nevra) -> bool {
        lists(&self.arriving, build)
    }

    pub fn takes(&self, build: &Nevra) -> bool {
        lists(&self.leaving, build)
    }
}

fn lists(side: &Listed, build: &Nevra) -> bool {
    side.get(&build.name).into_iter().flatten().any(|told| told.as_ref().is_none_or(|evr| *evr == build.evr))
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    const DNF4: &str = "Installing:\n new   noarch  1:2.0-1  base  6 k\n     replacing  old.noarch 1.0-1\n\
                        Removing dependent packages:\n app\n       x86_64  1.0-1  @System  0\n\
                        Skipping packages with conflicts:\n other  noarch  1.0-1  base  6 k\n";
    const DNF5: &str = "Removing:\n app  x86_64 1.0-1 <unknown> 0.0 B\n\
                        Installing:\n new  noarch 1:2.0-1 base 0.0 B\n   replacing old noarch 1.0-1 <unknown> 0.0 B\n";
    const ZYPPER: &str = "The following package update will NOT be installed:\n  other\n\n\
                          The following NEW package is going to be installed:\n  new new-doc-html\n\n\
                          The following 2 packages are going to be REMOVED:\n  app-1.0-1\n  old\n";

    #[rstest]
    #[case(Manager::Dnf, DNF4)]
    #[case(Manager::Dnf5, DNF5)]
    #[case(Manager::Zypper, ZYPPER)]
    fn each_manager_tells_the_same(#[case] manager: Manager, #[case] printed: &str) {
        let preview = Preview::read(manager, printed);
        let builds = ["new-1:2.0-1", "old-1.0-1", "app-1.0-1", "app-2.0-1", "other-1.0-1"];
        let fates = builds.map(|text| text.parse().unwrap()).map(|it| (preview.may_bring(&it), preview.takes(&it)));
        assert_eq!(fates, [(true, false), (false, true), (false, true), (false, false), (false, false)]);
    }
}
