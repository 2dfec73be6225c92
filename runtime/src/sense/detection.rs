//! The list of what a sensor detects: read from the snapshot when asked for, or kept for a tracked sensor.

use std::cmp::Ordering;

use glam::DVec3;

use super::probe::{Probe, Tally};
use super::rough_sort::{BATCH, roughly_nearest_first, roughly_oldest_first};
use super::snapshot::Member;
use crate::space::Blockers;
use crate::{Detection, EPSILON, EventKind, Happening, Id, Sensor, Tag, World};

impl Member {
    fn detection(&self, pos: DVec3, way: DVec3) -> Detection {
        Detection { tag: self.tag, object: self.object, distance: way.length(), pos, strength: self.strength }
    }
}

/// Detections in the order found, each with its tag's age.
struct Unsorted(Vec<(u64, Detection)>);

impl Unsorted {
    fn new() -> Self {
        Self(Vec::with_capacity(BATCH / 2))
    }

    #[inline]
    fn push(&mut self, member: &Member, pos: DVec3, way: DVec3) {
        self.0.push((member.age, member.detection(pos, way)));
    }

    /// A tag that was found in several views is listed once: the nearest, or of equals the first found.
    fn by_age(self) -> Vec<Detection> {
        let Self(mut found) = self;
        if found.len() <= BATCH {
            let mut sorted = Vec::with_capacity(found.len());
            let mut last = None;
            let mut ascending = true;
            sorted.extend(roughly_oldest_first(found.iter().map(|found| found.0)).map(|index| {
                let (age, detection) = found[index];
                ascending &= last.replace(age) < Some(age);
                detection
            }));
            if ascending {
                return sorted;
            }
        }
        found.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.distance.total_cmp(&b.1.distance)));
        found.dedup_by_key(|found| found.0);
        found.iter().map(|found| found.1).collect()
    }
}

impl World {
    /// What a sensor detected at the last sensing, nearest first, less any tag destroyed since.
    pub fn detected(&self, sensor: Id) -> Vec<Detection> {
        let mut seen = Vec::new();
        self.detected_into(sensor, &mut seen);
        seen
    }

    /// Replaces the contents of `out` with what [`detected`](Self::detected) gives. It allocates only to grow `out`.
    #[doc(hidden)]
    pub fn detected_into(&self, sensor: Id, out: &mut Vec<Detection>) {
        out.clear();
        let Some(node) = self.try_node::<Sensor>(sensor) else { return };
        if let Some(seen) = &node.state.seen {
            for batch in seen.chunks(BATCH) {
                let squares = batch.iter().map(|detection| detection.distance * detection.distance);
                out.extend(roughly_nearest_first(squares).map(|index| batch[index]));
            }
        } else if let Some((channel, slot)) = node.state.channel_slot {
            self.senses.channels[channel as usize].read_detections(slot, out);
        }
        if self.senses.tag_destroyed || node.state.seen.is_some() {
            // A tag that was destroyed before it could be sensed is still detected once.
            let ended_earlier =
                |tag: Id| self.try_node::<Tag>(tag).is_some_and(|node| node.state.ended_after < self.senses.phase);
            out.retain(|detection| self.alive(detection.tag) || (self.alive(sensor) && ended_earlier(detection.tag)));
        }
        if !out.is_sorted_by(|a, b| a.distance < b.distance) {
            out.sort_unstable_by(|a, b| self.nearest_then_oldest(a, b));
        }
    }

    fn nearest_then_oldest(&self, a: &Detection, b: &Detection) -> Ordering {
        a.distance.total_cmp(&b.distance).then_with(|| self.age(a.tag).cmp(&self.age(b.tag)))
    }

    /// What a sensor saw at the last sensing, oldest tag first.
    pub(super) fn detections_by_age(&self, sensor: Id) -> Vec<Detection> {
        let state = &self.node::<Sensor>(sensor).state;
        let (None, Some((channel, _)), Some(active)) = (&state.seen, state.channel_slot, self.active_sensor(sensor))
        else {
            return state.seen.clone().unwrap_or_default();
        };
        let probe = active.probe();
        let mut seen = Unsorted::new();
        self.senses.channels[channel as usize].snapshot.within(probe.pos, probe.reach(), |member, pos| {
            if probe.covers(pos - probe.pos) {
                seen.push(member, pos, pos - probe.pos);
            }
        });
        seen.by_age()
    }

    /// All that a tracked sensor sees in the snapshot, oldest tag first; `None` past the limit of views.
    pub(super) fn look(&self, id: Id) -> Option<Vec<Detection>> {
        let node = self.node::<Sensor>(id);
        let sensor = &node.settings;
        let (Some((own, _)), Some(active)) = (node.state.channel_slot, self.active_sensor(id)) else {
            return Some(Vec::new());
        };
        let probe = active.probe();
        let room = self.senses.channels[own as usize].key.0;
        let mut seen = if sensor.route { self.listen(id, room, &probe) } else { self.see(id, own, &probe)? };
        if sensor.swept {
            self.add_passing(id, room, &probe, &mut seen);
        }
        Some(seen)
    }

    /// All that a sensor of the channel `own` has in sight.
    fn see(&self, id: Id, own: u32, probe: &Probe) -> Option<Vec<Detection>> {
        let sensor = &self.node::<Sensor>(id).settings;
        let room = self.senses.channels[own as usize].key.0;
        let sight = self.sight(room, probe.pos, probe.range, sensor.portals);
        if sight.has_too_many_views() {
            return None;
        }
        let chip = self.outermost_chip(id);
        let blockers = if sensor.line_of_sight { Blockers::Walls } else { Blockers::Nothing };
        let channel_in = |room: Id| self.senses.by_key.get(&(room, sensor.color, sensor.label.clone())).copied();
        let mut seen = Unsorted::new();
        for view in &sight.views {
            let Some(channel) = (if view.room == room { Some(own) } else { channel_in(view.room) }) else { continue };
            self.senses.channels[channel as usize].snapshot.within(view.eye, probe.reach() + EPSILON, |member, pos| {
                let way = view.way_to(pos);
                if probe.covers(way)
                    && (chip.is_none() || chip != self.outermost_chip(member.tag))
                    && (!sensor.same_layer || self.share_layer(id, member.tag))
                    && self.in_view(&sight, view, pos, blockers)
                {
                    seen.push(member, view.apparent_pos(probe.pos, pos), way);
                }
            });
        }
        Some(seen.by_age())
    }

    pub(super) fn update_detections(&mut self, id: Id, seen: Vec<Detection>) {
        let node = self.node_mut::<Sensor>(id);
        let Sensor { required, output, min_range, range, .. } = node.settings;
        let old = node.state.seen.take().unwrap_or_default();
        let mut tally = Tally::EMPTY;
        for detection in &seen {
            tally.add(detection.distance * detection.distance, detection.strength);
        }
        if self.wanted(id, EventKind::Leave) {
            self.raise_for_missing(id, &old, &seen, Happening::Leave);
        }
        if self.wanted(id, EventKind::Enter) {
            self.raise_for_missing(id, &seen, &old, Happening::Enter);
        }
        self.node_mut::<Sensor>(id).state.seen = Some(seen);
        self.set_signal(id, tally.signal(required, output, min_range, range));
    }

    /// Raises an event for each of `all` that is not among `others`. Both are in order of age.
    fn raise_for_missing(
        &mut self,
        id: Id,
        all: &[Detection],
        mut others: &[Detection],
        event: fn(Box<Detection>) -> Happening,
    ) {
        for detection in all {
            while let [other, rest @ ..] = others
                && other.tag != detection.tag
                && self.age(other.tag) < self.age(detection.tag)
            {
                others = rest;
            }
            match others {
                [other, rest @ ..] if other.tag == detection.tag => others = rest,
                _ => self.raise(id, event(Box::new(*detection))),
            }
        }
    }
}

impl super::Channel {
    /// Appends what the untracked sensor in `slot` detects, roughly nearest first.
    fn read_detections(&self, slot: u32, out: &mut Vec<Detection>) {
        let Some(sensor) = &self.sensors[slot as usize] else { return };
        let members = &self.snapshot.members[..];
        let positions = &self.snapshot.positions[..];
        let centre = sensor.pos;
        self.snapshot.slots_within(centre, sensor.reach(), self.shortlist_of(slot), |slots| {
            let squares = slots.iter().map(|&slot| positions[slot as usize].distance_squared(centre));
            out.extend(roughly_nearest_first(squares).map(|index| {
                let slot = slots[index] as usize;
                members[slot].detection(positions[slot], positions[slot] - centre)
            }));
        });
        if sensor.shape.is_some() {
            let probe = sensor.probe();
            out.retain(|detection| probe.covers(detection.pos - centre));
        }
    }
}
