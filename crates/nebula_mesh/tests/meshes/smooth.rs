use crate::screen::*;

/// Those of [`worlds`], made smooth.
fn smooth_worlds() -> impl Iterator<Item = (Terrain, WorldPoint)> {
    worlds().into_iter().map(|(terrain, ground)| {
        let smooth =
            Terrain::new(terrain.grid().clone(), terrain.snapshot().source().clone().smooth());
        (smooth.clone(), smooth.spawn_point(ground, 1.0).unwrap())
    })
}

#[test]
fn the_finest_mesh_is_close_to_the_surface_and_has_its_normals() {
    let (mut rng, mut close, mut aligned) = (Rng::with_seed(25), 0, 0);
    for (terrain, ground) in smooth_worlds() {
        let (cell, screen) = (terrain.grid().voxel_size(), Screen::around(&terrain, ground, 30.0));

        for _ in 0..300 {
            let truth =
                terrain.snapshot().surface(ground + vector(&mut rng) * 14.0 * cell).unwrap();
            let shown =
                screen.first(truth.point + truth.normal * 0.5 * cell, -truth.normal).unwrap();
            close += usize::from(shown.is_front && (shown.distance / cell - 0.5).abs() < 0.05);
            aligned += usize::from(shown.vertex.unit_normal().as_dvec3().dot(truth.normal) > 0.95);
        }
    }
    assert!(close >= 1485 && aligned >= 1450, "{close} and {aligned} of 1,500");
}

#[test]
fn a_thin_sheet_or_crack_is_drawn_just_where_it_collides() {
    let mut counts = [0; 2];
    for step in 0..200 {
        let (bottom, thickness) =
            (f64::from(step % 10) / 10.0 + 0.013, 0.3 + f64::from(step / 20) * 0.15);
        let is_crack = step / 10 % 2 == 1;
        let terrain = Terrain::new(Grid::flat(1.0).unwrap(), Level.smooth());
        let y = bottom + if is_crack { -12.0 } else { 10.0 };
        terrain
            .apply(&Edit::cuboid(
                [4.0, y, 4.0],
                [20.0, y + thickness, 20.0],
                if is_crack { AIR } else { ROCK },
            ))
            .unwrap();
        let address =
            ChunkAddress::new(nebula_cubesphere::CubeFace::PosY, 0, 1 << 19, (1 << 19) - 1);
        let hits = Screen::of(&terrain, [address]).hits(
            WorldPoint::new(12.3, 20.0, 11.6),
            DVec3::NEG_Y,
            |chunk| &chunk.ground,
        );
        let has_feature = (0..400).any(|step| {
            (terrain.material_at([12.3, y - 1.0 + f64::from(step) / 100.0, 11.6]) == AIR)
                == is_crack
        });
        assert_eq!(hits.len(), if has_feature { 3 } else { 1 }, "{thickness} m from {y}");
        counts[usize::from(has_feature)] += 1;
    }
    assert!(counts.iter().all(|&count| count > 30), "{counts:?}");
}

#[test]
fn no_crack_shows_and_a_tunnel_stays_open_through_every_level_that_is_fine_enough() {
    let mut rng = Rng::with_seed(18);
    for (terrain, ground) in smooth_worlds() {
        let (grid, cell) = (terrain.grid(), terrain.grid().voxel_size());
        let eye = ground - grid.up(ground) * 30.0 * cell;
        let along = grid.up_frame(ground) * DVec3::new(0.8, 0.0, 0.6);
        terrain
            .apply(&Edit::capsule(
                eye - along * 200.0 * cell,
                eye + along * 200.0 * cell,
                9.0 * cell,
                AIR,
            ))
            .unwrap();
        terrain.apply(&Edit::sphere(ground, 3.0 * cell, MaterialId(30))).unwrap();
        let screen = Screen::around(&terrain, eye, 12.0);
        screen.check_once();
        screen.check_closed(&terrain, &mut rng, 1000);
        let open = screen.first(eye, along).map_or(f64::INFINITY, |hit| hit.distance / cell);
        assert!(open > 170.0, "{terrain:?}: {open}");
        for _ in 0..200 {
            let way = (along * f64::from(rng.i8(..).signum()) + vector(&mut rng) * 0.1).normalize();
            assert!(
                screen.seen(eye, way, FOLD * 4.0 * cell).is_none_or(|hit| hit.is_front),
                "{terrain:?} along {way}"
            );
        }
    }
}

#[test]
fn materials_blend_where_they_meet() {
    const SAND: MaterialId = Seeded::SAND;
    let terrain = Terrain::builder(Grid::flat(1.0).unwrap(), Level)
        .materials(Seeded::new(0).materials().smoothed())
        .build();
    let paint = Brush::new(BrushTool::Paint(SAND), [0.0; 3], 6.0).with_falloff(0.0);
    terrain.apply(&paint.into()).unwrap();
    let mut mixed = 0;
    for chunk in Screen::around(&terrain, WorldPoint::default(), 8.0)
        .0
        .values()
        .filter(|chunk| chunk.key.address.lod == 0)
    {
        assert_eq!(chunk.ground.blends.len(), chunk.ground.vertices.len());
        for (vertex, blend) in chunk.ground.vertices.iter().zip(&chunk.ground.blends) {
            let distance = (chunk.anchor.0 + DVec3::from(vertex.position.map(f64::from))).length();
            assert_eq!(
                (blend.weights.iter().sum::<u8>(), blend.materials[0]),
                (255, vertex.material)
            );
            let is_mixed = blend.weights[1] > 0;
            assert!(
                if is_mixed {
                    (distance - 6.0).abs() < 1.0
                } else {
                    (vertex.material == SAND.0) == (distance < 6.0)
                },
                "{distance}: {blend:?}"
            );
            mixed += usize::from(is_mixed);
        }
    }
    assert!(mixed > 20, "{mixed}");
}

#[test]
fn the_sea_reaches_a_gentle_shore() {
    let samples = (0..96 * 96).map(|index| (index % 96) as f32 * 0.05 - 2.0);
    let beach = HeightMap::new(96, 96, samples.collect()).unwrap();
    let terrain = Terrain::new(Grid::flat(1.0).unwrap(), beach.smooth().with_sea(0.0));
    let screen = Screen::around(&terrain, WorldPoint::new(40.0, 2.0, 40.0), 60.0);
    for x in (100..600).map(|step| f64::from(step) / 10.0 + 0.03) {
        let depth_to = |part: fn(&ChunkMesh) -> &Mesh| {
            let hits = screen.hits(WorldPoint::new(x, 9.0, 40.4), DVec3::NEG_Y, part);
            hits.first().map(|hit| hit.distance)
        };
        let (ground, water) = (depth_to(|chunk| &chunk.ground), depth_to(|chunk| &chunk.water));
        assert_eq!(water.is_some_and(|water| water < ground.unwrap()), x < 40.5, "{x}");
    }
}

#[test]
fn a_streamer_follows_an_edit_that_turns_far_relief_into_slabs() {
    let terrain = Terrain::new(Grid::flat(1.0).unwrap(), Level.smooth());
    let (start, eye) = (terrain.snapshot(), WorldPoint::new(0.0, 900.0, 0.0));
    let settings = StreamerSettings {
        workers: Workers::Inline(std::time::Duration::from_secs(1)),
        ..Default::default()
    };
    let (mut streamer, mut screen) =
        (Streamer::with_settings(&terrain, settings), Screen::default());
    let mut floor = || {
        loop {
            screen.apply(streamer.update(&[Viewer { eye, detail: 30.0, frustum: None }]));
            if streamer.is_settled() {
                break;
            }
        }
        let hits =
            screen.hits(WorldPoint::new(300.3, 50.0, 300.4), DVec3::NEG_Y, |chunk| &chunk.ground);
        Vec::from_iter(hits.iter().map(|hit| ((50.0 - hit.distance) / 40.0).round() as i32 * 40))
    };
    assert_eq!(floor(), [0]);
    terrain.apply(&Edit::sphere([300.0, -1200.0, 300.0], 80.0, AIR)).unwrap();
    assert_eq!(floor(), [0, -1120, -1280]);
    terrain.restore(&start).unwrap();
    assert_eq!(floor(), [0]);
}

#[test]
fn a_cube_does_not_stain_the_ground_around_it() {
    let terrain = Terrain::new(Grid::flat(1.0).unwrap(), Level.smooth());
    terrain.apply(&Edit::cuboid([3.0, -2.0, 3.0], [5.0, 2.0, 5.0], MaterialId(30))).unwrap();
    let screen = Screen::around(&terrain, WorldPoint::default(), 8.0);
    let blends = screen.0.values().flat_map(|chunk| &chunk.ground.blends);
    assert!(blends.clone().any(|blend| blend.materials[0] == 30));
    assert!(blends.into_iter().all(|blend| blend.weights[0] == 255));
}

#[test]
fn a_shallow_sea_covers_its_floor_from_orbit() {
    let mut rng = Rng::with_seed(7);
    let depths = (0..64 * 32).map(|_| -20.0 - 10.0 * rng.f32());
    let floor = HeightMap::new(64, 32, depths.collect()).unwrap();
    let terrain = Terrain::new(Grid::planet(6371e3, 1.0).unwrap(), floor.smooth().with_sea(0.0));
    let eye = WorldPoint::new(0.0, 2e7, 0.0);
    let screen = Screen::around(&terrain, eye, 60.0);
    for _ in 0..300 {
        let way = (vector(&mut rng) * 0.1 - DVec3::Y).normalize();
        let reach = |part: fn(&ChunkMesh) -> &Mesh| screen.hits(eye, way, part)[0].distance;
        assert!(reach(|chunk| &chunk.water) < reach(|chunk| &chunk.ground), "{way}");
    }
}
