//! The search for values that meet the targets.
//!
//! It descends from the scenario's own values on a few seeds that all candidates share. If that leads nowhere, it races
//! candidates from the whole grid, and descends from the best. A point that seems to fit is refined on many more seeds,
//! and then confirmed on seeds that had no part in choosing it.

use std::ops::Range;

use ruleyard_runtime::Random;

use super::knob::{Knob, Point, distance, own_point, turned};
use super::model::{Model, Step, excess};
use super::reading::Reading;
use super::target::Target;
use super::trials::{Stop, Trials};
use crate::batch::stats;

/// How many standard errors of a confirmed figure fit within its tolerance.
const PRECISION: f64 = 2.5;
/// How many seeds are run at each point of the survey, and the fewest on which candidates are ever compared.
pub(super) const FEW_SEEDS: u64 = 4;
/// As a part of each knob's range: how far to either side slopes are first measured, and then while refining.
const FIRST_RADIUS: f64 = 0.25;
const REFINING_RADIUS: f64 = 0.1;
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

fn random_point(knobs: &[Knob], random: &mut Random) -> Point {
    knobs.iter().map(|knob| random.up_to(knob.last() as u64) as usize).collect()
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
        let mut best = f64::INFINITY;
        let mut starts = vec![own];
        let mut refined = Vec::new();
        for attempt in 0..=RESTARTS {
            let Some(start) = starts.pop() else { break };
            let point = self.descend(start, &mut best)?;
            let point = self.pull_back(point)?;
            self.consider(&point, &mut best);
            if self.may_fit(&point) && !refined.contains(&point) {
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
            let samples = self.trials.samples(&target.measure, point, seeds);
            let variance = match () {
                () if target.measure.is_share() => {
                    (target.value * (1.0 - target.value)).max(target.tolerance.min(0.25))
                }
                () if samples.is_empty() => 0.0,
                () => stats::moments(&samples).1,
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

    fn may_fit(&self, point: &Point) -> bool {
        let reading = self.read(point, &self.shared);
        reading
            .misses
            .iter()
            .zip(&reading.variances)
            .all(|(miss, variance)| miss.abs() <= 1.0 + 1e-9 + 3.0 * variance.sqrt())
    }

    fn consider(&mut self, point: &Point, best: &mut f64) {
        if self.cost(point) < *best {
            *best = self.cost(point);
            self.favourite.clone_from(point);
        }
    }

    fn try_points(&mut self, points: &[Point]) -> Result<(), Stop> {
        self.trials.run(points, &self.shared)
    }

    /// For each knob that has an order, the points at its radius to either side.
    fn stencil(&self, centre: &Point, radii: &[f64]) -> Vec<(usize, [Point; 2])> {
        let ordered = (0..self.knobs.len()).filter(|&k| self.knobs[k].is_ordered && self.knobs[k].last() > 0);
        let sides = |k: usize| {
            let range = self.within(centre, k, radii[k]);
            (k, [*range.start(), *range.end()].map(|index| turned(centre, k, index)))
        };
        ordered.map(sides).collect()
    }

    fn within(&self, centre: &Point, k: usize, radius: f64) -> std::ops::RangeInclusive<usize> {
        let knob = &self.knobs[k];
        let steps = if knob.is_ordered { ((radius * knob.last() as f64).round() as usize).max(1) } else { 0 };
        centre[k].saturating_sub(steps)..=(centre[k] + steps).min(knob.last())
    }

    /// Measures the slopes around `centre`, and narrows the radius of each knob along which a target clearly bends.
    fn fit_model(&mut self, centre: &Point, radii: &mut [f64], seeds: &Range<u64>) -> Result<Model, Stop> {
        let stencil = self.stencil(centre, radii);
        let points: Vec<_> = stencil.iter().flat_map(|(_, sides)| sides.clone()).chain([centre.clone()]).collect();
        self.trials.run(&points, seeds)?;
        let mut slopes = vec![vec![0.0; self.knobs.len()]; self.targets.len()];
        for (k, [low, high]) in &stencil {
            let span = (high[*k] - low[*k]) as f64;
            let along = (centre[*k] - low[*k]) as f64 / span;
            let mut bends = false;
            for (target, slopes) in self.targets.iter().zip(&mut slopes) {
                let contrast = |weighted: &[(&Point, f64)]| {
                    let samples = self.trials.contrasts(&target.measure, weighted, seeds);
                    let (mean, variance) = if samples.is_empty() { return None } else { stats::moments(&samples) };
                    // A difference that may be chance is believed only in part.
                    let belief = (1.0 - variance / samples.len() as f64 / (mean * mean)).max(0.0);
                    Some(mean * belief / target.scale())
                };
                // Where one side gives no result, the other has to do.
                let secants = [(low, high), (centre, high), (low, centre)].into_iter().filter(|(a, b)| a != b);
                let mut secants =
                    secants.filter_map(|(a, b)| Some(contrast(&[(b, 1.0), (a, -1.0)])? / (b[*k] - a[*k]) as f64));
                slopes[*k] = secants.next().unwrap_or(0.0);
                let bend = contrast(&[(low, 1.0 - along), (high, along), (centre, -1.0)]).unwrap_or(0.0).abs();
                let noise = self.read(centre, seeds).variances.iter().copied().fold(0.0, f64::max).sqrt();
                bends |= bend > (0.15 * slopes[*k].abs() * span).max(1.0 + 3.0 * noise);
            }
            if bends {
                radii[*k] /= 2.5;
            }
        }
        Ok(Model { slopes })
    }

    fn step(&self, model: &Model, from: &Point, misses: &[f64], radii: &[f64], anchor: &Point) -> Point {
        let bounds = (0..self.knobs.len()).map(|k| self.within(from, k, 2.0 * radii[k])).collect();
        model.solve(&Step { knobs: self.knobs, from, misses, slack: &self.slack, bounds, anchor })
    }

    /// Newton's method within a region that shrinks when a step disappoints.
    fn descend(&mut self, mut centre: Point, best: &mut f64) -> Result<Point, Stop> {
        const MAX_ROUNDS: usize = 30;
        let own = own_point(self.knobs);
        let mut radii = vec![FIRST_RADIUS; self.knobs.len()];
        let mut setbacks = 0;
        self.try_points(std::slice::from_ref(&centre))?;
        for _ in 0..MAX_ROUNDS {
            self.consider(&centre, best);
            let is_noisy = self.read(&centre, &self.shared).variances.iter().any(|&variance| variance > 1.0);
            if self.misfit(&centre) == 0.0 && (centre == own || setbacks > 0) || setbacks > if is_noisy { 1 } else { 4 }
            {
                break;
            }
            let reach = radii.clone();
            let mut model = self.fit_model(&centre, &mut radii, &self.shared.clone())?;
            let is_flat = model.is_flat();
            let mut candidates = self.follow(&mut model, &centre, &reach)?;
            let improves = |search: &Self, point: &Point| search.cost(point) < 0.9 * search.cost(&centre);
            if !candidates.iter().any(|point| improves(self, point)) && self.misfit(&centre) > 0.0 {
                candidates.extend(self.stencil(&centre, &reach).into_iter().flat_map(|(_, sides)| sides));
                if setbacks > 0 || self.knobs.iter().all(|knob| !knob.is_ordered) {
                    let texts = self.knobs.iter().enumerate().filter(|(_, knob)| !knob.is_ordered);
                    candidates.extend(
                        texts
                            .flat_map(|(k, knob)| knob.landmarks().into_iter().map(move |index| (k, index)))
                            .map(|(k, index)| turned(&centre, k, index)),
                    );
                    self.try_points(&candidates)?;
                }
            }
            let next =
                candidates.into_iter().chain([centre.clone()]).min_by(|a, b| self.cost(a).total_cmp(&self.cost(b)));
            let next = next.unwrap_or_else(|| centre.clone());
            if !improves(self, &next) {
                setbacks += 1;
                let factor = if is_flat && setbacks == 1 { 4.0 } else { 0.4 };
                for radius in &mut radii {
                    *radius *= factor;
                }
            }
            centre = next;
            // More rounds would only follow the chance of these seeds.
            if is_noisy && self.misfit(&centre) == 0.0 {
                break;
            }
        }
        Ok(centre)
    }

    /// A few steps by one model, each from where the last one led.
    fn follow(&mut self, model: &mut Model, centre: &Point, radii: &[f64]) -> Result<Vec<Point>, Stop> {
        const MAX_STEPS: usize = 4;
        let own = own_point(self.knobs);
        let mut path = Vec::new();
        let mut from = centre.clone();
        let mut before = self.read(&from, &self.shared);
        while path.len() < MAX_STEPS && before.is_whole() {
            let to = self.step(model, &from, &before.misses, radii, if path.is_empty() { &own } else { &from });
            if to == from || path.contains(&to) {
                break;
            }
            self.try_points(std::slice::from_ref(&to))?;
            let after = self.read(&to, &self.shared);
            path.push(to.clone());
            if self.misfit(&to) == 0.0 || !after.is_whole() {
                break;
            }
            for target in 0..self.targets.len() {
                let surprise = after.misses[target] - before.misses[target] - model.change(target, &from, &to);
                if surprise.powi(2) > 4.0 * (before.variances[target] + after.variances[target]) {
                    model.correct(self.knobs, target, (&from, &to), surprise);
                }
            }
            from = to;
            before = after;
        }
        Ok(path)
    }

    /// Turns each knob back to the scenario's own value, or towards it, as far as that costs nothing.
    fn pull_back(&mut self, mut point: Point) -> Result<Point, Stop> {
        let is_exact = self.read(&point, &self.shared).variances.iter().all(|&variance| variance < 0.1);
        for (k, knob) in self.knobs.iter().enumerate() {
            let mut too_near = None;
            let mut index = knob.own;
            while index != point[k] && Some(index) != too_near {
                let trial = turned(&point, k, index);
                self.try_points(std::slice::from_ref(&trial))?;
                if self.misfit(&trial) <= self.misfit(&point) {
                    point = trial;
                } else {
                    too_near = Some(index);
                }
                let Some(too_near) = too_near.filter(|_| is_exact && knob.is_ordered) else { break };
                index = point[k].midpoint(too_near);
            }
        }
        Ok(point)
    }

    /// Successive halving: the best few of many points, best last. Those that stay in get twice the seeds.
    fn race(&mut self, count: usize) -> Result<Vec<Point>, Stop> {
        const MAX_ENTRANTS: u64 = 1024;
        let mut seeds = 0..self.shared.end.div_ceil(8);
        let entrants = (self.trials.left() / 10 / seeds.end).clamp(1, MAX_ENTRANTS) as usize;
        let size = self.knobs.iter().try_fold(1_usize, |size, knob| size.checked_mul(knob.values.len()));
        let nth = |mut rest: usize| {
            let digit = |knob: &Knob| {
                let index = rest % knob.values.len();
                rest /= knob.values.len();
                index
            };
            self.knobs.iter().map(digit).collect::<Point>()
        };
        let mut random = Random::new(1);
        let mut points: Vec<Point> = match size.filter(|&size| size <= entrants) {
            Some(size) => (0..size).map(nth).collect(),
            None => (0..entrants).map(|_| random_point(self.knobs, &mut random)).collect(),
        };
        loop {
            self.trials.run(&points, &seeds)?;
            let scored = |point: Point| (self.misfit_on(&point, &seeds), distance(self.knobs, &point), point);
            let mut ranked: Vec<_> = points.into_iter().map(scored).collect();
            ranked.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)).then(a.2.cmp(&b.2)));
            points = ranked.into_iter().map(|(_, _, point)| point).collect();
            points.dedup();
            if seeds == self.shared {
                return Ok(points.into_iter().take(count).rev().collect());
            }
            points.truncate((points.len() / 2).max(count));
            seeds.end = (2 * seeds.end).min(self.shared.end);
        }
    }

    /// Corrects a point by ever more runs, and confirms it. Says whether it met every target.
    fn refine(&mut self, mut point: Point) -> Result<bool, Stop> {
        const MAX_CONFIRMATIONS: usize = 3;
        self.choose_sizes(&point, &self.shared.clone())?;
        let mut fit = None;
        let mut belief = self.read(&point, &self.shared);
        for eighths in [1, 2, 5] {
            let seeds =
                self.trials.fresh_seeds((self.confirming * eighths / 8).min(self.trials.left() * eighths / 6).max(1));
            self.trials.run(std::slice::from_ref(&point), &seeds)?;
            belief.merge(&self.read(&point, &seeds));
            self.correct(&mut fit, &mut point, &mut belief)?;
            self.favourite.clone_from(&point);
            if belief
                .misses
                .iter()
                .zip(&belief.variances)
                .any(|(miss, variance)| miss.abs() > 1.0 + 1e-9 + 4.0 * variance.sqrt())
            {
                return Ok(false);
            }
        }
        for attempt in 0..MAX_CONFIRMATIONS {
            self.trials.reserve = self.runs_for_effects();
            let (winner, reading) = self.confirm(&point)?;
            if self.winner.as_ref().is_none_or(|best| {
                attempt > 0 || reading.worst_miss() < self.read(&best.point, &best.seeds).worst_miss()
            }) {
                self.winner = Some(winner);
            }
            if reading.worst_miss() <= 1.0 + 1e-9 {
                return Ok(true);
            }
            self.trials.reserve += self.confirming;
            belief.merge(&reading);
            self.correct(&mut fit, &mut point, &mut belief)?;
            // Asking again until chance says yes would confirm anything.
            let is_in_doubt = |(miss, variance): (&f64, &f64)| miss.abs() > 1.0 - 0.75 * variance.sqrt();
            if belief.misses.iter().zip(&reading.variances).any(is_in_doubt) {
                break;
            }
        }
        Ok(false)
    }

    /// Moves `point` to where the targets should be met, and `belief` with it. `fit` is the last model, and the point
    /// around which it holds.
    fn correct(
        &mut self,
        fit: &mut Option<(Point, Model)>,
        point: &mut Point,
        belief: &mut Reading,
    ) -> Result<(), Stop> {
        if !belief.is_whole() || belief.misses.iter().zip(&self.slack).all(|(miss, slack)| miss.abs() <= slack + 0.1) {
            return Ok(());
        }
        let mut radii = vec![REFINING_RADIUS; self.knobs.len()];
        let is_near = |centre: &Point| {
            (0..point.len()).all(|k| self.within(centre, k, 0.6 * REFINING_RADIUS).contains(&point[k]))
        };
        let can_refit = self.trials.left() >= self.confirming + self.runs_for_effects();
        let (centre, model) = match fit.take() {
            Some(fit) if is_near(&fit.0) || !can_refit => fit,
            earlier => {
                let seeds = 0..self.shared.end * if earlier.is_some() { 1 } else { 2 };
                (point.clone(), self.fit_model(point, &mut radii, &seeds)?)
            }
        };
        let next = self.step(&model, point, &belief.misses, &radii, point);
        for target in 0..belief.misses.len() {
            // The model may be a third out.
            let change = model.change(target, point, &next);
            belief.misses[target] += change;
            belief.variances[target] += (change / 3.0).powi(2);
        }
        *point = next;
        *fit = Some((centre, model));
        Ok(())
    }

    /// Runs a point on fresh seeds. A miss that is plain from the first of them needs no more.
    fn confirm(&mut self, point: &Point) -> Result<(Winner, Reading), Stop> {
        if self.trials.left() < self.confirming.max(1) {
            return Err(Stop::Spent);
        }
        let all = self.trials.fresh_seeds(self.confirming);
        let mut seeds = all.start..all.start + self.confirming.min(200);
        loop {
            self.trials.run(std::slice::from_ref(point), &seeds)?;
            let reading = self.read(point, &seeds);
            let is_plain = reading
                .misses
                .iter()
                .zip(&reading.variances)
                .any(|(miss, variance)| miss.abs() > 1.0 + 5.0 * variance.sqrt());
            if seeds == all || is_plain {
                return Ok((Winner { point: point.clone(), seeds }, reading));
            }
            seeds = all.clone();
        }
    }
}
