//! Making and changing things.

use std::sync::Arc;

use mlua::{Function, Lua, Table, Value};
use ruleyard_runtime::{Id, Kind};

use super::{Declaration, Engine, Record, Result, Trouble, fail, place};
use crate::api::{Options, Val, spec};

/// A thing to make.
pub(crate) struct Making {
    pub kind: Kind,
    pub holder: Id,
    pub name: Option<Arc<str>>,
    /// Whether `name` is shared with others of its kind, so that only its code tells them apart.
    pub generic: bool,
    /// What stands for its line, if no script's line made it alone.
    pub line: Option<u64>,
    pub options: Options,
    pub code: Option<Function>,
    pub data: Option<Table>,
}

impl Making {
    pub fn new(kind: Kind, holder: Id) -> Self {
        Self {
            kind,
            holder,
            name: None,
            generic: false,
            line: None,
            options: Options::default(),
            code: None,
            data: None,
        }
    }

    pub fn called(self, name: &str) -> Self {
        Self { name: Some(name.into()), generic: true, ..self }
    }

    pub fn with(mut self, option: &str, value: impl Into<Val>) -> Self {
        self.options.set(self.kind, option, value.into());
        self
    }
}

impl Engine {
    /// Refuses an action while declaring.
    pub fn playing(&self, action: &str) -> Result<()> {
        let declaring = self.declaring.borrow();
        if !declaring.is_open() {
            return Ok(());
        }
        let place = if declaring.instance().is_some() { "a prefab's function" } else { "the top level" };
        fail(
            format!("`{action}` cannot be called while declaring: {place} runs again at each save"),
            "call it from a handler: world:on(\"start\", …), or in a prefab self:on(\"spawn\", …)",
        )
    }

    pub fn make(&self, lua: &Lua, making: Making) -> Result<(Id, Value)> {
        let recorded = self.declaring.borrow().is_open();
        self.make_as(lua, making, recorded)
    }

    pub(super) fn make_as(&self, lua: &Lua, mut making: Making, recorded: bool) -> Result<(Id, Value)> {
        let kind = making.kind;
        if kind == Kind::Object && self.world.borrow().kind(making.holder) == Some(Kind::Room) {
            making.options.fill(kind, "room", making.holder.into());
            making.holder = Id::WORLD;
        }
        let name = making.name.as_deref().unwrap_or(kind.name());
        let about = |trouble: Trouble| trouble.about(|| format!("{} \"{name:.80}\"", kind.name()));
        let loose = self.resolve_names(kind, making.holder, &mut making.options).map_err(about)?;
        let id = {
            let (declaring, mut world) = (self.declaring.borrow(), self.world.borrow_mut());
            let own_part = declaring.instance().is_some() && world.object_of(making.holder).is_some();
            let before = world.set_declaring(declaring.loading || own_part);
            let made = spec(kind).add(&mut world, making.holder, name, &making.options, false);
            world.set_declaring(before);
            made.map_err(about)?
        };
        let handle = self.enrol(lua, id)?;
        if let Some(code) = &making.code {
            self.stage.borrow().shelves.code.raw_set(place(id), code)?;
        }
        if let Some(data) = &making.data {
            self.stage.borrow().shelves.data.raw_set(place(id), data)?;
        }
        self.leave_loose(lua, id, loose);
        if self.setup.reloadable {
            self.remember(lua, id, making, recorded);
        }
        self.mind_growth();
        Ok((id, handle))
    }

    fn remember(&self, lua: &Lua, id: Id, making: Making, recorded: bool) {
        let mut stage = self.stage.borrow_mut();
        let origin = Self::caller(lua).and_then(|(file, line)| Some((stage.sources.name(&file)?, line)));
        if !self.declaring.borrow().rehearsing {
            stage.set_origin(id, origin.clone());
        }
        if recorded {
            let line = origin.as_ref().map_or(0, |(file, line)| stage.sources.line_hash(file, *line));
            let Making { kind, holder, name, generic, options, .. } = making;
            self.declaring.borrow_mut().add(Record {
                holder,
                unnamed: generic || name.is_none(),
                line: making.line.unwrap_or(line),
                code: making.code.map_or(0, |code| stage.code_hash(&code)),
                options,
                origin,
                ..Record::bare(id, kind, name.as_deref().unwrap_or(kind.name()))
            });
        }
    }

    /// Writes options of a thing, all or none.
    pub fn write(&self, lua: &Lua, id: Id, mut options: Options) -> Result<()> {
        let (kind, holder) = {
            let world = self.world.borrow();
            world.present(id)?;
            (world.kind(id).unwrap_or(Kind::World), world.holder(id).unwrap_or(Id::WORLD))
        };
        let about = |trouble: Trouble| trouble.about(|| self.describe(id));
        let loose = self.resolve_names(kind, holder, &mut options).map_err(about)?;
        let written = spec(kind).edit(&mut self.world.borrow_mut(), id, &options);
        written.map_err(about)?;
        self.leave_loose(lua, id, loose);
        if let Some(record) = self.declaring.borrow_mut().record(id) {
            record.options.overlay(kind, options);
        }
        Ok(())
    }

    pub fn write_one(&self, lua: &Lua, id: Id, kind: Kind, option: &str, value: impl Into<Val>) -> Result<()> {
        self.write(lua, id, Making::new(kind, id).with(option, value).options)
    }

    /// Ends the outermost declaration, whether it `ran` well or not.
    pub(super) fn conclude(&self, lua: &Lua, ran: Result<()>) -> Result<Declaration> {
        let ran = ran.and_then(|()| self.tie_up(lua));
        let (mut declaration, world) = (self.declaring.borrow_mut().take(), self.world.borrow());
        for record in &mut declaration.records {
            (record.cancelled, record.blocked) = (!world.alive(record.id), world.blocked_owner(record.id));
        }
        ran.map(|()| declaration)
    }
}

impl super::Stage {
    pub fn set_origin(&mut self, id: Id, origin: Option<(Arc<str>, u32)>) {
        if self.origins.len() <= id.index() {
            self.origins.resize(id.index() + 1, None);
        }
        self.origins[id.index()] = origin;
    }

    pub fn code_hash(&self, function: &Function) -> u64 {
        let info = function.info();
        let file = info.source.as_deref().and_then(|source| source.strip_prefix('@')).unwrap_or_default();
        self.sources.function_hash(file, info.line_defined.unwrap_or(0), info.last_line_defined.unwrap_or(0)) | 1
    }
}
