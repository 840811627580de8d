//! The table of a region file, and the compression of its chunks.

use super::damaged;
use crate::Fault;
use flate2::read::{GzDecoder, ZlibDecoder};
use std::collections::HashMap;
use std::io::Read;
use std::path::Path;

const SECTOR: usize = 4096;

/// Chunks along each side of a region.
const SIDE: usize = 32;

/// Unpacked. Ordinary chunks are under 200 kB.
const MAX_CHUNK_BYTES: u64 = 1 << 26;

/// Added to a chunk's kind of compression if its bytes are in a file of their own.
const EXTERNAL: u8 = 128;

/// The chunks of a sound region add up to less than the file, and one garbled entry claims at most the
/// file again. More would have the same bytes unpacked over and over.
const MAX_OVERLAP: u64 = 2;

/// One chunk, still packed.
pub(super) struct Entry<'a> {
    /// Along X and Z in the region.
    pub place: [usize; 2],
    /// Its kind of compression and its bytes, or what is wrong with its entry in the table.
    content: Result<(u8, &'a [u8]), String>,
}

/// The X and Z of the region in a name such as `r.0.-1.mca`.
pub(super) fn place_in_name(path: &Path) -> Option<[i32; 2]> {
    let name = path.file_name()?.to_str()?.to_ascii_lowercase();
    let (x, z) = name.strip_prefix("r.")?.strip_suffix(".mca")?.split_once('.')?;
    Some([x.parse().ok()?, z.parse().ok()?])
}

pub(super) fn entries(region: &[u8]) -> Result<Vec<Entry<'_>>, Fault> {
    // The game leaves empty files for regions that it looked at and never filled.
    if region.is_empty() {
        return Ok(Vec::new());
    }
    let table = region.get(..2 * SECTOR).ok_or_else(|| damaged("it is cut short"))?;
    let words = table[..SECTOR].as_chunks().0.iter().map(|&word| u32::from_be_bytes(word) as usize);
    let mut entries = Vec::new();
    let mut owners = HashMap::new();
    let mut claimed_bytes = 0;
    for (index, word) in words.enumerate().filter(|&(_, word)| word != 0) {
        let place = [index % SIDE, index / SIDE];
        let sector = word >> 8;
        let stored = stored_at(region, sector);
        claimed_bytes += stored.map_or(0, |(_, bytes)| bytes.len() as u64);
        let content = match (stored, *owners.entry(sector).or_insert(place)) {
            (None, _) => Err("it is cut short, or its entry in the table is garbled".into()),
            (Some(stored), owner) if owner == place => Ok(stored),
            (Some(_), [x, z]) => {
                Err(format!("it overlaps chunk {x}, {z}, so one of the two is lost"))
            }
        };
        entries.push(Entry { place, content });
    }
    if claimed_bytes > MAX_OVERLAP * region.len() as u64 {
        return Err(damaged("its chunks overlap"));
    }
    Ok(entries)
}

/// The kind of compression and the bytes of the chunk that starts in a sector.
fn stored_at(region: &[u8], sector: usize) -> Option<(u8, &[u8])> {
    let start = sector.checked_mul(SECTOR).filter(|&start| start >= 2 * SECTOR)?;
    let (length, rest) = region.get(start..)?.split_first_chunk()?;
    let (&compression, bytes) = rest.get(..u32::from_be_bytes(*length) as usize)?.split_first()?;
    Some((compression, bytes))
}

impl Entry<'_> {
    pub fn unpack(&self, region: Option<&Path>) -> Result<Vec<u8>, Fault> {
        let (compression, stored) = self.content.clone().map_err(damaged)?;
        let external = (compression >= EXTERNAL).then(|| self.read_external(region)).transpose()?;
        let packed = external.as_deref().unwrap_or(stored);
        let reader: Box<dyn Read> = match compression % EXTERNAL {
            1 => Box::new(GzDecoder::new(packed)),
            2 => Box::new(ZlibDecoder::new(packed)),
            3 => Box::new(packed),
            4 => {
                return unpack_lz4(packed)
                    .ok_or_else(|| damaged("its LZ4 blocks are garbled or too large"));
            }
            other => return Err(damaged(format!("compression {other} is unknown"))),
        };
        let mut bytes = Vec::new();
        reader.take(MAX_CHUNK_BYTES + 1).read_to_end(&mut bytes).map_err(damaged)?;
        Fault::check_limit(bytes.len() as u64, MAX_CHUNK_BYTES, "bytes")?;
        Ok(bytes)
    }

    fn read_external(&self, region: Option<&Path>) -> Result<Vec<u8>, Fault> {
        let (path, corner) = region.zip(region.and_then(place_in_name)).ok_or_else(|| {
            damaged("it lies in a .mcc file, which only a region with its original name can find")
        })?;
        let [x, z] =
            [0, 1].map(|axis| i64::from(corner[axis]) * SIDE as i64 + self.place[axis] as i64);
        let name = format!("c.{x}.{z}.mcc");
        crate::read_file::read_file(&path.with_file_name(&name), MAX_CHUNK_BYTES)
            .map_err(|fault| fault.within(name))
    }
}

/// The blocks of lz4-java: a name, a method, the packed and the true length, a checksum, and the bytes.
fn unpack_lz4(mut packed: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    while !packed.is_empty() {
        let (&method, fields) = packed.split_off(..21)?.strip_prefix(b"LZ4Block")?.split_first()?;
        let [length, true_length, sum] =
            [0, 1, 2].map(|index| u32::from_le_bytes(fields.as_chunks().0[index]) as usize);
        let (block, start) = (packed.split_off(..length)?, bytes.len());
        if true_length == 0 {
            break;
        }
        bytes.resize(
            start.checked_add(true_length).filter(|&end| end as u64 <= MAX_CHUNK_BYTES)?,
            0,
        );
        match method >> 4 {
            1 if length == true_length => bytes[start..].copy_from_slice(block),
            _ => _ = lz4_flex::block::decompress_into(block, &mut bytes[start..]).ok()?,
        }
        // lz4-java's own seed, and it keeps 28 bits.
        (twox_hash::XxHash32::oneshot(0x9747_b28c, &bytes[start..]) as usize & 0x0fff_ffff == sum)
            .then_some(())?;
    }
    Some(bytes)
}
