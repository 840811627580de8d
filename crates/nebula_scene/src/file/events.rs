//! `[[edit]]`, `[[push]]`, `[[ray]]` and `[camera]`.

use super::Cause;
use super::place::{Ground, Place};
use super::values::{List, Number, Triple, exactly_one};
use crate::{Camera, Push, Ray, TimedEdit};
use nebula_voxel::{Edit, MaterialId};
use serde::Deserialize;

/// Pixels on a side of a picture.
const MAX_PICTURE_SIDE: u32 = 8192;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct EditTable {
    #[serde(default)]
    step: usize,
    #[serde(rename = "box")]
    cuboid: Option<BoxTable>,
    sphere: Option<SphereTable>,
    capsule: Option<CapsuleTable>,
    material: u16,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
struct BoxTable {
    min: Triple,
    max: Triple,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
struct SphereTable {
    center: Place,
    radius: Number,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
struct CapsuleTable {
    from: Place,
    to: Place,
    radius: Number,
}

impl EditTable {
    pub fn edit(&self, ground: &Ground) -> Result<TimedEdit, Cause> {
        let material = MaterialId(self.material);
        let cuboid = self.cuboid.map(|shape| Edit::cuboid(shape.min.0, shape.max.0, material));
        let sphere = self.sphere.map(|shape| {
            ground.locate(shape.center).map(|center| Edit::sphere(center, shape.radius.0, material))
        });
        let capsule = self.capsule.map(|CapsuleTable { from, to, radius }| {
            Ok::<_, Cause>(Edit::capsule(
                ground.locate(from)?,
                ground.locate(to)?,
                radius.0,
                material,
            ))
        });
        let edit = exactly_one(
            "`box`, `sphere` and `capsule`",
            [cuboid, sphere.transpose()?, capsule.transpose()?],
        )?;
        edit.check(ground.grid())?;
        Ok(TimedEdit { step: self.step, edit })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PushTable {
    #[serde(default)]
    step: usize,
    body: usize,
    velocity: Option<Triple>,
    spin: Option<Triple>,
}

impl PushTable {
    pub fn push(&self, bodies: usize) -> Result<Push, Cause> {
        let Self { step, body, velocity, spin } = *self;
        if body >= bodies {
            return Err(
                format!("there is no body {body}: the scene has {bodies}, counted from 0").into()
            );
        }
        Ok(Push { step, body, velocity: velocity.map(|v| v.0), spin: spin.map(|v| v.0) })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RayTable {
    origin: Place,
    direction: Option<Triple>,
    max_distance: Option<f64>,
}

impl RayTable {
    pub fn ray(&self, ground: &Ground) -> Result<Ray, Cause> {
        let origin = ground.locate(self.origin)?;
        let direction = self.direction.map_or(-ground.grid().up(origin), |direction| direction.0);
        let direction = direction.try_normalize().ok_or("direction must not be zero")?;
        match self.max_distance.unwrap_or(f64::INFINITY) {
            max_distance @ 0.0.. => Ok(Ray { origin, direction, max_distance }),
            wrong => Err(format!("max_distance must be 0 or more, not {wrong}").into()),
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CameraTable {
    eye: Option<Place>,
    target: Option<Place>,
    field_of_view: Option<Number>,
    size: Option<List<u32, 2>>,
}

impl CameraTable {
    pub fn camera(&self, ground: &Ground) -> Result<Camera, Cause> {
        let usual = Camera::default();
        let camera = Camera {
            eye: self.eye.map(|place| ground.locate(place)).transpose()?,
            target: self.target.map(|place| ground.locate(place)).transpose()?,
            field_of_view: self.field_of_view.map_or(usual.field_of_view, |degrees| degrees.0),
            size: self.size.map_or(usual.size, |size| size.0),
        };
        if !(0.001..=170.0).contains(&camera.field_of_view) {
            return Err("field_of_view must be from 0.001 to 170 degrees".into());
        }
        if !camera.size.iter().all(|side| (1..=MAX_PICTURE_SIDE).contains(side)) {
            return Err(
                format!("each side of size must be from 1 to {MAX_PICTURE_SIDE} pixels").into()
            );
        }
        Ok(camera)
    }
}
