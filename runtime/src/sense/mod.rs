//! The Sense phase: tags, the sensors that detect them, and scans for objects.

mod channel;
mod field;
mod probe;
mod scan;
mod scanner;
mod sensor;
mod shortlist;
mod snapshot;
mod tag;
mod why;

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub use field::FieldOfView;
pub use scan::{Found, Mask, Scan};
pub use scanner::Scanner;
pub use sensor::{Detection, Reading, Sensor};
pub use tag::Tag;
pub use why::{Miss, Verdict};

use crate::time::Agenda;
use crate::{Color, Id, Kind, Object, World};
use channel::Channel;

/// Only a tag and a sensor that agree in room, colour and label can meet.
type Tuning = (Id, Color, Option<Arc<str>>);

/// A channel, and a place among its tags or its sensors.
type Seat = (u32, u32);

/// With less to do than this, a second thread costs more than it gives.
const WORTH_THREADS: usize = 4096;

#[derive(Clone, Debug, Default)]
pub(crate) struct Senses {
    channels: Vec<Channel>,
    by_tuning: FxHashMap<Tuning, u32>,
    vacant: Vec<u32>,
    /// The channels in which something has changed.
    stirred: Vec<u32>,
    /// Tags and sensors whose seat or settings may be out of date.
    to_review: Vec<Id>,
    /// Sensors that walls and portals matter to. Any change may change what they see.
    far_sighted: FxHashSet<Id>,
    pub layout_changed: bool,
    /// A sensor or a scanner that has passed the limit of views.
    pub dazzled: Option<Id>,
    /// How many Sense phases there have been.
    phase: u64,
    scanners: Agenda,
}

impl Senses {
    pub fn review(&mut self, id: Id) {
        self.to_review.push(id);
    }

    fn channel_for(&mut self, tuning: Tuning) -> u32 {
        *self.by_tuning.entry(tuning).or_insert_with_key(|tuning| {
            let channel = Channel::new(tuning.clone());
            if let Some(index) = self.vacant.pop() {
                self.channels[index as usize] = channel;
                return index;
            }
            self.channels.push(channel);
            self.channels.len() as u32 - 1
        })
    }

    fn stir(&mut self, index: u32) -> &mut Channel {
        let channel = &mut self.channels[index as usize];
        if !std::mem::replace(&mut channel.stirred, true) {
            self.stirred.push(index);
        }
        channel
    }
}

impl World {
    pub(crate) fn sense(&mut self) {
        self.senses.phase += 1;
        self.review_seats();
        let everything = self.note_moves();
        let work: usize =
            self.senses.stirred.iter().map(|&index| self.senses.channels[index as usize].work(everything)).sum();
        let (senses, bodies) = (&mut self.senses, &self.bodies);
        let indexed = !senses.far_sighted.is_empty();
        if work < WORTH_THREADS {
            senses.stirred.iter().for_each(|&index| senses.channels[index as usize].sense(bodies, everything, indexed));
        } else {
            let stirred = senses.channels.par_iter_mut().filter(|channel| channel.stirred);
            stirred.for_each(|channel| channel.sense(bodies, everything, indexed));
        }
        self.take_readings();
        self.run_scanners();
    }

    fn review_seats(&mut self) {
        let had_far_sight = !self.senses.far_sighted.is_empty();
        for id in std::mem::take(&mut self.senses.to_review) {
            match self.kind(id) {
                Some(Kind::Tag) => self.seat_tag(id),
                Some(Kind::Sensor) => self.seat_sensor(id),
                _ => {}
            }
        }
        if !had_far_sight && !self.senses.far_sighted.is_empty() {
            self.stir_all();
        }
    }

    fn stir_all(&mut self) {
        for index in self.senses.by_tuning.values().copied().collect::<Vec<_>>() {
            self.senses.stir(index);
        }
    }

    /// Tells the channels what has moved. Returns true if so much has that it is quicker to read every place.
    fn note_moves(&mut self) -> bool {
        let bodies = &self.bodies;
        let everything = (bodies.moved.len() + bodies.drifting.len()) * 8 > self.list(Kind::Object).len();
        if everything {
            self.stir_all();
        } else if !self.senses.by_tuning.is_empty() {
            for &row in bodies.moved.iter().chain(&bodies.drifting) {
                let Some(object) =
                    self.things.get(bodies.ids[row as usize]).and_then(|thing| thing.state.as_kind::<Object>())
                else {
                    continue;
                };
                for &id in &object.run.sensing {
                    let state = &self.things[id].state;
                    if let Some((channel, place)) = state.as_kind::<Tag>().and_then(|tag| tag.run.seat) {
                        self.senses.stir(channel).touch_tag(place);
                    } else if let Some((channel, place)) = state.as_kind::<Sensor>().and_then(|sensor| sensor.run.seat)
                    {
                        self.senses.stir(channel).touch_eye(place);
                    }
                }
            }
        }
        self.bodies.forget_moves();
        everything
    }

    fn take_readings(&mut self) {
        let anything = std::mem::take(&mut self.senses.layout_changed) || !self.senses.stirred.is_empty();
        let mut tracked: Vec<Id> = self.senses.far_sighted.iter().copied().filter(|_| anything).collect();
        while let Some(index) = self.senses.stirred.pop() {
            let channel = &mut self.senses.channels[index as usize];
            channel.stirred = false;
            tracked.extend(channel.due_tracked.drain(..).filter(|id| !self.senses.far_sighted.contains(id)));
            let mut readings = std::mem::take(&mut channel.readings);
            if channel.is_empty() {
                self.senses.by_tuning.remove(&channel.tuning);
                self.senses.vacant.push(index);
            }
            readings.drain(..).for_each(|(sensor, signal)| self.set_signal(sensor, signal));
            self.senses.channels[index as usize].readings = readings;
        }
        let seen: Vec<_> = if tracked.len() * 16 < WORTH_THREADS {
            tracked.iter().map(|&sensor| self.look(sensor)).collect()
        } else {
            tracked.par_iter().map(|&sensor| self.look(sensor)).collect()
        };
        for (sensor, seen) in tracked.into_iter().zip(seen) {
            let seen = self.unless_dazzled(sensor, seen);
            self.compare_sightings(sensor, seen);
        }
    }

    /// What has too many views sees nothing, and the oldest such is told of.
    fn unless_dazzled<T>(&mut self, id: Id, seen: Option<Vec<T>>) -> Vec<T> {
        if seen.is_none() && self.senses.dazzled.is_none_or(|other| self.age(id) < self.age(other)) {
            self.senses.dazzled = Some(id);
        }
        seen.unwrap_or_default()
    }

    fn list_on_object(&mut self, id: Id, listed: bool) {
        let Some(object) = self.object_of(id) else { return };
        let whole_object_goes = !self.alive(object);
        let sensing = &mut self.node_mut::<Object>(object).run.sensing;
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
        let row = self.object_of(id).map_or(0, |object| self.node::<Object>(object).run.row);
        (row, self.bodies.room[row as usize])
    }
}
