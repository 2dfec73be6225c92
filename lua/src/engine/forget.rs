//! Freeing the things that have gone, once no script can reach them.

use ruleyard_runtime::Id;
use rustc_hash::FxHashSet;

use super::{Engine, Recipe, Record, Root, side_index};
use crate::error::Result;

impl Engine {
    /// `declared` are kept, since a reload must know that play destroyed them.
    pub fn forget_gone_things(&self, declared: &[Record]) -> Result<()> {
        self.drop_waiters(|_| false)?;
        let _ties = self.tie_handles_to_hits();
        let mut instances = self.instances.borrow_mut();
        instances.retain(|instance| self.has_living_part(instance));
        let mut world = self.world_mut();
        let records = declared.iter().chain(instances.iter().flat_map(|instance| &instance.records));
        let sources = instances.iter().filter_map(|instance| match &instance.recipe {
            Recipe::Effect(first) => first.settings.source,
            Recipe::Spawn(_) => None,
        });
        let needed = records.map(|record| record.id).chain(sources).chain(self.owners_of_waiters());
        let pinned: FxHashSet<Id> = needed.filter(|&id| world.is_gone(id)).collect();
        let links = self.lua.table();
        for id in world.forgettable(|id| pinned.contains(&id)) {
            let reached = world.references(id).filter(|&other| world.is_gone(other));
            links.set_index(side_index(id), self.lua.list(reached.map(side_index)));
        }
        let others = self.lua.list([Root::Code, Root::Data, Root::SpawnData].map(|root| self.root(root)));
        let held =
            self.library_table("lib.tables", "release_handles", &[&self.root(Root::Handles), &others, &links])?;
        let forgotten = world.forget(|id| pinned.contains(&id) || held.get_index(side_index(id)).is_truthy());
        let mut program = self.program_mut();
        for &id in &forgotten {
            program.aliases.remove(id);
            program.sampled_origins.remove(&id);
        }
        Ok(())
    }
}
