//! `[[body]]` and `[[scatter]]`.

use super::Cause;
use super::models::{ModelTable, Models};
use super::place::{Ground, Place};
use super::values::{Amount, List, Number, Triple, exactly_one, rotation};
use crate::{Body, Form};
use nebula_voxel::glam::DQuat;
use nebula_voxel::{DVec3, Grid, WorldPoint};
use serde::Deserialize;

/// The least half extent or radius, in metres. Smaller bodies have no usable inertia in f32.
const LEAST_SIZE: f64 = 1e-4;

/// The farthest that a body may reach from its middle, in cells.
const MAX_REACH: f64 = 1024.0;

/// Bodies in one `[[scatter]]`.
const MAX_COUNT: usize = 1_000_000;

/// Random places that are tried for a scattered body whose own place has no ground.
const MAX_RETRIES: usize = 500;

fn check(form: &Form, grid: &Grid) -> Result<(), Cause> {
    let least = match *form {
        Form::Cuboid { half_extents } => half_extents.min_element(),
        Form::Model(ref model) => model.half_extents.min_element(),
        Form::Capsule { half_height: 0.0, radius } | Form::Ball { radius } => radius,
        Form::Capsule { half_height, radius }
        | Form::Cylinder { half_height, radius }
        | Form::Cone { half_height, radius } => half_height.min(radius),
    };
    if least < LEAST_SIZE {
        return Err(format!(
            "a body's sizes must be positive, at least {LEAST_SIZE} m, not {least}"
        )
        .into());
    }
    if form.reach() > MAX_REACH * grid.voxel_size() {
        return Err(format!("a body may reach at most {MAX_REACH} voxels from its middle").into());
    }
    Ok(())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct BodyTable {
    cuboid: Option<Triple>,
    ball: Option<Number>,
    capsule: Option<List<Number, 2>>,
    cylinder: Option<List<Number, 2>>,
    cone: Option<List<Number, 2>>,
    model: Option<ModelTable>,
    position: Place,
    above_ground: Option<Number>,
    rotation: Option<Triple>,
    velocity: Option<Triple>,
    spin: Option<Triple>,
    friction: Option<Amount>,
    restitution: Option<Amount>,
    angular_damping: Option<Amount>,
    can_sleep: Option<bool>,
    lock_rotations: Option<bool>,
}

impl BodyTable {
    fn form(&self, models: &mut Models) -> Result<Form, Cause> {
        let axial = |sizes: Option<List<Number, 2>>| sizes.map(|List([a, b])| (a.0, b.0));
        let forms = [
            self.cuboid.map(|half| Form::Cuboid { half_extents: half.0 }),
            self.ball.map(|radius| Form::Ball { radius: radius.0 }),
            axial(self.capsule).map(|(half_height, radius)| Form::Capsule { half_height, radius }),
            axial(self.cylinder)
                .map(|(half_height, radius)| Form::Cylinder { half_height, radius }),
            axial(self.cone).map(|(half_height, radius)| Form::Cone { half_height, radius }),
            self.model.as_ref().map(|table| models.get(table)).transpose()?.map(Form::Model),
        ];
        exactly_one("`cuboid`, `ball`, `capsule`, `cylinder`, `cone` and `model`", forms)
    }

    pub fn body(&self, ground: &Ground, models: &mut Models) -> Result<Body, Cause> {
        let form = self.form(models)?;
        check(&form, ground.grid())?;
        let upright = if let Place::OnPlanet(_) = self.position {
            ground.grid().up_frame(ground.locate(self.position)?)
        } else {
            DQuat::IDENTITY
        };
        let rotation = upright * rotation(self.rotation.unwrap_or_default().0);
        let position = ground.place(self.position, self.above_ground, &form, rotation)?;
        let usual = Body::new(form, position);
        Ok(Body {
            rotation,
            velocity: self.velocity.unwrap_or_default().0,
            spin: self.spin.unwrap_or_default().0,
            friction: self.friction.map_or(usual.friction, |value| value.0),
            restitution: self.restitution.map_or(usual.restitution, |value| value.0),
            angular_damping: self.angular_damping.map_or(usual.angular_damping, |value| value.0),
            can_sleep: self.can_sleep.unwrap_or(usual.can_sleep),
            lock_rotations: self.lock_rotations.unwrap_or(usual.lock_rotations),
            ..usual
        })
    }
}

/// Many bodies of mixed shapes, spread evenly over a disc of ground.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ScatterTable {
    count: usize,
    center: Option<Place>,
    radius: Amount,
    size: Option<Number>,
    above_ground: Option<Amount>,
    angular_damping: Option<Amount>,
    #[serde(default)]
    seed: u64,
}

impl ScatterTable {
    pub fn bodies(&self, ground: &Ground) -> Result<Vec<Body>, Cause> {
        if self.count > MAX_COUNT {
            return Err(format!("count must be at most {MAX_COUNT}").into());
        }
        let (mut rng, grid) = (fastrand::Rng::with_seed(self.seed), ground.grid());
        let center = self.center.map_or(Ok(WorldPoint::default()), |place| ground.locate(place))?;
        let frame = grid.up_frame(center);
        let mut body = |index: usize| {
            let half = self.size.map_or(1.0, |size| size.0) * (0.35 + 0.3 * rng.f64());
            let form = match index % 4 {
                0 | 1 => Form::Cuboid { half_extents: DVec3::splat(half) },
                2 => Form::Ball { radius: half },
                _ => Form::Capsule { half_height: 0.6 * half, radius: 0.6 * half },
            };
            check(&form, grid)?;
            let place = |turns: f64, share: f64| {
                let (sin, cos) = libm::sincos(turns * std::f64::consts::TAU);
                let Some(planet) = grid.radius() else {
                    return center
                        + frame * DVec3::new(cos, 0.0, sin) * self.radius.0 * share.sqrt();
                };
                // The radius runs along the ground, and at most to the far side of the planet.
                let chord = 2.0
                    * libm::sin((self.radius.0 / planet / 2.0).min(std::f64::consts::FRAC_PI_2))
                    * share.sqrt();
                let (drop, out) = (chord * chord / 2.0, chord * (1.0 - chord * chord / 4.0).sqrt());
                WorldPoint(frame * DVec3::new(cos * out, 1.0 - drop, sin * out) * planet)
            };
            // A sunflower's spiral keeps the bodies apart. Where it has no ground, any place will do.
            let spiral = place(
                index as f64 * (3.0 - 5f64.sqrt()) / 2.0,
                (index as f64 + 0.5) / self.count as f64,
            );
            let mut places =
                [spiral].into_iter().chain((0..MAX_RETRIES).map(|_| place(rng.f64(), rng.f64())));
            let place = places.find(|&place| ground.is_at(place));
            let place = place.ok_or("there is next to no ground within its radius")?;
            let rotation = rotation(DVec3::new(rng.f64(), rng.f64(), rng.f64()) * 2.0);
            let height = self.above_ground.map_or(1.0, |height| height.0);
            let position = ground.above(place, &form, rotation, height)?;
            let angular_damping = self.angular_damping.map_or(2.0, |damping| damping.0);
            Ok(Body { rotation, angular_damping, ..Body::new(form, position) })
        };
        (0..self.count).map(&mut body).collect()
    }
}
