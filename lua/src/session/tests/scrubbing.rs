use proptest::prelude::*;

use super::*;

/// A key in tick 11, a console line after tick 40, and a save after tick 70, in a run of 100 ticks.
fn eventful(plan: Plan) -> Session {
    let mut session = started(plan);
    session.run_to(10);
    session.press("a");
    session.run_to(40);
    session.apply(Input::Lua("log 'typed'".into()));
    session.run_to(70);
    session.save(ReloadMode::Keep, &GAME.replace("0, 1", "0, 10"));
    session.run_to(100);
    session
}

#[test]
fn going_forward_again_plays_the_same_inputs_and_saves() {
    let mut session = eventful(plan(GAME));
    let said = session.said();
    let hash = session.host().hash();
    session.jump(0);
    assert_eq!((session.host().tick(), session.latest_tick(), session.is_in_past()), (0, 100, true));
    session.run_to(100);
    assert_eq!((session.said(), session.host().hash(), session.is_in_past()), (said, hash, false));
    assert_eq!((session.marks(Mark::Input), session.marks(Mark::Save)), (&[11, 41][..], &[71][..]));
}

#[test]
fn an_input_in_the_past_drops_the_future_and_keeps_the_latest_rules() {
    let mut session = eventful(plan(GAME));
    session.jump(5);
    session.said();
    session.apply(Input::Lua("log 'here'".into()));
    session.run_to(60);
    assert_eq!(session.said(), ["rewound 100 to 5", "reload true", "here", "score 10", "score 20"]);
    assert_eq!((session.marks(Mark::Input), session.marks(Mark::Save)), (&[6][..], &[6][..]));
}

#[test]
fn a_save_that_fails_in_the_past_drops_nothing() {
    for mode in [ReloadMode::Keep, ReloadMode::Replay, ReloadMode::Restart] {
        let mut session = eventful(plan(GAME));
        let hash = session.host().hash();
        session.jump(20);
        session.said();
        session.save(mode, "local = 1");
        session.build();
        assert_eq!(session.said(), ["reload false"], "{mode}");
        session.run_to(100);
        assert_eq!(session.host().hash(), hash, "{mode}");
    }
}

#[test]
fn a_rewind_to_the_last_tick_drops_what_was_done_after_it() {
    for plan in [plan(GAME), with_two_checkpoints(plan(GAME))] {
        let mut session = started(plan);
        session.run_to(40);
        let hash = session.host().hash();
        session.apply(Input::Lua("log 'typed'".into()));
        session.rewind(40);
        session.build();
        assert_eq!((session.host().hash(), session.is_in_past()), (hash, false));
    }
}

#[test]
fn a_run_that_is_left_in_the_past_ends_at_its_last_tick() {
    let mut session = eventful(plan(GAME));
    session.jump(20);
    session.finish();
    assert_eq!(session.host().tick(), 100);
    assert!(!played(&session.recording(), None).said().iter().any(|line| line.starts_with("differs")));
}

/// What it logs depends on how far the loop came before its time ran out.
fn timed_out(plan: Plan) -> Session {
    let mut session = started(plan);
    session.run_to(14);
    session.running_away(Session::step);
    session.run_to(70);
    session.said();
    session
}

const RUNAWAY: &str = "local n = 0
    world:after(0.5, function() while true do n = n + 1 end end)
    world:every(1, function() log(n) end)";

#[test]
fn a_time_out_is_passed_again_as_it_was() {
    let mut session = timed_out(plan(RUNAWAY));
    let hash = session.host().hash();
    session.jump(10);
    session.run_to(69);
    assert!(!session.said().iter().any(|line| line.starts_with("diverged")));
    session.run_to(70);
    assert_eq!(session.host().hash(), hash);
}

#[test]
fn a_past_that_comes_out_otherwise_is_told_once_and_the_present_is_kept() {
    let mut session = timed_out(with_two_checkpoints(plan(RUNAWAY)));
    let hash = session.host().hash();
    session.jump(65);
    assert_eq!(session.said(), ["diverged at 30"]);
    session.run_to(70);
    assert_eq!(session.host().hash(), hash);
}

#[test]
fn hits_that_are_played_again_are_in_the_combat_log_once() {
    let log = tempfile::NamedTempFile::new().unwrap();
    let source = "local o = world:object { health = 9 }; world:every(1, function() o:damage(1) end)";
    let mut session = Session::open(plan(source)).unwrap();
    session.log_combat("hits.jsonl", log.reopen().unwrap());
    session.start();
    session.run_to(70);
    session.jump(10);
    session.run_to(100);
    assert_eq!(std::fs::read_to_string(log.path()).unwrap().lines().count(), 3);
}

#[derive(Clone, Default)]
struct Logs(Vec<(u64, String)>);

impl Follower for Logs {
    fn follow(&mut self, _: &Host, reports: &[Report]) {
        self.0.extend(reports.iter().filter_map(|report| Some((report.tick, report.what.logged()?.to_owned()))));
    }

    fn copy(&self) -> Box<dyn Follower> {
        Box::new(self.clone())
    }

    fn empty(&self) -> Box<dyn Follower> {
        Box::<Self>::default()
    }

    fn bytes(&self) -> usize {
        0
    }
}

/// Slow enough for checkpoints to be taken, with handlers that wait across them.
const BUSY: &str = r#"
local total = 0
world:prefab("ant", { lifetime = 1, drag = 0.5 }, function(ant)
  ant:task(function() while true do wait(0.2); ant.vel = vec(math.random(), 1); total = total + ant.x end end)
end)
world:every(0.1, function() world:spawn("ant"); for _ = 1, 5e4 do end end)
world:key("a", function() wait(0.4); total = total * 2 end)
world:every(0.3, function() log(total) end)
"#;

proptest! {
    #![proptest_config(crate::fuzzing::seeded(12))]

    #[test]
    fn every_tick_is_as_it_was_from_wherever_it_is_reached(
        keys in prop::collection::btree_set(0..120_u64, 0..6),
        saves in prop::collection::btree_set(0..120_u64, 0..3),
        visits in prop::collection::vec((0..=120_u64, 0..8_u64), 1..10),
    ) {
        let mut session = Session::open(plan(BUSY)).unwrap();
        session.set_follower(Box::<Logs>::default());
        session.start();
        let state = |session: &mut Session| session.followed::<Logs>().map(|(host, logs)| (host.hash(), logs.0.clone()));
        let mut states = vec![state(&mut session)];
        for tick in 0..120 {
            if saves.contains(&tick) {
                session.save(ReloadMode::Keep, &BUSY.replace("* 2", &format!("+ {tick}")));
            }
            if keys.contains(&tick) {
                session.press("a");
            }
            session.step();
            states.push(state(&mut session));
        }
        let recording = session.recording();
        for (tick, steps) in visits {
            session.jump(tick);
            prop_assert_eq!(&state(&mut session), &states[tick as usize]);
            let tick = (tick + steps).min(120);
            session.run_to(tick);
            prop_assert_eq!(&state(&mut session), &states[tick as usize]);
        }
        prop_assert_eq!(session.recording(), recording);
    }
}

#[test]
fn a_time_is_found_by_the_rate_that_the_run_had_then() {
    let mut session = started(plan("world:configure { rate = 10 }"));
    session.run_to(20);
    session.save(ReloadMode::Keep, "world:configure { rate = 100 }");
    session.run_to(120);
    session.jump(5);
    assert_eq!([0.0, 1.5, 2.0, 2.5, 9.0].map(|time| session.tick_at(time)), [0, 15, 20, 70, 720]);
}
