//! What is measured on a host in this process, since a run's start would drown it.

use std::time::Instant;

use ruleyard_lua::{Files, Host, Input, Interest, Setup, What};
use ruleyard_runtime::{Armor, Blow, DamageType, Id, Object, Settings, World};

use crate::best_of;

fn files(script: &str) -> Files {
    Files::in_memory("bench.lua", [("bench.lua".to_owned(), script.to_owned())])
}

fn load(script: &str) -> Host {
    let mut host = Host::load(Setup::new(files(script))).unwrap_or_else(|problem| panic!("{problem}"));
    host.set_interest(Interest::Essential);
    host
}

fn seconds(work: impl FnOnce()) -> f64 {
    let began = Instant::now();
    work();
    began.elapsed().as_secs_f64()
}

fn assert_no_error(host: &mut Host) {
    host.reports()
        .for_each(|report| assert!(!matches!(report.what, What::Error(_) | What::Reload(Err(_))), "{report:?}"));
}

/// The seconds of one tick, once a script is under way.
pub fn tick(script: &str, ticks: u32) -> f64 {
    let mut host = load(script);
    (0..5).for_each(|_| host.step());
    let best = best_of(7, || seconds(|| (0..ticks).for_each(|_| host.step())));
    assert_no_error(&mut host);
    best / f64::from(ticks)
}

pub fn idle() {
    for count in [100, 100_000] {
        let script = format!(
            "for _ = 1, {count} do
              world:after(1e6, print)
              world:timer {{ duration = 1e6 }}
              world:task(function() wait(1e6) end)
              world:param {{ value = 1, decay = {{ delay = 0, rate = 99, autostart = true }} }}
            end"
        );
        println!("{count} each of schedules, timers, tasks and params: {:.0} ns a tick", tick(&script, 20_000) * 1e9);
    }
}

fn crowd(count: u32, range: u32) -> String {
    format!(
        "for i = 1, {count} do
          local object, seen = world:object {{ pos = {{ i % 300 * 3, i // 300 * 3 }}, data = {{ number = i }} }}, 0
          object:tag()
          if i % 10 == 0 then object:sensor {{ range = {range} }}:on('rise', function() seen = seen + 1 end) end
        end"
    )
}

pub fn loading() {
    for count in [10_000, 100_000] {
        let mut hosts = Vec::new();
        println!(
            "loading {count} objects: {:.0} ms",
            best_of(3, || seconds(|| hosts.push(load(&crowd(count, 5))))) * 1e3
        );
    }
    for count in [1_000, 10_000] {
        let (mut host, mut range) = (load(&crowd(count, 5)), 5);
        host.step();
        let best = best_of(5, || {
            range += 1;
            seconds(|| host.apply(Input::Reload(files(&crowd(count, range)))))
        });
        assert_no_error(&mut host);
        println!("reloading {count} objects: {:.1} ms", best * 1e3);
    }
}

pub fn calls() {
    let handlers = "local n = 0; for _ = 1, 1000 do world:on('tick', function(dt) n = n + dt end) end";
    println!("a handler call: {:.0} ns", tick(handlers, 100) * 1e6);
    let things = "local obj, v, t = world:object(), vec(1, 2), { a = 1, b = 2, c = 3, d = 4, e = 5 }
        local eye = obj:sensor()
        for i = 1, 9 do world:object { pos = { i / 9, 1 } }:tag() end";
    for statement in [
        "local _ = obj.x",
        "local _ = obj.pos",
        "local _ = v.x",
        "local _ = v + v",
        "obj.vel = v * 0",
        "local _ = eye:detected()",
        "for _ in pairs(t) do end",
    ] {
        let script = format!("{things}\nworld:on('tick', function() for _ = 1, 100000 do {statement} end end)");
        println!("{statement}: {:.0} ns", tick(&script, 1) * 1e4);
    }
}

pub fn checkpoints() {
    for count in [1_000, 10_000] {
        let mut host = load(&crowd(count, 5));
        host.step();
        let mut kept = Vec::new();
        let taking = best_of(7, || {
            host.step();
            seconds(|| kept.push(host.checkpoint()))
        });
        let restoring = best_of(7, || seconds(|| host.restore(&kept[0]).unwrap()));
        println!(
            "a checkpoint of {count} objects: {:.2} ms to take, {:.2} ms to restore",
            taking * 1e3,
            restoring * 1e3
        );
    }
}

pub fn hits() {
    const RULES: &str = "1|*2,F5|3,7,9,10,11,14|*0|13|*0.5,C10|L|C300|?|C100";
    let mut world = World::new(1);
    let tank = world.add(Id::WORLD, "tank", Object::default()).unwrap();
    world.add(tank, "", Armor::with(|armor| (armor.max, armor.rules) = (1e12, RULES.parse().unwrap()))).unwrap();
    let mut volley = || {
        for shot in 0..10_000 {
            let mut blow = Blow::new(100.0);
            blow.damage_type = DamageType::Code(shot % 15);
            world.damage(tank, blow).unwrap();
        }
        world.run_tick(|_, _| {}).unwrap();
    };
    println!("from Rust: {:.1} million hits a second", 0.1 / best_of(7, || seconds(|| (0..10).for_each(|_| volley()))));
    let script = format!(
        "local tank = world:object()
        tank:armor {{ max = 1e12, rules = '{RULES}' }}
        world:on('tick', function() for shot = 1, 10000 do tank:damage(100, {{ type = shot % 15 }}) end end)"
    );
    println!("from Lua: {:.1} million hits a second", 0.01 / tick(&script, 10));
}

pub fn traces() {
    for side in [100, 1000] {
        let script = format!(
            "local rows = {{}}
            for y = 1, {side} do
              local row = {{}}
              for x = 1, {side} do row[x] = (x == 1 or y == 1 or x == {side} or y == {side} or x % 5 == 0 and y % 5 == 0) and '#' or '.' end
              rows[y] = table.concat(row)
            end
            local room = world:room {{ map = table.concat(rows, '\\n') }}
            for _ = 1, 10000 do
              local pos = {{ math.random({side} // 5) * 5 - 2.5, math.random({side} // 5) * 5 - 2.5 }}
              local mover = room:object {{ pos = pos, vel = vec(5, 0):rotate(math.random() * 2 * math.pi) }}
              mover:on('wall', function(wall) mover.vel = mover.vel:reflect(wall.normal) end)
            end"
        );
        println!("10,000 movers on a map of {side} by {side}: {:.2} ms a tick", tick(&script, 30) * 1e3);
    }
}
