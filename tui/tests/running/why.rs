//! `ruleyard why`. The chains themselves are tested with the session.

use serde_json::json;

use super::*;

fn trap() -> Yard {
    let manual = include_str!("../../../docs/why.md");
    let script = manual.split("```lua trap.lua\n").nth(1).unwrap().split("```").next().unwrap();
    Yard::with(&[("trap.lua", script), ("keys.yaml", "[{ at: 1, key: a }]")])
}

#[test]
fn a_script_and_its_recording_give_the_chain_that_the_manual_shows() {
    let yard = trap();
    let chain = yard.call("why trap.lua victim:death --inputs keys.yaml --seed 1").exits(0).out;
    assert!(chain.lines().count() == 6 && include_str!("../../../docs/why.md").contains(&chain), "{chain}");
    yard.call("run trap.lua --inputs keys.yaml --for 5 --quiet --record a.jsonl").exits(0);
    assert_eq!(yard.call("why a.jsonl victim:death").exits(0).out, chain);
}

#[test]
fn json_has_a_line_for_each_link() {
    let links = trap().json("why trap.lua lever.active --inputs keys.yaml --for 2").events();
    let text = "trap.lua:3 lever.active = true; lever.active: false → true";
    assert_eq!(
        links,
        [
            json!({"tick": 30, "time": 1.0, "event": "write", "text": text, "path": "lever", "file": "trap.lua", "line": 3}),
            json!({"tick": 30, "time": 1.0, "event": "key", "text": "key a was pressed"})
        ]
    );
}

#[test]
fn until_takes_the_last_tick_by_then_and_may_lie_past_the_usual_minute() {
    let yard = Yard::with(&[("a.lua", COUNTER)]);
    for (until, tick) in [("1.99", 30), ("2", 60), ("1:01.5", 1830)] {
        assert_eq!(yard.json(&format!("why a.lua score --until {until}")).events()[0]["tick"], tick);
    }
}

#[test]
fn a_recording_is_explained_as_it_ended_and_not_by_what_it_dropped() {
    let yard = trap();
    yard.call("run trap.lua --inputs keys.yaml --for 3 --quiet --record a.jsonl").exits(0);
    let recording = yard.read("a.jsonl");
    let (played, _end) = recording.trim_end().rsplit_once('\n').unwrap();
    yard.write("b.jsonl", &format!("{played}\n{}\n", json!({"kind": "rewind", "to": 45, "tick": 90})));
    yard.call("why b.jsonl lever:rise").exits(0);
    yard.call("why b.jsonl victim:death").exits(1).complains(&["`victim:death` never happened in the first 1.5 s"]);
}

#[test]
fn a_wrong_call_is_refused_and_a_script_cannot_reach_the_terminal() {
    let yard = trap();
    yard.call("run trap.lua --for 1 --quiet --record a.jsonl").exits(0);
    yard.call("why a.jsonl lever --seed 1").exits(2).complains(&["--seed is for a script"]);
    yard.call("why a.jsonl lever --until soon").exits(2);
    yard.call("why a.jsonl a..b").exits(2).complains(&["tank:death"]);
    yard.call("why a.jsonl levr").exits(1).complains(&["did you mean `lever`?"]);
    yard.write("loud.lua", r#"world:after(1, function() log("\27[2J") end)"#);
    assert!(!yard.call("why loud.lua log: --for 1").exits(0).out.contains('\x1b'));
}

#[test]
fn a_death_by_poison_in_the_skirmish_leads_to_the_stab() {
    let yard = Yard::with(&[]);
    yard.call("new fight --from skirmish").exits(0);
    let flags = "--seed 1 --set poison.damage=40";
    let events = yard.json(&format!("run fight/fight.lua {flags} --for 15 --only death")).events();
    let death = events.iter().find(|event| event["label"] == "poison").unwrap();
    let [victim, rogue] = ["path", "source"].map(|field| death[field].as_str().unwrap());
    let chain = yard.call(&format!("why fight/fight.lua {victim}:death {flags} --until 15")).exits(0).out;
    let chain = chain.split_whitespace().collect::<Vec<_>>().join(" ");
    let links = ["damage (poison)", &format!("{victim} got poison"), &format!("from {rogue}"), "self:apply(", "(stab"];
    links.iter().fold(&*chain, |rest, link| rest.split_once(link).unwrap_or_else(|| panic!("no {link} in {chain}")).1);
}
