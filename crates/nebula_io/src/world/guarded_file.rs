//! A file that is left alone once another program has written over it.
//!
//! Locks are advisory, so `cp` can put another world into a file that is open. Reading on would mix
//! the two worlds, and even closing the database would ruin the new one.

use parking_lot::RwLock;
use redb::backends::FileBackend;
use redb::{BackendError, StorageBackend};
use std::fs::File;

/// Covers redb's header, whose checksums depend on all that the file holds.
const HEAD_BYTES: usize = 512;

/// `None` while the file is shorter.
type Head = Option<[u8; HEAD_BYTES]>;

#[derive(Debug)]
pub(super) struct GuardedFile {
    file: FileBackend,
    /// As this program last left it.
    head: RwLock<Head>,
}

fn read_head(file: &FileBackend) -> Head {
    let mut head = [0; HEAD_BYTES];
    file.read(0, &mut head).ok()?;
    Some(head)
}

impl GuardedFile {
    pub fn new(file: File) -> Self {
        let file = FileBackend::new(file);
        Self { head: RwLock::new(read_head(&file)), file }
    }

    pub fn is_unchanged(&self) -> bool {
        self.check(&self.head.read()).is_ok()
    }

    fn check(&self, expected: &Head) -> Result<(), BackendError> {
        if read_head(&self.file) == *expected {
            Ok(())
        } else {
            Err(std::io::Error::other("another program wrote over it while it was open").into())
        }
    }

    fn change_head(
        &self,
        change: impl FnOnce() -> Result<(), BackendError>,
    ) -> Result<(), BackendError> {
        let mut head = self.head.write();
        self.check(&head)?;
        let outcome = change();
        *head = read_head(&self.file);
        outcome
    }
}

impl StorageBackend for GuardedFile {
    fn len(&self) -> Result<u64, BackendError> {
        self.file.len()
    }

    fn read(&self, offset: u64, out: &mut [u8]) -> Result<(), BackendError> {
        self.check(&self.head.read())?;
        self.file.read(offset, out)
    }

    fn set_len(&self, len: u64) -> Result<(), BackendError> {
        self.change_head(|| self.file.set_len(len))
    }

    fn sync_data(&self) -> Result<(), BackendError> {
        self.file.sync_data()
    }

    fn write(&self, offset: u64, data: &[u8]) -> Result<(), BackendError> {
        if offset < HEAD_BYTES as u64 {
            return self.change_head(|| self.file.write(offset, data));
        }
        self.check(&self.head.read())?;
        self.file.write(offset, data)
    }
}
