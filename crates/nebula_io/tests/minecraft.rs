//! Regions that are written here, in each layout that the game has had.

use fastnbt::{LongArray, Value, nbt};
use fastrand::Rng;
use nebula_io::{Format, Import, LoadOptions, Model};
use nebula_voxel::{Cell, DVec3, Grid, MaterialId, Terrain};
use std::io::Write;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Layout {
    Of1_13,
    Of1_16,
    Of1_18,
}

/// A chunk with one section, of blocks by their index in `names`.
fn chunk(layout: Layout, [x, y, z]: [i32; 3], names: &[String], blocks: &[usize]) -> Vec<u8> {
    let bits = (4..).find(|bits| 1 << bits >= names.len()).unwrap();
    let first_bit = |index: usize| {
        if layout == Layout::Of1_13 {
            index * bits
        } else {
            index / (64 / bits) * 64 + index % (64 / bits) * bits
        }
    };
    let mut words = vec![0_i64; (first_bit(4095) + bits).div_ceil(64)];
    for (index, block) in blocks.iter().enumerate() {
        for (bit, place) in (0..bits).zip(first_bit(index)..) {
            words[place / 64] |= ((block >> bit & 1) as i64) << (place % 64);
        }
    }
    let palette = Vec::from_iter(names.iter().map(|name| nbt!({ "Name": name })));
    let (y, words) = (y as i8, Value::LongArray(LongArray::new(words)));
    fastnbt::to_bytes(&match layout {
        Layout::Of1_18 => nbt!({ "xPos": x, "zPos": z, "sections": [{ "Y": y, "block_states": { "palette": palette, "data": words } }] }),
        _ => nbt!({ "Level": { "xPos": x, "zPos": z, "Sections": [{ "Y": -1_i8 }, { "Y": y, "Palette": palette, "BlockStates": words }] } }),
    })
    .unwrap()
}

fn of_one_block(place: [i32; 3], name: &str) -> Vec<u8> {
    chunk(Layout::Of1_18, place, &[name.into()], &[0; 4096])
}

fn pack(compression: u8, bytes: &[u8]) -> Vec<u8> {
    let (mut packed, level) = (Vec::new(), flate2::Compression::fast());
    match compression {
        1 => flate2::write::GzEncoder::new(&mut packed, level).write_all(bytes).unwrap(),
        2 => flate2::write::ZlibEncoder::new(&mut packed, level).write_all(bytes).unwrap(),
        4 => lz4_java_wrc::Lz4BlockOutput::new(&mut packed).write_all(bytes).unwrap(),
        _ => packed.extend(bytes),
    }
    packed
}

/// The last chunk is not padded, as the game leaves it.
fn region(compression: u8, chunks: &[Vec<u8>]) -> Vec<u8> {
    let mut bytes = vec![0; 8192];
    for (index, chunk) in chunks.iter().enumerate() {
        bytes.resize(bytes.len().next_multiple_of(4096), 0);
        let (packed, sector) = (pack(compression, chunk), bytes.len() as u32 / 4096);
        bytes[4 * index..][..4].copy_from_slice(
            &(sector << 8 | (packed.len() as u32 + 5).div_ceil(4096)).to_be_bytes(),
        );
        bytes.extend(
            [&(packed.len() as u32 + 1).to_be_bytes()[..], &[compression], &packed].concat(),
        );
    }
    bytes
}

fn model(import: Import) -> Model {
    if let Import::Model(model) = import { model } else { panic!("a region is a model") }
}

/// How many blocks were read, and what was skipped.
fn skipping(path: &std::path::Path) -> (u128, Vec<String>) {
    let loaded = nebula_io::load_with(path, &LoadOptions::default(), |_| {}).unwrap();
    (model(loaded.import).cube.count(), loaded.skipped.iter().map(ToString::to_string).collect())
}

fn refusal(region: &[u8]) -> String {
    Format::Mca.read(region).unwrap_err().to_string()
}

#[test]
fn every_block_lands_in_its_cell_in_every_layout_and_compression() {
    let mut rng = Rng::with_seed(1);
    for layout in [Layout::Of1_13, Layout::Of1_16, Layout::Of1_18] {
        for (kinds, compression) in [2, 16, 17, 33, 300, 2000].into_iter().zip([1, 2, 3, 4, 4, 2]) {
            let names = Vec::from_iter((0..kinds).map(|kind| {
                if kind == 1 { "minecraft:cave_air".into() } else { format!("mod:b{kind}") }
            }));
            let blocks = Vec::from_iter((0..4096).map(|_| rng.usize(..kinds)));
            let Model { cube, materials } = model(
                Format::Mca
                    .read(&region(compression, &[chunk(layout, [-33, -4, 5], &names, &blocks)]))
                    .unwrap(),
            );
            for (&block, index) in blocks.iter().zip(0..) {
                let id =
                    cube.get(Cell::new(-528 + index % 16, -64 + index / 256, 80 + index / 16 % 16));
                assert_eq!(
                    materials.get(id).name,
                    if block == 1 { "air" } else { &names[block] },
                    "{layout:?} {kinds}"
                );
            }
            assert_eq!(cube.count(), blocks.iter().filter(|&&block| block != 1).count() as u128);
        }
    }
}

#[test]
fn water_and_plants_do_not_collide_and_blocks_look_like_themselves() {
    let material = |name: &str| {
        let Model { cube, materials } = model(
            Format::Mca
                .read(&region(2, &[of_one_block([0; 3], &format!("minecraft:{name}"))]))
                .unwrap(),
        );
        (cube.get(Cell::default()), materials.get(cube.get(Cell::default())).clone())
    };
    for name in "water lava grass short_grass tall_seagrass kelp_plant oak_sapling poppy wall_torch rail snow red_mushroom glow_lichen".split(' ') {
        assert!(!material(name).1.solid, "{name}");
    }
    for name in "stone grass_block snow_block oak_leaves red_mushroom_block mushroom_stem brain_coral_block sea_lantern shroomlight mangrove_roots".split(' ') {
        assert!(material(name).1.solid, "{name}");
    }
    for (name, strongest) in [
        ("grass_block", 1),
        ("oak_leaves", 1),
        ("water", 2),
        ("blue_wool", 2),
        ("lava", 0),
        ("dirt", 0),
    ] {
        let color = material(name).1.color;
        assert!((0..3).all(|part| part == strongest || color[part] < color[strongest]), "{name}");
    }
    assert_eq!([material("stone").0, material("water").0], [MaterialId::ROCK, MaterialId::WATER]);
}

#[test]
fn a_world_folder_joins_its_regions_with_empty_files_and_chunks_of_their_own() {
    let world = tempfile::tempdir().unwrap();
    assert!(
        nebula_io::load(world.path()).unwrap_err().to_string().contains("no Minecraft regions")
    );
    let folder = world.path().join("region");
    std::fs::create_dir(&folder).unwrap();
    let write = |name: &str, bytes: &[u8]| std::fs::write(folder.join(name), bytes).unwrap();
    write(
        "r.0.0.mca",
        &region(2, &[of_one_block([0; 3], "stone"), of_one_block([1, 0, 0], "dirt")]),
    );
    write("r.5.5.mca", &[]);
    write("r.0.0 - Copy.mca", b"not read");
    write("R.-1.0.MCA", &region(128 + 2, &[Vec::new()]));
    let error = skipping(world.path()).1.concat();
    assert!(error.contains("R.-1.0.MCA") && error.contains("c.-32.0.mcc"), "{error}");
    write("c.-32.0.mcc", &pack(2, &of_one_block([-32, 2, 0], "sand")));
    for path in [world.path(), &folder] {
        let mut shares = Vec::new();
        let cube =
            model(nebula_io::load_with_progress(path, |share| shares.push(share)).unwrap()).cube;
        assert_eq!((cube.count(), cube.extent().size().to_array()), (3 * 4096, [34 * 16, 48, 16]));
        assert!(shares.len() > 3 && shares.is_sorted() && shares.ends_with(&[1.0]));
    }
}

#[test]
fn a_damaged_chunk_or_region_is_skipped_and_reported() {
    let world = tempfile::tempdir().unwrap();
    let write = |name: &str, bytes: &[u8]| std::fs::write(world.path().join(name), bytes).unwrap();
    let mut chunks = [0, 1, 2].map(|x| of_one_block([x, 0, 0], "stone"));
    let whole = region(2, &chunks);
    let with = |at: usize, bytes: &[u8]| [&whole[..at], bytes, &whole[at + bytes.len()..]].concat();
    // Its first section is sound, and is left out with the rest.
    let section =
        |y: i8, palette: &[&str]| nbt!({ "Y": y, "block_states": { "palette": palette } });
    let sections = [section(0, &["stone"]), section(1, &["stone", "dirt"])];
    chunks[1] = fastnbt::to_bytes(&nbt!({ "xPos": 1, "zPos": 0, "sections": sections })).unwrap();
    for (bytes, cause) in [
        (with(4, &[255; 4]), "entry in the table"),
        (with(4, &[0, 0, 1, 1]), "entry in the table"),
        (with(4, &whole[..4]), "overlaps chunk 0, 0"),
        (with(3 * 4096, &[9; 4]), "entry in the table"),
        (with(3 * 4096 + 4, &[77]), "compression 77"),
        (with(3 * 4096 + 5, &[0; 9]), "not a valid"),
        (region(2, &chunks), "palette"),
    ] {
        write("r.0.0.mca", &bytes);
        let (blocks, skipped) = skipping(world.path());
        assert_eq!((blocks, skipped.len()), (2 * 4096, 1), "{cause}");
        assert!(
            skipped[0].contains("r.0.0.mca: in chunk 1, 0") && skipped[0].contains(cause),
            "{skipped:?}"
        );
        assert_eq!(model(Format::Mca.read(&bytes).unwrap()).cube.count(), 2 * 4096);
    }
    write("r.0.0.mca", &whole);
    write("r.-1.0.mca", &whole[..100]);
    let (blocks, skipped) = skipping(world.path());
    assert!(blocks == 3 * 4096 && skipped[0].contains("r.-1.0.mca"), "{skipped:?}");
}

#[test]
fn what_cannot_be_read_truly_is_refused_by_name() {
    let of_tags = |tags: Value| region(2, &[fastnbt::to_bytes(&tags).unwrap()]);
    assert!(refusal(&of_tags(nbt!({ "Level": { "xPos": 0, "zPos": 0, "Sections": [{ "Y": 0_i8, "Blocks": [B; 1] }] } }))).contains("1.13"));
    assert!(refusal(&of_tags(nbt!({ "Entities": 1 }))).contains("holds no blocks"));
    assert!(
        refusal(&region(2, &[of_one_block([1 << 20, 0, 0], "stone")]))
            .contains("limit of 16777216 blocks")
    );
    assert!(refusal(&region(2, &[vec![0; 65 << 20]])).contains("limit of 67108864 bytes"));
    assert!(refusal(&region(2, &[[10, 0, 0].repeat(100_000)])).contains("garbled"));
    assert!(
        refusal(&region(
            2,
            &[chunk(Layout::Of1_18, [0; 3], &["a".into(), "b".into()], &[2; 4096])]
        ))
        .contains("palette")
    );

    let whole = region(3, &[of_one_block([0; 3], "stone")]);
    [1, 8191, 8200, whole.len() - 1]
        .iter()
        .for_each(|&length| assert!(refusal(&whole[..length]).contains("cut short")));
    let mut shared = whole.clone();
    (1..1024).for_each(|index| shared.copy_within(..4, 4 * index));
    assert!(refusal(&shared).contains("overlap"));
}

#[test]
fn every_spelling_of_a_palette_entry_is_read() {
    let stone = "minecraft:stone";
    for entry in
        [nbt!(stone), nbt!({ "": stone }), nbt!({ "id": stone, "properties": { "lit": "true" } })]
    {
        let chunk = nbt!({ "xPos": 0, "zPos": 0, "sections": [{ "Y": 0_i8, "block_states": { "palette": [entry] } }] });
        let cube =
            model(Format::Mca.read(&region(2, &[fastnbt::to_bytes(&chunk).unwrap()])).unwrap())
                .cube;
        assert_eq!((cube.count(), cube.get(Cell::default())), (4096, MaterialId::ROCK));
    }
}

#[test]
fn a_renamed_region_in_a_world_is_named_and_a_hidden_file_is_passed_over() {
    let (world, bytes) =
        (tempfile::tempdir().unwrap(), region(2, &[of_one_block([0; 3], "stone")]));
    let write = |name: &str, bytes: &[u8]| std::fs::write(world.path().join(name), bytes).unwrap();
    write("r.0.0.mca", &bytes);
    write("._r.0.0.mca", b"attributes");
    assert_eq!(model(nebula_io::load(world.path()).unwrap()).cube.count(), 4096);
    write("r.0.1 (1).mca", &bytes);
    assert!(
        nebula_io::load(world.path())
            .unwrap_err()
            .to_string()
            .contains("r.0.1 (1).mca is not named like")
    );
}

#[test]
fn blocks_take_their_shapes_from_their_states() {
    // Which eighths of the cell are filled, as bits in the order x + 2y + 4z.
    let cases = [
        ("oak_slab", nbt!({ "type": "bottom", "waterlogged": "false" }), 0b0011_0011),
        ("oak_slab", nbt!({ "type": "bottom", "waterlogged": "true" }), 0b0011_0011),
        ("oak_slab", nbt!({ "type": "top" }), 0b1100_1100),
        ("oak_slab", nbt!({ "type": "double" }), 0b1111_1111),
        (
            "oak_stairs",
            nbt!({ "facing": "east", "half": "bottom", "shape": "straight" }),
            0b1011_1011,
        ),
        (
            "oak_stairs",
            nbt!({ "facing": "north", "half": "top", "shape": "straight" }),
            0b1100_1111,
        ),
        (
            "oak_stairs",
            nbt!({ "facing": "east", "half": "bottom", "shape": "outer_right" }),
            0b1011_0011,
        ),
        (
            "oak_stairs",
            nbt!({ "facing": "south", "half": "bottom", "shape": "inner_left" }),
            0b1111_1011,
        ),
        ("oak_fence", nbt!({ "east": "true", "north": "false" }), 0),
    ];
    let palette = Vec::from_iter(
        cases.iter().map(|(name, state, _)| nbt!({ "Name": name, "Properties": state })),
    );
    let mut words = vec![0; 256];
    words[0] = 0x8_7654_3210;
    let states = nbt!({ "palette": palette, "data": Value::LongArray(LongArray::new(words)) });
    let chunk = nbt!({ "xPos": 0, "zPos": 0, "sections": [{ "Y": 0_i8, "block_states": states }] });
    let import = Format::Mca.read(&region(2, &[fastnbt::to_bytes(&chunk).unwrap()])).unwrap();
    let terrain = Terrain::new(Grid::flat(1.0).unwrap(), import.into_source()).snapshot();

    let is_filled = |x: i32, within: [f64; 3]| {
        terrain.material_at(DVec3::X * f64::from(x) + DVec3::from(within)) != MaterialId::AIR
    };
    for ((name, state, expected), x) in cases.iter().zip(0..) {
        let middle_of =
            |eighth: i32| [0, 1, 2].map(|axis| 0.25 + 0.5 * f64::from(eighth >> axis & 1));
        let found = (0..8)
            .fold(0, |bits, eighth| bits | i32::from(is_filled(x, middle_of(eighth))) << eighth);
        assert_eq!(found, *expected, "{name} {state:?}");
        assert_eq!(terrain.materials().get(terrain.get(Cell::new(x, 0, 0))).name, *name);
    }
    let rails = [[0.5, 0.1, 0.5], [0.9, 0.45, 0.5], [0.5, 0.45, 0.1]];
    assert_eq!(rails.map(|within| is_filled(8, within)), [true, true, false]);
    assert_eq!(terrain.get(Cell::new(0, 0, 0)), terrain.get(Cell::new(1, 0, 0)));
}
