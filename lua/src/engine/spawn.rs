//! Making objects from prefabs.

use std::rc::Rc;
use std::sync::Arc;

use mlua::{Function, Lua, Table, Value};
use ruleyard_runtime::{DMat3, DVec3, Emitter, Frame, Id, Kind, Object, Random};

use super::{Declaration, Engine, Making, Record, Result, place};
use crate::api::{Options, spec};
use crate::diagnostic::Diagnostic;

/// All that is needed to spawn an object, or to run its prefab again.
#[derive(Clone, Debug)]
pub(crate) struct Spawning {
    pub prefab: Arc<str>,
    /// A name of its own, and what stands for its line if a reload is to know it by that and not by its path.
    pub identity: Option<(Arc<str>, Option<u64>)>,
    pub options: Options,
    /// Turns its velocity from its rezzer's frame into its room's.
    pub axes: Option<DMat3>,
    /// The stream of `math.random` in the prefab's function; by default, the object's own.
    pub random: Option<Random>,
}

impl Spawning {
    pub fn new(prefab: Arc<str>, options: Options) -> Self {
        Self { prefab, identity: None, options, axes: None, random: None }
    }
}

/// An object that was spawned in play, with all that its prefab declared. The first record is its own.
#[derive(Clone, Debug)]
pub(crate) struct Instance {
    pub spawning: Spawning,
    pub records: Vec<Record>,
}

impl Engine {
    pub fn prefab(&self, name: &str) -> Result<Rc<Options>> {
        let stage = self.stage.borrow();
        stage.prefabs.get(name).cloned().ok_or_else(|| {
            let problem = Diagnostic::new(format!("there is no prefab `{name}`"));
            let problem = problem.help(format!("declare it first: world:prefab(\"{name}\", …)"));
            problem.suggest(name, stage.prefabs.keys().map(|name| &**name)).into()
        })
    }

    /// The settings that a spawn's options, laid over its prefab's, come to.
    pub fn blueprint(&self, spawning: &Spawning) -> Result<(Options, Object)> {
        let mut options = (*self.prefab(&spawning.prefab)?).clone();
        options.overlay(Kind::Object, spawning.options.clone());
        let mut plain = options.clone();
        plain.remove(Kind::Object, "room");
        let object = spec(Kind::Object)
            .build(&self.world.borrow(), &plain)
            .map_err(|trouble| trouble.about(|| format!("object \"{}\"", spawning.prefab)))?;
        Ok((options, object))
    }

    /// Reads a spawn's place, heading and velocity in the frame of `rezzer`.
    pub fn launch(&self, rezzer: Id, mut spawning: Spawning) -> Result<Spawning> {
        const KIND: Kind = Kind::Object;
        let (options, object) = self.blueprint(&spawning)?;
        let world = self.world.borrow();
        world.present(rezzer)?;
        let (Some((room, pos, turn)), Some(frame), Some((yaw, pitch))) =
            (world.reach(rezzer, object.pos), world.frame(rezzer), world.heading(rezzer, object.yaw, object.pitch))
        else {
            return Err(ruleyard_runtime::Error::NoSuch("object").into());
        };
        let (yaw, pitch) = if turn == DMat3::IDENTITY {
            (yaw, pitch)
        } else {
            Frame::angles(turn * Frame::new(yaw, pitch).forward(), yaw)
        };
        let given = &mut spawning.options;
        for (option, value) in [
            ("pos", pos.into()),
            ("room", room.into()),
            ("yaw", yaw.into()),
            ("pitch", pitch.into()),
            ("rezzer", rezzer.into()),
        ] {
            given.set(KIND, option, value);
        }
        if options.get(KIND, "owner").is_none() {
            given.set(KIND, "owner", world.owner(rezzer).into());
        }
        spawning.axes =
            Some(turn * DMat3::from_cols(frame.to_room(DVec3::X), frame.to_room(DVec3::Y), frame.to_room(DVec3::Z)));
        Ok(spawning)
    }

    pub fn spawn(&self, lua: &Lua, mut spawning: Spawning, data: Option<Table>) -> Result<(Id, Value)> {
        if self.declaring.borrow().is_open() {
            return self.build(lua, &mut spawning, data);
        }
        let (made, declaration) = self.declare_instance(lua, &mut spawning, data.clone())?;
        if self.setup.reloadable {
            self.stage.borrow().shelves.spawned_with.raw_set(place(made.0), data)?;
            let mut instances = self.instances.borrow_mut();
            if instances.len() == instances.capacity() {
                instances.retain(|instance| self.lives_on(instance));
                let room = instances.len();
                instances.reserve(room);
            }
            instances.push(Instance { spawning, records: declaration.records });
        }
        Ok(made)
    }

    pub fn lives_on(&self, instance: &Instance) -> bool {
        let world = self.world.borrow();
        instance.records.iter().any(|record| world.alive(record.id))
    }

    /// Spawns as a declaration of its own.
    pub fn declare_instance(
        &self,
        lua: &Lua,
        spawning: &mut Spawning,
        data: Option<Table>,
    ) -> Result<((Id, Value), Declaration)> {
        let mut made = (Id::WORLD, Value::Nil);
        let ran = self.build(lua, spawning, data).map(|built| made = built);
        self.conclude(lua, ran).map(|declaration| (made, declaration))
    }

    fn build(&self, lua: &Lua, spawning: &mut Spawning, data: Option<Table>) -> Result<(Id, Value)> {
        let (mut options, object) = self.blueprint(spawning)?;
        if let Some(axes) = spawning.axes {
            options.set(Kind::Object, "vel", (axes * object.vel + 0.0).into());
        }
        let prefab: Table = self.stage.borrow().realm.raw_get::<Table>("prefabs")?.raw_get(&*spawning.prefab)?;
        let (own_data, function): (Option<Table>, Option<Function>) =
            (prefab.raw_get("data")?, prefab.raw_get("build")?);
        let data = if own_data.is_none() && data.is_none() {
            None
        } else {
            self.library.call(lua, "lib.tables", "instance_data", (own_data, data))?
        };
        let (name, line) = spawning.identity.clone().unwrap_or_else(|| (spawning.prefab.clone(), None));
        let making = Making {
            name: Some(name.clone()),
            generic: line.is_some(),
            line,
            options,
            data,
            ..Making::new(Kind::Object, Id::WORLD)
        };
        let (id, handle) = self.make_as(lua, making, true)?;
        if name != spawning.prefab {
            self.stage.borrow_mut().aliases.insert(id, spawning.prefab.clone());
        }
        if let Some(record) = self.declaring.borrow_mut().record(id) {
            record.prefab = Some(spawning.prefab.clone());
        }
        self.world.borrow_mut().spawned(id)?;
        let Some(function) = function else { return Ok((id, handle)) };
        let random = *spawning.random.get_or_insert_with(|| self.world.borrow().random(id));
        self.declaring.borrow_mut().open(random, Some(id));
        let ran = self.library.guarded.call::<()>((function, &handle));
        self.declaring.borrow_mut().close();
        if ran.is_err() {
            self.world.borrow_mut().destroy(id)?;
        }
        Ok(ran.map(|()| (id, handle))?)
    }

    pub fn emit(&self, lua: &Lua, id: Id) -> Result<()> {
        let (emitter, nozzle, object) = {
            let world = self.world.borrow();
            (world.get::<Emitter>(id).unwrap_or_default(), world.emit_offset(id), world.object_of(id).unwrap_or(id))
        };
        let mut options = Options::default();
        let given = [
            ("pos", nozzle.map(Into::into)),
            ("vel", emitter.vel.map(Into::into)),
            ("lifetime", emitter.lifetime.map(Into::into)),
        ];
        for (option, value) in given.into_iter().filter_map(|(option, value)| Some((option, value?))) {
            options.set(Kind::Object, option, value);
        }
        let (made, _) = self.spawn(lua, self.launch(object, Spawning::new(emitter.prefab, options))?, None)?;
        Ok(self.world.borrow_mut().emitted(id, made)?)
    }
}
