//! The runs made so far, within the budget. None is made twice.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use ruleyard_lua::Diagnostic;

use super::knob::Point;
use super::target::MAX_MAGNITUDE;
use crate::batch::measure::Measure;
use crate::batch::row::Row;

/// Why no more runs are made.
#[derive(Debug)]
pub(super) enum Stop {
    Spent,
    Interrupted,
    Failed(Diagnostic),
}

/// Gives the row of each point and seed.
pub(super) type Play<'a> = &'a dyn Fn(&[(&Point, u64)]) -> Result<Vec<Row>, Stop>;

pub(super) struct Trials<'a> {
    play: Play<'a>,
    rows: BTreeMap<Point, BTreeMap<u64, Row>>,
    pub used: u64,
    pub budget: u64,
    /// How much of the budget is kept back for later.
    pub reserve: u64,
    next_seed: u64,
}

impl<'a> Trials<'a> {
    pub fn new(play: Play<'a>, budget: u64) -> Self {
        Self { play, rows: BTreeMap::new(), used: 0, budget, reserve: 0, next_seed: 0 }
    }

    pub fn left(&self) -> u64 {
        self.budget.saturating_sub(self.used + self.reserve)
    }

    /// Seeds that no run has had.
    pub fn fresh_seeds(&self, count: u64) -> Range<u64> {
        self.next_seed..self.next_seed + count
    }

    /// Runs each point with each seed: all, or none if that would pass the budget.
    pub fn run(&mut self, points: &[Point], seeds: &Range<u64>) -> Result<(), Stop> {
        let points: BTreeSet<_> = points.iter().collect();
        let all = points.into_iter().flat_map(|point| seeds.clone().map(move |seed| (point, seed)));
        let missing: Vec<_> = all.filter(|(point, seed)| self.row(point, *seed).is_none()).collect();
        if missing.len() as u64 > self.left() {
            return Err(Stop::Spent);
        }
        for (&(point, seed), row) in missing.iter().zip((self.play)(&missing)?) {
            self.rows.entry(point.clone()).or_default().insert(seed, row);
        }
        self.used += missing.len() as u64;
        self.next_seed = self.next_seed.max(seeds.end);
        Ok(())
    }

    fn row(&self, point: &Point, seed: u64) -> Option<&Row> {
        self.rows.get(point)?.get(&seed)
    }

    pub fn rows(&self, point: &Point, seeds: &Range<u64>) -> impl Iterator<Item = (u64, &Row)> {
        self.rows.get(point).map(|rows| rows.range(seeds.clone())).into_iter().flatten().map(|(&seed, row)| (seed, row))
    }

    pub fn all_rows(&self) -> Vec<&Row> {
        self.rows.values().flat_map(BTreeMap::values).collect()
    }

    pub fn samples(&self, measure: &Measure, point: &Point, seeds: &Range<u64>) -> Vec<f64> {
        self.rows(point, seeds).filter_map(|(_, row)| measure.sample(row)).collect()
    }

    /// The [`samples`](Self::samples), for the search to work with.
    pub fn bounded_samples(&self, measure: &Measure, point: &Point, seeds: &Range<u64>) -> Vec<f64> {
        self.samples(measure, point, seeds).into_iter().map(bounded).collect()
    }

    /// For each seed, the sum of a measure at some points, each times its weight. Taking the difference seed by seed
    /// removes the chance that the runs share.
    pub fn contrasts(&self, measure: &Measure, weighted: &[(&Point, f64)], seeds: &Range<u64>) -> Vec<f64> {
        let term = |point, weight: f64, seed| Some(weight * bounded(measure.sample(self.row(point, seed)?)?));
        seeds
            .clone()
            .filter_map(|seed| weighted.iter().map(|&(point, weight)| term(point, weight, seed)).sum::<Option<f64>>())
            .collect()
    }

    /// Whether there are runs that differ only in this knob, and all such agree in every one of `measures`.
    pub fn is_inert(&self, knob: usize, measures: &[&Measure]) -> bool {
        let mut first_rows = BTreeMap::new();
        let mut compared = false;
        for (point, rows) in &self.rows {
            for (seed, row) in rows {
                let Some(other) = first_rows.insert((&point[..knob], &point[knob + 1..], seed), row) else { continue };
                if measures.iter().any(|measure| measure.sample(row) != measure.sample(other)) {
                    return false;
                }
                compared = true;
            }
        }
        compared
    }
}

/// A result that is cut down still lies well beyond any target.
fn bounded(sample: f64) -> f64 {
    sample.clamp(-1e10 * MAX_MAGNITUDE, 1e10 * MAX_MAGNITUDE)
}
