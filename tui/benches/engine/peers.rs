//! The even swarm without Ruleyard: under `LuaJIT`, on a k-d tree, and on a bare grid, which is the limit for one
//! thread.

use std::process::Command;
use std::time::Instant;

use kiddo::{ImmutableKdTree, SquaredEuclidean};

use crate::swarm::Outcome;

const RANGE: f64 = 10.0;
const COLORS: usize = 8;

/// `None` if `luajit` is not installed.
pub fn luajit(tags: usize, ticks: u32) -> Option<Outcome> {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/engine/by_hand.lua");
    let output = Command::new("luajit").args([script, &tags.to_string(), &ticks.to_string()]).output().ok()?;
    let numbers: Vec<f64> =
        String::from_utf8_lossy(&output.stdout).split_whitespace().map(|word| word.parse().unwrap()).collect();
    Some(Outcome { rises: numbers[0] as u64, detections: numbers[1] as u64, tick: numbers[2] })
}

#[derive(Default)]
struct Flock {
    pos: Vec<[f64; 2]>,
    vel: Vec<[f64; 2]>,
}

/// Gives the count and the greatest squared distance of the tags in range of each sensor.
type Search<'a> = dyn FnMut(&[[f64; 2]], &[[f64; 2]], f64, &mut dyn FnMut(u64, f64)) + 'a;

fn run(tags: usize, ticks: u32, search: &mut Search) -> Outcome {
    let side = (tags as f64 * std::f64::consts::PI * 100.0 / 8.0 / 8.0).sqrt();
    let mut seed = 12345_u64;
    let mut random = || {
        seed = seed * 16807 % 2_147_483_647;
        seed as f64 / 2_147_483_647.0
    };
    let mut flocks: [[Flock; 2]; COLORS] = Default::default();
    for body in 0..tags + tags / 10 {
        let pos = [random() * side, random() * side];
        let vel = [random() * 6.0 - 3.0, random() * 6.0 - 3.0];
        let flock = &mut flocks[(random() * COLORS as f64) as usize][usize::from(body >= tags)];
        flock.pos.push(pos);
        flock.vel.push(vel);
    }
    let mut values = vec![0.0; tags / 10];
    let mut outcome = Outcome::default();
    let began = Instant::now();
    for _ in 0..ticks {
        outcome.detections = 0;
        let mut values = values.iter_mut();
        for flocks in &mut flocks {
            for (pos, vel) in flocks.iter_mut().flat_map(|flock| flock.pos.iter_mut().zip(&flock.vel)) {
                *pos = [pos[0] + vel[0] * (1.0 / 30.0), pos[1] + vel[1] * (1.0 / 30.0)];
            }
            search(&flocks[0].pos, &flocks[1].pos, side, &mut |count, farthest| {
                let old = std::mem::replace(values.next().unwrap(), if count >= 8 { farthest.sqrt() } else { 0.0 });
                outcome.rises += u64::from(count >= 8 && old == 0.0);
                outcome.detections += count;
            });
        }
    }
    Outcome { tick: began.elapsed().as_secs_f64() / f64::from(ticks), ..outcome }
}

pub fn kiddo(tags: usize, ticks: u32) -> Outcome {
    run(tags, ticks, &mut |tags, sensors, _, report| {
        let tree = ImmutableKdTree::<f64, 2>::new_from_slice(tags);
        for sensor in sensors {
            let found = tree.within_unsorted::<SquaredEuclidean>(sensor, RANGE * RANGE);
            report(found.len() as u64, found.iter().fold(0.0, |farthest, found| found.distance.max(farthest)));
        }
    })
}

/// It knows the world's size and the one range, has two dimensions, and keeps nothing from tick to tick.
pub fn bare_grid(tags: usize, ticks: u32) -> Outcome {
    let mut starts = Vec::<u32>::new();
    let mut sorted = Vec::new();
    run(tags, ticks, &mut |tags, sensors, side, report| {
        let across = (side / RANGE) as usize + 11;
        let cell = |pos: &[f64; 2]| (pos[1] / RANGE + 5.0) as usize * across + (pos[0] / RANGE + 5.0) as usize;
        starts.clear();
        starts.resize(across * across + 1, 0);
        for tag in tags {
            starts[cell(tag)] += 1;
        }
        for cell in 1..starts.len() {
            starts[cell] += starts[cell - 1];
        }
        sorted.resize(tags.len(), [0.0; 2]);
        for tag in tags {
            starts[cell(tag)] -= 1;
            sorted[starts[cell(tag)] as usize] = *tag;
        }
        for sensor in sensors {
            let mut count = 0;
            let mut farthest = 0.0_f64;
            for middle in [cell(sensor) - across, cell(sensor), cell(sensor) + across] {
                for tag in &sorted[starts[middle - 1] as usize..starts[middle + 2] as usize] {
                    let square = (tag[0] - sensor[0]).powi(2) + (tag[1] - sensor[1]).powi(2);
                    count += u64::from(square <= RANGE * RANGE);
                    farthest = farthest.max(if square <= RANGE * RANGE { square } else { 0.0 });
                }
            }
            report(count, farthest);
        }
    })
}
