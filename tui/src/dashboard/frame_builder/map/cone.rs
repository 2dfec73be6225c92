//! The floor that a sensor or a scanner covers.

use std::f64::consts::PI;

use glam::DVec2;
use ruleyard_runtime::{FieldOfView, Id, Ray, World};

use super::camera::Bounds;
use super::placed_room::PlacedRoom;
use super::raster::Raster;

const MAX_RAYS: f64 = 720.0;

pub fn paint(world: &World, raster: &mut Raster, placed_rooms: &[PlacedRoom], watcher: Id) {
    let Some(field) = world.field_of_view(watcher) else { return };
    // What hears has no cone. Its pane gives the length of each route.
    if field.route {
        return;
    }
    // One that covers its whole room has no shape to show.
    if !field.line_of_sight && (field.range.is_finite() || field.arc < PI) {
        for (patch, placed) in (0..).zip(placed_rooms).filter(|(_, placed)| placed.room == field.room) {
            fill(raster, placed, patch, &field);
        }
    }
    if field.line_of_sight || (field.portals > 0 && !world.portals(field.room).is_empty()) {
        sweep(world, raster, placed_rooms, &field);
    }
}

/// Marks the cone in its own room, whatever is in the way.
fn fill(raster: &mut Raster, placed: &PlacedRoom, patch: u16, field: &FieldOfView) {
    let origin = field.origin.truncate();
    let camera = raster.camera;
    let back = placed.placement.inverse();
    let centre = placed.placement.transform_point2(origin);
    let (columns, lines) = raster.cover(Bounds::around(centre, field.range.min(1e12)));
    let forward = field.forward.truncate();
    let least_cosine = field.arc.cos();
    for (x, y) in lines.flat_map(|y| columns.clone().map(move |x| (x, y))) {
        let way = back.transform_point2(camera.point_of(x, y)) - origin;
        let distance = way.length();
        let pixel = raster.at(x, y);
        let within_arc = field.arc >= PI || way.dot(forward) >= least_cosine * distance;
        pixel.in_cone |= pixel.patch == patch && within_arc && (field.min_range..=field.range).contains(&distance);
    }
}

/// Marks what rays reach, which walls stop and portals carry on.
fn sweep(world: &World, raster: &mut Raster, placed_rooms: &[PlacedRoom], field: &FieldOfView) {
    let range = field.range.min(1e4);
    let facing = field.forward.truncate().to_angle();
    let count = (field.arc * range * raster.camera.scale * 3.0).clamp(2.0, MAX_RAYS) as usize;
    for step in 0..=count {
        let direction = DVec2::from_angle(facing + field.arc * (2.0 * step as f64 / count as f64 - 1.0));
        let mut ray = Ray::new(field.room, field.origin, direction.extend(0.0));
        ray.range = range;
        ray.portals = field.portals;
        for leg in world.legs(&ray).unwrap_or_default().into_iter().filter(|leg| leg.end * range > field.min_range) {
            let blind = (field.min_range - leg.start * range).max(0.0);
            let from = leg.from + (leg.to - leg.from).normalize_or_zero() * blind;
            for (patch, placed) in (0..).zip(placed_rooms).filter(|(_, placed)| placed.room == leg.room) {
                let [from, to] = [from, leg.to].map(|end| placed.placement.transform_point2(end.truncate()));
                raster.ray(from, to, |pixel| pixel.in_cone |= pixel.patch == patch);
            }
        }
    }
}
