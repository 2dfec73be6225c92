//! Applying effects, and running the function that declares what each holds.

use std::sync::Arc;

use ruleyard_runtime::{Application, Applied, Effect, Id, Kind, Random, World};

use super::{Declaration, Engine, Instance, Recipe, Record, Root};
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::vm::Value;

/// All that is needed to run an effect's function again as it first ran.
#[derive(Clone, Debug)]
pub(crate) struct FirstApplication {
    pub name: Arc<str>,
    pub object: Id,
    pub settings: Effect,
    random: Random,
}

impl Engine {
    /// The error for a name that no effect has. `groups` is whether a group would do too.
    pub fn no_such_effect(&self, name: &str, groups: bool) -> Error {
        let world = self.world();
        let mut known: Vec<&str> =
            world.effect_names().filter(|&known| groups || world.effect_type(known).is_some()).collect();
        known.sort_unstable();
        known.dedup();
        let what = if groups { "effect or group" } else { "effect" };
        let problem = Diagnostic::new(format!("there is no {what} `{name:.80}`"));
        problem.help(format!("define it first: world:effect(\"{name:.80}\", …)")).suggest(name, known).into()
    }

    /// Returns the effect, unless it was resisted.
    pub fn apply_effect(&self, object: Id, name: &str, application: Application) -> Result<Option<Id>> {
        self.world().effect_type(name).ok_or_else(|| self.no_such_effect(name, false))?;
        let applied = self.world_mut().apply(object, name, application);
        match applied.map_err(|error| Error::from(error).about(|| "apply".to_owned()))? {
            Applied::New(effect) => {
                let random = self.world().random(effect);
                let settings = self.world().get(effect).unwrap_or_default();
                let born = self.lua.next_age();
                let Declaration { records, .. } = self.declare_effect(effect, random)?;
                if self.setup.reloadable {
                    self.program_mut().set_origin(effect, records[0].origin.clone());
                    let first = FirstApplication { name: records[0].name.clone(), object, settings, random };
                    self.keep_instance(Instance { recipe: Recipe::Effect(first), records, born });
                } else {
                    self.sample_origin(effect, Kind::Effect);
                }
                self.warn_of_growth();
                Ok(Some(effect))
            }
            Applied::Again(effect) => Ok(Some(effect)),
            _ => Ok(None),
        }
    }

    /// In a dry run, declares a second effect beside the live one.
    pub fn reapply(&self, first: &FirstApplication) -> Result<Declaration> {
        let FirstApplication { name, object, settings, random } = first.clone();
        let mut world = self.world_mut();
        let add = if world.alive(object) { World::add } else { World::add_destroyed };
        let effect = add(&mut world, object, &name, settings)?;
        drop(world);
        self.declare_effect(effect, random)
    }

    /// Runs the function of an effect that has just been made, as a declaration of its own.
    fn declare_effect(&self, effect: Id, random: Random) -> Result<Declaration> {
        let ran = self.create_handle(effect).and_then(|handle| self.fill_effect(effect, &handle, random));
        let declared = self.end_declaration(ran);
        if declared.is_err() {
            self.world_mut().destroy(effect)?;
        }
        declared
    }

    fn fill_effect(&self, effect: Id, handle: &Value, random: Random) -> Result<()> {
        let world = self.world();
        let function = world.effect_type(world.name(effect)).map(|definition| self.stored(Root::Code, definition));
        if self.setup.reloadable {
            let holder = world.holder(effect).unwrap_or(Id::WORLD);
            let origin = world.effect_type(world.name(effect)).and_then(|id| self.program().origin(id).cloned());
            self.declaring.borrow_mut().add(Record {
                holder,
                origin,
                ..Record::bare(effect, Kind::Effect, world.name(effect))
            });
        }
        drop(world);
        let Some(Value::Function(function)) = function else { return Ok(()) };
        self.declaring.borrow_mut().open(random, Some(effect));
        let ran = self.profiled(true, || function.definition(), || self.lua.call_script(&function, &[handle]));
        self.declaring.borrow_mut().close();
        ran.map(drop)
    }
}
