use glam::DVec3;
use nebula_cubesphere::*;

const EARTH: f64 = 6_371_000.0;

#[test]
fn faces_have_the_stated_axes() {
    let (x, y, z) = (DVec3::X, DVec3::Y, DVec3::Z);
    let table = [(x, -z, y), (-x, z, y), (y, x, -z), (-y, x, z), (z, x, y), (-z, -x, y)];
    for (face, (normal, along_u, along_v)) in CubeFace::ALL.into_iter().zip(table) {
        let direction = |u, v| FacePoint { face, u, v }.to_direction();
        assert_eq!((direction(0.5, 0.5), CubeFace::of(normal)), (normal, face));
        assert!(direction(1.0, 0.0).abs_diff_eq((normal + along_u - along_v).normalize(), 1e-15));
        assert!((direction(0.75, 0.5).angle_between(normal).to_degrees() - 22.5).abs() < 1e-9);
    }
}

#[test]
fn a_direction_comes_back_within_a_hundredth_of_a_millimetre_on_earth() {
    let mut rng = fastrand::Rng::with_seed(17);
    for _ in 0..200_000 {
        // Half of the components lie on a border of the cube, or a hair from it.
        let mut component = || match rng.u8(..4) {
            0 => 1.0,
            1 => 1.0 - rng.f64() * 1e-15,
            _ => rng.f64(),
        } * if rng.bool() { 1.0 } else { -1.0 };
        let direction = DVec3::new(component(), component(), component()).normalize();
        let point = FacePoint::from_direction(direction * EARTH).unwrap();
        assert!([point.u, point.v].iter().all(|share| (0.0..=1.0).contains(share)));
        assert!(point.to_direction().distance(direction) * EARTH < 1e-5);
    }
    assert_eq!(
        [DVec3::ZERO, DVec3::NAN, DVec3::INFINITY].map(FacePoint::from_direction),
        [None; 3]
    );
}

#[test]
fn walls_are_planes_through_the_centre_and_cells_have_nearly_equal_areas() {
    let at = |x: u32, y: u32| {
        FacePoint { face: CubeFace::NegY, u: f64::from(x) / 256.0, v: f64::from(y) / 256.0 }
            .to_direction()
    };
    let (mut least, mut most) = (f64::MAX, 0.0f64);
    for (x, y) in (0..256).flat_map(|x| (0..256).map(move |y| (x, y))) {
        assert!(at(x, 0).cross(at(x, 256)).dot(at(x, y)).abs() < 1e-15);
        let area = (at(x + 1, y + 1) - at(x, y)).cross(at(x, y + 1) - at(x + 1, y)).length();
        (least, most) = (least.min(area), most.max(area));
    }
    assert!((1.4..1.42).contains(&(most / least)));
}
