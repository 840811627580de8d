//! The outline of a file's chunks. `dot_vox` skips those it cannot read and forgets the ids of
//! nodes and layers, either of which would give a wrong model in silence.

use super::damaged;
use crate::Fault;
use dot_vox::DotVoxData;
use std::collections::HashMap;

#[derive(Default)]
pub(super) struct Framing {
    /// From a node's id to its place in the file.
    pub nodes: HashMap<u32, usize>,
    /// The same for layers.
    pub layers: HashMap<u32, usize>,
    models: usize,
}

struct Chunk<'a> {
    name: &'a [u8],
    content: &'a [u8],
    children: &'a [u8],
}

fn word(bytes: &[u8], index: usize) -> Option<u32> {
    bytes.as_chunks().0.get(index).copied().map(u32::from_le_bytes)
}

/// Takes one chunk off the front.
fn take_chunk<'a>(bytes: &mut &'a [u8]) -> Option<Chunk<'a>> {
    let header = bytes.split_off(..12)?;
    let content = bytes.split_off(..word(header, 1)? as usize)?;
    Some(Chunk {
        name: &header[..4],
        content,
        children: bytes.split_off(..word(header, 2)? as usize)?,
    })
}

impl Framing {
    pub fn read(bytes: &[u8]) -> Result<Self, Fault> {
        let cut_short = || damaged("it is cut short");
        let body = bytes
            .strip_prefix(b"VOX ")
            .ok_or_else(|| damaged("it does not start with \"VOX \""))?;
        let main = take_chunk(&mut body.get(4..).unwrap_or_default()).ok_or_else(cut_short)?;
        let (mut framing, mut rest) = (Self::default(), main.children);
        while !rest.is_empty() {
            let Chunk { name, content, children } = take_chunk(&mut rest).ok_or_else(cut_short)?;
            let broken = |how: &str| damaged(format!("a \"{}\" chunk {how}", name.escape_ascii()));
            let list = |ids: &mut HashMap<u32, usize>| match ids
                .insert(word(content, 0).ok_or_else(cut_short)?, ids.len())
            {
                Some(_) => Err(broken("repeats an id")),
                None => Ok(()),
            };
            match name {
                _ if !children.is_empty() || !name.is_ascii() => return Err(broken("is garbled")),
                b"RGBA" if content.is_empty() || !content.len().is_multiple_of(4) => {
                    return Err(broken("does not hold whole colours"));
                }
                b"SIZE" if content.len() < 12 => return Err(broken("is cut short")),
                b"XYZI" => framing.models += 1,
                b"nTRN" | b"nGRP" | b"nSHP" => list(&mut framing.nodes)?,
                b"LAYR" => list(&mut framing.layers)?,
                _ => {}
            }
        }
        Ok(framing)
    }

    /// Checks that every chunk that shapes the model was understood.
    pub fn check(&self, file: &DotVoxData) -> Result<(), Fault> {
        let counts = [
            ("model", self.models.max(1), file.models.len()),
            ("scene node", self.nodes.len(), file.scenes.len()),
            ("layer", self.layers.len(), file.layers.len()),
        ];
        match counts.iter().find(|(_, present, read)| present != read) {
            Some((what, ..)) => Err(damaged(format!("a {what} is missing or damaged"))),
            None => Ok(()),
        }
    }
}
