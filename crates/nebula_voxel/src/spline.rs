//! The smooth field between the centres of cells: the quadratic B-spline of their samples.
//!
//! It has no creases, and is exact for planes. Within a cell it depends on the 3 × 3 × 3 samples around that.

use crate::Density;
use glam::{IVec4, Mat4, Vec3, Vec4};

/// The field's value, in cells, and its gradient along the grid's axes, at an offset from 0 to 1 in a cell.
///
/// `row` gives the samples along X, by Y and then Z, each counted from the cell before. It gives four, of which the
/// last is not used. Only lanes are added, so every platform gets the same bits.
#[inline(always)]
pub(crate) fn evaluate(offset: Vec3, row: impl Fn(usize, usize) -> [Density; 4]) -> (f32, Vec3) {
    let [x, y, z] = [Weights::at(offset.x), Weights::at(offset.y), Weights::at(offset.z)];
    let below = z.blend([widen(row(0, 0)), widen(row(0, 1)), widen(row(0, 2))]);
    let own = z.blend([widen(row(1, 0)), widen(row(1, 1)), widen(row(1, 2))]);
    let above = z.blend([widen(row(2, 0)), widen(row(2, 1)), widen(row(2, 2))]);
    let (value, along_y) = y.blend([below.0, own.0, above.0]);
    let (along_z, _) = y.blend([below.1, own.1, above.1]);
    let lanes = Mat4::from_cols(value, along_y, along_z, Vec4::ZERO).transpose();
    let (blended, along_x) = x.blend([lanes.x_axis, lanes.y_axis, lanes.z_axis]);
    const CELLS_PER_STEP: f32 = 1.0 / Density::PER_CELL as f32;
    (blended.x * CELLS_PER_STEP, Vec3::new(along_x.x, blended.y, blended.z) * CELLS_PER_STEP)
}

#[inline(always)]
fn widen([a, b, c, d]: [Density; 4]) -> Vec4 {
    IVec4::new(a.0.into(), b.0.into(), c.0.into(), d.0.into()).as_vec4()
}

/// An offset in a cell along one axis.
#[derive(Clone, Copy)]
struct Weights {
    offset: Vec4,
    rest: Vec4,
    low: Vec4,
    high: Vec4,
}

impl Weights {
    #[inline(always)]
    fn at(offset: f32) -> Self {
        let (offset, rest) = (Vec4::splat(offset), Vec4::splat(1.0 - offset));
        Self { offset, rest, low: 0.5 * rest * rest, high: 0.5 * offset * offset }
    }

    /// The value and the slope. Going by differences keeps level ground exactly level.
    #[inline(always)]
    fn blend(&self, [before, own, after]: [Vec4; 3]) -> (Vec4, Vec4) {
        let (back, ahead) = (own - before, after - own);
        (own - back * self.low + ahead * self.high, back * self.rest + ahead * self.offset)
    }
}

/// Whether the field may be positive in a cell. `row` is as for [`evaluate`], with three samples or more.
///
/// The field is no greater than its Bézier control points, which are the means of the cell's sample and those on
/// one side of it along each axis, or on neither.
#[inline]
pub(crate) fn may_be_inside<'a>(row: impl Fn(usize, usize) -> &'a [Density]) -> bool {
    let controls = |[before, own, after]: [Vec4; 3]| [before + own, own + own, own + after];
    let load = |y, z| {
        let [before, own, after] = [0, 1, 2].map(|x| f32::from(row(y, z)[x].0));
        Vec4::new(before, own, after, own) + own
    };
    let layers = [0, 1, 2].map(|y| controls([load(y, 0), load(y, 1), load(y, 2)]));
    let points = [0, 1, 2].map(|z| controls(layers.map(|layer| layer[z])));
    points.as_flattened().iter().fold(Vec4::ZERO, |most, &point| most.max(point)).max_element()
        > 0.0
}
