//! What every thing has, whatever its kind: an id, a holder, a name and a life.

pub(crate) mod kind;
mod life;
pub(crate) mod path;
pub(crate) mod subscription;

use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use crate::Signal;
use kind::{AnyNode, Kind};
use path::Suffix;

/// Names one thing in one world, and never another.
///
/// Ids have no meaningful order: see [`World::age`](crate::World::age).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Id {
    slot: u32,
    generation: NonZeroU32,
}

impl Id {
    /// The world itself: a holder, and the owner of the [`Config`](crate::Config).
    pub const WORLD: Self = Self { slot: 0, generation: NonZeroU32::MIN };
    /// The room that objects are in unless they are put elsewhere.
    pub const MAIN: Self = Self { slot: 1, generation: NonZeroU32::MIN };

    /// An id that names nothing, in any world.
    pub const NOTHING: Self = Self { slot: NONE, generation: NonZeroU32::MAX };

    /// A small number for side tables. It is reused once the thing is [forgotten](crate::World::forget).
    pub fn index(self) -> usize {
        self.slot as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Life {
    Alive,
    /// Destroyed, until the next Clean phase.
    Dying,
    Gone,
    /// The slot is free.
    Forgotten,
}

const NONE: u32 = u32::MAX;

#[derive(Clone, Debug)]
pub(crate) struct Thing {
    pub node: AnyNode,
    pub name: Arc<str>,
    pub suffix: Suffix,
    /// The thing that its path continues.
    pub scope: Id,
    /// The thing that it goes with.
    pub holder: Id,
    /// A hash of the path, which also tells apart things that had one path in turn.
    pub key: u64,
    /// Whatever can be observed is ordered by this, never by slot, since slots depend on when things are forgotten.
    pub serial: u64,
    pub life: Life,
    pub ended_at: u64,
    /// Whether a rule destroyed it, and not the caller. It then still gets its events.
    pub ended_by_rule: bool,
    /// The kinds of event that have a subscription.
    pub subscribed: u64,
    pub signal: Signal,
    /// The signal as the last Logic phase left it.
    pub settled: Signal,
    pub signal_changed: bool,
    pub queued: bool,
    pub has_readers: bool,
    /// Whether it was there when play began, and its settings have not been written since.
    pub as_declared: bool,
    pub rank: u32,
    /// When a wake queue will next wake it.
    pub wake_time: f64,
    generation: NonZeroU32,
    first_held: u32,
    next: u32,
    /// In a ring, so the first thing held leads to the last.
    previous: u32,
}

impl Thing {
    pub fn new(node: AnyNode, name: Arc<str>, holder: Id) -> Self {
        Self {
            node,
            name,
            suffix: Suffix::None,
            scope: holder,
            holder,
            key: 0,
            serial: 0,
            life: Life::Alive,
            ended_at: 0,
            ended_by_rule: false,
            subscribed: 0,
            signal: Signal::OFF,
            settled: Signal::OFF,
            signal_changed: false,
            queued: false,
            has_readers: false,
            as_declared: false,
            rank: 0,
            wake_time: f64::INFINITY,
            generation: NonZeroU32::MIN,
            first_held: NONE,
            next: NONE,
            previous: NONE,
        }
    }

    pub fn kind(&self) -> Kind {
        self.node.kind()
    }
}

/// Every thing, and who holds it.
#[derive(Clone, Debug)]
pub(crate) struct Things {
    slots: Vec<Thing>,
    free: Vec<u32>,
    made: u64,
    /// For each kind, those not yet gone, oldest first.
    lists: [Vec<Id>; Kind::ALL.len()],
    pub living: usize,
    pub dying: Vec<Id>,
    pub gone: Vec<Id>,
    /// How many had gone, and were kept, when things were last forgotten.
    pub remembered: usize,
}

impl Default for Things {
    fn default() -> Self {
        Self {
            slots: Vec::new(),
            free: Vec::new(),
            made: 0,
            lists: [const { Vec::new() }; Kind::ALL.len()],
            living: 0,
            dying: Vec::new(),
            gone: Vec::new(),
            remembered: 0,
        }
    }
}

impl Things {
    pub fn insert(&mut self, mut thing: Thing) -> Id {
        thing.serial = self.made;
        self.made += 1;
        let id = if let Some(slot) = self.free.pop() {
            let old = &mut self.slots[slot as usize];
            thing.generation = old.generation.checked_add(1).unwrap_or(NonZeroU32::MIN);
            *old = thing;
            self.id_at(slot)
        } else {
            // Unused capacity costs no memory, and a late doubling would hold a large world twice.
            if self.slots.len() == self.slots.capacity() {
                self.slots.reserve_exact(3 * self.slots.len());
            }
            self.slots.push(thing);
            self.id_at(self.slots.len() as u32 - 1)
        };
        self.lists[self[id].kind() as usize].push(id);
        self.living += 1;
        if id != Id::WORLD {
            self.link(id);
        }
        id
    }

    /// About how much memory a copy of them takes, with their entries in the world's other tables.
    pub fn estimated_bytes(&self) -> usize {
        const ENTRIES_OF_ONE: usize = 256;
        let listed = Kind::ALL.iter().map(|&kind| self.list(kind).len() * (kind.node_size() + ENTRIES_OF_ONE));
        let unlisted = self.slots.len().saturating_sub(self.living) * Kind::Object.node_size();
        self.slots.len() * size_of::<Thing>() + listed.sum::<usize>() + unlisted
    }

    fn id_at(&self, slot: u32) -> Id {
        Id { slot, generation: self.slots[slot as usize].generation }
    }

    pub fn get(&self, id: Id) -> Option<&Thing> {
        self.slots.get(id.index()).filter(|thing| thing.generation == id.generation && thing.life != Life::Forgotten)
    }

    pub fn alive(&self, id: Id) -> bool {
        self.get(id).is_some_and(|thing| thing.life == Life::Alive)
    }

    pub fn list(&self, kind: Kind) -> &[Id] {
        &self.lists[kind as usize]
    }

    pub fn mark_as_declared(&mut self) {
        self.slots.iter_mut().for_each(|thing| thing.as_declared = true);
    }

    pub fn sort(&self, ids: &mut [Id]) {
        ids.sort_unstable_by_key(|&id| self[id].serial);
    }

    /// What `holder` holds, in the order in which it came to.
    pub fn held(&self, holder: Id) -> impl Iterator<Item = Id> {
        let some = |slot: u32| (slot != NONE).then_some(slot);
        let first = self.get(holder).and_then(|thing| some(thing.first_held));
        std::iter::successors(first, move |&slot| some(self.slots[slot as usize].next)).map(|slot| self.id_at(slot))
    }

    pub fn set_holder(&mut self, id: Id, holder: Id) {
        self.unlink(id);
        self[id].holder = holder;
        self.link(id);
    }

    fn link(&mut self, id: Id) {
        let holder = self[id].holder;
        let first = self[holder].first_held;
        self[id].next = NONE;
        if first == NONE {
            self[holder].first_held = id.slot;
            self[id].previous = id.slot;
        } else {
            let last = std::mem::replace(&mut self.slots[first as usize].previous, id.slot);
            self.slots[last as usize].next = id.slot;
            self[id].previous = last;
        }
    }

    fn unlink(&mut self, id: Id) {
        let Thing { holder, next, previous, .. } = self[id];
        let first = self[holder].first_held;
        if first == id.slot {
            self[holder].first_held = next;
        } else {
            self.slots[previous as usize].next = next;
        }
        self.slots[if next == NONE { first } else { next } as usize].previous = previous;
    }

    fn index_in_list(&self, id: Id) -> usize {
        self.list(self[id].kind()).partition_point(|&other| self[other].serial < self[id].serial)
    }

    /// Takes `ids` out of their lists, at the cost of one copy for each kind.
    fn unlist(&mut self, ids: &[Id]) {
        let mut indices: Vec<_> = ids.iter().map(|&id| (self[id].kind() as usize, self.index_in_list(id))).collect();
        indices.sort_unstable();
        for of_kind in indices.chunk_by(|a, b| a.0 == b.0) {
            let list = &mut self.lists[of_kind[0].0];
            for (removed, &(_, index)) in of_kind.iter().enumerate() {
                let end = of_kind.get(removed + 1).map_or(list.len(), |next| next.1);
                list.copy_within(index + 1..end, index - removed);
            }
            list.truncate(list.len() - of_kind.len());
        }
    }
}

impl Index<Id> for Things {
    type Output = Thing;

    fn index(&self, id: Id) -> &Thing {
        &self.slots[id.index()]
    }
}

impl IndexMut<Id> for Things {
    fn index_mut(&mut self, id: Id) -> &mut Thing {
        &mut self.slots[id.index()]
    }
}
