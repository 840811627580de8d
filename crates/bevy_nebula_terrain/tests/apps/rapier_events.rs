//! The terrain is several colliders to Rapier, and must be one entity to bevy_rapier3d's users.

use crate::rapier::crate_box;
use crate::rig::*;
use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy_nebula_terrain::contact_pairs_between;
use bevy_nebula_terrain::nebula_terrain::{Grid, Material, Materials, RegionBounds};
use bevy_nebula_terrain::prelude::*;
use bevy_rapier3d::prelude::*;
use bevy_rapier3d::rapier::geometry::CollisionEventFlags;

const ICE: MaterialId = MaterialId(2);

/// The middle of a frozen pond, along the ground from the start, and its radius.
const POND: f64 = 12.0;
const POND_RADIUS: f64 = 5.0;

/// What a system that reads `CollisionEvent`s has seen.
#[derive(Resource, Default)]
pub struct Heard(pub Vec<CollisionEvent>);

pub fn listen(mut events: MessageReader<CollisionEvent>, mut heard: ResMut<Heard>) {
    heard.0.extend(events.read());
}

/// Whether each event between two entities was a start, and its flags.
pub fn heard(rig: &Rig, pair: [Entity; 2]) -> Vec<(bool, CollisionEventFlags)> {
    let events = rig.app.world().resource::<Heard>().0.iter();
    let of_pair = events.filter_map(|event| {
        let (CollisionEvent::Started(a, b, flags) | CollisionEvent::Stopped(a, b, flags)) = *event;
        let is_start = matches!(event, CollisionEvent::Started(..));
        (pair == [a, b] || pair == [b, a]).then_some((is_start, flags))
    });
    of_pair.collect()
}

pub const STARTED: (bool, CollisionEventFlags) = (true, CollisionEventFlags::empty());
const STOPPED: (bool, CollisionEventFlags) = (false, CollisionEventFlags::empty());
pub const REMOVED: (bool, CollisionEventFlags) = (false, CollisionEventFlags::REMOVED);

pub fn colliding(rig: &Rig, entity: Entity) -> Vec<Entity> {
    rig.app.world().get::<CollidingEntities>(entity).unwrap().iter().collect()
}

/// Level rock with a flush patch of ice.
fn rig_with_pond(grid: Grid) -> Rig {
    let mut materials = Materials::default();
    materials.set(ICE, Material { friction: 0.02, ..Material::new("ice", [200; 3]) }).unwrap();
    let terrain = Terrain::builder(grid, Level).materials(materials).build();
    let plugins = (NebulaTerrainPlugin::new(), RapierPhysicsPlugin::<()>::default());
    let mut rig = Rig::with_terrain(terrain.clone(), plugins);
    rig.app.init_resource::<Heard>();
    let middle = terrain.grid().to_grid(rig.point(POND, -0.5)).cell();
    let ground = terrain.snapshot();
    let square =
        terrain.grid().grown(&RegionBounds::new(middle.0, middle.0 + 1), POND_RADIUS as i32);
    for cell in square.flat_map(|cells| cells.cells()).filter(|&cell| ground.is_solid(cell)) {
        terrain.apply(&Edit::cell(cell, ICE)).unwrap();
    }
    rig
}

fn slider(rig: &Rig) -> impl Bundle + use<> {
    let velocity = Velocity::linear(rig.terrain().upright(rig.start).right() * 8.0);
    let friction = Friction { coefficient: 0.0, combine_rule: CoefficientCombineRule::Min };
    (crate_box(), velocity, friction)
}

#[test]
fn a_slide_from_rock_to_ice_and_back_is_one_collision() {
    // The second reader has no order against the physics step, and the third follows it directly.
    let readers: [fn(&mut App); 3] = [
        |app| _ = app.add_systems(Update, listen),
        |app| _ = app.add_systems(PostUpdate, listen),
        |app| _ = app.add_systems(PostUpdate, listen.after(PhysicsSet::StepSimulation)),
    ];
    for (grid, add_reader) in
        grids().into_iter().flat_map(|grid| readers.map(|add| (grid.clone(), add)))
    {
        let mut rig = rig_with_pond(grid);
        add_reader(&mut rig.app);
        let body = rig.spawn(0.0, 0.5, slider(&rig));
        rig.run(5);
        for frame in 0..200 {
            rig.run(1);
            assert_eq!(colliding(&rig, body), [rig.terrain], "in frame {frame}");
        }
        assert!((rig.place(body) - rig.start).length() > POND + 2.0 * POND_RADIUS);
        assert_eq!(heard(&rig, [body, rig.terrain]), [STARTED]);
        rig.teleport(body, 0.0, 20.0);
        rig.run(3);
        assert_eq!(heard(&rig, [body, rig.terrain]), [STARTED, STOPPED]);
        assert_eq!(colliding(&rig, body), []);
    }
}

#[test]
fn collisions_end_once_when_the_body_or_the_terrain_is_despawned() {
    let mut rig = rig_with_pond(Grid::flat(1.0).unwrap());
    rig.app.add_systems(Update, listen);
    let plank = |rig: &mut Rig, along| {
        let body = rig.spawn(along, 0.5, crate_box());
        rig.app.world_mut().entity_mut(body).insert(Collider::cuboid(2.0, 0.5, 0.5));
        body
    };
    let [first, second] = [-POND_RADIUS, POND_RADIUS].map(|shore| plank(&mut rig, POND + shore));
    rig.run(30);
    rig.app.world_mut().despawn(first);
    rig.run(3);
    assert_eq!(heard(&rig, [first, rig.terrain]), [STARTED, REMOVED]);
    rig.app.world_mut().despawn(rig.terrain);
    rig.run(3);
    assert_eq!(heard(&rig, [second, rig.terrain]), [STARTED, REMOVED]);
    assert_eq!(colliding(&rig, second), []);
}

#[test]
fn a_bounce_that_is_over_within_one_frame_is_heard() {
    let mut rig = rig_with_pond(Grid::flat(1.0).unwrap());
    rig.app.add_systems(Update, listen);
    rig.app.insert_resource(TimestepMode::Fixed { dt: 1.0, substeps: 60 });
    let bouncy = Restitution { coefficient: 0.9, combine_rule: CoefficientCombineRule::Max };
    let ball = (RigidBody::Dynamic, Collider::ball(0.5), ActiveEvents::COLLISION_EVENTS, bouncy);
    let ball = rig.spawn(0.0, 2.5, ball);
    rig.run(1);
    rig.assert_height(ball, 1.0..2.5);
    rig.app.world_mut().run_schedule(Update);
    assert_eq!(heard(&rig, [ball, rig.terrain]), [STARTED, STOPPED]);
}

#[test]
fn sensors_and_other_pairs_keep_their_events() {
    let mut rig = rig_with_pond(Grid::flat(1.0).unwrap());
    rig.app.add_systems(Update, listen);
    let ghost = rig.spawn(POND - POND_RADIUS, 0.0, (crate_box(), Sensor, GravityScale(0.0)));
    let [lower, upper] = [0.5, 2.0].map(|height| rig.spawn(-5.0, height, crate_box()));
    let silent = rig.spawn(-9.0, 0.5, (RigidBody::Dynamic, Collider::ball(0.5)));
    rig.run(60);
    assert_eq!(heard(&rig, [ghost, rig.terrain]), [(true, CollisionEventFlags::SENSOR)]);
    assert_eq!(heard(&rig, [lower, upper]), [STARTED]);
    assert_eq!(heard(&rig, [silent, rig.terrain]), []);
}

#[test]
fn exclude_collider_hides_all_of_the_terrain_from_rays_and_casts() {
    for mut rig in grids().map(rig_with_pond) {
        rig.spawn(POND, 0.5, Collider::capsule_y(0.5, 0.4));
        rig.spawn(POND - 3.0, 0.5, crate_box());
        rig.run(3);
        for along in [0.0, POND + 2.0] {
            let from = rig.terrain().upright(rig.point(along, 5.0));
            let cast = move |In(filter): In<Option<Entity>>, context: ReadRapierContext| {
                let context = context.single().unwrap();
                let filter = QueryFilter { exclude_collider: filter, ..default() };
                let ray = context.cast_ray(from.translation, *from.down(), 9.0, true, filter);
                let ball = context.cast_shape(
                    from.translation,
                    from.rotation,
                    *from.down(),
                    &Collider::ball(0.5),
                    ShapeCastOptions::with_max_time_of_impact(9.0),
                    filter,
                );
                [ray.map(|hit| hit.0), ball.map(|hit| hit.0)]
            };
            let world = rig.app.world_mut();
            assert_eq!(world.run_system_once_with(cast, None).unwrap(), [Some(rig.terrain); 2]);
            assert_eq!(world.run_system_once_with(cast, Some(rig.terrain)).unwrap(), [None; 2]);
        }
    }
}

#[test]
fn contact_pairs_between_finds_the_ground_on_any_surface_and_nothing_else() {
    for mut rig in grids().map(rig_with_pond) {
        let terrain = rig.terrain;
        let [on_rock, on_ice, on_top] = [(0.0, 0.5), (POND, 0.5), (POND, 1.5)]
            .map(|(along, height)| rig.spawn(along, height, crate_box()));
        rig.run(30);
        let touch = move |context: ReadRapierContext| {
            let context = context.single().unwrap();
            [on_rock, on_ice, on_top].map(|body| {
                contact_pairs_between(&context, body, terrain)
                    .any(|pair| pair.has_any_active_contact())
            })
        };
        assert_eq!(rig.app.world_mut().run_system_once(touch).unwrap(), [true, true, false]);
    }
}

#[test]
fn contact_pair_knows_a_terrain_of_one_surface() {
    for mut rig in grids().map(crate::rapier::rig) {
        let terrain = rig.terrain;
        let body = rig.spawn(0.0, 0.5, crate_box());
        rig.run(30);
        let touches = move |context: ReadRapierContext| {
            let context = context.single().unwrap();
            context.contact_pair(body, terrain).is_some_and(|pair| pair.has_any_active_contact())
        };
        assert!(rig.app.world_mut().run_system_once(touches).unwrap());

        rig.app.world_mut().despawn(terrain);
        rig.run(1);
        let mut colliders = rig.app.world_mut().query::<&RapierContextColliders>();
        let known = colliders.single(rig.app.world()).unwrap().entity2collider();
        assert_eq!(Vec::from_iter(known.keys()), [&body]);
    }
}

/// `contact_pair` looks up one collider for each entity.
#[test]
fn contact_pair_misses_ice_as_it_misses_a_body_of_two_stock_cuboids() {
    let mut rig = rig_with_pond(Grid::flat(1.0).unwrap());
    let on_ice = rig.spawn(POND, 0.5, crate_box());
    let table = rig.spawn(-10.0, 5.0, (RigidBody::Fixed, Collider::cuboid(1.0, 0.5, 1.0)));
    let leaf =
        (Collider::cuboid(1.0, 0.5, 1.0), Transform::from_xyz(0.0, 3.0, 0.0), ChildOf(table));
    let leaf = rig.app.world_mut().spawn(leaf).id();
    let on_leaf = rig.spawn(-10.0, 9.0, crate_box());
    rig.run(20);

    let terrain = rig.terrain;
    let look = move |rapier: ReadRapierContext| {
        let context = rapier.single().unwrap();
        let touches =
            |a, b| context.contact_pair(a, b).is_some_and(|pair| pair.has_any_active_contact());
        let mut pairs = contact_pairs_between(&context, on_ice, terrain);
        assert!(pairs.any(|pair| pair.has_any_active_contact()) && touches(on_leaf, leaf));
        [touches(on_ice, terrain), touches(on_leaf, table)]
    };
    assert_eq!(rig.app.world_mut().run_system_once(look).unwrap(), [false; 2]);
}
