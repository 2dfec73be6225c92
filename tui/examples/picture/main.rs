//! Runs the real dashboard in a pseudo-terminal, and writes its screen as an SVG picture.
//!
//! With no scenario it makes the README's animation:
//!
//! ```text
//! cargo build && cargo run --example picture > docs/dashboard.svg
//! ```

#[path = "../../tests/pty/mod.rs"]
mod pty;
mod svg;

use std::error::Error;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use clap::Parser;
use pty::Pty;
use svg::{DARK, Film, LIGHT};

/// How long one frame of live play lasts, in seconds.
const FRAME: f64 = 0.2;

#[derive(Parser)]
struct Args {
    /// A bundled scenario, to make a still picture of
    scenario: Option<String>,
    #[arg(long, default_value_t = 112)]
    columns: u16,
    #[arg(long, default_value_t = 38)]
    rows: u16,
    /// How far to play first, in steps of five seconds
    #[arg(long, default_value_t = 4)]
    skips: u32,
    /// Keys to press then
    #[arg(long, default_value = "")]
    keys: String,
    /// Text to wait for after those
    #[arg(long, default_value = "")]
    see: String,
    /// Dark text on white
    #[arg(long)]
    light: bool,
}

fn main() -> Result<(), Box<dyn Error>> {
    let args = Args::parse();
    let examples = std::env::current_exe()?;
    let binary = examples.ancestors().nth(2).ok_or("this is not in Cargo's target folder")?.join("ruleyard");
    let folder = tempfile::tempdir()?;
    let name = args.scenario.as_deref().unwrap_or("arena");
    let copied = Command::new(&binary).args(["new", name, "--from", name]).current_dir(&folder).output()?;
    if !copied.status.success() {
        return Err(String::from_utf8_lossy(&copied.stderr).into());
    }

    let folder = folder.path().join(name);
    let flags = ["run", &format!("{name}.lua"), "--seed", "7", "--paused"];
    let mut pty = Pty::spawn(pty::command(binary, &folder, &flags), (args.columns, args.rows));
    pty.see("paused");
    pty.press(&"]".repeat(args.skips as usize));
    let time = format!(" {}:{:02}.0 ", args.skips / 12, args.skips % 12 * 5);
    pty.until(&time, |output| {
        let header = output.parser.screen().rows(0, args.columns).next()?;
        (header.contains(&time) || header.contains("ended")).then_some(())
    });
    pty.press(&args.keys);
    pty.see(&args.see);

    let mut film = Film::new(if args.light { LIGHT } else { DARK });
    if args.scenario.is_some() {
        play(&pty, &mut film, "", FRAME);
    } else {
        tour(&mut pty, &mut film, &folder.join("arena.yaml"))?;
    }
    print!("{film}");
    Ok(())
}

/// A save takes effect, and a death is traced.
fn tour(pty: &mut Pty, film: &mut Film, tuning: &Path) -> std::io::Result<()> {
    pty.press(" ");
    play(pty, film, "The rules run, and each sensor says what it sees, and why not.", 3.0);

    fs::write(tuning, fs::read_to_string(tuning)?.replace("range: 9", "range: 5"))?;
    pty.see("reloaded");
    play(pty, film, "Save a shorter range in arena.yaml: the cone shrinks, and the fight goes on.", 4.0);

    pty.press(" 4/dies\r");
    pty.see("in its last 10 s");
    hold(pty, film, "Find a death in the combat log…", 3.0);

    pty.press("y");
    pty.until("the whole chain", |output| {
        let screen = output.parser.screen().contents();
        (screen.contains(" died ") && !screen.contains("x cancels")).then_some(())
    });
    hold(pty, film, "…and press y to follow it back through its causes.", 6.0);
    Ok(())
}

fn play(pty: &Pty, film: &mut Film, caption: &str, seconds: f64) {
    for _ in 0..(seconds / FRAME) as u32 {
        std::thread::sleep(Duration::from_secs_f64(FRAME));
        hold(pty, film, caption, FRAME);
    }
}

fn hold(pty: &Pty, film: &mut Film, caption: &str, seconds: f64) {
    film.add(&pty.until("a whole frame", |output| Some(output.parser.screen().clone())), caption, seconds);
}
