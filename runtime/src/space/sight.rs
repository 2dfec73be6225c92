//! Seeing through portals: the eye is carried into each room that it looks into.

use glam::{DMat3, DVec2, DVec3};
use smallvec::{SmallVec, smallvec};

use super::Target;
use super::trace::{CastHit, Surface};
use crate::error::MAX_VIEWS;
use crate::{EPSILON, Id, Portal, World};

pub(crate) const MAX_PORTALS_SEEN: u32 = 16;
/// How many portals `can_see`, `distance` and `bearing` look through.
const DEFAULT_PORTALS: u32 = 8;

/// What hides one point from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Blockers {
    Nothing,
    Walls,
    /// Also a portal that would carry a ray elsewhere.
    WallsAndPortals,
}

/// One room, as seen along one row of portals.
#[derive(Clone, Copy, Debug)]
pub(crate) struct View {
    pub room: Id,
    /// Where the eye would be, were the rooms laid end to end.
    pub eye: DVec3,
    /// Turns a direction in this room into one in the eye's own.
    back: DMat3,
    /// The view that it is seen from, the portal there, and its exit.
    through: Option<(usize, Id, Id)>,
    /// The part of the exit that is in sight, seen from above, while all the portals are upright.
    window: Option<(DVec2, DVec2)>,
    depth: u32,
}

impl View {
    /// The way from the real eye to a point of this room.
    pub fn way_to(&self, point: DVec3) -> DVec3 {
        if self.through.is_none() { point - self.eye } else { self.back * (point - self.eye) }
    }

    /// Where a point of this room seems to be, in the room of the real eye.
    pub fn apparent_pos(&self, eye: DVec3, point: DVec3) -> DVec3 {
        if self.through.is_none() { point } else { eye + self.way_to(point) }
    }
}

/// All that one eye looks into, fewest portals first.
pub(crate) struct Sight {
    pub views: SmallVec<[View; 4]>,
}

impl Sight {
    /// Whether there were more views than the limit, so that the deepest are missing.
    pub fn has_too_many_views(&self) -> bool {
        self.views.len() > MAX_VIEWS
    }
}

/// The part of `line` on the side of a line through `origin` that `normal` points to.
fn clip(line: (DVec2, DVec2), origin: DVec2, normal: DVec2) -> Option<(DVec2, DVec2)> {
    let margin = 1e-7 * normal.length();
    let (a, b) = ((line.0 - origin).dot(normal) + margin, (line.1 - origin).dot(normal) + margin);
    let cut = || line.0.lerp(line.1, a / (a - b));
    match (a >= 0.0, b >= 0.0) {
        (true, true) => Some(line),
        (true, false) => Some((line.0, cut())),
        (false, true) => Some((cut(), line.1)),
        (false, false) => None,
    }
}

impl World {
    pub(crate) fn sight(&self, room: Id, eye: DVec3, range: f64, portals: u32) -> Sight {
        let mut views: SmallVec<[View; 4]> =
            smallvec![View { room, eye, back: DMat3::IDENTITY, through: None, window: None, depth: 0 }];
        let mut next = 0;
        while let Some(&view) = views.get(next).filter(|view| view.depth < portals) {
            for &entry in self.portals(view.room) {
                if views.len() <= MAX_VIEWS && self.opening(entry).is_in_range(view.eye, range) {
                    views.extend(self.view_through(&view, next, entry));
                }
            }
            next += 1;
        }
        Sight { views }
    }

    fn view_through(&self, view: &View, index: usize, entry: Id) -> Option<View> {
        let exit = self.exit(entry)?;
        let opening = self.opening(entry);
        let local = opening.local(view.eye);

        let leads_back = view.through.is_some_and(|(_, _, came_out)| came_out == entry);
        if leads_back {
            return None;
        }
        let far = self.opening(exit);
        let mut window = opening.is_upright().then(|| opening.ends());
        if let (Some(line), Some((a, b)), Some((_, _, came_out))) = (window, view.window, view.through) {
            let eye = view.eye.truncate();
            let front = self.opening(came_out).axes.x_axis.truncate();
            let inward = (a - eye).perp_dot(b - eye).signum();
            let line = clip(clip(line, a, front)?, eye, (a - eye).perp() * inward)?;
            window = Some(clip(line, eye, (b - eye).perp() * -inward)?);
        }
        let passage = self.passage(entry, exit)?;
        let carry = |point: DVec2| passage.transform_point3(point.extend(0.0)).truncate();
        // An eye in the portal's own plane sees all that is beyond it.
        let window = window.filter(|_| far.is_upright() && local.x > 1e-6).map(|(a, b)| (carry(a), carry(b)));
        Some(View {
            room: self.things[exit].holder,
            eye: passage.transform_point3(view.eye),
            back: view.back * passage.matrix3.transpose(),
            through: Some((index, entry, exit)),
            window,
            depth: view.depth + 1,
        })
    }

    /// Whether the line to a point of a view's room goes through every opening on the way, and meets no blocker.
    pub(crate) fn in_view(&self, sight: &Sight, view: &View, mut point: DVec3, blockers: Blockers) -> bool {
        let mut view = view;
        while let Some((parent, entry, exit)) = view.through {
            let (near, far) = (self.opening(entry), self.opening(exit));
            let eye = far.local(view.eye);
            let target = far.local(point);
            if target.x < -EPSILON {
                return false;
            }
            let depth = target.x - eye.x;
            let passes = if depth > EPSILON { eye.lerp(target, -eye.x / depth) } else { target }.with_x(0.0);
            let entered = DVec3::new(0.0, -passes.y, passes.z);
            if !far.admits(passes)
                || !near.admits(entered)
                || self.blocked(view.room, far.pos + far.axes * passes, point, blockers)
            {
                return false;
            }
            point = near.pos + near.axes * entered;
            view = &sight.views[parent];
        }
        !self.blocked(view.room, view.eye, point, blockers)
    }

    fn blocked(&self, room: Id, from: DVec3, to: DVec3, blockers: Blockers) -> bool {
        blockers != Blockers::Nothing
            && match self.cast(room, from, to - from, blockers == Blockers::WallsAndPortals) {
                CastHit::Nothing | CastHit::Threshold(_) => false,
                CastHit::Wall(contact) => {
                    contact.surface == Surface::Wall || (contact.surface == Surface::Floor && to.z < -EPSILON)
                }
                CastHit::Portal(..) => true,
            }
    }

    /// Each way from the eye to a point of `room`, with the view that it lies in.
    pub(crate) fn ways<'a>(
        &'a self,
        sight: &'a Sight,
        room: Id,
        point: DVec3,
        blockers: Blockers,
    ) -> impl Iterator<Item = (DVec3, &'a View)> {
        let views =
            sight.views.iter().filter(move |view| view.room == room && self.in_view(sight, view, point, blockers));
        views.map(move |view| (view.way_to(point), view))
    }

    pub(super) fn location_of(&self, thing: Id) -> Option<(Id, DVec3)> {
        let pos = self.pos(thing).or_else(|| self.try_node::<Portal>(thing).map(|node| node.settings.pos))?;
        Some((self.room_of(thing)?, pos))
    }

    fn shortest_way(&self, object: Id, room: Id, point: DVec3, blockers: Blockers) -> Option<DVec3> {
        let (own, eye) = self.location_of(object)?;
        let sight = self.sight(own, eye, f64::INFINITY, DEFAULT_PORTALS);
        self.ways(&sight, room, point, blockers).map(|(way, _)| way).min_by(|a, b| a.length().total_cmp(&b.length()))
    }

    /// The vector from an object to a target. To one in another room it runs along the line of sight, if there is one.
    pub fn way_to(&self, object: Id, target: Target) -> Option<DVec3> {
        let (own, eye) = self.location_of(object)?;
        match target {
            Target::Point(point) => Some(point - eye),
            Target::Thing(thing) => match self.location_of(thing)? {
                (room, point) if room == own => Some(point - eye),
                (room, point) => self.shortest_way(object, room, point, Blockers::WallsAndPortals),
            },
        }
    }

    /// Whether a ray from an object reaches a target, through at most eight portals. Objects hide nothing.
    pub fn can_see(&self, object: Id, target: Target) -> bool {
        let location = match target {
            Target::Point(point) => self.room_of(object).map(|room| (room, point)),
            Target::Thing(thing) => self.location_of(thing).filter(|_| self.alive(thing)),
        };
        location
            .is_some_and(|(room, point)| self.shortest_way(object, room, point, Blockers::WallsAndPortals).is_some())
    }
}
