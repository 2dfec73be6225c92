//! Making objects from prefabs.

use std::cell::Ref;
use std::rc::Rc;
use std::sync::Arc;

use ruleyard_runtime::{DMat3, DVec3, Emitter, Frame, Id, Kind, Object, Random, World};

use super::effects::FirstApplication;
use super::{Declaration, Engine, NewThing, Record, Root};
use crate::diagnostic::Diagnostic;
use crate::error::Result;
use crate::schema::options::Options;
use crate::schema::schema;
use crate::vm::{Function, Table, Value};

/// All that is needed to spawn an object, or to run its prefab again.
#[derive(Clone, Debug)]
pub(crate) struct SpawnRequest {
    pub prefab: Arc<str>,
    /// A name of its own, and what stands for its line if a reload is to know it by that and not by its path.
    pub identity: Option<(Arc<str>, Option<u64>)>,
    pub options: Options,
    /// Turns its velocity from its rezzer's frame into its room's.
    pub axes: Option<DMat3>,
    /// The stream of `math.random` in the prefab's function; by default, the object's own.
    pub random: Option<Random>,
}

impl SpawnRequest {
    pub fn new(prefab: Arc<str>, options: Options) -> Self {
        Self { prefab, identity: None, options, axes: None, random: None }
    }
}

/// How an instance came to be.
#[derive(Clone, Debug)]
pub(crate) enum Recipe {
    Spawn(SpawnRequest),
    Effect(FirstApplication),
}

/// An object that was spawned in play, or an effect, with all that its function declared. The first record is its own.
#[derive(Clone, Debug)]
pub(crate) struct Instance {
    pub recipe: Recipe,
    pub records: Vec<Record>,
    /// The least age of the Lua values that it made.
    pub born: i64,
}

impl Engine {
    pub fn prefab(&self, name: &str) -> Result<Rc<Options>> {
        let program = self.program();
        program.prefabs.get(name).cloned().ok_or_else(|| {
            let problem = Diagnostic::new(format!("there is no prefab `{name}`"));
            let problem = problem.help(format!("declare it first: world:prefab(\"{name}\", …)"));
            problem.suggest(name, program.prefabs.keys().map(|name| &**name)).into()
        })
    }

    /// Defines a prefab, or in play defines it afresh.
    pub fn define_prefab(&self, name: Arc<str>, options: Options, data: Option<&Table>, build: Option<&Function>) {
        let prefab = self.lua.table();
        prefab.set_field("data", data);
        prefab.set_field("build", build);
        self.sandbox_table("prefabs").set_field(&name, prefab);
        self.program_mut().prefabs.insert(name, Rc::new(options));
    }

    /// The objects spawned in play and the effects, if the setup is reloadable. Some may have gone.
    pub fn instances(&self) -> Ref<'_, Vec<Rc<Instance>>> {
        self.instances.borrow()
    }

    pub fn set_instances(&self, instances: Vec<Rc<Instance>>) {
        self.instances.replace(instances);
    }

    /// Runs prefabs or modules on a copy of the world and of its side tables, only to see what they declare. `work` is
    /// given the live world.
    pub fn dry_run<R>(&self, work: impl FnOnce(&World) -> R) -> R {
        const SIDE_TABLES: [Root; 3] = [Root::Handles, Root::Code, Root::Data];
        let side_tables = SIDE_TABLES.map(|root| self.table(root));
        for (root, table) in SIDE_TABLES.into_iter().zip(&side_tables) {
            let copy = self.lua.table_with_capacity(table.len(), 0);
            table.entries().for_each(|(index, value)| copy.set_object(index, value));
            self.set_root(root, copy);
        }
        let copy = self.world().clone();
        let live = self.world.replace(copy);
        self.declaring.borrow_mut().dry_run = true;
        let result = work(&live);
        self.declaring.borrow_mut().dry_run = false;
        self.world.replace(live);
        SIDE_TABLES.into_iter().zip(side_tables).for_each(|(root, table)| self.set_root(root, table));
        result
    }

    /// The settings that a spawn's options, laid over its prefab's, come to.
    pub fn spawn_settings(&self, request: &SpawnRequest) -> Result<(Options, Object)> {
        let mut options = (*self.prefab(&request.prefab)?).clone();
        options.overlay(Kind::Object, request.options.clone());
        let mut plain = options.clone();
        plain.remove(Kind::Object, "room");
        let object = schema(Kind::Object)
            .build(&self.world(), &plain)
            .map_err(|error| error.about(|| format!("object \"{}\"", request.prefab)))?;
        Ok((options, object))
    }

    /// Reads a spawn's position, heading and velocity in the frame of `rezzer`.
    pub fn in_frame_of(&self, rezzer: Id, mut request: SpawnRequest) -> Result<SpawnRequest> {
        const KIND: Kind = Kind::Object;
        let (options, object) = self.spawn_settings(&request)?;
        let world = self.world();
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
        let given = &mut request.options;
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
        request.axes =
            Some(turn * DMat3::from_cols(frame.to_room(DVec3::X), frame.to_room(DVec3::Y), frame.to_room(DVec3::Z)));
        Ok(request)
    }

    pub fn spawn(&self, mut request: SpawnRequest, data: Option<&Table>) -> Result<(Id, Value<'_>)> {
        if self.is_declaring() {
            return self.build(&mut request, data);
        }
        let born = self.lua.next_age();
        let (made, declaration) = self.declare_instance(&mut request, data)?;
        if self.setup.reloadable {
            self.store(Root::SpawnData, made.0, data);
            self.keep_instance(Instance { recipe: Recipe::Spawn(request), records: declaration.records, born });
        }
        Ok(made)
    }

    pub(super) fn keep_instance(&self, mut instance: Instance) {
        instance.records.shrink_to_fit();
        let mut instances = self.instances.borrow_mut();
        if instances.len() == instances.capacity() {
            instances.retain(|instance| self.has_living_part(instance));
            let room = instances.len();
            instances.reserve(room);
        }
        instances.push(Rc::new(instance));
    }

    pub fn has_living_part(&self, instance: &Instance) -> bool {
        let world = self.world();
        instance.records.iter().any(|record| world.alive(record.id))
    }

    /// Spawns as a declaration of its own.
    pub fn declare_instance(
        &self,
        request: &mut SpawnRequest,
        data: Option<&Table>,
    ) -> Result<((Id, Value<'_>), Declaration)> {
        let mut made = (Id::WORLD, Value::Nil);
        let ran = self.build(request, data).map(|built| made = built);
        self.end_declaration(ran).map(|declaration| (made, declaration))
    }

    fn build(&self, request: &mut SpawnRequest, data: Option<&Table>) -> Result<(Id, Value<'_>)> {
        let (mut options, object) = self.spawn_settings(request)?;
        if let Some(axes) = request.axes {
            options.set(Kind::Object, "vel", (axes * object.vel + 0.0).into());
        }
        let prefab = self.sandbox_table("prefabs").get(&*request.prefab).into_table();
        let part = |name| prefab.as_ref().map(|prefab| prefab.get(name)).unwrap_or_default();
        let own_data = part("data").into_table();
        let function = part("build").into_function();
        let data = if own_data.is_none() && data.is_none() {
            None
        } else {
            Some(self.library_table("lib.tables", "instance_data", &[&own_data, &data])?)
        };
        let (name, line) = request.identity.clone().unwrap_or_else(|| (request.prefab.clone(), None));
        let new = NewThing { name: Some(name.clone()), line, options, data, ..NewThing::new(Kind::Object, Id::WORLD) };
        let (id, handle) = self.make_as(new, true)?;
        if name != request.prefab && !self.is_dry_run() {
            self.program_mut().aliases.insert(id, request.prefab.clone());
        }
        if let Some(record) = self.declaring.borrow_mut().record(id) {
            record.prefab = Some(request.prefab.clone());
        }
        self.world_mut().spawned(id)?;
        let Some(function) = function else { return Ok((id, handle)) };
        let random = *request.random.get_or_insert_with(|| self.world().random(id));
        self.declaring.borrow_mut().open(random, Some(id));
        let ran = self.profiled(true, || function.definition(), || self.lua.call_script(&function, &[&handle]));
        self.declaring.borrow_mut().close();
        if ran.is_err() {
            self.world_mut().destroy(id)?;
        }
        ran.map(|_| (id, handle))
    }

    pub fn emit(&self, id: Id) -> Result<()> {
        let emitter = self.world().get::<Emitter>(id).unwrap_or_default();
        let offset = self.world().emit_offset(id);
        let object = self.world().object_of(id).unwrap_or(id);
        let mut options = Options::default();
        let given = [
            ("pos", offset.map(Into::into)),
            ("vel", emitter.vel.map(Into::into)),
            ("lifetime", emitter.lifetime.map(Into::into)),
        ];
        for (option, value) in given.into_iter().filter_map(|(option, value)| Some((option, value?))) {
            options.set(Kind::Object, option, value);
        }
        let (made, _) = self.spawn(self.in_frame_of(object, SpawnRequest::new(emitter.prefab, options))?, None)?;
        Ok(self.world_mut().emitted(id, made)?)
    }
}
