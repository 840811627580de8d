//! Names the cause of mistakes that people make when they type TOML.

/// How serde names the types of numbers, and what they mean to a reader.
const TYPES: [(&str, &str); 7] = [
    ("f64", "a number"),
    ("u8", "a whole number from 0 to 255"),
    ("u16", "a whole number from 0 to 65535"),
    ("u32", "a whole number from 0 to 4294967295"),
    ("u64", "a whole number that is not negative"),
    ("usize", "a whole number that is not negative"),
    ("i64", "a whole number"),
];

/// Replaces the name of a Rust type at the end of one of serde's messages.
pub(super) fn in_plain_words(message: &str) -> String {
    let reword = |(name, meaning): (&str, &str)| {
        let start = message.strip_suffix(name)?.strip_suffix("expected ")?;
        Some(format!("{start}expected {meaning}"))
    };
    TYPES.into_iter().find_map(reword).unwrap_or_else(|| message.into())
}

/// What is added to the parser's `message` about `line`.
pub(super) fn quote(message: &str, line: &str) -> String {
    let advice =
        advice(message, line.trim()).map(|advice| format!("; {advice}")).unwrap_or_default();
    format!(", in `{:.120}`{advice}", line.trim().replace(char::is_control, " "))
}

fn advice(message: &str, line: &str) -> Option<&'static str> {
    let is_decimal_comma = |three: &[u8]| matches!(three, [b'0'..=b'9', b',', b'0'..=b'9']);
    let code = line.split('#').next().unwrap_or_default();
    Some(match () {
        () if line.contains('\0') => "save the file as UTF-8",
        () if code.contains(['“', '”', '„', '‘', '’']) => "use straight quotes",
        () if code.contains(['−', '–', '—']) => "use a plain hyphen for a minus",
        () if code.contains(['\u{a0}', '\u{202f}']) => "it has a no-break space; use a plain one",
        () if code.contains('"') && code.contains('\\') => BACKSLASHES,
        () if message.contains("expected a sequence") && code.starts_with('[') => {
            "this table takes double brackets"
        }
        () if !code.contains('[') && code.as_bytes().windows(3).any(is_decimal_comma) => {
            "write decimals with a point"
        }
        () => return None,
    })
}

/// In double quotes, a backslash starts an escape.
pub(super) const BACKSLASHES: &str = "put a path with backslashes in single quotes";
