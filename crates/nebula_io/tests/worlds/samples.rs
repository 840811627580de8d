//! Worlds to save, and what it means for two to be the same.

use fastrand::Rng;
use nebula_io::WorldFile;
use nebula_voxel::*;
use std::path::{Path, PathBuf};

pub const ROCK: MaterialId = MaterialId::ROCK;

/// A path in a folder that goes when the first is dropped.
pub fn scratch() -> (tempfile::TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("world.nebula");
    (folder, path)
}

pub fn save(path: &Path, terrain: &Terrain) {
    WorldFile::create(path).unwrap().save(&terrain.snapshot()).unwrap();
}

/// One world on each kind of source, with a place on its ground. The fixtures hold these, so they must
/// not change.
pub fn worlds() -> [(&'static str, Terrain, WorldPoint); 5] {
    let heights = |width, height| {
        HeightMap::new(width, height, (0..width * height).map(|i| (i * 7 % 23) as f32).collect())
            .unwrap()
    };
    let globe = Georeference::Degrees { first: LatLon::new(80.0, -170.0), step: [10.0, 9.0] };
    let globe = heights(36, 18)
        .with_georeference(globe)
        .unwrap()
        .with_seed(5)
        .with_scale(0.5, -3.0)
        .unwrap();
    let mut cube = Cube::new(6);
    cube.fill(&RegionBounds::new([3, 0, 5], [60, 21, 50]), MaterialId(300));
    cube.border_materials[0] = ROCK;
    let flat = Grid::flat(0.5).unwrap().with_origin([0.25, -3.0, 1.0]).unwrap();
    let sheared =
        Grid::sheared(glam::DMat3::from_cols(DVec3::X, DVec3::Y, DVec3::new(0.3, 0.0, 1.0)))
            .unwrap();
    [
        (
            "seeded",
            Terrain::builder(Planet::EARTH.grid(1.0).unwrap(), Seeded::new(7).with_sea(2.5)),
        ),
        ("globe", Terrain::builder(Grid::planet(300.0, 1.0).unwrap(), globe)),
        (
            "heights",
            Terrain::builder(flat.clone(), heights(40, 30).with_sample_spacing(1.5).unwrap()),
        ),
        ("cube", Terrain::builder(flat, cube)),
        ("level", Terrain::builder(sheared, Level)),
    ]
    .map(|(name, builder)| {
        let plain = builder.build().snapshot();
        let mut materials = plain.materials().clone();
        materials
            .set(
                MaterialId(9),
                Material {
                    friction: 0.05, restitution: 0.25, ..Material::new("glacé", [1, 2, 3])
                },
            )
            .unwrap();
        materials
            .set(MaterialId(10), Material { solid: false, ..Material::new("reed", [4, 5, 6]) })
            .unwrap();
        let terrain = plain.to_builder().materials(materials).build();
        let ground = terrain.spawn_point([12.0; 3], 0.0).unwrap();
        for (offset, radius, material) in [(0.0, 7.0, 0), (5.0, 3.0, 9), (-4.0, 2.0, 10)] {
            terrain
                .apply(&Edit::sphere(ground + DVec3::X * offset, radius, MaterialId(material)))
                .unwrap();
        }
        (name, terrain, ground)
    })
}

pub fn random_edit(rng: &mut Rng, around: WorldPoint) -> Edit {
    let center = around + DVec3::from([(); 3].map(|()| rng.f64() * 60.0 - 30.0));
    Edit::sphere(
        center,
        1.0 + rng.f64() * rng.f64() * 25.0,
        MaterialId(rng.u16(..4) * rng.u16(..6)),
    )
}

/// The cells within 64 of a place.
pub fn cells(terrain: &Terrain, around: WorldPoint) -> Vec<MaterialId> {
    let (terrain, middle) = (terrain.snapshot(), terrain.grid().to_grid(around).cell());
    let bricks = RegionBounds::new([-4; 3], [5; 3]).cells().map(|offset| middle + offset.0 * 16);
    let mut cells = Vec::new();
    bricks
        .filter(|&cell| terrain.grid().contains(cell))
        .for_each(|cell| cells.extend_from_slice(terrain.brick(cell).as_mut_slice()));
    cells
}

#[track_caller]
pub fn assert_same(found: &Terrain, expected: &Terrain, around: WorldPoint) {
    assert_eq!((found.grid(), found.materials()), (expected.grid(), expected.materials()));
    // What is known without reading comes first.
    let afar = |terrain: Snapshot| {
        let middle = terrain.grid().to_grid(around).cell();
        (
            Vec::from_iter(terrain.extent()),
            [5, 2].map(|level| terrain.sample(middle, level).as_mut_slice().to_vec()),
        )
    };
    assert!(afar(found.snapshot()) == afar(expected.snapshot()));
    assert!(cells(found, around) == cells(expected, around));
    assert_eq!(found.check_reads(&mut 0), Ok(()));
}

pub fn record_count(path: &Path) -> u64 {
    WorldFile::open_read_only(path).unwrap().verify().unwrap().records
}

/// The bytes of one of the [`worlds`], as the first release saved it.
pub fn format_1(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/worlds/format-1/{name}.nebula", env!("CARGO_MANIFEST_DIR")))
        .unwrap()
}

/// Makes the page that holds a byte pass its checksum again.
pub fn mend_page_checksum(bytes: &mut [u8], at: usize) {
    let number = (at - 16) / 4100;
    let (page, sum) = bytes[16 + number * 4100..][..4100].split_at_mut(4096);
    let checked = [&(number as u64).to_le_bytes(), &*page].concat();
    sum.copy_from_slice(&crc32fast::hash(&checked).to_le_bytes());
}
