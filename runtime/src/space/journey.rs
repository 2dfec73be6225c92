//! Following a route: `go_to`, and a patrol that goes by routes.

use glam::{DVec2, DVec3};
use smallvec::SmallVec;

use super::order::{Drive, Hindrance};
use super::route::{Finding, Place, Waypoint, length};
use super::trace::{Trace, TraceMode};
use crate::time::reached;
use crate::{EPSILON, Id, Object, Order, Room, Route, Target, World};

/// How far past a portal's plane a step goes, to be sure of crossing it.
const THROUGH: f64 = 2e-6;
/// Travel that ends this near to where it was meant to has gone as planned.
const ON_COURSE: f64 = 1e-4;
/// The least seconds between two plans that are not urgent.
const PATIENCE: f64 = 0.25;
/// A change in another room is answered by about so many walkers in a tick, and by all within so many ticks.
const PLANS_PER_TICK: usize = 8;
const MAX_DELAY: usize = 32;

/// The straight pieces of a tick's travel, as they would lie were the rooms laid end to end.
pub(super) type Course = SmallVec<[DVec2; 2]>;

#[derive(Clone, Debug)]
pub(super) struct Journey {
    /// Where the target was when it was planned.
    goal: Place,
    /// With no way to the goal, it is empty.
    way: Vec<Waypoint>,
    /// For each point of `way`, the length of the rest.
    rest: Vec<f64>,
    /// The index of the point that it is going to.
    next: usize,
    /// The rooms that the search looked in.
    rooms: Vec<Id>,
    /// The counts of changes to the layout and to links, as of which it is known to hold.
    changes: u64,
    links: u64,
    planned_at: f64,
    /// The radius that the object keeps clear of walls.
    clearance: f64,
    /// The radius that the way is for, which may be a little more.
    radius: f64,
    /// Where it is if all has gone as planned, and the index of its next point then.
    expected: (Place, usize),
    /// It cannot get back to the way.
    lost: bool,
    /// Whether this tick's course is the last.
    arrives: bool,
    /// Whether it ends where it is, among others who have come to the same point.
    pub gathers: bool,
    pub course: Course,
    /// The object that it goes to.
    pub target: Option<Id>,
    /// When it would have arrived, had it never been held up.
    pub due_at: f64,
    /// When it last got nearer, and how far it had left then.
    pub progressed_at: f64,
    progress_mark: f64,
}

impl Journey {
    /// The metres left from `pos`.
    pub fn left(&self, pos: DVec2) -> f64 {
        self.way.get(self.next).map_or(0.0, |next| pos.distance(next.at.pos) + self.rest[self.next])
    }

    fn is_on_course(&self, at: Place) -> bool {
        self.expected.0.room == at.room && self.expected.0.pos.distance(at.pos) <= ON_COURSE
    }

    /// Keeps its place on the way for one that has been pushed through a portal, forwards or back.
    pub fn crossed(&mut self, entry: Id) {
        let portal = |index: usize| Some((index, self.way[index].portal?));
        let ahead = (self.next..self.way.len()).find_map(portal).filter(|(_, ahead)| ahead.entry.portal == entry);
        let behind = (0..self.next).rev().find_map(portal).filter(|(_, behind)| behind.exit.portal == entry);
        match (ahead, behind) {
            (Some((index, _)), _) => self.next = index + 1,
            (None, Some((index, _))) => self.next = index,
            (None, None) => self.lost = true,
        }
    }

    /// For one that has been pushed off the way: goes for the farthest of the next few points that `is_clear` says it
    /// can get to, or else goes back to one.
    fn rejoin(&mut self, is_clear: impl Fn(DVec2) -> bool) {
        const MAX_SKIPPED: usize = 8;
        let is_open = |index: usize| is_clear(self.way[index].just_before());
        let in_room = |before: usize| self.way[before].portal.is_none();
        let ahead =
            (self.next + 1..self.way.len()).take(MAX_SKIPPED).take_while(|&index| in_room(index - 1) && is_open(index));
        let behind = (0..self.next).rev().take(2 * MAX_SKIPPED).take_while(|&index| in_room(index));
        let next = ahead.last().or_else(|| std::iter::once(self.next).chain(behind).find(|&index| is_open(index)));
        self.lost = next.is_none();
        self.next = next.unwrap_or(self.next);
    }

    /// Sets out the next `metres` of the way.
    fn set_course(&mut self, mut at: Place, mut metres: f64) {
        let mut turn = DVec2::X;
        let mut next = self.next;
        self.course.clear();
        while let Some(point) = self.way.get(next) {
            let way = point.at.pos - at.pos;
            let distance = way.length();
            if distance > metres + EPSILON {
                self.course.push(turn.rotate(way * (metres / distance)));
                at.pos += way * (metres / distance);
                break;
            }
            self.course.push(turn.rotate(way));
            metres = (metres - distance).max(0.0);
            at = point.onward();
            if let Some(passage) = point.portal {
                self.course.push(turn.rotate(passage.entry.normal * -THROUGH));
                turn = turn.rotate(passage.exit.passage(&passage.entry).matrix2.x_axis);
                at.pos += passage.exit.normal * THROUGH;
            }
            next += 1;
        }
        self.expected = (at, next.min(self.way.len() - 1));
    }
}

/// What is to become of a plan.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Review {
    Keep,
    /// The way holds, but the walker has been pushed out of sight of it.
    Detour,
    Replace,
}

fn rest_of(way: &[Waypoint]) -> Vec<f64> {
    let mut rest = vec![0.0; way.len()];
    for index in (1..way.len()).rev() {
        rest[index - 1] = rest[index] + length(way[index - 1].onward().pos, &way[index..=index]);
    }
    rest
}

/// A size that many walkers share, so that their rooms need few graphs.
fn rounded_up(radius: f64) -> f64 {
    (radius * 20.0 - 1e-6).ceil() / 20.0
}

impl World {
    pub(super) fn journey(&self, id: Id) -> Option<&Journey> {
        self.try_node::<Object>(id)?.state.order_state.as_ref()?.journey.as_ref()
    }

    pub(super) fn journey_mut(&mut self, id: Id) -> Option<&mut Journey> {
        self.node_mut::<Object>(id).state.order_state.as_mut()?.journey.as_mut()
    }

    pub(crate) fn place_of(&self, thing: Id) -> Option<Place> {
        self.location_of(thing).map(|(room, pos)| Place::below(room, pos))
    }

    /// What an object is to go to by a route just now, and where that is, unless it has been destroyed.
    fn destination(&self, id: Id) -> Option<(Target, Option<Place>)> {
        let node = self.node::<Object>(id);
        let state = node.state.order_state.as_ref().filter(|state| reached(self.time(), state.waits_until))?;
        let (target, room) = match node.settings.order.as_deref()? {
            Order::GoTo { target, room } => (*target, room.or(state.given_in)),
            Order::RoutedPatrol { stops, room, .. } => {
                (stops[state.patrol.as_ref()?.1], room.or(state.patrol_given_in))
            }
            Order::MoveTo(_) | Order::Patrol { .. } => return None,
        };
        let place = match target {
            Target::Point(point) => room.filter(|&room| self.alive(room)).map(|room| Place::below(room, point)),
            Target::Thing(thing) => self.place_of(thing).filter(|_| self.alive(thing)),
        };
        Some((target, place))
    }

    /// How near an object has to come to its target.
    fn reach_of(&self, id: Id, target: Target) -> f64 {
        let Target::Thing(thing) = target else { return 0.0 };
        self.try_node::<Object>(thing)
            .map_or(0.0, |other| other.settings.radius + self.node::<Object>(id).settings.radius)
    }

    /// The radius that an object keeps clear of walls.
    fn clearance(&self, id: Id) -> f64 {
        let object = &self.node::<Object>(id).settings;
        if object.is_solid() { object.radius } else { 0.0 }
    }

    /// Plans for those of `walkers` that need it, from where everything is at the start of the tick.
    pub(super) fn plan_journeys(&mut self, walkers: &[Id]) {
        let bound: Vec<_> = walkers.iter().filter_map(|&id| Some((id, self.destination(id)?))).collect();
        let delay = bound.len().div_ceil(PLANS_PER_TICK).min(MAX_DELAY) as u64;
        let mut plans = Vec::new();
        for (id, (target, goal)) in bound {
            let Some((at, goal)) = self.place_of(id).zip(goal) else { continue };
            let has_turn = (self.clock.tick + self.age(id)).is_multiple_of(delay);
            let review = self.review_journey(id, at, goal, target, has_turn);
            if review != Review::Keep {
                let detour = (review == Review::Detour).then(|| self.detour(id, at)).flatten();
                plans.push((id, detour.unwrap_or_else(|| self.plan(id, at, goal, target))));
            }
        }
        match self.interrupt.finish() {
            Ok(()) => plans.into_iter().for_each(|(id, journey)| self.order_state(id).journey = Some(journey)),
            Err(limit) => self.pass_limit(limit),
        }
    }

    fn plan(&self, id: Id, at: Place, goal: Place, target: Target) -> Journey {
        let own = self.clearance(id);
        let mut radius = rounded_up(own);
        let mut finding = self.find_way([at, goal], radius, f64::INFINITY);
        let ends_short =
            |finding: &Finding| finding.way.as_ref().and_then(|way| way.last()).is_none_or(|end| end.at != goal);
        if radius > own + EPSILON && ends_short(&finding) {
            radius = own;
            finding = self.find_way([at, goal], radius, f64::INFINITY);
        }
        let way = finding.way.unwrap_or_default();
        let due_at = self.time() + length(at.pos, &way) / self.pace(id).unwrap_or_default().max(EPSILON);
        let under_way = self.journey(id).filter(|old| !old.way.is_empty());
        Journey {
            due_at: under_way.map_or(due_at, |old| old.due_at.min(due_at)),
            goal,
            rest: rest_of(&way),
            next: 0,
            rooms: finding.rooms,
            changes: self.motion.routes.changes,
            links: self.motion.routes.links,
            planned_at: self.time(),
            clearance: own,
            radius,
            expected: (at, 0),
            lost: false,
            arrives: false,
            gathers: false,
            course: Course::new(),
            target: if let Target::Thing(thing) = target { Some(thing) } else { None },
            progressed_at: self.journey(id).filter(|old| old.lost).map_or(self.time(), |old| old.progressed_at),
            progress_mark: length(at.pos, &way),
            way,
        }
    }

    /// The same journey, with a short way round to its next point. That costs less than a search of every room.
    fn detour(&self, id: Id, at: Place) -> Option<Journey> {
        let mut journey = self.journey(id)?.clone();
        let (next, radius) = (journey.way[journey.next], journey.radius);
        let end = Place { pos: next.just_before(), ..next.at };
        let mut round = self.find_way([at, end], radius, at.pos.distance(end.pos) + 8.0 * radius).way?;
        round.pop();
        if round.is_empty() || round.iter().any(|point| point.portal.is_some()) {
            return None;
        }
        journey.way.splice(journey.next..journey.next, round);
        journey.rest = rest_of(&journey.way);
        journey.planned_at = self.time();
        journey.expected = (at, journey.next);
        journey.lost = false;
        Some(journey)
    }

    fn review_journey(&mut self, id: Id, at: Place, goal: Place, target: Target, has_turn: bool) -> Review {
        let Some(journey) = self.journey(id).filter(|journey| journey.clearance == self.clearance(id)) else {
            return Review::Replace;
        };
        let routes = &self.motion.routes;
        let changed = |&room: &Id| !self.alive(room) || self.node::<Room>(room).state.changed_at > journey.changes;
        let out_of_date =
            journey.changes != routes.changes && (journey.links != routes.links || journey.rooms.iter().any(changed));
        if out_of_date && (has_turn || changed(&at.room)) {
            return Review::Replace;
        }
        let is_patient = !reached(self.time(), journey.planned_at + PATIENCE);
        let Journey { clearance, radius, .. } = *journey;
        let left = journey.left(at.pos);
        let drift = if goal.room == journey.goal.room { goal.pos.distance(journey.goal.pos) } else { f64::INFINITY };
        let stride = self.pace(id).unwrap_or_default() * self.clock.dt();
        let keep_if = |holds: bool| if holds { Review::Keep } else { Review::Replace };
        let review = if journey.way.is_empty() {
            keep_if(is_patient || !has_turn || (drift == 0.0 && journey.is_on_course(at)))
        } else if drift > 0.1 * (left - self.reach_of(id, target) - 2.0 * stride).max(0.0) {
            Review::Replace
        } else if journey.is_on_course(at) {
            keep_if(!journey.lost)
        } else if clearance == 0.0 || journey.way[journey.next].at.room != at.room {
            // Only pushing takes a solid object a little way off.
            Review::Replace
        } else if is_patient || !journey.lost {
            Review::Keep
        } else {
            Review::Detour
        };
        let is_off_course = review == Review::Keep && !journey.way.is_empty() && !journey.is_on_course(at);
        let latest = routes.changes;
        if let Some(journey) = self.journey_mut(id).filter(|_| !out_of_date) {
            journey.changes = latest;
        }
        if let Some(mut journey) = is_off_course.then(|| self.order_state(id).journey.take()).flatten() {
            self.with_clear_test(at.room, radius, |test| journey.rejoin(|to| test(at.pos, to, clearance * 0.95)));
            self.order_state(id).journey = Some(journey);
        }
        review
    }

    /// Sets an object's course, velocity and yaw for this tick. Nothing if its order is not to go by a route.
    pub(super) fn follow_journey(&mut self, id: Id) -> Option<Drive> {
        let (target, goal) = self.destination(id)?;
        let at = self.place_of(id)?;
        let stride = self.pace(id).unwrap_or_default() * self.clock.dt();
        let reach = self.reach_of(id, target);
        let now = self.time();
        let Some(goal) = goal else {
            self.block(id, Hindrance::Gone);
            return Some(Drive::FREE);
        };
        let Some(journey) = self.journey_mut(id) else {
            self.release(id);
            return Some(Drive::FREE);
        };
        let Some(end) = journey.way.last().map(|end| end.at.pos) else {
            self.block(id, Hindrance::NoRoute);
            return Some(Drive::FREE);
        };
        let left = journey.left(at.pos);
        if left < journey.progress_mark - 0.2 {
            journey.progressed_at = now;
            journey.progress_mark = left;
        }
        journey.progress_mark = journey.progress_mark.max(left - 1.0);
        // Round a corner, the way is longer than the line between two that touch.
        let touches = goal.room == at.room && goal.pos.distance(at.pos) <= reach && left <= 2.0 * reach;
        let short = if touches { left } else { (reach - end.distance(journey.goal.pos) - ON_COURSE).max(0.0) };
        let metres = (left - short).clamp(0.0, stride);
        journey.arrives = left - short <= stride + EPSILON;
        journey.set_course(at, metres);
        let arrives = journey.arrives.then_some(end.extend(0.0));
        let heading = journey.course.iter().find(|piece| piece.length() > 10.0 * ON_COURSE).or(journey.course.first());
        let vel = heading.map_or(DVec2::ZERO, |piece| piece.normalize_or_zero() * metres) / self.clock.dt();
        self.drive_at(id, vel.extend(0.0));
        Some(Drive { routed: true, arrives, ..Drive::FREE })
    }

    /// Traces an object's course, and then its fall.
    pub(super) fn trace_course(&self, id: Id, fall: f64) -> Trace {
        let (room, pos) = self.location_of(id).unwrap_or((Id::MAIN, DVec3::ZERO));
        let course = self.journey(id).map_or(&[][..], |journey| &journey.course);
        let mut whole = Trace::at(room, pos);
        for piece in course.iter().map(|piece| piece.extend(0.0)).chain((fall != 0.0).then_some(DVec3::Z * fall)) {
            if !whole.capped {
                whole.append(self.trace(whole.room, whole.pos, whole.turn * piece, TraceMode::SLIDE));
            }
        }
        whole.share_by_length();
        whole
    }

    /// Notes how far a step along a route has come. True if it was the last.
    pub(super) fn advance_journey(&mut self, id: Id) -> bool {
        let Some((at, journey)) = self.place_of(id).zip(self.journey_mut(id)) else { return false };
        if journey.gathers {
            return true;
        }
        if !journey.is_on_course(at) {
            // In a throng, nobody gets to the very spot.
            let (end, _) = journey.expected;
            return journey.arrives && end.room == at.room && end.pos.distance(at.pos) <= journey.clearance / 2.0;
        }
        journey.next = journey.expected.1;
        journey.lost = false;
        journey.arrives
    }

    pub(super) fn end_journey(&mut self, id: Id) {
        let goal = self.order_state(id).journey.take().filter(|journey| journey.target.is_none()).map(|it| it.goal);
        let ended = goal.zip(self.place_of(id)).filter(|(goal, at)| goal.room == at.room);
        self.order_state(id).gathered_at = ended.map(|(goal, at)| (goal, goal.pos.distance(at.pos)));
    }

    /// Whether `other` has come to the point that `id` is going to, and still stands about where it arrived.
    pub(super) fn waits_at_goal_of(&self, id: Id, other: Id) -> bool {
        let node = self.node::<Object>(other);
        let gathered = node.state.order_state.as_ref().and_then(|state| state.gathered_at);
        let journey = self.journey(id).filter(|journey| journey.target.is_none());
        let (Some((point, distance)), Some(journey), Some(at)) = (gathered, journey, self.place_of(other)) else {
            return false;
        };
        let is_within = |place: Place, reach: f64| place.room == point.room && place.pos.distance(point.pos) <= reach;
        is_within(journey.goal, node.settings.radius / 2.0)
            && is_within(at, distance + 4.0 * node.settings.radius)
            && self.vel(other) == Some(DVec3::ZERO)
    }

    /// What is left of the route that an object is following.
    pub fn route_ahead(&self, object: Id) -> Option<Route> {
        let journey = self.journey(object).filter(|journey| !journey.way.is_empty())?;
        Some(Route::new(self.pos(object)?.truncate(), &journey.way[journey.next..]))
    }

    /// For an object that has no way to its target, the shut doors and portals that keep it from having one.
    #[doc(hidden)]
    pub fn shut_ahead(&self, object: Id) -> Option<Vec<Id>> {
        let journey = self.journey(object).filter(|journey| journey.way.is_empty() && self.alive(journey.goal.room))?;
        let shut = self.shut_on_way([self.place_of(object)?, journey.goal], journey.clearance);
        self.interrupt.finish().ok().map(|()| shut)
    }
}
