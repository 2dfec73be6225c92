//! Plays a recording to a session, and notices when the run leaves it.

use std::collections::VecDeque;

use super::input_log::Logged;
use super::rebuild::Requester;
use super::{Event, Plan, ReloadMode, Session};
use crate::engine::report::Interest;
use crate::engine::setup::Setup;
use crate::formats::files::Files;
use crate::session::recording::{Action, Entry, Load, Recording, When};

pub(super) struct Playback {
    recording: Recording,
    /// What is still to play.
    rest: VecDeque<Entry>,
    /// The other script that the inputs are played against.
    with: Option<Files>,
    /// With another script, the recorded one runs beside it until they differ, which gives the exact tick.
    original: Option<Box<Session>>,
    /// The first tick at which the two had other settings, which may never come to matter.
    settings_differ_at: Option<u64>,
    agreed_at: Option<u64>,
    timed_out_at: Option<u64>,
    /// The tick of the first save that has been played.
    saved_at: Option<u64>,
    differs: bool,
}

impl Playback {
    pub(super) fn new(recording: Recording, setup: &Setup) -> Self {
        let with = Some(setup.files.clone()).filter(|files| !files.is(&recording.setup.files));
        let original = with.as_ref().and_then(|_| {
            let mut plan = Plan::replay(recording.clone(), None).unattended();
            plan.setup.limits = setup.limits;
            plan.setup.on_stuck.clone_from(&setup.on_stuck);
            plan.setup.offered.clone_from(&setup.offered);
            let mut original = Box::new(Session::open(plan).ok()?);
            original.set_interest(Interest::Essential);
            original.start();
            original.finish_work();
            Some(original)
        });
        Self {
            rest: recording.entries.iter().cloned().collect(),
            recording,
            with,
            original,
            settings_differ_at: None,
            agreed_at: None,
            timed_out_at: None,
            saved_at: None,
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
        (self.rest.is_empty() || self.last_end().is_some()) && tick >= self.last_tick()
    }

    /// The tick and the hash of the end, if that is all that is left.
    fn last_end(&self) -> Option<(u64, u64)> {
        match self.rest.front()? {
            Entry { when, action: Action::End(hash), .. } if self.rest.len() == 1 => Some((when.tick(), *hash)),
            _ => None,
        }
    }

    /// Where the next few rewinds lead, but for those ticks that an earlier one of them drops.
    fn rewinds_ahead(&self) -> Vec<u64> {
        const MAX_LOOKED_AT: usize = 64;
        let goal = |entry: &Entry| if let Action::Rewind(to) = entry.action { Some(to) } else { None };
        let mut earliest = u64::MAX;
        let is_earliest = |to: &u64| {
            earliest = earliest.min(*to);
            earliest == *to
        };
        self.rest.iter().filter_map(goal).take(MAX_LOOKED_AT).filter(is_earliest).collect()
    }

    /// Follows a change to another world, or to an earlier tick.
    pub(super) fn forget_agreement(&mut self) {
        self.agreed_at = None;
    }

    /// Takes back entries that were played, and that the user has dropped with the future.
    pub(super) fn play_again(&mut self, entries: impl DoubleEndedIterator<Item = Entry>) {
        entries.rev().for_each(|entry| self.rest.push_front(entry));
        self.original = None;
    }

    pub(super) fn start_over(&mut self) {
        self.rest = self.recording.entries.iter().cloned().collect();
        self.original = None;
        self.differs = false;
        self.timed_out_at = None;
        self.saved_at = None;
    }

    /// Keeps the recorded script in step. That checks the recorded hashes itself, and this tells if one differs.
    pub(super) fn step_original(&mut self) -> Option<Event> {
        let original = self.original.as_mut()?;
        original.step();
        original.finish_work();
        let difference = original.events().find(|event| matches!(event, Event::Differs { .. }))?;
        self.original = None;
        (!std::mem::replace(&mut self.differs, true)).then_some(difference)
    }

    pub(super) fn check_end(&mut self, tick: u64, hash: u64) -> Option<Event> {
        let (_, recorded) = self.last_end().filter(|end| end.0 == tick)?;
        self.check(tick, hash == recorded)
    }

    /// Takes the next entry, if the world has reached it. The last end is left for `check_end`.
    fn due(&mut self, tick: u64) -> Option<Entry> {
        let due = self.rest.front()?.when.due() <= tick && self.last_end().is_none();
        due.then(|| self.rest.pop_front()).flatten()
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
        let older = match self.saved_at.filter(|_| self.recording.merged_otherwise) {
            Some(at) => format!(
                "; an earlier version of Ruleyard made it, and may have merged the saves from tick {at} on otherwise"
            ),
            None => String::new(),
        };
        let message = format!("the replay differs from the recording at tick {tick}{detail}{older}");
        (!std::mem::replace(&mut self.differs, true)).then_some(Event::Differs { tick, message })
    }
}

impl Session {
    pub(super) fn look_for_rewinds(&mut self) {
        self.timeline.rewinds_ahead = self.playback.as_ref().map(Playback::rewinds_ahead).unwrap_or_default();
    }

    /// Does what the recording has at this tick, up to anything that has to be built.
    pub(super) fn play_due(&mut self) {
        while !self.waiting() && !self.ended && !self.is_in_past() {
            let Some(playback) = &mut self.playback else { return };
            let Some(entry) = playback.due(self.timeline.host.tick()) else { return self.check_playback() };
            self.play(entry);
            self.collect();
        }
    }

    fn play(&mut self, mut entry: Entry) {
        let Some(playback) = &mut self.playback else { return };
        let tick = self.timeline.host.tick();
        let with = playback.with.clone();
        // Should the run have left the recording, its entries still have to land on the world's own clock.
        let when = if let When::In(_) = entry.when { When::In(tick + 1) } else { When::After(tick) };
        entry.when = when;
        let requester = Requester::Script(when);
        if entry.saved_files().is_some() || entry.failed.is_some() {
            if with.is_none() {
                playback.saved_at.get_or_insert(when.tick());
                self.enter(Logged { entry, recorded: true });
            }
            return;
        }
        match (entry.action, with) {
            (action @ Action::Input(_), _) => self.enter(Logged { entry: Entry::new(when, action), recorded: true }),
            (Action::TimeOut(call), None) => {
                playback.timed_out_at.get_or_insert(when.tick());
                self.timeline.host.time_out_next_tick(call);
            }
            (Action::Replay(load), None) => self.load(ReloadMode::Replay, *load, requester),
            (Action::Restart(load), None) => self.load(ReloadMode::Restart, *load, requester),
            (Action::Restart(load), Some(files)) if load.seed.is_some() => {
                self.load(ReloadMode::Restart, Load { files, seed: load.seed }, requester);
            }
            (Action::TimeOut(_) | Action::Replay(_) | Action::Restart(_), Some(_)) | (Action::End(_), _) => {}
            (Action::Rewind(to), _) => {
                self.look_for_rewinds();
                self.begin_jump(to.min(tick), Some(requester));
            }
            (Action::Hash(_), _) if playback.original.is_some() => {}
            (Action::Hash(recorded), _) => {
                let hash = self.timeline.log.hash_after(tick).unwrap_or_else(|| self.timeline.host.hash());
                self.events.extend(playback.check(tick, hash == recorded));
            }
        }
    }

    fn check_playback(&mut self) {
        let Some(playback) = &mut self.playback else { return };
        let tick = self.timeline.host.tick();
        if let Some(original) = playback.original.as_ref().map(|original| original.host()) {
            if playback.settings_differ_at.is_none() && original.hash() != self.timeline.host.hash() {
                playback.settings_differ_at = Some(tick);
            }
            let same = playback.settings_differ_at.is_none()
                || original.world().outcome_hash() == self.timeline.host.world().outcome_hash();
            self.events.extend(playback.check(tick, same));
        }
        if let Some(since) = playback.settings_differ_at.filter(|_| playback.is_over(tick)) {
            self.events
                .extend(playback.differ(since, ", but only in settings or deadlines: nothing happens differently"));
        }
        if self.timeline.host.finished() && !playback.is_over(tick) {
            self.events.extend(playback.differ(tick, ", where it finishes and the recorded run went on"));
        }
    }
}
