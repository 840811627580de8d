use crate::addresses::corners;
use fastrand::Rng;
use glam::DVec3;
use nebula_cubesphere::*;
use std::collections::BTreeSet;

/// Random splits and merges, made to a forest and to a plain set of its leaves.
fn random_forest(rng: &mut Rng) -> (Forest, BTreeSet<ChunkAddress>) {
    let (mut forest, mut model) =
        (Forest::default(), BTreeSet::from(CubeFace::ALL.map(ChunkAddress::root)));
    for round in 0..200 {
        let leaf = *model.iter().nth(rng.usize(..model.len())).unwrap();
        if let Some(above) = leaf.ancestor(leaf.lod + rng.u8(..3)).filter(|_| round % 8 == 0) {
            forest.get_mut(above).unwrap().merge();
            model.retain(|other| other.ancestor(above.lod) != Some(above));
            model.insert(above);
        } else if let Some(children) = leaf.children() {
            assert_eq!(forest.get_mut(children[0]), None);
            forest.get_mut(leaf).unwrap().subdivide();
            model.remove(&leaf);
            model.extend(children);
        }
    }
    (forest, model)
}

fn holds(leaf: &ChunkAddress, point: FacePoint) -> bool {
    let (u0, v0, u1, v1) = leaf.uv_bounds();
    leaf.face == point.face && (u0..u1).contains(&point.u) && (v0..v1).contains(&point.v)
}

#[test]
fn a_tree_has_the_leaves_of_the_model() {
    let mut rng = Rng::with_seed(3);
    for (forest, model) in (0..20).map(|seed| random_forest(&mut Rng::with_seed(seed))) {
        assert_eq!(
            (BTreeSet::from_iter(forest.leaves()), forest.leaves().count()),
            (model.clone(), model.len())
        );
        for tree in &forest.trees {
            for lod in 0..=20 {
                let expected = tree.all_leaves().into_iter().filter(|leaf| leaf.lod == lod);
                assert_eq!(tree.leaves_at_lod(lod), Vec::from_iter(expected));
            }
            // Multiples of 1/64 lie on split lines.
            for round in 0..200 {
                let [u, v] = [(); 2].map(|()| {
                    if round % 2 == 0 { rng.f64() } else { f64::from(rng.u8(..64)) / 64.0 }
                });
                assert_eq!(
                    Some(&tree.find_leaf(u, v)),
                    model.iter().find(|leaf| holds(leaf, FacePoint { face: tree.face, u, v }))
                );
            }
            assert_eq!(Some(&tree.find_leaf(1.0, 1.0)), tree.all_leaves().last());
        }
    }
}

/// Whether a direction is in a chunk or on its border.
fn touches(chunk: ChunkAddress, direction: DVec3) -> bool {
    let [a, b, c, d] = corners(chunk);
    [(a, b), (b, d), (d, c), (c, a)]
        .iter()
        .all(|(from, to)| from.cross(*to - *from).normalize().dot(direction) > -1e-9)
}

#[test]
fn neighbours_of_any_level_are_those_that_touch_in_space() {
    for (forest, model) in (0..3).map(|seed| random_forest(&mut Rng::with_seed(seed))) {
        for &leaf in &model {
            let own = corners(leaf);
            for (side, [a, b]) in Side::ALL.into_iter().zip([[0, 2], [1, 3], [0, 1], [2, 3]]) {
                let on_side = |point: &DVec3| {
                    own[a].cross(own[b] - own[a]).normalize().dot(*point).abs() < 1e-9
                        && touches(leaf, *point)
                };
                // A larger neighbour holds the whole side, and a smaller one has two corners on it.
                let is_beside = |&other: &ChunkAddress| {
                    other != leaf
                        && (touches(other, own[a]) && touches(other, own[b])
                            || corners(other).into_iter().filter(on_side).count() == 2)
                };
                assert_eq!(
                    BTreeSet::from_iter(forest.neighbors(leaf, side)),
                    model.iter().copied().filter(is_beside).collect()
                );
            }
            for (corner, point) in Corner::ALL.into_iter().zip(own) {
                let beyond = point + (point - own[3 - corner as usize]).normalize() * 1e-7;
                let expected = model
                    .iter()
                    .copied()
                    .find(|other| holds(other, FacePoint::from_direction(beyond).unwrap()));
                let is_cube_corner = point.abs().max_element() - point.abs().min_element() < 1e-12;
                assert_eq!(
                    forest.corner_neighbor(leaf, corner),
                    expected.filter(|_| !is_cube_corner),
                    "{leaf:?} {corner:?}"
                );
            }
        }
    }
}

#[test]
fn a_tree_goes_down_to_level_zero_and_no_further() {
    let mut tree = FaceQuadtree::new(CubeFace::NegZ);
    assert!(tree.root.is_leaf() && tree.root.address() == ChunkAddress::root(CubeFace::NegZ));
    while tree.root.get_mut(tree.find_leaf(0.3, 1.0)).unwrap().try_subdivide() {}
    assert_eq!((tree.find_leaf(0.3, 1.0).lod, tree.all_leaves().len()), (0, 61));
    assert!(!tree.root.try_subdivide());
    for _ in 0..2 {
        tree.root.merge();
        assert_eq!(tree, FaceQuadtree::new(CubeFace::NegZ));
    }
}

#[test]
#[should_panic = "is a branch already"]
fn subdividing_a_branch_panics() {
    let mut tree = FaceQuadtree::new(CubeFace::PosX);
    tree.root.subdivide();
    tree.root.subdivide();
}
