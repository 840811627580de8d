use crate::screen::*;
use std::time::Duration;

fn streamer(terrain: &Terrain, workers: Workers, memory_bytes: usize) -> Streamer {
    Streamer::with_settings(terrain, StreamerSettings { workers, memory_bytes })
}

fn viewer(eye: WorldPoint) -> [Viewer; 1] {
    [Viewer { eye, detail: 10.0, frustum: None }]
}

fn settle(streamer: &mut Streamer, screen: &mut Screen, viewers: &[Viewer]) {
    screen.apply(streamer.update(viewers));
    for round in 0.. {
        assert!(round < 2000, "it does not settle");
        if streamer.is_settled() {
            return;
        }
        std::iter::from_fn(|| streamer.next_job()).for_each(|job| job.run(&mut Mesher::default()));
        screen.apply(streamer.update(viewers));
    }
}

fn is_as_from_scratch(screen: &Screen, terrain: &Terrain, streamer: &Streamer) -> bool {
    *screen == Screen::of(terrain, streamer.selection().forest().leaves())
}

#[test]
fn whatever_order_jobs_finish_in_the_world_is_covered_once_with_no_crack() {
    let (mut rng, mut mesher) = (Rng::with_seed(18), Mesher::default());
    for (terrain, ground) in worlds() {
        let (mut streamer, mut screen, mut taken) =
            (streamer(&terrain, Workers::Caller, usize::MAX), Screen::default(), Vec::new());
        let mut eye = ground;
        for frame in 0..400 {
            match frame % 50 {
                49 => eye = ground + vector(&mut rng) * 10f64.powi(rng.i32(1..5)),
                9 | 30 => {
                    _ = terrain
                        .apply(&Edit::sphere(
                            ground + vector(&mut rng) * 50.0,
                            rng.f64() * 40.0,
                            [AIR, ROCK][frame % 2],
                        ))
                        .unwrap()
                }
                _ => eye = eye + vector(&mut rng),
            }
            screen.apply(streamer.update(&viewer(eye)));
            taken.extend(std::iter::from_fn(|| streamer.next_job()));
            rng.shuffle(&mut taken);
            // Most stay with the caller, some go back into the queue, and the rest run.
            for job in taken.split_off(taken.len() * 2 / 3).into_iter().filter(|_| rng.u8(..) > 20)
            {
                job.run(&mut mesher);
            }
            screen.check_once();
            if !screen.0.is_empty() {
                screen.check_closed(&terrain, &mut rng, 8);
            }
        }
        drop(taken);
        settle(&mut streamer, &mut screen, &viewer(eye));
        assert!(is_as_from_scratch(&screen, &terrain, &streamer), "{terrain:?}");
    }
}

#[test]
fn threads_and_inline_work_end_with_the_same_meshes_and_then_do_nothing() {
    let (terrain, ground) = worlds().remove(2);
    for workers in [
        Workers::Threads(3),
        Workers::Inline(Duration::ZERO),
        Workers::Inline(Duration::from_secs(9)),
    ] {
        let (mut streamer, mut screen) =
            (streamer(&terrain, workers, usize::MAX), Screen::default());
        while !streamer.is_settled() {
            screen.apply(streamer.update(&viewer(ground)));
        }
        assert!(is_as_from_scratch(&screen, &terrain, &streamer), "{workers:?}");
        let still =
            allocation_counter::measure(|| assert!(streamer.update(&viewer(ground)).is_empty()));
        assert!(still.count_total == 0 && streamer.next_job().is_none());
    }
}

#[test]
fn a_dig_is_meshed_by_the_next_update_and_a_large_edit_jumps_the_queue() {
    let mut rng = Rng::with_seed(3);
    for (terrain, ground) in worlds() {
        let (mut streamer, mut screen, cell) = (
            streamer(&terrain, Workers::Caller, usize::MAX),
            Screen::default(),
            terrain.grid().voxel_size(),
        );
        settle(&mut streamer, &mut screen, &viewer(ground));
        for _ in 0..10 {
            terrain
                .apply(&Edit::sphere(ground + vector(&mut rng) * 20.0 * cell, 4.0 * cell, AIR))
                .unwrap();
            screen.apply(streamer.update(&viewer(ground)));
            let addresses = std::collections::BTreeSet::from_iter(
                screen
                    .0
                    .keys()
                    .map(|key| key.address)
                    .filter(|address| address.lod < terrain.grid().finest_lod() + 2),
            );
            assert!(
                Screen::of(&terrain, addresses)
                    .0
                    .iter()
                    .all(|(key, mesh)| screen.0.get(key) == Some(mesh)),
                "{terrain:?}"
            );
        }
        settle(&mut streamer, &mut screen, &viewer(ground));
        let elsewhere =
            viewer(terrain.spawn_point(ground + DVec3::new(150.0, 0.0, 150.0), 1.0).unwrap());
        screen.apply(streamer.update(&elsewhere));
        terrain.apply(&Edit::sphere(ground, 70.0 * cell, AIR)).unwrap();
        screen.apply(streamer.update(&elsewhere));
        let first = streamer.next_job().unwrap().address();
        assert!(screen.0.keys().any(|key| key.address == first), "{terrain:?}");
    }
}

#[test]
fn jobs_that_a_viewer_has_left_behind_are_dropped() {
    let (terrain, ground) = worlds().remove(4);
    let (mut streamer, mut screen, far) = (
        streamer(&terrain, Workers::Caller, usize::MAX),
        Screen::default(),
        viewer(WorldPoint(ground.0 * 9.0)),
    );
    settle(&mut streamer, &mut screen, &far);
    screen.apply(streamer.update(&viewer(ground)));
    assert!(streamer.pending() > 0);
    assert!(
        streamer.update(&far).is_empty() && streamer.is_settled() && streamer.next_job().is_none()
    );
}

#[test]
fn memory_keeps_to_its_budget_and_detail_returns_when_there_is_room() {
    let (terrain, ground) = worlds().remove(4);
    let (mut streamer, mut screen, budget) = (
        streamer(&terrain, Workers::Inline(Duration::from_millis(20)), 30 << 20),
        Screen::default(),
        30 << 20,
    );
    let near = [Viewer { eye: ground, detail: 60.0, frustum: None }];
    while !streamer.is_settled() {
        screen.apply(streamer.update(&near));
        assert!(screen.0.values().map(ChunkMesh::memory_bytes).sum::<usize>() <= budget);
    }
    assert!(
        streamer.memory_bytes() > budget / 3
            && screen.0.keys().any(|key| key.address.lod == terrain.grid().finest_lod())
    );
    let far = [Viewer { eye: WorldPoint(ground.0 * 1.5), ..near[0] }];
    settle(&mut streamer, &mut screen, &far);
    assert!(screen.0.len() >= Screen::around(&terrain, far[0].eye, 60.0).0.len());

    for budget in [0, 1 << 20, 4 << 20] {
        let (mut starved, mut screen) =
            (self::streamer(&terrain, Workers::Caller, budget), Screen::default());
        settle(&mut starved, &mut screen, &near);
        assert!(starved.memory_bytes() <= budget || screen.0.len() == 6);
        assert!(starved.update(&near).is_empty() && starved.is_settled());
    }
}

#[test]
#[should_panic = "the source is broken"]
fn a_panic_in_a_source_comes_out_of_update() {
    struct Broken;
    impl Source for Broken {
        fn region(&self, _: &Grid) -> RegionBounds {
            RegionBounds::new([0; 3], [9; 3])
        }

        fn fill_brick(&self, _: &Grid, _: Cell, _: &mut BrickCells) {
            panic!("the source is broken");
        }
    }
    let mut streamer =
        streamer(&Terrain::new(Grid::flat(1.0).unwrap(), Broken), Workers::Threads(2), usize::MAX);
    while !streamer.is_settled() {
        streamer.update(&viewer(WorldPoint::default()));
    }
}
