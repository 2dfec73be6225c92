use crate::{Run, assert_saves_change_nothing};

const POISON: &str = "
local SLOW = 0.5
built = 0
world:effect('poison', { duration = 9, max_stacks = 3 }, function(poison)
  built = built + 1
  local pulses = 0
  poison.data.strength = poison.source.data.venom
  poison:modify('speed', { mul = SLOW })
  poison:every(1, function() pulses = pulses + 1; log('old', pulses) end)
  poison:subscribe(poison.object, 'final_damage', function() log('hurt') end)
end)
world:effect('mark')
hero, spider = world:object('hero', { health = 9 }), world:object('spider', { data = { venom = 2 } })
speed = hero:stat('speed', { base = 8 })
dash = hero:cooldown('dash', { duration = 4, charges = 2 })
world:on('start', function()
  for _ = 1, 2 do poison = hero:apply('poison', { source = spider }) end
  mark = hero:apply 'mark'
  dash:use()
end)";

#[test]
fn a_live_effect_takes_new_code_and_numbers_and_keeps_its_time_stacks_and_beat() {
    let mut run = Run::new(POISON);
    run.wait(1.5).edit("'old'", "'new'");
    let changes = run.edit("SLOW = 0.5", "SLOW = 0.25");
    assert!(changes.changed.contains(&"the speed modifier of hero/poison mul 0.5 → 0.25".into()), "{changes:?}");
    assert_eq!(run.ask("poison.stacks, poison.remaining, speed.value, built"), "2 7.5 0.5 1");
    assert_eq!(run.wait(0.5).logged(), "old 1, new 2");
    run.edit("venom = 2", "venom = 3");
    assert_eq!(run.ask("poison.data.strength, #hero:effects()"), "3 2");
}

#[test]
fn what_it_holds_comes_and_goes_even_if_it_had_no_function() {
    let mut run = Run::new(POISON);
    run.wait(0.5).edit("poison:modify('speed', { mul = SLOW })", "");
    assert_eq!(run.ask("speed.value"), "8.0");
    run.edit("effect('mark')", "effect('mark', function(mark) mark:modify('speed', { add = 1 }) end)");
    assert_eq!(run.ask("speed.value"), "9.0");
    run.edit("'hurt'", "'ouch'");
    run.ask("hero:damage(1), mark:destroy()");
    assert_eq!(run.wait(0.1).logged(), "ouch");
    assert_eq!(run.ask("speed.value"), "8.0");
}

#[test]
fn its_options_rule_from_then_on_and_it_outlasts_its_definition() {
    let mut run = Run::new(POISON);
    let changes = run.wait(1.0).edit("duration = 9, max_stacks = 3", "duration = 2, max_stacks = 1");
    assert_eq!(changes.changed, ["the effect poison duration 9 → 2", "the effect poison max_stacks 3 → 1"]);
    assert_eq!(run.ask("poison.remaining, poison.stacks, speed.value"), "8.0 1 4.0");
    run.edit("effect('poison'", "effect('venom'");
    assert_eq!(run.ask("hero:has('poison').remaining, speed.value"), "8.0 4.0");
}

#[test]
fn one_defined_in_play_takes_new_code_too() {
    let mut run = Run::new(
        "hero = world:object()
        speed = hero:stat('speed')
        world:after(1, function()
          world:effect('haste', function(haste) haste:modify('speed', { add = 1 }) end)
          hero:apply 'haste'
        end)",
    );
    run.wait(2.0).edit("add = 1", "add = 2");
    assert_eq!(run.ask("speed.value"), "2.0");
}

#[test]
fn a_function_that_fails_for_a_live_effect_fails_the_save() {
    let mut run = Run::new(POISON);
    assert!(run.wait(1.0).try_edit("mul = SLOW", "mull = SLOW").is_err());
    assert_eq!(run.ask("speed.value, #hero:effects()"), "2.0 2");
}

#[test]
fn its_first_source_is_remembered_however_long_ago_that_went() {
    let mut run = Run::new(&POISON.replace("world:object('spider', { data = { venom = 2 } })", "world:object()"));
    run.ask(
        "hero:dispel 'poison', hero:apply('poison', { source = world:object { lifetime = 0, data = { venom = 5 } } })",
    );
    run.ask("poison = hero:apply('poison'); for _ = 1, 3000 do world:object { lifetime = 0 } end");
    run.wait(0.2).ask("for _ = 1, 9000 do world:object { lifetime = 0 } end");
    run.wait(0.2).edit("data.venom\n", "data.venom + 1\n");
    assert_eq!(run.ask("poison.data.strength"), "6");
}

#[test]
fn stats_and_cooldowns_keep_what_play_has_done() {
    let mut run = Run::new(POISON);
    run.wait(1.0).edit("base = 8", "base = 16");
    run.edit("duration = 4, charges = 2", "duration = 6, charges = 3");
    assert_eq!(run.ask("speed.value, dash.ready, dash.remaining"), "4.0 2 5.0");
}

#[test]
fn a_subscription_comes_back_with_its_subject() {
    let mut run = Run::new(
        "crate = world:object('crate', { health = 5 })
        world:subscribe(crate, 'death', function() log('broke') end)",
    );
    run.ask("crate:damage(9)");
    run.wait(0.5).edit("health = 5", "health = 6");
    run.ask("crate:damage(9)");
    assert_eq!(run.wait(0.5).logged(), "broke, broke");
}

#[test]
fn saves_of_the_same_text_change_nothing() {
    assert_saves_change_nothing(POISON, 10);
    assert_saves_change_nothing(include_str!("../../../scenarios/skirmish/skirmish.lua"), 6);
}
