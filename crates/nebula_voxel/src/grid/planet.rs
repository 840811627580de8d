//! The cube-sphere grid.
//!
//! The six faces lie side by side along X, far apart, each around its own middle. On a face, X runs
//! along +u, Y is up, and Z runs along −v, which keeps the axes right-handed.

use super::cells_between;
use crate::convex::{Convex, SlantedBlock};
use crate::error::{Error, require_positive};
use crate::{Cell, Face, RegionBounds, WorldBox};
use glam::{DMat3, DVec2, DVec3, IVec3};
use nebula_cubesphere::{CubeFace, Side, Square, from_slope, to_slope};

/// The middles of the faces are 2^this cells apart.
const SPACING: u8 = 26;

/// The farthest that the layers reach up and down, in metres.
const MAX_RELIEF: f64 = 32_000.0;

/// How many cells of the core are part of the grid, to give it a surface like any other.
const CORE_SKIN: i32 = 16;

/// The sides of a square, as the walls of a cell.
const WALLS: [Face; 4] = [Face::NegX, Face::PosX, Face::PosZ, Face::NegZ];

#[derive(Clone, Debug, PartialEq)]
pub(super) struct PlanetGrid {
    pub radius: f64,
    pub thickness: f64,
    /// The cells of a face whose middle is at X = 0, with the skin of the core.
    cells: RegionBounds,
    /// For each face, the directions of X, Y and Z at its middle.
    axes: [DMat3; 6],
}

/// A face is 2^this cells across.
pub(super) fn face_level(radius: f64, voxel_size: f64) -> f64 {
    libm::log2(std::f64::consts::FRAC_PI_2 * radius / voxel_size).round()
}

impl PlanetGrid {
    pub fn new(radius: f64, thickness: f64) -> Result<Self, Error> {
        require_positive("a planet's radius", radius)?;
        let level = face_level(radius, thickness);
        if !(5.0..=25.0).contains(&level) {
            return Err(Error::PlanetSize { radius, voxel_size: thickness, level: level as i32 });
        }
        let half = 1 << (level as u8 - 1);
        // The small excess keeps a ratio such as 128 / 0.1 from rounding down a whole layer.
        let layers = ((radius / 2.0).min(MAX_RELIEF) / thickness + 1e-6) as i32;
        let cells = RegionBounds::new(
            [-half, -layers - CORE_SKIN.min(layers / 2), -half],
            [half, layers, half],
        );
        let axes = CubeFace::ALL
            .map(CubeFace::basis)
            .map(|uvn| DMat3::from_cols(uvn.x_axis, uvn.z_axis, -uvn.y_axis));
        Ok(Self { radius, thickness, cells, axes })
    }

    /// The face that an X coordinate is on or beside.
    #[inline]
    pub fn face_at(x: i32) -> CubeFace {
        CubeFace::ALL[((x >> (SPACING - 1)) + 5).clamp(0, 11) as usize / 2]
    }

    /// The X coordinate of the middle of a face.
    #[inline]
    pub fn middle(face: CubeFace) -> i32 {
        (face as i32 - 2) << SPACING
    }

    /// The directions of X, Y and Z at the middle of a face.
    #[inline]
    pub fn axes(&self, face: CubeFace) -> &DMat3 {
        &self.axes[face as usize]
    }

    #[inline]
    pub fn half(&self) -> f64 {
        f64::from(self.cells.max.0.x)
    }

    /// The slope of the wall at a coordinate along X or Z.
    #[inline]
    pub fn slope(&self, face: CubeFace, axis: usize, coordinate: f64) -> f64 {
        let middle = if axis == 0 { Self::middle(face) } else { 0 };
        to_slope((coordinate - f64::from(middle)) / self.half())
    }

    /// The face of a point of the grid, and the slopes of its two walls.
    #[inline]
    fn slopes(&self, point: DVec3) -> (CubeFace, DVec2) {
        let face = Self::face_at(point.x as i32);
        (face, DVec2::new(self.slope(face, 0, point.x), self.slope(face, 2, point.z)))
    }

    #[inline]
    pub fn radius_at(&self, layer: f64) -> f64 {
        self.radius + layer * self.thickness
    }

    /// The point of the grid with these slopes, at a distance from the centre.
    #[inline]
    fn grid_point(&self, face: CubeFace, slopes: DVec2, distance: f64) -> DVec3 {
        let x = f64::from(Self::middle(face)) + from_slope(slopes.x) * self.half();
        DVec3::new(x, (distance - self.radius) / self.thickness, from_slope(slopes.y) * self.half())
    }

    #[inline]
    pub fn to_world(&self, point: DVec3) -> DVec3 {
        let (face, slopes) = self.slopes(point);
        self.direction(face, slopes) * self.radius_at(point.y)
    }

    #[inline]
    pub fn direction(&self, face: CubeFace, slopes: DVec2) -> DVec3 {
        *self.axes(face) * DVec3::new(slopes.x, 1.0, slopes.y).normalize()
    }

    pub fn to_grid(&self, point: DVec3) -> DVec3 {
        let face = CubeFace::of(point);
        let (inner, cells) = (self.to_grid_on(face, point), self.face_cells(face));
        // The far edges of a face belong to it too.
        let last = cells.corner(7).0.map(f64::next_down);
        DVec3::new(inner.x.min(last.x), inner.y, inner.z.min(last.z))
    }

    /// The same in the coordinates of a given face.
    #[inline]
    pub fn to_grid_on(&self, face: CubeFace, point: DVec3) -> DVec3 {
        let local = self.axes(face).mul_transpose_vec3(point);
        self.grid_point(
            face,
            DVec2::new(local.x, local.z) / local.y.max(f64::MIN_POSITIVE),
            point.length(),
        )
    }

    #[inline]
    pub fn up(&self, point: DVec3) -> DVec3 {
        point.normalize_or(DVec3::Y)
    }

    pub fn height(&self, point: DVec3) -> f64 {
        point.length() - self.radius
    }

    #[inline]
    pub fn is_core(&self, point: DVec3) -> bool {
        let top = self.radius_at(-f64::from(self.cells.max.0.y));
        point.length_squared() < top * top
    }

    #[inline]
    pub fn face_cells(&self, face: CubeFace) -> RegionBounds {
        self.cells.translated(IVec3::X * Self::middle(face))
    }

    pub fn regions(&self) -> [RegionBounds; 6] {
        CubeFace::ALL.map(|face| self.face_cells(face))
    }

    #[inline]
    pub fn region_of(&self, cell: Cell) -> RegionBounds {
        self.face_cells(Self::face_at(cell.0.x))
    }

    /// For a cell of the grid. The neighbour above or below may be outside it.
    #[inline]
    pub fn neighbor(&self, cell: Cell, wall: Face) -> (Cell, Face) {
        let (face, next) = (Self::face_at(cell.0.x), cell + wall.step());
        let cells = self.face_cells(face);
        let Some(side) =
            WALLS.iter().position(|&other| other == wall).filter(|_| !cells.contains(next))
        else {
            return (next, wall.opposite());
        };
        let square = Square {
            face,
            x: (cell.0.x - cells.min.0.x) as u32,
            y: (cells.max.0.z - 1 - cell.0.z) as u32,
        };
        let (Square { face, x, y }, back) = square.step(Side::ALL[side], cells.size().x as u32);
        let cells = self.face_cells(face);
        (
            Cell::new(cells.min.0.x + x as i32, cell.0.y, cells.max.0.z - 1 - y as i32),
            WALLS[back as usize],
        )
    }

    /// The normal of the wall with a slope, toward higher coordinates along X or Z. It is not a
    /// unit vector.
    #[inline]
    pub fn wall(&self, face: CubeFace, axis: usize, slope: f64) -> DVec3 {
        self.axes(face).col(axis) - self.axes(face).y_axis * slope
    }

    pub fn normal(&self, cell: Cell, side: Face, point: DVec3) -> DVec3 {
        let (face, axis) = (Self::face_at(cell.0.x), side.axis());
        let plane = f64::from(cell.0[axis] + i32::from(side.is_positive()));
        let normal = self.up(if axis == 1 {
            point
        } else {
            self.wall(face, axis, self.slope(face, axis, plane))
        });
        if side.is_positive() { normal } else { DVec3::ZERO - normal }
    }

    pub fn block(&self, min: DVec3, max: DVec3, focus: DVec3) -> SlantedBlock {
        let ((face, low), (_, high)) = (self.slopes(min), self.slopes(max));
        let edge = |x: f64, z: f64| *self.axes(face) * DVec3::new(x, 1.0, z);
        let edges =
            [edge(low.x, low.y), edge(high.x, low.y), edge(low.x, high.y), edge(high.x, high.y)];
        let wall = |axis, slope| self.wall(face, axis, slope).normalize();
        let walls = [-wall(0, low.x), wall(0, high.x), -wall(2, low.y), wall(2, high.y)];
        SlantedBlock::of_shell(edges, walls, [self.radius_at(min.y), self.radius_at(max.y)], focus)
    }

    pub fn box_between(&self, min: DVec3, max: DVec3) -> WorldBox {
        let ((face, low), (_, high)) = (self.slopes(min), self.slopes(max));
        // Each part of a direction is greatest or least at a corner, or where a slope is nearest 0.
        let level = DVec2::ZERO.max(low).min(high);
        let directions = [low.x, level.x, high.x]
            .into_iter()
            .flat_map(|x| [low.y, level.y, high.y].map(|z| DVec3::new(x, 1.0, z).normalize()));
        let unit = WorldBox::enclosing(directions);
        let corners = [min.y, max.y]
            .into_iter()
            .flat_map(|layer| [unit.min, unit.max].map(|corner| corner * self.radius_at(layer)));
        WorldBox::enclosing(corners.map(|corner| *self.axes(face) * corner))
    }

    pub fn regions_around(&self, shape: &impl Convex) -> impl Iterator<Item = RegionBounds> {
        let (bounds, outer) =
            (shape.bounds(), DVec3::splat(self.radius_at(f64::from(self.cells.max.0.y))));
        let near = bounds
            .intersection(&WorldBox { min: -outer, max: outer })
            .filter(|_| bounds.min.cmple(bounds.max).all());
        CubeFace::ALL.into_iter().filter_map(move |face| self.region_around(face, shape, &near?))
    }

    /// `bounds` are around the part of `shape` that matters.
    #[inline]
    fn region_around(
        &self,
        face: CubeFace,
        shape: &impl Convex,
        bounds: &WorldBox,
    ) -> Option<RegionBounds> {
        let (a, b) = (
            self.axes(face).mul_transpose_vec3(bounds.min),
            self.axes(face).mul_transpose_vec3(bounds.max),
        );
        let (min, max) = (a.min(b), a.max(b));
        let nearest = DVec3::ZERO.max(min).min(max);
        // No point of a face is nearer to the centre, along its normal, than its lowest corner.
        let lowest = self.radius_at(f64::from(self.cells.min.0.y)) / 3f64.sqrt();
        if max.y < lowest.max(nearest.x.abs()).max(nearest.z.abs()) {
            return None;
        }
        let (low, high, heights) =
            (DVec2::new(min.x, min.z), DVec2::new(max.x, max.z), [min.y.max(lowest), max.y]);
        let mut slopes =
            [(low / heights[0]).min(low / heights[1]), (high / heights[0]).max(high / heights[1])];
        let mut distances = [nearest.length(), bounds.reach_from(DVec3::ZERO)];

        // Away from the middle of a face the bounds lie askew, and the shape itself gives less.
        let (middle, reach) = (bounds.center(), bounds.size().length() / 2.0);
        if shape.bounds() == *bounds && min.y > lowest {
            let (local, up) = ((min + max) / 2.0, self.up(middle));
            for (index, axis) in [0, 2].into_iter().enumerate() {
                let slope = local[axis] / local.y;
                let (normal, length) = self.wall(face, axis, slope).normalize_and_length();
                let [before, after] = [shape.lowest(normal), -shape.lowest(-normal)]
                    .map(|offset| heights.map(|height| slope + offset * length / height));
                slopes[0][index] = slopes[0][index].max(before[0].min(before[1]));
                slopes[1][index] = slopes[1][index].min(after[0].max(after[1]));
            }
            let highest = shape.lowest(-up).abs().max(middle.dot(up));
            distances = [
                distances[0].max(shape.lowest(up)),
                distances[1].min((highest * highest + reach * reach).sqrt()),
            ];
        }
        let [first, last] = [0, 1].map(|end| self.grid_point(face, slopes[end], distances[end]));
        cells_between(first.min(last), first.max(last), &self.face_cells(face))
    }
}
