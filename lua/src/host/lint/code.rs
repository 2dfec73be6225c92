//! What a scenario's code may do later, as far as can be told without running it.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::Place;
use crate::formats::files::{Answer, Files, Request, is_lua};
use crate::formats::syntax::outline::{Fields, MethodCall, Outline, outline};

/// The methods whose options are looked at.
const CONSTRUCTORS: [&str; 8] = ["tag", "sensor", "armor", "stat", "modify", "effect", "machine", "when"];

/// Fields and calls at the top level are left out: it has run, and what it did is in the world.
#[derive(Default)]
pub(super) struct Code {
    /// Each with the first place that reads it.
    pub globals_read: BTreeMap<Rc<str>, Place>,
    pub globals_set: BTreeSet<Rc<str>>,
    /// Each `global.field`, with the first place that has it.
    pub global_fields: BTreeMap<(Rc<str>, String), Place>,
    /// The fields that a function sets, on any table or handle.
    fields_set: BTreeSet<Rc<str>>,
    calls: Vec<Call>,
}

/// A call, within a function, of one of the [`CONSTRUCTORS`].
pub(super) struct Call {
    method: &'static str,
    pub place: Place,
    /// `None` unless the name is written out in the call.
    pub name: Option<Rc<str>>,
    /// `None` unless the options are written out in the call.
    options: Option<Fields>,
}

impl Call {
    /// Whether any of these options is written out in the call.
    pub fn has_any(&self, names: &[&str]) -> bool {
        self.options.as_ref().is_some_and(|options| names.iter().any(|name| options.contains_key(*name)))
    }

    /// The text given for an option, under any of its `names`, or else `default`. `None` if only a run could tell.
    pub fn option<'a>(&'a self, names: &[&str], default: &'a str) -> Option<&'a str> {
        let options = self.options.as_ref()?;
        names.iter().find_map(|name| options.get(*name)).map_or(Some(default), Option::as_deref)
    }
}

impl Code {
    /// Looks through the script and each module that it has loaded.
    pub fn of(files: &Files) -> Self {
        let mut code = Self::default();
        for read in files.reads_after(0) {
            let (Request::File(file), Answer::Text(text)) = (read.request, read.answer) else { continue };
            if file == files.script() || is_lua(&file) {
                code.add(&file, outline(&text).unwrap_or_default());
            }
        }
        code
    }

    pub fn calls(&self, method: &str) -> impl Iterator<Item = &Call> {
        self.calls.iter().filter(move |call| call.method == method)
    }

    pub fn may_set(&self, field: &str) -> bool {
        self.fields_set.contains(field)
    }

    fn add(&mut self, file: &str, outline: Outline) {
        let place = |line| Place { file: file.to_owned(), line };
        for (name, line) in outline.globals_read {
            self.globals_read.entry(name).or_insert_with(|| place(line));
        }
        for ((global, field), line) in outline.global_fields {
            self.global_fields.entry((global, field.to_owned())).or_insert_with(|| place(line));
        }
        self.globals_set.extend(outline.globals_set);
        self.fields_set.extend(outline.fields_set);
        for MethodCall { method, line, name, options } in outline.method_calls {
            if let Some(method) = CONSTRUCTORS.into_iter().find(|&known| known == method) {
                self.calls.push(Call { method, place: place(line), name, options });
            }
        }
    }
}
