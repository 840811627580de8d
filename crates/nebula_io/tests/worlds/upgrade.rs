//! Worlds of format 1 become those of format 2 at their first save.

use crate::samples::*;
use nebula_io::{Save, WorldFile};
use nebula_voxel::*;
use std::fs;

fn version(path: &std::path::Path) -> u8 {
    fs::read(path).unwrap()[8]
}

#[test]
fn a_world_is_untouched_until_its_first_save_and_whole_after_it() {
    for (name, expected, ground) in worlds() {
        let (_folder, path) = scratch();
        fs::write(&path, format_1(name)).unwrap();
        let file = WorldFile::open(&path).unwrap();
        let terrain = file.terrain().unwrap();
        assert!(fs::read(&path).unwrap() == format_1(name));
        file.write(&Save::new(&terrain.snapshot()).record("chest", [1])).unwrap();
        drop((file, terrain));

        assert_eq!(version(&path), 2);
        let (_other, fresh) = scratch();
        save(&fresh, &expected);
        assert!(record_count(&path) <= record_count(&fresh), "the old trees are dropped");
        let file = WorldFile::open(&path).unwrap();
        let upgraded = file.terrain().unwrap();
        assert_same(&upgraded, &expected, ground);
        let [found, hash] = [upgraded, expected]
            .map(|terrain| terrain.snapshot().hash_of(&RegionBounds::EVERYWHERE));
        assert_eq!((found, file.record("chest").unwrap()), (hash, Some(vec![1])));
    }
}

#[test]
fn an_upgrade_that_was_cut_off_before_the_version_was_stamped_is_whole() {
    let (_folder, path) = scratch();
    let [.., (name, expected, ground)] = worlds();
    save(&path, &expected);
    fs::write(&path, [&format_1(name)[..16], &fs::read(&path).unwrap()[16..]].concat()).unwrap();
    let file = WorldFile::open(&path).unwrap();
    assert_same(&file.terrain().unwrap(), &expected, ground);
    file.save(&expected.snapshot()).unwrap();
    assert_eq!(version(&path), 2);
}

#[test]
fn damage_is_an_error_or_no_difference_before_and_after_the_upgrade() {
    let (_folder, path) = scratch();
    let [.., (name, expected, ground)] = worlds();
    let whole = format_1(name);
    let hash = |terrain: &Terrain| terrain.snapshot().hash_of(&RegionBounds::EVERYWHERE);
    let mut upgraded_with_losses = 0;
    for at in
        (4116..whole.len()).filter(|&at| whole[at] != 0 && lies_in_a_record(&whole, at)).step_by(23)
    {
        // With the page's checksum put right, only one record is lost.
        let mut bytes = whole.clone();
        bytes[at] ^= 0x10;
        mend_page_checksum(&mut bytes, at);
        fs::write(&path, bytes).unwrap();
        let Ok(file) = WorldFile::open(&path) else { continue };
        let Ok(terrain) = file.terrain() else { continue };
        let is_damaged = terrain.check_reads(&mut 0).is_err();
        assert!(is_damaged || hash(&terrain) == hash(&expected));
        let before = cells(&terrain, ground);
        if file.save(&terrain.snapshot()).is_err() {
            // The byte was in one of redb's own tables.
            continue;
        }
        drop((file, terrain));

        let file = WorldFile::open(&path).unwrap();
        let terrain = file.terrain().unwrap();
        assert!(cells(&terrain, ground) == before);
        assert_eq!(
            (terrain.check_reads(&mut 0).is_err(), file.verify().is_err()),
            (is_damaged, is_damaged)
        );
        upgraded_with_losses += usize::from(is_damaged);
    }
    assert!(upgraded_with_losses > 5, "{upgraded_with_losses}");
}

/// Whether a byte is in a leaf of redb's index and well past its keys. Forged damage elsewhere may abort a save.
fn lies_in_a_record(bytes: &[u8], at: usize) -> bool {
    const LEAF: u8 = 1;
    let start = 16 + (at - 16) / 4100 * 4100;
    let entries = usize::from(bytes[start + 2]);
    bytes[start] == LEAF && entries > 3 && (start + 64 + 12 * entries..start + 4096).contains(&at)
}
