//! The tags of one channel as they were at the last sensing, and how a sensor reads them.

use glam::DVec3;

use super::probe::{Cone, Probe, Tally};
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
}

impl Eye {
    pub fn probe(&self) -> Probe {
        let (forward, min_range, cone) =
            self.shape.as_ref().map_or((DVec3::X, 0.0, None), |shape| (shape.forward, shape.min_range, shape.cone));
        Probe { pos: self.pos, forward, range: self.range, min_range, cone }
    }

    pub fn follow(&mut self, bodies: &Bodies) {
        self.pos = bodies.pos[self.body as usize];
        if let Some(shape) = &mut self.shape {
            let frame = bodies.frame[self.body as usize];
            (self.pos, shape.forward) = (self.pos + frame.place(shape.offset), frame.place(shape.facing));
        }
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
    pub loose: Marks,
    pub loose_grid: Grid,
    /// How many tags have a strength other than 1.
    pub uneven: usize,
}

impl Snapshot {
    /// Visits each tag within `reach` of a point, with its place.
    pub fn within(&self, centre: DVec3, reach: f64, mut visit: impl FnMut(&Member, DVec3)) {
        if !self.loose.list.is_empty() {
            self.loose_grid.within(centre, reach, |entry| {
                visit(&self.members[self.loose.list[entry.item as usize] as usize], entry.pos);
            });
        }
        self.settled.within(centre, reach, |entry| visit(&self.members[entry.item as usize], entry.pos));
    }

    /// Counts the tags in a sphere, and finds the nearest or else the farthest. No branch depends on a distance, as
    /// none could be predicted.
    fn count_within<const NEAREST: bool>(&self, centre: DVec3, reach: f64) -> (u32, f64) {
        let add = |(mut count, mut best): (u64, f64), run: Run| {
            for entry in run.entries {
                let square = entry.pos.distance_squared(centre);
                let inside = u64::from(run.owns(entry)) & u64::from(square <= reach * reach);
                count += inside;
                // With all its bits set it is NaN, which is neither nearer nor farther than anything.
                let square = f64::from_bits(square.to_bits() | inside.wrapping_sub(1));
                let better = if NEAREST { square < best } else { square > best };
                best = if better { square } else { best };
            }
            (count, best)
        };
        let (min, max) = (centre.truncate() - reach, centre.truncate() + reach);
        let mut found = self.settled.fold(min, max, (0, if NEAREST { f64::INFINITY } else { 0.0 }), add);
        if !self.loose.list.is_empty() {
            found = self.loose_grid.fold(min, max, found, add);
        }
        (found.0 as u32, found.1)
    }

    fn tally(&self, eye: &Eye) -> Tally {
        let reach = eye.range + EPSILON;
        if eye.shape.is_none() && (self.uneven == 0 || eye.reading != Reading::Strength) {
            let (count, square) = match eye.reading {
                Reading::Closeness => self.count_within::<true>(eye.pos, reach),
                _ => self.count_within::<false>(eye.pos, reach),
            };
            return Tally { count, nearest: square, farthest: square, strongest: 1.0 };
        }
        let (probe, mut tally) = (eye.probe(), Tally::EMPTY);
        self.within(eye.pos, reach, |member, pos| {
            if probe.covers(pos - eye.pos) {
                tally.add(pos.distance_squared(eye.pos), member.strength);
            }
        });
        tally
    }

    pub fn look(&self, eye: &mut Eye, results: &mut Results) {
        if eye.tracked {
            return results.tracked.push(eye.sensor);
        }
        let tally = self.tally(eye);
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
