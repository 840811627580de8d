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
            match round % 3 {
                0 => Edit::sphere(center, size.x, material),
                1 => Edit::capsule(center, center + size, size.y / 2.0, material),
                _ => Edit::cuboid(center - size, center + size, material),
            }
        };
        let edits = Vec::from_iter((0..24).map(edit));
        edits.iter().for_each(|edit| _ = terrain.apply(edit).unwrap());
        let after = terrain.snapshot();
        for cell in region.cells() {
            let center = grid.to_world(cell.center());
            let last = edits.iter().rev().find_map(|edit| {
                let Edit::Fill { shape, material } = edit else { unreachable!() };
                let is_inside = match *shape {
                    EditShape::Sphere { center: middle, radius } => {
                        (center - middle).length() <= radius
                    }
                    EditShape::Capsule { from, to, radius } => {
                        let (offset, line) = (center - from, to - from);
                        let is_beside = (0.0..line.length_squared()).contains(&offset.dot(line))
                            && offset.reject_from(line).length() <= radius;
                        is_beside || offset.length() <= radius || (center - to).length() <= radius
                    }
                    EditShape::Box(bounds) => bounds.contains(&WorldBox::new(center, center)),
                    _ => unreachable!(),
                };
                is_inside.then_some(*material)
            });
            assert_eq!(after.get(cell), last.unwrap_or(before.get(cell)));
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
    let dig = |x| _ = terrain.apply(&Edit::cell(Cell::new(x, 0, 0), ROCK)).unwrap();
    let told = |since| {
        let mut changes = Vec::new();
        assert_eq!(
            terrain.changes_since(since, |change| changes.push(change.bounds)),
            terrain.revision()
        );
        changes
    };
    dig(0);
    let since = terrain.revision();
    dig(5);
    assert_eq!(told(since), [WorldBox::new([5.0, 0.0, 0.0], [6.0, 1.0, 1.0])]);

    // Far behind, each edit is still in a box, and the boxes stay near the edits.
    let mut rng = fastrand::Rng::with_seed(1);
    let mut edits = Vec::new();
    for _ in 0..100_000 {
        let x = rng.i32(0..20_000) + 1_000_000 * rng.i32(1..3);
        edits.push((terrain.revision(), x));
        dig(x);
    }
    for behind in [16_384, 17_000, 40_000, 100_000] {
        let edits = &edits[edits.len() - behind..];
        let boxes = told(edits[0].0);
        assert!(boxes.len() <= behind.min(32_000) + 4096, "{} for {behind}", boxes.len());
        assert!(boxes.iter().all(|bounds| bounds.size().cmple([64.0, 1.0, 1.0].into()).all()));
        let covered = boxes.iter().flat_map(|bounds| bounds.min.x as i32..bounds.max.x as i32);
        let covered = std::collections::HashSet::<i32>::from_iter(covered);
        assert!(edits.iter().all(|(_, x)| covered.contains(x)));
    }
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

/// Flat and round terrains, each with cells around its ground. On planets those are at a cube corner.
pub fn grounds() -> impl Iterator<Item = (Terrain, WorldPoint)> {
    let planets = [40.0, 5e3].map(|radius| Grid::planet(radius, 1.0).unwrap());
    flat_grids().into_iter().chain(planets).map(|grid| {
        let terrain = Terrain::builder(grid, Seeded::new(5)).materials(materials()).build();
        let ground = terrain.spawn_point(DVec3::ONE, 0.0).unwrap();
        (terrain, ground)
    })
}

pub fn model(rng: &mut Rng) -> Cube {
    let (mut cube, all) = (Cube::new(5), RegionBounds::new([1; 3], [23, 9, 14]));
    (0..12).for_each(|round| {
        cube.fill(&region_in(rng, &all), [ROCK, WATER, MaterialId(300), AIR][round % 4])
    });
    cube
}

#[test]
fn each_edit_reports_what_it_removed_and_replays_the_same_elsewhere() {
    let mut rng = Rng::with_seed(11);
    for ((terrain, ground), (copy, _)) in grounds().zip(grounds()) {
        let (grid, size) = (terrain.grid(), terrain.grid().voxel_size());

        for round in 0..10 {
            let ([a, b], material) = (
                [(); 2].map(|()| ground + vector(&mut rng) * 8.0 * size),
                [AIR, MaterialId(7), WATER][round % 3],
            );
            let edit = match round % 5 {
                0 => Edit::capsule(a, b, 3.0 * size, material),
                1 => Edit::sphere(a, 6.0 * size, material),
                2 => Edit::cuboid(a.0.min(b.0), a.0.max(b.0), material),
                3 => Edit::cell(grid.to_grid(a).cell(), material),
                _ => Edit::paste(&model(&mut rng), grid.to_grid(a).cell()).unwrap(),
            };
            let (before, report) = (terrain.snapshot(), terrain.apply(&edit).unwrap());
            let sent: Edit = serde_json::from_str(&serde_json::to_string(&edit).unwrap()).unwrap();
            copy.apply(&sent).unwrap();
            let (after, replayed, mut removed) =
                (terrain.snapshot(), copy.snapshot(), std::collections::BTreeMap::new());
            let reach = edit.bounds(grid).unwrap().grown(size);
            for cell in grid.regions_around(&reach).iter().flat_map(RegionBounds::cells) {
                assert_eq!(after.get(cell), replayed.get(cell));
                if ![AIR, after.get(cell)].contains(&before.get(cell)) {
                    *removed.entry(before.get(cell)).or_default() += 1;
                }
            }

            assert_eq!((&sent, report.removed().unwrap()), (&edit, removed));
        }
    }
}

#[test]
fn a_pasted_model_keeps_its_shape_over_each_edge_of_a_face() {
    let (mut rng, grid) = (Rng::with_seed(12), Grid::planet(40.0, 1.0).unwrap());
    for (face, side) in
        grid.regions().flat_map(|face| [Face::PosX, Face::PosZ].map(|side| (face, side)))
    {
        let (terrain, model) =
            (Terrain::builder(grid.clone(), Level).materials(materials()).build(), model(&mut rng));
        let (extent, at) =
            (model.extent(), Cell(face.min.0.with_y(-3) + IVec3::new(9, 0, 9) + side.step() * 50));
        terrain.apply(&Edit::paste(&model, at).unwrap()).unwrap();
        for cell in extent.cells() {
            // Walks there, along the edge first and then over it.
            let offset = cell.0 - extent.min.0;
            let start = (at + (offset - side.step() * offset), side);
            let onward = |(cell, side), _| {
                grid.neighbor(cell, side).map(|(next, back)| (next, back.opposite())).unwrap()
            };
            let (place, _) = (0..offset[side.axis()]).fold(start, onward);
            let below = if place.0.y < 0 { ROCK } else { AIR };
            assert_eq!(
                terrain.snapshot().get(place),
                if model.get(cell) == AIR { below } else { model.get(cell) }
            );
        }
    }
}

#[test]
fn a_damaged_or_huge_edit_is_refused() {
    let terrain = Terrain::new(Grid::flat(1.0).unwrap(), Level);
    for (size, runs) in [
        ("[2,2,2]", "[[7,1]]"),
        ("[2,2,2]", "[[9,1],[8,1]]"),
        ("[-2,-2,2]", "[[8,1]]"),
        ("[65536,65536,0]", "[]"),
    ] {
        let text =
            format!(r#"{{"paste":{{"model":{{"size":{size},"runs":{runs}}},"at":[0,0,0]}}}}"#);
        assert!(
            terrain
                .apply(&serde_json::from_str(&text).unwrap())
                .unwrap_err()
                .to_string()
                .contains("a model's")
        );
    }
    assert!(terrain.apply(&Edit::capsule([0.0; 3], [1e7; 3], 0.0, AIR)).is_err());
    assert!(
        terrain.apply(&Edit::cell(Cell(IVec3::MAX), AIR)).unwrap().removed().unwrap().is_empty()
    );
    let report = terrain.apply(&Edit::cuboid([-1e6; 3], [1e6; 3], AIR)).unwrap();
    assert!(matches!(report.removed(), Err(Error::TooManyToCount { .. })));
}
