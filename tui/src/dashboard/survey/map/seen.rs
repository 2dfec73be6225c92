//! The map as one eye sees it: rays go out all round, through portals, and each room is laid where it seems to be.

use std::f64::consts::TAU;

use glam::{DAffine2, DVec2, DVec3};
use ruleyard_runtime::{Leg, Ray, World};

use super::raster::Raster;
use super::sheet::{MOST_SHEETS, Sheet};
use crate::dashboard::frame::{Ground, Pixel};

const MOST_RAYS: f64 = 1440.0;
const MOST_PORTALS: u32 = 16;

/// One ray: how far it has got at the end of each room, and that room's sheet.
type Sightline = Vec<(f64, u16)>;

/// `sheets` starts with the eye's own room, and gains one for each room seen through a row of portals.
pub fn paint(world: &World, raster: &mut Raster, sheets: &mut Vec<Sheet>, eye: DVec3) {
    let (view, camera, origin) = (raster.bounds(), raster.camera, eye.truncate());
    let range = (view.min - origin).abs().max((view.max - origin).abs()).length() + raster.grain();
    let count = (TAU * range * camera.scale * 1.5).clamp(8.0, MOST_RAYS) as usize;
    let direction = |ray: usize| DVec2::from_angle((ray as f64 + 0.5) / count as f64 * TAU);
    let rays: Vec<Sightline> = (0..count).map(|ray| follow(world, sheets, eye, direction(ray), range)).collect();

    for (index, pixel) in raster.pixels.iter_mut().enumerate() {
        let way = camera.point_of(index % camera.width, index / camera.width) - origin;
        let ray = &rays[((way.to_angle().rem_euclid(TAU) / TAU * count as f64) as usize).min(count - 1)];
        if let Some(&(_, patch)) = ray.iter().find(|(end, _)| way.length() <= *end) {
            *pixel = Pixel { ground: Ground::Floor, patch, in_cone: false };
        }
    }
    for (ray, &(end, patch)) in rays.iter().enumerate().filter_map(|(ray, line)| Some((ray, line.last()?))) {
        let past = |pixels: f64| camera.index_of(origin + direction(ray) * (end + pixels / camera.scale));
        let unseen = |index: &usize| raster.pixels[*index].ground != Ground::Floor;
        if let Some(index) = [0.01, 0.5, 1.0].into_iter().filter_map(past).find(unseen) {
            raster.pixels[index] = Pixel { ground: Ground::Wall, patch, in_cone: false };
        }
    }
    outline(world, raster, sheets);
    for (patch, sheet) in (0..).zip(sheets.iter()) {
        sheet.paint_portals(world, raster, |pixel| pixel.ground != Ground::Void && joins(sheets, patch, pixel.patch));
    }
}

/// Whether a portal of one sheet may show on another's pixel: its own, or the next one out from the eye's room.
fn joins(sheets: &[Sheet], own: u16, other: u16) -> bool {
    own == other || sheets[usize::from(other)].seen_from == Some(own)
}

fn follow(world: &World, sheets: &mut Vec<Sheet>, eye: DVec3, direction: DVec2, range: f64) -> Sightline {
    let mut ray = Ray::new(sheets[0].room, eye, direction.extend(0.0));
    (ray.range, ray.portals) = (range, MOST_PORTALS);
    let mut line = Sightline::new();
    for Leg { room, from, to, start, end, .. } in world.legs(&ray).unwrap_or_default() {
        // A leg with no length on the plan shows nothing.
        let Some(heading) = (to - from).truncate().try_normalize().filter(|_| (end - start) * range > 1e-3) else {
            continue;
        };
        let seems =
            DAffine2::from_angle_translation(heading.angle_to(direction), eye.truncate() + direction * start * range);
        let placement = seems * DAffine2::from_translation(-from.truncate());
        let known = sheets.iter().position(|sheet| sheet.room == room && sheet.placement.abs_diff_eq(placement, 0.01));
        let patch = known.unwrap_or(sheets.len());
        if patch == MOST_SHEETS {
            break;
        }
        if known.is_none() {
            let mut sheet = Sheet::new(world, room, placement);
            sheet.seen_from = line.last().map(|(_, patch)| *patch);
            sheets.push(sheet);
        }
        line.push((end * range, patch as u16));
    }
    line
}

/// Closes the gaps that rays leave in a wall that they only graze.
fn outline(world: &World, raster: &mut Raster, sheets: &[Sheet]) {
    let camera = raster.camera;
    let grounds: Vec<_> = sheets.iter().map(|sheet| sheet.grounds(world)).collect();
    for (x, y) in (0..camera.height).flat_map(|y| (0..camera.width).map(move |x| (x, y))) {
        let Pixel { ground: Ground::Floor, patch, .. } = *raster.at(x, y) else { continue };
        let edge_is_wall = sheets[usize::from(patch)].settings.size.is_some();
        for (x, y) in [(x.wrapping_sub(1), y), (x + 1, y), (x, y.wrapping_sub(1)), (x, y + 1)] {
            if x < camera.width && y < camera.height && raster.at(x, y).ground == Ground::Void {
                let ground = grounds[usize::from(patch)](camera.point_of(x, y));
                if ground == Ground::Wall || (ground == Ground::Void && edge_is_wall) {
                    *raster.at(x, y) = Pixel { ground: Ground::Wall, patch, in_cone: false };
                }
            }
        }
    }
}
