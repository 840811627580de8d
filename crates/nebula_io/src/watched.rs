//! Progress through a file that a decoder reads at its own pace.

use std::io::{BufReader, ErrorKind, Read, Result, Seek, SeekFrom};

/// Reads as the bytes of `head` and then those of `body`.
pub(crate) struct Watched<'a> {
    head: &'a [u8],
    body: &'a [u8],
    position: u64,
    taken: usize,
    progress: &'a mut dyn FnMut(f64),
}

impl<'a> Watched<'a> {
    pub fn reader(
        head: &'a [u8],
        body: &'a [u8],
        progress: &'a mut dyn FnMut(f64),
    ) -> BufReader<Self> {
        BufReader::new(Self { head, body, position: 0, taken: 0, progress })
    }

    fn len(&self) -> usize {
        self.head.len() + self.body.len()
    }
}

impl Read for Watched<'_> {
    fn read(&mut self, out: &mut [u8]) -> Result<usize> {
        let start = self.position.min(self.len() as u64) as usize;
        let mut rest = match start.checked_sub(self.head.len()) {
            Some(start) => &self.body[start..],
            None => &self.head[start..],
        };
        let count = rest.read(out)?;
        self.position += count as u64;
        self.taken = self.taken.saturating_add(count);
        let share = (self.taken as f64 / self.len() as f64).min(1.0);
        (self.progress)(share);
        Ok(count)
    }
}

impl Seek for Watched<'_> {
    fn seek(&mut self, place: SeekFrom) -> Result<u64> {
        let position = match place {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
            SeekFrom::End(offset) => (self.len() as u64).checked_add_signed(offset),
        };
        self.position = position.ok_or(ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
