//! Code that play has got hold of: closures, tasks and modules.

use crate::Run;

#[test]
fn a_closure_of_play_takes_new_code_and_keeps_its_variables() {
    let mut run = Run::new(
        "local bonus = 100
        function prize() return bonus end
        function counter() local n = 0; return function() n = n + 1; return n end end",
    );
    run.ask("count = counter(); count()");
    assert_eq!(run.edit("n + 1", "n + bonus").stale, 0);
    assert_eq!(run.ask("count()"), "101");
}

#[test]
fn a_task_of_play_restarts_only_for_its_own_code() {
    let mut run = Run::new(
        "local function say(n) log('at', n) end
        world:after(0, function() world:task(function() for n = 1, 9 do say(n); wait(1) end end) end)",
    );
    run.wait(0.5).edit("'at'", "'on'");
    assert_eq!(run.wait(1.0).edit("1, 9", "5, 9").stale, 0);
    assert_eq!(run.wait(0.5).logged(), "at 1, on 2, on 5");
}

#[test]
fn a_module_that_play_required_is_merged_like_any_other() {
    let mut run = Run::with(&[
        ("main.lua", "--\nworld:every(1, function() log(require('bank').pay()) end)"),
        ("bank.lua", "local total, wage = 0, 1\nreturn { pay = function() total = total + wage; return total end }"),
    ]);
    assert_eq!(run.wait(1.0).edit("0, 1", "0, 10").changed, ["wage 1 → 10"]);
    run.wait(1.0).edit("return total", "return -total");
    run.wait(1.0).edit("-total", "2 * total");
    assert_eq!(run.wait(1.0).logged(), "1, 11, -21, 62");
    assert!(run.try_edit("local total", "error 'no'; local total").is_err());
    run.edit("--", "require 'bank'");
    assert_eq!(run.wait(1.0).logged(), "82");
}

#[test]
fn a_module_keeps_its_things_when_the_top_level_comes_to_require_it() {
    let mut run = Run::with(&[("main.lua", "--"), ("pond.lua", "world:object('duck', { radius = 1 }):tag()\nfed = 0")]);
    run.ask("require 'pond'; world:get('duck').x, fed = 5, 2");
    run.edit("radius = 1", "radius = 2");
    assert_eq!(run.edit("--", "require 'pond'").changed, [""; 0]);
    run.edit("radius = 2", "radius = 3");
    assert_eq!(run.ask("#world:objects(), world:get('duck').x, world:get('duck').radius, fed"), "1 5.0 3.0 2");
}

#[test]
fn a_coroutine_that_has_begun_runs_on_and_is_stale() {
    let mut run = Run::new("numbers = coroutine.wrap(function() for n = 1, 9 do coroutine.yield(n) end end)");
    assert_eq!(run.edit("1, 9", "3, 9").stale, 0);
    assert_eq!(run.ask("numbers()"), "3");
    assert_eq!(run.edit("3, 9", "7, 9").stale, 1);
    assert_eq!(run.ask("numbers()"), "4");
}

#[test]
fn an_error_in_unedited_code_points_at_its_new_line() {
    let mut run = Run::new("--\nfunction make() return function() error 'here' end end");
    run.ask("made = make()");
    run.edit("--", "\n\n");
    assert_eq!(run.ask("select(2, pcall(made))"), "main.lua:4: here");
}

#[test]
fn a_prefab_that_no_edit_can_reach_is_not_run_again() {
    let mut run = Run::new(
        "local limit, other = 1, 1
        function sum() return limit + other end
        world:prefab('rock', function() assert(not broken, limit) end)",
    );
    run.ask("world:spawn 'rock'; broken = true");
    assert_eq!(run.edit("1, 1", "1, 2").unapplied, [""; 0]);
    assert!(run.edit("1, 2", "2, 2").unapplied[0].starts_with("rock keeps what it declared"));
}
