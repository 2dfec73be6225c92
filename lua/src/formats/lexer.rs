//! Lua text as tokens, just far enough to tell code from comments and strings. It takes any text, since it runs
//! before Lua has checked it.

/// A word, a string or one other character.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'a> {
    pub text: &'a str,
    /// In bytes.
    pub start: usize,
    /// From 1.
    pub line: usize,
}

/// The length of the `[==[ … ]==]` that `text` starts with, if it does.
fn long_bracket(text: &str) -> Option<usize> {
    let level = text.strip_prefix('[')?.find(|c| c != '=').filter(|level| text[level + 1..].starts_with('['))?;
    let close = format!("]{}]", "=".repeat(level));
    Some(text.find(&close).map_or(text.len(), |at| at + close.len()))
}

fn quoted(text: &str, quote: char) -> usize {
    let mut escaped = false;
    let closes = |c: char| {
        let plain = !escaped;
        escaped = plain && c == '\\';
        plain && c == quote
    };
    text[1..].find(closes).map_or(text.len(), |at| at + 2)
}

pub(crate) fn tokens(source: &str) -> Vec<Token<'_>> {
    let in_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let (mut found, mut start, mut line) = (Vec::new(), 0, 1);
    while let Some(first) = source[start..].chars().next() {
        let rest = &source[start..];
        let length = match (first, rest.strip_prefix("--")) {
            (_, Some(comment)) => 2 + long_bracket(comment).or(comment.find('\n')).unwrap_or(comment.len()),
            ('"' | '\'', _) => quoted(rest, first),
            _ if in_word(first) => rest.find(|c| !in_word(c)).unwrap_or(rest.len()),
            _ => long_bracket(rest).unwrap_or(first.len_utf8()),
        };
        let text = &rest[..length];
        if !first.is_ascii_whitespace() && !text.starts_with("--") {
            found.push(Token { text, start, line });
        }
        (start, line) = (start + length, line + text.bytes().filter(|&byte| byte == b'\n').count());
    }
    found
}

/// Each function, from its `function` to its `end`.
pub(crate) fn functions<'a, 'b>(tokens: &'a [Token<'b>]) -> Vec<&'a [Token<'b>]> {
    /// Lua refuses text that nests deeper.
    const DEEPEST: usize = 200;
    let (mut open, mut found) = (Vec::new(), Vec::new());
    for (place, token) in tokens.iter().enumerate() {
        match token.text {
            "function" | "if" | "do" if open.len() == DEEPEST => break,
            "function" | "if" | "do" => open.push(place),
            "end" => found.extend(open.pop().map(|first| &tokens[first..=place])),
            _ => {}
        }
    }
    found.retain(|block| block[0].text == "function");
    found
}

/// `source` with each `<const>` blanked, or `None` if it has none. Lua copies a constant into the code that uses it,
/// where a reload could not change it.
pub(crate) fn without_constants(source: &str) -> Option<String> {
    let tokens = source.contains("const").then(|| tokens(source))?;
    let mut blanked = None;
    for three in tokens.windows(3).filter(|three| three.iter().map(|token| token.text).eq(["<", "const", ">"])) {
        for Token { text, start, .. } in three {
            let blanked = blanked.get_or_insert_with(|| source.to_owned());
            blanked.replace_range(*start..start + text.len(), &" ".repeat(text.len()));
        }
    }
    blanked
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn words_in_comments_and_strings_are_no_code() {
        let source = "f(function() -- end\n  if a then b('end\\'', [=[ ]] end\n]=]) end --[[ end\n]] end) do end";
        let tokens = tokens(source);
        let spans: Vec<_> = functions(&tokens).iter().map(|it| (it[0].line, it[it.len() - 1].line, it.len())).collect();
        assert_eq!(spans, [(1, 4, 14)]);
        assert_eq!(without_constants("local a <const> = '<const>'").unwrap(), "local a         = '<const>'");
    }

    proptest! {
        #![proptest_config(crate::fuzzing::seeded(1000))]

        #[test]
        fn any_text_is_taken(source in r#"(function|end|if|<const>|--|[\[\]='"\\\n é]){0,40}"#) {
            let tokens = tokens(&source);
            prop_assert!(tokens.iter().all(|token| source[token.start..].starts_with(token.text)));
            prop_assert!(functions(&tokens).iter().all(|function| function[function.len() - 1].text == "end"));
            prop_assert!(without_constants(&source).is_none_or(|blanked| blanked.len() == source.len()));
        }
    }
}
