//! The colliders of groups of regions.

use super::super::frame::Frame;
use super::rapier::prelude::*;
use super::swaps::QuietSwaps;
use super::{Form, UpdateContext};
use crate::ColliderMetrics;
use nebula_shapes::regions::{RegionCache, RegionCollisionData, RegionId};
use nebula_voxel::{WorldBox, WorldPoint};
use std::collections::BTreeMap;
use std::sync::Arc;

/// Regions that go into the world together, as one collider for each surface that they have.
#[derive(Debug, Default)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Cluster {
    pub regions: Vec<RegionId>,
    pub colliders: BTreeMap<u16, ColliderHandle>,
    /// Where the colliders' own origin is. It is set while there are none.
    anchor: WorldPoint,
    faces: usize,
    bytes: usize,
}

impl Cluster {
    /// Of those of its regions that have any.
    fn faces(&self, cache: &mut RegionCache) -> Vec<Arc<RegionCollisionData>> {
        let regions = self.regions.iter().map(|&id| cache.get(id));
        regions.filter(|data| !data.faces.is_empty()).collect()
    }
}

#[derive(Debug)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub(in super::super) struct Clusters {
    pub(super) form: Form,
    /// By a number that is never used twice.
    pub(super) all: BTreeMap<u64, Cluster>,
    pub(super) swaps: QuietSwaps,
    loaded: usize,
    unloaded: usize,
}

impl Clusters {
    pub(super) fn new(form: Form) -> Self {
        Self { form, all: BTreeMap::new(), swaps: QuietSwaps::default(), loaded: 0, unloaded: 0 }
    }

    /// Gives a cluster the colliders that its regions call for now.
    pub(super) fn build(&mut self, context: &mut UpdateContext, key: u64) {
        let cluster = self.all.entry(key).or_default();
        let regions = cluster.faces(context.cache);
        if regions.is_empty() && cluster.colliders.is_empty() {
            return;
        }
        let terrain = context.shape.terrain();
        if cluster.colliders.is_empty() {
            // Whole metres, so that f32 places neighbours without a step between them.
            let boxes = regions.iter().map(|data| data.id.to_world_box(terrain.grid()));
            cluster.anchor = boxes.collect::<WorldBox>().center().round().into();
        }
        cluster.faces = regions.iter().map(|data| data.faces.len()).sum();
        cluster.bytes = 0;
        for (surface, index) in terrain.materials().surfaces().into_iter().zip(0..) {
            let made = self.form.shape(terrain.grid(), &regions, index, cluster.anchor);
            cluster.bytes += made.as_ref().map_or(0, |(_, bytes)| *bytes);
            match (made, cluster.colliders.get(&index)) {
                (Some((shape, _)), Some(&handle)) => self.swaps.swap(context.sets, handle, shape),
                (Some((shape, _)), None) => {
                    cluster.colliders.insert(index, context.insert(shape, surface, cluster.anchor));
                    self.loaded += 1;
                }
                (None, Some(&handle)) => {
                    cluster.colliders.remove(&index);
                    context.remove(handle);
                    self.unloaded += 1;
                }
                (None, None) => {}
            }
        }
    }

    /// The shape of each collider, made anew.
    #[cfg(feature = "rollback")]
    pub fn shapes(
        &self,
        grid: &nebula_voxel::Grid,
        cache: &mut RegionCache,
    ) -> Vec<(ColliderHandle, SharedShape)> {
        let mut shapes = Vec::new();
        for cluster in self.all.values().filter(|cluster| !cluster.colliders.is_empty()) {
            let regions = cluster.faces(cache);
            for (&surface, &handle) in &cluster.colliders {
                let made = self.form.shape(grid, &regions, surface, cluster.anchor);
                shapes.extend(made.map(|(shape, _)| (handle, shape)));
            }
        }
        shapes
    }

    /// Takes a cluster out of the world.
    pub(super) fn unload(&mut self, context: &mut UpdateContext, key: u64) {
        let cluster = self.all.remove(&key).unwrap_or_default();
        self.unloaded += cluster.colliders.len();
        cluster.colliders.into_values().for_each(|handle| context.remove(handle));
    }

    pub(super) fn clear(&mut self) {
        self.unloaded += self.all.values().map(|cluster| cluster.colliders.len()).sum::<usize>();
        self.all.clear();
        self.swaps = QuietSwaps::default();
    }

    /// Puts the colliders where `frame` has them.
    pub fn place(&self, colliders: &mut ColliderSet, frame: &Frame) {
        for cluster in self.all.values() {
            for &handle in cluster.colliders.values() {
                frame.place(colliders, handle, cluster.anchor);
            }
        }
    }

    /// The loaded regions, with or without faces.
    pub fn regions(&self) -> impl Iterator<Item = RegionId> {
        self.all.values().flat_map(|cluster| cluster.regions.iter().copied())
    }

    pub fn add_to(&self, metrics: &mut ColliderMetrics) {
        for cluster in self.all.values() {
            metrics.active_colliders += cluster.colliders.len();
            metrics.total_faces += cluster.faces;
            metrics.memory_bytes +=
                size_of::<Cluster>() + size_of_val(&*cluster.regions) + cluster.bytes;
        }
        metrics.chunks_loaded = self.loaded;
        metrics.chunks_unloaded = self.unloaded;
    }
}
