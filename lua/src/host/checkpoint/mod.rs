//! Going back to an earlier moment of a run.

#[cfg(test)]
mod tests;

use std::fmt;

use ruleyard_runtime::World;

use super::{Host, State};
use crate::diagnostic::Diagnostic;
use crate::engine::Snapshot;

/// A whole run as it was between two ticks: the world, every Lua value, and handlers in the middle of a `wait`.
///
/// It belongs to the host that made it, and cannot be stored: a [`Recording`](crate::Recording) is the stored form.
pub struct Checkpoint {
    engine: Snapshot,
    host: State,
}

impl Checkpoint {
    /// The tick last run.
    pub fn tick(&self) -> u64 {
        self.world().tick()
    }

    /// The world as it was, to read.
    pub fn world(&self) -> &World {
        self.engine.world()
    }

    /// About how much memory it holds. What several checkpoints share counts for each in equal parts.
    pub fn bytes(&self) -> usize {
        self.engine.bytes()
    }

    /// The size of its copy of Lua's heap. What several checkpoints share counts for each in equal parts.
    #[doc(hidden)]
    pub fn heap_bytes(&self) -> usize {
        self.engine.heap_bytes()
    }
}

impl fmt::Debug for Checkpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Checkpoint").field("tick", &self.tick()).finish_non_exhaustive()
    }
}

impl Host {
    /// Copies the run as it is now. It never changes the run.
    ///
    /// ```
    /// use ruleyard_lua::{Files, Host, Setup};
    ///
    /// let script = "world:task(function() while true do wait(0.1); log(math.random()) end end)";
    /// let mut host = Host::load(Setup::new(Files::in_memory("a.lua", [("a.lua".into(), script.into())])))?;
    /// (0..10).for_each(|_| host.step());
    /// let checkpoint = host.checkpoint();
    /// (0..10).for_each(|_| host.step());
    /// let hash = host.hash();
    ///
    /// host.restore(&checkpoint)?;
    /// (0..10).for_each(|_| host.step());
    /// assert_eq!((host.tick(), host.hash()), (20, hash));
    /// # Ok::<(), ruleyard_lua::Diagnostic>(())
    /// ```
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint { engine: self.engine.snapshot(), host: self.state.clone() }
    }

    /// Makes the run what it was at a checkpoint, earlier or later, with the inputs and reports that were then
    /// pending. The [interest](Self::set_interest) stays as it is now. A checkpoint can be restored any number of times.
    pub fn restore(&mut self, checkpoint: &Checkpoint) -> Result<(), Diagnostic> {
        if !self.engine.owns(&checkpoint.engine) {
            return Err(
                Diagnostic::usage("this checkpoint is another host's").help("restore it on the host that made it")
            );
        }
        self.engine.restore(&checkpoint.engine);
        self.state = checkpoint.host.clone();
        self.engine.world_mut().watch(self.reported.iter().copied());
        Ok(())
    }
}
