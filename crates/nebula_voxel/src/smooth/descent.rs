//! The points of a convex solid that are deeper in smooth ground than all around them.

use super::crossings::{Cluster, Crossings};
use super::touch::Foot;
use super::{FieldPatch, Probe};
use crate::WorldBox;
use crate::convex::Solid;
use glam::DVec3;

/// Every point of the surface is within this many cells of one of a patch's crossings: where it is flat, and where the
/// spline rounds off a crease.
const CROSSING_REACH: [f64; 2] = [1.0, 1.8];

/// From a seed to its minimum, the gap shrinks by up to this many cells, or more where the ground bends sharply.
const LEAST_DIP: f64 = 0.6;

/// The cosine of the angle, 20°, by which the normals on one slope may differ.
const SAME_SLOPE: f64 = 0.94;

/// A descent that comes this many voxels from an earlier one's end would end there too.
const SAME_MINIMUM: f64 = 0.5;

/// A descent ends when a step would gain less than this, in metres.
const LEAST_GAIN: f64 = 1e-5;

const MAX_STEPS: usize = 16;

/// A point of a solid, and the field there.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub point: DVec3,
    pub probe: Probe,
}

/// Finds those in `within` that may be within `reach` of the ground. The cost follows the surface in that box.
pub(super) fn minima(
    patch: &FieldPatch,
    solid: &impl Solid,
    within: &WorldBox,
    reach: f64,
) -> Vec<Foot> {
    let cell_size = patch.cell_size();
    let [flat, creased] = CROSSING_REACH;
    let margin = reach + (flat + 2.0 * patch.curvature() * cell_size).min(creased) * cell_size;
    let around = within.grown(margin);
    let Crossings { points, clusters } = patch.crossings();
    let mut seeds = Vec::new();
    for cluster in clusters {
        if around.grown(cluster.radius).contains(&WorldBox::new(cluster.center, cluster.center)) {
            seeds.extend(seed(patch, solid, cluster, &points[cluster.points.clone()], margin));
        }
    }
    seeds.retain(|seed| {
        seed.probe.gap <= reach + LEAST_DIP.max(patch.curvature() * cell_size) * cell_size
    });
    seeds.sort_by(|a, b| b.probe.value.total_cmp(&a.probe.value));

    // A point that is close to a deeper one, and on the same slope, leads to the same minimum.
    let basin = (patch.bump_spacing() * cell_size).powi(2);
    let is_deepest = |&(index, seed): &(usize, &Spot)| {
        !seeds[..index].iter().rev().any(|deeper| {
            deeper.point.distance_squared(seed.point) <= basin
                && deeper.probe.normal.dot(seed.probe.normal) > SAME_SLOPE
        })
    };
    let spots = seeds.iter().enumerate().filter(is_deepest).map(|(_, &seed)| seed);
    // A solid that is buried may be far from every crossing.
    let middle = solid.closest_point(within.center());
    let buried = patch
        .probe(middle)
        .filter(|probe| probe.value > 0.0)
        .map(|probe| Spot { point: middle, probe });

    let mut found = Vec::<Foot>::new();
    let near = (SAME_MINIMUM * patch.voxel_size()).powi(2);
    for spot in spots.chain(buried) {
        let is_known = |point: DVec3| {
            found
                .iter()
                .any(|foot| foot.to_touch(solid.radius()).point.distance_squared(point) < near)
        };
        let minimum = descend(patch, solid, spot, is_known);
        found.extend(minimum.map(|spot| spot.to_foot(solid)));
    }
    found
}

/// The solid's point that is nearest to a cluster's most prominent crossing, unless they are over `margin` apart.
#[inline(always)]
fn seed(
    patch: &FieldPatch,
    solid: &impl Solid,
    cluster: &Cluster,
    crossings: &[DVec3],
    margin: f64,
) -> Option<Spot> {
    let mut point = solid.closest_point(cluster.center);
    let toward = point - cluster.center;
    if toward.length_squared() > (margin + cluster.radius).powi(2) {
        return None;
    }
    if cluster.radius > 0.0 && toward != DVec3::ZERO {
        // All of the solid lies beyond the plane through that point.
        let clearance = |crossing: DVec3| (point - crossing).dot(toward);
        let nearer = |best: DVec3, &next: &DVec3| {
            if clearance(next) < clearance(best) { next } else { best }
        };
        let prominent = crossings.iter().fold(cluster.center, nearer);
        if clearance(prominent) > margin * toward.length() {
            return None;
        }
        point = solid.closest_point(prominent);
    }
    Some(Spot { point, probe: patch.probe(point)? })
}

/// Projected gradient descent over a solid, with the step lengths of Barzilai and Borwein. `None` if it comes to a
/// point that `is_known`.
#[inline]
pub(super) fn descend(
    patch: &FieldPatch,
    solid: &impl Solid,
    mut spot: Spot,
    is_known: impl Fn(DVec3) -> bool,
) -> Option<Spot> {
    let longest_stride = 256.0 * patch.voxel_size();
    let mut stride = 4.0 * patch.voxel_size();
    for _ in 0..MAX_STEPS {
        if is_known(spot.point) {
            return None;
        }
        let point = solid.closest_point(spot.point - spot.probe.normal * stride);
        let step = point - spot.point;
        if -step.dot(spot.probe.normal) < LEAST_GAIN {
            break;
        }
        let Some(probe) = patch.probe(point) else {
            stride /= 4.0;
            continue;
        };
        let turn = step.dot(probe.normal - spot.probe.normal);
        let ideal = if turn > 0.0 { step.length_squared() / turn } else { f64::INFINITY };
        if probe.value > spot.probe.value {
            spot = Spot { point, probe };
            stride = ideal.min(8.0 * stride).min(longest_stride);
        } else {
            stride = ideal.min(stride / 2.0);
        }
    }
    Some(spot)
}

impl Spot {
    /// A rounded solid is pushed through its core, or the push would roll it.
    #[inline]
    pub fn to_foot(self, solid: &impl Solid) -> Foot {
        let Self { point, mut probe } = self;
        let core = if solid.radius() > 0.0 { solid.closest_core_point(point) } else { point };
        probe.gap += (core - point).dot(probe.normal) - solid.radius();
        Foot { core, probe }
    }
}
