//! What a handler acts on account of: what began it, what it has waited for, and what its conditions have read.

use std::rc::Rc;

use ruleyard_runtime::cause::{Cause, Causes, Fact, Note};
use ruleyard_runtime::{EventKind, Id, Subscription};
use rustc_hash::FxHashSet;

use crate::engine::{Engine, Root, SourceLine};
use crate::formats::syntax::conditions::{Condition, conditions};
use crate::vm::{Thread, Value};

const MAX_INFLUENCES: usize = 64;

/// One call of a handler, through all its waits.
#[derive(Clone)]
pub(super) struct Run {
    trigger: Cause,
    influences: Vec<Influence>,
    /// Where it last began to wait.
    wait: Option<SourceLine>,
    /// Whether it works out a value, to which all that it reads contributes.
    is_formula: bool,
}

#[derive(Clone)]
struct Influence {
    /// The line of a wait, or the first of a condition.
    line: SourceLine,
    /// The last line that depends on it. `None` if all that follows does.
    reach: Option<u32>,
    /// What was read. It is empty for a wait.
    field: &'static str,
    cause: Cause,
}

impl Run {
    fn new(trigger: Cause) -> Self {
        Self { trigger, influences: Vec::new(), wait: None, is_formula: false }
    }

    /// Of those from one place it keeps the last `keep`, so that each round of a loop stands by itself.
    fn add(&mut self, new: Influence, keep: usize) {
        let same = |old: &Influence| old.line == new.line && old.field == new.field;
        if self.influences.iter().filter(|old| same(old)).count() >= keep {
            let oldest = self.influences.iter().position(same).unwrap_or(0);
            if new.field.is_empty() {
                self.influences.truncate(oldest);
            } else {
                self.influences.remove(oldest);
            }
        } else if self.influences.len() == MAX_INFLUENCES {
            self.influences.remove(0);
        }
        self.influences.push(new);
    }

    /// What has led to the statement at the end of these calls, beside the trigger.
    pub fn causes_at(&self, lines: &[SourceLine]) -> impl Iterator<Item = Cause> {
        let bears = |influence: &&Influence| {
            let Influence { line: first, reach, .. } = influence;
            let is_within =
                |reach, line: &SourceLine| line.file == first.file && (first.number..=reach).contains(&line.number);
            reach.is_none_or(|reach| lines.iter().any(|line| is_within(reach, line)))
        };
        self.influences.iter().filter(bears).map(|influence| influence.cause.clone())
    }
}

impl Engine {
    /// Runs a handler from its start, or with no `function` from its wait, until it next stops.
    #[cold]
    pub(in crate::engine) fn trace_handler<R>(
        &self,
        worker: &Thread,
        owner: Id,
        function: Option<&Value>,
        run_worker: impl FnOnce() -> R,
    ) -> R {
        let worker = Value::Thread(worker.clone());
        let key = self.lua.age(&worker);
        let run = if function.is_some() { Run::new(self.trigger_of(owner)) } else { self.resumed_run(key) };
        let trigger = run.trigger.clone();
        self.trace_mut().run = Some(run);
        self.probe_handler(function.unwrap_or(&worker));
        let result = self.because(Some(trigger), run_worker);
        let mut trace = self.trace_mut();
        if let Some(run) = trace.run.take().filter(|_| self.is_about_to_wait()) {
            trace.parked.insert(key, run);
        }
        if trace.parked.len() > 2 * trace.parked_kept + 1024 {
            let waiting = self.table(Root::Waiting);
            let waiting: FxHashSet<_> = waiting.entries().map(|(_, worker)| self.lua.age(&worker)).collect();
            trace.parked.retain(|age, _| *age == key || waiting.contains(age));
            trace.parked_kept = trace.parked.len();
        }
        result
    }

    fn trigger_of(&self, owner: Id) -> Cause {
        let mut world = self.world_mut();
        let event = world.cause().unwrap_or_else(Fact::untraced);
        match world.get::<Subscription>(owner) {
            // That there was a tick says nothing.
            Some(Subscription { event: EventKind::Tick, .. }) => world.cause_of_making(owner),
            Some(Subscription { once: true, .. }) => {
                let made = Some(world.cause_of_making(owner)).filter(|made| made.note.event != "declared");
                world.add_fact(Note::default(), made.into_iter().chain([event]).collect())
            }
            _ => event,
        }
    }

    fn resumed_run(&self, key: i64) -> Run {
        let mut run = self.trace_mut().parked.remove(&key).unwrap_or_else(|| Run::new(Fact::untraced()));
        if let Some(cause) = self.world().cause() {
            let line = run.wait.take().unwrap_or_else(|| self.program().sources.at("", 0));
            run.add(Influence { line, reach: None, field: "", cause }, 1);
        }
        run
    }

    /// Called as the running handler asks to wait for an event.
    #[cold]
    pub(in crate::engine) fn trace_wait(&self) {
        let line = self.caller();
        if let Some(run) = &mut self.trace_mut().run {
            run.wait = line;
        }
    }

    /// Runs the function that works out the value of `id`. What the caller does next comes of all that it read.
    pub fn trace_formula<R>(&self, id: Id, function: impl FnOnce() -> R) -> R {
        if !self.is_tracing() {
            return function();
        }
        let made = self.world().cause_of_making(id);
        self.trace_mut().run = Some(Run { is_formula: true, ..Run::new(made.clone()) });
        let result = self.because(Some(made.clone()), function);
        self.trace_mut().probe.leave_script();
        let read: Causes = self.trace_mut().run.take().map(|run| run.causes_at(&[]).collect()).unwrap_or_default();
        let mut world = self.world_mut();
        let cause = if read.is_empty() { made } else { world.add_fact(Note::default(), read) };
        world.set_cause(Some(cause));
        result
    }

    /// Called as a script reads a field of a thing.
    #[cold]
    pub fn trace_read(&self, id: Id, field: &'static str) {
        let Some(is_formula) = self.trace().run.as_ref().map(|run| run.is_formula) else { return };
        let Some(cause) = self.world().cause_of_field(id, field) else { return };
        let lines = self.lines(false);
        let (line, reach, keep) = match lines.iter().find_map(|line| Some((line, self.condition_at(line)?))) {
            _ if is_formula && !lines.is_empty() => (lines[0].clone(), None, MAX_INFLUENCES),
            Some((line, condition)) => {
                let at = |number| SourceLine { file: line.file.clone(), number };
                let program = self.program();
                let text =
                    (condition.first_line..=condition.last_line).filter_map(|line| program.sources.line(&at(line)));
                let mentions: usize = text.map(|text| text.matches(field).count()).sum();
                (at(condition.first_line), Some(condition.reach), mentions.max(1))
            }
            None => return,
        };
        // What has always been so is no news, but it still takes the place of the last round's reading.
        let cause = if cause.note.event == "declared" { Cause::default() } else { cause };
        if let Some(run) = &mut self.trace_mut().run {
            run.add(Influence { line, reach, field, cause }, keep);
        }
    }

    fn condition_at(&self, line: &SourceLine) -> Option<Condition> {
        let mut trace = self.trace_mut();
        let of_file = trace
            .conditions
            .entry(line.file.clone())
            .or_insert_with(|| Rc::new(conditions(&self.program().files.text_read(&line.file).unwrap_or_default())));
        of_file.get(&line.number).copied()
    }
}
