//! The local variables that are in scope.

use std::collections::HashMap;
use std::rc::Rc;

/// A local variable.
pub(super) struct Local {
    /// Its value, if it is a `<const>` string.
    pub constant: Option<Rc<str>>,
}

#[derive(Default)]
pub(super) struct Scopes<'a> {
    /// The last of each name hides the others.
    by_name: HashMap<&'a str, Vec<Local>>,
    /// In the order of their declarations.
    names: Vec<&'a str>,
}

impl<'a> Scopes<'a> {
    pub fn declare(&mut self, name: &'a str, constant: Option<Rc<str>>) {
        self.by_name.entry(name).or_default().push(Local { constant });
        self.names.push(name);
    }

    pub fn get(&self, name: &str) -> Option<&Local> {
        self.by_name.get(name)?.last()
    }

    pub fn count(&self) -> usize {
        self.names.len()
    }

    /// Ends the scope of all but the first `count` locals.
    pub fn truncate(&mut self, count: usize) {
        for name in self.names.drain(count..) {
            self.by_name.get_mut(name).and_then(Vec::pop);
        }
    }
}
