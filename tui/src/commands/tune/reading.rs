//! How far a point misses each target, and how sure that is.

use std::ops::Range;

use super::knob::Point;
use super::target::{MAX_MISS, Target};
use super::trials::Trials;
use crate::batch::row::Status;
use crate::batch::stats;

/// What some runs say of a point, in tolerances.
#[derive(Clone, Debug)]
pub(super) struct Reading {
    /// Of each target. It is infinite if no run gave that result.
    pub misses: Vec<f64>,
    /// Of each of those.
    pub variances: Vec<f64>,
    pub failed: f64,
}

impl Reading {
    pub fn new(trials: &Trials, targets: &[Target], point: &Point, seeds: &Range<u64>) -> Self {
        let of_target = |target: &Target| {
            let samples = trials.bounded_samples(&target.measure, point, seeds);
            if samples.is_empty() {
                return (f64::INFINITY, 0.0);
            }
            let count = samples.len() as f64;
            let (mean, variance) = stats::moments(&samples);
            // A few runs that agree do not show that all would.
            let variance = if target.measure.is_share() { variance.max(1.0 / (count + 4.0)) } else { variance };
            ((mean - target.value) / target.scale(), variance / count / target.scale().powi(2))
        };
        let (misses, variances) = targets.iter().map(of_target).unzip();
        let failed = trials.rows(point, seeds).filter(|(_, row)| row.status == Status::Error).count();
        Self { misses, variances, failed: failed as f64 / (seeds.end - seeds.start) as f64 }
    }

    /// Weighs in another reading of the same point.
    pub fn merge(&mut self, other: &Self) {
        for target in 0..self.misses.len() {
            let total = self.variances[target] + other.variances[target];
            let gain =
                if total > 0.0 && self.misses[target].is_finite() { self.variances[target] / total } else { 1.0 };
            let miss = other.misses[target];
            self.misses[target] =
                if gain == 1.0 { miss } else { self.misses[target] + gain * (miss - self.misses[target]) };
            self.variances[target] = other.variances[target] * gain;
        }
    }

    pub fn is_whole(&self) -> bool {
        self.misses.iter().all(|miss| miss.is_finite())
    }

    /// Whether every target is met, or missed by no more than so many standard errors.
    pub fn may_fit(&self, errors: f64) -> bool {
        let mut targets = self.misses.iter().zip(&self.variances);
        targets.all(|(miss, variance)| miss.abs() <= MAX_MISS + errors * variance.sqrt())
    }

    pub fn worst_miss(&self) -> f64 {
        self.misses.iter().fold(0.0, |worst, miss| miss.abs().max(worst))
    }
}
