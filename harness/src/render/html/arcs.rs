//! A catalog's graph as an arc diagram: the nodes in a column, in an order that the edges allow, and the edges beside it.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use petgraph::graphmap::DiGraphMap;

use crate::catalog::{Edge, Graph, NodeId, Origin};

const MAX_NODES: usize = 80;
const ROW_HEIGHT: usize = 26;
/// Room for the arcs, to the left of the nodes.
const MARGIN: usize = 150;

pub struct Diagram {
    pub height: usize,
    pub left: usize,
    pub nodes: Vec<Dot>,
    pub arcs: Vec<Curve>,
    /// What is left out, if anything.
    pub note: Option<&'static str>,
}

pub struct Dot {
    pub y: usize,
    pub label: String,
    pub in_cycle: bool,
}

pub struct Curve {
    pub path: String,
    pub title: String,
    pub refresh: bool,
    pub in_cycle: bool,
}

impl Diagram {
    /// `None` for a catalog that orders nothing.
    pub fn of(graph: &Graph) -> Option<Self> {
        let cycle_edges = graph.cycles().into_iter().flatten().collect_vec();
        let cycle: HashSet<_> = cycle_edges.iter().map(|edge| (edge.from, edge.to)).collect();
        let in_cycle = |edge: &Edge| cycle.contains(&(edge.from, edge.to));
        let ends = |edges: &[&Edge]| edges.iter().flat_map(|edge| [edge.from, edge.to]).collect::<HashSet<_>>();

        // Containment is shown only for the containers that something orders.
        let stated =
            graph.edges().iter().filter(|edge| edge.origin != Origin::Containment || in_cycle(edge)).collect_vec();
        let ordered = ends(&stated);
        let is_marker = |node: NodeId| !matches!(graph.nodes()[node].kind, crate::catalog::NodeKind::Resource { .. });
        let is_shown = |edge: &&Edge| {
            let touched = [edge.from, edge.to].map(|node| ordered.contains(&node));
            touched == [true, true]
                || (touched[0] && is_marker(edge.from) && !is_marker(edge.to))
                || (touched[1] && is_marker(edge.to) && !is_marker(edge.from))
        };
        let all = graph.edges().iter().filter(is_shown).collect_vec();
        let (edges, note) = match () {
            _ if all.is_empty() => return None,
            _ if ends(&all).len() <= MAX_NODES => (all, None),
            _ if (1..=MAX_NODES).contains(&cycle.len()) => (cycle_edges, Some("Only the cycle is shown.")),
            _ => (Vec::new(), Some("The graph is too large for this page; `pkgdrill graph` draws it.")),
        };

        let bare = DiGraphMap::<NodeId, ()>::from_edges(edges.iter().map(|edge| (edge.from, edge.to)));
        let order = petgraph::algo::tarjan_scc(&bare).into_iter().flatten().rev().collect_vec();
        let y: HashMap<NodeId, usize> = order.iter().copied().zip((ROW_HEIGHT / 2..).step_by(ROW_HEIGHT)).collect();
        let on_cycle: HashSet<_> = cycle.iter().map(|(from, _)| *from).collect();
        let dot = |node: &NodeId| Dot {
            y: y[node],
            label: graph.nodes()[*node].to_string(),
            in_cycle: on_cycle.contains(node),
        };
        let curve = |edge: &Edge| Curve {
            path: arc(y[&edge.from], y[&edge.to]),
            title: format!("{} → {} ({})", graph.nodes()[edge.from], graph.nodes()[edge.to], edge.origin),
            refresh: edge.refresh && edge.origin != Origin::Containment,
            in_cycle: in_cycle(edge),
        };
        // The cycle comes last, so that it is drawn on top.
        let arcs = edges.into_iter().map(curve).sorted_by_key(|curve| curve.in_cycle).collect();
        Some(Self {
            height: order.len() * ROW_HEIGHT,
            left: MARGIN,
            nodes: order.iter().map(dot).collect(),
            arcs,
            note,
        })
    }
}

/// Longer edges bulge further, and one that leads back up further still, so that a pair stays apart.
fn arc(from: usize, to: usize) -> String {
    let bulge = (8 * from.abs_diff(to).isqrt().max(3) / 2 + if to <= from { 30 } else { 0 }).min(MARGIN - 10);
    let (near, far) = (MARGIN - 6, MARGIN - 6 - bulge);
    format!("M{near} {} C{far} {} {far} {} {near} {}", from + 3, from + 3, to - 3, to - 3)
}
