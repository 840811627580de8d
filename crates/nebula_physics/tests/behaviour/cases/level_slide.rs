use super::prelude::*;

const SPEEDS: [f64; 3] = [2.0, 10.0, 30.0];

/// How hard bodies are pressed against a wall, in m/s².
const PRESS: f64 = 5.0;

/// Slides bodies for 10 s. None may leave the floor or a wall with this normal, or lose ground.
pub fn check_slides(rig: &mut Rig, bodies: &[RigidBodyHandle], wall: Option<DVec3>, label: &str) {
    let grid = rig.terrain.grid().clone();
    let starts = Vec::from_iter(
        bodies.iter().map(|&body| (rig.position(body), rig.velocity(body).length())),
    );
    for step in 0..600 {
        rig.step(1);
        for (&body, &(start, speed)) in bodies.iter().zip(&starts) {
            // A straight step over a curved floor ends a little above it, and heading away.
            let allowed = 0.01 + grid.radius().map_or(0.0, |radius| speed * speed / 60.0 / radius);
            let (off, risen) =
                (rig.climb(body), grid.height(rig.position(body)) - grid.height(start));
            assert!(
                off.abs() < allowed && risen.abs() < 0.01,
                "{label}: {body:?} is {risen} m up at {off} m/s on step {step}"
            );
            // On a small planet, a box that leans on a wall turns some of that sideways.
            let sideways =
                if grid.radius().is_some_and(|radius| radius < 1000.0) { allowed } else { 0.01 };
            assert!(
                wall.is_none_or(|wall| rig.velocity(body).dot(wall).abs() < sideways),
                "{label}: {body:?} left the wall at {} on step {step}",
                rig.velocity(body).dot(wall.unwrap())
            );
        }
    }
    for (&body, (start, speed)) in bodies.iter().zip(starts) {
        let end = rig.position(body);
        let (distance, tolerance) = match grid.radius() {
            Some(_) => (
                2.0 * start.0.length() * ((end - start).length() / 2.0 / start.0.length()).asin(),
                0.01,
            ),
            None => ((end - start).length(), 0.001),
        };
        for share in [distance / (speed * 10.0), rig.velocity(body).length() / speed] {
            assert!(
                (share - 1.0).abs() < tolerance,
                "{label}: {body:?} kept {share} of its distance or speed"
            );
        }
    }
}

/// Bodies in these groups meet the terrain and not each other.
pub fn ghostly(collider: ColliderBuilder) -> ColliderBuilder {
    let groups =
        InteractionGroups::all().with_memberships(Group::GROUP_2).with_filter(Group::GROUP_1);
    frictionless(collider).collision_groups(groups)
}

/// A floor in stripes of several materials, one of them with a friction of its own.
pub fn striped_floor(site: &Site) -> Terrain {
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
    for site in [1.0, 0.25].into_iter().flat_map(Site::all).filter(|site| !site.grid.is_planet()) {
        let mut rig = Rig::new(&site, &striped_floor(&site));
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
        check_slides(&mut rig, &bodies, None, &format!("{site:?}"));
    }
}

#[test]
fn bodies_slide_along_great_circles_over_the_edges_and_corners_of_a_planet() {
    let mut rng = Rng::with_seed(14);
    for site in Site::planets(1.0) {
        let (mut rig, mut planes) = (Rig::new(&site, &striped_floor(&site)), Vec::new());
        let slide = |index: usize| {
            // Each starts a few metres short of the site, and goes right over it.
            let (middle, heading) =
                (site.over([0.0; 2], 0.5).0, DQuat::from_rotation_y(rng.between(0.0, 6.3)));
            let axis = site.frame([0.0; 2]) * heading * DVec3::Z;
            let back = DQuat::from_axis_angle(axis, -5.0 / middle.length());
            let spin = axis * SPEEDS[index / 3] / middle.length();
            planes.push(axis);
            let body = moving(spin.cross(back * middle)).angvel(narrow(spin));
            // A free capsule would fall over, so it lies across its way.
            let across = narrow(heading * DVec3::Z * 0.3);
            let shape = match index % 3 {
                2 => ColliderBuilder::capsule_from_endpoints(-across, across, 0.5),
                _ => usual_shape(index, 0.5),
            };
            rig.add(body, ghostly(shape), ((back * middle).into(), back * site.frame([0.0; 2])))
        };
        let bodies = Vec::from_iter((0..9).map(slide));
        check_slides(&mut rig, &bodies, None, &format!("{site:?}"));
        for (body, axis) in bodies.into_iter().zip(planes) {
            assert!(rig.position(body).0.dot(axis).abs() < 0.3, "{site:?}: {body:?} strayed");
        }
    }
}

#[test]
fn bodies_pressed_along_a_wall_do_not_trip_on_its_seams() {
    // On a planet, the walls of the grid are great circles.
    let is_roomy = |site: &Site| site.grid.radius().is_none_or(|radius| radius > 1000.0);
    let roomy = |size| Site::inland(size, 2000).into_iter().filter(is_roomy).step_by(3);
    // On a small planet, the wall takes the whole width of a face.
    let small = Site::planets(1.0).remove(0).before_face(12);
    for site in [1.0, 0.25].into_iter().flat_map(roomy).chain([small]) {
        let terrain = striped_floor(&site);
        // A ragged top and back cut the wall into many blocks.
        let (mut rng, tall) = (Rng::with_seed(3), (1.0 / site.grid.voxel_size()) as i32);
        for x in -10..site.room_ahead().min(1800) {
            site.fill(
                &terrain,
                [x, 0, -rng.i32(1..4)],
                [x + 1, tall + rng.i32(0..3), 0],
                MaterialId(rng.u16(1..4)),
            );
        }
        let (mut rig, frame) = (Rig::new(&site, &terrain), site.frame([0.0; 2]));
        let away = frame * DVec3::Z;

        let slide = |index: usize| {
            let (start, speed) = (site.over([0.0; 2], 0.5), SPEEDS[index / 3]);
            let body = moving(frame * DVec3::X * speed);
            let spin = narrow(-away * speed / start.0.length());
            let (body, shape, half_width) = match (is_roomy(&site), index % 3) {
                (true, 2) => (body.lock_rotations(), usual_shape(index, 0.5), 0.3),
                (true, _) => (body, usual_shape(index, 0.5), 0.5),
                // Up turns by 67° on the way, so bodies turn with it, and the capsule lies down.
                (false, 2) => (body.angvel(spin), ColliderBuilder::capsule_x(0.3, 0.5), 0.5),
                (false, _) => (body.angvel(spin), usual_shape(index, 0.5), 0.5),
            };
            // A body on a curved floor balances on a point under its middle, or nearer the wall if it is a box.
            let beside = if shape.shape.as_cuboid().is_some() {
                0.5 * PRESS / (9.81 - speed * speed / 256.5)
            } else {
                0.0
            };
            let pose = if is_roomy(&site) {
                (start + away * half_width, frame)
            } else {
                let lean = DQuat::from_axis_angle(frame * DVec3::X, (half_width - beside) / 256.0);
                ((lean * (start.0 + away * beside)).into(), lean * frame)
            };
            rig.add(body, ghostly(shape), pose)
        };
        let bodies = Vec::from_iter((0..9).map(slide));
        for &body in &bodies {
            let body = &mut rig.world.bodies[body];
            body.add_force(narrow(away * -PRESS) * body.mass(), true);
        }
        if !is_roomy(&site) {
            // The solver takes a few steps to share a leaning box's load between wall and floor.
            rig.step(10);
        }
        check_slides(&mut rig, &bodies, Some(away), &format!("{site:?}"));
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
        let mut rig = Rig::new(&site, &terrain);
        let slide = |index: usize| {
            let at = [-2.0, [0.9, -0.45][index / 9]];
            let body = moving(DVec3::X * SPEEDS[index / 3 % 3]);
            let body = if index % 3 == 1 { body } else { body.lock_rotations() };
            rig.add(body, ghostly(usual_shape(index, 0.5)), (site.over(at, 0.5), DQuat::IDENTITY))
        };
        let bodies = Vec::from_iter((0..18).map(slide));
        check_slides(&mut rig, &bodies, None, &format!("{site:?}"));
    }
}
