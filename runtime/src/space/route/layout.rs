//! All that the routes within one room depend on.

use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::buckets::Buckets;
use crate::space::face::{Face, FaceKind, Mouth};
use crate::{EPSILON, Id, Map, Outline, Portal, Room, Wall, World};

/// Whether doors and portals are taken as they are, or all as open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doors {
    AsTheyAre,
    AllOpen,
}

pub struct Layout {
    pub size: Option<DVec2>,
    pub map: Option<Arc<Map>>,
    outlines: Arc<[Outline]>,
    /// Its standing walls, and the rims of its holes.
    walls: Vec<(DVec2, DVec2)>,
    pub mouths: Vec<Mouth>,
}

impl PartialEq for Layout {
    /// Maps and outlines are compared by address, since they may be large. This one keeps its own alive.
    fn eq(&self, other: &Self) -> bool {
        self.size == other.size
            && self.map.as_ref().map(Arc::as_ptr) == other.map.as_ref().map(Arc::as_ptr)
            && Arc::ptr_eq(&self.outlines, &other.outlines)
            && self.walls == other.walls
            && self.mouths == other.mouths
    }
}

impl Layout {
    /// Its faces, as a disc of `radius` meets them.
    pub fn buckets(&self, radius: f64) -> Buckets {
        let mut faces: Vec<Face> = self.size.into_iter().flat_map(Face::sides).collect();
        let mut corners = Vec::new();
        if let Some(map) = &self.map {
            for block in map.blocks() {
                map.outline_block(block, |face| faces.push(face), |corner| corners.push(corner));
            }
        }
        let mut ends = Vec::new();
        for (a, b) in self.outlines.iter().flat_map(Outline::edges).chain(self.walls.iter().copied()) {
            faces.extend(Face::both_sides(a, b, None));
            ends.extend([a, b]);
        }
        for mouth in &self.mouths {
            mouth.cut(&mut faces, radius, |end| ends.push(end));
        }
        for (index, mouth) in (0..).zip(&self.mouths).filter(|(_, mouth)| mouth.can_enter) {
            faces.push(mouth.face(mouth.half_width, -mouth.half_width, FaceKind::Mouth(index)));
        }
        ends.sort_unstable_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
        ends.dedup_by(|a, b| a.abs_diff_eq(*b, EPSILON));
        corners.append(&mut ends);
        Buckets::new(faces, &corners)
    }
}

impl World {
    /// The portal that `portal` leads out of.
    pub(super) fn exit_with(&self, portal: Id, doors: Doors) -> Option<Id> {
        match doors {
            Doors::AsTheyAre => self.exit(portal),
            Doors::AllOpen => self.node::<Portal>(portal).settings.to.filter(|&to| self.alive(to)),
        }
    }

    /// Both ends of a portal that a route can take: one that stands upright on the floor, and leads to an upright one.
    pub(super) fn walkway(&self, portal: Id, doors: Doors) -> Option<(Mouth, Mouth)> {
        let exit = self.exit_with(portal, doors)?;
        let (near, far) = (self.opening(portal), self.opening(exit));
        let entry = Mouth::new(portal, near).filter(|_| near.is_upright() && far.is_upright())?;
        Some((entry.leading_to(far), Mouth::at_any_height(exit, far)))
    }

    /// `entries` are the portals that are linked to one of the room's own.
    pub(super) fn layout(&self, room: Id, entries: &[Id], doors: Doors) -> Layout {
        let node = self.node::<Room>(room);
        let Room { size, map, outlines, gravity, .. } = node.settings.clone();
        let standing = |id: &Id| {
            let wall = self.node::<Wall>(*id);
            wall.state.filter(|_| doors == Doors::AsTheyAre || !wall.settings.is_door())
        };
        let mut walls: Vec<_> = node.state.walls.iter().filter_map(standing).collect();
        let mut mouths = Vec::new();
        for &portal in &node.state.portals {
            let opening = self.opening(portal);
            let Some(exit) = self.exit_with(portal, doors) else { continue };
            if let Some(mouth) = Mouth::new(portal, opening) {
                mouths.push(mouth.leading_to(self.opening(exit)));
            } else if gravity > 0.0 && self.exit(portal).is_some() && opening.is_hole() {
                let (min, max) = (opening.min, opening.max);
                let rim = [min, min.with_x(max.x), max, max.with_x(min.x)]
                    .map(|at| (opening.pos + opening.axes * DVec3::new(0.0, at.x, at.y)).truncate());
                walls.extend((0..4).map(|side| (rim[side], rim[(side + 1) % 4])));
            }
        }
        for (_, exit) in entries.iter().filter_map(|&entry| self.walkway(entry, doors)) {
            if mouths.iter().all(|mouth| mouth.portal != exit.portal) {
                mouths.push(exit);
            }
        }
        Layout { size, map, outlines, walls, mouths }
    }
}
