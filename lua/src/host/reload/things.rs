//! Bringing the live world in line with a new declaration: things come, go and change.

use ruleyard_runtime::{Id, Kind};
use rustc_hash::FxHashMap;

use super::matching::{match_records, places};
use super::{edits, relocate};
use crate::engine::report::Changes;
use crate::engine::{Engine, Record};
use crate::error::Result;
use crate::schema::options::{OptionInfo, Options};
use crate::schema::schema;

/// A declaration from before the save, and the live thing for each of its records.
pub(super) struct Before {
    /// Their options name live things.
    pub records: Vec<Record>,
    /// [`Id::NOTHING`] where there is none.
    pub live: Vec<Id>,
}

/// A new declaration, once it has been applied.
pub(super) struct After {
    /// In live ids throughout.
    pub records: Vec<Record>,
    /// The live thing that each continues, or [`Id::NOTHING`].
    pub matched: Vec<Id>,
    /// The live thing for each id of the declaration.
    pub live: FxHashMap<Id, Id>,
}

pub(super) fn mapped(options: &Options, counterpart: impl Fn(Id) -> Option<Id>) -> Options {
    Options(options.0.iter().filter_map(|(place, value)| Some((*place, value.mapped(&counterpart)?))).collect())
}

pub(super) struct Merger<'a> {
    pub engine: &'a Engine,
    pub changes: &'a mut Changes,
    /// By how much each edited room's north side has moved.
    pub growth: FxHashMap<Id, f64>,
}

impl Merger<'_> {
    pub fn merge(&mut self, before: &Before, mut new: Vec<Record>) -> Result<After> {
        let (partners, places) = (match_records(&before.records, &new), places(&new));
        let matched: Vec<Id> =
            partners.iter().map(|found| found.map_or(Id::NOTHING, |place| before.live[place])).collect();
        let old_of = |place: usize| partners[place].map(|old| &before.records[old]);

        let mut afresh = vec![false; new.len()];
        for (place, record) in
            new.iter().enumerate().filter(|(_, record)| record.id != Id::WORLD && record.id != Id::MAIN)
        {
            let options = mapped(&record.options, |id| Some(places.get(&id).map_or(id, |&place| matched[place])));
            let holder_afresh = places.get(&record.holder).is_some_and(|&holder| afresh[holder]);
            afresh[place] = holder_afresh
                || old_of(place).is_none_or(|old| self.needs_making(old, matched[place], record, &options));
        }

        let mut continued = vec![false; before.records.len()];
        (0..new.len())
            .filter(|&place| !afresh[place])
            .filter_map(|place| partners[place])
            .for_each(|old| continued[old] = true);
        let dropped: Vec<Id> =
            (0..continued.len()).filter(|&old| !continued[old]).map(|old| before.live[old]).collect();
        let rooms = self.drop_all_but_rooms(&dropped, &matched)?;

        let mut live: FxHashMap<Id, Id> = FxHashMap::default();
        let mut given = vec![None; new.len()];
        for (place, record) in new.iter().enumerate() {
            let counterpart = |id| if places.contains_key(&id) { live.get(&id).copied() } else { Some(id) };
            let holder = counterpart(record.holder).unwrap_or(Id::WORLD);
            let mut id = matched[place];
            if afresh[place] && (id == Id::NOTHING || self.engine.world().alive(holder)) {
                let (made, options) = self.make(record, holder, &mapped(&record.options, counterpart))?;
                (id, given[place]) = (made, Some(options));
                let is_top = !places.get(&record.holder).is_some_and(|&holder| afresh[holder]);
                self.changes
                    .changed
                    .extend((is_top && self.engine.world().alive(id)).then(|| format!("added {}", self.label(id))));
            }
            live.insert(record.id, id);
        }

        let counterpart = |id| Some(live.get(&id).copied().unwrap_or(id));
        let mut reshaped = Vec::new();
        for (place, record) in new.iter_mut().enumerate() {
            (record.options, record.holder) =
                (mapped(&record.options, counterpart), counterpart(record.holder).unwrap_or(Id::WORLD));
            record.id = live[&record.id];
            if self.engine.world().alive(record.id) {
                let old = old_of(place).filter(|_| given[place].is_none());
                let edited = edits::apply(self, record, old, given[place].as_ref())?;
                reshaped.extend((edited && matches!(record.kind, Kind::Room | Kind::Wall)).then_some(record.id));
            }
        }
        let walls_came_or_went = afresh.iter().zip(&new).any(|(&afresh, record)| afresh && record.kind == Kind::Wall);
        if !reshaped.is_empty() || walls_came_or_went {
            self.engine.world_mut().snap_portals();
        }
        relocate::stranded_objects(self, &new, &reshaped, &rooms)?;
        rooms.into_iter().try_for_each(|room| self.engine.world_mut().destroy(room))?;
        Ok(After { records: new, matched, live })
    }

    /// What play destroyed stays gone unless its declaration changed. What lives is replaced only if it must be.
    fn needs_making(&self, old: &Record, live: Id, new: &Record, options: &Options) -> bool {
        let edits = edits::differences(new.kind, &old.options, options);
        if self.engine.world().alive(live) {
            return edits.0.iter().any(|(place, _)| schema(new.kind).options[*place].fixed);
        }
        !edits.0.is_empty() || old.cancelled != new.cancelled || (new.kind == Kind::Task && old.code != new.code)
    }

    /// A thing as the list of changes names it.
    pub fn label(&self, id: Id) -> String {
        let world = self.engine.world();
        match (world.kind(id), world.holder(id)) {
            (Some(Kind::Subscription), Some(holder)) => {
                format!("the {} handler of {}", world.name(id), world.path(holder))
            }
            (Some(kind @ (Kind::Key | Kind::Readout)), _) => format!("{} {}", kind.name(), world.name(id)),
            _ => world.path(id),
        }
    }

    /// Returns the rooms, which go last, once what can be has been moved out of them.
    fn drop_all_but_rooms(&mut self, dropped: &[Id], replaced: &[Id]) -> Result<Vec<Id>> {
        let world = || self.engine.world_mut();
        let going: rustc_hash::FxHashSet<Id> = dropped.iter().copied().filter(|&id| world().alive(id)).collect();
        let replaced: rustc_hash::FxHashSet<Id> = replaced.iter().copied().filter(|id| going.contains(id)).collect();
        for &id in dropped.iter().filter(|id| going.contains(id) && !replaced.contains(id)) {
            if !world().holder(id).is_some_and(|holder| going.contains(&holder)) {
                self.changes.changed.push(format!("removed {}", self.label(id)));
            }
        }
        let mut rooms = Vec::new();
        // Last made first, so that no handler of the old text hears of its own thing's end.
        for &id in dropped.iter().rev().filter(|id| going.contains(id)) {
            let kind = world().kind(id);
            match kind {
                Some(Kind::Room) => rooms.push(id),
                Some(Kind::Object) => {
                    relocate::detach_others(self.engine, id).and_then(|()| Ok(world().destroy(id)?))?;
                }
                _ => world().destroy(id)?,
            }
        }
        Ok(rooms)
    }

    /// Returns the thing, and the options that it was made with.
    fn make(&mut self, record: &Record, holder: Id, options: &Options) -> Result<(Id, Options)> {
        let schema = schema(record.kind);
        let only = |wanted: fn(&OptionInfo) -> bool| {
            Options(options.0.iter().filter(|(place, _)| wanted(&schema.options[*place])).cloned().collect())
        };
        let (made, ghost) = {
            let mut world = self.engine.world_mut();
            let (before, ghost) = (world.set_declaring(true), !world.alive(holder));
            // Options that were written one after another may not hold together at the making.
            let attempts = [only(|option| !option.late), only(|option| option.fixed || option.required)];
            let mut attempts = attempts
                .into_iter()
                .map(|options| schema.add(&mut world, holder, &record.name, &options, ghost).map(|id| (id, options)));
            let made =
                attempts.next().map(|first| first.or_else(|error| attempts.next().and_then(Result::ok).ok_or(error)));
            world.set_declaring(before);
            (made, ghost)
        };
        let (id, options) = match made {
            Some(Ok(made)) => made,
            Some(Err(error)) if !ghost => {
                return Err(error.about(|| format!("{} \"{}\"", record.kind.name(), record.name)));
            }
            _ => return Ok((Id::NOTHING, Options::default())),
        };
        self.engine.create_handle(id)?;
        if record.prefab.is_some() && !ghost {
            self.engine.world_mut().spawned(id)?;
        }
        Ok((id, options))
    }
}
