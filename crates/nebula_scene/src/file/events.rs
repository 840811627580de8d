//! `[[edit]]`, `[[push]]`, `[[ray]]` and `[camera]`.

use super::Cause;
use super::place::{Ground, Place};
use super::values::{List, Number, Triple, exactly_one};
use crate::{Camera, Push, Ray, TimedEdit};
use nebula_voxel::{Brush, BrushTool, Edit, MaterialId};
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
    brush: Option<BrushTable>,
    material: Option<u16>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
struct BrushTable {
    tool: ToolName,
    center: Place,
    radius: Number,
    strength: Option<Number>,
    falloff: Option<Number>,
    normal: Option<Triple>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum ToolName {
    Add,
    Remove,
    Smooth,
    Flatten,
    Paint,
}

impl BrushTable {
    fn brush(&self, ground: &Ground, material: Option<MaterialId>) -> Result<Edit, Cause> {
        let center = ground.locate(self.center)?;
        let tool = match (self.tool, material, self.normal) {
            (ToolName::Flatten, None, normal) => BrushTool::Flatten {
                point: center,
                normal: normal.map_or(ground.grid().up(center), |normal| normal.0),
            },
            (_, _, Some(_)) if !matches!(self.tool, ToolName::Flatten) => {
                return Err("`normal` is only for flattening".into());
            }
            (ToolName::Add, Some(material), _) => BrushTool::Add(material),
            (ToolName::Paint, Some(material), _) => BrushTool::Paint(material),
            (ToolName::Remove, None, _) => BrushTool::Remove,
            (ToolName::Smooth, None, _) => BrushTool::Smooth,
            _ => {
                return Err(
                    "a brush takes a `material` to add or to paint, and otherwise none".into()
                );
            }
        };
        let usual = Brush::new(tool, center, self.radius.0);
        let strength = self.strength.map_or(usual.strength, |share| share.0);
        let falloff = self.falloff.map_or(usual.falloff, |share| share.0);
        Ok(Brush { strength, falloff, ..usual }.into())
    }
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
    pub fn material(&self) -> Option<MaterialId> {
        self.material.map(MaterialId)
    }

    pub fn edit(&self, ground: &Ground) -> Result<TimedEdit, Cause> {
        let brush = self.brush.map(|table| table.brush(ground, self.material())).transpose()?;
        let material = self
            .material()
            .or(brush.as_ref().map(|_| MaterialId::AIR))
            .ok_or("missing field `material`")?;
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
            "`box`, `sphere`, `capsule` and `brush`",
            [cuboid, sphere.transpose()?, capsule.transpose()?, brush],
        )?;
        edit.check_for(&ground.terrain().view())?;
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
