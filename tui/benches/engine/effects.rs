//! Effects, cooldowns and stats.

use crate::hosted::tick;

pub fn all() {
    idle();
    reads();
    applications();
}

fn idle() {
    for count in [0, 100, 100_000] {
        let script = format!(
            "world:effect('slow', {{ duration = 1e6 }}, function(slow) slow:modify('speed', {{ mul = 0.5 }}) end)
            world:on('start', function()
              for _ = 1, {count} do
                local object = world:object()
                object:stat('speed', {{ base = 1 }})
                object:apply 'slow'
                object:cooldown {{ duration = 1e6 }}:use()
              end
            end)"
        );
        println!("{count} each of waiting effects and cooldowns: {:.0} ns a tick", tick(&script, 20_000) * 1e9);
    }
}

fn reads() {
    const READS: u32 = 100_000;
    for read in ["object.x", "attack.value"] {
        let script = format!(
            "local object = world:object()
            local attack = object:stat('attack', {{ base = 1 }})
            for _ = 1, 100 do object:modify('attack', {{ add = 1, mul = 1.01 }}) end
            world:on('tick', function()
              for _ = 1, {READS} do local _ = {read} end
            end)"
        );
        println!("{read}, beside 100 modifiers: {:.0} ns", tick(&script, 5) / f64::from(READS) * 1e9);
    }
}

fn applications() {
    for count in [1000, 10_000] {
        let script = format!(
            "world:effect('poison', {{ duration = 0 }}, function(poison)
              poison:modify('speed', {{ mul = 0.5 }})
              poison:every(1, print)
            end)
            local objects = {{}}
            for index = 1, {count} do
              objects[index] = world:object()
              objects[index]:stat('speed', {{ base = 1 }})
            end
            world:on('tick', function()
              for _, object in ipairs(objects) do object:apply 'poison' end
            end)"
        );
        let each = tick(&script, 10) / f64::from(count);
        println!("an effect with a modifier and a schedule, from apply to end, {count} a tick: {:.1} µs", each * 1e6);
    }
}
