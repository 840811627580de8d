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
