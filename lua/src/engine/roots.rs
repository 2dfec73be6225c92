//! The Lua values that last, and the side tables that hold what Lua keeps for each thing.

use ruleyard_runtime::Id;

use super::Engine;
use crate::error::Result;
use crate::vm::{Handle, Table, ToLua, Value};

#[derive(Clone, Copy)]
pub(crate) enum Root {
    /// The side tables, each by [`side_index`].
    Handles,
    /// The function of a subscription, a schedule, a task and their like.
    Code,
    Data,
    /// The `data` that an instance was spawned with.
    SpawnData,
    /// The program's globals, modules and prefab functions: see `lib/sandbox.lua`.
    Sandbox,
    /// The function of each of the program's tests.
    Tests,
    /// The chunk of each of its files, by name, if the setup is reloadable.
    Chunks,
    /// The coroutine of each handler that waits, by its token.
    Waiting,
    /// The coroutines that run handlers, which scripts must not resume.
    Workers,
    IdleWorker,
    /// While exploring, where each of the script's variables lies.
    Variables,
    /// The modules of our own library that have been loaded.
    Modules,
    /// The table behind each read-only view.
    FrozenContents,
    /// What `tostring` shows in place of each value's address, and at index 1 the last number that was given out.
    Numbers,
    /// What `ruleyard.c2a` is given.
    C2a,
    /// The expressions that have been compiled for reading, by their text.
    Expressions,
    /// The keys of what `detected` gives.
    DetectionShape,
    /// The `data` of the hits that have yet to land, by token, or nil if there is none.
    PendingHitData,
    /// The `data` of each hit that a script holds.
    HitData,
}

impl Root {
    /// Those that belong to one program.
    pub(super) const OF_PROGRAM: [Self; 7] =
        [Self::Handles, Self::Code, Self::Data, Self::SpawnData, Self::Sandbox, Self::Tests, Self::Chunks];
}

pub(crate) fn side_index(id: Id) -> i64 {
    id.index() as i64 + 1
}

impl Engine {
    #[inline]
    pub fn root(&self, root: Root) -> Value<'_> {
        self.lua.root(root as usize)
    }

    pub fn set_root(&self, root: Root, value: impl ToLua) {
        self.lua.set_root(root as usize, value);
    }

    /// A root that is a table from before any script runs.
    #[inline]
    pub fn table(&self, root: Root) -> Table<'_> {
        self.root(root).into_table().expect("this root is a table")
    }

    /// One of the tables of the program's sandbox.
    pub fn sandbox_table(&self, name: &str) -> Table<'_> {
        self.table(Root::Sandbox).get(name).into_table().expect("`lib/sandbox.lua` has made it")
    }

    /// What a side table holds for a thing.
    #[inline]
    pub fn stored(&self, table: Root, id: Id) -> Value<'_> {
        self.table(table).get_index(side_index(id))
    }

    #[inline]
    pub fn store(&self, table: Root, id: Id, value: impl ToLua) {
        self.table(table).set_index(side_index(id), value);
    }

    /// The one handle of a thing.
    #[inline]
    pub fn handle(&self, id: Id) -> Value<'_> {
        if self.world().kind(id).is_some() { self.stored(Root::Handles, id) } else { Value::Nil }
    }

    /// Gives a thing that has just been made its handle.
    pub fn create_handle(&self, id: Id) -> Result<Value<'_>> {
        let handle = self.lua.value(Handle(id));
        self.store(Root::Handles, id, &handle);
        self.lua.check_memory().map(|()| handle)
    }

    /// A thing's `data`, which is made when it is first asked for.
    pub fn data_of(&self, id: Id) -> Table<'_> {
        self.stored(Root::Data, id).into_table().unwrap_or_else(|| {
            let data = self.lua.table();
            self.store(Root::Data, id, &data);
            data
        })
    }

    /// The tables under which lies all that the console can reach. What has gone is left out, since how long it is
    /// remembered differs between runs.
    pub fn script_roots(&self) -> [Table<'_>; 3] {
        [self.table(Root::Sandbox), self.living_only(Root::Code), self.living_only(Root::Data)]
    }

    /// The part of a side table that belongs to living things.
    pub fn living_only(&self, table: Root) -> Table<'_> {
        let (living, handles) = (self.lua.table(), self.table(Root::Handles));
        for (index, value) in self.table(table).entries() {
            let index = index.as_integer().unwrap_or(0);
            if handles.get_index(index).id().is_some_and(|id| self.world().alive(id)) {
                living.set_index(index, value);
            }
        }
        living
    }
}
