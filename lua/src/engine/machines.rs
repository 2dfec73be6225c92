//! The functions of a machine's states. The table that holds them is the machine's code.

use std::sync::Arc;

use ruleyard_runtime::Id;

use super::{Context, Engine, Root};
use crate::error::{Result, fail};
use crate::vm::{Table, Value};

impl Engine {
    /// The names in a table of states, sorted.
    pub fn state_names(&self, states: &Table) -> Result<Arc<[Arc<str>]>> {
        let name = |key: Value| match (key.as_string(), states.get(&key)) {
            (Some(name), Value::Function(_)) => match str::from_utf8(name.as_bytes()) {
                Ok(name) => Ok(name.into()),
                Err(_) => fail("a state's name is not UTF-8", "use plain text"),
            },
            (Some(name), other) => fail(
                format!(
                    "the state `{:.80}` cannot be {}",
                    name.to_string_lossy(),
                    self.val(&other).display(&self.world())
                ),
                "use a function, and do not call it: function(state) … end",
            ),
            (None, _) => fail(
                format!("`states` cannot have a {} as a key", key.type_name()),
                "give each its name: states = { patrol = function(state) … end }",
            ),
        };
        self.lua.keys(states).items().map(name).collect()
    }

    /// The function of one of a machine's states.
    pub fn state_function(&self, machine: Id, name: &str) -> Value<'_> {
        self.stored(Root::Code, machine).into_table().map(|states| states.get(name)).unwrap_or_default()
    }

    /// Runs a schedule or a task that is due.
    pub fn start_due(&self, id: Id) -> Result<()> {
        let Some(state) = self.world().state_of_task(id) else {
            self.start_own_code(id, Context::Handler, &[]);
            return Ok(());
        };
        let machine = self.world().holder(state).unwrap_or(Id::NOTHING);
        let function = self.state_function(machine, self.world().name(state));
        if self.setup.reloadable {
            let mut program = self.program_mut();
            let origin = program.origin(machine).cloned();
            program.set_origin(id, origin.clone());
            program.set_origin(state, origin);
        }
        if function.as_function().is_none() {
            self.world_mut().destroy(id)?;
            return fail(
                format!("{} has no function any more", self.describe(state)),
                "leave a machine's table of `states` as it was given",
            );
        }
        self.create_handle(id)?;
        self.start(id, Context::Handler, &function, &[self.create_handle(state)?]);
        Ok(())
    }
}
