//! Moves the entities when the origin moves.

use crate::{TerrainViewer, VoxelTerrain};
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use nebula_terrain::low_level::ExactPlaces;
use nebula_terrain::{DVec3, OriginMove, WorldPoint};

/// The origin has moved, and every root entity with it. Subtract its shift from any position that you keep
/// elsewhere.
#[derive(Message, Clone, Copy, Debug, Deref)]
pub struct OriginMoved(pub OriginMove);

/// Keeps a root entity's `Transform` as it is when the origin moves, as a sprite or a sky box needs.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct IgnoresOrigin;

/// A physics engine says where the origin goes.
#[derive(Resource, Default)]
pub(crate) struct LedByPhysics;

/// As Bevy holds it.
pub(crate) fn rounded(place: DVec3) -> DVec3 {
    place.as_vec3().as_dvec3()
}

/// Where a move of the origin has taken the transform of a root entity.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "avian"), expect(dead_code))]
pub(crate) struct RootMove {
    pub entity: Entity,
    pub from: Vec3,
    pub to: Vec3,
}

type IsMoved = (Without<ChildOf>, Without<VoxelTerrain>, Without<IgnoresOrigin>, Without<Camera2d>);

#[derive(SystemParam)]
pub(crate) struct Origin<'w, 's> {
    roots: Query<'w, 's, (Entity, &'static mut Transform), IsMoved>,
    globals: Query<'w, 's, &'static mut GlobalTransform>,
    offsets: Query<'w, 's, (&'static Transform, &'static ChildOf)>,
    children: Query<'w, 's, &'static Children>,
    viewers: Query<'w, 's, Entity, With<TerrainViewer>>,
    places: Local<'s, ExactPlaces<Entity>>,
    moves: MessageWriter<'w, OriginMoved>,
}

impl Origin<'_, '_> {
    /// Where the first viewer is.
    pub fn viewer(&self, terrain: &VoxelTerrain) -> Option<WorldPoint> {
        Some(terrain.to_world(self.translation(self.viewers.iter().next()?)?))
    }

    /// Where an entity's `GlobalTransform` has it.
    pub fn translation(&self, entity: Entity) -> Option<Vec3> {
        self.globals.get(entity).ok().map(GlobalTransform::translation)
    }

    /// Global transforms move at once, since physics reads them before they next propagate.
    pub fn shift(&mut self, terrain: &mut VoxelTerrain, moved: OriginMove) -> Vec<RootMove> {
        let mut moves = Vec::new();
        let roots =
            self.roots.iter().map(|(root, transform)| (root, transform.translation.as_dvec3()));
        for (root, place) in self.places.shift(roots, moved, rounded) {
            let Ok((_, mut transform)) = self.roots.get_mut(root) else { continue };
            moves.push(RootMove { entity: root, from: transform.translation, to: place.as_vec3() });
            transform.translation = place.as_vec3();
            if let Ok(mut global) = self.globals.get_mut(root) {
                *global = (*transform).into();
            }
            self.propagate(root);
        }
        terrain.origin = moved.to;
        self.moves.write(OriginMoved(moved));
        moves
    }

    /// Gives descendants the global transforms that Bevy will, to the last bit.
    fn propagate(&mut self, root: Entity) {
        for child in self.children.iter_descendants(root) {
            let Ok((&offset, parent)) = self.offsets.get(child) else { continue };
            if let Ok([parent, mut global]) = self.globals.get_many_mut([parent.parent(), child]) {
                *global = parent.mul_transform(offset);
            }
        }
    }
}

pub(crate) fn follow_viewer(mut terrain: Single<&mut VoxelTerrain>, mut origin: Origin) {
    let due = OriginMove::due(
        terrain.grid(),
        terrain.origin,
        std::iter::empty(),
        origin.viewer(&terrain),
    );
    if let Some(moved) = due.filter(|_| terrain.grid().is_planet()) {
        origin.shift(&mut terrain, moved);
    }
}
