//! The tags of one channel as they were at the last sensing, and how a sensor reads them.

use std::hint::select_unpredictable;

use glam::DVec3;

use super::probe::{Cone, Probe, Tally};
use super::shortlist::widened;
use crate::space::{Bodies, Grid, Run};
use crate::{EPSILON, Id, Reading, Signal};

/// A tag that is on offer.
#[derive(Clone, Copy, Debug)]
pub(super) struct Member {
    pub tag: Id,
    pub strength: f64,
}

/// What a sensor has beyond a plain sphere about its object's centre.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    pub offset: DVec3,
    /// In its object's frame.
    pub facing: DVec3,
    /// In the room's, at the last sensing.
    pub forward: DVec3,
    pub min_range: f64,
    pub cone: Option<Cone>,
}

/// A sensor that is switched on.
#[derive(Clone, Debug)]
pub(super) struct Eye {
    pub sensor: Id,
    pub body: u32,
    pub pos: DVec3,
    pub range: f64,
    pub shape: Option<Box<Shape>>,
    pub required: u32,
    pub reading: Reading,
    /// Whether the world keeps a list of what it sees, and so does its looking.
    pub tracked: bool,
    pub count: u32,
    pub signal: Signal,
    /// Where its shortlist starts and ends, while the channel has lists.
    pub shortlist: Option<(u32, u32)>,
}

impl Eye {
    pub fn reach(&self) -> f64 {
        self.range + EPSILON
    }

    pub fn probe(&self) -> Probe {
        let (forward, min_range, cone) =
            self.shape.as_ref().map_or((DVec3::X, 0.0, None), |shape| (shape.forward, shape.min_range, shape.cone));
        Probe { pos: self.pos, forward, range: self.range, min_range, cone }
    }

    /// Returns the square of how far it has moved.
    pub fn follow(&mut self, bodies: &Bodies) -> f64 {
        let old = std::mem::replace(&mut self.pos, bodies.pos[self.body as usize]);
        if let Some(shape) = &mut self.shape {
            let frame = bodies.frame[self.body as usize];
            (self.pos, shape.forward) = (self.pos + frame.place(shape.offset), frame.place(shape.facing));
        }
        self.pos.distance_squared(old)
    }
}

/// A set of places in a list, which is quick to add to, walk and empty.
#[derive(Clone, Debug, Default)]
pub(super) struct Marks {
    pub list: Vec<u32>,
    marked: Vec<bool>,
}

impl Marks {
    pub fn add(&mut self, place: u32) -> bool {
        if self.marked.len() <= place as usize {
            self.marked.resize(place as usize + 1, false);
        }
        let fresh = !std::mem::replace(&mut self.marked[place as usize], true);
        self.list.extend(fresh.then_some(place));
        fresh
    }

    pub fn clear(&mut self) {
        self.list.drain(..).for_each(|place| self.marked[place as usize] = false);
    }
}

/// The tags as they were at the last sensing.
#[derive(Clone, Debug, Default)]
pub(super) struct Snapshot {
    pub members: Vec<Member>,
    /// NaN for a vacant place.
    pub at: Vec<DVec3>,
    pub settled: Grid,
    /// The most that a tag can be from where `settled` has it.
    pub strayed: f64,
    pub loose: Marks,
    pub loose_grid: Grid,
    /// How many tags have a strength other than 1.
    pub uneven: usize,
}

/// How many tags are in a sphere, and the bits of the squared distance of the nearest or else the farthest.
#[derive(Clone, Copy)]
struct Count<const NEAREST: bool>(u32, u64);

impl<const NEAREST: bool> Count<NEAREST> {
    const NONE: Self = Self(0, if NEAREST { f64::INFINITY.to_bits() } else { 0 });

    /// It has no branch, as none could be predicted. Squares are in the order of their bits, with NaN last.
    fn add(self, square: f64, limit: f64, counts: bool) -> Self {
        let inside = counts & (square.to_bits() <= limit.to_bits());
        let square = select_unpredictable(inside, square.to_bits(), Self::NONE.1);
        let better = if NEAREST { square < self.1 } else { square > self.1 };
        Self(self.0 + u32::from(inside), select_unpredictable(better, square, self.1))
    }
}

impl Snapshot {
    /// Visits each tag within `reach` of a point, with its place.
    pub fn within(&self, centre: DVec3, reach: f64, mut visit: impl FnMut(&Member, DVec3)) {
        if !self.loose.list.is_empty() {
            self.loose_grid.within(centre, reach, |entry| {
                visit(&self.members[self.loose.list[entry.item as usize] as usize], entry.pos);
            });
        }
        if self.strayed == 0.0 {
            return self.settled.within(centre, reach, |entry| visit(&self.members[entry.item as usize], entry.pos));
        }
        self.settled.within(centre, widened(reach, self.strayed), |entry| {
            self.visit_if_within(entry.item, centre, reach, &mut visit);
        });
    }

    fn visit_if_within(&self, place: u32, centre: DVec3, reach: f64, mut visit: impl FnMut(&Member, DVec3)) {
        let pos = self.at[place as usize];
        if pos.distance_squared(centre) <= reach * reach {
            visit(&self.members[place as usize], pos);
        }
    }

    fn count_within<const NEAREST: bool>(&self, centre: DVec3, reach: f64, shortlist: Option<&[u32]>) -> Tally {
        let add = |count: Count<NEAREST>, pos: DVec3, counts: bool| {
            count.add(pos.distance_squared(centre), reach * reach, counts)
        };
        let add_run =
            |count, run: Run| run.entries.iter().fold(count, |count, entry| add(count, entry.pos, run.owns(entry)));
        let Count(count, bits) = if let Some(places) = shortlist {
            places.iter().fold(Count::NONE, |count, &place| add(count, self.at[place as usize], true))
        } else if self.strayed > 0.0 {
            let mut count = Count::NONE;
            self.within(centre, reach, |_, pos| count = add(count, pos, true));
            count
        } else {
            let (min, max) = (centre.truncate() - reach, centre.truncate() + reach);
            let count = self.settled.fold(min, max, Count::NONE, add_run);
            if self.loose.list.is_empty() { count } else { self.loose_grid.fold(min, max, count, add_run) }
        };
        Tally { count, nearest: f64::from_bits(bits), farthest: f64::from_bits(bits), strongest: 1.0 }
    }

    fn tally(&self, eye: &Eye, shortlist: Option<&[u32]>) -> Tally {
        if eye.shape.is_none() && (self.uneven == 0 || eye.reading != Reading::Strength) {
            return match eye.reading {
                Reading::Closeness => self.count_within::<true>(eye.pos, eye.reach(), shortlist),
                _ => self.count_within::<false>(eye.pos, eye.reach(), shortlist),
            };
        }
        let (probe, mut tally) = (eye.probe(), Tally::EMPTY);
        let mut add = |member: &Member, pos: DVec3| {
            if probe.covers(pos - eye.pos) {
                tally.add(pos.distance_squared(eye.pos), member.strength);
            }
        };
        if let Some(places) = shortlist {
            for &place in places {
                self.visit_if_within(place, eye.pos, eye.reach(), &mut add);
            }
        } else {
            self.within(eye.pos, eye.reach(), add);
        }
        tally
    }

    /// With a `shortlist`, only the tags at those places are looked at.
    pub fn look(&self, eye: &mut Eye, shortlist: Option<&[u32]>, results: &mut Results) {
        if eye.tracked {
            return results.tracked.push(eye.sensor);
        }
        let tally = self.tally(eye, shortlist);
        let signal =
            tally.signal(eye.required, eye.reading, eye.shape.as_ref().map_or(0.0, |shape| shape.min_range), eye.range);
        eye.count = tally.count;
        if std::mem::replace(&mut eye.signal, signal) != signal {
            results.readings.push((eye.sensor, signal));
        }
    }
}

#[derive(Default)]
pub(super) struct Results {
    pub readings: Vec<(Id, Signal)>,
    pub tracked: Vec<Id>,
}
