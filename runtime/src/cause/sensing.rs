//! Why a sensor, a scanner or an area has come to see something, or ceased to.

use glam::DVec2;
use smallvec::{SmallVec, smallvec};

use super::fact::newest;
use super::{Aspect, Cause, Causes, Fact};
use crate::{Area, Id, Kind, Scanner, Sensor, Tag, Wall, World};

/// How many of the things that one sensor sees are looked at for a cause, nearest first.
const MAX_SEEN: usize = 8;

impl World {
    fn seen_by(&self, watcher: Id) -> SmallVec<[Id; 2]> {
        let tags = self.detected(watcher).into_iter().map(|detection| detection.tag);
        tags.chain(self.found(watcher).into_iter().map(|found| found.object))
            .chain(self.inside(watcher))
            .take(MAX_SEEN)
            .collect()
    }

    pub(super) fn remember_seen(&mut self) {
        for watcher in [self.list(Kind::Sensor), self.list(Kind::Scanner), self.list(Kind::Area)].concat() {
            let seen = self.seen_by(watcher);
            if (!seen.is_empty() || self.record(watcher).is_some())
                && let Some(record) = self.record_mut(watcher)
            {
                record.seen = seen;
            }
        }
    }

    /// Called at the end of the Sense phase.
    #[cold]
    pub(crate) fn trace_sensed(&mut self) {
        /// How many ticks pass between two searches for the records of forgotten things.
        const SWEEP_EVERY: u64 = 64;
        self.remember_seen();
        let Some(tracer) = &mut self.tracer else { return };
        tracer.sensed = [tracer.sensed[1], Some(tracer.count)];
        if self.clock.tick.is_multiple_of(SWEEP_EVERY) {
            tracer.records.retain(|&id, _| self.things.get(id).is_some());
        }
    }

    /// Why the signal of a sensor or a scanner is changing, with words for it.
    pub(super) fn sensing_causes(&self, watcher: Id, edge: bool) -> (Causes, Option<String>) {
        let before = self.record(watcher).map(|record| record.seen.clone()).unwrap_or_default();
        let now = self.seen_by(watcher);
        let gained = now.iter().find(|id| !before.contains(id));
        let lost = before.iter().find(|id| !now.contains(id) && self.kind(**id).is_some());
        let fell = edge && !self.signal(watcher).active;
        let Some(&subject) = if fell { lost.or(gained) } else { gained.or(lost) }.or(now.first()) else {
            return (smallvec![self.newest_or_made(watcher, self.sudden_changes(watcher))], None);
        };
        let gains = if self.kind(watcher) == Some(Kind::Area) { "counted" } else { "saw" };
        let verb = if fell { "lost" } else { gains };
        let reason = edge.then(|| format!("as it {verb} {}", self.verdict_words(watcher, subject)));
        (self.sighting_causes(watcher, subject), reason)
    }

    /// The last of each change that can make a sensor or what it looks for come or go at once.
    fn sudden_changes(&self, id: Id) -> impl Iterator<Item = Cause> {
        let chips = self.holders(id).filter(|&holder| self.things[holder].kind() == Kind::Chip);
        let own = (self.kind(id) != Some(Kind::Object)).then(|| self.input_cause(id));
        let ended = (!self.alive(id)).then(|| self.last_cause(id, Aspect::Ended));
        let placed = self.carriers(id).map(|object| self.last_cause(object, Aspect::Placed));
        own.into_iter().chain(ended).chain(chips.map(|chip| self.edge_cause(chip))).chain(placed)
    }

    /// Why `subject` has come into the sight of `watcher`, or left it: something sudden, or else a door, or else
    /// motion. What a wire does is sensed a tick later, so a change counts as sudden for two ticks.
    pub(super) fn sighting_causes(&self, watcher: Id, subject: Id) -> Causes {
        let Some(tracer) = &self.tracer else { return Causes::new() };
        let Some(sensed) = tracer.sensed[0].or(tracer.from_start.then_some(0)) else {
            return smallvec![Fact::untraced()];
        };
        let is_recent = |cause: &Cause| cause.order > sensed;
        let tags = self.tags_counted_by(watcher, subject);
        let things = [subject, watcher].into_iter().chain(tags);
        let sudden = self.newest_or_made(subject, things.flat_map(|id| self.sudden_changes(id)));
        if is_recent(&sudden) {
            return smallvec![sudden];
        }
        let (arc, is_blocked) = self.optics(watcher);
        let doors = || [Kind::Wall, Kind::Portal].into_iter().flat_map(|kind| self.list(kind));
        let changes = || doors().filter_map(|&door| Some((door, self.door_change(door)?)));
        let between = || changes().filter(|&(door, _)| self.may_be_between(door, watcher, subject));
        let door = is_blocked.then(|| newest(between().map(|(_, change)| change))).flatten();
        let turned = self.carriers(watcher).map(|object| self.last_cause(object, Aspect::Turned));
        let turned = newest(turned).filter(|_| arc < std::f64::consts::PI);
        let mut causes: Causes = door.iter().chain(&turned).filter(|cause| is_recent(cause)).cloned().collect();
        if self.is_moving(watcher) || self.is_moving(subject) {
            causes.extend(self.meeting_causes(subject, watcher));
        }
        if causes.is_empty() {
            // A scanner looks long after what it finds has come, and an object that has just arrived is still.
            let moved = self.meeting_causes(subject, watcher);
            causes.extend(newest([sudden].into_iter().chain(moved).chain(turned).chain(door)));
        }
        causes
    }

    /// The tags of an object that an area looks for.
    fn tags_counted_by(&self, area: Id, object: Id) -> Vec<Id> {
        let Some(wanted) = self.try_node::<Area>(area).and_then(|area| area.settings.tag.as_ref()) else {
            return Vec::new();
        };
        let matches = |tag: &Tag| (tag.color, &tag.label) == (wanted.0, &wanted.1);
        self.held(object).filter(|&id| self.try_node::<Tag>(id).is_some_and(|tag| matches(&tag.settings))).collect()
    }

    /// The last change in the trace to a wall or a portal, or to its wire.
    fn door_change(&self, door: Id) -> Option<Cause> {
        let may_have_changed = self.record(door).is_some() || self.sources(door).next().is_some();
        may_have_changed.then(|| self.input_cause(door)).filter(|cause| cause.order > 0)
    }

    /// Within one room, whether a wall crosses the straight line. Otherwise, whether a door is in either room.
    fn may_be_between(&self, door: Id, watcher: Id, subject: Id) -> bool {
        let place =
            |id| self.object_of(id).and_then(|object| Some((self.room_of(object)?, self.pos(object)?.truncate())));
        let (Some((room, eye)), Some((other_room, target))) = (place(watcher), place(subject)) else { return true };
        match self.try_node::<Wall>(door) {
            // A route may lead anywhere.
            _ if self.try_node::<Sensor>(watcher).is_some_and(|sensor| sensor.settings.route) => true,
            Some(wall) if room == other_room => {
                let Wall { from, to, .. } = wall.settings;
                let parts =
                    |a: DVec2, b: DVec2, c: DVec2, d: DVec2| (b - a).perp_dot(c - a) * (b - a).perp_dot(d - a) <= 0.0;
                self.holder(door) == Some(room) && parts(from, to, eye, target) && parts(eye, target, from, to)
            }
            _ => [room, other_room].map(Some).contains(&self.room_of(door)),
        }
    }

    /// The arc of a sensor or a scanner, and whether walls and portals matter to it.
    fn optics(&self, watcher: Id) -> (f64, bool) {
        if let Some(node) = self.try_node::<Scanner>(watcher) {
            return (node.settings.scan.arc, true);
        }
        match self.try_node::<Sensor>(watcher).map(|node| &node.settings) {
            Some(sensor) if !sensor.route => (sensor.arc, sensor.line_of_sight || sensor.portals > 0),
            other => (std::f64::consts::PI, other.is_some()),
        }
    }
}
