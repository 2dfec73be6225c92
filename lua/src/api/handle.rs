//! Handles: reading their fields, writing them, and finding their methods.

use mlua::{Either, Function, Lua, MetaMethod, UserDataFields, UserDataMethods, UserDataRef, Value};
use ruleyard_runtime::{Id, Kind};

use super::values::from_data;
use super::{Call, Member, Options, Spec, Val, spec};
use crate::diagnostic::Diagnostic;
use crate::engine::{Binder, Engine, Result, Trouble, fail, place};
use crate::formats::data::Data;
use crate::formats::syntax::dotted_call::dotted_call;
use crate::vm::Vm;

/// What a script holds for a thing. There is one for each, so they work as table keys.
pub(crate) struct Handle(pub Id);

pub(super) fn register(vm: &Vm, binder: &Binder) -> mlua::Result<()> {
    let (lua, [writer, namer]) = (vm.lua(), [(); 2].map(|()| binder.clone()));
    let by_number = binder.function(lua, |engine, lua, (this, number): (UserDataRef<Handle>, usize)| {
        let spec = engine.spec_of(this.0)?;
        engine.read_field(lua, this.0, spec, &spec.members[number])
    })?;
    let by_name = binder
        .function(lua, |engine, lua, (this, key): (UserDataRef<Handle>, Value)| engine.look_up(lua, this.0, &key))?;
    let index = vm.indexer(by_number, by_name)?;
    lua.register_userdata_type::<Handle>(|handle| {
        handle.add_meta_field(MetaMethod::Index, index);
        handle.add_meta_method(MetaMethod::NewIndex, move |lua, this, (key, value): (Value, Value)| {
            writer.with(|engine| engine.write_member(lua, this.0, &key, &value))
        });
        handle
            .add_meta_method(MetaMethod::ToString, move |_, this, ()| namer.with(|engine| Ok(engine.describe(this.0))));
    })
}

impl Engine {
    fn spec_of(&self, id: Id) -> Result<&'static Spec> {
        Ok(spec(self.world.borrow().kind(id).ok_or(ruleyard_runtime::Error::NoSuch("thing"))?))
    }

    fn member(&self, id: Id, key: &Value) -> Result<(&'static Spec, &'static Member)> {
        let spec = self.spec_of(id)?;
        if let Some(member) = key.as_string().and_then(|name| spec.find(&name.as_bytes())) {
            return Ok((spec, member));
        }
        let name = key.as_string().map_or_else(|| key.type_name().to_owned(), mlua::String::to_string_lossy);
        let mut problem = Diagnostic::new(format!("{} has no field `{name}`", self.describe(id)))
            .suggest(&name, spec.names_where(|_| true));
        let near = problem.help.as_ref().filter(|help| help.starts_with("did you"));
        let is_maker = |kind| super::spec(kind).find(name.as_bytes()).is_some_and(|member| member.method.is_some());
        let owners =
            [(Kind::Object, "an object: obj"), (Kind::Room, "a room: room"), (Kind::World, "the world: world")];
        if let Some((_, owner)) = owners.into_iter().find(|&(kind, _)| is_maker(kind)) {
            problem = problem.help(format!("call it on {owner}:{name}(…)"));
        } else if spec.has_data {
            let near = near.map(|near| format!("{near} If not, ")).unwrap_or_default();
            problem = problem.help(format!("{near}keep your own values in `.data.{name}`"));
        }
        Err(problem.into())
    }

    /// Reads a member by its name, and notes it so that the next read need not.
    fn look_up(&self, lua: &Lua, id: Id, key: &Value) -> Result<Value> {
        let (spec, member) = self.member(id, key)?;
        let known = &self.known[spec.kind as usize];
        if member.method.is_none() {
            known.raw_set(key, member.number)?;
            return self.read_field(lua, id, spec, member);
        }
        let method = self.method(lua, member.name)?;
        known.raw_set(key, &method)?;
        Ok(Value::Function(method))
    }

    fn read_field(&self, lua: &Lua, id: Id, spec: &Spec, member: &Member) -> Result<Value> {
        let value = spec.read(&self.world.borrow(), id, member);
        if let Some(value) = value {
            return Ok(self.value(lua, &value, true)?);
        }
        let stage = self.stage.borrow();
        if member.name == "results" {
            let pairs = stage.results.iter().flatten().map(|(key, value)| (Data::Text(key.clone()), value.clone()));
            return Ok(from_data(lua, &stage.results.as_ref().map_or(Data::Nil, |_| Data::Map(pairs.collect())))?);
        }
        if member.name != "data" {
            return Ok(stage.shelves.code.raw_get(place(id))?);
        }
        let mut data: Value = stage.shelves.data.raw_get(place(id))?;
        if data.is_nil() {
            data = Value::Table(lua.create_table()?);
            stage.shelves.data.raw_set(place(id), &data)?;
        }
        Ok(data)
    }

    fn write_member(&self, lua: &Lua, id: Id, key: &Value, value: &Value) -> Result<()> {
        let (spec, member @ Member { name, .. }) = self.member(id, key)?;
        self.world.borrow().present(id)?;
        let refuse = |why: &str, help: &str| fail(format!("`{name}` of {} {why}", self.describe(id)), help);
        match (member.option, value) {
            (Some(place), _) if spec.options[place].fixed => {
                refuse("is fixed", "give it in the options, when the thing is made")
            }
            (Some(place), _) => {
                let mut options = Options::default();
                options.put(place, self.val(value)?);
                self.write(lua, id, options)
            }
            (None, _) if !spec.takes(member) => {
                let writable = spec.names_where(|member| {
                    spec.takes(member) && !member.option.is_some_and(|place| spec.options[place].fixed)
                });
                refuse(
                    "cannot be written",
                    &format!(
                        "these can: {}",
                        if writable.is_empty() { "none".to_owned() } else { writable.join(", ") }
                    ),
                )
            }
            (None, Value::Table(_)) if *name == "data" => {
                Ok(self.stage.borrow().shelves.data.raw_set(place(id), value)?)
            }
            (None, _) if *name == "data" => refuse("must be a table", "write { … }"),
            (None, Value::Function(_) | Value::Nil) => {
                self.write_one(lua, id, spec.kind, "computed", Val::Bool(!value.is_nil()))?;
                Ok(self.stage.borrow().shelves.code.raw_set(place(id), value)?)
            }
            (None, _) => refuse("must be a function", "write function() return … end"),
        }
    }

    /// A function that runs the method of this name, of the kind that it is called on.
    fn method(&self, lua: &Lua, name: &'static str) -> mlua::Result<Function> {
        type Arguments = (Either<UserDataRef<Handle>, Value>, Value, Value, Value, Value);
        let by_kind: Vec<_> = Kind::ALL.iter().map(|&kind| spec(kind).find(name.as_bytes())?.method).collect();
        self.binder().function(lua, move |engine, lua, (this, a, b, c, d): Arguments| {
            let misused = || engine.dot_for_colon(lua, name, None);
            let id = this.left().ok_or_else(misused)?.0;
            let kind = engine.spec_of(id)?.kind;
            by_kind[kind as usize].ok_or_else(misused)?(&Call { engine, lua, id, kind, name, arguments: [a, b, c, d] })
                .map_err(|trouble| engine.dot_for_colon(lua, name, Some(trouble)))
        })
    }

    /// The error for a method that failed: `trouble`, unless its line shows that it was called with a dot.
    fn dot_for_colon(&self, lua: &Lua, name: &str, trouble: Option<Trouble>) -> Trouble {
        let stage = self.stage.borrow();
        let line = Self::caller(lua).and_then(|(file, line)| stage.sources.line(&file, line)).unwrap_or_default();
        let call = dotted_call(line, name);
        match trouble {
            Some(trouble) if trouble.0.file.is_some() || call.is_none_or(|call| call.also_with_colon) => trouble,
            _ => {
                let receiver =
                    call.map(|call| call.receiver).filter(|receiver| !receiver.is_empty()).unwrap_or("thing");
                Diagnostic::new(format!("`{name}` was called with a dot, and needs a colon"))
                    .help(format!("write {receiver}:{name}(…)"))
                    .into()
            }
        }
    }
}
