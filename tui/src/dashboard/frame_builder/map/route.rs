//! What is left of the route that an object is following.

use ruleyard_runtime::{Id, World};

use super::placed_room::PlacedRoom;
use super::raster::Raster;
use crate::dashboard::frame::Mark;

pub fn paint(world: &World, raster: &mut Raster, placed_rooms: &[PlacedRoom], object: Id) {
    let Some((route, mut from)) = world.route_ahead(object).zip(world.pos(object)) else { return };
    for (index, step) in route.steps.iter().enumerate() {
        for (patch, placed) in (0..).zip(placed_rooms).filter(|(_, placed)| placed.room == step.room) {
            let [from, to] = [from, step.pos].map(|end| placed.placement.transform_point2(end.truncate()));
            raster.along(from, to, |raster, pixel| raster.mark(pixel, patch, Mark::Route));
            if let Some(pixel) = raster.camera.index_of(to).filter(|_| index + 1 == route.steps.len()) {
                raster.mark(pixel, patch, Mark::EndOfRoute);
            }
        }
        from = step.onward;
    }
}
