//! Making and changing things.

use std::sync::Arc;

use ruleyard_runtime::{Id, Kind};

use super::{Declaration, Engine, Record, Root};
use crate::error::{Error, Result, fail};
use crate::schema::options::Options;
use crate::schema::schema;
use crate::schema::val::Val;
use crate::vm::{Function, Table, Value};

/// A thing to make.
pub(crate) struct NewThing<'a> {
    pub kind: Kind,
    pub holder: Id,
    pub name: Option<Arc<str>>,
    /// What stands for its line, if no script's line made it alone.
    pub line: Option<u64>,
    pub options: Options,
    pub code: Option<Function<'a>>,
    pub data: Option<Table<'a>>,
}

impl NewThing<'_> {
    pub fn new(kind: Kind, holder: Id) -> Self {
        let options = Options::default();
        Self { kind, holder, name: None, line: None, options, code: None, data: None }
    }

    pub fn called(self, name: &str) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    pub fn with(mut self, option: &str, value: impl Into<Val>) -> Self {
        self.options.set(self.kind, option, value.into());
        self
    }
}

impl Engine {
    /// Whether the top level or a prefab's function is running.
    #[inline]
    pub fn is_declaring(&self) -> bool {
        self.declaring.borrow().is_open()
    }

    /// Whether the top level is running.
    pub fn is_loading(&self) -> bool {
        self.declaring.borrow().loading
    }

    /// Whether a prefab is being run only to see what it declares.
    pub fn is_dry_run(&self) -> bool {
        self.declaring.borrow().dry_run
    }

    /// The object whose prefab's function is running, or the effect whose own is.
    pub fn declaring_instance(&self) -> Option<Id> {
        self.declaring.borrow().instance()
    }

    /// Refuses an action while declaring.
    #[inline]
    pub fn check_playing(&self, action: &str) -> Result<()> {
        if !self.is_declaring() {
            return Ok(());
        }
        let from_handler = "call it from a handler: world:on(\"start\", …), or in a prefab self:on(\"spawn\", …)";
        let (code, help) = match self.declaring_instance().and_then(|id| self.world().kind(id)) {
            Some(Kind::Effect) => ("an effect's function", "call it from a task: effect:task(function() … end)"),
            Some(_) => ("a prefab's function", from_handler),
            None => ("the top level", from_handler),
        };
        fail(format!("`{action}` cannot be called while declaring: {code} runs again at each save"), help)
    }

    pub fn make(&self, new: NewThing) -> Result<(Id, Value<'_>)> {
        self.make_as(new, self.is_declaring())
    }

    pub(super) fn make_as(&self, mut new: NewThing, recorded: bool) -> Result<(Id, Value<'_>)> {
        let kind = new.kind;
        if kind == Kind::Object && self.world().kind(new.holder) == Some(Kind::Room) {
            new.options.fill(kind, "room", new.holder.into());
            new.holder = Id::WORLD;
        }
        let name = new.name.as_deref().unwrap_or(kind.name());
        let about = |error: Error| error.about(|| format!("{} \"{name:.80}\"", kind.name()));
        let unresolved = self.resolve_names(kind, new.holder, &mut new.options).map_err(about)?;
        let id = {
            let mut world = self.world_mut();
            let own_part = self.declaring_instance().is_some() && world.object_of(new.holder).is_some();
            let before = world.set_declaring(self.is_loading() || own_part);
            let made = schema(kind).add(&mut world, new.holder, name, &new.options, false);
            world.set_declaring(before);
            made.map_err(about)?
        };
        let handle = self.create_handle(id)?;
        if let Some(code) = &new.code {
            self.store(Root::Code, id, code);
            self.note_handler(id, &Value::Function(code.clone()), false);
        }
        if let Some(data) = &new.data {
            self.store(Root::Data, id, data);
        }
        self.resolve_later(id, unresolved);
        if self.setup.reloadable {
            self.remember(id, new, recorded);
        } else {
            self.sample_origin(id, kind);
        }
        self.warn_of_growth();
        Ok((id, handle))
    }

    fn remember(&self, id: Id, new: NewThing, recorded: bool) {
        let origin = self.caller();
        if !self.is_dry_run() {
            self.program_mut().set_origin(id, origin.clone());
        }
        if recorded {
            let sources = &self.program().sources;
            let NewThing { kind, holder, name, options, line, code, .. } = new;
            self.declaring.borrow_mut().add(Record {
                holder,
                line: line.or(origin.as_ref().map(|origin| sources.line_hash(origin))).unwrap_or(0),
                code: code.map_or(0, |code| sources.code_hash(&code)),
                options,
                origin,
                ..Record::bare(id, kind, name.unwrap_or_else(|| kind.name().into()))
            });
        }
    }

    /// Writes options of a thing, all or none.
    pub fn write(&self, id: Id, mut options: Options) -> Result<()> {
        let (kind, holder) = {
            let world = self.world();
            world.present(id)?;
            (world.kind(id).unwrap_or(Kind::World), world.holder(id).unwrap_or(Id::WORLD))
        };
        let about = |error: Error| error.about(|| self.describe(id));
        let unresolved = self.resolve_names(kind, holder, &mut options).map_err(about)?;
        let written = schema(kind).edit(&mut self.world_mut(), id, &options);
        written.map_err(about)?;
        self.resolve_later(id, unresolved);
        if let Some(record) = self.declaring.borrow_mut().record(id) {
            record.options.overlay(kind, options);
        }
        Ok(())
    }

    pub fn write_one(&self, id: Id, kind: Kind, option: &str, value: impl Into<Val>) -> Result<()> {
        self.write(id, NewThing::new(kind, id).with(option, value).options)
    }

    /// Ends the outermost declaration, whether it `ran` well or not.
    pub(super) fn end_declaration(&self, ran: Result<()>) -> Result<Declaration> {
        self.end_unfinished_line();
        let ran = ran.and_then(|()| self.resolve_forward_references());
        let mut declaration = self.declaring.borrow_mut().finish();
        let world = self.world();
        for record in &mut declaration.records {
            record.cancelled = !world.alive(record.id);
            record.blocked = world.blocked_owner(record.id);
        }
        ran.map(|()| declaration)
    }
}
