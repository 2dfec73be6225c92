//! Running script code so that it leaves no trace.
//!
//! Lua's heap is put back afterwards. The world and the program can be large, so each is copied only if it is about to
//! be changed.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use ruleyard_runtime::World;

use super::{Engine, Program};
use crate::vm::Image;

#[derive(Default)]
pub(super) struct Reading {
    pub is_on: Cell<bool>,
    world: RefCell<Option<World>>,
    program: RefCell<Option<Program>>,
    /// Kept so that the next copy of the heap can share the pages that have not changed.
    last_image: RefCell<Option<Rc<Image>>>,
}

impl Engine {
    /// Does `work` and undoes all that it did. Also tells whether it acted on the world. No script may be running, and
    /// no Lua value may be held.
    pub fn only_reading<R>(&self, work: impl FnOnce() -> R) -> (R, bool) {
        let image = self.lua.image();
        let instances = self.instances.take();
        let calls = self.calls.take();
        let reports = self.reports.take();
        let log = self.log.take();
        let growth = self.growth.get();
        self.reading.is_on.set(true);
        let result = work();
        self.reading.is_on.set(false);
        self.lua.restore(&image);
        self.reading.last_image.replace(Some(image));
        self.instances.replace(instances);
        self.calls.replace(calls);
        self.reports.replace(reports);
        self.log.replace(log);
        self.growth.set(growth);
        self.declaring.take();
        if let Some(program) = self.reading.program.take() {
            self.program.replace(program);
        }
        let acted = self.reading.world.take().map(|world| self.world.replace(world)).is_some();
        (result, acted)
    }

    #[cold]
    pub(super) fn keep_world(&self) {
        self.reading.world.borrow_mut().get_or_insert_with(|| self.world().clone());
    }

    #[cold]
    pub(super) fn keep_program(&self) {
        self.reading.program.borrow_mut().get_or_insert_with(|| self.program().clone());
    }
}
