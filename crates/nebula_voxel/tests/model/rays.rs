use crate::worlds::*;

/// Cuts the ray at every plane of a flat grid, and looks in the middle of each piece.
fn model(
    terrain: &Snapshot,
    origin: WorldPoint,
    direction: DVec3,
    reach: f64,
) -> Option<(f64, Cell)> {
    let (from, to) =
        (terrain.grid().to_grid(origin).0, terrain.grid().to_grid(origin + direction * reach).0);
    let planes = |axis: usize| {
        let (a, b) = (from[axis], to[axis]);
        (a.min(b).ceil() as i32..=a.max(b).floor() as i32)
            .map(move |plane| (f64::from(plane) - a) / (b - a))
    };
    let mut cuts = Vec::from_iter((0..3).flat_map(planes).chain([0.0, 1.0]));
    cuts.sort_by(f64::total_cmp);
    let mut pieces = cuts
        .windows(2)
        .map(|ends| (ends[0] * reach, GridPoint(from.lerp(to, ends[0].midpoint(ends[1]))).cell()));
    pieces.find(|&(_, cell)| terrain.is_solid(cell))
}

#[test]
fn rays_agree_with_a_walk_through_every_cell() {
    for (grid, seed) in flat_grids().iter().zip(1..) {
        let ((terrain, region), mut rng, mut hits) = (caves(grid, seed), Rng::with_seed(seed), 0);
        for _ in 0..3000 {
            let (origin, direction) =
                (point_in(&mut rng, grid, &region.grown(20)), vector(&mut rng).normalize());
            let reach = rng.f64() * 400.0 * grid.voxel_size();
            let (hit, expected) = (
                terrain.cast_ray(origin, direction * 7.0, reach),
                model(&terrain, origin, direction, reach),
            );
            assert_eq!(hit.map(|hit| hit.cell), expected.map(|(_, cell)| cell));
            let Some((hit, (distance, cell))) = hit.zip(expected) else { continue };
            assert!((hit.distance - distance).abs() < 1e-9 && hit.material == terrain.get(cell));
            assert_eq!(hit.previous.is_none(), distance == 0.0);
            if let Some(previous) = hit.previous {
                hits += 1;
                assert_eq!(grid.to_grid(hit.point + hit.normal * 1e-7).cell(), previous);
                assert!(!terrain.is_solid(previous));
            }
        }
        assert!(hits > 500);
    }
}

#[test]
fn rays_along_grid_lines_and_through_corners_never_miss() {
    let grids = flat_grids().into_iter().chain([Grid::flat(0.1).unwrap()]);
    for (grid, base) in
        grids.flat_map(|grid| [0, -16, 1000].map(|base| (grid.clone(), IVec3::splat(base))))
    {
        let (terrain, floor) = (
            Terrain::new(grid.clone(), ()),
            RegionBounds::new([-16, -1, -16], [16, 0, 16]).translated(base),
        );
        let checker = |cell: Cell| MaterialId(1 + ((cell.0.x + cell.0.z) & 1) as u16);
        floor.cells().for_each(|cell| {
            _ = terrain.apply(&Edit::cells(RegionBounds::from_cell(cell), checker(cell))).unwrap()
        });
        let place = |corner: IVec3| grid.to_world(GridPoint((base + corner).as_dvec3()));
        for Cell(target) in RegionBounds::new([-16, 0, -16], [17, 1, 17]).cells() {
            // From the rim, a slanted ray would only graze the floor.
            let is_rim = target.abs().max_element() == 16;
            let ways = [[0, 1, 0], [1, 1, 0], [0, 2, -1], [-1, 1, -1], [3, 1, 3]]
                .into_iter()
                .take(if is_rim { 1 } else { 5 });
            for (way, steps) in
                ways.flat_map(|way| [0, 1, 48].map(|steps| (IVec3::from(way), steps)))
            {
                let origin = place(target + way * steps);
                let hit = terrain.cast_ray(origin, place(target) - place(target + way), 1e3);
                let hit =
                    hit.unwrap_or_else(|| panic!("{target} from {way} × {steps} on {grid:?}"));
                assert!(
                    (hit.point - place(target)).length() < 1e-9,
                    "{target} from {way} × {steps}"
                );
                assert_eq!((hit.face, hit.material), (Some(Face::PosY), checker(hit.cell)));
                assert!(
                    RegionBounds::from_cell(hit.cell).grown(1).contains(Cell(base + target))
                        && floor.contains(hit.cell)
                );
            }
        }
    }
}

#[test]
fn a_ray_does_not_slip_between_cells_that_share_only_an_edge() {
    let terrain = Terrain::new(Grid::flat(1.0).unwrap(), ());
    for cell in [Cell::new(-1, 0, 0), Cell::new(0, 0, -1)] {
        terrain.apply(&Edit::cells(RegionBounds::from_cell(cell), ROCK)).unwrap();
    }
    for side in [-1.0, 1.0] {
        let hit = terrain
            .cast_ray([40.0 * side, 0.5, 40.0 * side], DVec3::new(-side, 0.0, -side), 100.0)
            .unwrap();
        assert!((hit.distance - 3200f64.sqrt()).abs() < 1e-9);
    }
}

#[test]
fn a_ray_that_starts_on_the_ground_leaves_it_or_skims_it() {
    let terrain = Terrain::new(Grid::flat(1.0).unwrap(), ());
    terrain.apply(&Edit::cuboid([-50.0, -1.0, -50.0], [50.0, 0.0, 50.0], ROCK)).unwrap();
    terrain.apply(&Edit::cuboid([20.0, 0.0, -50.0], [21.0, 1.0, 50.0], ROCK)).unwrap();
    assert_eq!(terrain.cast_ray([0.0; 3], DVec3::Y, 99.0), None);
    let skimmed = terrain.cast_ray([0.0; 3], DVec3::X, 99.0).unwrap();
    assert_eq!((skimmed.distance, skimmed.normal), (20.0, DVec3::NEG_X));
}

#[test]
fn endless_and_senseless_rays_return() {
    let terrain = Terrain::new(Grid::flat(1.0).unwrap(), Seeded::new(1));
    let far = terrain.cast_ray([0.5, 1e9, 0.5], DVec3::NEG_Y, f64::INFINITY).unwrap();
    assert_eq!(Some(far.point.0.y), terrain.surface_height([0.5; 3]));
    assert_eq!(terrain.cast_ray([0.0, 500.0, 0.0], DVec3::ONE, f64::INFINITY), None);
    for (origin, direction, reach) in [
        (DVec3::NAN, DVec3::X, 1.0),
        (DVec3::INFINITY, DVec3::X, 1.0),
        (DVec3::splat(1e300), DVec3::X, f64::INFINITY),
        (DVec3::ZERO, DVec3::NAN, 1.0),
        (DVec3::ZERO, DVec3::ZERO, 1.0),
        (DVec3::ZERO, DVec3::X, f64::NAN),
    ] {
        assert_eq!(terrain.cast_ray(origin, direction, reach), None);
    }
}
