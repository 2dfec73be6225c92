//! The one routine that follows a straight line through walls and portals. Travel, parts, shots, rays and sight
//! all use it.

use glam::{DMat3, DVec2, DVec3};
use smallvec::SmallVec;

use super::part::PortalPath;
use super::pieces::Piece;
use crate::{EPSILON, Id, Room, World};

/// How far short of a wall things stop.
pub(super) const WALL_GAP: f64 = 1e-5;
/// Nothing stops nearer than this to a wall with two sides, or it would no longer be known which side it is on.
const CLEARANCE: f64 = 1e-8;
/// A wall this near a portal's plane is the wall that the portal is in.
const FLUSH: f64 = 1e-6;
const MAX_CROSSED: usize = 64;
const MAX_SLIDES: usize = 8;

/// A straight piece of a trace, within one room.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Leg {
    /// The room.
    pub room: Id,
    /// Where it starts.
    pub from: DVec3,
    /// Where it ends.
    pub to: DVec3,
    /// The share of the whole trace that lies before it.
    pub start: f64,
    /// The share that lies before its end.
    pub end: f64,
}

impl Leg {
    pub(crate) fn whole(room: Id, from: DVec3, to: DVec3) -> Self {
        Self { room, from, to, start: 0.0, end: 1.0 }
    }

    pub(crate) fn at(&self, share: f64) -> DVec3 {
        if self.end > self.start {
            self.from + (self.to - self.from) * ((share - self.start) / (self.end - self.start))
        } else {
            self.to
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Surface {
    /// A wall that the line goes through.
    Wall,
    /// A wall that the line only ends on.
    Touch,
    Floor,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Contact {
    pub room: Id,
    pub pos: DVec3,
    pub normal: DVec3,
    pub wall: Option<Id>,
    pub surface: Surface,
    /// How far from the wall the line started.
    pub gap: f64,
    share: f64,
}

impl Contact {
    pub fn on_wall(room: Id, pos: DVec3, normal: DVec3, wall: Option<Id>, gap: f64) -> Self {
        Self { room, pos, normal, wall, surface: Surface::Wall, gap, share: 0.0 }
    }

    /// The share of `delta` by which to stop short of it.
    fn margin(&self, delta: DVec3) -> f64 {
        if self.surface == Surface::Floor { 0.0 } else { WALL_GAP / -self.normal.dot(delta) }
    }
}

pub(super) enum CastHit {
    Nothing,
    Wall(Contact),
    /// The share of the line before it, the portal, and its exit.
    Portal(f64, Id, Id),
    /// The line ends in a portal's opening, on a wall with two sides.
    Threshold(DVec3),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct TraceMode {
    slides_on_walls: bool,
    /// Otherwise only what starts on the floor slides on it.
    lands: bool,
    /// Whether the trace ends at its last portal. Otherwise further portals are as if closed.
    ends_at_limit: bool,
    portals: usize,
}

impl TraceMode {
    pub const SLIDE: Self = Self { slides_on_walls: true, lands: true, ends_at_limit: true, portals: MAX_CROSSED };
    pub const STOP: Self = Self { slides_on_walls: false, ..Self::SLIDE };
    pub const SHOT: Self = Self { lands: false, ..Self::STOP };
    pub const REACH: Self = Self::STOP;
    /// Ends as it comes out of its first portal.
    pub const TO_PORTAL: Self = Self { portals: 1, ..Self::SLIDE };

    pub fn ray(portals: usize) -> Self {
        Self { ends_at_limit: false, portals, ..Self::SHOT }
    }
}

pub(super) struct Trace {
    pub room: Id,
    pub pos: DVec3,
    pub turn: DMat3,
    pub portals: PortalPath,
    pub legs: SmallVec<[Leg; 2]>,
    pub contacts: SmallVec<[Contact; 1]>,
    /// Whether the last contact ended it.
    pub stopped: bool,
    /// Whether the limit of portals ended it.
    pub capped: bool,
}

impl Trace {
    /// One that has not set out.
    pub fn at(room: Id, pos: DVec3) -> Self {
        let (portals, legs, contacts) = Default::default();
        Self { room, pos, turn: DMat3::IDENTITY, portals, legs, contacts, stopped: false, capped: false }
    }

    /// Goes on along one that starts where this ends. The legs' shares are wrong until they are given anew.
    pub fn append(&mut self, next: Self) {
        self.room = next.room;
        self.pos = next.pos;
        self.turn = next.turn * self.turn;
        self.portals.extend(next.portals);
        self.legs.extend(next.legs);
        self.contacts.extend(next.contacts);
        self.capped = next.capped || self.portals.len() >= MAX_CROSSED;
    }

    /// Gives each leg its share by length, as for travel at an even speed.
    pub fn share_by_length(&mut self) {
        let whole: f64 = self.legs.iter().map(|leg| leg.from.distance(leg.to)).sum();
        let mut so_far = 0.0;
        for leg in &mut self.legs {
            leg.start = if whole > 0.0 { so_far / whole } else { 0.0 };
            so_far += leg.from.distance(leg.to);
            leg.end = if whole > 0.0 { so_far / whole } else { 1.0 };
        }
    }

    fn go(&mut self, to: DVec3, share_of_rest: f64) {
        let start = self.legs.last().map_or(0.0, |leg| leg.end);
        self.legs.push(Leg { room: self.room, from: self.pos, to, start, end: start + (1.0 - start) * share_of_rest });
        self.pos = to;
    }
}

/// The share of a line at which it goes from the front of a plane to its back, given its distance at each end.
fn through_plane(start: f64, end: f64) -> Option<f64> {
    (start >= -EPSILON && end < -EPSILON).then(|| (start / (start - end)).max(0.0))
}

fn meet_edge(a: DVec2, b: DVec2, from: DVec2, delta: DVec2) -> Option<(f64, DVec2, Surface)> {
    let (along, length) = (b - a).normalize_and_length();
    let side = along.perp_dot(from - a);
    let normal = along.perp() * side.signum();
    let start = side.abs();
    let closing = -normal.dot(delta);
    if start <= EPSILON || closing <= 1e-13 || start - closing >= CLEARANCE {
        return None;
    }
    let share = (start / closing).min(1.0);
    let surface = if start - closing < -EPSILON { Surface::Wall } else { Surface::Touch };
    (-EPSILON..=length + EPSILON).contains(&along.dot(from + delta * share - a)).then_some((share, normal, surface))
}

impl World {
    pub(super) fn trace(&self, room: Id, from: DVec3, mut rest: DVec3, mode: TraceMode) -> Trace {
        let mut trace = Trace::at(room, from);
        while rest != DVec3::ZERO {
            match self.cast(trace.room, trace.pos, rest, mode.ends_at_limit || trace.portals.len() < mode.portals) {
                CastHit::Nothing => {
                    trace.go(trace.pos + rest, 1.0);
                    return trace;
                }
                CastHit::Threshold(end) => {
                    trace.go(trace.pos + self.clear_part(trace.room, trace.pos, end - trace.pos), 1.0);
                    return trace;
                }
                CastHit::Portal(share, entry, exit) => {
                    trace.go(trace.pos + rest * share, share);
                    let turn = self.opening(entry).turn_to(self.opening(exit));
                    trace.turn = turn * trace.turn;
                    rest = turn * rest * (1.0 - share);
                    (trace.room, trace.pos) = self.emerge(entry, exit, trace.pos, &mut rest);
                    trace.portals.push((entry, exit));
                    trace.capped = mode.ends_at_limit && trace.portals.len() == mode.portals;
                    if trace.capped {
                        break;
                    }
                }
                CastHit::Wall(contact) => {
                    let (contact, share) = self.stop_short(trace.pos, rest, contact, mode);
                    let on_floor = contact.surface == Surface::Floor;
                    trace.go(if on_floor { contact.pos.with_z(0.0) } else { trace.pos + rest * share }, share);
                    trace.contacts.push(contact);
                    trace.stopped = !if on_floor { mode.lands || contact.gap <= EPSILON } else { mode.slides_on_walls };
                    if trace.stopped || trace.contacts.len() == MAX_SLIDES {
                        break;
                    }
                    rest *= 1.0 - share;
                    rest -= contact.normal * contact.normal.dot(rest);
                }
            }
        }
        if mode.lands || !trace.stopped {
            trace.go(trace.pos, 1.0);
        }
        trace
    }

    /// The wall that ends a line, and the share of the line that can be travelled. A line that closes slowly on
    /// another wall is ended by that one, if stopping short of the first would leave it too near.
    fn stop_short(&self, from: DVec3, delta: DVec3, mut contact: Contact, mode: TraceMode) -> (Contact, f64) {
        let mut part = 1.0;
        for _ in 0..MAX_SLIDES {
            part = (contact.share * part - contact.margin(delta)).max(0.0);
            // A shot ends at its wall, so it has no side to keep to.
            if part == 0.0 || !mode.lands || self.node::<Room>(contact.room).state.pieces.is_empty() {
                return (contact, part);
            }
            match self.cast(contact.room, from, delta * part, false) {
                CastHit::Wall(nearer) if nearer.surface == Surface::Touch => contact = nearer,
                _ => return (contact, part),
            }
        }
        (contact, 0.0)
    }

    /// Where a point in the opening of `entry` comes out: never beside the far opening, in a wall or under the floor.
    /// It comes out clear of a wall with two sides, and that much is taken off the `rest` of its way.
    pub(super) fn emerge(&self, entry: Id, exit: Id, point: DVec3, rest: &mut DVec3) -> (Id, DVec3) {
        let local = self.opening(entry).local(point);
        let far = self.opening(exit);
        let room = self.things[exit].holder;
        let mut across = DVec2::new(-local.y, local.z).clamp(far.min, far.max);
        // Lifted first, or the floor would cut off its way to the side as well.
        if self.node::<Room>(room).settings.gravity > 0.0 && far.axes.z_axis.z > EPSILON {
            across.y = across.y.max(-far.pos.z / far.axes.z_axis.z).min(far.max.y);
        }
        let offset = self.clear_part(room, far.pos, far.axes * DVec3::new(0.0, across.x, across.y));
        let pos = far.pos + offset;
        let normal = far.axes.x_axis;
        match self.cast(room, pos + normal * FLUSH, -normal * FLUSH, false) {
            CastHit::Wall(Contact { surface: Surface::Touch, .. }) => {
                *rest -= normal * normal.dot(*rest).clamp(0.0, 2.0 * CLEARANCE);
                (room, pos + normal * 2.0 * CLEARANCE)
            }
            _ => (room, pos),
        }
    }

    /// As much of `delta` as stays `WALL_GAP` short of any wall.
    fn clear_part(&self, room: Id, from: DVec3, delta: DVec3) -> DVec3 {
        match (delta != DVec3::ZERO).then(|| self.cast(room, from, delta, false)) {
            Some(CastHit::Wall(contact)) => delta * (contact.share - contact.margin(delta)).max(0.0),
            _ => delta,
        }
    }

    /// The first thing that a line meets within one room.
    pub(super) fn cast(&self, room: Id, from: DVec3, delta: DVec3, portals_open: bool) -> CastHit {
        let node = self.node::<Room>(room);
        if node.state.is_open {
            return CastHit::Nothing;
        }
        let mut first: Option<Contact> = None;
        let mut offer = |share: f64, normal: DVec3, surface, wall: Option<Id>| {
            // The index visits in no set order, so a tie is settled by what the two walls are.
            let rank =
                |share, normal: DVec3, wall: Option<Id>| (share, normal.x, normal.y, wall.map(|wall| self.age(wall)));
            if first.is_none_or(|first| rank(share, normal, wall) < rank(first.share, first.normal, first.wall)) {
                let gap = -normal.dot(delta) * share;
                first = Some(Contact { room, pos: from + delta * share, normal, wall, surface, gap, share });
            }
            first.map_or(1.0, |first| first.share)
        };
        let reach =
            own_walls(&node.settings, from, delta, |share, normal, surface| offer(share, normal, surface, None));
        let mut portals: SmallVec<[(Id, Id); 4]> = SmallVec::new();
        if !node.state.pieces.is_empty() {
            node.state.pieces.visit(from.truncate(), (from + delta * reach).truncate(), portals_open, |piece| {
                match *piece {
                    Piece::Edge(a, b, wall) => {
                        if let Some((share, normal, surface)) = meet_edge(a, b, from.truncate(), delta.truncate()) {
                            offer(share, normal.extend(0.0), surface, wall);
                        }
                    }
                    Piece::Portal(entry) => {
                        portals.extend(self.exit(entry).filter(|_| portals_open).map(|exit| (entry, exit)));
                    }
                }
            });
        }
        self.first_opening(&portals, from, delta, first).unwrap_or(first.map_or(CastHit::Nothing, CastHit::Wall))
    }

    /// The portal that a line goes into before `wall`, or in it.
    fn first_opening(&self, portals: &[(Id, Id)], from: DVec3, delta: DVec3, wall: Option<Contact>) -> Option<CastHit> {
        let mut first: Option<(f64, Id, Id)> = None;
        let mut threshold = None;
        for &(entry, exit) in portals {
            let opening = self.opening(entry);
            let start = opening.local(from).x;
            let normal = opening.axes.x_axis;
            let crossed = through_plane(start, opening.local(from + delta).x);
            let mut share = crossed.filter(|&share| {
                wall.is_none_or(|wall| share <= wall.share) && opening.admits(opening.local(from + delta * share))
            });
            if let Some(wall) = wall.filter(|wall| share.is_none() && wall.normal.dot(normal) > 0.999) {
                let local = opening.local(wall.pos);
                if local.x.abs() > FLUSH || !opening.admits(local) {
                    continue;
                }
                if wall.surface == Surface::Touch && wall.gap > 3.0 * CLEARANCE {
                    threshold = Some(CastHit::Threshold(wall.pos + normal * 2.0 * CLEARANCE));
                } else {
                    share = Some(wall.share);
                }
            }
            if let Some(share) =
                share.filter(|&share| first.is_none_or(|first| (share, self.age(entry)) < (first.0, self.age(first.1))))
            {
                first = Some((share, entry, exit));
            }
        }
        first.map(|(share, entry, exit)| CastHit::Portal(share, entry, exit)).or(threshold)
    }

    pub(super) fn over_hole(&self, room: Id, pos: DVec3) -> bool {
        pos.z == 0.0
            && !self.portals(room).is_empty()
            && matches!(self.cast(room, pos, DVec3::NEG_Z * WALL_GAP, true), CastHit::Portal(..))
    }
}

/// Offers the floor, the sides and the map of a room. `offer` returns the share of the nearest so far, as this does.
fn own_walls(room: &Room, from: DVec3, delta: DVec3, mut offer: impl FnMut(f64, DVec3, Surface) -> f64) -> f64 {
    let mut reach = 1.0;
    let end = from + delta;
    if room.gravity > 0.0 && from.z >= -EPSILON && end.z <= EPSILON && delta.z < 0.0 {
        reach = offer((from.z / -delta.z).clamp(0.0, 1.0), DVec3::Z, Surface::Floor);
    }
    if let Some(size) = room.size.filter(|_| room.encloses(from.truncate()) && !room.encloses(end.truncate())) {
        for (axis, normal) in [DVec3::X, DVec3::Y].into_iter().enumerate() {
            let sides =
                [(from[axis], end[axis], normal), (size[axis] - from[axis], size[axis] - end[axis], -normal + 0.0)];
            for (share, normal) in
                sides.into_iter().filter_map(|(start, end, normal)| Some((through_plane(start, end)?, normal)))
            {
                reach = offer(share, normal, Surface::Wall);
            }
        }
    }
    if let Some(map) = &room.map {
        if let Some((share, normal)) = map.first_face(from.truncate(), delta.truncate()) {
            reach = offer(share, normal.extend(0.0), Surface::Wall);
        } else if map.is_diagonal_gap(end.truncate())
            && let Some(back) = (-delta.with_z(0.0)).try_normalize()
        {
            reach = offer(1.0, back, Surface::Touch);
        }
    }
    reach
}
