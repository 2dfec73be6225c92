//! A call of a method on a handle, and the reading of its arguments.

use std::sync::Arc;

use mlua::{Function, Lua, Value};
use ruleyard_runtime::{Id, Kind};
use smallvec::SmallVec;

use super::{Convert, Fields, Fix, Val, spec};
use crate::diagnostic::Diagnostic;
use crate::engine::{Engine, Making, Result, Trouble, fail};

pub(crate) struct Call<'a> {
    pub engine: &'a Engine,
    pub lua: &'a Lua,
    /// The thing that it was called on.
    pub id: Id,
    pub kind: Kind,
    pub name: &'static str,
    pub arguments: [Value; 4],
}

impl Engine {
    /// Reads an argument of the function `name`. `what` is the argument's own name.
    pub fn argument<T: Convert>(&self, value: &Value, name: &str, what: &str) -> Result<T> {
        let value = self.val(value)?;
        T::from_val(&value).map_err(|fix| self.wrong(&value, name, what, fix))
    }

    fn wrong(&self, value: &Val, name: &str, what: &str, fix: Fix) -> Trouble {
        Diagnostic::new(format!("{name}: `{what}` cannot be {}", value.shown(&self.world.borrow()))).help(fix).into()
    }

    /// Reads a table of options for a kind into `making`.
    pub fn parse(&self, mut making: Making, given: &Value) -> Result<Making> {
        let (kind, spec) = (making.kind, spec(making.kind));
        let subject = format_args!("{} \"{}\"", kind.name(), making.name.as_deref().unwrap_or(kind.name()));
        let table = match given {
            Value::Nil => return Ok(making),
            Value::Table(table) => self.thawed(table)?,
            other => {
                return Err(self.wrong(
                    &self.val(other)?,
                    &subject.to_string(),
                    "options",
                    "use a table: { … }".into(),
                ));
            }
        };
        // Lua's order differs from run to run, so of several faults the first by name is told.
        let mut faults: Vec<(String, Diagnostic)> = Vec::new();
        table.for_each(|key: Value, value: Value| {
            let member =
                key.as_string().and_then(|name| spec.find(&name.as_bytes())).filter(|member| spec.takes(member));
            match (member, value) {
                (Some(&super::Member { option: Some(place), name, .. }), value) => {
                    if making.options.at(place).is_some() {
                        faults.push((
                            name.into(),
                            Diagnostic::new(format!("{subject} has both `color` and `colour`")).help("keep one"),
                        ));
                    }
                    making.options.put(place, self.val(&value)?);
                }
                (Some(member), Value::Table(data)) if member.name == "data" => making.data = Some(data),
                (Some(member), Value::Function(code)) if member.name != "data" => making.code = Some(code),
                (Some(member), value) => {
                    let fix = if member.name == "data" { "use a table" } else { "use a function" };
                    faults.push((
                        member.name.into(),
                        *self.wrong(&self.val(&value)?, &subject.to_string(), member.name, fix.into()).0,
                    ));
                }
                (None, _) => {
                    let name = key
                        .as_string()
                        .map_or_else(|| key.as_integer().unwrap_or(0).to_string(), mlua::String::to_string_lossy);
                    let problem =
                        Diagnostic::new(format!("{subject} has no option `{name}`")).help("it takes no options");
                    faults.push((name.clone(), problem.suggest(&name, spec.names_where(|member| spec.takes(member)))));
                }
            }
            Ok(())
        })?;
        match faults.into_iter().min_by(|a, b| a.0.cmp(&b.0)) {
            Some((_, fault)) => Err(fault.into()),
            None => Ok(making),
        }
    }
}

impl Call<'_> {
    pub fn get<T: Convert>(&self, place: usize, what: &str) -> Result<T> {
        self.engine.argument(&self.arguments[place], self.name, what)
    }

    /// An argument that must be a thing of one kind.
    pub fn thing(&self, place: usize, what: &str, kind: Kind) -> Result<Id> {
        let id = self.get(place, what)?;
        if self.engine.world.borrow().kind(id) == Some(kind) {
            return Ok(id);
        }
        fail(
            format!("{}: `{what}` cannot be {}", self.name, self.engine.describe(id)),
            format!("use the handle of a thing of the kind {}", kind.name()),
        )
    }

    pub fn function(&self, place: usize) -> Result<Function> {
        match &self.arguments[place] {
            Value::Function(function) => Ok(function.clone()),
            other => Err(self.engine.wrong(
                &self.engine.val(other)?,
                self.name,
                "fn",
                "pass a function, and do not call it: function() … end".into(),
            )),
        }
    }

    /// Reads an argument that is a table of named values.
    pub fn fields<T>(
        &self,
        place: usize,
        valid: &[&'static str],
        read: impl FnOnce(&Fields) -> Result<T, Fix>,
    ) -> Result<T> {
        let given = &self.arguments[place];
        let wrong = |fix| {
            self.engine
                .val(given)
                .map_or_else(Trouble::from, |value| self.engine.wrong(&value, self.name, "options", fix))
        };
        // Methods such as `damage` are called in floods, so a table with only valid names is read without allocating.
        let (mut named, mut all_valid) = (SmallVec::<[_; 6]>::new(), true);
        if let Value::Table(table) = given {
            table.for_each(|key: Value, value: Value| {
                let key = key.as_string().map(mlua::String::as_bytes);
                match valid.iter().find(|name| key.as_deref() == Some(name.as_bytes())) {
                    Some(&name) => named.push((name.into(), self.engine.val(&value)?)),
                    None => all_valid = false,
                }
                Ok(())
            })?;
        }
        if all_valid && !named.is_empty() {
            return read(&Fields(&named)).map_err(wrong);
        }
        Fields::of(&self.engine.val(given)?, valid).and_then(|fields| read(&fields)).map_err(wrong)
    }

    /// The optional name that comes first, and the place of the argument after it.
    pub fn optional_name(&self) -> Result<(Option<Arc<str>>, usize)> {
        Ok(match &self.arguments[0] {
            Value::String(_) => (Some(self.get::<Arc<str>>(0, "name")?).filter(|name| !name.is_empty()), 1),
            Value::Nil if !self.arguments[1].is_nil() => (None, 1),
            _ => (None, 0),
        })
    }

    /// Refuses arguments from `place` on, which would otherwise be dropped unseen.
    pub fn no_more(&self, place: usize, usage: &str) -> Result<()> {
        if self.arguments[place..].iter().all(Value::is_nil) {
            return Ok(());
        }
        fail(format!("`{}` has too many arguments", self.name), format!("write {}({usage})", self.name))
    }

    /// Reads `([name,] [options])`.
    pub fn making(&self, kind: Kind) -> Result<Making> {
        let (name, place) = self.optional_name()?;
        let making = self.engine.parse(Making { name, ..Making::new(kind, self.id) }, &self.arguments[place])?;
        self.no_more(place + 1, "[name,] [options]").map(|()| making)
    }

    pub fn make(&self, making: Making) -> Result<Value> {
        self.engine.make(self.lua, making).map(|(_, handle)| handle)
    }

    /// Writes options of the thing that it was called on.
    pub fn write<const N: usize>(&self, options: [(&str, Option<Val>); N]) -> Result<Value> {
        let given = options.into_iter().filter_map(|(name, value)| Some((name, value?)));
        let making = given.fold(Making::new(self.kind, self.id), |making, (name, value)| making.with(name, value));
        self.engine.write(self.lua, self.id, making.options).map(|()| Value::Nil)
    }

    pub fn give(&self, value: impl Into<Val>) -> Result<Value> {
        Ok(self.engine.value(self.lua, &value.into(), false)?)
    }

    /// Runs an action on the world, which declaring forbids.
    pub fn act(
        &self,
        action: impl FnOnce(&mut ruleyard_runtime::World) -> ruleyard_runtime::Result<()>,
    ) -> Result<Value> {
        self.engine.playing(self.name)?;
        let done = action(&mut self.engine.world.borrow_mut());
        done.map(|()| Value::Nil).map_err(|error| Trouble::from(error).about(|| self.name.to_owned()))
    }

    pub fn world(&self) -> std::cell::Ref<'_, ruleyard_runtime::World> {
        self.engine.world.borrow()
    }
}
