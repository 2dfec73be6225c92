//! From the bytes that an editor saved to plain text.

use std::path::Path;

use crate::diagnostic::Diagnostic;

const SAVE_AS_UTF8: &str = "save it as UTF-8";

pub(crate) fn is_lua(name: &str) -> bool {
    Path::new(name).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("lua"))
}

/// Decodes UTF-8 or marked UTF-16. Any other encoding would be a guess, so it is refused.
pub(super) fn text(bytes: &[u8], name: &str, lua: bool) -> Result<String, Diagnostic> {
    let decoded = match bytes {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => {
            Err(Diagnostic::new("this file is UTF-32").help(SAVE_AS_UTF8))
        }
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes).map(|text| plain(&text, lua)),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes).map(|text| plain(&text, lua)),
        [0x1b, b'L', b'u', b'a' | b'J', ..] => {
            Err(Diagnostic::new("this file is a binary Lua chunk, which is never loaded").help("use its source"))
        }
        [b'P', b'K', 3, 4, ..] => {
            Err(Diagnostic::new("this file is a workbook or a zip archive, not text").help("export it as CSV"))
        }
        [0, 1..=0x7f, ..] | [1..=0x7f, 0, ..] => {
            Err(Diagnostic::new("this file looks like UTF-16 without a byte-order mark").help(SAVE_AS_UTF8))
        }
        _ => utf8(bytes).map(|text| plain(text, lua)),
    };
    decoded.map_err(|error| error.in_file(name))
}

/// `text` without a byte-order mark, with `\n` for every line ending, and with Lua's `#!` line as a comment.
pub(super) fn plain(text: &str, lua: bool) -> String {
    // DOS tools end a file with Ctrl-Z.
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
    let mut plain = if text.contains('\r') {
        text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.to_owned()
    };
    if lua && plain.starts_with('#') {
        plain.insert_str(0, "--");
    }
    plain
}

fn utf8(bytes: &[u8]) -> Result<&str, Diagnostic> {
    std::str::from_utf8(bytes).map_err(|error| {
        let (good, bad) = bytes.split_at(error.valid_up_to());
        let line = good.split(|&byte| byte == b'\n').count() as u32;
        Diagnostic::new(format!("this file is not UTF-8: it has the byte 0x{:02X}, as older code pages do", bad[0]))
            .help(SAVE_AS_UTF8)
            .at_line(line, &String::from_utf8_lossy(bytes))
    })
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, Diagnostic> {
    let damaged = || Diagnostic::new("this file is marked as UTF-16, but is damaged or cut short").help(SAVE_AS_UTF8);
    let (pairs, odd) = bytes.as_chunks::<2>();
    if !odd.is_empty() {
        return Err(damaged());
    }
    char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<_, _>>().map_err(|_| damaged())
}
