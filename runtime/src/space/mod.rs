//! The Move phase: objects, the rooms that they are in, and the one routine that traces a way through both.

mod bodies;
mod collide;
mod frame;
mod grid;
mod map;
mod motion;
mod object;
mod object_index;
mod order;
mod part;
mod pieces;
mod portal;
mod ray;
mod room;
mod setters;
mod sight;
mod snap;
mod trace;
mod traits;
mod wall;

pub(crate) use bodies::Bodies;
pub use frame::Frame;
pub(crate) use grid::{Grid, Run};
pub use map::Map;
pub use motion::Bump;
pub(crate) use motion::Motion;
pub use object::Object;
pub use order::{Facing, Order, Steering, Target};
pub use portal::{Crossing, Portal, Side};
pub use ray::{Ray, RayHit};
pub use room::{Outline, Room};
pub(crate) use sight::{Blockers, MAX_PORTALS_SEEN};
pub use trace::Leg;
pub(crate) use traits::parse_uuid;
pub use traits::{Layers, Script};
pub use wall::Wall;
