use super::prelude::*;

const SPEEDS: [f64; 3] = [2.0, 10.0, 30.0];

/// Slides bodies for 10 s. None may leave a surface with one of these normals, or lose ground.
fn check_slides(rig: &mut Rig, bodies: &[RigidBodyHandle], normals: &[DVec3], label: &str) {
    let starts =
        Vec::from_iter(bodies.iter().map(|&body| (rig.position(body), rig.velocity(body))));
    for step in 0..600 {
        rig.step(1);
        for (&body, normal) in bodies.iter().flat_map(|body| normals.iter().map(move |n| (body, n)))
        {
            let off = rig.velocity(body).dot(*normal);
            assert!(
                off.abs() < 0.01,
                "{label}: {body:?} left the surface at {off} m/s on step {step}"
            );
        }
    }
    for (&body, (start, velocity)) in bodies.iter().zip(starts) {
        let share = (rig.position(body) - start).dot(velocity) / (velocity.length_squared() * 10.0);
        assert!((share - 1.0).abs() < 0.001, "{label}: {body:?} covered {share} of its distance");
    }
}

/// Bodies in these groups meet the terrain and not each other.
fn ghostly(collider: ColliderBuilder) -> ColliderBuilder {
    let groups =
        InteractionGroups::all().with_memberships(Group::GROUP_2).with_filter(Group::GROUP_1);
    frictionless(collider).collision_groups(groups)
}

/// A floor in stripes of several materials, one of them with a friction of its own.
fn striped_floor(site: &Site) -> Terrain {
    let mut materials = Materials::default();
    materials.set(MaterialId(3), Material { friction: 0.05, ..Material::default() }).unwrap();
    let terrain = site.floor_of(2, materials);
    for start in (-200..200).step_by(7) {
        site.fill(
            &terrain,
            [start, -1, -300],
            [start + 3, 0, 300],
            MaterialId(2 + (start & 1) as u16),
        );
    }
    terrain
}

#[test]
fn bodies_do_not_trip_on_the_seams_of_a_floor() {
    let mut rng = Rng::with_seed(2);
    for site in [1.0, 0.25].into_iter().flat_map(Site::all) {
        let mut rig = Rig::new(&striped_floor(&site));
        let slide = |index: usize| {
            // The first nine run along grid lines.
            let (at, heading) = if index < 9 {
                ([0.0; 2], 0.0)
            } else {
                ([rng.f64(), rng.f64()], rng.between(0.0, 6.3))
            };
            let frame = site.frame(at) * DQuat::from_rotation_y(heading);
            let body = moving(frame * DVec3::X * SPEEDS[index / 3 % 3]);
            let body = if index % 3 == 2 { body.lock_rotations() } else { body };
            let rotation = if index < 18 { site.frame(at) } else { frame };
            rig.add(body, ghostly(usual_shape(index, 0.5)), (site.over(at, 0.5), rotation))
        };
        let bodies = Vec::from_iter((0..27).map(slide));
        check_slides(&mut rig, &bodies, &[DVec3::Y], &format!("{site:?}"));
    }
}

#[test]
fn bodies_pressed_along_a_wall_do_not_trip_on_its_seams() {
    for site in [1.0, 0.25].into_iter().flat_map(Site::all) {
        let terrain = striped_floor(&site);
        // A ragged top and back cut the wall into many blocks.
        let (mut rng, tall) = (Rng::with_seed(3), (1.0 / site.grid.voxel_size()) as i32);
        for x in -10..1300 {
            site.fill(
                &terrain,
                [x, 0, -rng.i32(1..4)],
                [x + 1, tall + rng.i32(0..3), 0],
                MaterialId(rng.u16(1..4)),
            );
        }
        let (mut rig, frame) = (Rig::new(&terrain), site.frame([0.0; 2]));
        let away = frame * DVec3::Z;
        rig.world.gravity -= narrow(away * 5.0);
        let slide = |index: usize| {
            let body = moving(frame * DVec3::X * SPEEDS[index / 3]);
            let (body, half_width) =
                if index % 3 == 2 { (body.lock_rotations(), 0.3) } else { (body, 0.5) };
            rig.add(
                body,
                ghostly(usual_shape(index, 0.5)),
                (site.over([0.0; 2], 0.5) + away * half_width, frame),
            )
        };
        let bodies = Vec::from_iter((0..9).map(slide));
        check_slides(&mut rig, &bodies, &[DVec3::Y, away], &format!("{site:?}"));
    }
}

#[test]
fn bodies_do_not_trip_beside_pits_and_pillars() {
    for site in Site::flat(1.0) {
        let terrain = site.floor(3);
        for x in (0..320).step_by(3) {
            site.fill(&terrain, [x, -2, 1], [x + 1, 0, 2], AIR);
            site.fill(&terrain, [x + 1, 0, -2], [x + 2, 1, -1], ROCK);
        }
        let mut rig = Rig::new(&terrain);
        let slide = |index: usize| {
            let at = [-2.0, [0.9, -0.45][index / 9]];
            let body = moving(DVec3::X * SPEEDS[index / 3 % 3]);
            let body = if index % 3 == 1 { body } else { body.lock_rotations() };
            rig.add(body, ghostly(usual_shape(index, 0.5)), (site.over(at, 0.5), DQuat::IDENTITY))
        };
        let bodies = Vec::from_iter((0..18).map(slide));
        check_slides(&mut rig, &bodies, &[DVec3::Y], &format!("{site:?}"));
    }
}
