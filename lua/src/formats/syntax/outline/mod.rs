//! The globals, fields and methods that a source uses, with every name resolved to its scope.

mod expressions;
mod parser;
mod scopes;
mod statements;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use parser::Parser;

/// The named fields of a table constructor. A value is `None` unless it is a plain string.
pub(crate) type Fields = BTreeMap<Rc<str>, Option<Rc<str>>>;

/// What a source may do when it runs.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Outline<'a> {
    /// Each with the first line that reads it.
    pub globals_read: BTreeMap<Rc<str>, u32>,
    pub globals_set: BTreeSet<Rc<str>>,
    /// Each `global.field`, with the first line that has it.
    pub global_fields: BTreeMap<(Rc<str>, &'a str), u32>,
    /// The fields that are set inside functions: by assignment or in a constructor, on any table, that of the globals
    /// included.
    pub fields_set: BTreeSet<Rc<str>>,
    /// The calls with a colon inside functions.
    pub method_calls: Vec<MethodCall<'a>>,
}

#[derive(Debug, PartialEq)]
pub(crate) struct MethodCall<'a> {
    pub method: &'a str,
    /// The line of the method's name.
    pub line: u32,
    /// The first argument, if it is a plain string; for `when`, the second.
    pub name: Option<Rc<str>>,
    /// For the arguments `()`, `("name")`, `({ … })` and `(name, { … })`. `None` for any others, and for a table with
    /// a key that only a run could tell.
    pub options: Option<Fields>,
}

/// `None` if `source` breaks Lua's grammar, or nests deeper than Lua allows.
pub(crate) fn outline(source: &str) -> Option<Outline<'_>> {
    let mut parser = Parser::new(source);
    parser.block()?;
    parser.peek().is_none().then_some(parser.outline)
}
