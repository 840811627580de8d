//! Saved bricks leave memory, and no answer depends on that.

use crate::samples::*;
use fastrand::Rng;
use nebula_io::{TerrainOptions, WorldFile};
use nebula_mesh::{Streamer, StreamerSettings, Viewer, Workers};
use nebula_voxel::*;
use std::time::{Duration, Instant};

const BUDGET: usize = 4 << 20;

/// Together they take over five times the budget.
fn places() -> Vec<DVec3> {
    let mut rng = Rng::with_seed(1);
    let mut coordinate = move || f64::from(rng.i32(-300..300)) * 16.0 + 8.5;
    Vec::from_iter((0..12_000).map(|_| DVec3::new(coordinate(), -8.5, coordinate())))
}

fn small_terrain() -> Terrain {
    Terrain::builder(Grid::flat(1.0).unwrap(), Level).cache_bytes(BUDGET).build()
}

fn dig_and_save(terrain: &Terrain, file: &WorldFile) {
    for batch in places().chunks(1000) {
        for &place in batch {
            terrain.apply(&Edit::sphere(place, 2.0, MaterialId::AIR)).unwrap();
        }
        file.save(&terrain.snapshot()).unwrap();
        assert!((1..=BUDGET).contains(&terrain.cache_bytes()), "{}", terrain.cache_bytes());
    }
}

fn has_every_dig(terrain: &Snapshot) -> bool {
    places().into_iter().all(|place| terrain.material_at(place) == MaterialId::AIR)
}

#[test]
fn scattered_digs_and_a_tour_of_them_stay_within_the_budget() {
    let (_folder, path) = scratch();
    let file = WorldFile::create(&path).unwrap();
    dig_and_save(&small_terrain(), &file);
    drop(file);

    let file = WorldFile::open(&path).unwrap();
    let terrain = file.terrain_with_options(TerrainOptions::default().cache_bytes(BUDGET)).unwrap();
    let snapshot = terrain.snapshot();
    std::thread::scope(|scope| {
        let other = scope.spawn(|| has_every_dig(&snapshot));
        for place in places().into_iter().rev() {
            assert_eq!(terrain.cast_ray(place, DVec3::NEG_Y, 9.0).unwrap().distance, 2.5);
            assert!(terrain.cache_bytes() <= 2 * BUDGET);
        }
        assert!(other.join().unwrap());
    });
    assert_eq!(terrain.check_reads(&mut 0), Ok(()));
}

#[test]
fn a_terrain_that_outlives_its_handle_takes_its_bricks_back_and_frees_the_file() {
    let (_folder, path) = scratch();
    let terrain = small_terrain();
    let file = WorldFile::create(&path).unwrap();
    dig_and_save(&terrain, &file);
    drop(file);
    drop(WorldFile::open(&path).unwrap());
    std::fs::write(&path, "gone").unwrap();
    assert!(has_every_dig(&terrain.snapshot()) && terrain.check_reads(&mut 0).is_ok());

    let (_other, copy) = scratch();
    let file = WorldFile::create(&copy).unwrap();
    file.save(&terrain.snapshot()).unwrap();
    assert!(terrain.cache_bytes() > 5 * BUDGET);
    file.save(&terrain.snapshot()).unwrap();
    assert!(terrain.cache_bytes() <= BUDGET && has_every_dig(&terrain.snapshot()));
}

#[test]
fn old_snapshots_undo_and_copies_survive_eviction_and_sweeps() {
    let (_folder, path) = scratch();
    let file = WorldFile::create(&path).unwrap();
    let terrain = small_terrain();
    dig_and_save(&terrain, &file);
    let dug = terrain.snapshot();
    let hash = dug.hash_of(&RegionBounds::EVERYWHERE);

    let report = terrain.apply(&Edit::cuboid([-9e3; 3], [9e3; 3], MaterialId(5))).unwrap();
    let (_other, copy) = scratch();
    WorldFile::create(&copy).unwrap().save(&dug).unwrap();
    let undo = report.undo();
    drop((report, dug));
    // Enough new records for a sweep.
    for _ in 0..3 {
        dig_and_save(&terrain, &file);
    }
    terrain.apply(&undo).unwrap();
    let copied = WorldFile::open(&copy).unwrap().terrain().unwrap();
    for terrain in [&terrain, &copied] {
        assert_eq!(terrain.snapshot().hash_of(&RegionBounds::EVERYWHERE), hash);
        assert!(has_every_dig(&terrain.snapshot()) && terrain.check_reads(&mut 0).is_ok());
    }
}

#[test]
fn prefetch_reads_ahead_and_never_keeps_the_file_locked() {
    let (_folder, path) = scratch();
    let terrain = small_terrain();
    let place = DVec3::new(500.0, -8.0, 500.0);
    terrain.apply(&Edit::sphere(place, 40.0, MaterialId::AIR)).unwrap();
    save(&path, &terrain);
    let bounds = WorldBox::around(place, DVec3::splat(45.0));
    for _ in 0..50 {
        let terrain = WorldFile::open(&path).unwrap().terrain().unwrap();
        terrain.prefetch(&bounds);
        terrain.prefetch(&WorldBox::new([f64::NAN; 3], [f64::INFINITY; 3]));
    }

    let read_whole = WorldFile::open_read_only(&path).unwrap().terrain().unwrap();
    read_whole.snapshot().patch().to_bytes();
    let terrain = WorldFile::open_read_only(&path).unwrap().terrain().unwrap();
    assert!(terrain.cache_bytes() < read_whole.cache_bytes() / 10);
    terrain.prefetch(&bounds);
    wait_until(|| terrain.cache_bytes() >= read_whole.cache_bytes());
}

fn wait_until(is_done: impl Fn() -> bool) {
    let start = Instant::now();
    while !is_done() {
        assert!(start.elapsed() < Duration::from_secs(20));
        std::thread::yield_now();
    }
}

#[test]
fn a_streamer_reads_ahead_of_its_viewers() {
    let (_folder, path) = scratch();
    let terrain = small_terrain();
    let eye = DVec3::new(500.0, 2.0, 500.0);
    terrain.apply(&Edit::sphere(eye, 100.0, MaterialId::AIR)).unwrap();
    save(&path, &terrain);
    let open = || WorldFile::open_read_only(&path).unwrap().terrain().unwrap();
    let read_whole = open();
    read_whole.snapshot().patch().to_bytes();

    // No job is run, and a viewer with so little detail splits no chunk, so nothing else reads bricks.
    let terrain = open();
    let settings = StreamerSettings { workers: Workers::Caller, ..Default::default() };
    let viewer = Viewer { detail: 0.0, ..Viewer::new(eye, 1.0, 1.0) };
    Streamer::with_settings(&terrain, settings).update(&[viewer]);
    wait_until(|| terrain.cache_bytes() >= read_whole.cache_bytes());
}

#[test]
fn an_opened_world_that_is_larger_than_its_budget_is_saved_to_a_second_file() {
    let (_folder, path) = scratch();
    let file = WorldFile::create(&path).unwrap();
    dig_and_save(&small_terrain(), &file);
    drop(file);

    let options = TerrainOptions::default().cache_bytes(BUDGET / 8);
    let terrain = WorldFile::open(&path).unwrap().terrain_with_options(options).unwrap();
    let (_other, copy) = scratch();
    WorldFile::create(&copy).unwrap().save(&terrain.snapshot()).unwrap();
    assert!(has_every_dig(&WorldFile::open(&copy).unwrap().terrain().unwrap().snapshot()));
}
