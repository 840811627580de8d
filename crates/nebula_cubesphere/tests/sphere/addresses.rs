use fastrand::Rng;
use glam::DVec3;
use nebula_cubesphere::*;

/// In the order of [`Corner::ALL`].
pub fn corners(address: ChunkAddress) -> [DVec3; 4] {
    let (u0, v0, u1, v1) = address.uv_bounds();
    [(u0, v0), (u1, v0), (u0, v1), (u1, v1)]
        .map(|(u, v)| FacePoint { face: address.face, u, v }.to_direction())
}

/// Which of the first chunk's corners are also corners of the second.
fn shared(first: ChunkAddress, second: ChunkAddress) -> Vec<Corner> {
    let is_shared = |&corner: &Corner| {
        corners(second).iter().any(|other| other.distance(corners(first)[corner as usize]) < 1e-12)
    };
    Corner::ALL.into_iter().filter(is_shared).collect()
}

/// Often on an edge or in a corner of its face.
fn random_address(rng: &mut Rng) -> ChunkAddress {
    let (face, lod) = (CubeFace::ALL[rng.usize(..6)], rng.u8(..=20));
    let last = (1 << (20 - lod)) - 1;
    let [x, y] = [(); 2].map(|()| [0, last, rng.u32(..=last)][rng.usize(..3)]);
    ChunkAddress::new(face, lod, x, y)
}

#[test]
fn neighbours_share_the_right_corners_in_space() {
    let mut rng = Rng::with_seed(1);
    for address in (0..20_000).map(|_| random_address(&mut rng)) {
        for side in Side::ALL {
            let (next, back) = address.cross(side);
            let on_side = Corner::ALL.into_iter().filter(|corner| corner.sides().contains(&side));
            assert_eq!(shared(address, next), Vec::from_iter(on_side), "{address:?} {side:?}");
            assert_eq!((next.lod, next.neighbor(back)), (address.lod, address));
        }
        for corner in Corner::ALL {
            let point = corners(address)[corner as usize].abs();
            let is_cube_corner = point.max_element() - point.min_element() < 1e-12;
            let expected = (!is_cube_corner).then(|| vec![corner]);
            assert_eq!(address.diagonal(corner).map(|other| shared(address, other)), expected);
        }
    }
}

#[test]
fn children_tile_their_parent_in_order() {
    let mut rng = Rng::with_seed(2);
    for address in (0..2000).map(|_| random_address(&mut rng)) {
        assert_eq!(
            (address.children().is_none(), address.parent().is_none()),
            (address.lod == 0, address.lod == 20)
        );
        let (u0, v0, u1, v1) = address.uv_bounds();
        let (u, v) = (u0.midpoint(u1), v0.midpoint(v1));
        let quarters = [(u0, v0, u, v), (u, v0, u1, v), (u0, v, u, v1), (u, v, u1, v1)];
        for (child, bounds) in address.children().into_iter().flatten().zip(quarters) {
            assert_eq!((child.uv_bounds(), child.parent()), (bounds, Some(address)));
            assert_eq!(
                (child.ancestor(20), address.ancestor(child.lod)),
                (Some(ChunkAddress::root(address.face)), None)
            );
        }
    }
    assert_eq!(ChunkAddress::root(CubeFace::PosY).uv_bounds(), (0.0, 0.0, 1.0, 1.0));
}

#[test]
fn addresses_outside_the_grid_are_refused() {
    let exists = |(lod, x, y)| ChunkAddress::try_new(CubeFace::PosX, lod, x, y).is_some();
    assert_eq!(
        [(21, 0, 0), (255, 0, 0), (20, 1, 0), (0, 0, 1 << 20), (0, (1 << 20) - 1, 0)].map(exists),
        [false, false, false, false, true]
    );
}

#[test]
#[should_panic = "there is no chunk (2, 0) at level 19"]
fn new_panics_outside_the_grid() {
    ChunkAddress::new(CubeFace::PosX, 19, 2, 0);
}
