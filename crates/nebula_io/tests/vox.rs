//! MagicaVoxel files, written here chunk by chunk.

use nebula_io::{Format, Import, Model};
use nebula_voxel::{Cell, MaterialId};

fn words(words: &[i32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn chunk(name: &str, parts: &[Vec<u8>]) -> Vec<u8> {
    [name.into(), words(&[parts.concat().len() as i32, 0]), parts.concat()].concat()
}

fn dict(pairs: &[(&str, &str)]) -> Vec<u8> {
    let text = |text: &str| [words(&[text.len() as i32]), text.into()].concat();
    [
        words(&[pairs.len() as i32]),
        pairs.iter().flat_map(|(key, value)| [text(key), text(value)].concat()).collect(),
    ]
    .concat()
}

/// An L of three voxels in a 3 × 2 × 2 box, of colours 1, 2 and 255.
fn model() -> Vec<u8> {
    [
        chunk("SIZE", &[words(&[3, 2, 2])]),
        chunk("XYZI", &[words(&[3]), vec![0, 0, 0, 1, 2, 0, 0, 2, 0, 1, 1, 255]]),
    ]
    .concat()
}

fn transform(
    id: i32,
    child: i32,
    layer: i32,
    attributes: &[(&str, &str)],
    frame: &[(&str, &str)],
) -> Vec<u8> {
    chunk("nTRN", &[words(&[id]), dict(attributes), words(&[child, -1, layer, 1]), dict(frame)])
}

fn group(id: i32, children: &[i32]) -> Vec<u8> {
    chunk("nGRP", &[words(&[id, 0, children.len() as i32]), words(children)])
}

fn shape(id: i32, model: i32) -> Vec<u8> {
    chunk("nSHP", &[words(&[id, 0, 1, model, 0])])
}

fn file(chunks: &[Vec<u8>]) -> Vec<u8> {
    [
        b"VOX ".into(),
        words(&[150]),
        b"MAIN".into(),
        words(&[0, chunks.concat().len() as i32]),
        chunks.concat(),
    ]
    .concat()
}

fn read(bytes: &[u8]) -> Result<Model, String> {
    match Format::Vox.read(bytes).map_err(|fault| fault.to_string())? {
        Import::Model(model) => Ok(model),
        other => panic!("{other:?}"),
    }
}

/// Nodes are out of order, one is hidden, and one is on a hidden layer.
fn scene() -> Vec<u8> {
    file(&[
        model(),
        shape(9, 0),
        transform(0, 1, -1, &[], &[("_t", "100 0 0")]),
        group(1, &[2, 3, 4]),
        // A quarter turn about Z.
        transform(2, 9, 0, &[], &[("_r", "17"), ("_t", "0 20 5")]),
        transform(3, 9, 0, &[("_hidden", "1")], &[]),
        transform(4, 9, 7, &[], &[]),
        chunk("LAYR", &[words(&[7]), dict(&[("_hidden", "1")]), words(&[-1])]),
        chunk("RGBA", &[(0..=255).flat_map(|index| [index, 0, 9, 255]).collect()]),
    ])
}

fn cells(model: &Model) -> Vec<([i32; 3], u16)> {
    let cells =
        model.cube.extent().cells().map(|cell: Cell| (cell.0.to_array(), model.cube.get(cell).0));
    cells.filter(|(_, id)| *id != 0).collect()
}

#[test]
fn z_up_becomes_y_up_by_a_rotation() {
    assert_eq!(
        cells(&read(&file(&[model()])).unwrap()),
        [([-1, -1, 0], 1), ([1, -1, 0], 2), ([-1, 0, -1], 255)]
    );
}

#[test]
fn the_scene_graph_places_and_hides_models_and_the_palette_colours_them() {
    let model = read(&scene()).unwrap();
    assert_eq!(cells(&model), [([100, 4, -22], 2), ([100, 4, -20], 1), ([99, 5, -20], 255)]);
    assert_eq!(
        [1, 255].map(|id| model.materials.get(MaterialId(id)).color),
        [[0, 0, 9], [254, 0, 9]]
    );
}

#[test]
fn a_palette_may_have_fewer_than_256_colours() {
    let colors = |palette: &[Vec<u8>]| {
        let model = read(&file(&[model(), palette.concat()])).unwrap();
        [2, 255].map(|id| model.materials.get(MaterialId(id)).color)
    };
    let palette =
        |count: u8| chunk("RGBA", &[(0..count).flat_map(|index| [index, 0, 9, 255]).collect()]);
    assert_eq!(colors(&[palette(255)]), [[1, 0, 9], [254, 0, 9]]);
    assert_eq!(colors(&[palette(2)]), [[1, 0, 9], colors(&[])[1]]);
}

#[test]
fn a_broken_file_gets_a_message_that_names_the_cause() {
    let doubling = Vec::from_iter((0..40).map(|id| group(id, &[id + 1, id + 1]))).concat();
    let placed = |frame| file(&[model(), transform(0, 1, 0, &[], frame), shape(1, 0)]);
    for (bytes, cause) in [
        (b"PNG".to_vec(), "does not start with"),
        (scene()[..100].to_vec(), "cut short"),
        (file(&[model(), chunk("RGBA", &[vec![0; 7]])]), "whole colours"),
        (file(&[]), "a model is missing"),
        (file(&[model(), chunk("XYZI", &[words(&[1 << 30])])]), "a model is missing or damaged"),
        (file(&[model(), group(0, &[0])]), "has a loop"),
        (file(&[model(), group(0, &[5])]), "no scene node 5"),
        (file(&[model(), shape(0, 3)]), "no model 3"),
        (file(&[model(), doubling, shape(40, 0)]), "more than the limit"),
        (placed(&[("_r", "0")]), "\"0\" is not a rotation"),
        (placed(&[("_t", "1 2")]), "is not a translation"),
        (placed(&[("_t", "2000000000 0 0")]), "more than the limit"),
    ] {
        let message = read(&bytes).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn no_damage_causes_a_panic() {
    let (mut rng, whole) = (fastrand::Rng::with_seed(1), scene());
    assert!((0..whole.len()).all(|length| read(&whole[..length]).is_err()));
    let refused = (0..5000).filter(|_| {
        let mut bytes = whole.clone();
        (0..3).for_each(|_| bytes[rng.usize(..whole.len() - 1024)] = rng.u8(..));
        read(&bytes).is_err()
    });
    assert!(refused.count() > 2500);
}
