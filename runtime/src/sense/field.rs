//! The space that a sensor or a scanner covers, for drawing it.

use glam::DVec3;

use crate::{Id, Scanner, Sensor, World};

/// Where a sensor or a scanner looks just now, in the coordinates of its room.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FieldOfView {
    /// The room that it looks from.
    pub room: Id,
    /// The point that it looks from.
    pub origin: DVec3,
    /// The way that it faces.
    pub forward: DVec3,
    /// The least distance.
    pub min_range: f64,
    /// The greatest distance.
    pub range: f64,
    /// Half the angle of its cone.
    pub arc: f64,
    /// Whether walls hide things from it.
    pub line_of_sight: bool,
    /// How many portals it sees through.
    pub portals: u32,
    /// Whether distances are measured along routes.
    pub route: bool,
}

impl World {
    /// What a sensor or a scanner covers, with offsets, turns and the limit on a scan's range applied.
    ///
    /// ```
    /// use ruleyard_runtime::{DVec3, Id, Object, Sensor, Settings, World};
    ///
    /// let mut world = World::new(7);
    /// let guard = world.add(Id::WORLD, "guard", Object::with(|guard| guard.yaw = std::f64::consts::FRAC_PI_2))?;
    /// let eye = world.add(guard, "eye", Sensor::with(|eye| eye.offset = DVec3::X * 2.0))?;
    /// let field = world.field_of_view(eye).unwrap();
    /// assert_eq!((field.origin, field.forward), (DVec3::Y * 2.0, DVec3::Y));
    /// # Ok::<(), ruleyard_runtime::Error>(())
    /// ```
    pub fn field_of_view(&self, watcher: Id) -> Option<FieldOfView> {
        let route = self.try_node::<Sensor>(watcher).is_some_and(|node| node.settings.route);
        let (room, probe, arc, line_of_sight, portals) = if let Some(node) = self.try_node::<Sensor>(watcher) {
            let Sensor { arc, line_of_sight, portals, .. } = if route { &Sensor::default() } else { &node.settings };
            (self.room_of(watcher)?, self.make_active_sensor(watcher).probe(), *arc, *line_of_sight, *portals)
        } else {
            let scan = &self.try_node::<Scanner>(watcher)?.settings.scan;
            let viewpoint = self.viewpoint(watcher, scan);
            (viewpoint.room, viewpoint.probe, scan.arc, scan.line_of_sight, scan.portals)
        };
        let origin = probe.pos;
        let forward = probe.forward;
        let min_range = probe.min_range;
        let range = probe.range;
        Some(FieldOfView { room, origin, forward, min_range, range, arc, line_of_sight, portals, route })
    }
}
