//! Asking `world:always`, `world:goal` and `world:progress`.

use ruleyard_runtime::{Id, Role, Rule};

use super::Host;
use crate::diagnostic::Diagnostic;
use crate::engine::{Context, Root};
use crate::error::Result;
use crate::vm::Value;

impl Host {
    pub(super) fn ask_rule(&self, id: Id) -> Result<()> {
        let engine = &*self.engine;
        let Some(before) = self.world().get::<Rule>(id) else { return Ok(()) };
        let is_wanted = before.role == Role::Always || engine.is_exploring() && !before.is_reached;
        if !is_wanted || !engine.begin_call() {
            return Ok(());
        }
        let Value::Function(function) = engine.stored(Root::Code, id) else { return Ok(()) };
        engine.set_context(Context::Immediate("a rule, a goal or a hint"));
        let answer = engine.keeping_random(|| engine.trace_formula(id, || engine.lua().call_script(&function, &[])));
        let mut rule = before.clone();
        rule.is_broken = answer.is_err();
        match (&answer, rule.role) {
            (Err(_), _) => {}
            (Ok(value), Role::Always) => rule.is_broken = !value.is_truthy(),
            (Ok(value), Role::Goal) => rule.is_reached = value.is_truthy(),
            (Ok(value), _) => rule.hint = self.as_hint(value),
        }
        let breaks = rule.is_broken && !before.is_broken;
        if breaks && let Ok(value) = &answer {
            let mut problem = Diagnostic::new(format!("the rule \"{}\" is broken", self.world().name(id)));
            if value.is_nil() {
                problem = problem.help("its function gave nil; it must return true while the rule holds");
            }
            engine.report_error_of(Some(id), engine.at_function(problem, &function));
        }
        if rule != before && self.world().alive(id) {
            engine.world_mut().set(id, rule)?;
        }
        match answer {
            Err(error) if breaks => Err(error),
            // It has been told already, but a limit must still end the tick.
            Err(error) => {
                engine.locate(error);
                Ok(())
            }
            Ok(_) => Ok(()),
        }
    }
}
