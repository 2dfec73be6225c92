//! Entries are matched by what they are, not where they are.

use crate::Run;

/// The live list once `declared` has been played with and then saved as `saved`.
fn merged(declared: &str, play: &str, saved: &str) -> String {
    let mut run = Run::new(&format!("list = {declared}"));
    run.ask(play);
    run.edit(declared, saved);
    run.ask("list")
}

#[test]
fn what_the_edit_added_appears_and_what_play_did_stays() {
    let play = "table.remove(list, 1); list[#list + 1] = 'p'";
    assert_eq!(merged("{ 'a', 'b' }", play, "{ 'a', 'b', 'c' }"), r#"{ "b", "c", "p" }"#);
    assert_eq!(merged("{ 'a', 'b', 'c' }", play, "{ 'a', 'b', 'd' }"), r#"{ "b", "d", "p" }"#);
    assert_eq!(merged("{ 'a', 'b', 'c' }", play, "{ 'z', 'b', 'c' }"), r#"{ "z", "b", "c", "p" }"#);
    assert_eq!(merged("{ 'a', 'b', 'c' }", play, "{ 'a', 'c' }"), r#"{ "c", "p" }"#);
    assert_eq!(merged("{ 'a' }", play, "{}"), r#"{ "p" }"#);
}

#[test]
fn numbers_keep_their_slots() {
    assert_eq!(merged("{ 10, 20, 30 }", "list[1] = 7", "{ 10, 20, 99 }"), "{ 7, 20, 99 }");
    assert_eq!(merged("{ 0, 0, 0 }", "list[2] = 5", "{ 1, 0, 0 }"), "{ 1, 5, 0 }");
    assert_eq!(merged("{ 1, 2, 3 }", "list[1], list[2] = 2, 3", "{ 1, 2, 9 }"), "{ 2, 3, 9 }");
}

#[test]
fn a_queue_of_numbers_that_play_has_begun_on_takes_an_edit_further_down() {
    assert_eq!(merged("{ 3, 5, 8 }", "table.remove(list, 1)", "{ 3, 5, 9 }"), "{ 5, 9 }");
    assert_eq!(merged("{ 3, 5, 8 }", "table.remove(list, 1)", "{ 4, 5, 8 }"), "{ 5, 8 }");
}

#[test]
fn a_record_put_before_others_leaves_them_their_live_values() {
    let (bat, rat) = ("{ hp = 1, kind = 'bat' }", "{ hp = 2, kind = 'rat' }");
    let saved = format!("{{ {{ hp = 9, kind = 'orc' }}, {bat}, {rat} }}");
    assert_eq!(
        merged(&format!("{{ {bat}, {rat} }}"), "list[1].hp = 0", &saved),
        r#"{ { hp = 9, kind = "orc" }, { hp = 0, kind = "bat" }, { hp = 2, kind = "rat" } }"#
    );
}

#[test]
fn a_new_subscriber_joins_those_that_play_added() {
    let mut run = Run::new(
        "bus = {}
        table.insert(bus, function() log('first') end) --
        world:after(0, function() table.insert(bus, function() log('played') end) end)",
    );
    run.wait(0.1).edit(" --", " table.insert(bus, function() log('second') end)");
    run.ask("for _, fn in ipairs(bus) do fn() end");
    assert_eq!(run.logged(), "first, second, played");
}

#[test]
fn a_member_that_play_took_from_a_set_stays_out_when_another_is_declared_before_it() {
    let mut run =
        Run::new("quests = {}\nfor _, goal in ipairs { 'key', 'door' } do quests[{ goal = goal }] = true end");
    run.ask("quests[next(quests)] = nil");
    run.edit("'key'", "'map', 'key'");
    run.ask("for quest in pairs(quests) do log(quest.goal) end");
    assert_eq!(run.logged(), "door, map");
}

#[test]
fn another_metatable_is_no_edit_of_the_first() {
    let mut run = Run::new(
        "local Tame, Wild = { count = 0 }, { count = 0 }
        Tame.__index, Wild.__index = Tame, Wild
        cat, dog = setmetatable({}, Tame) , setmetatable({}, Tame)",
    );
    run.ask("getmetatable(dog).count = 3");
    run.edit("Tame) ,", "Wild),");
    assert_eq!(run.ask("cat.count, dog.count"), "0 3");
}

#[test]
fn a_value_is_shown_by_the_same_number_after_a_save() {
    let mut run = Run::new("--\nhero = {}\nscores = { [tostring(hero)] = 0 }");
    run.ask("scores[tostring(hero)] = 7");
    run.edit("--", "villain = {}; label = tostring(villain)");
    assert_eq!(run.ask("scores[tostring(hero)], label == tostring(villain), label == tostring(hero)"), "7 true false");
}

#[test]
fn the_far_end_of_a_long_chain_is_merged() {
    let mut run = Run::new("local head = { speed = 1 }\nfor _ = 1, 5000 do head = { next = head } end\nchain = head");
    run.ask("tail = chain; while tail.next do tail = tail.next end; tail.seen = true");
    assert_eq!(run.edit("speed = 1", "speed = 2").changed.len(), 1);
    assert_eq!(run.ask("tail"), "{ seen = true, speed = 2 }");
}
