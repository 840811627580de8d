//! The samples that hold no data: those of a special value, and those under a mask.

use super::image::Image;
use super::{Tags, damaged};
use crate::Fault;
use crate::heights::MAX_SAMPLES;
use std::io::Cursor;
use std::path::Path;
use tiff::decoder::Decoder;
use tiff::tags::Tag;

/// The value of NewSubfileType for a mask at full resolution.
const MASK: u64 = 4;

/// Overviews and their masks come to fewer. It also ends a chain of images that loops.
const MAX_IMAGES: usize = 64;

/// Files often give only six digits of a value at the end of f32's range.
const ROUNDED_FROM: f32 = 1e30;
const ROUNDING: f32 = 1e-5;

/// GDAL's no-data value. It is compared in f32, where the end of f64's range is infinite.
pub(super) struct NoData {
    value: f32,
    tolerance: f32,
}

impl NoData {
    pub fn read(tags: &mut Tags) -> Result<Self, Fault> {
        let text = tags.text(Tag::GdalNodata)?.unwrap_or("nan".into());
        let value = text.trim().parse::<f64>();
        let value = value.map_err(|_| damaged(format!("{text:?} is not a no-data value")))? as f32;
        let is_rounded = value.abs() > ROUNDED_FROM && value.is_finite();
        Ok(Self { value, tolerance: if is_rounded { value.abs() * ROUNDING } else { 0.0 } })
    }

    pub fn matches(&self, sample: f64) -> bool {
        let sample = sample as f32;
        sample == self.value || (sample - self.value).abs() <= self.tolerance
    }
}

/// Makes voids of what is masked out, by a further image in the file or else by a `.msk` file beside it.
pub(super) fn apply_mask(
    file: &mut Decoder<Cursor<&[u8]>>,
    path: Option<&Path>,
    size: [usize; 2],
    samples: &mut [f32],
) -> Result<(), Fault> {
    if let Some(mask) = internal_mask(file)? {
        return apply(&mask, size, samples).map_err(|fault| fault.within("its mask"));
    }
    match path.map(|path| path.with_added_extension("msk")) {
        Some(path) if path.exists() => {
            apply_file(&path, size, samples).map_err(|fault| fault.within(path.display()))
        }
        _ => Ok(()),
    }
}

fn internal_mask<'a>(file: &mut Decoder<Cursor<&'a [u8]>>) -> Result<Option<Image<'a>>, Fault> {
    let bytes = *file.inner().get_ref();
    let mut next = file.image_ifd().directory().next();
    for _ in 0..MAX_IMAGES {
        let Some(pointer) = next else { break };
        let directory = file.read_directory(pointer).map_err(damaged)?;
        let tags = &mut Tags(file.read_directory_tags(&directory));
        if tags.integer(Tag::NewSubfileType)? == Some(MASK) {
            return Image::new(bytes, tags).map(Some);
        }
        next = directory.next();
    }
    Ok(None)
}

fn apply_file(path: &Path, size: [usize; 2], samples: &mut [f32]) -> Result<(), Fault> {
    let bytes = crate::read_file::read_file(path, 2 * MAX_SAMPLES)?;
    let mut file = Decoder::new(Cursor::new(&bytes[..])).map_err(damaged)?;
    apply(&Image::new(&bytes, &mut Tags(file.image_ifd()))?, size, samples)
}

fn apply(mask: &Image, size: [usize; 2], samples: &mut [f32]) -> Result<(), Fault> {
    if mask.size != size {
        return Err(damaged("the mask is not the size of the heights"));
    }
    for (sample, mask) in samples.iter_mut().zip(mask.read(&mut |_| {}, |value| value as f32)?) {
        if mask == 0.0 {
            *sample = f32::NAN;
        }
    }
    Ok(())
}
