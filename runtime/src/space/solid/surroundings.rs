//! What a body can meet near a point: walls and other bodies, on both sides of portals.

use glam::{DAffine2, DVec2};
use smallvec::SmallVec;

use super::{Solid, Solids};
use crate::space::face::{Face, FaceKind, Mouth, keep_positive};
use crate::space::pieces::Piece;
use crate::space::route::Place;
use crate::{EPSILON, Id, Room, World};

/// An upright portal, as a view of the room at its other end.
#[derive(Clone, Debug)]
pub struct Window {
    pub mouth: Mouth,
    far: Mouth,
    pub room: Id,
    /// Carries a point of that room to where it would be, were the rooms laid end to end.
    pub to_here: DAffine2,
}

impl Window {
    fn new(world: &World, mouth: Mouth, far: Mouth) -> Self {
        Self { mouth, far, room: world.things[far.portal].holder, to_here: far.passage(&mouth) }
    }

    /// Where a point of the far room seems to be, if `eye` sees it through the opening.
    pub fn show(&self, eye: DVec2, point: DVec2) -> Option<DVec2> {
        let seems = self.to_here.transform_point2(point);
        let (front, back) = (self.mouth.depth(eye), self.mouth.depth(seems));
        let passes = eye.lerp(seems, front / (front - back).max(EPSILON));
        let half = self.mouth.half_width.min(self.far.half_width);
        (front >= -EPSILON && back <= EPSILON && self.mouth.across(passes).abs() <= half).then_some(seems)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Neighbour {
    pub slot: u32,
    /// The window that it is seen through.
    window: Option<u32>,
    jumps: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Surroundings {
    /// Each with the window that it is seen through.
    faces: Vec<(Face, Option<u32>)>,
    windows: Vec<Window>,
    /// Oldest first.
    neighbours: Vec<Neighbour>,
    /// Whether another has come near since `neighbours` was made.
    pub has_newcomer: bool,
    /// The world's count of changes to walls and portals, when it was made.
    changes: u64,
}

impl Surroundings {
    /// Whether no wall or portal has changed in the rooms that it takes in, nor any that leads into its own.
    pub fn still_holds(&mut self, world: &World, room: Id) -> bool {
        let since = std::mem::replace(&mut self.changes, world.motion.routes.changes);
        let is_as_it_was = |room: Id| world.alive(room) && world.node::<Room>(room).state.changed_at <= since;
        since == self.changes
            || (is_as_it_was(room)
                && world.node::<Room>(room).state.entry_changed_at <= since
                && self.rooms_beyond().all(is_as_it_was))
    }

    /// The rooms that it takes in through portals.
    pub fn rooms_beyond(&self) -> impl Iterator<Item = Id> {
        self.windows.iter().map(|window| window.room)
    }

    pub fn is_empty(&self) -> bool {
        self.faces.is_empty() && self.neighbours.is_empty()
    }

    pub fn len(&self) -> usize {
        self.faces.len() + self.neighbours.len()
    }

    /// The faces that matter to a disc at `pos`. Those beyond a portal do only when it is before the opening.
    pub fn faces(&self, pos: DVec2) -> impl Iterator<Item = &Face> {
        let is_before = move |window: u32| {
            let mouth = &self.windows[window as usize].mouth;
            mouth.depth(pos) >= -EPSILON && mouth.across(pos).abs() <= mouth.half_shared
        };
        self.faces.iter().filter(move |(_, window)| window.is_none_or(is_before)).map(|(face, _)| face)
    }

    /// The bodies that `body` can meet, each with its slot, where it seems to be, and the window that it is seen in.
    pub fn bodies<'a>(&'a self, bodies: &'a [Solid], body: &'a Solid) -> impl Iterator<Item = Seen<'a>> {
        self.neighbours.iter().filter_map(move |neighbour| {
            let other = &bodies[neighbour.slot as usize];
            let sum = body.contact_distance(other).filter(|_| other.jumps == neighbour.jumps)?;
            let window = neighbour.window.map(|window| &self.windows[window as usize]);
            let pos = other.pos.truncate();
            let pos = window.map_or(Some(pos), |window| window.show(body.pos.truncate(), pos))?;
            Some(Seen { slot: neighbour.slot, body: other, pos, sum, window })
        })
    }

    pub fn slots(&self) -> impl Iterator<Item = u32> {
        self.neighbours.iter().map(|neighbour| neighbour.slot)
    }

    /// Thins out the neighbours evenly. Bodies with another `phase` keep others.
    pub fn keep_at_most(&mut self, most: usize, phase: u64) {
        let stride = self.neighbours.len().div_ceil(most);
        if stride > 1 {
            self.neighbours = self.neighbours.iter().copied().skip(phase as usize % stride).step_by(stride).collect();
        }
    }

    /// Lists the bodies that with their skins come within `reach` of `centre`.
    pub fn list_bodies(&mut self, solids: &Solids, body: &Solid, centre: DVec2, reach: f64) {
        self.neighbours.clear();
        self.has_newcomer = false;
        let beyond = (0..)
            .zip(&self.windows)
            .map(|(index, window)| (window.room, window.to_here.inverse().transform_point2(centre), Some(index)));
        for (room, centre, window) in std::iter::once((body.room, centre, None)).chain(beyond) {
            solids.index.visit(room, centre, reach, |slot| {
                let other = &solids.bodies[slot as usize];
                let reach = reach + other.radius + other.skin();
                if other.anchor.distance_squared(centre) <= reach * reach && body.meets(other) {
                    self.neighbours.push(Neighbour { slot, window, jumps: other.jumps });
                }
            });
        }
        self.neighbours
            .sort_unstable_by_key(|neighbour| (solids.bodies[neighbour.slot as usize].age, neighbour.window));
    }
}

/// Another body, as one sees it.
pub struct Seen<'a> {
    pub slot: u32,
    pub body: &'a Solid,
    pub pos: DVec2,
    /// The distance at which the two touch.
    pub sum: f64,
    pub window: Option<&'a Window>,
}

impl World {
    /// The open portals within `reach` of a point, also those that only lead into its room.
    pub(super) fn windows(&self, at: Place, reach: f64) -> Vec<Window> {
        if self.portals(at.room).is_empty() {
            return Vec::new();
        }
        let is_near = |portal: Id| Mouth::at_any_height(portal, self.opening(portal)).distance(at.pos) <= reach;
        let mut windows = Vec::new();
        for &portal in self.portals(at.room).iter().filter(|&&portal| is_near(portal)) {
            let out = self.open_walkway(portal);
            windows.extend(out.map(|(entry, exit)| Window::new(self, entry, exit)));
            for entry in
                self.entries_to(portal).into_iter().filter(|&entry| out.is_none_or(|out| out.1.portal != entry))
            {
                windows.extend(self.open_walkway(entry).map(|(entry, exit)| Window::new(self, exit, entry)));
            }
        }
        windows
    }

    /// The faces of a room that come within `reach` of a point along each axis, as a disc of `radius` meets them.
    fn faces_near(&self, at: Place, reach: f64, radius: f64) -> Vec<Face> {
        let node = self.node::<Room>(at.room);
        let (min, max) = (at.pos - reach, at.pos + reach);
        let mut faces = Vec::new();
        let mut add = |face: Face| faces.extend(face.overlaps(min, max).then_some(face));
        node.settings.size.into_iter().flat_map(Face::sides).for_each(&mut add);
        if let Some(map) = &node.settings.map {
            for block in map.blocks_within(min - 1.0, max + 1.0) {
                map.outline_block(block, &mut add, |_| {});
            }
        }
        let mut edges = SmallVec::<[(DVec2, DVec2, Option<Id>); 8]>::new();
        node.state.pieces.visit_box(min, max, |piece| {
            if let Piece::Edge(a, b, wall) = *piece {
                edges.push((a, b, wall));
            }
        });
        // The index visits in no set order.
        edges.sort_unstable_by_key(|&(a, b, wall)| {
            ([a.x, a.y, b.x, b.y].map(f64::to_bits), wall.map(|wall| self.age(wall)))
        });
        edges.dedup();
        edges.into_iter().flat_map(|(a, b, wall)| Face::both_sides(a, b, wall)).for_each(add);
        for &portal in &node.state.portals {
            let mouth =
                Mouth::new(portal, self.opening(portal)).filter(|mouth| mouth.distance(at.pos) <= 1.5 * reach + radius);
            if let Some((mouth, exit)) = mouth.zip(self.exit(portal)) {
                mouth.leading_to(self.opening(exit)).cut(&mut faces, radius, |_| {});
            }
        }
        faces.retain(Face::needs_clearance);
        faces
    }

    /// All that a body can meet while its edge stays within `reach` of `centre`.
    pub(super) fn surroundings(&self, solids: &Solids, body: &Solid, centre: DVec2, reach: f64) -> Surroundings {
        let at = Place { room: body.room, pos: centre };
        let radius = body.wall_radius();
        let mut around = Surroundings {
            faces: self.faces_near(at, reach, radius).into_iter().map(|face| (face, None)).collect(),
            // A large body beyond a portal reaches through it.
            windows: self.windows(at, reach + solids.index.widest()),
            changes: self.motion.routes.changes,
            ..Surroundings::default()
        };
        for (index, window) in (0..).zip(&around.windows) {
            if !window.mouth.can_enter || window.mouth.distance(centre) > reach {
                continue;
            }
            let there = Place { room: window.room, pos: window.to_here.inverse().transform_point2(centre) };
            for face in self.faces_near(there, reach, radius).into_iter().filter(|face| face.kind != FaceKind::Post) {
                let beyond =
                    keep_positive((0.0, 1.0), window.far.depth(face.a) - 1e-4, window.far.depth(face.b) - 1e-4);
                around.faces.extend(face.part(beyond).map(|face| (face.carried(window.to_here), Some(index))));
            }
        }
        around.list_bodies(solids, body, centre, reach);
        around
    }
}
