//! Where a shape first touches the ground on its way straight down.

use crate::Form;
use crate::f64::builders;
use nebula_physics::f64::shapes::parry::math::Pose;
use nebula_physics::f64::shapes::parry::query::{QueryDispatcher, ShapeCastOptions};
use nebula_physics::f64::shapes::{TerrainDispatcher, TerrainShape};
use nebula_voxel::glam::DQuat;
use nebula_voxel::{DVec3, Terrain, WorldPoint};

/// The shape is cast this much smaller, in metres, so that it slides past a wall that it is flush with.
const SKIN: f64 = 2e-5;

/// Where its middle is then. `None` if there is no ground above or below `place`.
pub(super) fn landing_point(
    terrain: &Terrain,
    place: WorldPoint,
    form: &Form,
    rotation: DQuat,
) -> Option<WorldPoint> {
    let reach = form.reach();
    let start = terrain.spawn_point(place, reach)?;
    let down = -terrain.grid().up(start);
    let to_surface = terrain.grid().height(start) - terrain.surface_height(place)?;

    // A uniform scale keeps round shapes round, so it needs no subdivisions.
    let shape = builders::shape(form).scale_dyn(DVec3::splat(1.0 - SKIN / reach), 0)?;
    let ground = TerrainShape::new(terrain.clone(), start);
    let options = ShapeCastOptions::with_max_time_of_impact(to_surface + reach);
    let hit = TerrainDispatcher.cast_shapes(
        &Pose::from_rotation(rotation),
        down,
        &ground,
        &*shape,
        options,
    );
    // A hollow model can pass all round a thin peak.
    let fall = hit.ok()?.map_or(to_surface, |hit| hit.time_of_impact - SKIN);
    Some(start + down * fall)
}
