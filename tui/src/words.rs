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

/// A command that can be pasted into a shell.
pub(crate) fn command_line<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    let quoted = |word: &'a str| {
        let is_plain = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "_-+=.,:/@%".contains(c));
        if is_plain { Cow::from(word) } else { format!("'{}'", word.replace('\'', r"'\''")).into() }
    };
    printable(&words.into_iter().map(quoted).collect::<Vec<_>>().join(" ")).into_owned()
}

/// JSON on one line that is safe to show, without a line end.
pub(crate) fn json_line(value: &serde_json::Value) -> String {
    let mut line = Vec::new();
    push_json_line(&mut line, value);
    String::from_utf8_lossy(&line).trim_end().to_owned()
}

#[cfg(test)]
mod tests {
    use super::command_line;

    #[test]
    fn a_shell_takes_each_word_as_it_is() {
        assert_eq!(command_line(["a=0.5", "my game.lua", "it's $HOME", ""]), r"a=0.5 'my game.lua' 'it'\''s $HOME' ''");
    }
}
