//! Bringing the live world in line with a new declaration: things come, go and change.

use ruleyard_runtime::{Id, Kind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::maps::Shift;
use super::matching::{Matches, indexes, match_records};
use super::notes::{Notes, label};
use super::{edits, relocate};
use crate::engine::{Engine, Record};
use crate::error::Result;
use crate::schema::options::{OptionInfo, Options};
use crate::schema::schema;
use crate::schema::val::Val;

/// A declaration from before the save, and the live thing for each of its records.
#[derive(Clone, Copy)]
pub(super) struct Before<'r> {
    /// Their options name live things.
    pub records: &'r [Record],
    /// [`Id::NOTHING`] where there is none.
    pub live: &'r [Id],
}

/// What is to become of each thing of a new declaration.
pub(super) struct Plan {
    /// The index of the old record that each continues.
    pub partners: Vec<Option<usize>>,
    /// Whether each has to be made.
    pub recreate: Vec<bool>,
    /// The live things that are to be given other options, or to go.
    pub edited: Vec<Id>,
    /// The live thing of each one's partner, or [`Id::NOTHING`].
    matched: Vec<Id>,
    /// Whether each old record's thing is to stay.
    continued: Vec<bool>,
    indexes: FxHashMap<Id, usize>,
    shifts: FxHashMap<Id, Shift>,
}

pub(super) fn mapped(options: &Options, counterpart: impl Fn(Id) -> Option<Id>) -> Options {
    Options(options.0.iter().filter_map(|(index, value)| Some((*index, value.mapped(&counterpart)?))).collect())
}

impl Plan {
    /// It changes nothing.
    pub fn new(engine: &Engine, before: Before, new: &[Record]) -> Self {
        let Matches { partners, shifts } = match_records(&engine.world(), before.records, new);
        let matched = partners.iter().map(|old| old.map_or(Id::NOTHING, |old| before.live[old])).collect();
        let mut plan = Self {
            recreate: vec![false; new.len()],
            edited: Vec::new(),
            continued: vec![false; before.records.len()],
            indexes: indexes(new),
            partners,
            matched,
            shifts,
        };
        for (index, record) in new.iter().enumerate() {
            let Some(old) = plan.partners[index] else {
                plan.recreate[index] = true;
                continue;
            };
            let edits =
                edits::differences(record.kind, &before.records[old].options, &plan.in_live_ids(&record.options));
            let is_new = |id| plan.indexes.get(&id).is_some_and(|&other| plan.recreate[other]);
            let goes_with_new = is_new(record.holder) || subject_of(record).is_some_and(is_new);
            let is_alive = engine.world().alive(before.live[old]);
            plan.recreate[index] = goes_with_new || needs_creating(&before.records[old], record, &edits, is_alive);
            plan.continued[old] = !plan.recreate[index];
            plan.edited.extend((!edits.0.is_empty()).then_some(before.live[old]));
        }
        plan.edited.extend(before.live.iter().zip(&plan.continued).filter(|(_, stays)| !**stays).map(|(&id, _)| id));
        plan
    }

    /// Options of the new declaration, with the things that they name as they were before the save.
    pub fn in_live_ids(&self, options: &Options) -> Options {
        mapped(options, |id| Some(self.indexes.get(&id).map_or(id, |&index| self.matched[index])))
    }

    pub fn changes_things(&self) -> bool {
        !self.edited.is_empty() || self.recreate.contains(&true)
    }
}

/// The thing that a subscription listens to, and so ends with, if that is not its holder.
fn subject_of(record: &Record) -> Option<Id> {
    let subject = (record.kind == Kind::Subscription).then(|| record.options.get(record.kind, "subject"))??;
    if let Val::Thing(id) = *subject { Some(id) } else { None }
}

/// What play destroyed stays gone unless its declaration changed. What lives is replaced only if it must be.
fn needs_creating(old: &Record, new: &Record, edits: &Options, is_alive: bool) -> bool {
    if is_alive {
        return edits.0.iter().any(|(index, _)| schema(new.kind).options[*index].fixed);
    }
    !edits.0.is_empty() || old.cancelled != new.cancelled || (new.kind == Kind::Task && old.code != new.code)
}

pub(super) struct Merger<'a> {
    pub engine: &'a Engine,
    pub notes: &'a mut Notes,
    /// How the cells of each edited room have moved.
    pub shifts: FxHashMap<Id, Shift>,
    /// The things that the edit itself has put somewhere, or made afresh.
    pub placed: FxHashSet<Id>,
}

impl<'a> Merger<'a> {
    /// Carries out a plan, and leaves `new` in live ids throughout. Returns the live thing for each id that it had.
    pub fn merge(
        engine: &'a Engine,
        notes: &'a mut Notes,
        plan: &mut Plan,
        before: Before,
        new: &mut [Record],
    ) -> Result<FxHashMap<Id, Id>> {
        let mut merger = Self { engine, notes, shifts: std::mem::take(&mut plan.shifts), placed: FxHashSet::default() };
        let old_of = |index: usize| plan.partners[index].map(|old| &before.records[old]);
        for index in (0..new.len()).filter(|&index| plan.recreate[index]) {
            if let Some(old) = old_of(index) {
                let record = Record {
                    id: plan.matched[index],
                    options: plan.in_live_ids(&new[index].options),
                    ..new[index].clone()
                };
                edits::report_recreation(&mut merger, &record, old);
            }
        }
        let rooms = merger.drop_all_but_rooms(plan, before)?;

        let mut live: FxHashMap<Id, Id> = FxHashMap::default();
        let mut given = vec![None; new.len()];
        for (index, record) in new.iter().enumerate() {
            let counterpart = |id| if plan.indexes.contains_key(&id) { live.get(&id).copied() } else { Some(id) };
            let holder = counterpart(record.holder).unwrap_or(Id::WORLD);
            let mut id = plan.matched[index];
            if plan.recreate[index] && (id == Id::NOTHING || engine.world().alive(holder)) {
                let (made, options) = merger.make(record, holder, &mapped(&record.options, counterpart))?;
                if id == Id::NOTHING && !plan.indexes.get(&record.holder).is_some_and(|&holder| plan.recreate[holder]) {
                    merger.report_addition(record, made, holder);
                }
                merger.placed.insert(made);
                given[index] = Some(options);
                id = made;
            }
            live.insert(record.id, id);
        }

        let counterpart = |id| Some(live.get(&id).copied().unwrap_or(id));
        let mut reshaped = Vec::new();
        for (index, record) in new.iter_mut().enumerate() {
            record.options = mapped(&record.options, counterpart);
            record.holder = counterpart(record.holder).unwrap_or(Id::WORLD);
            record.id = live[&record.id];
            if engine.world().alive(record.id) {
                let old = old_of(index).filter(|_| given[index].is_none());
                let edited = edits::apply(&mut merger, record, old, given[index].as_ref())?;
                reshaped.extend((edited && matches!(record.kind, Kind::Room | Kind::Wall)).then_some(record.id));
            }
        }
        relocate::carry_with_maps(&merger, new)?;
        let walls_came =
            plan.recreate.iter().zip(&*new).any(|(&recreate, record)| recreate && record.kind == Kind::Wall);
        if !reshaped.is_empty() || walls_came {
            engine.world_mut().snap_portals();
        }
        relocate::move_stranded_objects(&mut merger, new, &reshaped, &rooms)?;
        rooms.into_iter().try_for_each(|room| engine.world_mut().destroy(room))?;
        Ok(live)
    }

    fn report_addition(&mut self, record: &Record, id: Id, holder: Id) {
        let world = self.engine.world();
        if !world.alive(holder) {
            let (kind, name, holder) = (record.kind.name(), &record.name, world.path(holder));
            self.notes.unapplied.add(|| format!("added the {kind} {name} to {holder}: play has destroyed {holder}"));
        } else if record.kind == Kind::Subscription && &*record.name == "start" {
            self.notes.unapplied.add(|| format!("added {}: the run has started", label(&world, id)));
        } else if world.alive(id) {
            self.notes.changed.add(|| format!("added {}", label(&world, id)));
        }
    }

    /// Returns the rooms, which go last, once what can be has been moved out of them.
    fn drop_all_but_rooms(&mut self, plan: &Plan, before: Before) -> Result<Vec<Id>> {
        let dropped = before.live.iter().zip(&plan.continued).filter(|(_, stays)| !**stays).map(|(&id, _)| id);
        let dropped: Vec<Id> = dropped.filter(|&id| self.engine.world().alive(id)).collect();
        if dropped.is_empty() {
            return Ok(dropped);
        }
        let going: FxHashSet<Id> = dropped.iter().copied().collect();
        let replaced: FxHashSet<Id> = plan.matched.iter().copied().filter(|id| going.contains(id)).collect();
        let declared: FxHashSet<Id> = before.live.iter().copied().collect();
        for &id in &dropped {
            let world = self.engine.world();
            if !replaced.contains(&id) && !world.holder(id).is_some_and(|holder| going.contains(&holder)) {
                self.notes.changed.add(|| format!("removed {}", label(&world, id)));
            }
            // Objects are set free, or reported of as their room goes.
            let is_lost =
                |&held: &Id| world.alive(held) && !declared.contains(&held) && world.kind(held) != Some(Kind::Object);
            for held in world.held(id).filter(is_lost) {
                self.notes.dropped.add(|| format!("{}, which play had made", label(&world, held)));
            }
        }
        let mut rooms = Vec::new();
        // Last made first, so that no handler of the old text hears of its own thing's end.
        for &id in dropped.iter().rev() {
            let kind = self.engine.world().kind(id);
            if kind == Some(Kind::Room) {
                rooms.push(id);
                continue;
            }
            if kind == Some(Kind::Object) {
                relocate::detach_others(self.engine, id)?;
            }
            self.engine.world_mut().destroy(id)?;
        }
        Ok(rooms)
    }

    /// Returns the thing, and the options that it was made with.
    fn make(&mut self, record: &Record, holder: Id, options: &Options) -> Result<(Id, Options)> {
        let schema = schema(record.kind);
        let only = |wanted: fn(&OptionInfo) -> bool| {
            Options(options.0.iter().filter(|(index, _)| wanted(&schema.options[*index])).cloned().collect())
        };
        let (made, holder_is_gone) = {
            let mut world = self.engine.world_mut();
            let (before, holder_is_gone) = (world.set_declaring(true), !world.alive(holder));
            // Options that were written one after another may not hold together at the making.
            let mut add = |options: Options| {
                schema.add(&mut world, holder, &record.name, &options, holder_is_gone).map(|id| (id, options))
            };
            let made = add(only(|option| !option.late))
                .or_else(|error| add(only(|option| option.fixed || option.required)).or(Err(error)));
            world.set_declaring(before);
            (made, holder_is_gone)
        };
        let (id, options) = match made {
            Ok(made) => made,
            Err(error) if !holder_is_gone => {
                return Err(error.about(|| format!("{} \"{}\"", record.kind.name(), record.name)));
            }
            Err(_) => return Ok((Id::NOTHING, Options::default())),
        };
        self.engine.create_handle(id)?;
        if record.prefab.is_some() && !holder_is_gone {
            self.engine.world_mut().spawned(id)?;
        }
        Ok((id, options))
    }
}
