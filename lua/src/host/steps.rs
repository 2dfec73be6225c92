//! Answering the world as it runs a tick: from an event to its handlers, and to the report.

use ruleyard_runtime::{CombatEntry, Event, EventKind, Happening, Hit, Id, Kind, Outcome, Param, Readout, Step};
use smallvec::SmallVec;

use super::Host;
use crate::api::argument;
use crate::diagnostic::Diagnostic;
use crate::engine::report::{What, entry_data};
use crate::engine::{Context, Root};
use crate::error::{Error, Result};
use crate::schema::events;
use crate::schema::val::Val;
use crate::vm::{HeldHit, Value};

impl Host {
    pub(super) fn run_tick(&mut self) {
        self.flood.begin_tick();
        loop {
            let step = self.engine.world_mut().advance_by_phases(&mut |phase| self.engine.begin_phase(Some(phase)));
            if step == Step::Done {
                break;
            }
            if self.engine.is_tracing() {
                self.engine.clone().trace_step(step, |step| self.take_step(step));
            } else {
                self.take_step(step);
            }
        }
        if self.engine.is_tracing() {
            self.engine.probe_rules();
        }
        self.write_unreported_combat();
        self.engine.release_hit_data();
        let declared = self.state.baseline.as_ref().map_or(&[][..], |baseline| &baseline.records);
        if self.world().worth_forgetting() && !self.engine.is_halted() {
            // Under an allowance of its own, since it is no work of the script's.
            let forgotten = self.engine.lua().timed(|| self.engine.forget_gone_things(declared));
            forgotten.unwrap_or_else(|error| self.engine.report_error(error));
        }
        self.engine.begin_phase(None);
    }

    #[inline]
    fn take_step(&mut self, step: Step) {
        if let Err(error) = self.answer(step) {
            self.engine.report_error(error);
        }
    }

    fn answer(&mut self, step: Step) -> Result<()> {
        let engine = &self.engine;
        match step {
            Step::Event(event) => self.deliver(&event)?,
            Step::Due(id) => engine.start_due(id).map_err(|error| self.at_origin(id, error))?,
            Step::Alarm(token) => match self.state.inputs.remove(&token) {
                Some(input) => self.take_input(input),
                None => engine.wake(token, None),
            },
            Step::Compute(id) if self.world().kind(id) == Some(Kind::Rule) => self.ask_rule(id)?,
            Step::Compute(id) if engine.begin_call() => {
                self.compute(id).map_err(|error| self.at_origin(id, error))?;
            }
            Step::Emit(id) if engine.begin_call() => {
                engine.emit(id).map_err(|error| self.at_origin(id, error))?;
            }
            Step::Adjust(hit) => self.adjust(*hit)?,
            Step::TooManyPortals(id) => {
                let warning = Diagnostic::new(format!(
                    "{} crossed 64 portals in one tick, and its step ended there",
                    engine.describe(id)
                ));
                engine.report(Some(id), What::Warn(warning.help("slow it down, or give it `drag`")));
            }
            Step::Limit(limit) => return Err(engine.explain_limit(limit)),
            _ => {}
        }
        Ok(())
    }

    /// Points an error that has no line of its own at the thing's declaration.
    fn at_origin(&self, id: Id, error: Error) -> Error {
        match self.engine.program().origin(id).filter(|_| error.file.is_none()) {
            Some(line) => self.engine.at_line(error.into_diagnostic(), line).into(),
            None => error,
        }
    }

    fn deliver(&self, &Event { subject, ref what, .. }: &Event) -> Result<()> {
        let engine = &*self.engine;
        let kind = what.kind();
        if self.reported.contains(&kind) {
            self.report_event(subject, what);
        }
        // A key and a listener are their own handlers.
        let own_code =
            matches!(kind, EventKind::Press | EventKind::Message) && !engine.stored(Root::Code, subject).is_nil();
        if !own_code && self.world().subscribers(subject, kind).is_empty() {
            return Ok(());
        }
        let mut arguments = SmallVec::<[Value; 2]>::new();
        match what {
            Happening::FinalDamage(hit) | Happening::Death(hit) => {
                arguments.push(engine.hit_value(HeldHit { hit: **hit, open: false, cancelled: false }));
            }
            Happening::Combat(entry) => arguments.push(self.entry_value(entry)?),
            _ => {
                for (_, value) in events::arguments(&self.world(), subject, what) {
                    arguments.push(engine.value(&value, false)?);
                }
            }
        }
        if own_code {
            engine.start_own_code(subject, Context::Handler, &arguments);
        }
        engine.dispatch(subject, kind, &arguments, || true);
        Ok(())
    }

    /// An entry of the combat log as scripts get it, with vectors for its positions.
    fn entry_value(&self, entry: &CombatEntry) -> Result<Value<'_>> {
        let value = self.engine.data_value(&entry_data(&self.world(), entry))?;
        if let Some(fields) = value.as_table().filter(|_| entry.outcome != Outcome::Damage) {
            fields.set_field("source_pos", entry.source_pos.unwrap_or_default());
            fields.set_field("target_pos", entry.target_pos);
        }
        Ok(value)
    }

    fn adjust(&self, hit: Hit) -> Result<()> {
        let first = HeldHit { hit, open: true, cancelled: false };
        let value = self.engine.hit_value(first);
        let held = || value.read::<HeldHit>().unwrap_or(first);
        self.engine.dispatch(hit.target, EventKind::Damage, std::slice::from_ref(&value), || !held().cancelled);
        value.write(HeldHit { open: false, ..held() });
        Ok(self.engine.world_mut().adjust((!held().cancelled).then_some(held().hit.amount))?)
    }

    /// Works out a param that combines others, or a readout.
    fn compute(&self, id: Id) -> Result<()> {
        let engine = &*self.engine;
        let is_param = self.world().kind(id) == Some(Kind::Param);
        let Value::Function(function) = engine.stored(Root::Code, id) else { return Ok(()) };
        engine.set_context(Context::Immediate(if is_param { "a param's `from`" } else { "`world:show`" }));
        let call = || engine.profiled(true, || function.definition(), || engine.lua().call_script(&function, &[]));
        let value = engine.trace_formula(id, call)?;
        if !self.world().alive(id) {
            return Ok(());
        }
        if is_param {
            let at_function = |error: Error| Error::from(engine.at_function(error.into(), &function));
            let value = match value.as_number().filter(|number| !number.is_nan()) {
                Some(number) => number,
                None => argument(engine, &value, &engine.describe(id), "from()").map_err(at_function)?,
            };
            let written = engine.world_mut().edit(id, |param: &mut Param| param.value = Some(value));
            return written.map_err(|error| at_function(error.into()));
        }
        let text = match value.as_number() {
            Some(number) => Val::Float(number).display(&self.world()).to_string(),
            None => engine.text_of(&value)?,
        };
        Ok(engine.world_mut().edit(id, |readout: &mut Readout| {
            readout.text = text.into();
            readout.number = value.as_number();
        })?)
    }
}
