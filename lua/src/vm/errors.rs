//! Errors as Lua values: tables of plain data, so that none owns anything outside the heap.

use mlua_sys as ffi;

use super::anchor::Own;
use super::{Lua, Table, Value};
use crate::diagnostic::{Diagnostic, Fault};
use crate::error::Error;

/// Lua's own message, which it raises as a string.
pub(super) const OUT_OF_MEMORY: &str = "not enough memory";

const FAULTS: [Fault; 4] = [Fault::Scenario, Fault::Usage, Fault::TimeLimit, Fault::Limit];

impl Lua {
    pub(super) fn make_error_metatable(&self) {
        // A script sees such a table only as the second argument of a `__close`.
        let describe = self.function(|frame| frame.give(frame.lua().error_from(&frame.get(0)).summary()));
        let metatable = self.table();
        metatable.set_field("__tostring", describe);
        metatable.set_field("__metatable", false);
        self.set_own(Own::ErrorMetatable, metatable);
    }

    /// What to raise for an error of the running native.
    pub fn error_value(&self, error: &Error) -> Value<'_> {
        if error.is_library_error() {
            return self.value(self.position_of_caller() + &error.message);
        }
        let table = self.table_with_capacity(error.traceback.len(), 6);
        (1..).zip(&error.traceback).for_each(|(index, call)| table.set_index(index, call));
        table.set_field("fault", FAULTS.iter().position(|&fault| fault == error.fault));
        table.set_field("message", &error.message);
        table.set_field("help", &error.help);
        table.set_field("file", &error.file);
        table.set_field("line", error.line);
        table.set_field("source", &error.source);
        Value::Table(table.with_metatable(&self.own_table(Own::ErrorMetatable)))
    }

    /// `door.lua:7: `, as Lua's own library starts its errors.
    fn position_of_caller(&self) -> String {
        let state = self.current.get();
        if self.make_room(state, 2).is_err() {
            return String::new();
        }
        // SAFETY: there is room for the string that it pushes, and the allocator refuses nothing while Rust runs.
        let position = unsafe {
            ffi::luaL_where(state, 1);
            self.pop(state)
        };
        position.as_string().map(|text| text.to_string_lossy().into_owned()).unwrap_or_default()
    }

    /// The error that [`error_value`](Self::error_value) made this table of.
    pub fn own_error(&self, value: &Value) -> Option<Error> {
        let table: &Table = value.as_table()?;
        self.metatable(table).filter(|metatable| metatable.is(&self.own_table(Own::ErrorMetatable)))?;
        let text = |value: Value| value.as_string().map(|text| text.to_string_lossy().into_owned());
        let fault = table.get("fault").as_integer().and_then(|index| FAULTS.get(usize::try_from(index).ok()?));
        let diagnostic = Diagnostic {
            fault: fault.copied().unwrap_or_default(),
            message: text(table.get("message")).unwrap_or_default(),
            help: text(table.get("help")),
            file: text(table.get("file")),
            line: table.get("line").as_integer().and_then(|line| line.try_into().ok()),
            source: text(table.get("source")),
            traceback: table.items().filter_map(text).collect(),
        };
        Some(diagnostic.into())
    }

    /// Any value that was raised, without running a script to describe it.
    pub(super) fn error_from(&self, value: &Value) -> Error {
        self.own_error(value).unwrap_or_else(|| match value {
            Value::String(text) => Error::new(text.to_string_lossy()),
            other => Error::new(format!("an error that is a {}", other.type_name())),
        })
    }

    /// Whether `message` is Lua's own for a block that was refused, and not a script's that reads like it. It says so
    /// once for each refusal.
    pub fn is_out_of_memory(&self, message: &str) -> bool {
        message.ends_with(OUT_OF_MEMORY) && self.take_refusal()
    }

    /// Whether memory has been refused since this was last asked.
    pub fn take_refusal(&self) -> bool {
        self.with_heap(|heap| std::mem::take(&mut heap.refused))
    }
}
