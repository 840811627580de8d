use super::prelude::*;

const SPEEDS: [f64; 3] = [20.0, 100.0, 390.0];

/// Throws bodies at a floor from all angles, and counts those that end up under it.
fn passes(rig: &mut Rig, site: &Site, collider: &ColliderBuilder, speed: f64) -> usize {
    let mut rng = Rng::with_seed(5);
    let groups =
        InteractionGroups::all().with_memberships(Group::GROUP_2).with_filter(Group::GROUP_1);
    let throw = |index: usize| {
        let at =
            if index < 4 { [0.0; 2] } else { [rng.between(-20.0, 20.0), rng.between(-20.0, 20.0)] };
        let slant = if index.is_multiple_of(2) { DVec3::ZERO } else { rng.vector().with_y(0.0) };
        let body = moving(site.frame(at) * (slant - DVec3::Y).normalize() * speed);
        let pose = (site.over(at, rng.between(2.0, 9.0)), rng.rotation());
        rig.add(body, collider.clone().collision_groups(groups), pose)
    };
    let bodies = Vec::from_iter((0..60).map(throw));
    rig.step(60);
    bodies.iter().filter(|&&body| site.height(rig.position(body)) < 0.0).count()
}

#[test]
fn small_fast_balls_never_pass_a_thin_floor() {
    for site in [1.0, 0.1].into_iter().flat_map(Site::all) {
        for speed in SPEEDS {
            assert_eq!(
                passes(&mut Rig::new(&site, &site.floor(1)), &site, &ball(0.1), speed),
                0,
                "{site:?} at {speed}"
            );
        }
    }
}

#[test]
fn boxes_and_slabs_pass_no_more_often_than_through_a_stock_cuboid() {
    for (voxel_size, speed) in
        [1.0, 0.1].into_iter().flat_map(|size| SPEEDS.map(|speed| (size, speed)))
    {
        for shape in [cuboid([0.1; 3]), cuboid([1.0, 0.015, 1.0])] {
            let flat = &Site::flat(voxel_size)[0];
            let mut stock = Rig::new(flat, &Terrain::new(flat.grid.clone(), ()));
            let slab = cuboid([1000.0, voxel_size / 2.0, 1000.0]);
            stock
                .world
                .insert_collider(slab.translation(narrow(DVec3::NEG_Y * voxel_size / 2.0)), None);
            let allowed = passes(&mut stock, flat, &shape, speed);
            for site in Site::all(voxel_size) {
                let passed = passes(&mut Rig::new(&site, &site.floor(1)), &site, &shape, speed);
                assert!(passed <= allowed, "{site:?} at {speed}: {passed} against {allowed}");
            }
        }
    }
}

#[test]
fn a_fast_ball_on_the_floor_does_not_pass_a_thin_wall() {
    let mut rng = Rng::with_seed(6);
    for site in [1.0, 0.1].into_iter().flat_map(Site::flat) {
        for (speed, radius) in SPEEDS.into_iter().flat_map(|speed| [(speed, 0.1), (speed, 0.03)]) {
            let terrain = site.floor(1);
            site.fill(&terrain, [0, 0, -5000], [1, 20, 5000], ROCK);
            let mut rig = Rig::new(&site, &terrain);
            let throw = |lane: i32| {
                let start = site.over([0.0, f64::from(lane) * 10.0], radius)
                    - DVec3::X * rng.between(0.2, 8.0);
                rig.add(
                    moving(DVec3::X * speed),
                    frictionless(ball(radius)),
                    (start, DQuat::IDENTITY),
                )
            };
            let bodies = Vec::from_iter((0..200).map(throw));
            rig.step(60);
            for body in bodies {
                let offset = rig.position(body) - site.point([0.0; 3]);
                assert!(offset.x < 0.0 && offset.y < 0.2, "{site:?} at {speed}: {offset}");
            }
        }
    }
}
