//! Through the world's own rules, and what keeps a signal as it is.

use super::*;

const VAULT: &str = "local card, alarm = world:switch('card', { active = true }), world:switch('alarm')
    local vault = world:room('vault', { size = { 20, 20 } })
    vault:wall('gate', { from = { 5, 0 }, to = { 5, 9 }, open = AND(card, NOT(alarm)) })
    local other = world:switch('other')
    vault:wall('far', { from = { 15, 0 }, to = { 15, 9 }, open = other })
    world:key('a', function() alarm:toggle() end)
    world:key('b', function() other:toggle() end)
    local eye = vault:object('guard', { pos = { 2, 2 } }):sensor('eye', { color = 'red', range = 7, line_of_sight = true })
    vault:object('thief', { pos = { 8, 2 } }):tag { color = 'red' }
    world:timer('patience', { input = eye, duration = 60 })";

#[test]
fn a_shut_door_names_only_what_keeps_it_shut() {
    let mut session = run(VAULT, "{at: 1, key: a}");
    assert_eq!(
        session.why_in_words("vault/gate"),
        [
            "vault/gate is shut as AND(card, NOT(alarm)) is off",
            "AND(card, NOT(alarm)) is off as NOT(alarm) is off",
            "NOT(alarm) is off as alarm is on",
            "alarm is on",
            "alarm rose",
            "game.lua:6 alarm:toggle()",
            "key a was pressed"
        ]
    );
}

#[test]
fn a_sensor_leads_back_to_the_door_in_its_way_and_tells_its_near_misses() {
    let mut session = run(VAULT, "{at: 1, key: a}, {at: 1, key: b}");
    let chain = session.why("guard/eye:fall");
    assert!(chain.starts_with("31 fall guard/eye") && chain.ends_with("30 rise alarm, 30 call 6, 30 key"), "{chain}");
    assert!(!chain.contains("other"), "{chain}");
    let words = session.why_in_words("patience");
    assert_eq!(
        words[..2],
        ["patience is at 1 of 60 s as guard/eye is off", "guard/eye is off; thief/tag: a wall is between"]
    );
}

#[test]
fn a_shot_leads_back_through_its_emitter_its_sensor_and_what_moved() {
    let mut session = run(
        "world:prefab('dart', { impact = { amount = 20 }, radius = 0.1 })
        local trap = world:object('trap', { radius = 0.1 })
        trap:emitter('gun', { prefab = 'dart', vel = { 30, 0 }, input = trap:sensor('eye', { color = 'red', range = 5.05 }) })
        local mouse = world:object('mouse', { pos = { 8, 0 }, health = 10 })
        mouse:tag { color = 'red' }
        world:key('a', function() mouse.vel = { -3, 0 } end)",
        "{at: 1, key: a}",
    );
    // It needs 30 ticks for 2.95 m, and the dart then four for the 4.4 m between their edges.
    let shot = "59 spawn dart, 59 emit trap/gun, 59 rise trap/eye, 30 write 6, 30 key";
    let chain = session.why("mouse:death");
    assert!(chain.ends_with(&format!("collide dart, {shot}")) && chain.split(", ").count() == 7, "{chain}");
    assert_eq!(session.why_until("mouse.pos", 40), "40 change mouse, 30 write 6, 30 key");
}

#[test]
fn a_message_leads_back_to_who_said_it() {
    let mut session = run(
        "local radio, base = world:object('radio'), world:object('base')
        base:listen(7, function(message) heard = message.text end)
        world:key('a', function() radio:say(7, 'over') end)
        world:key('b', function() radio:say(8, 'static') end)",
        "{at: 1, key: a}, {at: 1, key: b}",
    );
    assert_eq!(session.why("heard"), "30 write 2, 30 message base/listener, 30 call 3, 30 key");
}

#[test]
fn a_param_leads_back_through_its_decay_and_a_formula_through_what_it_reads() {
    let mut session = run(
        "local heat = world:param('heat', { decay = { rate = 1, delay = 0 }, bands = { cool = 0, hot = 2.01 } })
        local still = world:param('still')
        world:param('sum', { from = function() return heat.value + still.value end })
        world:key('a', function() heat:bump(3) end)",
        "{at: 1, key: a}",
    );
    assert_eq!(session.why("heat.band"), "60 band heat, 30 call 4, 30 key");
    assert_eq!(session.why_until("sum.value", 70), "70 change sum, 70 change heat, 30 call 4, 30 key");
}

#[test]
fn what_a_rule_destroys_leads_back_to_that_rule() {
    let mut session = run(
        "world:object('bomb'):destroyer('pin', { input = world:key('a') })
        world:key('b', function() world:object('spark', { lifetime = 1 }) end)
        world:object('flag'):attach(world:get 'bomb', { drop = true })",
        "{at: 1, key: a}, {at: 2, key: b}",
    );
    assert_eq!(session.why("bomb:destroy"), "30 destroy bomb, 30 rise bomb/pin, 30 rise a, 30 key");
    assert!(session.why("flag:detach").starts_with("30 detach flag, 30 destroy bomb"));
    assert_eq!(session.why("spark:destroy"), "90 destroy spark, 60 call 2, 60 key");
}

#[test]
fn a_hit_that_a_handler_changed_leads_back_through_that_statement() {
    let mut session = run(
        "local hero = world:object('hero', { health = 10 })
        hero:on('damage', function(hit)
          hit.amount = hit.amount * 10
        end)
        world:key('a', function() hero:damage(1) end)",
        "{at: 1, key: a}",
    );
    assert_eq!(session.why("hero:death"), "30 death hero, 30 write 3, 30 damage hero, 30 call 5, 30 key");
}

#[test]
fn a_held_key_is_the_cause_of_a_walk_and_of_what_a_handler_does_while_it_is_down() {
    let mut session = run(
        "world:object('hero'):steer { speed = 1 }
        local fire = world:key('f')
        world:on('tick', function() if fire.held then log('bang') end end)",
        "{at: 1, hold: right}, {at: 2, release: right}, {at: 3, hold: f}, {at: 4, release: f}",
    );
    assert_eq!(session.why("hero.x"), "59 change hero, 30 key");
    assert_eq!(session.why("log:bang"), "119 log 3, 90 key, 0 declared 3");
    assert_eq!(session.why_in_words("f:release"), ["key f was released"]);
}

#[test]
fn a_change_of_room_leads_back_through_its_portal() {
    let mut session = run(
        "local hall, yard = world:room('hall', { size = { 9, 9 } }), world:room('yard', { size = { 9, 9 } })
        hall:portal('out', { pos = { 4, 4 }, yaw = math.pi, to = yard:portal('in', { pos = { 4, 4 } }) })
        local cat = hall:object('cat', { pos = { 2.95, 4 } })
        world:key('a', function() cat.vel = { 1, 0 } end)",
        "{at: 1, key: a}",
    );
    let chain = session.why("cat.room");
    assert!(chain.ends_with(" cross cat, 30 write 4, 30 key") && chain.split(", ").count() == 3, "{chain}");
}

#[test]
fn a_player_who_is_seen_standing_still_is_there_by_a_key() {
    let mut session = run(
        "local hero = world:object('hero')
        hero:steer { speed = 5 }
        hero:tag { color = 'red' }
        world:object('guard', { pos = { 6, 0 }, vel = { -1, 0 } }):sensor('eye', { color = 'red', range = 2.01 })",
        "{at: 1, key: right}",
    );
    assert_eq!(session.why("guard/eye:rise"), "90 rise guard/eye, 30 key, 0 declared 4");
}

#[test]
fn a_write_that_has_yet_to_reach_its_readers_is_said_to_be_due() {
    let mut session = run(
        "local mains = world:switch('mains', { active = true })
        world:chip('circuit', { enable = mains })
        world:timer('clock', { duration = 5 }):on('rise', function() mains.active = false end)",
        "",
    );
    assert_eq!(session.why_in_words("circuit")[0], "circuit is on but mains is off, which it reads in the next tick");
    assert!(session.refusal("mains:fall").ends_with("it is due in the next tick"));
}
