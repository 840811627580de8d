//! The map between cells and space. Nothing outside this module knows what shape a cell has.

mod chart;
mod chunks;
mod fields;
mod flat;
mod flat_path;
mod path;
mod planet;
mod planet_path;
mod unfold;
mod vertical;

pub use vertical::Vertical;

pub(crate) use chart::Chart;
pub(crate) use path::{Crossing, Opening, RayPath, Tracer};
pub(crate) use unfold::Fold;

use crate::convex::{CellShapes, Convex, SlantedBlock};
use crate::error::{Error, require_finite};
use crate::{Cell, Face, GridPoint, LatLon, RegionBounds, WorldBox, WorldPoint};
use arrayvec::ArrayVec;
use flat::FlatGrid;
use glam::{DMat3, DQuat, DVec3};
use planet::PlanetGrid;

/// Places cells in the world: flat, or around a planet. A cell's Y is up on both.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    voxel_size: f64,
    map: Map,
}

#[derive(Clone, Debug, PartialEq)]
#[allow(clippy::large_enum_variant, reason = "a terrain has one, and reads it on every contact")]
enum Map {
    Flat(FlatGrid),
    Planet(PlanetGrid),
}

/// Asks whichever map a grid has.
macro_rules! ask {
    ($grid:expr, $($call:tt)+) => {
        match &$grid.map {
            Map::Flat(flat) => flat.$($call)+,
            Map::Planet(planet) => planet.$($call)+,
        }
    };
}

impl Grid {
    /// Cubic cells, `voxel_size` metres wide, that reach 2²⁴ cells to each side of the origin.
    ///
    /// # Errors
    /// If `voxel_size` is not from 0.001 to 1,000.
    pub fn flat(voxel_size: f64) -> Result<Self, Error> {
        check_voxel_size(voxel_size)?;
        Self::sheared(DMat3::from_diagonal(DVec3::splat(voxel_size)))
    }

    /// A flat grid whose cells have the columns of `edges` as their X, Y and Z edges.
    ///
    /// # Errors
    /// If the edges are not right-handed, lie almost in a plane, or have lengths that
    /// [`Self::flat`] would refuse.
    pub fn sheared(edges: DMat3) -> Result<Self, Error> {
        let lengths = [0, 1, 2].map(|axis| edges.col(axis).length());
        lengths.into_iter().try_for_each(check_voxel_size)?;
        let fullness = edges.determinant() / lengths.iter().product::<f64>();
        Error::unless(
            fullness >= 0.1,
            "a grid's edges",
            "right-handed and not almost flat",
            edges,
        )?;
        Ok(Self { voxel_size: lengths[1], map: Map::Flat(FlatGrid::new(edges)) })
    }

    /// A cube-sphere around the origin, in layers `voxel_size` thick. Layer 0 starts at `radius`.
    ///
    /// The layers reach half the radius or 32 km, whichever is less, both up and down. Under them
    /// lies a core of rock that no edit changes.
    ///
    /// # Errors
    /// If `voxel_size` is not from 0.001 to 1,000, or a face would be under 2⁵ or over 2²⁵ cells
    /// across.
    pub fn planet(radius: f64, voxel_size: f64) -> Result<Self, Error> {
        check_voxel_size(voxel_size)?;
        Ok(Self { voxel_size, map: Map::Planet(PlanetGrid::new(radius, voxel_size)?) })
    }

    /// The radius nearest to `radius` at which cells in the middle of a face are as wide as they
    /// are thick.
    pub fn square_radius(radius: f64, voxel_size: f64) -> f64 {
        libm::exp2(planet::face_level(radius, voxel_size)) * voxel_size
            / std::f64::consts::FRAC_PI_2
    }

    /// Moves a flat grid so that the low corner of cell (0, 0, 0) is at `origin`.
    ///
    /// # Errors
    /// If `origin` is not finite, or is not zero on a planet.
    pub fn with_origin(mut self, origin: impl Into<WorldPoint>) -> Result<Self, Error> {
        let origin = origin.into().0;
        require_finite("a grid's origin", origin)?;
        match &mut self.map {
            Map::Flat(flat) => flat.origin = origin,
            Map::Planet(_) => Error::unless(
                origin == DVec3::ZERO,
                "a planet's origin",
                "its centre, [0, 0, 0]",
                origin,
            )?,
        }
        Ok(self)
    }

    /// The height of a cell in metres.
    #[inline]
    pub fn voxel_size(&self) -> f64 {
        self.voxel_size
    }

    /// Whether it is a planet's, and not flat.
    #[inline]
    pub fn is_planet(&self) -> bool {
        matches!(self.map, Map::Planet(_))
    }

    /// The radius, if it is a planet.
    #[inline]
    pub fn radius(&self) -> Option<f64> {
        if let Map::Planet(planet) = &self.map { Some(planet.radius) } else { None }
    }

    /// The pull at a point, if it is `strength` m/s² along up at the ground. Above a planet's radius it falls
    /// off with the square of the distance.
    #[inline]
    pub fn gravity(&self, point: impl Into<WorldPoint>, strength: f64) -> DVec3 {
        let point = point.into();
        let Some(radius) = self.radius() else { return self.up(point) * strength };
        let (up, distance) = point.0.normalize_and_length();
        let share = radius / distance.max(radius);
        if distance > 0.0 { up * (strength * share * share) } else { DVec3::ZERO }
    }

    /// The pull to hold steady over a step of `dt` seconds, in an engine that cuts it into `substeps`, for a
    /// body whose centre of mass starts at `point`.
    #[doc(hidden)]
    #[inline]
    pub fn gravity_over_step(
        &self,
        point: WorldPoint,
        velocity: DVec3,
        strength: f64,
        dt: f64,
        substeps: usize,
    ) -> DVec3 {
        // A steady force over the substeps acts as one kick, this long into the step. Orbits keep their
        // energy only if the pull is taken from there.
        let delay = dt * (1.0 - (substeps.max(1) as f64).recip()) / 2.0;
        self.gravity(point + velocity * delay, strength)
    }

    /// Whether a shape with these bounds can be tested against the cells: it is finite, and no more than
    /// 4,096 voxels across. A wider one could take minutes, so queries find nothing for it.
    #[inline]
    pub fn can_test(&self, bounds: &WorldBox) -> bool {
        bounds.size().cmple(DVec3::splat(4096.0 * self.voxel_size)).all()
    }

    /// The X, Y and Z edges of a cell, if it is flat.
    pub fn edges(&self) -> Option<DMat3> {
        if let Map::Flat(flat) = &self.map { Some(flat.edges) } else { None }
    }

    /// Whether every box of cells is a box along the world's axes.
    #[inline]
    pub fn is_aligned(&self) -> bool {
        matches!(&self.map, Map::Flat(flat) if flat.is_aligned)
    }

    /// Where a point of the grid is in the world.
    #[inline]
    pub fn to_world(&self, point: GridPoint) -> WorldPoint {
        WorldPoint(ask!(self, to_world(point.0)))
    }

    /// Where a point of the world is in the grid.
    #[inline]
    pub fn to_grid(&self, point: impl Into<WorldPoint>) -> GridPoint {
        GridPoint(ask!(self, to_grid(point.into().0)))
    }

    /// The point `height` metres above a planet's radius at a place; `None` on a flat grid.
    pub fn at(&self, place: LatLon, height: f64) -> Option<WorldPoint> {
        self.radius().map(|radius| WorldPoint(place.to_direction() * (radius + height)))
    }

    /// The direction away from the ground at a point.
    #[inline]
    pub fn up(&self, point: impl Into<WorldPoint>) -> DVec3 {
        ask!(self, up(point.into().0))
    }

    /// The rotation that stands a body upright at a point. On a planet it turns +X to the east and
    /// −Z to the north.
    pub fn up_frame(&self, point: impl Into<WorldPoint>) -> DQuat {
        let up = self.up(point);
        let east = self.radius().and_then(|_| DVec3::Y.cross(up).try_normalize());
        let right = east.unwrap_or_else(|| DVec3::X.reject_from(up).normalize_or(DVec3::Z));
        DQuat::from_mat3(&DMat3::from_cols(right, up, right.cross(up)))
    }

    /// The distance of a point above the bottom of layer 0, in metres along [`Self::up`].
    pub fn height(&self, point: impl Into<WorldPoint>) -> f64 {
        ask!(self, height(point.into().0))
    }

    /// The cells of the grid: one box for a flat grid, and one for each face of a planet.
    pub fn regions(&self) -> impl Iterator<Item = RegionBounds> {
        let regions: ArrayVec<_, 6> = ask!(self, regions().into_iter().collect());
        regions.into_iter()
    }

    /// The one of [`Self::regions`] that `cell` is in or beside.
    #[inline]
    pub(crate) fn region_of(&self, cell: Cell) -> RegionBounds {
        ask!(self, region_of(cell))
    }

    /// Whether the grid has this cell.
    #[inline]
    pub fn contains(&self, cell: Cell) -> bool {
        self.region_of(cell).contains(cell)
    }

    /// The Y coordinates of the cells that sources fill and edits change.
    #[inline]
    pub fn layers(&self) -> std::ops::Range<i32> {
        let top = self.region_of(Cell::default()).max.0.y;
        -top..top
    }

    /// Whether a point lies under the layers of a planet.
    #[inline]
    pub(crate) fn is_core(&self, point: impl Into<WorldPoint>) -> bool {
        matches!(&self.map, Map::Planet(planet) if planet.is_core(point.into().0))
    }

    /// Whether a point is so deep in a planet's core that the grid has no cell for it. It counts as
    /// buried without hope.
    #[inline]
    #[doc(hidden)]
    pub fn is_below_cells(&self, point: impl Into<WorldPoint>) -> bool {
        let point = point.into();
        self.is_core(point) && !self.contains(self.to_grid(point).cell())
    }

    /// The cell beyond a face, which on a planet may lie across an edge of the cube, and its own
    /// face that looks back.
    #[inline]
    pub fn neighbor(&self, cell: Cell, face: Face) -> Option<(Cell, Face)> {
        let next = match &self.map {
            Map::Planet(planet) if planet.region_of(cell).contains(cell) => {
                planet.neighbor(cell, face)
            }
            _ => (cell + face.step(), face.opposite()),
        };
        self.contains(next.0).then_some(next)
    }

    /// A box around the whole grid.
    pub fn bounds(&self) -> WorldBox {
        self.regions().map(|cells| self.bounding_box(&cells)).collect()
    }

    /// A box around cells of one of [`Self::regions`].
    #[inline]
    pub fn bounding_box(&self, cells: &RegionBounds) -> WorldBox {
        self.box_between(cells.corner(0), cells.corner(7))
    }

    /// A box around the points of the grid between two corners.
    #[inline]
    pub(crate) fn box_between(&self, min: GridPoint, max: GridPoint) -> WorldBox {
        ask!(self, box_between(min.0, max.0))
    }

    #[inline]
    fn block_between(&self, min: GridPoint, max: GridPoint, focus: DVec3) -> SlantedBlock {
        match &self.map {
            Map::Flat(flat) => flat.block(min.0, max.0),
            Map::Planet(planet) => planet.block(min.0, max.0, focus),
        }
    }

    /// Boxes of cells that between them hold every cell that touches `shape`.
    #[inline]
    pub fn regions_around(&self, shape: &impl Convex) -> ArrayVec<RegionBounds, 6> {
        ask!(self, regions_around(shape).into_iter().collect())
    }

    /// The parts of `region` that the grid has.
    pub(crate) fn clip(&self, region: &RegionBounds) -> impl Iterator<Item = RegionBounds> {
        self.regions().filter_map(|cells| cells.intersection(region))
    }

    /// The most cells, along X or Z, that one convex block can stand for.
    #[inline]
    pub(crate) fn widest_block(&self) -> i32 {
        self.region_of(Cell::default()).size().x / 4
    }

    /// The most cells, along X and Z, that a flat facet at a layer may span and lie within `sag` voxels of
    /// the true surface. That is at least 1.
    #[doc(hidden)]
    pub fn widest_facet(&self, layer: i32, sag: f64) -> u32 {
        // The longest diagonal of a cell, at a corner of the cube, in widths of one at a face's middle.
        const DIAGONAL: f64 = 1.64;
        self.radius().map_or(u32::MAX, |radius| {
            let cell =
                std::f64::consts::FRAC_PI_2 / f64::from(self.region_of(Cell::default()).size().x);
            let widest = (8.0 * sag / (radius / self.voxel_size + f64::from(layer))).sqrt();
            ((widest / (DIAGONAL * cell)) as u32).max(1)
        })
    }

    /// As [`Self::source_point`], for the foot of a vertical.
    #[inline]
    pub(crate) fn source_point_of(&self, vertical: &Vertical) -> DVec3 {
        if self.is_planet() { vertical.foot.0 } else { self.source_point(vertical.place) }
    }

    /// Where a source should read its noise for a point of the grid. Distances there are true, and
    /// moving the grid does not change it.
    #[inline]
    pub(crate) fn source_point(&self, point: GridPoint) -> DVec3 {
        match &self.map {
            Map::Flat(_) => point.0 * self.voxel_size,
            Map::Planet(planet) => planet.to_world(point.0),
        }
    }

    /// The normal of a cell's face at a point on it.
    pub fn normal(&self, cell: Cell, face: Face, point: impl Into<WorldPoint>) -> DVec3 {
        match &self.map {
            Map::Flat(flat) => flat.normal(face),
            Map::Planet(planet) => planet.normal(cell, face, point.into().0),
        }
    }

    /// Hands `tracer` the way that a ray with a unit direction takes through the cells.
    pub(crate) fn trace<T: Tracer>(&self, origin: DVec3, direction: DVec3, tracer: T) -> T::Output {
        match &self.map {
            Map::Flat(flat) => tracer.follow(&flat.path(origin, direction)),
            Map::Planet(planet) => {
                tracer.follow(&planet_path::PlanetPath::new(planet, origin, direction))
            }
        }
    }
}

impl CellShapes for Grid {
    #[inline]
    fn bounding_box(&self, cells: &RegionBounds) -> WorldBox {
        Grid::bounding_box(self, cells)
    }

    #[inline]
    fn block(&self, cells: &RegionBounds, focus: DVec3) -> SlantedBlock {
        self.block_between(cells.corner(0), cells.corner(7), focus)
    }

    fn part(&self, corners: &[GridPoint; 8], is_box: bool, focus: DVec3) -> SlantedBlock {
        if is_box {
            return self.block_between(corners[0], corners[7], focus);
        }
        SlantedBlock::of_corners(corners.map(|corner| self.to_world(corner).0))
    }
}

fn check_voxel_size(size: f64) -> Result<(), Error> {
    Error::unless((0.001..=1000.0).contains(&size), "voxel_size", "from 0.001 to 1000 metres", size)
}

/// A point this close to a plane of the grid, in cells, lies in it. This absorbs the rounding of
/// sizes such as 0.1, and of positions on Earth.
const ON_PLANE: f64 = 1e-7;

/// A ray that leaves a plane at a smaller angle than this runs along it.
const PARALLEL: f64 = 1e-12;

/// The cells that touch the box between two points of a grid.
#[inline]
fn cells_between(min: DVec3, max: DVec3, within: &RegionBounds) -> Option<RegionBounds> {
    let (first, last) = (GridPoint(min - ON_PLANE).cell(), GridPoint(max + ON_PLANE).cell());
    RegionBounds::new(first.0, last.0 + 1).intersection(within).filter(|_| min.cmple(max).all())
}
