//! `aggregate`: one `pkg` state does the work of the others.

use std::borrow::Cow;

use itertools::Itertools;
use serde_json::json;

use super::{Run, Slot};
use crate::catalog::salt::StateId;

impl Run<'_, '_, '_> {
    /// Takes over the packages of the like states that are still to run, and with them their requisites.
    pub(super) fn aggregate(&mut self, id: StateId) {
        let Slot { state: own, is_aggregated, .. } = &self.slots[id];
        let is_asked = *own.get("aggregate") == json!(true) || own.list("aggregate").contains(&json!("pkg"));
        if own.module != "pkg" || !is_asked || *is_aggregated {
            return;
        }
        let mut own = own.clone().into_owned();
        self.slots[id].is_aggregated = true;
        let mut packages = Vec::new();
        for Slot { state, outcome, is_aggregated, .. } in &mut self.slots {
            let is_like = state.module == own.module
                && state.function == own.function
                && state.get("fromrepo") == own.get("fromrepo");
            let can_join = ["installed", "latest", "removed", "purged"].contains(&&*own.function)
                && !state.has("hold")
                && !state.has("sources");
            if is_like && can_join && outcome.is_none() && !std::mem::replace(is_aggregated, true) {
                match state.get("version").clone() {
                    _ if state.has("pkgs") => packages.extend_from_slice(state.list("pkgs")),
                    serde_json::Value::Null => packages.push(json!(state.name)),
                    version => {
                        packages.push(json!({ &state.name: version }));
                        state.to_mut().set("version", json!(null));
                    }
                }
            }
        }
        if !packages.is_empty() {
            own.set("pkgs", own.list("pkgs").iter().cloned().chain(packages).collect());
        }
        let donors = self.slots.iter().positions(|it| it.is_aggregated && it.state.name != own.name).collect_vec();
        let offered = donors
            .iter()
            .flat_map(|&donor| self.slots[donor].state.requisites.iter().map(move |it| (it.kind, (donor, it.clone()))));
        for (kind, offers) in offered.into_group_map().into_iter().sorted_by_key(|(kind, _)| *kind) {
            // Salt joins the lists in that of the first donor, which so gets them all too.
            for state in [&mut own, self.slots[offers[0].0].state.to_mut()] {
                state.requisites.retain(|requisite| requisite.kind != kind);
                state.requisites.extend(offers.iter().map(|(_, requisite)| requisite.clone()));
                state.requisites.sort_by_key(|requisite| requisite.kind);
            }
        }
        self.slots[id].state = Cow::Owned(own);
    }
}
