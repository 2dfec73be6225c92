//! All of an engine's state, to go back to.

use std::rc::Rc;

use ruleyard_runtime::World;

use super::dispatch::Calls;
use super::growth::Growth;
use super::report::Report;
use super::trace::Trace;
use super::{Engine, Instance, Program};
use crate::vm::Image;

/// About what is kept of how an object was spawned, for a prefab that declares a few things.
const INSTANCE_BYTES: usize = 1024;

pub(crate) struct Snapshot {
    heap: Rc<Image>,
    world: World,
    /// An estimate of all that it holds but the heap.
    own_bytes: usize,
    program: Program,
    instances: Vec<Rc<Instance>>,
    calls: Calls,
    reports: Vec<Report>,
    growth: Option<Growth>,
    trace: Option<Box<Trace>>,
}

impl Snapshot {
    pub fn world(&self) -> &World {
        &self.world
    }

    pub fn bytes(&self) -> usize {
        self.heap_bytes() + self.own_bytes
    }

    /// The size of its copy of Lua's heap. What several snapshots share counts for each in equal parts.
    pub fn heap_bytes(&self) -> usize {
        self.heap.bytes()
    }
}

impl Engine {
    /// No script may be running, and no Lua value may be held.
    pub fn snapshot(&self) -> Snapshot {
        // Naming each field makes a new one an error here, until it is saved or is known not to need it.
        let Self {
            lua,
            world,
            program,
            instances,
            calls,
            reports,
            growth,
            trace,
            tracing: _,
            setup: _,
            coverage: _,
            declaring: _,
            halted: _,
            log: _,
            profiler: _,
            reading: _,
            searches: _,
        } = self;
        Snapshot {
            heap: lua.image(),
            world: world.borrow().clone(),
            own_bytes: world.borrow().estimated_bytes() + instances.borrow().len() * INSTANCE_BYTES,
            program: program.borrow().clone(),
            instances: instances.borrow().clone(),
            calls: calls.borrow().clone(),
            reports: reports.borrow().clone(),
            growth: growth.get(),
            trace: trace.borrow().clone(),
        }
    }

    /// Whether a snapshot was taken from this engine.
    pub fn owns(&self, snapshot: &Snapshot) -> bool {
        self.lua.owns(&snapshot.heap)
    }

    /// Goes back to a snapshot that it [owns](Self::owns). No script may be running, and no Lua value may be held.
    pub fn restore(&self, snapshot: &Snapshot) {
        let Snapshot { heap, world, program, instances, calls, reports, growth, trace, own_bytes: _ } = snapshot;
        self.lua.restore(heap);
        self.world.replace(world.clone());
        self.program.replace(program.clone());
        self.instances.replace(instances.clone());
        self.calls.replace(calls.clone());
        self.reports.replace(reports.clone());
        self.growth.set(*growth);
        self.set_trace(trace.clone());
        self.declaring.take();
    }
}
