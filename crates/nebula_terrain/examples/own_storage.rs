//! Your own voxel storage as the source of a terrain.

use nebula_terrain::*;

const SIDE: i32 = 64;

/// A byte for each cell, by Y, then Z, then X.
struct Blocks(Vec<u8>);

impl Source for Blocks {
    fn region(&self, _: &Grid) -> RegionBounds {
        RegionBounds::new([0; 3], [SIDE; 3])
    }

    fn fill_brick(&self, grid: &Grid, min: Cell, cells: &mut BrickCells) {
        let brick = RegionBounds::new(min.0, min.0 + BrickCells::SIDE);
        for cell in brick.intersection(&self.region(grid)).unwrap_or_default().cells() {
            let IVec3 { x, y, z } = cell.0;
            cells[cell] = MaterialId(self.0[((y * SIDE + z) * SIDE + x) as usize].into());
        }
    }

    /// Only saved worlds need this.
    fn recipe(&self) -> Option<Recipe> {
        Some(Recipe::Own { name: "ramp".into(), version: 1 })
    }
}

fn main() -> Result<(), Error> {
    let ramp = (0..SIDE.pow(3)).map(|index| u8::from(index / SIDE.pow(2) <= index % SIDE / 2));
    let terrain = Terrain::new(Grid::flat(0.5)?, Blocks(ramp.collect()));
    // Edits lie over the source, which never changes.
    terrain.apply(&Edit::sphere([20.0, 10.0, 16.0], 3.0, MaterialId::AIR))?;
    for x in [10.0, 20.0, 30.0] {
        println!("at x = {x} the ground is at {:?}", terrain.surface_height([x, 0.0, 16.0]));
    }
    Ok(())
}
