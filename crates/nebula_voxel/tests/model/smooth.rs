//! Smooth ground against the spline written out as a sum.

use crate::worlds::*;

pub const BRICK: MaterialId = MaterialId(20);

/// Seeded smooth ground with holes, lumps and a few cubes added, and the cells around them.
pub fn smooth_caves(grid: &Grid, seed: u64) -> (Terrain, RegionBounds) {
    let terrain = Terrain::new(grid.clone(), Seeded::new(seed).smooth());
    let mut rng = Rng::with_seed(seed);
    let ground = terrain.snapshot().surface(grid.to_world(GridPoint::default())).unwrap().cell;
    let region = RegionBounds::from_cell(ground).grown(20);
    for round in 0..40 {
        let (center, radius) = (
            point_in(&mut rng, grid, &region.grown(-6)),
            (0.5 + 5.0 * rng.f64()) * grid.voxel_size(),
        );
        let material = [AIR, AIR, Seeded::SAND, AIR, BRICK][round % 5];
        terrain.apply(&Edit::sphere(center, radius, material)).unwrap();
    }
    (terrain, region)
}

fn field(terrain: &Snapshot, point: WorldPoint) -> f64 {
    let place = terrain.grid().to_grid(point);
    let basis = |offset: f64| match offset.abs() {
        near @ ..0.5 => 0.75 - near * near,
        far => 0.5 * (1.5 - far).powi(2),
    };
    let cells = RegionBounds::from_cell(place.cell()).grown(1).cells();
    cells
        .map(|cell| {
            terrain.density(cell).cells() * (place.0 - cell.center().0).map(basis).element_product()
        })
        .sum()
}

/// Positive inside either the field or a cube.
fn depth(terrain: &Snapshot, point: WorldPoint) -> f64 {
    if terrain.get(terrain.grid().to_grid(point).cell()) == BRICK {
        1.0
    } else {
        field(terrain, point)
    }
}

fn grids() -> Vec<Grid> {
    [flat_grids(), [300.0, 6371e3].map(|radius| Grid::planet(radius, 1.0).unwrap()).into()].concat()
}

#[test]
fn rays_stop_where_the_field_first_turns_positive() {
    let mut rng = Rng::with_seed(1);
    for (grid, seed) in grids().into_iter().zip(1..) {
        let (terrain, region) = smooth_caves(&grid, seed);
        let (terrain, size) = (terrain.snapshot(), grid.voxel_size());
        let mut hits = 0;
        for _ in 0..400 {
            let (origin, direction) =
                (point_in(&mut rng, &grid, &region), vector(&mut rng).normalize());
            let hit = terrain.cast_ray(origin, direction, 25.0 * size);
            let at = |distance: f64| depth(&terrain, origin + direction * distance);
            let end = hit.map_or(25.0 * size, |hit| hit.distance);
            let stations = (0..)
                .map(|step| f64::from(step) * 0.05 * size)
                .take_while(|&distance| distance < end - 1e-3);
            assert!(
                stations.map(at).all(|depth| depth < 2e-3),
                "{grid:?}: {origin:?} along {direction} passed ground"
            );
            let Some(hit) = hit else { continue };
            assert!(terrain.is_solid(hit.cell) && terrain.get(hit.cell) == hit.material, "{hit:?}");
            if hit.face.is_none() {
                assert!(at(0.0) > 0.0, "{hit:?}");
            } else if at(end + 1e-6) != 1.0 {
                let slope = |axis| {
                    field(&terrain, hit.point - axis * 1e-4)
                        - field(&terrain, hit.point + axis * 1e-4)
                };
                assert!(at(end).abs() < 1e-3, "{hit:?}");
                assert!(
                    hit.normal.dot(DVec3::from(DVec3::AXES.map(slope)).normalize()) > 0.9999,
                    "{hit:?}"
                );
                hits += 1;
            }
        }
        assert!(hits > 40, "{hits}");
    }
}

#[test]
fn a_point_has_a_solid_material_just_where_it_is_inside() {
    let mut rng = Rng::with_seed(2);
    for (grid, seed) in grids().into_iter().zip(1..) {
        let (terrain, region) = smooth_caves(&grid, seed);
        for point in (0..3000).map(|_| point_in(&mut rng, &grid, &region)) {
            let depth = depth(&terrain.snapshot(), point);
            assert!(
                depth.abs() < 1e-4 || (terrain.material_at(point) != AIR) == (depth > 0.0),
                "{point:?}"
            );
        }
    }
}

/// The deepest of many points of a box. It is in a cube if it is so by a hundredth of a voxel, since on a small planet
/// cells bulge past their blocks.
fn box_depth(terrain: &Snapshot, bounds: &WorldBox) -> f64 {
    let points_in = |bounds: WorldBox| {
        let steps = RegionBounds::new([0; 3], [7; 3]).cells();
        steps.map(move |step| WorldPoint(bounds.min + bounds.size() * step.0.as_dvec3() / 6.0))
    };
    let inner = bounds.grown(-0.01 * terrain.grid().voxel_size());
    let in_field = points_in(*bounds).map(|point| field(terrain, point));
    in_field.chain(points_in(inner).map(|point| depth(terrain, point))).fold(f64::MIN, f64::max)
}

#[test]
fn a_box_is_pushed_out_and_then_swept_without_going_in() {
    let mut rng = Rng::with_seed(3);
    for (grid, seed) in grids().into_iter().zip(1..) {
        let (terrain, region) = smooth_caves(&grid, seed);
        let (terrain, size) = (terrain.snapshot(), grid.voxel_size());
        let mut stops = 0;
        for _ in 0..60 {
            let half = (vector(&mut rng).abs() * 1.5 + 0.1) * size;
            let start = WorldBox::around(point_in(&mut rng, &grid, &region.grown(-12)), half);
            let push = terrain.push_out_box(&start).unwrap();
            let free = start.translated(push);
            assert!(box_depth(&terrain, &free) < 0.01, "{grid:?}: {start:?} by {push}");
            assert!(
                push == DVec3::ZERO || box_depth(&terrain, &start.grown(0.3 * size)) > 0.0,
                "{start:?}"
            );
            let sweep = terrain.sweep_box(&free, vector(&mut rng) * 8.0 * size);
            assert!(
                box_depth(&terrain, &free.translated(sweep.motion)) < 0.05,
                "{grid:?}: {free:?}, {sweep:?}"
            );
            stops += usize::from(!sweep.normals.is_empty());
        }
        assert!(stops > 15, "{stops}");
    }
}

#[test]
fn built_in_sources_give_their_true_heights() {
    let grid = Grid::flat(0.5).unwrap();
    let level = Terrain::new(grid.clone(), Level.smooth().with_sea(2.0));
    assert!(level.surface_height([3.3, 0.0, -7.1]).unwrap().abs() < 1e-5);
    for slope in [0.1, 0.8, 4.0] {
        let samples = (0..64 * 64).map(|index| (index % 64) as f32 * slope * 0.5 + 0.13);
        let terrain =
            Terrain::new(grid.clone(), HeightMap::new(64, 64, samples.collect()).unwrap().smooth());
        for x in (50..250).map(|step| f64::from(step) / 10.0) {
            let error = terrain.surface_height([x, 0.0, 9.0]).unwrap()
                - ((x - 0.25) * f64::from(slope) + 0.13);
            assert!(error.abs() < 0.002, "{slope} at {x}: {error}");
        }
    }
}

#[test]
fn a_source_with_no_densities_gives_its_cubes_rounded() {
    let mut cube = Cube::new(5);
    cube.fill(&RegionBounds::new([0; 3], [16, 3, 16]), ROCK);
    let terrain = Terrain::new(Grid::flat(1.0).unwrap(), cube.smooth());
    assert!((terrain.surface_height([8.0, 0.0, 8.0]).unwrap() - 3.0).abs() < 1e-5);
    assert!((2.0..2.9).contains(&terrain.surface_height([0.2, 0.0, 8.0]).unwrap()));
    assert_eq!(terrain.surface_height([-0.1, 0.0, 8.0]), None);
}

#[test]
fn cubes_stay_cubes_beside_a_smooth_material() {
    let mut materials = Materials::default();
    materials.set(BRICK, Material { shape: MaterialShape::SMOOTH, ..Material::default() }).unwrap();
    let grid = Grid::flat(1.0).unwrap();
    let plain = Terrain::new(grid.clone(), Seeded::new(3));
    let mixed = Terrain::builder(grid, Seeded::new(3)).materials(materials).build();
    let mut rng = Rng::with_seed(4);
    let middle = plain.spawn_point([0.0; 3], 3.0).unwrap();
    for _ in 0..2000 {
        // Half of them run along lines of the grid.
        let (origin, direction) = (middle + vector(&mut rng) * 30.0, vector(&mut rng));
        let (origin, direction) = if rng.bool() {
            (origin.0.round().into(), direction.round())
        } else {
            (origin, direction)
        };
        assert_eq!(
            mixed.cast_ray(origin, direction, 80.0),
            plain.cast_ray(origin, direction, 80.0),
            "{origin:?} {direction}"
        );
    }
}

#[test]
fn a_density_that_is_not_a_number_is_refused() {
    assert_eq!(
        Density::new(f64::NAN).unwrap_err().to_string(),
        "a density must be a number, not NaN"
    );
    assert_eq!(Density::new(f64::INFINITY), Ok(Density::FULL));
}

#[test]
fn normals_are_square_to_the_surface_where_a_planets_faces_meet() {
    let mut rng = Rng::with_seed(4);
    let corner = WorldPoint(DVec3::ONE.normalize() * 5e3);
    let terrain = Terrain::new(Grid::planet(5e3, 1.0).unwrap(), Level.smooth());
    terrain.apply(&Edit::sphere(corner + DVec3::new(0.9, -0.4, 0.2), 1.7, AIR)).unwrap();
    let down = -corner.0.normalize();
    for _ in 0..300 {
        let start = corner + vector(&mut rng).reject_from(down) * 1.5 - down * 2.0;
        let hit = terrain.cast_ray(start, down, 9.0).unwrap();
        let beside = hit.point + hit.normal.cross(vector(&mut rng)).normalize() * 0.01;
        let [ahead, behind] = [beside, hit.point - (beside - hit.point)].map(|point| {
            terrain.cast_ray(point + hit.normal * 0.05, -hit.normal, 1.0).unwrap().distance
        });
        assert!((ahead - behind).abs() < 0.02 * 0.005, "{hit:?}: {ahead}, {behind}");
    }
}
