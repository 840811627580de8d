//! Progress through a file that a decoder reads at its own pace.

use std::io::{BufReader, Cursor, Read, Result, Seek, SeekFrom};

pub(crate) struct Watched<'a> {
    bytes: Cursor<&'a [u8]>,
    taken: usize,
    progress: &'a mut dyn FnMut(f64),
}

impl<'a> Watched<'a> {
    pub fn reader(bytes: &'a [u8], progress: &'a mut dyn FnMut(f64)) -> BufReader<Self> {
        BufReader::new(Self { bytes: Cursor::new(bytes), taken: 0, progress })
    }
}

impl Read for Watched<'_> {
    fn read(&mut self, out: &mut [u8]) -> Result<usize> {
        let count = self.bytes.read(out)?;
        self.taken = self.taken.saturating_add(count);
        (self.progress)((self.taken as f64 / self.bytes.get_ref().len() as f64).min(1.0));
        Ok(count)
    }
}

impl Seek for Watched<'_> {
    fn seek(&mut self, place: SeekFrom) -> Result<u64> {
        self.bytes.seek(place)
    }
}
