use crate::worlds::*;
use std::collections::HashSet;
use std::ops::ControlFlow;

type Unit = (Cell, Face, MaterialId);

/// Each face that a visit gives, cut into those of single cells. None may come twice.
fn units(
    visit: impl FnOnce(&mut dyn FnMut(FaceInfo) -> ControlFlow<()>) -> ControlFlow<()>,
) -> HashSet<Unit> {
    let mut units = HashSet::new();
    let flow = visit(&mut |info| {
        assert!(info.cells.cells().all(|cell| units.insert((cell, info.face, info.material))));
        ControlFlow::Continue(())
    });
    assert!(flow.is_continue());
    units
}

fn model(region: &RegionBounds, get: impl Fn(Cell) -> MaterialId) -> HashSet<Unit> {
    let is_solid = |cell| ![AIR, WATER].contains(&get(cell));
    let sides = region
        .cells()
        .filter(|&cell| is_solid(cell))
        .flat_map(|cell| Face::ALL.map(|face| (cell, face)));
    sides
        .filter(|&(cell, face)| !is_solid(cell + face.step()))
        .map(|(cell, face)| (cell, face, get(cell)))
        .collect()
}

#[test]
fn a_cube_gives_each_exposed_face_once() {
    let mut rng = Rng::with_seed(1);
    for depth in [0, 1, 3, 5, 6, 6, 6] {
        let mut cube = Cube::new(depth);
        cube.fill(&cube.bounds(), ROCK);
        for _ in 0..rng.u8(..30) {
            cube.fill(&region_in(&mut rng, &cube.bounds()), MaterialId(rng.u16(0..3)));
        }
        cube.border_materials = [(); 4].map(|()| MaterialId(rng.u16(0..2)));
        assert_eq!(
            units(|visit| cube.visit_faces(visit)),
            model(&cube.bounds(), |cell| cube.get(cell))
        );
        let region = region_in(&mut rng, &cube.bounds().grown(2));
        let inside = region.intersection(&cube.bounds()).unwrap_or_default();
        assert_eq!(
            units(|visit| cube.visit_faces_in_region(&region, visit)),
            model(&inside, |cell| cube.get(cell))
        );
    }
}

#[test]
fn each_border_layer_hides_its_own_faces() {
    let mut cube = Cube::new(3);
    cube.fill(&cube.bounds(), ROCK);
    for (layer, hidden) in [64, 128, 128, 64].into_iter().enumerate() {
        cube.border_materials =
            std::array::from_fn(|index| if index == layer { ROCK } else { AIR });
        let faces = units(|visit| cube.visit_faces(visit));
        assert_eq!(faces.len(), 384 - hidden);
        let probes = [(0, Face::NegY), (3, Face::NegX), (4, Face::NegX), (7, Face::PosY)];
        assert_eq!(
            probes.map(|(y, face)| faces.contains(&(Cell::new(0, y, 0), face, ROCK))),
            [0, 1, 2, 3].map(|i| i != layer)
        );
    }
}

#[test]
fn a_terrain_gives_each_exposed_face_once() {
    for (grid, seed) in flat_grids().iter().zip(1..) {
        let (terrain, region) = caves(grid, seed);
        let faces = units(|visit| terrain.visit_faces_in_region(&region, visit));
        assert!(faces.len() > 5000);
        assert_eq!(faces, model(&region, |cell| terrain.get(cell)));
    }
}

#[test]
fn a_uniform_cube_has_six_faces_that_wind_outward_and_a_visit_can_stop() {
    let mut cube = Cube::new(20);
    cube.fill(&cube.bounds(), ROCK);
    let mut faces = Vec::new();
    let stopped = cube.visit_faces(|info| {
        faces.push(info);
        if faces.len() == 6 { ControlFlow::Break("enough") } else { ControlFlow::Continue(()) }
    });
    assert_eq!(stopped, ControlFlow::Break("enough"));
    assert_eq!(Vec::from_iter(faces.iter().map(|info| info.face)), Face::ALL);
    for (info, grid) in faces.iter().zip(flat_grids().iter().cycle()) {
        let [a, b, c, _] = info.corners().map(|corner| grid.to_world(corner));
        assert!((b - a).cross(c - b).normalize().abs_diff_eq(info.plane(grid).normal, 1e-9));
    }
}

#[test]
fn merged_faces_cover_each_exposed_face_once_and_know_their_edges() {
    let planets = [40.0, 5e3].map(|radius| Grid::planet(radius, 1.0).unwrap());
    for (grid, seed) in flat_grids().into_iter().chain(planets).zip(1..) {
        let mut table = materials();
        table.set(MaterialId(7), Material { friction: 0.1, ..Material::default() }).unwrap();
        let (terrain, mut rng) = (
            Terrain::builder(grid.clone(), Seeded::new(seed)).materials(table).build(),
            Rng::with_seed(seed),
        );
        let ground = terrain.spawn_point(DVec3::new(1.0, 1.0, 0.3), 0.0).unwrap();
        for round in 0..40 {
            let center = ground + vector(&mut rng) * 15.0 * grid.voxel_size();
            terrain
                .apply(&Edit::sphere(
                    center,
                    4.0 * grid.voxel_size(),
                    [AIR, MaterialId(7), WATER][round % 3],
                ))
                .unwrap();
        }
        let (terrain, region) =
            (terrain.snapshot(), RegionBounds::from_cell(grid.to_grid(ground).cell()).grown(25));
        let is_open =
            |cell, face| grid.neighbor(cell, face).is_none_or(|(next, _)| !terrain.is_solid(next));
        let solids = region.cells().filter(|&cell| grid.contains(cell) && terrain.is_solid(cell));
        let exposed = solids
            .flat_map(|cell| Face::ALL.map(|face| (cell, face)))
            .filter(|&(cell, face)| is_open(cell, face));
        let mut left = std::collections::HashSet::<_>::from_iter(
            exposed.filter(|(cell, _)| cell.0.y >= grid.layers().start),
        );
        let (count, merged) = (left.len(), terrain.merged_faces(&region));
        for face in merged.iter().filter(|face| face.cells.min.0.y >= grid.layers().start) {
            for cell in face.cells.cells() {
                assert!(left.remove(&(cell, face.face)));
                assert_eq!(
                    terrain.materials().surfaces()[usize::from(face.surface)],
                    terrain.materials().get(terrain.get(cell)).into()
                );
            }
            for (side, is_edge) in (0..4).map(|corner| (face.side(corner), face.is_edge[corner])) {
                for cell in
                    face.cells.side(side).cells().filter(|cell| grid.contains(*cell + side.step()))
                {
                    let is_walled = !is_open(cell, side) && !is_open(cell + side.step(), face.face);
                    assert!(is_walled || is_open(cell, side) == is_edge);
                }
            }
            let [a, _, c, _] = face.corners().map(|corner| grid.to_world(corner).0);
            let sag = grid.height(a) - grid.height(a.midpoint(c));
            assert!(face.face != Face::PosY || sag < 0.01 * grid.voxel_size());
        }
        assert!(left.is_empty() && merged.len() < count && count > 3000);
    }
}
