use std::f64::consts::{FRAC_PI_2, PI};
use std::panic::{self, RefUnwindSafe};

use ruleyard_runtime::{DVec3, Layers, Random};

/// Runs `check` for the first `seeds` seeds; `SEEDS=100` runs a hundred times as many. A failure names its seed.
pub fn for_seeds(seeds: u64, check: impl Fn(&mut Rng) + RefUnwindSafe) {
    let times = std::env::var("SEEDS").map_or(1, |times| times.parse().unwrap());
    for seed in 0..seeds * times {
        let outcome = panic::catch_unwind(|| check(&mut Rng(Random::new(seed))));
        assert!(outcome.is_ok(), "with seed {seed}");
    }
}

/// Half of its numbers are round, since edges and corners are where the faults lie.
pub struct Rng(Random);

impl Rng {
    pub fn below(&mut self, count: usize) -> usize {
        (self.0.fraction() * count as f64) as usize
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.0.fraction()
    }

    /// On the floor, within `reach` of the origin each way.
    pub fn point(&mut self, reach: f64) -> DVec3 {
        let point = DVec3::new(self.between(-reach, reach), self.between(-reach, reach), 0.0);
        if self.one_in(2) { (point * 2.0).round() / 2.0 } else { point }
    }

    pub fn angle(&mut self) -> f64 {
        if self.one_in(2) { self.pick(&[0.0, FRAC_PI_2, PI, -FRAC_PI_2]) } else { self.between(-PI, PI) }
    }

    pub fn layers(&mut self) -> Layers {
        let (back, front) = self.pick(&[(4, 4), (4, 4), (3, 3), (6, 6), (2, 4), (2, 6)]);
        Layers::new(back, front).unwrap()
    }
}

pub fn turned(vector: DVec3, yaw: f64) -> DVec3 {
    DVec3::new(vector.x * yaw.cos() - vector.y * yaw.sin(), vector.x * yaw.sin() + vector.y * yaw.cos(), vector.z)
}

/// Whether `way` is within `arc` of the level direction `yaw`.
pub fn in_arc(way: DVec3, yaw: f64, arc: f64) -> bool {
    let way = turned(way, -yaw);
    way.length() < 1e-9 || way.y.hypot(way.z).atan2(way.x) <= arc + 1e-9
}

pub fn share_a_layer(a: Layers, b: Layers) -> bool {
    (a.span().0..=a.span().1).any(|layer| (b.span().0..=b.span().1).contains(&layer))
}

#[track_caller]
pub fn assert_near(actual: f64, expected: f64) {
    assert!((actual - expected).abs() < 1e-6, "expected {expected}, got {actual}");
}
