//! Turning the end of a search into straight steps.

use std::f64::consts::{PI, TAU};

use glam::{DMat2, DVec2};

use super::Place;
use super::geometry::{Circle, Tangent};
use super::graph::LIFT;
use super::search::{Search, Spot};
use crate::Id;
use crate::space::face::Mouth;

/// The most that one step turns on its way round a corner. The steps are then 0.6% longer than the arc.
const MAX_TURN: f64 = PI / 12.0;

/// A point of a way.
#[derive(Clone, Copy, Debug)]
pub(in crate::space) struct Waypoint {
    pub at: Place,
    pub portal: Option<Passage>,
}

/// How a way goes through a portal.
#[derive(Clone, Copy, Debug)]
pub(in crate::space) struct Passage {
    pub entry: Mouth,
    pub exit: Mouth,
    pub out: Place,
}

impl Waypoint {
    pub fn plain(room: Id, pos: DVec2) -> Self {
        Self { at: Place { room, pos }, portal: None }
    }

    /// Its point, or one a hair in front of its portal.
    pub fn just_before(&self) -> DVec2 {
        self.at.pos + self.portal.map_or(DVec2::ZERO, |passage| passage.entry.normal * 1e-4)
    }

    /// Where the way goes on from.
    pub fn onward(&self) -> Place {
        self.portal.map_or(self.at, |passage| passage.out)
    }
}

/// The length of a way that starts at `from`.
pub(in crate::space) fn length(mut from: DVec2, way: &[Waypoint]) -> f64 {
    way.iter().map(|point| std::mem::replace(&mut from, point.onward().pos).distance(point.at.pos)).sum()
}

impl Search<'_> {
    /// The way to the visit `last`, without its start.
    pub fn way(&self, last: u32) -> Vec<Waypoint> {
        let parent = |&index: &u32| Some(self.visits[index as usize].parent).filter(|&parent| parent < index);
        let mut visits: Vec<u32> = std::iter::successors(Some(last), parent).collect();
        visits.reverse();
        let mut way = Vec::new();
        let mut arrival = DVec2::X;
        for pair in visits.windows(2) {
            let (from, to) = (&self.visits[pair[0] as usize], &self.visits[pair[1] as usize]);
            let crossing =
                if let Spot::Threshold(index) = to.spot { Some(self.crossings[index as usize]) } else { None };
            let target = crossing.map_or_else(
                || self.circle(to),
                |(doorway, _, across)| Circle::point(self.doorways[doorway as usize].gates.entry.point(across, LIFT)),
            );
            let (tangent, _) = self.aim(pair[0], to.view, target).expect("the search has come this way");
            if let Spot::Bend(_) = from.spot {
                let turn_back = self.views.get(to.view as usize).map_or(DMat2::IDENTITY, |view| view.turn_back);
                let room = self.regions[from.region as usize].room;
                let mut add = |pos| way.push(Waypoint::plain(room, pos));
                self.round(self.circle(from), arrival, turn_back * tangent.direction, &mut add);
            }
            self.add_portals(&mut way, pair[0], to.view, &tangent);
            if let Some((doorway, end, across)) = crossing {
                way.push(self.through(doorway, across, self.doorways[doorway as usize].gates.end(end)));
            }
            arrival = tangent.direction;
        }
        way.push(Waypoint { at: self.goal, portal: None });
        if self.disc.is_point() {
            self.drop_bends_at_posts(&mut way);
        }
        way
    }

    fn through(&self, doorway: u32, enters: f64, leaves: f64) -> Waypoint {
        let doorway = &self.doorways[doorway as usize];
        let (entry, exit) = (doorway.gates.entry, doorway.gates.exit);
        let out = Place { room: self.regions[doorway.far as usize].room, pos: exit.point(-leaves, 0.0) };
        let at = Place { room: self.regions[doorway.near as usize].room, pos: entry.point(enters, 0.0) };
        Waypoint { at, portal: Some(Passage { entry, exit, out }) }
    }

    fn add_portals(&self, way: &mut Vec<Waypoint>, root: u32, view: u32, tangent: &Tangent) {
        let first = way.len();
        self.pieces(root, view, tangent, |piece| {
            way.extend(piece.out_of.map(|doorway| {
                let across = -self.doorways[doorway as usize].gates.exit.across(piece.from);
                self.through(doorway, across, across)
            }));
            true
        });
        way[first..].reverse();
    }

    /// Gives the corners of a line that goes round the outside of an arc. A point needs just one.
    fn round(&self, circle: Circle, arrival: DVec2, departure: DVec2, add: &mut impl FnMut(DVec2)) {
        let sense = circle.radius.signum();
        let turn = libm::atan2(arrival.perp_dot(departure) * sense, arrival.dot(departure));
        let turn = if turn < -1e-3 { turn + TAU } else { turn };
        // Going straight on is no bend. A point's tiny circles make such turns of their own.
        if turn < 1e-7 {
            return;
        }
        let count = (turn / if self.disc.is_point() { PI + 0.1 } else { MAX_TURN }).ceil();
        let half = turn / count / 2.0;
        for step in 0..count as u32 {
            let (sin, cos) = libm::sincos(half * f64::from(2 * step + 1) * sense);
            add(circle.centre - DVec2::new(cos, sin).rotate(arrival).perp() * circle.radius / libm::cos(half).max(0.25));
        }
    }

    /// A point that takes a portal at its very edge bends there, and needs no step of its own for that.
    fn drop_bends_at_posts(&self, way: &mut Vec<Waypoint>) {
        let mut from = self.start.pos;
        let mut from_portal = None;
        let mut kept = Vec::with_capacity(way.len());
        for (index, point) in way.iter().enumerate() {
            let needless = way.get(index + 1).filter(|_| point.portal.is_none()).is_some_and(|next| {
                let is_close = |pos: DVec2| pos.distance_squared(point.at.pos) < 1e-6;
                let lifted = |pos: DVec2, mouth: Option<Mouth>| mouth.map_or(pos, |mouth| pos + mouth.normal * LIFT);
                let is_clear = || {
                    let region = self.regions.iter().find(|region| region.room == point.at.room);
                    let to = lifted(next.at.pos, next.portal.map(|passage| passage.entry));
                    region
                        .is_some_and(|region| region.graph.buckets.is_clear(lifted(from, from_portal), to, LIFT / 2.0))
                };
                ((from_portal.is_some() && is_close(from)) || (next.portal.is_some() && is_close(next.at.pos)))
                    && is_clear()
            });
            if !needless {
                kept.push(*point);
                from = point.onward().pos;
                from_portal = point.portal.map(|passage| passage.exit);
            }
        }
        *way = kept;
    }
}
