//! The camera, the sun and the air, as the shader takes them.

use crate::camera::{Camera, FIELD_OF_VIEW, sea_level};
use bytemuck::{Pod, Zeroable};
use nebula_terrain::{DVec3, MaterialId, Terrain};

/// A flat world lies under the air of a planet this large, in metres.
const FLAT_RADIUS: f64 = 2e7;

/// How much red, green and blue light Earth's air scatters on the way straight down.
const EARTH_AIR: DVec3 = DVec3::new(0.052, 0.112, 0.26);

/// As `View` in air.wgsl, which tells what each field is.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct View {
    right: [f32; 4],
    above: [f32; 4],
    forward: [f32; 4],
    up: [f32; 4],
    sun: [f32; 4],
    air: [f32; 4],
    murk: [f32; 4],
}

impl View {
    pub fn new(camera: &Camera, terrain: &Terrain, [width, height]: [u32; 2]) -> Self {
        let (grid, materials, rotation, slope) =
            (terrain.grid(), terrain.materials(), camera.rotation(), (FIELD_OF_VIEW / 2.0).tan());
        let pack = |vector: DVec3, number: f64| vector.extend(number).as_vec4().to_array();
        let color = |id| DVec3::from(materials.get(id).linear_color().map(f64::from));
        let (radius, up) = (grid.radius().unwrap_or(FLAT_RADIUS), grid.up(camera.eye));
        // A planet with no sea gets thin air, dusty with its own rock.
        let is_dry = grid.is_planet() && sea_level(terrain).is_none();
        let air = if is_dry {
            color(MaterialId::ROCK).normalize_or_zero() * 0.07 + 0.02
        } else {
            EARTH_AIR
        };
        // The sun keeps to the south-west of the eye, so that it is day wherever that goes.
        let west = DVec3::Y
            .cross(up)
            .try_normalize()
            .map_or(DVec3::NEG_X, |east| -east * (1.0 - up.y * up.y).sqrt());
        let lift = 0.55 + 0.5 * (grid.height(camera.eye) / radius).clamp(0.0, 1.0);
        let sun =
            (up * lift + west * 0.7 + DVec3::new(0.0, -0.3, 0.35).reject_from(up)).normalize();
        let around = terrain.material_at(camera.eye);
        let is_submerged = around != MaterialId::AIR && !materials.get(around).solid;
        Self {
            right: pack(rotation * DVec3::X, slope * f64::from(width) / f64::from(height)),
            above: pack(rotation * DVec3::Y, slope),
            forward: pack(camera.forward(), 0.05 * grid.voxel_size().min(1.0)),
            up: pack(up, grid.height(camera.eye)),
            sun: pack(sun, radius),
            air: pack(air, (radius / 800.0).clamp((radius / 16.0).min(600.0), 8000.0)),
            murk: pack(color(around), is_submerged.into()),
        }
    }
}
