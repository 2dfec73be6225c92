use super::*;

const YARD: &str = r#"
local count, list = 0, { 3, 1, 2 }
tank = world:object("tank", { health = 100 })
world:prefab("ant", {}, function(ant) ant:every(1, function() log("ant") end) end)
function next_number() count = count + 1; return count end
world:every(0.5, function() log(next_number(), list[1], math.random(1000), tank.data.mark, #world:objects()) end)
"#;

fn with_breakpoint(lua: &str) -> Session {
    let mut session = Session::open(plan(YARD)).unwrap();
    session.add_breakpoint(lua).unwrap();
    session.start();
    session
}

/// What is said of the breakpoint in two seconds, in which the run must be the one without it.
#[track_caller]
fn said_of(lua: &str) -> Vec<String> {
    let mut plain = started(plan(YARD));
    let mut session = with_breakpoint(lua);
    if lua.contains("while true") {
        session.running_away(Session::step);
    }
    plain.run_to(60);
    session.run_to(60);
    assert_eq!(session.host().hash(), plain.host().hash(), "{lua}");
    session.said().into_iter().filter(|line| line.contains("break")).collect()
}

#[test]
fn it_breaks_each_time_that_it_turns_true() {
    assert_eq!(said_of("count % 2 == 1"), ["break at 15", "break at 45"]);
    assert_eq!(said_of("tank.health == 100"), ["break at 1"]);
    assert_eq!(said_of("not_yet_set"), [""; 0]);
}

#[test]
fn what_it_does_to_lua_and_to_random_numbers_is_undone() {
    for lua in ["next_number() > 99", "math.random() > 1", "table.sort(list)", "rawset(tank.data, 'mark', 1) == 0"] {
        assert_eq!(said_of(lua), [""; 0], "{lua}");
    }
}

#[test]
fn looking_things_up_is_not_acting() {
    for lua in [
        "#world:objects() == 0",
        "world:objects('ant')[1]",
        "#tank.room:objects('tank') == 0",
        "world:get('tank') ~= tank",
        "world:raycast { from = { 5, 5 }, direction = { 1, 1 } }",
    ] {
        assert_eq!(said_of(lua), [""; 0], "{lua}");
    }
}

#[test]
fn acting_on_the_world_fails_once_and_changes_nothing() {
    for lua in [
        "tank:damage(5)",
        "tank:destroy()",
        "world:spawn('ant')",
        "log('hello')",
        "world:finish {}",
        "world:after(0.1, next_number)",
        "pcall(function() tank.pos = { 1, 1 } end)",
        "(function() count = 7 end)()",
    ] {
        let said = said_of(lua);
        assert!(said.len() == 1 && said[0].contains("switched off: this may only read"), "{lua}: {said:?}");
    }
}

#[test]
fn one_that_fails_says_why_once() {
    for (lua, why) in [
        ("cuont > 3", "did you mean `count`?"),
        ("tank.helth < 5", "did you mean `health`?"),
        ("wait(1)", "must answer at once"),
        ("(function() while true do end end)()", "time limit"),
    ] {
        let said = said_of(lua);
        assert!(said.len() == 1 && said[0].contains(why), "{lua}: {said:?}");
    }
    assert!(["count = 3", " "].iter().all(|lua| started(plan(YARD)).add_breakpoint(lua).is_err()));
}

#[test]
fn it_follows_a_local_through_a_save_and_a_jump() {
    let mut session = with_breakpoint("count == 3");
    session.run_to(20);
    session.save(ReloadMode::Keep, &YARD.replace("count + 1", "count + 2"));
    let breaks = |session: &mut Session, to| {
        session.run_to(to);
        session.said().into_iter().filter(|line| line.contains("break")).collect::<Vec<_>>()
    };
    assert_eq!(breaks(&mut session, 60), ["break at 30"]);
    session.jump(35);
    assert_eq!(breaks(&mut session, 60), [""; 0]);
    session.jump(5);
    assert_eq!(breaks(&mut session, 60), ["break at 30"]);
}

#[test]
fn a_peek_into_the_past_drops_nothing() {
    let mut session = started(plan(YARD));
    session.run_to(60);
    session.jump(31);
    assert_eq!((session.peek("count * 10").unwrap().as_str(), session.latest_tick()), ("20", 60));
}
