//! A linear model of the targets around one point, and the step that it suggests.

use std::ops::RangeInclusive;

use super::knob::{Knob, Point};

/// Enough for the projections to settle, unless two targets are nearly one.
const SWEEPS: usize = 400;

/// Misses are counted in tolerances, and knobs in steps of their index.
pub(super) struct Model {
    /// For each target, how its miss changes with each knob.
    pub slopes: Vec<Vec<f64>>,
}

/// What a step is to achieve.
pub(super) struct Step<'a> {
    pub knobs: &'a [Knob<'a>],
    pub from: &'a Point,
    /// Of each target, at `from`.
    pub misses: &'a [f64],
    /// The miss of each target that is as good as none.
    pub slack: &'a [f64],
    /// Where each knob may go.
    pub bounds: Vec<RangeInclusive<usize>>,
    /// Of the points that serve, the one nearest to this is wanted.
    pub anchor: &'a Point,
}

/// By how much a miss is more than its slack, with its sign.
pub(super) fn excess(miss: f64, slack: f64) -> f64 {
    miss - miss.clamp(-slack, slack)
}

impl Model {
    /// How the miss of a target changes on the way between two points.
    pub fn change(&self, target: usize, from: &Point, to: &Point) -> f64 {
        let steps = from.iter().zip(to).map(|(&from, &to)| to as f64 - from as f64);
        self.slopes[target].iter().zip(steps).map(|(slope, steps)| slope * steps).sum()
    }

    pub fn is_flat(&self) -> bool {
        self.slopes.iter().flatten().all(|&slope| slope == 0.0)
    }

    /// Broyden's update: the least change to a target's slopes by which a step would have been foreseen.
    pub fn correct(&mut self, knobs: &[Knob], target: usize, (from, to): (&Point, &Point), surprise: f64) {
        let slopes = &mut self.slopes[target];
        let steps = |knob: usize| to[knob] as f64 - from[knob] as f64;
        let weight =
            |knob: usize| if slopes[knob] == 0.0 { 0.0 } else { steps(knob) / (knobs[knob].last() as f64).powi(2) };
        let weights: Vec<_> = (0..knobs.len()).map(weight).collect();
        let total: f64 = weights.iter().enumerate().map(|(knob, weight)| weight * steps(knob)).sum();
        if total > 0.0 {
            slopes.iter_mut().zip(weights).for_each(|(slope, weight)| *slope += surprise * weight / total);
        }
    }

    pub fn solve(&self, step: &Step) -> Point {
        let mut bounds: Vec<_> = step.bounds.iter().map(|range| (*range.start() as f64, *range.end() as f64)).collect();
        // The coarsest knob is rounded first, so that the finer ones can make up for it.
        let coarseness = |knob: usize| self.slopes.iter().map(|slopes| slopes[knob].abs()).sum::<f64>();
        let mut order: Vec<_> = (0..bounds.len()).collect();
        order.sort_by(|&a, &b| coarseness(b).total_cmp(&coarseness(a)));
        for knob in order {
            let index = self.project(step, &bounds)[knob].round();
            // A step by slopes that are all but 0 overflows.
            let index = if index.is_nan() { step.from[knob] as f64 } else { index };
            bounds[knob] = (index, index);
        }
        self.polish(step, bounds.iter().map(|bound| bound.0 as usize).collect())
    }

    /// Dykstra's method: the point nearest to the anchor that is within the bounds and each target's slack.
    fn project(&self, step: &Step, bounds: &[(f64, f64)]) -> Vec<f64> {
        let count = bounds.len();
        // Whole ranges are equally far, however many steps they have.
        let ease: Vec<_> = (0..count)
            .map(|knob| (step.knobs[knob].last() as f64).powi(2) * f64::from(bounds[knob].0 < bounds[knob].1))
            .collect();
        let start = |knob: usize| if ease[knob] == 0.0 { bounds[knob].0 } else { step.anchor[knob] as f64 };
        let mut point: Vec<_> = (0..count).map(start).collect();
        let mut pushes = vec![0.0; self.slopes.len()];
        let mut overhangs = vec![0.0; count];
        for _ in 0..SWEEPS {
            for (target, slopes) in self.slopes.iter().enumerate() {
                let reach: f64 = (0..count).map(|knob| slopes[knob].powi(2) * ease[knob]).sum();
                if reach > 0.0 {
                    let change: f64 =
                        (0..count).map(|knob| slopes[knob] * (point[knob] - step.from[knob] as f64)).sum();
                    let unpushed = step.misses[target] + change + pushes[target] * reach;
                    let push = excess(unpushed, step.slack[target]) / reach;
                    (0..count).for_each(|knob| point[knob] -= (push - pushes[target]) * slopes[knob] * ease[knob]);
                    pushes[target] = push;
                }
            }
            for knob in 0..count {
                let free = point[knob] + overhangs[knob];
                point[knob] = free.clamp(bounds[knob].0, bounds[knob].1);
                overhangs[knob] = free - point[knob];
            }
        }
        point
    }

    /// Turns one knob at a time while that helps. It finds the compromise if the targets cannot all be met.
    fn polish(&self, step: &Step, mut point: Point) -> Point {
        let misfit = |point: &Point| -> f64 {
            let miss = |target| step.misses[target] + self.change(target, step.from, point);
            (0..self.slopes.len()).map(|target| excess(miss(target), step.slack[target]).powi(2)).sum()
        };
        for _ in 0..SWEEPS {
            let before = point.clone();
            for (knob, range) in step.bounds.iter().enumerate() {
                let mut trial = point.clone();
                let mut at = |index| {
                    trial[knob] = index;
                    misfit(&trial)
                };
                // The misfit is convex along a knob. Of equally good values, the nearest is taken.
                let here = point[knob];
                let goes_up = here < *range.end() && at(here + 1) < at(here);
                let index = |steps: usize| if goes_up { here + steps } else { here - steps };
                let mut near = 0;
                let mut far = if goes_up { range.end() - here } else { here - range.start() };
                while near < far {
                    let middle = near.midpoint(far);
                    if at(index(middle + 1)) < at(index(middle)) { near = middle + 1 } else { far = middle }
                }
                point[knob] = index(near);
            }
            if point == before {
                break;
            }
        }
        point
    }
}
