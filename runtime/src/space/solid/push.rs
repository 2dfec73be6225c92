//! The rounds in which bodies travel, and push each other apart.

use glam::{DVec2, DVec3};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::sweep::{Cause, DEEP};
use super::{Departure, Solid, Solids, TOUCHING};
use crate::digest::mix;
use crate::space::order::Drive;
use crate::space::trace::Trace;
use crate::{Id, Object, World};

/// Travel that is still held up after so many rounds is lost.
const TRAVEL_ROUNDS: usize = 64;
/// So many more are for easing what is left pressed together, or for spreading a pile.
const EASING_ROUNDS: usize = 3;
const SPREADING_ROUNDS: usize = 400;
/// A pile that has not spread in so many ticks has no room to, and gets few rounds from then on.
const STRAINED_TICKS: u32 = 8;
/// Fast travel is cut into this many slices, so that two that meet do so where they would at an even pace.
const SLICES: f64 = 16.0;
/// An overlap of this share of the two radii is left as it is.
const AT_REST: f64 = 1e-4;

/// A body that takes part.
pub struct Mover {
    pub id: Id,
    pub slot: u32,
    pub start: DVec2,
    /// What it has still to travel, the next piece last.
    pub course: SmallVec<[DVec3; 2]>,
    /// How far it may travel in a round.
    slice: f64,
    pub drive: Option<Drive>,
    pub trace: Trace,
    /// Whether it has met another body.
    pub hindered: bool,
    /// Whether its journey ends here, as others stand on its goal.
    pub gathers: bool,
    /// What brought it into the round, if it was at rest.
    pub pushed_by: Option<Id>,
    /// The last round for which it was listed, and how many it overlapped then.
    listed: usize,
    overlaps: u32,
}

impl Mover {
    pub fn set_course(&mut self, pieces: impl DoubleEndedIterator<Item = DVec3>, radius: f64) {
        self.course = pieces.rev().filter(|piece| *piece != DVec3::ZERO).collect();
        let length: f64 = self.course.iter().map(|piece| piece.truncate().length()).sum();
        self.slice = (length / SLICES).max(radius / 2.0).max(0.01);
    }
}

pub struct Round<'a> {
    pub world: &'a World,
    pub solids: &'a mut Solids,
    pub movers: Vec<Mover>,
    /// The pairs that have touched, older first, if anything can hear of it.
    met: FxHashSet<(Id, Id)>,
    /// Comparisons that have not yet been counted against the time limit.
    pub work: usize,
    stopped: bool,
}

/// The way in which the first of two that are on one spot moves off the second.
fn way_off(body: &Solid, other: &Solid) -> DVec2 {
    let turn = mix(body.age.min(other.age), body.age.max(other.age)) as f64 / u64::MAX as f64;
    let (sin, cos) = libm::sincos(turn * std::f64::consts::TAU);
    DVec2::new(cos, sin) * if body.age < other.age { 1.0 } else { -1.0 }
}

impl<'a> Round<'a> {
    pub fn new(world: &'a World, solids: &'a mut Solids) -> Self {
        Self { world, solids, movers: Vec::new(), met: FxHashSet::default(), work: 0, stopped: false }
    }

    pub fn mover(&mut self, slot: u32) -> usize {
        let body = &mut self.solids.bodies[slot as usize];
        *body.mover.get_or_insert_with(|| {
            self.movers.push(Mover {
                id: body.id,
                slot,
                start: body.pos.truncate(),
                course: SmallVec::new(),
                slice: 0.0,
                drive: None,
                trace: Trace::at(body.room, body.pos),
                hindered: false,
                gathers: false,
                pushed_by: None,
                listed: 0,
                overlaps: 0,
            });
            self.movers.len() as u32 - 1
        }) as usize
    }

    pub fn begin(&mut self, departures: &[Departure], everyone: bool) {
        self.movers.reserve(departures.len() + departures.len() / 4);
        for &Departure { id, delta, drive } in departures {
            let Some(slot) = self.world.node::<Object>(id).state.solid else { continue };
            let mover = self.mover(slot);
            let radius = self.solids.bodies[slot as usize].radius;
            let mover = &mut self.movers[mover];
            mover.drive = drive;
            match self.world.journey(id).filter(|_| drive.is_some_and(|drive| drive.routed)) {
                Some(journey) => {
                    let along = journey.course.iter().map(|piece| piece.extend(0.0));
                    mover.set_course(along.chain([DVec3::Z * delta.z]), radius);
                }
                None => mover.set_course(std::iter::once(delta), radius),
            }
        }
        if everyone {
            self.solids.wake_in_changed_rooms();
        }
        // What has been put somewhere is on no list of neighbours until it has looked round.
        let mut awake = if everyone { std::mem::take(&mut self.solids.awake) } else { self.solids.awake.clone() };
        awake.retain(|&slot| self.solids.bodies[slot as usize].awake);
        awake.sort_unstable_by_key(|&slot| self.solids.bodies[slot as usize].age);
        for slot in awake {
            if everyone {
                self.solids.bodies[slot as usize].awake = false;
                self.mover(slot);
            }
            if self.solids.bodies[slot as usize].around.is_none() && self.has_time() {
                self.look_round(slot);
            }
        }
    }

    pub fn has_time(&mut self) -> bool {
        const BETWEEN_CHECKS: usize = 4096;
        if self.work >= BETWEEN_CHECKS {
            self.stopped = !self.world.interrupt.allows(std::mem::take(&mut self.work));
        }
        !self.stopped
    }

    /// Brings a body's surroundings up to date.
    pub fn look_round(&mut self, slot: u32) {
        /// In a pile, each would list every other.
        const MAX_LISTED: usize = 2048;
        let body = &mut self.solids.bodies[slot as usize];
        body.around.take_if(|around| !around.still_holds(self.world, body.room));
        let holds = body.around.as_ref();
        if let Some(around) = holds.filter(|around| !around.has_newcomer) {
            self.work += around.len();
            return;
        }
        let known = body.around.take();
        let body = &self.solids.bodies[slot as usize];
        let reach = body.radius + body.skin() + 1e-3;
        let mut around = if let Some(mut around) = known {
            around.list_bodies(self.solids, body, body.anchor, reach);
            around
        } else {
            let around = self.world.surroundings(self.solids, body, body.anchor, reach);
            for other in around.slots() {
                if let Some(theirs) = &mut self.solids.bodies[other as usize].around {
                    theirs.has_newcomer = true;
                }
            }
            Box::new(around)
        };
        self.work += 8 * around.len();
        around.keep_at_most(MAX_LISTED, self.solids.bodies[slot as usize].age);
        self.solids.bodies[slot as usize].around = Some(around);
    }

    /// Notes that two bodies touch.
    pub fn meet(&mut self, a: u32, b: u32) {
        let mover = self.mover(a);
        self.movers[mover].hindered = true;
        let (a, b) = (&self.solids.bodies[a as usize], &self.solids.bodies[b as usize]);
        let colliders = &self.world.motion.colliders;
        let drives = self.movers[mover].drive.is_some_and(|drive| !drive.routed);
        let pair = if a.age < b.age { (a.id, b.id) } else { (b.id, a.id) };
        let is_heard = !colliders.is_empty() && (colliders.contains(&a.id) || colliders.contains(&b.id));
        if drives || (is_heard && !self.solids.pressed.contains(&pair)) {
            self.met.insert(pair);
        }
    }

    pub fn run(&mut self) {
        let mut listed: Vec<usize> = (0..self.movers.len()).collect();
        let spreading = if self.solids.strained < STRAINED_TICKS { SPREADING_ROUNDS } else { 2 * EASING_ROUNDS };
        let mut eased = 0;
        let mut is_deep = false;
        for round in 1.. {
            let mut travels = false;
            for &mover in &listed {
                self.movers[mover].listed = round;
                travels |= round <= TRAVEL_ROUNDS && self.has_time() && self.travel(mover);
            }
            is_deep = self.count_overlaps(&mut listed, round);
            self.push_apart(&listed);
            listed.retain(|&mover| self.movers[mover].overlaps > 0 || !self.movers[mover].course.is_empty());
            eased += usize::from(!travels);
            if listed.is_empty() || self.stopped || eased >= if is_deep { spreading } else { EASING_ROUNDS } {
                break;
            }
        }
        self.solids.strained = if is_deep { self.solids.strained.saturating_add(1) } else { 0 };
        for mover in listed {
            let Mover { slot, start, .. } = self.movers[mover];
            let body = &self.solids.bodies[slot as usize];
            // One that is wedged fast can rest until something disturbs it.
            if body.pos.truncate().distance(start) > AT_REST * body.radius / 10.0 {
                self.solids.wake(slot);
            }
        }
    }

    /// Has a body go a slice farther. True if it has more to go.
    fn travel(&mut self, mover: usize) -> bool {
        let mut budget = self.movers[mover].slice;
        while let Some(piece) = self.movers[mover].course.last_mut().filter(|_| budget > 0.0) {
            let length = piece.truncate().length();
            let part = if length > budget * 1.001 { *piece * (budget / length) } else { *piece };
            // The rest of the piece stays in the course, so that a portal turns it.
            *piece -= part;
            budget -= length;
            let left = self.shift(mover, part, Cause::Travel);
            let course = &mut self.movers[mover].course;
            if let Some(piece) = course.last_mut() {
                *piece += left;
            }
            if course.last() == Some(&DVec3::ZERO) {
                course.pop();
            }
            if left != DVec3::ZERO {
                break;
            }
        }
        !self.movers[mover].course.is_empty()
    }

    /// Counts what each listed body overlaps, and lists those too. True if any overlap is deep.
    fn count_overlaps(&mut self, listed: &mut Vec<usize>, round: usize) -> bool {
        let mut is_deep = false;
        let mut touching = Vec::new();
        let mut next = 0;
        while let Some(&mover) = listed.get(next).filter(|_| self.has_time()) {
            next += 1;
            let slot = self.movers[mover].slot;
            self.look_round(slot);
            let body = &self.solids.bodies[slot as usize];
            let Some(around) = &body.around else { continue };
            let mut overlaps = u32::from(off_walls(body) != DVec2::ZERO);
            for other in around.bodies(&self.solids.bodies, body) {
                let square = other.pos.distance_squared(body.pos.truncate());
                if square <= (other.sum * TOUCHING).powi(2) {
                    let can_part = body.give + other.body.give > 0.0;
                    let is_overlap = can_part && square < (other.sum * (1.0 - AT_REST)).powi(2);
                    is_deep |= can_part && square < (other.sum * DEEP).powi(2);
                    overlaps += u32::from(is_overlap);
                    touching.push((other.slot, is_overlap));
                }
            }
            self.movers[mover].overlaps = overlaps;
            for (other, is_overlap) in touching.drain(..) {
                self.meet(slot, other);
                if is_overlap {
                    let was_at_rest = self.solids.bodies[other as usize].mover.is_none();
                    let other = self.mover(other);
                    if was_at_rest {
                        self.movers[other].pushed_by = Some(self.movers[mover].id);
                    }
                    if std::mem::replace(&mut self.movers[other].listed, round) != round {
                        listed.push(other);
                    }
                }
            }
        }
        is_deep
    }

    /// Every push is worked out before any is made, so that the order of the bodies does not favour any.
    fn push_apart(&mut self, listed: &[usize]) {
        let push = |&mover: &usize| {
            let Mover { slot, overlaps, .. } = self.movers[mover];
            let body = &self.solids.bodies[slot as usize];
            let around = body.around.as_ref().filter(|_| overlaps > 0 && !self.stopped)?;
            let mut push = DVec2::ZERO;
            for other in around.bodies(&self.solids.bodies, body).filter(|_| body.give > 0.0) {
                let apart = body.pos.truncate() - other.pos;
                if apart.length_squared() < other.sum * other.sum {
                    let distance = apart.length();
                    let away = if distance > 1e-9 { apart / distance } else { way_off(body, other.body) };
                    // Pushes from many sides add up, so each counts for less, and for the same on both bodies.
                    let theirs = other.body.mover.map_or(1, |mover| self.movers[mover as usize].overlaps);
                    let damping = (0.7 * f64::from(overlaps.max(theirs))).max(1.0);
                    push += away * ((other.sum - distance) * body.give / (body.give + other.body.give) / damping);
                }
            }
            Some((mover, off_walls(body), push))
        };
        for (mover, off_walls, push) in listed.iter().filter_map(push).collect::<Vec<_>>() {
            if self.has_time() {
                self.shift(
                    mover,
                    (if off_walls == DVec2::ZERO { push } else { off_walls + push / 2.0 }).extend(0.0),
                    Cause::Push,
                );
            }
        }
    }

    /// The bodies that took part, and the pairs that touched.
    pub fn end(self) -> (Vec<Mover>, Vec<(Id, Id)>) {
        for mover in &self.movers {
            self.solids.bodies[mover.slot as usize].mover = None;
        }
        (self.movers, self.met.into_iter().collect())
    }
}

/// The move that takes a body off the walls that it was put on, or that have shut on it.
fn off_walls(body: &Solid) -> DVec2 {
    let Some(around) = body.around.as_ref().filter(|_| !body.is_part) else { return DVec2::ZERO };
    let start = body.pos.truncate();
    let radius = body.wall_radius();
    let mut push = DVec2::ZERO;
    let mut on_wall = false;
    for face in around.faces(start).filter(|face| face.depth(start) < radius) {
        // On a thin wall, it is before both sides. The first has it.
        if let Some((away, distance)) = face.push(start).filter(|&(_, distance)| distance < radius - 1e-6)
            && !(on_wall && distance < 1e-9)
        {
            on_wall |= distance < 1e-9;
            let away = if away == DVec2::ZERO { DVec2::X } else { away };
            push += away * (radius - distance - away.dot(push)).max(0.0);
        }
    }
    push
}
