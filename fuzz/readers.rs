//! Feeds the reader that `READER` names: an extension such as `vox` or `hgt.gz`, or `nebula`, `patch` or `toml`.

#![no_main]

use nebula_io::{Format, WorldFile};
use nebula_voxel::{DVec3, Edit, Grid, MaterialId, Patch, Terrain};
use std::path::Path;
use std::sync::LazyLock;

static READER: LazyLock<String> = LazyLock::new(|| std::env::var("READER").expect("READER names a reader"));

/// Whatever is accepted must also be usable.
fn play(terrain: &Terrain) {
    let snapshot = terrain.snapshot();
    for cells in snapshot.extent().take(1) {
        let corner = terrain.grid().to_world(cells.min.center());
        terrain.cast_ray(corner, DVec3::ONE, 40.0 * terrain.grid().voxel_size());
        snapshot.sample(cells.min, 3);
        _ = terrain.apply(&Edit::cell(cells.min, MaterialId::AIR));
    }
}

/// The input is a saved world whose checksums are put right, so that changes get past them.
fn world(bytes: &[u8]) {
    let mut bytes = bytes.to_vec();
    for (page, number) in bytes.get_mut(16..).unwrap_or_default().chunks_exact_mut(4100).zip(0_u64..).skip(1) {
        let sum = crc32fast::hash(&[&number.to_le_bytes(), &page[..4096]].concat());
        page[4096..].copy_from_slice(&sum.to_le_bytes());
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    if let Ok(file) = WorldFile::open_read_only(&file) {
        _ = file.terrain().inspect(play);
        _ = file.verify();
    }
}

/// The input is a patch without its checksum.
fn patch(bytes: &[u8]) {
    if let Ok(patch) = Patch::from_bytes(&[bytes, &crc32fast::hash(bytes).to_le_bytes()].concat()) {
        let terrain = Terrain::new(Grid::flat(1.0).unwrap(), ());
        _ = terrain.apply_patch(&patch);
        play(&terrain);
    }
}

libfuzzer_sys::fuzz_target!(
    init: {
        // redb may panic on a crafted index, which the library turns into an error.
        let abort = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            if panic.location().is_none_or(|place| place.file().contains("nebula_") || *READER != "nebula") {
                abort(panic);
            }
        }));
    },
    |bytes: &[u8]| match READER.as_str() {
        "nebula" => world(bytes),
        "patch" => patch(bytes),
        "toml" => _ = nebula_scene::Scene::parse(&String::from_utf8_lossy(bytes), Path::new("/nowhere/scene.toml")),
        extension => {
            let format = Format::of(&Path::new("input").with_extension(extension)).expect("a known extension");
            if let Ok(import) = format.read(bytes) {
                play(&Terrain::new(Grid::flat(1.0).unwrap(), import.into_source()));
            }
        }
    }
);
