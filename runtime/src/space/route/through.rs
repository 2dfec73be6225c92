//! Searching through portals.
//!
//! A shortest way either goes straight through a portal, or passes an end of one of its gates. For the first, the
//! spot that it last left is carried into the room beyond, as a view. For the second, the gate's end is a spot itself.
//!
//! A portal in mid-room does nothing from behind, so a way can also walk through one, turn round and go in. That is
//! a straight line too, once what is behind is mirrored.

use std::sync::Arc;

use glam::{DAffine2, DMat2, DVec2};

use super::gate::{Gates, Span};
use super::geometry::{Circle, Tangent, Wedge, bearing, wrapped};
use super::graph::LIFT;
use super::search::{Search, Spot, Task, Visit};
use super::visible::Eye;
use crate::space::face::{Mouth, keep_positive};

/// The most portals in one straight stretch. A longer one is made of several.
const MAX_DEPTH: u32 = 64;

/// A portal that the search has come to.
pub struct Doorway {
    pub gates: Arc<Gates>,
    pub near: u32,
    pub far: u32,
    /// The least cost of getting to each end of each gate.
    costs: Vec<f64>,
}

/// What a visit may see through a row of portals. Walls have not been taken into account.
#[derive(Clone, Copy)]
pub struct View {
    root: u32,
    pub parent: u32,
    pub doorway: u32,
    gate: usize,
    /// The part of the gate that is in line with all the gates before it.
    window: Span,
    /// The root's circle, were the rooms laid end to end.
    circle: Circle,
    /// 1 if it looks out of the front of the exit, and -1 if out of the back.
    side: f64,
    /// Carries a point into the room before.
    back: DAffine2,
    /// Turns a direction into one of the root's own room.
    pub turn_back: DMat2,
    depth: u32,
    /// Once the search has passed this cost, it has got to the gate's ends if the root sees any of the window.
    proven_by: f64,
}

/// A mouth that a visit may see, in a view or in its own room.
#[derive(Clone, Copy)]
pub struct Approach {
    root: u32,
    view: u32,
    mouth: u32,
}

/// A straight stretch within one room, and the doorway that it starts from.
pub struct Piece {
    pub region: u32,
    pub from: DVec2,
    pub to: DVec2,
    pub out_of: Option<u32>,
}

impl Search<'_> {
    pub fn region_seen(&self, root: u32, view: u32) -> u32 {
        let seen = self.views.get(view as usize).map(|view| self.doorways[view.doorway as usize].far);
        seen.unwrap_or(self.visits[root as usize].region)
    }

    pub fn root_circle(&self, root: u32, view: u32) -> Circle {
        self.views.get(view as usize).map_or_else(|| self.circle(&self.visits[root as usize]), |view| view.circle)
    }

    pub fn threshold(&self, crossing: u32) -> DVec2 {
        let (doorway, end, _) = self.crossings[crossing as usize];
        let gates = &self.doorways[doorway as usize].gates;
        gates.exit.point(-gates.end(end), LIFT)
    }

    pub fn threshold_is_beaten(&self, crossing: u32, cost: f64) -> bool {
        let (doorway, end, _) = self.crossings[crossing as usize];
        self.doorways[doorway as usize].costs[end] < cost
    }

    /// Gives `accept` the pieces of a tangent, the last first. False if one is refused, or the tangent misses a gate.
    pub fn pieces(&self, root: u32, mut view: u32, tangent: &Tangent, mut accept: impl FnMut(Piece) -> bool) -> bool {
        let (mut from, mut to) = (tangent.from, tangent.to);
        while let Some(seen) = self.views.get(view as usize) {
            let doorway = &self.doorways[seen.doorway as usize];
            let Gates { entry, exit, spans, .. } = &*doorway.gates;
            let (start, end) = (exit.depth(from) * seen.side, exit.depth(to) * seen.side);
            if start >= 0.0 || end <= 0.0 {
                return false;
            }
            let across = -exit.across(from.lerp(to, start / (start - end)));
            let (right, left) = spans[seen.gate];
            let piece = Piece { region: doorway.far, from: exit.point(-across, LIFT), to, out_of: Some(seen.doorway) };
            if across < right - 1e-9 || across > left + 1e-9 || !accept(piece) {
                return false;
            }
            from = seen.back.transform_point2(from);
            to = entry.point(across, LIFT);
            view = seen.parent;
        }
        accept(Piece { region: self.visits[root as usize].region, from, to, out_of: None })
    }

    pub fn is_clear(&self, root: u32, view: u32, tangent: &Tangent) -> bool {
        self.pieces(root, view, tangent, |piece| self.graph(piece.region).is_clear(piece.from, piece.to))
    }

    pub fn queue_approach(&mut self, root: u32, view: u32, mouth: u32) {
        let visit = &self.visits[root as usize];
        let entry = &self.graph(self.region_seen(root, view)).layout.mouths[mouth as usize];
        let last_doorway = match (self.views.get(view as usize), visit.spot) {
            (Some(view), _) => Some(view.doorway),
            (None, Spot::Threshold(crossing)) => Some(self.crossings[crossing as usize].0),
            (None, _) => None,
        };
        let turns_back = last_doorway.map(|last| &self.doorways[last as usize].gates).is_some_and(|last| {
            last.exit.portal == entry.portal
                && self.world.exit_with(entry.portal, self.doors) == Some(last.entry.portal)
        });
        let Circle { centre, radius } = self.root_circle(root, view);
        let least = visit.cost + (entry.distance(centre) - radius.abs()).max(0.0) + self.estimates.from(entry.portal);
        if !turns_back && self.is_worth(least) {
            self.queue(least, Task::Approach, self.approaches.len());
            self.approaches.push(Approach { root, view, mouth });
        }
    }

    fn doorway(&mut self, near: u32, mouth: u32) -> Option<u32> {
        let portal = self.graph(near).layout.mouths[mouth as usize].portal;
        if let Some(&known) = self.doorway_of.get(&portal) {
            return known;
        }
        let doorway = self.world.walkway(portal, self.doors).map(|ends| {
            let far = self.region(self.world.things[ends.1.portal].holder);
            let holds = |gates: &Arc<Gates>| gates.far_graph == self.graph(far).number && gates.exit == ends.1;
            let known = self.graph(near).gates[mouth as usize].clone().filter(holds);
            let gates = known.unwrap_or_else(|| Arc::new(self.world.gates(self.graph(near), self.graph(far), ends)));
            self.regions[near as usize].graph.gates[mouth as usize] = Some(gates.clone());
            self.doorways.push(Doorway { costs: vec![f64::INFINITY; 2 * gates.spans.len()], gates, near, far });
            self.doorways.len() as u32 - 1
        });
        self.doorway_of.insert(portal, doorway);
        doorway
    }

    pub fn approach(&mut self, index: u32) {
        let Approach { root, view, mouth } = self.approaches[index as usize];
        let Some(doorway) = self.doorway(self.region_seen(root, view), mouth) else { return };
        let gates = self.doorways[doorway as usize].gates.clone();
        for end in 0..2 * gates.spans.len() {
            self.try_threshold((root, view), doorway, end, gates.end(end));
        }
        let Circle { centre, radius } = self.root_circle(root, view);
        let abreast = gates.entry.across(centre);
        for &((right, left), end) in &gates.wings {
            self.try_threshold((root, view), doorway, end, abreast.clamp(right, left));
        }
        for (gate, &[from_behind, to_behind]) in gates.open_behind.iter().enumerate() {
            let sides = |both: bool| [1.0, -1.0].into_iter().take(1 + usize::from(both));
            for from in sides(from_behind).filter(|side| gates.entry.depth(centre) * side > -radius.abs()) {
                sides(to_behind).for_each(|to| self.queue_view((root, view), doorway, gate, [from, to]));
            }
        }
    }

    fn try_threshold(&mut self, (root, view): (u32, u32), doorway: u32, end: usize, across: f64) {
        let Doorway { gates, far, costs, .. } = &self.doorways[doorway as usize];
        let Some((tangent, cost)) = self.aim(root, view, Circle::point(gates.entry.point(across, LIFT))) else {
            return;
        };
        if cost >= costs[end] - 1e-9 || !self.is_clear(root, view, &tangent) {
            return;
        }
        let least = cost + self.estimate(*far, gates.exit.point(-gates.end(end), LIFT));
        let visit = Visit::new(Spot::Threshold(self.crossings.len() as u32), *far, cost, (root, view));
        self.doorways[doorway as usize].costs[end] = cost;
        if self.is_worth(least) {
            self.crossings.push((doorway, end, across));
            self.queue(least, Task::Visit, self.visits.len());
            self.visits.push(visit);
        }
    }

    /// The part of a gate that lines from the root can get to, if walls allow.
    fn window(&self, root: u32, view: u32, gates: &Gates, gate: usize) -> Option<Span> {
        let ends = [0.0, 1.0].map(|across| gates.entry.point(across, 0.0));
        let keep = |span: Span, origin: DVec2, inward: DVec2| {
            keep_positive(span, inward.dot(ends[0] - origin) + 1e-9, inward.dot(ends[1] - origin) + 1e-9)
        };
        let mut span = gates.spans[gate];
        if let Some(view) = self.views.get(view as usize) {
            let exit = &self.doorways[view.doorway as usize].gates.exit;
            span = keep(span, exit.pos, exit.normal * view.side);
            // Whoever goes into a portal has its left end on their right.
            for (across, inward) in [(view.window.1, view.side), (view.window.0, -view.side)] {
                let edge = view.circle.tangent(Circle::point(exit.point(-across, 0.0)))?;
                span = keep(span, edge.to, edge.direction.perp() * inward);
            }
        } else if let visit @ Visit { spot: Spot::Bend(bend), .. } = &self.visits[root as usize] {
            let bend = &self.graph(visit.region).bends[*bend as usize];
            if let Some(heading) = bend.heading_within_half_turn(visit.progress) {
                let inward = heading.perp() * bend.circle.radius.signum();
                span = keep(span, bend.circle.centre - inward * (self.disc.radius + 1e-6), inward);
            }
        }
        (span.0 < span.1).then_some(span)
    }

    /// `sides` are those of the entry that it comes from and of the exit that it goes to: 1 for the front.
    fn queue_view(&mut self, (root, parent): (u32, u32), doorway: u32, gate: usize, sides: [f64; 2]) {
        let gates = &*self.doorways[doorway as usize].gates;
        let (depth, turn_back) =
            self.views.get(parent as usize).map_or((0, DMat2::IDENTITY), |view| (view.depth, view.turn_back));
        let Some(window) = self.window(root, parent, gates, gate).filter(|_| depth < MAX_DEPTH) else { return };
        let Circle { centre, radius } = self.root_circle(root, parent);
        let so_far = self.visits[root as usize].cost;
        let rest = self.estimates.from(gates.entry.portal);
        let distance = |across: f64| gates.entry.point(across, 0.0).distance(centre);
        let nearest = (distance(gates.entry.across(centre).clamp(window.0, window.1)) - radius.abs()).max(0.0);
        let farthest = distance(window.0).max(distance(window.1)) + 8.0 * radius.abs();
        let (right, left) = gates.spans[gate];
        let mirror = |mouth: &Mouth, side: f64| if side < 0.0 { mouth.mirror() } else { DAffine2::IDENTITY };
        let passage = mirror(&gates.exit, sides[1]) * gates.passage * mirror(&gates.entry, sides[0]);
        let back = passage.inverse();
        let view = View {
            root,
            parent,
            doorway,
            gate,
            window,
            circle: Circle { centre: passage.transform_point2(centre), radius: radius * sides[0] * sides[1] },
            side: sides[1],
            back,
            turn_back: turn_back * back.matrix2,
            depth: depth + 1,
            proven_by: so_far + farthest + (left - right) + rest + 0.01,
        };
        if self.is_worth(so_far + nearest + rest) && !self.is_outdone(&view) {
            self.queue(so_far + nearest + rest, Task::View, self.views.len());
            self.views.push(view);
        }
    }

    /// Whether all of a view's window is reached sooner by walking along the gate from an end. The view does best
    /// against that at the far side of its window.
    fn is_outdone(&self, view: &View) -> bool {
        let Doorway { gates, costs, .. } = &self.doorways[view.doorway as usize];
        let so_far = self.visits[view.root as usize].cost - view.circle.radius.abs();
        [(2 * view.gate, view.window.1), (2 * view.gate + 1, view.window.0)].into_iter().any(|(end, across)| {
            let by_end = costs[end] + (across - gates.end(end)).abs();
            by_end + 1e-6 < so_far + gates.exit.point(-across, 0.0).distance(view.circle.centre)
        })
    }

    /// Whether the search has shown that a view, or one before it, is hidden by walls. Without this, portals that face
    /// each other behind a wall would be looked through again and again.
    fn is_hidden(&self, view: u32, reached: f64) -> bool {
        let chain = std::iter::successors(self.views.get(view as usize), |view| self.views.get(view.parent as usize));
        chain.into_iter().any(|view| {
            let costs = &self.doorways[view.doorway as usize].costs[2 * view.gate..][..2];
            reached > view.proven_by && costs.iter().all(|cost| cost.is_infinite())
        })
    }

    pub fn look_through(&mut self, index: u32, reached: f64) {
        let view = self.views[index as usize];
        if self.is_outdone(&view) || self.is_hidden(index, reached) {
            return;
        }
        let Doorway { gates, far, .. } = &self.doorways[view.doorway as usize];
        let exit = gates.exit;
        if self.regions[*far as usize].room == self.goal.room {
            self.try_goal(view.root, index);
        }
        // The line to a corner's centre passes beside the line to its circle, but still between the posts.
        let (right, left) = if self.disc.is_point() { view.window } else { (-exit.half_width, exit.half_width) };
        let pos = view.circle.centre;
        let [start, end] = [left + 0.05, right - 0.05].map(|across| bearing(exit.point(-across, 0.0) - pos));
        let (start, end) = if view.side > 0.0 { (start, end) } else { (end, start) };
        let exit = Mouth { normal: exit.normal * view.side, ..exit };
        let wedge = if exit.depth(pos) < -0.05 { Wedge { start, span: wrapped(end - start) } } else { Wedge::ALL };
        self.look(view.root, index, Eye { pos, wedge, near: 0.0, behind: Some(&exit) });
    }
}
