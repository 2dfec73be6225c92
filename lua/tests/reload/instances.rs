use crate::{Run, assert_saves_change_nothing};

const CREEPS: &str = "
local RANGE = 3
made, all = 0, {}
world:prefab('creep', { radius = 1, data = { gold = 5, steps = 0 } }, function(self)
  made = made + 1
  all[#all + 1] = self
  local hp = 10 * made
  local function hurt() hp = hp - 1 end
  self:sensor('eye', { range = RANGE, yaw = math.random() })
  self:every(1, function() hurt(); self.data.steps = self.data.steps + 1; log('old', hp) end)
end)
world:on('start', function() world:spawn('creep'); world:spawn('creep', { radius = 7, data = { gold = 9 } }) end)";

#[test]
fn instances_get_new_code_and_their_prefab_has_no_other_effect() {
    let mut run = Run::new(CREEPS);
    run.wait(1.5).edit("'old'", "'new'");
    run.wait(1.0).edit("hp - 1", "hp - 5");
    assert_eq!(run.wait(1.0).logged(), "old 9, old 19, new 8, new 18, new 3, new 13");
    assert_eq!(run.ask("made, #all, #world:objects()"), "2 2 2");
}

#[test]
fn an_edit_reaches_instances_through_options_variables_and_data() {
    let mut run = Run::new(CREEPS);
    let yaw = run.wait(1.0).ask("all[1]:get('eye').yaw");
    run.edit("RANGE = 3", "RANGE = 4");
    run.edit("radius = 1, data = { gold = 5", "radius = 2, data = { gold = 6");
    let asked = run.ask("all[1]:get('eye').range, all[1].radius, all[2].radius, all[1].data, all[2].data.gold");
    assert_eq!(asked, "4.0 2.0 7.0 { gold = 6, steps = 1 } 9");
    assert_eq!(run.ask("all[1]:get('eye').yaw"), yaw);
}

#[test]
fn an_edit_reaches_instances_that_read_a_thing_through_another() {
    for (declaration, read) in [
        ("local link = world:object('boss', { radius = 3 }):tag()", "link.object.radius"),
        ("local link = world:object('boss', { radius = 3 }):modify('speed', { add = 1 })", "link.holder.radius"),
    ] {
        let mut run = Run::new(&format!(
            "{declaration}
            world:prefab('imp', function(self) self:sensor('eye', {{ range = {read} }}) end)
            world:on('start', function() world:spawn('imp') end)"
        ));
        run.wait(0.1).edit("radius = 3", "radius = 4");
        assert_eq!(run.ask("world:get('imp/eye').range"), "4.0", "{read}");
    }
}

#[test]
fn components_come_to_instances_and_go_from_them() {
    let mut run = Run::new(CREEPS);
    run.wait(1.0).edit(
        "self:sensor('eye', { range = RANGE, yaw = math.random() })",
        "self:after('cry', 0.5, function() log(self.path, hp) end)",
    );
    assert_eq!(run.wait(0.5).logged(), "old 9, old 19, creep 9, creep@2 19");
    assert_eq!(run.ask("all[1]:get 'eye'"), "nil");
}

#[test]
fn a_prefab_that_fails_for_a_live_instance_fails_the_whole_save() {
    let mut run = Run::new(CREEPS);
    let hash = run.wait(1.5).host.hash();
    let problem = run.try_edit("local RANGE = 3", "local RANGE = -1; made = 50; world:object('extra')").unwrap_err();
    assert_eq!(problem.place().unwrap(), "main.lua:9");
    assert_eq!(run.host.hash(), hash);
    assert_eq!(run.ask("made, world:spawn('creep'):get('eye').range"), "2 3.0");
    run.edit("'old'", "'new'");
    assert_eq!(run.wait(1.0).logged(), "old 9, old 19, new 8, new 18, new 29");
}

#[test]
fn an_instance_stays_in_its_state() {
    let mut run = Run::new(
        "world:prefab('guard', function(self)
          local state
          local function chase() log('chase old') end
          local function idle() state = chase end
          state = idle
          self:every(1, function() state() end)
        end)
        world:on('start', function() world:spawn('guard') end)",
    );
    run.wait(2.0).edit("chase old", "chase new");
    run.wait(1.0).edit("chase new", "chase newer");
    assert_eq!(run.wait(1.0).logged(), "chase old, chase new, chase newer");
}

#[test]
fn unchanged_text_changes_no_instance() {
    assert_saves_change_nothing(
        "local made, target = 0, world:object('target', { health = 1e6, pos = { 9, 0 } })
        world:prefab('shot', { impact = { amount = 1 }, vel = { 4, 0 } })
        world:prefab('gun', { lifetime = 2 }, function(self)
          made = made + 1
          log('made', made)
          local mine = { id = self.id, n = made, roll = math.random() }
          if made % 2 == 0 then self:tag() else self:sensor():on('rise', function() log(mine.n) end) end
          self.y = made
          self:face(target)
          self:emitter { prefab = 'shot', every = 0.3, input = NOT(self:timer { duration = 1 }) }
          self:spawn('shot')
          self:task(function() while true do mine.n = mine.n + 1; log(mine, target.health); wait(0.7) end end)
        end)
        world:every(0.4, function() world:spawn('gun') end)",
        4,
    );
}

#[test]
fn a_named_spawn_is_known_by_its_path() {
    let gold = "world:spawn('key', { name = 'gold', radius = 1 })";
    let mut run = Run::new(&format!(
        "world:prefab('key', function(self) self:sensor('eye', {{ range = 3 }}) end)
        {gold}
        world:on('start', function() world:get('gold').x = 5; world:spawn('key', {{ name = 'late' }}) end)"
    ));
    run.wait(1.0).edit(gold, "world:spawn('key', { name = 'iron' }); world:spawn('key', { name = 'gold' })");
    run.edit("range = 3", "range = 4");
    let asked = run.ask("world:get('gold').x, world:get('iron').x, world:get('late/eye').range, #world:objects('key')");
    assert_eq!(asked, "5.0 0.0 4.0 3");
}
