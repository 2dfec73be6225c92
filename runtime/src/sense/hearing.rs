//! Sensors that measure along routes.

use glam::DVec3;

use super::probe::Probe;
use crate::space::Place;
use crate::{Detection, EPSILON, Id, Route, Sensor, World};

/// Where a tag at the end of `route` seems to be from `room`: where it is, or else where the route leaves the room.
fn apparent_pos(room: Id, route: &Route, tag: (Id, DVec3)) -> DVec3 {
    let way_out = route.steps.iter().find(|step| step.portal.is_some());
    way_out.filter(|_| tag.0 != room).map_or(tag.1, |step| step.pos)
}

impl World {
    /// All that a sensor in `room` hears in the snapshot, oldest tag first.
    pub(super) fn listen(&self, id: Id, room: Id, probe: &Probe) -> Vec<Detection> {
        let sensor = &self.node::<Sensor>(id).settings;
        let ear = Place::below(room, probe.pos);
        let mut near = Vec::new();
        for (place, reach) in self.within_reach(ear, probe.reach()) {
            let Some(&channel) = self.senses.by_key.get(&(place.room, sensor.color, sensor.label.clone())) else {
                continue;
            };
            let snapshot = &self.senses.channels[channel as usize].snapshot;
            snapshot.within_at_any_height(place.pos, reach, |member, pos| near.push((*member, place.room, pos)));
        }
        near.sort_by_key(|(member, ..)| member.age);
        near.dedup_by_key(|(member, ..)| member.age);
        near.retain(|(member, ..)| self.may_detect(id, member.tag));
        let heard = near.into_iter().filter_map(|(member, there, pos)| {
            let route = self.whole_route([ear, Place::below(there, pos)], 0.0, probe.reach() + 0.01)?;
            (probe.min_range - EPSILON..=probe.reach()).contains(&route.length).then(|| Detection {
                tag: member.tag,
                object: member.object,
                distance: route.length,
                pos: apparent_pos(room, &route, (there, pos)),
                strength: member.strength,
            })
        });
        heard.collect()
    }

    /// Whether chips and layers allow a sensor to detect a tag.
    pub(super) fn may_detect(&self, sensor: Id, tag: Id) -> bool {
        let chip = self.outermost_chip(sensor);
        (chip.is_none() || chip != self.outermost_chip(tag))
            && (!self.node::<Sensor>(sensor).settings.same_layer || self.share_layer(sensor, tag))
    }
}
