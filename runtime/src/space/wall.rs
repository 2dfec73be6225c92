//! Walls and doors.

use glam::DVec2;
use smallvec::smallvec;

use super::pieces::{Footprint, Piece};
use crate::digest::digest;
use crate::error::{invalid, vector};
use crate::thing::kind::{Behaviour, Holders, Wires};
use crate::{Id, Kind, Result, Room, Wire, World};

/// A straight wall of any height, which blocks from both sides.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Wall {
    /// One end.
    pub from: DVec2,
    /// The other.
    pub to: DVec2,
    /// While this is on, it is an open door.
    pub open: Wire,
    /// Whether it is a door even while `open` is fixed off, so that [`NoWay`](crate::NoWay) can name it.
    pub door: bool,
}

impl Wall {
    pub(super) fn is_door(&self) -> bool {
        self.door || self.open != Wire::OFF
    }

    /// Puts it in its room's index, or takes it out.
    fn stand(world: &mut World, id: Id, standing: bool) {
        let room = world.things[id].holder;
        let node = world.node_mut::<Self>(id);
        let new = standing.then_some((node.settings.from, node.settings.to));
        let old = std::mem::replace(&mut node.state, new);
        if old == new {
            return;
        }
        let pieces = &mut world.node_mut::<Room>(room).state.pieces;
        if let Some((a, b)) = old {
            pieces.remove(Piece::Edge(a, b, Some(id)), Footprint(a, b, 0.0));
        }
        if let Some((a, b)) = new {
            pieces.insert(Piece::Edge(a, b, Some(id)), Footprint(a, b, 0.0));
        }
        world.layout_changed(room);
    }
}

impl Behaviour for Wall {
    /// Where it stands, unless it is open.
    type State = Option<(DVec2, DVec2)>;

    const HOLDERS: Holders = Holders::Only(&[Kind::Room]);

    fn check(&self, _: &World, _: Id, _: Option<(Id, &Self)>) -> Result<()> {
        vector("from", self.from.extend(0.0)).and(vector("to", self.to.extend(0.0)))?;
        if self.from.distance(self.to) <= crate::EPSILON {
            return invalid(
                format!("the wall has `from` and `to` both at {}", self.from),
                "give it two different ends",
            );
        }
        Ok(())
    }

    fn wires(&self) -> Wires {
        smallvec![self.open]
    }

    fn on_create(world: &mut World, id: Id) {
        let room = world.things[id].holder;
        world.node_mut::<Room>(room).state.walls.push(id);
        Self::on_change(world, id, &Self::default());
    }

    fn on_change(world: &mut World, id: Id, old: &Self) {
        if world.alive(id) {
            Self::stand(world, id, !world.last_carried(world.node::<Self>(id).settings.open).active);
            world.motion.routes.changes += u64::from(old.is_door() != world.node::<Self>(id).settings.is_door());
        }
    }

    fn on_destroy(world: &mut World, id: Id) {
        let room = world.things[id].holder;
        if let Ok(index) = world.walls(room).binary_search_by_key(&world.age(id), |&other| world.age(other)) {
            world.node_mut::<Room>(room).state.walls.remove(index);
        }
        Self::stand(world, id, false);
    }

    fn evaluate(world: &mut World, id: Id) {
        Self::stand(world, id, !world.carried(world.node::<Self>(id).settings.open).active);
    }

    fn digest(world: &World, id: Id, hash: u64) -> u64 {
        let node = world.node::<Self>(id);
        digest!(hash, node.settings.from, node.settings.to, node.state.is_some())
    }
}
