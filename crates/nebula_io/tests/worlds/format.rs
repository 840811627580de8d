//! What every later release has to keep. If one of these fails, a saved world would open as other terrain.
//! Raise a version and keep the old behaviour for old files; never change a fixture or a hash.

use crate::samples::*;
use nebula_io::WorldFile;
use nebula_voxel::*;

fn hash(cells: &[MaterialId]) -> u32 {
    crc32fast::hash(&Vec::from_iter(cells.iter().flat_map(|id| id.0.to_le_bytes())))
}

#[test]
fn the_worlds_of_format_1_open_whole() {
    let hashes = worlds().map(|(name, expected, ground)| {
        let path = format!("{}/tests/worlds/format-1/{name}.nebula", env!("CARGO_MANIFEST_DIR"));
        let file = WorldFile::open_read_only(path).unwrap();
        assert_same(&file.terrain().unwrap(), &expected, ground);
        assert!(file.verify().unwrap().edited_bricks > 1);
        hash(&cells(&file.terrain().unwrap(), ground))
    });
    assert_eq!(hashes, [118640520, 2642952419, 3836190624, 143334336, 1650171104]);
}

#[test]
fn seeded_terrain_of_version_1_keeps_its_cells() {
    let grids = [
        Grid::flat(1.0),
        Grid::flat(0.1),
        Grid::flat(8.0),
        Grid::planet(256.0, 1.0),
        Planet::MOON.grid(4.0),
        Planet::EARTH.grid(0.5),
    ];
    let hashes = grids.map(|grid| {
        let mut all = Vec::new();
        for (seed, place) in
            [(0, [9.0, 9.0, 9.0]), (7, [-3e3, 40.0, 2e3]), (u64::MAX, [50.0, -7e4, 1e3])]
        {
            let terrain = Terrain::new(grid.clone().unwrap(), Seeded::new(seed));
            all.extend(cells(&terrain, terrain.spawn_point(place, 0.0).unwrap()));
        }
        hash(&all)
    });
    assert_eq!(
        (Seeded::VERSION, hashes),
        (1, [2252942887, 947499997, 4069013880, 3119603365, 2254287427, 191551843])
    );
}
