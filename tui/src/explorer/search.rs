//! The loop of the search: choose a cell, play on from it, and take in what was seen.
//!
//! Several tasks are under way at once, and their results are taken in the order in which they were chosen. How many
//! depends only on how far the search has come, so the number of workers changes nothing.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use ruleyard_lua::Diagnostic;
use ruleyard_runtime::Random;
use rustc_hash::FxHashMap;

use super::archive::Archive;
use super::dead_ends::Graph;
use super::feature::{Restless, differences};
use super::manner::{CHOICES, Manners, Yields};
use super::play::Moment;
use super::policy::Hazards;
use super::pool::Pool;
use super::rollout::{Ending, Rollout, Task};
use super::{Incident, Progress, Request};

/// The ticks that one task may have. Short ones start from more cells, and long ones need fewer checkpoints.
const TASK_TICKS: [u64; CHOICES] = [150, 300, 600, 1200, 2400];
/// Playing up to a cell and taking a checkpoint there take about as long as this many ticks.
const CHECKPOINT_TICKS: u64 = 300;
/// How many tasks are under way: at first, and at most.
const MIN_WINDOW: u64 = 6;
const MAX_WINDOW: u64 = 128;
/// What a play that passes a limit counts for in the budget, since it takes as long as many others.
const LIMIT_TICKS: u64 = 20_000;

/// The soonest that an incident has been seen.
pub(super) struct Instance {
    pub moment: Moment,
    pub error: Option<Diagnostic>,
    /// How much of the budget had been used when it was first seen.
    pub found_after: u64,
}

/// All that outlasts one archive.
pub(super) struct Search<'a> {
    pub pool: &'a Pool,
    pub request: &'a Request<'a>,
    pub random: Random,
    pub restless: Restless,
    pub watched: Vec<usize>,
    pub hazards: Arc<Hazards>,
    pub manners: Manners,
    pub instances: BTreeMap<Incident, Instance>,
    /// Only if dead ends are wanted.
    pub graph: Option<Graph>,
    /// The last tick of the longest play.
    pub length: u64,
    /// How much of the budget has been used.
    pub ticks: u64,
}

/// How one archive's search stands.
pub(super) struct Tally {
    pub ticks: u64,
    /// The ticks at the last discovery.
    pub last_discovery: u64,
    /// The latest tick that any play has lived to see.
    pub latest_tick: u64,
}

impl Tally {
    /// Whether nothing new has come for `patience` ticks, and for as long again as it took to get here.
    pub fn is_exhausted(&self, patience: u64) -> bool {
        self.ticks - self.last_discovery > patience.max(self.last_discovery)
    }
}

/// The features that changed again and again in a play with no input.
pub(super) fn restless_in(idle: &Rollout) -> Restless {
    let mut changes = FxHashMap::<_, usize>::default();
    for pair in idle.looks.windows(2) {
        differences(idle.features(&pair[0]), idle.features(&pair[1]), |feature, _| {
            *changes.entry(feature).or_default() += 1;
        });
    }
    changes.into_iter().filter(|&(_, count)| count > 3).map(|(feature, _)| feature).collect()
}

impl Search<'_> {
    pub fn is_interrupted(&self) -> bool {
        self.request.interrupted.load(Ordering::Relaxed)
    }

    /// Plays from the cells of `archive`, up to the tick `horizon`, until `budget` has been used or it `is_done`.
    pub fn run(
        &mut self,
        archive: &mut Archive,
        horizon: u64,
        budget: u64,
        is_done: impl Fn(&Self, &Tally) -> bool,
    ) -> Result<Tally, Diagnostic> {
        let mut tally = Tally { ticks: 0, last_discovery: 0, latest_tick: 0 };
        let mut under_way = VecDeque::new();
        let mut sizes = Yields::default();
        let mut promised = self.ticks;
        let mut goes_on = !archive.cells.is_empty();
        loop {
            goes_on &= !is_done(self, &tally);
            // At first a lead is worth following soon.
            let max_ticks = (tally.ticks / 100).max(TASK_TICKS[0]);
            let window = (tally.ticks / 20_000).clamp(MIN_WINDOW, MAX_WINDOW) as usize;
            while goes_on && under_way.len() < window && promised < budget {
                let (key, state) = archive.choose(&mut self.random);
                let size = sizes.draw(&mut self.random);
                let ticks = TASK_TICKS[size].min(max_ticks).min(budget - promised);
                let random = Random::new(self.random.bits());
                let task = Task {
                    from: state.moment.clone(),
                    random,
                    ticks,
                    horizon,
                    watched: self.watched.clone(),
                    hazards: self.hazards.clone(),
                    manners: self.manners.clone(),
                };
                under_way.push_back((
                    key,
                    size,
                    ticks,
                    self.pool.submit(state.moment.leg.worker(), |worker| task.run(worker)),
                ));
                promised += ticks;
            }
            if self.is_interrupted() {
                self.pool.cancel();
                return Ok(tally);
            }
            let Some((key, size, ticks, pending)) = under_way.pop_front() else { return Ok(tally) };
            let outcome = self.pool.wait(&pending)?;
            self.watch(outcome.watched);
            let ticks_before = self.ticks;
            let discoveries = archive.discoveries;
            let new_ground = archive.new_ground;
            for (manner, rollout) in &outcome.rollouts {
                let known = archive.new_ground;
                self.absorb(archive, Some(key), rollout);
                self.manners.learn(*manner, archive.new_ground - known, rollout.ticks());
                tally.latest_tick = tally.latest_tick.max(rollout.last_tick());
            }
            let played = self.ticks - ticks_before;
            sizes.learn(size, archive.new_ground - new_ground, played + CHECKPOINT_TICKS);
            promised = promised - ticks + played;
            tally.ticks += played;
            if archive.discoveries > discoveries {
                tally.last_discovery = tally.ticks;
            }
            (self.request.progress)(Progress::Searching {
                ticks: self.ticks,
                cells: archive.cells.len(),
                findings: self.instances.len(),
            });
        }
    }

    fn watch(&mut self, variables: Vec<usize>) {
        if variables != self.watched {
            self.watched.extend(variables);
            self.watched.sort_unstable();
            self.watched.dedup();
        }
    }

    pub fn absorb(&mut self, archive: &mut Archive, origin: Option<u64>, rollout: &Rollout) {
        self.ticks += rollout.ticks();
        if rollout.ending == Ending::Limit {
            self.ticks += LIMIT_TICKS;
            for last in rollout.leg.moves.iter().filter(|it| it.tick == rollout.last_tick()) {
                *Arc::make_mut(&mut self.hazards).entry(last.action.control().into()).or_default() += 1;
            }
        }
        // A play that began late, in the search for a dead end, may have gone past the longest.
        for (incident, tick, error) in rollout.incidents.iter().filter(|it| it.1 <= self.length) {
            let known = self.instances.get(incident);
            if known.is_none_or(|known| *tick < known.moment.tick) {
                let found_after = known.map_or(self.ticks, |known| known.found_after);
                let moment = Moment { leg: rollout.leg.clone(), tick: *tick };
                self.instances.insert(incident.clone(), Instance { moment, error: error.clone(), found_after });
            }
        }
        if let Some(graph) = &mut self.graph {
            graph.add(rollout, &self.restless);
        }
        archive.absorb(origin, rollout);
    }
}
