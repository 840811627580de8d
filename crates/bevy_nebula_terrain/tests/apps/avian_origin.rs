//! What must survive a move of the origin on Avian.

use crate::avian::{crate_box, rig, sleeps};
use crate::rig::*;
use avian3d::prelude::*;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use std::time::Duration;

#[test]
fn a_teleport_by_transform_in_the_frame_of_a_move_is_kept() {
    for is_asleep in [false, true] {
        let mut rig = rig(earth());
        let body = rig.spawn(0.0, 0.5, crate_box());
        rig.run(if is_asleep { 200 } else { 5 });
        assert_eq!(sleeps(&rig, body), is_asleep);
        rig.spawn(1000.0, 0.5, crate_box());
        rig.teleport(body, 20.0, 3.0);
        rig.run_until_origin_moves();
        rig.run(120);
        let error = rig.place(body) - rig.point(20.0, 0.5);
        assert!(error.length() < 0.1, "{error}");
    }
}

#[test]
fn a_sleeper_that_is_pushed_in_the_frame_of_a_move_wakes() {
    let mut rig = rig(earth());
    let body = rig.spawn(0.0, 0.5, crate_box());
    rig.run(200);
    let upward = LinearVelocity(rig.terrain().upright(rig.start).up() * 5.0);
    rig.spawn(1000.0, 0.5, crate_box());
    rig.app.world_mut().entity_mut(body).insert(upward);
    rig.run_until_origin_moves();
    rig.run(30);
    rig.assert_height(body, 1.6..1.9);
}

#[test]
fn a_sleeper_that_is_a_child_sleeps_through_moves() {
    let mut rig = rig(earth());
    let level = rig.spawn(-7.3, 1.1, ());
    let offset = Transform::from_xyz(7.31, -0.6, 0.13);
    let body = rig.app.world_mut().spawn((crate_box(), offset, ChildOf(level))).id();
    rig.run(200);
    let before = rig.place(body);
    let traveller = rig.spawn(2e5, 0.5, crate_box());
    for _ in 0..20 {
        rig.run(1);
        assert!(sleeps(&rig, body));
    }
    assert!((rig.terrain().origin() - rig.start).length() > 1e5);
    rig.teleport(traveller, 50.0, 0.5);
    rig.run_until_origin_moves();
    rig.run(5);
    assert!(sleeps(&rig, body) && (rig.place(body) - before).length() < 1e-3);
}

/// A body flies at a steady speed, and is drawn 2.5 times for each step.
fn assert_smooth_flight(easing: impl Bundle) {
    const SPEED: f32 = 120.0;
    const FRAME: f64 = 1.0 / 150.0;
    let mut rig = rig(earth());
    rig.app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(FRAME)));
    let velocity = LinearVelocity(rig.terrain().upright(rig.start).right() * SPEED);
    let body = rig.spawn(0.0, 30.0, (crate_box(), velocity, GravityScale(0.0), easing));
    rig.run(10);
    for frame in 0..400 {
        let before = rig.place(body);
        rig.run(1);
        let travel = (rig.place(body) - before).length();
        assert!((travel - f64::from(SPEED) * FRAME).abs() < 0.01, "{travel} m in frame {frame}");
    }
    assert_ne!(rig.terrain().origin(), rig.start);
}

#[test]
fn an_interpolated_body_flies_smoothly_through_moves() {
    assert_smooth_flight(TransformInterpolation);
}

#[test]
fn an_extrapolated_body_flies_smoothly_through_moves() {
    assert_smooth_flight(TransformExtrapolation);
}

#[test]
fn an_interpolated_entity_that_is_no_body_stays_in_place() {
    let mut rig = rig(earth());
    let lamp = rig.spawn(5.0, 2.0, TransformInterpolation);
    rig.run(5);
    rig.spawn(1000.0, 0.5, crate_box());
    rig.run_until_origin_moves();
    rig.run(5);
    let error = rig.place(lamp) - rig.point(5.0, 2.0);
    assert!(error.length() < 1e-3, "{error}");
}
