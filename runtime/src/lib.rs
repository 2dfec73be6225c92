//! A deterministic world of tags, sensors, timers, decaying params, portals and typed damage.
//!
//! Everything in a [`World`] is a *thing*, with an [`Id`], a [`Kind`], a holder and a path. Each kind has
//! [`Settings`], which are plain data. The world calls no one: [`World::advance`] runs it until it has an event to
//! tell or a question to ask. It reads no clock and no file, so one seed and one list of calls always give one run.
//!
//! ```
//! use ruleyard_runtime::{DVec3, EventKind, Happening, Id, Object, Sensor, Settings, Tag, World};
//!
//! let mut world = World::new(7);
//! let player = world.add(Id::WORLD, "player", Object::with(|player| player.vel = DVec3::X))?;
//! world.add(player, "key", Tag::default())?;
//! let door = world.add(Id::WORLD, "door", Object::with(|door| door.pos = DVec3::X * 10.0))?;
//! let lock = world.add(door, "lock", Sensor::with(|lock| lock.range = 3.0))?;
//! world.subscribe(lock, EventKind::Rise)?;
//!
//! let mut open = false;
//! while !open {
//!     world.run_tick(|_, event| open |= event.what == Happening::Rise)?;
//! }
//! assert_eq!(world.time(), 7.0);
//! # Ok::<(), ruleyard_runtime::Error>(())
//! ```

#[doc(hidden)]
pub mod cause;
mod color;
mod combat;
mod config;
mod digest;
mod effect;
mod error;
mod event;
mod hash;
mod interrupt;
mod logic;
mod machine;
mod named;
mod param;
mod sense;
mod space;
mod stat;
mod thing;
mod tick;
mod time;
mod world;

pub use color::Color;
pub use combat::{
    Armor, Blow, C2A_CHANNEL, COMBAT_CHANNEL, COMBAT_LOG_ID, CombatEntry, DamageType, Descriptor, Edition, Flag, Hit,
    Impact, Label, Listener, Message, Moderation, Modifier, Outcome, RuleError, Rules, Volume, lba_channel,
};
pub use config::Config;
pub use digest::Random;
pub use effect::{Application, Applied, Diminish, Effect, EffectType, Refresh};
pub use error::{Error, Result};
pub use event::{Event, EventKind, Happening};
pub use glam::{DAffine3, DMat3, DVec2, DVec3};
pub use logic::{
    Chip, Counter, Delay, Destroyer, Emitter, Gate, Operation, Output, Randomizer, Selector, Signal, Switch, Timer,
    TimerMode, Wire,
};
pub use machine::{InState, Machine, State, Transition};
pub use param::{Decay, Law, Param, ParamState, Within};
pub use sense::{Area, Detection, FieldOfView, Found, Mask, Miss, Reading, Scan, Scanner, Sensor, Shape, Tag, Verdict};
pub use space::{
    Bump, Crossing, Facing, Frame, Hindrance, Layers, Leg, Map, NoWay, Object, Order, Outline, Portal, Ray, RayHit,
    Room, Route, RouteStep, Script, Side, Steering, Target, Trip, Wall,
};
pub use stat::{Stat, StatModifier};
pub use thing::Id;
pub use thing::kind::{Kind, Settings};
pub use thing::subscription::Subscription;
pub use tick::{Phase, Step};
pub use time::{Cooldown, Key, Readout, Role, Rule, Schedule, Task};
pub use world::World;

/// The tolerance of every comparison with a bound: a value this near a bound is the bound.
pub const EPSILON: f64 = 1e-9;
