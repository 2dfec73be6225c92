//! Scanners: scans that repeat.

use super::{Found, Scan, TAGS_PER_COMPARISON};
use crate::digest::digest;
use crate::error::period;
use crate::thing::kind::{Behaviour, Holders};
use crate::time::Repeat;
use crate::{Happening, Id, Kind, Result, Signal, World};

/// Scans again and again, first after one period. It is active while its last scan found something, and its value
/// is how many.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Scanner {
    /// The seconds between scans.
    pub every: f64,
    /// What it looks for.
    pub scan: Scan,
}

impl Default for Scanner {
    fn default() -> Self {
        Self { every: 1.0, scan: Scan { portals: 1, ..Scan::default() } }
    }
}

#[derive(Clone, Debug, Default)]
pub struct ScannerState {
    repeat: Repeat,
    pub(super) found: Vec<Found>,
}

impl Behaviour for Scanner {
    type State = ScannerState;

    const HOLDERS: Holders = Holders::Placed;

    fn check(&self, _: &World, _: Id, _: Option<(Id, &Self)>) -> Result<()> {
        period("every", self.every).and(self.scan.check())
    }

    fn on_create(world: &mut World, id: Id) {
        world.node_mut::<Self>(id).state.repeat = Repeat::from(world.time());
        world.count_script_component(id, 1);
        world.schedule_scan(id);
    }

    fn on_change(world: &mut World, id: Id, old: &Self) {
        let now = world.time();
        let node = world.node_mut::<Self>(id);
        node.state.repeat.retime(old.every, node.settings.every, now);
        world.schedule_scan(id);
    }

    fn on_destroy(world: &mut World, id: Id) {
        world.count_script_component(id, -1);
    }

    fn digest(world: &World, id: Id, hash: u64) -> u64 {
        let node = world.node::<Self>(id);
        digest!(
            hash,
            node.state.repeat.next(node.settings.every),
            node.settings.scan.range,
            node.settings.scan.arc,
            node.settings.scan.mask.0
        )
    }
}

impl World {
    /// What a scanner found at its last scan, nearest first, less any object destroyed since.
    pub fn found(&self, scanner: Id) -> Vec<Found> {
        let found = self.try_node::<Scanner>(scanner).into_iter().flat_map(|node| &node.state.found);
        found.copied().filter(|found| self.alive(found.object)).collect()
    }

    fn schedule_scan(&mut self, id: Id) {
        let node = self.node::<Scanner>(id);
        let at = node.state.repeat.next(node.settings.every);
        self.senses.scanners.schedule(&mut self.things, id, at);
    }

    /// Has the next Sense phase see whether its chip has gone off.
    pub(crate) fn refresh_scanner(&mut self, id: Id) {
        self.senses.scanners.schedule(&mut self.things, id, self.clock.now);
    }

    pub(super) fn run_scanners(&mut self) {
        let now = self.time();
        let mut done = Vec::new();
        for id in self.senses.scanners.take(&mut self.things, now) {
            let node = self.node_mut::<Scanner>(id);
            let scans =
                std::iter::from_fn(|| node.state.repeat.take_due(node.settings.every, now).then_some(())).count();
            self.schedule_scan(id);
            if !self.enabled(id) {
                done.push((id, 0, Some(Vec::new())));
            } else if scans > 0 && self.interrupt.allows(self.list(Kind::Object).len() / TAGS_PER_COMPARISON) {
                done.push((id, scans, self.search(id, &self.node::<Scanner>(id).settings.scan)));
            }
        }
        if let Err(limit) = self.interrupt.finish() {
            self.pass_limit(limit);
            done.retain(|&(_, scans, _)| scans == 0);
        }
        for (id, scans, found) in done {
            let found = self.note_too_many_views(id, found);
            let signal = Signal::from(found.len() as f64);
            self.node_mut::<Scanner>(id).state.found = found;
            for _ in 0..scans {
                let found = self.node::<Scanner>(id).state.found.clone();
                self.raise(id, if found.is_empty() { Happening::NoSensor } else { Happening::Sensor(found) });
            }
            self.set_signal(id, signal);
        }
    }
}
