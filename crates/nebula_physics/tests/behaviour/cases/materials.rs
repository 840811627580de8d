use super::prelude::*;

const ICE: MaterialId = MaterialId(2);
const WATER: MaterialId = MaterialId(3);
const RUBBER: MaterialId = MaterialId(4);

fn floor(site: &Site) -> Terrain {
    let mut materials = Materials::default();
    materials.set(ICE, Material { friction: 0.05, ..Material::default() }).unwrap();
    materials.set(WATER, Material { solid: false, ..Material::default() }).unwrap();
    materials.set(RUBBER, Material { restitution: 1.0, ..Material::default() }).unwrap();
    site.floor_of(2, materials)
}

#[test]
fn a_box_stops_in_the_distance_that_the_material_gives() {
    for site in Site::all(1.0).into_iter().chain(Site::meshed(1.0).into_iter().step_by(2)) {
        for (material, friction, distance) in [(ROCK, 0.5, 2.55), (ICE, 0.05, 25.5)] {
            let terrain = floor(&site);
            site.fill(&terrain, [-60, -1, -60], [60, 0, 60], material);
            let (mut rig, start, frame) =
                (Rig::new(&site, &terrain), site.over([0.0; 2], 0.5), site.frame([0.0; 2]));
            let body = rig.add(
                moving(frame * DVec3::X * 5.0),
                cuboid([0.5; 3]).friction(friction),
                (start, frame),
            );
            rig.step(700);
            let slid = (rig.position(body) - start).length();
            assert!((slid / distance - 1.0).abs() < 0.05, "{site:?}: {slid} m");
        }
    }
}

#[test]
fn water_does_not_collide_and_rubber_bounces() {
    for site in Site::off_corners(1.0, 4) {
        let terrain = floor(&site);
        site.fill(&terrain, [-20, 0, -20], [20, 3, 20], WATER);
        site.fill(&terrain, [3, -1, -3], [9, 0, 3], RUBBER);
        let mut rig = Rig::new(&site, &terrain);
        let [dull, lively] = [0.0, 6.0].map(|x| rig.place(&site, ball(0.5), [x, 0.0], 5.4));
        rig.step(75);
        assert!((site.height(rig.position(dull)) - 0.5).abs() < 0.01, "{site:?}");
        assert!(site.height(rig.position(lively)) > 1.0, "{site:?}");
    }
}

#[test]
fn contacts_tell_the_cell_and_material() {
    for site in Site::some(Site::all(1.0)).chain(Site::meshed(1.0).into_iter().step_by(2)) {
        let site = site.inward(9);
        let terrain = floor(&site);
        site.fill(&terrain, [0, -1, -3], [3, 0, 3], ICE);
        let mut rig = Rig::new(&site, &terrain);
        let body = rig.place(&site, cuboid([0.3, 0.3, 0.1]), [0.0, 0.5], 0.3);
        rig.step(20);
        let collider = rig.world.bodies[body].colliders()[0];
        let contacts =
            rig.stepper.ground().contacts(&rig.world.narrow_phase, &rig.world.colliders, collider);
        let cell = |x| site.grid.to_grid(site.point([x, -0.5, 0.5])).cell();
        let under = [(cell(-0.5), ROCK), (cell(0.5), ICE)];
        assert!(
            under
                .iter()
                .all(|own| contacts.iter().any(|contact| (contact.cell, contact.material) == *own)),
            "{site:?}"
        );
        assert!(
            contacts.iter().all(|contact| under.contains(&(contact.cell, contact.material))),
            "{site:?}"
        );
        let lift: DVec3 =
            contacts.iter().map(|contact| wide(contact.normal * contact.impulse)).sum();
        let weight = site.grid.up(site.point([0.0; 3])) * 0.072 * 9.81 / 60.0;
        assert!(
            lift.distance(weight) < 0.05 * weight.length(),
            "{site:?}: {lift} against {weight}"
        );
    }
}

#[test]
fn a_pond_is_no_wall_in_any_table_unless_the_user_says_so() {
    let site = &Site::flat(1.0)[0];
    let table = |id, material| {
        let mut materials = Materials::default();
        materials.set(id, material).unwrap();
        materials
    };
    for (materials, height) in [
        (Materials::default(), 0.5),
        (table(ICE, Material::default()), 0.5),
        (table(MaterialId(300), Material::default()), 0.5),
        (table(MaterialId::WATER, Material::default()), 3.5),
    ] {
        let terrain = site.floor_of(2, materials);
        site.fill(&terrain, [-9, 0, -9], [9, 3, 9], MaterialId::WATER);
        let mut rig = Rig::new(site, &terrain);
        let body = rig.place(site, ball(0.5), [0.0; 2], 4.0);
        rig.step(120);
        assert!((site.height(rig.position(body)) - height).abs() < 0.002);
    }
}

/// Twelve frictions, from 0.05 up.
fn many_frictions() -> Materials {
    let mut materials = Materials::default();
    for id in 1..=12 {
        materials
            .set(MaterialId(id), Material { friction: 0.05 * f64::from(id), ..Material::default() })
            .unwrap();
    }
    materials
}

#[test]
fn frictions_that_no_cell_near_a_body_has_add_no_collider() {
    let site = &Site::flat(1.0)[0];
    let terrain = site.floor_of(2, many_frictions());
    site.fill(&terrain, [100, -1, -9], [140, 0, 9], MaterialId(5));
    let mut rig = Rig::new(site, &terrain);
    let body = rig.place(site, cuboid([0.5; 3]), [0.0; 2], 0.5);
    let colliders_at = |rig: &mut Rig, x| {
        let place = rig.local(site.over([x, 0.0], 0.5));
        rig.world.bodies[body].set_translation(place, true);
        rig.step(400);
        rig.stepper.ground().colliders().len()
    };
    assert_eq!([0.0, 120.0, 0.0].map(|x| colliders_at(&mut rig, x)), [1, 2, 1]);
    assert_eq!(rig.world.colliders.len(), 2);
}

/// A small box slides over random areas, some of which are painted under way. On each step it must lose
/// the speed that the cell under it takes.
#[test]
fn a_slide_over_many_materials_feels_each_one() {
    let mut rng = Rng::with_seed(11);
    for site in [1.0, 0.25]
        .into_iter()
        .flat_map(|size| Site::some(Site::off_corners(size, (40.0 / size) as i32)))
    {
        let terrain = site.floor_of(2, many_frictions());
        let cells = (1.0 / site.grid.voxel_size()) as i32;
        let mut paint = || {
            let (x, z) = (rng.i32(-30..30), rng.i32(-12..4));
            let (min, max) = (
                [x * cells, -1, z * cells],
                [(x + rng.i32(2..12)) * cells, 0, (z + rng.i32(2..20)) * cells],
            );
            site.fill(&terrain, min, max, MaterialId(rng.u16(1..=12)));
        };
        (0..60).for_each(|_| paint());
        let (mut rig, at) = (Rig::new(&site, &terrain), [-20.0 * f64::from(cells), 0.4]);
        let frame = site.frame(at);
        let shape = cuboid([0.1, 0.02, 0.1])
            .friction(1.0)
            .friction_combine_rule(CoefficientCombineRule::Min);
        let body = rig.add(moving(DVec3::ZERO), shape, (site.over(at, 0.02), frame));
        rig.step(5);
        let mut errors = Vec::new();
        for step in 0..500 {
            if step % 40 == 0 {
                paint();
            }
            let (here, along) = (rig.position(body), (frame * DVec3::X));
            let up = site.grid.up(here);
            let friction_at = |offset: DVec3| {
                terrain
                    .materials()
                    .get(terrain.material_at(here + frame * offset - up * 0.1))
                    .friction
            };
            let friction = friction_at(DVec3::ZERO);
            let corners = [[-0.3, -0.3], [-0.3, 0.3], [0.3, -0.3], [0.3, 0.3]];
            let is_plain =
                corners.iter().all(|&[x, z]| friction_at(DVec3::new(x, 0.0, z)) == friction);
            rig.world.bodies[body]
                .set_linvel(narrow(along.reject_from(up).normalize() * 4.0), true);
            rig.world.bodies[body].set_angvel(Vector::ZERO, true);
            rig.step(1);
            assert!(
                (site.height(rig.position(body)) - 0.02).abs() < 0.002,
                "{site:?} on step {step}"
            );
            if is_plain {
                let felt = (4.0 - rig.velocity(body).length()) * 60.0 / 9.81;
                errors.push((felt - friction).abs());
            }
        }
        // The frictions are 0.05 apart. The solver takes a step or two to settle on a new area.
        errors.sort_by(f64::total_cmp);
        assert!(errors.len() > 200, "{site:?}: {}", errors.len());
        assert!(
            errors[errors.len() - 6] < 0.02 && errors[errors.len() - 1] < 0.045,
            "{site:?}: {:?}",
            &errors[errors.len() - 9..]
        );
    }
}

/// As in an engine that takes several steps for each update.
#[test]
fn ground_that_has_no_area_yet_still_holds_a_body() {
    let site = &Site::flat(1.0)[0];
    let terrain = site.floor_of(2, many_frictions());
    site.fill(&terrain, [-9, -1, -9], [200, 0, 9], MaterialId(5));
    let mut rig = Rig::new(site, &terrain);
    let body = rig.add(
        moving(DVec3::X * 20.0),
        frictionless(cuboid([0.5; 3])),
        (site.over([0.0; 2], 0.5), DQuat::IDENTITY),
    );
    rig.step(1);
    for step in 0..300 {
        if step == 5 {
            site.fill(&terrain, [0, -1, -9], [12, 0, 9], MaterialId(7));
        }
        rig.world.step();
        assert!((rig.position(body).0.y - 0.5).abs() < 0.002, "step {step}");
    }
    assert!(rig.position(body).0.x > 99.0);
}
