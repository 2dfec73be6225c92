//! Standing orders: going to a place, and patrolling.

use std::sync::Arc;

use glam::{DAffine3, DVec3};

use super::frame::Heading;
use super::journey::Journey;
use super::route::Place;
use super::steering::KeyState;
use super::trace::{Trace, TraceMode};
use crate::error::{invalid, magnitude, not_negative, vector};
use crate::named::named;
use crate::time::reached;
use crate::{EPSILON, Happening, Id, Kind, Object, Result, World};

/// What an object goes to, faces or measures.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Target {
    /// A point of the object's own room.
    Point(DVec3),
    /// An object or a portal.
    Thing(Id),
}

/// Where an object is going.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Order {
    /// Straight to one place. The order ends when it arrives or is blocked.
    MoveTo(Target),
    /// Straight from point to point. While blocked, it waits.
    Patrol {
        /// The points.
        points: Vec<DVec3>,
        /// Whether it starts again after the last point.
        repeat: bool,
        /// The seconds that it waits at each point.
        pause: f64,
    },
    /// To one place, by the shortest route. While there is none, it waits.
    GoTo {
        /// The place.
        target: Target,
        /// The room of a point. `None` is the room that the object is in when it gets the order.
        room: Option<Id>,
    },
    /// From place to place, by the shortest routes. While there is none, it waits.
    RoutedPatrol {
        /// The places.
        stops: Vec<Target>,
        /// The room of its points. `None` is the room that the object is in when it first gets the order.
        room: Option<Id>,
        /// Whether it starts again after the last.
        repeat: bool,
        /// The seconds that it waits at each.
        pause: f64,
    },
}

named! {
    /// Why an object cannot follow its order.
    pub enum Hindrance {
        /// A wall is in its straight way.
        Wall = "wall",
        /// There is no route.
        NoRoute = "no_route",
        /// Its target is in another room, and out of sight.
        Unseen = "unseen",
        /// Its target has been destroyed.
        Gone = "gone",
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct OrderState {
    /// The last patrol given, with the point that it is going to.
    pub patrol: Option<(Arc<Order>, usize)>,
    /// The rooms in which the last order, and the last patrol, were given.
    pub given_in: Option<Id>,
    pub patrol_given_in: Option<Id>,
    pub journey: Option<Journey>,
    /// The point that its last journey went to, and how far from that it ended.
    pub gathered_at: Option<(Place, f64)>,
    /// Carries the points of an order through the portals that have been crossed since it was given.
    shift: DAffine3,
    pub waits_until: f64,
    pub blocked: bool,
    /// Why it was last blocked.
    hindrance: Option<Hindrance>,
    /// Whether the velocity was set by an order, and is to be taken back when that ends.
    driven: bool,
    pub keys: KeyState,
}

/// How an order wants an object to travel in this tick.
#[derive(Clone, Copy, Debug)]
pub(super) struct Drive {
    pub mode: TraceMode,
    /// The point that the step ends on, if it is the last of a leg.
    pub arrives: Option<DVec3>,
    /// Whether it takes the course of its journey.
    pub routed: bool,
}

impl Drive {
    pub const FREE: Self = Self { mode: TraceMode::SLIDE, arrives: None, routed: false };
}

impl Target {
    pub(super) fn check(self, world: &World) -> Result<()> {
        match self {
            Self::Point(point) => vector("target", point),
            Self::Thing(id) if matches!(world.kind(id), None | Some(Kind::Object | Kind::Portal)) => Ok(()),
            Self::Thing(id) => {
                invalid(format!("{} has no place", world.describe(id)), "use a point, an object or a portal")
            }
        }
    }
}

impl Object {
    pub(super) fn check_orders(&self, world: &World) -> Result<()> {
        if let Some(facing) = &self.facing {
            facing.target.check(world)?;
            not_negative("rate", facing.rate)?;
        }
        match self.order.as_deref() {
            None => Ok(()),
            Some(Order::MoveTo(target)) => target.check(world),
            Some(Order::GoTo { target, room }) => target.check(world).and(check_room(world, *room)),
            Some(Order::RoutedPatrol { stops, .. }) if stops.is_empty() => {
                invalid("the patrol has no points", "give it at least one")
            }
            Some(Order::RoutedPatrol { stops, room, pause, .. }) => {
                stops.iter().try_for_each(|stop| stop.check(world))?;
                check_room(world, *room).and(magnitude("pause", *pause))
            }
            Some(Order::Patrol { points, .. }) if points.is_empty() => {
                invalid("the patrol has no points", "give it at least one")
            }
            Some(Order::Patrol { points, pause, .. }) => {
                points.iter().try_for_each(|&point| vector("points", point)).and(magnitude("pause", *pause))
            }
        }
    }
}

fn check_room(world: &World, room: Option<Id>) -> Result<()> {
    match room.filter(|&room| world.kind(room).is_some_and(|kind| kind != Kind::Room)) {
        Some(other) => invalid(format!("`room` cannot be {}", world.describe(other)), "use a room"),
        None => Ok(()),
    }
}

impl Order {
    /// For a patrol: how many points it has, whether it repeats, and its pause.
    fn patrol_terms(&self) -> Option<(usize, bool, f64)> {
        match self {
            Self::Patrol { points, repeat, pause } => Some((points.len(), *repeat, *pause)),
            Self::RoutedPatrol { stops, repeat, pause, .. } => Some((stops.len(), *repeat, *pause)),
            Self::MoveTo(_) | Self::GoTo { .. } => None,
        }
    }

    fn has_points_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Patrol { points: a, .. }, Self::Patrol { points: b, .. }) => a == b,
            (Self::RoutedPatrol { stops: a, room: x, .. }, Self::RoutedPatrol { stops: b, room: y, .. }) => {
                (a, x) == (b, y)
            }
            _ => false,
        }
    }
}

impl World {
    pub(super) fn order_state(&mut self, id: Id) -> &mut OrderState {
        self.node_mut::<Object>(id).state.order_state.get_or_insert_default()
    }

    pub(super) fn take_orders(&mut self, id: Id, old: Option<&Object>) {
        let object = &self.node::<Object>(id).settings;
        let order = object.order.clone();
        if old.is_some_and(|old| old.vel != object.vel) {
            self.keep_own_vel(id);
        }
        self.update_steering(id, old.and_then(|old| old.steering.as_deref()));
        if order.as_ref() == old.and_then(|old| old.order.as_ref()) {
            return;
        }
        self.order_state(id).journey = None;
        let Some(order) = order else { return self.release(id) };
        let was_patrolling = old.and_then(|old| old.order.as_deref()).and_then(Order::patrol_terms).is_some();
        let room = self.room_of(id);
        let order_state = self.order_state(id);
        order_state.given_in = room;
        let resumed = order_state.patrol.as_ref().filter(|(last, _)| last.has_points_of(&order)).map(|&(_, leg)| leg);
        if !(was_patrolling && resumed.is_some()) {
            order_state.shift = DAffine3::IDENTITY;
            order_state.waits_until = 0.0;
            order_state.blocked = false;
        }
        if order.patrol_terms().is_some() {
            order_state.patrol_given_in = order_state.patrol_given_in.filter(|_| resumed.is_some()).or(room);
            order_state.patrol = Some((order, resumed.unwrap_or(0)));
        }
    }

    /// Notes that the caller has set the velocity, so that the end of an order does not take it back.
    pub(super) fn keep_own_vel(&mut self, id: Id) {
        if let Some(order_state) = &mut self.node_mut::<Object>(id).state.order_state {
            order_state.driven = false;
        }
    }

    /// Takes back the velocity that an order gave.
    pub(super) fn release(&mut self, id: Id) {
        if std::mem::take(&mut self.order_state(id).driven) {
            self.drive_at(id, DVec3::ZERO);
            self.order_state(id).driven = false;
            self.place_family(id, false, &[], true);
        }
    }

    /// What falls is driven only along the floor.
    pub(super) fn drive_at(&mut self, id: Id, vel: DVec3) {
        let row = self.node::<Object>(id).state.row as usize;
        let falls = self.gravity_on(id) > 0.0;
        self.bodies.vel[row] = if falls { vel.with_z(self.bodies.vel[row].z) } else { vel };
        self.order_state(id).driven = true;
        let object = self.node::<Object>(id);
        if vel.truncate() != glam::DVec2::ZERO && object.settings.facing.is_none() {
            let heading = object.state.heading;
            self.set_heading(id, Heading { yaw: Heading::along(vel, heading.yaw).yaw, ..heading });
        }
    }

    pub(super) fn is_guided(&self, id: Id) -> bool {
        let node = self.node::<Object>(id);
        let steered = node.state.order_state.as_ref().is_some_and(|state| state.keys.is_steering());
        node.settings.order.is_some() || node.settings.facing.is_some() || steered
    }

    /// Sets an object's velocity and yaw for this tick.
    pub(super) fn follow_orders(&mut self, id: Id) -> Drive {
        let now = self.time();
        let dt = self.clock.dt();
        let free = Drive::FREE;
        let speed = self.pace(id).unwrap_or_default();
        if self.follow_keys(id, speed) {
            return free;
        }
        let order = self.node::<Object>(id).settings.order.clone();
        let Some(order) = order.filter(|_| reached(now, self.order_state(id).waits_until)) else { return free };
        let order_state = self.order_state(id);
        let leg = order_state.patrol.as_ref().map_or(0, |&(_, leg)| leg);
        let target = match &*order {
            Order::MoveTo(Target::Thing(thing)) => Target::Thing(*thing),
            Order::MoveTo(Target::Point(point)) => Target::Point(order_state.shift.transform_point3(*point)),
            Order::Patrol { points, .. } => Target::Point(order_state.shift.transform_point3(points[leg])),
            Order::GoTo { .. } | Order::RoutedPatrol { .. } => return self.follow_journey(id).unwrap_or(free),
        };
        let vanished = matches!(target, Target::Thing(thing) if !self.alive(thing));
        let Some(mut way) = self.way_to(id, target).filter(|_| !vanished) else {
            self.block(id, if vanished { Hindrance::Gone } else { Hindrance::Unseen });
            return free;
        };
        if self.gravity_on(id) > 0.0 {
            way.z = 0.0;
        }
        let last = way.length() <= speed * dt + EPSILON;
        self.drive_at(id, if last { way / dt } else { way.normalize() * speed });
        let end = if let Target::Point(point) = target { point } else { self.pos(id).unwrap_or_default() + way };
        Drive { mode: TraceMode::STOP, arrives: last.then_some(end), routed: false }
    }

    pub(super) fn block(&mut self, id: Id, hindrance: Hindrance) {
        self.release(id);
        let order = &mut self.node_mut::<Object>(id).settings.order;
        let ends = order.take_if(|order| hindrance == Hindrance::Gone || matches!(**order, Order::MoveTo(_))).is_some();
        let order_state = self.order_state(id);
        order_state.hindrance = Some(hindrance);
        order_state.journey.take_if(|_| ends);
        if !std::mem::replace(&mut order_state.blocked, true) || hindrance == Hindrance::Gone {
            self.raise(id, Happening::Blocked);
        }
    }

    /// Why an object last raised `blocked`.
    pub fn hindrance(&self, object: Id) -> Option<Hindrance> {
        self.try_node::<Object>(object)?.state.order_state.as_ref()?.hindrance
    }

    /// Carries what orders remember through the portals of a trace.
    pub(super) fn carry_orders(&mut self, id: Id, trace: &Trace) {
        let shift = trace
            .portals
            .iter()
            .filter_map(|&(entry, exit)| self.passage(entry, exit))
            .fold(DAffine3::IDENTITY, |all, next| next * all);
        if let Some(order_state) = &mut self.node_mut::<Object>(id).state.order_state {
            order_state.shift = shift * order_state.shift;
            order_state.keys.turn(trace.turn);
            if let Some(journey) = &mut order_state.journey {
                trace.portals.iter().for_each(|&(entry, _)| journey.crossed(entry));
            }
        }
    }

    /// Raises `arrive` or `blocked` after a step that an order drove.
    pub(super) fn update_order_progress(&mut self, id: Id, drive: Drive, met_wall: bool) {
        let driven = drive.routed || drive.mode == TraceMode::STOP;
        let Some(order) = self.node::<Object>(id).settings.order.clone().filter(|_| driven) else { return };
        if met_wall && !drive.routed {
            return self.block(id, Hindrance::Wall);
        }
        self.order_state(id).blocked = false;
        if !(if drive.routed { self.advance_journey(id) } else { drive.arrives.is_some() }) {
            return;
        }
        self.end_journey(id);
        self.release(id);
        let now = self.time();
        let dt = self.clock.dt();
        let order_state = self.order_state(id);
        let mut index = 1;
        let mut ends = true;
        if let (Some((count, repeat, pause)), Some((_, leg))) = (order.patrol_terms(), &mut order_state.patrol) {
            index = *leg + 1;
            *leg = index % count;
            ends = index == count && !repeat;
            order_state.waits_until = now + dt + pause;
        }
        if ends {
            self.node_mut::<Object>(id).settings.order = None;
        }
        self.raise(id, Happening::Arrive(index));
    }
}
