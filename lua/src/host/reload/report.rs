//! Putting a save into words, once it is known what play can still reach.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use ruleyard_runtime::{Id, Kind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::declaration::Findings;
use super::heap::Heap;
use super::heap::code::CodeStatus;
use super::heap::merge::{Change, Journal, Slot};
use super::heap::names::AccessPath;
use super::heap::walk::Reached;
use super::notes::{Lines, MAX_LINES, Notes, label};
use crate::engine::report::{Changes, StaleCode};
use crate::vm::pool::{Item, Type};

pub(super) struct Reporter<'h, 'a> {
    heap: &'h Heap<'a>,
    /// What play could reach before the save, if anything may have been lost.
    before: &'h Reached,
    after: &'h Reached,
    notes: Notes,
    /// The new prototypes whose edits are reported under another name, or have been reported.
    reported: FxHashSet<Item>,
    /// The closures of play's that have taken new code.
    upgraded: Vec<Item>,
}

impl<'h, 'a> Reporter<'h, 'a> {
    /// `stages` are the top level, and then what play has declared.
    pub fn report(heap: &'h Heap<'a>, before: &'h Reached, after: &'h Reached, stages: [Findings; 2]) -> Changes {
        let upgraded =
            heap.upgraded().into_iter().map(|closure| heap.resolve(closure)).filter(|&it| after.has(it)).collect();
        let mut reporter =
            Self { heap, before, after, notes: Notes::default(), reported: FxHashSet::default(), upgraded };
        let handlers = stages.iter().flat_map(|stage| &stage.handlers);
        let code = handlers
            .filter(|&&(_, _, now)| heap.pool.type_of(now) == Type::Closure)
            .map(|&(_, _, now)| heap.pool.prototype_of(now));
        reporter.reported.extend(code.filter(|&prototype| heap.function_name(prototype).is_none()));
        for Findings { notes, journal, handlers } in stages {
            reporter.report_rewritten(&journal.rewritten);
            journal.changes.iter().for_each(|&(holder, change)| reporter.report_change(&journal, holder, change));
            journal.abandoned.iter().for_each(|&item| reporter.report_abandoned(item));
            reporter.notes.append(notes);
            for (id, was, now) in handlers {
                reporter.report_handler(id, was, now);
            }
        }
        let upgraded = std::mem::take(&mut reporter.upgraded);
        reporter.report_rewritten(&upgraded);
        let mut stale_code = reporter.stale_code();
        let stale = stale_code.iter().map(|code| code.count).sum();
        stale_code.truncate(MAX_LINES);
        let Notes { changed, dropped, unapplied } = reporter.notes;
        let brief = [&changed, &dropped, &unapplied].into_iter().any(Lines::has_groups).then(|| {
            Box::new(Changes {
                changed: changed.brief(),
                dropped: dropped.brief(),
                unapplied: unapplied.brief(),
                stale,
                stale_code: stale_code.clone(),
                brief: None,
            })
        });
        Changes {
            changed: changed.finish(),
            dropped: dropped.finish(),
            unapplied: unapplied.finish(),
            stale,
            stale_code,
            brief,
        }
    }

    /// The name of the prefab whose own entry, with its `data` and its function, this table is.
    fn prefab_name(&self, table: Item) -> Option<String> {
        let AccessPath::Field(holder, name) = self.after.path(table) else { return None };
        (self.after.path(holder) == AccessPath::Prefabs).then(|| self.heap.text(name))
    }

    fn report_rewritten(&mut self, functions: &[Item]) {
        let heap = self.heap;
        let functions = functions.iter().map(|&function| heap.resolve(function));
        // One closure that play still holds is enough for the edit to have taken effect.
        let (held, others): (Vec<Item>, Vec<Item>) = functions.partition(|&function| self.after.has(function));
        for function in held.into_iter().chain(others) {
            let prototype = heap.pool.prototype_of(function);
            if let Some(prefab) = self.after.path(function).holder().and_then(|holder| self.prefab_name(holder)) {
                self.notes.changed.add(|| format!("the prefab {prefab}"));
            } else if self.reported.insert(prototype) {
                let definition = heap.definition(prototype);
                let name = match (heap.function_name(prototype), &definition.file) {
                    (Some(name), _) => name.to_string(),
                    (None, Some(file)) => format!("the function at {file}:{}", definition.compiled.first_line),
                    (None, None) => "a function from `load`".to_owned(),
                };
                if self.after.has(function) {
                    self.notes.changed.add(|| format!("the code of {name}"));
                } else {
                    self.notes.unapplied.add(|| format!("the code of {name}: nothing in play can call it any more"));
                }
            }
        }
    }

    fn report_handler(&mut self, id: Id, was: Item, now: Item) {
        let (heap, world) = (self.heap, self.heap.engine.world());
        let edit = || format!("the code of {}", label(&world, id));
        if world.kind(id) == Some(Kind::Subscription) && world.name(id) == "start" {
            // An edit of a function within it alone is reported as that function's.
            let [ours, theirs] = [was, now].map(|code| heap.definition_of(code).map(|it| it.compiled.instructions));
            let is_within = |&closure: &Item| {
                heap.enclosing(heap.pool.prototype_of(closure)).any(|it| it == heap.pool.prototype_of(now))
            };
            if ours != theirs || ours.is_none() || !self.upgraded.iter().any(is_within) {
                self.notes.unapplied.add(|| format!("{}: the run has started", edit()));
            }
        } else if world.kind(id) == Some(Kind::Task) {
            self.notes.changed.add(|| format!("restarted {}", label(&world, id)));
        } else if world.alive(id) {
            self.notes.changed.add(edit);
        } else {
            self.notes.unapplied.add(|| format!("{}: it has ended, or play has destroyed it", edit()));
        }
    }

    fn report_change(&mut self, journal: &Journal, holder: Item, change: Change) {
        let (heap, after) = (self.heap, self.after);
        if after.path(holder) == AccessPath::Prefabs {
            // Prefabs that come and go are reported with their options.
            return;
        }
        if let Some(prefab) = self.prefab_name(holder) {
            return self.notes.changed.add(|| format!("the prefab {prefab}"));
        }
        let is_held = after.has(holder);
        // It goes by its declared name, unless play has put it somewhere else.
        let declared =
            |item| journal.paths.get(&item).map_or(AccessPath::Unseen, |path| path.map(|it| heap.resolve(it)));
        let is_moved = LazyCell::new(|| is_held && !heap.name_holds(holder, &declared));
        let path_of = |item| {
            Some(declared(item)).filter(|&it| !*is_moved && it != AccessPath::Unseen).unwrap_or(after.path(item))
        };
        let name = |slot| {
            let path = match slot {
                Slot::Value => path_of(holder),
                Slot::Field(key) => AccessPath::Field(holder, key),
                Slot::Metatable => AccessPath::Metatable(holder),
            };
            heap.name(path, &path_of)
        };
        let item = |position| name(Slot::Field(Item::position(position)));
        // A table that goes by a name of its own is shown by it.
        let show = |value: Item| match after.path(heap.resolve(value)) {
            path @ AccessPath::Variable(..)
                if matches!(change, Change::Write { slot: Slot::Field(_) | Slot::Metatable, .. })
                    && heap.pool.type_of(value) == Type::Table =>
            {
                heap.name(path, &path_of)
            }
            _ => heap.show(value),
        };
        let edit = || match change {
            Change::Write { slot, was, now, .. } => format!("{} {} → {}", name(slot), show(was), show(now)),
            Change::Insert { position, value } => format!("added {} = {}", item(position), show(value)),
            Change::Remove { position, value, .. } => format!("removed {} = {}", item(position), show(value)),
            Change::Reorder => format!("the order of {}", name(Slot::Value)),
            Change::Missed { position, was, now } => format!("{} {} → {}", item(position), show(was), show(now)),
        };
        let reason = match change {
            _ if !is_held && heap.pool.type_of(holder) == Type::Variable => {
                "nothing in play uses that variable any more"
            }
            _ if !is_held => "play has replaced or dropped that table",
            Change::Missed { .. } => "play has taken that item out",
            _ => {
                self.notes.changed.add(edit);
                return match change {
                    Change::Write { slot, lost: Some(lost), .. } => {
                        self.notes.dropped.add(|| format!("{} was {}", name(slot), heap.show(lost)));
                    }
                    Change::Remove { position, lost: Some(lost), .. } => {
                        self.notes.dropped.add(|| format!("{} was {}", item(position), heap.show(lost)));
                    }
                    _ => {}
                };
            }
        };
        self.notes.unapplied.add(|| format!("{}: {reason}", edit()));
    }

    /// A variable is lost to the new code even if old code still has it.
    fn report_abandoned(&mut self, item: Item) {
        let (heap, before) = (self.heap, self.before);
        let is_variable = heap.pool.type_of(item) == Type::Variable;
        if before.has(item) && (is_variable || !self.after.has(item)) {
            let value = if is_variable { heap.pool.read(item) } else { item };
            let name = || heap.name(before.path(item), &|holder| before.path(holder));
            self.notes.dropped.add(|| format!("{} was {}", name(), heap.show(value)));
        }
    }

    /// A coroutine in the middle of old code counts once, and so does each other closure of old code.
    fn stale_code(&self) -> Vec<StaleCode> {
        let heap = self.heap;
        let code_status = |function| {
            (heap.pool.type_of(function) == Type::Closure).then(|| heap.code_status(heap.pool.prototype_of(function)))
        };
        let is_stale =
            |&function: &Item| matches!(code_status(function), Some(CodeStatus::Edited(_) | CodeStatus::Removed));
        let running: FxHashSet<Item> = self.after.calls.iter().flatten().copied().collect();
        let waiting = self.after.calls.iter().filter_map(|calls| calls.iter().copied().find(is_stale));
        let held = self.after.in_play().iter().copied().filter(|item| is_stale(item) && !running.contains(item));
        let mut counts: FxHashMap<(Item, bool), (Item, usize)> = FxHashMap::default();
        for (function, is_running) in waiting.map(|it| (it, true)).chain(held.map(|it| (it, false))) {
            counts.entry((heap.pool.prototype_of(function), is_running)).or_insert((function, 0)).1 += 1;
        }
        let mut found: BTreeMap<StaleCode, usize> = BTreeMap::new();
        for ((prototype, is_running), (function, count)) in counts {
            let (written, reason) = match heap.code_status(prototype) {
                CodeStatus::Edited(new) => match heap.variables_for(function, new) {
                    Err(name) if !is_running => {
                        (new, format!("its new code needs `{}`, which it has not captured", heap.text(name)))
                    }
                    _ => (new, "it is in the middle of a wait".to_owned()),
                },
                _ => (prototype, "it is no longer in the files".to_owned()),
            };
            let definition = heap.definition(written);
            let file = definition.file.as_deref().unwrap_or_default().to_owned();
            let name = heap.function_name(written).map(ToString::to_string);
            *found
                .entry(StaleCode { file, line: definition.compiled.first_line.max(1), name, reason, count: 0 })
                .or_default() += count;
        }
        found.into_iter().map(|(code, count)| StaleCode { count, ..code }).collect()
    }
}
