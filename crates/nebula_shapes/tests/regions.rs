//! Regions, their cache and tracker, and the composite shape over them.

use nebula_shapes::f32::parry::bounding_volume::Aabb;
use nebula_shapes::f32::parry::math::Vector;
use nebula_shapes::f32::parry::shape::TypedCompositeShape;
use nebula_shapes::f32::{TerrainPartId, VoxelTerrainCollider, face_to_triangles};
use nebula_shapes::regions::*;
use nebula_voxel::*;
use std::collections::HashSet;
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
        let face = regions.iter().find(|data| data.id == id.region).unwrap().faces[id.triangle / 2];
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
