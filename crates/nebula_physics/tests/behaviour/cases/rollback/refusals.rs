//! What cannot be saved or restored is refused, and changes nothing.

use super::super::physics::TerrainShape;
use super::*;
use nebula_voxel::{Cell, Grid, Level, RegionBounds, Source};

fn running_game() -> Game {
    let mut game = Game::new(&sites()[0]);
    game.run(0, 70);
    game
}

fn bytes_on(terrain: &Terrain) -> Vec<u8> {
    let mut world = PhysicsWorld::new();
    let stepper = Stepper::new(&mut world, terrain, -9.81, [0.0; 3]);
    stepper.checkpoint(&world).unwrap().to_bytes().unwrap()
}

#[test]
fn damaged_bytes_are_refused() {
    let game = running_game();
    let bytes = game.checkpoint().0.to_bytes().unwrap();
    assert!(Checkpoint::from_bytes(&bytes, &game.rig.terrain).is_ok());
    let mut rng = Rng::with_seed(1);
    for round in 0..600 {
        let mut damaged = bytes.clone();
        match round % 3 {
            0 => damaged[rng.usize(..bytes.len())] ^= rng.u8(1..),
            1 => damaged.truncate(if round < 30 { round / 3 } else { rng.usize(..bytes.len()) }),
            _ => damaged.insert(rng.usize(..bytes.len()), rng.u8(..)),
        }
        let outcome = Checkpoint::from_bytes(&damaged, &game.rig.terrain);
        assert!(matches!(outcome, Err(RollbackError::Damaged { .. })), "{outcome:?}");
    }
    let patch = game.rig.terrain.snapshot().patch().to_bytes();
    let outcome = Checkpoint::from_bytes(&patch, &game.rig.terrain);
    assert!(matches!(outcome, Err(RollbackError::Damaged { .. })), "{outcome:?}");
}

#[test]
fn each_precision_refuses_the_bytes_of_the_other() {
    let terrain = Terrain::new(Grid::flat(1.0).unwrap(), Level);
    let bytes = bytes_on(&terrain);
    let in_f32 = nebula_physics::f32::Checkpoint::from_bytes(&bytes, &terrain).err();
    let in_f64 = nebula_physics::f64::Checkpoint::from_bytes(&bytes, &terrain).err();
    let is_f32 = size_of::<Real>() == 4;
    assert_eq!(
        matches!(in_f32, Some(nebula_physics::f32::RollbackError::WrongBuild { .. })),
        !is_f32
    );
    assert_eq!(
        matches!(in_f64, Some(nebula_physics::f64::RollbackError::WrongBuild { .. })),
        is_f32
    );
}

/// A source with no recipe: rock below one layer.
struct Floor(i32);

impl Source for Floor {
    fn region(&self, _: &Grid) -> RegionBounds {
        RegionBounds::new([-50; 3], [50, self.0, 50])
    }

    fn fill_brick(&self, _: &Grid, _: Cell, cells: &mut nebula_voxel::BrickCells) {
        *cells = nebula_voxel::BrickCells::filled(ROCK);
    }
}

#[test]
fn bytes_of_another_grid_source_or_table_of_materials_are_refused() {
    let flat = |voxel_size| Grid::flat(voxel_size).unwrap();
    let mut icy = Materials::default();
    icy.set(ROCK, Material { friction: 0.1, ..Material::default() }).unwrap();
    let terrains = [
        Terrain::new(flat(1.0), Level),
        Terrain::new(flat(0.5), Level),
        Terrain::new(Grid::planet(100.0, 1.0).unwrap(), Level),
        Terrain::builder(flat(1.0), Level).materials(icy).build(),
        Terrain::new(flat(1.0), Seeded::new(1)),
        Terrain::new(flat(1.0), Seeded::new(2)),
        Terrain::new(flat(1.0), Floor(0)),
        Terrain::new(flat(1.0), Floor(1)),
    ];
    for saved in &terrains {
        let bytes = bytes_on(saved);
        for other in &terrains {
            let expected = (!other.is_same(saved)).then_some(RollbackError::WrongTerrain);
            assert_eq!(Checkpoint::from_bytes(&bytes, other).err(), expected);
        }
    }
}

#[test]
fn a_refused_restore_changes_nothing() {
    let [mut game, mut twin] = [(); 2].map(|()| running_game());
    let Rig { world, stepper, terrain } = &mut game.rig;
    assert_eq!(stepper.restore(world, &twin.checkpoint().0), Err(RollbackError::WrongTerrain));

    let of_ground = stepper.ground().checkpoint(world).unwrap();
    assert_eq!(stepper.restore(world, &of_ground), Err(RollbackError::NoStepper));

    let chunked = Game::on(&game.site.clone().on(Strategy::Chunked), terrain).checkpoint().0;
    let expected = RollbackError::WrongStrategy { saved: Strategy::Chunked };
    assert_eq!(stepper.ground_mut().restore(world, &chunked), Err(expected));

    assert_same(&game.run(0, 30), &twin.run(0, 30), "the game that refused");
}

#[test]
fn a_world_with_no_such_terrain_or_with_two_is_refused() {
    let Rig { mut world, stepper, terrain } = running_game().rig;
    assert_eq!(stepper.checkpoint(&PhysicsWorld::new()).err(), Some(RollbackError::WrongWorld));

    let mut second = HybridOctreeCollider::new(&terrain);
    second.init(&mut world).unwrap();
    let outcome = stepper.checkpoint(&world);
    let is_second = |collider| second.colliders().contains(&collider);
    assert!(
        matches!(outcome, Err(RollbackError::SecondTerrain { collider }) if is_second(collider))
    );
}

#[test]
fn a_custom_shape_is_kept_in_memory_and_refused_as_bytes() {
    let Rig { mut world, mut stepper, terrain } = running_game().rig;
    let custom = SharedShape::new(TerrainShape::new(terrain, WorldPoint::default()));
    let holder = ColliderBuilder::compound(vec![(Pose::IDENTITY, custom)]);
    let holder = world.colliders.insert(holder);
    let checkpoint = stepper.checkpoint(&world).unwrap();
    assert_eq!(checkpoint.to_bytes(), Err(RollbackError::CustomShape));

    let mut restored = PhysicsWorld::new();
    stepper.restore(&mut restored, &checkpoint).unwrap();
    assert!(restored.colliders[holder].shape().as_compound().is_some());
}
