//! The components of bevy_rapier3d's that hold world positions, which move with the origin.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use nebula_terrain::OriginMove;

#[derive(SystemParam)]
pub(super) struct Targets<'w, 's> {
    interpolations: Query<'w, 's, &'static mut TransformInterpolation>,
    pd_controllers: Query<'w, 's, &'static mut PdController>,
    pid_controllers: Query<'w, 's, &'static mut PidController>,
    particles: Query<'w, 's, &'static mut SoftBodyKinematicTargets>,
    clusters: Query<'w, 's, &'static mut SoftBodyClusterKinematicTarget>,
    shapes: Query<'w, 's, &'static mut SoftBodyClusterShapeMatching>,
}

impl Targets<'_, '_> {
    /// None is marked as changed. Rapier's copies have moved already, and sending them again would wake bodies.
    pub fn shift(&mut self, moved: OriginMove) {
        let shift = |place: &mut Vec3| *place = (place.as_dvec3() - moved.shift()).as_vec3();
        for mut interpolation in &mut self.interpolations {
            let TransformInterpolation { start, end } = interpolation.bypass_change_detection();
            for pose in start.iter_mut().chain(end) {
                shift(&mut pose.translation);
            }
        }
        for mut controller in &mut self.pd_controllers {
            shift(&mut controller.bypass_change_detection().target.translation);
        }
        for mut controller in &mut self.pid_controllers {
            shift(&mut controller.bypass_change_detection().target.translation);
        }
        for mut targets in &mut self.particles {
            for (_, place) in &mut targets.bypass_change_detection().0 {
                shift(place);
            }
        }
        for mut target in &mut self.clusters {
            shift(&mut target.bypass_change_detection().0.translation);
        }
        for mut matching in &mut self.shapes {
            if let Some(target) = &mut matching.bypass_change_detection().target {
                shift(&mut target.translation);
            }
        }
    }
}
