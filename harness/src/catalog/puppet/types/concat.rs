//! The two types under puppetlabs-concat: a file, and the fragments that make it up.

use std::cmp::Ordering;

use super::{Checked, File, FileEnsure, Parameters, Source};

#[derive(Debug, Clone)]
pub struct Concat {
    pub title: String,
    /// What it generates, still without content.
    pub file: File,
    pub tag: Vec<String>,
    alphabetical: bool,
    ensure_newline: bool,
}

#[derive(Debug, Clone)]
pub struct Fragment {
    name: String,
    order: String,
    pub target: Option<String>,
    pub tag: Vec<String>,
    pub content: Option<String>,
    pub sources: Vec<Source>,
    pub sensitive: bool,
}

impl Concat {
    pub(super) fn read(parameters: &mut Parameters) -> Checked<Self> {
        if parameters.text("format").is_some_and(|format| format != "plain") {
            parameters.assume("fragments are joined as plain text, whatever the `format`");
        }
        let ensure = if parameters.presence()? == Some(false) { FileEnsure::Absent } else { FileEnsure::File };
        Ok(Self {
            title: parameters.resource.title.clone(),
            file: File { ensure: Some(ensure), ..File::read_shared(parameters)? },
            tag: parameters.list("tag"),
            alphabetical: parameters.choice("order", &[("alpha", true), ("numeric", false)])? == Some(true),
            ensure_newline: parameters.is_on("ensure_newline")?,
        })
    }

    /// The file's content from its fragments, each with its text.
    pub fn join(&self, mut parts: Vec<(&Fragment, String)>) -> Result<String, String> {
        let is_number = |(fragment, _): &&(&Fragment, String)| fragment.order.parse::<u128>().is_ok();
        if !self.alphabetical && ![0, parts.len()].contains(&parts.iter().filter(is_number).count()) {
            return Err("a numeric order can't compare a fragment's number with another's text".into());
        }
        parts.sort_by(|(a, _), (b, _)| self.compare(&a.order, &b.order).then_with(|| self.compare(&a.name, &b.name)));
        let ended = |text: String| if self.ensure_newline && !text.ends_with('\n') { text + "\n" } else { text };
        Ok(parts.into_iter().map(|(_, text)| ended(text)).collect())
    }

    fn compare(&self, left: &str, right: &str) -> Ordering {
        let key = |text| str::parse::<u128>(text).ok().filter(|_| !self.alphabetical).ok_or(text);
        key(left).cmp(&key(right))
    }
}

impl Fragment {
    pub(super) fn read(parameters: &mut Parameters) -> Checked<Self> {
        if parameters.has("content") == parameters.has("source") {
            return Err(parameters.error("exactly one of `content` and `source` must be given"));
        }
        Ok(Self {
            name: parameters.name("name"),
            order: parameters.text("order").unwrap_or_else(|| "10".into()),
            target: parameters.text("target"),
            tag: parameters.list("tag"),
            content: parameters.text("content"),
            sources: Source::read_all(parameters)?,
            sensitive: parameters.is_sensitive("content"),
        })
    }
}
