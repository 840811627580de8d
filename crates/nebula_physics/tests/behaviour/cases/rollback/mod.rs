//! A world that is restored goes on bit for bit as the original does.

mod game;
mod refusals;
mod stock;

use super::physics::{Character, Checkpoint, ColliderSettings, RollbackError, collider_for};
use super::prelude::*;
use game::{Game, sites, terrain};
use nebula_physics::PhysicsConfig;
use std::path::{Path, PathBuf};
use std::process::Command;

#[track_caller]
fn assert_same(found: &[u64], expected: &[u64], what: impl std::fmt::Debug) {
    assert_eq!(found.len(), expected.len());
    let first = found.iter().zip(expected).position(|(found, expected)| found != expected);
    assert_eq!(first, None, "the first step that differs, for {what:?}");
}

/// Names the folder of checkpoints, in the process that is to restore them.
const FOLDER: &str = "NEBULA_TEST_CHECKPOINTS";

#[test]
fn another_process_goes_on_for_600_steps_as_the_original_does() {
    let file = |folder: &Path, seed: u64, kind: &str| folder.join(format!("{seed}.{kind}"));
    if let Some(folder) = std::env::var_os(FOLDER).map(PathBuf::from) {
        for (site, seed) in sites().iter().zip(0..) {
            let bytes = std::fs::read(file(&folder, seed, "checkpoint")).unwrap();
            let hashes = Game::from_bytes(site, &bytes).run(seed, 600);
            std::fs::write(file(&folder, seed, "hashes"), postcard::to_stdvec(&hashes).unwrap())
                .unwrap();
        }
        return;
    }

    let folder = tempfile::tempdir().unwrap();
    let mut expected = Vec::new();
    for (site, seed) in sites().iter().zip(0..) {
        let mut game = Game::new(site);
        game.run(seed, Rng::with_seed(seed).usize(150..250));
        std::fs::write(file(folder.path(), seed, "checkpoint"), game.to_bytes()).unwrap();
        expected.push(game.run(seed, 600));
    }
    let (_, module) = module_path!().split_once("::").unwrap();
    let test = format!("{module}::another_process_goes_on_for_600_steps_as_the_original_does");
    let mut command = Command::new(std::env::current_exe().unwrap());
    let output = command.args(["--exact", &test]).env(FOLDER, folder.path()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    for ((site, seed), expected) in sites().iter().zip(0..).zip(expected) {
        let bytes = std::fs::read(file(folder.path(), seed, "hashes")).unwrap();
        assert_same(&postcard::from_bytes::<Vec<u64>>(&bytes).unwrap(), &expected, site);
    }
}

/// As a client does: it predicts with the wrong inputs, rewinds, and steps again with the right ones.
#[test]
fn rewinding_after_wrong_inputs_leaves_no_trace() {
    for (site, seed) in sites().iter().zip(10..) {
        let new_game = || {
            let mut game = Game::new(site);
            game.add_soft_body();
            game
        };
        let expected = new_game().run(seed, 400);
        let mut game = new_game();
        let mut rng = Rng::with_seed(seed);
        let mut found = Vec::new();
        while found.len() < expected.len() {
            if rng.bool() {
                game.apply_inputs(seed);
            }
            let checkpoint = game.checkpoint();
            for _ in 0..rng.u8(1..3) {
                game.run(rng.u64(100..1000), rng.usize(..5));
                game.restore(&checkpoint);
            }
            found.extend(game.run(seed, rng.usize(1..8)));
        }
        assert_same(&found[..expected.len()], &expected, site);
    }
}

/// The game is handed on through bytes again and again, also between its inputs and its step.
#[test]
fn a_world_can_be_serialised_at_any_step() {
    for (site, seed) in sites().iter().zip(20..) {
        let expected = Game::new(site).run(seed, 300);
        let mut game = Game::new(site);
        let mut found = game.run(seed, 1);
        // One mesh takes long to build.
        let period = if site.strategy == Strategy::Monolithic { 13 } else { 1 };
        let mut rng = Rng::with_seed(seed);
        for step in 1..expected.len() {
            if rng.bool() {
                game.apply_inputs(seed);
            }
            if step % period == 0 {
                game = Game::from_bytes(site, &game.to_bytes());
            }
            found.push(game.step(seed));
        }
        assert_same(&found, &expected, site);
    }
}

#[test]
fn taking_checkpoints_changes_nothing() {
    for (site, seed) in sites().iter().zip(30..) {
        let [mut plain, mut game] = [(); 2].map(|()| Game::new(site));
        plain.add_soft_body();
        game.add_soft_body();
        assert_eq!(game.checkpoint().0.to_bytes(), Err(RollbackError::UnsteppedJoints));
        assert_eq!(game.step(seed), plain.step(seed), "{site:?}");
        let mut kept = Vec::new();
        for step in 0..200 {
            kept.push(game.checkpoint());
            game.apply_inputs(seed);
            game.to_bytes();
            assert_eq!(game.step(seed), plain.step(seed), "{site:?}, step {step}");
        }
    }
}

/// So that the other tests cannot pass for want of anything to save.
#[test]
fn the_game_has_sleepers_areas_moves_of_the_origin_and_chunks_that_come_and_go() {
    for site in sites().iter().filter(|site| site.strategy != Strategy::Monolithic) {
        let mut game = Game::new(site);
        let start = game.rig.stepper.origin();
        let (mut has_slept, mut has_moved) = (false, false);
        for _ in 0..300 {
            game.step(20);
            has_slept |= game
                .rig
                .world
                .bodies
                .iter()
                .any(|(_, body)| body.is_dynamic() && body.is_sleeping());
            has_moved |= game.rig.stepper.origin() != start;
        }
        assert!(has_slept && has_moved, "{site:?}: {has_slept} {has_moved}");
        let ground = game.rig.stepper.ground();
        let is_hybrid = site.strategy == Strategy::Hybrid;
        assert!(is_hybrid || ground.metrics().chunks_unloaded > 0, "{site:?}");
        let mut colliders = ground.colliders().iter().map(|&own| &game.rig.world.colliders[own]);
        assert!(colliders.any(|own| own.friction() < 0.1), "{site:?}");
    }
}

#[test]
fn buried_twins_that_share_a_shape_are_lifted_alike_from_any_step() {
    for site in sites().iter().filter(|site| site.strategy == Strategy::Hybrid) {
        let new_game = || {
            let mut game = Game::on(site, &terrain(site));
            let twin = cuboid([0.4; 3]);
            let twins = [0.0, 0.05].map(|x| game.rig.place(site, twin.clone(), [x, 0.0], -1.5));
            (game, twins)
        };
        let (mut original, twins) = new_game();
        let expected = original.run(0, 55);
        for twin in twins {
            assert!(site.height(original.rig.position(twin)) > 0.3, "{site:?}");
        }
        let (mut game, _) = new_game();
        let mut steps_in_rock = 0;
        for (step, expected) in expected.into_iter().enumerate() {
            game = Game::from_bytes(site, &game.to_bytes());
            assert_eq!(game.step(0), expected, "{site:?}, step {step}");
            steps_in_rock += usize::from(site.height(game.rig.position(twins[0])) < 0.0);
        }
        assert!(steps_in_rock > 10, "{site:?}");
    }
}

/// Rapier's serde leaves out what a soft body keeps while it is crushed, so here none is buried.
#[test]
fn a_soft_body_that_lands_and_loses_its_ground_goes_through_bytes() {
    for site in &sites() {
        let mut game = Game::on(site, &terrain(site));
        game.add_soft_body();
        game.run(0, 30);
        game.rig
            .terrain
            .apply(&Edit::sphere(site.over(Game::SOFT_BODY_AT, 0.0), 2.0, AIR))
            .unwrap();
        let mut copy = Game::from_bytes(site, &game.to_bytes());
        assert_same(&copy.run(0, 30), &game.run(0, 30), site);
    }
}

#[test]
fn a_ground_with_no_stepper_is_restored() {
    for site in sites().iter().filter(|site| !site.grid.is_planet()) {
        let config =
            PhysicsConfig { world_collision_strategy: site.strategy, ..Default::default() };
        let new_ground =
            || collider_for(&terrain(site), &config, ColliderSettings::default()).unwrap();
        let place = site.over([0.3, 0.0], 1.0);
        let go_on = |world: &mut PhysicsWorld, ground: &mut dyn WorldCollider, depth: f64| {
            ground.terrain().apply(&Edit::sphere(place, depth, AIR)).unwrap();
            for _ in 0..60 {
                ground.update(world).unwrap();
                world.step();
            }
            Vec::from_iter(world.bodies.iter().map(|(_, body)| *body.position()))
        };
        // The body comes first, so the terrain is second in its pair.
        let (mut world, mut ground) = (PhysicsWorld::new(), new_ground());
        world.insert(RigidBodyBuilder::dynamic().translation(narrow(place.0)), cuboid([0.4; 3]));
        let before = go_on(&mut world, &mut *ground, 2.0);
        let bytes = ground.checkpoint(&world).unwrap().to_bytes().unwrap();
        let expected = go_on(&mut world, &mut *ground, 4.0);
        assert!(expected[0].translation.y < before[0].translation.y - 1.0, "{site:?}");

        let (mut world, mut ground) = (PhysicsWorld::new(), new_ground());
        let checkpoint = Checkpoint::from_bytes(&bytes, ground.terrain()).unwrap();
        ground.restore(&mut world, &checkpoint).unwrap();
        assert_eq!(go_on(&mut world, &mut *ground, 4.0), expected, "{site:?}");
    }
}
