//! The defined types `concat` and `concat::fragment`, so that a plain manifest can use them without their module.

use std::sync::LazyLock;

use super::evaluator::{Evaluator, ScopeId, Settings};
use super::resources::Declaration;
use super::syntax::{Definition, Program};
use super::{Outcome, Stop, lexer, parser};
use crate::catalog::puppet::{ResourceId, Value};

/// Their bodies need conditionals and functions, so those are in Rust.
const SIGNATURES: &str = "
    define concat (
      $ensure = present, $path = $name, $mode = '0644', $order = alpha, $format = plain, $backup = puppet,
      $replace = true, $show_diff = true, $warn = false, $ensure_newline = false, $force = false,
      $owner = undef, $group = undef, $validate_cmd = undef, $create_empty_file = undef,
      $seluser = undef, $selrole = undef, $seltype = undef, $selrange = undef, $selinux_ignore_defaults = undef,
    ) {}
    define concat::fragment ($target, $content = undef, $source = undef, $order = '10') {}";

const WARNING: &str = "# This file is managed by Puppet. DO NOT EDIT.\n";

static BUILT_IN: LazyLock<Program> = LazyLock::new(|| {
    lexer::tokenize(SIGNATURES).and_then(|tokens| parser::parse(&tokens)).expect("the signatures are plain Puppet")
});

pub fn definition(kind: &str) -> Option<&'static Definition> {
    kind.starts_with("concat").then(|| BUILT_IN.definitions.iter().find(|definition| definition.name == kind))?
}

pub fn is_built_in(candidate: &Definition) -> bool {
    definition(&candidate.name).is_some_and(|built_in| std::ptr::eq(built_in, candidate))
}

/// The tag that ties fragments to their file.
fn tag_for(target: &Value) -> Value {
    Value::Text(target.interpolated().replace(|c: char| c.is_ascii_whitespace() || "\\/:~+*()@".contains(c), "_"))
}

impl Evaluator<'_> {
    /// Declares the contents of `instance`, whose parameters are the variables of `scope`.
    pub fn expand_concat(&mut self, instance: ResourceId, scope: ScopeId, at: usize) -> Outcome<()> {
        let variables = self.scopes[scope].variables.clone();
        let (name, text) = (&variables["name"], |text: &str| Value::Text(text.to_owned()));
        let parameters = self.drafts[instance].definition.into_iter().flat_map(|definition| &definition.parameters);
        let mut passed: Vec<_> = parameters.map(|it| (it.name.as_str(), variables[&it.name].clone())).collect();
        if let Some(target) = variables.get("target") {
            passed.push(("tag", tag_for(target)));
            return self.declare_plainly("concat_fragment", &name.interpolated(), passed, scope, at);
        }
        let is_present = match variables["ensure"].plain_text() {
            Some("present") => true,
            Some("absent") => false,
            _ => return Err(Stop::mistake(at, "`ensure` of a concat is `present` or `absent`")),
        };
        passed.retain(|(name, _)| match is_present {
            true => !matches!(*name, "ensure" | "warn"),
            false => matches!(*name, "ensure" | "path" | "backup"),
        });
        passed.push(("tag", tag_for(name)));
        self.declare_plainly("concat_file", &name.interpolated(), passed, scope, at)?;
        let header = match &variables["warn"] {
            Value::Bool(true) if is_present => text(WARNING),
            own @ Value::Text(_) if is_present => own.clone(),
            _ => return Ok(()),
        };
        let header = vec![("target", name.clone()), ("tag", tag_for(name)), ("content", header), ("order", text("0"))];
        self.declare_plainly("concat_fragment", &format!("{}_header", name.interpolated()), header, scope, at)
    }

    fn declare_plainly(
        &mut self,
        kind: &str,
        title: &str,
        values: Vec<(&str, Value)>,
        scope: ScopeId,
        at: usize,
    ) -> Outcome<()> {
        let settings: Settings<'_> =
            values.into_iter().map(|(name, value)| (name.to_owned(), self.setting(value, scope, at))).collect();
        self.declare(&Declaration { kind, definition: None, is_virtual: false, scope, at: Some(at) }, title, settings)
            .map(drop)
    }
}
