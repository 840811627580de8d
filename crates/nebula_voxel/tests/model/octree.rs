use crate::worlds::*;
use std::collections::HashMap;

#[test]
fn a_cube_holds_what_a_plain_map_does() {
    for (seed, depth) in [0, 2, 4, 5, 6].into_iter().enumerate() {
        let (mut rng, mut cube, mut model) =
            (Rng::with_seed(seed as u64), Cube::new(depth), HashMap::new());
        let around = cube.bounds().grown(3);
        for round in 0..120 {
            let before = (cube.clone(), cube.count());
            // Single cells of many materials make wide palettes.
            let (region, material) = match round % 3 {
                0 => (region_in(&mut rng, &around), MaterialId(rng.u16(0..3))),
                _ => (RegionBounds::from_cell(cell_in(&mut rng, &around)), MaterialId(rng.u16(..))),
            };
            cube.fill(&region, material);
            model.extend(
                region
                    .cells()
                    .filter(|&cell| cube.bounds().contains(cell))
                    .map(|cell| (cell, material)),
            );
            assert_eq!(before.0.count(), before.1, "a clone is not changed");
        }
        model.retain(|_, material| *material != AIR);
        assert!(
            around.cells().all(|cell| cube.get(cell) == model.get(&cell).copied().unwrap_or(AIR))
        );
        assert_eq!(cube.count(), model.len() as u128);
        let extent = model
            .keys()
            .fold(RegionBounds::EMPTY, |all, &cell| all.union(&RegionBounds::from_cell(cell)));
        assert_eq!(cube.extent(), extent);
    }
}

#[test]
fn every_width_of_palette_survives_packing() {
    for materials in [1, 2, 3, 5, 17, 257, 4096] {
        let brick = RegionBounds::new([-16, 16, 0], [0, 32, 16]);
        let cells = Vec::from_iter(
            brick.cells().zip((0..materials).cycle().map(|id| MaterialId(u16::MAX - id))),
        );
        let cube = Cube::from_cells(cells.iter().copied());
        assert!(cells.iter().all(|&(cell, material)| cube.get(cell) == material));
        assert_eq!(cube.extent(), brick);
    }
}

#[test]
fn uniform_regions_and_huge_boxes_cost_almost_nothing() {
    let mut cube = Cube::new(24);
    cube.fill(&RegionBounds::new([3, 5, 7], [16_000_001, 9_000_003, 12_345_678]), ROCK);
    assert_eq!(cube.count(), 15_999_998 * 8_999_998 * 12_345_671);
    assert!(cube.memory_bytes() < 200_000);
    cube.fill(&cube.bounds(), ROCK);
    assert_eq!(cube.memory_bytes(), 0);
}

#[test]
fn a_local_box_becomes_the_cells_that_it_overlaps() {
    let region = |min: f64, max: f64| {
        RegionBounds::from_local_aabb(
            LocalPoint(DVec3::splat(min)),
            LocalPoint(DVec3::splat(max)),
            3,
        )
    };
    assert_eq!(region(0.25, 0.5), Some(RegionBounds::new([2; 3], [4; 3])));
    assert_eq!(region(-3.0, 0.13), Some(RegionBounds::new([0; 3], [2; 3])));
    assert_eq!([region(1.5, 2.0), region(0.3, 0.26), region(f64::NAN, 1.0)], [None; 3]);
}
