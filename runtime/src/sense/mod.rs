//! The Sense phase: tags, the sensors that detect them, and scans for objects.

mod area;
mod area_index;
mod channel;
mod detection;
mod field;
mod hearing;
mod probe;
mod rough_sort;
mod scan;
mod scanner;
mod sensor;
mod shape;
mod shortlist;
mod snapshot;
mod swept;
mod tag;
mod tracking;
mod why;

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub use area::Area;
pub use field::FieldOfView;
pub use scan::{Found, Mask, Scan};
pub use scanner::Scanner;
pub use sensor::{Detection, Reading, Sensor};
pub use shape::Shape;
pub use tag::Tag;
pub use why::{Miss, Verdict};

use crate::time::WakeQueue;
use crate::{Color, Error, Id, Kind, Object, World};
use channel::Channel;

/// A sensor detects only the tags with its own room, colour and label.
type ChannelKey = (Id, Color, Option<Arc<str>>);

/// A channel's index, and a slot among its tags or its sensors.
type ChannelSlot = (u32, u32);

/// With less to do than this, a second thread costs more than it gives.
const MIN_PARALLEL_WORK: usize = 4096;

/// Passing over this many tags takes about as long as one comparison of a collision search.
const TAGS_PER_COMPARISON: usize = 16;

#[derive(Clone, Debug, Default)]
pub(crate) struct Senses {
    channels: Vec<Channel>,
    by_key: FxHashMap<ChannelKey, u32>,
    vacant: Vec<u32>,
    /// The channels in which something has changed.
    dirty: Vec<u32>,
    /// Tags and sensors whose channel slot or settings may be out of date.
    stale: Vec<Id>,
    /// Sensors that walls and portals matter to. Any change may change what they see.
    layout_dependent: FxHashSet<Id>,
    pub layout_changed: bool,
    areas: area_index::AreaIndex,
    /// The living sensors that are swept.
    swept: FxHashSet<Id>,
    /// The farthest that any tag has been from its object.
    longest_offset: f64,
    /// A sensor or a scanner that has passed the limit of views.
    pub too_many_views: Option<Id>,
    /// How many Sense phases there have been.
    phase: u64,
    /// Whether a tag has been destroyed since the last one.
    tag_destroyed: bool,
    /// How many detections have been copied out of the snapshots since the last one.
    copied_detections: usize,
    scanners: WakeQueue,
}

impl Senses {
    pub fn has_swept(&self) -> bool {
        !self.swept.is_empty()
    }

    pub fn mark_stale(&mut self, id: Id) {
        self.stale.push(id);
    }

    fn channel_for(&mut self, key: ChannelKey) -> u32 {
        *self.by_key.entry(key).or_insert_with_key(|key| {
            let channel = Channel::new(key.clone());
            if let Some(index) = self.vacant.pop() {
                self.channels[index as usize] = channel;
                return index;
            }
            self.channels.push(channel);
            self.channels.len() as u32 - 1
        })
    }

    fn mark_dirty(&mut self, index: u32) -> &mut Channel {
        let channel = &mut self.channels[index as usize];
        if !std::mem::replace(&mut channel.dirty, true) {
            self.dirty.push(index);
        }
        channel
    }
}

impl World {
    pub(crate) fn sense(&mut self) {
        self.senses.phase += 1;
        self.senses.tag_destroyed = false;
        self.senses.copied_detections = 0;
        self.sense_areas();
        self.update_slots();
        let everything = self.note_moves();
        let work: usize =
            self.senses.dirty.iter().map(|&index| self.senses.channels[index as usize].work(everything)).sum();
        let senses = &mut self.senses;
        let bodies = &self.bodies;
        let indexed = !senses.layout_dependent.is_empty();
        let sense = |channel: &mut Channel| channel.sense(bodies, everything, indexed, &self.interrupt);
        if work < MIN_PARALLEL_WORK {
            senses.dirty.iter().for_each(|&index| sense(&mut senses.channels[index as usize]));
        } else {
            senses.channels.par_iter_mut().filter(|channel| channel.dirty).for_each(sense);
        }
        self.take_readings();
        if !self.motion.trails.is_empty() {
            // What only passed by is detected for one tick, even if nothing moves in the next.
            self.senses.layout_changed |= self.senses.has_swept();
            self.motion.trails.clear();
        }
        self.run_scanners();
        if self.is_tracing() {
            self.trace_sensed();
        }
    }

    fn update_slots(&mut self) {
        let had_layout_dependent = !self.senses.layout_dependent.is_empty();
        for id in std::mem::take(&mut self.senses.stale) {
            match self.kind(id) {
                Some(Kind::Tag) => self.update_tag_slot(id),
                Some(Kind::Sensor) => self.update_sensor_slot(id),
                _ => {}
            }
        }
        if !had_layout_dependent && !self.senses.layout_dependent.is_empty() {
            self.mark_all_dirty();
        }
    }

    fn mark_all_dirty(&mut self) {
        for index in self.senses.by_key.values().copied().collect::<Vec<_>>() {
            self.senses.mark_dirty(index);
        }
    }

    /// Tells the channels what has moved. Returns true if so much has that it is quicker to read every position.
    fn note_moves(&mut self) -> bool {
        let bodies = &self.bodies;
        let everything = (bodies.moved.len() + bodies.drifting.len()) * 8 > self.list(Kind::Object).len();
        if everything {
            self.mark_all_dirty();
        } else if !self.senses.by_key.is_empty() {
            for &row in bodies.moved.iter().chain(&bodies.drifting) {
                let Some(object) =
                    self.things.get(bodies.ids[row as usize]).and_then(|thing| thing.node.as_kind::<Object>())
                else {
                    continue;
                };
                for &id in &object.state.sensing {
                    let node = &self.things[id].node;
                    if let Some((channel, slot)) = node.as_kind::<Tag>().and_then(|tag| tag.state.channel_slot) {
                        self.senses.mark_dirty(channel).touch_tag(slot);
                    } else if let Some((channel, slot)) =
                        node.as_kind::<Sensor>().and_then(|sensor| sensor.state.channel_slot)
                    {
                        self.senses.mark_dirty(channel).touch_sensor(slot);
                    }
                }
            }
        }
        self.bodies.forget_moves();
        everything
    }

    fn take_readings(&mut self) {
        let anything = std::mem::take(&mut self.senses.layout_changed) || !self.senses.dirty.is_empty();
        let mut tracked: Vec<Id> = self.senses.layout_dependent.iter().copied().filter(|_| anything).collect();
        for &index in &self.senses.dirty {
            let due = self.senses.channels[index as usize].due_tracked.drain(..);
            tracked.extend(due.filter(|id| !self.senses.layout_dependent.contains(id)));
        }
        let seen = self.look_with_all(&tracked);
        while let Some(index) = self.senses.dirty.pop() {
            let channel = &mut self.senses.channels[index as usize];
            channel.dirty = false;
            let mut readings = std::mem::take(&mut channel.readings);
            if channel.is_empty() {
                self.senses.by_key.remove(&channel.key);
                self.senses.vacant.push(index);
            }
            readings.drain(..).filter(|_| seen.is_ok()).for_each(|(sensor, signal)| self.set_signal(sensor, signal));
            self.senses.channels[index as usize].readings = readings;
        }
        match seen {
            Ok(seen) => {
                for (sensor, seen) in tracked.into_iter().zip(seen) {
                    let seen = self.note_too_many_views(sensor, seen);
                    self.update_detections(sensor, seen);
                }
            }
            Err(limit) => self.drop_sensing(limit),
        }
    }

    /// Every sensor keeps its signal and looks again in the next tick, so it does not matter how far the search got.
    fn drop_sensing(&mut self, limit: Error) {
        self.pass_limit(limit);
        for id in self.list(Kind::Sensor).to_vec() {
            if let Some((channel, slot)) = self.node::<Sensor>(id).state.channel_slot {
                let sensor = self.make_active_sensor(id);
                let channel = self.senses.mark_dirty(channel);
                channel.sensors[slot as usize] = Some(sensor);
                channel.touch_sensor(slot);
            }
        }
    }

    /// A sensor or a scanner with too many views sees nothing. The oldest such one is reported.
    fn note_too_many_views<T>(&mut self, id: Id, seen: Option<Vec<T>>) -> Vec<T> {
        if seen.is_none() && self.senses.too_many_views.is_none_or(|other| self.age(id) < self.age(other)) {
            self.senses.too_many_views = Some(id);
        }
        seen.unwrap_or_default()
    }

    fn list_on_object(&mut self, id: Id, listed: bool) {
        let Some(object) = self.object_of(id) else { return };
        let whole_object_goes = !self.alive(object);
        let sensing = &mut self.node_mut::<Object>(object).state.sensing;
        if listed {
            sensing.push(id);
        } else if whole_object_goes {
            sensing.clear();
        } else {
            sensing.retain(|other| *other != id);
        }
    }

    /// The body row of a component's object, and its room.
    fn body_of(&self, id: Id) -> (u32, Id) {
        let row = self.object_of(id).map_or(0, |object| self.node::<Object>(object).state.row);
        (row, self.bodies.room[row as usize])
    }
}
