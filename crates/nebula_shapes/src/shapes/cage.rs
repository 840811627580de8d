//! The contacts of a buried body.
//!
//! In place of the ground it meets a box that just fits it. If it has a way out, the box is a little
//! farther along that. So the solver does the lifting, and what is jointed to the body comes along.

use super::body::Body;
use super::manifolds::Contacts;
use super::placement::Placement;
use crate::rescue::MAX_STEP;
use nebula_voxel::DVec3;

#[derive(Clone)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Cage {
    /// Where the body fits it.
    goal: Placement,
    /// How much farther than that the box reaches ahead, so that another body can push this one along.
    slack: DVec3,
    last_position: DVec3,
}

impl Cage {
    /// Around a body that is to move by `push`.
    pub fn new(body: &Placement, push: DVec3) -> Self {
        let slack = push.normalize_or_zero() * MAX_STEP;
        Self { goal: body.translated(push), slack, last_position: body.translation }
    }

    /// Notes where the body is now. Returns false if it has been put somewhere else.
    pub fn follow(&mut self, body: &Placement) -> bool {
        let moved = self.last_position.distance(body.translation);
        self.last_position = body.translation;
        moved < MAX_STEP
    }

    /// Each wall holds the body at four points, on two of its own axes.
    pub fn add_contacts(&self, body: &Body, contacts: &mut impl Contacts) {
        let bounds = body.own_bounds();
        // At a bar's radius of gyration, a push on one side of its middle does not move the other side. So
        // the solver settles at once, however thin the body.
        let arms = bounds.size() / 2.0 / 3f64.sqrt();
        for axis in 0..3 {
            let [u, v] = [1, 2].map(|turn| DVec3::AXES[(axis + turn) % 3] * arms);
            let points = [u, -u, v, -v].map(|arm| bounds.center() + arm);
            let forward = self.goal.rotation.col(axis);
            for normal in [forward, -forward] {
                let slack = (-self.slack.dot(normal)).max(0.0);
                for local in points {
                    let point = body.placement.point(local);
                    let gap = (point - self.goal.point(local)).dot(normal) + slack;
                    contacts.add(0, normal, point, gap);
                }
            }
        }
    }
}
