//! Stats: numbers that are worked out from a base and the modifiers that count.
//!
//! A stat is worked out whenever anything that it depends on changes, so reading it is reading its signal. It is
//! wired to the inputs and chips of its modifiers, which ranks it among the gadgets and breaks any loop through it.

mod modifier;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use modifier::StatModifier;

use crate::cause::Aspect;
use crate::digest::digest;
use crate::error::{MAX_MAGNITUDE, finite, require};
use crate::thing::kind::{Behaviour, Holders};
use crate::{Id, Kind, Object, Result, Wire, World};

/// A number of its object's, which each [`StatModifier`] of its name changes. It is a signal, on unless it is 0.
///
/// One named `speed` is the pace of its object's orders and steering.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Stat {
    /// The value with no modifier.
    pub base: f64,
    /// The least value.
    pub min: Option<f64>,
    /// The greatest value.
    pub max: Option<f64>,
}

#[derive(Clone, Debug, Default)]
pub struct StatState {
    /// Oldest first. Those that have been destroyed are dropped when it is next worked out.
    modifiers: Vec<Id>,
    needs_wiring: bool,
    /// Kept while nothing but a new last modifier can have changed it, so that adding many is not quadratic.
    tally: Option<Tally>,
}

/// A stat's base with its oldest modifiers taken in. Going on from it rounds just as starting afresh does.
#[derive(Clone, Copy, Debug)]
struct Tally {
    /// How many modifiers it has taken in, whether they count or not.
    len: usize,
    sum: f64,
    product: f64,
    newest_set: Option<f64>,
}

impl Tally {
    fn new(base: f64) -> Self {
        Self { len: 0, sum: base, product: 1.0, newest_set: None }
    }

    fn take_in(&mut self, world: &World, modifier: Id) {
        self.len += 1;
        if world.modifier_counts(modifier) {
            let (add, mul) = world.contribution(modifier).unwrap_or((0.0, 1.0));
            self.sum = bounded(self.sum + add);
            self.product = bounded(self.product * mul);
            self.newest_set = world.node::<StatModifier>(modifier).settings.set.or(self.newest_set);
        }
    }

    fn value(self, stat: &Stat) -> f64 {
        let value = self.newest_set.unwrap_or_else(|| bounded(self.sum * self.product));
        value.max(stat.min.unwrap_or(f64::MIN)).min(stat.max.unwrap_or(f64::MAX)) + 0.0
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Stats {
    /// The living stats of each object that has any, oldest first.
    of_object: FxHashMap<Id, SmallVec<[Id; 4]>>,
    /// What is to be worked out, by rank and age.
    stale: BTreeMap<(u32, u64), Id>,
    updating: bool,
    /// Whether any stat has ever been wired.
    wired: bool,
}

impl Behaviour for Stat {
    type State = StatState;

    const HOLDERS: Holders = Holders::Only(&[Kind::Object]);

    fn check(&self, _: &World, _: Id, _: Option<(Id, &Self)>) -> Result<()> {
        finite("base", self.base)?;
        let min = self.min.unwrap_or(f64::MIN);
        let max = self.max.unwrap_or(f64::MAX);
        require(min < f64::INFINITY, "min", min, "use a finite number")?;
        require(max > f64::NEG_INFINITY, "max", max, "use a finite number")?;
        require(max >= min, "max", max, &format!("use at least `min`, which is {min}"))
    }

    fn on_create(world: &mut World, id: Id) {
        let object = world.things[id].holder;
        world.stats.of_object.entry(object).or_default().push(id);
        world.mark_stat(id);
        world.refresh_modifiers_under(object);
    }

    fn on_change(world: &mut World, id: Id, _: &Self) {
        Self::evaluate(world, id);
    }

    fn on_destroy(world: &mut World, id: Id) {
        let object = world.things[id].holder;
        if let Some(stats) = world.stats.of_object.get_mut(&object) {
            stats.retain(|other| *other != id);
            if stats.is_empty() {
                world.stats.of_object.remove(&object);
            }
        }
        let modifiers = std::mem::take(&mut world.node_mut::<Self>(id).state.modifiers);
        if world.alive(object) {
            for modifier in modifiers {
                world.bind_modifier(modifier);
            }
        }
    }

    fn evaluate(world: &mut World, id: Id) {
        world.mark_stat(id);
        world.update_stats();
    }

    fn digest(world: &World, id: Id, hash: u64) -> u64 {
        let Self { base, min, max } = world.node::<Self>(id).settings;
        digest!(hash, base, min, max)
    }
}

/// Keeps a result finite, so that no later step can make a NaN of it.
fn bounded(value: f64) -> f64 {
    value.clamp(f64::MIN, f64::MAX)
}

impl World {
    /// An object's own stat of this name. Of several, it is the oldest.
    pub fn stat(&self, object: Id, name: &str) -> Option<Id> {
        self.stats(object).iter().copied().find(|&stat| &*self.things[stat].name == name)
    }

    /// An object's own stats, oldest first.
    pub fn stats(&self, object: Id) -> &[Id] {
        self.stats.of_object.get(&object).map_or(&[], |stats| stats)
    }

    /// The living modifiers of a stat, oldest first, whether they [count](Self::modifier_counts) or not.
    pub fn modifiers(&self, stat: Id) -> impl Iterator<Item = Id> {
        let modifiers = self.try_node::<Stat>(stat).map_or(&[][..], |node| &node.state.modifiers);
        modifiers.iter().copied().filter(|&id| self.alive(id))
    }

    /// How fast an object follows its orders: by its stat `speed`, or else its own [`speed`](Object::speed).
    pub(crate) fn pace(&self, object: Id) -> Option<f64> {
        match self.stat(object, "speed") {
            Some(stat) => Some(self.things[stat].signal.value.clamp(0.0, MAX_MAGNITUDE)),
            None => Some(self.try_node::<Object>(object)?.settings.speed),
        }
    }

    /// Has a stat worked out afresh.
    fn mark_stat(&mut self, id: Id) {
        self.node_mut::<Stat>(id).state.tally = None;
        self.queue_stat(id);
    }

    /// Has a stat worked out, from its tally if it has one.
    fn queue_stat(&mut self, id: Id) {
        self.trace_change(id, Aspect::Set);
        let thing = &self.things[id];
        self.stats.stale.insert((thing.rank, thing.serial), id);
    }

    /// Marks the stats that are wired to `source`, which has come on, gone off or been destroyed.
    #[inline]
    pub(crate) fn mark_stats_reading(&mut self, source: Id) {
        if self.stats.wired {
            let stats = self.readers(source).filter(|&reader| self.things[reader].kind() == Kind::Stat);
            for stat in stats.collect::<SmallVec<[Id; 4]>>() {
                self.because(|world| world.edge_cause(source), |world| world.mark_stat(stat));
            }
        }
    }

    /// Works out each marked stat, and each that depends on one of them.
    #[inline]
    pub(crate) fn update_stats(&mut self) {
        if self.stats.stale.is_empty() || std::mem::replace(&mut self.stats.updating, true) {
            return;
        }
        while let Some((_, id)) = self.stats.stale.pop_first() {
            // The stats of an object that has been destroyed keep their last values.
            if self.alive(id) && self.alive(self.things[id].holder) {
                self.update_stat(id);
            }
        }
        self.stats.updating = false;
    }

    /// Does `work`, and only then works out the stats that it has changed, once each.
    pub(crate) fn batching_stats(&mut self, work: impl FnOnce(&mut Self)) {
        let was_updating = std::mem::replace(&mut self.stats.updating, true);
        work(self);
        self.stats.updating = was_updating;
        self.update_stats();
    }

    fn update_stat(&mut self, id: Id) {
        let StatState { mut modifiers, needs_wiring, tally } = std::mem::take(&mut self.node_mut::<Stat>(id).state);
        if tally.is_none() {
            modifiers.retain(|&modifier| self.alive(modifier));
        }
        if needs_wiring {
            // With no wire at all, `connect` would leave the old ones.
            let conditions = modifiers.iter().flat_map(|&modifier| self.conditions(modifier)).chain([Wire::ON]);
            self.connect(id, &conditions.collect::<Vec<_>>());
            self.rerank();
            self.stats.wired = true;
        }
        let stat = &self.node::<Stat>(id).settings;
        let mut tally = tally.unwrap_or_else(|| Tally::new(stat.base));
        for &modifier in &modifiers[tally.len..] {
            tally.take_in(self, modifier);
        }
        let value = tally.value(stat);
        // What a timer or a loop's last wire carries can change before the stat is marked.
        let tally = self.sources(id).next().is_none().then_some(tally);
        self.node_mut::<Stat>(id).state = StatState { modifiers, needs_wiring: false, tally };
        self.set_signal(id, value.into());
    }
}
