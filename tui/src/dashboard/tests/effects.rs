//! Effects, stats, cooldowns, machines, labels and the recap of a death, at 80×24.

use super::rig::Rig;

const FIGHT: &str = r#"
world:effect("poison", { duration = 20, max_stacks = 5 }, function(poison)
  poison:modify("speed", { mul = 0.5 })
  poison:every(1, function() poison.object:damage(5, { source = poison.source, label = "venom" }) end)
end)
world:effect("daze", { duration = 1 })
local hero, spider = world:object("hero", { health = 100 }), world:object("spider")
local nurse = world:object("nurse", { health = 50 })
hero:stat("speed", { base = 4 })
hero:object("boots"):modify("speed", { add = 4 })
local dash = hero:cooldown("dash", { duration = 5, charges = 2 })
hero:machine("brain", { start = "calm", states = {
  calm = function(state) wait(0.5) state:go "flee" end,
  flee = function() dash:use() end,
} })
world:on("start", function()
  for _ = 1, 2 do hero:apply("poison", { source = spider }) end
  hero:damage(10, { source = spider, label = "ambush" })
end)
world:after(8, function()
  hero:apply "daze"
  hero:damage(-15, { source = nurse, label = "salve" })
  nurse:damage(7, { type = "fire" })
end)
world:after(11.5, function() hero:damage(60, { source = spider, label = "bite" }) end)
"#;

#[test]
fn params_has_each_kind_and_what_lies_behind_it() {
    let mut rig = Rig::sized(FIGHT, 80, 24);
    rig.run(45).sees(&["hero/poison", "×2", "18 s"]).sees(&["from", "spider"]);
    rig.sees(&["hero/brain", "flee"]).sees(&["hero/dash", "1/2", "4.1 s"]).sees(&["hero/speed", "2", "base 4"]);
    rig.press("3 j").sees(&["0:00.5", "flee"]).sees(&["0:00.0", "calm"]);
    rig.press("G").sees(&["4", "base"]).sees(&["+4", "boots"]).sees(&["×0.25", "poison"]);
    rig.press("enter").sees(&["×0.25", "poison"]);
    rig.press("8 g enter").sees(&["poison", "×2, 18 s left"]).sees(&["brain", "flee"]);
    rig.press("5 z").sees(&["apply", "hero", "poison ×2 from spider"]).sees(&["hero/brain", "calm → flee"]);
}

#[test]
fn totals_go_by_label_and_follow_the_filter() {
    let mut rig = Rig::sized(FIGHT, 80, 24);
    rig.run(9 * 30).sees(&["spider", "hero", "venom", "5"]).sees(&["12 hits · 62 damage"]);
    rig.press("4 z").sees(&["by label"]).sees(&["venom", "45", "×9"]).sees(&["fire", "7", "×1"]);
    rig.press("z /").write("spider !ambush").press("enter");
    rig.sees(&["9 hits · 45 damage"]).sees(&["hero", "45", "×9", "spider", "45", "venom", "45"]).lacks("salve");
}

#[test]
fn a_death_has_a_recap_of_its_last_ten_seconds() {
    let mut rig = Rig::sized(FIGHT, 80, 24);
    rig.run(13 * 30).lacks("its last 10 s").press("4 k");
    rig.sees(&["hero in its last 10 s: 110 damage, 15 healed"]);
    rig.sees(&["60", "bite †", "spider", "×1"])
        .sees(&["50", "venom", "spider", "×10"])
        .sees(&["-15", "salve", "nurse"]);
    rig.sees(&["effects: poison ×2, daze (until 2.5 s before)"]).lacks("ambush");
    rig.press("k").lacks("its last 10 s");
    rig.press("/").write("dies").press("enter").sees(&["110 damage"]);
}

#[test]
fn names_stay_text_at_any_size() {
    let script = FIGHT.replace("venom", "v\\27[2J\\n界").replace("\"daze\"", "\"d\\27]0;x\"").replace("boots", "\\27c");
    for (width, height) in [(40, 10), (64, 12), (80, 24), (200, 60)] {
        let mut rig = Rig::sized(&script, width, height);
        for (ticks, keys) in [(250, "3 j"), (0, "G"), (0, "z"), (150, "4 k"), (0, "z")] {
            rig.run(ticks).press(keys).lacks("\u{1b}");
        }
    }
}
