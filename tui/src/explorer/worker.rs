//! One host, which plays whatever it is asked to from wherever it is asked to.
//!
//! A checkpoint belongs to its host. So a worker that has none for a moment plays its way there from the nearest that it
//! has, and what it then does is the same as on any other worker.

use std::ops::ControlFlow;
use std::time::Duration;

use ruleyard_lua::{Checkpoint, Diagnostic, Fault, Host, Interest, Setup, What};
use ruleyard_runtime::{Id, Kind, Rule};

use super::Incident;
use super::checkpoints::Checkpoints;
use super::coverage::{Coverage, Notes};
use super::observer::Observer;
use super::places::MAX_PLAYERS;
use super::play::{Action, Moment, Move};

/// On the way to a moment, about how many ticks lie between the checkpoints that are taken.
const CHECKPOINT_SPACING: u64 = 300;
/// Once a tick has passed the time limit, others get it divided by this, and at least [`MIN_HURRIED_LIMIT`].
const HURRY_FACTOR: u32 = 50;
const MIN_HURRIED_LIMIT: Duration = Duration::from_millis(50);

/// An incident in a tick, with the error that it raised.
pub(super) type Sighting = (Incident, Option<Diagnostic>);

pub(super) struct Worker {
    pub index: usize,
    pub host: Host,
    pub observer: Observer,
    pub notes: Notes,
    /// The last tick of the longest play from the start.
    pub length: u64,
    /// What has happened since this was last cleared.
    pub sightings: Vec<Sighting>,
    /// What the `start` handlers raised.
    pub at_start: Vec<Sighting>,
    start: Checkpoint,
    checkpoints: Checkpoints,
    time_limit: Duration,
}

impl Worker {
    pub fn new(index: usize, setup: Setup, seconds: f64, memory: usize) -> Result<Self, Diagnostic> {
        let time_limit = setup.limits.time;
        let mut host = Host::load(setup)?;
        host.set_interest(Interest::Only(vec!["rise".into()]));
        host.begin_exploring();
        host.start();
        let length = host.world().tick_at(seconds);
        let observer = Observer::new(&mut host, length);
        let mut notes = Notes::default();
        notes.survey(&host.world(), &observer, true);
        let start = host.checkpoint();
        let checkpoints = Checkpoints::new(memory);
        let mut worker = Self {
            index,
            host,
            observer,
            notes,
            length,
            sightings: Vec::new(),
            at_start: Vec::new(),
            start,
            checkpoints,
            time_limit,
        };
        worker.collect();
        worker.at_start = std::mem::take(&mut worker.sightings);
        worker.start = worker.host.checkpoint();
        if worker.host.world().steered().next().is_none() && !worker.is_over() {
            worker.find_players();
        }
        Ok(worker)
    }

    /// Where a script moves its player itself, that is the object whose position the most keys change at once.
    fn find_players(&mut self) {
        const MAX_KEYS: usize = 32;
        const MAX_OBJECTS: usize = 1000;
        let objects: Vec<Id> = self.host.world().objects().take(MAX_OBJECTS).collect();
        let keys = self.host.world().bound_keys();
        let ticks = self.host.world().tick_at(0.25).min(self.length);
        let mut positions = |moves: &[Move]| {
            self.restore_start();
            self.play_until(moves, ticks);
            let world = self.host.world();
            objects.iter().map(|&id| world.pos(id).filter(|_| world.alive(id))).collect::<Vec<_>>()
        };
        let untouched = positions(&[]);
        let mut counts = vec![0; objects.len()];
        for (key, _) in keys.into_iter().take(MAX_KEYS) {
            let moved = positions(&[Move { tick: 1, action: Action::Hold(key) }]);
            (0..objects.len()).for_each(|index| {
                counts[index] += usize::from(moved[index].is_some() && moved[index] != untouched[index]);
            });
        }
        let most = counts.iter().copied().max().unwrap_or(0).max(1);
        let players: Vec<_> =
            objects.iter().zip(counts).filter(|&(_, count)| count == most).map(|(&id, _)| id).collect();
        self.restore_start();
        if (1..=MAX_PLAYERS).contains(&players.len()) {
            self.observer.places.unsteered = players;
            self.observer.note_start(&self.host.world());
        }
    }

    fn restore_start(&mut self) {
        self.host.restore(&self.start).expect("it is this host's own");
    }

    /// Makes the host what it was at `moment`, and keeps a checkpoint of that.
    pub fn go_to(&mut self, moment: &Moment) {
        let mut way = Vec::new();
        let mut is_restored = false;
        for earlier in moment.lineage() {
            way.push(earlier);
            if let Some(checkpoint) = self.checkpoints.nearest(earlier) {
                is_restored = self.host.restore(checkpoint).is_ok();
                break;
            }
        }
        if !is_restored {
            self.restore_start();
        }
        let mut kept = self.host.tick();
        for (legs_left, stop) in way.into_iter().enumerate().rev() {
            self.play_until(&stop.leg.moves, stop.tick);
            // Where the last leg begins, others do too.
            if self.host.tick() >= kept + if legs_left < 2 { 1 } else { CHECKPOINT_SPACING } {
                kept = self.host.tick();
                self.checkpoints.insert(stop.leg.id, self.host.checkpoint());
            }
        }
        moment.leg.set_worker(self.index);
        self.sightings.clear();
    }

    /// Whether the game has ended, or has passed a limit.
    pub fn is_over(&self) -> bool {
        self.host.finished() || self.host.halted().is_some()
    }

    /// Plays on with those of `moves` that are still to come, up to the tick `until` or the end of the game, and calls
    /// `after_tick` with each tick's sightings at hand.
    pub fn play(
        &mut self,
        moves: &[Move],
        until: u64,
        mut after_tick: impl FnMut(&mut Self) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let mut tick = self.host.tick();
        let mut moves = moves[moves.partition_point(|it| it.tick <= tick)..].iter().peekable();
        while tick < until && !self.is_over() {
            tick += 1;
            while let Some(next) = moves.next_if(|it| it.tick == tick) {
                self.host.send(next.action.input());
            }
            self.sightings.clear();
            self.host.step();
            self.collect();
            after_tick(self)?;
        }
        ControlFlow::Continue(())
    }

    /// [Plays](Self::play) with nothing to look out for.
    pub fn play_until(&mut self, moves: &[Move], until: u64) {
        let _ = self.play(moves, until, |_| ControlFlow::Continue(()));
    }

    /// Runs the `finish` handlers, as a run does that stops here.
    pub fn finish(&mut self) {
        self.sightings.clear();
        if self.host.halted().is_none() {
            self.host.finish();
            self.collect();
        }
    }

    /// Gives ticks their whole time again, until the next one passes it.
    pub fn stop_hurrying(&mut self) {
        self.host.set_time_limit(self.time_limit);
    }

    fn collect(&mut self) {
        let reports: Vec<_> =
            self.host.reports().filter(|report| matches!(report.what, What::Error(_) | What::World { .. })).collect();
        if self.host.halted().is_some_and(|limit| limit.fault == Fault::TimeLimit) {
            self.host.set_time_limit((self.time_limit / HURRY_FACTOR).max(MIN_HURRIED_LIMIT).min(self.time_limit));
        }
        let world = self.host.world();
        for report in reports {
            match (report.what, report.subject) {
                (What::Error(error), Some(rule)) if world.kind(rule) == Some(Kind::Rule) => {
                    self.sightings.push((Incident::Broken(world.name(rule).into()), Some(error)));
                }
                (What::Error(error), _) => {
                    let file = error.file.clone().unwrap_or_default();
                    // A limit falls on any line of the loop that passes it.
                    let function =
                        |line| self.host.function_around(&file, line).filter(|_| error.fault != Fault::Scenario);
                    let line = error.line.map(|line| function(line).unwrap_or(line));
                    self.sightings.push((Incident::Error { file, line }, Some(error)));
                }
                (_, Some(signal)) => self.notes.note(&world, &self.observer, signal, true),
                _ => {}
            }
        }
        self.notes.follow_players(&world, &self.observer);
    }

    /// The names of the goals that the play has reached by now.
    pub fn goals_reached(&self, mut each: impl FnMut(&str)) {
        let world = self.host.world();
        for &id in
            world.list(Kind::Rule).iter().filter(|&&id| world.get::<Rule>(id).is_some_and(|rule| rule.is_reached))
        {
            each(world.name(id));
        }
    }

    pub fn coverage(&self) -> Coverage {
        self.notes.coverage(self.host.handlers_noted())
    }
}
