//! Random Puppet catalogs that try the agent: containers, edges, events, failures, noop, tags and generated resources.

use itertools::Itertools;
use rand::seq::SliceRandom;

use super::Dice;
use super::graph_resources::{DEFINES, Deck, Declaration, HOST, RUN_STEPS, SET_UP};

/// Resources that share a scope: the top one, a class, or a class and another inside it.
struct Unit {
    /// `None` for the top scope.
    class: Option<String>,
    /// Most edges lead forward in this list, and from one unit to the next, so that most catalogs have no cycle.
    members: Vec<Declaration>,
    /// The members from this place on are in the inner class.
    inner_from: usize,
}

pub fn graph(seed: u64) -> String {
    let dice = &mut Dice::new(seed);
    let manifest = manifest(dice).lines().map(|line| format!("    {line}\n")).join("");
    let manager = dice.pick(&["dnf", "dnf", "dnf", "zypper"]);
    let steps = steps(dice).iter().map(|step| format!("  - {step}\n")).join("");
    format!("about: Random graph {seed}.\n{HOST}  manager: {manager}\ncatalog:\n  puppet: |\n{manifest}steps:\n{steps}")
}

fn steps(dice: &mut Dice) -> Vec<String> {
    let options =
        ["noop: true", "tags: [t0]", "tags: [t1, c0]", "tags: [exec, file, c1]", "noop: true, tags: [t0, t1]"];
    let first = dice.maybe(30, &options).map(|options| format!("apply: {{ {options} }}"));
    let meddling = dice.maybe(30, &RUN_STEPS).map(|command| format!("run: {command}"));
    [Some(format!("run: {SET_UP}")), first, Some("apply".into()), meddling, Some("apply".into())]
        .into_iter()
        .flatten()
        .collect()
}

fn manifest(dice: &mut Dice) -> String {
    let mut deck = Deck::shuffled(dice);
    let mut units: Vec<_> = (0..dice.between(2, 5)).map(|place| Unit::deal(place, &mut deck, dice)).collect();
    let mut statements = edges(&mut units, dice);
    let mut lines = vec![DEFINES.to_owned()];
    let mut top = Vec::new();
    for (place, unit) in units.iter().enumerate() {
        let Some(class) = &unit.class else {
            top.extend(unit.members.iter().map(ToString::to_string));
            continue;
        };
        let earlier: Vec<_> = units[..place].iter().filter_map(|unit| unit.class.clone()).collect();
        let stage = match place {
            0 => dice.maybe(30, &[("early", "before")]),
            _ => dice.maybe(if place + 1 == units.len() { 30 } else { 0 }, &[("late", "require")]),
        };
        let extra = dice.maybe(15, &["noop => true", "tag => 't1'"]);
        let parameters = stage.map(|(name, _)| format!("stage => '{name}'")).into_iter().chain(extra.map(Into::into));
        lines.extend(stage.map(|(name, side)| format!("stage {{ '{name}': {side} => Stage['main'] }}")));
        lines.extend(unit.definitions(class, dice.maybe(25, &earlier), dice));
        // A class with parameters must be declared before anything includes it.
        match parameters.collect_vec().join(", ") {
            none if none.is_empty() => top.push(format!("include {class}")),
            parameters => lines.push(format!("class {{ '{class}': {parameters} }}")),
        }
    }
    top.shuffle(&mut dice.0);
    statements.extend(dice.maybe(8, &["Exec <| tag == 't0' |> { noop => true }".to_owned()]));
    lines.into_iter().chain(top).chain(statements).join("\n")
}

impl Unit {
    fn deal(place: usize, deck: &mut Deck, dice: &mut Dice) -> Self {
        let class = dice.percent(60).then(|| format!("c{place}"));
        let count = dice.between(usize::from(class.is_none()), 6);
        let mut members: Vec<_> = (0..count).map(|_| deck.draw(dice)).collect();
        for member in &mut members {
            member.set("noop", dice.maybe(10, &["true", "true", "false"]));
            let tags = dice.maybe(40, &["'t0'", "'t1'"]).into_iter().map(Into::into).chain([format!("'u{place}'")]);
            member.set("tag", Some(format!("[{}]", tags.collect_vec().join(", "))));
        }
        let inner_from = if class.is_some() && dice.percent(40) { dice.between(0, count) } else { count };
        Self { class, members, inner_from }
    }

    fn definitions(&self, class: &str, required: Option<String>, dice: &mut Dice) -> Vec<String> {
        let (own, inner) = self.members.split_at(self.inner_from);
        let mut bodies = vec![(class.to_owned(), own.iter().map(ToString::to_string).collect_vec())];
        bodies[0].1.extend(required.map(|other| format!("require {other}")));
        if !inner.is_empty() {
            bodies[0].1.push(format!("{} {class}::inner", dice.pick(&["contain", "contain", "include"])));
            bodies.push((format!("{class}::inner"), inner.iter().map(ToString::to_string).collect()));
        }
        let definition = |(name, mut body): (String, Vec<String>)| {
            body.shuffle(&mut dice.0);
            format!("class {name} {{\n{}}}", body.iter().map(|line| format!("  {line}\n")).join(""))
        };
        bodies.into_iter().map(definition).collect()
    }

    /// Something that stands for several of its members, or for none.
    fn group(&self, place: usize, dice: &mut Dice) -> String {
        let kind = dice.pick(&["Exec", "Exec", "File", "Service", "Pair", "Notify"]);
        match &self.class {
            Some(class) if dice.percent(70) => format!("Class['{class}']"),
            _ => format!("{kind} <| tag == 'u{place}' |>"),
        }
    }
}

/// Writes some edges into the members' parameters, and gives the others as chains.
fn edges(units: &mut [Unit], dice: &mut Dice) -> Vec<String> {
    let members_of = |(place, unit): (usize, &Unit)| (0..unit.members.len()).map(move |member| (place, member));
    let all: Vec<_> = units.iter().enumerate().flat_map(members_of).collect();
    let mut chains = Vec::new();
    for _ in 0..dice.between(all.len() / 2, all.len()) {
        let mut pair = [dice.pick(&all), dice.pick(&all)];
        if !dice.percent(2) {
            pair.sort_unstable();
        }
        let [from, to] = pair;
        if from == to {
            continue;
        }
        let [source, target] = pair.map(|(unit, member)| match from.0 != to.0 && dice.percent(30) {
            true => units[unit].group(unit, dice),
            false => units[unit].members[member].reference(),
        });
        let (arrow, forward, backward) = match dice.percent(60) {
            true => ("~>", "notify", "subscribe"),
            false => ("->", "before", "require"),
        };
        let was_written = match dice.between(0, 2) {
            0 if !target.contains('|') => units[from.0].members[from.1].set(forward, Some(&target)),
            1 if !source.contains('|') => units[to.0].members[to.1].set(backward, Some(&source)),
            _ => false,
        };
        if !was_written {
            chains.push(format!("{source} {arrow} {target}"));
        }
    }
    chains
}
