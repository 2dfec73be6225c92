//! A game in Rust whose rules are a Lua scenario. The game owns the player and the terrain; the rules say how fast the
//! player goes, and what the traps do. Save `lua/examples/marsh.lua` while it runs, and the rules change.
//!
//! `cargo run -p ruleyard-lua --example hosted`

use std::path::Path;
use std::time::Duration;

use ruleyard_lua::runtime::{DVec3, EventKind, Happening};
use ruleyard_lua::{Data, Diagnostic, Event, Files, Interest, Plan, Session, Setup, What};

/// A metre a character: `~` is water.
const TERRAIN: &str = "......~~~~~~.........~~~~.....";

fn main() -> Result<(), Diagnostic> {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/marsh.lua");
    let mut setup = Setup::new(Files::on_disk(&script, None)?);
    setup.offer_pure("is_water", |arguments| {
        let pos = arguments.first().and_then(Data::vector).ok_or_else(|| Diagnostic::new("it needs a position"))?;
        Ok((TERRAIN.as_bytes().get(pos.x as usize) == Some(&b'~')).into())
    });

    let mut session = Session::open(Plan::new(setup))?;
    session.set_interest(Interest::only([EventKind::FinalDamage]));
    let saves = session.watch();
    session.start();

    let mut player = DVec3::ZERO;
    while !session.over() && player.x < TERRAIN.len() as f64 {
        if saves.try_recv().is_ok() {
            session.reload();
        }
        let frame = 1.0 / session.host().rate();

        // A broken rule is the designer's to mend with the next save, so the game goes on.
        match session.call("speed", &[]) {
            Ok(speed) => player.x += speed.number().unwrap_or(0.0) * frame,
            Err(error) => eprintln!("{error}"),
        }
        session.set("player", "pos", player)?;
        session.step();

        session.events().for_each(tell);
        if session.host().tick().is_multiple_of(15) {
            draw(player);
        }
        std::thread::sleep(Duration::from_secs_f64(frame));
    }
    session.finish();
    session.events().for_each(tell);
    Ok(())
}

fn tell(event: Event) {
    let Event::Report(report) = event else { return };
    match report.what {
        What::World { happening: Happening::FinalDamage(hit), .. } => println!("ouch: {} damage", hit.amount),
        What::Log(text) => println!("{text}"),
        What::Reload(Ok(changes)) => println!("new rules: {}", changes.changed.join(", ")),
        What::Reload(Err(error)) | What::Error(error) => eprintln!("{error}"),
        _ => {}
    }
}

fn draw(player: DVec3) {
    let cells = TERRAIN.chars().enumerate().map(|(x, cell)| if x == player.x as usize { '@' } else { cell });
    println!("{}", cells.collect::<String>());
}
