//! rpm's query formats: `%{NAME} %|EPOCH?{%{EPOCH}}:{0}|\n`.

use winnow::ascii::{alphanumeric1, dec_int};
use winnow::combinator::{alt, delimited, opt, preceded, repeat};
use winnow::prelude::*;
use winnow::token::take_till;

use crate::rpm::Package;
use crate::sim::programs::unescape;

const WIDTH_LIMIT: u64 = 1000;

#[derive(Debug, Clone)]
enum Part {
    Text(String),
    /// A negative width pads on the right.
    Tag {
        name: String,
        width: i64,
    },
    Choice {
        tag: String,
        present: Vec<Part>,
        absent: Vec<Part>,
    },
}

#[derive(Debug, Clone)]
pub struct Format(Vec<Part>);

/// The outer `None` is for a tag that isn't modelled, the inner for one that the package lacks.
fn value(package: &Package, tag: &str) -> Option<Option<String>> {
    let (nevra, evr) = (&package.nevra, &package.nevra.evr);
    Some(Some(match tag {
        "name" | "n" => nevra.name.clone(),
        "version" | "v" => evr.version.clone(),
        "release" | "r" => evr.release.clone(),
        "arch" => nevra.arch.clone(),
        "epoch" | "e" => return Some((evr.epoch != 0).then(|| evr.epoch.to_string())),
        "epochnum" => evr.epoch.to_string(),
        "evr" => evr.to_string(),
        "nevr" => nevra.without_arch(),
        "nevra" => nevra.to_string(),
        "nvr" => format!("{}-{}-{}", nevra.name, evr.version, evr.release),
        "nvra" => format!("{}-{}-{}.{}", nevra.name, evr.version, evr.release, nevra.arch),
        "vendor" => return Some(package.vendor.clone()),
        "repoid" | "installtime" => return Some(None),
        _ => return None,
    }))
}

fn tag(input: &mut &str) -> ModalResult<String> {
    alphanumeric1
        .map(str::to_lowercase)
        .verify(|tag: &String| value(&Package::default(), tag).is_some())
        .parse_next(input)
}

fn plain_part(input: &mut &str) -> ModalResult<Part> {
    let width = opt(dec_int).map(Option::unwrap_or_default).verify(|width: &i64| width.unsigned_abs() <= WIDTH_LIMIT);
    alt((
        take_till(1.., ['%', '}', '[']).verify_map(unescape).map(Part::Text),
        "%%".value(Part::Text("%".into())),
        preceded('%', (width, delimited('{', tag, '}'))).map(|(width, name)| Part::Tag { name, width }),
    ))
    .parse_next(input)
}

fn choice(input: &mut &str) -> ModalResult<Part> {
    let branch = || delimited('{', repeat(0.., plain_part), '}');
    let parts = (tag, preceded('?', branch()), opt(preceded(':', branch())).map(Option::unwrap_or_default));
    delimited("%|", parts, '|').map(|(tag, present, absent)| Part::Choice { tag, present, absent }).parse_next(input)
}

impl Format {
    pub fn parse(text: &str) -> Option<Self> {
        repeat(0.., alt((choice, plain_part))).parse(text).ok().map(Self)
    }

    pub fn show(&self, package: &Package) -> String {
        show(&self.0, package)
    }
}

fn show(parts: &[Part], package: &Package) -> String {
    let value = |tag: &str| value(package, tag).flatten();
    let text = |part: &Part| match part {
        Part::Text(text) => text.clone(),
        Part::Choice { tag, present, absent } => show(if value(tag).is_some() { present } else { absent }, package),
        Part::Tag { name, width } => {
            let (text, size) = (value(name).unwrap_or_else(|| "(none)".into()), width.unsigned_abs() as usize);
            if *width < 0 { format!("{text:<size$}") } else { format!("{text:>size$}") }
        }
    };
    parts.iter().map(text).collect()
}
