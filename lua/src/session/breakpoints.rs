//! Expressions that are tested after each tick.

use super::{Event, Session};
use crate::diagnostic::Diagnostic;

pub(super) struct Breakpoint {
    lua: String,
    was_true: bool,
}

impl Session {
    /// Has a Lua expression tested after each tick, for an [`Event::Break`] whenever it turns true. It sees what a
    /// console line sees, and never changes the run: acting on the world from it is an error.
    ///
    /// Once ticks have run it is also tested at once, and this tells whether it is true already.
    ///
    /// ```
    /// use ruleyard_lua::{Event, Files, Plan, Session, Setup};
    ///
    /// let script = "local n = 0; world:on('tick', function() n = n + 2 end)";
    /// let mut session = Session::open(Plan::new(Setup::new(Files::in_memory("a.lua", [("a.lua".into(), script.into())]))))?;
    /// session.add_breakpoint("n > 10")?;
    /// session.start();
    /// while !session.events().any(|event| matches!(event, Event::Break { .. })) {
    ///     session.step();
    /// }
    /// assert_eq!(session.host().tick(), 6);
    /// # Ok::<(), ruleyard_lua::Diagnostic>(())
    /// ```
    #[doc(hidden)]
    pub fn add_breakpoint(&mut self, lua: &str) -> Result<bool, Diagnostic> {
        self.host().check_expression(lua)?;
        let was_true = self.host().tick() > 0 && self.host().is_true(lua)?;
        self.breakpoints.retain(|other| other.lua != lua);
        self.breakpoints.push(Breakpoint { lua: lua.to_owned(), was_true });
        Ok(was_true)
    }

    /// The expressions that are being tested.
    #[doc(hidden)]
    pub fn breakpoints(&self) -> impl Iterator<Item = &str> {
        self.breakpoints.iter().map(|breakpoint| breakpoint.lua.as_str())
    }

    /// Words for a name in an expression that nothing has as yet. It counts as `nil`, and may be a misspelling.
    #[doc(hidden)]
    pub fn unknown_name_in(&self, lua: &str) -> Option<String> {
        self.host().unknown_name_in(lua)
    }

    /// Takes away every breakpoint.
    #[doc(hidden)]
    pub fn clear_breakpoints(&mut self) {
        self.breakpoints.clear();
    }

    /// The value of a Lua expression, as text. Unlike a console line it only reads, so it is not recorded, and in the
    /// past it drops nothing.
    #[doc(hidden)]
    pub fn peek(&self, lua: &str) -> Result<String, Diagnostic> {
        self.host().peek(lua)
    }

    pub(super) fn test_breakpoints(&mut self) {
        if self.breakpoints.is_empty() || self.is_catching_up() {
            return;
        }
        self.collect();
        let host = &self.timeline.host;
        let (tick, time) = (host.tick(), host.time());
        self.breakpoints.retain_mut(|Breakpoint { lua, was_true }| match host.is_true(lua) {
            Ok(is_true) => {
                if !std::mem::replace(was_true, is_true) && is_true {
                    self.events.push(Event::Break { tick, time, lua: lua.clone() });
                }
                true
            }
            Err(error) => {
                let message = format!("the breakpoint `{lua}` failed, and is switched off: {}", error.message);
                self.events.push(Event::BreakFailed { tick, time, error: Diagnostic { message, ..error } });
                false
            }
        });
    }

    /// Follows a move to another tick or world, where what is true already has not turned true.
    pub(super) fn settle_breakpoints(&mut self) {
        let host = &self.timeline.host;
        for breakpoint in &mut self.breakpoints {
            breakpoint.was_true = host.tick() > 0 && host.is_true(&breakpoint.lua).unwrap_or(false);
        }
    }
}
