//! A call of a method on a handle, and the reading of its arguments.

use std::cell::Ref;
use std::sync::Arc;

use ruleyard_runtime::{Id, Kind, World};
use smallvec::SmallVec;

use crate::diagnostic::Diagnostic;
use crate::engine::{Engine, NewThing};
use crate::error::{Error, Result, fail};
use crate::schema::convert::{Convert, Fields, Fix};
use crate::schema::schema;
use crate::schema::table::{Member, Stored};
use crate::schema::val::Val;
use crate::vm::{Frame, Function, Value};

/// No method takes more, so any beyond these are never looked at.
const MAX_ARGUMENTS: usize = 4;

#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    pub engine: &'a Engine,
    pub frame: Frame<'a>,
    /// The thing that it was called on.
    pub id: Id,
    pub kind: Kind,
    pub name: &'static str,
}

/// Reads an argument of the function `name`. `what` is the argument's own name.
#[inline]
pub(crate) fn argument<T: Convert>(engine: &Engine, value: &Value, name: &str, what: &str) -> Result<T> {
    T::from_val(&engine.val(value)).map_err(|fix| wrong_value(engine, value, name, what, fix))
}

#[cold]
fn wrong_value(engine: &Engine, value: &Value, name: &str, what: &str, fix: impl Into<Fix>) -> Error {
    let problem = format!("{name}: `{what}` cannot be {}", engine.val(value).display(&engine.world()));
    Diagnostic::new(problem).help(fix).into()
}

/// Reads a table of options for a kind into `new`.
pub(super) fn parse_options<'a>(engine: &'a Engine, mut new: NewThing<'a>, given: &Value<'a>) -> Result<NewThing<'a>> {
    let schema = schema(new.kind);
    let subject = || format!("{} \"{}\"", schema.kind.name(), new.name.as_deref().unwrap_or(schema.kind.name()));
    let table = match given {
        Value::Nil => return Ok(new),
        Value::Table(table) => engine.unfrozen(table),
        other => return Err(wrong_value(engine, other, &subject(), "options", "use a table: { … }")),
    };
    // Lua's order differs from run to run, so of several faults the first by name is told.
    let mut faults: Vec<(String, Error)> = Vec::new();
    let mut unknown: Option<String> = None;
    for (key, value) in table.entries() {
        let member = key.as_string().and_then(|name| schema.find(name.as_bytes())).filter(|member| member.is_option());
        match (member, value) {
            (Some(&Member { option: Some(index), name, .. }), value) => {
                if new.options.at(index).is_some() {
                    let problem = Diagnostic::new(format!("{} has both `color` and `colour`", subject()));
                    faults.push((name.into(), problem.help("keep one").into()));
                }
                new.options.put(index, engine.val(&value));
            }
            (Some(Member { stored: Some(Stored::Data), .. }), Value::Table(data)) => new.data = Some(data),
            (Some(Member { stored: Some(Stored::Code), .. }), Value::Function(code)) => new.code = Some(code),
            // `machine` reads these itself.
            (Some(Member { stored: Some(Stored::States), .. }), Value::Table(_)) => {}
            (Some(member), value) => {
                let fix = if member.stored == Some(Stored::Code) { "use a function" } else { "use a table" };
                faults.push((member.name.into(), wrong_value(engine, &value, &subject(), member.name, fix)));
            }
            (None, _) => {
                let name = key.as_name();
                if unknown.as_deref().is_none_or(|first| *name < *first) {
                    unknown = Some(name.into_owned());
                }
            }
        }
    }
    if let Some(name) = unknown {
        let problem = Diagnostic::new(format!("{} has no option `{name}`", subject()));
        let problem = problem.help("it takes no options").suggest(&name, schema.names_where(Member::is_option));
        faults.push((name, problem.into()));
    }
    match faults.into_iter().min_by(|a, b| a.0.cmp(&b.0)) {
        Some((_, fault)) => Err(fault),
        None => Ok(new),
    }
}

impl<'a> Call<'a> {
    /// An argument, counted from 0 after the thing itself.
    #[inline]
    pub fn argument(self, index: usize) -> Value<'a> {
        self.frame.get(index + 1)
    }

    #[inline]
    pub fn get<T: Convert>(self, index: usize, what: &str) -> Result<T> {
        argument(self.engine, &self.argument(index), self.name, what)
    }

    /// An argument that must be a thing of one kind.
    pub fn thing(self, index: usize, what: &str, kind: Kind) -> Result<Id> {
        let id = self.get(index, what)?;
        if self.world().kind(id) == Some(kind) {
            return Ok(id);
        }
        fail(
            format!("{}: `{what}` cannot be {}", self.name, self.engine.describe(id)),
            format!("use the handle of a thing of the kind {}", kind.name()),
        )
    }

    pub fn function(self, index: usize) -> Result<Function<'a>> {
        const FIX: &str = "pass a function, and do not call it: function() … end";
        let wrong = || wrong_value(self.engine, &self.argument(index), self.name, "fn", FIX);
        self.argument(index).into_function().ok_or_else(wrong)
    }

    pub fn optional_function(self, index: usize) -> Result<Option<Function<'a>>> {
        (!self.argument(index).is_nil()).then(|| self.function(index)).transpose()
    }

    /// Options that may be left out before a function: them, and the index of that function.
    pub fn options_before_function(self, index: usize) -> (Value<'a>, usize) {
        match self.argument(index) {
            Value::Function(_) => (Value::Nil, index),
            options => (options, index + 1),
        }
    }

    /// Reads an argument that is a table of named values.
    pub fn fields<T>(
        self,
        index: usize,
        valid: &[&'static str],
        read: impl FnOnce(&Fields) -> Result<T, Fix>,
    ) -> Result<T> {
        let given = self.argument(index);
        let wrong = |fix| wrong_value(self.engine, &given, self.name, "options", fix);
        // Methods such as `damage` are called in floods, so a table with only valid names is read without allocating.
        let mut named = SmallVec::<[_; 6]>::new();
        let all_valid = given.as_table().is_some_and(|table| {
            table.entries().all(|(key, value)| {
                let name =
                    valid.iter().find(|name| key.as_string().is_some_and(|key| key.as_bytes() == name.as_bytes()));
                // A script's own `data` is passed on as it is, and may be large.
                let is_own = |name| name == "data" && value.as_table().is_some();
                let read = |name| if is_own(name) { Val::Other("a table") } else { self.engine.val(&value) };
                name.map(|&name| named.push((name.into(), read(name)))).is_some()
            })
        });
        if all_valid && !named.is_empty() {
            return read(&Fields(&named)).map_err(wrong);
        }
        Fields::of(&self.engine.val(&given), valid).and_then(|fields| read(&fields)).map_err(wrong)
    }

    /// The optional name that comes first, and the index of the argument after it.
    pub fn optional_name(self) -> (Option<Arc<str>>, usize) {
        match self.argument(0) {
            Value::String(name) => ((!name.as_bytes().is_empty()).then(|| name.to_string_lossy().into()), 1),
            Value::Nil if !self.argument(1).is_nil() => (None, 1),
            _ => (None, 0),
        }
    }

    /// Refuses arguments from `index` on, which would otherwise be dropped unseen.
    pub fn no_more(self, index: usize, usage: &str) -> Result<()> {
        if (index..MAX_ARGUMENTS).all(|index| self.argument(index).is_nil()) {
            return Ok(());
        }
        fail(format!("`{}` has too many arguments", self.name), format!("write {}({usage})", self.name))
    }

    /// Reads `([name,] [options])`.
    pub fn new_thing(self, kind: Kind) -> Result<NewThing<'a>> {
        let (name, index) = self.optional_name();
        let new = parse_options(self.engine, NewThing { name, ..NewThing::new(kind, self.id) }, &self.argument(index))?;
        self.no_more(index + 1, "[name,] [options]").map(|()| new)
    }

    pub fn make(self, new: NewThing) -> Result<Value<'a>> {
        self.engine.make(new).map(|(_, handle)| handle)
    }

    /// Writes options of the thing that it was called on.
    pub fn write<const N: usize>(self, options: [(&str, Option<Val>); N]) -> Result<Value<'a>> {
        let given = options.into_iter().filter_map(|(name, value)| Some((name, value?)));
        let new = given.fold(NewThing::new(self.kind, self.id), |new, (name, value)| new.with(name, value));
        self.engine.write(self.id, new.options).map(|()| Value::Nil)
    }

    pub fn give(self, value: impl Into<Val>) -> Result<Value<'a>> {
        self.engine.value(&value.into(), false)
    }

    /// Runs an action on the world, which declaring forbids.
    pub fn act(self, action: impl FnOnce(&mut World) -> ruleyard_runtime::Result<()>) -> Result<Value<'a>> {
        self.engine.check_playing(self.name)?;
        self.change(action).map_err(|error| error.about(|| self.name.to_owned()))
    }

    /// Changes the world in a way that a declaration may too.
    pub fn change(self, change: impl FnOnce(&mut World) -> ruleyard_runtime::Result<()>) -> Result<Value<'a>> {
        change(&mut self.engine.world_mut())?;
        Ok(Value::Nil)
    }

    #[inline]
    pub fn world(self) -> Ref<'a, World> {
        self.engine.world()
    }
}
