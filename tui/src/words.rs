//! Small pieces of wording that several commands share.

use std::borrow::Cow;

use ruleyard_lua::{printable, push_json_line};

/// `1 run`, `2 runs`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A measured time, to about three digits: `12.3 µs`, `450 ms`, `2.10 s`.
pub(crate) fn elapsed(seconds: f64) -> String {
    let (value, unit) = match seconds {
        ..1e-3 => (seconds * 1e6, "µs"),
        ..1.0 => (seconds * 1e3, "ms"),
        _ => (seconds, "s"),
    };
    let decimals = usize::from(value < 100.0) + usize::from(value < 10.0);
    format!("{value:.decimals$} {unit}")
}

/// A command that can be pasted into this system's shell.
pub(crate) fn command_line<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    let quote = if cfg!(windows) { quoted_for_windows } else { quoted_for_sh };
    printable(&words.into_iter().map(quote).collect::<Vec<_>>().join(" ")).into_owned()
}

fn is_plain(word: &str, signs: &str) -> bool {
    !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || signs.contains(c))
}

fn quoted_for_sh(word: &str) -> Cow<'_, str> {
    if is_plain(word, "_-+=.,:/@%") { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")).into() }
}

/// `cmd.exe` knows only double quotes, and PowerShell splits a bare word at a comma.
fn quoted_for_windows(word: &str) -> Cow<'_, str> {
    if is_plain(word, r"_-+=.:/\") { word.into() } else { format!("\"{}\"", word.replace('"', "\"\"")).into() }
}

/// JSON on one line that is safe to show, without a line end.
pub(crate) fn json_line(value: &serde_json::Value) -> String {
    let mut line = Vec::new();
    push_json_line(&mut line, value);
    String::from_utf8_lossy(&line).trim_end().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shell_takes_each_word_as_it_is() {
        let words = ["a=0.5", "my game.lua", "it's $HOME", ""].map(quoted_for_sh);
        assert_eq!(words.join(" "), r"a=0.5 'my game.lua' 'it'\''s $HOME' ''");
        let words = [r"duel\duel.lua", "my game.lua", "waves=3,5", ""].map(quoted_for_windows);
        assert_eq!(words.join(" "), r#"duel\duel.lua "my game.lua" "waves=3,5" """#);
    }
}
