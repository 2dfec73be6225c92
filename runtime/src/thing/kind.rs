//! The kinds of thing, and what each must say about itself.

use std::fmt::Debug;

use smallvec::SmallVec;

use crate::named::named;
use crate::{Id, Result, Wire, World};

/// The settings of one kind of thing, as plain data.
///
/// Pass them to [`World::add`], read them with [`World::get`], and change them with [`World::edit`].
pub trait Settings: Behaviour {
    /// The kind that these settings make.
    const KIND: Kind = <Self as Stored>::STORED_AS;

    /// The defaults, changed by `change`.
    fn with(change: impl FnOnce(&mut Self)) -> Self {
        let mut settings = Self::default();
        change(&mut settings);
        settings
    }
}

/// What can hold a kind.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holders {
    /// The world, a room, an object, a chip, an effect or a state.
    Any,
    /// An object, or any of those holders on one.
    Placed,
    Only(&'static [Kind]),
    /// Any thing at all.
    Everything,
}

pub type Wires = SmallVec<[Wire; 4]>;

/// How a kind takes part in the world. Users cannot name this trait, so they cannot call or implement it.
pub trait Behaviour: Stored + Clone + Debug + Default + Send + Sync + 'static {
    /// What it keeps beside its settings.
    type State: Clone + Debug + Default + Send + Sync;

    const HOLDERS: Holders = Holders::Any;

    /// Refuses settings that break a rule. `old` is the thing that they are to change.
    fn check(&self, _world: &World, _holder: Id, _old: Option<(Id, &Self)>) -> Result<()> {
        Ok(())
    }

    /// Its settings, with what play has changed brought up to date.
    fn read(world: &World, id: Id) -> Self {
        world.node::<Self>(id).settings.clone()
    }

    fn wires(&self) -> Wires {
        Wires::new()
    }

    fn on_create(_world: &mut World, _id: Id) {}

    fn on_change(_world: &mut World, _id: Id, _old: &Self) {}

    /// It has just been destroyed.
    fn on_destroy(_world: &mut World, _id: Id) {}

    /// Follows its wires. Called at most once in a Logic phase, after everything that it reads.
    fn evaluate(_world: &mut World, _id: Id) {}

    /// Hashes its state, beside its path and its signal.
    fn digest(_world: &World, _id: Id, hash: u64) -> u64 {
        hash
    }
}

#[derive(Clone, Debug)]
pub struct Node<K: Behaviour> {
    pub(crate) settings: K,
    pub(crate) state: K::State,
}

/// How a kind is stored in [`AnyNode`].
pub trait Stored: Sized {
    const STORED_AS: Kind;

    fn store(self) -> AnyNode;

    fn downcast(node: &AnyNode) -> Option<&Node<Self>>
    where
        Self: Behaviour;

    fn downcast_mut(node: &mut AnyNode) -> Option<&mut Node<Self>>
    where
        Self: Behaviour;
}

/// The parts of [`Behaviour`] that are called with only a [`Kind`] to hand.
pub(crate) struct Hooks {
    pub on_destroy: fn(&mut World, Id),
    pub evaluate: fn(&mut World, Id),
    pub digest: fn(&World, Id, u64) -> u64,
    pub wires: fn(&World, Id) -> Wires,
}

macro_rules! kinds {
    ($($kind:ident($settings:ident) = $name:literal,)*) => {
        named! {
            /// What a thing is. Each kind has its own [`Settings`].
            pub enum Kind { $($kind = $name,)* }
        }

        #[derive(Clone, Debug)]
        pub enum AnyNode { $($kind(Box<Node<crate::$settings>>),)* }

        impl AnyNode {
            pub(crate) fn kind(&self) -> Kind {
                match self { $(Self::$kind(_) => Kind::$kind,)* }
            }
        }

        impl Kind {
            pub(crate) fn node_size(self) -> usize {
                match self { $(Self::$kind => size_of::<Node<crate::$settings>>(),)* }
            }

            pub(crate) fn hooks(self) -> Hooks {
                match self {
                    $(Self::$kind => Hooks {
                        on_destroy: crate::$settings::on_destroy,
                        evaluate: crate::$settings::evaluate,
                        digest: <crate::$settings as Behaviour>::digest,
                        wires: |world, id| world.node::<crate::$settings>(id).settings.wires(),
                    },)*
                }
            }
        }

        $(impl Settings for crate::$settings {}

        impl Stored for crate::$settings {
            const STORED_AS: Kind = Kind::$kind;

            fn store(self) -> AnyNode {
                AnyNode::$kind(Box::new(Node { settings: self, state: Default::default() }))
            }

            fn downcast(node: &AnyNode) -> Option<&Node<Self>> {
                if let AnyNode::$kind(node) = node { Some(node) } else { None }
            }

            fn downcast_mut(node: &mut AnyNode) -> Option<&mut Node<Self>> {
                if let AnyNode::$kind(node) = node { Some(node) } else { None }
            }
        })*
    };
}

// A kind's number is hashed, so a new one goes last.
kinds! {
    World(Config) = "world",
    Room(Room) = "room",
    Wall(Wall) = "wall",
    Portal(Portal) = "portal",
    Object(Object) = "object",
    Chip(Chip) = "chip",
    Tag(Tag) = "tag",
    Sensor(Sensor) = "sensor",
    Scanner(Scanner) = "scanner",
    Gate(Gate) = "gate",
    Switch(Switch) = "switch",
    Counter(Counter) = "counter",
    Timer(Timer) = "timer",
    Delay(Delay) = "delay",
    Selector(Selector) = "selector",
    Randomizer(Randomizer) = "randomizer",
    Output(Output) = "output",
    Emitter(Emitter) = "emitter",
    Destroyer(Destroyer) = "destroyer",
    Param(Param) = "param",
    Within(Within) = "within",
    Key(Key) = "key",
    Schedule(Schedule) = "schedule",
    Task(Task) = "task",
    Readout(Readout) = "readout",
    Armor(Armor) = "armor",
    Listener(Listener) = "listener",
    Subscription(Subscription) = "subscription",
    Area(Area) = "area",
    Stat(Stat) = "stat",
    Modifier(StatModifier) = "modifier",
    Cooldown(Cooldown) = "cooldown",
    EffectType(EffectType) = "effect type",
    Effect(Effect) = "effect",
    Machine(Machine) = "machine",
    State(State) = "state",
    Transition(Transition) = "transition",
    InState(InState) = "in state",
    Rule(Rule) = "rule",
}

impl Kind {
    /// Whether things of this kind can be wired, and raise `rise`, `fall` and `change`.
    pub fn is_signal(self) -> bool {
        (Self::Sensor..=Self::Key).contains(&self)
            || matches!(self, Self::Chip | Self::Area | Self::Stat | Self::Cooldown | Self::InState)
    }

    /// Whether it takes up a path. A key named `a` must not take the path of an object named `a`.
    pub(crate) fn has_path(self) -> bool {
        !matches!(
            self,
            Self::World
                | Self::Key
                | Self::Readout
                | Self::Rule
                | Self::Subscription
                | Self::Modifier
                | Self::EffectType
        )
    }
}

impl AnyNode {
    pub(crate) fn as_kind<K: Behaviour>(&self) -> Option<&Node<K>> {
        K::downcast(self)
    }
}
