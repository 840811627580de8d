//! Random bodies, edits, teleports, removals, origin moves and saves. `NEBULA_SOAK_STEPS` sets how long.

use fastrand::Rng;
use nebula_terrain::{io::WorldFile, rapier::prelude::*, *};

const CACHE_BYTES: usize = 1 << 20;

/// Everything happens within this many metres of one of a few sites.
const REACH: f64 = 25.0;

struct Thing {
    body: RigidBodyHandle,
    /// Whether a fill may have buried it. It then only has to hold its height.
    is_built_over: bool,
    /// How high it was when its middle last went into rock.
    buried_at: Option<f64>,
}

struct Soak {
    rng: Rng,
    world: PhysicsWorld,
    stepper: Stepper,
    file: WorldFile,
    things: Vec<Thing>,
    sites: [WorldPoint; 3],
    site: usize,
}

impl Soak {
    fn terrain(&self) -> Terrain {
        self.stepper.ground().terrain().clone()
    }

    fn vector(&mut self) -> DVec3 {
        [(); 3].map(|()| self.rng.f64() * 2.0 - 1.0).into()
    }

    fn on_ground(&mut self, clearance: f64) -> WorldPoint {
        let near = self.sites[self.site] + self.vector() * REACH;
        self.terrain().spawn_point(near, clearance).unwrap()
    }

    fn place(&self, thing: &Thing) -> WorldPoint {
        self.stepper.position(&self.world.bodies, thing.body).unwrap()
    }

    fn throw(&mut self, body: RigidBodyHandle) {
        let (place, velocity, spin) = (
            self.on_ground(2.0),
            self.vector() * 40.0 * self.rng.f64().powi(3),
            self.vector() * 5.0,
        );
        let body = &mut self.world.bodies[body];
        body.set_position(self.stepper.upright(place), true);
        body.set_linvel(velocity.as_vec3(), true);
        body.set_angvel(spin.as_vec3(), true);
    }

    fn add(&mut self) {
        let [a, b, c] = [(); 3].map(|()| 0.2 + 0.7 * self.rng.f32());
        let shapes = [
            SharedShape::ball(a),
            SharedShape::cuboid(a, b, c),
            SharedShape::capsule_y(a, b),
            SharedShape::cylinder(a, b),
            SharedShape::cone(a, b),
        ];
        let shape = ColliderBuilder::new(self.rng.choice(shapes).unwrap());
        let body = self.world.insert(RigidBodyBuilder::dynamic().angular_damping(1.0), shape).0;
        self.throw(body);
        self.things.push(Thing { body, is_built_over: false, buried_at: None });
    }

    fn edit(&mut self) {
        // Digging above the site's own height and building below it keeps the ground about level.
        let (center, radius, terrain) =
            (self.on_ground(0.0), 0.6 + 3.0 * self.rng.f64(), self.terrain());
        let builds = terrain.grid().height(center) < terrain.grid().height(self.sites[self.site]);
        terrain
            .apply(&Edit::sphere(
                center,
                radius,
                MaterialId(if builds { self.rng.u16(1..4) } else { 0 }),
            ))
            .unwrap();
        for index in 0..self.things.len() {
            let is_near = (self.place(&self.things[index]) - center).length() < radius + 3.0;
            self.things[index].is_built_over |= builds && is_near;
        }
    }

    fn save_and_reopen(&mut self) {
        self.file.save(&self.terrain().snapshot()).unwrap();
        let terrain =
            self.file.terrain().unwrap().snapshot().to_builder().cache_bytes(CACHE_BYTES).build();
        let origin = self.stepper.origin();
        self.stepper.ground_mut().detach(&mut self.world);
        self.stepper = Stepper::new(&mut self.world, &terrain, -9.81, origin);
    }

    fn act(&mut self) {
        let index = self.rng.usize(..self.things.len().max(1));
        match self.rng.u32(..2000) {
            0..20 if self.things.len() < 40 => self.add(),
            20..120 => self.edit(),
            120..140 if !self.things.is_empty() => {
                self.throw(self.things[index].body);
                (self.things[index].is_built_over, self.things[index].buried_at) = (false, None);
            }
            140..150 if !self.things.is_empty() => {
                _ = self.world.remove_body(self.things.swap_remove(index).body)
            }
            150..154 => {
                let to = self.sites[self.site] + self.vector() * 900.0;
                self.stepper.move_origin(&mut self.world, to, PhysicsWorld::step);
            }
            154..158 => self.file.save(&self.terrain().snapshot()).unwrap(),
            158 => self.save_and_reopen(),
            159 => self.site = self.rng.usize(..3),
            _ => {}
        }
    }

    fn check(&mut self, step: usize) {
        let terrain = self.terrain();
        for index in (0..self.things.len()).rev() {
            let place = self.place(&self.things[index]);
            let (thing, height) = (&mut self.things[index], terrain.grid().height(place));
            let middle = self.stepper.to_world(self.world.bodies[thing.body].center_of_mass());
            let is_buried = terrain.materials().get(terrain.material_at(middle)).solid;
            // A hard blow may drive a middle in for a moment, but it must not stay or sink.
            thing.buried_at = is_buried.then(|| thing.buried_at.unwrap_or(height));
            let sunk = thing.buried_at.map_or(0.0, |from| from - height);
            assert!(
                height.is_finite() && sunk < if thing.is_built_over { 6.0 } else { 0.5 },
                "step {step}: sunk {sunk} m at {place:?}"
            );
            assert!(
                !is_buried || thing.is_built_over || !self.world.bodies[thing.body].is_sleeping(),
                "step {step}: lost at {place:?}"
            );
            if (place - self.sites[self.site]).length() > 1500.0 {
                self.world.remove_body(self.things.swap_remove(index).body);
            }
        }
    }
}

fn soak(grid: Grid, seed: u64) {
    let steps = std::env::var("NEBULA_SOAK_STEPS").map_or(15_000, |steps| steps.parse().unwrap());
    let (folder, terrain) = (
        tempfile::tempdir().unwrap(),
        Terrain::builder(grid, Seeded::new(seed)).cache_bytes(CACHE_BYTES).build(),
    );
    // On a planet this is a corner of the cube.
    let first = terrain.spawn_point([9.0; 3], 0.0).unwrap();
    let sites = [0.0, 300.0, -500.0]
        .map(|along| terrain.spawn_point(first + DVec3::X * along, 0.0).unwrap());
    let mut world = PhysicsWorld::new();
    let (stepper, file) = (
        Stepper::new(&mut world, &terrain, -9.81, first),
        WorldFile::create(folder.path().join("a.nebula")).unwrap(),
    );
    let mut soak = Soak {
        rng: Rng::with_seed(seed),
        world,
        stepper,
        file,
        things: Vec::new(),
        sites,
        site: 0,
    };
    for step in 0..steps {
        soak.act();
        soak.stepper.step(&mut soak.world).unwrap();
        soak.check(step);
        if step % (steps / 10) == 0 {
            let (held, saved) = (
                soak.stepper.ground().metrics().memory_bytes,
                soak.file.path().metadata().map_or(0, |file| file.len()),
            );
            println!(
                "step {step}: {held} bytes for collision, {saved} in the file, {:?}",
                memory_stats::memory_stats()
            );
            assert!(held < 2 * CACHE_BYTES && saved < 64 << 20 && soak.world.colliders.len() <= 41);
        }
    }
}

#[test]
fn no_body_is_lost_on_a_flat_world() {
    soak(Grid::flat(0.5).unwrap(), 1);
}

#[test]
fn no_body_is_lost_on_earth() {
    soak(Planet::EARTH.grid(1.0).unwrap(), 2);
}
