//! The outline of a chunk's tags. `fastnbt` goes as deep as they nest and trusts their lengths.

/// The game's own limit.
const MAX_DEPTH: usize = 512;

const END: u8 = 0;
const STRING: u8 = 8;
const LIST: u8 = 9;
const COMPOUND: u8 = 10;

/// Whether the bytes hold one named compound, whole and not too deep.
pub(super) fn is_whole(mut bytes: &[u8]) -> bool {
    let bytes = &mut bytes;
    let root = take_number::<1>(bytes).filter(|&tag| tag == usize::from(COMPOUND));
    root.and_then(|_| skip(STRING, bytes, 0)).and_then(|()| skip(COMPOUND, bytes, 0)).is_some()
}

fn take_number<const N: usize>(bytes: &mut &[u8]) -> Option<usize> {
    Some(bytes.split_off(..N)?.iter().fold(0, |number, &byte| number << 8 | usize::from(byte)))
}

fn skip(tag: u8, bytes: &mut &[u8], depth: usize) -> Option<()> {
    let length = match tag {
        _ if depth > MAX_DEPTH => return None,
        1..=6 => [1, 2, 4, 8, 4, 8][usize::from(tag) - 1],
        7 => take_number::<4>(bytes)?,
        11 => take_number::<4>(bytes)?.checked_mul(4)?,
        12 => take_number::<4>(bytes)?.checked_mul(8)?,
        STRING => take_number::<2>(bytes)?,
        LIST => {
            let (tag, count) = (*bytes.split_off_first()?, take_number::<4>(bytes)?);
            return (0..count).try_for_each(|_| skip(tag, bytes, depth + 1));
        }
        COMPOUND => loop {
            match *bytes.split_off_first()? {
                END => return Some(()),
                tag => skip(STRING, bytes, depth).and_then(|()| skip(tag, bytes, depth + 1))?,
            }
        },
        _ => return None,
    };
    bytes.split_off(..length).map(drop)
}
