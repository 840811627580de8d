//! Where the surface of one chunk is.

use nebula_cubesphere::ChunkAddress;
use nebula_voxel::convex::Plane;
use nebula_voxel::{DVec3, GridPoint, RegionBounds, Snapshot, WorldPoint, query};

/// A chunk that has some surface, and an upright cylinder around that.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Chunk {
    /// Which.
    pub address: ChunkAddress,
    /// Its columns, between the layers that hold its surface.
    pub cells: RegionBounds,
    /// The size of one of its cells, in metres: how wrong it can be.
    pub cell_size: f64,
    center: DVec3,
    up: DVec3,
    half_height: f64,
    radius: f64,
}

impl Chunk {
    /// `None` if the terrain has no such chunk, or no surface in it.
    pub fn new(terrain: &Snapshot, address: ChunkAddress) -> Option<Self> {
        let grid = terrain.grid();
        let cells = query::surface_region(terrain, &grid.chunk_cells(address)?)?;
        let (min, max) = (cells.corner(0).0, cells.corner(7).0);
        let crown = grid.to_world(GridPoint(min.midpoint(max).with_y(max.y)));
        let (up, corners) = (
            grid.up(crown),
            [0, 1, 2, 3, 4, 5, 6, 7].map(|index| grid.to_world(cells.corner(index)) - crown),
        );
        let depth = corners.iter().map(|corner| -corner.dot(up)).fold(0.0, f64::max);
        let radius = corners
            .iter()
            .map(|corner| corner.reject_from_normalized(up).length())
            .fold(0.0, f64::max);
        let width = corners[2].distance(corners[3]).max(corners[2].distance(corners[6]))
            / f64::from(ChunkAddress::CELLS);
        let thickness = grid.voxel_size() * f64::from(1 << (address.lod - grid.finest_lod()));
        let (center, half_height) = (crown.0 - up * depth / 2.0, depth / 2.0);
        Some(Self {
            address,
            cells,
            cell_size: width.max(thickness),
            center,
            up,
            half_height,
            radius,
        })
    }

    /// No point of its surface is nearer to `point` than this.
    #[inline]
    pub fn distance(&self, point: WorldPoint) -> f64 {
        let offset = point.0 - self.center;
        let along = offset.dot(self.up);
        let above = (along.abs() - self.half_height).max(0.0);
        let beside = ((offset - self.up * along).length() - self.radius).max(0.0);
        (above * above + beside * beside).sqrt()
    }

    /// Whether all of its surface is in front of a plane.
    pub(crate) fn is_beyond(&self, plane: &Plane) -> bool {
        let reach = self.half_height * plane.normal.dot(self.up).abs()
            + self.radius * plane.normal.cross(self.up).length();
        plane.distance(self.center) > reach
    }

    /// On a planet, the distance of its highest layer from the centre.
    pub(crate) fn summit(&self) -> f64 {
        (self.center + self.up * self.half_height).length()
    }
}
