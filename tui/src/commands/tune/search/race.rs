//! The global search, for new points to descend from.

use ruleyard_runtime::Random;

use super::Search;
use crate::commands::tune::knob::{Knob, Point, distance, random_point};
use crate::commands::tune::trials::Stop;

impl Search<'_, '_> {
    /// Successive halving: the best few of many points, best last. Those that stay in get twice the seeds.
    pub(super) fn race(&mut self, count: usize) -> Result<Vec<Point>, Stop> {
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
}
