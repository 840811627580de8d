//! Walks the scene graph to the visible instances of models.

use super::damaged;
use super::framing::Framing;
use crate::Fault;
use dot_vox::{Dict, DotVoxData, Model, SceneNode, Voxel};
use nebula_voxel::glam::DMat3;
use nebula_voxel::{Cell, DVec3, GridPoint};

/// Nodes may be shared, so a small graph can unfold without end.
const MAX_VISITS: u64 = 1 << 22;

/// How far from the origin, in cells, a model may be: well inside a flat grid.
const MAX_DISTANCE: u64 = 1 << 23;

/// In the file's axes, with Z up. All its numbers are whole, so f64 is exact.
#[derive(Clone, Copy, Default)]
struct Transform {
    rotation: DMat3,
    translation: DVec3,
}

pub(super) struct Instance<'a> {
    pub model: &'a Model,
    transform: Transform,
}

impl Instance<'_> {
    /// The most bricks that its voxels can reach into.
    pub fn most_bricks(&self) -> u64 {
        let Model { size, voxels } = self.model;
        let across = [size.x, size.y, size.z].map(|side| u64::from(side.min(256).div_ceil(16)) + 1);
        across.iter().product::<u64>().min(voxels.len() as u64)
    }

    /// Where a voxel lands, turned so that Y is up. A model's origin is its middle, rounded down.
    pub fn cell(&self, voxel: &Voxel) -> Cell {
        let size = self.model.size;
        let pivot = DVec3::from([size.x, size.y, size.z].map(|side| f64::from(side / 2)));
        let middle = DVec3::from([voxel.x, voxel.y, voxel.z].map(f64::from)) + 0.5 - pivot;
        let point = self.transform.rotation * middle + self.transform.translation;
        GridPoint(DVec3::new(point.x, point.z, -point.y)).cell()
    }
}

/// In file order, at the first frame of any animation.
pub(super) fn instances<'a>(
    file: &'a DotVoxData,
    framing: &Framing,
) -> Result<Vec<Instance<'a>>, Fault> {
    let instance = |id: u32, transform: Transform| {
        let model = file
            .models
            .get(id as usize)
            .ok_or_else(|| damaged(format!("there is no model {id}")))?;
        let side = model.size.x.max(model.size.y).max(model.size.z);
        let distance = transform.translation.abs().max_element() + f64::from(side);
        Fault::check_limit(distance as u64, MAX_DISTANCE, "cells between a model and the origin")?;
        Ok::<_, Fault>(Instance { model, transform })
    };
    if file.scenes.is_empty() {
        // Without a graph, further models are the frames of an animation.
        return Ok(vec![instance(0, Transform::default())?]);
    }
    let is_hidden = |attributes: &Dict| attributes.get("_hidden").is_some_and(|flag| flag == "1");
    let (mut instances, mut visits) = (Vec::new(), 0);
    let mut pending = vec![(0, Transform::default(), 0)];
    while let Some((id, transform, depth)) = pending.pop() {
        visits += 1;
        Fault::check_limit(
            visits + pending.len() as u64,
            MAX_VISITS,
            "nodes in its unfolded scene graph",
        )?;
        if depth > file.scenes.len() {
            return Err(damaged("its scene graph has a loop"));
        }
        let node = framing
            .nodes
            .get(&id)
            .ok_or_else(|| damaged(format!("there is no scene node {id}")))?;
        match &file.scenes[*node] {
            SceneNode::Transform { attributes, frames, child, layer_id } => {
                let layer = framing.layers.get(layer_id).map(|&index| &file.layers[index]);
                if !is_hidden(attributes) && !layer.is_some_and(|layer| layer.hidden()) {
                    let inner = frames
                        .first()
                        .map_or(Ok(transform), |frame| transform.then(&frame.attributes))?;
                    pending.push((*child, inner, depth + 1));
                }
            }
            SceneNode::Group { attributes, children } if !is_hidden(attributes) => {
                pending.extend(children.iter().rev().map(|&child| (child, transform, depth + 1)));
            }
            SceneNode::Shape { attributes, models } if !is_hidden(attributes) => {
                instances.extend(
                    models.first().map(|first| instance(first.model_id, transform)).transpose()?,
                );
            }
            _ => {}
        }
    }
    Ok(instances)
}

impl Transform {
    /// This transform, around that of a frame.
    fn then(self, frame: &Dict) -> Result<Self, Fault> {
        let invalid = |what: &str, text: &str| damaged(format!("{text:?} is not a {what}"));
        let mut inner = Self::default();
        if let Some(text) = frame.get("_r") {
            inner.rotation = rotation(text).ok_or_else(|| invalid("rotation", text))?;
        }
        if let Some(text) = frame.get("_t") {
            inner.translation = translation(text).ok_or_else(|| invalid("translation", text))?;
        }
        let translation = self.rotation * inner.translation + self.translation;
        Ok(Self { rotation: self.rotation * inner.rotation, translation })
    }
}

/// Bits 0 to 3 give the columns of the 1s in the first two rows, and bits 4 to 6 the rows' signs.
fn rotation(text: &str) -> Option<DMat3> {
    let bits: u8 = text.trim().parse().ok()?;
    let (first, second) = (usize::from(bits & 3), usize::from(bits >> 2 & 3));
    (first < 3 && second < 3 && first != second).then(|| {
        let sign = |row: usize| if bits >> (4 + row) & 1 == 1 { -1.0 } else { 1.0 };
        let row = |row| DVec3::AXES[[first, second, 3 - first - second][row]] * sign(row);
        DMat3::from_cols(row(0), row(1), row(2)).transpose()
    })
}

fn translation(text: &str) -> Option<DVec3> {
    let numbers: Option<Vec<i32>> = text.split_whitespace().map(|word| word.parse().ok()).collect();
    Some(<[i32; 3]>::try_from(numbers?).ok()?.map(f64::from).into())
}
