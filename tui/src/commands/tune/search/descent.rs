//! The local search: measuring slopes around a point, and stepping by them.

use std::ops::{Range, RangeInclusive};

use super::Search;
use crate::batch::stats;
use crate::commands::tune::knob::{Point, own_point, turned};
use crate::commands::tune::model::{Model, Step};
use crate::commands::tune::trials::Stop;

/// As a part of each knob's range: how far to either side slopes are first measured.
const FIRST_RADIUS: f64 = 0.25;

impl Search<'_, '_> {
    /// For each knob that has an order, the points at its radius to either side.
    fn stencil(&self, centre: &Point, radii: &[f64]) -> Vec<(usize, [Point; 2])> {
        let ordered = (0..self.knobs.len()).filter(|&k| self.knobs[k].is_ordered && self.knobs[k].last() > 0);
        let sides = |k: usize| {
            let range = self.within(centre, k, radii[k]);
            (k, [*range.start(), *range.end()].map(|index| turned(centre, k, index)))
        };
        ordered.map(sides).collect()
    }

    pub(super) fn within(&self, centre: &Point, k: usize, radius: f64) -> RangeInclusive<usize> {
        let knob = &self.knobs[k];
        let steps = if knob.is_ordered { ((radius * knob.last() as f64).round() as usize).max(1) } else { 0 };
        centre[k].saturating_sub(steps)..=(centre[k] + steps).min(knob.last())
    }

    /// Measures the slopes around `centre`, and narrows the radius of each knob along which a target clearly bends.
    pub(super) fn fit_model(&mut self, centre: &Point, radii: &mut [f64], seeds: &Range<u64>) -> Result<Model, Stop> {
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

    pub(super) fn step(&self, model: &Model, from: &Point, misses: &[f64], radii: &[f64], anchor: &Point) -> Point {
        let bounds = (0..self.knobs.len()).map(|k| self.within(from, k, 2.0 * radii[k])).collect();
        model.solve(&Step { knobs: self.knobs, from, misses, slack: &self.slack, bounds, anchor })
    }

    /// Newton's method within a region that shrinks when a step disappoints.
    pub(super) fn descend(&mut self, mut centre: Point) -> Result<Point, Stop> {
        const MAX_ROUNDS: usize = 30;
        let own = own_point(self.knobs);
        let mut radii = vec![FIRST_RADIUS; self.knobs.len()];
        let mut setbacks = 0;
        self.try_points(std::slice::from_ref(&centre))?;
        for _ in 0..MAX_ROUNDS {
            self.consider(&centre);
            let is_noisy = self.read(&centre, &self.shared).variances.iter().any(|&variance| variance > 1.0);
            let max_setbacks = if is_noisy { 1 } else { 4 };
            if self.misfit(&centre) == 0.0 && (centre == own || setbacks > 0) || setbacks > max_setbacks {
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
    pub(super) fn pull_back(&mut self, mut point: Point) -> Result<Point, Stop> {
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
}
