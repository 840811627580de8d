//! Queries on planets, against the exact sphere and against rays.

use nebula_shapes::f64::parry::math::Pose;
use nebula_shapes::f64::parry::query::{
    NonlinearRigidMotion, PointQuery, QueryDispatcher, ShapeCastOptions,
};
use nebula_shapes::f64::parry::shape::{Ball, Shape, SharedShape};
use nebula_shapes::f64::{TerrainDispatcher, TerrainShape};
use nebula_voxel::*;

const MILLIMETRE: f64 = 1e-3;

/// The middles of the faces, the edges and the corners of the cube, on planets of three sizes.
fn sites() -> impl Iterator<Item = (Terrain, DVec3)> {
    let ups = || {
        RegionBounds::new([-1; 3], [2; 3])
            .cells()
            .filter_map(|cell| cell.0.as_dvec3().try_normalize())
    };
    let site =
        |radius: f64, up| (Terrain::new(Grid::planet(radius, 1.0).unwrap(), Level), up * radius);
    [256.0, 5e3, 6371e3].into_iter().flat_map(move |radius| ups().map(move |up| site(radius, up)))
}

fn vector(rng: &mut fastrand::Rng) -> DVec3 {
    [(); 3].map(|()| rng.f64() * 2.0 - 1.0).into()
}

fn body(kind: usize) -> SharedShape {
    let all = [
        SharedShape::ball(0.5),
        SharedShape::cuboid(0.5, 0.4, 0.3),
        SharedShape::capsule_y(0.3, 0.3),
        SharedShape::cylinder(0.4, 0.4),
    ];
    all[kind % 4].clone()
}

#[test]
fn level_ground_is_a_true_sphere_to_every_query() {
    let mut rng = fastrand::Rng::with_seed(1);
    for (terrain, site) in sites() {
        let (ground, up) = (TerrainShape::new(terrain, site.into()), site.normalize());
        for kind in 0..8 {
            let (body, pose) =
                (body(kind), Pose::new(up * 4.0 + vector(&mut rng) * 1.5, vector(&mut rng) * 3.0));
            // Stepping down the vertical converges on the body's lowest point.
            let gap_at = |pose: Pose| {
                let lowest = |from: DVec3| {
                    body.as_support_map().unwrap().support_point(&pose, -(site + from).normalize())
                };
                let steps =
                    std::iter::successors(Some(pose.translation), |&from| Some(lowest(from)))
                        .skip(1)
                        .take(4);
                steps.map(|point| (site + point).length() - site.length()).fold(f64::MAX, f64::min)
            };
            let distance = TerrainDispatcher.distance(&pose, &ground, &*body).unwrap().distance;
            assert!(
                (distance - gap_at(pose)).abs() < MILLIMETRE,
                "{site}: {distance} against {}",
                gap_at(pose)
            );
            for (sink, overlaps) in
                [(distance - MILLIMETRE, false), (distance + 2.0 * MILLIMETRE, true)]
            {
                let pose =
                    Pose::from_translation((site + pose.translation).normalize() * -sink) * pose;
                assert_eq!(
                    TerrainDispatcher
                        .intersection_test(&pose.inverse(), &*body, &ground)
                        .unwrap()
                        .intersecting,
                    overlaps,
                    "{site}"
                );
            }
            let velocity = (vector(&mut rng) * 0.5 - up) * 20.0;
            let hit = TerrainDispatcher
                .cast_shapes(&pose, velocity, &ground, &*body, ShapeCastOptions::default())
                .unwrap()
                .unwrap();
            assert!(
                gap_at(Pose::from_translation(velocity * hit.time_of_impact) * pose).abs()
                    < MILLIMETRE,
                "{site}"
            );
            let motion =
                NonlinearRigidMotion::new(pose, DVec3::ZERO, velocity, vector(&mut rng) * 5.0);
            let hit = TerrainDispatcher.cast_shapes_nonlinear(
                &motion,
                &*body,
                &NonlinearRigidMotion::identity(),
                &ground,
                0.0,
                9.0,
                true,
            );
            assert!(
                gap_at(motion.position_at_time(hit.unwrap().unwrap().time_of_impact)).abs()
                    < MILLIMETRE,
                "{site}"
            );
        }
        for height in [300.0, 2.0, -3.0, -100.0] {
            let point = up * height + vector(&mut rng);
            let projection = ground.project_local_point(point, false);
            let expected = (site + point).normalize() * site.length() - site;
            assert!(
                projection.point.distance(expected) < 20.0 * MILLIMETRE
                    && projection.is_inside == (height < 0.0),
                "{site} at {height}"
            );
            assert!(
                (projection.point.distance(point) - expected.distance(point)).abs() < MILLIMETRE,
                "{site} at {height}"
            );
        }
        assert!(
            ground.contains_local_point(-site)
                && TerrainDispatcher
                    .intersection_test(&Pose::from_translation(-site), &ground, &Ball::new(1.0))
                    .unwrap()
                    .intersecting
        );
    }
}

#[test]
fn what_a_ray_hits_is_what_a_body_meets() {
    let mut rng = fastrand::Rng::with_seed(2);
    for (terrain, site) in sites() {
        for round in 0..16 {
            terrain
                .apply(&Edit::sphere(
                    site + vector(&mut rng) * 5.0,
                    0.8 + 2.0 * rng.f64(),
                    MaterialId(round % 2),
                ))
                .unwrap();
        }
        let (ground, speck) = (TerrainShape::new(terrain.clone(), site.into()), Ball::new(1e-5));
        for _ in 0..40 {
            let (from, direction) = (vector(&mut rng) * 6.0, vector(&mut rng).normalize());
            let Some(hit) =
                terrain.cast_ray(site + from, direction, 20.0).filter(|hit| hit.distance > 0.01)
            else {
                continue;
            };
            let cast = TerrainDispatcher.cast_shapes(
                &Pose::from_translation(from),
                direction,
                &ground,
                &speck,
                ShapeCastOptions::default(),
            );
            let cast = cast.unwrap().unwrap();
            assert!(
                ((cast.time_of_impact - hit.distance) * direction.dot(hit.normal)).abs()
                    < MILLIMETRE,
                "{site}: {hit:?} {cast:?}"
            );
            assert!(cast.normal1.abs_diff_eq(hit.normal, 1e-3), "{site}: {hit:?} {cast:?}");

            // No ray finds ground nearer than the nearest point, and one at that point finds it there.
            let nearest = ground.project_local_point(from, true).point - from;
            assert!(nearest.length() < hit.distance + MILLIMETRE);
            let probe = Pose::from_translation(from + nearest);
            assert!(ground.compute_aabb(&Pose::IDENTITY).contains_local_point(probe.translation));
            let is_solid = |offset: DVec3| {
                terrain.material_at(site + probe.translation + offset * MILLIMETRE)
                    != MaterialId::AIR
            };
            assert!((0..400).any(|_| is_solid(vector(&mut rng))), "{site}");
        }
    }
}
