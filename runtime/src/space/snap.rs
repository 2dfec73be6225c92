//! Putting a portal on the nearest wall.

use glam::{DVec2, DVec3, IVec2};

use super::room::nearest_on;
use super::{Frame, Map, Outline};
use crate::{EPSILON, Id, Kind, Portal, Room, Wall, World};

/// A wall from one point to another, and the way that it faces; none if it faces both ways.
type Face = (DVec2, DVec2, Option<DVec2>);

/// The faces of `cells` that look into the room.
fn faces_of(room: &Room, map: &Map, cells: impl Iterator<Item = IVec2>) -> Vec<Face> {
    let (min, max) = room.size.map_or(map.bounds(), |size| (DVec2::ZERO, size));
    let drawn = room.size.is_some() || map.text().is_some();
    let mut faces = Vec::new();
    for cell in cells.filter(|&cell| map.is_solid(cell)) {
        for side in IVec2::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            let normal = side.as_dvec2();
            let beyond = (cell + side).as_dvec2() + 0.5;
            if !map.is_solid(cell + side) && (!drawn || (beyond.cmpgt(min).all() && beyond.cmplt(max).all())) {
                let middle = beyond - normal / 2.0;
                faces.push((middle - normal.perp() / 2.0, middle + normal.perp() / 2.0, Some(normal)));
            }
        }
    }
    faces
}

/// The faces of a map among which the nearest to `point` is.
fn faces_near(room: &Room, map: &Map, point: DVec2) -> Vec<Face> {
    const NEAR: i32 = 8;
    let centre = point.clamp(DVec2::splat(-1e9), DVec2::splat(1e9)).floor().as_ivec2();
    let around = (-NEAR..=NEAR).flat_map(|x| (-NEAR..=NEAR).map(move |y| centre + IVec2::new(x, y)));
    let faces = faces_of(room, map, around);
    let close = faces.iter().any(|&(a, b, _)| nearest_on(a, b, point).distance(point) < f64::from(NEAR));
    if close { faces } else { faces_of(room, map, map.cells()) }
}

impl World {
    /// The point of a wall nearest `pos`, and the yaw that faces away from it. `yaw` settles a tie.
    pub(super) fn nearest_wall(&self, room: Id, pos: DVec3, yaw: f64) -> Option<(DVec3, f64)> {
        let settings = &self.node::<Room>(room).settings;
        let point = pos.truncate();
        let hint = Frame::new(yaw, 0.0).forward().truncate();
        let mut faces = settings.map.as_ref().map(|map| faces_near(settings, map, point)).unwrap_or_default();
        if let Some(size) = settings.size {
            let corners = [DVec2::ZERO, size.with_y(0.0), size, size.with_x(0.0), DVec2::ZERO];
            faces.extend(
                corners.windows(2).map(|side| (side[0], side[1], Some((side[1] - side[0]).normalize().perp()))),
            );
        }
        faces.extend(settings.outlines.iter().flat_map(Outline::edges).map(|(a, b)| (a, b, None)));
        let walls = self.held(room).filter(|&id| self.alive(id)).filter_map(|id| self.try_node::<Wall>(id));
        faces.extend(walls.map(|wall| (wall.settings.from, wall.settings.to, None)));

        let mut candidates = Vec::new();
        for (a, b, normal) in faces {
            let on = nearest_on(a, b, point);
            let across = (b - a).normalize().perp();
            for normal in
                normal.map_or([Some(across), Some(-across)], |normal| [Some(normal), None]).into_iter().flatten()
            {
                candidates.push((on, normal, (on.distance(point) / EPSILON).round()));
            }
        }
        // Of two as near, the one that looks straight at the point, then the one that agrees with `yaw`.
        let rank = |&(on, normal, distance): &(DVec2, DVec2, f64)| {
            [distance, -((point - on).dot(normal) / EPSILON).round(), -normal.dot(hint), on.x, on.y, normal.x, normal.y]
        };
        candidates.sort_by(|a, b| rank(a).partial_cmp(&rank(b)).unwrap_or(std::cmp::Ordering::Equal));
        let is_free = |&(on, normal, _): &(DVec2, DVec2, f64)| !self.solid_at(room, (on + normal * 1e-3).extend(0.0));
        let (on, normal, _) = candidates.into_iter().find(is_free)?;
        Some((on.extend(pos.z), Frame::angles(normal.extend(0.0), yaw).0))
    }

    pub(super) fn snap_portals_of(&mut self, room: Id) {
        for portal in self.portals(room).to_vec() {
            if self.node::<Portal>(portal).settings.snap {
                self.place_portal(portal, true);
            }
        }
    }

    /// Snaps portals again, for when walls have been made or moved since. [`settle`](Self::settle) does it too.
    #[doc(hidden)]
    pub fn snap_portals(&mut self) {
        self.list(Kind::Room).to_vec().into_iter().for_each(|room| self.snap_portals_of(room));
    }
}
