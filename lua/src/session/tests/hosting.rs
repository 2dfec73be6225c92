//! A game's calls and writes are part of the run, wherever it is played again.

use super::*;
use crate::formats::data::Data;

const RULES: &str = r#"
local player = world:object("player")
function note(...) log(player.x, ...) end
function height() log(game.height(player.x)) end
"#;

fn offering_height(mut plan: Plan) -> Plan {
    plan.setup.offer_pure("height", |arguments| Ok(arguments[0].number().map(|x| x * 2.0).into()));
    plan
}

fn walk(session: &mut Session, function: &str) {
    for x in 1..=3 {
        session.set("player", "x", x).unwrap();
        session.call(function, &[]).unwrap();
        session.step();
    }
}

#[test]
fn calls_and_writes_are_recorded_and_played_again_after_going_back() {
    let mut session = started(with_two_checkpoints(plan(RULES)));
    let hash_at_start = session.host().hash();
    walk(&mut session, "note");
    let hash = session.host().hash();
    assert_eq!(session.said(), ["1.0", "2.0", "3.0"]);
    assert_eq!(played(&session.recording(), None).said(), ["1.0", "2.0", "3.0"]);

    session.jump(0);
    assert_eq!(session.host().hash(), hash_at_start);
    session.run_to(3);
    assert_eq!((session.said(), session.host().hash()), (["1.0", "2.0", "3.0"].map(String::from).to_vec(), hash));
}

#[test]
fn a_recording_keeps_values_that_json_would_change() {
    let check = "function check(one, float, huge, nan, map, deep)
      log(math.type(one), math.type(float), huge == -math.huge, nan ~= nan, map[1.5], map[true], #deep.a)
    end";
    let map = Data::Map(vec![(1.5.into(), "x".into()), (true.into(), "y".into())]);
    let deep = (0..32).fold(Data::from("z"), |inner, _| Data::Map(vec![("a".into(), inner)]));
    let mut session = started(plan(check));
    session.call("check", &[1.into(), 1.0.into(), f64::NEG_INFINITY.into(), f64::NAN.into(), map, deep]).unwrap();
    session.step();
    assert_eq!(played(&session.recording(), None).said(), ["integer float true true x y 0"]);
}

#[test]
fn a_value_too_deep_to_record_is_refused_and_leaves_no_line() {
    let deep = (0..33).fold(Data::Nil, |inner, _| Data::List(vec![inner]));
    let mut session = started(plan(RULES));
    assert!(session.call("note", std::slice::from_ref(&deep)).is_err());
    session.send(Input::Call { function: "note".into(), arguments: vec![deep] });
    session.step();
    assert_eq!(session.said(), ["a value from the game nests more than 32 levels deep"]);
    assert!(!session.recording().contains("\"call\""));
}

#[test]
fn a_key_or_a_click_that_no_recording_could_hold_is_refused() {
    let mut session = started(plan(RULES));
    session.send(Input::Key("LEFT".into()));
    session.send(Input::Hold("esc".into()));
    session.send(Input::Click { room: "main".into(), x: f64::NAN, y: 0.0 });
    session.step();
    assert_eq!(
        session.said(),
        ["there is no key `LEFT`", "Esc belongs to the dashboard", "a click cannot be at NaN, 0"]
    );
    assert!(Recording::parse(&session.recording()).is_ok());
}

#[test]
fn a_playback_takes_no_call_or_write() {
    let mut session = started(plan(RULES));
    walk(&mut session, "note");
    let mut playback = started(Plan::replay(Recording::parse(&session.recording()).unwrap(), None));
    assert!(playback.call("note", &[]).is_err() && playback.set("player", "x", 9).is_err());
    playback.apply(Input::Call { function: "note".into(), arguments: Vec::new() });
    playback.run_to(u64::MAX);
    assert_eq!(playback.said(), ["1.0", "2.0", "3.0"]);
}

#[test]
fn a_recording_needs_the_functions_that_its_run_was_offered() {
    let mut session = started(offering_height(plan(RULES)));
    walk(&mut session, "height");
    let replay = |with: Option<&str>| Plan::replay(Recording::parse(&session.recording()).unwrap(), with.map(script));
    let refusal = Session::open(replay(None)).err().unwrap();
    assert_eq!(refusal.message, "this recording is of a game that offers `game.height`");
    for with in [None, Some(RULES)] {
        let mut playback = started(offering_height(replay(with)));
        playback.run_to(u64::MAX);
        assert_eq!(playback.said(), ["2.0", "4.0", "6.0"]);
    }
}

#[test]
fn a_function_that_is_not_pure_is_refused() {
    let mut plan = plan(RULES);
    plan.setup.offer("clock", |_| Ok(Data::Nil));
    assert!(Session::open(plan).err().unwrap().message.contains("`game.clock`"));
}
