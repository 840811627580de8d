use crate::sources::check_surveys;
use crate::worlds::*;
use nebula_cubesphere::ChunkAddress;

fn grids() -> Vec<Grid> {
    Vec::from_iter(
        [(24.0, 1.0), (256.0, 0.5), (5e3, 1.0), (6371e3, 1.0)]
            .map(|(radius, size)| Grid::planet(radius, size).unwrap()),
    )
}

/// The middles of the faces, the edges and the corners of the cube.
fn landmarks() -> impl Iterator<Item = DVec3> {
    RegionBounds::new([-1; 3], [2; 3]).cells().filter_map(|cell| cell.0.as_dvec3().try_normalize())
}

/// A ball of rock with holes, lumps and ponds around a landmark.
fn pitted(grid: &Grid, up: DVec3, rng: &mut Rng) -> (Snapshot, WorldPoint) {
    let terrain = Terrain::builder(grid.clone(), Level).materials(materials()).build();
    let (site, size) = (WorldPoint(up * grid.radius().unwrap()), grid.voxel_size());
    for round in 0..24 {
        let edit = Edit::sphere(
            site + vector(rng) * 7.0 * size,
            (0.7 + 3.0 * rng.f64()) * size,
            [AIR, MaterialId(7), AIR, WATER][round % 4],
        );
        terrain.apply(&edit).unwrap();
    }
    (terrain.snapshot(), site)
}

#[test]
fn a_face_has_the_nearest_power_of_two_or_is_refused() {
    let across = |radius, size| {
        Grid::planet(radius, size).map(|grid| grid.regions().next().unwrap().size().x)
    };
    assert_eq!(
        [across(256.0, 1.0), across(6371e3, 1.0), across(6371e3, 0.3), across(15.0, 1.0)],
        [1 << 9, 1 << 23, 1 << 25, 1 << 5].map(Ok)
    );
    for (radius, size) in [(6371e3, 0.2), (14.0, 1.0)] {
        assert!(across(radius, size).unwrap_err().to_string().contains("must be from 2^5 to 2^25"));
    }
    assert!(across(f64::NAN, 1.0).is_err() && across(-5.0, 1.0).is_err());
    assert_eq!(
        [256.0, 6371e3].map(|radius| Grid::planet(radius, 1.0).unwrap().layers()),
        [-128..128, -32_000..32_000]
    );
    let square = Grid::planet(Grid::square_radius(300.0, 1.0), 1.0).unwrap();
    let [a, b] = [0.0, 1.0].map(|x| square.to_world(GridPoint(DVec3::X * x)));
    assert!(((b - a).length() - 1.0).abs() < 1e-6);
}

#[test]
fn latitude_and_longitude_follow_the_stated_axes() {
    let grid = Planet::MOON.grid(1.0).unwrap();
    for (place, axis) in
        [((0.0, 0.0), DVec3::X), ((0.0, 90.0), DVec3::NEG_Z), ((90.0, 0.0), DVec3::Y)]
    {
        assert!(
            grid.at(LatLon::new(place.0, place.1), 100.0)
                .unwrap()
                .0
                .abs_diff_eq(axis * 1_737_500.0, 1e-6)
        );
    }
    let here = grid.at(LatLon::new(-33.9, 151.2), 0.0).unwrap();
    let [east, north] =
        [DVec3::X, DVec3::NEG_Z].map(|axis| LatLon::of(here + grid.up_frame(here) * axis * 1e3));
    assert!((east.latitude + 33.9).abs() < 1e-4 && east.longitude > 151.23);
    assert!((north.longitude - 151.2).abs() < 1e-9 && north.latitude > -33.87);
}

#[test]
fn points_cells_and_their_bounds_agree() {
    let mut rng = Rng::with_seed(1);
    for (grid, up) in grids().iter().flat_map(|grid| landmarks().map(move |up| (grid, up))) {
        for round in 0..60 {
            let point = WorldPoint(
                up * grid.radius().unwrap()
                    + vector(&mut rng) * f64::from(round.min(1)) * 6.0 * grid.voxel_size(),
            );
            let cell = grid.to_grid(point).cell();
            assert!(
                grid.contains(cell) && (grid.to_world(grid.to_grid(point)) - point).length() < 1e-5
            );
            let around = WorldBox::around(point + vector(&mut rng) * 2.0, DVec3::splat(2.0));
            assert!(grid.regions_around(&around).iter().any(|region| region.contains(cell)));
            let region = RegionBounds::from_cell(cell).grown(1 << rng.u8(..24));
            let region = grid
                .regions()
                .find(|face| face.contains(cell))
                .unwrap()
                .intersection(&region)
                .unwrap();
            assert!(grid.bounding_box(&region).grown(1e-6).contains(&WorldBox::new(point, point)));
            // Neighbours share a whole face, across the edges of the cube too.
            for face in Face::ALL {
                let (next, back) = grid.neighbor(cell, face).unwrap();
                let corners = |cell, face| {
                    FaceInfo { cells: RegionBounds::from_cell(cell), face, material: ROCK }
                        .corners()
                        .map(|c| grid.to_world(c))
                };
                assert!(corners(cell, face).iter().all(|&own| {
                    corners(next, back).iter().any(|&other| (own - other).length() < 1e-6)
                }));
            }
        }
    }
}

#[test]
fn chunks_lie_where_their_addresses_say() {
    for grid in grids() {
        for &face in grid.faces() {
            let across = 1 << (ChunkAddress::MAX_LOD - grid.finest_lod());
            let address = ChunkAddress::new(face, grid.finest_lod(), across / 3, across - 1);
            let (cells, (u, v, ..)) = (grid.chunk_cells(address).unwrap(), address.uv_bounds());
            let expected = nebula_cubesphere::FacePoint { face, u, v }.to_direction();
            assert!(
                cells.size().x == 32
                    && grid.to_world(cells.corner(4)).0.normalize().abs_diff_eq(expected, 1e-12)
            );
        }
    }
    let (flat, top) = (Grid::flat(1.0).unwrap(), nebula_cubesphere::CubeFace::PosY);
    assert_eq!(
        (flat.finest_lod(), flat.chunk_cells(ChunkAddress::root(top))),
        (0, flat.regions().next())
    );
}

#[test]
fn a_hole_across_an_edge_or_a_corner_is_one_hole() {
    for (grid, up) in grids().iter().flat_map(|grid| landmarks().map(move |up| (grid, up))) {
        let (terrain, site, size) = (
            Terrain::new(grid.clone(), Level),
            WorldPoint(up * grid.radius().unwrap()),
            grid.voxel_size(),
        );
        terrain.apply(&Edit::sphere(site, 4.0 * size, AIR)).unwrap();
        let (terrain, mut faces) = (terrain.snapshot(), std::collections::HashSet::new());
        for region in grid.regions_around(&WorldBox::around(site, DVec3::splat(6.0 * size))) {
            let _ = terrain.visit_faces_in_region(&region, |info| {
                assert!(info.cells.cells().all(|cell| faces.insert((cell, info.face))));
                std::ops::ControlFlow::<()>::Continue(())
            });
            for cell in region.cells() {
                let is_dug = (grid.to_world(cell.center()) - site).length() <= 4.0 * size;
                assert_eq!(
                    terrain.is_solid(cell),
                    cell.0.y < 0 && !is_dug || cell.0.y < grid.layers().start
                );
                for face in Face::ALL {
                    let is_open = grid
                        .neighbor(cell, face)
                        .map_or(face == Face::PosY, |(next, _)| !terrain.is_solid(next));
                    assert_eq!(
                        faces.contains(&(cell, face)),
                        terrain.is_solid(cell) && is_open,
                        "{cell:?} {face:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn rays_agree_with_a_march_in_small_steps() {
    let mut rng = Rng::with_seed(2);
    for (grid, up) in grids().iter().flat_map(|grid| landmarks().map(move |up| (grid, up))) {
        let ((terrain, site), size) = (pitted(grid, up, &mut rng), grid.voxel_size());
        let is_solid = |point| terrain.materials().get(terrain.material_at(point)).solid;
        for _ in 0..60 {
            let origin = site + up * 3.0 * size + vector(&mut rng) * 9.0 * size;
            let direction = (site + vector(&mut rng) * 5.0 * size - origin).normalize();
            let hit = terrain.cast_ray(origin, direction, 30.0 * size);
            let end = hit.map_or(30.0 * size, |hit| hit.distance);
            assert!(
                end == 0.0
                    || (0..400)
                        .all(|step| !is_solid(origin + direction * end * f64::from(step) / 400.0))
            );
            let Some(hit) = hit else { continue };
            assert_eq!(
                grid.to_grid(hit.point + direction * 1e-7 - hit.normal * 1e-7).cell(),
                hit.cell
            );
            assert!(terrain.is_solid(hit.cell) && hit.material == terrain.get(hit.cell));
            assert_eq!(
                hit.previous,
                (end > 0.0).then(|| grid.to_grid(hit.point + hit.normal * 1e-7).cell())
            );
        }
    }
}

#[test]
fn rays_down_grid_lines_and_from_orbit_never_miss() {
    for (grid, up) in grids().iter().flat_map(|grid| landmarks().map(move |up| (grid, up))) {
        let (terrain, radius) = (Terrain::new(grid.clone(), Level), grid.radius().unwrap());
        let near = RegionBounds::from_cell(grid.to_grid(up).cell());
        for up in [0, 1, 4, 5]
            .map(|corner| grid.up(grid.to_world(GridPoint(near.corner(corner).0.with_y(0.0)))))
            .into_iter()
            .chain([up])
        {
            let slants = [DVec3::ZERO, up.cross(DVec3::X) * 0.7, up.cross(DVec3::ONE) * 0.3];
            for (way, height) in slants.into_iter().flat_map(|slant| {
                [0.0, 3.0, radius * 5.0].map(|height| ((up + slant).normalize(), height))
            }) {
                let hit =
                    terrain.cast_ray(up * radius + way * height, -way, f64::INFINITY).unwrap();
                assert!((hit.distance - height).abs() < 1e-6, "{up} from {height}: {hit:?}");
                assert!(
                    hit.normal.abs_diff_eq(up, 1e-6)
                        && (hit.face, hit.cell.0.y) == (Some(Face::PosY), -1),
                    "{up} from {height}: {hit:?}"
                );
            }
        }
        assert!(terrain.cache_bytes() < 100_000, "empty space is skipped");
        let skim = |height: f64| {
            terrain.cast_ray(
                up * (radius + height) + up.any_orthonormal_vector() * radius * 3.0,
                -up.any_orthonormal_vector(),
                1e9,
            )
        };
        assert!(skim(1e-3).is_none() && skim(-1e-3).is_some());
        assert_eq!(
            terrain.cast_ray([0.0; 3], up, 1.0).map(|hit| (hit.distance, hit.material)),
            Some((0.0, ROCK))
        );
        let through = query::trace_ray(
            &terrain.snapshot(),
            Phase::Open,
            WorldPoint(up * (radius - 2.0)),
            -up,
            1e9,
        )
        .unwrap();
        assert!((through.distance - (2.0 * radius - 2.0)).abs() < 1e-6);
    }
}

#[test]
fn seeded_planets_have_land_sea_and_no_seams() {
    let terrain = Terrain::new(Planet::EARTH.grid(1.0).unwrap(), Seeded::new(7).with_sea(0.0));
    let mut rng = Rng::with_seed(3);
    let places =
        Vec::from_iter((0..400).map(|_| vector(&mut rng).normalize() * Planet::EARTH.radius));
    let heights =
        Vec::from_iter(places.iter().map(|&place| terrain.surface_height(place).unwrap()));
    assert!((80..240).contains(&heights.iter().filter(|&&height| height > 0.0).count()));
    assert!(
        heights.iter().any(|&height| height > 1500.0)
            && heights.iter().any(|&height| height < -3000.0)
    );
    for (place, height) in places.iter().zip(heights).filter(|(_, height)| height.abs() > 2.0) {
        assert_eq!(
            terrain.material_at(*place * (1.0 - 1e-7)) == MaterialId::WATER && height < 0.0,
            height < 0.0
        );
    }
    // Steps across the edges of the cube are like steps along them.
    let (mut across, mut along) = (0.0, 0.0);
    for edge in landmarks().filter(|up| up.cmpeq(DVec3::ZERO).bitmask().count_ones() == 1) {
        let axis = DVec3::from(edge.cmpeq(DVec3::ZERO));
        for _ in 0..20 {
            let middle = (edge + axis * (rng.f64() - 0.5)).normalize() * Planet::EARTH.radius;
            let side = axis.cross(edge) * 0.3;
            let height = |offset: DVec3| terrain.surface_height(middle + offset).unwrap();
            across += (height(side) - height(-side)).abs().min(3.0);
            along += (height(side) - height(side + axis)).abs().min(3.0);
        }
    }
    assert!(across < 1.5 * along, "{across} against {along}");
}

fn globe(rng: &mut Rng) -> (HeightMap, Vec<f32>) {
    let samples = Vec::from_iter(
        (0..36 * 18).map(|index| if index < 36 * 3 { 7.0 } else { rng.f32() * 200.0 - 100.0 }),
    );
    (HeightMap::new(36, 18, samples.clone()).unwrap(), samples)
}

#[test]
fn a_height_map_is_true_at_its_samples_and_rough_between_them_unless_level() {
    let (grid, mut rng) = (Grid::planet(50e3, 1.0).unwrap(), Rng::with_seed(4));
    let (map, samples) = globe(&mut rng);
    let terrains = [0, 1].map(|seed| Terrain::new(grid.clone(), map.clone().with_seed(seed)));
    let heights = |x: f64, row: f64| {
        let place = grid.at(LatLon::new(85.0 - 10.0 * row, 10.0 * x - 175.0), 0.0).unwrap();
        terrains.each_ref().map(|terrain| terrain.surface_height(place).unwrap())
    };
    let mut differences = 0.0;
    for (index, sample) in samples.into_iter().enumerate() {
        let (x, row) = ((index % 36) as f64, (index / 36) as f64);
        assert!(
            heights(x, row).iter().all(|height| (height - f64::from(sample)).abs() < 0.6),
            "sample {index}"
        );
        let [a, b] = heights(x + 0.5, (row + 0.5).min(17.0));
        assert!(row > 0.0 || (a - 7.0).abs() + (b - 7.0).abs() < 1e-6);
        differences += (a - b).abs();
        let [west, east] = [35.5 - 1e-5, -0.5 + 1e-5].map(|x| heights(x, row)[0]);
        assert!((west - east).abs() < 1.001, "there is no seam at 180°");
    }
    assert!((3.0..30.0).contains(&(differences / 648.0)), "{differences}");
}

#[test]
fn surveys_on_planets_never_contradict_the_cells() {
    let mut rng = Rng::with_seed(5);
    let patch = Georeference::Degrees { first: LatLon::new(60.0, 150.0), step: [2.0, 3.0] };
    for grid in [Grid::planet(700.0, 1.0).unwrap(), Grid::planet(30e3, 2.0).unwrap()] {
        for face in grid.regions().map(|cells| cells.grown(-130).with_layers(-200..200)) {
            check_surveys(&grid, &Seeded::new(rng.u64(..)).with_sea(3.0), &face, &mut rng);
            check_surveys(&grid, &globe(&mut rng).0, &face, &mut rng);
            check_surveys(
                &grid,
                &globe(&mut rng).0.with_georeference(patch).unwrap().with_sea(-20.0),
                &face,
                &mut rng,
            );
        }
    }
}

#[test]
fn a_box_is_swept_and_pushed_on_a_planet_too() {
    for (grid, up) in grids().iter().skip(1).flat_map(|grid| landmarks().map(move |up| (grid, up)))
    {
        let (terrain, site) = (Terrain::new(grid.clone(), Level), up * grid.radius().unwrap());
        let gap = |bounds: WorldBox| bounds.distance(&WorldBox::default()) - grid.radius().unwrap();
        let start = WorldBox::around(site + up * 3.0, DVec3::splat(0.3));
        let landed = start.translated(terrain.sweep_box(&start, up * -9.0).motion);
        assert!(gap(landed).abs() < 1e-3, "{up}: {}", gap(landed));
        let sunk = landed.translated(up * -0.1);
        assert!(terrain.push_out_box(&sunk).unwrap().abs_diff_eq(up * 0.1, 1e-3), "{up}");
    }
}
