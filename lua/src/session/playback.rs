//! Plays a recording to a session, and notices when the run leaves it.

use super::rebuild::{Goal, Requester};
use super::{Event, Plan, ReloadMode, Session};
use crate::engine::report::Interest;
use crate::engine::setup::Setup;
use crate::formats::files::Files;
use crate::host::Input;
use crate::session::recording::{Action, Entry, Load, Recording, When};

pub(super) struct Playback {
    recording: Recording,
    next: usize,
    /// The other script that the inputs are played against.
    with: Option<Files>,
    /// With another script, the recorded one runs beside it until they differ, which gives the exact tick.
    original: Option<Box<Session>>,
    /// The entry and the tick that follow the last recorded swap. The user cannot wind back past them.
    since_swap: (usize, u64),
    /// The first tick at which the two had other settings, which may never come to matter.
    settings_differ_at: Option<u64>,
    agreed_at: Option<u64>,
    timed_out_at: Option<u64>,
    differs: bool,
}

impl Playback {
    pub(super) fn new(recording: Recording, setup: &Setup) -> Self {
        let with = Some(setup.files.clone()).filter(|files| !files.is(&recording.setup.files));
        let original = with.as_ref().and_then(|_| {
            let mut plan = Plan::replay(recording.clone(), None).unattended();
            plan.setup.limits = setup.limits;
            plan.setup.on_stuck.clone_from(&setup.on_stuck);
            let mut original = Box::new(Session::open(plan).ok()?);
            original.set_interest(Interest::Essential);
            original.start();
            original.complete();
            Some(original)
        });
        Self {
            recording,
            next: 0,
            with,
            original,
            since_swap: (0, 0),
            settings_differ_at: None,
            agreed_at: None,
            timed_out_at: None,
            differs: false,
        }
    }

    pub(super) fn first_files(&self) -> Files {
        self.with.as_ref().map_or_else(|| self.recording.setup.files.clone(), Files::fresh)
    }

    pub(super) fn last_tick(&self) -> u64 {
        self.recording.last_tick()
    }

    pub(super) fn is_over(&self, tick: u64) -> bool {
        matches!(&self.recording.entries[self.next..], [] | [Entry { action: Action::End(_), .. }])
            && tick >= self.last_tick()
    }

    pub(super) fn earliest_tick(&self) -> u64 {
        self.since_swap.1
    }

    pub(super) fn swapped(&mut self, tick: u64) {
        self.since_swap = (self.next, tick + 1);
        self.agreed_at = None;
    }

    /// Follows a rewind by the user.
    pub(super) fn seek(&mut self, tick: u64) {
        let played = &self.recording.entries[self.since_swap.0..self.next];
        self.next = self.since_swap.0 + played.iter().take_while(|entry| entry.when.due() < tick).count();
        self.original = None;
        self.agreed_at = None;
    }

    pub(super) fn start_over(&mut self) {
        self.since_swap = (0, 0);
        self.differs = false;
        self.timed_out_at = None;
        self.seek(0);
    }

    pub(super) fn step_original(&mut self) {
        if let Some(original) = &mut self.original {
            original.step();
            original.complete();
        }
    }

    pub(super) fn check_end(&mut self, tick: u64, hash: u64) -> Option<Event> {
        match self.recording.entries[self.next..] {
            [Entry { when, action: Action::End(recorded) }] if when.tick() == tick => {
                self.check(tick, hash == recorded)
            }
            _ => None,
        }
    }

    /// Takes the next entry, if the world has reached it. The last end is left for `check_end`.
    fn due(&mut self, tick: u64) -> Option<Entry> {
        let entry = match &self.recording.entries[self.next..] {
            [Entry { action: Action::End(_), .. }] => return None,
            rest => rest.first().filter(|entry| entry.when.due() <= tick)?.clone(),
        };
        self.next += 1;
        Some(entry)
    }

    fn check(&mut self, tick: u64, same: bool) -> Option<Event> {
        if same {
            self.agreed_at = Some(tick);
            return None;
        }
        let since = match self.agreed_at.filter(|agreed| agreed + 1 < tick) {
            Some(agreed) => format!(", the first hash to differ; at tick {agreed} it still agreed"),
            None => String::new(),
        };
        let cause = match self.timed_out_at {
            Some(at) => format!("; the recorded run timed out in tick {at}, at a point that cannot be repeated"),
            None => String::new(),
        };
        self.differ(tick, &(since + &cause))
    }

    fn differ(&mut self, tick: u64, detail: &str) -> Option<Event> {
        self.original = None;
        let message = format!("the replay differs from the recording at tick {tick}{detail}");
        (!std::mem::replace(&mut self.differs, true)).then_some(Event::Differs { tick, message })
    }
}

impl Session {
    /// Does what the recording has at this tick, up to anything that has to be built.
    pub(super) fn play_due(&mut self) {
        while !self.waiting() && !self.ended {
            let Some(playback) = &mut self.playback else { return };
            let Some(entry) = playback.due(self.host.tick()) else { return self.check_playback() };
            self.play(entry);
            self.collect();
        }
    }

    fn play(&mut self, Entry { when, action }: Entry) {
        let Some(playback) = &mut self.playback else { return };
        let tick = self.host.tick();
        let with = playback.with.clone();
        // Should the run have left the recording, its entries still have to land on the world's own clock.
        let when = if let When::In(_) = when { When::In(tick + 1) } else { When::After(tick) };
        let requester = Requester::Script(when);
        match (action, with) {
            (Action::Input(input), Some(_)) if matches!(*input, Input::Reload(_)) => {}
            (Action::Input(input), _) => self.deliver(when, *input),
            (Action::TimeOut(call), None) => {
                playback.timed_out_at.get_or_insert(when.tick());
                self.host.time_out_next_tick(call);
            }
            (Action::Replay(load), None) => self.load(ReloadMode::Replay, *load, requester),
            (Action::Restart(load), None) => self.load(ReloadMode::Restart, *load, requester),
            (Action::Restart(load), Some(files)) if load.seed.is_some() => {
                self.load(ReloadMode::Restart, Load { files, seed: load.seed }, requester);
            }
            (Action::TimeOut(_) | Action::Replay(_) | Action::Restart(_), Some(_)) | (Action::End(_), _) => {}
            (Action::Rewind(to), _) => self.begin(Goal::Rewind(to.min(tick)), requester),
            (Action::Hash(recorded), _) => {
                // While the two scripts play alike, the recorded script's hash is the one to compare.
                let host = playback.original.as_ref().map_or(&self.host, |original| original.host());
                let same = recorded == host.hash();
                self.events.extend(playback.check(tick, same));
            }
        }
    }

    fn check_playback(&mut self) {
        let Some(playback) = &mut self.playback else { return };
        let tick = self.host.tick();
        if let Some(original) = playback.original.as_ref().map(|original| original.host()) {
            if playback.settings_differ_at.is_none() && original.hash() != self.host.hash() {
                playback.settings_differ_at = Some(tick);
            }
            let same = playback.settings_differ_at.is_none()
                || original.world().outcome_hash() == self.host.world().outcome_hash();
            self.events.extend(playback.check(tick, same));
        }
        if let Some(since) = playback.settings_differ_at.filter(|_| playback.is_over(tick)) {
            self.events
                .extend(playback.differ(since, ", but only in settings or deadlines: nothing happens differently"));
        }
        if self.host.finished() && !playback.is_over(tick) {
            self.events.extend(playback.differ(tick, ", where it finishes and the recorded run went on"));
        }
    }

    /// Builds whatever the world is waiting for, and drops the events.
    fn complete(&mut self) {
        self.finish_rebuild();
        self.events.clear();
    }
}
