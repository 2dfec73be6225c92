//! How a play goes about it: its length, its pace, and how much it holds.
//!
//! A puzzle wants quick taps, and a ship wants long burns. So each play draws a manner, and the choices that have
//! lately found the most are drawn more often.

use ruleyard_runtime::Random;

use super::policy::weighted;

pub(super) const CHOICES: usize = 5;
const TRAITS: usize = 5;
/// The values that each trait can take, in the order of [`Manner`]'s methods.
const VALUES: [[f64; CHOICES]; TRAITS] = [
    [1.0, 2.0, 4.0, 8.0, 16.0],
    [0.04, 0.15, 0.5, 1.5, 10.0],
    [0.0, 0.0, 0.2, 1.0, 1.0],
    [0.25, 0.4, 0.6, 1.0, 1.6],
    [0.0, 0.0, 0.0, 0.2, 0.8],
];
/// The chance of a choice is at least this part of an even one, since what has found nothing yet may be needed later.
const FLOOR: f64 = 0.3;
/// Going back to a checkpoint takes about as long as this many ticks.
const RETURN_TICKS: u64 = 40;
/// What one use leaves of the weight of those before it.
const DECAY: f64 = 0.999;

/// For each trait, the index of its value.
#[derive(Clone, Copy, Default)]
pub(super) struct Manner([usize; TRAITS]);

impl Manner {
    fn value(self, index: usize) -> f64 {
        VALUES[index][self.0[index]]
    }

    pub fn seconds(self) -> f64 {
        self.value(0)
    }

    /// About how many seconds pass between two buttons.
    pub fn pace(self) -> f64 {
        self.value(1)
    }

    /// The share of buttons that are held, and not tapped.
    pub fn holds(self) -> f64 {
        self.value(2)
    }

    /// About how many seconds a player keeps to one way.
    pub fn stride(self) -> f64 {
        self.value(3)
    }

    /// The share of a player's steps that are single taps.
    pub fn taps(self) -> f64 {
        self.value(4)
    }
}

/// For each of some choices, the cells that it has lately found and what those cost, in ticks.
#[derive(Clone, Default)]
pub(super) struct Yields([(f64, f64); CHOICES]);

impl Yields {
    pub fn draw(&self, random: &mut Random) -> usize {
        /// Each choice starts as if it had had so many ticks at the common rate.
        const PRIOR: f64 = 2000.0;
        let (all_found, all_cost) = self.0.iter().fold((1.0, 1.0), |sum, it| (sum.0 + it.0, sum.1 + it.1));
        let rates = self.0.map(|(found, cost)| (found * all_cost / all_found + PRIOR) / (cost + PRIOR));
        let weights = rates.map(|rate| rate * rate);
        let mean = weights.iter().sum::<f64>() / CHOICES as f64;
        weighted(random, &weights.map(|weight| FLOOR * mean + (1.0 - FLOOR) * weight))
    }

    pub fn learn(&mut self, choice: usize, found: u64, cost: u64) {
        self.0 = self.0.map(|(found, cost)| (found * DECAY, cost * DECAY));
        self.0[choice].0 += found as f64;
        self.0[choice].1 += cost as f64;
    }
}

#[derive(Clone, Default)]
pub(super) struct Manners([Yields; TRAITS]);

impl Manners {
    pub fn draw(&self, random: &mut Random) -> Manner {
        Manner(self.0.each_ref().map(|yields| yields.draw(random)))
    }

    pub fn learn(&mut self, manner: Manner, found: u64, ticks: u64) {
        for (yields, choice) in self.0.iter_mut().zip(manner.0) {
            yields.learn(choice, found, ticks + RETURN_TICKS);
        }
    }
}
