//! Judges where a body is from points of its own shape and single cells, with none of the contact code.

use super::prelude::*;
use nebula_voxel::RegionBounds;

/// Points on a shape, many of them on its corners and edges.
fn outline(shape: &dyn Shape) -> Vec<Vector> {
    let bounds = shape.compute_local_aabb();
    let mut rng = Rng::with_seed(0);
    let scattered =
        (0..300).map(|_| bounds.center() + narrow(rng.vector() * 1.5) * bounds.half_extents());
    let around = bounds.vertices().into_iter().chain(scattered);
    around.map(|point| shape.project_local_point(point, false).point).collect()
}

impl Rig {
    /// A point of a body that has rock all around it, `tolerance` metres away.
    pub fn point_in_rock(&self, body: RigidBodyHandle, tolerance: f64) -> Option<WorldPoint> {
        let terrain = self.terrain.snapshot();
        let is_solid = |point| terrain.materials().get(terrain.material_at(point)).solid;
        let (middle, body) = (self.position(body), &self.world.bodies[body]);
        let rotation = wide_rotation(*body.rotation()).normalize();
        let colliders = body.colliders().iter().map(|&handle| &self.world.colliders[handle]);
        let points = colliders.flat_map(|collider| {
            let offset = *collider.position_wrt_parent().unwrap();
            outline(collider.shape()).into_iter().map(move |point| offset * point)
        });
        points.map(|point| middle + rotation * wide(point)).find(|&point| {
            let frame = terrain.grid().up_frame(point);
            // Every 45°, since the air at the corner of a pit may be a wedge of only 60°.
            let around = RegionBounds::new([-1; 3], [2; 3]).cells();
            let mut offsets = around.map(|cell| frame * cell.0.as_dvec3() * tolerance);
            is_solid(point) && offsets.all(|offset| is_solid(point + offset))
        })
    }

    /// Steps until a body sleeps, and returns whether it did so within `steps`.
    pub fn settle(&mut self, body: RigidBodyHandle, steps: usize) -> bool {
        (0..steps).any(|_| {
            self.step(1);
            self.sleeps(body)
        })
    }
}
