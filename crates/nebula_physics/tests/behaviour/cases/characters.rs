use super::block_shapes::{self, SLAB, STAIRS};
use super::physics::rapier::control::{CharacterLength, KinematicCharacterController};
use super::physics::{Character, upright};
use super::prelude::*;
use nebula_physics::CharacterSettings;
use nebula_voxel::{Grid, Level};

pub struct Walk {
    rig: Rig,
    pub hero: Character,
}

impl Walk {
    pub fn new(site: &Site, terrain: &Terrain, at: [f64; 2]) -> Self {
        Self::with(site, terrain, at, CharacterSettings::default())
    }

    fn with(site: &Site, terrain: &Terrain, at: [f64; 2], settings: CharacterSettings) -> Self {
        let mut rig = Rig::new(site, terrain);
        let start = rig.local(site.over(at, 0.905));
        Self { hero: Character::new(&mut rig.world, start, settings).unwrap(), rig }
    }

    pub fn position(&self) -> WorldPoint {
        self.rig.position(self.hero.body())
    }

    /// Walks along a great circle, and returns how many steps it was not grounded on.
    pub fn go(&mut self, mut velocity: DVec3, steps: usize) -> usize {
        let step = |_: &usize| {
            let up = self.rig.terrain.grid().up(self.position());
            velocity = velocity.reject_from(up).normalize_or_zero() * velocity.length();
            self.hero.walk(&mut self.rig.world, &self.rig.stepper, narrow(velocity));
            self.rig.step(1);
            !self.hero.is_grounded()
        };
        (0..steps).filter(step).count()
    }
}

fn toward(site: &Site, x: f64, z: f64) -> DVec3 {
    site.frame([0.0; 2]) * DVec3::new(x, 0.0, z)
}

/// Some sites on the default strategy, and one on each of the others.
fn sites(voxel_size: f64, reach: i32) -> impl Iterator<Item = Site> {
    let meshed =
        Site::meshed(voxel_size).into_iter().filter(|site| site.grid.is_aligned()).step_by(3);
    Site::some(Site::inland(voxel_size, reach)).chain(meshed)
}

#[test]
fn a_character_is_grounded_on_level_ground_and_makes_its_distance() {
    let mut rng = Rng::with_seed(12);
    for site in [1.0, 0.25].into_iter().flat_map(Site::all) {
        let (heading, speed) =
            (DQuat::from_rotation_y(rng.between(0.0, 6.3)), [0.5, 4.0, 12.0][rng.usize(..3)]);
        let mut walk = Walk::new(&site, &site.floor(2), [0.0; 2]);
        let start = walk.position();
        assert_eq!(walk.go(site.frame([0.0; 2]) * heading * DVec3::X * speed, 180), 0, "{site:?}");
        let share = (walk.position() - start).length() / (3.0 * speed);
        assert!((share - 1.0).abs() < 0.005, "{site:?}: {share}");
        assert!((site.height(walk.position()) - 0.904).abs() < 0.002, "{site:?}");
        assert_eq!(walk.hero.ground().unwrap().material, ROCK);
    }
}

#[test]
fn a_character_climbs_stairs_and_comes_down_them_but_not_a_wall() {
    for (site, cells) in [(1.0, 1), (0.25, 4)]
        .into_iter()
        .flat_map(|(size, cells)| sites(size, 90).map(move |site| (site, cells)))
    {
        for (speed, slant, wall) in
            [(4.0, 0.0, 2 * cells), (1.0, 0.4, cells + 1), (9.0, -0.2, 2 * cells)]
        {
            let terrain = site.floor(2);
            for (stair, top) in
                (2..7).zip([cells, 2 * cells, 3 * cells, 4 * cells, 4 * cells + wall])
            {
                site.fill(&terrain, [stair * 2 * cells, 0, -80], [80, top, 80], ROCK);
            }
            let (mut walk, steps) =
                (Walk::new(&site, &terrain, [0.0; 2]), (60.0 * 18.0 / speed) as usize);
            assert_eq!(
                walk.go(toward(&site, speed, slant * speed / 4.0), steps),
                0,
                "{site:?} at {speed}"
            );
            let short_by = site.wall([12 * cells, 0, 0], Face::NegX).distance(walk.position().0);
            let height = site.height(walk.position());
            assert!(
                (height - 4.904).abs() < 0.002 && (0.39..0.42).contains(&short_by),
                "{site:?} at {speed}: {height} m up, {short_by} short"
            );
            assert_eq!(walk.go(toward(&site, -speed, 0.0), steps), 0, "{site:?} at {speed}");
            assert!((site.height(walk.position()) - 0.904).abs() < 0.002, "{site:?} at {speed}");
        }
    }
}

#[test]
fn a_character_slides_along_a_wall_and_holds_still_in_a_corner() {
    for site in sites(1.0, 40) {
        let terrain = site.floor(2);
        site.fill(&terrain, [-30, 0, 1], [30, 3, 3], ROCK);
        site.fill(&terrain, [24, 0, -30], [26, 3, 3], ROCK);
        let (mut walk, velocity) = (Walk::new(&site, &terrain, [0.0; 2]), toward(&site, 3.0, 3.0));
        walk.go(velocity, 60);
        let start = walk.position();
        assert_eq!(walk.go(velocity, 60), 0);
        assert!(
            ((walk.position() - start).length() - 3.0).abs() < 0.06,
            "{site:?}: {}",
            walk.position() - start
        );
        walk.go(velocity, 600);
        let corner = walk.position();
        assert!(site.wall([24, 0, 0], Face::NegX).distance(corner.0) < 0.41, "{site:?}");
        for _ in 0..120 {
            assert_eq!(walk.go(velocity, 1), 0);
            assert!((walk.position() - corner).length() < 0.003, "{site:?}");
        }
    }
}

#[test]
fn a_character_jumps_bumps_its_head_and_falls_into_a_new_hole() {
    for site in sites(1.0, 9) {
        let terrain = site.floor(9);
        let mut walk = Walk::new(&site, &terrain, [0.5; 2]);
        assert!(!walk.hero.jump(5.0), "it has not found the ground yet");
        let apex = |walk: &mut Walk| {
            walk.go(DVec3::ZERO, 1);
            assert!(walk.hero.jump(5.0));
            let flight = std::iter::from_fn(|| {
                (walk.go(DVec3::ZERO, 1) == 1).then(|| site.height(walk.position()))
            });
            flight.take(99).fold((0, 0.0), |(steps, top), height| (steps + 1, height.max(top)))
        };
        let (steps, top) = apex(&mut walk);
        assert!(
            (59..=62).contains(&steps) && (top - 0.904 - 1.274).abs() < 0.02,
            "{site:?}: {steps} steps to {top}"
        );
        site.fill(&terrain, [-3, 2, -3], [3, 3, 3], ROCK);
        let (steps, top) = apex(&mut walk);
        assert!(steps < 18 && (top - 1.1).abs() < 0.01, "{site:?}: {steps} steps to {top}");
        site.fill(&terrain, [-1, -5, -1], [2, 0, 2], AIR);
        assert!((58..=61).contains(&walk.go(DVec3::ZERO, 90)), "{site:?}");
        assert!((site.height(walk.position()) + 4.096).abs() < 0.002, "{site:?}");
    }
}

#[test]
fn a_character_pushes_a_box_but_not_through_a_wall() {
    for site in sites(1.0, 20) {
        let terrain = site.floor(2);
        site.fill(&terrain, [9, 0, -9], [10, 3, 9], ROCK);
        site.fill(&terrain, [-9, 0, -2], [9, 3, -1], ROCK);
        let mut walk = Walk::new(&site, &terrain, [0.0; 2]);
        let start = (
            walk.position() + toward(&site, 2.0, 0.0) - site.grid.up(walk.position()) * 0.4,
            site.frame([0.0; 2]),
        );
        let crate_ = walk.rig.add(
            RigidBodyBuilder::dynamic().lock_rotations(),
            cuboid([0.5; 3]).mass(20.0),
            start,
        );
        walk.go(toward(&site, 2.0, 0.0), 120);
        let moved = (walk.rig.position(crate_) - start.0).length();
        assert!(moved > 2.0 && site.height(walk.position()) < 0.91, "{site:?}: {moved}");
        walk.go(toward(&site, 2.0, 0.0), 400);
        assert!(walk.rig.push(crate_).unwrap().length() < 0.02, "{site:?}");
    }
}

#[test]
fn a_character_that_is_built_over_gets_out() {
    for (site, top) in sites(1.0, 20).zip([1, 2, 3, 4].into_iter().cycle()) {
        let terrain = site.floor(2);
        let mut walk = Walk::new(&site, &terrain, [0.3; 2]);
        walk.go(DVec3::ZERO, 5);
        site.fill(&terrain, [-9, 0, -9], [9, top, 9], ROCK);
        walk.go(DVec3::ZERO, 30);
        assert!(
            (site.height(walk.position()) - f64::from(top) - 0.904).abs() < 0.002
                && walk.hero.is_grounded(),
            "{site:?}"
        );
    }
}

#[test]
fn a_character_walks_up_a_ramp_rides_a_platform_and_slides_off_a_cliff() {
    let site = &Site::flat(1.0)[0];
    for (slope, climbs) in [(0.5, true), (1.1, false)] {
        let mut walk = Walk::new(site, &site.floor(2), [0.0; 2]);
        let pose = (WorldPoint::new(3.0, 0.0, 0.0), DQuat::from_rotation_z(slope));
        walk.rig.add(RigidBodyBuilder::fixed(), cuboid([20.0, 0.1, 5.0]), pose);
        walk.go(DVec3::X * 3.0, 180);
        assert_eq!(walk.position().0.y > 3.5, climbs, "{:?}", walk.position());
        assert!(climbs || walk.position().0.y < 0.95, "{:?}", walk.position());
    }
    let mut walk = Walk::new(site, &site.floor(2), [0.0; 2]);
    let lift = RigidBodyBuilder::kinematic_velocity_based().linvel(Vector::new(2.0, 1.0, 0.0));
    walk.rig.add(lift, cuboid([2.0, 0.1, 2.0]), (WorldPoint::new(0.0, -0.1, 0.0), DQuat::IDENTITY));
    walk.go(DVec3::ZERO, 120);
    assert!(
        (walk.position() - WorldPoint::new(4.0, 2.9, 0.0)).length() < 0.15,
        "{:?}",
        walk.position()
    );
}

#[test]
fn a_character_walks_all_the_way_round_a_planet() {
    // Over the middles of four faces, and over four corners.
    for heading in [DVec3::Z, DVec3::new(0.0, 1.0, 1.0).normalize()] {
        let site =
            &Site::planets(1.0).into_iter().find(|site| site.point([0.0; 3]).0.x == 256.0).unwrap();
        let mut walk =
            Walk::new(site, &Terrain::new(Grid::planet(256.0, 1.0).unwrap(), Level), [0.0; 2]);
        let (start, steps) = (walk.position(), 12_000);
        assert_eq!(
            walk.go(heading * std::f64::consts::TAU * 256.904 * 60.0 / steps as f64, steps),
            0
        );
        assert!((walk.position() - start).length() < 0.5, "{}", walk.position() - start);
        assert!((walk.rig.world.bodies[walk.hero.body()].rotation() * Vector::Y).x > 0.9999);
    }
}

/// One move of Rapier's own controller, for a capsule or a box. Returns the new pose, and its flag.
pub fn rapier_move(rig: &Rig, collider: ColliderHandle, velocity: DVec3) -> (Pose, bool) {
    let own = &rig.world.colliders[collider];
    let up = narrow(rig.terrain.grid().up(rig.stepper.to_world(own.translation())));
    let controller = KinematicCharacterController {
        up,
        offset: CharacterLength::Absolute(0.01),
        min_slope_slide_angle: if up == Vector::Y { 0.8 } else { -1.0 },
        ..Default::default()
    };
    let queries =
        rig.world.query_pipeline_with_filter(QueryFilter::new().exclude_collider(collider));
    let motion = (narrow(velocity).reject_from(up) - up * 0.16) / 60.0;
    let moved =
        controller.move_shape(1.0 / 60.0, &queries, own.shape(), own.position(), motion, |_| {});
    (
        Pose::from_parts(own.translation() + moved.translation, upright(own.rotation(), up)),
        moved.grounded,
    )
}

#[test]
fn rapiers_own_controller_is_grounded_on_every_step() {
    let mut rng = Rng::with_seed(13);
    for (site, kind) in [1.0, 0.25].into_iter().flat_map(Site::all).zip(0..) {
        let mut rig = Rig::new(&site, &site.floor(2));
        let shape = if kind % 3 == 0 {
            cuboid([0.3, 0.9, 0.3])
        } else {
            ColliderBuilder::capsule_y(0.5, 0.4)
        };
        let (start, pose) =
            (site.over([0.0; 2], 0.91), (site.over([0.0; 2], 0.91), site.frame([0.0; 2])));
        let body = (kind % 3 != 1)
            .then(|| rig.add(RigidBodyBuilder::kinematic_position_based(), shape.clone(), pose));
        let collider = match body {
            Some(body) => rig.world.bodies[body].colliders()[0],
            None => rig.world.insert_collider(shape.position(rig.stepper.upright(start)), None),
        };
        let velocity =
            site.frame([0.0; 2]) * DQuat::from_rotation_y(rng.between(0.0, 6.3)) * DVec3::X * 8.0;
        for step in 0..180 {
            rig.step(1);
            let (next, is_grounded) = rapier_move(&rig, collider, velocity);
            assert!(is_grounded, "{site:?}, kind {kind}, step {step}");
            match body {
                Some(body) => rig.world.bodies[body].set_next_kinematic_position(next),
                None => rig.world.colliders[collider].set_position(next),
            }
        }
        let end = rig.stepper.to_world(rig.world.colliders[collider].translation());
        assert!(
            (end - start).length() > 23.5 && (site.height(end) - 0.91).abs() < 0.01,
            "{site:?}, kind {kind}: {} to {}",
            (end - start).length(),
            site.height(end)
        );
        assert!(rig.stepper.ground().metrics().active_colliders < 12);
    }
}

#[test]
fn the_footing_of_rapiers_controller_changes_no_contact_or_query() {
    let outcome = |has_character: bool| {
        let site = &Site::flat(1.0)[0];
        let mut rig = Rig::new(site, &site.floor(2));
        let bodies = [0, 1, 2].map(|kind| {
            rig.place(site, usual_shape(kind, 0.5), [2.0 + 2.0 * kind as f64, 0.0], 2.0)
        });
        if has_character {
            rig.add(
                RigidBodyBuilder::kinematic_position_based(),
                ColliderBuilder::capsule_y(0.5, 0.4),
                (site.over([0.0; 2], 0.91), DQuat::IDENTITY),
            );
        }
        rig.step(100);
        assert_eq!(rig.stepper.ground().metrics().total_faces > 0, has_character);
        let (point, fixed) = (Vector::new(1.0, 0.2, 3.0), QueryFilter::only_fixed());
        let ground = [
            rig.world.intersect_ray(Ray::new(point, Vector::NEG_Y), 9.0, true, fixed).count(),
            rig.world
                .intersect_shape(Pose::from_translation(point), &Ball::new(1.0), fixed)
                .count(),
            rig.world.intersect_point(point.with_y(0.0), fixed).count(),
            rig.world.contact_pairs().filter(|pair| pair.has_any_active_contact()).count(),
        ];
        (ground, bodies.map(|body| rig.position(body)))
    };
    assert_eq!(outcome(true), outcome(false));
}

/// Why the manual says to set `min_slope_slide_angle` below 0 on a planet.
#[test]
fn rapiers_own_controller_stalls_on_a_stock_cuboid_that_lies_off_the_axes() {
    let shortest_walk = |min_slope_slide_angle| {
        let mut rng = Rng::with_seed(5);
        let walks = (0..20).map(|_| {
            let frame = Pose::from_rotation(narrow_rotation(rng.rotation()));
            let (mut world, up) = (PhysicsWorld::new(), frame.rotation * Vector::Y);
            world.insert_collider(cuboid([20.0, 1.0, 20.0]).position(frame), None);
            world.step();
            let offset = CharacterLength::Absolute(0.01);
            let controller = KinematicCharacterController {
                up,
                offset,
                min_slope_slide_angle,
                ..Default::default()
            };
            let (shape, motion) = (Capsule::new_y(0.5, 0.4), Vector::new(4.0, -0.16, 0.0) / 60.0);
            let mut pose = Pose::from_parts(up * 1.91, frame.rotation);
            for _ in 0..120 {
                let (queries, motion) = (world.query_pipeline(), frame.rotation * motion);
                let moved =
                    controller.move_shape(1.0 / 60.0, &queries, &shape, &pose, motion, |_| {});
                pose.translation += moved.translation;
            }
            pose.translation.reject_from(up).length()
        });
        walks.fold(8.0, Real::min)
    };
    let [stock, advised] = [0.8, -1.0].map(shortest_walk);
    assert!(stock < 7.5 && advised > 7.9, "{stock} and {advised} m of 8");
}

#[test]
fn a_character_with_short_steps_climbs_shaped_stairs_and_slabs_but_not_a_cube() {
    let settings = CharacterSettings { step_height: 0.55, ..Default::default() };
    for site in sites(1.0, 40) {
        for (material, top) in [(STAIRS, 4.0), (SLAB, 4.0), (ROCK, 0.0)] {
            let terrain = block_shapes::floor(&site);
            if material == SLAB {
                for step in 0..4 {
                    site.fill(&terrain, [2 * step, step, -6], [2 * step + 1, step + 1, 6], SLAB);
                    site.fill(&terrain, [2 * step + 1, step, -6], [30, step + 1, 6], ROCK);
                }
            } else {
                block_shapes::flight(&site, &terrain, material, 4);
            }
            let mut walk = Walk::with(&site, &terrain, [-2.0, 0.5], settings);
            assert_eq!(walk.go(toward(&site, 3.0, 0.0), 230), 0, "{material:?} on {site:?}");
            let error = site.height(walk.position()) - (top + 0.904);
            assert!(error.abs() < 0.005, "{material:?} on {site:?}: {error}");
        }
    }
}
