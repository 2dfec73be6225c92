//! The tags and sensors of one room, colour and label.
//!
//! When much has moved, every sensor looks: in an index built afresh or, if all moves slowly, at its shortlist. When
//! little has, the tags that moved are removed from the index and kept in a small one of their own, and only the
//! sensors near them look.

use glam::DVec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::shortlist::{self, MarginBudget, Plan, Shortlists};
use super::snapshot::{ActiveSensor, Member, Results, SlotSet, Snapshot};
use super::{ChannelKey, TAGS_PER_COMPARISON};
use crate::interrupt::Interrupt;
use crate::space::{Bodies, Grid};
use crate::{EPSILON, Id, Sensor, Signal};

const VACANT: u32 = u32::MAX;
const SENSORS_PER_THREAD: usize = 2048;
const SENSORS_BETWEEN_CHECKS: usize = 64;
/// No more tags than this are as quick to search as a shortlist.
const MAX_TAGS_WITHOUT_LISTS: usize = 24;

#[derive(Clone, Debug)]
pub(super) struct Channel {
    pub key: ChannelKey,
    pub dirty: bool,
    pub snapshot: Snapshot,
    pub sensors: Vec<Option<ActiveSensor>>,
    /// The new signal of each sensor whose signal changed.
    pub readings: Vec<(Id, Signal)>,
    /// The tracked sensors that have to look again.
    pub due_tracked: Vec<Id>,
    bodies: Vec<u32>,
    offsets: FxHashMap<u32, DVec3>,
    free_tags: Vec<u32>,
    free_sensors: Vec<u32>,
    touched_tags: SlotSet,
    due_sensors: SlotSet,
    /// The sensors, by where they were when it was built, and the longest range among them.
    sensor_grid: Option<(Grid, f64)>,
    /// Sensors that `sensor_grid` leaves out, or has at an old position.
    unindexed_sensors: SlotSet,
    /// How much more may be spent on moved tags and unindexed sensors before a rebuild is cheaper.
    rebuild_budget: usize,
    /// One for each thread's share of the sensors.
    shortlists: Vec<Shortlists>,
    /// Whether the last sensing used them.
    shortlists_hold: bool,
    margin_budget: MarginBudget,
}

impl Channel {
    pub fn new(key: ChannelKey) -> Self {
        Self {
            key,
            dirty: false,
            snapshot: Snapshot::default(),
            sensors: Vec::new(),
            readings: Vec::new(),
            due_tracked: Vec::new(),
            bodies: Vec::new(),
            offsets: FxHashMap::default(),
            free_tags: Vec::new(),
            free_sensors: Vec::new(),
            touched_tags: SlotSet::default(),
            due_sensors: SlotSet::default(),
            sensor_grid: None,
            unindexed_sensors: SlotSet::default(),
            rebuild_budget: 0,
            shortlists: Vec::new(),
            shortlists_hold: false,
            margin_budget: MarginBudget::default(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.free_tags.len() == self.bodies.len() && self.free_sensors.len() == self.sensors.len()
    }

    pub fn add_tag(&mut self, member: Member, body: u32, offset: DVec3) -> u32 {
        let slot = self.free_tags.pop().unwrap_or_else(|| {
            self.bodies.push(VACANT);
            self.snapshot.members.push(member);
            self.snapshot.positions.push(DVec3::NAN);
            self.bodies.len() as u32 - 1
        });
        self.bodies[slot as usize] = body;
        self.snapshot.members[slot as usize] = member;
        self.offsets.extend((offset != DVec3::ZERO).then_some((slot, offset)));
        self.snapshot.non_unit_strengths += usize::from(member.strength != 1.0);
        self.touch_tag(slot);
        slot
    }

    pub fn remove_tag(&mut self, slot: u32) {
        self.bodies[slot as usize] = VACANT;
        self.offsets.remove(&slot);
        self.snapshot.non_unit_strengths -= usize::from(self.snapshot.members[slot as usize].strength != 1.0);
        self.free_tags.push(slot);
        self.touch_tag(slot);
    }

    pub fn touch_tag(&mut self, slot: u32) {
        self.touched_tags.add(slot);
    }

    pub fn add_sensor(&mut self, sensor: ActiveSensor) -> u32 {
        let slot = self.free_sensors.pop().unwrap_or_else(|| {
            self.sensors.push(None);
            self.sensors.len() as u32 - 1
        });
        self.sensors[slot as usize] = Some(sensor);
        self.touch_sensor(slot);
        slot
    }

    pub fn remove_sensor(&mut self, slot: u32) {
        self.sensors[slot as usize] = None;
        self.free_sensors.push(slot);
    }

    pub fn touch_sensor(&mut self, slot: u32) {
        self.due_sensors.add(slot);
        self.unindexed_sensors.add(slot);
    }

    fn looks_at_all(&self, everything: bool) -> bool {
        let changed_tags = self.touched_tags.list.len() + self.snapshot.moved.list.len();
        everything
            || changed_tags * 4 > self.bodies.len()
            || changed_tags + self.unindexed_sensors.list.len() >= self.rebuild_budget
    }

    pub fn work(&self, everything: bool) -> usize {
        let (tags, sensors) = if self.looks_at_all(everything) {
            (self.bodies.len(), self.sensors.len())
        } else {
            (self.touched_tags.list.len(), self.due_sensors.list.len())
        };
        tags + 8 * sensors
    }

    /// `indexed` asks for a snapshot even with no sensor here, since one may look in through a portal.
    pub fn sense(&mut self, bodies: &Bodies, everything: bool, indexed: bool, interrupt: &Interrupt) {
        let mut results = Results { readings: std::mem::take(&mut self.readings), ..Results::default() };
        self.shortlists_hold = false;
        if !indexed && self.free_sensors.len() == self.sensors.len() {
            self.rebuild_budget = 0;
            self.margin_budget = MarginBudget::default();
        } else if self.looks_at_all(everything) {
            self.sense_all(bodies, everything, interrupt, &mut results);
        } else {
            self.margin_budget = MarginBudget::default();
            self.sense_changes(bodies, interrupt, &mut results);
        }
        self.touched_tags.clear();
        self.due_sensors.clear();
        self.readings = results.readings;
        self.due_tracked = results.tracked;
    }

    /// The shortlist with which the sensor in `slot` last looked, if it had one.
    pub fn shortlist_of(&self, slot: u32) -> Option<&[u32]> {
        let sensor = self.sensors[slot as usize].as_ref().filter(|_| self.shortlists_hold)?;
        let share = if self.shortlists.len() == 1 { 0 } else { slot as usize / SENSORS_PER_THREAD };
        self.shortlists[share].of(sensor)
    }

    fn tag_pos(&self, slot: u32, bodies: &Bodies) -> DVec3 {
        let body = self.bodies[slot as usize] as usize;
        let offset = self.offsets.get(&slot).map_or(DVec3::ZERO, |&offset| bodies.frame[body].to_room(offset));
        bodies.pos.get(body).map_or(DVec3::NAN, |&pos| pos + offset)
    }

    /// Reads where every tag and sensor is. Returns the farthest that a tag has moved, and that a sensor has.
    fn update_positions(&mut self, bodies: &Bodies) -> (f64, f64) {
        // The distance of a free slot is NaN, which this comparison ignores.
        let greater = |max: f64, square: f64| if square > max { square } else { max };
        let offset_tags: Vec<(u32, DVec3)> =
            self.offsets.keys().map(|&slot| (slot, self.tag_pos(slot, bodies))).collect();
        let positions = &mut self.snapshot.positions;
        let mut tags = 0.0;
        for &(slot, pos) in &offset_tags {
            tags = greater(tags, positions[slot as usize].distance_squared(pos));
            positions[slot as usize] = DVec3::NAN;
        }
        for (old, &body) in positions.iter_mut().zip(&self.bodies) {
            let pos = bodies.pos.get(body as usize).copied().unwrap_or(DVec3::NAN);
            tags = greater(tags, std::mem::replace(old, pos).distance_squared(pos));
        }
        for (slot, pos) in offset_tags {
            positions[slot as usize] = pos;
        }
        (
            tags.sqrt(),
            self.sensors.iter_mut().flatten().map(|sensor| sensor.update_pos(bodies)).fold(0.0, greater).sqrt(),
        )
    }

    /// Brings the index up to date, as far as the plan that it returns needs.
    fn index_all(&mut self, bodies: &Bodies, everything: bool) -> Plan {
        let (tag_step, sensor_step) = self.update_positions(bodies);
        if !everything || !self.touched_tags.list.is_empty() || !self.due_sensors.list.is_empty() {
            self.margin_budget = MarginBudget::default();
        }
        let worth_listing = || self.bodies.len() > MAX_TAGS_WITHOUT_LISTS && shortlist::are_worthwhile(&self.sensors);
        let plan = self.margin_budget.plan(tag_step + sensor_step, || worth_listing().then(|| cell_for(&self.sensors)));
        let Snapshot { grid, positions, drift, moved, .. } = &mut self.snapshot;
        match plan {
            Plan::Keep => {}
            Plan::List { cell, .. } => grid.build(positions, || cell),
            Plan::Search => grid.build(positions, || cell_for(&self.sensors)),
        }
        *drift = if matches!(plan, Plan::Keep) { *drift + tag_step } else { 0.0 };
        moved.clear();
        self.unindexed_sensors.clear();
        self.sensor_grid = None;
        self.rebuild_budget = 16 * (self.bodies.len() + self.sensors.len());
        plan
    }

    fn sense_all(&mut self, bodies: &Bodies, everything: bool, interrupt: &Interrupt, results: &mut Results) {
        let plan = self.index_all(bodies, everything);
        self.shortlists_hold = !matches!(plan, Plan::Search);
        let snapshot = &self.snapshot;
        let look = |sensors: &mut [Option<ActiveSensor>], lists: &mut Shortlists, results: &mut Results| {
            if let Plan::List { margin, .. } = plan {
                lists.make(sensors, snapshot, margin);
            }
            for batch in sensors.chunks_mut(SENSORS_BETWEEN_CHECKS) {
                if !may_look(batch.len(), snapshot, interrupt) {
                    return;
                }
                for sensor in batch.iter_mut().flatten() {
                    snapshot.look(sensor, if matches!(plan, Plan::Search) { None } else { lists.of(sensor) }, results);
                }
            }
        };
        if self.sensors.len() < 2 * SENSORS_PER_THREAD {
            self.shortlists.resize_with(1, Shortlists::default);
            return look(&mut self.sensors, &mut self.shortlists[0], results);
        }
        self.shortlists.resize_with(self.sensors.len().div_ceil(SENSORS_PER_THREAD), Shortlists::default);
        let shares =
            self.sensors.par_chunks_mut(SENSORS_PER_THREAD).zip(&mut self.shortlists).map(|(sensors, lists)| {
                let mut share = Results::default();
                look(sensors, lists, &mut share);
                share
            });
        for share in shares.collect::<Vec<_>>() {
            results.readings.extend(share.readings);
            results.tracked.extend(share.tracked);
        }
    }

    fn sense_changes(&mut self, bodies: &Bodies, interrupt: &Interrupt, results: &mut Results) {
        let mut changed_points = Vec::with_capacity(2 * self.touched_tags.list.len());
        for &slot in &self.touched_tags.list {
            let pos = self.tag_pos(slot, bodies);
            changed_points.extend([std::mem::replace(&mut self.snapshot.positions[slot as usize], pos), pos]);
            if self.snapshot.moved.add(slot) {
                self.snapshot.grid.remove(slot);
            }
        }
        changed_points.retain(|pos| !pos.is_nan());
        if !self.touched_tags.list.is_empty() {
            let moved: Vec<DVec3> =
                self.snapshot.moved.list.iter().map(|&slot| self.snapshot.positions[slot as usize]).collect();
            self.snapshot.moved_grid.build(&moved, || cell_for(&self.sensors));
            self.rebuild_budget = self.rebuild_budget.saturating_sub(moved.len() + self.unindexed_sensors.list.len());
            self.mark_sensors_near(&changed_points, interrupt);
        }
        for &slot in self.due_sensors.list.iter().take_while(|_| may_look(1, &self.snapshot, interrupt)) {
            if let Some(sensor) = &mut self.sensors[slot as usize] {
                sensor.update_pos(bodies);
                self.snapshot.look(sensor, None, results);
            }
        }
    }

    fn mark_sensors_near(&mut self, changed_points: &[DVec3], interrupt: &Interrupt) {
        let (grid, reach) = self.sensor_grid.get_or_insert_with(|| {
            let mut grid = Grid::default();
            let mut reach = 0.0_f64;
            let cell = cell_for(&self.sensors);
            let points = (0..).zip(&self.sensors).map(|(slot, sensor)| match sensor {
                Some(sensor) if sensor.range <= 4.0 * cell => {
                    reach = reach.max(sensor.range + 2.0 * EPSILON);
                    sensor.pos
                }
                _ => {
                    self.unindexed_sensors.add(slot);
                    DVec3::NAN
                }
            });
            let points: Vec<DVec3> = points.collect();
            grid.build(&points, || reach.max(0.01));
            (grid, reach)
        });
        let comparisons = self.sensors.len() / TAGS_PER_COMPARISON;
        for &pos in changed_points.iter().take_while(|_| interrupt.allows(comparisons)) {
            grid.within(pos, *reach, |entry| {
                self.due_sensors.add(entry.item);
            });
        }
        for &slot in &self.unindexed_sensors.list {
            self.due_sensors.add(slot);
        }
    }
}

fn may_look(sensors: usize, snapshot: &Snapshot, interrupt: &Interrupt) -> bool {
    interrupt.allows(sensors * snapshot.members.len() / TAGS_PER_COMPARISON)
}

/// A query costs in proportion to its area, so a cell is the root mean square of a sample of the ranges, without the
/// few longest.
fn cell_for(sensors: &[Option<ActiveSensor>]) -> f64 {
    const SAMPLE: usize = 32;
    let sample = sensors.iter().step_by((sensors.len() / SAMPLE) | 1).flatten().map(|sensor| sensor.range);
    let mut ranges: SmallVec<[f64; 2 * SAMPLE]> = sample.filter(|&range| range < 1e15).collect();
    ranges.sort_unstable_by(f64::total_cmp);
    ranges.truncate(ranges.len() - ranges.len() / 16);
    if ranges.is_empty() {
        return Sensor::default().range;
    }
    (ranges.iter().map(|range| range * range).sum::<f64>() / ranges.len() as f64).sqrt().max(0.01)
}
