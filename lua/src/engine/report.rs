//! What a host tells its caller.

use std::fmt;
use std::sync::Arc;

use ruleyard_runtime::{CombatEntry, Effect, EventKind, Happening, Id, World};
use serde::Serialize;

use crate::diagnostic::Diagnostic;
use crate::formats::data::{Data, push_json_line};
use crate::schema::events;
use crate::schema::val::Val;

/// One event of a run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The tick that it happened in.
    pub tick: u64,
    /// That tick's time.
    pub time: f64,
    /// The thing that it concerns, if any.
    pub subject: Option<Id>,
    /// That thing's path.
    pub path: Option<String>,
    /// What happened.
    pub what: What,
    /// For a log line, the file and the line of the script that logged it.
    pub logged_at: Option<(Arc<str>, u32)>,
}

impl Report {
    /// One that concerns no thing.
    pub(crate) fn new(tick: u64, time: f64, what: What) -> Self {
        Self { tick, time, subject: None, path: None, what, logged_at: None }
    }

    /// The name of the event, such as `log` or `rise`.
    pub fn name(&self) -> &str {
        match &self.what {
            What::Start { .. } => "start",
            What::End { .. } => "end",
            What::Log(_) => "log",
            What::Warn(_) => "warn",
            What::Error(_) => "error",
            What::Console { .. } => "console",
            What::Reload(_) => "reload",
            What::Combat(_) => "combat",
            What::World { event, .. } => event,
        }
    }
}

/// What a [`Report`] says.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[expect(
    clippy::large_enum_variant,
    reason = "programs match on `Combat` as it is, and a box would slow a flood of hits"
)]
pub enum What {
    /// The run has begun.
    #[non_exhaustive]
    Start {
        /// Its seed.
        seed: u64,
        /// Its ticks in a second.
        rate: f64,
    },
    /// The run is over.
    #[non_exhaustive]
    End {
        /// A hash of the world's state, and of all that was logged.
        hash: u64,
        /// What was passed to `world:finish`.
        results: Vec<(String, Data)>,
    },
    /// A script logged this.
    Log(String),
    /// A script, or the engine, warns of this.
    Warn(Diagnostic),
    /// A handler failed, or a limit was passed.
    Error(Diagnostic),
    /// A line of Lua from outside was run.
    #[non_exhaustive]
    Console {
        /// The line.
        line: String,
        /// What it gave, as text.
        result: Result<String, Diagnostic>,
    },
    /// The files were reloaded, or could not be.
    Reload(Result<Changes, Diagnostic>),
    /// An entry of the combat log.
    Combat(CombatReport),
    /// Something happened in the world.
    #[non_exhaustive]
    World {
        /// The event's name.
        event: &'static str,
        /// Its details, with paths for things.
        fields: Vec<(&'static str, Data)>,
        /// The same, typed. It happened to the report's [`subject`](Report::subject), or else to the world.
        happening: Happening,
    },
}

impl What {
    /// The text of a log line or a warning.
    pub(crate) fn logged(&self) -> Option<&str> {
        match self {
            Self::Log(text) | Self::Warn(Diagnostic { message: text, .. }) => Some(text),
            _ => None,
        }
    }

    pub(crate) fn of(world: &World, subject: Id, what: &Happening) -> Self {
        if let Happening::Combat(entry) = what {
            return Self::Combat(CombatReport::new(world, entry));
        }
        let mut fields = Vec::new();
        for (name, value) in events::arguments(world, subject, what) {
            match value {
                Val::Record(parts) => fields.extend(parts.into_iter().filter_map(|(name, value)| match name {
                    std::borrow::Cow::Borrowed(name) => Some((name, value.to_data(world))),
                    std::borrow::Cow::Owned(_) => None,
                })),
                Val::List(found) => fields.push((
                    name,
                    Data::List(found.iter().filter_map(|one| one.to_data(world).get("object").cloned()).collect()),
                )),
                Val::Nil => {}
                other => fields.push((name, other.to_data(world))),
            }
        }
        if let Some(Effect { stacks, remaining, source, .. }) = applied_effect(world, what) {
            let more = [("stacks", Val::from(stacks)), ("remaining", remaining.into()), ("source", source.into())];
            let given = more.into_iter().filter(|(_, value)| *value != Val::Nil);
            fields.extend(given.map(|(name, value)| (name, value.to_data(world))));
        }
        Self::World { event: what.kind().name(), fields, happening: what.clone() }
    }
}

fn applied_effect(world: &World, what: &Happening) -> Option<Effect> {
    if let Happening::Apply(effect) = *what { world.get(effect) } else { None }
}

/// What a reload did. Each list stops at 200 entries, with one more that counts the rest.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Changes {
    /// What was declared differently, such as `turret/eye range 8 → 12`.
    pub changed: Vec<String>,
    /// Each value that play had made, and that an edit replaced.
    pub dropped: Vec<String>,
    /// Each edit that has had no effect on the live run, with the reason.
    pub unapplied: Vec<String>,
    /// How many callbacks still run code that the files no longer hold.
    pub stale: usize,
    /// Where that code is, by file and line. The list stops at 200 functions.
    pub stale_code: Vec<StaleCode>,
    /// `None` if it would be no shorter.
    pub(crate) brief: Option<Box<Self>>,
}

impl Changes {
    /// The same for people to read: what was done alike to many things of one name is one entry, with a count.
    #[doc(hidden)]
    pub fn in_brief(&self) -> &Self {
        self.brief.as_deref().unwrap_or(self)
    }
}

/// A function that still runs as it was before a save.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct StaleCode {
    /// Its file.
    pub file: String,
    /// The line on which it starts; if it has been removed, the one on which it last did.
    pub line: u32,
    /// What the text calls it, if anything.
    pub name: Option<String>,
    /// Why it could not take its new code, such as `it is in the middle of a wait`.
    pub reason: String,
    /// How many callbacks run it.
    pub count: usize,
}

impl fmt::Display for StaleCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{} {}", self.file, self.line, self.name.as_deref().unwrap_or("a function"))?;
        if self.count > 1 {
            write!(f, " (×{})", self.count)?;
        }
        write!(f, ": {}", self.reason)
    }
}

/// An entry of the combat log, with what a reader needs beside it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CombatReport {
    /// The entry.
    pub entry: CombatEntry,
    /// The path of what dealt it; for a projectile, of what fired that.
    pub source: Option<String>,
    /// The path of what took it.
    pub target: String,
    /// The name of the hit.
    pub label: Option<String>,
    /// The target's health or points after this tick's hits, and the most that it can have.
    pub pool: Option<(f64, f64)>,
    /// The entry as scripts get it.
    pub json: Data,
}

impl CombatReport {
    pub(crate) fn new(world: &World, entry: &CombatEntry) -> Self {
        let is_projectile =
            |id: Id| world.get::<ruleyard_runtime::Object>(id).is_some_and(|object| object.impact.is_some());
        let source = entry.hit.source.map(|source| entry.rezzer.filter(|_| is_projectile(source)).unwrap_or(source));
        Self {
            entry: entry.clone(),
            source: source.map(|source| world.path(source)),
            target: world.path(entry.hit.target),
            label: events::hit_label(world, &entry.hit).as_deref().map(str::to_owned),
            pool: world.pool(entry.hit.target),
            json: entry_data(world, entry),
        }
    }

    /// Adds its line of the combat log to `lines`.
    pub(crate) fn push_line(&self, tick: u64, time: f64, lines: &mut Vec<u8>) {
        #[derive(Serialize)]
        struct Line<'a> {
            tick: u64,
            time: f64,
            #[serde(flatten)]
            entry: &'a Data,
            source_path: Option<&'a str>,
            target_path: &'a str,
        }
        let source_path = self.source.as_deref();
        push_json_line(lines, &Line { tick, time, entry: &self.json, source_path, target_path: &self.target });
    }
}

pub(crate) fn entry_data(world: &World, entry: &CombatEntry) -> Data {
    Data::of_json_value(world.combat_fields(entry))
}

/// Which events to report. It never changes a run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Interest {
    /// `start`, `end`, `log`, `warn`, `error`, `console` and `reload`.
    Essential,
    /// All but those that come in floods, `tick`, `change`, `enter` and `leave`, `final_damage`, which `combat` repeats,
    /// and `release`, which follows every `press`.
    #[default]
    Default,
    /// The essential ones, and those with these names.
    Only(Vec<String>),
}

pub(crate) const ESSENTIAL: [&str; 7] = ["start", "end", "log", "warn", "error", "console", "reload"];

/// The world's events that can be reported.
pub(crate) fn reportable() -> impl Iterator<Item = EventKind> {
    use EventKind::{Damage, Finish, Reload, Start};
    EventKind::ALL.iter().copied().filter(|event| !matches!(event, Start | Reload | Finish | Damage))
}

impl Interest {
    /// The essential events, and those of these kinds.
    pub fn only(kinds: impl IntoIterator<Item = EventKind>) -> Self {
        Self::Only(kinds.into_iter().map(|kind| kind.name().into()).collect())
    }

    pub(crate) fn events(&self) -> Vec<EventKind> {
        use EventKind::{Change, Enter, FinalDamage, Leave, Release, Tick};
        let wanted = |event: &EventKind| match self {
            Self::Essential => false,
            Self::Default => !matches!(event, Tick | Change | Enter | Leave | FinalDamage | Release),
            Self::Only(names) => names.iter().any(|name| name == event.name()),
        };
        reportable().filter(wanted).collect()
    }
}
