//! The tags and sensors of one room, colour and label.
//!
//! When much has moved, every sensor looks: in an index built afresh or, if all moves slowly, at its shortlist. When
//! little has, the tags that moved are struck out of the index and kept in a small one of their own, and only the
//! sensors near them look.

use glam::DVec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Tuning;
use super::shortlist::{self, Leeway, Plan, Shortlists};
use super::snapshot::{Eye, Marks, Member, Results, Snapshot};
use crate::space::{Bodies, Grid};
use crate::{EPSILON, Id, Sensor, Signal};

const VACANT: u32 = u32::MAX;
const EYES_FOR_A_THREAD: usize = 2048;
/// No more tags than this are as quick to search as a shortlist.
const TAGS_FOR_LISTS: usize = 24;

#[derive(Clone, Debug)]
pub(super) struct Channel {
    pub tuning: Tuning,
    pub stirred: bool,
    pub snapshot: Snapshot,
    pub eyes: Vec<Option<Eye>>,
    /// The new signal of each sensor whose signal changed.
    pub readings: Vec<(Id, Signal)>,
    /// The tracked sensors that have to look again.
    pub due_tracked: Vec<Id>,
    bodies: Vec<u32>,
    offsets: FxHashMap<u32, DVec3>,
    vacant_tags: Vec<u32>,
    vacant_eyes: Vec<u32>,
    touched_tags: Marks,
    due_eyes: Marks,
    /// The sensors, by where they were when it was built, and the longest range among them.
    eye_grid: Option<(Grid, f64)>,
    /// Sensors that `eye_grid` does not place rightly.
    restless: Marks,
    /// How much more may be spent on loose tags and restless sensors before building afresh is cheaper.
    credit: usize,
    /// One for each thread's share of the sensors.
    shortlists: Vec<Shortlists>,
    leeway: Leeway,
}

impl Channel {
    pub fn new(tuning: Tuning) -> Self {
        Self {
            tuning,
            stirred: false,
            snapshot: Snapshot::default(),
            eyes: Vec::new(),
            readings: Vec::new(),
            due_tracked: Vec::new(),
            bodies: Vec::new(),
            offsets: FxHashMap::default(),
            vacant_tags: Vec::new(),
            vacant_eyes: Vec::new(),
            touched_tags: Marks::default(),
            due_eyes: Marks::default(),
            eye_grid: None,
            restless: Marks::default(),
            credit: 0,
            shortlists: Vec::new(),
            leeway: Leeway::default(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.vacant_tags.len() == self.bodies.len() && self.vacant_eyes.len() == self.eyes.len()
    }

    pub fn add_tag(&mut self, member: Member, body: u32, offset: DVec3) -> u32 {
        let place = self.vacant_tags.pop().unwrap_or_else(|| {
            self.bodies.push(VACANT);
            self.snapshot.members.push(member);
            self.snapshot.at.push(DVec3::NAN);
            self.bodies.len() as u32 - 1
        });
        (self.bodies[place as usize], self.snapshot.members[place as usize]) = (body, member);
        self.offsets.extend((offset != DVec3::ZERO).then_some((place, offset)));
        self.snapshot.uneven += usize::from(member.strength != 1.0);
        self.touch_tag(place);
        place
    }

    pub fn remove_tag(&mut self, place: u32) {
        self.bodies[place as usize] = VACANT;
        self.offsets.remove(&place);
        self.snapshot.uneven -= usize::from(self.snapshot.members[place as usize].strength != 1.0);
        self.vacant_tags.push(place);
        self.touch_tag(place);
    }

    pub fn touch_tag(&mut self, place: u32) {
        self.touched_tags.add(place);
    }

    pub fn add_eye(&mut self, eye: Eye) -> u32 {
        let place = self.vacant_eyes.pop().unwrap_or_else(|| {
            self.eyes.push(None);
            self.eyes.len() as u32 - 1
        });
        self.eyes[place as usize] = Some(eye);
        self.touch_eye(place);
        place
    }

    pub fn remove_eye(&mut self, place: u32) {
        self.eyes[place as usize] = None;
        self.vacant_eyes.push(place);
    }

    pub fn touch_eye(&mut self, place: u32) {
        self.due_eyes.add(place);
        self.restless.add(place);
    }

    fn looks_at_all(&self, everything: bool) -> bool {
        let strays = self.touched_tags.list.len() + self.snapshot.loose.list.len();
        everything || strays * 4 > self.bodies.len() || strays + self.restless.list.len() >= self.credit
    }

    pub fn work(&self, everything: bool) -> usize {
        let (tags, eyes) = if self.looks_at_all(everything) {
            (self.bodies.len(), self.eyes.len())
        } else {
            (self.touched_tags.list.len(), self.due_eyes.list.len())
        };
        tags + 8 * eyes
    }

    /// `indexed` asks for a snapshot even with no sensor here, since one may look in through a portal.
    pub fn sense(&mut self, bodies: &Bodies, everything: bool, indexed: bool) {
        let mut results = Results { readings: std::mem::take(&mut self.readings), ..Results::default() };
        if !indexed && self.vacant_eyes.len() == self.eyes.len() {
            (self.credit, self.leeway) = (0, Leeway::default());
        } else if self.looks_at_all(everything) {
            self.sense_all(bodies, everything, &mut results);
        } else {
            self.leeway = Leeway::default();
            self.sense_changes(bodies, &mut results);
        }
        self.touched_tags.clear();
        self.due_eyes.clear();
        (self.readings, self.due_tracked) = (results.readings, results.tracked);
    }

    fn place_of(&self, place: u32, bodies: &Bodies) -> DVec3 {
        let body = self.bodies[place as usize] as usize;
        let offset = self.offsets.get(&place).map_or(DVec3::ZERO, |&offset| bodies.frame[body].place(offset));
        bodies.pos.get(body).map_or(DVec3::NAN, |&pos| pos + offset)
    }

    /// Reads where every tag and sensor is. Returns the farthest that a tag has moved, and that a sensor has.
    fn follow_all(&mut self, bodies: &Bodies) -> (f64, f64) {
        // A vacant place moves by NaN, which this passes over.
        let greater = |most: f64, square: f64| if square > most { square } else { most };
        let offset_tags: Vec<(u32, DVec3)> =
            self.offsets.keys().map(|&place| (place, self.place_of(place, bodies))).collect();
        let (at, mut tags) = (&mut self.snapshot.at, 0.0);
        for &(place, pos) in &offset_tags {
            tags = greater(tags, at[place as usize].distance_squared(pos));
            at[place as usize] = DVec3::NAN;
        }
        for (old, &body) in at.iter_mut().zip(&self.bodies) {
            let pos = bodies.pos.get(body as usize).copied().unwrap_or(DVec3::NAN);
            tags = greater(tags, std::mem::replace(old, pos).distance_squared(pos));
        }
        for (place, pos) in offset_tags {
            at[place as usize] = pos;
        }
        (tags.sqrt(), self.eyes.iter_mut().flatten().map(|eye| eye.follow(bodies)).fold(0.0, greater).sqrt())
    }

    /// Brings the index up to date, as far as the plan that it returns needs.
    fn index_all(&mut self, bodies: &Bodies, everything: bool) -> Plan {
        let (tag_step, eye_step) = self.follow_all(bodies);
        if !everything || !self.touched_tags.list.is_empty() || !self.due_eyes.list.is_empty() {
            self.leeway = Leeway::default();
        }
        let worth_listing = || self.bodies.len() > TAGS_FOR_LISTS && shortlist::suit(&self.eyes);
        let plan = self.leeway.plan(tag_step + eye_step, || worth_listing().then(|| cell_for(&self.eyes)));
        let Snapshot { settled, at, strayed, loose, .. } = &mut self.snapshot;
        match plan {
            Plan::Keep => {}
            Plan::List { cell, .. } => settled.build(at, || cell),
            Plan::Search => settled.build(at, || cell_for(&self.eyes)),
        }
        *strayed = if matches!(plan, Plan::Keep) { *strayed + tag_step } else { 0.0 };
        loose.clear();
        self.restless.clear();
        (self.eye_grid, self.credit) = (None, 16 * (self.bodies.len() + self.eyes.len()));
        plan
    }

    fn sense_all(&mut self, bodies: &Bodies, everything: bool, results: &mut Results) {
        let plan = self.index_all(bodies, everything);
        let snapshot = &self.snapshot;
        let look = |eyes: &mut [Option<Eye>], lists: &mut Shortlists, results: &mut Results| {
            if let Plan::List { margin, .. } = plan {
                lists.make(eyes, snapshot, margin);
            }
            for eye in eyes.iter_mut().flatten() {
                snapshot.look(eye, if matches!(plan, Plan::Search) { None } else { lists.of(eye) }, results);
            }
        };
        if self.eyes.len() < 2 * EYES_FOR_A_THREAD {
            self.shortlists.resize_with(1, Shortlists::default);
            return look(&mut self.eyes, &mut self.shortlists[0], results);
        }
        self.shortlists.resize_with(self.eyes.len().div_ceil(EYES_FOR_A_THREAD), Shortlists::default);
        let shares = self.eyes.par_chunks_mut(EYES_FOR_A_THREAD).zip(&mut self.shortlists).map(|(eyes, lists)| {
            let mut share = Results::default();
            look(eyes, lists, &mut share);
            share
        });
        for share in shares.collect::<Vec<_>>() {
            results.readings.extend(share.readings);
            results.tracked.extend(share.tracked);
        }
    }

    fn sense_changes(&mut self, bodies: &Bodies, results: &mut Results) {
        let mut stirs = Vec::with_capacity(2 * self.touched_tags.list.len());
        for &place in &self.touched_tags.list {
            let pos = self.place_of(place, bodies);
            stirs.extend([std::mem::replace(&mut self.snapshot.at[place as usize], pos), pos]);
            if self.snapshot.loose.add(place) {
                self.snapshot.settled.strike_out(place);
            }
        }
        stirs.retain(|pos| !pos.is_nan());
        if !self.touched_tags.list.is_empty() {
            let loose: Vec<DVec3> =
                self.snapshot.loose.list.iter().map(|&place| self.snapshot.at[place as usize]).collect();
            self.snapshot.loose_grid.build(&loose, || cell_for(&self.eyes));
            self.credit = self.credit.saturating_sub(loose.len() + self.restless.list.len());
            self.mark_eyes_near(&stirs);
        }
        for &place in &self.due_eyes.list {
            if let Some(eye) = &mut self.eyes[place as usize] {
                eye.follow(bodies);
                self.snapshot.look(eye, None, results);
            }
        }
    }

    fn mark_eyes_near(&mut self, stirs: &[DVec3]) {
        let (grid, reach) = self.eye_grid.get_or_insert_with(|| {
            let (mut grid, mut reach, cell) = (Grid::default(), 0.0_f64, cell_for(&self.eyes));
            let places = (0..).zip(&self.eyes).map(|(place, eye)| match eye {
                Some(eye) if eye.range <= 4.0 * cell => {
                    reach = reach.max(eye.range + 2.0 * EPSILON);
                    eye.pos
                }
                _ => {
                    self.restless.add(place);
                    DVec3::NAN
                }
            });
            let places: Vec<DVec3> = places.collect();
            grid.build(&places, || reach.max(0.01));
            (grid, reach)
        });
        for &pos in stirs {
            grid.within(pos, *reach, |entry| {
                self.due_eyes.add(entry.item);
            });
        }
        for &place in &self.restless.list {
            self.due_eyes.add(place);
        }
    }
}

/// A look costs its area, so a cell is the root mean square of a sample of the ranges, without the few longest.
fn cell_for(eyes: &[Option<Eye>]) -> f64 {
    const SAMPLE: usize = 32;
    let sample = eyes.iter().step_by((eyes.len() / SAMPLE) | 1).flatten().map(|eye| eye.range);
    let mut ranges: SmallVec<[f64; 2 * SAMPLE]> = sample.filter(|&range| range < 1e15).collect();
    ranges.sort_unstable_by(f64::total_cmp);
    ranges.truncate(ranges.len() - ranges.len() / 16);
    if ranges.is_empty() {
        return Sensor::default().range;
    }
    (ranges.iter().map(|range| range * range).sum::<f64>() / ranges.len() as f64).sqrt().max(0.01)
}
