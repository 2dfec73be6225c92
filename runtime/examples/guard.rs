//! A game in Rust on the runtime alone: a thief walks past a turret, which shoots while it senses them.
//!
//! `cargo run -p ruleyard-runtime --example guard`

use ruleyard_runtime::{
    Armor, Blow, DVec3, DamageType, EventKind, Happening, Id, Object, Sensor, Settings, Step, Tag, World,
};

const TICKS_BETWEEN_SHOTS: u64 = 15;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = World::new(7);

    let walking = Object::with(|thief| {
        thief.pos = DVec3::new(-8.0, 3.0, 0.0);
        thief.vel = DVec3::X * 2.0;
    });
    let thief = world.add(Id::WORLD, "thief", walking)?;
    world.add(thief, "", Tag::default())?;
    let rules = "fire|*0.5".parse()?;
    world.add(
        thief,
        "",
        Armor::with(|armor| {
            armor.max = 5.0;
            armor.rules = rules;
        }),
    )?;

    let turret = world.add(Id::WORLD, "turret", Object::default())?;
    let eye = world.add(turret, "eye", Sensor::with(|eye| eye.range = 5.0))?;
    let mut flame = Blow::new(100.0);
    flame.damage_type = DamageType::named("fire").unwrap_or_default();
    flame.source = Some(turret);

    // The world builds only the events that someone has asked for.
    world.watch([EventKind::Rise, EventKind::Fall, EventKind::FinalDamage]);

    while world.time() < 8.0 {
        match world.advance() {
            Step::Event(event) => {
                let news = match event.what {
                    Happening::Rise => "spots the thief".to_owned(),
                    Happening::Fall => "loses the thief".to_owned(),
                    Happening::FinalDamage(hit) => format!("takes {} of {} damage", hit.amount, hit.initial),
                    _ => continue,
                };
                println!("{:.1} s: {} {news}", world.time(), world.path(event.subject));
            }
            Step::Done if world.tick().is_multiple_of(TICKS_BETWEEN_SHOTS) => {
                for seen in world.detected(eye) {
                    world.damage(seen.object, flame)?;
                }
            }
            _ => {}
        }
    }
    println!("{}", world.description(thief).unwrap_or_default());
    Ok(())
}
