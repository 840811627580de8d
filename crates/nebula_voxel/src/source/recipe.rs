//! What a saved world keeps of a source.

use super::{HeightMap, Level, Seeded, Source};
use crate::Cube;
use std::sync::Arc;

/// How to make a [`Source`] again.
#[derive(Clone, Debug)]
pub enum Recipe {
    /// `()`.
    Empty,
    /// A [`Level`].
    Level,
    /// Seeded terrain.
    Seeded(Seeded),
    /// A height map.
    Heights(HeightMap),
    /// A cube, or a model made of one.
    Cube(Cube),
    /// Another source [under a sea](Source::with_sea).
    Sea {
        /// That source.
        land: Box<Recipe>,
        /// In metres.
        level: f64,
    },
    /// A source of your own, which you supply again when you open the world.
    Own {
        /// Tells it from your other sources. Include whatever shapes it, such as a seed.
        name: String,
        /// Raise it whenever the same name comes to give other cells.
        version: u32,
    },
}

impl Recipe {
    /// The source, with `own` in the place of a [`Recipe::Own`]. `None` if that is needed and missing.
    pub fn into_source(self, own: Option<Arc<dyn Source>>) -> Option<Arc<dyn Source>> {
        Some(match self {
            Self::Empty => Arc::new(()),
            Self::Level => Arc::new(Level),
            Self::Seeded(seeded) => Arc::new(seeded),
            Self::Heights(map) => Arc::new(map),
            Self::Cube(cube) => Arc::new(cube),
            Self::Sea { land, level } => Arc::new(land.into_source(own)?.with_sea(level)),
            Self::Own { .. } => own?,
        })
    }

    /// What lies under any seas.
    pub fn land(&self) -> &Self {
        if let Self::Sea { land, .. } = self { land.land() } else { self }
    }
}

impl std::fmt::Display for Recipe {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Empty => write!(f, "empty space"),
            Self::Level => write!(f, "level ground"),
            Self::Seeded(seeded) => {
                write!(f, "seeded terrain, seed {}", seeded.seed().cast_signed())
            }
            Self::Heights(map) => write!(f, "a height map of {} × {}", map.width(), map.height()),
            Self::Cube(cube) => write!(f, "a model of {} voxels", cube.count()),
            Self::Sea { land, level } => write!(f, "{land}, under a sea at {level} m"),
            Self::Own { name, version } => write!(f, "the source {name:?}, version {version}"),
        }
    }
}
