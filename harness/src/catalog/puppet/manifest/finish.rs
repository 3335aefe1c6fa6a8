//! The compiler's last steps: inheritance, relations, and dropping what stayed virtual.

use std::collections::{HashMap, VecDeque};

use indexmap::IndexMap;
use itertools::Itertools;

use super::definitions::INHERITED;
use super::evaluator::{Draft, Evaluator, Mention, Settings, Side};
use super::resources::MAIN_CLASS;
use super::syntax::Arrow;
use super::{Outcome, Stop};
use crate::catalog::puppet::declarations::Ordering;
use crate::catalog::puppet::{Declarations, Relation, Resource, ResourceId, Value, names};
use crate::catalog::{Origin, Text};

impl<'p> Evaluator<'p> {
    pub fn finish(mut self) -> Outcome<Declarations> {
        if let Some(mention) = self.to_realize.first() {
            self.find(mention)?;
        }
        for (target, source, settings) in std::mem::take(&mut self.early_overrides) {
            self.override_settings(self.find(&target)?, source, &settings, target.at)?;
        }
        for id in MAIN_CLASS + 1..self.drafts.len() {
            if !self.drafts[id].is_evaluated {
                self.inherit_tags(self.scopes[self.drafts[id].scope].resource, id);
            }
        }
        self.inherit_metaparameters()?;
        let mut relations = self.parameter_relations()?;
        relations.extend(self.arrow_relations()?);

        let mut kept = 0..;
        let new_ids: Vec<_> =
            self.drafts.iter().map(|draft| if draft.is_virtual { None } else { kept.next() }).collect();
        for relation in &mut relations {
            for side in [&mut relation.from, &mut relation.to] {
                *side = side.iter().filter_map(|&id| new_ids[id]).collect();
            }
        }
        relations.retain(|relation| !relation.from.is_empty() && !relation.to.is_empty());
        let text = &self.input.text;
        Ok(Declarations {
            input: self.input.clone(),
            resources: self
                .drafts
                .into_iter()
                .filter(|draft| !draft.is_virtual)
                .map(|draft| resource(draft, text))
                .collect(),
            containment: self
                .containment
                .iter()
                .filter_map(|&(outer, inner)| new_ids[outer].zip(new_ids[inner]))
                .collect(),
            relations,
            automatic: None,
            assumed: Vec::new(),
        })
    }

    fn find(&self, mention: &Mention) -> Outcome<ResourceId> {
        let Mention { reference, at } = mention;
        self.index.find_reference(reference).filter(|&id| id != MAIN_CLASS).ok_or_else(|| {
            let (kind, title) = names::split_reference(reference).unwrap_or_default();
            let error = Stop::mistake(*at, format!("{reference} is not declared"));
            if kind == "class" && self.definitions.contains_key(names::normalize(title).as_str()) {
                return error.help(format!("add `include {}`", names::normalize(title)));
            }
            error.suggest(reference, self.drafts.iter().map(Draft::reference))
        })
    }

    fn find_realized(&self, mention: &Mention) -> Outcome<ResourceId> {
        let id = self.find(mention)?;
        match self.drafts[id].is_virtual {
            true => {
                Err(Stop::mistake(mention.at, format!("{} is virtual, and nothing realizes it", mention.reference)))
            }
            false => Ok(id),
        }
    }

    /// Puppet walks down from `Class[main]` only, so this misses the classes that nothing contains.
    fn inherit_metaparameters(&mut self) -> Outcome<()> {
        let contents = self.containment.iter().copied().into_group_map();
        let mut handed_down: HashMap<ResourceId, Settings<'p>> = HashMap::from([(MAIN_CLASS, Settings::new())]);
        let (mut queue, mut seen) = (VecDeque::from([MAIN_CLASS]), vec![false; self.drafts.len()]);
        while let Some(container) = queue.pop_front() {
            if std::mem::replace(&mut seen[container], true) {
                continue;
            }
            let inherited = handed_down[&container].clone();
            for &id in contents.get(&container).into_iter().flatten() {
                for (name, setting) in &inherited {
                    if self.drafts[id].value(name).is_none() {
                        self.drafts[id].set(name, setting.clone())?;
                    }
                }
                self.inherit_tags(container, id);
                if contents.contains_key(&id) {
                    let draft = &self.drafts[id];
                    let own = INHERITED.into_iter().filter(|name| draft.value(name).is_some());
                    handed_down.insert(id, own.map(|name| (name.to_owned(), draft.settings[name].clone())).collect());
                    queue.push_back(id);
                }
            }
        }
        Ok(())
    }

    fn parameter_relations(&self) -> Outcome<Vec<Relation>> {
        let mut relations = Vec::new();
        let realized = self.drafts.iter().enumerate().filter(|(_, draft)| !draft.is_virtual);
        for ((id, draft), ordering) in realized.cartesian_product(Ordering::ALL) {
            let Some(setting) = draft.settings.get(ordering.name) else { continue };
            let find = |value: &Value| match value.plain_text().filter(|text| names::split_reference(text).is_some()) {
                Some(reference) => self.find_realized(&Mention { reference: reference.to_owned(), at: setting.at }),
                None => Err(Stop::mistake(
                    setting.at,
                    format!("`{}` takes references such as `Package['app']`", ordering.name),
                )),
            };
            let others = setting.value.leaves().into_iter().map(find).collect::<Outcome<_>>()?;
            relations.push(ordering.relate(id, others, self.input.text.locate(setting.at)));
        }
        for (container, class) in &self.required {
            relations.push(Ordering::ALL[0].relate(
                *container,
                vec![self.find(class)?],
                self.input.text.locate(class.at),
            ));
        }
        Ok(relations)
    }

    fn arrow_relations(&self) -> Outcome<Vec<Relation>> {
        // An arrow appends to its source's `before` or `notify`. If that is an array from a declaration of
        // several titles, or from a default, then Puppet has one array for them all and each gets the edge.
        let shared_array = |id: ResourceId, refresh: bool| {
            let setting = self.drafts[id].settings.get(if refresh { "notify" } else { "before" })?;
            matches!(setting.value, Value::Array(_)).then_some(setting.serial)
        };
        let holders = (0..self.drafts.len()).cartesian_product([false, true]);
        let sharers = holders.filter_map(|(id, refresh)| Some((shared_array(id, refresh)?, id))).into_group_map();

        let relate = |(from, Arrow { at, refresh, .. }, to): &(Side, Arrow, Side)| {
            let at = self.input.text.locate(*at);
            let origin = match (from, to) {
                (Side::References(_), Side::References(_)) => Origin::Chain { at },
                _ => Origin::Collector { at },
            };
            let mut from = self.members(self.or_stand_in(from), Self::find)?;
            let arrays: Vec<_> = from.iter().filter_map(|&id| shared_array(id, *refresh)).unique().collect();
            from.extend(arrays.iter().flat_map(|array| &sharers[array]));
            let is_moot = from.iter().all(|&id| self.drafts[id].is_virtual);
            let to = if from.is_empty() {
                Vec::new()
            } else {
                self.members(to, if is_moot { Self::find } else { Self::find_realized })?
            };
            let distinct = |ids: Vec<_>| ids.into_iter().unique().collect();
            Ok(Relation { from: distinct(from), to: distinct(to), refresh: *refresh, origin })
        };
        self.arrows.iter().map(relate).collect()
    }

    /// `A -> Empty <| |> -> B` still puts `A` before `B`.
    fn or_stand_in<'s>(&'s self, side: &'s Side) -> &'s Side {
        let stand_in = |side: &&'s Side| match side {
            Side::Collector(number) if self.collectors[*number].collected.is_empty() => {
                self.collectors[*number].stand_in.as_ref()
            }
            _ => None,
        };
        std::iter::successors(Some(side), stand_in).last().unwrap_or(side)
    }

    fn members(&self, side: &Side, find: fn(&Self, &Mention) -> Outcome<ResourceId>) -> Outcome<Vec<ResourceId>> {
        match side {
            Side::References(mentions) => mentions.iter().map(|mention| find(self, mention)).collect(),
            Side::Collector(number) => Ok(self.collectors[*number].collected.iter().copied().collect()),
        }
    }
}

fn resource(draft: Draft<'_>, text: &Text) -> Resource {
    let (reference, namevar) = (draft.reference(), names::namevar(&draft.kind));
    let is_ordering = |name: &str| Ordering::ALL.iter().any(|ordering| ordering.name == name);
    let parameters: IndexMap<_, _> = draft
        .settings
        .into_iter()
        .filter(|(name, setting)| setting.value != Value::Undef && !is_ordering(name))
        .map(|(name, setting)| (if name == "name" { namevar.to_owned() } else { name }, setting.value))
        .collect();
    Resource {
        is_container: draft.definition.is_some() || matches!(draft.kind.as_str(), "class" | "stage"),
        kind: draft.kind,
        title: draft.title,
        reference,
        parameters,
        tags: draft.tags.into_iter().collect(),
        location: draft.at.and_then(|at| text.locate(at)),
    }
}
