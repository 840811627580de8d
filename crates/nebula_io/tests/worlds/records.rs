//! What is saved beside the cells.

use crate::samples::*;
use nebula_io::{Fault, Save, TerrainOptions, WorldFile};
use nebula_voxel::*;

fn level() -> Terrain {
    Terrain::new(Grid::flat(1.0).unwrap(), Level)
}

#[test]
fn gravity_and_records_last_until_they_are_changed_or_the_world_is_replaced() {
    let (_folder, path) = scratch();
    let terrain = level();
    let first =
        Save::new(&terrain.snapshot()).gravity(-2.5).record("chest", [1, 2]).record("boat", []);
    WorldFile::create(&path).unwrap().write(&first).unwrap();
    save(&path, &terrain);

    let file = WorldFile::open(&path).unwrap();
    assert_eq!(
        (file.gravity().unwrap(), file.record_keys().unwrap()),
        (-2.5, vec!["boat".into(), "chest".into()])
    );
    let second = Save::new(&file.terrain().unwrap().snapshot())
        .remove_record("boat")
        .record("cart", [9; 99_999]);
    file.write(&second).unwrap();
    for bad in [second.clone().gravity(f64::NAN), second.clone().record("k".repeat(1025), [])] {
        assert!(file.write(&bad.record("chest", [7])).is_err());
    }
    let found = ["boat", "cart", "chest"].map(|key| file.record(key).unwrap());
    assert_eq!(found, [None, Some(vec![9; 99_999]), Some(vec![1, 2])]);
    drop((file, second));

    let file = WorldFile::replace(&path).unwrap();
    file.save(&level().snapshot()).unwrap();
    assert_eq!((file.gravity().unwrap(), file.record_keys().unwrap().len()), (-9.81, 0));
}

#[test]
fn a_planet_saved_without_gravity_has_that_of_its_preset() {
    let (_folder, path) = scratch();
    save(&path, &Terrain::new(Planet::MOON.grid(1.0).unwrap(), Level));
    assert_eq!(WorldFile::open(&path).unwrap().gravity().unwrap(), Planet::MOON.gravity);
}

#[test]
fn materials_come_from_a_newer_table_then_the_save_then_the_source() {
    let table = |entries: &[(u16, &str)]| {
        let mut materials = Materials::default();
        for &(id, name) in entries {
            materials.set(MaterialId(id), Material::new(name, [1; 3])).unwrap();
        }
        materials
    };
    let (_folder, path) = scratch();
    let builder = Terrain::builder(Grid::flat(1.0).unwrap(), Seeded::new(1));
    save(&path, &builder.materials(table(&[(1, "granite"), (3, "moss")])).build());
    let file = WorldFile::open(&path).unwrap();
    let names = |terrain: &Terrain| {
        [1, 2, 3, 9].map(|id| terrain.materials().get(MaterialId(id)).name.clone())
    };
    assert_eq!(names(&file.terrain().unwrap()), ["granite", "soil", "moss", ""]);

    let newer = TerrainOptions::default().materials(table(&[(3, "lawn"), (9, "ore")]));
    file.save(&file.terrain_with_options(newer).unwrap().snapshot()).unwrap();
    assert_eq!(names(&file.terrain().unwrap()), ["granite", "soil", "lawn", "ore"]);
}

#[test]
fn densities_are_saved() {
    let (_folder, path) = scratch();
    let terrain = level();
    let region = RegionBounds::new([-20, -3, 10], [5, 2, 19]);
    let value = |cell: Cell| {
        (
            cell,
            MaterialId(cell.0.y.max(0) as u16),
            Density::new(f64::from(cell.0.x * cell.0.z) / 97.0).unwrap(),
        )
    };
    terrain.apply_patch(&Patch::from_cells(region.cells().map(value)).unwrap()).unwrap();
    save(&path, &terrain);
    let opened = WorldFile::open(&path).unwrap().terrain().unwrap().snapshot();
    assert!(
        region.cells().all(|cell| (cell, opened.get(cell), opened.density(cell)) == value(cell))
    );
}

#[test]
fn a_damaged_record_is_an_error() {
    let (_folder, path) = scratch();
    let bytes = *b"a chest of gold, 0123456789";
    WorldFile::create(&path)
        .unwrap()
        .write(&Save::new(&level().snapshot()).record("chest", bytes))
        .unwrap();
    let mut whole = std::fs::read(&path).unwrap();
    let at = whole.windows(bytes.len()).position(|window| window == bytes).unwrap();
    whole[at] ^= 1;
    std::fs::write(&path, whole).unwrap();
    let file = WorldFile::open(&path).unwrap();
    assert!(matches!(file.record("chest").unwrap_err().fault, Fault::Damaged { .. }));
    assert!(file.verify().is_err());
}
