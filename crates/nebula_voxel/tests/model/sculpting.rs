//! Edits and brushes on smooth ground.

use crate::smooth::{BRICK, smooth_caves};
use crate::worlds::*;

/// Level smooth ground, and a point on it: flat, and at a face, an edge and a corner of three planets.
fn sites() -> Vec<(Terrain, WorldPoint)> {
    let flat = (Grid::flat(0.25).unwrap(), WorldPoint::new(-4.03, 0.0, 0.11));
    let directions = [DVec3::new(0.1, 1.0, 0.2), DVec3::new(1.0, 0.3, -1.0), DVec3::ONE];
    let planets = [256.0, 5e3, 6371e3].into_iter().flat_map(|radius| {
        directions.map(|direction| {
            (Grid::planet(radius, 1.0).unwrap(), (direction.normalize() * radius).into())
        })
    });
    let on_level = |(grid, point)| (Terrain::new(grid, Level.smooth()), point);
    [flat].into_iter().chain(planets).map(on_level).collect()
}

fn height(terrain: &Terrain, place: WorldPoint) -> f64 {
    terrain.surface_height(place).unwrap() / terrain.grid().voxel_size()
}

#[test]
fn a_sphere_is_round_to_a_tenth_of_a_voxel() {
    let mut rng = Rng::with_seed(26);
    for (terrain, ground) in sites() {
        let (size, up) = (terrain.grid().voxel_size(), terrain.grid().up(ground));
        for (index, voxels) in [3.0, 3.4, 7.0].into_iter().enumerate() {
            for (material, side) in [(AIR, -1.0), (ROCK, 1.0)] {
                let center =
                    ground + (up * side * (12.0 + 20.0 * index as f64) + vector(&mut rng)) * size;
                terrain.apply(&Edit::sphere(center, voxels * size, material)).unwrap();
                for direction in (0..100).map(|_| vector(&mut rng).normalize()) {
                    let on_sphere = center + direction * voxels * size;
                    let hit = terrain
                        .cast_ray(
                            on_sphere + direction * side * size,
                            -direction * side,
                            2.0 * size,
                        )
                        .unwrap();
                    assert!(
                        (hit.distance / size - 1.0).abs() < 0.1,
                        "{center:?}, {voxels}: {hit:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn a_tenth_of_a_voxel_moves_the_surface() {
    for (terrain, ground) in sites() {
        let (size, up, start) =
            (terrain.grid().voxel_size(), terrain.grid().up(ground), terrain.snapshot());
        let sphere = |center| Edit::sphere(center, 4.0 * size, AIR);
        let brush =
            |center| Brush::new(BrushTool::Remove, center, 4.0 * size).with_falloff(0.0).into();
        for dig in [&sphere as &dyn Fn(WorldPoint) -> Edit, &brush] {
            let floors = Vec::from_iter((0..12).map(|tenths| {
                terrain.restore(&start).unwrap();
                terrain.apply(&dig(ground + up * f64::from(tenths) * 0.1 * size)).unwrap();
                height(&terrain, ground)
            }));
            assert!(
                floors.windows(2).all(|pair| (pair[1] - pair[0] - 0.1).abs() < 0.03),
                "{ground:?}: {floors:?}"
            );
            assert!((floors[0] + 4.0).abs() < 0.15, "{floors:?}");
        }
    }
}

#[test]
fn each_brush_does_its_work_within_its_radius() {
    for (terrain, ground) in sites() {
        let (size, frame) = (terrain.grid().voxel_size(), terrain.grid().up_frame(ground));
        let at = |x: f64, y: f64| ground + frame * DVec3::new(x, y, 0.0) * size;
        let dab = |tool, strength| {
            terrain
                .apply(&Brush::new(tool, ground, 5.0 * size).with_strength(strength).into())
                .unwrap();
            height(&terrain, ground)
        };
        assert!(dab(BrushTool::Add(ROCK), 0.0).abs() < 1e-4);
        let (slight, raised) = (dab(BrushTool::Add(ROCK), 0.1), dab(BrushTool::Add(ROCK), 0.5));
        assert!(0.2 < slight && slight < 0.6 && raised > 2.0, "{slight}, {raised}");
        let smoothed = dab(BrushTool::Smooth, 1.0);
        assert!(raised - 0.6 < smoothed && smoothed < raised - 0.01, "{raised}, {smoothed}");
        let flattened =
            dab(BrushTool::Flatten { point: at(0.0, 0.7), normal: frame * DVec3::Y * 3.0 }, 1.0);
        assert!((flattened - 0.7).abs() < 0.02, "{flattened}");
        assert!(dab(BrushTool::Remove, 0.5) < -1.0);
        assert!(height(&terrain, at(9.5, 0.0)).abs() < 1e-4);
    }
}

#[test]
fn paint_changes_the_material_and_not_the_shape() {
    let terrain = Terrain::new(Grid::flat(1.0).unwrap(), Seeded::new(1).smooth());
    let center = terrain.spawn_point([0.0; 3], 0.0).unwrap();
    let (before, cells) = (
        terrain.snapshot(),
        RegionBounds::from_cell(terrain.grid().to_grid(center).cell()).grown(5),
    );
    for strength in [0.3, 1.0] {
        let brush = Brush::new(BrushTool::Paint(Seeded::SNOW), center, 12.0)
            .with_falloff(0.0)
            .with_strength(strength);
        terrain.apply(&brush.into()).unwrap();
        let after = terrain.snapshot();
        assert!(cells.cells().all(|cell| after.density(cell) == before.density(cell)));
        let solid = cells.cells().filter(|&cell| before.is_solid(cell)).count() as f64;
        let share =
            cells.cells().filter(|&cell| after.get(cell) == Seeded::SNOW).count() as f64 / solid;
        assert!((share - strength).abs() < 0.06, "{share}");
    }
}

#[test]
fn a_block_that_is_placed_and_taken_away_leaves_the_ground_as_it_was() {
    for (terrain, ground) in sites() {
        let (grid, up) = (terrain.grid(), terrain.grid().up(ground));
        let cell = terrain.cast_ray(ground + up, -up, 2.0).unwrap().previous.unwrap();
        let beside = ground + grid.up_frame(ground) * DVec3::X * 2.1 * grid.voxel_size();
        terrain.apply(&Edit::cell(cell, BRICK)).unwrap();
        assert!((height(&terrain, grid.to_world(cell.center())) - 1.0).abs() < 1e-4);
        assert!(height(&terrain, beside).abs() < 1e-4);
        terrain.apply(&Edit::cell(cell, AIR)).unwrap();
        assert!(height(&terrain, ground).abs() < 1e-4 && height(&terrain, beside).abs() < 1e-4);
    }
}

fn random_brush(rng: &mut Rng, grid: &Grid, region: &RegionBounds) -> Edit {
    let center = point_in(rng, grid, region);
    let flatten = BrushTool::Flatten { point: center, normal: vector(rng) };
    let tools = [
        BrushTool::Add(Seeded::SNOW),
        BrushTool::Remove,
        BrushTool::Smooth,
        flatten,
        BrushTool::Paint(Seeded::SAND),
    ];
    let brush =
        Brush::new(tools[rng.usize(..5)], center, (0.2 + 7.0 * rng.f64()) * grid.voxel_size());
    brush.with_strength(rng.f64()).with_falloff(rng.f64()).into()
}

#[test]
fn brushes_replay_undo_and_go_into_patches() {
    let mut rng = Rng::with_seed(5);
    for grid in [Grid::flat(0.3).unwrap(), Grid::planet(40.0, 1.0).unwrap()] {
        let [(terrain, region), (replica, _)] = [(); 2].map(|()| smooth_caves(&grid, 1));
        let start = terrain.snapshot();
        let mut undos = Vec::new();
        for edit in
            Vec::from_iter((0..60).map(|_| random_brush(&mut rng, &grid, &region.grown(-8))))
        {
            undos.push(terrain.apply(&edit).unwrap().undo());
            replica
                .apply(&postcard::from_bytes(&postcard::to_stdvec(&edit).unwrap()).unwrap())
                .unwrap();
        }
        let hash = |terrain: &Snapshot| terrain.hash_of(&RegionBounds::EVERYWHERE);
        let end = terrain.snapshot();
        assert!(hash(&end) == hash(&replica.snapshot()) && hash(&end) != hash(&start));

        let joiner = Terrain::new(grid.clone(), Seeded::new(1).smooth());
        joiner.apply_patch(&Patch::from_bytes(&end.patch().to_bytes()).unwrap()).unwrap();
        let joined = joiner.snapshot();
        for cell in region.cells().filter(|&cell| grid.contains(cell)) {
            assert_eq!(
                (joined.get(cell), joined.density(cell)),
                (end.get(cell), end.density(cell))
            );
            let is_inside = end.density(cell).cells() > 0.0;
            assert!(end.get(cell) == BRICK || end.is_solid(cell) == is_inside, "{cell:?}");
        }

        undos.iter().rev().for_each(|undo| _ = terrain.apply(undo).unwrap());
        assert_eq!(hash(&terrain.snapshot()), hash(&start));
    }
}

#[test]
fn a_dig_counts_each_cell_that_it_removes_once() {
    for (terrain, ground) in sites() {
        let (grid, before) = (terrain.grid(), terrain.snapshot());
        let removed = terrain
            .apply(&Edit::sphere(ground, 4.0 * grid.voxel_size(), AIR))
            .unwrap()
            .removed()
            .unwrap();
        let around =
            grid.regions_around(&WorldBox::around(ground, DVec3::splat(6.0 * grid.voxel_size())));
        let cells = around.iter().flat_map(RegionBounds::cells);
        let lost = cells.filter(|&cell| before.get(cell) != terrain.snapshot().get(cell)).count();
        assert_eq!(Vec::from_iter(removed), [(ROCK, lost as u64)]);
    }
}

#[test]
fn a_brush_that_cannot_work_is_refused_with_its_cause() {
    let grid = Grid::flat(1.0).unwrap();
    let (smooth, cubes) = (Terrain::new(grid.clone(), Level.smooth()), Terrain::new(grid, Level));
    let brush = Brush::new(BrushTool::Remove, [0.0; 3], 2.0);
    let flatten = BrushTool::Flatten { point: brush.center, normal: DVec3::ZERO };
    for (terrain, edit, cause) in [
        (&cubes, brush.into(), "one with a smooth material"),
        (
            &smooth,
            Brush { tool: BrushTool::Add(BRICK), ..brush }.into(),
            "solid and smooth, not material 20",
        ),
        (&smooth, Brush { tool: flatten, ..brush }.into(), "must be a direction"),
        (&smooth, Brush { radius: 129.0, ..brush }.into(), "at most 128 voxels"),
        (&smooth, brush.with_strength(f64::NAN).into(), "strength must be from 0 to 1"),
        (&smooth, Edit::cells(RegionBounds::EVERYWHERE, AIR), "the limit is 4194304"),
    ] {
        let refusal = terrain.apply(&edit).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

/// Rock below y = 0, with no densities.
struct Floor;

impl Source for Floor {
    fn region(&self, _: &Grid) -> RegionBounds {
        RegionBounds::new([-32, -32, -32], [32, 0, 32])
    }

    fn fill_brick(&self, _: &Grid, _: Cell, cells: &mut BrickCells) {
        *cells = BrickCells::filled(ROCK);
    }
}

#[test]
fn edits_are_exact_on_a_source_that_gives_only_materials() {
    let cases = [
        (-0.3, AIR, -0.3),
        (-1.7, AIR, -1.7),
        (0.0, AIR, 0.0),
        (2.0, AIR, 0.0),
        (0.3, ROCK, 0.3),
        (-2.0, ROCK, 0.0),
    ];
    for (y, material, expected) in cases {
        let terrain = Terrain::new(Grid::flat(1.0).unwrap(), Floor.smooth());
        let (bottom, top) = if material == AIR { (y, 9.0) } else { (-9.0, y) };
        terrain.apply(&Edit::cuboid([-8.0, bottom, -8.0], [8.0, top, 8.0], material)).unwrap();
        let found = height(&terrain, WorldPoint::default());
        assert!((found - expected).abs() < 0.002, "{material:?} to {y}: {found}");
    }
}

#[test]
fn a_block_leaves_the_ground_of_such_a_source_level() {
    let terrain = Terrain::new(Grid::flat(1.0).unwrap(), Floor.smooth());
    terrain.apply(&Edit::cell(Cell::new(0, -1, 0), BRICK)).unwrap();
    assert!(height(&terrain, WorldPoint::new(1.05, 0.0, 0.5)).abs() < 0.002);
}

#[test]
fn a_long_thin_box_counts_toward_the_size_limit() {
    let terrain = Terrain::new(Grid::flat(1.0).unwrap(), Level.smooth());
    assert!(terrain.apply(&Edit::cuboid([0.0; 3], [5e6, 0.0, 0.0], AIR)).is_err());
}

#[test]
fn sweeps_end_however_far_they_go() {
    let terrain = Terrain::new(Grid::flat(1.0).unwrap(), Level.smooth());
    terrain.apply(&Edit::cuboid([4e4, -5.0, -9.0], [4e4 + 9.0, 9.0, 9.0], ROCK)).unwrap();
    let body = WorldBox::new(DVec3::new(0.0, 0.7, 0.0), DVec3::new(1.0, 1.7, 1.0));
    let sweep = |motion| terrain.snapshot().sweep_box(&body, motion).motion;
    assert_eq!(sweep(DVec3::Y * 1e200).y, 1e200);
    assert!(sweep(DVec3::X * 5e4).x < 4e4);
}

#[test]
fn a_table_that_adds_a_brick_keeps_a_smooth_source_smooth() {
    let (grid, mut materials) = (Grid::flat(1.0).unwrap(), Materials::default());
    materials.set(MaterialId(50), Material::new("brick", [9; 3])).unwrap();
    let plain = Terrain::new(grid.clone(), Seeded::new(7).smooth());
    let terrain = Terrain::builder(grid, Seeded::new(7).smooth()).materials(materials).build();
    assert_eq!(terrain.surface_height([0.3; 3]), plain.surface_height([0.3; 3]));
    assert!(!terrain.materials().get(MaterialId(50)).is_smooth());
}

#[test]
fn a_block_goes_on_the_ground_and_comes_off_it_with_no_dent() {
    for level in [0.0, 0.2, 0.4, 0.6, 0.9] {
        let terrain = Terrain::new(Grid::flat(1.0).unwrap(), Level.smooth());
        terrain.apply(&Edit::cuboid([-9.0, -3.0, -9.0], [9.0, level, 9.0], ROCK)).unwrap();
        let cell = terrain.cast_ray([0.5, 5.0, 0.5], DVec3::NEG_Y, 9.0).unwrap().previous;
        assert_eq!(cell, Some(Cell::new(0, 0, 0)));
        for material in [BRICK, AIR] {
            terrain.apply(&Edit::cell(Cell::new(0, 0, 0), material)).unwrap();
        }
        let dent = level - height(&terrain, WorldPoint::new(0.5, 0.0, 0.5));
        assert_eq!(dent.abs() < 0.002, level < 0.5, "{level}: {dent}");
    }
}
