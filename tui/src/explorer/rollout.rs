//! The unit of the search: some random plays from one moment, and what was seen along them.

use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use ruleyard_lua::Diagnostic;
use ruleyard_runtime::Random;

use super::Incident;
use super::feature::{Feature, Features, Place, Value};
use super::manner::{Manner, Manners};
use super::play::{Action, Leg, Moment, Move};
use super::policy::{Hazards, Policy};
use super::worker::Worker;

/// The most time between two looks at the state. Each press of a button has a look of its own.
const LOOK_SECONDS: f64 = 0.2;

pub(super) struct Task {
    pub from: Moment,
    pub random: Random,
    /// About how many ticks to play in all.
    pub ticks: u64,
    /// No play goes past this tick.
    pub horizon: u64,
    /// The variables that are known to change.
    pub watched: Vec<usize>,
    pub hazards: Arc<Hazards>,
    pub manners: Manners,
}

pub(super) struct Look {
    pub tick: u64,
    pub place: Place,
    features: Range<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ending {
    /// It could have gone on.
    Open,
    Finished,
    OutOfTime,
    Limit,
}

pub(super) struct Rollout {
    pub leg: Arc<Leg>,
    /// The first is of the moment from which it began, and the last of its last tick.
    pub looks: Vec<Look>,
    features: Vec<(Feature, Value)>,
    /// The first of each, with its tick.
    pub incidents: Vec<(Incident, u64, Option<Diagnostic>)>,
    pub ending: Ending,
}

impl Rollout {
    #[cfg(test)]
    pub fn standing_at(place: Place, features: Vec<(Feature, Value)>) -> Self {
        let looks = vec![Look { tick: 0, place, features: 0..features.len() }];
        Self { leg: Leg::new(None, Vec::new(), 0), looks, features, incidents: Vec::new(), ending: Ending::Open }
    }

    pub fn features(&self, look: &Look) -> &Features {
        &self.features[look.features.clone()]
    }

    pub fn last_tick(&self) -> u64 {
        self.looks.last().map_or(0, |look| look.tick)
    }

    pub fn ticks(&self) -> u64 {
        (self.last_tick() - self.looks[0].tick).max(1)
    }

    fn note(&mut self, incident: Incident, tick: u64, error: Option<Diagnostic>) {
        if !self.incidents.iter().any(|(known, ..)| *known == incident) {
            self.incidents.push((incident, tick, error));
        }
    }
}

pub(super) struct Outcome {
    pub rollouts: Vec<(Manner, Rollout)>,
    pub watched: Vec<usize>,
}

impl Task {
    pub fn run(mut self, worker: &mut Worker) -> Outcome {
        let mut rollouts = Vec::new();
        let mut played = 0;
        while played < self.ticks {
            worker.go_to(&self.from);
            let manner = self.manners.draw(&mut self.random);
            let (moves, end) = {
                let world = worker.host.world();
                Policy {
                    world: &world,
                    places: &worker.observer.places,
                    hazards: &self.hazards,
                    manner,
                    random: &mut self.random,
                }
                .invent(&self.from)
            };
            let end = end.min(self.from.tick + self.ticks - played);
            let rollout = roll_out(worker, &self.from, moves, end, self.horizon, &mut self.watched);
            // A moment from which plays end at once is soon given up.
            played +=
                if rollout.ending == Ending::Open { rollout.ticks() } else { rollout.ticks().max(self.ticks / 8) };
            let passed_a_limit = rollout.ending == Ending::Limit;
            rollouts.push((manner, rollout));
            if passed_a_limit {
                break;
            }
        }
        Outcome { rollouts, watched: self.watched }
    }
}

/// Plays `moves` on a worker that stands at `from`, up to the tick `end`.
pub(super) fn roll_out(
    worker: &mut Worker,
    from: &Moment,
    moves: Vec<Move>,
    end: u64,
    horizon: u64,
    watched: &mut Vec<usize>,
) -> Rollout {
    let leg = Leg::new(Some(from.clone()), moves, worker.index);
    let mut rollout = Rollout {
        leg: leg.clone(),
        looks: Vec::new(),
        features: Vec::new(),
        incidents: Vec::new(),
        ending: Ending::Open,
    };
    let mut features = Vec::new();
    let mut look = |worker: &mut Worker, rollout: &mut Rollout, watched: &[usize]| {
        worker.observer.observe(&worker.host, watched, &mut features);
        let world = worker.host.world();
        let start = rollout.features.len();
        rollout.features.extend_from_slice(&features);
        rollout.looks.push(Look {
            tick: world.tick(),
            place: worker.observer.places.place(&world),
            features: start..rollout.features.len(),
        });
    };
    look(worker, &mut rollout, watched);
    let mut reached = Vec::new();
    worker.goals_reached(|name| reached.push(name.to_owned()));

    let (period, steering) = {
        let world = worker.host.world();
        let steering: Vec<_> = world.steered().flat_map(|(_, steering, _)| steering.keys.clone()).collect();
        (((LOOK_SECONDS * world.config().rate) as u64).max(1), steering)
    };
    let is_button = |action: &Action| !steering.iter().any(|key| **key == *action.control());
    let mut presses = leg.moves.iter().filter(|it| is_button(&it.action)).map(|it| it.tick).peekable();
    let end = end.min(horizon);
    let mut next_look = from.tick + period;
    let _ = worker.play(&leg.moves, end, |worker| {
        let tick = worker.host.tick();
        for (incident, error) in worker.sightings.drain(..) {
            rollout.note(incident, tick, error);
        }
        worker.goals_reached(|name| {
            if !reached.iter().any(|known| known == name) {
                reached.push(name.to_owned());
                rollout.note(Incident::Reached(name.into()), tick, None);
            }
        });
        let mut is_due = tick >= next_look;
        while presses.next_if(|&press| press <= tick).is_some() {
            is_due = true;
        }
        if is_due && tick < end && !worker.is_over() {
            next_look = tick + period;
            look(worker, &mut rollout, watched);
        }
        ControlFlow::Continue(())
    });
    worker.observer.watch_changed(&worker.host, watched);
    look(worker, &mut rollout, watched);
    worker.notes.survey(&worker.host.world(), &worker.observer, false);

    let tick = worker.host.tick();
    if worker.host.finished() || tick >= horizon {
        rollout.ending = if worker.host.finished() { Ending::Finished } else { Ending::OutOfTime };
        worker.finish();
        for (incident, error) in worker.sightings.drain(..) {
            rollout.note(incident, tick, error);
        }
    }
    if worker.host.halted().is_some() {
        rollout.ending = Ending::Limit;
    }
    rollout
}
