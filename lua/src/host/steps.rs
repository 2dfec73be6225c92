//! Answering the world as it runs a tick: from an event to its handlers, and to the report.

use mlua::{Function, Value};
use ruleyard_runtime::{Event, EventKind, Happening, Hit, Id, Kind, Outcome, Param, Readout, Step};
use smallvec::SmallVec;

use super::report::entry_data;
use super::{Host, What};
use crate::api::{self, HeldHit, from_data};
use crate::diagnostic::Diagnostic;
use crate::engine::{Context, Result, place};
use crate::vm::Callee;

impl Host {
    pub(super) fn run_tick(&mut self) {
        self.reported_in_tick.set(0);
        loop {
            let step = self.engine.world.borrow_mut().advance();
            if step == Step::Done {
                break;
            }
            if let Err(trouble) = self.answer(step) {
                self.engine.complain(self.vm.lua(), trouble);
            }
        }
        let declared = self.baseline.as_ref().map_or(&[][..], |baseline| &baseline.records);
        if self.world().worth_forgetting() && self.engine.halted.borrow().is_none() {
            // Under an allowance of its own, since it is no work of the script's.
            let forgotten = self.vm.timed(|| self.engine.forget_the_gone(self.vm.lua(), declared));
            forgotten.unwrap_or_else(|trouble| self.engine.complain(self.vm.lua(), trouble));
        }
    }

    fn answer(&mut self, step: Step) -> Result<()> {
        let engine = &self.engine;
        match step {
            Step::Event(event) => self.tell(&event)?,
            Step::Due(id) => engine.start(&self.vm, id, Context::Handler, Callee::Place(place(id)), &[]),
            Step::Alarm(token) => match self.inputs.remove(&token) {
                Some(input) => self.take_input(input),
                None => engine.wake(&self.vm, token, None),
            },
            Step::Compute(id) if engine.may_call() => {
                self.compute(id).map_err(|trouble| self.at_origin(id, trouble))?;
            }
            Step::Emit(id) if engine.may_call() => {
                engine.emit(self.vm.lua(), id).map_err(|trouble| self.at_origin(id, trouble))?;
            }
            Step::Adjust(hit) => self.adjust(*hit)?,
            Step::TooManyPortals(id) => {
                let warning = Diagnostic::new(format!(
                    "{} crossed 64 portals in one tick, and its step ended there",
                    engine.describe(id)
                ));
                engine.report(Some(id), What::Warn(warning.help("slow it down, or give it `drag`")));
            }
            Step::Limit(error) => return Err(error.into()),
            _ => {}
        }
        Ok(())
    }

    /// Points trouble that has no line of its own at the thing's declaration.
    fn at_origin(&self, id: Id, trouble: crate::engine::Trouble) -> crate::engine::Trouble {
        match self.origin(id).filter(|_| trouble.0.file.is_none()) {
            Some((file, line, _)) => self.engine.place(*trouble.0, &file, line).into(),
            None => trouble,
        }
    }

    /// Reports are far larger than the events that they describe, so a flood is cut off. The run itself goes on as it would.
    fn has_room_to_report(&self) -> bool {
        const MOST_IN_A_TICK: usize = 500_000;
        let reported = self.reported_in_tick.replace(self.reported_in_tick.get() + 1);
        if reported == MOST_IN_A_TICK {
            let flood =
                format!("this tick has more than {MOST_IN_A_TICK} events; the rest happen, but are not reported");
            self.engine.report(None, What::Warn(Diagnostic::new(flood)));
        }
        reported < MOST_IN_A_TICK && self.engine.halted.borrow().is_none()
    }

    fn tell(&self, &Event { subject, ref what, .. }: &Event) -> Result<()> {
        let (engine, lua, kind) = (&self.engine, self.vm.lua(), what.kind());
        let world = self.world();
        if self.reported.contains(&kind) && self.has_room_to_report() {
            engine.report(Some(subject), What::of(&world, what));
        }
        // A key and a listener are their own handlers.
        let own_code = matches!(kind, EventKind::Press | EventKind::Message)
            && !engine.stage.borrow().shelves.code.raw_get::<Value>(place(subject))?.is_nil();
        if !own_code && world.subscribers(subject, kind).is_empty() {
            return Ok(());
        }
        let mut arguments = SmallVec::<[Value; 2]>::new();
        match what {
            Happening::FinalDamage(hit) | Happening::Death(hit) => {
                arguments.push(Value::UserData(lua.create_any_userdata(HeldHit {
                    hit: **hit,
                    open: false,
                    cancelled: false,
                })?));
            }
            Happening::Combat(entry) => {
                let fields = from_data(lua, &entry_data(&world, entry))?;
                if let Some(fields) = fields.as_table().filter(|_| entry.outcome != Outcome::Damage) {
                    for (name, pos) in
                        [("source_pos", entry.source_pos.unwrap_or_default()), ("target_pos", entry.target_pos)]
                    {
                        fields.raw_set(name, engine.value(lua, &pos.into(), false)?)?;
                    }
                }
                arguments.push(fields);
            }
            _ => {
                for (_, value) in api::arguments(&world, what) {
                    arguments.push(engine.value(lua, &value, false)?);
                }
            }
        }
        drop(world);
        if own_code {
            engine.start(&self.vm, subject, Context::Handler, Callee::Place(place(subject)), &arguments);
        }
        engine.tell(&self.vm, subject, kind, &arguments, || true);
        Ok(())
    }

    fn adjust(&self, hit: Hit) -> Result<()> {
        let held = self.vm.lua().create_any_userdata(HeldHit { hit, open: true, cancelled: false })?;
        let arguments = [Value::UserData(held.clone())];
        self.engine.tell(&self.vm, hit.target, EventKind::Damage, &arguments, || {
            held.borrow::<HeldHit>().is_ok_and(|held| !held.cancelled)
        });
        let mut held = held.borrow_mut::<HeldHit>()?;
        held.open = false;
        Ok(self.engine.world.borrow_mut().adjust((!held.cancelled).then_some(held.hit.amount))?)
    }

    /// Works out a param that combines others, or a readout.
    fn compute(&self, id: Id) -> Result<()> {
        let (engine, is_param) = (&self.engine, self.world().kind(id) == Some(Kind::Param));
        let Some(function) = engine.stage.borrow().shelves.code.raw_get::<Option<Function>>(place(id))? else {
            return Ok(());
        };
        engine.calls.context.set(Context::Prompt(if is_param { "a param's `from`" } else { "`world:show`" }));
        let value: Value = engine.library.guarded.call(&function)?;
        if !self.world().alive(id) {
            return Ok(());
        }
        if is_param {
            let at_function =
                |trouble: crate::engine::Trouble| match (function.info().source, function.info().line_defined) {
                    (Some(file), Some(line)) => {
                        engine.place(*trouble.0, file.trim_start_matches('@'), line as u32).into()
                    }
                    _ => trouble,
                };
            let value: f64 = engine.argument(&value, &engine.describe(id), "from()").map_err(at_function)?;
            let written = engine.world.borrow_mut().edit(id, |param: &mut Param| param.value = Some(value));
            return written.map_err(|error| at_function(error.into()));
        }
        let number = engine.val(&value).ok().filter(|_| !value.is_table()).and_then(|value| value.number());
        let text = match number {
            Some(number) => api::Val::Float(number).shown(&self.world()).to_string(),
            None => engine.library.line.call::<mlua::String>(value)?.to_string_lossy(),
        };
        Ok(engine
            .world
            .borrow_mut()
            .edit(id, |readout: &mut Readout| (readout.text, readout.number) = (text.into(), number))?)
    }
}
