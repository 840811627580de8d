//! The blocks of one chunk. Until 1.18 they lie under `Level`, and names start with capitals.

use super::blocks::Blocks;
use super::shapes::Properties;
use super::{damaged, nbt};
use crate::Fault;
use fastnbt::LongArray;
use nebula_voxel::{BrickCells, Cell, MaterialId};
use serde::Deserialize;
use serde::de::IgnoredAny;

/// A flat grid reaches this far from its origin, in chunks.
const REACH: u64 = 1 << 20;

const VOLUME: usize = 4096;

/// The game's tallest worlds have 254, and one more for light at each end.
const MAX_SECTIONS: u64 = 1024;

#[derive(Deserialize)]
struct Chunk {
    #[serde(rename = "Level")]
    level: Option<Box<Chunk>>,
    #[serde(rename = "xPos")]
    x: Option<i32>,
    #[serde(rename = "zPos")]
    z: Option<i32>,
    #[serde(default, alias = "Sections")]
    sections: Vec<Section>,
}

#[derive(Deserialize)]
struct Section {
    #[serde(rename = "Y")]
    y: i16,
    block_states: Option<States>,
    #[serde(rename = "Palette")]
    palette: Option<Vec<State>>,
    #[serde(rename = "BlockStates")]
    data: Option<LongArray>,
    /// Before 1.13, blocks were numbers.
    #[serde(rename = "Blocks")]
    numbers: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct States {
    palette: Vec<State>,
    data: Option<LongArray>,
}

/// From 26.3 on, a block in its default state is a bare name, or has the key "" in a mixed list.
#[derive(Deserialize)]
#[serde(untagged, expecting = "the name of a block")]
enum State {
    Bare(String),
    Full {
        #[serde(rename = "Name", alias = "id", alias = "")]
        name: String,
        #[serde(default, rename = "Properties", alias = "properties")]
        properties: Box<Properties>,
    },
}

/// The lowest cell and the cells of each section that is not all air.
pub(super) fn read(bytes: &[u8], blocks: &mut Blocks) -> Result<Vec<(Cell, BrickCells)>, Fault> {
    if !nbt::is_whole(bytes) {
        return Err(damaged("its tags are cut short or garbled"));
    }
    let mut chunk: Chunk = fastnbt::from_bytes(bytes).map_err(damaged)?;
    let chunk = chunk.level.take().map_or(chunk, |level| *level);
    let (x, z) = chunk.x.zip(chunk.z).ok_or_else(|| {
        damaged("it holds no blocks; take the files in a world's `region` folder")
    })?;
    for place in [x, z] {
        Fault::check_limit(
            u64::from(place.max(!place).cast_unsigned()) * 16 + 16,
            REACH * 16,
            "blocks between it and the origin",
        )?;
    }
    Fault::check_limit(chunk.sections.len() as u64, MAX_SECTIONS, "sections in one chunk")?;
    let mut bricks = Vec::new();
    for Section { y, block_states, palette, data, numbers } in chunk.sections {
        if numbers.is_some() {
            return Err(Fault::OldMinecraft);
        }
        let Some(States { palette, data }) =
            block_states.or(palette.map(|palette| States { palette, data }))
        else {
            continue;
        };
        let palette = palette
            .iter()
            .map(|state| match state {
                State::Bare(name) => blocks.id(name, &Properties::default()),
                State::Full { name, properties } => blocks.id(name, properties),
            })
            .collect::<Result<Vec<_>, _>>()?;
        if palette.iter().any(|&id| id != MaterialId::AIR) {
            let cells = unpack(&palette, data.as_deref().unwrap_or_default());
            let cells =
                cells.ok_or_else(|| damaged(format!("section {y} does not match its palette")))?;
            bricks.push((Cell::new(x * 16, i32::from(y) * 16, z * 16), cells));
        }
    }
    Ok(bricks)
}

/// Indices are in the order x + 16z + 256y. From 1.16 on, none straddles two words.
fn unpack(palette: &[MaterialId], words: &[i64]) -> Option<BrickCells> {
    let mut brick = BrickCells::filled(palette[0]);
    if palette.len() == 1 {
        return Some(brick);
    }
    let (bits, cells) = (((palette.len() - 1).ilog2() as usize + 1).max(4), brick.as_mut_slice());
    let (in_a_word, look_up) =
        (64 / bits, |index: u64| palette.get(index as usize & ((1 << bits) - 1)).copied());
    if words.len() == VOLUME.div_ceil(in_a_word) {
        for (group, word) in cells.chunks_mut(in_a_word).zip(words) {
            for (place, cell) in group.iter_mut().enumerate() {
                *cell = look_up(word.cast_unsigned() >> (place * bits))?;
            }
        }
    } else if words.len() == VOLUME * bits / 64 {
        let word =
            |index: usize| u128::from(words.get(index).map_or(0, |word| word.cast_unsigned()));
        for (cell, bit) in cells.iter_mut().zip((0..).step_by(bits)) {
            *cell = look_up(((word(bit / 64) | word(bit / 64 + 1) << 64) >> (bit % 64)) as u64)?;
        }
    } else {
        return None;
    }
    Some(brick)
}
