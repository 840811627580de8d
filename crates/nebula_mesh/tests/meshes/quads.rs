use crate::screen::*;
use std::collections::HashSet;

#[test]
fn quads_cover_each_face_once_with_its_own_material_and_shade() {
    let mut rng = Rng::with_seed(5);
    for (terrain, ground) in worlds() {
        for round in 0..30 {
            let center = ground + vector(&mut rng) * 14.0;
            terrain
                .apply(&Edit::sphere(
                    center,
                    4.0,
                    [AIR, MaterialId(9), MaterialId::WATER][round % 3],
                ))
                .unwrap();
        }
        let (grid, terrain, mut block, mut merger) =
            (terrain.grid(), terrain.snapshot(), CellBlock::default(), QuadMerger::default());
        let min = Cell(grid.to_grid(ground).cell().0 >> 5 << 5);
        nebula_voxel::query::read_block(&terrain, min, 0, Layer::All, &mut block);
        let beyond = |cell, face| terrain.get(grid.neighbor(cell, face).unwrap().0);
        let is_solid = |id| terrain.materials().get(id).solid;
        let all = Vec::from_iter(
            RegionBounds::new(min.0, min.0 + 32)
                .cells()
                .flat_map(|cell| Face::ALL.map(|face| (cell, face))),
        );
        let faces = |test: &dyn Fn(MaterialId, MaterialId) -> bool| {
            HashSet::<_>::from_iter(
                all.iter()
                    .copied()
                    .filter(|&(cell, face)| test(terrain.get(cell), beyond(cell, face))),
            )
        };
        let on_side = |(cell, face): &(Cell, Face)| {
            face.axis() != 1 && (cell.0 + face.step()) >> 5 != cell.0 >> 5
        };
        let cases = [
            (
                merger.ground(&block, 5, true).to_vec(),
                faces(&|own, next| is_solid(own) && !is_solid(next)),
                true,
            ),
            (
                merger.water(&block, 5).to_vec(),
                faces(&|own, next| own != AIR && !is_solid(own) && next == AIR),
                false,
            ),
            (
                merger.walls(&block, 5).to_vec(),
                faces(&|own, next| is_solid(own) && is_solid(next))
                    .into_iter()
                    .filter(on_side)
                    .collect(),
                false,
            ),
        ];
        assert!(cases[0].1.len() > 300);
        for (quads, mut left, is_shaded) in cases {
            for Quad { min: low, size, face, shade, material } in quads {
                let [low, size] = [low, size].map(|cell| IVec3::from(cell.map(i32::from)));
                assert!(size.x.max(size.z) <= 5);
                for cell in RegionBounds::new(low, low + size).translated(min.0).cells() {
                    assert!(left.remove(&(cell, face)) && terrain.get(cell) == material);
                    for (corner, index) in
                        face.corners().into_iter().enumerate().filter(|_| is_shaded)
                    {
                        let [a, b] = [1, 2]
                            .map(|turn| (face.axis() + turn) % 3)
                            .map(|axis| Face::new(axis, index >> axis & 1 == 1).step());
                        let near = [a, b, a + b].map(|step| cell + face.step() + step);
                        let [a, b, diagonal] = near.map(|near| u8::from(terrain.is_solid(near)));
                        assert!(
                            !near.iter().all(|&near| grid.contains(near))
                                || shade >> (2 * corner) & 3
                                    == if a + b == 2 { 3 } else { a + b + diagonal }
                        );
                    }
                }
            }
            assert!(left.is_empty());
        }
    }
}
