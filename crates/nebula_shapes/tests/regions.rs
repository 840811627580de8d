//! Regions, their cache, tracker and streamer, and the composite shape over them.

use nebula_shapes::f32::parry::bounding_volume::Aabb;
use nebula_shapes::f32::parry::math::Vector;
use nebula_shapes::f32::parry::shape::TypedCompositeShape;
use nebula_shapes::f32::{TerrainPartId, VoxelTerrainCollider, face_to_triangles};
use nebula_shapes::regions::*;
use nebula_voxel::*;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

fn region(x: i32) -> RegionId {
    RegionId::around(Cell::new(16 * x, -1, 0), 16)
}

fn level() -> Terrain {
    Terrain::new(Grid::flat(0.5).unwrap(), Level)
}

#[test]
fn a_region_is_a_cell_of_the_octree() {
    let id = RegionId::at_depth(Cell::new(-1, 40, 7), 6, 3).unwrap();
    assert_eq!(id.to_region_bounds(), RegionBounds::new([-8, 40, 0], [0, 48, 8]));
    assert_eq!(id.to_world_box(level().grid()), WorldBox::new([-4.0, 20.0, 0.0], [0.0, 24.0, 4.0]));
    assert_eq!(RegionId::at_depth(Cell::default(), 6, 7), None);
}

#[test]
fn part_ids_map_both_ways_however_many_faces_a_region_has() {
    let checkers = RegionBounds::new([0; 3], [40, 32, 32])
        .cells()
        .filter(|cell| cell.0.element_sum() % 2 == 0);
    let terrain = Terrain::new(
        Grid::flat(1.0).unwrap(),
        Cube::from_cells(checkers.map(|cell| (cell, MaterialId::ROCK))),
    )
    .snapshot();
    let regions = [0, 64, 32].map(|x| {
        Arc::new(RegionCollisionData::new(&terrain, RegionId::around(Cell::new(x, 0, 0), 32)))
    });
    let shape =
        VoxelTerrainCollider::new(terrain.grid(), &regions, 0, WorldPoint::default()).unwrap();
    let parts = 2 * 6 * 40 * 32 * 32 / 2;
    for part in 0..parts {
        let id = shape.part_id(part).unwrap();
        let face = regions.iter().find(|data| data.id == id.region).unwrap().faces[id.triangle / 2]
            .clone();
        let triangle = shape.map_typed_part_at(part, |_, triangle, _| *triangle).unwrap();
        assert_eq!(shape.part_index(id), Some(part));
        assert_eq!(
            triangle,
            face_to_triangles(terrain.grid(), &face, WorldPoint::default())[id.triangle % 2]
        );
        assert_eq!(triangle.normal().unwrap(), face.face.step().as_vec3());
    }
    assert_eq!(shape.part_id(parts), None);
    assert_eq!(shape.part_index(TerrainPartId { region: regions[1].id, triangle: 0 }), None);
    let far_end = Aabb::new(Vector::new(35.0, 1.0, 1.0), Vector::splat(99.0));
    assert_eq!(Vec::from_iter(shape.regions_in(&far_end)), [regions[2].id]);
}

#[test]
fn the_cache_drops_the_least_recently_used_and_what_an_edit_is_in_or_beside() {
    let terrain = level();
    let mut cache = RegionCache::new(&terrain, 16, usize::MAX);
    cache.get(region(0));
    let mut cache = RegionCache::new(&terrain, 16, 3 * cache.memory_bytes());
    let kept = |cache: &RegionCache| [0, 1, 2, 3].map(|x| cache.contains(region(x)));
    [0, 1, 2, 0, 3].into_iter().for_each(|x| _ = cache.get(region(x)));
    assert_eq!((kept(&cache), cache.faces_generated()), ([true, false, true, true], 4));
    terrain.apply(&Edit::cell(Cell::new(48, -1, 5), MaterialId::AIR)).unwrap();
    cache.catch_up();
    assert_eq!(kept(&cache), [true, false, false, false]);
    assert!(cache.get(region(2)).faces.iter().any(|face| face.face == Face::PosX));
}

#[test]
fn workers_fill_the_cache_but_never_with_ground_from_before_an_edit() {
    let terrain = level();
    let mut cache = RegionCache::new(&terrain, 16, usize::MAX);
    cache.prefetch([region(0), region(5)]);
    terrain.apply(&Edit::cell(Cell::new(5, -1, 5), MaterialId::AIR)).unwrap();
    while !cache.contains(region(5)) {
        cache.catch_up();
        std::thread::yield_now();
    }
    assert!(!cache.contains(region(0)));
}

#[test]
fn the_tracker_keeps_just_the_regions_near_each_body_active() {
    let (grid, mut rng) = (Grid::flat(1.0).unwrap(), fastrand::Rng::with_seed(1));
    let (mut tracker, mut told) = (ActiveRegionTracker::new(&grid, 8, 4.0), HashSet::new());
    let (mut bodies, mut rebuilds) = ([-300.0, 0.0, 9.0].map(DVec3::splat), 0);
    for round in 0..3000 {
        let (body, around) = (round % 3, |center: DVec3| WorldBox::around(center, DVec3::ONE));
        bodies[body] += DVec3::new(rng.f64(), rng.f64() - 0.5, -rng.f64()) * 0.3;
        if tracker.needs_rebuild(body, &around(bodies[body])) {
            let tell = |change| match change {
                Interest::Gained(id) => assert!(told.insert(id)),
                Interest::Lost(id) => assert!(told.remove(&id)),
            };
            tracker.follow(body, &around(bodies[body]), tell).unwrap();
            rebuilds += 1;
        }
        let near = grid.regions_around(&around(bodies[body]).grown(4.0))[0];
        assert!(RegionSpan::around(&near, 8).ids().all(|id| told.contains(&id)));
        let is_near = |id: &RegionId| {
            bodies.iter().any(|&body| {
                around(body).grown(6.0).intersection(&id.to_world_box(&grid)).is_some()
            })
        };
        assert!(told.iter().all(is_near));
    }
    assert!(rebuilds < 600, "{rebuilds}");
}

/// An engine that only notes what it is asked to do.
struct Notes {
    cache: RegionCache,
    loaded: HashMap<u64, Vec<RegionId>>,
    builds: Vec<u64>,
    refuses_to_unload: bool,
}

impl RegionStore for Notes {
    fn cache(&mut self) -> &mut RegionCache {
        &mut self.cache
    }

    fn build(&mut self, cluster: u64, regions: &[RegionId]) {
        self.loaded.insert(cluster, regions.to_vec());
        self.builds.push(cluster);
    }

    fn try_unload(&mut self, cluster: u64) -> bool {
        if !self.refuses_to_unload {
            self.loaded.remove(&cluster).unwrap();
        }
        !self.refuses_to_unload
    }
}

const UNLOAD_DELAY: u32 = 5;

fn streamer(terrain: &Terrain) -> (RegionStreamer, Notes) {
    let settings = RegionSettings {
        side: 16,
        radius: 1.0,
        unload_delay: UNLOAD_DELAY,
        look_ahead: 0.5,
        max_cluster: 3,
    };
    let notes = Notes {
        cache: RegionCache::new(terrain, settings.side, usize::MAX),
        loaded: HashMap::new(),
        builds: Vec::new(),
        refuses_to_unload: false,
    };
    (RegionStreamer::new(terrain.grid(), settings), notes)
}

fn body_at(x: f64, speed: f64) -> SweptBounds {
    let bounds = WorldBox::around(DVec3::new(x, 0.5, 4.0), DVec3::splat(0.5));
    SweptBounds::new(&bounds, DVec3::X * speed, 1.0 / 60.0, 0.01)
}

#[test]
fn the_streamer_loads_each_region_on_a_bodys_way_once_and_rebuilds_only_what_is_edited() {
    let terrain = level();
    let (mut streamer, mut notes) = streamer(&terrain);
    streamer.follow(&mut notes, 0, &body_at(4.0, 600.0)).unwrap();
    streamer.follow(&mut notes, 1, &body_at(12.0, 0.0)).unwrap();
    let regions = Vec::from_iter(notes.loaded.values().flatten().copied());
    assert!((0..=3).all(|x| regions.contains(&region(x))));
    assert_eq!(HashSet::<&RegionId>::from_iter(&regions).len(), regions.len());
    assert!(notes.loaded.values().all(|cluster| cluster.len() <= 3));
    assert!(!streamer.needs_follow(1, &body_at(12.05, 0.0)));
    assert!(streamer.needs_follow(1, &body_at(14.0, 0.0)));
    assert!(!streamer.needs_follow(1, &body_at(f64::NAN, 0.0)));

    notes.builds.clear();
    terrain.apply(&Edit::cell(Cell::new(24, -5, 8), MaterialId::AIR)).unwrap();
    let edited = streamer.rebuild_edited(&mut notes);
    assert_eq!(notes.builds.len(), 1);
    assert!(notes.loaded[&notes.builds[0]].contains(&region(1)));
    assert!(body_at(12.0, 0.0).overlaps(terrain.grid(), &edited));
    assert!(!body_at(4.0, 0.0).overlaps(terrain.grid(), &edited));
}

#[test]
fn the_streamer_unloads_after_the_delay_unless_a_body_returns_or_the_engine_refuses() {
    let (mut streamer, mut notes) = streamer(&level());
    let is_loaded_after = |streamer: &mut RegionStreamer, notes: &mut Notes, steps| {
        (0..steps).for_each(|_| streamer.finish_step(notes));
        !notes.loaded.is_empty()
    };
    streamer.follow(&mut notes, 0, &body_at(4.0, 0.0)).unwrap();
    let builds = notes.builds.len();
    streamer.forget(0);
    assert!(is_loaded_after(&mut streamer, &mut notes, UNLOAD_DELAY));
    streamer.follow(&mut notes, 1, &body_at(4.0, 0.0)).unwrap();
    assert!(is_loaded_after(&mut streamer, &mut notes, 3 * UNLOAD_DELAY));
    assert_eq!(notes.builds.len(), builds);

    streamer.forget(1);
    notes.refuses_to_unload = true;
    assert!(is_loaded_after(&mut streamer, &mut notes, 3 * UNLOAD_DELAY));
    notes.refuses_to_unload = false;
    assert!(!is_loaded_after(&mut streamer, &mut notes, UNLOAD_DELAY + 1));
}
