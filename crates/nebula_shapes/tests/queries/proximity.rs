use super::model::*;
use super::shapes::parry::query::{ClosestPoints, Contact, PointQuery};

#[test]
fn overlap_distance_contact_and_closest_points_agree_with_the_model() {
    for mut model in Model::all() {
        let mut overlaps = 0;
        for round in 0..900 {
            let (body, pose) = (model.body(round), model.pose());
            let (ground, body, gap) = (&model.shape, &*body, model.gap(&pose, &*body));
            if gap.abs() < TOLERANCE {
                continue;
            }
            overlaps += usize::from(gap < 0.0);
            let label = format!("round {round} with {:?}, {gap} apart", body.shape_type());
            let body_first = round / 9 % 2 == 1;
            let (pos12, g1, g2): (_, &dyn Shape, &dyn Shape) =
                if body_first { (pose.inverse(), body, ground) } else { (pose, ground, body) };
            let ours = TerrainDispatcher;
            assert_eq!(
                ours.intersection_test(&pos12, g1, g2).unwrap().intersecting,
                gap < 0.0,
                "{label}"
            );
            let distance = ours.distance(&pos12, g1, g2).unwrap().distance;
            assert!((distance - gap.max(0.0)).abs() < TOLERANCE, "{label}: {distance}");

            let reach = 3.0 * model.size;
            let (contact, closest) = (
                ours.contact(&pos12, g1, g2, reach).unwrap(),
                ours.closest_points(&pos12, g1, g2, reach).unwrap(),
            );
            match (
                contact.map(|contact| if body_first { contact.flipped() } else { contact }),
                closest,
            ) {
                (None, ClosestPoints::Disjoint) => assert!(gap > reach - TOLERANCE, "{label}"),
                // One voxel at a time, an overlap can only seem shallower than it is.
                (Some(contact), ClosestPoints::Intersecting) => {
                    assert!(gap < 0.0 && contact.dist < gap + TOLERANCE, "{label}")
                }
                (
                    Some(Contact { point1, point2, normal1, normal2, dist, .. }),
                    ClosestPoints::WithinMargin(a, b),
                ) => {
                    assert_eq!(
                        (point1, point2),
                        if body_first { (b, a) } else { (a, b) },
                        "{label}"
                    );
                    assert!((dist - gap).abs() < TOLERANCE, "{label}: {dist}");
                    assert!(
                        model.distance_to(point1) < 3.0 * TOLERANCE,
                        "{label}: {}",
                        model.distance_to(point1)
                    );
                    assert!(distance_to_body(body, point2) < 3.0 * TOLERANCE, "{label}");
                    assert!(
                        (pose * point2).distance(point1 + normal1 * dist) < TOLERANCE,
                        "{label}"
                    );
                    assert!((pose.rotation * normal2 + normal1).length() < 1e-4, "{label}");
                }
                answers => panic!("{label}: {answers:?}"),
            }
        }
        assert!((150..750).contains(&overlaps));
    }
}

#[test]
fn points_project_as_in_the_model() {
    for mut model in Model::all() {
        for _ in 0..600 {
            let point = model.point();
            let (expected, solid) =
                (model.distance_to(point), model.shape.project_local_point(point, true));
            assert!((solid.point.distance(point) - expected).abs() < TOLERANCE);
            assert_eq!(
                (solid.is_inside, model.shape.contains_local_point(point)),
                (expected == 0.0, expected == 0.0)
            );
            let hollow = model.shape.project_local_point(point, false).point;
            if !solid.is_inside {
                assert_eq!(hollow, solid.point);
                continue;
            }
            // Just past the surface there is air, and nowhere nearer is there any.
            let depth = hollow.distance(point);
            let is_air = |point| !model.shape.contains_local_point(point);
            // These directions are near enough to each other to find the air at the foot of a ramp.
            let around = (0..125).map(|i| {
                IVector::new(i % 5 - 2, i / 5 % 5 - 2, i / 25 - 2).to_array().map(|v| v as Real)
            });
            let around = Vec::from_iter(around.map(|step| Vector::from(step).normalize_or_zero()));
            assert!(around.iter().any(|&step| is_air(hollow + step * TOLERANCE)));
            assert!(!around.iter().any(|&step| is_air(point + step * depth * 0.99)));
        }
    }
}

#[test]
fn meshes_and_voxel_shapes_are_measured_part_by_part() {
    for mut model in Model::all() {
        for _ in 0..100 {
            let (pose, half) = (model.pose(), model.size);
            let cuboid = SharedShape::cuboid(half, half, half);
            let (vertices, triangles) = cuboid.as_cuboid().unwrap().to_trimesh();
            let cells = Vec::from_iter((0..8).map(|i| IVector::new(i % 2, i / 2 % 2, i / 4) - 1));
            let gap = model.gap(&pose, &*cuboid);
            for body in [
                SharedShape::trimesh(vertices, triangles).unwrap(),
                SharedShape::voxels(Vector::splat(half), &cells),
            ] {
                let distance =
                    TerrainDispatcher.distance(&pose, &model.shape, &*body).unwrap().distance;
                assert!(
                    gap < 0.0 || (distance - gap).abs() < TOLERANCE,
                    "{distance} against {gap}"
                );
            }
        }
    }
}
