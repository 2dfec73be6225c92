//! The large samples: correcting one point, and confirming it on fresh seeds.

use super::{Search, Winner};
use crate::commands::tune::knob::Point;
use crate::commands::tune::model::Model;
use crate::commands::tune::reading::Reading;
use crate::commands::tune::target::MAX_MISS;
use crate::commands::tune::trials::Stop;

/// As a part of each knob's range: how far to either side slopes are measured.
const REFINING_RADIUS: f64 = 0.1;

impl Search<'_, '_> {
    /// Corrects a point by ever more runs, and confirms it. Says whether it met every target.
    pub(super) fn refine(&mut self, mut point: Point) -> Result<bool, Stop> {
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
            if !belief.may_fit(4.0) {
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
            if reading.worst_miss() <= MAX_MISS {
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
    pub(super) fn confirm(&mut self, point: &Point) -> Result<(Winner, Reading), Stop> {
        if self.trials.left() < self.confirming.max(1) {
            return Err(Stop::Spent);
        }
        let all = self.trials.fresh_seeds(self.confirming);
        let mut seeds = all.start..all.start + self.confirming.min(200);
        loop {
            self.trials.run(std::slice::from_ref(point), &seeds)?;
            let reading = self.read(point, &seeds);
            if seeds == all || !reading.may_fit(5.0) {
                return Ok((Winner { point: point.clone(), seeds }, reading));
            }
            seeds = all.clone();
        }
    }
}
