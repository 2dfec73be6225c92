//! A game in Rust whose rules are a Lua scenario: it sends the keys, steps the world, and draws what it finds there.
//!
//! `cargo run -p ruleyard-lua --example hosted`

use ruleyard_lua::{Diagnostic, Files, Host, Input, Setup, What};
use ruleyard_runtime::Id;

const RULES: &str = r#"
local player = world:object("player", { agent = true })
player:tag { color = "red" }
player:steer { speed = 4 }

local door = world:object("door", { pos = { 10, 0 } })
door:sensor("lock", { color = "red", range = 2 }):on("rise", function()
  log("the door opens")
  world:finish { seconds = world.time }
end)
"#;

fn main() -> Result<(), Diagnostic> {
    // `Files::on_disk` reads a script, and whatever that loads, from a folder.
    let files = Files::in_memory("door.lua", [("door.lua".into(), RULES.into())]);
    let mut host = Host::load(Setup::new(files))?;

    while !host.finished() {
        host.send(Input::Key("right".into()));
        host.step();
        if host.tick().is_multiple_of(15) {
            draw(&host);
        }
        for report in host.reports() {
            match report.what {
                What::Log(text) => println!("{:.1} s: {text}", report.time),
                What::Error(error) => return Err(error),
                _ => {}
            }
        }
    }
    host.finish();
    Ok(())
}

fn draw(host: &Host) {
    let world = host.world();
    if let Some(pos) = world.find(Id::WORLD, "player").and_then(|player| world.pos(player)) {
        println!("{:11}|", ".".repeat(pos.x.round() as usize) + "@");
    }
}
