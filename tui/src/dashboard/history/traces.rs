//! The traces of the sensors and params that are worth the cost of following.

use std::collections::HashMap;

use ruleyard_runtime::{Id, Kind, World};

use super::curve::Curve;
use super::trace::Trace;

/// This many of each kind are followed from their making. Later ones are followed from when they come on screen.
const TRACED_FROM_START: usize = 64;
const MAX_TRACES: usize = 512;

#[derive(Clone, Debug)]
struct Followed {
    id: Id,
    is_param: bool,
    /// The value of `Traces::clock` when it was last wanted.
    wanted: u64,
    trace: Trace,
    curve: Curve,
}

#[derive(Clone, Debug, Default)]
pub struct Traces {
    followed: Vec<Followed>,
    indices: HashMap<Id, usize>,
    clock: u64,
    /// For each kind, how many were followed from the start and the last of them, to notice when they change.
    firsts: [(usize, Option<Id>); 4],
}

impl Traces {
    pub fn sample(&mut self, world: &World) {
        for (at, kind) in [Kind::Sensor, Kind::Scanner, Kind::Area, Kind::Param].into_iter().enumerate() {
            let first = &world.list(kind)[..world.list(kind).len().min(TRACED_FROM_START)];
            let now = (first.len(), first.last().copied());
            if std::mem::replace(&mut self.firsts[at], now) != now {
                for id in first {
                    self.follow(world, *id);
                }
            }
        }
        for followed in &mut self.followed {
            followed.sample(world);
        }
    }

    /// The trace of a sensor, which is followed from now on.
    pub fn of(&mut self, world: &World, id: Id) -> &Trace {
        &self.follow(world, id).trace
    }

    /// The curve of a param, which is followed from now on.
    pub fn curve_of(&mut self, world: &World, id: Id) -> &Curve {
        &self.follow(world, id).curve
    }

    fn follow(&mut self, world: &World, id: Id) -> &Followed {
        if !self.indices.contains_key(&id) {
            if self.followed.len() == MAX_TRACES {
                self.followed.sort_by_key(|followed| std::cmp::Reverse((world.alive(followed.id), followed.wanted)));
                self.followed.truncate(MAX_TRACES / 2);
                self.index();
            }
            let is_param = world.kind(id) == Some(Kind::Param);
            let mut followed = Followed { id, is_param, wanted: 0, trace: Trace::default(), curve: Curve::default() };
            followed.sample(world);
            self.indices.insert(id, self.followed.len());
            self.followed.push(followed);
        }
        self.clock += 1;
        let followed = &mut self.followed[self.indices[&id]];
        followed.wanted = self.clock;
        followed
    }

    pub fn bytes(&self) -> usize {
        self.followed
            .iter()
            .map(|followed| size_of::<Followed>() + followed.trace.bytes() + followed.curve.bytes())
            .sum()
    }

    fn index(&mut self) {
        self.indices = self.followed.iter().enumerate().map(|(index, followed)| (followed.id, index)).collect();
    }
}

impl Followed {
    fn sample(&mut self, world: &World) {
        if world.alive(self.id) {
            let signal = world.signal(self.id);
            if self.is_param {
                self.curve.sample(world.time(), signal.value as f32);
            } else {
                self.trace.sample(world.time(), signal.active.then_some(signal.value as f32));
            }
        }
    }
}
