//! What a file held in the middle of a step, pieced together from the events and the states around them.

use std::collections::HashMap;
use std::sync::Arc;

use super::Inventory;
use crate::report::{Action, Event, HostState};

/// The index of an event that touched a path, and what it would leave there.
type Touch<'a> = (usize, Option<&'a Arc<str>>);

pub struct FileHistory<'a> {
    before: &'a HostState,
    events: &'a [Event],
    after: &'a HostState,
    touches: HashMap<&'a str, Vec<Touch<'a>>>,
}

impl<'a> FileHistory<'a> {
    pub fn of(before: &'a HostState, events: &'a [Event], after: &'a HostState, inventory: &'a Inventory<'a>) -> Self {
        Self { before, events, after, touches: touches(events, inventory) }
    }

    /// What `path` held just before the event at `index`.
    ///
    /// Between a package's event and a later touch nobody looked, so there the packaged content stands in.
    pub fn content_before(&self, path: &str, index: usize) -> Option<Arc<str>> {
        let touches = self.touches(path);
        match touches.partition_point(|(at, _)| *at < index) {
            all if all == touches.len() => self.after.content(path),
            0 => self.before.content(path),
            earlier => touches[earlier - 1].1.cloned(),
        }
    }

    /// The first event after the one at `index` that touched `path`.
    pub fn next_touch(&self, path: &str, index: usize) -> Option<&'a Event> {
        self.touches(path).iter().find(|(at, _)| *at > index).map(|(at, _)| &self.events[*at])
    }

    fn touches(&self, path: &str) -> &[Touch<'a>] {
        self.touches.get(path).map_or(&[], Vec::as_slice)
    }
}

fn touches<'a>(events: &'a [Event], inventory: &Inventory<'a>) -> HashMap<&'a str, Vec<Touch<'a>>> {
    let mut touches: HashMap<_, Vec<_>> = HashMap::new();
    for (index, event) in events.iter().enumerate() {
        let mut touch = |path: &'a String, content| touches.entry(path.as_str()).or_default().push((index, content));
        let files_of = |nevra| inventory.get(nevra).into_iter().flat_map(|package| &package.files);
        match &event.action {
            Action::Write { path, entry } => touch(path, entry.content()),
            Action::Delete(path) => touch(path, None),
            action => {
                action.departure().into_iter().flat_map(files_of).for_each(|(path, _)| touch(path, None));
                for (path, file) in action.arrival().into_iter().flat_map(files_of) {
                    touch(path, Some(&file.content));
                }
            }
        }
    }
    touches
}
