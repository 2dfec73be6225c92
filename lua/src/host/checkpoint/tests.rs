//! Every bundled scenario is restored at random ticks and run on, and must agree with its straight run.

use ruleyard_runtime::{Kind, Random};

use crate::engine::Root;
use crate::engine::report::Interest;
use crate::engine::setup::Setup;
use crate::formats::files::Files;
use crate::host::{Host, Input};

/// All that can be reached from its arguments, as one text: fields, upvalues, and the locals of waiting coroutines.
const DUMP: &str = r#"
local native = require "lib.native"
local numbers, queue, text = {}, {}, {}
local function note(value)
  local kind = type(value)
  if kind == "table" or kind == "function" or kind == "thread" then
    if not numbers[value] then
      queue[#queue + 1] = value
      numbers[value] = #queue
    end
    text[#text + 1] = kind .. numbers[value]
  elseif kind == "userdata" then
    text[#text + 1] = native.type(value) == "vec" and ("%a %a %a"):format(value.x, value.y, value.z) or kind
  else
    text[#text + 1] = ("%q"):format(value)
  end
end
local function note_all(read)
  for index = 1, math.huge do
    local name, value = read(index)
    if not name then return end
    if not name:find("temporary") then note(value) end
  end
end
for _, root in ipairs { ... } do note(root) end
for _, value in ipairs(queue) do
  if type(value) == "table" then
    note(debug.getmetatable(value))
    for _, key in ipairs(native.keys(value)) do note(key) note(rawget(value, key)) end
  elseif type(value) == "function" then
    if debug.getinfo(value, "S").source:find("^@") then note_all(function(i) return debug.getupvalue(value, i) end) end
  else
    for level = 0, math.huge do
      local call = debug.getinfo(value, level, "Sl")
      if not call then break end
      note(call.currentline)
      if call.source:find("^@") then note_all(function(i) return debug.getlocal(value, level, i) end) end
    end
  end
end
return table.concat(text, " ")"#;

/// Coroutines that wait within `pcall`s and sorts, errors, large tables and strings, and things that come and go.
const RESTLESS: &str = r#"
local tally, crowd, trail = {}, {}, ""
world:prefab("spark", { lifetime = 0.3 }, function(spark) spark:on("destroy", function() crowd[spark] = nil end) end)
for i = 1, 40 do
  world:task(function()
    local own = coroutine.wrap(function() for n = 1, math.huge do wait(math.random() / 4) coroutine.yield(n) end end)
    while true do
      local _, problem = pcall(function() pcall(wait, i / 100) error { own() } end)
      tally[math.random(60) .. " " .. i % 3] = math.random(3) > 1 and { problem, vec(i, world.time) } or nil
    end
  end)
end
world:every(0.1, function()
  crowd[world:spawn("spark", { pos = { math.random(), 0 } })] = tostring({})
  trail = (trail .. (next(tally) or ""):rep(40)):sub(-5000)
  local list = { 3, 1, 2, math.random(4) }
  table.sort(list, function(a, b) wait(0) return a < b end)
  if math.random(9) == 1 then error(table.concat(list)) end
end)"#;

const TICKS: u64 = 120;

/// Plays a tick, with inputs that depend on its number alone, and gives what a user could see of it.
fn play(host: &mut Host) -> String {
    const KEYS: [&str; 12] = ["w", "a", "s", "d", "e", "f", "up", "left", "right", "space", "1", "2"];
    let mut random = Random::new(host.tick());
    if random.fraction() < 0.4 {
        host.send(Input::Key(KEYS[random.up_to(KEYS.len() as u64 - 1) as usize].into()));
    }
    let room = host.world().list(Kind::Room).last().map(|&room| host.world().path(room));
    if let Some(room) = room.filter(|_| random.fraction() < 0.1) {
        host.send(Input::Click { room, x: random.fraction() * 10.0, y: random.fraction() * 10.0 });
    }
    if host.tick() == TICKS / 2 {
        host.send(Input::Reload(host.files()));
    }
    host.step();
    format!("{:x} {:?}", host.hash(), host.reports().collect::<Vec<_>>())
}

fn lua_values(host: &Host) -> String {
    let engine = &host.engine;
    let lua = engine.lua();
    let roots = [engine.sandbox_table("env"), engine.living_only(Root::Code), engine.living_only(Root::Data)];
    let dump = lua.compile("=dump", DUMP, &lua.globals()).unwrap();
    let text = lua.call(&dump, &[&lua.list(roots), &engine.root(Root::Waiting)]).unwrap();
    text.as_name().into_owned()
}

fn load(name: &str, files: &[(&str, &str)]) -> Host {
    let files = files.iter().map(|&(path, text)| (path.to_owned(), text.to_owned()));
    let mut setup = Setup::new(Files::in_memory(&format!("{name}.lua"), files));
    setup.limits.time *= 100;
    let mut host = Host::load(setup).unwrap();
    host.set_interest(Interest::Only(Host::event_names().into_iter().map(String::from).collect()));
    host
}

fn assert_restores_agree(name: &str, files: &[(&str, &str)]) {
    const STRIDE: u64 = 10;
    let mut straight = load(name, files);
    let mut expected = Vec::new();
    while straight.tick() < TICKS {
        expected.push((play(&mut straight), straight.tick().is_multiple_of(STRIDE).then(|| lua_values(&straight))));
    }
    let mut host = load(name, files);
    let mut checkpoints = vec![host.checkpoint()];
    let mut random = Random::new(1);
    for _ in 0..20 {
        // The later of two, or few runs would get far.
        let index = [(); 2].map(|()| random.up_to(checkpoints.len() as u64 - 1)).into_iter().max().unwrap();
        host.restore(&checkpoints[index as usize]).unwrap();
        for (seen, values) in expected.iter().skip(host.tick() as usize).take(random.up_to(60) as usize) {
            assert_eq!(&play(&mut host), seen, "{name}, in tick {}", host.tick());
            assert!(values.as_ref().is_none_or(|values| *values == lua_values(&host)), "{name}: {}", host.tick());
            if random.fraction() < 0.2 {
                let at = checkpoints.partition_point(|earlier| earlier.tick() < host.tick());
                checkpoints.insert(at, host.checkpoint());
            }
        }
        if checkpoints.len() > 1 {
            checkpoints.remove(random.up_to(checkpoints.len() as u64 - 1) as usize);
        }
    }
    assert!(checkpoints.iter().any(|checkpoint| checkpoint.tick() > TICKS / 2), "no restore crossed the save");
}

#[test]
fn every_bundled_scenario_goes_on_from_a_checkpoint_as_it_did() {
    for scenario in ruleyard_scenarios::ALL {
        assert_restores_agree(scenario.name, scenario.files);
    }
}

#[test]
fn so_do_coroutines_in_the_middle_of_anything() {
    assert_restores_agree("a", &[("a.lua", RESTLESS)]);
}

#[test]
fn the_comparison_sees_a_local_of_a_waiting_coroutine_that_the_hash_does_not() {
    let [one, other] = [1, 2].map(|n| {
        let mut host = load("a", &[("a.lua", &format!("world:task(function() local n = {{ {n} }} wait(9) end)"))]);
        (0..3).for_each(|_| host.step());
        (host.hash(), lua_values(&host))
    });
    assert!(one.0 == other.0 && one.1 != other.1);
}

#[test]
fn a_checkpoint_is_refused_by_another_host_and_outlives_its_own() {
    let checkpoint = load("a", &[("a.lua", "")]).checkpoint();
    let problem = load("a", &[("a.lua", "")]).restore(&checkpoint).unwrap_err();
    assert_eq!((checkpoint.tick(), &*problem.message), (0, "this checkpoint is another host's"));
}
