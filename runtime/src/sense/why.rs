//! Why a sensor or a scanner does not see something.

use glam::DVec3;

use super::probe::Probe;
use super::scan::Viewpoint;
use crate::cause::short;
use crate::error::invalid;
use crate::space::{Blockers, Place};
use crate::{Area, EPSILON, Id, Kind, Object, Result, Scanner, Sensor, Tag, World};

/// A condition that fails.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Miss {
    /// Its name, such as `range`.
    pub condition: &'static str,
    /// How it fails, with the numbers: `4.2 m away, range is 3`.
    pub detail: String,
}

impl Miss {
    /// Whether the subject is not what the watcher looks for, wherever it is.
    pub(crate) fn is_mismatch(&self) -> bool {
        matches!(self.condition, "color" | "label" | "named" | "id")
    }
}

/// How a tag stands with a sensor, or an object with a scanner.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Verdict {
    /// The tag or the object.
    pub subject: Id,
    /// How far it is, unless it is out of sight in another room.
    pub distance: Option<f64>,
    /// What fails, in a fixed order. With none, it is seen.
    pub misses: Vec<Miss>,
}

#[derive(Default)]
struct Misses(Vec<Miss>);

impl Misses {
    fn note(&mut self, fails: bool, condition: &'static str, detail: impl FnOnce() -> String) {
        self.0.extend(fails.then(|| Miss { condition, detail: detail() }));
    }
}

/// Where to look from, and how.
struct SightQuery {
    room: Id,
    probe: Probe,
    arc: f64,
    portals: u32,
    blockers: Blockers,
}

impl World {
    /// Checks a tag for a sensor, or an object for a scanner or an area, as things are now.
    pub fn why(&self, watcher: Id, subject: Id) -> Result<Verdict> {
        match (self.kind(watcher), self.kind(subject)) {
            (Some(Kind::Sensor), Some(Kind::Tag)) => {
                let verdict = self.check_tag(watcher, subject);
                self.interrupt.finish().map(|()| verdict)
            }
            (Some(Kind::Scanner), Some(Kind::Object)) => Ok(self.check_object(watcher, subject)),
            (Some(Kind::Area), Some(Kind::Object)) => Ok(self.check_in_area(watcher, subject)),
            _ => invalid(
                format!("{} does not look for {}", self.describe(watcher), self.describe(subject)),
                "give a sensor a tag, and a scanner or an area an object",
            ),
        }
    }

    /// What a sensor or a scanner sees, and then its near misses, fewest faults and nearest first: at most `limit`.
    pub fn explain(&self, watcher: Id, limit: usize) -> Vec<Verdict> {
        /// So that explaining costs the same in a world of any size.
        const MAX_JUDGED: usize = 500;
        let kind = if self.kind(watcher) == Some(Kind::Sensor) { Kind::Tag } else { Kind::Object };
        let mut subjects: Vec<Id> = self.detected(watcher).iter().map(|detection| detection.tag).take(limit).collect();
        subjects.extend(self.found(watcher).iter().map(|found| found.object).take(limit));
        subjects.extend(self.inside(watcher).take(limit));
        if self.list(kind).len() <= MAX_JUDGED {
            subjects.extend(self.list(kind));
        } else if let Some((channel, _)) = self.try_node::<Sensor>(watcher).and_then(|node| node.state.channel_slot) {
            let probe = self.make_active_sensor(watcher).probe();
            self.senses.channels[channel as usize].snapshot.within(
                probe.pos,
                2.0 * probe.range.min(1e6) + 1.0,
                |member, _| {
                    subjects.extend((subjects.len() < MAX_JUDGED).then_some(member.tag));
                },
            );
        }
        if let Some(node) = self.try_node::<Sensor>(watcher).filter(|node| node.settings.route) {
            // Each costs a search.
            const MAX_ROUTED: usize = 24;
            let detected = self.detected(watcher).len().min(limit);
            let mut others = subjects.split_off(detected);
            let differs = |tag: &Tag| (tag.color != node.settings.color, tag.label != node.settings.label);
            others.sort_by_key(|&tag| differs(&self.node::<Tag>(tag).settings));
            subjects.extend(others.into_iter().take(MAX_ROUTED));
        }
        self.things.sort(&mut subjects);
        subjects.dedup();
        let mut verdicts: Vec<_> =
            subjects.into_iter().filter(|&id| self.alive(id)).filter_map(|id| self.why(watcher, id).ok()).collect();
        verdicts.retain(|verdict| verdict.misses.iter().all(|miss| !matches!(miss.condition, "self" | "part")));
        let mismatches = |verdict: &Verdict| verdict.misses.iter().filter(|miss| miss.is_mismatch()).count();
        let rank = |verdict: &Verdict| {
            (verdict.misses.len() + 2 * mismatches(verdict), verdict.distance.unwrap_or(f64::INFINITY))
        };
        verdicts.sort_by(|a, b| rank(a).partial_cmp(&rank(b)).unwrap_or(std::cmp::Ordering::Equal));
        verdicts.truncate(limit);
        verdicts
    }

    fn check_tag(&self, id: Id, tag_id: Id) -> Verdict {
        let sensor = &self.node::<Sensor>(id).settings;
        let tag = self.node::<Tag>(tag_id);
        let label = |label: &Option<std::sync::Arc<str>>| {
            label.as_ref().map_or("none".to_owned(), |label| format!("\"{label}\""))
        };
        let layers =
            |id| self.object_of(id).map(|object| self.node::<Object>(object).settings.layers).unwrap_or_default();
        let mut misses = Misses::default();
        misses.note(sensor.color != tag.settings.color, "color", || {
            format!("it is {}, not {}", tag.settings.color.name(), sensor.color.name())
        });
        misses.note(sensor.label != tag.settings.label, "label", || {
            format!("its label is {}, not {}", label(&tag.settings.label), label(&sensor.label))
        });
        let apart = sensor.same_layer && !self.share_layer(id, tag_id);
        misses.note(apart, "layer", || format!("it is in layer {}, the sensor in {}", layers(tag_id), layers(id)));
        let chip = self.outermost_chip(id).filter(|&chip| Some(chip) == self.outermost_chip(tag_id));
        misses.note(chip.is_some(), "chip", || format!("both are on the chip {}", self.path(chip.unwrap_or(id))));
        let off = !tag.state.input.active || !self.alive(tag_id);
        misses
            .note(off, "input", || if self.alive(tag_id) { "its input is off" } else { "it was destroyed" }.to_owned());
        let blockers = if sensor.line_of_sight { Blockers::Walls } else { Blockers::Nothing };
        let query = SightQuery {
            room: self.body_of(id).1,
            probe: self.make_active_sensor(id).probe(),
            arc: sensor.arc,
            portals: sensor.portals,
            blockers,
        };
        let disabled = [id, tag_id].into_iter().find(|&id| !self.enabled(id));
        let check = if sensor.route { Self::check_route } else { Self::check_position };
        let distance = check(self, &query, self.body_of(tag_id).1, self.tag_pos(tag_id), disabled, &mut misses);
        if sensor.swept && !misses.0.is_empty() {
            let passed = self.detected(id).into_iter().find(|seen| seen.tag == tag_id);
            let moved =
                |miss: &Miss| matches!(miss.condition, "range" | "min_range" | "arc" | "room" | "wall" | "route");
            misses.0.retain(|miss| passed.is_none() || !moved(miss));
        }
        Verdict { subject: tag_id, distance, misses: misses.0 }
    }

    fn check_in_area(&self, id: Id, object: Id) -> Verdict {
        let area = &self.node::<Area>(id).settings;
        let settings = &self.node::<Object>(object).settings;
        let (row, room) = self.body_of(object);
        let pos = self.bodies.pos[row as usize].truncate();
        let distance = area.shape().filter(|_| room == self.things[id].holder).map(|shape| shape.distance(pos));
        let mut misses = Misses::default();
        misses.note(!self.alive(object), "alive", || "it was destroyed".to_owned());
        if let Some((color, label)) = &area.tag {
            misses.note(!self.is_counted(area, object), "tag", || {
                let label = label.as_ref().map_or("with no label".to_owned(), |label| format!("\"{label}\""));
                format!("it has no {} tag {label} that is on", color.name())
            });
        } else {
            misses.note(settings.parent.is_some(), "part", || "it is a part".to_owned());
            misses.note(!settings.agent && !settings.is_physical(), "type", || {
                "it is no agent, and not physical".to_owned()
            });
        }
        misses.note(distance.is_none(), "room", || format!("it is in {}", self.path(room)));
        let outside = distance.unwrap_or(0.0);
        misses.note(outside > EPSILON, "outside", || format!("{} m outside", short(outside).max(0.01)));
        Verdict { subject: object, distance, misses: misses.0 }
    }

    fn check_object(&self, id: Id, object: Id) -> Verdict {
        let scan = &self.node::<Scanner>(id).settings.scan;
        let Viewpoint { room, probe, own } = self.viewpoint(id, scan);
        let mut misses = Misses::default();
        misses.note(!self.alive(object), "alive", || "it was destroyed".to_owned());
        misses.note(own == Some(object), "self", || "it is the scanner's own root".to_owned());
        misses.note(self.node::<Object>(object).settings.parent.is_some(), "part", || "it is a part".to_owned());
        misses.note(!self.fits_name(object, scan), "named", || {
            format!("it is not named \"{}\"", scan.named.as_deref().unwrap_or(""))
        });
        misses.note(!self.fits_id(object, scan), "id", || "it has another id".to_owned());
        misses.note(!self.fits_mask(object, scan.mask), "type", || {
            format!("it is {}, and the mask is {}", self.mask_of(object), scan.mask)
        });
        let query = SightQuery { room, probe, arc: scan.arc, portals: scan.portals, blockers: scan.blockers() };
        let (row, there) = self.body_of(object);
        let distance = self.check_position(
            &query,
            there,
            self.bodies.pos[row as usize],
            Some(id).filter(|&id| !self.enabled(id)),
            &mut misses,
        );
        let limit = self.config().scan_results;
        let crowded_out = misses.0.is_empty()
            && self.list(Kind::Object).len() > limit as usize
            && self.search(id, scan).is_some_and(|found| found.iter().all(|found| found.object != object));
        misses.note(crowded_out, "limit", || format!("it is not among the nearest {limit}"));
        Verdict { subject: object, distance, misses: misses.0 }
    }

    /// Checks the shortest route. Returns its length.
    fn check_route(
        &self,
        query: &SightQuery,
        room: Id,
        pos: DVec3,
        disabled: Option<Id>,
        misses: &mut Misses,
    ) -> Option<f64> {
        let Probe { range, min_range, .. } = query.probe;
        let ends = [Place::below(query.room, query.probe.pos), Place::below(room, pos)];
        let length = self.whole_route(ends, 0.0, f64::INFINITY).map(|route| route.length);
        if let Some(length) = length {
            let away = |bound: f64| if short(length) == bound { length } else { short(length) };
            misses.note(length > range + EPSILON, "range", || format!("{} m by route, range is {range}", away(range)));
            misses.note(length < min_range - EPSILON, "min_range", || {
                format!("{} m by route, min_range is {min_range}", away(min_range))
            });
        }
        misses.note(disabled.is_some(), "enable", || {
            format!("a chip above {} is off", self.path(disabled.unwrap_or(room)))
        });
        misses.note(length.is_none(), "route", || self.no_way_words(&self.shut_on_way(ends, 0.0)));
        length
    }

    /// Why there is no route, given the doors that are shut on the way.
    pub(crate) fn no_way_words(&self, shut: &[Id]) -> String {
        let shut: Vec<String> = shut.iter().map(|&id| self.path(id)).collect();
        match shut.len() {
            0 => "there is no way to it".to_owned(),
            1 => format!("{} is shut", shut[0]),
            _ => format!("{} are shut", shut.join(", ")),
        }
    }

    /// Checks the shortest way that works, or else the shortest. Returns its length.
    fn check_position(
        &self,
        query: &SightQuery,
        room: Id,
        pos: DVec3,
        disabled: Option<Id>,
        misses: &mut Misses,
    ) -> Option<f64> {
        let probe = &query.probe;
        let sight = self.sight(query.room, probe.pos, f64::INFINITY, query.portals);
        let ways = self
            .ways(&sight, room, pos, Blockers::Nothing)
            .map(|(way, view)| (way, self.in_view(&sight, view, pos, query.blockers)));
        let rank = |&(way, clear): &(DVec3, bool)| (!(clear && probe.covers(way)), way.length());
        let best = ways.min_by(|a, b| rank(a).partial_cmp(&rank(b)).unwrap_or(std::cmp::Ordering::Equal));
        if let Some((way, _)) = best {
            let away = |bound: f64| if short(way.length()) == bound { way.length() } else { short(way.length()) };
            misses.note(probe.too_far(way), "range", || {
                format!("{} m away, range is {}", away(probe.range), probe.range)
            });
            misses.note(probe.too_near(way), "min_range", || {
                format!("{} m away, min_range is {}", away(probe.min_range), probe.min_range)
            });
            let angle = libm::atan2(probe.forward.cross(way).length(), probe.forward.dot(way));
            misses.note(probe.outside_arc(way), "arc", || {
                format!("{:.1}° off, arc is {:.1}°", angle.to_degrees(), query.arc.to_degrees())
            });
        }
        misses.note(disabled.is_some(), "enable", || {
            format!("a chip above {} is off", self.path(disabled.unwrap_or(room)))
        });
        misses.note(best.is_none(), "room", || match query.portals {
            0 => format!("it is in {}, and portals is 0", self.path(room)),
            limit => format!("it is in {}, not in sight through {limit} or fewer portals", self.path(room)),
        });
        misses.note(best.is_some_and(|(_, clear)| !clear), "wall", || "a wall is between".to_owned());
        best.map(|(way, _)| way.length())
    }
}
