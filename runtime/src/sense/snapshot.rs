//! The tags of one channel as they were at the last sensing, and how a sensor reads them.

use std::hint::select_unpredictable;

use glam::{DVec2, DVec3};

use super::probe::{Cone, Probe, Tally};
use super::rough_sort::BATCH;
use super::shortlist::widened;
use crate::space::{Bodies, Grid, Run};
use crate::{EPSILON, Id, Reading, Signal};

/// A tag that sensors can detect.
#[derive(Clone, Copy, Debug)]
pub(super) struct Member {
    pub tag: Id,
    /// The tag's object and age, copied here so that listing detections need not look the tag up.
    pub object: Id,
    pub age: u64,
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
pub(super) struct ActiveSensor {
    pub id: Id,
    pub body: u32,
    pub pos: DVec3,
    pub range: f64,
    pub shape: Option<Box<Shape>>,
    pub required: u32,
    pub reading: Reading,
    /// Whether the world keeps a list of what it sees, and so runs its query in place of the channel.
    pub tracked: bool,
    pub count: u32,
    pub signal: Signal,
    /// Where its shortlist starts and ends, while the channel has lists.
    pub shortlist: Option<(u32, u32)>,
}

impl ActiveSensor {
    pub fn reach(&self) -> f64 {
        self.range + EPSILON
    }

    pub fn probe(&self) -> Probe {
        let (forward, min_range, cone) =
            self.shape.as_ref().map_or((DVec3::X, 0.0, None), |shape| (shape.forward, shape.min_range, shape.cone));
        Probe { pos: self.pos, forward, range: self.range, min_range, cone }
    }

    /// Returns the square of how far it has moved.
    pub fn update_pos(&mut self, bodies: &Bodies) -> f64 {
        let old = std::mem::replace(&mut self.pos, bodies.pos[self.body as usize]);
        if let Some(shape) = &mut self.shape {
            let frame = bodies.frame[self.body as usize];
            self.pos += frame.to_room(shape.offset);
            shape.forward = frame.to_room(shape.facing);
        }
        self.pos.distance_squared(old)
    }
}

/// A set of slots, which is quick to add to, walk and empty.
#[derive(Clone, Debug, Default)]
pub(super) struct SlotSet {
    pub list: Vec<u32>,
    marked: Vec<bool>,
}

impl SlotSet {
    pub fn add(&mut self, slot: u32) -> bool {
        if self.marked.len() <= slot as usize {
            self.marked.resize(slot as usize + 1, false);
        }
        let fresh = !std::mem::replace(&mut self.marked[slot as usize], true);
        self.list.extend(fresh.then_some(slot));
        fresh
    }

    pub fn clear(&mut self) {
        self.list.drain(..).for_each(|slot| self.marked[slot as usize] = false);
    }
}

/// The tags as they were at the last sensing.
#[derive(Clone, Debug, Default)]
pub(super) struct Snapshot {
    pub members: Vec<Member>,
    /// NaN for a free slot.
    pub positions: Vec<DVec3>,
    pub grid: Grid,
    /// The most that a tag can be from where `grid` has it.
    pub drift: f64,
    pub moved: SlotSet,
    pub moved_grid: Grid,
    /// How many tags have a strength other than 1.
    pub non_unit_strengths: usize,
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
    /// Visits each tag within `reach` of a point, with its position.
    pub fn within(&self, centre: DVec3, reach: f64, mut visit: impl FnMut(&Member, DVec3)) {
        self.slots_within(centre, reach, None, |slots| {
            for &slot in slots {
                visit(&self.members[slot as usize], self.positions[slot as usize]);
            }
        });
    }

    /// Visits each tag that is within `reach` of a point, seen from above.
    pub fn within_at_any_height(&self, centre: DVec2, reach: f64, mut visit: impl FnMut(&Member, DVec3)) {
        let mut offer = |slot: u32| {
            let pos = self.positions[slot as usize];
            if pos.truncate().distance_squared(centre) <= reach * reach {
                visit(&self.members[slot as usize], pos);
            }
        };
        if !self.moved.list.is_empty() {
            self.moved_grid.visit(centre - reach, centre + reach, |entry| offer(self.moved.list[entry.item as usize]));
        }
        let wide = widened(reach, self.drift);
        self.grid.visit(centre - wide, centre + wide, |entry| {
            if !entry.pos.is_nan() {
                offer(entry.item);
            }
        });
    }

    /// Visits the slots of the tags within `reach` of a point, at most [`BATCH`] at a time.
    #[inline]
    pub fn slots_within(&self, centre: DVec3, reach: f64, shortlist: Option<&[u32]>, mut visit: impl FnMut(&[u32])) {
        let mut batch = [0; BATCH];
        // Each slot is written, and counted only if it is near, since a branch on that could not be predicted.
        let mut add = |len: usize, slot: u32, near: bool| {
            batch[len % BATCH] = slot;
            let len = len + usize::from(near);
            if len == BATCH {
                visit(&batch);
            }
            len % BATCH
        };
        let is_near = |pos: DVec3, reach: f64| pos.distance_squared(centre) <= reach * reach;
        let mut len = 0;
        if let Some(slots) = shortlist {
            len = slots.iter().fold(len, |len, &slot| add(len, slot, is_near(self.positions[slot as usize], reach)));
        } else {
            let flat = centre.truncate();
            if !self.moved.list.is_empty() {
                len = self.moved_grid.fold(flat - reach, flat + reach, len, |len, run| {
                    run.entries.iter().fold(len, |len, entry| {
                        add(len, self.moved.list[entry.item as usize], run.owns(entry) & is_near(entry.pos, reach))
                    })
                });
            }
            let drifted = self.drift > 0.0;
            let wide = if drifted { widened(reach, self.drift) } else { reach };
            len = self.grid.fold(flat - wide, flat + wide, len, |len, run| {
                run.entries.iter().fold(len, |len, entry| {
                    let still_near = !drifted || is_near(self.positions[entry.item as usize], reach);
                    add(len, entry.item, run.owns(entry) & is_near(entry.pos, wide) & still_near)
                })
            });
        }
        if len > 0 {
            visit(&batch[..len]);
        }
    }

    fn visit_if_within(&self, slot: u32, centre: DVec3, reach: f64, mut visit: impl FnMut(&Member, DVec3)) {
        let pos = self.positions[slot as usize];
        if pos.distance_squared(centre) <= reach * reach {
            visit(&self.members[slot as usize], pos);
        }
    }

    fn count_within<const NEAREST: bool>(&self, centre: DVec3, reach: f64, shortlist: Option<&[u32]>) -> Tally {
        let add = |count: Count<NEAREST>, pos: DVec3, counts: bool| {
            count.add(pos.distance_squared(centre), reach * reach, counts)
        };
        let add_run =
            |count, run: Run| run.entries.iter().fold(count, |count, entry| add(count, entry.pos, run.owns(entry)));
        let Count(count, bits) = if let Some(slots) = shortlist {
            slots.iter().fold(Count::NONE, |count, &slot| add(count, self.positions[slot as usize], true))
        } else if self.drift > 0.0 {
            let mut count = Count::NONE;
            self.within(centre, reach, |_, pos| count = add(count, pos, true));
            count
        } else {
            let (min, max) = (centre.truncate() - reach, centre.truncate() + reach);
            let count = self.grid.fold(min, max, Count::NONE, add_run);
            if self.moved.list.is_empty() { count } else { self.moved_grid.fold(min, max, count, add_run) }
        };
        Tally { count, nearest: f64::from_bits(bits), farthest: f64::from_bits(bits), strongest: 1.0 }
    }

    fn tally(&self, sensor: &ActiveSensor, shortlist: Option<&[u32]>) -> Tally {
        if sensor.shape.is_none() && (self.non_unit_strengths == 0 || sensor.reading != Reading::Strength) {
            return match sensor.reading {
                Reading::Closeness => self.count_within::<true>(sensor.pos, sensor.reach(), shortlist),
                _ => self.count_within::<false>(sensor.pos, sensor.reach(), shortlist),
            };
        }
        let probe = sensor.probe();
        let mut tally = Tally::EMPTY;
        let mut add = |member: &Member, pos: DVec3| {
            if probe.covers(pos - sensor.pos) {
                tally.add(pos.distance_squared(sensor.pos), member.strength);
            }
        };
        if let Some(slots) = shortlist {
            for &slot in slots {
                self.visit_if_within(slot, sensor.pos, sensor.reach(), &mut add);
            }
        } else {
            self.within(sensor.pos, sensor.reach(), add);
        }
        tally
    }

    /// With a `shortlist`, only the tags in those slots are looked at.
    pub fn look(&self, sensor: &mut ActiveSensor, shortlist: Option<&[u32]>, results: &mut Results) {
        if sensor.tracked {
            return results.tracked.push(sensor.id);
        }
        let tally = self.tally(sensor, shortlist);
        let signal = tally.signal(
            sensor.required,
            sensor.reading,
            sensor.shape.as_ref().map_or(0.0, |shape| shape.min_range),
            sensor.range,
        );
        sensor.count = tally.count;
        if std::mem::replace(&mut sensor.signal, signal) != signal {
            results.readings.push((sensor.id, signal));
        }
    }
}

#[derive(Default)]
pub(super) struct Results {
    pub readings: Vec<(Id, Signal)>,
    pub tracked: Vec<Id>,
}
