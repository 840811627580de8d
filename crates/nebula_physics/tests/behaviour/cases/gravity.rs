use super::prelude::*;
use nebula_voxel::{Grid, Level};

fn rig_on(site: &Site) -> Rig {
    Rig::new(site, &Terrain::new(site.grid.clone(), Level))
}

#[test]
fn gravity_points_at_the_centre_and_falls_off_above_the_radius() {
    for site in Site::some(Site::planets(1.0)).filter(|site| site.grid.radius() < Some(1000.0)) {
        let mut rig = rig_on(&site);
        site.fill(&rig.terrain, [-9, -40, -9], [9, 0, 9], AIR);
        let bodies = [(-20.0, 1.0, 1.0), (256.0, 1.0, 0.25), (768.0, 2.0, 0.125)].map(
            |(height, scale, share)| {
                let body = RigidBodyBuilder::dynamic().gravity_scale(scale);
                (
                    rig.add(
                        body,
                        ball(0.3).density(7.0),
                        (site.over([0.0; 2], height), DQuat::IDENTITY),
                    ),
                    share,
                )
            },
        );
        rig.step(6);
        for (body, share) in bodies {
            let expected = site.grid.up(site.point([0.0; 3])) * -0.981 * share;
            assert!(
                rig.velocity(body).abs_diff_eq(expected, 1e-3),
                "{site:?}: {}",
                rig.velocity(body)
            );
        }
    }
}

#[test]
fn a_change_of_mass_gives_no_kick() {
    let site = &Site::planets(1.0)[50];
    let mut rig = rig_on(site);
    let body = rig.add(
        RigidBodyBuilder::dynamic().additional_mass(80.0),
        ball(0.5),
        (site.over([0.0; 2], 50.0), DQuat::IDENTITY),
    );
    let first = rig.world.bodies[body].colliders()[0];
    for step in 1..=12 {
        match step {
            3 => rig.world.bodies[body].set_additional_mass(0.0, true),
            5 => rig.world.colliders[first].set_density(1000.0),
            7 => _ = rig.world.insert_collider(ball(0.2), Some(body)),
            9 => rig.world.colliders[first].set_shape(SharedShape::ball(2.0)),
            11 => _ = rig.world.remove_collider(first),
            _ => {}
        }
        rig.step(1);
        assert!((rig.climb(body) + 9.81 / 60.0 * f64::from(step)).abs() < 1e-3, "step {step}");
    }
}

#[test]
fn an_orbit_keeps_its_height_for_ten_turns() {
    let site = &Site::planets(1.0)[0];
    let (mut rig, speed) = (rig_on(site), 256.0 * (9.81f64 / 300.0).sqrt());
    let place = (site.over([0.0; 2], 44.0), DQuat::IDENTITY);
    let body = rig.add(moving(site.frame([0.0; 2]) * DVec3::X * speed), ball(0.5), place);
    rig.step(24_500);
    let height = site.height(rig.position(body));
    assert!((height - 44.0).abs() < 0.3, "{height}");
}

#[test]
fn the_terrain_goes_into_a_world_that_replaces_the_old_one() {
    let site = &Site::planets(1.0)[30];
    let mut rig = rig_on(site);
    for _ in 0..2 {
        let body = rig.place(site, ball(0.5), [0.0; 2], 1.0);
        rig.step(60);
        assert!((site.height(rig.position(body)) - 0.5).abs() < 0.002);
        rig.world = PhysicsWorld::new();
    }
}

#[test]
fn another_terrains_collider_in_a_new_world_is_not_taken_for_its_own() {
    let site = &Site::flat(1.0)[0];
    let mut rig = rig_on(site);
    rig.world = PhysicsWorld::new();
    HybridOctreeCollider::new(&Terrain::new(site.grid.clone(), ())).init(&mut rig.world).unwrap();
    let body = rig.place(site, ball(0.5), [0.0; 2], 1.0);
    rig.step(60);
    assert!((site.height(rig.position(body)) - 0.5).abs() < 0.002);
}

#[test]
fn gravity_leaves_the_users_forces_alone() {
    let site = &Site::planets(1.0)[30];
    let (mut rig, frame) = (rig_on(site), site.frame([0.0; 2]));
    let [steady, renewed] = [0.0, 9.0].map(|x| rig.place(site, cuboid([0.5; 3]), [x, 0.0], 50.0));
    let lift = narrow(frame * DVec3::Y * 9.81 * (5000.0f64 / 5050.0).powi(2));
    rig.world.bodies[steady].add_force(lift, true);
    for _ in 0..60 {
        rig.world.bodies[renewed].reset_forces(true);
        rig.world.bodies[renewed].add_force(lift * 2.0, true);
        rig.step(1);
        assert_eq!(
            [steady, renewed].map(|body| rig.world.bodies[body].user_force()),
            [lift, lift * 2.0]
        );
    }
    assert!(rig.climb(steady).abs() < 0.01 && (rig.climb(renewed) - 9.62).abs() < 0.02);
}

#[test]
fn a_body_in_the_core_stays_put_and_the_core_cannot_be_dug() {
    let site = &Site::planets(1.0)[0];
    let (mut rig, up) = (rig_on(site), site.grid.up(site.point([0.0; 3])));
    rig.terrain.apply(&Edit::sphere(up * 130.0, 20.0, AIR)).unwrap();
    let starts = [0.0, 60.0, 115.0].map(|distance| WorldPoint(up * distance));
    let held = starts
        .map(|start| rig.add(moving(DVec3::ZERO), cuboid([0.5; 3]), (start, DQuat::IDENTITY)));
    let dropped = rig.add(moving(DVec3::ZERO), ball(0.5), ((up * 135.0).into(), DQuat::IDENTITY));
    rig.step(180);
    assert!(
        held.iter().zip(starts).all(|(&body, start)| (rig.position(body) - start).length() < 0.002)
    );
    assert!((rig.position(dropped).0.length() - 128.5).abs() < 0.002);
}

#[test]
fn bodies_scattered_over_earth_all_rest_in_f64_and_are_named_in_f32() {
    let terrain = Terrain::new(Grid::planet(6371e3, 1.0).unwrap(), Seeded::new(7));
    let (mut rig, mut rng) = (Rig::new(&Site::flat(1.0)[0], &terrain), Rng::with_seed(16));
    let drop = |kind| {
        let start = terrain.spawn_point(rng.vector(), 1.0).unwrap();
        rig.add(
            RigidBodyBuilder::dynamic().angular_damping(3.0),
            usual_shape(kind, 0.4),
            (start, rng.rotation()),
        )
    };
    let bodies = Vec::from_iter((0..100).map(drop));
    if size_of::<Real>() == 4 {
        let error = rig.stepper.step(&mut rig.world).unwrap_err();
        assert!(
            error.to_string().contains("bodies [0, 1, 2,")
                && error.to_string().contains("or use f64")
        );
        return assert_eq!(error, PhysicsError::OutOfReach { bodies });
    }
    rig.step(900);
    for body in bodies {
        let place = rig.position(body);
        let is_on_ground = terrain
            .push_out_box(&nebula_voxel::WorldBox::around(place, DVec3::splat(0.7)))
            != Some(DVec3::ZERO);
        assert!(
            rig.sleeps(body) && is_on_ground && rig.push(body).unwrap().length() < 0.005,
            "{place:?}"
        );
    }
}

/// The velocities, in the site's own frame, of a sleeping stack after each step in which a ball knocks it or
/// its shelf goes.
fn velocities_on_waking(site: &Site, is_knocked: bool) -> Vec<[DVec3; 2]> {
    let (mut rig, frame) = (rig_on(site), site.frame([0.0; 2]));
    let at = |x, y| (site.over([0.0; 2], y) + frame * DVec3::X * x, frame);
    let shelf = rig.add(RigidBodyBuilder::fixed(), cuboid([3.0, 0.5, 3.0]), at(0.0, 4.5));
    let stack = [(0.5, 5.5), (0.4, 6.4)]
        .map(|(half, y)| rig.add(RigidBodyBuilder::dynamic(), cuboid([half; 3]), at(0.0, y)));
    rig.step(60);
    assert!(rig.sleeps(stack[1]));
    if is_knocked {
        rig.add(moving(frame * DVec3::X * 9.0).gravity_scale(0.0), ball(0.3), at(-1.25, 5.5));
    } else {
        rig.world.remove_body(shelf);
    }
    let step = |_| {
        rig.step(1);
        stack.map(|body| frame.inverse() * rig.velocity(body))
    };
    (0..6).map(step).collect()
}

#[test]
fn a_sleeper_has_gravity_in_the_very_step_that_wakes_it() {
    for is_knocked in [true, false] {
        let flat = velocities_on_waking(&Site::flat(1.0)[0], is_knocked);
        assert!(flat[5][0].length() > 0.3);
        for site in Site::some(Site::planets(1.0)).filter(|site| site.grid.radius() > Some(1e6)) {
            let round = velocities_on_waking(&site, is_knocked);
            for (round, flat) in round.as_flattened().iter().zip(flat.as_flattened()) {
                assert!(round.distance(*flat) < 0.01, "{site:?}: {round} for {flat}");
            }
        }
    }
}
