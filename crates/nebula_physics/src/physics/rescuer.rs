//! Leads the bodies that `hybrid`'s contacts have found buried to the air.

use super::buried::{displace, solid_parts};
use super::context::UpdateContext;
use super::rapier::prelude::*;
use super::refresh::refresh;
use super::settling;
use super::shapes::convert::{narrow, wide};
use nebula_voxel::{DVec3, WorldPoint};

/// A body this near its goal, in metres, has arrived. The rest is the give of a resting contact.
const ARRIVED: f64 = 4e-4;

/// A body that has come no nearer for this many steps, as under a heavy load, is left to its contacts again.
const PATIENCE: u8 = 10;

/// One that has moved farther than this since the last update, in metres, was put somewhere else.
const MAX_TRAVEL: f64 = 0.3;

/// The most that a step of lifting changes any part of a body's quaternion.
const MAX_TURN: Real = 0.05;

/// In metres a second. Rapier's contacts push no faster.
const TOP_SPEED: f64 = 3.0;

/// What a lift gains in a step, in metres a second. A jolt would knock its load askew.
const SPEED_UP: f64 = 0.5;

/// How fast a lift slows down at its end, in metres a second squared. It is under Earth's gravity, so a load stays on.
const BRAKING: f64 = 8.0;

/// A body that gains this much in a step, in metres a second, is being pushed.
const PUSHED: f64 = 0.02;

/// How many seconds the cage is ahead of the body. With that overlap, Rapier's contacts keep up the same
/// speed against any load, and for a link of a multibody, whose velocity cannot be set.
const CAGE_LEAD: f64 = 0.055;

#[derive(Debug, Default)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Rescuer {
    /// In order of body.
    lifts: Vec<Lift>,
    /// Steps since bodies that have just stopped were checked.
    since_check: u8,
}

/// A body on its way out.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
struct Lift {
    body: RigidBodyHandle,
    /// Where it is free, with this rotation.
    goal: WorldPoint,
    rotation: Rotation,
    /// A unit vector along its way.
    direction: DVec3,
    last_position: WorldPoint,
    /// What it was given for the last step, in metres a second.
    speed: f64,
    /// The greater speed that it had after that step, if something is pushing it on. Otherwise 0.
    pushed_speed: f64,
    /// Steps since it last came nearer.
    stalled: u8,
}

impl Rescuer {
    /// `touched` are the colliders that edits have come near.
    pub fn update(&mut self, context: &mut UpdateContext, touched: &[ColliderHandle]) {
        self.since_check = (self.since_check + 1) % settling::PERIOD;
        if self.since_check == 0 {
            settling::renew_stale_contacts(context);
        }
        let buried = reported_bodies(context);
        if buried.is_empty() && self.lifts.is_empty() {
            return;
        }
        let mut caged = Vec::from_iter(self.lifts.iter().map(|lift| lift.body));
        self.lifts.retain_mut(|lift| lift.goes_on(context, touched));
        for body in buried {
            let place = self
                .lifts
                .binary_search_by_key(&body.into_raw_parts(), |lift| lift.body.into_raw_parts());
            if let Err(index) = place
                && let Some(lift) = Lift::plan(context, body)
            {
                self.lifts.insert(index, lift);
                caged.push(body);
            }
        }
        self.publish(context);
        // Rapier would go on with the last step's contacts, which hold a body where it was going then.
        for body in caged {
            let colliders = context.sets.bodies.get(body).map(RigidBody::colliders);
            for collider in colliders.unwrap_or_default().to_vec() {
                refresh(context.sets, collider);
            }
        }
    }

    /// Sets each body going, and tells contacts where its cage is.
    fn publish(&mut self, UpdateContext { sets, shape, frame, settings, .. }: &mut UpdateContext) {
        let mut plans = Vec::new();
        for lift in &mut self.lifts {
            let (velocity, push) = lift.advance();
            let body = &mut sets.bodies[lift.body];
            // What rests on it is carried by a true velocity. A push by contacts alone would drive it through.
            body.set_linvel(frame.pose.rotation * narrow(velocity), true);
            body.set_angvel(Vector::ZERO, true);
            body.set_rotation(lift.rotation, true);
            let parts = solid_parts(frame, settings, body, sets.colliders);
            plans.extend(parts.map(|(pose, part)| (shape.key_of(part, &pose), push)));
        }
        shape.rescues().set_plans(plans);
    }
}

impl Lift {
    /// `None` if the body is trapped, or is soft and has been moved at once.
    fn plan(context: &mut UpdateContext, handle: RigidBodyHandle) -> Option<Self> {
        let UpdateContext { sets, shape, frame, settings, .. } = context;
        let body = &sets.bodies[handle];
        let push = shape.push_out(solid_parts(frame, settings, body, sets.colliders));
        if body.is_soft_frame() {
            displace(sets, handle, push.map(|push| frame.pose.rotation * push));
            return None;
        }
        let position = frame.world_point(body.translation());
        let push = wide(push?);
        Some(Self {
            body: handle,
            goal: position + push,
            direction: push.normalize_or_zero(),
            pushed_speed: 0.0,
            rotation: *body.rotation(),
            last_position: position,
            speed: 0.0,
            stalled: 0,
        })
    }

    /// The body's velocity for the next step, and the offset of its cage.
    fn advance(&mut self) -> (DVec3, DVec3) {
        let (direction, distance) = (self.goal - self.last_position).normalize_and_length();
        let stoppable = (2.0 * BRAKING * distance).sqrt();
        self.speed = (self.speed + SPEED_UP).min(stoppable).min(TOP_SPEED);
        let velocity = direction * self.speed.max(self.pushed_speed);
        (velocity, direction * distance.min(self.speed * CAGE_LEAD))
    }

    /// Notes where the body is now. Returns false if it has arrived, or its way no longer holds.
    fn goes_on(&mut self, context: &mut UpdateContext, touched: &[ColliderHandle]) -> bool {
        let Some(body) = context.sets.bodies.get_mut(self.body) else { return false };
        let position = context.frame.world_point(body.translation());
        let is_undisturbed = body.is_dynamic()
            && (position - self.last_position).length() < MAX_TRAVEL
            && body.rotation().abs_diff_eq(self.rotation, MAX_TURN);
        if !is_undisturbed {
            return false;
        }
        // The next body of a buried stack has farther to go, and must not run into this one.
        let speed = context.frame.world_vector(body.linvel()).dot(self.direction);
        let is_pushed = speed > self.speed + PUSHED;
        self.pushed_speed = if is_pushed { speed } else { 0.0 };
        if !is_pushed {
            body.set_linvel(Vector::ZERO, false);
        }
        let [before, now] =
            [self.last_position, position].map(|place| (self.goal - place).dot(self.direction));
        self.stalled = if now < before - ARRIVED / 10.0 { 0 } else { self.stalled + 1 };
        self.last_position = position;
        let is_edited = body.colliders().iter().any(|collider| touched.contains(collider));
        !is_edited && now > ARRIVED && self.stalled < PATIENCE
    }
}

/// The awake bodies that contacts have found buried since the last call, in order.
fn reported_bodies(
    UpdateContext { sets, shape, frame, .. }: &UpdateContext,
) -> Vec<RigidBodyHandle> {
    let mut bodies = Vec::new();
    for (key, bounds) in shape.rescues().take_reports() {
        let queries = sets.queries();
        let near = queries.intersect_aabb_conservative(frame.local_box(&bounds));
        let keyed = near.map(|(_, collider)| {
            let pose = frame.pose.inv_mul(collider.position());
            (shape.key_of(collider.shape(), &pose), collider.parent())
        });
        bodies.extend(keyed.filter(|(now, _)| key.matches(now)).filter_map(|(_, body)| body));
    }
    bodies.retain(|&body| sets.bodies[body].is_dynamic() && !sets.bodies[body].is_sleeping());
    bodies.sort_unstable_by_key(|body| body.into_raw_parts());
    bodies.dedup();
    bodies
}
