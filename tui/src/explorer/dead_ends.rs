//! States from which a goal is not found again.
//!
//! The plays make a graph of positions. One that has a path to a goal is no dead end. Of the rest, the most often seen
//! each get a search of their own, which either finds such a path or gives up.

use std::cmp::Reverse;
use std::rc::Rc;
use std::sync::Arc;

use ruleyard_lua::Diagnostic;
use rustc_hash::{FxHashMap, FxHashSet};

use super::archive::{Archive, State};
use super::feature::{Class, Feature, Restless, Value, is_restless, position, value_of};
use super::play::Moment;
use super::rollout::{Rollout, roll_out};
use super::search::Search;
use super::shrink::{Shrunk, Target, shrink};
use super::story::Story;
use super::views::View;
use super::{CELL_MEMORY, Finding, Incident};

/// With so many, the graph holds about 64 MiB. Past that, it takes in no more.
const MAX_EDGES: usize = 600_000;
const MAX_FOR_A_GOAL: usize = 5;
/// A state from which every play ends sooner than this is a game that is lost, not a player who is stuck.
const STUCK_SECONDS: f64 = 10.0;
/// The least search that a state gets before it is reported, in ticks.
const MIN_SEARCH_TICKS: u64 = 100_000;

#[derive(Default)]
pub(super) struct Graph {
    edges: FxHashSet<(u64, u64)>,
    predecessors: FxHashMap<u64, Vec<u64>>,
    /// For each goal, the positions that have reached it or have a path to one that has.
    solvable: FxHashMap<Feature, FxHashSet<u64>>,
}

impl Graph {
    pub fn add(&mut self, rollout: &Rollout, restless: &Restless) {
        let mut before = None;
        for look in &rollout.looks {
            let features = rollout.features(look);
            let here = position(look.place, features, restless);
            if let Some(before) = before.replace(here).filter(|&before| before != here)
                && self.edges.len() < MAX_EDGES
                && self.edges.insert((before, here))
            {
                self.predecessors.entry(here).or_default().push(before);
                let goals: Vec<_> =
                    self.solvable.iter().filter(|(_, known)| known.contains(&here)).map(|(&goal, _)| goal).collect();
                for goal in goals {
                    self.mark(goal, before);
                }
            }
            for &(goal, _) in features.iter().filter(|(feature, _)| feature.class() == Class::Goal) {
                self.mark(goal, here);
                // Even a full graph must show that this play got there.
                self.mark(goal, position(rollout.looks[0].place, rollout.features(&rollout.looks[0]), restless));
            }
        }
    }

    fn mark(&mut self, goal: Feature, position: u64) {
        let known = self.solvable.entry(goal).or_default();
        let mut open = vec![position];
        while let Some(position) = open.pop() {
            if known.insert(position) {
                open.extend(self.predecessors.get(&position).into_iter().flatten());
            }
        }
    }

    fn is_solvable(&self, goal: Feature, position: u64) -> bool {
        self.solvable.get(&goal).is_some_and(|known| known.contains(&position))
    }
}

/// How many states might have been dead ends, counted once for each goal that was reached.
#[derive(Clone, Copy, Default)]
pub(crate) struct Checked {
    pub all: usize,
    /// Those with no known way to the goal, which the budget left no search for.
    pub left_out: usize,
}

/// What the search from a state came to.
enum Verdict {
    /// It found the goal, or every play soon ended, or the budget ran out.
    Unreported,
    /// The positions and the places that can still be reached, and the features that can still differ from the start.
    Stuck { positions: FxHashSet<u64>, places: FxHashSet<u64>, features: FxHashSet<Feature> },
}

/// A dead end that has been reported. Others in the same places, where no less has been done, are the same one.
struct Known {
    places: FxHashSet<u64>,
    done: Vec<(Feature, u64)>,
}

impl Search<'_> {
    fn position_of(&self, state: &State) -> u64 {
        position(state.place, &state.features, &self.restless)
    }

    fn is_solvable(&self, goal: Feature, state: &State) -> bool {
        self.graph.as_ref().is_some_and(|graph| graph.is_solvable(goal, self.position_of(state)))
    }

    fn steady<'a>(&'a self, state: &'a State) -> impl Iterator<Item = (Feature, u64)> {
        state
            .features
            .iter()
            .filter(|it| !is_restless(it.0, &self.restless))
            .map(|&(feature, value)| (feature, value.fine(feature)))
    }

    /// The dead ends of each goal that has been reached.
    pub fn find_dead_ends(&mut self, archive: Archive) -> Result<(Vec<Finding>, Checked), Diagnostic> {
        let mut suspects: Vec<_> = archive.cells.iter().filter(|cell| cell.view == View::Position).collect();
        // The simplest cause makes the clearest finding.
        suspects.sort_by_cached_key(|cell| {
            Reverse(u64::from(cell.visits + 1) * 1000 / (1 + self.steady(&cell.state).count() as u64).pow(2))
        });
        let suspects: Vec<_> = suspects.into_iter().map(|cell| cell.state.clone()).collect();
        let Archive { landmarks, .. } = archive;
        let reached = self.instances.iter().filter_map(|(incident, instance)| match incident {
            Incident::Reached(name) => Some((name.clone(), instance.found_after)),
            _ => None,
        });
        let goals: Vec<_> = reached.collect();
        let mut findings = Vec::new();
        let mut checked = Checked { all: suspects.len() * goals.len(), left_out: 0 };
        for (index, (name, found_after)) in goals.iter().enumerate() {
            let goal = Feature::goal(name);
            let budget = self.ticks + self.request.budget.saturating_sub(self.ticks) / (goals.len() - index) as u64;
            let effort =
                (2 * found_after).min(self.request.budget / 8).max(MIN_SEARCH_TICKS.min(self.request.budget / 8));
            let judge = |search: &mut Self, state: &State| {
                let archive = Archive::new(landmarks.clone(), search.restless.clone(), CELL_MEMORY / 4);
                search.judge(archive, goal, state, effort)
            };
            let mut known: Vec<Known> = Vec::new();
            let mut settled = FxHashSet::<u64>::default();
            for state in &suspects {
                let is_known = |known: &Known| {
                    known.places.contains(&state.place.fine)
                        && known
                            .done
                            .iter()
                            .all(|&(feature, value)| value_of(&state.features, feature).fine(feature) == value)
                };
                if self.is_solvable(goal, state)
                    || settled.contains(&self.position_of(state))
                    || known.iter().any(is_known)
                {
                    continue;
                }
                if known.len() == MAX_FOR_A_GOAL || self.ticks + effort > budget || self.is_interrupted() {
                    checked.left_out += 1;
                    continue;
                }
                let Verdict::Stuck { positions, places, features } = judge(self, state)? else { continue };
                settled.extend(&positions);
                let target = Target::Positions {
                    positions: Arc::new(positions),
                    restless: Arc::new(self.restless.clone()),
                    watched: self.watched.clone(),
                };
                let shrunk = shrink(self, &target, &state.moment)?;
                // The shorter play may come there at another time, when what moves by itself stands otherwise.
                let (shrunk, done) = match self.state_at(&Moment::after(shrunk.moves.clone(), shrunk.tick))? {
                    short if matches!(judge(self, &short)?, Verdict::Stuck { .. }) || self.is_interrupted() => {
                        (shrunk, self.steady(&short).collect())
                    }
                    _ if self.is_solvable(goal, state) => continue,
                    _ => (
                        Shrunk { moves: state.moment.moves(), tick: state.moment.tick, is_minimal: false },
                        self.steady(state).collect(),
                    ),
                };
                known.push(Known { places, done });
                let story = self.story(name, &shrunk, features)?;
                findings.push(Finding { story, ..self.finding(Incident::DeadEnd(name.clone()), shrunk, None)? });
            }
        }
        Ok((findings, checked))
    }

    fn story(&self, goal: &Arc<str>, stuck: &Shrunk, seen: FxHashSet<Feature>) -> Result<Story, Diagnostic> {
        let win = self.instances[&Incident::Reached(goal.clone())].moment.clone();
        let stuck = Moment::after(stuck.moves.clone(), stuck.tick);
        let restless = self.restless.clone();
        self.pool.run(move |worker| Story::of(worker, &stuck, &win, &seen, &restless))
    }

    /// A play of no ticks, which only looks.
    fn look_at(&self, moment: &Moment) -> Result<Rollout, Diagnostic> {
        let moment = moment.clone();
        let mut watched = self.watched.clone();
        self.pool.wait(&self.pool.submit(moment.leg.worker(), move |worker| {
            worker.go_to(&moment);
            roll_out(worker, &moment, Vec::new(), moment.tick, u64::MAX, &mut watched)
        }))
    }

    fn state_at(&self, moment: &Moment) -> Result<Rc<State>, Diagnostic> {
        let rollout = self.look_at(moment)?;
        let look = &rollout.looks[0];
        Ok(Rc::new(State { moment: moment.clone(), place: look.place, features: rollout.features(look).into() }))
    }

    /// Searches from a state with an empty `archive`, for up to `effort` ticks.
    fn judge(
        &mut self,
        mut archive: Archive,
        goal: Feature,
        state: &State,
        effort: u64,
    ) -> Result<Verdict, Diagnostic> {
        // More variables may be watched by now than when the state was kept.
        let first = self.look_at(&state.moment)?;
        let features = first.features(&first.looks[0]);
        let start = position(state.place, features, &self.restless);
        let is_solvable = |search: &Self| search.graph.as_ref().is_some_and(|graph| graph.is_solvable(goal, start));
        if value_of(features, goal) != Value::AsAtStart || is_solvable(self) {
            return Ok(Verdict::Unreported);
        }
        self.absorb(&mut archive, None, &first);
        let lasting = state.moment.tick + (self.length as f64 * (STUCK_SECONDS / self.request.seconds).min(0.5)) as u64;
        let tally = self.run(&mut archive, state.moment.tick + self.length, self.ticks + effort, |search, tally| {
            is_solvable(search)
                || tally.is_exhausted(if tally.latest_tick < lasting {
                    MIN_SEARCH_TICKS / 20
                } else {
                    MIN_SEARCH_TICKS
                })
        })?;
        if is_solvable(self) || tally.latest_tick < lasting || self.is_interrupted() {
            return Ok(Verdict::Unreported);
        }
        let states = || archive.cells.iter().filter(|cell| cell.view == View::Position).map(|cell| &cell.state);
        Ok(Verdict::Stuck {
            positions: states().map(|state| self.position_of(state)).collect(),
            places: states().map(|state| state.place.fine).collect(),
            features: archive.cells.iter().flat_map(|cell| cell.state.features.iter().map(|it| it.0)).collect(),
        })
    }
}
