//! Freeing the things that have gone, once no script can reach them.

use mlua::{Lua, Table};
use ruleyard_runtime::Id;
use rustc_hash::FxHashSet;

use super::{Engine, Record, Result, place};

impl Engine {
    /// `declared` are kept, since a reload must know that play destroyed them.
    pub fn forget_the_gone(&self, lua: &Lua, declared: &[Record]) -> Result<()> {
        self.drop_waiters(|_| false)?;
        let mut instances = self.instances.borrow_mut();
        instances.retain(|instance| self.lives_on(instance));
        let mut world = self.world.borrow_mut();
        let records = declared.iter().chain(instances.iter().flat_map(|instance| &instance.records));
        let pinned: FxHashSet<Id> =
            records.map(|record| record.id).chain(self.calls.owners()).filter(|&id| world.is_gone(id)).collect();
        let links = lua.create_table()?;
        for id in world.forgettable(|id| pinned.contains(&id)) {
            let reached = world.references(id).filter(|&other| world.is_gone(other));
            links.raw_set(place(id), lua.create_sequence_from(reached.map(place))?)?;
        }
        let shelves = self.stage.borrow().shelves.clone();
        let others = lua.create_sequence_from([shelves.code, shelves.data, shelves.spawned_with])?;
        let wanted: Table = self.library.call(lua, "lib.tables", "let_go", (shelves.handles, others, links))?;
        let forgotten = world.forget(|id| pinned.contains(&id) || wanted.raw_get::<bool>(place(id)).unwrap_or(true));
        let mut stage = self.stage.borrow_mut();
        for id in &forgotten {
            stage.aliases.remove(id);
        }
        Ok(())
    }

    /// The part of a shelf that belongs to living things.
    pub fn living_only(&self, lua: &Lua, whole: &Table) -> Result<Table> {
        let (living, handles) = (lua.create_table()?, self.stage.borrow().shelves.handles.clone());
        whole.for_each(|place: i64, value: mlua::Value| match crate::api::id_of(&handles.raw_get(place)?) {
            Some(id) if self.world.borrow().alive(id) => living.raw_set(place, value),
            _ => Ok(()),
        })?;
        Ok(living)
    }
}
