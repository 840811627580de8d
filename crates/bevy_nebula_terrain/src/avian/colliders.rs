//! The static colliders of loaded regions.

use crate::VoxelTerrain;
use avian3d::parry::shape::SharedShape;
use avian3d::prelude::*;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use nebula_terrain::low_level::regions::{RegionCache, RegionId, RegionStore};
use nebula_terrain::{VoxelTerrainCollider, WorldPoint};

/// A piece of the terrain's ground in Avian. Collision events and ray hits name these entities.
#[derive(Component, Clone, Copy, Debug)]
pub struct TerrainCollider(pub RegionId);

/// Where a [`TerrainCollider`] is, exactly.
#[derive(Component)]
pub(super) struct Anchor(pub WorldPoint);

pub(super) struct Loaded {
    cache: RegionCache,
    /// By cluster.
    entities: HashMap<u64, Vec<Entity>>,
}

impl Loaded {
    pub fn new(cache: RegionCache) -> Self {
        Self { cache, entities: HashMap::default() }
    }

    pub fn despawn_all(self, commands: &mut Commands) {
        for entity in self.entities.into_values().flatten() {
            commands.entity(entity).try_despawn();
        }
    }
}

/// The loaded regions, in an app.
pub(super) struct Store<'a, 'w, 's> {
    pub loaded: &'a mut Loaded,
    pub commands: Commands<'w, 's>,
    pub terrain: &'a VoxelTerrain,
    pub layers: CollisionLayers,
}

impl Store<'_, '_, '_> {
    /// One collider for each friction and restitution that the region has.
    fn spawn(&mut self, id: RegionId) -> Vec<Entity> {
        let grid = self.terrain.grid();
        let faces = [self.loaded.cache.get(id)];
        // Whole metres, so that f32 places neighbours without a step between them.
        let anchor = id.to_world_box(grid).center().round().into();
        let place = self.terrain.to_local(anchor);
        let mut entities = Vec::new();
        for (surface, index) in self.terrain.terrain().materials().surfaces().into_iter().zip(0..) {
            let Some(shape) = VoxelTerrainCollider::new(grid, &faces, index, anchor) else {
                continue;
            };
            let entity = self.commands.spawn((
                TerrainCollider(id),
                Anchor(anchor),
                RigidBody::Static,
                Collider::from(SharedShape::new(shape)),
                Position(place),
                Rotation::default(),
                Transform::from_translation(place),
                GlobalTransform::from_translation(place),
                Friction::new(surface.friction as f32),
                Restitution::new(surface.restitution as f32),
                self.layers,
            ));
            entities.push(entity.id());
        }
        entities
    }

    fn despawn(&mut self, cluster: u64) {
        for entity in self.loaded.entities.remove(&cluster).into_iter().flatten() {
            self.commands.entity(entity).try_despawn();
        }
    }
}

impl RegionStore for Store<'_, '_, '_> {
    fn cache(&mut self) -> &mut RegionCache {
        &mut self.loaded.cache
    }

    fn build(&mut self, cluster: u64, regions: &[RegionId]) {
        self.despawn(cluster);
        let entities = regions.iter().flat_map(|&id| self.spawn(id)).collect();
        self.loaded.entities.insert(cluster, entities);
    }

    fn try_unload(&mut self, cluster: u64) -> bool {
        self.despawn(cluster);
        true
    }
}
