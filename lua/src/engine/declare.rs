//! Making and changing things, and keeping a record of what was declared for the next reload to compare.

use std::sync::Arc;

use mlua::{Function, Lua, Table, Value};
use ruleyard_runtime::{Id, Kind, Random};
use rustc_hash::FxHashMap;

use super::{Engine, Result, Trouble, fail, place};
use crate::api::{Options, Val, spec};
use crate::{Diagnostic, What};

/// One thing, as it was declared.
#[derive(Clone, Debug)]
pub(crate) struct Record {
    pub id: Id,
    pub kind: Kind,
    pub holder: Id,
    pub name: Arc<str>,
    /// Whether it matches by its code, and not by its path.
    pub unnamed: bool,
    /// A hash of the line that made it.
    pub line: u64,
    /// A hash of the text of its function, or 0.
    pub code: u64,
    /// Only those that were given or written, so that no default and nothing derived counts as an edit.
    pub options: Options,
    pub prefab: Option<Arc<str>>,
    pub origin: Option<(Arc<str>, u32)>,
    pub cancelled: bool,
    pub blocked: bool,
}

impl Record {
    pub fn bare(id: Id, kind: Kind, name: &str) -> Self {
        let (options, name) = (Options::default(), name.into());
        Self {
            id,
            kind,
            holder: Id::WORLD,
            name,
            unnamed: false,
            line: 0,
            code: 0,
            options,
            prefab: None,
            origin: None,
            cancelled: false,
            blocked: false,
        }
    }
}

/// What a script's top level, or one run of a prefab, declared.
#[derive(Clone, Debug, Default)]
pub(crate) struct Declaration {
    pub records: Vec<Record>,
    /// Log lines that are held back, since the load may yet fail.
    pub logs: Vec<What>,
}

/// A name that can be checked only once all is declared.
struct Loose {
    id: Id,
    name: Arc<str>,
    origin: Option<(String, u32)>,
    /// The map that gave the name, if no script did.
    map: Option<String>,
}

/// The top level, or a prefab's function.
struct Scope {
    random: Random,
    /// How many draws each line has made, by a hash of its text.
    draws: FxHashMap<u64, u64>,
    instance: Option<Id>,
}

#[derive(Default)]
pub(crate) struct Declaring {
    scopes: Vec<Scope>,
    declaration: Declaration,
    records: FxHashMap<Id, usize>,
    loose: Vec<Loose>,
    /// Whether the top level is running.
    pub loading: bool,
    /// Whether a prefab is being run only to see what it declares.
    pub rehearsing: bool,
}

impl Declaring {
    /// Keeps back a log line while a load or a rehearsal runs; otherwise gives it back.
    pub fn hold(&mut self, what: What) -> Option<What> {
        if !self.loading && !self.rehearsing {
            return Some(what);
        }
        self.declaration.logs.push(what);
        None
    }

    pub fn is_open(&self) -> bool {
        !self.scopes.is_empty()
    }

    pub fn instance(&self) -> Option<Id> {
        self.scopes.last()?.instance
    }

    pub fn open(&mut self, random: Random, instance: Option<Id>) {
        self.scopes.push(Scope { random, draws: FxHashMap::default(), instance });
    }

    pub fn close(&mut self) {
        self.scopes.pop();
    }

    pub fn add(&mut self, record: Record) {
        self.records.insert(record.id, self.declaration.records.len());
        self.declaration.records.push(record);
    }

    pub fn record(&mut self, id: Id) -> Option<&mut Record> {
        self.declaration.records.get_mut(*self.records.get(&id)?)
    }

    /// The stream for one draw by a line with this hash, so that a new draw does not shift the others.
    pub fn draw(&mut self, line: u64) -> Option<Random> {
        let scope = self.scopes.last_mut()?;
        let count = scope.draws.entry(line).or_default();
        *count += 1;
        Some(scope.random.keyed(line.to_le_bytes()).keyed(count.to_le_bytes()))
    }

    pub fn reseed(&mut self, random: Random) {
        if let Some(scope) = self.scopes.last_mut() {
            (scope.random, scope.draws) = (random, FxHashMap::default());
        }
    }
}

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
        self.mind_growth(lua, id);
        Ok((id, handle))
    }

    fn remember(&self, lua: &Lua, id: Id, making: Making, recorded: bool) {
        let mut stage = self.stage.borrow_mut();
        let origin = Self::caller(lua).and_then(|(file, line)| Some((stage.sources.name(&file)?, line)));
        if !self.declaring.borrow().rehearsing {
            stage.set_origin(id, origin.clone());
        }
        if recorded {
            let line =
                origin.as_ref().map_or(0, |(file, line)| stage.sources.hash(file, *line as usize, *line as usize));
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

    /// Turns the names that options may hold into things. Returns one that has to wait until all is declared.
    fn resolve_names(&self, kind: Kind, holder: Id, options: &mut Options) -> Result<Option<Arc<str>>> {
        if matches!(kind, Kind::Object | Kind::Portal)
            && let Some(Val::Text(name)) = options.get(kind, "room")
        {
            options.set(kind, "room", self.find_or_suggest(Id::WORLD, &name.clone(), Kind::Room)?.into());
        }
        let option = match kind {
            Kind::Portal => "to",
            Kind::Emitter => "prefab",
            _ => return Ok(None),
        };
        let Some(Val::Text(name)) = options.get(kind, option).cloned() else { return Ok(None) };
        let found = if kind == Kind::Portal {
            self.find_or_suggest(holder, &name, kind).map(Val::from)
        } else {
            self.prefab(&name).map(|_| name.clone().into())
        };
        match found {
            Ok(value) => options.set(kind, option, value),
            Err(trouble) if !self.declaring.borrow().is_open() => return Err(trouble),
            Err(_) => {
                if kind == Kind::Portal {
                    options.remove(kind, option);
                }
                return Ok(Some(name));
            }
        }
        Ok(None)
    }

    /// The thing of a kind at `path`, from the world or else from `near`.
    pub fn find_or_suggest(&self, near: Id, path: &str, kind: Kind) -> Result<Id> {
        let world = self.world.borrow();
        let main = (kind == Kind::Room && path == "main").then_some(Id::MAIN);
        let found = [Id::WORLD, near]
            .into_iter()
            .filter_map(|holder| world.find(holder, path))
            .chain(main)
            .find(|&id| world.kind(id) == Some(kind));
        found.ok_or_else(|| {
            let paths: Vec<String> = world.list(kind).iter().map(|&id| world.path(id)).collect();
            let problem = Diagnostic::new(format!("there is no {} `{path}`", kind.name()));
            problem.help(format!("make the {} too", kind.name())).suggest(path, paths.iter().map(String::as_str)).into()
        })
    }

    fn leave_loose(&self, lua: &Lua, id: Id, name: Option<Arc<str>>) {
        if let Some(name) = name {
            self.declaring.borrow_mut().loose.push(Loose { id, name, origin: Self::caller(lua), map: None });
        }
    }

    /// Says that the name which `id` has just left loose, if it has, came from a map.
    pub fn blame_loose_end(&self, id: Id, map: &str) {
        if let Some(loose) = self.declaring.borrow_mut().loose.last_mut().filter(|loose| loose.id == id) {
            loose.map = Some(map.to_owned());
        }
    }

    fn tie_up(&self, lua: &Lua) -> Result<()> {
        let loose = std::mem::take(&mut self.declaring.borrow_mut().loose);
        for Loose { id, name, origin, map } in loose {
            let (kind, holder) = (self.world.borrow().kind(id), self.world.borrow().holder(id).unwrap_or(Id::WORLD));
            let tied = match kind {
                Some(Kind::Portal) => self
                    .find_or_suggest(holder, &name, Kind::Portal)
                    .and_then(|to| self.write_one(lua, id, Kind::Portal, "to", to)),
                _ => self.prefab(&name).map(drop),
            };
            if let Err(trouble) = tied {
                let diagnostic = *trouble.about(|| self.describe(id)).0;
                return Err(match (map, origin) {
                    (Some(map), _) => diagnostic.in_file(map),
                    (None, Some((file, line))) => self.place(diagnostic, &file, line),
                    (None, None) => diagnostic,
                }
                .into());
            }
        }
        Ok(())
    }

    /// Ends the outermost declaration, whether it `ran` well or not.
    pub(super) fn conclude(&self, lua: &Lua, ran: Result<()>) -> Result<Declaration> {
        let ran = ran.and_then(|()| self.tie_up(lua));
        let (mut declaring, world) = (self.declaring.borrow_mut(), self.world.borrow());
        let mut declaration = std::mem::take(&mut declaring.declaration);
        *declaring = Declaring { rehearsing: declaring.rehearsing, ..Declaring::default() };
        for record in &mut declaration.records {
            (record.cancelled, record.blocked) = (!world.alive(record.id), world.blocked_owner(record.id));
        }
        ran.map(|()| declaration)
    }

    /// Warns at each tenfold growth during play.
    fn mind_growth(&self, lua: &Lua, id: Id) {
        let population = self.world.borrow().population();
        if population <= self.crowded_at.get() || self.declaring.borrow().loading || self.declaring.borrow().rehearsing
        {
            return;
        }
        let passed = self.crowded_at.replace(self.crowded_at.get().saturating_mul(10));
        let world = self.world.borrow();
        let newest = world.name(self.declaring.borrow().instance().or(world.object_of(id)).unwrap_or(id)).to_owned();
        let warning = Diagnostic::new(format!("more than {passed} things are alive; the newest is a \"{newest}\""));
        let warning = warning.help("give it a `lifetime`, or destroy it when it is done");
        self.report(
            None,
            What::Warn(match Self::caller(lua) {
                Some((file, line)) => self.place(warning, &file, line),
                None => warning,
            }),
        );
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
        self.sources.hash(file, info.line_defined.unwrap_or(0), info.last_line_defined.unwrap_or(0)) | 1
    }
}
