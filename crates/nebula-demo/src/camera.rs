//! An eye that keeps its head up, on flat worlds and planets.

use nebula_terrain::glam::{DMat3, DQuat};
use nebula_terrain::mesh::{Frustum, Viewer};
use nebula_terrain::{DVec3, Grid, GridPoint, Terrain, WorldBox, WorldPoint};
use std::f64::consts::{FRAC_PI_2, FRAC_PI_3};

/// From top to bottom, in radians.
pub const FIELD_OF_VIEW: f64 = FRAC_PI_3;

/// A taller picture gets no more detail, which keeps the meshes within the default budget.
const MAX_PIXELS: u32 = 1080;

#[derive(Clone, Copy, Debug)]
pub struct Camera {
    pub eye: WorldPoint,
    up: DVec3,
    /// Level. It is carried along as the eye moves, so that no pole is special.
    ahead: DVec3,
    pitch: f64,
}

/// The height of the sea in metres, if there is one.
pub fn sea_level(terrain: &Terrain) -> Option<f64> {
    let snapshot = terrain.snapshot();
    let sea = snapshot
        .relief(20)
        .and_then(|(_, mut column)| column(&terrain.grid().vertical(GridPoint::default())).sea);
    sea.map(|layer| layer * terrain.grid().voxel_size())
}

impl Camera {
    /// `heading` is clockwise from north. Both angles are in radians.
    pub fn new(grid: &Grid, eye: WorldPoint, heading: f64, pitch: f64) -> Self {
        let mut camera =
            Self { eye, up: grid.up(eye), ahead: grid.up_frame(eye) * DVec3::NEG_Z, pitch: 0.0 };
        camera.turn(heading, pitch);
        camera
    }

    pub fn looking_at(grid: &Grid, eye: WorldPoint, target: WorldPoint) -> Self {
        let way = grid.up_frame(eye).inverse() * (target - eye);
        Self::new(grid, eye, way.x.atan2(0.0 - way.z), way.y.atan2(way.x.hypot(way.z)))
    }

    /// One that has the horizon in the upper half of the picture, or else the whole planet in it.
    pub fn usual_pitch(grid: &Grid, eye: WorldPoint) -> f64 {
        let dip = grid.radius().map_or(0.0, |radius| (radius / eye.0.length()).min(1.0).acos());
        if FRAC_PI_2 - dip < FIELD_OF_VIEW / 2.0 { -FRAC_PI_2 } else { -dip - 0.2 }
    }

    pub fn turn(&mut self, rightward: f64, upward: f64) {
        self.ahead = (DQuat::from_axis_angle(self.up, -rightward) * self.ahead).normalize();
        self.pitch = (self.pitch + upward).clamp(-FRAC_PI_2, FRAC_PI_2);
    }

    pub fn level_off(&mut self) {
        self.pitch = 0.0;
    }

    pub fn move_to(&mut self, grid: &Grid, eye: WorldPoint) {
        (self.eye, self.up) = (eye, grid.up(eye));
        self.ahead = self.ahead.reject_from(self.up).normalize_or(self.up.any_orthonormal_vector());
    }

    /// Takes right, up and back to the world, with no pitch.
    pub fn level_rotation(&self) -> DQuat {
        DQuat::from_mat3(&DMat3::from_cols(self.ahead.cross(self.up), self.up, -self.ahead))
    }

    pub fn rotation(&self) -> DQuat {
        self.level_rotation() * DQuat::from_rotation_x(self.pitch)
    }

    pub fn forward(&self) -> DVec3 {
        self.rotation() * DVec3::NEG_Z
    }

    /// Roughly how far it is above the ground or the sea, in metres.
    pub fn altitude(&self, terrain: &Terrain) -> f64 {
        let (snapshot, grid) = (terrain.snapshot(), terrain.grid());
        let column = snapshot
            .relief(0)
            .map(|(_, mut column)| column(&grid.vertical(grid.to_grid(self.eye))));
        let ground = column
            .map(|column| column.ground.max(column.sea.unwrap_or(f64::MIN)) * grid.voxel_size());
        let near =
            snapshot.cast_ray(self.eye, -self.up, 64.0 * grid.voxel_size()).map(|hit| hit.distance);
        near.unwrap_or_else(|| (grid.height(self.eye) - ground.unwrap_or(0.0)).abs())
    }

    /// Flies for `seconds` at a speed that follows its altitude. `way` is right, up and back, at most 1
    /// long at the usual speed.
    pub fn fly(&mut self, terrain: &Terrain, way: DVec3, seconds: f64) {
        if way == DVec3::ZERO {
            return;
        }
        let (altitude, cell) = (self.altitude(terrain), terrain.grid().voxel_size());
        let stride = (way.length() * seconds).min(0.5) * altitude.clamp(12.0 * cell, 1e8);
        let motion =
            (self.rotation() * way.with_y(0.0) + self.up * way.y).normalize_or_zero() * stride;
        // Higher up, no stride is long enough to reach the ground.
        let head = WorldBox::around(self.eye, DVec3::splat(0.3 * cell));
        let motion =
            if altitude < 100.0 * cell { terrain.sweep_box(&head, motion).motion } else { motion };
        self.move_to(terrain.grid(), self.eye + motion);
    }

    pub fn viewer(&self, [width, height]: [u32; 2]) -> Viewer {
        let frustum =
            Frustum::new(self.rotation(), FIELD_OF_VIEW, f64::from(width) / f64::from(height));
        Viewer {
            frustum: Some(frustum),
            ..Viewer::new(self.eye, FIELD_OF_VIEW, height.min(MAX_PIXELS).into())
        }
    }
}
