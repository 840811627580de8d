//! Files that are not what they should be.

use crate::samples::*;
use fastrand::Rng;
use nebula_io::{Fault, WorldFile};
use nebula_voxel::*;
use std::fs;
use std::path::Path;

/// Why the file cannot be saved over, which leaves it as it was.
#[track_caller]
fn refusal(path: &Path) -> Fault {
    let before = fs::read(path).unwrap();
    let terrain = Terrain::new(Grid::flat(1.0).unwrap(), Level).snapshot();
    let error = WorldFile::replace(path).and_then(|file| file.save(&terrain)).unwrap_err();
    assert!(fs::read(path).unwrap() == before && error.to_string().contains("world.nebula"));
    error.fault
}

#[test]
fn a_file_that_is_not_a_saved_world_is_never_overwritten() {
    let (folder, path) = scratch();
    for bytes in [&b""[..], b"my notes", &[0; 100_000]] {
        fs::write(&path, bytes).unwrap();
        assert!(matches!(refusal(&path), Fault::NotAWorld));
    }
    fs::remove_file(&path).unwrap();
    drop(redb::Database::create(&path).unwrap());
    assert!(matches!(refusal(&path), Fault::NotAWorld));
    assert!(matches!(WorldFile::create(folder.path()).unwrap_err().fault, Fault::NotAWorld));

    // Nor is one that appears before the first save.
    fs::remove_file(&path).unwrap();
    let file = WorldFile::create(&path).unwrap();
    fs::write(&path, "mine").unwrap();
    assert!(file.save(&worlds()[4].1.snapshot()).is_err());
    assert_eq!(fs::read(&path).unwrap(), b"mine");
}

#[test]
fn a_file_that_is_in_use_read_only_cut_short_or_newer_is_refused_and_unchanged() {
    let ((_folder, path), [.., (_, terrain, ground)]) = (scratch(), worlds());
    save(&path, &terrain);
    let whole = fs::read(&path).unwrap();

    let held = WorldFile::open(&path).unwrap().terrain().unwrap();
    assert!(matches!(refusal(&path), Fault::InUse));
    assert!(matches!(WorldFile::open_read_only(&path).unwrap_err().fault, Fault::InUse));
    drop(held);
    let readers = [(); 2].map(|()| WorldFile::open_read_only(&path).unwrap());
    assert!(matches!(refusal(&path), Fault::InUse));
    assert!(matches!(readers[0].save(&terrain.snapshot()).unwrap_err().fault, Fault::ReadOnly));
    drop(readers);

    let writable = path.metadata().unwrap().permissions();
    let mut read_only = writable.clone();
    read_only.set_readonly(true);
    fs::set_permissions(&path, read_only).unwrap();
    assert!(matches!(refusal(&path), Fault::ReadOnly));
    assert_same(&WorldFile::open_read_only(&path).unwrap().terrain().unwrap(), &terrain, ground);
    fs::set_permissions(&path, writable).unwrap();
    assert!(fs::read(&path).unwrap() == whole);

    for length in [10, 16, 300, 4116, whole.len() / 2, whole.len() - 4100, whole.len() - 1] {
        fs::write(&path, &whole[..length]).unwrap();
        assert!(refusal(&path).to_string().contains("cut short"), "{length}");
    }

    let sum = crc32fast::hash(&[0, 0, 0, 0, 0, 0, 0, 0, 3, 0, 0, 0]);
    fs::write(&path, [&whole[..8], &[3, 0, 0, 0], &sum.to_le_bytes(), &whole[16..]].concat())
        .unwrap();
    assert!(matches!(refusal(&path), Fault::Newer { found: 3, known: 2, .. }));
}

#[test]
fn a_flipped_byte_gives_an_error_or_no_difference() {
    let ((_folder, path), mut rng) = (scratch(), Rng::with_seed(4));
    let [.., (_, terrain, ground), _] = worlds();
    // An older save is in the file too, and must not come back.
    let file = WorldFile::create(&path).unwrap();
    file.save(&terrain.snapshot()).unwrap();
    terrain.apply(&Edit::sphere(ground, 5.0, MaterialId(4))).unwrap();
    file.save(&terrain.snapshot()).unwrap();
    drop(file);
    let near = |terrain: &Terrain| {
        let bricks = RegionBounds::new([-1; 3], [4; 3]).cells().map(|index| Cell(index.0 * 16));
        (
            terrain.materials().clone(),
            Vec::from_iter(
                bricks.map(|cell| terrain.snapshot().brick(cell).as_mut_slice().to_vec()),
            ),
        )
    };
    let (whole, expected, mut errors) = (fs::read(&path).unwrap(), near(&terrain), 0);
    let stride = if std::env::var("NEBULA_THOROUGH").is_ok() { 1 } else { 7 };
    let is_near_data = |&at: &usize| {
        whole[at.saturating_sub(8)..whole.len().min(at + 8)]
            .iter()
            .any(|&byte| byte != 0 && byte != 255)
    };
    for at in (0..336).chain((336..whole.len()).filter(is_near_data).step_by(stride)) {
        for flip in [1 << rng.u8(..8), rng.u8(1..)] {
            let mut bytes = whole.clone();
            bytes[at] ^= flip;
            fs::write(&path, bytes).unwrap();
            let terrain = WorldFile::open(&path).and_then(|file| file.terrain());
            match terrain.map(|terrain| (near(&terrain), terrain.check_reads(&mut 0))) {
                Ok((found, Ok(()))) => assert!(found == expected, "byte {at} ^ {flip}"),
                Err(error) if error.to_string().contains("garbled") => {
                    panic!("byte {at} ^ {flip} made the store panic")
                }
                _ => errors += 1,
            }
        }
    }
    assert!(errors > 300, "{errors}");
}

#[test]
fn a_brick_that_cannot_be_read_is_solid_is_reported_and_stays_so_after_a_save() {
    let ((_folder, path), (_other, copy)) = (scratch(), scratch());
    let terrain = Terrain::new(Grid::flat(1.0).unwrap(), ());
    let places = || (0..400).map(|index| DVec3::new(f64::from(index) * 32.0 + 3.0, 3.0, 3.0));
    places().for_each(|place| _ = terrain.apply(&Edit::sphere(place, 2.0, MaterialId(7))).unwrap());
    save(&path, &terrain);
    let solids = |terrain: &Terrain| {
        places().filter(|&place| terrain.material_at(place + 9.0) == ROCK).count()
    };
    let whole = fs::read(&path).unwrap();
    let spoils_some = |&at: &usize| {
        fs::write(&path, [&whole[..at], &[!whole[at]], &whole[at + 1..]].concat()).unwrap();
        WorldFile::open(&path)
            .is_ok_and(|file| (1..100).contains(&solids(&file.terrain().unwrap())))
    };
    (0..whole.len()).step_by(4000).find(spoils_some).unwrap();
    // The second round is large enough for unused records to be dropped.
    for (count, z) in [(1, 100.0), (5000, 200.0), (1, 300.0)] {
        let (file, mut seen) = (WorldFile::open(&path).unwrap(), 0);
        let terrain = file.terrain().unwrap();
        let lost = places().filter(|&place| terrain.material_at(place) != MaterialId(7)).count();
        assert!(lost > 0 && lost == solids(&terrain));
        assert!(
            terrain.check_reads(&mut seen).unwrap_err().to_string().contains("fails its checksum")
        );
        assert_eq!(terrain.check_reads(&mut seen), Ok(()));
        for x in 0..count {
            terrain.apply(&Edit::sphere([f64::from(x) * -16.0 - 99.0, 3.0, z], 2.0, ROCK)).unwrap();
        }
        file.save(&terrain.snapshot()).unwrap();
        assert!(
            file.verify().is_err() && file.terrain().unwrap().material_at([-99.0, 3.0, z]) == ROCK
        );
        assert!(
            WorldFile::create(&copy).unwrap().save(&terrain.snapshot()).is_err() && !copy.exists()
        );
    }
    // An edit copies the stand-ins into sound records, which must not pass for the real ground.
    let file = WorldFile::open(&path).unwrap();
    let terrain = file.terrain().unwrap();
    places().for_each(|place| _ = terrain.apply(&Edit::sphere(place, 1.0, MaterialId(8))).unwrap());
    file.save(&terrain.snapshot()).unwrap();
    drop((terrain, file));
    assert!(WorldFile::open(&path).unwrap().terrain().unwrap().check_reads(&mut 0).is_err());
}

#[test]
fn damage_with_forged_checksums_never_panics_in_the_caller() {
    let ((_folder, path), mut rng) = (scratch(), Rng::with_seed(7));
    let [.., (name, terrain, _)] = worlds();
    save(&path, &terrain);
    for whole in [format_1(name), fs::read(&path).unwrap()] {
        let places =
            Vec::from_iter((4116..whole.len()).filter(|&at| !whole[at].is_multiple_of(255)));
        let is_refused = |_: &u32| {
            let mut bytes = whole.clone();
            let at = places[rng.usize(..places.len())];
            bytes[at] = rng.u8(..);
            mend_page_checksum(&mut bytes, at);
            fs::write(&path, bytes).unwrap();
            WorldFile::open_read_only(&path).and_then(|file| file.verify()).is_err()
        };
        assert!((0..1500).filter(is_refused).count() > 100);
    }
}

#[test]
fn a_closed_world_opens_again_while_another_thread_starts_processes() {
    let (_folder, path) = scratch();
    save(&path, &Terrain::new(Grid::flat(1.0).unwrap(), Level));
    let start = || std::process::Command::new(std::env::current_exe()?).arg("--list").output();
    let starter = std::thread::spawn(move || (0..200).for_each(|_| _ = start().unwrap()));
    while !starter.is_finished() {
        WorldFile::open(&path).unwrap();
    }
    starter.join().unwrap();
}
