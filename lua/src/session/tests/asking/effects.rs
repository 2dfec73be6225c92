//! Through effects, stats, cooldowns and machines.

use super::*;

const BITE: &str = "world:effect('poison', { duration = 2, max_stacks = 2 }, function(poison)
      poison:modify('speed', { mul = 0.5 })
      poison:every(1, function() poison.object:damage(5, { label = 'venom' }) end)
    end)
    local hero, spider = world:object('hero', { agent = true, health = 10 }), world:object('spider')
    local speed, rest = hero:stat('speed', { base = 4 }), hero:cooldown('rest', { duration = 1 })
    world:key('a', function() hero:apply('poison', { source = spider }) end)
    world:key('b', function() hero:apply('poison') end)
    world:key('c', function() rest:use() end)
    hero:machine('brain', { start = 'walk', states = {
      walk = function(state) state:when(speed:within(0, 2), 'limp') end,
      limp = function() log('ouch') end,
    } })
    hero:task(function() wait_until(function() return hero:has 'poison' end)
      log('ill') end)";

#[test]
fn a_death_leads_through_an_effect_to_its_first_and_its_latest_application() {
    assert_eq!(
        run(BITE, "{at: 1, key: a}, {at: 1.5, key: b}, {at: 2, key: c}").why_in_words("hero:death"),
        [
            "hero died of 5 damage (venom)",
            "game.lua:3 poison.object:damage(5, { label = 'venom' })",
            "hero got poison ×2",
            "game.lua:8 hero:apply('poison')",
            "key b was pressed",
            "game.lua:3 poison:every(1, function() poison.object:damage(5, { label = 'venom' }) end)",
            "hero got poison from spider",
            "game.lua:7 hero:apply('poison', { source = spider })",
            "key a was pressed"
        ]
    );
}

#[test]
fn a_stat_lists_its_modifiers_and_leads_to_their_coming_and_going() {
    let mut session = run(BITE, "{at: 1, key: a}");
    let links = session.links("hero/speed", 40).unwrap();
    assert_eq!(links[0].text(), "hero/speed is 2; ×0.5 from hero/poison");
    assert_eq!(links.last().unwrap().text(), "key a was pressed");
    let words = session.why_in_words("hero/speed");
    assert!(words.contains(&"hero/poison was destroyed as its time ran out".to_owned()), "{words:?}");
}

#[test]
fn a_state_and_a_condition_lead_to_the_effect_and_a_cooldown_to_its_use() {
    let mut session = run(BITE, "{at: 1, key: a}, {at: 2, key: c}");
    let chain = session.why("log:ouch");
    assert!(chain.starts_with("31 log 12, 30 state hero/brain, 30 rise"), "{chain}");
    for chain in [chain, session.why("hero/brain"), session.why("log:ill")] {
        assert!(chain.contains("30 apply hero, 30 call 7, 30 key"), "{chain}");
    }
    assert_eq!(session.why("hero/rest:rise"), "90 rise hero/rest, 60 call 9, 60 key");
}
