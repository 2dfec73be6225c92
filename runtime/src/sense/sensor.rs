//! Sensors.

use std::f64::consts::PI;
use std::sync::Arc;

use glam::DVec3;

use super::ChannelSlot;
use super::probe::Cone;
use super::snapshot::{ActiveSensor, Shape};
use super::tag::check_color_and_label;
use crate::digest::digest;
use crate::error::{finite, half_angle, magnitude, not_negative, require, vector};
use crate::named::named;
use crate::space::MAX_PORTALS_SEEN;
use crate::thing::kind::{Behaviour, Holders};
use crate::{Color, EPSILON, EventKind, Frame, Id, Object, Result, Signal, World};

named! {
    /// What the value of an active [`Sensor`] tells.
    #[derive(Default)]
    pub enum Reading {
        /// The strongest input among the tags.
        #[default]
        Strength = "strength",
        /// The distance to the farthest.
        Range = "range",
        /// From 1 at `min_range` down to 0 at `range`, for the nearest.
        Closeness = "closeness",
        /// How many there are.
        Count = "count",
    }
}

/// Detects the tags of its colour and label. It is active while it detects enough.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sensor {
    /// Its colour, which cannot be changed.
    pub color: Color,
    /// Its label, which cannot be changed.
    pub label: Option<Arc<str>>,
    /// The greatest distance.
    pub range: f64,
    /// The least distance.
    pub min_range: f64,
    /// Half the angle of its cone.
    pub arc: f64,
    /// How far it is turned from its object.
    pub yaw: f64,
    /// Where it is, in its object's frame.
    pub offset: DVec3,
    /// Whether the two objects must share a layer.
    pub same_layer: bool,
    /// How many tags make it active.
    pub required: u32,
    /// What its value tells.
    pub output: Reading,
    /// Whether walls hide tags.
    pub line_of_sight: bool,
    /// How many portals it sees through.
    pub portals: u32,
    /// Whether it measures along routes, like hearing. `arc`, `line_of_sight` and `portals` then do not apply.
    pub route: bool,
    /// Whether it also detects, for one tick, what was within range at any moment of the tick's travel.
    pub swept: bool,
}

impl Sensor {
    /// Whether more matters to it than where the tags of its own channel are.
    fn depends_on_layout(&self) -> bool {
        self.line_of_sight || self.portals > 0 || self.route || self.swept
    }
}

impl Default for Sensor {
    fn default() -> Self {
        Self {
            color: Color::Green,
            label: None,
            range: 5.0,
            min_range: 0.0,
            arc: PI,
            yaw: 0.0,
            offset: DVec3::ZERO,
            same_layer: false,
            required: 1,
            output: Reading::Strength,
            line_of_sight: false,
            portals: 0,
            route: false,
            swept: false,
        }
    }
}

/// A tag, as a sensor saw it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Detection {
    /// The tag.
    pub tag: Id,
    /// Its object.
    pub object: Id,
    /// How far it is, along the line of sight.
    pub distance: f64,
    /// Where it seems to be, in the sensor's room.
    pub pos: DVec3,
    /// The value of its input.
    pub strength: f64,
}

#[derive(Clone, Debug, Default)]
pub struct SensorState {
    pub(super) channel_slot: Option<ChannelSlot>,
    /// What it sees, oldest tag first. It is kept only if it cannot be read from the snapshot, or something subscribes
    /// to `enter` or `leave`.
    pub(super) seen: Option<Vec<Detection>>,
}

pub(super) fn check_portals(portals: u32) -> Result<()> {
    require(portals <= MAX_PORTALS_SEEN, "portals", portals.into(), "the limit is 16")
}

impl Behaviour for Sensor {
    type State = SensorState;

    const HOLDERS: Holders = Holders::Placed;

    fn check(&self, _: &World, _: Id, old: Option<(Id, &Self)>) -> Result<()> {
        check_color_and_label((self.color, &self.label), old.map(|(_, old)| (old.color, &old.label)))?;
        not_negative("range", self.range).and(magnitude("min_range", self.min_range))?;
        if self.min_range > self.range + EPSILON {
            require(false, "min_range", self.min_range, &format!("use at most `range`, which is {}", self.range))?;
        }
        half_angle(self.arc)
            .and(finite("yaw", self.yaw))
            .and(vector("offset", self.offset))
            .and(check_portals(self.portals))
    }

    fn on_create(world: &mut World, id: Id) {
        world.node_mut::<Self>(id).settings.label.take_if(|label| label.is_empty());
        world.list_on_object(id, true);
        Self::on_change(world, id, &Self::default());
    }

    fn on_change(world: &mut World, id: Id, old: &Self) {
        if world.node::<Self>(id).settings.swept && world.alive(id) {
            world.senses.swept.insert(id);
        } else if old.swept {
            world.senses.swept.remove(&id);
        }
        world.retrack_sensor(id);
    }

    fn on_destroy(world: &mut World, id: Id) {
        world.senses.swept.remove(&id);
        world.keep_detections(id);
        world.list_on_object(id, false);
        world.senses.mark_stale(id);
    }

    fn digest(world: &World, id: Id, hash: u64) -> u64 {
        let Self { range, min_range, arc, yaw, offset, required, route, swept, .. } = world.node::<Self>(id).settings;
        let hash = digest!(hash, world.count(id), range, min_range, arc, yaw, offset, required);
        let hash = if route { digest!(hash, "route") } else { hash };
        if swept { digest!(hash, "swept") } else { hash }
    }
}

impl World {
    pub(super) fn active_sensor(&self, sensor: Id) -> Option<&ActiveSensor> {
        let (channel, slot) = self.node::<Sensor>(sensor).state.channel_slot?;
        self.senses.channels[channel as usize].sensors[slot as usize].as_ref()
    }

    /// How many tags a sensor detected, or objects a scanner or an area found, when it last looked.
    pub fn count(&self, id: Id) -> u32 {
        match self.try_node::<Sensor>(id) {
            Some(node) => node
                .state
                .seen
                .as_ref()
                .map_or_else(|| self.active_sensor(id).map_or(0, |active| active.count), |seen| seen.len() as u32),
            None if self.kind(id) == Some(crate::Kind::Area) => self.node::<crate::Area>(id).state.len() as u32,
            None => self.try_node::<crate::Scanner>(id).map_or(0, |node| node.state.found.len() as u32),
        }
    }

    fn needs_tracking(&self, id: Id) -> bool {
        let sensor = &self.node::<Sensor>(id).settings;
        let filtered = sensor.same_layer || sensor.depends_on_layout() || self.outermost_chip(id).is_some();
        filtered || self.wanted(id, EventKind::Enter) || self.wanted(id, EventKind::Leave)
    }

    /// Tracking starts from the last sensing, so that subscribing raises no false `enter`.
    pub(crate) fn retrack_sensor(&mut self, id: Id) {
        if self.alive(id) {
            if self.needs_tracking(id) {
                self.keep_detections(id);
            }
            self.senses.mark_stale(id);
        }
    }

    /// A sensor as it would look now.
    pub(super) fn make_active_sensor(&self, id: Id) -> ActiveSensor {
        let Sensor { range, min_range, arc, yaw, offset, required, output, .. } = self.node::<Sensor>(id).settings;
        let offset = self.mount_offset(id, offset);
        let cone = Cone::new(arc);
        let shape = (offset != DVec3::ZERO || cone.is_some() || min_range > 0.0).then(|| {
            Box::new(Shape { offset, facing: Frame::new(yaw, 0.0).forward(), forward: DVec3::X, min_range, cone })
        });
        let body = self.body_of(id).0;
        let tracked = self.needs_tracking(id);
        let signal = self.things[id].signal;
        let mut active = ActiveSensor {
            id,
            body,
            pos: DVec3::ZERO,
            range,
            shape,
            required,
            reading: output,
            tracked,
            count: 0,
            signal,
            shortlist: None,
        };
        active.update_pos(&self.bodies);
        active
    }

    pub(super) fn update_sensor_slot(&mut self, id: Id) {
        if let Some((channel, slot)) = self.node_mut::<Sensor>(id).state.channel_slot.take() {
            self.senses.mark_dirty(channel).remove_sensor(slot);
            self.senses.layout_dependent.remove(&id);
        }
        if !self.alive(id) {
            return;
        }
        if !self.enabled(id) {
            self.update_detections(id, Vec::new());
            return self.set_signal(id, Signal::OFF);
        }
        let active = self.make_active_sensor(id);
        let room = self.body_of(id).1;
        let node = self.node_mut::<Sensor>(id);
        node.state.seen.take_if(|_| !active.tracked);
        let key = (room, node.settings.color, node.settings.label.clone());
        let layout_dependent = node.settings.depends_on_layout();
        self.senses.layout_dependent.extend(layout_dependent.then_some(id));
        let channel = self.senses.channel_for(key);
        let slot = self.senses.mark_dirty(channel).add_sensor(active);
        self.node_mut::<Sensor>(id).state.channel_slot = Some((channel, slot));
    }

    pub(super) fn share_layer(&self, sensor: Id, tag: Id) -> bool {
        let layers = |id| self.object_of(id).map(|object| self.node::<Object>(object).settings.layers);
        layers(sensor).zip(layers(tag)).is_some_and(|(a, b)| a.share(b))
    }
}
