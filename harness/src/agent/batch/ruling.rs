//! The builds that can't be on a host that matches the catalog: those that a resource excludes, and what follows.
//!
//! It draws only conclusions that need no search. The manager's solver has the last word on the rest.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;
use std::sync::Arc;

use itertools::Itertools;

use super::rules::Wish;
use crate::catalog::PackageWish;
use crate::rpm::{Dependency, Nevra, Package, PackageSet};

type Build<'a> = &'a Arc<Package>;

#[derive(Debug, Clone)]
pub struct Cause {
    /// `Package[lib] pins lib to 1.0-1`.
    root: Arc<str>,
    /// The last step from there to this build, unless the resource names the build's own package.
    link: Option<String>,
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.link.iter().try_for_each(|link| write!(f, "{link}, and "))?;
        f.write_str(&self.root)
    }
}

pub fn ruled_out(wishes: &[Wish], packages: &PackageSet) -> BTreeMap<Nevra, Cause> {
    let (mut ruling, mut excluded, mut pins) = (Ruling::new(packages), Vec::new(), Vec::new());
    for Wish { reference, name, wish } in wishes {
        let root: Arc<str> = match wish {
            PackageWish::Installed | PackageWish::Latest => continue,
            PackageWish::Absent => format!("{reference} wants {name} absent"),
            PackageWish::Pinned(version) => format!("{reference} pins {name} to {version}"),
            PackageWish::Range(bounds) => {
                let bounds = bounds.iter().map(|(comparison, bound)| format!("{}{bound}", comparison.symbol()));
                format!("{reference} keeps {name} at {}", bounds.format(" "))
            }
        }
        .into();
        let builds = packages.named(Nevra::split_arch(name).0).filter(|build| build.nevra.answers_to(name));
        let (admitted, others): (Vec<_>, Vec<_>) = builds.partition(|build| wish.admits(&build.nevra.evr));
        let cause = Cause { root: root.clone(), link: None };
        ruling.out.extend(others.iter().map(|build| (build.nevra.clone(), cause.clone())));
        // A pin that no build meets fails, and so leaves the installed build to those that need it.
        if *wish == PackageWish::Absent || !admitted.is_empty() {
            excluded.extend(others);
            pins.push((root, admitted));
        }
    }
    if !pins.is_empty() {
        ruling.index();
        ruling.spread(excluded);
        ruling.make_room_for(pins);
    }
    ruling.out
}

struct Ruling<'s, 'a> {
    packages: &'s PackageSet<'a>,
    /// By the name that is required.
    requirers: HashMap<&'a str, Vec<(Build<'a>, &'a Dependency)>>,
    /// By the name in their conflicts or obsoletes.
    opponents: HashMap<&'a str, Vec<Build<'a>>>,
    out: BTreeMap<Nevra, Cause>,
}

/// Those that one package must meet, whatever else is installed.
fn firm(dependencies: &[Dependency]) -> impl Iterator<Item = &Dependency> {
    dependencies.iter().filter(|dependency| matches!(dependency, Dependency::Simple(_) | Dependency::With(_)))
}

fn opposes(one: &Package, other: &Package) -> bool {
    firm(&one.conflicts).any(|conflict| conflict.is_met_by(other))
        || one.obsoletes.iter().any(|obsolete| other.is_named_by(obsolete))
}

impl<'s, 'a> Ruling<'s, 'a> {
    fn new(packages: &'s PackageSet<'a>) -> Self {
        Self { packages, requirers: HashMap::new(), opponents: HashMap::new(), out: BTreeMap::new() }
    }

    fn index(&mut self) {
        for build in self.packages.iter() {
            for requirement in firm(&build.requires) {
                for wanted in requirement.wanted() {
                    self.requirers.entry(&wanted.name).or_default().push((build, requirement));
                }
            }
            for opposed in firm(&build.conflicts).flat_map(Dependency::wanted).chain(&build.obsoletes) {
                self.opponents.entry(&opposed.name).or_default().push(build);
            }
        }
    }

    fn is_out(&self, build: &Package) -> bool {
        self.out.contains_key(&build.nevra)
    }

    /// Rules out what can't do without the builds that are `gone`.
    fn spread(&mut self, mut gone: Vec<Build<'a>>) {
        while let Some(lost) = gone.pop() {
            for &(build, requirement) in lost.offered_names().filter_map(|name| self.requirers.get(name)).flatten() {
                let is_unmet = || self.packages.suppliers(requirement).iter().all(|supplier| self.is_out(supplier));
                if !self.is_out(build) && requirement.is_met_by(lost) && is_unmet() {
                    let link = Some(format!("{} requires {requirement}", build.nevra.without_arch()));
                    self.out.insert(build.nevra.clone(), Cause { root: self.out[&lost.nevra].root.clone(), link });
                    gone.push(build);
                }
            }
        }
    }

    fn exclude(&mut self, build: Build<'a>, root: &Arc<str>, link: String) {
        if !self.is_out(build) {
            self.out.insert(build.nevra.clone(), Cause { root: root.clone(), link: Some(link) });
            self.spread(vec![build]);
        }
    }

    /// Of each choice one build must be installed, so this rules out what goes with none of them.
    fn make_room_for(&mut self, mut choices: Vec<(Arc<str>, Vec<Build<'a>>)>) {
        let mut followed = HashSet::new();
        while let Some((root, mut choice)) = choices.pop() {
            choice.retain(|build| !self.is_out(build));
            let Some(&first) = choice.first() else { continue };
            let shown = first.nevra.without_arch();
            for rival in self.rivals(first) {
                if choice.iter().all(|build| opposes(build, rival) || opposes(rival, build)) {
                    self.exclude(rival, &root, format!("{} can't be beside {shown}", rival.nevra.without_arch()));
                }
            }
            let needs = choice.iter().map(|build| self.needs(build)).collect_vec();
            for (name, own) in &needs[0] {
                let Some(alternatives) = needs.iter().map(|needs| needs.get(name)).collect::<Option<Vec<_>>>() else {
                    continue;
                };
                let suits = |build: &Build| alternatives.iter().any(|all| all.iter().all(|one| one.is_met_by(build)));
                let (fitting, others): (Vec<_>, Vec<_>) = self.packages.named(name).partition(suits);
                // The same version for another arch goes beside it.
                let is_apart = |build: &Build| fitting.iter().all(|fit| fit.nevra.evr != build.nevra.evr);
                let mut is_news = followed.insert(*name);
                for build in others.into_iter().filter(is_apart) {
                    is_news |= !self.is_out(build);
                    self.exclude(build, &root, format!("{shown} requires {}", own.iter().join(" and ")));
                }
                choices.extend(is_news.then(|| (root.clone(), fitting)));
            }
        }
    }

    /// The builds of other packages that may be at odds with `build`.
    fn rivals(&self, build: Build<'a>) -> Vec<Build<'a>> {
        let opposed = firm(&build.conflicts).flat_map(|conflict| self.packages.suppliers(conflict));
        let opposing = build.offered_names().filter_map(|name| self.opponents.get(name)).flatten().copied();
        opposed.chain(opposing).filter(|rival| rival.nevra.name != build.nevra.name).collect()
    }

    /// The requirements that only one other package can meet, which has one version at a time, by its name.
    fn needs(&self, build: Build<'a>) -> BTreeMap<&'a str, Vec<&'a Dependency>> {
        let mut needs = BTreeMap::<_, Vec<_>>::new();
        for requirement in firm(&build.requires) {
            let suppliers = self.packages.suppliers(requirement);
            if let Ok(name) = suppliers.iter().map(|supplier| supplier.nevra.name.as_str()).all_equal_value()
                && name != build.nevra.name
                && !suppliers[0].installonly
            {
                needs.entry(name).or_default().push(requirement);
            }
        }
        needs
    }
}
