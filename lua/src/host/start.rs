//! Starting the first agent somewhere other than where it was declared.

use ruleyard_runtime::{DVec3, Id, Kind, Object};

use super::Host;
use crate::diagnostic::{Diagnostic, Fault};
use crate::engine::setup::Setup;
use crate::error::{Error, Result};
use crate::wording;

impl Host {
    pub(super) fn place_first_agent(&self) -> Result<()> {
        let Setup { start_room, start_at, .. } = self.engine.setup();
        if start_room.is_none() && start_at.is_none() {
            return Ok(());
        }
        let wrong_call = |error: Error| Error::from(error.into_diagnostic().fault(Fault::Usage));
        let room = start_room
            .as_ref()
            .map(|name| self.engine.find_or_suggest(Id::WORLD, name, Kind::Room))
            .transpose()
            .map_err(wrong_call)?;
        let mut world = self.engine.world_mut();
        let agent = world.objects().find(|&id| world.get::<Object>(id).is_some_and(|object| object.agent));
        let agent = agent.ok_or_else(|| {
            Diagnostic::usage("there is no agent to place").help("declare an object with `agent = true`")
        })?;
        let room = room.or(world.room_of(agent)).unwrap_or(Id::MAIN);
        let own = world.pos(agent).unwrap_or_default();
        let extent = world.get::<ruleyard_runtime::Room>(room).and_then(|room| room.extent()).unwrap_or_default();
        let cells = (0..extent.y.min(1e3) as u32).flat_map(|y| {
            (0..extent.x.min(1e3) as u32).map(move |x| DVec3::new(f64::from(x) + 0.5, f64::from(y) + 0.5, 0.0))
        });
        let middle = (extent / 2.0).extend(0.0);
        let free = || {
            cells
                .filter(|&pos| !world.solid_at(room, pos))
                .min_by(|a, b| a.distance(middle).total_cmp(&b.distance(middle)))
        };
        let pos = match *start_at {
            Some((x, y, _)) => DVec3::new(x, y, own.z),
            None if world.solid_at(room, own) => free().unwrap_or(middle),
            None => own,
        };
        if world.solid_at(room, pos) {
            let problem = format!("{}, {} is in a wall of {}, or outside it", pos.x, pos.y, world.describe(room));
            return Err(Diagnostic::usage(problem).help(format!("give {} a free place", wording::start_at())).into());
        }
        let yaw = start_at.and_then(|(_, _, yaw)| yaw);
        let placed = world.edit(agent, |object: &mut Object| {
            object.room = Some(room);
            object.pos = pos;
            object.yaw = yaw.unwrap_or(object.yaw);
        });
        placed.map_err(|error| wrong_call(error.into()))
    }
}
