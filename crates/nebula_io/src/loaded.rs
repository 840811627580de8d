//! What the readers give.

use crate::{Fault, Model};
use nebula_voxel::{HeightMap, Source};
use std::sync::Arc;

/// What a file holds.
#[derive(Clone, Debug)]
pub enum Import {
    /// Cells, with Y up.
    Model(Model),
    /// Heights, with their spacing and place. They are in metres if the file says how to get metres.
    Heights(HeightMap),
}

impl Import {
    /// Either kind, as what a terrain is made from.
    pub fn into_source(self) -> Arc<dyn Source> {
        match self {
            Self::Model(model) => Arc::new(model),
            Self::Heights(heights) => Arc::new(heights),
        }
    }
}

/// What was read of a file, and what was not.
#[derive(Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// All that could be read.
    pub import: Import,
    /// The damaged chunks and regions of a Minecraft world, which are left as air.
    pub skipped: Vec<Fault>,
}

impl Loaded {
    /// For callers who have no other way to hear of what was skipped.
    pub(crate) fn log_skipped(self) -> Import {
        for fault in &self.skipped {
            log::warn!("skipped the blocks {fault}");
        }
        self.import
    }
}
