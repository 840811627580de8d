//! Queries on smooth ground with caves, against a cloud of points on its surface.

use super::shapes::convert::{narrow, narrow_real, wide, wide_real};
use super::shapes::parry::math::{Pose, Real};
use super::shapes::parry::query::{
    NonlinearRigidMotion, PointQuery, QueryDispatcher, Ray, RayCast, ShapeCastOptions,
};
use super::shapes::parry::shape::{Shape, SharedShape};
use super::shapes::{TerrainDispatcher, TerrainShape};
use fastrand::Rng;
use nebula_voxel::*;

/// Between the lines along which the surface is found, in metres.
const SPACING: f64 = 0.08;

/// How much farther the cloud may be than the surface.
const COARSENESS: f64 = 0.06;

/// Bodies lie within this many metres of the middle on each axis, and the cloud within twice that.
const REACH: f64 = 3.5;

struct Model {
    ground: TerrainShape,
    /// In the ground's own space.
    cloud: Vec<DVec3>,
    rng: Rng,
}

fn vector(rng: &mut Rng) -> DVec3 {
    [(); 3].map(|()| rng.f64() * 2.0 - 1.0).into()
}

impl Model {
    fn all() -> impl Iterator<Item = Self> {
        let planet = (Grid::planet(300.0, 1.0).unwrap(), DVec3::new(1.0, 0.2, 1.0));
        let sites = [
            (Grid::flat(1.0).unwrap(), DVec3::ZERO),
            (Grid::flat(0.3).unwrap(), DVec3::ZERO),
            planet,
        ];
        sites.into_iter().zip(1..).map(|((grid, place), seed)| Self::new(grid, place, seed))
    }

    fn new(grid: Grid, place: DVec3, seed: u64) -> Self {
        let (terrain, mut rng) =
            (Terrain::new(grid, Seeded::new(seed).smooth()), Rng::with_seed(seed));
        let middle = terrain.spawn_point(place, 0.0).unwrap();
        for material in [MaterialId::AIR, MaterialId::AIR, MaterialId::ROCK].repeat(4) {
            terrain
                .apply(&Edit::sphere(
                    middle + vector(&mut rng) * REACH,
                    1.0 + 1.5 * rng.f64(),
                    material,
                ))
                .unwrap();
        }
        let ground = TerrainShape::new(terrain, middle);
        let (mut cloud, steps) = (Vec::new(), (2.0 * REACH / SPACING) as i32);
        for (axis, u, v) in (0..3).flat_map(|axis| {
            (-steps..=steps).flat_map(move |u| (-steps..=steps).map(move |v| (axis, u, v)))
        }) {
            let [along, side, other] = [0, 1, 2].map(|turn| DVec3::AXES[(axis + turn) % 3]);
            let mut point =
                (side * f64::from(u) + other * f64::from(v)) * SPACING - along * 2.0 * REACH;
            // A ray that is not solid stops on the way out too.
            while let Some(distance) = ground.cast_local_ray(
                &Ray::new(narrow(point), narrow(along)),
                narrow_real(2.0 * REACH - point[axis]),
                false,
            ) {
                point += along * wide_real(distance);
                cloud.push(point);
                point += along * 0.005;
            }
        }
        Self { ground, cloud, rng }
    }

    fn body(&mut self) -> (SharedShape, Pose) {
        let mut size = || narrow_real(0.05 + 0.9 * self.rng.f64().powi(2));
        let [a, b, c] = [size(), size(), size()];
        let shape = match self.rng.u8(..6) {
            0 => SharedShape::ball(a),
            1 => SharedShape::capsule_y(a, b / 2.0),
            2 => SharedShape::cylinder(a, b),
            3 => SharedShape::cone(a, b),
            4 => SharedShape::compound(
                [0.0, 0.7]
                    .map(|y| (Pose::translation(0.0, y, 0.0), SharedShape::cuboid(a / 2.0, 0.2, b)))
                    .into(),
            ),
            _ => SharedShape::cuboid(a, b, c),
        };
        (
            shape,
            Pose::new(narrow(vector(&mut self.rng) * REACH), narrow(vector(&mut self.rng) * 3.0)),
        )
    }

    fn is_inside(&self, point: DVec3) -> bool {
        self.ground.terrain().material_at(self.ground.origin() + point) != MaterialId::AIR
    }

    /// From a shape to the cloud, or 0 if its middle is in the ground. It is exact up to 2 m.
    fn distance(&self, shape: &dyn Shape, pose: &Pose) -> f64 {
        let (middle, reach) =
            (wide(pose.translation), wide_real(shape.compute_local_bounding_sphere().radius) + 2.5);
        let near = self.cloud.iter().filter(|point| point.distance_squared(middle) < reach * reach);
        let distances =
            near.map(|&point| wide_real(shape.distance_to_point(pose, narrow(point), true)));
        if self.is_inside(middle) { 0.0 } else { distances.fold(f64::INFINITY, f64::min) }
    }
}

#[test]
fn distances_overlaps_and_projections_agree_with_the_cloud() {
    for mut model in Model::all() {
        let mut counts = [0; 2];
        for round in 0..120 {
            let (shape, pose) = model.body();
            let expected = model.distance(&*shape, &pose);
            let (pos12, first, second): (_, &dyn Shape, &dyn Shape) = if round % 2 == 0 {
                (pose, &model.ground, &*shape)
            } else {
                (pose.inverse(), &*shape, &model.ground)
            };
            let found =
                wide_real(TerrainDispatcher.distance(&pos12, first, second).unwrap().distance);
            let label =
                format!("{:?} at {pose:?}: {found} against {expected}", shape.as_typed_shape());
            assert!(
                expected > 2.0 || (-0.002..COARSENESS).contains(&(expected - found)),
                "{label}"
            );
            let overlaps =
                TerrainDispatcher.intersection_test(&pos12, first, second).unwrap().intersecting;
            assert!(if overlaps { expected < COARSENESS } else { found > 0.0 }, "{label}");
            counts[usize::from(overlaps)] += 1;

            let point = wide(pose.translation);
            let projection = model.ground.project_local_point(pose.translation, false);
            let nearest =
                model.cloud.iter().map(|other| other.distance(point)).fold(f64::INFINITY, f64::min);
            let excess = nearest - wide(projection.point).distance(point);
            assert_eq!(projection.is_inside, model.is_inside(point));
            assert!(nearest > 3.0 || (-0.002..COARSENESS).contains(&excess), "{point}: {excess}");
        }
        assert!(counts.iter().all(|&count| count > 20), "{counts:?}");
    }
}

#[test]
fn a_cast_stops_at_the_cloud_and_never_passes_it() {
    for mut model in Model::all() {
        let mut hits = 0;
        for round in 0..120 {
            let (shape, start) = model.body();
            let velocity = narrow(vector(&mut model.rng) * 2.0);
            let spin = narrow(vector(&mut model.rng) * f64::from(round % 2) * 2.0);
            if model.distance(&*shape, &start) < COARSENESS {
                continue;
            }
            let motion = NonlinearRigidMotion::new(start, Default::default(), velocity, spin);
            let hit = match round % 2 {
                0 => TerrainDispatcher.cast_shapes(
                    &start,
                    velocity,
                    &model.ground,
                    &*shape,
                    ShapeCastOptions::with_max_time_of_impact(1.0),
                ),
                _ => TerrainDispatcher.cast_shapes_nonlinear(
                    &motion,
                    &*shape,
                    &NonlinearRigidMotion::identity(),
                    &model.ground,
                    0.0,
                    1.0,
                    true,
                ),
            };
            let end = hit.unwrap().map(|hit| hit.time_of_impact);
            let gap_at = |time: Real| model.distance(&*shape, &motion.position_at_time(time));
            let label = format!("{:?} on {motion:?} to {end:?}", shape.as_typed_shape());
            assert!(
                (1..10).all(|tenths| gap_at(end.unwrap_or(1.0) * tenths as Real / 10.0) > 0.0),
                "{label}"
            );
            assert!(end.is_none_or(|end| gap_at(end) < COARSENESS), "{label}");
            hits += usize::from(end.is_some());
        }
        assert!(hits >= 5, "{hits}");
    }
}

#[test]
fn a_projection_finds_cubes_when_a_smooth_material_is_not_in_use() {
    let smooth = Material { shape: MaterialShape::SMOOTH, ..Material::new("clay", [9; 3]) };
    let grid = Grid::flat(1.0).unwrap();
    let plain = Terrain::new(grid.clone(), Seeded::new(1));
    let mut materials = Seeded::new(1).materials();
    materials.set(MaterialId(40), smooth).unwrap();
    let mixed = Terrain::builder(grid, Seeded::new(1)).materials(materials).build();
    let origin = plain.spawn_point(DVec3::ZERO, 0.0).unwrap();
    let [plain, mixed] = [plain, mixed].map(|terrain| {
        TerrainShape::new(terrain, origin).project_local_point(narrow(DVec3::Y * 40.0), true).point
    });
    assert_eq!(plain, mixed);
}

#[test]
fn a_hollow_ray_leaves_a_planet_from_its_core_and_level_ground_at_a_graze() {
    let exit = |grid: Result<Grid, Error>, origin: DVec3, direction: DVec3, reach: Real| {
        let ground =
            TerrainShape::new(Terrain::new(grid.unwrap(), Level.smooth()), WorldPoint::default());
        ground
            .cast_local_ray(&Ray::new(narrow(origin), narrow(direction)), reach, false)
            .map(wide_real)
    };
    let from_core = exit(Grid::planet(300.0, 1.0), DVec3::X * 100.0, DVec3::X, 1e3).unwrap();
    assert!((from_core - 200.0).abs() < 0.01, "{from_core}");
    let grazing =
        exit(Grid::flat(1.0), DVec3::NEG_Y * 2e-3, DVec3::new(1.0, 1e-5, 0.0), 300.0).unwrap();
    assert!((grazing - 200.0).abs() < 5.0, "{grazing}");
}

#[test]
fn a_huge_sensor_or_skin_is_answered_from_the_first_ground_in_it() {
    let terrain = Terrain::new(Grid::flat(1.0).unwrap(), Level.smooth());
    let (ground, above) =
        (TerrainShape::new(terrain, WorldPoint::default()), Pose::translation(0.0, 50.0, 0.0));
    let options = ShapeCastOptions { target_distance: 1e6, ..Default::default() };
    let hit = TerrainDispatcher.cast_shapes(
        &above,
        narrow(DVec3::NEG_Y),
        &ground,
        &*SharedShape::ball(1.0),
        options,
    );
    assert_eq!(hit.unwrap().unwrap().time_of_impact, 0.0);
    assert!(
        TerrainDispatcher
            .intersection_test(&above, &ground, &*SharedShape::ball(2e3))
            .unwrap()
            .intersecting
    );
}
