//! The file as redb sees it. redb writes to a file to mend it after a crash; this
//! keeps such writes in memory, so that reading a world never changes it.

use super::pages::Pages;
use parking_lot::Mutex;
use redb::{BackendError, StorageBackend};
use std::io::{Error, ErrorKind};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub(super) struct Disk {
    file: Arc<Pages>,
    /// `None` if writes go to the file.
    scratch: Option<Arc<Mutex<Scratch>>>,
}

#[derive(Debug)]
struct Scratch {
    len: u64,
    /// How much of the file still shows.
    file_len: u64,
    /// Each with its offset, oldest first. They are few.
    writes: Vec<(u64, Vec<u8>)>,
}

impl Disk {
    pub fn new(file: Arc<Pages>, is_writable: bool) -> Result<Self, BackendError> {
        let len = file.len()?;
        let scratch = (!is_writable)
            .then(|| Arc::new(Mutex::new(Scratch { len, file_len: len, writes: Vec::new() })));
        Ok(Self { file, scratch })
    }
}

impl StorageBackend for Disk {
    fn len(&self) -> Result<u64, BackendError> {
        self.scratch.as_ref().map_or_else(|| self.file.len(), |scratch| Ok(scratch.lock().len))
    }

    fn read(&self, offset: u64, out: &mut [u8]) -> Result<(), BackendError> {
        let Some(scratch) = self.scratch.as_deref().map(Mutex::lock) else {
            return self.file.read(offset, out);
        };
        let end = offset.saturating_add(out.len() as u64);
        if end > scratch.len {
            return Err(Error::from(ErrorKind::UnexpectedEof).into());
        }
        let (shown, past) =
            out.split_at_mut(scratch.file_len.min(end).saturating_sub(offset) as usize);
        let is_rewritten = scratch
            .writes
            .iter()
            .any(|(start, bytes)| *start <= offset && end <= start + bytes.len() as u64);
        if !is_rewritten {
            self.file.read(offset, shown)?;
        }
        past.fill(0);
        for (start, bytes) in &scratch.writes {
            let (from, to) = (offset.max(*start), end.min(start + bytes.len() as u64));
            if from < to {
                out[(from - offset) as usize..(to - offset) as usize]
                    .copy_from_slice(&bytes[(from - start) as usize..(to - start) as usize]);
            }
        }
        Ok(())
    }

    fn set_len(&self, len: u64) -> Result<(), BackendError> {
        let Some(mut scratch) = self.scratch.as_deref().map(Mutex::lock) else {
            return self.file.set_len(len);
        };
        scratch.len = len;
        scratch.file_len = scratch.file_len.min(len);
        scratch
            .writes
            .iter_mut()
            .for_each(|(start, bytes)| bytes.truncate(len.saturating_sub(*start) as usize));
        Ok(())
    }

    fn sync_data(&self) -> Result<(), BackendError> {
        if self.scratch.is_some() { Ok(()) } else { self.file.sync_data() }
    }

    fn write(&self, offset: u64, data: &[u8]) -> Result<(), BackendError> {
        let Some(scratch) = &self.scratch else { return self.file.write(offset, data) };
        scratch.lock().writes.push((offset, data.to_vec()));
        Ok(())
    }
}
