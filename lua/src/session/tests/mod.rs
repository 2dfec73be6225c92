mod asking;
mod breaking;
mod continuing;
mod going_back;
mod hosting;
mod profiling;
mod replaying;
mod scrubbing;

use std::path::Path;
use std::time::Duration;

use super::*;
use crate::engine::report::Report;
use crate::engine::setup::Setup;
use crate::host::Input;
use crate::host::inputs::Inputs;
use crate::session::recording::Recording;

/// Logs its score each second. The key `a` adds a random amount, so that the order of draws shows.
const GAME: &str = r#"
local score, gain = 0, 1
world:key("a", function() score = score + 100 * math.random(9) end)
world:every(1, function() score = score + gain; log("score", score) end)
"#;

fn script(text: &str) -> Files {
    Files::in_memory("game.lua", [("game.lua".to_owned(), text.to_owned())])
}

fn plan(text: &str) -> Plan {
    let mut setup = Setup::new(script(text));
    setup.seed = Some(7);
    Plan::new(setup)
}

/// One that keeps only its first tick and its last, so that every jump plays from the start.
fn with_two_checkpoints(mut plan: Plan) -> Plan {
    plan.checkpoint_memory = 1;
    plan
}

fn started(plan: Plan) -> Session {
    let mut session = Session::open(plan).unwrap();
    session.start();
    session
}

impl Session {
    fn run_to(&mut self, tick: u64) {
        while self.host().tick() < tick && !self.over() {
            self.step();
        }
    }

    fn press(&mut self, key: &str) {
        self.send(Input::Key(key.into()));
    }

    fn build(&mut self) {
        while self.progress().is_some() {
            self.work(Duration::ZERO);
        }
    }

    fn jump(&mut self, tick: u64) {
        self.go_to(tick);
        self.build();
    }

    /// Does `work`, which never ends by itself, under a short time limit. Nothing else can then pass that limit on a
    /// slow machine.
    fn running_away(&mut self, work: impl FnOnce(&mut Self)) {
        let usual = self.timeline.setup.limits.time;
        self.timeline.host.set_time_limit(Duration::from_millis(200));
        work(self);
        self.timeline.host.set_time_limit(usual);
    }

    /// As if the script had been saved with `text`.
    fn save(&mut self, mode: ReloadMode, text: &str) {
        self.finish_work();
        self.load(mode, crate::session::recording::Load { files: script(text), seed: None }, rebuild::Requester::User);
        self.collect();
    }

    /// The events since the last call, in a few words each.
    fn said(&mut self) -> Vec<String> {
        let words = |event| match event {
            Event::Report(Report { what: What::Log(text), .. }) => Some(text),
            Event::Report(Report { what: What::Reload(outcome), .. }) => Some(format!("reload {}", outcome.is_ok())),
            Event::Report(Report { what: What::Warn(why) | What::Error(why), .. }) | Event::WriteFailed(why) => {
                Some(why.message)
            }
            Event::Report(_) | Event::WentTo { .. } => None,
            Event::Break { tick, .. } => Some(format!("break at {tick}")),
            Event::BreakFailed { error, .. } => Some(error.summary()),
            Event::Diverged { tick, .. } => Some(format!("diverged at {tick}")),
            Event::Continued { tick, .. } => Some(format!("continued at {tick}")),
            Event::Differs { tick, .. } => Some(format!("differs at {tick}")),
            Event::Rewound { from, to, .. } => Some(format!("rewound {from} to {to}")),
            Event::Replayed { differs_at, .. } => Some(format!("replayed {differs_at:?}")),
            Event::Restarted { from, .. } => Some(format!("restarted at {from}")),
        };
        self.events().filter_map(words).collect()
    }

    fn recording(&self) -> String {
        let mut bytes = Vec::new();
        self.save_recording(&mut bytes).unwrap();
        String::from_utf8(bytes).unwrap()
    }
}

/// A session that has played `recording` to its end.
fn played(recording: &str, with: Option<&str>) -> Session {
    let mut session = started(Plan::replay(Recording::parse(recording).unwrap(), with.map(script)).unattended());
    session.run_to(u64::MAX);
    session.finish();
    session
}

#[test]
fn an_entry_lands_in_the_first_tick_at_or_after_its_time() {
    let mut plan = plan(r#"world:key("a", function() log(world.tick) end)"#);
    let entries = "[{at: 0, key: a}, {at: 0.1, key: a}, {at: 0.11, key: a}, {at: 9, key: a}]";
    plan.inputs = Inputs::parse(entries, Path::new("")).unwrap();
    plan.length = Some(Length::Seconds(1.0));
    let mut session = started(plan);
    session.run_to(u64::MAX);
    assert_eq!(session.said(), ["1", "3", "4"]);
    assert_eq!((session.host().tick(), session.inputs_left()), (30, 1));
}

#[test]
fn an_output_that_fills_up_is_reported_once() {
    let mut session =
        Session::open(plan("local o = world:object { health = 9 }; world:every(1, function() o:damage(1) end)"))
            .unwrap();
    session.record("run.jsonl", io::Cursor::new([0; 10]));
    session.log_combat("hits.jsonl", io::Cursor::new([0; 10]));
    session.start();
    session.run_to(120);
    let said = session.said();
    assert!(said.len() == 2 && said[0].contains("run.jsonl") && said[1].contains("hits.jsonl"), "{said:?}");
}
