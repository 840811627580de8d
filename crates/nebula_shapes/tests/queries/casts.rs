use super::model::*;
use super::shapes::parry::query::{
    NonlinearRigidMotion, Ray, RayCast, ShapeCastHit, ShapeCastOptions,
};

#[test]
fn rays_agree_with_the_model() {
    for mut model in Model::all() {
        for round in 0..600 {
            let (ray, reach) = (Ray::new(model.point(), model.vector()), 30.0 * model.size);
            let expected = model.time_of_impact(ray.origin, ray.dir, reach);
            match (model.shape.cast_local_ray_and_get_normal(&ray, reach, true), expected) {
                (None, None) => {}
                (Some(hit), Some(expected)) if expected > 0.0 => {
                    assert!((hit.time_of_impact - expected).abs() < TOLERANCE, "round {round}");
                    let beyond = ray.point_at(hit.time_of_impact) + hit.normal * TOLERANCE;
                    assert!(model.distance_to(beyond) > 0.9 * TOLERANCE, "round {round}");
                }
                (Some(hit), Some(_)) => {
                    assert_eq!(hit.time_of_impact, 0.0);
                    let exit = model.shape.cast_local_ray(&ray, Real::MAX, false).unwrap();
                    let is_inside = |time| model.distance_to(ray.point_at(time)) == 0.0;
                    assert!(
                        is_inside(exit * 0.5)
                            && is_inside(exit * 0.99)
                            && !(is_inside(exit + TOLERANCE / 10.0) && is_inside(exit + TOLERANCE)),
                        "round {round}"
                    );
                }
                answers => panic!("round {round}: {answers:?}"),
            }
        }
    }
}

/// A hit must be at the target distance, with no nearer approach before it. A miss has none at all.
fn check(
    model: &Model,
    body: &dyn Shape,
    pose_at: impl Fn(Real) -> Pose,
    target: Real,
    hit: Option<ShapeCastHit>,
    label: &str,
) {
    let end = hit.map_or(1.0, |hit| hit.time_of_impact);
    let gap_at = |time| model.gap(&pose_at(time), body) - target;
    if end == 0.0 {
        return assert!(gap_at(0.0) < TOLERANCE, "{label}");
    }
    for time in (0..=24).map(|i: u8| end * Real::from(i) / 24.0) {
        assert!(gap_at(time) > -TOLERANCE, "{label}: it went through at {time}, before {end}");
    }
    if let Some(hit) = hit {
        assert!(gap_at(end) < TOLERANCE, "{label}: it stopped {} short", gap_at(end));
        assert!(model.distance_to(hit.witness1) < 5.0 * TOLERANCE, "{label}");
        assert!(distance_to_body(body, hit.witness2) < 5.0 * TOLERANCE, "{label}");
        assert!(
            (pose_at(end) * hit.witness2).distance(hit.witness1 + hit.normal1 * target) < TOLERANCE,
            "{label}"
        );
        // Each shape lies behind the plane of contact.
        let is_clear = |distance: Real| distance > 0.9 * TOLERANCE;
        assert!(
            is_clear(distance_to_body(body, hit.witness2 + hit.normal2 * 2.0 * TOLERANCE)),
            "{label}"
        );
        assert!((pose_at(end).rotation * hit.normal2 + hit.normal1).length() < 1e-3, "{label}");
        assert!(
            is_clear(model.distance_to(hit.witness1 + hit.normal1 * 2.0 * TOLERANCE)),
            "{label}"
        );
    }
}

#[test]
fn straight_casts_agree_with_the_model() {
    for mut model in Model::all() {
        let mut hits = 0;
        for round in 0..360 {
            let (body, pose) = (model.body(round), model.pose());
            let velocity = model.point() - pose.translation;
            let target_distance = if round / 18 % 2 == 0 { 0.0 } else { 0.2 * model.size };
            let options = ShapeCastOptions {
                target_distance,
                ..ShapeCastOptions::with_max_time_of_impact(1.0)
            };
            let hit = if round / 9 % 2 == 0 {
                TerrainDispatcher
                    .cast_shapes(&pose, velocity, &model.shape, &*body, options)
                    .unwrap()
            } else {
                let (pose, velocity) = (pose.inverse(), pose.rotation.inverse() * -velocity);
                TerrainDispatcher
                    .cast_shapes(&pose, velocity, &*body, &model.shape, options)
                    .unwrap()
                    .map(ShapeCastHit::swapped)
            };
            hits += usize::from(hit.is_some_and(|hit| hit.time_of_impact > 0.0));
            let pose_at = |time| Pose::from_translation(velocity * time) * pose;
            check(&model, &*body, pose_at, target_distance, hit, &format!("round {round}"));
        }
        assert!(hits > 60);
    }
}

#[test]
fn turning_casts_agree_with_the_model() {
    for mut model in Model::all() {
        for round in 0..360 {
            let (body, pose) = (model.body(round), model.pose());
            let motion = NonlinearRigidMotion::new(
                pose,
                model.vector() * 0.2,
                model.point() - pose.translation,
                model.vector() * 3.0,
            );
            // In every fourth set of rounds the terrain moves too.
            let stir = if round / 18 % 4 == 3 { 0.1 } else { 0.0 };
            let ground = NonlinearRigidMotion::new(
                Pose::new(model.vector(), model.vector()),
                model.vector(),
                model.vector() * stir,
                model.vector() * stir,
            );
            let hit = if round / 9 % 2 == 0 {
                TerrainDispatcher
                    .cast_shapes_nonlinear(&ground, &model.shape, &motion, &*body, 0.0, 1.0, true)
                    .unwrap()
            } else {
                let hit = TerrainDispatcher.cast_shapes_nonlinear(
                    &motion,
                    &*body,
                    &ground,
                    &model.shape,
                    0.0,
                    1.0,
                    true,
                );
                hit.unwrap().map(ShapeCastHit::swapped)
            };
            let pose_at =
                |time| ground.position_at_time(time).inv_mul(&motion.position_at_time(time));
            check(&model, &*body, pose_at, 0.0, hit, &format!("round {round}"));
        }
    }
}

#[test]
fn endless_and_senseless_casts_return() {
    let mut model = Model::all().next().unwrap();
    let body = model.body(1);
    let cast = |from: Vector, velocity| {
        let hit = TerrainDispatcher.cast_shapes(
            &Pose::from_translation(from),
            velocity,
            &model.shape,
            &*body,
            ShapeCastOptions::default(),
        );
        hit.unwrap().is_some()
    };
    assert!(cast(Vector::Y * 1e4, Vector::NEG_Y));
    assert!(!cast(Vector::Y * 50.0, Vector::ONE) && !cast(Vector::Y * 50.0, Vector::ZERO));
    assert!(
        !cast(Vector::NAN, Vector::Y)
            && !cast(Vector::Y * 50.0, Vector::NAN)
            && !cast(Vector::INFINITY, Vector::Y)
    );
}
