//! GeoTIFF's directory of keys.

use super::Tags;
use crate::Fault;
use tiff::tags::Tag;

/// The keys that matter here, by their numbers in the standard.
#[derive(Clone, Copy)]
pub(super) enum Key {
    ModelType = 1024,
    RasterType = 1025,
    GeographicSystem = 2048,
    AngularUnit = 2054,
    SemiMajorAxis = 2057,
    PrimeMeridian = 2061,
    ProjectedSystem = 3072,
    LinearUnit = 3076,
    LinearUnitSize = 3077,
    VerticalSystem = 4096,
    VerticalUnit = 4099,
}

pub(super) struct GeoKeys {
    /// After a header, four numbers for each key: its id, the tag that holds its value, a count, and
    /// the value or its index in that tag.
    directory: Vec<u64>,
    reals: Vec<f64>,
}

impl GeoKeys {
    pub fn read(tags: &mut Tags) -> Result<Self, Fault> {
        Ok(Self {
            directory: tags.integers(Tag::GeoKeyDirectoryTag)?,
            reals: tags.reals(Tag::GeoDoubleParamsTag)?,
        })
    }

    /// `None` also for 0, which stands for "undefined".
    pub fn code(&self, key: Key) -> Option<u64> {
        self.find(key, 0).filter(|&code| code != 0)
    }

    pub fn real(&self, key: Key) -> Option<f64> {
        let index = self.find(key, Tag::GeoDoubleParamsTag.to_u16().into())?;
        self.reals.get(usize::try_from(index).ok()?).copied()
    }

    fn find(&self, key: Key, holder: u64) -> Option<u64> {
        let mut entries = self.directory.as_chunks().0.iter().skip(1);
        entries
            .find_map(|&[id, tag, _, value]| (id == key as u64 && tag == holder).then_some(value))
    }
}
