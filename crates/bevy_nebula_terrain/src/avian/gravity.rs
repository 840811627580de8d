//! Gravity toward a planet's centre.

use crate::VoxelTerrain;
use avian3d::prelude::*;
use bevy::prelude::*;

/// Switches Avian's gravity off while there is a planet, and back on when it has gone.
pub(super) fn replace_avians(
    terrain: Option<Single<&VoxelTerrain>>,
    mut gravity: ResMut<Gravity>,
    mut replaced: Local<Option<Vec3>>,
) {
    let is_planet = terrain.is_some_and(|terrain| terrain.grid().is_planet());
    // Any write to it wakes every body.
    if is_planet && gravity.0 != Vec3::ZERO {
        *replaced = Some(std::mem::take(&mut gravity.0));
    }
    if !is_planet && let Some(own) = replaced.take() {
        gravity.0 = own;
    }
}

/// It runs after the narrow phase, so a body that a contact has just woken is pulled too.
pub(super) fn pull(
    terrain: Single<&VoxelTerrain>,
    mut bodies: Query<(Forces, &ComputedCenterOfMass, Option<&GravityScale>), Without<Sleeping>>,
    time: Res<Time>,
    substeps: Res<SubstepCount>,
) {
    let grid = terrain.grid();
    if !grid.is_planet() {
        return;
    }
    for (mut forces, center, scale) in &mut bodies {
        let center = terrain.to_world(forces.position() + forces.rotation() * center.0);
        let velocity = forces.linear_velocity().as_dvec3();
        let dt = time.delta_secs_f64();
        let pull =
            grid.gravity_over_step(center, velocity, terrain.gravity, dt, substeps.0 as usize);
        let scale = scale.map_or(1.0, |scale| scale.0);
        forces.non_waking().apply_linear_acceleration(pull.as_vec3() * scale);
    }
}
