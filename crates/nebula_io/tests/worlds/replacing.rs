//! A save reaches the path or fails, and destroys no other world.

use crate::samples::*;
use nebula_io::{Fault, Save, WorldFile};
use nebula_voxel::*;
use std::fs;
use std::path::Path;

const MARK: [f64; 3] = [0.5, 3.5, 0.5];

/// All of these have the same grid and source.
fn marked(material: u16) -> Terrain {
    let terrain = Terrain::new(Grid::flat(1.0).unwrap(), Level);
    mark(&terrain, material);
    terrain
}

fn mark(terrain: &Terrain, material: u16) {
    terrain.apply(&Edit::sphere(MARK, 2.0, MaterialId(material))).unwrap();
}

fn saved_mark(path: &Path) -> u16 {
    let file = WorldFile::open_read_only(path).unwrap();
    file.verify().unwrap();
    file.terrain().unwrap().material_at(MARK).0
}

#[test]
fn another_world_is_replaced_only_by_a_call_that_says_so() {
    let (_folder, path) = scratch();
    let first = marked(1);
    save(&path, &first);
    let before = fs::read(&path).unwrap();
    for open in [WorldFile::create, WorldFile::open] {
        let file = open(&path).unwrap();
        file.verify().unwrap();
        assert!(matches!(file.save(&marked(2).snapshot()).unwrap_err().fault, Fault::OtherWorld));
    }
    assert!(fs::read(&path).unwrap() == before);

    WorldFile::replace(&path).unwrap().save(&marked(2).snapshot()).unwrap();
    let refusal = WorldFile::create(&path).unwrap().save(&first.snapshot()).unwrap_err();
    assert!(matches!(refusal.fault, Fault::OtherWorld));
    assert_eq!(saved_mark(&path), 2);

    fs::write(&path, "notes").unwrap();
    assert!(matches!(WorldFile::replace(&path).unwrap_err().fault, Fault::NotAWorld));
}

#[test]
fn the_same_world_is_saved_again_through_any_handle() {
    let (_folder, path) = scratch();
    let terrain = marked(1);
    for material in 2..5 {
        mark(&terrain, material);
        save(&path, &terrain);
        assert_eq!(saved_mark(&path), material);
    }
    let file = WorldFile::create(&path).unwrap();
    let opened = file.terrain().unwrap();
    mark(&opened, 9);
    file.save(&opened.snapshot()).unwrap();
    drop((file, opened));
    assert_eq!(saved_mark(&path), 9);
}

#[test]
fn a_save_fails_once_its_file_is_deleted_moved_or_replaced() {
    type Mishap = fn(&Path, &Path) -> std::io::Result<()>;
    let mishaps: [(Mishap, Option<u16>); 4] = [
        (|path, _| fs::remove_file(path), None),
        (|path, other| fs::rename(path, other), None),
        (|path, other| fs::rename(other, path), Some(7)),
        (|path, other| fs::write(path, fs::read(other)?), Some(7)),
    ];
    for (mishap, left) in mishaps {
        for has_saved in [false, true] {
            let (folder, path) = scratch();
            let [other, rescued] =
                ["other.nebula", "rescued.nebula"].map(|name| folder.path().join(name));
            save(&path, &marked(1));
            save(&other, &marked(7));
            let file = WorldFile::open(&path).unwrap();
            let terrain = file.terrain().unwrap();
            if has_saved {
                file.save(&terrain.snapshot()).unwrap();
            }
            mark(&terrain, 2);
            mishap(&path, &other).unwrap();
            let before = fs::read(&path).ok();

            assert!(matches!(file.save(&terrain.snapshot()).unwrap_err().fault, Fault::Displaced));
            save(&rescued, &terrain);
            drop((file, terrain));
            assert!(fs::read(&path).ok() == before, "not even closing writes to it");
            assert_eq!(path.exists().then(|| saved_mark(&path)), left);
            assert_eq!(saved_mark(&rescued), 2);
        }
    }
}

#[test]
fn a_save_fails_if_its_file_is_deleted_while_it_writes() {
    let (_folder, path) = scratch();
    let file = WorldFile::create(&path).unwrap();
    let terrain = marked(1);
    file.save(&terrain.snapshot()).unwrap();
    mark(&terrain, 2);
    let outcome = file.save_with_progress(&terrain.snapshot(), |_| _ = fs::remove_file(&path));
    assert!(matches!(outcome.unwrap_err().fault, Fault::Displaced));
}

#[test]
fn a_handle_that_saved_one_world_does_not_take_another_for_it() {
    let (_folder, path) = scratch();
    let file = WorldFile::create(&path).unwrap();
    file.save(&marked(1).snapshot()).unwrap();
    assert!(matches!(file.save(&marked(2).snapshot()).unwrap_err().fault, Fault::OtherWorld));
    drop(file);
    assert_eq!(saved_mark(&path), 1);
}

#[test]
fn a_world_whose_file_was_deleted_is_rescued_with_its_gravity_and_records() {
    let (folder, path) = scratch();
    let terrain = marked(1);
    let file = WorldFile::create(&path).unwrap();
    file.write(&Save::new(&terrain.snapshot()).gravity(-2.0).record("chest", [7])).unwrap();
    fs::remove_file(&path).unwrap();
    mark(&terrain, 2);

    let rescued = WorldFile::create(folder.path().join("rescued.nebula")).unwrap();
    rescued.write(&Save::copy_of(&file, &terrain.snapshot()).unwrap()).unwrap();
    assert_eq!(rescued.gravity().unwrap(), -2.0);
    assert_eq!(rescued.record("chest").unwrap(), Some(vec![7]));
    assert_eq!(rescued.terrain().unwrap().material_at(MARK).0, 2);
}
