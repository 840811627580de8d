//! Level selection, against what its result must be true of.

use fastrand::Rng;
use nebula_cubesphere::{ChunkAddress, Side};
use nebula_mesh::{Chunk, Frustum, Selection, Viewer};
use nebula_voxel::glam::DQuat;
use nebula_voxel::*;
use std::collections::BTreeSet;

fn vector(rng: &mut Rng) -> DVec3 {
    [(); 3].map(|()| rng.f64() * 2.0 - 1.0).into()
}

fn viewer(eye: impl Into<WorldPoint>) -> Viewer {
    Viewer { detail: 40.0, ..Viewer::new(eye, 1.0, 1080.0) }
}

/// Each terrain, and a point on its ground. On planets that is at a corner of the cube.
fn worlds() -> [(Terrain, WorldPoint); 4] {
    let map =
        HeightMap::new(300, 200, (0..60_000).map(|index| (index % 37) as f32).collect()).unwrap();
    let flat = Grid::flat(0.5).unwrap();
    [
        Terrain::new(Planet::EARTH.grid(1.0).unwrap(), Seeded::new(7).with_sea(0.0)),
        Terrain::new(Grid::planet(256.0, 1.0).unwrap(), Level),
        Terrain::new(flat.clone(), Seeded::new(1)),
        Terrain::new(flat, map),
    ]
    .map(|terrain| (terrain.clone(), terrain.spawn_point([50.0; 3], 1.0).unwrap()))
}

/// Checks that the leaves are fine enough, balanced, and no finer than something asks for.
fn check(
    selection: &Selection,
    terrain: &Terrain,
    viewers: &[Viewer],
    shown: &BTreeSet<ChunkAddress>,
) {
    let (forest, grid, terrain) = (selection.forest(), terrain.grid(), terrain.snapshot());
    let is_within = |address, stretch: f64| {
        let near = |chunk: Chunk| {
            viewers.iter().any(|viewer| {
                chunk.distance(viewer.eye) < stretch * viewer.detail * chunk.cell_size
            })
        };
        Chunk::new(&terrain, address).is_some_and(near)
    };
    let beside = |leaf: ChunkAddress| {
        let others = Side::ALL.into_iter().flat_map(move |side| forest.neighbors(leaf, side));
        others.filter(|other| grid.faces().contains(&other.face))
    };
    let leaves = Vec::from_iter(forest.leaves().filter(|leaf| grid.faces().contains(&leaf.face)));
    assert_eq!(
        *shown,
        leaves.iter().copied().filter(|&leaf| Chunk::new(&terrain, leaf).is_some()).collect()
    );
    for &leaf in &leaves {
        assert!(leaf.lod == grid.finest_lod() || !is_within(leaf, 1.0), "{leaf:?} is too coarse");
        assert!(
            beside(leaf).all(|other| other.lod.abs_diff(leaf.lod) <= 1),
            "{leaf:?} is out of balance"
        );
        let Some(parent) = leaf.parent() else { continue };
        let family = parent.children().unwrap();
        let is_needed = family.iter().any(|&child| {
            !forest.nearest(child).is_leaf() || beside(child).any(|other| other.lod < child.lod)
        });
        assert!(is_needed || is_within(parent, 1.25), "{parent:?} is split for nothing");
    }
}

fn follow(selection: &mut Selection, viewers: &[Viewer], shown: &mut BTreeSet<ChunkAddress>) {
    let changes = selection.update(viewers);
    assert!(changes.loads.iter().all(|chunk| !changes.unloads.contains(&chunk.address)));
    assert!(changes.unloads.iter().all(|address| shown.remove(address)));
    assert!(changes.loads.iter().all(|chunk| shown.insert(chunk.address)));
}

#[test]
fn the_trees_follow_wandering_viewers_and_edits() {
    let mut rng = Rng::with_seed(1);
    for (terrain, ground) in worlds() {
        let (mut selection, mut twin, mut shown) =
            (Selection::new(&terrain), Selection::new(&terrain), BTreeSet::new());
        let mut viewers = vec![viewer(ground)];
        for round in 0..120 {
            match round % 20 {
                5 => viewers.push(viewer(ground + vector(&mut rng) * 10f64.powi(rng.i32(2..8)))),
                12 => viewers[0].detail = 20.0 + 30.0 * rng.f64(),
                15 => {
                    _ = terrain
                        .apply(&Edit::sphere(
                            viewers[0].eye + vector(&mut rng) * 60.0,
                            9.0,
                            MaterialId::ROCK,
                        ))
                        .unwrap()
                }
                19 => drop(viewers.swap_remove(rng.usize(..2))),
                _ => viewers.iter_mut().for_each(|viewer| {
                    viewer.eye = viewer.eye + vector(&mut rng) * 3f64.powi(rng.i32(0..6))
                }),
            }
            let expected = twin.update(&viewers).clone();
            let before = shown.clone();
            follow(&mut selection, &viewers, &mut shown);
            assert_eq!(
                BTreeSet::from_iter(expected.loads.iter().map(|chunk| chunk.address)),
                &shown - &before
            );
            if round % 4 == 3 {
                check(&selection, &terrain, &viewers, &shown);
            }
        }
        follow(&mut selection, &[], &mut shown);
        assert_eq!(selection.forest().leaves().count(), 6);
    }
}

#[test]
fn a_chunk_holds_its_real_surface_and_a_viewer_on_it_gets_voxels() {
    let mut rng = Rng::with_seed(2);
    for (terrain, ground) in worlds() {
        let mut selection = Selection::new(&terrain);
        let loads = selection.update(&[viewer(ground)]).loads.clone();
        assert_eq!(loads[0].address.lod, terrain.grid().finest_lod());
        for chunk in loads.iter().step_by(7) {
            let column = chunk.cells.min.0.as_dvec3()
                + chunk.cells.size().as_dvec3() * vector(&mut rng).abs();
            let surface = terrain.snapshot().surface(terrain.grid().to_world(GridPoint(column)));
            assert!(
                surface.is_none_or(
                    |hit| chunk.cells.contains(hit.cell) && chunk.distance(hit.point) < 1e-6
                ),
                "{chunk:?}"
            );
        }
    }
}

#[test]
fn a_trembling_viewer_changes_nothing_and_a_still_one_allocates_nothing() {
    for (terrain, ground) in worlds() {
        let mut selection = Selection::new(&terrain);
        let mut tremble = |frame: u32| {
            let changes = selection.update(&[viewer(ground + DVec3::ONE * f64::from(frame % 2))]);
            changes.loads.len() + changes.unloads.len()
        };
        let counts = Vec::from_iter((0..50).map(&mut tremble));
        assert!(counts[0] > 0 && counts[2..].iter().all(|&count| count == 0));
        let allocations = allocation_counter::measure(|| {
            assert_eq!((0..50).map(|_| tremble(1)).sum::<usize>(), 0)
        });
        assert_eq!(allocations.count_total, 0);
    }
}

#[test]
fn culling_keeps_all_that_a_ray_can_reach_and_what_is_seen_loads_first() {
    let (mut rng, mut kept, mut all) = (Rng::with_seed(3), 0, 0);
    for ((terrain, ground), height) in
        worlds().into_iter().flat_map(|world| [2.0, 150.0].map(|height| (world.clone(), height)))
    {
        let (grid, up) = (terrain.grid(), terrain.grid().up(ground));
        let rotation = grid.up_frame(ground) * DQuat::from_rotation_x(-0.5);
        let viewer = Viewer {
            frustum: Some(Frustum::new(rotation, 1.0, 1.5)),
            ..viewer(ground + up * height)
        };
        let mut selection = Selection::new(&terrain);
        let loads = selection.update(&[viewer]).loads.clone();
        let visible = Vec::from_iter(selection.visible(&viewer).copied());
        (kept, all) = (kept + visible.len(), all + loads.len());
        assert!(loads[..visible.len() / 2].iter().all(|chunk| visible.contains(chunk)));
        for _ in 0..300 {
            let direction =
                rotation * (vector(&mut rng) * DVec3::new(1.5, 1.0, 0.0) * 0.5f64.tan() - DVec3::Z);
            let hit = terrain.cast_ray(viewer.eye, direction, 3e3);
            assert!(
                hit.is_none_or(|hit| visible.iter().any(|chunk| chunk.cells.contains(hit.cell)))
            );
        }
    }
    assert!(kept > 100 && kept * 2 < all, "{kept} of {all}");
}

#[test]
fn a_peak_beyond_the_horizon_is_visible_and_level_ground_there_is_not() {
    let terrain = Terrain::new(Grid::planet(5e3, 1.0).unwrap(), Level);
    let place = |longitude, height| terrain.grid().at(LatLon::new(0.0, longitude), height).unwrap();
    terrain.apply(&Edit::sphere(place(20.0, 500.0), 20.0, MaterialId::ROCK)).unwrap();
    let (viewer, mut selection) = (viewer(place(0.0, 2.0)), Selection::new(&terrain));
    selection.update(&[viewer]);
    let sees = |point| {
        selection
            .visible(&viewer)
            .any(|chunk| chunk.cells.contains(terrain.grid().to_grid(point).cell()))
    };
    assert_eq!(
        [place(1.0, -0.5), place(20.0, 500.0), place(-20.0, -0.5), place(180.0, -0.5)].map(sees),
        [true, true, false, false]
    );
}
