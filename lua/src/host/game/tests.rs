use std::sync::mpsc;
use std::time::Duration;

use ruleyard_runtime::{DVec3, EventKind, Happening, Id, Object};

use crate::diagnostic::{Diagnostic, Fault};
use crate::engine::report::{Interest, What};
use crate::engine::setup::Setup;
use crate::formats::data::Data;
use crate::formats::files::Files;
use crate::host::{Host, Input};

const DOOR: &str = r#"
local player = world:object("player")
player:tag { color = "red" }
world:object("door", { pos = { 10, 0 } }):sensor("lock", { color = "red", range = 2 })
"#;

fn files(script: &str) -> Files {
    Files::in_memory("a.lua", [("a.lua".into(), script.into())])
}

fn load(script: &str) -> Host {
    Host::load(Setup::new(files(script))).unwrap()
}

fn logs(host: &mut Host) -> Vec<String> {
    host.reports().filter_map(|report| if let What::Log(text) = report.what { Some(text) } else { None }).collect()
}

#[test]
fn values_cross_both_ways_as_plain_data() {
    let mut host = load("shop = { echo = function(...) return { ... } end }");
    let map = Data::Map(vec![(1.5.into(), true.into()), ("a".into(), [1, 2].into_iter().collect())]);
    let arguments = [3.into(), 3.0.into(), "é".into(), f64::INFINITY.into(), map];
    assert_eq!(host.call("shop.echo", &arguments), Ok(Data::List(arguments.to_vec())));
}

#[test]
fn a_thing_comes_back_as_its_path_and_a_vector_as_a_list() {
    let mut host =
        load(&format!("{DOOR} function lock() return world:get 'door/lock' end function v() return vec(1, 2) end"));
    assert_eq!(host.call("lock", &[]).unwrap().text(), Some("door/lock"));
    assert_eq!(host.call("v", &[]).unwrap().vector(), Some(DVec3::new(1.0, 2.0, 0.0)));
}

#[test]
fn a_call_that_fails_says_where_and_why() {
    let mut host = load(
        "gold = 3\nfunction price() error('sold out') end\nfunction nap() wait(1) end\nfunction f()\nreturn f end",
    );
    let mut failure = |name| {
        let error = host.call(name, &[]).unwrap_err();
        (error.line, error.summary())
    };
    assert_eq!(failure("price"), (Some(2), "sold out".into()));
    assert_eq!(failure("prize"), (None, "the script has no function `prize`; did you mean `price`?".into()));
    assert_eq!(failure("gold.x"), (None, "the script has no function `gold.x`; declare it without `local`".into()));
    assert_eq!(failure("gold"), (None, "`gold` is a number, not a function".into()));
    assert!(matches!(failure("nap"), (Some(3), text) if text.contains("a function that the game calls")));
    assert!(matches!(failure("f"), (Some(4), text) if text.starts_with("what `f` returns cannot hold a function")));
    assert!(!host.reports().any(|report| matches!(report.what, What::Error(_))));
}

#[test]
fn a_call_that_never_ends_meets_the_time_limit_and_names_no_flag() {
    let mut host = load("function spin() while true do pcall(spin) end end function one() return 1 end");
    host.set_time_limit(Duration::from_millis(200));
    let error = host.call("spin", &[]).unwrap_err();
    assert_eq!(error.fault, Fault::TimeLimit);
    assert!(error.help.unwrap().ends_with("raise `Limits::time`"));
    assert_eq!(host.call("one", &[]), Ok(1.into()));
}

#[test]
fn a_value_that_nests_too_deeply_is_refused() {
    let nested = |levels| (0..levels).fold(Data::Int(1), |inner, _| Data::List(vec![inner]));
    let mut host = load("function f() end");
    assert_eq!(host.call("f", &[nested(32)]), Ok(Data::Nil));
    assert_eq!(host.call("f", &[nested(33)]).unwrap_err().fault, Fault::Usage);
}

#[test]
fn what_the_game_writes_is_sensed_and_told_as_a_typed_event() {
    let near = DVec3::X * 9.0;
    let by_name = |host: &mut Host| host.set("player", "pos", near);
    let typed = |host: &mut Host| {
        let player = host.world().find(Id::WORLD, "player").unwrap();
        host.edit(player, |player: &mut Object| player.pos = near)
    };
    for write in [&by_name as &dyn Fn(&mut Host) -> _, &typed] {
        let mut host = load(DOOR);
        host.set_interest(Interest::only([EventKind::Rise]));
        host.step();
        write(&mut host).unwrap();
        host.step();
        let lock = host.world().find(Id::WORLD, "door/lock");
        let last = host.reports().next_back().unwrap();
        assert!(matches!(last.what, What::World { happening: Happening::Rise, .. }));
        assert_eq!((last.tick, last.subject), (2, lock));
    }
}

#[test]
fn a_wrong_write_gets_the_nearest_name() {
    let mut host = load(DOOR);
    let mut failure = |path, field, value: Data| host.set(path, field, value).unwrap_err().summary();
    assert_eq!(failure("door/lok", "range", 1.into()), "there is no thing `door/lok`; did you mean `door/lock`?");
    assert!(failure("door/lock", "rnage", 1.into()).ends_with("did you mean `range`?"));
    assert!(failure("door/lock", "range", "far".into()).contains("`range` cannot be \"far\""));
}

#[test]
fn a_call_that_is_sent_lands_in_the_next_tick_and_reports_its_error() {
    let mut host = load("function say(text) log(text, world.tick) end");
    host.send(Input::Call { function: "say".into(), arguments: vec!["tick".into()] });
    host.step();
    assert_eq!(logs(&mut host), ["tick 1"]);
    host.apply(Input::Call { function: "sing".into(), arguments: Vec::new() });
    assert!(host.reports().any(|report| matches!(report.what, What::Error(error) if error.message.contains("`sing`"))));
}

#[test]
fn an_offered_function_gets_its_arguments_and_outlasts_a_save_and_a_checkpoint() {
    let script = |word| format!("world:object 'bell' function ring() return game.play('{word}', world:get 'bell') end");
    let mut setup = Setup::new(files(&script("ding")));
    let (speaker, sounds) = mpsc::channel();
    setup.offer("play", move |arguments| Ok(speaker.send(arguments.to_vec()).is_ok().into()));
    let mut host = Host::load(setup).unwrap();
    let checkpoint = host.checkpoint();
    host.apply(Input::Reload(files(&script("dong"))));
    assert_eq!(host.call("ring", &[]), Ok(true.into()));
    host.restore(&checkpoint).unwrap();
    assert_eq!(host.call("ring", &[]), Ok(true.into()));
    let heard: Vec<_> = sounds.try_iter().collect();
    assert_eq!(heard, [["dong", "bell"].map(Data::from), ["ding", "bell"].map(Data::from)]);
}

#[test]
fn an_offered_functions_error_is_raised_at_the_scripts_line() {
    let mut setup = Setup::new(files("log(pcall(game.height, print))\ngame.height()"));
    setup.offer_pure("height", |_| Err(Diagnostic::new("it needs a position").help("pass a vec")));
    let error = Host::load(setup).err().unwrap();
    assert_eq!((error.line, error.summary()), (Some(2), "game.height: it needs a position; pass a vec".into()));
}

#[test]
fn there_is_no_game_unless_something_is_offered() {
    let mut host = load("log(game)");
    host.start();
    assert_eq!(logs(&mut host), ["nil"]);
}
