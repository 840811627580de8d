//! The benchmark scenes: bodies that never sleep, kicked across hills once a second.

use super::hills::Hills;
use nebula_physics::Precision;
use nebula_scene::{Body, Form, Push, Scene};
use nebula_voxel::glam::{Quat, Vec3};
use nebula_voxel::{DVec3, Grid, Source};
use std::sync::Arc;

/// Steps between one body's kicks.
const KICK_PERIOD: usize = 60;

/// The figures that make one scene.
#[derive(Clone, Copy)]
pub struct Layout {
    /// Columns on a side of the world.
    pub side: i32,
    pub voxel_size: f64,
    pub bodies: usize,
    /// The width of a body, in metres.
    pub size: f32,
    /// Whether bodies differ in shape and size. If not, all are boxes.
    pub is_mixed: bool,
}

pub const COARSE: Layout =
    Layout { side: 1024, voxel_size: 8.0, bodies: 100, size: 10.0, is_mixed: false };
pub const BLOCKS: Layout =
    Layout { side: 512, voxel_size: 1.0, bodies: 2000, size: 1.2, is_mixed: true };
pub const FINE: Layout =
    Layout { side: 1024, voxel_size: 0.1, bodies: 300, size: 1.2, is_mixed: true };

/// A fixed generator, so that a seed means the same bodies in every release.
struct Dice(u64);

impl Dice {
    fn between(&mut self, low: f32, high: f32) -> f32 {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        low + (high - low) * ((self.0 >> 40) as f32 / 16_777_216.0)
    }
}

impl Layout {
    pub fn hills(&self, seed: u32) -> Hills {
        Hills { side: self.side, seed, start: 0 }
    }

    /// A flat grid on which a square of `side` columns has its middle at the origin.
    pub fn grid(&self, side: i32) -> Grid {
        let corner = -f64::from(side) * self.voxel_size / 2.0;
        let grid =
            Grid::flat(self.voxel_size).and_then(|grid| grid.with_origin([corner, 0.0, corner]));
        grid.expect("the layouts are valid")
    }

    /// The scene on a height map of its hills.
    pub fn scene(&self, seed: u32) -> Scene {
        let hills = self.hills(seed);
        self.scene_on(Arc::new(hills.height_map(self.voxel_size)), seed, |x, z| hills.height(x, z))
    }

    /// The scene on any ground, whose columns have these heights in cells.
    pub fn scene_on(
        &self,
        source: Arc<dyn Source>,
        seed: u32,
        height: impl Fn(i32, i32) -> i32,
    ) -> Scene {
        let mut scene = Scene::new(self.grid(self.side), source);
        scene.physics.precision = Precision::F32;
        let mut dice = Dice(7 + u64::from(seed));
        scene.bodies = (0..self.bodies).map(|index| self.body(index, &mut dice, &height)).collect();
        for step in 0..scene.steps {
            for body in (0..self.bodies).filter(|body| (step + body).is_multiple_of(KICK_PERIOD)) {
                let velocity = Vec3::new(dice.between(-1.0, 1.0), 0.2, dice.between(-1.0, 1.0))
                    * 3.0
                    * self.size.sqrt();
                let spin = Vec3::new(velocity.z, 0.0, -velocity.x) / self.size;
                scene.pushes.push(Push {
                    step,
                    body,
                    velocity: Some(velocity.into()),
                    spin: Some(spin.into()),
                });
            }
        }
        scene
    }

    /// Bodies start in rows over the middle four fifths of the world.
    fn body(&self, index: usize, dice: &mut Dice, height: impl Fn(i32, i32) -> i32) -> Body {
        let (cell, row) = (self.voxel_size as f32, (self.bodies as f32).sqrt().ceil() as usize);
        let corner = -self.side as f32 * cell / 2.0;
        let [x, z] = [index % row, index / row].map(|place| {
            corner * 0.8 * (1.0 - 2.0 * place as f32 / row as f32) + dice.between(0.0, cell)
        });
        let (half, clearance) = if self.is_mixed {
            (self.size * dice.between(0.3, 0.7), 1.5 * cell)
        } else {
            (self.size / 2.0, 0.0)
        };
        let ground =
            height(((x - corner) / cell) as i32, ((z - corner) / cell) as i32) as f32 * cell;
        let form = match index % 4 {
            2 if self.is_mixed => Form::Ball { radius: half.into() },
            3 if self.is_mixed => {
                Form::Capsule { half_height: (half * 0.6).into(), radius: (half * 0.5).into() }
            }
            _ => Form::Cuboid { half_extents: DVec3::splat(half.into()) },
        };
        let position = Vec3::new(x, ground + 2.0 * half + clearance, z).as_dvec3();
        let rotation =
            Quat::from_scaled_axis([(); 3].map(|()| dice.between(0.0, 1.0)).into()).as_dquat();
        Body {
            rotation,
            angular_damping: 0.3,
            can_sleep: false,
            ..Body::new(form, position.into())
        }
    }
}
