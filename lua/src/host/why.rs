//! What a trace has found, as a chain or as the reason that there is none.

use std::rc::Rc;

use ruleyard_runtime::cause::Fact;
use ruleyard_runtime::{EventKind, Id, Kind};

use super::Host;
use crate::diagnostic::{Diagnostic, nearest};
use crate::engine::report::Interest;
use crate::engine::trace::Trace;
use crate::engine::trace::question::{Key, Question, Topic};
use crate::schema::schema;
use crate::schema::val::Val;

/// One step of a chain of causes.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Link {
    /// The tick in which it happened.
    pub tick: u64,
    /// That tick's time.
    pub time: f64,
    /// An event's own name, or `write`, `call`, `state`, `key`, `lua`, `say`, `game`, `reload` or `declared`.
    pub event: &'static str,
    /// The thing that it concerns.
    pub path: Option<String>,
    /// The file and the line of its statement.
    pub line: Option<(String, u32)>,
    /// `fuse rose`, or `trap.lua:7`.
    pub title: String,
    /// `1 s after lever`, or `victim:damage(50)`.
    pub detail: String,
    /// Further lines, such as a sensor's near misses.
    pub remarks: Vec<String>,
}

impl Link {
    /// All that it says, on one line.
    pub fn text(&self) -> String {
        let head = format!("{} {}", self.title, self.detail);
        std::iter::once(head.trim_end()).chain(self.remarks.iter().map(String::as_str)).collect::<Vec<_>>().join("; ")
    }

    pub(crate) fn save(tick: u64, time: f64, detail: String) -> Self {
        Self { tick, time, event: "reload", title: SAVED.to_owned(), detail, ..Self::default() }
    }
}

pub(super) const SAVED: &str = "the files were saved";

/// What one trace has come to.
pub(crate) struct Finding {
    /// Newest first.
    pub chain: Result<Vec<Link>, Diagnostic>,
    /// Whether a trace from an earlier tick could tell more.
    pub is_partial: bool,
    /// The tick to follow line by line, to find the statement that made a change.
    pub needs_lines: Option<u64>,
}

/// Why there is no chain.
enum Absence {
    /// It may have happened before the trace.
    SoFar(Diagnostic),
    Certain(Diagnostic),
}

impl Host {
    /// What must be reported for a trace to see what is asked about.
    pub(crate) fn interest_for(question: &Question) -> Interest {
        Interest::Only(question.event_to_watch().map(|event| event.name().to_owned()).into_iter().collect())
    }

    /// Traces causes from here on, until a checkpoint from before is restored.
    pub(crate) fn start_tracing(&mut self, question: Rc<Question>, lines_at: Option<u64>) {
        self.engine.start_tracing(question, !self.state.started, lines_at);
    }

    pub(crate) fn finding(&self, from_start: bool) -> Finding {
        self.engine.probe_rules();
        let trace = self.engine.trace().clone();
        match self.facts(&trace) {
            Ok(facts) => {
                let mut links: Vec<_> =
                    facts.iter().filter(|fact| !fact.is_untraced()).map(|fact| self.link(fact, &trace)).collect();
                let change = trace.probe.change.as_ref().filter(|_| thing_to_explain(&trace).is_none());
                match (links.first_mut(), change) {
                    (Some(first), Some(change)) if first.detail.is_empty() => first.detail.clone_from(change),
                    (Some(first), Some(change)) => {
                        first.remarks.insert(0, format!("{}: {change}", trace.question.text));
                    }
                    _ => {}
                }
                let is_partial = !from_start && facts.iter().any(Fact::is_untraced);
                Finding { chain: Ok(links), is_partial, needs_lines: trace.probe.needs_lines }
            }
            Err(Absence::SoFar(problem)) => Finding { chain: Err(problem), is_partial: !from_start, needs_lines: None },
            Err(Absence::Certain(problem)) => Finding { chain: Err(problem), is_partial: false, needs_lines: None },
        }
    }

    fn facts(&self, trace: &Trace) -> Result<Vec<Fact>, Absence> {
        if let Some(id) = thing_to_explain(trace) {
            let ending = trace.ending.as_ref().map(|ending| Fact::chain(std::slice::from_ref(ending)));
            let mut facts = ending.unwrap_or_else(|| self.world().explain_state(id));
            // The variable may have been set before the trace.
            facts.extend(trace.thing.is_none().then(|| Fact::clone(&Fact::untraced())));
            return Ok(facts);
        }
        match trace.found.iter().nth_back(trace.question.later) {
            Some(found) => Ok(Fact::chain(std::slice::from_ref(found))),
            None if trace.question.tick.is_some() => Err(Absence::Certain(Diagnostic::new(
                "it has no cause in the run, since playing again does not give it",
            ))),
            None => Err(self.absence(trace)),
        }
    }

    fn link(&self, fact: &Fact, trace: &Trace) -> Link {
        let note = &fact.note;
        let path = note.path.as_deref().map(str::to_owned);
        let mut line = note.line.as_ref().map(|(file, number)| (file.to_string(), *number));
        let title = match (&note.title, &line) {
            (Some(title), _) => title.to_string(),
            (None, Some((file, number))) => format!("{file}:{number}"),
            (None, None) => format!("{} {}", path.as_deref().unwrap_or("world"), note.verb),
        };
        let saved = trace.saves.get(&fact.order).map(String::as_str);
        let mut detail = saved.or(note.detail.as_deref()).unwrap_or_default().to_owned();
        if let Some((file, number, text)) =
            note.subject.filter(|_| note.event == "declared").and_then(|id| self.origin(id))
        {
            let more = if text.trim().chars().count() > 100 { "…" } else { "" };
            detail = format!("{file}:{number}  {:.100}{more}", text.trim());
            line = Some((file, number));
        }
        let mut remarks = note.remarks.clone();
        remarks.extend((fact.repeats > 0).then(|| format!("and {} before", times(fact.repeats))));
        remarks.extend((fact.skipped > 0).then(|| format!("{} earlier links are left out here", fact.skipped)));
        // What a handler does late in a tick is reported in the next, which may not have come.
        let (tick, time) = if fact.tick > self.tick() { (self.tick(), self.time()) } else { (fact.tick, fact.time) };
        Link { tick, time, event: note.event, path, line, title, detail, remarks }
    }

    fn absence(&self, trace: &Trace) -> Absence {
        let what = &trace.question.text;
        let span = format!("in the first {} s", (self.time() * 100.0).round() / 100.0);
        let never = Diagnostic::new(format!("`{what}` never happened {span}"));
        match &trace.question.topic {
            Topic::Report { .. } => Absence::SoFar(never),
            Topic::Event { path, .. } if path.contains('*') => Absence::SoFar(never),
            Topic::Event { path, event } => {
                let unfindable =
                    || self.things().find(|&id| self.world().path(id) == *path).and_then(|id| self.world().kind(id));
                let Some(kind) = trace.thing.map(|(_, kind)| kind).or_else(unfindable) else {
                    let problem = Diagnostic::new(format!("`{what}` never happened: there is no thing `{path}`"));
                    return Absence::SoFar(self.suggest_name(problem, path, trace, Vec::new()));
                };
                self.missing_event(never, path, kind, *event, trace)
            }
            Topic::Value { keys } => self.missing_change(keys, &span, trace),
        }
    }

    fn missing_event(&self, never: Diagnostic, path: &str, kind: Kind, event: EventKind, trace: &Trace) -> Absence {
        let events = &schema(kind).events;
        if !events.contains(&event) {
            let problem =
                format!("`{}` never happens: {} \"{path}\" has no such event", trace.question.text, kind.name());
            let valid: Vec<_> = events.iter().map(|event| event.name()).collect();
            return Absence::Certain(Diagnostic::new(problem).help(format!("use one of: {}", valid.join(", "))));
        }
        let is_unheard = trace.thing.is_some_and(|(id, _)| self.world().subscribers(id, event).is_empty());
        let last_edge = trace.thing.and_then(|(id, _)| self.world().cause_of_field(id, "active"));
        Absence::SoFar(match event {
            _ if last_edge.is_some_and(|edge| edge.tick > self.tick() && edge.note.event == event.name()) => {
                never.help("it is due in the next tick")
            }
            EventKind::Rise | EventKind::Fall => {
                never.help(format!("ask why of `{path}`, to see what keeps it as it is"))
            }
            EventKind::Enter | EventKind::Sensor => never.help(format!("ask why of `{path}`, to see its near misses")),
            _ if trace.spawned.contains(path) => {
                never.help(format!("for any of that name, ask `{path}*:{}`", event.name()))
            }
            EventKind::Collide if is_unheard => never.help("only an object with a `collide` handler has that event"),
            _ => never,
        })
    }

    fn missing_change(&self, keys: &[(Key, usize)], span: &str, trace: &Trace) -> Absence {
        let Trace { question, probe, thing, .. } = trace;
        let what = &question.text;
        let first = keys[0].0.name();
        let is_global = !self.engine.sandbox_table("env").get(first).is_nil();
        if thing.is_none() && !probe.has_variable && !is_global {
            if self.world().list(Kind::Rule).iter().any(|&rule| self.world().name(rule) == what) {
                let help = format!("ask of a door or a signal that it needs; for a broken rule, ask `error:{what}`");
                return Absence::SoFar(Diagnostic::new(format!("`{what}` is a goal or a rule")).help(help));
            }
            let problem = Diagnostic::new(format!("cannot explain `{what}`: there is no thing or variable `{first}`"));
            let mut variables = if first.contains('/') { Vec::new() } else { self.local_names() };
            let builtins = self.engine.sandbox_table("builtins");
            variables.extend(self.global_names().into_iter().filter(|name| builtins.get(name).is_nil()));
            return Absence::SoFar(self.suggest_name(problem, first, trace, variables));
        }
        if let Some(index) = probe.reading.missing {
            let holder = &what[..keys[index - 1].1];
            let key = what[holder.len()..keys[index].1].trim_start_matches('.');
            let problem = Diagnostic::new(format!("`{what}` never changed {span}: `{holder}` has no field `{key}`"));
            let problem = problem.suggest(key, self.engine.names_after(index).iter().map(String::as_str));
            // A table may have had the field and lost it.
            let is_of_thing = thing.is_some() && index == probe.path_keys;
            return if is_of_thing { Absence::Certain(problem) } else { Absence::SoFar(problem) };
        }
        let problem = Diagnostic::new(format!("`{what}` never changed {span}: it is {}, as declared", probe.shown));
        let origin = probe.reading.field.and_then(|(id, _)| self.origin(id));
        Absence::SoFar(match origin {
            Some((file, line, source)) => {
                Diagnostic { line: Some(line), source: Some(source), ..problem.in_file(file) }
            }
            None => problem,
        })
    }

    fn things(&self) -> impl Iterator<Item = Id> {
        let kinds = Kind::ALL
            .iter()
            .filter(|kind| !matches!(kind, Kind::World | Kind::Subscription | Kind::Readout | Kind::Rule));
        kinds.flat_map(|&kind| self.world().list(kind).to_vec())
    }

    fn local_names(&self) -> Vec<String> {
        let roots = self.engine.lua().list(self.engine.script_roots());
        let names = self.engine.library_table("lib.why", "names", &[&roots]);
        let names = names.iter().flat_map(|names| names.entries().map(|(name, _)| name.as_name().into_owned()));
        names.filter(|name| name != "_ENV").collect()
    }

    /// Paths whose last piece was given come first, since it is easy to forget what holds a thing.
    fn suggest_name(&self, problem: Diagnostic, given: &str, trace: &Trace, mut names: Vec<String>) -> Diagnostic {
        const MAX_PATHS: usize = 20_000;
        let paths: Vec<_> = self.things().take(MAX_PATHS).map(|id| self.world().path(id)).collect();
        let last_piece = |path: &'_ str| path.rsplit('/').next().unwrap_or_default().to_owned();
        let same_end = paths.iter().find(|path| last_piece(path) == last_piece(given)).cloned();
        names.extend(paths.into_iter().chain(trace.spawned.iter().cloned()));
        names.sort();
        names.dedup();
        let near = nearest(given, names.iter().map(String::as_str)).map(str::to_owned);
        match same_end.or(near) {
            Some(name) => problem.help(format!("did you mean `{name}`?")),
            None => problem.suggest(given, names.iter().map(String::as_str)),
        }
    }
}

/// The thing whose state is asked about: one that is named by its path, or by a variable that never changed.
fn thing_to_explain(trace: &Trace) -> Option<Id> {
    let Topic::Value { keys } = &trace.question.topic else { return None };
    match (trace.thing, &trace.probe.reading.value) {
        (Some((id, _)), _) => (trace.probe.path_keys == keys.len()).then_some(id),
        (None, &Val::Thing(id)) if trace.found.is_empty() && keys.len() == 1 => Some(id),
        _ => None,
    }
}

fn times(count: u64) -> String {
    if count == 1 { "once".to_owned() } else { format!("{count} times") }
}
