//! What hits keep alive: their `data`, for which the world carries a number, and the things that they name.

use std::num::NonZeroU32;

use ruleyard_runtime::Hit;

use super::{Engine, Root};
use crate::vm::{HeldHit, Table, Value};

impl Engine {
    /// Keeps the `data` of a hit that is about to be sent, until that has landed.
    pub fn keep_hit_data(&self, data: &Table) -> NonZeroU32 {
        let token = NonZeroU32::MIN.saturating_add((self.new_token() % u64::from(u32::MAX)) as u32);
        let pending = self.root(Root::PendingHitData).into_table().unwrap_or_else(|| self.lua.table());
        pending.set_index(token.get().into(), data);
        self.set_root(Root::PendingHitData, pending);
        token
    }

    /// A hit as handlers get it. Its `data` lasts as long as they keep it.
    pub fn hit_value(&self, held: HeldHit) -> Value<'_> {
        let value = self.lua.value(held);
        if let Some(token) = held.hit.token
            && let Value::Table(pending) = self.root(Root::PendingHitData)
        {
            self.table(Root::HitData).set_object(&value, pending.get_index(token.get().into()));
        }
        value
    }

    /// While the table that this gives is held, each hit keeps the handles of the things that it names and that have
    /// gone. The hits are searched for, since noting each as it is made would slow a flood of them.
    pub(super) fn tie_handles_to_hits(&self) -> Table<'_> {
        let ties = self.lua.table_with_weak_keys();
        let world = self.world();
        let hits = self.lua.all_userdata::<HeldHit>();
        for value in hits.items() {
            let Some(HeldHit { hit, .. }) = value.read() else { continue };
            let named = [Some(hit.target), hit.source, hit.owner];
            if named.iter().flatten().any(|&id| world.is_gone(id)) {
                ties.set_object(&value, self.lua.list(named.iter().flatten().map(|&id| self.handle(id))));
            }
        }
        ties
    }

    /// Lets go of the `data` of the hits that this tick has dealt with.
    pub fn release_hit_data(&self) {
        let Value::Table(before) = self.root(Root::PendingHitData) else { return };
        let world = self.world();
        let mut pending = None;
        for token in world.pending_hits().iter().filter_map(|hit: &Hit| Some(i64::from(hit.token?.get()))) {
            pending.get_or_insert_with(|| self.lua.table()).set_index(token, before.get_index(token));
        }
        self.set_root(Root::PendingHitData, pending);
    }
}
