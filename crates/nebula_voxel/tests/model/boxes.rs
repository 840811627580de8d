use crate::worlds::*;
use nebula_voxel::convex::{Block, Intruder, SlantedBlock};

/// Whether a box is more than `slop` deep in any one solid cell.
fn is_stuck(terrain: &Snapshot, bounds: &WorldBox, slop: f64) -> bool {
    let cells = terrain.grid().regions_around(bounds).into_iter().flat_map(|region| region.cells());
    cells.filter(|&cell| terrain.is_solid(cell)).any(|cell| {
        let block =
            SlantedBlock::new(terrain.grid(), &RegionBounds::from_cell(cell), bounds.center());
        bounds.overlap(DVec3::ZERO, &[block], slop).is_some()
    })
}

fn random_box(rng: &mut Rng, grid: &Grid, region: &RegionBounds) -> WorldBox {
    WorldBox::around(point_in(rng, grid, region), (vector(rng).abs() + 0.1) * grid.voxel_size())
}

#[test]
fn boxes_cover_exactly_the_solid_cells() {
    for (grid, seed) in flat_grids().iter().zip(1..) {
        let ((terrain, region), mut rng) = (caves(grid, seed), Rng::with_seed(seed));
        for part in (0..8).map(|_| region_in(&mut rng, &region)).chain([region]) {
            let mut covered = std::collections::HashSet::new();
            query::visit_solid_boxes(&terrain, &grid.bounding_box(&part), |piece| {
                covered.extend(piece.cells.cells())
            });
            assert!(covered.iter().all(|&cell| terrain.is_solid(cell)));
            assert!(part.cells().all(|cell| covered.contains(&cell) == terrain.is_solid(cell)));
        }
    }
}

#[test]
fn a_box_over_many_faces_is_pushed_once() {
    for size in [1.0, 0.1] {
        let terrain = Terrain::new(Grid::flat(size).unwrap(), ());
        terrain.apply(&Edit::cuboid([-9.0, -3.0, -9.0], [9.0, 0.0, 9.0], ROCK)).unwrap();
        let push =
            |y: f64| terrain.push_out_box(&WorldBox::new([-2.5, y, -2.5], [2.5, y + 1.0, 2.5]));
        assert!(push(-0.1).unwrap().abs_diff_eq(DVec3::Y * 0.1, 1e-12));
        assert_eq!([push(0.0), push(0.5)], [Some(DVec3::ZERO); 2]);
    }
}

#[test]
fn a_push_frees_the_box_and_no_shorter_one_does() {
    for (grid, seed) in flat_grids().iter().zip(1..) {
        let ((terrain, region), mut rng, mut pushed) = (caves(grid, seed), Rng::with_seed(seed), 0);
        while pushed < 60 {
            let bounds = random_box(&mut rng, grid, &region);
            let Some(push) = query::shortest_push(&terrain, &bounds, 3.0 * grid.voxel_size(), 1e-7)
            else {
                continue;
            };
            assert_eq!(push != DVec3::ZERO, is_stuck(&terrain, &bounds, 1e-7));
            assert!(!is_stuck(&terrain, &bounds.translated(push), 1e-6));
            if push != DVec3::ZERO {
                pushed += 1;
                // On a sheared grid the pushes add up to a little more than the shortest.
                let length = push.length() * if grid.is_aligned() { 0.999 } else { 0.75 };
                let mut shorter = (0..300).map(|_| vector(&mut rng).normalize() * length);
                assert!(
                    shorter.all(|other| is_stuck(&terrain, &bounds.translated(other), 0.0)),
                    "{push}"
                );
            }
        }
    }
}

#[test]
fn a_swept_box_goes_straight_until_it_touches_and_never_ends_in_the_ground() {
    for (grid, seed) in flat_grids().iter().zip(1..) {
        let ((terrain, region), mut rng, mut stopped) =
            (caves(grid, seed), Rng::with_seed(seed), 0);
        while stopped < 150 {
            let (bounds, motion) =
                (random_box(&mut rng, grid, &region), vector(&mut rng) * 12.0 * grid.voxel_size());
            if is_stuck(&terrain, &bounds, 0.0) {
                continue;
            }
            let sweep = terrain.sweep_box(&bounds, motion);
            assert!(!is_stuck(&terrain, &bounds.translated(sweep.motion), 1e-6));
            let blocked = (0..=200)
                .map(|i| f64::from(i) / 200.0)
                .find(|&t| is_stuck(&terrain, &bounds.translated(motion * t), 1e-6));
            assert!(blocked.is_none() || !sweep.normals.is_empty());
            if sweep.normals.is_empty() {
                assert_eq!(sweep.motion, motion);
            } else if let [normal] = sweep.normals[..] {
                stopped += 1;
                // It keeps all of its motion along the surface, and loses the rest where it touches.
                assert!((sweep.motion - motion).reject_from(normal).length() < 1e-9);
                let touch = motion * (sweep.motion.dot(normal) / motion.dot(normal));
                assert!(is_stuck(&terrain, &bounds.translated(touch).grown(1e-5), 0.0));
                assert!(blocked.is_none_or(|time| touch.length() <= motion.length() * time));
            }
        }
    }
}

#[test]
fn a_box_slides_over_trenches_and_into_a_corner() {
    let terrain = Terrain::new(Grid::flat(0.1).unwrap(), ());
    terrain.apply(&Edit::cuboid([-9.0, -1.0, -9.0], [30.0, 9.0, 30.0], ROCK)).unwrap();
    terrain.apply(&Edit::cuboid([-9.0, 0.3, -9.0], [20.0, 9.0, 7.0], AIR)).unwrap();
    (0..40).for_each(|x| {
        _ = terrain
            .apply(&Edit::cells(RegionBounds::new([x * 5, 0, -90], [x * 5 + 1, 3, 60]), AIR))
            .unwrap()
    });
    let sweep = terrain
        .sweep_box(&WorldBox::new([0.0, 1.0, 0.0], [1.0, 2.0, 1.0]), DVec3::new(50.0, -50.0, 50.0));
    assert!(sweep.motion.abs_diff_eq(DVec3::new(19.0, -0.7, 6.0), 1e-9), "{sweep:?}");
    assert_eq!(sweep.normals, [DVec3::Y, DVec3::NEG_Z, DVec3::NEG_X]);
}

#[test]
fn a_spawn_point_is_clear_and_no_higher_than_it_need_be() {
    for (grid, seed) in flat_grids().iter().zip(1..) {
        let ((terrain, region), mut rng) = (caves(grid, seed), Rng::with_seed(seed));
        for _ in 0..100 {
            let (place, radius) =
                (point_in(&mut rng, grid, &region), (0.1 + 3.0 * rng.f64()) * grid.voxel_size());
            let bounds =
                WorldBox::around(terrain.spawn_point(place, radius).unwrap(), DVec3::splat(radius));
            assert!(!is_stuck(&terrain, &bounds, 1e-6));
            assert!(
                is_stuck(&terrain, &bounds.translated(grid.up(place) * -radius / 2.0), 0.0)
                    || !grid.is_aligned()
            );
        }
    }
}
