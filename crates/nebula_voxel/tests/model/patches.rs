//! Undo, patches and hashes, against a plain map of the cells.

use crate::edits::{grounds, model};
use crate::worlds::*;
use std::collections::HashMap;

type Cells = HashMap<Cell, (MaterialId, Density)>;

/// In voxels. Every random edit lies within this of the ground point.
const REACH: f64 = 24.0;

fn regions_near(terrain: &Terrain, ground: WorldPoint) -> Vec<RegionBounds> {
    let reach = DVec3::splat(REACH * terrain.grid().voxel_size());
    terrain.grid().regions_around(&WorldBox::around(ground, reach)).to_vec()
}

fn read(terrain: &Terrain, regions: &[RegionBounds]) -> Cells {
    let terrain = terrain.snapshot();
    let cells = regions.iter().flat_map(RegionBounds::cells);
    cells.map(|cell| (cell, (terrain.get(cell), terrain.density(cell)))).collect()
}

fn random_cells(
    rng: &mut Rng,
    grid: &Grid,
    around: WorldPoint,
) -> Vec<(Cell, MaterialId, Density)> {
    let mut cells = Vec::new();
    for _ in 0..200 {
        let cell = grid.to_grid(around + vector(rng) * 4.0 * grid.voxel_size()).cell();
        if grid.contains(cell) && grid.layers().contains(&cell.0.y) {
            cells.push((
                cell,
                MaterialId(rng.u16(0..4)),
                Density::new(rng.f64() * 9.0 - 4.5).unwrap(),
            ));
        }
    }
    cells
}

fn random_edit(rng: &mut Rng, grid: &Grid, ground: WorldPoint) -> Edit {
    let size = grid.voxel_size();
    let [a, b] = [(); 2].map(|()| ground + vector(rng) * 10.0 * size);
    let material = [AIR, AIR, ROCK, MaterialId(7), WATER][rng.usize(..5)];
    match rng.u8(..6) {
        0 => Edit::capsule(a, b, 3.0 * size, material),
        1 => Edit::sphere(a, rng.f64() * 13.0 * size, material),
        2 => Edit::cuboid(a.0.min(b.0), a.0.max(b.0), material),
        3 => Edit::cell(grid.to_grid(a).cell(), material),
        4 => Edit::paste(&model(rng), grid.to_grid(a).cell()).unwrap(),
        _ => Edit::Patch(Patch::from_cells(random_cells(rng, grid, a)).unwrap()),
    }
}

fn edit_at_random(terrain: &Terrain, rng: &mut Rng, ground: WorldPoint, count: usize) {
    for _ in 0..count {
        terrain.apply(&random_edit(rng, terrain.grid(), ground)).unwrap();
    }
}

fn sent(patch: &Patch) -> Patch {
    let received: Patch = serde_json::from_str(&serde_json::to_string(patch).unwrap()).unwrap();
    assert!(received == *patch);
    received
}

fn hash(terrain: &Terrain) -> u64 {
    terrain.snapshot().hash_of(&RegionBounds::EVERYWHERE)
}

fn changes_since(terrain: &Terrain, since: Revision) -> Vec<RegionBounds> {
    let mut boxes = Vec::new();
    terrain.changes_since(since, |change| boxes.push(change.cells));
    boxes
}

#[test]
fn undoing_in_reverse_order_restores_every_cell_and_tells_of_each() {
    let mut rng = Rng::with_seed(1);
    for (terrain, ground) in grounds() {
        let regions = regions_near(&terrain, ground);
        let mut undos = Vec::new();
        for _ in 0..12 {
            let before = (read(&terrain, &regions), hash(&terrain));
            let report = terrain.apply(&random_edit(&mut rng, terrain.grid(), ground)).unwrap();
            undos.push((report.undo(), before));
        }
        let last_hash = hash(&terrain);
        let mut cells = read(&terrain, &regions);
        let mut redos = Vec::new();
        for (undo, (expected, expected_hash)) in undos.into_iter().rev() {
            let since = terrain.revision();
            let bounds = undo.bounds(terrain.grid()).unwrap();
            redos.push(terrain.apply(&undo).unwrap().undo());
            assert!(read(&terrain, &regions) == expected && hash(&terrain) == expected_hash);
            let told = changes_since(&terrain, since);
            for (&cell, _) in cells.iter().filter(|(cell, value)| expected[cell] != **value) {
                assert!(told.iter().any(|cells| cells.contains(cell)));
                let center = terrain.grid().to_world(cell.center());
                assert!(bounds.contains(&WorldBox::new(center, center)));
            }
            cells = expected;
        }
        redos.iter().rev().for_each(|redo| _ = terrain.apply(redo).unwrap());
        assert_eq!(hash(&terrain), last_hash);
    }
}

#[test]
fn densities_are_kept_until_a_material_is_painted_over_them() {
    let mut rng = Rng::with_seed(2);
    for (terrain, ground) in grounds() {
        let regions = regions_near(&terrain, ground);
        let mut expected = read(&terrain, &regions);
        for _ in 0..8 {
            let cells = random_cells(&mut rng, terrain.grid(), ground);
            terrain.apply_patch(&sent(&Patch::from_cells(cells.clone()).unwrap())).unwrap();
            expected
                .extend(cells.iter().map(|&(cell, material, density)| (cell, (material, density))));

            let material = MaterialId(rng.u16(0..3));
            let painted = region_in(&mut rng, &RegionBounds::from_cell(cells[0].0).grown(2));
            terrain.apply(&Edit::cells(painted, material)).unwrap();
            for cell in painted.cells().filter(|cell| terrain.grid().layers().contains(&cell.0.y)) {
                expected
                    .entry(cell)
                    .and_modify(|value| *value = (material, Density::implied_by(material)));
            }
        }
        assert!(read(&terrain, &regions) == expected);
    }
}

#[test]
fn the_patch_of_a_region_gives_its_cells_and_changes_no_others() {
    let mut rng = Rng::with_seed(3);
    for ((server, ground), (client, _)) in grounds().zip(grounds()) {
        let regions = regions_near(&server, ground);
        // The client is fresh at first, and has edits of its own later.
        for round in 0..6 {
            edit_at_random(&server, &mut rng, ground, 5);
            edit_at_random(&client, &mut rng, ground, round);
            let region = region_in(&mut rng, &regions[round % regions.len()]);
            let mut expected = read(&client, &regions);
            expected.extend(read(&server, &[region]));
            client.apply_patch(&sent(&server.snapshot().patch_of(&region))).unwrap();
            assert!(read(&client, &regions) == expected);
            assert_eq!(client.snapshot().hash_of(&region), server.snapshot().hash_of(&region));
        }
        assert_ne!(hash(&client), hash(&server));
        client.apply_patch(&sent(&server.snapshot().patch())).unwrap();
        assert!(
            read(&client, &regions) == read(&server, &regions) && hash(&client) == hash(&server)
        );
    }
}

#[test]
fn a_client_follows_by_differences_through_edits_and_restores() {
    let mut rng = Rng::with_seed(4);
    for ((server, ground), (client, _)) in grounds().zip(grounds()) {
        let regions = regions_near(&server, ground);
        let mut moments = vec![(server.snapshot(), read(&server, &regions))];
        for round in 0..9 {
            let known = server.snapshot();
            if round % 3 == 2 {
                let (snapshot, cells) = &moments[rng.usize(..moments.len())];
                server.restore(snapshot).unwrap();
                assert!(read(&server, &regions) == *cells);
            } else {
                edit_at_random(&server, &mut rng, ground, 3);
            }
            moments.push((server.snapshot(), read(&server, &regions)));
            client.apply_patch(&sent(&server.snapshot().patch_since(&known))).unwrap();
            assert!(
                read(&client, &regions) == moments[round + 1].1 && hash(&client) == hash(&server)
            );
        }
        assert!(server.restore(&client.snapshot()).is_err());
    }
}

#[test]
fn undo_and_restore_touch_only_what_differs() {
    let terrain = Terrain::new(Grid::flat(1.0).unwrap(), Level);
    terrain.apply(&Edit::sphere([0.0; 3], 60.0, MaterialId(3))).unwrap();
    let before = terrain.snapshot();
    let [near, beside, far] =
        [Cell::new(-1, -1, -1), Cell::new(-2, -1, -1), Cell::new(9000, -5, 7)];
    let first = terrain.apply(&Edit::cell(near, AIR)).unwrap();
    terrain.apply(&Edit::cell(beside, AIR)).unwrap();
    terrain.apply(&Edit::cell(far, AIR)).unwrap();

    let since = terrain.revision();
    terrain.apply(&first.undo()).unwrap();
    assert_eq!(changes_since(&terrain, since), [RegionBounds::from_cell(near)]);
    assert_eq!(terrain.snapshot().get(beside), AIR, "a later edit in the same brick stays");

    let since = terrain.revision();
    terrain.restore(&before).unwrap();
    assert_eq!(changes_since(&terrain, since), [beside, far].map(RegionBounds::from_cell));

    let since = terrain.revision();
    terrain.restore(&before).unwrap();
    terrain.apply_patch(&sent(&before.patch())).unwrap();
    assert_eq!(terrain.revision(), since);
}

#[test]
fn size_and_cost_follow_the_edits_and_not_the_volume() {
    let [server, client] = [(); 2].map(|()| Terrain::new(Grid::flat(1.0).unwrap(), Level));
    server.apply(&Edit::sphere([-8e6, -8.0, 8e6], 3.0, AIR)).unwrap();
    let all = RegionBounds::new(IVec3::MIN, IVec3::MAX);
    assert!(server.snapshot().patch_of(&all).to_bytes().len() < 1000);

    let small = hash(&server);
    let wide = RegionBounds::new([-3_000_001, -70_003, -5], [7_000_005, 9, 11_000_007]);
    let report = server.apply(&Edit::cells(wide, MaterialId(7))).unwrap();
    let part = RegionBounds::new([-999_999, -9, -9], [999_999, 5, 9_999_999]);
    let bytes = server.snapshot().patch_of(&part).to_bytes();
    assert!(bytes.len() < 20_000, "{}", bytes.len());
    client.apply_patch(&Patch::from_bytes(&bytes).unwrap()).unwrap();
    assert_eq!(client.surface_height([999_998.5, 0.0, 5e6]), Some(5.0));
    assert_eq!(client.surface_height([999_999.5, 0.0, 5e6]), Some(0.0));
    server.apply(&report.undo()).unwrap();
    assert_eq!(hash(&server), small);
}

#[test]
fn a_hash_tells_each_channel_of_each_cell_and_is_pinned() {
    let hash_with = |cell: Cell, material: u16, density: f64| {
        let terrain = Terrain::new(Grid::flat(1.0).unwrap(), Level);
        terrain.apply(&Edit::cells(RegionBounds::new([-40; 3], [3; 3]), MaterialId(2))).unwrap();
        let patch =
            Patch::from_cells([(cell, MaterialId(material), Density::new(density).unwrap())])
                .unwrap();
        terrain.apply_patch(&patch).unwrap();
        terrain.snapshot().hash_of(&RegionBounds::new([-33; 3], [9; 3]))
    };
    let inside = Cell::new(1, 1, 1);
    let plain = hash_with(inside, 2, 4.0);
    assert_eq!(hash_with(Cell::new(9, 1, 1), 5, 0.05), plain);
    let hashes = [
        plain,
        hash_with(inside, 2, 0.05),
        hash_with(inside, 3, 4.0),
        hash_with(Cell::new(8, 1, 1), 0, -4.0),
    ];
    assert_eq!(std::collections::HashSet::from(hashes).len(), 4);
    assert_eq!(
        hashes[1], 10325841164335079597,
        "peers on other platforms and releases compare these"
    );
}

#[test]
fn a_damaged_patch_is_refused_and_a_forged_one_never_panics() {
    let mut rng = Rng::with_seed(5);
    let (terrain, ground) = grounds().next().unwrap();
    edit_at_random(&terrain, &mut rng, ground, 8);
    let whole = terrain.snapshot().patch().to_bytes();
    for at in (0..whole.len()).step_by(3) {
        let mut bytes = whole.clone();
        bytes[at] ^= rng.u8(1..);
        assert!(matches!(Patch::from_bytes(&bytes), Err(Error::Damaged { .. })));
        assert!(Patch::from_bytes(&whole[..at]).is_err());

        let (body, checksum) = bytes.split_last_chunk_mut().unwrap();
        *checksum = crc32fast::hash(body).to_le_bytes();
        if let Ok(forged) = Patch::from_bytes(&bytes) {
            _ = terrain.apply_patch(&forged);
            terrain.surface_height(ground);
        }
    }

    let planet = Terrain::new(Grid::planet(40.0, 1.0).unwrap(), Level);
    let on_planet = planet.grid().to_grid([40.0, 0.0, 0.0]).cell();
    let cells = [on_planet, Cell(on_planet.0.with_y(5000))].map(|cell| (cell, ROCK, Density::FULL));
    assert!(planet.apply_patch(&Patch::from_cells(cells).unwrap()).is_err());
    assert_eq!(planet.revision(), Revision::default());
    assert!(Patch::from_cells([(Cell(IVec3::MAX), ROCK, Density::FULL)]).is_err());
}

fn round_trip<T: serde::Serialize + serde::de::DeserializeOwned>(value: &T) -> T {
    postcard::from_bytes(&postcard::to_stdvec(value).unwrap()).unwrap()
}

#[test]
fn cubes_grids_and_materials_are_serde_values() {
    let mut rng = Rng::with_seed(6);
    let mut tiny = Cube::new(1);
    tiny.set(Cell::new(1, 0, 1), WATER);
    tiny.border_materials[0] = ROCK;
    let centered = Cube::from_cells([(Cell::new(-20, 3, -1), ROCK)]);
    for cube in [model(&mut rng), tiny, centered, Cube::new(0)] {
        let copy = round_trip(&cube);
        assert_eq!(copy.bounds(), cube.bounds());
        assert!(cube.bounds().grown(1).cells().all(|cell| copy.get(cell) == cube.get(cell)));
    }
    assert!(
        serde_json::from_str::<Cube>("[1,2,3,4,5,6]").unwrap_err().to_string().contains("damaged")
    );

    for (terrain, _) in grounds() {
        assert_eq!(&round_trip(terrain.grid()), terrain.grid());
        assert_eq!(&round_trip(terrain.materials()), terrain.materials());
    }
    assert!(serde_json::from_str::<Grid>(r#"{"planet":{"radius":-1,"voxel_size":1}}"#).is_err());
}
