//! The light that comes back along one ray: sun, sky, shadow and haze, in linear RGB.

use super::BodyCaster;
use super::view::View;
use nebula_voxel::{DVec3, IVec3, RayHit, Snapshot, WorldPoint};

const SUNLIGHT: DVec3 = DVec3::new(1.15, 1.05, 0.9);
const SKYLIGHT: DVec3 = DVec3::new(0.36, 0.42, 0.54);
const HORIZON: DVec3 = DVec3::new(0.66, 0.76, 0.88);
const ZENITH: DVec3 = DVec3::new(0.2, 0.38, 0.75);
const BODY_COLORS: [[u8; 3]; 5] =
    [[232, 84, 52], [250, 190, 40], [52, 128, 226], [226, 92, 176], [40, 196, 188]];

pub(super) struct Shader<'a> {
    visible: &'a Snapshot,
    solid: &'a Snapshot,
    bodies: &'a BodyCaster<'a>,
    view: &'a View,
    /// A unit vector toward the sun.
    sun: DVec3,
    /// Haze hides everything beyond this.
    range: f64,
    /// How bright the sky is: 1 on the ground and 0 in space.
    air: f64,
}

impl<'a> Shader<'a> {
    pub fn new(
        visible: &'a Snapshot,
        solid: &'a Snapshot,
        bodies: &'a BodyCaster,
        view: &'a View,
    ) -> Self {
        let sun = (view.up * 0.75 - view.right * 0.62
            + (view.eye.0 - view.target.0).normalize_or_zero() * 0.4)
            .normalize();
        let range = (4.0 * view.distance).max(700.0 * visible.grid().voxel_size());
        let air = visible.grid().radius().map_or(1.0, |radius| {
            (1.0 - visible.grid().height(view.eye) / radius).clamp(0.0, 1.0).powi(4)
        });
        Self { visible, solid, bodies, view, sun, range, air }
    }

    pub fn light(&self, direction: DVec3) -> DVec3 {
        let eye = self.view.eye;
        let sky = HORIZON.lerp(ZENITH, direction.dot(self.view.up).max(0.0).sqrt()) * self.air;
        let ground = self.visible.cast_ray(eye, direction, self.range);
        let (distance, normal, color) = match (
            (self.bodies)(eye, direction, ground.map_or(self.range, |hit| hit.distance)),
            ground,
        ) {
            (Some(hit), _) => {
                (hit.distance, hit.normal, to_linear(BODY_COLORS[hit.body % BODY_COLORS.len()]))
            }
            (None, Some(hit)) => {
                // From afar a cell's own face would be noise.
                let normal =
                    if self.view.is_distant { self.solid.grid().up(hit.point) } else { hit.normal };
                (hit.distance, normal, self.ground_color(&hit, direction))
            }
            (None, None) => return sky,
        };
        let lifted = eye + direction * distance + normal * (1e-3 + distance * 1e-5);
        let skylight = SKYLIGHT * (0.75 + 0.25 * normal.dot(self.solid.grid().up(lifted)));
        let facing = normal.dot(self.sun);
        let sunlight = if facing > 0.0 && (self.view.is_distant || !self.is_shaded(lifted)) {
            SUNLIGHT * facing
        } else {
            DVec3::ZERO
        };
        (color * (skylight + sunlight)).lerp(sky, (distance / self.range).powi(3))
    }

    fn is_shaded(&self, point: WorldPoint) -> bool {
        self.solid.cast_ray(point, self.sun, self.range).is_some()
            || (self.bodies)(point, self.sun, self.range).is_some()
    }

    fn ground_color(&self, hit: &RayHit, direction: DVec3) -> DVec3 {
        let material = self.visible.materials().get(hit.material);
        let color = to_linear(material.color);
        if material.is_smooth() {
            return color;
        }
        if self.solid.materials().get(hit.material).solid {
            // A slight difference between neighbours shows the blocks on level ground.
            let speckle = hit.cell.0.wrapping_mul(IVec3::new(73_856_093, 19_349_663, 83_492_791));
            return color
                * (0.94 + 0.06 * f64::from((speckle.x ^ speckle.y ^ speckle.z) >> 8 & 7) / 7.0);
        }
        // What is under water shows through the first few cells.
        let clear = 10.0 * self.solid.grid().voxel_size();
        self.solid.cast_ray(hit.point, direction, clear).map_or(color, |bed| {
            to_linear(self.solid.materials().get(bed.material).color)
                .lerp(color, 0.5 + 0.5 * bed.distance / clear)
        })
    }
}

fn to_linear(srgb: [u8; 3]) -> DVec3 {
    DVec3::from(srgb.map(|byte| libm::pow(f64::from(byte) / 255.0, 2.2)))
}

pub(super) fn to_srgb(light: DVec3) -> [u8; 3] {
    light.to_array().map(|value| (libm::pow(value, 1.0 / 2.2) * 255.0).round() as u8)
}
