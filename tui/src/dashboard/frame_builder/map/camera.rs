//! Where the map looks, and how closely, when the user has not said.

use glam::{DAffine2, DVec2};
use ruleyard_runtime::{Id, Kind, Object, Portal, Wall, World};

use crate::dashboard::frame::{Camera, Extent, MAX_FIT_SCALE};
use crate::dashboard::request::{MapQuery, MapView};

/// How many of each kind of thing an open room is measured by.
const MAX_MEASURED: usize = 200;

#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub min: DVec2,
    pub max: DVec2,
}

impl Bounds {
    pub fn around(point: DVec2, margin: f64) -> Self {
        Self { min: point - margin, max: point + margin }
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn contains(self, point: DVec2) -> bool {
        point.cmpge(self.min).all() && point.cmplt(self.max).all()
    }

    pub fn centre(self) -> DVec2 {
        self.min.midpoint(self.max)
    }

    pub fn placed(self, placement: DAffine2) -> Self {
        let corner = |x, y| Self::around(placement.transform_point2(DVec2::new(x, y)), 0.0);
        let Self { min, max } = self;
        corner(min.x, min.y).union(corner(max.x, min.y)).union(corner(min.x, max.y)).union(corner(max.x, max.y))
    }
}

/// The box round what stands in a room. What is only passing through, such as a shot, is left out.
pub fn contents(world: &World, room: Id) -> Option<Bounds> {
    let inside =
        |kind| world.list(kind).iter().take(MAX_MEASURED).copied().filter(move |id| world.room_of(*id) == Some(room));
    let lasting = |object: &Object| object.impact.is_none() && object.lifetime.is_none();
    let objects = inside(Kind::Object).filter_map(|id| world.get::<Object>(id)).filter(lasting);
    let objects = objects.map(|object| (object.pos.truncate(), object.radius));
    let portals =
        inside(Kind::Portal).filter_map(|id| world.get::<Portal>(id)).map(|portal| (portal.pos.truncate(), 2.0));
    let walls =
        inside(Kind::Wall).filter_map(|id| world.get::<Wall>(id)).flat_map(|wall| [(wall.from, 0.0), (wall.to, 0.0)]);
    objects.chain(portals).chain(walls).map(|(point, margin)| Bounds::around(point, margin)).reduce(Bounds::union)
}

/// Widens `reach`, with some to spare, whenever something has gone past it.
pub fn grow(reach: &mut Option<Bounds>, world: &World, room: Id) -> Bounds {
    let now = contents(world, room).or(*reach).unwrap_or(Bounds::around(DVec2::ZERO, 0.0));
    if let Some(enough) = reach.filter(|reach| reach.contains(now.min) && reach.contains(now.max)) {
        return enough;
    }
    let spare = (now.max - now.min) * 0.08 + 1.5;
    let wider = Bounds { min: now.min - spare, max: now.max + spare };
    *reach.insert(reach.map_or(wider, |reach| reach.union(wider)))
}

pub fn aim(
    query: &MapQuery,
    view: MapView,
    size: (u16, u16),
    bounds: Bounds,
    tiled: bool,
    viewpoint: Option<DVec2>,
) -> Camera {
    let (width, height) = (usize::from(size.0), usize::from(size.1) * 2);
    let pane = DVec2::new(width as f64, height as f64);
    let extent = Extent { size: bounds.max - bounds.min, tiled };
    let fit = extent.scale_within(pane);
    let scale = query.scale.unwrap_or(match view {
        MapView::AsSeen => (pane.min_element() / 20.0).round().clamp(2.0, MAX_FIT_SCALE),
        // It then shows the part round the player.
        MapView::Room if extent.is_blurred_at(fit) && viewpoint.is_some() => 1.0,
        _ => fit,
    });
    let slack = ((extent.size - pane / scale) / 2.0).max(DVec2::ZERO);
    let centre = query.centre.unwrap_or(match viewpoint {
        Some(viewpoint) if query.follow || view == MapView::AsSeen => viewpoint,
        Some(viewpoint) => bounds.centre() + (viewpoint - bounds.centre()).min(slack).max(-slack),
        None => bounds.centre(),
    });
    Camera { centre, scale, width, height }
}
