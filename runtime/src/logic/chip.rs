//! Chips: holders that can be switched off.

use smallvec::smallvec;

use crate::digest::digest;
use crate::error::vector;
use crate::thing::kind::{Behaviour, Wires};
use crate::{DVec3, Id, Kind, Result, Signal, Wire, World};

/// Holds components. While it is off, its tags and sensors are off and its gadgets freeze.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Chip {
    /// Whether it is on.
    pub enable: Wire,
    /// Where on its object all that it holds is, if it is the outermost chip.
    pub offset: DVec3,
}

impl Default for Chip {
    fn default() -> Self {
        Self { enable: Wire::ON, offset: DVec3::ZERO }
    }
}

impl Behaviour for Chip {
    /// Whether `enable` is on, as of the last Logic phase.
    type State = bool;

    fn check(&self, _: &World, _: Id, _: Option<(Id, &Self)>) -> Result<()> {
        vector("offset", self.offset)
    }

    fn wires(&self) -> Wires {
        smallvec![self.enable]
    }

    fn on_create(world: &mut World, id: Id) {
        let enabled = world.last_carried(world.node::<Self>(id).settings.enable).active;
        world.node_mut::<Self>(id).state = enabled;
        world.set_output(id, enabled.into());
    }

    fn on_change(world: &mut World, id: Id, _: &Self) {
        if let Wire::Fixed(signal) = world.node::<Self>(id).settings.enable {
            world.node_mut::<Self>(id).state = signal.active;
        }
        world.refresh_chip(id);
        world.refresh_modifiers_under(id);
        world.wake(id);
    }

    fn evaluate(world: &mut World, id: Id) {
        let enabled = world.input(id, world.node::<Self>(id).settings.enable).active;
        if std::mem::replace(&mut world.node_mut::<Self>(id).state, enabled) != enabled {
            world.refresh_chip(id);
            world.refresh_modifiers_under(id);
        }
        world.set_output(id, enabled.into());
    }

    fn digest(world: &World, id: Id, hash: u64) -> u64 {
        digest!(hash, world.node::<Self>(id).settings.offset)
    }
}

impl World {
    /// The nearest first. A machine and its state do not stand between a chip and what they hold.
    pub(crate) fn chips_above(&self, id: Id) -> impl Iterator<Item = Id> {
        let kind = |holder: &Id| self.things[*holder].kind();
        let within = move |holder: &Id| matches!(kind(holder), Kind::Chip | Kind::Machine | Kind::State);
        self.holders(id).skip(1).take_while(within).filter(move |holder| kind(holder) == Kind::Chip)
    }

    pub(crate) fn outermost_chip(&self, id: Id) -> Option<Id> {
        self.chips_above(id).last()
    }

    /// Whether no chip above a thing is off.
    pub fn enabled(&self, id: Id) -> bool {
        self.chips_above(id).all(|chip| self.node::<Chip>(chip).state)
    }

    /// Where on its object a component is, given its `own` offset.
    pub(crate) fn mount_offset(&self, id: Id, own: DVec3) -> DVec3 {
        self.outermost_chip(id).map_or(own, |chip| self.node::<Chip>(chip).settings.offset)
    }

    /// Whether a gadget's chip is off.
    pub(super) fn frozen(&self, id: Id) -> bool {
        self.chips_above(id).next().is_some_and(|chip| !self.input(id, Wire::From(chip)).active)
    }

    /// Sets the output of a gadget, which is off while it is frozen.
    pub(super) fn set_output(&mut self, id: Id, signal: Signal) {
        self.set_signal(id, if self.frozen(id) { Signal::OFF } else { signal });
    }

    fn refresh_chip(&mut self, chip: Id) {
        for id in self.held(chip).collect::<Vec<_>>() {
            match self.things[id].kind() {
                Kind::Chip | Kind::Machine | Kind::State => self.refresh_chip(id),
                Kind::Tag => self.refresh_tag(id),
                Kind::Sensor => self.senses.mark_stale(id),
                Kind::Scanner => self.refresh_scanner(id),
                _ => {}
            }
        }
    }
}

/// Measures how long a gadget was frozen, so that its deadlines can be put off by as much.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Freeze(Option<f64>);

impl Freeze {
    /// Nothing while frozen; otherwise the seconds that were lost, which are 0 except in the tick that unfreezes it.
    pub fn lost(&mut self, frozen: bool, now: f64) -> Option<f64> {
        if frozen {
            self.0.get_or_insert(now);
            return None;
        }
        Some(self.0.take().map_or(0.0, |since| now - since))
    }
}
