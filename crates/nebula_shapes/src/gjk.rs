//! The distance between two convex sets, by the Gilbert–Johnson–Keerthi algorithm.
//!
//! Parry's version works at the world's precision. This one is in f64 like the rest of the geometry,
//! so that a query far from the origin is as true in f32 worlds as in f64 ones.

use arrayvec::ArrayVec;
use nebula_voxel::DVec3;

/// Curved shapes converge slowest, and need about twenty.
const MAX_ROUNDS: usize = 64;

/// The search ends when the distance is known to this, in metres.
const PRECISION: f64 = 1e-9;

/// A point of one set, and its offset from a point of the other.
#[derive(Clone, Copy)]
pub(crate) struct Vertex {
    pub point: DVec3,
    pub offset: DVec3,
}

/// The pair of points with the shortest offset, or `None` if the sets are within `touch`.
///
/// `lowest` gives the pair with the least value of `direction · offset`.
pub(crate) fn closest(
    lowest: impl Fn(DVec3) -> Vertex,
    guess: DVec3,
    touch: f64,
) -> Option<Vertex> {
    let mut best = lowest(guess);
    let mut simplex = ArrayVec::<Vertex, 3>::from_iter([best]);
    for _ in 0..MAX_ROUNDS {
        let (direction, distance) = best.offset.normalize_and_length();
        if distance <= touch {
            return None;
        }
        let new = lowest(direction);
        if distance - new.offset.dot(direction) <= PRECISION {
            break;
        }
        if let [a, b, c] = simplex[..]
            && surround_origin([a, b, c, new].map(|vertex| vertex.offset))
        {
            return None;
        }
        // The nearest point is on a corner, an edge or a triangle that has the new vertex.
        let mut kept = None;
        let mut consider = |found: Option<Vertex>, corners: &[Vertex]| {
            if let Some(found) =
                found.filter(|found| found.offset.length_squared() < best.offset.length_squared())
            {
                (best, kept) = (found, Some(corners.iter().copied().collect()));
            }
        };
        consider(Some(new), &[new]);
        for (index, &a) in simplex.iter().enumerate() {
            consider(on_edge(new, a), &[new, a]);
            simplex[..index].iter().for_each(|&b| consider(on_triangle(new, a, b), &[new, a, b]));
        }
        let Some(kept) = kept else { break };
        simplex = kept;
    }
    Some(best)
}

/// The nearest point of the line through two vertices, if it lies between them.
fn on_edge(a: Vertex, b: Vertex) -> Option<Vertex> {
    let along = b.offset - a.offset;
    let share = -a.offset.dot(along) / along.length_squared();
    let found =
        Vertex { point: a.point + (b.point - a.point) * share, offset: a.offset + along * share };
    (share > 0.0 && share < 1.0).then_some(found)
}

/// The nearest point of the plane through three vertices, if it lies among them.
fn on_triangle(a: Vertex, b: Vertex, c: Vertex) -> Option<Vertex> {
    let (ab, ac) = (b.offset - a.offset, c.offset - a.offset);
    let normal = ab.cross(ac);
    let scaled = normal / normal.length_squared();
    let (to_b, to_c) = (ac.cross(a.offset).dot(scaled), a.offset.cross(ab).dot(scaled));
    let point = a.point + (b.point - a.point) * to_b + (c.point - a.point) * to_c;
    (to_b > 0.0 && to_c > 0.0 && to_b + to_c < 1.0)
        .then(|| Vertex { point, offset: scaled * a.offset.dot(normal) })
}

fn surround_origin([a, b, c, d]: [DVec3; 4]) -> bool {
    let volume = |x: DVec3, y: DVec3, z: DVec3| x.dot(y.cross(z));
    let parts = [volume(b, c, d), -volume(a, c, d), volume(a, b, d), -volume(a, b, c)];
    // Four points in a plane give volumes that are only rounding, of any sign.
    let noise = 1e-14 * [a, b, c, d].into_iter().map(DVec3::length).fold(0.0, f64::max).powi(3);
    parts.iter().all(|&part| part > noise) || parts.iter().all(|&part| part < -noise)
}
