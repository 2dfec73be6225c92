//! What a search asks of a host, beyond playing it.

use std::time::Duration;

use super::Host;

#[doc(hidden)]
impl Host {
    /// From now on goals and hints are asked too, and handlers are noted. Call it before [`start`](Self::start).
    pub fn begin_exploring(&mut self) {
        self.engine.begin_exploring();
    }

    /// The file and line of each handler that there has been since, and whether it has run.
    pub fn handlers_noted(&self) -> Vec<((String, u32), bool)> {
        self.engine.handlers_noted()
    }

    /// Changes the processor time that one tick may take.
    pub fn set_time_limit(&mut self, limit: Duration) {
        self.engine.lua().budget().set_limit(limit);
    }

    /// The first line of the innermost function around a line.
    pub fn function_around(&self, file: &str, line: u32) -> Option<u32> {
        self.engine.program().sources().function_around(file, line)
    }
}
