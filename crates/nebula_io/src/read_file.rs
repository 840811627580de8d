//! Reads a whole file, unless it is too large.

use crate::Fault;
use std::io::Read;
use std::path::Path;

/// Refuses a file of over `limit` bytes before it reads any.
pub(crate) fn read_file(path: &Path, limit: u64) -> Result<Vec<u8>, Fault> {
    let length = path.metadata()?.len();
    Fault::check_limit(length, limit, "bytes")?;
    let mut bytes = Vec::with_capacity(length as usize);
    std::fs::File::open(path)?.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}
