//! Where each function is, what it is called, and whether its code has changed.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use super::lexer::{Kind, Token, tokens, trailing_path};

/// A function in the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Function<'a> {
    /// Lua's `linedefined`.
    pub first_line: u32,
    /// Lua's `lastlinedefined`.
    pub last_line: u32,
    /// Of its tokens from `function` to `end`, so spacing and comments do not change it. Not for storing.
    pub hash: u64,
    /// `M.chase`, in `function M.chase()` or `M.chase = function()`.
    pub name: Option<&'a str>,
    /// The tokens that lead up to it on its line, such as those of `world:after(2,`.
    pub prefix: Vec<&'a str>,
}

/// A function whose `end` is still to come.
struct Open<'a> {
    first_line: u32,
    name: Option<&'a str>,
    prefix: Vec<&'a str>,
    hasher: FxHasher,
    /// How many `end`s it needs, its own included.
    depth: usize,
}

/// Each finished function of `source`, in the order of their ends.
pub(crate) fn functions(source: &str) -> Vec<Function<'_>> {
    let tokens: Vec<_> = tokens(source).collect();
    let mut open: Vec<Open> = Vec::new();
    let mut found = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        if token.text == "function" {
            let before = &tokens[..index];
            let after = &tokens[index + 1..];
            let first_line = first_line(before, token, after);
            let name = declared_name(source, after).or_else(|| assigned_name(source, before, token));
            open.push(Open { first_line, name, prefix: prefix(before, token), hasher: FxHasher::default(), depth: 0 });
        }
        let Some(function) = open.last_mut() else { continue };
        token.text.hash(&mut function.hasher);
        match token.text {
            "function" | "if" | "do" => function.depth += 1,
            "end" => function.depth -= 1,
            _ => {}
        }
        if let Some(Open { first_line, name, prefix, hasher, .. }) = open.pop_if(|function| function.depth == 0) {
            let hash = hasher.finish();
            found.push(Function { first_line, last_line: token.line, hash, name, prefix });
            // Its hash stands for its tokens in the function around it, so that each token is hashed once.
            if let Some(outer) = open.last_mut() {
                hash.hash(&mut outer.hasher);
            }
        }
    }
    found
}

/// Lua takes the line of the keyword for `function name(`, and for any other form that of the parenthesis.
fn first_line(before: &[Token], keyword: &Token, after: &[Token]) -> u32 {
    let is_local = before.last().is_some_and(|token| token.text == "local");
    let parenthesis = after.get(usize::from(is_local)).filter(|token| token.text == "(");
    parenthesis.unwrap_or(keyword).line
}

fn prefix<'a>(before: &[Token<'a>], keyword: &Token) -> Vec<&'a str> {
    const MAX_TOKENS: usize = 12;
    let leads =
        |token: &&Token| token.line == keyword.line && !matches!(token.text, "function" | "end" | "do" | "then" | ";");
    let count = before.iter().rev().take(MAX_TOKENS).take_while(leads).count();
    before[before.len() - count..].iter().map(|token| token.text).collect()
}

fn declared_name<'a>(source: &'a str, after: &[Token]) -> Option<&'a str> {
    let path = after.iter().take_while(|token| token.kind == Kind::Name || matches!(token.text, "." | ":"));
    Some(&source[after.first()?.start..path.last()?.end()])
}

fn assigned_name<'a>(source: &'a str, before: &[Token], keyword: &Token) -> Option<&'a str> {
    let (equals, target) = before.split_last()?;
    let is_assigned = equals.text == "=" && target.last()?.line == keyword.line;
    is_assigned.then(|| trailing_path(source, target, &["."])).filter(|name| !name.is_empty())
}
