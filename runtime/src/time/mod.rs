//! The Input and Time phases: the clock, and whatever waits for it.

mod clock;
mod cooldown;
mod input;
mod readout;
mod rule;
mod schedule;
mod wake_queue;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub(crate) use clock::{Clock, later, reached};
pub use cooldown::Cooldown;
pub use input::Key;
pub(crate) use input::PRESS_SECONDS;
pub use readout::Readout;
pub use rule::{Role, Rule};
pub use schedule::{Schedule, Task};
pub(crate) use wake_queue::{Repeat, WakeQueue};

use crate::error::{MAX_ITEMS, not_negative};
use crate::{Error, Event, EventKind, Happening, Id, Kind, Result, Step, World};
use input::{Input, KeyDown};

#[derive(Clone, Copy, Debug)]
enum Due {
    Thing(Id),
    Alarm(u64),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Scheduler {
    /// Schedules, tasks and lifetimes.
    pub wake_queue: WakeQueue,
    recharging: WakeQueue,
    /// The age of each alarm's owner, by the bits of its time, which sort as times do, and its token.
    alarms: BTreeMap<(u64, u64), u64>,
    /// For a display: when the last alarm of each living task is due.
    waits: FxHashMap<Id, f64>,
    alarm_times: FxHashMap<u64, f64>,
    due: VecDeque<Due>,
    queued_inputs: VecDeque<Input>,
    inputs: VecDeque<Input>,
    /// The signals that are on for this tick.
    pressed_keys: Vec<Id>,
    keys_down: BTreeMap<Arc<str>, KeyDown>,
}

impl World {
    /// Has [`Step::Alarm`] give back `token` in the Time phase, `seconds` from now, in the turn of `owner`.
    ///
    /// A token has one alarm at most: a new one replaces it.
    pub fn alarm(&mut self, token: u64, seconds: f64, owner: Id) -> Result<()> {
        not_negative("seconds", seconds)?;
        if self.scheduler.alarms.len() >= MAX_ITEMS {
            return Err(Error::Limit("tasks pending"));
        }
        self.cancel_alarm(token);
        let at = later(self.time(), seconds);
        self.scheduler.alarms.insert((at.to_bits(), token), self.age(owner));
        self.scheduler.alarm_times.insert(token, at);
        if self.kind(owner) == Some(Kind::Task) {
            self.scheduler.waits.insert(owner, at);
        }
        Ok(())
    }

    /// Drops the alarm of `token`, if it has one.
    pub fn cancel_alarm(&mut self, token: u64) {
        if let Some(at) = self.scheduler.alarm_times.remove(&token) {
            self.scheduler.alarms.remove(&(at.to_bits(), token));
        }
    }

    pub(crate) fn take_due(&mut self) {
        let now = self.time();
        let woken = self.scheduler.wake_queue.take(&mut self.things, now);
        let mut due: Vec<_> = woken.into_iter().map(|id| (self.age(id), 1, Due::Thing(id))).collect();
        while let Some(alarm) = self.scheduler.alarms.first_entry() {
            let (at, token) = *alarm.key();
            if !reached(now, f64::from_bits(at)) {
                break;
            }
            due.push((alarm.remove(), 0, Due::Alarm(token)));
        }
        due.sort_by_key(|&(age, turn, _)| (age, turn));
        self.scheduler.due.extend(due.into_iter().map(|(_, _, due)| due));
    }

    /// Each entry is checked only when it comes up, since an earlier handler may have cancelled or put it off.
    pub(crate) fn next_due(&mut self) -> Option<Step> {
        while let Some(due) = self.scheduler.due.pop_front() {
            match due {
                Due::Alarm(token) => {
                    if self.scheduler.alarm_times.get(&token).is_some_and(|&at| reached(self.time(), at)) {
                        self.scheduler.alarm_times.remove(&token);
                        return Some(Step::Alarm(token));
                    }
                }
                Due::Thing(id) if !self.alive(id) => {}
                Due::Thing(id) => match self.things[id].kind() {
                    Kind::Task => return Some(Step::Due(id)),
                    Kind::Schedule if self.fire_schedule(id) => {
                        self.scheduler.due.push_front(due);
                        return Some(Step::Due(id));
                    }
                    Kind::Object | Kind::Armor => self.check_lifetime(id),
                    _ => {}
                },
            }
        }
        None
    }

    pub(crate) fn raise_tick(&mut self) {
        if self.wanted(Id::WORLD, EventKind::Tick) {
            self.outbox.push_back(Event { subject: Id::WORLD, what: Happening::Tick(self.clock.dt()) });
        }
    }
}
