//! Moves the entities when the origin moves.

use crate::{TerrainViewer, VoxelTerrain};
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use nebula_terrain::{DVec3, ExactPlaces, OriginMove, WorldPoint};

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

type IsMoved = (Without<ChildOf>, Without<VoxelTerrain>, Without<IgnoresOrigin>, Without<Camera2d>);

#[derive(SystemParam)]
pub(crate) struct Origin<'w, 's> {
    roots: Query<'w, 's, (Entity, &'static mut Transform), IsMoved>,
    globals: Query<'w, 's, &'static mut GlobalTransform>,
    children: Query<'w, 's, &'static Children>,
    viewers: Query<'w, 's, Entity, With<TerrainViewer>>,
    places: Local<'s, ExactPlaces<Entity>>,
    moves: MessageWriter<'w, OriginMoved>,
}

impl Origin<'_, '_> {
    /// Where the first viewer is.
    pub fn viewer(&self, terrain: &VoxelTerrain) -> Option<WorldPoint> {
        let viewer = self.globals.get(self.viewers.iter().next()?).ok()?;
        Some(terrain.to_world(viewer.translation()))
    }

    /// Global transforms move at once, since physics reads them before they next propagate.
    pub fn shift(&mut self, terrain: &mut VoxelTerrain, moved: OriginMove) {
        let roots =
            self.roots.iter().map(|(root, transform)| (root, transform.translation.as_dvec3()));
        for (root, place) in self.places.shift(roots, moved, rounded) {
            let Ok((_, mut transform)) = self.roots.get_mut(root) else { continue };
            transform.translation = place.as_vec3();
            if let Ok(mut global) = self.globals.get_mut(root) {
                *global = (*transform).into();
            }
            for child in self.children.iter_descendants(root) {
                if let Ok(mut global) = self.globals.get_mut(child) {
                    *global = GlobalTransform::from_translation(-moved.shift().as_vec3()) * *global;
                }
            }
        }
        terrain.origin = moved.to;
        self.moves.write(OriginMoved(moved));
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
