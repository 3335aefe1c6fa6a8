//! Seeded inputs of any size.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Map, json};
use sha2::{Digest, Sha256};

/// Scenarios of five packages with up to three builds each, and three applies.
pub fn suite(folder: &Path, count: u64) {
    fs::create_dir_all(folder).unwrap();
    for seed in 0..count {
        let mut dice = ChaCha8Rng::seed_from_u64(seed);
        let (mut repo, mut manifest) = (Map::new(), String::new());
        for name in 0..5 {
            for version in 1..=dice.random_range(1..=3) {
                let requires =
                    (0..name).filter(|_| dice.random_ratio(1, 3)).map(|other| format!("p{other} >= 1")).collect_vec();
                repo.insert(format!("p{name}-{version}.0-1"), json!({ "requires": requires }));
            }
            let ensure = ["latest", "installed", "1.0-1"][dice.random_range(0..3)];
            if name > 1 {
                writeln!(manifest, "package {{ 'p{name}': ensure => '{ensure}' }}").unwrap();
            }
        }
        let scenario = json!({
            "repos": { "base": repo },
            "host": { "installed": ["p0-1.0-1"] },
            "catalog": { "puppet": manifest },
            "steps": ["apply", "apply", "apply"],
        });
        fs::write(folder.join(format!("{seed}.yaml")), scenario.to_string()).unwrap();
    }
}

/// Classes of ten resources, each class after an earlier one.
pub fn manifest(resources: usize) -> String {
    let mut dice = ChaCha8Rng::seed_from_u64(1);
    let mut text = String::new();
    for class in 0..resources / 10 {
        let files = (0..8)
            .map(|file| format!("  file {{ '/srv/c{class}/{file}': content => 'x', notify => Exec['c{class}'] }}\n"));
        let exec = format!("exec {{ 'c{class}': command => '/bin/true', refreshonly => true }}");
        writeln!(
            text,
            "class c{class} {{\n  file {{ '/srv/c{class}': ensure => directory }}\n{}  {exec}\n}}\ninclude c{class}",
            files.format("")
        )
        .unwrap();
        if class > 0 {
            writeln!(text, "Class['c{}'] -> Class['c{class}']", dice.random_range(0..class)).unwrap();
        }
    }
    text
}

pub fn collector(each: usize) -> String {
    let pairs =
        (0..each).map(|number| format!("package {{ 'p{number}': }}\nservice {{ 's{number}': ensure => running }}\n"));
    format!("{}Package <| |> ~> Service <| |>\n", pairs.format(""))
}

/// A repo in which `p0` pulls in `pulled` packages, by names and by libraries.
pub fn repo(folder: &Path, packages: usize, pulled: usize) {
    let mut dice = ChaCha8Rng::seed_from_u64(2);
    let mut primary = format!(
        r#"<?xml version="1.0"?><metadata xmlns="http://linux.duke.edu/metadata/common" xmlns:rpm="http://linux.duke.edu/metadata/rpm" packages="{packages}">"#
    );
    for number in 0..packages {
        let children = (2 * number + 1..=2 * number + 2)
            .filter(|child| *child < pulled)
            .map(|child| format!("p{child}"))
            .collect_vec();
        let end = if number < pulled { pulled } else { packages };
        let libraries = (0..6)
            .filter(|_| number + 1 < end)
            .map(|_| format!("libp{}.so.1()(64bit)", dice.random_range(number + 1..end)));
        let requires = children
            .into_iter()
            .chain(libraries)
            .unique()
            .map(|name| format!(r#"<rpm:entry name="{name}"/>"#))
            .join("");
        let checksum = hex::encode(Sha256::digest(number.to_le_bytes()));
        writeln!(
            primary,
            r#"<package type="rpm"><name>p{number}</name><arch>x86_64</arch><version epoch="0" ver="1.{number}" rel="1"/>
<checksum type="sha256" pkgid="YES">{checksum}</checksum><summary>Package {number}</summary><description>One of many.</description>
<time file="1" build="1"/><size package="1" installed="1" archive="1"/><location href="p{number}.rpm"/><format><rpm:provides>
<rpm:entry name="p{number}" flags="EQ" epoch="0" ver="1.{number}" rel="1"/><rpm:entry name="libp{number}.so.1()(64bit)"/></rpm:provides>
<rpm:requires>{requires}</rpm:requires><file>/usr/bin/p{number}</file></format></package>"#
        )
        .unwrap();
    }
    primary += "</metadata>";
    let (checksum, size) = (hex::encode(Sha256::digest(&primary)), primary.len());
    let index = format!(
        r#"<?xml version="1.0"?><repomd xmlns="http://linux.duke.edu/metadata/repo"><revision>1</revision><data type="primary">
<checksum type="sha256">{checksum}</checksum><location href="repodata/primary.xml"/><timestamp>1</timestamp><size>{size}</size></data></repomd>"#
    );
    fs::create_dir_all(folder.join("repodata")).unwrap();
    fs::write(folder.join("repodata/primary.xml"), primary).unwrap();
    fs::write(folder.join("repodata/repomd.xml"), index).unwrap();
}
