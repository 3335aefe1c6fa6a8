//! How Puppet spells references, and how it finds the resource that one means.

use std::collections::HashMap;

use itertools::Itertools;

use super::{ResourceId, Value};

/// The types whose behaviour and automatic edges pkgdrill knows without their Ruby code.
pub const KNOWN_TYPES: [&str; 16] = [
    "package",
    "service",
    "file",
    "exec",
    "user",
    "group",
    "notify",
    "yumrepo",
    "zypprepo",
    "reboot",
    "anchor",
    "concat_file",
    "concat_fragment",
    "tidy",
    "resources",
    "stage",
];

/// `apache::vhost` becomes `Apache::Vhost`.
pub fn capitalize(name: &str) -> String {
    let segment = |segment: &str| {
        let mut text = segment.to_ascii_lowercase();
        text.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
        text
    };
    name.split("::").map(segment).join("::")
}

/// `::Apache::Vhost` becomes `apache::vhost`.
pub fn normalize(name: &str) -> String {
    name.trim_start_matches("::").to_ascii_lowercase()
}

/// As Puppet prints it: `Package[app]`, `Class[Apache::Service]`.
pub fn reference(kind: &str, title: &str) -> String {
    match kind {
        "class" => format!("Class[{}]", capitalize(title.trim_start_matches("::"))),
        _ => format!("{}[{title}]", capitalize(kind)),
    }
}

/// The type, in lower case, and the title.
pub fn split_reference(text: &str) -> Option<(String, &str)> {
    let (kind, title) = text.strip_suffix(']')?.split_once('[')?;
    let is_name = !kind.is_empty() && kind.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == ':');
    (is_name && !title.is_empty()).then(|| (normalize(kind), title))
}

/// The parameter that the title stands in for.
pub fn namevar(kind: &str) -> &'static str {
    match kind {
        "file" | "tidy" | "concat_file" => "path",
        "exec" => "command",
        _ => "name",
    }
}

fn without_trailing_slashes(path: &str) -> &str {
    match path.trim_end_matches('/') {
        "" => path.get(..1).unwrap_or(path),
        trimmed => trimmed,
    }
}

/// Resources by title, alias and namevar.
#[derive(Debug, Clone, Default)]
pub struct Index {
    by_kind: HashMap<String, HashMap<String, ResourceId>>,
}

impl Index {
    /// Fails with the resource that has this name already.
    pub fn add(&mut self, kind: &str, name: &str, id: ResourceId) -> Result<(), ResourceId> {
        let names = match self.by_kind.get_mut(kind) {
            Some(names) => names,
            None => self.by_kind.entry(kind.to_owned()).or_default(),
        };
        let key = if kind == "class" { normalize(name) } else { name.to_owned() };
        let holder = *names.entry(key).or_insert(id);
        if holder == id { Ok(()) } else { Err(holder) }
    }

    /// Adds a resource's `alias` and namevar. Fails with the first resource that has one of them already.
    pub fn add_aliases<'v>(
        &mut self,
        kind: &str,
        title: &str,
        id: ResourceId,
        parameter: impl Fn(&str) -> Option<&'v Value>,
    ) -> Result<(), ResourceId> {
        let text = |name| parameter(name).and_then(Value::plain_text);
        let name = text(namevar(kind)).unwrap_or(title);
        let unique = match kind {
            "exec" | "tidy" | "class" => None,
            "file" => Some(without_trailing_slashes(name).to_owned()),
            // One name may be managed once for each provider, and a reference means the default one.
            "package" if text("provider").or(text("command")).is_some() => {
                Some(format!("{name}\0{:?}\0{:?}", text("provider"), text("command")))
            }
            _ => Some(name.to_owned()),
        };
        let aliases = parameter("alias").into_iter().flat_map(Value::leaves).filter_map(Value::plain_text);
        let names = aliases.chain(unique.as_deref()).filter(|name| *name != title);
        names.map(|name| self.add(kind, name, id)).fold(Ok(()), Result::and)
    }

    pub fn find(&self, kind: &str, title: &str) -> Option<ResourceId> {
        let names = self.by_kind.get(kind)?;
        match kind {
            "class" => names.get(&normalize(title)),
            "file" => names.get(title).or_else(|| names.get(without_trailing_slashes(title))),
            _ => names.get(title),
        }
        .copied()
    }

    pub fn find_reference(&self, reference: &str) -> Option<ResourceId> {
        let (kind, title) = split_reference(reference)?;
        self.find(&kind, title)
    }
}
