use proptest::prelude::*;

use super::*;

fn recorded_game() -> String {
    let mut session = started(plan(GAME));
    session.run_to(40);
    session.press("a");
    session.run_to(100);
    session.finish();
    session.recording()
}

fn differences(session: &mut Session) -> Vec<String> {
    session.said().into_iter().filter(|line| line.starts_with("differs")).collect()
}

#[test]
fn the_check_fires_when_a_run_differs() {
    let recording = recorded_game();
    assert_eq!(differences(&mut played(&recording, None)), [""; 0]);
    let without_the_key: Vec<&str> = recording.lines().filter(|line| !line.contains(r#""kind":"key""#)).collect();
    assert_eq!(differences(&mut played(&without_the_key.join("\n"), None)), ["differs at 60"]);
    assert_eq!(differences(&mut played(&recording.replace("0, 1", "0, 2"), None)), ["differs at 30"]);
}

#[test]
fn a_difference_after_the_last_second_is_found_at_the_end() {
    let ending = recorded_game().replace("local score", "world:on('finish', function() log(1) end) local score");
    assert_eq!(differences(&mut played(&ending, None)), ["differs at 100"]);
}

#[test]
fn an_edited_setting_differs_from_when_it_first_matters() {
    let script = |range: u32| {
        format!(
            "world:object('walker', {{ pos = {{ 10, 0 }}, vel = {{ -3, 0 }} }}):tag()
            world:object('door'):sensor {{ range = 4 }}
            world:object('far', {{ pos = {{ 0, 99 }} }}):sensor {{ range = {range} }}"
        )
    };
    let mut session = started(plan(&script(1)));
    session.run_to(100);
    session.finish();
    let against = |script: &str| differences(&mut played(&session.recording(), Some(script)));
    assert_eq!(against(&script(1).replace("range = 4", "range = 5")), ["differs at 50"]);
    assert_eq!(against(&script(2)), ["differs at 0"]);
    assert_eq!(
        against(&(script(2) + "; world:after(1, function() world:get('door').radius = 2 end)")),
        ["differs at 30"]
    );
}

#[test]
fn another_script_is_compared_tick_by_tick_and_played_to_the_end() {
    let recording = recorded_game();
    assert_eq!(differences(&mut played(&recording, Some(GAME))), [""; 0]);
    let mut louder = played(&recording, Some(&GAME.replace("score = score + 100", "log('hit'); score = score + 100")));
    assert_eq!((differences(&mut louder), louder.host().tick()), (vec!["differs at 41".to_owned()], 100));
    let mut shorter =
        played(&recording, Some(&GAME.replace("score = score + 100", "world:finish {}; score = score + 100")));
    assert_eq!(differences(&mut shorter), ["differs at 41"]);
}

#[test]
fn a_playback_can_be_wound_back_and_started_over_and_takes_no_keys() {
    let mut session = started(Plan::replay(Recording::parse(&recorded_game()).unwrap(), None));
    session.run_to(u64::MAX);
    session.finish();
    let scores = session.said();
    session.rewind(40);
    session.build();
    session.press("a");
    session.run_to(u64::MAX);
    assert_eq!(session.said(), ["rewound 100 to 40", &scores[1], &scores[2]]);
    session.reload_as(ReloadMode::Restart);
    session.run_to(u64::MAX);
    assert_eq!(session.said()[1..], scores);
}

#[test]
fn a_tick_that_timed_out_does_so_again_whatever_the_limit() {
    let mut session = started(plan(&format!("{GAME} world:key('b', function() while true do end end)")));
    session.run_to(10);
    session.press("b");
    session.running_away(Session::step);
    session.run_to(70);
    let recording = session.recording();
    assert!(recording.contains(r#"{"kind":"timeout","call":1,"tick":11}"#));

    let mut plan = Plan::replay(Recording::parse(&recording).unwrap(), None);
    plan.setup.limits.time = Duration::from_secs(1_000_000);
    let mut again = started(plan);
    again.run_to(u64::MAX);
    assert_eq!(again.host().hash(), session.host().hash());
}

#[test]
fn the_same_script_agrees_across_rewinds() {
    let mut session = started(plan(GAME));
    for (tick, back_to) in [(60, 30), (95, 31), (90, 0), (120, 120)] {
        session.press("a");
        session.run_to(tick);
        session.rewind(back_to);
        session.build();
    }
    session.finish();
    assert_eq!(differences(&mut played(&session.recording(), Some(GAME))), [""; 0]);
}

#[test]
fn a_save_that_passed_a_limit_fails_again_whatever_the_limit() {
    let mut session = started(plan(GAME));
    session.run_to(10);
    session.running_away(|session| session.save(ReloadMode::Keep, "while true do end"));
    session.run_to(40);
    let mut plan = Plan::replay(Recording::parse(&session.recording()).unwrap(), None);
    plan.setup.limits.time = Duration::from_secs(1_000_000);
    let mut again = started(plan);
    again.run_to(u64::MAX);
    assert_eq!(again.said(), ["reload false", "score 1"]);
}

#[test]
fn a_difference_after_a_save_that_an_earlier_version_merged_says_so() {
    let mut session = started(plan(GAME));
    session.run_to(10);
    session.save(ReloadMode::Keep, &GAME.replace("0, 1", "0, 5"));
    session.run_to(40);
    let blames_version = |recording: &str| {
        let message = |event| if let Event::Differs { message, .. } = event { Some(message) } else { None };
        played(recording, None).events().find_map(message).unwrap().contains("an earlier version")
    };
    let differing = session.recording().replace("0, 5", "0, 6");
    assert!(!blames_version(&differing));
    assert!(blames_version(&differing.replace("merge_version", "unknown")));
}

#[derive(Clone, Debug)]
enum Move {
    Wait(u64),
    Press,
    Console {
        paused: bool,
    },
    Save(ReloadMode, Option<u8>),
    Rewind(u64),
    GoTo(u64),
    /// Lets a rewind or a replay come part of the way.
    Work(u8),
    Cancel,
}

fn moves() -> impl Strategy<Value = Vec<Move>> {
    let mode = prop::sample::select(&[ReloadMode::Keep, ReloadMode::Replay, ReloadMode::Restart]);
    let one = prop_oneof![
        4 => (1..40_u64).prop_map(Move::Wait),
        2 => Just(Move::Press),
        2 => any::<bool>().prop_map(|paused| Move::Console { paused }),
        3 => (mode, prop::option::weighted(0.8, 1..5_u8)).prop_map(|(mode, gain)| Move::Save(mode, gain)),
        2 => (0..50_u64).prop_map(Move::Rewind),
        2 => (0..200_u64).prop_map(Move::GoTo),
        4 => any::<u8>().prop_map(Move::Work),
        1 => Just(Move::Cancel),
    ];
    prop::collection::vec(one, 0..24)
}

proptest! {
    #![proptest_config(crate::fuzzing::seeded(150))]

    #[test]
    fn whatever_is_done_to_a_run_its_recording_repeats_it(moves in moves()) {
        let mut live = started(plan(GAME));
        let stays_in_the_present = !moves.iter().any(|one| matches!(one, Move::GoTo(_)));
        for one in moves {
            let tick = live.host().tick();
            let line = || Input::Lua("log('console', math.random(99))".into());
            match one {
                Move::Wait(ticks) => live.run_to(tick + ticks),
                Move::Press => live.press("a"),
                Move::Console { paused: true } => live.apply(line()),
                Move::Console { paused: false } => live.send(line()),
                Move::Save(mode, Some(gain)) => live.save(mode, &GAME.replace("0, 1", &format!("0, {gain}"))),
                Move::Save(mode, None) => live.save(mode, "broken"),
                Move::Rewind(ticks) => live.rewind(tick.saturating_sub(ticks)),
                Move::GoTo(tick) => live.go_to(tick),
                Move::Work(slices) => (0..slices).for_each(|_| live.work(Duration::ZERO)),
                Move::Cancel => live.cancel(),
            }
        }
        live.finish();
        let mut again = played(&live.recording(), None);
        let said = again.said();
        prop_assert!(!said.iter().any(|line| line.starts_with("differs")), "{said:?}");
        if stays_in_the_present {
            prop_assert_eq!(said, live.said());
        }
        prop_assert_eq!((again.host().tick(), again.host().hash()), (live.host().tick(), live.host().hash()));
    }
}

#[test]
fn a_recorded_rewind_plays_no_tick_again() {
    let mut session = started(plan(GAME));
    for (from, to) in [(100, 99), (99, 98), (98, 40), (70, 55), (90, 7)] {
        session.run_to(from);
        session.rewind(to);
        session.build();
    }
    let mut replay = started(Plan::replay(Recording::parse(&session.recording()).unwrap(), None).unattended());
    let mut rewinds = 0;
    while !replay.over() {
        replay.step();
        if let Some(goal) = replay.rewinding_to() {
            assert_eq!(replay.timeline.checkpoint_before(goal).unwrap().0, goal);
            rewinds += 1;
        }
    }
    assert_eq!((rewinds, replay.host().hash()), (5, session.host().hash()));
}
