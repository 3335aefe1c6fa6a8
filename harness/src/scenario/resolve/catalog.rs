//! The catalog in force at each step.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;

use super::Resolver;
use crate::catalog::puppet::{self, Form, Input};
use crate::catalog::{Catalog, Text};
use crate::error::{InputError, Result};
use crate::scenario::format::{CatalogKeys, Word};
use crate::scenario::read_text;
use crate::scenario::yaml::{At, Data};

/// A `catalog` key, then those that append to it.
#[derive(Default)]
pub(super) struct InForce<'k>(Vec<&'k At<CatalogKeys>>);

impl<'k> InForce<'k> {
    pub fn change(&mut self, keys: &'k At<CatalogKeys>) {
        if keys.puppet.is_some() || keys.file.is_some() {
            self.0.clear();
        }
        self.0.push(keys);
    }
}

impl Resolver<'_> {
    pub(super) fn catalog(&self, InForce(layers): &InForce) -> Result<Arc<Catalog>> {
        self.file.catalogs.get((layers.iter().map(|keys| keys.mark).collect(), self.is_for_suse), || {
            let mut input = Input { is_for_suse: self.is_for_suse, ..Input::new(Form::Manifest, Text::default()) };
            layers.iter().try_for_each(|keys| self.add_layer(&mut input, keys))?;
            let mark = layers.last().map(|keys| keys.mark).unwrap_or_default();
            Ok(Arc::new(Catalog::Puppet(self.placed(mark, puppet::load(input, self.loader.compiler()))?)))
        })
    }

    fn add_layer(&self, input: &mut Input, keys: &At<CatalogKeys>) -> Result<()> {
        self.refuse("salt", keys.salt.as_ref().map(|text| text.mark))?;
        self.refuse("pillar", keys.pillar.as_ref().map(|data| data.mark))?;
        match (&keys.puppet, &keys.file) {
            (Some(_), Some(file)) => return Err(self.error(file.mark, "a catalog has `puppet` or `file`, not both")),
            (Some(manifest), None) => self.add_text(&mut input.text, manifest),
            (None, Some(file)) => self.add_file(input, file)?,
            (None, None) => {}
        }
        if let Some(addition) = &keys.append {
            if input.form == Form::Compiled {
                return Err(self.error(addition.mark, "text can't be appended to a compiled catalog"));
            }
            self.add_text(&mut input.text, addition);
        }
        if !keys.modulepath.is_empty() {
            let folders = keys.modulepath.iter().flat_map(|word| word.split(':').map(|folder| (folder, word.mark)));
            input.modulepath = folders.map(|(folder, mark)| self.project_path(folder, mark)).try_collect()?;
            if let Some(folder) = &self.file.folder {
                let stays_inside =
                    |link: &Path| folder.resolve(std::path::absolute(link).unwrap_or_default()).map(drop);
                self.placed(keys.modulepath[0].mark, puppet::modules::files(&input.modulepath, stays_inside))?;
            }
        }
        if let Some(At { value: Data(facts), mark }) = &keys.facts {
            input.facts = Some(match facts {
                serde_json::Value::String(file) => read_text(&self.project_path(file, *mark)?)?,
                serde_json::Value::Object(_) => facts.to_string(),
                _ => return Err(self.error(*mark, "`facts` is a file's path, or a map")),
            });
        }
        Ok(())
    }

    fn add_text(&self, text: &mut Text, piece: &Word) {
        let start = piece.mark.within(&self.file.path);
        if piece.mark.literal {
            text.push(piece, &start);
        } else {
            // Its line breaks are escapes or folds, so only its start has a place in the file.
            piece.split_inclusive('\n').for_each(|line| text.push(line, &start));
        }
    }

    fn add_file(&self, input: &mut Input, file: &Word) -> Result<()> {
        let path = self.project_path(file, file.mark)?;
        input.form = match path.extension().and_then(|extension| extension.to_str()) {
            Some("pp") => Form::Manifest,
            Some("json") => Form::Compiled,
            Some("sls") => return self.refuse("salt", Some(file.mark)),
            _ => {
                let error = InputError::new(format!("can't tell what `{}` holds", file.value));
                return Err(self.place(file.mark, error.help("a manifest ends in .pp, a compiled catalog in .json")));
            }
        };
        input.text = Text::of_file(&path.to_string_lossy(), &read_text(&path)?);
        Ok(())
    }
}
