//! The areas of the rooms on the map.

use glam::DVec2;
use ruleyard_runtime::{Area, Id, Kind, World};

use super::camera::Bounds;
use super::placed_room::PlacedRoom;
use super::raster::Raster;
use crate::dashboard::frame::{AreaStyle, Label, Mark};

/// Of the world's areas, how many are looked at and how many drawn.
const MAX_SEARCHED: usize = 5000;
const MAX_DRAWN: usize = 500;
/// Filling costs a pixel's work for each corner. Past this much in a frame, an area shows only its edge.
const MAX_WORK: usize = 1_000_000;

/// Paints them, and gives their styles and their names.
pub fn paint(world: &World, raster: &mut Raster, placed_rooms: &[PlacedRoom]) -> (Vec<AreaStyle>, Vec<Label>) {
    let mut styles = Vec::new();
    let mut labels = Vec::new();
    let mut work = 0;
    let living = world.list(Kind::Area).iter().copied().take(MAX_SEARCHED).filter(|&id| world.alive(id));
    for (id, area) in living.filter_map(|id: Id| Some((id, world.get::<Area>(id)?))) {
        let (Some(shape), room) = (area.shape(), world.holder(id)) else { continue };
        let (min, max) = shape.bounds();
        let corners = area.polygon.as_deref().unwrap_or_default();
        for (patch, placed) in (0..).zip(placed_rooms).filter(|(_, placed)| Some(placed.room) == room) {
            let bounds = Bounds { min, max }.placed(placed.placement);
            let (columns, lines) = raster.cover(bounds);
            if columns.is_empty() || lines.is_empty() || styles.len() == MAX_DRAWN {
                continue;
            }
            let mark = Mark::Area(styles.len() as u16);
            styles.push(AreaStyle {
                color: area.color.map(|color| color.name().to_owned()),
                active: world.signal(id).active,
            });
            work += columns.len() * lines.len() * corners.len().max(1);
            let back = placed.placement.inverse();
            // One that is thinner than a pixel must still show.
            let margin = if (max - min).min_element() < raster.pixel_size() { raster.pixel_size() * 0.71 } else { 0.0 };
            for (x, y) in lines.flat_map(|y| columns.clone().map(move |x| (x, y))).take_while(|_| work <= MAX_WORK) {
                if shape.distance(back.transform_point2(raster.camera.point_of(x, y))) <= margin {
                    raster.mark(y * raster.camera.width + x, patch, mark);
                }
            }
            for (a, b) in corners.iter().zip(corners.iter().cycle().skip(1)) {
                let [a, b] = [a, b].map(|&end| placed.placement.transform_point2(end));
                raster.along(a, b, |raster, pixel| raster.mark(pixel, patch, mark));
            }
            let below = DVec2::new(bounds.centre().x, bounds.min.y);
            labels.push(Label { text: world.name(id).to_owned(), at: below, side: DVec2::NEG_Y });
        }
    }
    (styles, labels)
}
