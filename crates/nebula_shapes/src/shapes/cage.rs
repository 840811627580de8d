//! The contacts of a buried body.
//!
//! In place of the ground it meets a box that just fits it. If it has a way out, the box is a little
//! farther along that. So the solver does the lifting, and what is stacked on the body or jointed to it
//! comes along.

use super::body::Body;
use super::manifolds::Contacts;
use super::placement::Placement;
use crate::rescue::SAME_PLACE;
use nebula_voxel::DVec3;

/// The farthest that the box is from the body, in metres. At this overlap Rapier pushes with its top
/// speed, and more would bend the body's path.
const MAX_OFFSET: f64 = 0.2;

#[derive(Clone)]
pub(super) struct Cage {
    /// Where the body fits it.
    goal: Placement,
    last_position: DVec3,
}

impl Cage {
    /// Around a body that is to move by `push`.
    pub fn new(body: &Placement, push: DVec3) -> Self {
        let goal = body.translated(push.clamp_length_max(MAX_OFFSET));
        Self { goal, last_position: body.translation }
    }

    /// Notes where the body is now. Returns false if it has been put somewhere else.
    pub fn follow(&mut self, body: &Placement) -> bool {
        let moved = self.last_position.distance(body.translation);
        self.last_position = body.translation;
        moved < SAME_PLACE
    }

    /// Each side of the body's own box meets one wall, at its four corners.
    pub fn add_contacts(&self, body: &Body, contacts: &mut impl Contacts) {
        let own_box = body.own_box().core;
        for axis in DVec3::AXES.map(|axis| self.goal.rotation * axis) {
            for normal in [axis, -axis] {
                for corner in own_box.lowest_face(normal) {
                    let goal = self.goal.point(body.placement.local_point(corner));
                    contacts.add(0, normal, corner, (corner - goal).dot(normal));
                }
            }
        }
    }
}
