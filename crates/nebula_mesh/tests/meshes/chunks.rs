use crate::screen::*;

#[test]
fn the_finest_mesh_is_the_surface_that_bodies_meet() {
    let mut rng = Rng::with_seed(19);
    for (terrain, ground) in worlds() {
        let cell = terrain.grid().voxel_size();
        for round in 0..20 {
            terrain
                .apply(&Edit::sphere(
                    ground + vector(&mut rng) * 20.0 * cell,
                    5.0 * cell,
                    [AIR, AIR, MaterialId(9)][round % 3],
                ))
                .unwrap();
        }
        check_surface(&terrain, ground, &mut rng);
    }
}

#[test]
fn block_shapes_are_drawn_as_bodies_meet_them() {
    let mut rng = Rng::with_seed(25);
    let mut materials = Materials::default();
    let post = ShapePart::cuboid([0.3, 0.0, 0.3], [0.7, 1.0, 0.7]).unwrap();
    for (id, shape) in (2..).zip([
        MaterialShape::slab(Face::PosY),
        MaterialShape::stairs(Face::NegY, Face::NegZ).unwrap(),
        MaterialShape::ramp(Face::NegY, Face::PosX).unwrap(),
        MaterialShape::from_parts([post]).unwrap(),
    ]) {
        materials.set(MaterialId(id), Material { shape, ..Material::default() }).unwrap();
    }
    for grid in [Grid::flat(0.5).unwrap(), Planet::EARTH.grid(1.0).unwrap()] {
        let terrain = Terrain::builder(grid.clone(), Level).materials(materials.clone()).build();
        for cell in RegionBounds::new([-20, -3, -20], [20, 3, 20]).cells() {
            terrain.apply(&Edit::cell(cell, MaterialId(rng.u16(..9).saturating_sub(3)))).unwrap();
        }
        check_surface(&terrain, grid.to_world(GridPoint::default()), &mut rng);
    }
}

/// Casts rays around a place, at the cells and at the meshes.
fn check_surface(terrain: &Terrain, ground: WorldPoint, rng: &mut Rng) {
    let cell = terrain.grid().voxel_size();
    let (screen, mut hits) = (Screen::around(terrain, ground, 40.0), 0);
    for _ in 0..400 {
        let (from, way) = (ground + vector(rng) * 18.0 * cell, vector(rng).normalize());
        let Some(truth) = terrain.cast_ray(from, way, 30.0 * cell).filter(|hit| hit.face.is_some())
        else {
            continue;
        };
        let shown = screen.first(from, way).unwrap();
        let off = (shown.distance - truth.distance) * way.dot(truth.normal);
        assert!(shown.is_front && off.abs() < 0.01 * cell, "{terrain:?}: {off}");
        assert!(
            shown.vertex.material_id() == truth.material
                && shown.vertex.unit_normal().as_dvec3().dot(truth.normal) > 0.999
        );
        hits += 1;
    }
    assert!(hits > 40, "{terrain:?}: {hits}");
}

#[test]
fn no_crack_shows_between_levels_chunks_or_faces_from_the_sky_or_from_a_tunnel() {
    let mut rng = Rng::with_seed(18);
    for (terrain, ground) in worlds() {
        let (grid, cell) = (terrain.grid(), terrain.grid().voxel_size());
        let (eye, along) = (
            ground - grid.up(ground) * 20.0 * cell,
            grid.up_frame(ground) * DVec3::new(0.8, 0.0, 0.6),
        );
        terrain
            .apply(&Edit::capsule(
                eye - along * 150.0 * cell,
                eye + along * 150.0 * cell,
                4.0 * cell,
                AIR,
            ))
            .unwrap();
        let screen = Screen::around(&terrain, eye, 12.0);
        screen.check_once();
        screen.check_closed(&terrain, &mut rng, 1500);
        for _ in 0..300 {
            let way =
                (along * f64::from(rng.i8(..).signum()) + vector(&mut rng) * 0.06).normalize();
            assert!(
                screen.first(eye, way).is_none_or(|hit| hit.is_front),
                "{terrain:?} along {way}"
            );
        }
    }
}

#[test]
fn far_chunks_keep_the_real_heights_colours_and_sea() {
    let (terrain, mut rng) = (
        Terrain::new(Planet::EARTH.grid(1.0).unwrap(), Seeded::new(7).with_sea(0.0)),
        Rng::with_seed(2),
    );
    let screen = Screen::around(&terrain, WorldPoint::new(9e6, 0.0, 0.0), 60.0);
    let (mut errors, mut agreed, mut heights) = (0.0, 0, Vec::new());
    for _ in 0..300 {
        let up = (DVec3::X + vector(&mut rng) * 0.5).normalize();
        let (from, truth) = (WorldPoint(up * 6.4e6), terrain.snapshot().surface(up).unwrap());
        let ([ground], water) = (
            &screen.hits(from, -up, |chunk| &chunk.ground)[..1],
            screen.hits(from, -up, |chunk| &chunk.water),
        ) else {
            unreachable!()
        };
        let (shown, height) = (29e3 - ground.distance, terrain.grid().height(truth.point));
        let is_wet = water.first().is_some_and(|water| water.distance < ground.distance);
        (errors, agreed) =
            (errors + (shown - height).abs(), agreed + usize::from(is_wet == (height < 0.0)));
        heights.push((height, ground.vertex.material_id() == truth.material));
    }
    let spread = heights.iter().map(|(height, _)| height.abs()).sum::<f64>();
    assert!(
        errors < 0.3 * spread
            && agreed > 275
            && heights.iter().filter(|(_, is_same)| *is_same).count() > 190,
        "{errors} of {spread}, {agreed}"
    );
}

#[test]
fn far_chunks_show_edits_that_are_large_enough_to_see() {
    for terrain in [
        Terrain::new(Grid::flat(1.0).unwrap(), Level),
        Terrain::new(Grid::planet(5e4, 1.0).unwrap(), Level),
    ] {
        let ground = terrain.spawn_point(DVec3::new(1.0, 0.3, 0.2), 0.0).unwrap();
        let (up, frame) = (terrain.grid().up(ground), terrain.grid().up_frame(ground));
        let [pit, island, block] = [-400.0, 0.0, 400.0]
            .map(|x| terrain.spawn_point(ground + frame * DVec3::X * x, 0.0).unwrap());
        for edit in [
            Edit::sphere(pit, 120.0, AIR),
            Edit::sphere(island + up * 300.0, 100.0, MaterialId(9)),
            Edit::sphere(block + up * 50.0, 1.0, ROCK),
        ] {
            terrain.apply(&edit).unwrap();
        }
        let screen = Screen::around(&terrain, ground + up * 1500.0, 40.0);
        let height = |place: WorldPoint, from: f64| {
            from - screen.first(place + DVec3::splat(0.1) + up * from, -up).unwrap().distance
        };
        assert!(screen.0.keys().all(|key| key.address.lod > terrain.grid().finest_lod() + 3));
        assert!(
            (height(pit, 900.0) + 120.0).abs() < 33.0
                && (height(island, 900.0) - 400.0).abs() < 33.0,
            "{terrain:?}"
        );
        assert!(
            height(island, 150.0).abs() < 0.5 && height(block, 900.0).abs() < 0.5,
            "{terrain:?}"
        );
    }
}

#[test]
fn a_thin_floor_shows_from_any_distance_whether_it_is_built_or_a_model() {
    let (floor, mut cube) = (RegionBounds::new([0, 5, 0], [1024, 6, 1024]), Cube::new(10));
    cube.fill(&floor, MaterialId(4));
    let [built, model] =
        [Terrain::new(Grid::flat(1.0).unwrap(), ()), Terrain::new(Grid::flat(1.0).unwrap(), cube)];
    built.apply(&Edit::cells(floor, MaterialId(4))).unwrap();
    for (terrain, height) in [built, model]
        .iter()
        .flat_map(|terrain| [10.0, 300.0, 5000.0, 20000.0].map(|height| (terrain, height)))
    {
        let screen = Screen::around(terrain, WorldPoint::new(500.0, height, 500.0), 60.0);
        for place in [3.3, 511.7, 1020.1] {
            let hit =
                screen.first(WorldPoint::new(place, 1e5, 0.4 + place / 2.0), DVec3::NEG_Y).unwrap();
            assert!(
                hit.vertex.material == 4
                    && (1e5 - hit.distance - 6.0).abs() <= (height + 700.0) / 30.0,
                "from {height} m"
            );
        }
    }
}

#[test]
fn a_dig_that_ends_on_a_border_counts_as_surface_beyond_it() {
    let terrain = Terrain::new(Grid::flat(1.0).unwrap(), Level);
    terrain.apply(&Edit::cells(RegionBounds::new([20, -900, 0], [32, -890, 9]), AIR)).unwrap();
    let beyond = nebula_voxel::query::surface_region(
        &terrain.snapshot(),
        &RegionBounds::new([32, -9999, 0], [64, 9999, 32]),
    )
    .unwrap();
    assert!(beyond.min.0.y <= -900);
}
