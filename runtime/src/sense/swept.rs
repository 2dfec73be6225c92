//! Sensors that also detect what passed within range between two ticks.

use glam::DVec3;

use super::probe::Probe;
use crate::space::{Blockers, Place};
use crate::{Detection, Id, Leg, Object, Sensor, Tag, World};

/// The shares of `way` that are worth testing for a tag that starts at `from`, as the sensor sees both: its nearest,
/// where it is dead ahead, and some more of its time within range.
fn moments(probe: &Probe, from: DVec3, way: DVec3) -> impl Iterator<Item = f64> {
    const SAMPLES: u32 = 8;
    let square = way.length_squared();
    let nearest = if square > 0.0 { -from.dot(way) / square } else { 0.0 };
    let half = ((probe.range.powi(2) - (from + way * nearest).length_squared()) / square).sqrt();
    let (first, last) = ((nearest - half).max(0.0), (nearest + half).min(1.0));
    let ahead = -probe.forward.cross(from).z / probe.forward.cross(way).z;
    let samples = (0..=SAMPLES).map(move |step| first + (last - first) * f64::from(step) / f64::from(SAMPLES));
    [nearest.clamp(0.0, 1.0), ahead].into_iter().chain(samples).filter(|share| (0.0..=1.0).contains(share))
}

impl World {
    /// Adds to `seen` the tags that a sensor would have detected at some moment of the tick's travel.
    pub(super) fn add_passing(&self, id: Id, room: Id, probe: &Probe, seen: &mut Vec<Detection>) {
        let trails = &self.motion.trails;
        let Some(object) = self.object_of(id).filter(|_| !trails.is_empty()) else { return };
        let offset = probe.pos - self.pos(object).unwrap_or_default();
        let mut passing = Vec::new();
        if trails.of(object).is_empty() {
            self.watch_from(id, probe, &Leg::whole(room, probe.pos, probe.pos), &mut passing);
        }
        for leg in trails.of(object) {
            self.watch_from(id, probe, &Leg { from: leg.from + offset, to: leg.to + offset, ..*leg }, &mut passing);
        }
        let key = |detection: &Detection| (self.age(detection.tag), detection.distance.to_bits());
        passing.sort_by_key(key);
        // What it detects now is listed as it is now.
        seen.append(&mut passing);
        seen.sort_by_key(|detection| self.age(detection.tag));
        seen.dedup_by_key(|detection| detection.tag);
    }

    /// Finds what a sensor passes on one leg of its own. Only one that stands still looks through portals for that.
    fn watch_from(&self, id: Id, probe: &Probe, own: &Leg, passing: &mut Vec<Detection>) {
        let sensor = &self.node::<Sensor>(id).settings;
        let trails = &self.motion.trails;
        let stands = own.from == own.to;
        let sight =
            self.sight(own.room, own.from, probe.range, if stands && !sensor.route { sensor.portals } else { 0 });
        let blockers = if sensor.line_of_sight { Blockers::Walls } else { Blockers::Nothing };
        let reach = probe.reach() + own.from.distance(own.to);
        for view in &sight.views {
            let mut try_with = |tag: Id, object: Id, strength: f64, way: &Leg| {
                let (start, end) = (own.start.max(way.start), own.end.min(way.end));
                let apart = |time: f64| view.way_to(way.at(time)) - (own.at(time) - own.from);
                let distance_at = |time: f64| {
                    let (eye, pos) = (own.at(time), way.at(time));
                    if sensor.route {
                        let route = self.whole_route(
                            [Place::below(own.room, eye), Place::below(own.room, pos)],
                            0.0,
                            probe.reach(),
                        );
                        return route.map(|route| route.length).filter(|&length| length >= probe.min_range);
                    }
                    let is_clear = || {
                        let here = (!stands).then(|| self.sight(own.room, eye, 0.0, 0));
                        here.as_ref().map_or_else(
                            || self.in_view(&sight, view, pos, blockers),
                            |here| self.in_view(here, &here.views[0], pos, blockers),
                        )
                    };
                    (probe.covers(apart(time)) && is_clear()).then(|| apart(time).length())
                };
                let mut times =
                    moments(probe, apart(start), apart(end) - apart(start)).map(|share| start + (end - start) * share);
                if start <= end
                    && let Some((time, distance)) = times.find_map(|time| Some((time, distance_at(time)?)))
                    && self.may_detect(id, tag)
                {
                    passing.push(Detection { tag, object, distance, pos: own.at(time) + apart(time), strength });
                }
            };
            let channel = self.senses.by_key.get(&(view.room, sensor.color, sensor.label.clone()));
            if let Some(&channel) = channel.filter(|_| !stands) {
                self.senses.channels[channel as usize].snapshot.within(view.eye, reach, |member, pos| {
                    if trails.of(member.object).is_empty() {
                        try_with(member.tag, member.object, member.strength, &Leg::whole(view.room, pos, pos));
                    }
                });
            }
            let (centre, reach) = (view.eye.truncate(), reach + self.senses.longest_offset);
            trails.visit(view.room, centre - reach, centre + reach, |object, leg| {
                let Some(node) = self.try_node::<Object>(object) else { return };
                for (tag, found) in node.state.sensing.iter().filter_map(|&tag| Some((tag, self.try_node::<Tag>(tag)?)))
                {
                    if found.state.channel_slot.is_some()
                        && (found.settings.color, &found.settings.label) == (sensor.color, &sensor.label)
                    {
                        let offset = self.tag_pos(tag) - self.bodies.pos[node.state.row as usize];
                        try_with(
                            tag,
                            object,
                            found.state.strength,
                            &Leg { from: leg.from + offset, to: leg.to + offset, ..*leg },
                        );
                    }
                }
            });
        }
    }
}
