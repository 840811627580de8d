//! Writes the header of a BigTIFF that has one image.

use std::collections::BTreeMap;
use tiff::tags::Tag;

const BIG_TIFF: u16 = 43;

/// The type of every value here: a `u64`.
const LONG8: u16 = 16;

/// In bytes.
const PREAMBLE: u64 = 16;
const ENTRY: u64 = 20;
const WORD: u64 = 8;

/// The values of the tag `offsets` count from the end of the header.
pub(super) fn write(tags: &BTreeMap<u16, Vec<u64>>, offsets: Tag, is_big_endian: bool) -> Vec<u8> {
    let short = if is_big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
    let long = if is_big_endian { u64::to_be_bytes } else { u64::to_le_bytes };
    // A single value lies in its entry, and lists follow the directory.
    let lists_start = PREAMBLE + WORD + ENTRY * tags.len() as u64 + WORD;
    let listed: usize = tags.values().map(Vec::len).filter(|&count| count != 1).sum();
    let end = lists_start + WORD * listed as u64;

    let mut header = Vec::from(if is_big_endian { *b"MM" } else { *b"II" });
    header.extend([BIG_TIFF, WORD as u16, 0].map(short).as_flattened());
    header.extend(long(PREAMBLE));
    header.extend(long(tags.len() as u64));
    let mut lists = Vec::new();
    for (&tag, values) in tags {
        header.extend(short(tag));
        header.extend(short(LONG8));
        header.extend(long(values.len() as u64));
        let shift = if tag == offsets.to_u16() { end } else { 0 };
        let bytes = values.iter().flat_map(|value| long(value.saturating_add(shift)));
        if values.len() == 1 {
            header.extend(bytes);
        } else {
            header.extend(long(lists_start + lists.len() as u64));
            lists.extend(bytes);
        }
    }
    // No further directory follows.
    header.extend(long(0));
    header.extend(lists);
    header
}
