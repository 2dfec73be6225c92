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
