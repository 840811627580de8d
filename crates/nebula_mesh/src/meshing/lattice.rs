//! Where the cells of a slab lie in the world.

use nebula_voxel::glam::{DMat3, Vec3};
use nebula_voxel::{CellBlock, DVec3, Grid, IVec3, Vertical, WorldPoint};

const POINTS: usize = CellBlock::SIDE as usize + 1;

/// Where the corners of a slab's cells are. On every grid, those above each other lie on one line.
pub(super) struct Lattice {
    /// By Z, then X: the lowest corner from the anchor, and the step to the next.
    columns: Vec<(DVec3, DVec3)>,
}

impl Lattice {
    pub fn new(grid: &Grid, min: IVec3, level: u8, anchor: WorldPoint) -> Self {
        let [xs, zs] = [min.x, min.z].map(|first| {
            std::array::from_fn::<_, POINTS, _>(|step| f64::from(first + ((step as i32) << level)))
        });
        let column = |Vertical { foot, rise, .. }| {
            (foot - anchor + rise * f64::from(min.y), rise * f64::from(1 << level))
        };
        Self { columns: grid.verticals(xs, zs).map(column).collect() }
    }

    #[inline]
    pub fn point(&self, [x, y, z]: [u8; 3]) -> DVec3 {
        let (foot, rise) = self.columns[usize::from(z) * POINTS + usize::from(x)];
        foot + rise * f64::from(y)
    }

    /// The edges of the cells at a corner, as the columns of a matrix.
    #[inline]
    pub fn edges(&self, [x, y, z]: [u8; 3]) -> DMat3 {
        let last = POINTS as u8 - 1;
        let (west, north) = (x.min(last - 1), z.min(last - 1));
        let along_x = self.point([west + 1, y, z]) - self.point([west, y, z]);
        let along_z = self.point([x, y, north + 1]) - self.point([x, y, north]);
        DMat3::from_cols(along_x, self.columns[usize::from(z) * POINTS + usize::from(x)].1, along_z)
    }
}

/// The unit normal in the world of a surface that has a gradient along these edges.
#[inline]
pub(super) fn normal_of(edges: &DMat3, gradient: Vec3) -> DVec3 {
    let DMat3 { x_axis, y_axis, z_axis } = *edges;
    let across = DMat3::from_cols(y_axis.cross(z_axis), z_axis.cross(x_axis), x_axis.cross(y_axis));
    (across * -gradient.as_dvec3()).try_normalize().unwrap_or_else(|| y_axis.normalize())
}
