//! Watching the field or the variable that is asked about, and telling what changed it.
//!
//! It is read around each step, handler and statement. That names the statement for a field of a thing. For a Lua
//! value it names only the tick, so the trace is made once more, with that one tick followed line by line.

use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use ruleyard_runtime::cause::{Cause, Note};
use ruleyard_runtime::{DVec3, Id};
use rustc_hash::FxBuildHasher;

use super::Lines;
use super::question::{Key, Topic};
use super::statements::shortened;
use crate::engine::{Engine, Root};
use crate::error::Result;
use crate::formats::syntax::excerpt::assignment_on;
use crate::schema::schema;
use crate::schema::table::Stored;
use crate::schema::val::Val;
use crate::vm::{CallSite, Frame, Outcome, Table, Value};

#[derive(Clone, Default)]
pub(crate) struct Probe {
    pub reading: Reading,
    /// That reading in words, which cannot be had once it has changed.
    pub shown: String,
    /// The value before and after the last change.
    pub change: Option<String>,
    /// The tick of that change, if only following its lines can tell what made it.
    pub needs_lines: Option<u64>,
    /// How many keys of the question are the path of its thing.
    pub path_keys: usize,
    /// Whether a variable of the name has been seen.
    pub has_variable: bool,
    lines_at: Option<u64>,
    /// Where the script was when it was last looked at, while its lines are followed.
    lines: Lines,
}

#[derive(Clone, Default)]
pub(crate) struct Reading {
    pub value: Val,
    /// For a table or a function, a hash of which one it is and of what it holds.
    mark: u64,
    /// The last field of a thing that the way to it has passed.
    pub field: Option<(Id, &'static str)>,
    /// The first key that names nothing.
    pub missing: Option<usize>,
}

/// What a key is looked up in.
enum Holder<'a> {
    Lua(Value<'a>),
    Plain(Val),
}

impl Probe {
    pub(super) fn new(lines_at: Option<u64>) -> Self {
        Self { lines_at, ..Self::default() }
    }

    /// What changes next is not the work of the line that ran last.
    pub(super) fn leave_script(&mut self) {
        self.lines.clear();
    }
}

impl Reading {
    #[expect(clippy::eq_op, reason = "a value that holds NaN is unequal to itself")]
    fn is_same(&self, other: &Self) -> bool {
        let both_nan = || self.value != self.value && other.value != other.value;
        self.mark == other.mark && (self.value.is_equivalent(&other.value) || both_nan())
    }
}

/// Our own library is not followed, since it may run while the world is borrowed.
fn visit_line(frame: Frame) -> Result<Outcome> {
    let engine = Engine::of(frame);
    let is_returning = frame.get(0).is_truthy();
    let mut skip = is_returning;
    let is_script = |call: CallSite| (!std::mem::take(&mut skip)).then(|| !call.source.starts_with("=ruleyard"));
    if frame.lua().find_in_calls(false, is_script) == Some(true) {
        engine.probe_script();
        let lines = engine.lines(is_returning);
        engine.trace_mut().probe.lines = lines;
    }
    frame.done()
}

impl Engine {
    pub(super) fn start_probe(&self) {
        self.find_thing();
        self.bind_variable(self.script_roots().into_iter().map(Value::Table), false);
        self.take_reading();
    }

    /// Watches the local of the question's name that is under `roots`, if there is one. With `is_handler`, the search
    /// stays among functions. Tells whether that is another variable than before.
    fn bind_variable<'a>(&'a self, roots: impl Iterator<Item = Value<'a>>, is_handler: bool) -> bool {
        let question = self.trace().question.clone();
        let (Topic::Value { keys }, None) = (&question.topic, self.trace().thing) else { return false };
        let search = if is_handler { "bind_in_handler" } else { "bind" };
        let bound = self
            .call_library("lib.why", search, &[&self.lua.list(roots), &keys[0].0.name()])
            .is_ok_and(|bound| bound.is_truthy());
        self.trace_mut().probe.has_variable |= bound;
        bound
    }

    /// Keeps to the thing that it has, even if that has been destroyed, until another takes the path.
    fn find_thing(&self) {
        let mut trace = self.trace_mut();
        let world = self.world();
        if let Some((id, _)) = trace.thing {
            if world.alive(id) {
                return;
            }
            if trace.ending.is_none() {
                trace.ending = world.cause_of_field(id, "alive");
            }
        }
        let question = trace.question.clone();
        let find = |path: &str| world.find(Id::WORLD, path).or((path == "world").then_some(Id::WORLD));
        let found = match &question.topic {
            Topic::Event { path, .. } => find(path).map(|id| (id, 0)),
            Topic::Value { keys } => {
                (1..=keys.len()).rev().find_map(|count| Some((find(&question.text[..keys[count - 1].1])?, count)))
            }
            Topic::Report { .. } => None,
        };
        if let Some((id, path_keys)) = found {
            trace.thing = world.kind(id).map(|kind| (id, kind));
            trace.ending = None;
            trace.probe.path_keys = path_keys;
        }
    }

    /// Follows these keys, running nothing of the script's. `None` if their thing has been forgotten.
    fn follow_keys(&self, keys: &[(Key, usize)], reading: &mut Reading) -> Option<Holder<'_>> {
        let (thing, path_keys) = (self.trace().thing, self.trace().probe.path_keys);
        let (mut holder, first) = match thing {
            Some((id, _)) => (self.world().kind(id).map(|_| Holder::Plain(Val::Thing(id)))?, path_keys),
            None => (Holder::Lua(self.variable(keys[0].0.name())), 1),
        };
        for (index, (key, _)) in keys.iter().enumerate().skip(first) {
            holder = self.look_up(holder, key, reading).unwrap_or_else(|| {
                reading.missing.get_or_insert(index);
                Holder::Plain(Val::Nil)
            });
        }
        Some(holder)
    }

    /// A local comes before a global of ours, and after one of the script's own.
    fn variable(&self, name: &str) -> Value<'_> {
        let global = self.sandbox_table("env").get(name);
        let has_local = self.trace().probe.has_variable;
        if has_local && (global.is_nil() || !self.sandbox_table("builtins").get(name).is_nil()) {
            return self.call_library("lib.why", "read", &[]).unwrap_or_default();
        }
        global
    }

    fn look_up<'a>(&'a self, holder: Holder<'a>, key: &Key, reading: &mut Reading) -> Option<Holder<'a>> {
        let plain = match holder {
            Holder::Lua(Value::Table(table)) => {
                let table = self.unfrozen(&table);
                let value = match key {
                    Key::Name(name) => table.get(name),
                    Key::Index(index) => table.get_index(*index),
                };
                return (!value.is_nil()).then_some(Holder::Lua(value));
            }
            Holder::Lua(other) => self.val(&other),
            Holder::Plain(plain) => plain,
        };
        let axis = |vector: DVec3| ["x", "y", "z"].iter().position(|&axis| axis == key.name()).map(|axis| vector[axis]);
        Some(Holder::Plain(match (plain, key) {
            (Val::Thing(id), Key::Name(name)) => {
                let world = self.world();
                let schema = schema(world.kind(id)?);
                let Some(member) = schema.find(name.as_bytes()) else {
                    // Such as an order, which the Inspector shows though no script can read it.
                    let index = schema.options.iter().position(|option| option.name == name)?;
                    reading.field = Some((id, schema.options[index].name));
                    return Some(Holder::Plain(schema.read_option(&world, id, index)));
                };
                reading.field = Some((id, member.name));
                match (member.stored, schema.read(&world, id, member)) {
                    (Some(Stored::Data), _) => return Some(Holder::Lua(self.stored(Root::Data, id))),
                    (Some(Stored::Code), _) => return Some(Holder::Lua(self.stored(Root::Code, id))),
                    (_, Some(Val::Wire(wire))) => Val::Bool(world.carried(wire).active),
                    (_, value) => value.unwrap_or_default(),
                }
            }
            (Val::Vector(vector), _) => axis(vector)?.into(),
            (Val::Record(fields), Key::Name(name)) => fields.into_iter().find(|field| field.0 == *name)?.1,
            (Val::List(items), &Key::Index(index)) => {
                items.into_iter().nth(usize::try_from(index).ok()?.checked_sub(1)?)?
            }
            _ => return None,
        }))
    }

    /// The names that could follow the first `count` keys of the question.
    pub fn names_after(&self, count: usize) -> Vec<String> {
        let question = self.trace().question.clone();
        let Topic::Value { keys } = &question.topic else { return Vec::new() };
        let plain = match self.follow_keys(&keys[..count], &mut Reading::default()) {
            Some(Holder::Lua(Value::Table(table))) => {
                let table = self.unfrozen(&table);
                let mut names: Vec<_> =
                    table.entries().filter_map(|(key, _)| Some(key.as_string()?.to_string_lossy().into())).collect();
                names.sort();
                return names;
            }
            Some(Holder::Lua(other)) => self.val(&other),
            Some(Holder::Plain(plain)) => plain,
            None => Val::Nil,
        };
        let names = match &plain {
            Val::Thing(id) => self.world().kind(*id).map(|kind| schema(kind).names_where(|_| true)).unwrap_or_default(),
            Val::Vector(_) => vec!["x", "y", "z"],
            Val::Record(fields) => fields.iter().map(|field| &*field.0).collect(),
            _ => Vec::new(),
        };
        names.into_iter().map(str::to_owned).collect()
    }

    /// Reads the value again. If it has changed, gives the old one and the new in words.
    fn take_reading(&self) -> Option<String> {
        self.find_thing();
        let question = self.trace().question.clone();
        let Topic::Value { keys } = &question.topic else { return None };
        let mut reading = Reading::default();
        let mut table = None;
        reading.value = match self.follow_keys(keys, &mut reading)? {
            Holder::Plain(plain) => plain,
            Holder::Lua(value @ Value::Table(_)) => {
                reading.mark = self.mark(&value);
                table = value.into_table();
                Val::Other("a table")
            }
            Holder::Lua(value) => {
                reading.mark = value.as_function().map_or(0, |_| self.mark(&value));
                self.val(&value)
            }
        };
        let probe = &mut self.trace_mut().probe;
        let old = std::mem::replace(&mut probe.reading, reading);
        if old.is_same(&probe.reading) && !probe.shown.is_empty() {
            return None;
        }
        let is_list = |table: &&Table| table.len() > 0;
        let shown = match (&table, table.as_ref().filter(is_list)) {
            (_, Some(list)) => format!("a list of {}", list.len()),
            (Some(table), _) => self.preview(&self.unfrozen(table)).display(&self.world()).to_string(),
            _ => probe.reading.value.display(&self.world()).to_string(),
        };
        let before = std::mem::replace(&mut probe.shown, shortened(&shown).to_string());
        Some(format!("{before} → {}", probe.shown))
    }

    /// A hash of a value. A table counts by what it holds too, three levels down, unless that is a lot.
    fn mark(&self, value: &Value) -> u64 {
        const MAX_VALUES: usize = 1000;
        let length = value.as_table().map(Table::len);
        hash((self.lua.age(value), length, self.mark_within(value, 3, &mut MAX_VALUES.clone())))
    }

    fn mark_within(&self, value: &Value, depth: usize, left: &mut usize) -> Option<u64> {
        *left = left.checked_sub(1)?;
        Some(match value {
            Value::Table(table) if depth > 0 => {
                let table = self.unfrozen(table);
                table.entries().try_fold(0, |sum: u64, (key, item)| {
                    let entry = (self.mark_within(&key, 0, left)?, self.mark_within(&item, depth - 1, left)?);
                    Some(sum.wrapping_add(hash(entry)))
                })?
            }
            Value::String(text) => hash(text.as_bytes()),
            Value::Boolean(value) => hash(value),
            Value::Integer(_) | Value::Number(_) => hash(value.as_number().map(f64::to_bits)),
            _ => value
                .read::<DVec3>()
                .map_or_else(|| hash(self.lua.age(value)), |it| hash(it.to_array().map(f64::to_bits))),
        })
    }

    /// Notes a change, if there has been one. `fact` tells what made it.
    fn probe(&self, fact: impl FnOnce() -> Cause) {
        let Some(change) = self.take_reading() else { return };
        self.trace_mut().probe.needs_lines = None;
        let fact = fact();
        let mut trace = self.trace_mut();
        trace.found = [fact].into();
        trace.probe.change = Some(change);
    }

    /// The fact that the value has changed, with no statement to show for it.
    fn changed_by(&self, cause: Option<Cause>) -> Cause {
        let subject = self.trace().probe.reading.field.map(|(id, _)| id);
        let title = Some(Arc::from(format!("{} changed", self.trace().question.text)));
        let is_typed = cause.as_ref().is_some_and(|cause| cause.note.event == "lua");
        let note = Note { event: if is_typed { "write" } else { "change" }, subject, title, ..Note::default() };
        self.world_mut().add_fact(note, cause.into_iter().collect())
    }

    /// Looks for a change that the world's rules have made.
    pub fn probe_rules(&self) {
        self.probe(|| {
            let field = self.trace().probe.reading.field;
            let world = self.world();
            let cause = field.map(|(id, name)| world.cause_of_field(id, name).unwrap_or_else(|| world.input_cause(id)));
            let (tick, subject) = (world.tick(), field.map(|(id, _)| id));
            drop(world);
            match cause {
                Some(own) if own.tick == tick && own.note.subject == subject && own.note.line.is_none() => own,
                cause => self.changed_by(cause),
            }
        });
    }

    pub(super) fn probe_statement(&self, statement: &Cause) {
        self.probe(|| {
            if statement.note.line.is_some() { statement.clone() } else { self.changed_by(Some(statement.clone())) }
        });
    }

    pub(super) fn probe_reload(&self) {
        self.bind_variable(self.script_roots().into_iter().map(Value::Table), false);
        self.probe(|| self.changed_by(self.acting_cause()));
    }

    /// Called as a handler starts or goes on. Each run of a prefab has locals of its own, so the one to watch is this
    /// handler's.
    pub(super) fn probe_handler(&self, callback: &Value) {
        self.trace_mut().probe.leave_script();
        if self.bind_variable(std::iter::once(callback.clone()), true) {
            self.take_reading();
        }
    }

    /// Looks for a change that Lua code has made.
    pub(super) fn probe_script(&self) {
        self.probe(|| {
            let tick = self.world().tick();
            let Probe { lines, lines_at, reading, .. } = self.trace().probe.clone();
            let Some(line) = lines.first().filter(|_| lines_at == Some(tick)) else {
                self.trace_mut().probe.needs_lines = (lines_at != Some(tick)).then_some(tick);
                return self.changed_by(self.acting_cause());
            };
            let question = self.trace().question.clone();
            let name = if let Topic::Value { keys } = &question.topic { keys[keys.len() - 1].0.name() } else { "" };
            let text = self.program().sources.line(line).unwrap_or_default().to_owned();
            let detail = Some(shortened(&assignment_on(&text, name).unwrap_or(text)));
            let subject = reading.field.map(|(id, _)| id);
            self.add_statement(Note { event: "write", subject, detail, ..Note::default() }, &lines)
        });
    }

    /// The borrow of the world ends here, since callers go on to add a fact to it.
    fn acting_cause(&self) -> Option<Cause> {
        self.world().cause()
    }

    pub(super) fn follow_lines_if_due(&self) {
        let Some(tick) = self.trace().probe.lines_at else { return };
        self.trace_mut().probe.leave_script();
        let is_due = tick == self.world().tick();
        self.lua.follow_lines(is_due.then_some(visit_line));
    }
}

fn hash(value: impl Hash) -> u64 {
    // The last step spreads the bits, since these hashes are added up.
    let hash = FxBuildHasher.hash_one(value);
    (hash ^ (hash >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ hash.rotate_left(17)
}
