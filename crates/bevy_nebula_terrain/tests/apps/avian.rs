use crate::rig::*;
use avian3d::prelude::*;
use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy_nebula_terrain::TerrainCollider;
use bevy_nebula_terrain::nebula_terrain::Grid;
use bevy_nebula_terrain::prelude::*;

fn rig(grid: Grid) -> Rig {
    Rig::new(grid, PhysicsPlugins::default())
}

fn crate_box() -> impl Bundle {
    (RigidBody::Dynamic, Collider::cuboid(1.0, 1.0, 1.0))
}

fn sleeps(rig: &Rig, body: Entity) -> bool {
    rig.app.world().get::<Sleeping>(body).is_some()
}

cases!();

#[test]
fn ground_keeps_up_with_a_fast_slide_answers_rays_and_goes_with_the_body() {
    for mut rig in grids().map(rig) {
        let velocity = LinearVelocity(rig.terrain().upright(rig.start).right() * 30.0);
        let body = rig.spawn(
            0.0,
            0.5,
            (crate_box(), velocity, Friction::ZERO.with_combine_rule(CoefficientCombine::Min)),
        );
        for _ in 0..600 {
            rig.run(1);
            rig.assert_height(body, 0.45..0.56);
        }
        assert!(
            (rig.place(body) - rig.start).length() > 290.0,
            "{}",
            (rig.place(body) - rig.start).length()
        );
        let from = rig.terrain().upright(rig.place(body));
        let filter = SpatialQueryFilter::from_excluded_entities([body]);
        let cast = move |query: SpatialQuery| {
            query.cast_ray(from.translation, from.down(), 9.0, true, &filter)
        };
        let hit = rig.app.world_mut().run_system_once(cast).unwrap().unwrap();
        assert!(
            rig.app.world().get::<TerrainCollider>(hit.entity).is_some()
                && (hit.distance - 0.5).abs() < 0.05
        );

        let count = |rig: &mut Rig| {
            rig.app.world_mut().query::<&TerrainCollider>().iter(rig.app.world()).count()
        };
        assert!((1..=9).contains(&count(&mut rig)));
        rig.app.world_mut().despawn(body);
        rig.run(2);
        assert_eq!(count(&mut rig), 0);
    }
}
