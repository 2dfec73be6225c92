//! Where objects are after an edit of a map or of a start.

use crate::Run;

const CAVE: &str = r"
cave = world:room('cave', { map = '#####\n#g.g#\n#.X.#\n#####' })
for _, pos in ipairs(cave:find 'g') do cave:object('gem', { pos = pos }) end
guest = world:room('yard'):object('guest', { pos = { 30, 30 } })";

#[test]
fn a_new_mark_adds_one_object_and_one_that_was_taken_stays_gone() {
    let mut run = Run::new(CAVE);
    run.ask("world:objects('gem')[1]:destroy()");
    assert_eq!(run.wait(0.1).edit("#g.g#", "#ggg#").dropped, [""; 0]);
    run.ask("for _, gem in ipairs(world:objects 'gem') do log(gem.x) end");
    assert_eq!(run.logged(), "3.5, 2.5");
}

#[test]
fn a_visitor_stays_on_its_cell_wherever_the_map_grows() {
    for (old, new) in [
        (r"#.X.#\n", r"#.X.#\n#...#\n"),
        (r"#g.g#\n", r"#...#\n#g.g#\n"),
        (r"#####\n#g.g#\n#.X.#\n#####", r"######\n#.g.g#\n#..X.#\n######"),
    ] {
        let mut run = Run::new(CAVE);
        run.ask("guest.room, guest.pos = cave, cave:find('X')[1]");
        run.edit(old, new);
        assert_eq!(run.ask("guest.room == cave, guest.pos == cave:find('X')[1], #world:objects 'gem'"), "true true 2");
    }
}

#[test]
fn a_moved_start_is_in_the_declared_room() {
    let mut run = Run::new(CAVE);
    run.ask("guest.room, guest.pos = cave, { 2, 2 }");
    assert_eq!(run.edit("30, 30", "31, 30").dropped, ["guest pos was {2, 2}", "guest room was cave"]);
    assert_eq!(run.ask("guest.room.name, guest.pos"), "yard vec(31, 30, 0)");
}
