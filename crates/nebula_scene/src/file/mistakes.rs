//! Names the cause of mistakes that people make when they type TOML.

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
