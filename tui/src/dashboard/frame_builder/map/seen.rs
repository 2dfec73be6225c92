//! The map as one eye sees it: rays go out all round, through portals, and each room is laid where it seems to be.

use std::f64::consts::TAU;

use glam::{DAffine2, DVec2, DVec3};
use ruleyard_runtime::{Leg, Ray, World};

use super::placed_room::{MAX_PLACED_ROOMS, PlacedRoom};
use super::raster::Raster;
use crate::dashboard::frame::{Ground, Pixel};

const MAX_RAYS: f64 = 1440.0;
const MAX_PORTALS: u32 = 16;

/// One ray: how far it has got at the end of each room, and that room's index in `placed_rooms`.
type Sightline = Vec<(f64, u16)>;

/// `placed_rooms` starts with the eye's own room, and gains one for each room seen through a row of portals.
pub fn paint(world: &World, raster: &mut Raster, placed_rooms: &mut Vec<PlacedRoom>, viewpoint: DVec3) {
    let view = raster.bounds();
    let camera = raster.camera;
    let origin = viewpoint.truncate();
    let range = (view.min - origin).abs().max((view.max - origin).abs()).length() + raster.pixel_size();
    let count = (TAU * range * camera.scale * 1.5).clamp(8.0, MAX_RAYS) as usize;
    let direction = |ray: usize| DVec2::from_angle((ray as f64 + 0.5) / count as f64 * TAU);
    let rays: Vec<Sightline> =
        (0..count).map(|ray| follow(world, placed_rooms, viewpoint, direction(ray), range)).collect();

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
    outline(world, raster, placed_rooms);
    for (patch, placed) in (0..).zip(placed_rooms.iter()) {
        placed.paint_portals(world, raster, |pixel| {
            pixel.ground != Ground::Void && joins(placed_rooms, patch, pixel.patch)
        });
    }
}

/// Whether a portal of one placed room may show on another's pixel: its own, or the next one out from the eye's room.
fn joins(placed_rooms: &[PlacedRoom], own: u16, other: u16) -> bool {
    own == other || placed_rooms[usize::from(other)].seen_from == Some(own)
}

fn follow(
    world: &World,
    placed_rooms: &mut Vec<PlacedRoom>,
    viewpoint: DVec3,
    direction: DVec2,
    range: f64,
) -> Sightline {
    let mut ray = Ray::new(placed_rooms[0].room, viewpoint, direction.extend(0.0));
    ray.range = range;
    ray.portals = MAX_PORTALS;
    let mut line = Sightline::new();
    for Leg { room, from, to, start, end, .. } in world.legs(&ray).unwrap_or_default() {
        // A leg with no length on the plan shows nothing.
        let Some(heading) = (to - from).truncate().try_normalize().filter(|_| (end - start) * range > 1e-3) else {
            continue;
        };
        let seems = DAffine2::from_angle_translation(
            heading.angle_to(direction),
            viewpoint.truncate() + direction * start * range,
        );
        let placement = seems * DAffine2::from_translation(-from.truncate());
        let known =
            placed_rooms.iter().position(|placed| placed.room == room && placed.placement.abs_diff_eq(placement, 0.01));
        let patch = known.unwrap_or(placed_rooms.len());
        if patch == MAX_PLACED_ROOMS {
            break;
        }
        if known.is_none() {
            let mut placed = PlacedRoom::new(world, room, placement);
            placed.seen_from = line.last().map(|(_, patch)| *patch);
            placed_rooms.push(placed);
        }
        line.push((end * range, patch as u16));
    }
    line
}

/// Closes the gaps that rays leave in a wall that they only graze.
fn outline(world: &World, raster: &mut Raster, placed_rooms: &[PlacedRoom]) {
    let camera = raster.camera;
    let grounds: Vec<_> = placed_rooms.iter().map(|placed| placed.grounds(world)).collect();
    for (x, y) in (0..camera.height).flat_map(|y| (0..camera.width).map(move |x| (x, y))) {
        let Pixel { ground: Ground::Floor, patch, .. } = *raster.at(x, y) else { continue };
        let edge_is_wall = placed_rooms[usize::from(patch)].settings.size.is_some();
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
