//! Making a play as short and plain as it can be while it still ends in the same thing.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use ruleyard_lua::Diagnostic;
use rustc_hash::{FxHashMap, FxHashSet};

use super::feature::{Restless, hash, position};
use super::play::{Action, Moment, Move};
use super::search::Search;
use super::worker::Worker;
use super::{Incident, Progress};

/// The most ticks that shrinking one finding plays, unless the budget is more. The pairs of a long play have no end.
const MAX_TICKS: u64 = 10_000_000;
/// How long it goes on after Ctrl-C.
const GRACE: Duration = Duration::from_secs(1);
/// Candidates go on from checkpoints that lie so many ticks apart.
const STRIDE: u64 = 64;
/// With no more moves than this, a candidate is played to the end before it is given up.
const FEW_MOVES: usize = 12;

#[derive(Clone)]
pub(super) enum Target {
    Incident(Incident),
    Positions { positions: Arc<FxHashSet<u64>>, restless: Arc<Restless>, watched: Vec<usize> },
}

impl Target {
    /// Plays on up to the tick `until`, and gives the tick in which the target is met.
    pub fn seek(&self, worker: &mut Worker, moves: &[Move], until: u64) -> Option<u64> {
        let mut features = Vec::new();
        let mut is_met = |worker: &mut Worker| match self {
            Self::Incident(Incident::Reached(goal)) => {
                let mut is_reached = false;
                worker.goals_reached(|name| is_reached |= name == &**goal);
                is_reached
            }
            Self::Incident(incident) => worker.sightings.iter().any(|(seen, _)| seen == incident),
            Self::Positions { positions, restless, watched } => {
                worker.observer.observe(&worker.host, watched, &mut features);
                !worker.is_over()
                    && positions.contains(&position(
                        worker.observer.places.place(&worker.host.world()),
                        &features,
                        restless,
                    ))
            }
        };
        let played =
            worker.play(
                moves,
                until,
                |worker| if is_met(worker) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) },
            );
        let may_be_in_finish = played.is_continue() && matches!(self, Self::Incident(Incident::Error { .. }));
        if may_be_in_finish {
            worker.finish();
        }
        (played.is_break() || may_be_in_finish && is_met(worker)).then(|| worker.host.tick())
    }
}

pub(super) struct Shrunk {
    pub moves: Vec<Move>,
    pub tick: u64,
    /// Whether every move and every pair has been tried without.
    pub is_minimal: bool,
}

struct Shrinker<'a> {
    search: &'a Search<'a>,
    target: &'a Target,
    /// The best play so far, on a leg of its own.
    best: Moment,
    /// The candidates that did not meet the target, by a hash, and how long each was played.
    failed: FxHashMap<u64, u64>,
    ticks_left: u64,
    interrupted_at: Option<Instant>,
}

pub(super) fn shrink(search: &Search, target: &Target, found: &Moment) -> Result<Shrunk, Diagnostic> {
    let best = Moment::after(tidied(found.moves()), found.tick);
    let ticks_left = MAX_TICKS.max(search.request.budget);
    let mut shrinker =
        Shrinker { search, target, best, failed: FxHashMap::default(), ticks_left, interrupted_at: None };
    // Every later try is cheaper once the play is short.
    shrinker.cut_time(8)?;
    shrinker.cut_time(32)?;
    loop {
        while shrinker.drop_runs()? | shrinker.tap_for_hold()? || shrinker.cut_time(100)? {}
        if !shrinker.drop_ones_and_twos()? {
            break;
        }
    }
    Ok(Shrunk { is_minimal: shrinker.ticks_left > 0, moves: shrinker.moves().to_vec(), tick: shrinker.best.tick })
}

/// `moves` without the releases of keys that are not held.
fn tidied(mut moves: Vec<Move>) -> Vec<Move> {
    let mut held = FxHashSet::default();
    moves.retain(|it| match &it.action {
        Action::Hold(key) => {
            held.insert(key.clone());
            true
        }
        Action::Release(key) => held.remove(key),
        _ => true,
    });
    moves
}

/// `moves` as if the ticks from `start` to before `end` had not been. The same keys are held after them.
fn without_span(moves: &[Move], start: u64, end: u64) -> Vec<Move> {
    let (before, rest) = moves.split_at(moves.partition_point(|it| it.tick < start));
    let (within, after) = rest.split_at(rest.partition_point(|it| it.tick < end));
    let lasts = |it: &&Move| matches!(it.action, Action::Hold(_) | Action::Release(_));
    let last_of = |moves: &[Move], key: &str| {
        moves.iter().rev().filter(lasts).find(|it| it.action.control() == key).map(|it| it.action.clone())
    };
    let mut kept = before.to_vec();
    for it in within.iter().filter(lasts) {
        let last = last_of(within, it.action.control());
        if last != last_of(&kept, it.action.control()) {
            kept.extend(last.map(|action| Move { tick: start, action }));
        }
    }
    kept.extend(after.iter().map(|it| Move { tick: it.tick - (end - start), action: it.action.clone() }));
    kept
}

fn without(moves: &[Move], is_dropped: impl Fn(usize) -> bool) -> Vec<Move> {
    moves.iter().enumerate().filter(|&(index, _)| !is_dropped(index)).map(|(_, it)| it.clone()).collect()
}

fn fingerprint(moves: &[Move]) -> u64 {
    moves.iter().fold(0, |sum, Move { tick, action }| match action {
        Action::Click { room, x, y } => hash((sum, tick, room, x.to_bits(), y.to_bits())),
        _ => hash((sum, tick, std::mem::discriminant(action), action.control())),
    })
}

/// Lower is plainer.
fn size(moves: &[Move], tick: u64) -> (usize, usize, u64) {
    (moves.len(), moves.iter().filter(|it| matches!(it.action, Action::Hold(_))).count(), tick)
}

impl Shrinker<'_> {
    fn moves(&self) -> &[Move] {
        &self.best.leg.moves
    }

    fn ticks(&self, seconds: f64) -> u64 {
        (seconds / self.search.request.seconds * self.search.length as f64).ceil() as u64
    }

    fn has_failed(&self, moves: &[Move], until: u64) -> bool {
        self.failed.get(&fingerprint(moves)).is_some_and(|&played| played >= until)
    }

    /// Takes the first of the candidates that meets the target by the tick `until`, and gives its label.
    fn first_success<L>(
        &mut self,
        until: u64,
        candidates: impl Iterator<Item = (L, Vec<Move>)>,
    ) -> Result<Option<L>, Diagnostic> {
        let pool = self.search.pool;
        let until = until.min(self.search.length);
        let mut candidates = candidates.map(|(label, moves)| (label, tidied(moves)));
        let mut under_way = VecDeque::new();
        loop {
            if self.search.is_interrupted() && self.interrupted_at.get_or_insert_with(Instant::now).elapsed() > GRACE {
                self.ticks_left = 0;
            }
            while under_way.len() < 2 * pool.size - 1
                && self.ticks_left > 0
                && let Some((label, moves)) = candidates.next()
            {
                if self.has_failed(&moves, until) {
                    continue;
                }
                let shared = moves.iter().zip(self.moves()).take_while(|(a, b)| a == b).count();
                let parting =
                    [&moves[..], self.moves()].iter().filter_map(|moves| moves.get(shared)).map(|it| it.tick).min();
                let from = Moment {
                    leg: self.best.leg.clone(),
                    tick: (parting.unwrap_or(self.best.tick).max(1) - 1) / STRIDE * STRIDE,
                };
                let target = self.target.clone();
                let job = move |worker: &mut Worker| {
                    worker.go_to(&from);
                    let met = target.seek(worker, &moves, until);
                    (moves, met, worker.host.tick().saturating_sub(from.tick) + STRIDE)
                };
                under_way.push_back((label, pool.submit(usize::MAX, job)));
            }
            let Some((label, pending)) = under_way.pop_front().filter(|_| self.ticks_left > 0) else {
                pool.cancel();
                return Ok(None);
            };
            let (mut moves, met, played) = pool.wait(&pending)?;
            // How many are under way at once must not change what is counted.
            if !self.has_failed(&moves, until) {
                self.ticks_left = self.ticks_left.saturating_sub(played);
            }
            let Some(tick) = met else {
                self.failed.insert(fingerprint(&moves), until);
                continue;
            };
            moves.retain(|it| it.tick <= tick);
            if size(&moves, tick) < size(self.moves(), self.best.tick) {
                pool.cancel();
                (self.search.request.progress)(Progress::Shrinking { inputs: moves.len() });
                self.best = Moment::after(moves, tick);
                return Ok(Some(label));
            }
        }
    }

    /// Leaves out runs of moves, from all of them down to single ones.
    fn drop_runs(&mut self) -> Result<bool, Diagnostic> {
        let before = self.best.leg.id;
        let mut length = self.moves().len();
        while length > 0 {
            let mut from = 0;
            loop {
                let leg = self.best.leg.clone();
                let starts = (from..leg.moves.len()).step_by(length);
                let candidates =
                    starts.map(|start| (start, without(&leg.moves, |index| (start..start + length).contains(&index))));
                let Some(start) = self.first_success(self.best.tick + self.ticks(1.0), candidates)? else { break };
                from = start;
            }
            length /= 2;
        }
        Ok(self.best.leg.id != before)
    }

    /// Cuts out stretches of time, with whatever was done in them: a detour, or a wait. The shortest is one in so many
    /// `parts` of the play.
    fn cut_time(&mut self, parts: u64) -> Result<bool, Diagnostic> {
        let before = self.best.leg.id;
        let mut span = self.best.tick / 2;
        while span >= self.ticks(0.2).max(self.best.tick / parts).max(1) {
            let mut from = 1;
            loop {
                let leg = self.best.leg.clone();
                let last = leg.moves.last().map_or(0, |it| it.tick);
                let starts = (from..=last.saturating_sub(span))
                    .step_by((span.div_ceil(2)).max(span.min(self.best.tick / 24)) as usize);
                let candidates = starts.map(|start| (start, without_span(&leg.moves, start, start + span)));
                let Some(start) = self.first_success(self.best.tick, candidates)? else { break };
                from = start;
            }
            span /= 2;
        }
        Ok(self.best.leg.id != before)
    }

    /// Puts a tap in the place of a hold and its release.
    fn tap_for_hold(&mut self) -> Result<bool, Diagnostic> {
        let before = self.best.leg.id;
        let mut from = 0;
        loop {
            let leg = self.best.leg.clone();
            let tapped = |index: usize| {
                let Action::Hold(key) = &leg.moves[index].action else { return None };
                let mut moves = leg.moves.clone();
                moves[index].action = Action::Tap(key.clone());
                Some((index, moves))
            };
            let Some(index) =
                self.first_success(self.best.tick + self.ticks(1.0), (from..leg.moves.len()).filter_map(tapped))?
            else {
                break;
            };
            from = index;
        }
        Ok(self.best.leg.id != before)
    }

    /// Tries the play without each move and each pair, with time to spare.
    fn drop_ones_and_twos(&mut self) -> Result<bool, Diagnostic> {
        let before = self.best.leg.id;
        // Neighbours first, since they are likeliest to undo each other.
        let mut from = (0, 0);
        loop {
            let leg = self.best.leg.clone();
            let count = leg.moves.len();
            let until = if count <= FEW_MOVES { u64::MAX } else { self.best.tick + self.ticks(2.0) };
            let pairs = (from.0..count)
                .flat_map(|gap| (0..count - gap).map(move |first| (gap, first)))
                .filter(|&pair| pair >= from);
            let candidates = pairs.map(|(gap, first)| {
                ((gap, first), without(&leg.moves, |index| index == first || index == first + gap))
            });
            let Some(pair) = self.first_success(until, candidates)? else { break };
            from = pair;
        }
        Ok(self.best.leg.id != before)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_keeps_what_is_held_after_it() {
        let at = |tick, action: fn(Arc<str>) -> Action, key: &str| Move { tick, action: action(key.into()) };
        let moves = [
            at(1, Action::Hold, "a"),
            at(10, Action::Release, "a"),
            at(11, Action::Tap, "b"),
            at(12, Action::Hold, "c"),
            at(13, Action::Hold, "d"),
            at(14, Action::Release, "c"),
            at(30, Action::Release, "d"),
        ];
        let expected = [
            at(1, Action::Hold, "a"),
            at(5, Action::Release, "a"),
            at(5, Action::Hold, "d"),
            at(15, Action::Release, "d"),
        ];
        assert_eq!(tidied(without_span(&moves, 5, 20)), expected);
    }
}
