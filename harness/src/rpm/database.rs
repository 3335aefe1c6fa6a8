//! The installed packages, in the order of installation.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::Package;

/// Unlike a [`PackageSet`](super::PackageSet), it owns its packages and can change.
#[derive(Debug, Clone, Default)]
pub struct Database {
    records: BTreeMap<u64, Arc<Package>>,
    offers: BTreeMap<String, Vec<u64>>,
    /// How many packages ship each unit.
    units: BTreeMap<String, usize>,
}

impl Database {
    pub fn iter(&self) -> impl Iterator<Item = &Arc<Package>> {
        self.records.values()
    }

    /// The packages that have `name` as their name, a provide or a file.
    pub fn offering(&self, name: &str) -> impl Iterator<Item = &Arc<Package>> {
        self.offers.get(name).into_iter().flatten().map(|record| &self.records[record])
    }

    pub fn named(&self, name: &str) -> impl Iterator<Item = &Arc<Package>> {
        self.offering(name).filter(move |package| package.nevra.name == name)
    }

    pub fn owners(&self, path: &str) -> impl Iterator<Item = &Arc<Package>> {
        self.offering(path).filter(move |package| package.files.contains_key(path))
    }

    pub fn units(&self) -> impl Iterator<Item = &str> {
        self.units.keys().map(String::as_str)
    }

    pub fn ships_unit(&self, unit: &str) -> bool {
        self.units.contains_key(unit)
    }

    /// Takes the place of the same build, if that is there.
    pub fn add(&mut self, package: Arc<Package>) {
        self.remove(&package);
        let record = self.records.last_key_value().map_or(0, |(last, _)| last + 1);
        for name in package.offered_names() {
            let records = self.offers.entry(name.into()).or_default();
            if records.last() != Some(&record) {
                records.push(record);
            }
        }
        for unit in &package.services {
            *self.units.entry(unit.clone()).or_default() += 1;
        }
        self.records.insert(record, package);
    }

    pub fn remove(&mut self, package: &Package) {
        let mut namesakes = self.offers.get(&package.nevra.name).into_iter().flatten();
        let found = namesakes.find(|record| self.records[record].nevra == package.nevra).copied();
        let Some((record, package)) = found.and_then(|record| self.records.remove_entry(&record)) else {
            return;
        };
        for name in package.offered_names() {
            if let Some(records) = self.offers.get_mut(name) {
                records.retain(|other| *other != record);
            }
        }
        for unit in &package.services {
            if let Some(others @ 1..) = self.units.remove(unit).map(|count| count - 1) {
                self.units.insert(unit.clone(), others);
            }
        }
    }
}

impl PartialEq for Database {
    fn eq(&self, other: &Self) -> bool {
        self.iter().map(|package| &package.nevra).eq(other.iter().map(|package| &package.nevra))
    }
}

impl Eq for Database {}

impl Hash for Database {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.iter().for_each(|package| package.nevra.hash(state));
    }
}
