//! Random input.

use std::sync::Arc;

use ruleyard_runtime::{DVec2, EventKind, Id, Kind, Random, World};
use rustc_hash::FxHashMap;

use super::manner::Manner;
use super::places::Places;
use super::play::{Action, CLICK, Moment, Move};

/// For each key, and for clicks, how many plays it has ended at a limit.
pub(super) type Hazards = FxHashMap<Arc<str>, u32>;

pub(super) fn takes_clicks(world: &World) -> bool {
    !world.subscribers(Id::WORLD, EventKind::Click).is_empty()
}

pub(super) fn chance(random: &mut Random, probability: f64) -> bool {
    random.fraction() < probability
}

/// One of at least one.
pub(super) fn pick<'a, T>(random: &mut Random, items: &'a [T]) -> &'a T {
    &items[random.up_to(items.len() as u64 - 1) as usize]
}

/// An index, as likely as its weight.
pub(super) fn weighted(random: &mut Random, weights: &[f64]) -> usize {
    let mut left = random.fraction() * weights.iter().sum::<f64>();
    let is_drawn = |&weight: &f64| {
        left -= weight;
        left < 0.0
    };
    weights.iter().position(is_drawn).or_else(|| weights.iter().position(|&weight| weight > 0.0)).unwrap_or(0)
}

/// The moves of one play, from a state.
pub(super) struct Policy<'a> {
    pub world: &'a World,
    pub places: &'a Places,
    pub hazards: &'a Hazards,
    pub manner: Manner,
    pub random: &'a mut Random,
}

impl Policy<'_> {
    /// Moves for the ticks after `from`, and the last tick of the play.
    pub fn invent(&mut self, from: &Moment) -> (Vec<Move>, u64) {
        let end = from.tick + self.ticks(self.manner.seconds());
        let mut moves = match self.random.up_to(19) {
            0 => self.rest(),
            1 | 2 => self.repeat(from, end),
            _ => Vec::new(),
        };
        if moves.is_empty() && !chance(self.random, 0.04) {
            moves = self.wander(end);
        }
        let daring = self.random.fraction();
        moves.retain(|it| it.tick <= end && self.dares(&it.action, daring));
        moves.sort_by_key(|it| it.tick);
        moves.shrink_to_fit();
        (moves, end)
    }

    /// A control that has passed a limit is left out of ever more plays, since each such costs much time.
    fn dares(&self, action: &Action, daring: f64) -> bool {
        self.hazards.get(action.control()).is_none_or(|&hits| daring * (1.0 + f64::from(hits)).powi(3) < 1.0)
    }

    fn ticks(&self, seconds: f64) -> u64 {
        ((seconds * self.world.config().rate).round() as u64).max(1)
    }

    /// From a third of `seconds` to three times as long, more often short.
    fn about(&mut self, seconds: f64) -> u64 {
        let factor = 1.0 / 3.0 + self.random.fraction() * self.random.fraction() * 8.0 / 3.0;
        self.ticks(seconds * factor)
    }

    fn next_tick(&self) -> u64 {
        self.world.tick() + 1
    }

    fn rest(&self) -> Vec<Move> {
        self.world.held_keys().map(|key| Move { tick: self.next_tick(), action: Action::Release(key.into()) }).collect()
    }

    /// The last few moves, again and again: an exploit is most often a loop.
    fn repeat(&mut self, from: &Moment, end: u64) -> Vec<Move> {
        let count = *pick(self.random, &[1, 2, 2, 3, 4, 4, 6, 8]);
        let last: Vec<_> = from.moves_backwards().take(count + 1).collect();
        let Some(first) = last.get(count - 1) else { return Vec::new() };
        let start = last.get(count).map_or(first.tick - 1, |before| before.tick);
        let period = (last[0].tick - start).max(1);
        let round = |offset: u64| {
            last[..count].iter().rev().map(move |it| Move { tick: it.tick + offset, action: it.action.clone() })
        };
        let delay = (self.next_tick() - first.tick).max(period);
        (0..=(end - from.tick) / period).flat_map(|n| round(delay + n * period)).collect()
    }

    fn wander(&mut self, end: u64) -> Vec<Move> {
        let mut moves = Vec::new();
        let mut sticks: Vec<[Arc<str>; 4]> = Vec::new();
        for (_, steering, _) in self.world.steered() {
            if !sticks.contains(&steering.keys) {
                sticks.push(steering.keys.clone());
            }
        }
        let keys = self.world.bound_keys().into_iter().map(|(key, _)| key);
        let mut buttons: Vec<_> = keys.filter(|key| !sticks.iter().flatten().any(|steers| steers == key)).collect();
        buttons.extend(takes_clicks(self.world).then(|| CLICK.into()));
        let stands_still = !buttons.is_empty() && chance(self.random, 0.15);
        for stick in &sticks {
            self.steer(stick, if stands_still { 0 } else { end }, &mut moves);
        }
        let pace = if sticks.is_empty() || stands_still { self.manner.pace().min(1.0) } else { self.manner.pace() };
        self.press(buttons, pace, end, &mut moves);
        moves
    }

    /// Holds one way after another until `end`, and at times two, none, or just taps one.
    fn steer(&mut self, keys: &[Arc<str>; 4], end: u64, moves: &mut Vec<Move>) {
        let mut held = keys.clone().map(|key| self.world.held_keys().any(|down| *down == *key));
        let stride = self.manner.stride();
        let mut tick = self.next_tick();
        let mut last_way = held.iter().position(|&is_held| is_held);
        if end > 0 && last_way.is_some() && chance(self.random, 0.5) {
            tick += self.about(stride);
        }
        loop {
            let mut way = self.random.up_to(3) as usize;
            if last_way == Some(way ^ 1) && chance(self.random, 0.6) {
                way = self.random.up_to(3) as usize;
            }
            last_way = Some(way);
            let is_tap = chance(self.random, self.manner.taps());
            let mut wanted = [false; 4];
            if end > 0 && !is_tap && !chance(self.random, 0.1) {
                wanted[way] = true;
                wanted[(way ^ 2) & 2 | self.random.up_to(1) as usize] = chance(self.random, 0.25);
            }
            for index in (0..4).filter(|&index| wanted[index] != held[index]) {
                let action = if wanted[index] { Action::Hold } else { Action::Release };
                moves.push(Move { tick, action: action(keys[index].clone()) });
            }
            held = wanted;
            if is_tap && end > 0 {
                moves.push(Move { tick, action: Action::Tap(keys[way].clone()) });
            }
            tick += if is_tap { self.ticks(0.2) } else { self.about(stride) };
            if tick > end {
                return;
            }
        }
    }

    /// Uses some of the `buttons`, about every `pace` seconds. Leaving others out lets a play do without what would
    /// undo its work.
    fn press(&mut self, mut buttons: Vec<Arc<str>>, pace: f64, end: u64, moves: &mut Vec<Move>) {
        let mut free_at = FxHashMap::default();
        for key in self.world.held_keys().filter(|key| buttons.iter().any(|button| **button == **key)) {
            let seconds = *pick(self.random, &[0.0, 0.3, 3.0]);
            let tick = self.world.tick() + self.about(seconds);
            free_at.insert(Arc::from(key), tick);
            moves.push(Move { tick, action: Action::Release(key.into()) });
        }
        if buttons.len() > 1 && chance(self.random, 0.6) {
            let kept = pick(self.random, &buttons).clone();
            let share = *pick(self.random, &[0.25, 0.5, 0.75]);
            buttons.retain(|button| *button == kept || chance(self.random, share));
        }
        let hold_seconds = *pick(self.random, &[0.3, 1.0, 3.0]);
        let mut tick = self.world.tick() + if chance(self.random, 0.3) { 1 } else { self.about(pace) };
        while tick <= end && !buttons.is_empty() {
            let button = pick(self.random, &buttons).clone();
            if &*button == CLICK {
                moves.extend(self.click().map(|action| Move { tick, action }));
            } else if free_at.get(&button).is_none_or(|&free| free <= tick) {
                if chance(self.random, self.manner.holds()) {
                    let release = tick + self.about(hold_seconds);
                    free_at.insert(button.clone(), release);
                    moves.push(Move { tick, action: Action::Hold(button.clone()) });
                    moves.push(Move { tick: release, action: Action::Release(button) });
                } else {
                    moves.push(Move { tick, action: Action::Tap(button) });
                }
            }
            // Two inputs in one tick have faults of their own.
            tick += if chance(self.random, 0.03) { 0 } else { self.about(pace) };
        }
    }

    /// On an object, beside one, or anywhere in a room.
    fn click(&mut self) -> Option<Action> {
        const OPEN_GROUND: f64 = 5.0;
        let world = self.world;
        let objects = world.list(Kind::Object);
        let spot = DVec2::new(self.random.fraction(), self.random.fraction());
        let (room, point) = if !objects.is_empty() && chance(self.random, 0.6) {
            let object = *pick(self.random, objects);
            let reach = *pick(self.random, &[0.0, 0.0, 4.0]);
            (world.room_of(object)?, world.pos(object)?.truncate() + (spot - 0.5) * reach)
        } else {
            let in_use: Vec<_> =
                world.list(Kind::Room).iter().copied().filter(|&room| self.places.bounds(room).is_some()).collect();
            let room = if in_use.is_empty() { Id::MAIN } else { *pick(self.random, &in_use) };
            let (min, max) =
                self.places.bounds(room).map_or((DVec2::ZERO, DVec2::ZERO), |bounds| (bounds.min, bounds.max));
            let margin = *pick(self.random, &[0.0, 0.0, 1.0, OPEN_GROUND]) + if min == max { OPEN_GROUND } else { 0.0 };
            (room, min - margin + spot * (max - min + 2.0 * margin))
        };
        let point = (point * 100.0).round() / 100.0 + 0.0;
        let room = if room == Id::MAIN { "main".into() } else { world.path(room).into() };
        Some(Action::Click { room, x: point.x, y: point.y })
    }
}
