//! The shapes of blocks, from their names and states.

use nebula_voxel::{DVec3, Face, MaterialShape, ShapePart};
use serde::Deserialize;

/// The properties of a block's state that shape it. One that is left out has the game's default.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(default)]
pub(super) struct Properties {
    #[serde(rename = "type")]
    kind: String,
    facing: String,
    half: String,
    shape: String,
    hinge: String,
    open: String,
    up: String,
    north: String,
    east: String,
    south: String,
    west: String,
}

/// The kinds of block that have shapes.
#[derive(Clone, Copy)]
pub(super) enum Family {
    Slab,
    Stairs,
    Fence,
    Gate,
    Pane,
    Wall,
    Door,
    Trapdoor,
}

/// A box in sixteenths of a block that faces east, which is +X.
type Cuboid = [[u8; 3]; 2];

const LOWER_HALF: Cuboid = [[0, 0, 0], [16, 8, 16]];

impl Family {
    /// `None` for a cube.
    pub fn of(name: &str) -> Option<Self> {
        Some(match name.rsplit('_').next()? {
            "slab" => Self::Slab,
            "stairs" => Self::Stairs,
            "fence" => Self::Fence,
            "gate" => Self::Gate,
            "pane" | "bars" => Self::Pane,
            "wall" => Self::Wall,
            "door" => Self::Door,
            "trapdoor" => Self::Trapdoor,
            _ => return None,
        })
    }

    pub fn shape(self, state: &Properties) -> MaterialShape {
        let facing = side_named(&state.facing);
        let is_top = state.half == "top" || state.kind == "top";
        let is_open = state.open == "true";
        let place = |cuboids: &[Cuboid]| parts(cuboids, facing, is_top);
        let parts = match self {
            Self::Slab if state.kind == "double" => return MaterialShape::CUBE,
            Self::Slab => place(&[LOWER_HALF]),
            Self::Stairs => place(&stairs(&state.shape)),
            Self::Gate if is_open => place(&[[[7, 5, 0], [9, 16, 2]], [[7, 5, 14], [9, 16, 16]]]),
            Self::Gate => place(&[[[7, 5, 0], [9, 16, 16]]]),
            Self::Trapdoor | Self::Door if is_open == matches!(self, Self::Trapdoor) => {
                place(&[[[0, 0, 0], [3, 16, 16]]])
            }
            Self::Trapdoor => place(&[[[0, 0, 0], [16, 3, 16]]]),
            Self::Door if state.hinge == "right" => place(&[[[0, 0, 13], [16, 16, 16]]]),
            Self::Door => place(&[[[0, 0, 0], [16, 16, 3]]]),
            Self::Fence => post_and_arms(state, Some(2), |_| {
                vec![[[8, 6, 7], [16, 9, 9]], [[8, 12, 7], [16, 15, 9]]]
            }),
            Self::Pane => post_and_arms(state, Some(1), |_| vec![[[8, 0, 7], [16, 16, 9]]]),
            Self::Wall => post_and_arms(state, (state.up != "false").then_some(4), |link| {
                vec![[[8, 0, 5], [16, if link == "tall" { 16 } else { 14 }, 11]]]
            }),
        };
        // A wall may be saved with neither a post nor an arm.
        MaterialShape::from_parts(parts).unwrap_or_default()
    }
}

/// Left and right are as seen by one who climbs them.
fn stairs(corner: &str) -> Vec<Cuboid> {
    const BACK: Cuboid = [[8, 0, 0], [16, 16, 16]];
    match corner {
        "inner_left" => vec![LOWER_HALF, BACK, [[0, 0, 0], [16, 16, 8]]],
        "inner_right" => vec![LOWER_HALF, BACK, [[0, 0, 8], [16, 16, 16]]],
        "outer_left" => vec![LOWER_HALF, [[8, 0, 0], [16, 16, 8]]],
        "outer_right" => vec![LOWER_HALF, [[8, 0, 8], [16, 16, 16]]],
        _ => vec![LOWER_HALF, BACK],
    }
}

/// `post` is half its width. `arm` gives the eastern one for a side's property.
fn post_and_arms(
    state: &Properties,
    post: Option<u8>,
    arm: impl Fn(&str) -> Vec<Cuboid>,
) -> Vec<ShapePart> {
    let post = post.map(|half| [[8 - half, 0, 8 - half], [8 + half, 16, 8 + half]]);
    let mut all = parts(post.as_slice(), Face::PosX, false);
    let Properties { north, east, south, west, .. } = state;
    for (link, side) in [(north, "north"), (east, "east"), (south, "south"), (west, "west")] {
        if matches!(link.as_str(), "true" | "low" | "tall") {
            all.extend(parts(&arm(link), side_named(side), false));
        }
    }
    all
}

fn side_named(name: &str) -> Face {
    match name {
        "east" => Face::PosX,
        "south" => Face::PosZ,
        "west" => Face::NegX,
        _ => Face::NegZ,
    }
}

fn parts(cuboids: &[Cuboid], facing: Face, is_upside_down: bool) -> Vec<ShapePart> {
    let forward = facing.step().as_dvec3();
    let right = forward.cross(DVec3::Y);
    let up = if is_upside_down { DVec3::NEG_Y } else { DVec3::Y };
    let place = |corner: [u8; 3]| {
        let [x, y, z] = corner.map(|sixteenths| f64::from(sixteenths) / 16.0 - 0.5);
        forward * x + up * y + right * z + 0.5
    };
    let part = |&[min, max]: &Cuboid| ShapePart::cuboid(place(min), place(max));
    cuboids.iter().map(|cuboid| part(cuboid).expect("it lies in the cell")).collect()
}
