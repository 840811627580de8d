use crate::worlds::*;

fn bumpy_map(rng: &mut Rng, width: usize, height: usize) -> HeightMap {
    HeightMap::new(width, height, (0..width * height).map(|_| rng.f32() * 40.0 - 10.0).collect())
        .unwrap()
}

#[test]
fn a_height_map_is_solid_up_to_the_nearest_cell_with_air_beside_and_below() {
    let map = HeightMap::new(3, 2, vec![1.0, 2.4, 2.6, -3.0, 0.0, 7.0]).unwrap();
    let terrain =
        Terrain::new(Grid::flat(0.5).unwrap(), map.with_scale(0.5, 0.5).unwrap()).snapshot();
    for cell in RegionBounds::new([-20; 3], [20; 3]).cells() {
        let row = [[2, 3, 4], [-2, 1, 8]].get(cell.0.z as usize);
        let top = row.and_then(|row| row.get(cell.0.x as usize));
        assert_eq!(
            terrain.is_solid(cell),
            top.is_some_and(|top| (-3..*top).contains(&cell.0.y)),
            "{cell:?}"
        );
    }
}

#[test]
fn spacing_stretches_a_height_map_and_voids_are_filled() {
    let map =
        HeightMap::new(3, 1, vec![0.0, f32::NAN, 40.0]).unwrap().with_sample_spacing(5.0).unwrap();
    assert_eq!(map.range(), (0.0, 40.0));
    let terrain = Terrain::new(Grid::flat(1.0).unwrap(), map);
    let heights =
        [0.5, 2.5, 3.5, 7.5, 12.5, 14.5, 15.5].map(|x| terrain.surface_height([x, 0.0, 4.5]));
    assert_eq!(
        heights,
        [Some(0.0), Some(0.0), Some(4.0), Some(20.0), Some(40.0), Some(40.0), None]
    );
    assert_eq!(HeightMap::new(1, 1, vec![f32::NAN]).unwrap_err(), Error::HeightMapVoid);
    assert!(HeightMap::new(2, 2, vec![0.0; 3]).is_err());
}

/// Rays skip what a survey calls uniform, so a wrong survey would be a hole in the ground.
pub fn check_surveys(grid: &Grid, source: &impl Source, around: &RegionBounds, rng: &mut Rng) {
    let mut sure = 0;
    for _ in 0..400 {
        let reach = 1 << rng.u8(..8);
        let near = RegionBounds::from_cell(cell_in(rng, around)).grown(reach);
        let Some(region) = region_in(rng, &near).intersection(&source.region(grid)) else {
            continue;
        };
        let survey = source.survey(grid, &region);
        sure += usize::from(survey != Survey::Unknown);
        for y in [region.min.0.y, region.max.0.y - 1].repeat(3) {
            let (cell, mut cells) =
                (Cell(cell_in(rng, &region).0.with_y(y)), BrickCells::filled(AIR));
            source.fill_brick(grid, Cell(cell.0 & !15), &mut cells);
            match survey {
                Survey::Uniform(material) => assert_eq!(cells[cell], material, "{region:?}"),
                Survey::Among(materials) => assert!(materials.contains(&cells[cell]), "{region:?}"),
                Survey::Unknown => {}
            }
        }
    }
    assert!(sure > 20, "only {sure} surveys said anything");
}

#[test]
fn surveys_never_contradict_the_cells() {
    let mut rng = Rng::with_seed(1);
    for grid in flat_grids() {
        check_surveys(
            &grid,
            &Seeded::new(rng.u64(..)),
            &RegionBounds::new([-9000, -300, -9000], [9000, 200, 9000]),
            &mut rng,
        );
        let map = bumpy_map(&mut rng, 37, 21).with_scale(-1.5, 2.0).unwrap();
        for map in [map.clone(), map.with_sample_spacing(7.3).unwrap()] {
            check_surveys(&grid, &map, &map.region(&grid), &mut rng);
        }
        let mut cube = Cube::new(7);
        (0..4).for_each(|id| cube.fill(&region_in(&mut rng, &cube.bounds()), MaterialId(id)));
        cube.border_materials = [ROCK, ROCK, AIR, MaterialId(2)];
        check_surveys(&grid, &cube, &cube.bounds().grown(30), &mut rng);
    }
}

#[test]
fn seeded_terrain_has_hills_overhangs_caves_and_layers() {
    let terrain = Terrain::new(Grid::flat(1.0).unwrap(), Seeded::new(7)).snapshot();
    let (mut heights, mut overhangs, mut caves, mut tops) = (Vec::new(), 0, 0, Vec::new());
    for Cell(column) in RegionBounds::new([-20, 0, -20], [20, 1, 20]).cells() {
        let top = terrain.surface((column * 37).as_dvec3() + 0.5).unwrap();
        let is_open = |depth| !terrain.is_solid(top.cell + IVec3::NEG_Y * depth);
        overhangs += usize::from((1..8).any(is_open));
        caves += usize::from((30..60).any(is_open));
        heights.push(top.cell.0.y);
        tops.push(top.material);
    }
    assert!(heights.iter().max().unwrap() - heights.iter().min().unwrap() > 60);
    assert!(
        (16..400).contains(&overhangs) && (16..400).contains(&caves),
        "{overhangs} and {caves} of 1600"
    );
    assert!([ROCK, Seeded::GRASS].iter().all(|material| tops.contains(material)));
}

#[test]
fn coarse_samples_follow_the_ground_and_its_large_edits() {
    struct Slope;
    impl Source for Slope {
        fn region(&self, _: &Grid) -> RegionBounds {
            RegionBounds::new([0; 3], [96; 3])
        }
        fn fill_brick(&self, _: &Grid, min: Cell, cells: &mut BrickCells) {
            for cell in
                RegionBounds::new(min.0, min.0 + 16).cells().filter(|cell| cell.0.y < cell.0.x)
            {
                cells[cell] = ROCK;
            }
        }
    }
    let grid = Grid::flat(1.0).unwrap();
    let slope = HeightMap::new(96, 96, (0..96 * 96).map(|i| (i % 96) as f32).collect()).unwrap();
    for terrain in [
        Terrain::new(grid.clone(), Slope),
        Terrain::new(grid.clone(), slope),
        Terrain::new(grid, Seeded::new(2)),
    ] {
        terrain.apply(&Edit::sphere([80.0, 20.0, 50.0], 30.0, AIR)).unwrap();
        terrain.apply(&Edit::sphere([20.0, 90.0, 50.0], 30.0, ROCK)).unwrap();
        let terrain = terrain.snapshot();
        for (level, min) in [(0, [64, 0, 32]), (3, [0; 3]), (4, [0; 3]), (4, [0, -256, 0])] {
            let cells = terrain.sample(Cell(min.into()), level);
            let is_wrong = |&(offset, middle): &(Cell, Cell)| {
                (cells[offset] == AIR) != (terrain.get(middle) == AIR)
            };
            let wrong = BrickCells::samples(Cell(min.into()), level).filter(is_wrong).count();
            assert!(wrong <= if level == 0 { 0 } else { 100 }, "{wrong} at level {level}");
        }
    }
}
