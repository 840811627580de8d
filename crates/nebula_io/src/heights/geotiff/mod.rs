//! Heights as TIFF, with what GeoTIFF and GDAL add: a place, units, a scale, and voids.

mod header;
mod image;
mod keys;
mod placement;
mod units;
mod voids;

use crate::Fault;
use image::Image;
use keys::GeoKeys;
use nebula_voxel::HeightMap;
use placement::Placement;
use std::io::Cursor;
use std::path::Path;
use tiff::TiffError;
use tiff::decoder::ifd::Value;
use tiff::decoder::{Decoder, IfdDecoder};
use tiff::tags::Tag;
use units::HeightScale;

fn damaged(cause: impl ToString) -> Fault {
    Fault::damaged("TIFF", cause)
}

/// `path` finds a mask that lies beside the file.
pub(crate) fn read(
    bytes: &[u8],
    path: Option<&Path>,
    progress: &mut dyn FnMut(f64),
) -> Result<HeightMap, Fault> {
    let mut file = Decoder::new(Cursor::new(bytes)).map_err(damaged)?;
    let tags = &mut Tags(file.image_ifd());
    let image = Image::new(bytes, tags)?;
    image.check_holds_heights()?;
    let keys = GeoKeys::read(tags)?;
    let scale = HeightScale::read(tags, &keys)?;
    let no_data = voids::NoData::read(tags)?;
    let placement = Placement::read(tags, &keys, image.size)?;

    let mut samples = image.read(progress, |value| match no_data.matches(value) {
        true => f32::NAN,
        false => scale.to_metres(value) as f32,
    })?;
    voids::apply_mask(&mut file, path, image.size, &mut samples)?;
    placement.map(samples)
}

/// The tags of one image.
struct Tags<'a>(IfdDecoder<'a>);

impl Tags<'_> {
    /// Empty if the tag is absent.
    fn integers(&mut self, tag: Tag) -> Result<Vec<u64>, Fault> {
        Ok(self.0.find_tag_unsigned_vec(tag).map_err(damaged)?.unwrap_or_default())
    }

    fn integer(&mut self, tag: Tag) -> Result<Option<u64>, Fault> {
        Ok(self.integers(tag)?.first().copied())
    }

    /// Empty if the tag is absent.
    fn reals(&mut self, tag: Tag) -> Result<Vec<f64>, Fault> {
        Ok(self.get(tag, Value::into_f64_vec)?.unwrap_or_default())
    }

    fn text(&mut self, tag: Tag) -> Result<Option<String>, Fault> {
        self.get(tag, Value::into_string)
    }

    fn get<T>(
        &mut self,
        tag: Tag,
        convert: fn(Value) -> Result<T, TiffError>,
    ) -> Result<Option<T>, Fault> {
        let value = self.0.find_tag(tag).map_err(damaged)?;
        value.map(convert).transpose().map_err(damaged)
    }
}
