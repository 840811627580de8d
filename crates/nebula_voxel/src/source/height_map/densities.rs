//! A height map as smooth ground.

use super::HeightMap;
use crate::{BrickCells, BrickDensities, Cell, Density, Grid, MaterialId};

/// A brick's columns, and one more on each side.
const PADDED: usize = BrickCells::SIDE as usize + 2;

/// A cell's density is the height of the ground over it. On steep ground that is divided by the slope, or it
/// would run out of range within a cell of the surface.
pub(super) fn fill(
    map: &HeightMap,
    grid: &Grid,
    min: Cell,
    level: u8,
    cells: &mut BrickCells,
    densities: &mut BrickDensities,
) {
    let size = f64::from(1 << level);
    let [xs, zs] = [min.0.x, min.0.z].map(|first| {
        std::array::from_fn::<_, PADDED, _>(|step| f64::from(first) + (step as f64 - 0.5) * size)
    });
    let mut samples = map.samples_on(grid, level);
    let mut heights = [[0.0; PADDED]; PADDED];
    for (height, site) in heights.as_flattened_mut().iter_mut().zip(grid.verticals(xs, zs)) {
        let metres = samples(&site) * map.scale + map.offset;
        *height = (metres / grid.voxel_size() - f64::from(min.0.y)) / size;
    }
    for (x, z) in (1..PADDED - 1).flat_map(|z| (1..PADDED - 1).map(move |x| (x, z))) {
        let along_x = (heights[z][x + 1] - heights[z][x - 1]) / 2.0;
        let along_z = (heights[z + 1][x] - heights[z - 1][x]) / 2.0;
        let scale = (along_x * along_x + along_z * along_z).sqrt().max(1.0).recip();
        for y in 0..BrickCells::SIDE {
            let cell = Cell::new(x as i32 - 1, y, z as i32 - 1);
            let depth = heights[z][x] - f64::from(y) - 0.5;
            cells[cell] = if depth >= 0.0 { MaterialId::ROCK } else { MaterialId::AIR };
            densities[cell] = Density::of(depth * scale);
        }
    }
}
