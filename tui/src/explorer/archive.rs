//! The cells that play has reached, each with the best state that is known for it, and the choice of where to go on.

use std::collections::hash_map::Entry;
use std::rc::Rc;

use ruleyard_runtime::Random;
use rustc_hash::{FxHashMap, FxHashSet};

use super::feature::{Class, Feature, Features, Place, Restless, Value, differences, value_of};
use super::landmarks::Landmarks;
use super::play::Moment;
use super::policy::{pick, weighted};
use super::rollout::{Ending, Rollout};
use super::views::{Digest, KINDS, SHARES, View};

/// With its entries in the index and in a group, and the room that those keep for growth.
const CELL_BYTES: usize = 2 * size_of::<Cell>() + 48;
/// Of a state's landmarks, how many get cells of their own.
const MAX_LANDMARKS: usize = 48;
/// Of the restless features that change at one look, how many get cells. A crowd would cost more to sort than to play.
const MAX_RESTLESS: usize = 16;

pub(super) struct State {
    pub moment: Moment,
    pub place: Place,
    pub features: Box<Features>,
}

impl State {
    fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.features) + 32
    }
}

pub(super) struct Cell {
    pub view: View,
    key: u64,
    pub state: Rc<State>,
    /// How many plays have begun in it or passed through it.
    pub visits: u32,
    last_play: u32,
    /// How many plays from its state have ended the game, less those that have not.
    game_overs: u32,
    /// Plays from a state of this tick kept ending the game, so only a later one may stand for the cell.
    fatal_tick: u64,
}

#[derive(Default)]
pub(super) struct Archive {
    pub cells: Vec<Cell>,
    index: FxHashMap<u64, u32>,
    /// For each kind of view, the cells of each view.
    groups: [Vec<Vec<u32>>; KINDS],
    group_index: FxHashMap<View, usize>,
    pub landmarks: Landmarks,
    restless: Restless,
    plays: u32,
    /// How many cells have been found, and records broken.
    pub discoveries: u64,
    /// How many of those were of situations and positions, which waiting alone does not bring.
    pub new_ground: u64,
    /// Never less than what it holds.
    bytes: usize,
    memory: usize,
}

impl Archive {
    pub fn new(landmarks: Landmarks, restless: Restless, memory: usize) -> Self {
        Self { landmarks, restless, memory, ..Self::default() }
    }

    /// A cell to go on from, which is seldom visited: its key and its state. There must be one.
    pub fn choose(&mut self, random: &mut Random) -> (u64, Rc<State>) {
        // Of a few candidates the freshest is likeliest, so a view that has been exhausted gives up its turns.
        let candidates = [(); 3].map(|()| self.candidate(random));
        let weights = candidates.map(|index| f64::from(self.cells[index].visits + 4).sqrt().recip());
        let cell = &mut self.cells[candidates[weighted(random, &weights)]];
        cell.visits = cell.visits.saturating_add(3).min(u32::MAX / 2);
        (cell.key, cell.state.clone())
    }

    fn candidate(&self, random: &mut Random) -> usize {
        let shares: [f64; KINDS] =
            std::array::from_fn(|kind| if self.groups[kind].is_empty() { 0.0 } else { SHARES[kind] });
        let kind = weighted(random, &shares);
        let groups = &self.groups[kind];
        let deepest = |random: &mut Random| {
            let depth =
                |group: &&Vec<u32>| if let View::Depth(depth) = self.cells[group[0] as usize].view { depth } else { 0 };
            (0..4).map(|_| pick(random, groups)).max_by_key(depth).unwrap_or(&groups[0])
        };
        let group = if kind == View::Depth(0).kind() { deepest(random) } else { pick(random, groups) };
        // A record is a group of one, so those compete with each other.
        let is_record = matches!(self.cells[group[0] as usize].view, View::Record(..));
        let entrants = (2_usize << random.up_to(7)).min(2 * if is_record { groups.len() } else { group.len() });
        let drawn =
            (0..entrants).map(|_| if is_record { pick(random, groups)[0] } else { *pick(random, group) } as usize);
        drawn.min_by_key(|&index| self.cells[index].visits).unwrap_or(0)
    }

    /// Takes in a play that began in the cell with the key `origin`.
    pub fn absorb(&mut self, origin: Option<u64>, rollout: &Rollout) {
        self.plays += 1;
        self.bytes += rollout.leg.bytes();
        if self.landmarks.learn(rollout, &self.restless) {
            self.rebuild(|_, _| true);
        }
        // A game that has ended offers nothing more.
        let open = rollout.looks.len() - usize::from(rollout.ending != Ending::Open);
        let mut views = Vec::new();
        let mut before: Option<Digest> = None;
        for look in &rollout.looks[..open] {
            let digest = Digest::new(look.place, rollout.features(look), &self.landmarks, &self.restless);
            self.list_views(before.as_ref(), &digest, &mut views);
            let mut state = None;
            let mut get_state = |bytes: &mut usize| {
                let make = || {
                    // The first look is of the moment before the leg, which has a checkpoint already.
                    let from = rollout.leg.from.clone().filter(|from| from.tick == look.tick);
                    let moment = from.unwrap_or_else(|| Moment { leg: rollout.leg.clone(), tick: look.tick });
                    let state = State { moment, place: look.place, features: digest.features.into() };
                    *bytes += state.bytes();
                    Rc::new(state)
                };
                state.get_or_insert_with(make).clone()
            };
            for &view in &views {
                self.visit(view, &digest, look.tick, rollout.ending == Ending::Limit, &mut get_state);
            }
            before = Some(digest);
        }
        if let Some(&index) = origin.and_then(|key| self.index.get(&key)) {
            let cell = &mut self.cells[index as usize];
            if cell.state.moment.tick == rollout.looks[0].tick {
                cell.game_overs =
                    if rollout.ending == Ending::Open { cell.game_overs / 2 } else { cell.game_overs + 1 };
            }
        }
        if self.bytes > self.memory {
            self.thin();
        }
    }

    /// The views in which a state may be in another cell than the one `before` it.
    fn list_views(&self, before: Option<&Digest>, digest: &Digest, views: &mut Vec<View>) {
        views.clear();
        if before.is_none_or(|before| (before.place, before.landmarks) != (digest.place, digest.landmarks)) {
            views.extend([View::Situation, View::Depth(digest.depth)]);
            views.extend(digest.hints.map(|_| View::Hint));
            let landmarks = digest.features.iter().map(|it| it.0).filter(|&feature| self.landmarks.has(feature));
            views.extend(landmarks.take(MAX_LANDMARKS).map(View::Landmark));
        }
        if before.is_none_or(|before| before.position != digest.position) {
            views.push(View::Position);
        }
        let Some(before) = before else { return };
        let mut restless = 0;
        differences(before.features, digest.features, |feature, value| {
            if self.restless.contains(&feature) {
                restless += 1;
                if restless > MAX_RESTLESS {
                    return;
                }
            }
            if value.fine(feature) != value_of(before.features, feature).fine(feature) {
                views.push(View::Value(feature));
                views.push(if self.landmarks.has(feature) { View::Landmark(feature) } else { View::Context(feature) });
            }
            if matches!(value, Value::Number(_)) && feature.class() != Class::Restless {
                views.extend([true, false].map(|is_highest| View::Record(feature, is_highest)));
            }
        });
    }

    fn visit(
        &mut self,
        view: View,
        digest: &Digest,
        tick: u64,
        met_a_limit: bool,
        state: &mut impl FnMut(&mut usize) -> Rc<State>,
    ) {
        const MAX_GAME_OVERS: u32 = 6;
        let key = digest.key(view);
        let Some(&index) = self.index.get(&key) else {
            self.discoveries += 1;
            self.new_ground += u64::from(matches!(view, View::Situation | View::Position));
            self.bytes += CELL_BYTES;
            let state = state(&mut self.bytes);
            return self.add(Cell { view, key, state, visits: 0, last_play: self.plays, game_overs: 0, fatal_tick: 0 });
        };
        let cell = &mut self.cells[index as usize];
        let old = &cell.state;
        let mut is_better = false;
        if let View::Record(feature, is_highest) = view {
            let (Value::Number(new), Value::Number(best)) =
                (value_of(digest.features, feature), value_of(&old.features, feature))
            else {
                return;
            };
            if new != best {
                if (new > best) != is_highest {
                    return;
                }
                self.discoveries += 1;
                cell.visits = 0;
                cell.fatal_tick = 0;
                is_better = true;
            }
        }
        if !is_better && std::mem::replace(&mut cell.last_play, self.plays) != self.plays {
            cell.visits = (cell.visits + if met_a_limit { 50 } else { 1 }).min(u32::MAX / 2);
        }
        let old_tick = old.moment.tick;
        if cell.game_overs >= MAX_GAME_OVERS && tick != old_tick {
            cell.fatal_tick = if tick > old_tick { old_tick } else { 0 };
            is_better = true;
        }
        // A small gain is not worth a new checkpoint.
        is_better |=
            tick > cell.fatal_tick && (digest.place.wounds, tick + 3 + old_tick / 32) < (old.place.wounds, old_tick);
        if is_better {
            if tick + old_tick / 8 < old_tick {
                cell.visits /= 2;
            }
            cell.game_overs = 0;
            cell.state = state(&mut self.bytes);
        }
    }

    fn add(&mut self, cell: Cell) {
        let groups = &mut self.groups[cell.view.kind()];
        let group = *self.group_index.entry(cell.view).or_insert_with(|| {
            groups.push(Vec::new());
            groups.len() - 1
        });
        match self.index.entry(cell.key) {
            Entry::Vacant(vacant) => {
                groups[group].push(*vacant.insert(self.cells.len() as u32));
                self.cells.push(cell);
            }
            Entry::Occupied(occupied) => {
                let known = &mut self.cells[*occupied.get() as usize];
                known.visits = (known.visits + cell.visits).min(u32::MAX / 2);
                let rank = |state: &State| (state.place.wounds, state.moment.tick);
                if rank(&cell.state) < rank(&known.state) {
                    known.state = cell.state;
                }
            }
        }
    }

    /// Sorts the states of the cells that it is to `keep`, given each one's number, by the landmarks as they are now.
    fn rebuild(&mut self, keep: impl Fn(usize, &Cell) -> bool) {
        self.index = FxHashMap::default();
        self.group_index = FxHashMap::default();
        self.groups = Default::default();
        for (_, cell) in
            std::mem::take(&mut self.cells).into_iter().enumerate().filter(|(index, cell)| keep(*index, cell))
        {
            let digest = Digest::new(cell.state.place, &cell.state.features, &self.landmarks, &self.restless);
            let of_feature = |feature: Feature| {
                if self.landmarks.has(feature) { View::Landmark(feature) } else { View::Context(feature) }
            };
            let view = match cell.view {
                View::Landmark(feature) | View::Context(feature) => of_feature(feature),
                View::Depth(_) => View::Depth(digest.depth),
                other => other,
            };
            let key = digest.key(view);
            self.add(Cell { view, key, ..cell });
        }
    }

    /// Drops cells of the largest groups until it is well within its memory.
    fn thin(&mut self) {
        loop {
            self.bytes = self.count_bytes();
            let largest = self.groups.iter().flatten().map(Vec::len).max().unwrap_or(0);
            if self.bytes <= self.memory / 4 * 3 || self.cells.len() < 2 {
                return;
            }
            let mut kept = vec![true; self.cells.len()];
            for group in self.groups.iter().flatten().filter(|group| group.len() * 2 > largest) {
                // Every other one, so that both the old and the new stay in part.
                group.iter().skip(1).step_by(2).for_each(|&index| kept[index as usize] = false);
            }
            self.rebuild(|index, _| kept[index] && (largest > 1 || index % 2 == 0));
        }
    }

    fn count_bytes(&self) -> usize {
        let mut states = FxHashSet::default();
        let mut legs = FxHashSet::default();
        let mut bytes = self.cells.len() * CELL_BYTES;
        for cell in self.cells.iter().filter(|cell| states.insert(Rc::as_ptr(&cell.state))) {
            let new_legs = cell.state.moment.lineage().take_while(|moment| legs.insert(moment.leg.id));
            bytes += cell.state.bytes() + new_legs.map(|moment| moment.leg.bytes()).sum::<usize>();
        }
        bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn endless_new_cells_stay_within_the_memory_and_spare_the_rare_ones() {
        const MEMORY: usize = 200_000;
        let rare = Feature::goal("rare");
        let mut archive = Archive::new(Landmarks::default(), Restless::default(), MEMORY);
        for play in 0..3000 {
            let features = if play == 7 { vec![(rare, Value::Symbol(1))] } else { Vec::new() };
            archive.absorb(None, &Rollout::standing_at(Place { fine: play, ..Place::default() }, features));
            assert!(play % 100 != 0 || archive.count_bytes() <= MEMORY);
        }
        assert!(archive.discoveries > 3000 && archive.cells.len() > 100);
        assert!(archive.cells.iter().any(|cell| cell.view == View::Landmark(rare)));
    }
}
