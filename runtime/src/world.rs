//! The world: making things, reading them and changing them.

use std::collections::VecDeque;

use crate::cause::{Aspect, Tracer};
use crate::combat::Combat;
use crate::digest::mix;
use crate::effect::Effects;
use crate::error::{MAX_ITEMS, invalid};
use crate::interrupt::Interrupt;
use crate::logic::Circuit;
use crate::param::Params;
use crate::sense::Senses;
use crate::space::{Bodies, Lookup, Motion};
use crate::stat::Stats;
use crate::thing::kind::{Holders, Node, Stored};
use crate::thing::path::Paths;
use crate::thing::subscription::Subscribers;
use crate::thing::{Thing, Things};
use crate::tick::Stage;
use crate::time::{Clock, Scheduler};
use crate::{Config, Error, Event, Id, Kind, Random, Result, Room, Settings};

/// Every thing, and the rules that move them on tick by tick.
///
/// It calls no one and reads no clock: drive it with [`advance`](Self::advance). A clone runs on exactly as the
/// original would.
#[derive(Clone, Debug)]
pub struct World {
    pub(crate) things: Things,
    pub(crate) paths: Paths,
    pub(crate) clock: Clock,
    pub(crate) scheduler: Scheduler,
    pub(crate) bodies: Bodies,
    pub(crate) motion: Motion,
    pub(crate) lookup: Lookup,
    pub(crate) senses: Senses,
    pub(crate) circuit: Circuit,
    pub(crate) params: Params,
    pub(crate) stats: Stats,
    pub(crate) effects: Effects,
    pub(crate) combat: Combat,
    pub(crate) subscribers: Subscribers,
    pub(crate) watched: u64,
    pub(crate) stage: Stage,
    /// Events for the next React phase.
    pub(crate) raised: Vec<Event>,
    /// Events of the phase that is under way.
    pub(crate) outbox: VecDeque<Event>,
    pub(crate) overflowed: bool,
    pub(crate) interrupt: Interrupt,
    /// The limit at which a search was dropped, until the caller is told.
    pub(crate) limit_passed: Option<Error>,
    pub(crate) declaring: bool,
    pub(crate) caller_forgets: bool,
    pub(crate) noted: u64,
    pub(crate) tracer: Option<Box<Tracer>>,
}

pub(crate) const MAX_NAME_BYTES: usize = 1000;

/// How deep things may hold one another.
pub(crate) const MAX_DEPTH: usize = 128;

impl World {
    /// An empty world, before its first tick.
    pub fn new(seed: u64) -> Self {
        let mut things = Things::default();
        things.insert(Thing::new(Config { seed, ..Config::default() }.store(), "world".into(), Id::WORLD));
        things.insert(Thing::new(Room::default().store(), "main".into(), Id::WORLD));
        things[Id::MAIN].key = 1;
        Self {
            things,
            paths: Paths::default(),
            clock: Clock::new(Config::default().rate),
            scheduler: Scheduler::default(),
            bodies: Bodies::default(),
            motion: Motion::default(),
            lookup: Lookup::default(),
            senses: Senses::default(),
            circuit: Circuit::default(),
            params: Params::default(),
            stats: Stats::default(),
            effects: Effects::default(),
            combat: Combat::default(),
            subscribers: Subscribers::default(),
            watched: 0,
            stage: Stage::Between,
            raised: Vec::new(),
            outbox: VecDeque::new(),
            overflowed: false,
            interrupt: Interrupt::default(),
            limit_passed: None,
            declaring: true,
            caller_forgets: false,
            noted: 0,
            tracer: None,
        }
    }

    /// About how much memory a clone of it takes.
    #[doc(hidden)]
    pub fn estimated_bytes(&self) -> usize {
        size_of::<Self>() + self.things.estimated_bytes()
    }

    /// Makes a thing. An empty name is the name of its kind.
    ///
    /// ```
    /// use ruleyard_runtime::{Id, Object, Sensor, Settings, World};
    ///
    /// let mut world = World::new(7);
    /// let door = world.add(Id::WORLD, "door", Object::default())?;
    /// let lock = world.add(door, "lock", Sensor::with(|sensor| sensor.range = 3.0))?;
    /// assert_eq!(world.path(lock), "door/lock");
    /// # Ok::<(), ruleyard_runtime::Error>(())
    /// ```
    pub fn add<K: Settings>(&mut self, holder: Id, name: &str, settings: K) -> Result<Id> {
        self.present(holder)?;
        self.insert(holder, name, settings)
    }

    /// Makes a thing that is destroyed from the start, on a holder that may have gone. A reload needs one to stand
    /// for what is newly declared on something that play has destroyed.
    #[doc(hidden)]
    pub fn add_destroyed<K: Settings>(&mut self, holder: Id, name: &str, settings: K) -> Result<Id> {
        let id = self.insert(holder, name, settings)?;
        self.destroy(id).map(|()| id)
    }

    /// Refuses the settings that [`add`](Self::add) would refuse, and makes nothing.
    pub fn check<K: Settings>(&self, holder: Id, settings: &K) -> Result<()> {
        self.kind(holder).ok_or(Error::NoSuch("thing"))?;
        self.check_holder(K::KIND, K::HOLDERS, holder)?;
        settings.check(self, holder, None).and(self.check_wires(&settings.wires()))
    }

    /// Has an object raise `spawn`.
    pub fn spawned(&mut self, object: Id) -> Result<()> {
        self.expect::<crate::Object>(object)?;
        self.raise(object, crate::Happening::Spawn);
        Ok(())
    }

    fn insert<K: Settings>(&mut self, holder: Id, name: &str, settings: K) -> Result<Id> {
        self.check(holder, &settings)?;
        if name.len() > MAX_NAME_BYTES {
            return invalid(format!("the name is {} bytes long", name.len()), format!("use at most {MAX_NAME_BYTES}"));
        }
        let wires = settings.wires();
        if self.things.living >= MAX_ITEMS {
            return Err(Error::Limit("things alive"));
        }
        let name = self.paths.intern(if name.is_empty() { K::KIND.name() } else { name });
        let mut thing = Thing::new(settings.store(), name, holder);
        if K::KIND == Kind::Object && self.things[holder].kind() == Kind::Room {
            thing.scope = Id::WORLD;
        }
        let id = self.things.insert(thing);
        self.claim_path(id);
        self.trace_change(id, Aspect::Made);
        self.connect(id, &wires);
        K::on_create(self, id);
        self.things[id].settled = self.things[id].signal;
        if !self.alive(holder) {
            self.end(id, false);
        }
        Ok(id)
    }

    fn check_holder(&self, kind: Kind, holders: Holders, holder: Id) -> Result<()> {
        let held_by = self.things[holder].kind();
        let is_holder =
            matches!(held_by, Kind::World | Kind::Room | Kind::Object | Kind::Chip | Kind::Effect | Kind::State);
        let wanted = match holders {
            Holders::Any if !is_holder => "the world, a room, an object, a chip, an effect or a state".to_owned(),
            Holders::Placed if !is_holder || self.object_of(holder).is_none() => {
                "an object, or a chip, an effect or a state on one".to_owned()
            }
            Holders::Only(kinds) if !kinds.contains(&held_by) => {
                format!("one of these: {}", kinds.iter().map(|kind| kind.name()).collect::<Vec<_>>().join(", "))
            }
            _ if self.holders(holder).count() > MAX_DEPTH => format!("something held less than {MAX_DEPTH} deep"),
            _ => return Ok(()),
        };
        invalid(format!("{} cannot hold this {}", self.describe(holder), kind.name()), format!("make it on {wanted}"))
    }

    /// The settings of a thing as they are now. They can still be read once it has gone.
    pub fn get<K: Settings>(&self, id: Id) -> Option<K> {
        self.try_node::<K>(id).map(|_| K::read(self, id))
    }

    /// Changes a thing. Only what differs from [`get`](Self::get) takes effect, so the rest runs on undisturbed.
    pub fn set<K: Settings>(&mut self, id: Id, settings: K) -> Result<()> {
        self.edit(id, |old| *old = settings)
    }

    /// Changes some of a thing's settings.
    pub fn edit<K: Settings>(&mut self, id: Id, change: impl FnOnce(&mut K)) -> Result<()> {
        self.expect::<K>(id)?;
        let old = K::read(self, id);
        let mut settings = old.clone();
        change(&mut settings);
        settings.check(self, self.things[id].holder, Some((id, &old)))?;
        let wires = settings.wires();
        let rewired = wires != old.wires();
        if rewired {
            self.check_wires(&wires)?;
        }
        self.node_mut::<K>(id).settings = settings;
        self.trace_set(id);
        if rewired && self.alive(id) {
            self.connect(id, &wires);
        }
        K::on_change(self, id, &old);
        Ok(())
    }

    /// Refuses an id that is not a `K`, or has gone.
    pub(crate) fn expect<K: Settings>(&self, id: Id) -> Result<()> {
        self.try_node::<K>(id).ok_or(Error::NoSuch(K::KIND.name()))?;
        self.present(id)
    }

    pub(crate) fn try_node<K: Settings>(&self, id: Id) -> Option<&Node<K>> {
        K::downcast(&self.things.get(id)?.node)
    }

    pub(crate) fn node<K: crate::thing::kind::Behaviour>(&self, id: Id) -> &Node<K> {
        K::downcast(&self.things[id].node).expect("the caller has checked the kind")
    }

    pub(crate) fn node_mut<K: Settings>(&mut self, id: Id) -> &mut Node<K> {
        K::downcast_mut(&mut self.things[id].node).expect("the caller has checked the kind")
    }

    /// The settings of the world.
    pub fn config(&self) -> &Config {
        &self.node::<Config>(Id::WORLD).settings
    }

    /// What a thing is, unless it has been forgotten.
    pub fn kind(&self, id: Id) -> Option<Kind> {
        self.things.get(id).map(Thing::kind)
    }

    /// The things of a kind that have not gone, oldest first.
    pub fn list(&self, kind: Kind) -> &[Id] {
        self.things.list(kind)
    }

    /// How many things are alive.
    pub fn population(&self) -> usize {
        self.things.living
    }

    /// A number that is greater for things made later.
    pub fn age(&self, id: Id) -> u64 {
        self.things.get(id).map_or(u64::MAX, |thing| thing.serial)
    }

    /// The thing that this one goes with. For an object that is no part, it is the world.
    pub fn holder(&self, id: Id) -> Option<Id> {
        self.things.get(id).filter(|_| id != Id::WORLD).map(|thing| thing.holder)
    }

    /// What a thing holds directly.
    pub fn held(&self, holder: Id) -> impl Iterator<Item = Id> {
        self.things.held(holder)
    }

    /// `id` and each holder above it.
    pub(crate) fn holders(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(self.things.get(id).map(|_| id), |&id| self.holder(id))
    }

    /// The object that a component is on. For an object, itself.
    pub fn object_of(&self, id: Id) -> Option<Id> {
        self.holders(id).find(|&id| self.things[id].kind() == Kind::Object)
    }

    /// Says whether what is made next is declared or made in play, and returns what held before.
    ///
    /// A repeated name gets `#2` in the one case and `@2` in the other. Play starts with the first tick.
    #[doc(hidden)]
    pub fn set_declaring(&mut self, declaring: bool) -> bool {
        std::mem::replace(&mut self.declaring, declaring)
    }

    /// The random stream of a thing, from its start. It depends on the seed and the path alone.
    pub fn random(&self, id: Id) -> Random {
        Random::new(mix(self.config().seed, self.things.get(id).map_or(0, |thing| thing.key)))
    }
}
