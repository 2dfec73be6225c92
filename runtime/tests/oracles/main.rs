//! The fast paths, held to slow and obvious statements of the rules, in worlds that change at random.

mod collisions;
mod damage;
mod detections;
mod logic;
mod portals;
mod rng;
mod scans;
mod sensors;
mod setters;
mod walls;
