//! Reads the shape-matching targets of a soft body, which Rapier has no getter for.
//!
//! They are taken from the cluster's `Debug` text, which prints floats exactly.

use super::rapier::dynamics::SoftBodyCluster;
use super::rapier::prelude::*;
use std::fmt::Write;

/// The target of the last step, and that of the next.
pub(in super::super) fn shape_matching_targets(cluster: &SoftBodyCluster) -> [Option<Pose>; 2] {
    let mut text = UpTo { text: String::new(), end: "last_gather" };
    // The error is the writer's, which stops before the cluster's meshes.
    _ = write!(text, "{cluster:?}");
    [" prev_shape_matching_target: Some(", " shape_matching_target: Some("].map(|field| {
        let (_, pose) = text.text.split_once(field)?;
        let (rotation, rest) = numbers(pose)?;
        let (translation, _) = numbers(rest)?;
        Some(Pose::from_parts(Vector::from_array(translation), Rotation::from_array(rotation)))
    })
}

/// The numbers within the first brackets of `text`, and what follows them.
fn numbers<const N: usize>(text: &str) -> Option<([Real; N], &str)> {
    let (list, rest) = text.split_once('(')?.1.split_once(')')?;
    let numbers: Vec<Real> = list.split(", ").map(str::parse).collect::<Result<_, _>>().ok()?;
    Some((numbers.try_into().ok()?, rest))
}

/// Takes text until it is given the name of one field.
struct UpTo {
    text: String,
    end: &'static str,
}

impl Write for UpTo {
    fn write_str(&mut self, part: &str) -> std::fmt::Result {
        self.text.push_str(part);
        if part == self.end { Err(std::fmt::Error) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_debug_text_has_both_targets_exactly() {
        let mut world = PhysicsWorld::new();
        let builder = SoftBodyBuilder::cuboid(Vector::ZERO, Vector::splat(0.5), 2, 2, 2);
        let soft = world.insert_soft_body(builder.shape_matching(true));
        let targets = [0.1, 0.7].map(|x| Some(Pose::new(Vector::X * x, Vector::Y * x)));
        let set = |world: &mut PhysicsWorld, target| {
            world.soft_bodies[soft].cluster_mut(0).unwrap().set_shape_matching_target(target);
        };
        set(&mut world, targets[0]);
        world.step();
        set(&mut world, targets[1]);
        assert_eq!(shape_matching_targets(world.soft_bodies[soft].cluster(0).unwrap()), targets);
    }
}
