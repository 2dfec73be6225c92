//! The fast paths, held to slow and obvious statements of the rules, in worlds that change at random.

mod areas;
mod bodies;
mod collisions;
mod damage;
mod detections;
mod house;
mod logic;
mod portals;
mod rng;
mod routes;
mod scans;
mod sensors;
mod setters;
mod stats;
mod walls;

use ruleyard_runtime::{Event, World};

/// Runs a tick, which must pass no limit, and gives its events.
fn step(world: &mut World) -> Vec<Event> {
    let mut events = Vec::new();
    world.run_tick(|_, event| events.push(event)).unwrap();
    events
}
