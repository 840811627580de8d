//! What is saved comes back, and costs what has changed.

use crate::samples::*;
use fastrand::Rng;
use nebula_io::{Fault, WorldFile};
use nebula_voxel::*;

#[test]
fn a_world_that_is_saved_and_opened_again_and_again_matches_one_kept_in_memory() {
    let mut rng = Rng::with_seed(1);
    for (_, model, ground) in worlds() {
        let (_folder, path) = scratch();
        save(&path, &model);
        for _ in 0..6 {
            let file = WorldFile::open(&path).unwrap();
            let terrain = file.terrain().unwrap();
            if rng.bool() {
                assert_same(&terrain, &model, ground);
            }
            for _ in 0..3 {
                let edit = random_edit(&mut rng, ground);
                [&terrain, &model].iter().for_each(|terrain| _ = terrain.apply(&edit).unwrap());
                file.save(&terrain.snapshot()).unwrap();
            }
        }
        // A copy needs nothing beside it.
        let (_other, copy) = scratch();
        save(&copy, &WorldFile::open_read_only(&path).unwrap().terrain().unwrap());
        std::fs::remove_file(path).unwrap();
        assert_same(&WorldFile::open(&copy).unwrap().terrain().unwrap(), &model, ground);
    }
}

#[test]
fn saving_again_writes_only_what_changed() {
    for (name, terrain, ground) in worlds() {
        let (_folder, path) = scratch();
        save(&path, &terrain);
        let before = record_count(&path);
        let file = WorldFile::open(&path).unwrap();
        let terrain = file.terrain().unwrap();
        file.save(&terrain.snapshot()).unwrap();
        let middle = terrain.grid().to_world(terrain.grid().to_grid(ground).cell().center());
        terrain.apply(&Edit::sphere(middle, 0.01, MaterialId(77))).unwrap();
        (0..3).for_each(|_| file.save(&terrain.snapshot()).unwrap());
        drop((file, terrain));
        // One brick, and a branch for each level above it.
        assert!((2..=27).contains(&(record_count(&path) - before)), "{name}");
    }
}

#[test]
fn a_box_a_million_cells_wide_stays_a_few_records() {
    let ((_folder, path), (_other, copy)) = (scratch(), scratch());
    let terrain = Terrain::new(Grid::flat(1.0).unwrap(), ());
    terrain.apply(&Edit::cuboid([-1e6, -3.0, -1e6], [1e6, 5.0, 1e6], ROCK)).unwrap();
    save(&path, &terrain);
    save(&copy, &WorldFile::open(&path).unwrap().terrain().unwrap());
    assert!(record_count(&copy) == record_count(&path) && record_count(&path) < 1000);
    assert_same(
        &WorldFile::open(&copy).unwrap().terrain().unwrap(),
        &terrain,
        [1e6, 0.0, 1e6].into(),
    );
}

#[test]
fn unused_records_are_dropped_but_not_from_under_an_old_snapshot() {
    let ((_folder, path), mut rng) = (scratch(), Rng::with_seed(2));
    let [_, _, (_, model, ground), ..] = worlds();
    (0..20).for_each(|_| _ = model.apply(&random_edit(&mut rng, ground)).unwrap());
    save(&path, &model);
    let file = WorldFile::open(&path).unwrap();
    // Nothing has been read of the old one, and the first edit hides all of it.
    let (old, terrain) = (file.terrain().unwrap(), file.terrain().unwrap());
    terrain.apply(&Edit::cuboid([-512.0; 3], [512.0; 3], ROCK)).unwrap();
    for _ in 0..100 {
        (0..10).for_each(|_| _ = terrain.apply(&random_edit(&mut rng, ground)).unwrap());
        file.save(&terrain.snapshot()).unwrap();
    }
    assert_same(&old, &model, ground);
    let expected = cells(&terrain, ground);
    drop((file, old, terrain));
    assert!(record_count(&path) < 7000, "{}", record_count(&path));
    assert!(cells(&WorldFile::open(&path).unwrap().terrain().unwrap(), ground) == expected);

    // Another world in its place leaves nothing of it.
    let other = Terrain::new(Grid::flat(1.0).unwrap(), Level);
    WorldFile::replace(&path).unwrap().save(&other.snapshot()).unwrap();
    assert_eq!(record_count(&path), 1);
}

#[test]
fn the_game_reads_and_edits_while_a_snapshot_is_saved() {
    let ((_folder, path), mut rng) = (scratch(), Rng::with_seed(3));
    let [(_, model, ground), ..] = worlds();
    save(&path, &model);
    let file = WorldFile::open(&path).unwrap();
    let terrain = file.terrain().unwrap();
    for _ in 0..8 {
        let (snapshot, saved, mut shares) =
            (terrain.snapshot(), model.snapshot().to_builder().build(), Vec::new());
        std::thread::scope(|scope| {
            scope.spawn(|| file.save_with_progress(&snapshot, |share| shares.push(share)).unwrap());
            for edit in (0..5).map(|_| random_edit(&mut rng, ground)) {
                [&terrain, &model].iter().for_each(|terrain| _ = terrain.apply(&edit).unwrap());
            }
        });
        assert!(shares.is_sorted() && shares.ends_with(&[1.0]));
        assert_same(&file.terrain().unwrap(), &saved, ground);
    }
    assert_same(&terrain, &model, ground);
}

struct Floor(Option<u32>);

impl Source for Floor {
    fn region(&self, grid: &Grid) -> RegionBounds {
        Level.region(grid)
    }

    fn fill_brick(&self, _: &Grid, _: Cell, cells: &mut BrickCells) {
        *cells = BrickCells::filled(ROCK);
    }

    fn recipe(&self) -> Option<Recipe> {
        self.0.map(|version| Recipe::Own { name: "floor".into(), version })
    }
}

#[test]
fn a_source_of_your_own_is_checked_by_name_and_version() {
    let ((folder, path), grid) = (scratch(), Grid::flat(1.0).unwrap());
    let file = WorldFile::create(&path).unwrap();
    assert!(matches!(file.terrain().unwrap_err().fault, Fault::NothingSaved));
    assert!(matches!(
        file.save(&Terrain::new(grid.clone(), Floor(None)).snapshot()).unwrap_err().fault,
        Fault::UnnamedSource
    ));
    drop(file);
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);

    let terrain = Terrain::new(grid, Floor(Some(2)).with_sea(3.0));
    save(&path, &terrain);
    let file = WorldFile::open(&path).unwrap();
    assert_same(&file.terrain_with(Floor(Some(2))).unwrap(), &terrain, WorldPoint::default());
    assert_same(
        &file.terrain_with(Floor(Some(2)).with_sea(3.0)).unwrap(),
        &terrain,
        WorldPoint::default(),
    );
    for wrong in [
        file.terrain(),
        file.terrain_with(Floor(Some(3))),
        file.terrain_with(Level),
        file.terrain_with(Floor(Some(2)).with_sea(4.0)),
    ] {
        assert!(
            wrong.unwrap_err().to_string().contains("saved on the source \"floor\", version 2")
        );
    }
}

#[test]
fn the_shapes_of_materials_are_saved() {
    let (_folder, path) = scratch();
    let mut materials = Materials::default();
    let shape = MaterialShape::ramp(Face::NegY, Face::NegZ).unwrap();
    materials.set(MaterialId(3), Material { shape, ..Material::default() }).unwrap();
    let terrain = Terrain::builder(Grid::flat(1.0).unwrap(), Level).materials(materials).build();
    terrain.apply(&Edit::cell(Cell::new(0, 0, 0), MaterialId(3))).unwrap();
    save(&path, &terrain);

    let opened = WorldFile::open(&path).unwrap().terrain().unwrap();
    assert_eq!(opened.materials(), terrain.materials());
    assert!((opened.surface_height([0.5, 0.0, 0.25]).unwrap() - 0.75).abs() < 1e-9);
}
