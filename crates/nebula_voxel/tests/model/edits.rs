use crate::worlds::*;

#[test]
fn edits_set_the_cells_whose_centres_are_inside_in_order() {
    for (grid, seed) in flat_grids().into_iter().zip(1..) {
        let (mut rng, region) = (Rng::with_seed(seed), RegionBounds::new([-24; 3], [24; 3]));
        let terrain =
            Terrain::builder(grid.clone(), Seeded::new(seed)).materials(materials()).build();
        let before = terrain.snapshot();
        let edit = |round: usize| {
            let (center, size) = (
                point_in(&mut rng, &grid, &region),
                vector(&mut rng).abs() * 20.0 * grid.voxel_size(),
            );
            let material = [AIR, ROCK, WATER, MaterialId(u16::MAX)][round / 2 % 4];
            if round.is_multiple_of(2) {
                Edit::sphere(center, size.x, material)
            } else {
                Edit::cuboid(center - size, center + size, material)
            }
        };
        let edits = Vec::from_iter((0..24).map(edit));
        edits.iter().for_each(|edit| terrain.apply(edit).unwrap());
        let after = terrain.snapshot();
        for cell in region.cells() {
            let center = grid.to_world(cell.center());
            let last = edits.iter().rfind(|edit| match edit.shape {
                EditShape::Sphere { center: middle, radius } => {
                    (center - middle).length() <= radius
                }
                EditShape::Box(bounds) => bounds.contains(&WorldBox::new(center, center)),
                _ => unreachable!(),
            });
            assert_eq!(after.get(cell), last.map_or(before.get(cell), |edit| edit.material));
        }
    }
}

#[test]
fn round_numbers_select_whole_cells_at_any_voxel_size() {
    let terrain = Terrain::new(Grid::flat(0.1).unwrap(), ());
    terrain.apply(&Edit::cuboid([-0.3, 0.0, 0.15], [0.3, 0.7, 0.35], ROCK)).unwrap();
    let (terrain, expected) = (terrain.snapshot(), RegionBounds::new([-3, 0, 1], [3, 7, 4]));
    assert!(
        expected.grown(2).cells().all(|cell| terrain.is_solid(cell) == expected.contains(cell))
    );
}

#[test]
fn a_bad_edit_is_refused_with_its_cause_and_changes_nothing() {
    let terrain = Terrain::new(Grid::flat(1.0).unwrap(), ());
    for (edit, cause) in [
        (Edit::sphere([f64::NAN; 3], 1.0, ROCK), "center must be finite"),
        (Edit::sphere([0.0; 3], -1.0, ROCK), "radius must be finite and not negative"),
        (Edit::sphere([0.0; 3], 1e6, ROCK), "the limit is"),
        (Edit::cuboid([1.0; 3], [0.0; 3], ROCK), "must be 0 or more"),
        (Edit::cuboid([0.0; 3], [f64::INFINITY; 3], ROCK), "max must be finite"),
    ] {
        let message = terrain.apply(&edit).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    assert_eq!(terrain.revision(), Revision::default());
    terrain.apply(&Edit::cuboid([-1e300; 3], [1e300, 0.0, 1e300], ROCK)).unwrap();
    assert_eq!(terrain.surface_height([-1.6e7, 0.0, 1.6e7]), Some(0.0));
}

#[test]
fn a_reader_is_told_of_every_change_however_far_behind() {
    let terrain = Terrain::new(Grid::flat(1.0).unwrap(), ());
    let dig =
        |x| terrain.apply(&Edit::cells(RegionBounds::from_cell(Cell::new(x, 0, 0)), ROCK)).unwrap();
    let told = |since| {
        let mut changes = Vec::new();
        assert_eq!(
            terrain.changes_since(since, |change| changes.push(*change)),
            terrain.revision()
        );
        changes
    };
    dig(0);
    let since = terrain.revision();
    dig(5);
    assert_eq!(told(since), [WorldBox::new([5.0, 0.0, 0.0], [6.0, 1.0, 1.0])]);
    (0..20_000).for_each(|_| dig(9));
    assert_eq!(told(since), [terrain.grid().bounds()]);
}

#[test]
fn the_cache_keeps_to_its_budget_and_changes_no_answer() {
    let terrains = [0, 100_000, 64 << 20].map(|budget| {
        let terrain =
            Terrain::builder(Grid::flat(1.0).unwrap(), Seeded::new(3)).cache_bytes(budget).build();
        terrain.apply(&Edit::cuboid([0.0; 3], [9.0, 200.0, 9.0], ROCK)).unwrap();
        (terrain, budget)
    });
    let heights = terrains.each_ref().map(|(terrain, _)| {
        let row = |z: f64| {
            Vec::from_iter(
                (0..200).rev().map(|x| terrain.surface_height([f64::from(x) * 16.0 + 1.0, 0.0, z])),
            )
        };
        std::thread::scope(|scope| {
            [1.0, 99.0].map(|z| scope.spawn(move || row(z))).map(|thread| thread.join().unwrap())
        })
    });
    assert!(heights[0] == heights[2] && heights[1] == heights[2]);
    assert_eq!(heights[0][0][199], Some(200.0), "edits are never evicted");
    assert!(terrains.iter().all(|(terrain, budget)| terrain.cache_bytes() <= *budget));
    assert!(terrains[2].0.cache_bytes() > 200_000);
}
