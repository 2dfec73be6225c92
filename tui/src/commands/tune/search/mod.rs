//! The search for values that meet the targets.
//!
//! It descends from the scenario's own values on a few seeds that all candidates share. If that leads nowhere, it races
//! candidates from the whole grid, and descends from the best. A point that seems to fit is refined on many more seeds,
//! and then confirmed on seeds that had no part in choosing it.

mod descent;
mod race;
mod refine;

use std::ops::Range;

use ruleyard_runtime::Random;

use super::knob::{Knob, Point, distance, own_point, random_point, turned};
use super::model::excess;
use super::reading::Reading;
use super::target::Target;
use super::trials::{Stop, Trials};
use crate::batch::stats;

/// How many standard errors of a confirmed figure fit within its tolerance.
const PRECISION: f64 = 2.5;
/// How many seeds are run at each point of the survey, and the fewest on which candidates are ever compared.
pub(super) const FEW_SEEDS: u64 = 4;
/// Of the failed runs, the share that counts as much as a miss by one tolerance.
const FAILURES_PER_TOLERANCE: f64 = 0.02;

/// The points of the survey, which shows what results there are and gives each knob a chance to matter.
pub(super) fn survey(knobs: &[Knob], budget: u64) -> Vec<Point> {
    let mut random = Random::new(0);
    let per_base = knobs.iter().map(|knob| knob.landmarks().len() as u64).sum::<u64>() * FEW_SEEDS;
    let others = (budget / 20 / per_base.max(1)).min(3);
    let bases = std::iter::once(own_point(knobs)).chain((0..others).map(|_| random_point(knobs, &mut random)));
    let around = |base: Point| {
        let turns =
            knobs.iter().enumerate().flat_map(|(k, knob)| knob.landmarks().into_iter().map(move |index| (k, index)));
        turns.map(|(k, index)| turned(&base, k, index)).chain([base.clone()]).collect::<Vec<_>>()
    };
    bases.flat_map(around).collect()
}

/// A point, and the fresh seeds on which it was confirmed.
#[derive(Clone)]
pub(super) struct Winner {
    pub point: Point,
    pub seeds: Range<u64>,
}

pub(super) struct Search<'a, 'b> {
    knobs: &'a [Knob<'a>],
    targets: &'a [Target],
    trials: &'a mut Trials<'b>,
    /// The seeds on which candidates are compared.
    pub shared: Range<u64>,
    /// How many seeds a confirmation takes.
    confirming: u64,
    /// For each target, the miss that can be allowed and still be confirmed.
    slack: Vec<f64>,
    /// What to confirm if the budget runs out before anything has been.
    favourite: Point,
    /// The least cost that any point has had.
    best_cost: f64,
    winner: Option<Winner>,
}

impl<'a, 'b> Search<'a, 'b> {
    pub fn new(knobs: &'a [Knob<'a>], targets: &'a [Target], trials: &'a mut Trials<'b>) -> Self {
        let slack = vec![0.0; targets.len()];
        Self {
            knobs,
            targets,
            trials,
            shared: 0..FEW_SEEDS,
            confirming: 1,
            slack,
            favourite: own_point(knobs),
            best_cost: f64::INFINITY,
            winner: None,
        }
    }

    /// The best point that was found. Some of the budget is left for measuring each knob's effect.
    pub fn run(&mut self) -> Result<Winner, Stop> {
        match self.search() {
            Ok(()) | Err(Stop::Spent) => {}
            Err(stop) => return Err(stop),
        }
        if let Some(winner) = self.winner.take() {
            return Ok(winner);
        }
        self.trials.reserve = self.runs_for_effects().min((self.trials.budget - self.trials.used) / 2);
        self.confirming = self.confirming.min(self.trials.left());
        self.confirm(&self.favourite.clone()).map(|(winner, _)| winner)
    }

    fn search(&mut self) -> Result<(), Stop> {
        const RESTARTS: usize = 4;
        let own = own_point(self.knobs);
        self.choose_sizes(&own, &(0..(self.trials.budget / 50).clamp(FEW_SEEDS, 16)))?;
        let mut starts = vec![own];
        let mut refined = Vec::new();
        for attempt in 0..=RESTARTS {
            let Some(start) = starts.pop() else { break };
            let point = self.descend(start)?;
            let point = self.pull_back(point)?;
            self.consider(&point);
            if self.read(&point, &self.shared).may_fit(3.0) && !refined.contains(&point) {
                refined.push(point.clone());
                if self.refine(point)? {
                    break;
                }
            }
            if attempt == 0 {
                starts = self.race(RESTARTS)?;
            }
        }
        Ok(())
    }

    /// Sets the numbers of seeds by how much the runs at `point` vary, and by the budget.
    fn choose_sizes(&mut self, point: &Point, seeds: &Range<u64>) -> Result<(), Stop> {
        self.trials.run(std::slice::from_ref(point), seeds)?;
        let variance = |target: &Target| {
            let samples = self.trials.bounded_samples(&target.measure, point, seeds);
            let variance = if target.measure.is_share() {
                (target.value * (1.0 - target.value)).max(target.tolerance.min(0.25))
            } else if samples.is_empty() {
                0.0
            } else {
                stats::moments(&samples).1
            };
            variance / target.scale().powi(2)
        };
        let variances: Vec<_> = self.targets.iter().map(variance).collect();
        let wanted = (variances.iter().copied().fold(0.0, f64::max) * PRECISION * PRECISION).ceil() as u64;
        let budget = self.trials.budget;
        self.confirming = wanted.max(64).min(budget * 3 / 10);
        // The search's own error and the confirmation's add up.
        self.slack = variances
            .iter()
            .map(|variance| (0.9 - PRECISION * (2.0 * variance / self.confirming as f64).sqrt()).max(0.0))
            .collect();
        let affordable = budget / 25 / (2 * self.knobs.len() as u64).max(1);
        self.shared.end = self.shared.end.max((wanted / 16).min(affordable).min(96));
        self.trials.reserve = self.confirming + self.runs_for_effects();
        Ok(())
    }

    fn runs_for_effects(&self) -> u64 {
        self.knobs.iter().map(|knob| knob.landmarks().len() as u64).sum::<u64>() * self.shared.end
    }

    fn read(&self, point: &Point, seeds: &Range<u64>) -> Reading {
        Reading::new(self.trials, self.targets, point, seeds)
    }

    /// 0 for a point that meets every target, as far as these seeds can tell.
    fn misfit_on(&self, point: &Point, seeds: &Range<u64>) -> f64 {
        let reading = self.read(point, seeds);
        let of_target = |target: usize| {
            let slack = self.slack[target] + 0.1 + 0.5 * reading.variances[target].sqrt();
            excess(reading.misses[target], slack).powi(2)
        };
        (0..self.targets.len()).map(of_target).sum::<f64>() + (reading.failed / FAILURES_PER_TOLERANCE).powi(2)
    }

    fn misfit(&self, point: &Point) -> f64 {
        self.misfit_on(point, &self.shared)
    }

    /// Lower is better: the fit, and between equal fits the nearness to the scenario's own values.
    fn cost(&self, point: &Point) -> f64 {
        self.misfit(point) + 1e-3 * distance(self.knobs, point)
    }

    fn consider(&mut self, point: &Point) {
        let cost = self.cost(point);
        if cost < self.best_cost {
            self.best_cost = cost;
            self.favourite.clone_from(point);
        }
    }

    fn try_points(&mut self, points: &[Point]) -> Result<(), Stop> {
        self.trials.run(points, &self.shared)
    }
}
