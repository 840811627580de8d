//! The file as redb's pages, after a preamble and each with a checksum. redb trusts what it reads and
//! panics on damage, so no damaged page may reach it.

use super::guarded_file::GuardedFile;
use super::store::damaged;
use super::{WorldFile, header::check_version};
use crate::Fault;
use redb::{BackendError, StorageBackend};
use std::io::{Error, ErrorKind};

const MAGIC: [u8; 8] = *b"NEBULA\r\n";

/// The magic, the format's version, and a checksum of that. Every version starts so.
const PREAMBLE: u64 = 16;

/// redb reads and writes whole pages, except in the first, which has its own checksums.
const PAGE: usize = 4096;
const STRIDE: usize = PAGE + 4;

#[derive(Debug)]
pub(super) struct Pages(pub GuardedFile);

/// Of the bytes that belong at one place.
pub(super) fn checksum(place: u64, bytes: &[u8]) -> [u8; 4] {
    let mut sum = crc32fast::Hasher::new();
    [&place.to_le_bytes(), bytes].into_iter().for_each(|bytes| sum.update(bytes));
    sum.finalize().to_le_bytes()
}

fn preamble() -> Vec<u8> {
    let version = WorldFile::VERSION.to_le_bytes();
    [&MAGIC[..], &version, &checksum(0, &version)].concat()
}

fn in_file(offset: u64) -> u64 {
    offset.saturating_add(PREAMBLE + offset / PAGE as u64 * 4)
}

fn invalid(cause: String) -> BackendError {
    Error::new(ErrorKind::InvalidData, cause).into()
}

/// The number of the first of some whole pages.
fn first_page(offset: u64, length: usize) -> Result<u64, BackendError> {
    let is_whole = offset.is_multiple_of(PAGE as u64) && length.is_multiple_of(PAGE);
    is_whole
        .then_some(offset / PAGE as u64)
        .ok_or_else(|| invalid(format!("no page starts at {offset}")))
}

impl Pages {
    /// Makes it a file of this format with no pages.
    pub fn clear(&self) -> Result<(), Fault> {
        self.0.set_len(0)?;
        Ok(self.0.write(0, &preamble())?)
    }

    /// Says that the file is of this format, if it does not say so yet.
    pub fn stamp_version(&self) -> Result<(), Fault> {
        let mut found = [0; PREAMBLE as usize];
        self.0.read(0, &mut found)?;
        if found[..] != preamble() {
            self.0.write(0, &preamble())?;
            self.0.sync_data()?;
        }
        Ok(())
    }

    /// Checks that it is a saved world of a format that can be read.
    pub fn check(&self) -> Result<(), Fault> {
        let (length, mut magic, mut words) = (self.0.len()?, [0; 8], [[0; 4]; 2]);
        if self.0.read(0, &mut magic).is_err() || magic != MAGIC {
            return Err(Fault::NotAWorld);
        }
        self.0.read(8, words.as_flattened_mut())?;
        if words[1] != checksum(0, &words[0]) {
            return Err(damaged("its version fails its checksum"));
        }
        check_version("format", u32::from_le_bytes(words[0]), WorldFile::VERSION)?;
        let is_whole = length > PREAMBLE && (length - PREAMBLE).is_multiple_of(STRIDE as u64);
        if is_whole { Ok(()) } else { Err(damaged("it is cut short")) }
    }
}

impl StorageBackend for Pages {
    fn len(&self) -> Result<u64, BackendError> {
        Ok(self.0.len()?.saturating_sub(PREAMBLE) / STRIDE as u64 * PAGE as u64)
    }

    fn read(&self, offset: u64, out: &mut [u8]) -> Result<(), BackendError> {
        if offset + out.len() as u64 <= PAGE as u64 {
            return self.0.read(in_file(offset), out);
        }
        let (first, mut bytes) =
            (first_page(offset, out.len())?, vec![0; out.len() / PAGE * STRIDE]);
        self.0.read(in_file(offset), &mut bytes)?;
        for ((page, stored), number) in out.chunks_mut(PAGE).zip(bytes.chunks(STRIDE)).zip(first..)
        {
            page.copy_from_slice(&stored[..PAGE]);
            if stored[PAGE..] != checksum(number, page) {
                return Err(invalid(format!("page {number} fails its checksum")));
            }
        }
        Ok(())
    }

    fn set_len(&self, len: u64) -> Result<(), BackendError> {
        self.0.set_len(in_file(len.next_multiple_of(PAGE as u64)))
    }

    fn sync_data(&self) -> Result<(), BackendError> {
        self.0.sync_data()
    }

    fn write(&self, offset: u64, data: &[u8]) -> Result<(), BackendError> {
        if offset + data.len() as u64 <= PAGE as u64 {
            return self.0.write(in_file(offset), data);
        }
        let mut bytes = Vec::with_capacity(data.len() / PAGE * STRIDE);
        for (page, number) in data.chunks(PAGE).zip(first_page(offset, data.len())?..) {
            [page, &checksum(number, page)]
                .into_iter()
                .for_each(|part| bytes.extend_from_slice(part));
        }
        self.0.write(in_file(offset), &bytes)
    }
}
