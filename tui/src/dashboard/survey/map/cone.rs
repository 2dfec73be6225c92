//! The floor that a sensor or a scanner covers.

use std::f64::consts::PI;

use glam::DVec2;
use ruleyard_runtime::{FieldOfView, Id, Ray, World};

use super::camera::Bounds;
use super::raster::Raster;
use super::sheet::Sheet;

const MOST_RAYS: f64 = 720.0;

pub fn paint(world: &World, raster: &mut Raster, sheets: &[Sheet], watcher: Id) {
    let Some(field) = world.field_of_view(watcher) else { return };
    // One that covers its whole room has no shape to show.
    if !field.line_of_sight && (field.range.is_finite() || field.arc < PI) {
        for (patch, sheet) in (0..).zip(sheets).filter(|(_, sheet)| sheet.room == field.room) {
            fill(raster, sheet, patch, &field);
        }
    }
    if field.line_of_sight || (field.portals > 0 && !world.portals(field.room).is_empty()) {
        sweep(world, raster, sheets, &field);
    }
}

/// Marks the cone in its own room, whatever is in the way.
fn fill(raster: &mut Raster, sheet: &Sheet, patch: u16, field: &FieldOfView) {
    let (origin, camera, back) = (field.origin.truncate(), raster.camera, sheet.placement.inverse());
    let centre = sheet.placement.transform_point2(origin);
    let (columns, lines) = raster.cover(Bounds::around(centre, field.range.min(1e12)));
    let (forward, least_cosine) = (field.forward.truncate(), field.arc.cos());
    for (x, y) in lines.flat_map(|y| columns.clone().map(move |x| (x, y))) {
        let way = back.transform_point2(camera.point_of(x, y)) - origin;
        let (distance, pixel) = (way.length(), raster.at(x, y));
        let within_arc = field.arc >= PI || way.dot(forward) >= least_cosine * distance;
        pixel.in_cone |= pixel.patch == patch && within_arc && (field.min_range..=field.range).contains(&distance);
    }
}

/// Marks what rays reach, which walls stop and portals carry on.
fn sweep(world: &World, raster: &mut Raster, sheets: &[Sheet], field: &FieldOfView) {
    let (range, facing) = (field.range.min(1e4), field.forward.truncate().to_angle());
    let count = (field.arc * range * raster.camera.scale * 3.0).clamp(2.0, MOST_RAYS) as usize;
    for step in 0..=count {
        let direction = DVec2::from_angle(facing + field.arc * (2.0 * step as f64 / count as f64 - 1.0));
        let mut ray = Ray::new(field.room, field.origin, direction.extend(0.0));
        (ray.range, ray.portals) = (range, field.portals);
        for leg in world.legs(&ray).unwrap_or_default().into_iter().filter(|leg| leg.end * range > field.min_range) {
            let blind = (field.min_range - leg.start * range).max(0.0);
            let from = leg.from + (leg.to - leg.from).normalize_or_zero() * blind;
            for (patch, sheet) in (0..).zip(sheets).filter(|(_, sheet)| sheet.room == leg.room) {
                let [from, to] = [from, leg.to].map(|end| sheet.placement.transform_point2(end.truncate()));
                raster.line(from, to, |pixel| pixel.in_cone |= pixel.patch == patch);
            }
        }
    }
}
