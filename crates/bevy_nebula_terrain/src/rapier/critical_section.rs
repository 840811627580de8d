//! Keeps other systems from running between two of ours.

use bevy::ecs::schedule::graph::{DiGraph, Direction};
use bevy::ecs::schedule::{
    FlattenedDependencies, NodeId, ScheduleBuildError, ScheduleBuildPass, ScheduleGraph, SystemKey,
    SystemSetKey,
};
use bevy::platform::collections::HashSet;
use bevy::platform::hash::FixedHasher;
use bevy::prelude::*;
use indexmap::IndexSet;
use std::any::TypeId;

/// Orders each system that shares data with the first before it or after the last, unless the schedule
/// has put it between them. A reader with no order of its own would else be free to see the scratch buffer.
#[derive(Debug)]
pub(super) struct CriticalSection {
    first: TypeId,
    last: TypeId,
}

impl CriticalSection {
    pub fn between<A, B>(
        first: impl IntoSystem<(), (), A>,
        last: impl IntoSystem<(), (), B>,
    ) -> Self {
        Self {
            first: IntoSystem::into_system(first).system_type(),
            last: IntoSystem::into_system(last).system_type(),
        }
    }
}

impl ScheduleBuildPass for CriticalSection {
    type EdgeOptions = Self;

    fn add_dependency(&mut self, _: NodeId, _: NodeId, _: Option<&Self>) {}

    fn collapse_set(
        &mut self,
        _: SystemSetKey,
        _: &IndexSet<SystemKey, FixedHasher>,
        _: &DiGraph<NodeId>,
    ) -> impl Iterator<Item = (NodeId, NodeId)> {
        std::iter::empty()
    }

    fn build(
        &mut self,
        _: &mut World,
        graph: &mut ScheduleGraph,
        mut order: FlattenedDependencies<'_>,
    ) -> Result<(), ScheduleBuildError> {
        let systems = Vec::from_iter(order.graph().nodes());
        let find =
            |id| systems.iter().find(|&&key| graph.systems[key].system().system_type() == id);
        let (Some(&first), Some(&last)) = (find(self.first), find(self.last)) else {
            return Ok(());
        };
        let from_first = reachable(order.graph(), first, Direction::Outgoing);
        let up_to_last = reachable(order.graph(), last, Direction::Incoming);
        for &system in &systems {
            if graph.systems[system].access().is_compatible(graph.systems[first].access()) {
                continue;
            }
            if !up_to_last.contains(&system) {
                order.add_edge(last, system);
            } else if !from_first.contains(&system) {
                order.add_edge(system, first);
            }
        }
        Ok(())
    }
}

/// `start`, and all that is ordered after it or before it.
fn reachable(order: &DiGraph<SystemKey>, start: SystemKey, way: Direction) -> HashSet<SystemKey> {
    let mut found = HashSet::new();
    let mut stack = vec![start];
    while let Some(system) = stack.pop() {
        if found.insert(system) {
            stack.extend(order.neighbors_directed(system, way));
        }
    }
    found
}
