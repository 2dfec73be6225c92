//! The state of the pass over the tokens. Its methods that read a rule of the grammar give `None` for a syntax error.

use super::Outline;
use super::scopes::Scopes;
use crate::formats::syntax::lexer::{Kind, Token, tokens};

/// Lua refuses source that nests deeper. It also bounds the recursion here.
const MAX_DEPTH: usize = 200;

pub(super) struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    next: usize,
    depth: usize,
    pub in_function: bool,
    pub scopes: Scopes<'a>,
    pub outline: Outline<'a>,
}

impl<'a> Parser<'a> {
    pub fn new(source: &'a str) -> Self {
        Self {
            tokens: tokens(source).collect(),
            next: 0,
            depth: 0,
            in_function: false,
            scopes: Scopes::default(),
            outline: Outline::default(),
        }
    }

    pub fn peek(&self) -> Option<Token<'a>> {
        self.tokens.get(self.next).copied()
    }

    /// The text of the token that is `ahead` of the next one. Empty past the end.
    pub fn peek_text(&self, ahead: usize) -> &'a str {
        self.tokens.get(self.next + ahead).map_or("", |token| token.text)
    }

    pub fn advance(&mut self) -> Option<Token<'a>> {
        self.peek().inspect(|_| self.next += 1)
    }

    /// Takes the next token if it is one of `texts`.
    pub fn accept_any(&mut self, texts: &[&str]) -> bool {
        texts.contains(&self.peek_text(0)) && self.advance().is_some()
    }

    pub fn accept(&mut self, text: &str) -> bool {
        self.accept_any(&[text])
    }

    pub fn expect(&mut self, text: &str) -> Option<()> {
        self.accept(text).then_some(())
    }

    pub fn name(&mut self) -> Option<Token<'a>> {
        self.advance().filter(|token| token.kind == Kind::Name)
    }

    /// One or more of `item`, with commas between them.
    pub fn list<T>(&mut self, item: fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.accept(",") {
            items.push(item(self)?);
        }
        Some(items)
    }

    /// Reads `rule` one level deeper. Every cycle of the grammar passes through here.
    pub fn nested<T>(&mut self, rule: fn(&mut Self) -> Option<T>) -> Option<T> {
        if self.depth == MAX_DEPTH {
            return None;
        }
        self.depth += 1;
        let result = rule(self);
        self.depth -= 1;
        result
    }

    /// Reads `rule` with `names` declared. They and the locals that it declares end with it.
    pub fn scoped(&mut self, names: &[&'a str], rule: fn(&mut Self) -> Option<()>) -> Option<()> {
        let outer = self.scopes.count();
        for name in names {
            self.scopes.declare(name, None);
        }
        let result = rule(self);
        self.scopes.truncate(outer);
        result
    }
}
