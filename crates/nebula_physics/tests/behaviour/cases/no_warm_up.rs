use super::prelude::*;

#[test]
fn a_body_added_anywhere_on_any_step_meets_the_ground() {
    for (seed, voxel_size) in [(1, 1.0), (2, 0.25), (3, 4.0)] {
        let terrain = Terrain::new(Grid::flat(voxel_size).unwrap(), Seeded::new(seed));
        let (mut rig, mut rng, mut bodies) = (Rig::new(&terrain), Rng::with_seed(seed), Vec::new());
        for step in 0..240 {
            if step < 60 {
                let start = terrain.spawn_point(rng.vector() * 4000.0, 0.9).unwrap();
                let body = RigidBodyBuilder::dynamic().linvel(Vector::NEG_Y * 5.0);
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
        assert!(bodies.iter().filter(touches).count() >= 48, "the rest may be rolling downhill");
    }
}

#[test]
fn the_very_first_step_holds_a_body_up() {
    for site in Site::all(1.0) {
        let mut rig = Rig::new(&site.floor(1));
        let body = rig.place(&site, cuboid([0.5; 3]), [0.0, 0.0], 0.5);
        rig.step(1);
        assert!((site.height(rig.position(body)) - 0.5).abs() < 5e-4, "{site:?}");
    }
}
