//! Turns constants into ordinary locals.

use super::lexer::tokens;

/// `source` with each `<const>` blanked, or `None` if it has none. Lua copies a constant into the code that uses it,
/// where a reload could not change it.
pub(crate) fn without_constants(source: &str) -> Option<String> {
    let tokens: Vec<_> = source.contains("const").then(|| tokens(source))?.collect();
    let mut blanked = None;
    for three in tokens.windows(3).filter(|three| three.iter().map(|token| token.text).eq(["<", "const", ">"])) {
        let blanked = blanked.get_or_insert_with(|| source.to_owned());
        for token in three {
            blanked.replace_range(token.start..token.end(), &" ".repeat(token.text.len()));
        }
    }
    blanked
}
