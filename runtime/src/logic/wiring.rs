//! Who reads whom, and in what order they must be evaluated.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::error::{finite, invalid};
use crate::{Id, Kind, Result, Wire, World};

#[derive(Clone, Copy, Debug)]
struct Link {
    source: Id,
    /// Greater for a wire connected later.
    order: u64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Wiring {
    sources: FxHashMap<Id, SmallVec<[Link; 2]>>,
    /// May still name readers that have been destroyed.
    readers: FxHashMap<Id, Vec<Id>>,
    /// Reader and source of each wire that carries the last tick's value.
    feedback: FxHashSet<(Id, Id)>,
    /// Readers whose rank may be wrong.
    rewired: Vec<Id>,
    connected: u64,
}

impl World {
    pub(crate) fn check_wires(&self, wires: &[Wire]) -> Result<()> {
        wires.iter().try_for_each(|&wire| match wire {
            Wire::Fixed(signal) => finite("signal", signal.value),
            Wire::From(source) if self.kind(source).is_none_or(Kind::is_signal) => Ok(()),
            Wire::From(source) => invalid(
                format!("{} is not a signal", self.describe(source)),
                "wire a sensor, a gadget, a key, a param, a boolean or a number",
            ),
        })
    }

    /// The things whose signals `reader` follows, its chip included.
    pub fn sources(&self, reader: Id) -> impl Iterator<Item = Id> {
        self.circuit.wiring.sources.get(&reader).into_iter().flatten().map(|link| link.source)
    }

    /// The living things that follow the signal of `source`.
    pub fn readers(&self, source: Id) -> impl Iterator<Item = Id> {
        self.circuit.wiring.readers.get(&source).into_iter().flatten().copied().filter(|&id| self.alive(id))
    }

    /// Makes `wires` the wires of `reader`. Those that it had already keep their order.
    pub(crate) fn connect(&mut self, reader: Id, wires: &[Wire]) {
        let thing = &self.things[reader];
        let is_gadget = matches!(thing.kind(), Kind::Chip) || (Kind::Gate..=Kind::Destroyer).contains(&thing.kind());
        let chip = if is_gadget { self.chips_above(reader).next() } else { None };
        let owner = Some(thing.holder).filter(|_| matches!(thing.kind(), Kind::Output | Kind::Within));
        // Most things, such as a tag that is always on, have no wire to add or to remove.
        let reads_nothing =
            chip.is_none() && owner.is_none() && wires.iter().all(|wire| matches!(wire, Wire::Fixed(_)));
        if reads_nothing && thing.rank == 0 && !thing.has_readers && !self.circuit.wiring.sources.contains_key(&reader)
        {
            return;
        }
        let sources = wires.iter().filter_map(|wire| if let Wire::From(source) = wire { Some(*source) } else { None });
        let wanted: SmallVec<[Id; 4]> =
            chip.into_iter().chain(owner).chain(sources).filter(|&id| self.alive(id)).collect();
        if wanted.is_empty() && wires.is_empty() {
            return;
        }
        let old = self.circuit.wiring.sources.remove(&reader).unwrap_or_default();
        let mut unwanted: FxHashMap<Id, Link> = old.into_iter().map(|link| (link.source, link)).collect();
        let mut seen = FxHashSet::default();
        let links: SmallVec<[Link; 2]> = (wanted.iter().filter(|&&source| wanted.len() == 1 || seen.insert(source)))
            .map(|&source| unwanted.remove(&source).unwrap_or_else(|| self.link(reader, source)))
            .collect();
        for source in unwanted.into_keys() {
            self.circuit.wiring.feedback.remove(&(reader, source));
            if let Some(readers) = self.circuit.wiring.readers.get_mut(&source) {
                readers.retain(|&other| other != reader);
            }
        }
        if self.things[reader].has_readers || wanted.contains(&reader) {
            self.circuit.wiring.rewired.push(reader);
        } else {
            self.things[reader].rank = links.iter().map(|link| self.things[link.source].rank + 1).max().unwrap_or(0);
        }
        if !links.is_empty() {
            self.circuit.wiring.sources.insert(reader, links);
            self.wake(reader);
        }
    }

    fn link(&mut self, reader: Id, source: Id) -> Link {
        let readers = self.circuit.wiring.readers.entry(source).or_default();
        if readers.len() == readers.capacity() {
            readers.retain(|&id| self.things.alive(id));
            readers.reserve(readers.len());
        }
        readers.push(reader);
        if !std::mem::replace(&mut self.things[source].has_readers, true) && self.things[source].kind() == Kind::Timer {
            self.refresh_timer(source);
        }
        self.circuit.wiring.connected += 1;
        Link { source, order: self.circuit.wiring.connected }
    }

    /// Cuts the wires of a thing that has been destroyed.
    pub(crate) fn disconnect(&mut self, id: Id) {
        if self.circuit.wiring.connected == 0 {
            return;
        }
        for link in self.circuit.wiring.sources.remove(&id).into_iter().flatten() {
            self.circuit.wiring.feedback.remove(&(id, link.source));
        }
        self.mark_stats_reading(id);
        for reader in self.circuit.wiring.readers.remove(&id).into_iter().flatten() {
            if self.alive(reader) {
                self.circuit.wiring.feedback.remove(&(reader, id));
                if !self.circuit.wiring.feedback.is_empty() {
                    self.circuit.wiring.rewired.push(reader);
                }
                self.wake(reader);
            }
        }
    }

    pub(crate) fn closes_loop(&self, reader: Id, wire: Wire) -> bool {
        let feedback = &self.circuit.wiring.feedback;
        matches!(wire, Wire::From(source) if !feedback.is_empty() && feedback.contains(&(reader, source)))
    }

    /// Wakes the readers whose wire closes a loop, or else the others.
    pub(crate) fn wake_readers(&mut self, source: Id, closing: bool) {
        let Some(readers) = self.circuit.wiring.readers.get(&source) else { return };
        let feedback = &self.circuit.wiring.feedback;
        if closing && feedback.is_empty() {
            return;
        }
        for &reader in readers {
            let delayed = !feedback.is_empty() && feedback.contains(&(reader, source));
            if delayed == closing
                && self.things.alive(reader)
                && !std::mem::replace(&mut self.things[reader].queued, true)
            {
                self.circuit.woken.push(reader);
            }
        }
    }

    /// Ranks all that lies downstream of a rewiring, breaking each loop at its newest wire.
    pub(crate) fn rerank(&mut self) {
        if self.circuit.wiring.rewired.is_empty() {
            return;
        }
        let mut open = std::mem::take(&mut self.circuit.wiring.rewired);
        // For each thing still to be ranked, how many of its sources are too.
        let mut waiting: FxHashMap<Id, usize> = FxHashMap::default();
        while let Some(id) = open.pop() {
            if self.alive(id) && waiting.insert(id, 0).is_none() {
                open.extend(self.readers(id));
            }
        }
        let mut affected: Vec<Id> = waiting.keys().copied().collect();
        self.things.sort(&mut affected);
        for &id in &affected {
            for source in self.sources(id).collect::<SmallVec<[Id; 4]>>() {
                if self.circuit.wiring.feedback.remove(&(id, source)) {
                    self.wake(id);
                }
            }
            let count = self.sources(id).filter(|source| waiting.contains_key(source)).count();
            waiting.insert(id, count);
        }
        let mut ready: Vec<Id> = affected.iter().copied().filter(|id| waiting[id] == 0).collect();
        self.rank_from(&mut ready, &mut waiting);
        // What is left lies in a loop, or downstream of one.
        for (reader, source) in self.last_wires_of_loops(&waiting) {
            self.circuit.wiring.feedback.insert((reader, source));
            count_down(&mut waiting, reader, &mut ready);
        }
        self.rank_from(&mut ready, &mut waiting);
    }

    fn rank_from(&mut self, ready: &mut Vec<Id>, waiting: &mut FxHashMap<Id, usize>) {
        while let Some(id) = ready.pop() {
            waiting.remove(&id);
            let direct =
                self.sources(id).filter(|&source| self.alive(source) && !self.closes_loop(id, Wire::From(source)));
            self.things[id].rank = direct.map(|source| self.things[source].rank + 1).max().unwrap_or(0);
            for reader in self.readers(id).filter(|&reader| !self.closes_loop(reader, Wire::From(id))) {
                count_down(waiting, reader, ready);
            }
        }
    }

    /// Reader and source of each wire whose source can be reached from its reader along older wires.
    fn last_wires_of_loops(&self, among: &FxHashMap<Id, usize>) -> Vec<(Id, Id)> {
        let links = |reader: Id| {
            self.circuit
                .wiring
                .sources
                .get(&reader)
                .into_iter()
                .flatten()
                .filter(|link| among.contains_key(&link.source))
        };
        let wires = || among.keys().flat_map(|&reader| links(reader).map(move |link| (reader, link)));
        // Most wires have nothing older after them, which saves the search.
        let mut oldest_out = FxHashMap::default();
        for (_, link) in wires() {
            let oldest = oldest_out.entry(link.source).or_insert(u64::MAX);
            *oldest = link.order.min(*oldest);
        }
        let closes = |&(reader, link): &(Id, &Link)| {
            if oldest_out.get(&reader).is_none_or(|&oldest| oldest > link.order) {
                return false;
            }
            let mut open = vec![link.source];
            let mut seen = FxHashSet::default();
            while let Some(id) = open.pop() {
                if id == reader {
                    return true;
                }
                let older = links(id).filter(|other| other.order < link.order).map(|other| other.source);
                open.extend(older.filter(|&source| seen.insert(source)));
            }
            false
        };
        wires().filter(closes).map(|(reader, link)| (reader, link.source)).collect()
    }
}

fn count_down(waiting: &mut FxHashMap<Id, usize>, reader: Id, ready: &mut Vec<Id>) {
    if let Some(count) = waiting.get_mut(&reader) {
        *count -= 1;
        if *count == 0 {
            ready.push(reader);
        }
    }
}
