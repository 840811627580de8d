//! A small game with every feature on, whose inputs are a pure function of a seed and the step.

use super::*;
use nebula_physics::CharacterSettings;
use nebula_voxel::{Grid, Level, RegionBounds};
use std::hash::{DefaultHasher, Hash, Hasher};

const ICE: MaterialId = MaterialId(2);
const RUBBER: MaterialId = MaterialId(3);

/// Inputs fall within this many cells of the site. The sleepers lie just outside.
const REACH: f64 = 7.0;

/// The first steps, in which the bodies that no input reaches fall asleep.
const QUIET_STEPS: u64 = 60;

/// The sites with voxels of this size have smooth rock and ice.
const SMOOTH_VOXEL: f64 = 1.1;

/// Each strategy, on a flat world and over an edge of a planet's cube, and two of them on smooth ground.
pub fn sites() -> Vec<Site> {
    let planet = Grid::planet(Grid::square_radius(40.0, 1.0), 1.0).unwrap();
    let sites = [Site::flat(1.0).remove(2), Site::toward(&planet, DVec3::new(1.0, 1.0, 0.0))];
    let of_cubes =
        sites.iter().flat_map(|site| Strategy::ALL.map(|strategy| site.clone().on(strategy)));
    let planet = Grid::planet(Grid::square_radius(40.0, SMOOTH_VOXEL), SMOOTH_VOXEL).unwrap();
    let smooth = [
        Site::toward(&planet, DVec3::new(1.0, 1.0, 0.0)),
        Site::flat(SMOOTH_VOXEL).remove(2).on(Strategy::Chunked),
    ];
    of_cubes.chain(smooth).collect()
}

pub fn terrain(site: &Site) -> Terrain {
    let mut materials = Materials::default();
    materials.set(ICE, Material { friction: 0.05, ..Material::default() }).unwrap();
    if site.grid.voxel_size() == SMOOTH_VOXEL {
        materials = materials.smoothed();
    }
    materials.set(RUBBER, Material { restitution: 0.8, ..Material::default() }).unwrap();
    if site.grid.is_planet() {
        return Terrain::builder(site.grid.clone(), Level).materials(materials).build();
    }
    let terrain = Terrain::builder(site.grid.clone(), ()).materials(materials).build();
    site.fill(&terrain, [-40, -9, -40], [40, 0, 40], ROCK);
    terrain
}

pub struct Game {
    pub site: Site,
    pub rig: Rig,
    pub own: OwnState,
}

/// What the game has to save itself.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct OwnState {
    pub step: u64,
    /// Whether this step's inputs have been applied.
    has_inputs: bool,
    characters: Vec<Character>,
    /// The bodies that inputs may throw, bury and remove.
    props: Vec<RigidBodyHandle>,
    undo: Option<Edit>,
}

impl Game {
    pub const SOFT_BODY_AT: [f64; 2] = [-2.0, -5.5];

    pub fn new(site: &Site) -> Self {
        let terrain = terrain(site);
        site.fill(&terrain, [-6, -1, -6], [0, 0, 3], ICE);
        site.fill(&terrain, [2, -1, 1], [5, 0, 5], RUBBER);
        let mut game = Self::on(site, &terrain);
        for kind in 0..10 {
            game.add_prop(
                kind,
                [f64::from(kind as u8 % 5) * 2.5 - 5.0, if kind < 5 { -3.0 } else { 3.0 }],
            );
        }
        let rig = &mut game.rig;
        for height in [0.5, 1.5] {
            rig.place(site, cuboid([0.5; 3]), [0.0, REACH + 5.0], height);
        }
        let links =
            [0.0, 1.2, 2.4].map(|x| rig.place(site, cuboid([0.4, 0.2, 0.2]), [x, 0.0], 1.0));
        let joint = RevoluteJointBuilder::new(Vector::Y)
            .local_anchor1(Vector::X * 0.6)
            .local_anchor2(Vector::X * -0.6);
        rig.world.impulse_joints.insert(links[0], links[1], joint, true);
        rig.world.multibody_joints.insert(links[1], links[2], joint, true);
        for x in [-4.0, 4.0] {
            let place = rig.local(site.over([x, 0.0], 1.5));
            let character = Character::new(&mut rig.world, place, CharacterSettings::default());
            game.own.characters.push(character.unwrap());
        }
        game
    }

    /// With nothing in it yet.
    pub fn on(site: &Site, terrain: &Terrain) -> Self {
        let mut world = PhysicsWorld::new();
        // Small chunks that leave soon, so that many come and go.
        let mut config =
            PhysicsConfig { world_collision_strategy: site.strategy, ..Default::default() };
        config.chunked.chunk_size = Some(8.0);
        config.chunked.load_radius = Some(1.0);
        config.chunked.unload_delay = 5;
        let origin = site.point([0.0; 3]);
        let settings =
            ColliderSettings { origin, active_events: ActiveEvents::all(), ..Default::default() };
        let ground = collider_for(terrain, &config, settings).unwrap();
        let stepper = Stepper::on(&mut world, ground, -9.81).unwrap();
        let rig = Rig { terrain: terrain.clone(), world, stepper };
        Self { site: site.clone(), rig, own: OwnState::default() }
    }

    pub fn add_soft_body(&mut self) {
        let place = self.rig.local(self.site.over(Self::SOFT_BODY_AT, 1.0));
        self.rig.world.insert_soft_body(SoftBodyBuilder::cuboid(
            place,
            Vector::splat(0.5),
            3,
            3,
            3,
        ));
    }

    fn add_prop(&mut self, kind: usize, at: [f64; 2]) {
        let ell = [Vector::ZERO, Vector::X * 0.4]
            .map(|place| (Pose::from_translation(place), SharedShape::cuboid(0.2, 0.3, 0.4)));
        let collider = match kind % 5 {
            3 => ColliderBuilder::cylinder(0.3, 0.4),
            4 => ColliderBuilder::compound(ell.into()),
            usual => usual_shape(usual, 0.4),
        };
        self.own.props.push(self.rig.place(&self.site, collider, at, 2.0));
    }

    /// Applies this step's inputs, unless it has them already.
    pub fn apply_inputs(&mut self, seed: u64) {
        if std::mem::replace(&mut self.own.has_inputs, true) {
            return;
        }
        let mut rng = Rng::with_seed(seed << 32 | self.own.step);
        if self.own.step >= QUIET_STEPS {
            self.random_event(&mut rng);
        }
        let Rig { world, stepper, .. } = &mut self.rig;
        for character in &mut self.own.characters {
            if rng.u8(..60) == 0 {
                character.jump(4.0);
            }
            let goal = stepper
                .to_local(self.site.over([rng.between(-9.0, 9.0), rng.between(-9.0, 9.0)], 0.0));
            let velocity =
                (goal - world.bodies[character.body()].translation()).clamp_length_max(3.0);
            character.walk(world, stepper, velocity);
        }
    }

    fn random_event(&mut self, rng: &mut Rng) {
        let at = [rng.between(-REACH, REACH), rng.between(-REACH, REACH)];
        let index = rng.usize(..self.own.props.len());
        let prop = self.own.props[index];
        let material = [AIR, AIR, ROCK, ICE, RUBBER][rng.usize(..5)];
        match rng.u8(..100) {
            0..3 => {
                self.edit(&Edit::sphere(self.site.over(at, 0.0), rng.between(0.7, 2.0), material))
            }
            3 => self.edit(&Edit::sphere(self.rig.position(prop), 1.6, ROCK)),
            4 => self.own.undo.clone().iter().for_each(|undo| self.edit(undo)),
            // So many that a pair stops looking through them, in the second such burst if not in the first.
            5 => (0..rng.i32(50..300)).for_each(|n| {
                self.site.fill(&self.rig.terrain, [n % 9, -8, 16], [n % 9 + 1, -7, 17], material);
            }),
            6..12 => {
                let toward = self.site.over(at, 3.0) - self.rig.position(prop);
                self.rig.world.bodies[prop].set_linvel(narrow(toward.clamp_length_max(9.0)), true);
            }
            12 => {
                self.rig.world.remove_body(self.own.props.swap_remove(index));
                self.add_prop(rng.usize(..), at);
            }
            13 => {
                // In f32 the origin comes back of itself from this far.
                let to = self.site.point([0.0; 3]) + (rng.vector() * 200.0).round();
                self.rig.stepper.move_origin(&mut self.rig.world, to, PhysicsWorld::step);
            }
            // Out to ground that has to be loaded, and back.
            14 => {
                let far = self.rig.local(self.site.over([at[0], -30.0], 1.0));
                self.rig.world.bodies[prop].set_translation(far, true);
            }
            15..18 => {
                let near = self.rig.local(self.site.over(at, 4.0));
                for &prop in &self.own.props {
                    if (self.rig.position(prop) - self.site.over(at, 0.0)).length() > 3.0 * REACH {
                        self.rig.world.bodies[prop].set_translation(near, true);
                    }
                }
            }
            _ => {}
        }
    }

    fn edit(&mut self, edit: &Edit) {
        self.own.undo = Some(self.rig.terrain.apply(edit).unwrap().undo());
    }

    /// Finishes this step, and returns a hash of every bit that a player could see.
    pub fn step(&mut self, seed: u64) -> u64 {
        self.apply_inputs(seed);
        self.rig.step(1);
        self.own.step += 1;
        self.own.has_inputs = false;

        let Rig { world, stepper, terrain } = &self.rig;
        let bodies = world.bodies.iter();
        let bodies = bodies.map(|(handle, body)| {
            (handle, body.position(), body.vels(), body.is_sleeping(), self.rig.position(handle))
        });
        let particles = world.soft_bodies.iter().flat_map(|(_, soft)| soft.particle_positions());
        let ground =
            (stepper.ground().colliders(), terrain.snapshot().hash_of(&RegionBounds::EVERYWHERE));
        let state =
            (Vec::from_iter(bodies), Vec::from_iter(particles), ground, &self.own.characters);
        let mut hasher = DefaultHasher::new();
        postcard::to_stdvec(&state).unwrap().hash(&mut hasher);
        hasher.finish()
    }

    pub fn run(&mut self, seed: u64, steps: usize) -> Vec<u64> {
        (0..steps).map(|_| self.step(seed)).collect()
    }

    pub fn checkpoint(&self) -> (Checkpoint, OwnState) {
        (self.rig.stepper.checkpoint(&self.rig.world).unwrap(), self.own.clone())
    }

    pub fn restore(&mut self, (checkpoint, own): &(Checkpoint, OwnState)) {
        self.rig.stepper.restore(&mut self.rig.world, checkpoint).unwrap();
        self.own = own.clone();
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let (checkpoint, own) = self.checkpoint();
        postcard::to_stdvec(&(checkpoint.to_bytes().unwrap(), own)).unwrap()
    }

    /// On a terrain of its own, and from the default strategy.
    pub fn from_bytes(site: &Site, bytes: &[u8]) -> Self {
        let mut game = Self::on(&site.clone().on(Strategy::Hybrid), &terrain(site));
        let (checkpoint, own): (Vec<u8>, _) = postcard::from_bytes(bytes).unwrap();
        game.restore(&(Checkpoint::from_bytes(&checkpoint, &game.rig.terrain).unwrap(), own));
        game
    }
}
