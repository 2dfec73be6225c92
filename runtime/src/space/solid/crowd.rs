//! How solid objects under `go_to` get past each other.
//!
//! Each swerves round whoever it would soon meet. That alone jams in a doorway, so there is also a right of way: the
//! walker that was due to arrive soonest chooses its velocity first, and the others keep clear of what it chose, backing
//! off if they must. Whoever is in its way, or close behind it, chooses next, ahead of their own turn. So a way is
//! cleared through a crowd, and a file goes through a door together. Those who set out later are in the end due later,
//! so no stream of them holds one up for good.

use std::collections::VecDeque;

use glam::{DVec2, DVec3};
use smallvec::SmallVec;

use super::push::Round;
use super::sweep::meet_circle;
use crate::Id;

/// Seconds: how far ahead a meeting is swerved round, how soon a gap may be closed, and how fast a swerve is taken up.
const HORIZON: f64 = 0.8;
const CLOSING_TIME: f64 = 0.2;
const SMOOTHING: f64 = 0.1;
/// After so many seconds with no progress, a walker stops going round what stands still, and pushes.
const PUSHES_AFTER: f64 = 1.0;
/// After so many, it has arrived if it is up against one who has come to the same point.
const GATHERS_AFTER: f64 = 0.5;

/// A body that follows a route in this tick.
struct Walker {
    mover: usize,
    left: f64,
    due_at: f64,
    speed: f64,
    stalled: f64,
    target: Option<Id>,
    /// The velocity that its route asks for.
    wanted: DVec2,
    chosen: Option<DVec2>,
    queued: bool,
}

/// Another body, in the frame of the one that looks.
struct Near {
    id: Id,
    /// From the one that looks.
    offset: DVec2,
    sum: f64,
    vel: DVec2,
    /// Its index among the walkers, and the velocity that its route asks for.
    walker: Option<(usize, DVec2)>,
    has_chosen: bool,
    is_fixed: bool,
    is_target: bool,
}

/// A wall: the way from it, and the gap to it.
type WallGap = (DVec2, f64);

impl Round<'_> {
    /// Changes the courses of those that have to make way. Returns each with its new velocity.
    pub fn steer(&mut self) -> Vec<(u32, DVec2)> {
        let mut walkers: Vec<Walker> = (0..self.movers.len()).filter_map(|mover| self.walker(mover)).collect();
        walkers.sort_by(|a, b| a.due_at.total_cmp(&b.due_at));
        let mut walker_of = vec![None; self.movers.len()];
        for (index, walker) in walkers.iter().enumerate() {
            walker_of[walker.mover] = Some(index);
        }
        let mut changed = Vec::new();
        let mut queue = VecDeque::new();
        for first in 0..walkers.len() {
            queue.extend((!walkers[first].queued).then_some(first));
            while let Some(index) = queue.pop_front().filter(|_| self.has_time()) {
                if walkers[index].chosen.is_some() {
                    continue;
                }
                let near = self.near(&walkers, &walker_of, index);
                let gathers = self.gathers(&walkers[index], &near);
                self.movers[walkers[index].mover].gathers = gathers;
                let vel = if gathers { DVec2::ZERO } else { self.choose(&walkers[index], &near) };
                let wanted = walkers[index].wanted;
                walkers[index].chosen = Some(vel);
                walkers[index].queued = true;
                if vel != wanted {
                    changed.push((self.redirect(walkers[index].mover, vel), vel));
                }
                for other in near.iter().filter(|other| !other.has_chosen) {
                    let Some((next, theirs)) = other.walker else { continue };
                    let (way, distance) = other.offset.normalize_and_length();
                    if vel.dot(way) * CLOSING_TIME > distance - other.sum {
                        walkers[next].queued = true;
                        queue.push_front(next);
                    } else if distance < 1.5 * other.sum && is_along(theirs, vel) && is_along(theirs, -way) {
                        walkers[next].queued = true;
                        queue.push_back(next);
                    }
                }
            }
        }
        changed
    }

    fn walker(&self, mover: usize) -> Option<Walker> {
        self.movers[mover].drive.filter(|drive| drive.routed)?;
        let body = &self.solids.bodies[self.movers[mover].slot as usize];
        let journey = self.world.journey(body.id)?;
        Some(Walker {
            mover,
            left: journey.left(body.pos.truncate()),
            due_at: journey.due_at,
            speed: self.world.pace(body.id)?,
            stalled: self.world.time() - journey.progressed_at,
            target: journey.target,
            wanted: self.world.vel(body.id)?.truncate(),
            chosen: None,
            queued: false,
        })
    }

    fn near(&mut self, walkers: &[Walker], walker_of: &[Option<usize>], index: usize) -> SmallVec<[Near; 12]> {
        let walker = &walkers[index];
        let slot = self.movers[walker.mover].slot;
        self.look_round(slot);
        let body = &self.solids.bodies[slot as usize];
        let Some(around) = &body.around else { return SmallVec::new() };
        let seen = around.bodies(&self.solids.bodies, body).map(|other| {
            let turn = |vel: DVec2| other.window.map_or(vel, |window| window.to_here.transform_vector2(vel));
            let index = other.body.mover.and_then(|mover| *walker_of.get(mover as usize)?);
            let theirs = index.map(|index| &walkers[index]);
            let vel = match theirs {
                Some(theirs) => theirs.chosen.unwrap_or(theirs.wanted + other.body.swerve),
                None => self.world.vel(other.body.id).unwrap_or_default().truncate(),
            };
            Near {
                id: other.body.id,
                offset: other.pos - body.pos.truncate(),
                sum: other.sum,
                vel: turn(vel),
                walker: index.zip(theirs.map(|theirs| turn(theirs.wanted))),
                has_chosen: theirs.is_some_and(|theirs| theirs.chosen.is_some()),
                is_fixed: other.body.give == 0.0,
                is_target: walker.target == Some(other.body.id),
            }
        });
        seen.collect()
    }

    fn gathers(&self, walker: &Walker, near: &[Near]) -> bool {
        let is_company = |other: &Near| {
            other.offset.length() < 1.25 * other.sum
                && self.world.waits_at_goal_of(self.movers[walker.mover].id, other.id)
        };
        walker.stalled > GATHERS_AFTER && near.iter().any(is_company)
    }

    fn choose(&mut self, walker: &Walker, near: &[Near]) -> DVec2 {
        let dt = self.world.clock.dt();
        let body = &mut self.solids.bodies[self.movers[walker.mover].slot as usize];
        let pos = body.pos.truncate();
        let radius = body.wall_radius();
        let faces = || body.around.iter().flat_map(|around| around.faces(pos));
        let fits = |offset: DVec2| faces().all(|face| !face.blocks(pos, pos + offset, radius * 0.9));
        let swerve = body.swerve.lerp(swerve(walker, near, fits), (dt / SMOOTHING).min(1.0));
        let swerve = if swerve.length() < 0.02 * walker.speed { DVec2::ZERO } else { swerve };
        let mut vel = walker.wanted + swerve;
        if near.iter().any(|other| shortfall(other, vel, dt).is_some()) {
            let walls = faces().filter_map(|face| face.push(pos)).map(|(away, distance)| (away, distance - radius));
            vel = give_way(walker, near, &walls.collect::<SmallVec<[WallGap; 8]>>(), vel, dt);
        }
        body.swerve = swerve;
        vel
    }

    fn redirect(&mut self, mover: usize, vel: DVec2) -> u32 {
        let mover = &mut self.movers[mover];
        let fall: f64 = mover.course.iter().map(|piece| piece.z).sum();
        let delta = (vel * self.world.clock.dt()).extend(0.0) + DVec3::Z * fall;
        mover.set_course(std::iter::once(delta), self.solids.bodies[mover.slot as usize].radius);
        mover.slot
    }
}

fn is_along(a: DVec2, b: DVec2) -> bool {
    a.dot(b) > 0.5 * a.length() * b.length()
}

/// The change of velocity that takes a walker past the first body that it would meet. `fits` tells whether it could
/// go straight by an offset.
fn swerve(walker: &Walker, near: &[Near], fits: impl Fn(DVec2) -> bool) -> DVec2 {
    let wanted = walker.wanted;
    let horizon = HORIZON.min(walker.left / walker.speed);
    let goal = wanted.normalize_or_zero() * walker.left;
    let meeting = |other: &Near| {
        let stands = other.walker.is_none();
        let is_pushed =
            stands && !other.is_fixed && (walker.stalled > PUSHES_AFTER || goal.distance(other.offset) < other.sum);
        // One that is going the same way is followed, unless it is slow.
        let is_followed = other.walker.is_some_and(|(_, theirs)| theirs.dot(wanted) > 0.7 * wanted.length_squared());
        meet_circle(-other.offset, (wanted - other.vel) * horizon, other.sum * 1.05)
            .filter(|_| !(other.is_target || is_pushed || is_followed))
    };
    let first = near.iter().filter_map(|other| Some((meeting(other)?, other))).min_by(|a, b| a.0.total_cmp(&b.0));
    let Some((_, other)) = first else { return DVec2::ZERO };
    let (way, distance) = other.offset.normalize_and_length();
    let closing = wanted - other.vel;
    // Head on, both keep to the right.
    let mut side = if way.perp_dot(closing) > 0.05 * closing.length() { 1.0 } else { -1.0 };
    let sin = (other.sum * 1.1 / distance).min(1.0);
    let past = |side: f64| DVec2::new((1.0 - sin * sin).sqrt(), sin * side).rotate(way);
    if other.walker.is_none() {
        let is_open = |side: f64| fits(other.offset + wanted.normalize_or_zero().perp() * side * other.sum);
        // One that gets nowhere on one side tries the other.
        let has_tried = other.is_fixed && (walker.stalled / (2.0 * PUSHES_AFTER)) as u64 % 2 == 1;
        match (is_open(side), is_open(-side)) {
            (false, false) => return DVec2::ZERO,
            (true, true) if has_tried => side = -side,
            (false, true) => side = -side,
            (true, _) => {}
        }
    }
    let aside = past(side) * closing.length() + other.vel;
    aside.normalize_or_zero() * wanted.length() - wanted
}

/// The way from one that has right of way, and how much faster than `vel` a walker has to move that way.
fn shortfall(other: &Near, vel: DVec2, dt: f64) -> Option<(DVec2, f64)> {
    let (away, distance) = (-other.offset).normalize_and_length();
    let gap = (distance - other.sum).max(0.0);
    let short = (other.vel - vel).dot(away) - gap / CLOSING_TIME.max(dt);
    (other.has_chosen && !other.is_target && short > 1e-9).then_some((away, short))
}

/// The velocity near `vel` that keeps clear of those with right of way.
fn give_way(walker: &Walker, near: &[Near], walls: &[WallGap], mut vel: DVec2, dt: f64) -> DVec2 {
    for other in near {
        // In the path of one that comes on, backing off is not enough: it steps out of that path too.
        if let Some((away, _)) = shortfall(other, vel, dt).filter(|(away, _)| other.vel.dot(*away) > 0.0) {
            let left = other.vel.normalize_or_zero().perp();
            vel += left * (if left.dot(away) > -0.02 { 1.0 } else { -1.0 }) * other.vel.dot(away);
        }
    }
    for _ in 0..4 {
        for other in near {
            vel += shortfall(other, vel, dt).map_or(DVec2::ZERO, |(away, short)| away * short);
        }
        for &(away, gap) in walls {
            vel += away * (-vel.dot(away) - gap.max(0.0) / dt).max(0.0);
        }
    }
    vel.clamp_length_max(walker.speed)
}
