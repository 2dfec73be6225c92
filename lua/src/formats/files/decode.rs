//! From the bytes that an editor saved to plain text.

use std::path::Path;

use encoding_rs::{Encoding, UTF_8};

use crate::diagnostic::Diagnostic;

const SAVE_AS_UTF8: &str = "save it as UTF-8";

pub(crate) fn is_lua(name: &str) -> bool {
    Path::new(name).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("lua"))
}

/// Decodes UTF-8 or marked UTF-16. Any other encoding would be a guess, so it is refused.
pub(super) fn text(bytes: &[u8], name: &str, lua: bool) -> Result<String, Diagnostic> {
    let (text, encoding, has_errors) = UTF_8.decode(bytes);
    let refusal = match bytes {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => Diagnostic::new("this file is UTF-32").help(SAVE_AS_UTF8),
        [0x1b, b'L', b'u', b'a' | b'J', ..] => {
            Diagnostic::new("this file is a binary Lua chunk, which is never loaded").help("use its source")
        }
        [b'P', b'K', 3, 4, ..] => {
            Diagnostic::new("this file is a workbook or a zip archive, not text").help("export it as CSV")
        }
        [0, 1..=0x7f, ..] | [1..=0x7f, 0, ..] => {
            Diagnostic::new("this file looks like UTF-16 without a byte-order mark").help(SAVE_AS_UTF8)
        }
        _ if !has_errors => return Ok(plain(&text, lua)),
        _ if encoding == UTF_8 => not_utf8(bytes, &text),
        _ => Diagnostic::new("this file is marked as UTF-16, but is damaged or cut short").help(SAVE_AS_UTF8),
    };
    Err(refusal.in_file(name))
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

fn not_utf8(bytes: &[u8], text: &str) -> Diagnostic {
    let (good, bad) = bytes.split_at(Encoding::utf8_valid_up_to(bytes));
    let line = good.split(|&byte| byte == b'\n').count() as u32;
    Diagnostic::new(format!("this file is not UTF-8: it has the byte 0x{:02X}, as older code pages do", bad[0]))
        .help(SAVE_AS_UTF8)
        .at_line(line, text)
}
