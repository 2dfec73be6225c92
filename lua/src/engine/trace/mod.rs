//! The scripts' part in tracing causes, and watching for what a question is about.
//!
//! The world traces its own rules. Here each statement that acts on it becomes a fact, whose causes are what began its
//! handler, what that has waited for, and what the conditions around it have read. Nothing here changes a run.

mod handlers;
mod probe;
pub(crate) mod question;
mod statements;

use std::cell::{Ref, RefMut};
use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;
use std::sync::Arc;

use ruleyard_runtime::cause::{Cause, Causes, Note};
use ruleyard_runtime::{EventKind, Happening, Id, Kind, Step};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::report::What;
use super::{Engine, SourceLine};
use crate::formats::syntax::conditions::Condition;
use handlers::Run;
pub(crate) use probe::Probe;
use question::{Question, Topic, fits};
pub(crate) use statements::Statement;

/// A traced tick gets this many times the time limit, so that tracing makes no handler time out.
const SLOWDOWN: u32 = 100;
const MAX_NAMES: usize = 1000;

/// The lines of the calls under way, innermost first.
type Lines = SmallVec<[SourceLine; 4]>;

#[derive(Clone)]
pub(crate) struct Trace {
    pub question: Rc<Question>,
    /// The last match, after as many before it as the question needs.
    pub found: VecDeque<Cause>,
    /// The last thing at the path that is asked about, and its kind.
    pub thing: Option<(Id, Kind)>,
    /// What ended that thing, since the world may forget it.
    pub ending: Option<Cause>,
    /// The names of things that were spawned, to suggest.
    pub spawned: BTreeSet<String>,
    pub probe: Probe,
    /// What each save changed, by the order of its fact.
    pub saves: FxHashMap<u64, String>,
    run: Option<Run>,
    /// The handlers that wait, by the age of their coroutines.
    parked: FxHashMap<i64, Run>,
    /// How many were left when those that had been dropped were last cleared out.
    parked_kept: usize,
    conditions: FxHashMap<Arc<str>, Rc<FxHashMap<u32, Condition>>>,
    excerpts: FxHashMap<(SourceLine, &'static str), Arc<str>>,
}

impl Engine {
    #[inline]
    pub fn is_tracing(&self) -> bool {
        self.tracing.get()
    }

    /// Starts tracing, between ticks. In the tick `lines_at`, scripts are followed line by line.
    pub fn start_tracing(&self, question: Rc<Question>, from_start: bool, lines_at: Option<u64>) {
        self.world_mut().start_tracing(from_start);
        self.set_trace(Some(Box::new(Trace {
            question,
            found: VecDeque::new(),
            thing: None,
            ending: None,
            spawned: BTreeSet::new(),
            probe: Probe::new(lines_at),
            saves: FxHashMap::default(),
            run: None,
            parked: FxHashMap::default(),
            parked_kept: 0,
            conditions: FxHashMap::default(),
            excerpts: FxHashMap::default(),
        })));
        self.start_probe();
        if from_start {
            self.trace_origin("declared", "the script was loaded", None, || self.trace_reports_from(0));
        }
    }

    pub(super) fn set_trace(&self, trace: Option<Box<Trace>>) -> Option<Box<Trace>> {
        if self.tracing.replace(trace.is_some()) != trace.is_some() {
            self.lua.follow_lines(None);
            self.lua.budget().set_limit(self.time_limit());
        }
        self.trace.replace(trace)
    }

    pub(super) fn time_limit(&self) -> std::time::Duration {
        self.setup.limits.time.saturating_mul(if self.is_tracing() { SLOWDOWN } else { 1 })
    }

    /// The engine must be tracing.
    pub fn trace(&self) -> Ref<'_, Trace> {
        Ref::map(self.trace.borrow(), |trace| trace.as_deref().expect("the engine is tracing"))
    }

    fn trace_mut(&self) -> RefMut<'_, Trace> {
        RefMut::map(self.trace.borrow_mut(), |trace| trace.as_deref_mut().expect("the engine is tracing"))
    }

    /// Answers a step of the world as its effect.
    #[cold]
    pub fn trace_step<R>(&self, step: Step, answer: impl FnOnce(Step) -> R) -> R {
        self.probe_rules();
        let cause = self.world_mut().cause_of_step(&step);
        match (&step, &cause) {
            (Step::Event(event), Some(fact)) => {
                let kind = event.what.kind();
                self.note_event(
                    event.subject,
                    if kind == EventKind::FinalDamage { self.damage_event() } else { kind },
                    fact,
                );
                if event.what == Happening::Spawn {
                    self.note_name(event.subject);
                }
            }
            (Step::Adjust(hit), Some(fact)) => self.note_event(hit.target, EventKind::Damage, fact),
            _ => {}
        }
        self.because(cause, || answer(step))
    }

    /// A hit on an object with no `damage` handler raises no such event, and counts as one all the same.
    fn damage_event(&self) -> EventKind {
        match self.trace().question.topic {
            Topic::Event { event: EventKind::Damage, .. } => EventKind::Damage,
            _ => EventKind::FinalDamage,
        }
    }

    fn note_name(&self, id: Id) {
        let mut trace = self.trace_mut();
        if trace.spawned.len() < MAX_NAMES && !trace.spawned.contains(self.world().name(id)) {
            trace.spawned.insert(self.world().name(id).to_owned());
        }
    }

    fn because<R>(&self, cause: Option<Cause>, work: impl FnOnce() -> R) -> R {
        self.follow_lines_if_due();
        let before = self.world_mut().set_cause(cause);
        let result = work();
        self.probe_script();
        self.world_mut().set_cause(before);
        result
    }

    /// Does `work` as the effect of something that has no cause in the run: its start, or an input.
    pub fn trace_origin<R>(
        &self,
        event: &'static str,
        title: &str,
        detail: Option<&str>,
        work: impl FnOnce() -> R,
    ) -> R {
        if !self.is_tracing() {
            return work();
        }
        self.probe_rules();
        let note = Note { event, title: Some(title.into()), detail: detail.map(Into::into), ..Note::default() };
        let fact = self.world_mut().add_fact(note, Causes::new());
        if let Some(event) = EventKind::named(event) {
            self.note_event(Id::WORLD, event, &fact);
        }
        self.because(Some(fact), work)
    }

    /// Does a reload, whose statements are not traced: most run on another world.
    pub fn trace_reload<R>(&self, reload: impl FnOnce() -> R) -> R {
        let Some(mut trace) = self.trace.take() else { return reload() };
        self.tracing.set(false);
        self.lua.follow_lines(None);
        let reported = self.reports.borrow().len();
        let result = reload();
        trace.conditions.clear();
        trace.excerpts.clear();
        self.set_trace(Some(trace));
        self.probe_reload();
        self.trace_reports_from(reported);
        self.follow_lines_if_due();
        result
    }

    fn note_event(&self, subject: Id, kind: EventKind, fact: &Cause) {
        let is_wanted = match &self.trace().question.topic {
            Topic::Event { path, event } if *event == kind => {
                fits(path, &if subject == Id::WORLD { "world".to_owned() } else { self.world().path(subject) })
            }
            _ => false,
        };
        if is_wanted {
            self.note_found(fact.clone());
        }
    }

    fn note_found(&self, fact: Cause) {
        let mut trace = self.trace_mut();
        if trace.question.tick.is_some_and(|tick| tick != self.world().tick()) {
            return;
        }
        if trace.found.len() > trace.question.later {
            trace.found.pop_front();
        }
        trace.found.push_back(fact);
    }

    /// Takes in what a load has reported, since a load is not traced.
    fn trace_reports_from(&self, first: usize) {
        let reports = self.reports.borrow()[first..].to_vec();
        for report in reports {
            self.note_report(&report.what, report.logged_at.as_ref().map(|(file, number)| (&**file, *number)));
        }
    }

    /// Called with each log line, warning, error and reload.
    #[cold]
    pub fn trace_report(&self, what: &What) {
        self.note_report(what, None);
    }

    fn note_report(&self, what: &What, logged_at: Option<(&str, u32)>) {
        let (event, text, problem) = match what {
            What::Log(text) => ("log", text, None),
            What::Warn(problem) => ("warn", &problem.message, Some(problem)),
            What::Error(problem) => ("error", &problem.message, Some(problem)),
            What::Reload(Ok(changes)) => {
                let saved = self.world().cause().map(|save| (save.order, changes.changed.join(", ")));
                return self.trace_mut().saves.extend(saved);
            }
            _ => return,
        };
        if !matches!(&self.trace().question.topic, Topic::Report { name, text: part } if *name == event && text.contains(part))
        {
            return;
        }
        let mut lines = self.lines(false);
        if let Some((file, number)) =
            problem.and_then(|problem| problem.file.as_deref().zip(problem.line)).or(logged_at)
        {
            lines.insert(0, self.program().sources.at(file, number));
        }
        let title = lines.is_empty().then(|| event.into());
        let detail = Some(format!("{event}: {text:.200}").into());
        self.note_found(self.add_statement(Note { event, title, detail, ..Note::default() }, &lines));
    }

    /// The lines of scripts that have led here. With `skip_first`, less the innermost call of a Lua function.
    fn lines(&self, mut skip_first: bool) -> Lines {
        const MAX_CALLS: usize = 16;
        let mut lines = Lines::new();
        let program = self.program();
        self.lua.find_in_calls(false, |call| {
            let file = Some(&call.source).filter(|_| !std::mem::take(&mut skip_first))?.strip_prefix('@')?;
            lines.push(program.sources.at(file, call.line));
            (lines.len() == MAX_CALLS).then_some(())
        });
        lines
    }
}
