use super::prelude::*;

#[test]
fn a_body_added_anywhere_on_any_step_meets_the_ground() {
    // Endless ground does not fit in one mesh.
    let meshed = Site::meshed(1.0).into_iter().filter(|site| site.strategy != Strategy::Monolithic);
    for (site, seed) in
        [1.0, 0.25, 4.0].into_iter().flat_map(Site::all).chain(meshed).zip(1..).step_by(5)
    {
        let terrain = Terrain::new(site.grid.clone(), Seeded::new(seed));
        let (mut rig, mut rng, mut bodies) =
            (Rig::new(&site, &terrain), Rng::with_seed(seed), Vec::new());
        for step in 0..240 {
            if step < 60 {
                let start =
                    terrain.spawn_point(site.point([0.0; 3]) + rng.vector() * 2000.0, 0.9).unwrap();
                let body = RigidBodyBuilder::dynamic().linvel(narrow(site.grid.up(start) * -5.0));
                bodies.push(rig.add(body, usual_shape(step, 0.5), (start, rng.rotation())));
            }
            rig.step(1);
            for &body in &bodies {
                assert_eq!(
                    terrain.material_at(rig.position(body)),
                    AIR,
                    "seed {seed}, step {step}"
                );
            }
        }
        let touches = |&&body: &&RigidBodyHandle| {
            let collider = rig.world.bodies[body].colliders()[0];
            rig.world.contact_pairs_with(collider).any(ContactPair::has_any_active_contact)
        };
        assert!(
            bodies.iter().filter(touches).count() >= 42,
            "{site:?}: the rest may be rolling downhill"
        );
    }
}

#[test]
fn the_very_first_step_holds_a_body_up() {
    for site in [Site::all(1.0), Site::meshed(1.0)].concat() {
        let mut rig = Rig::new(&site, &site.floor(1));
        let body = rig.place(&site, cuboid([0.5; 3]), [0.0, 0.0], 0.5);
        rig.step(1);
        assert!((site.height(rig.position(body)) - 0.5).abs() < 5e-4 + site.sag(), "{site:?}");
        let late = rig.place(&site, ball(0.5), [90.0, 0.0], 0.5);
        rig.step(20);
        assert!((site.height(rig.position(late)) - 0.5).abs() < 0.002 + site.sag(), "{site:?}");
    }
}
