//! A run with no dashboard, which prints its events.

mod filter;
mod line;
mod pace;
mod printer;
mod profile;

use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use ruleyard_lua::{Diagnostic, Session};

use crate::events::clock;
use crate::{signals, stderr, stdout};
pub(crate) use filter::Filter;
pub(crate) use line::Format;
use pace::Pace;
use printer::Printer;
pub(crate) use printer::flush_before_exit;

pub(crate) struct Headless {
    pub format: Format,
    pub filter: Filter,
    /// With `--watch`, the multiple of real time.
    pub speed: Option<f64>,
    /// Whether the run's length is the default, which the user did not ask for.
    pub capped: bool,
    /// The seed that was drawn in case the script has none, if no event will show it.
    pub unshown_seed: Option<u64>,
    /// Whether this plays a recording that has no end.
    pub cut_short: bool,
}

pub(crate) fn run(mut session: Session, how: &Headless) -> Result<ExitCode, Diagnostic> {
    let interrupted = signals::catch();
    let mut printer = Printer::new(how);
    let mut pace = how.speed.map(|speed| Pace::new(speed, session.watch()));
    session.set_interest(how.filter.interest());
    session.start();
    catch_up(&mut session, interrupted);
    let mut first_tick_ended = None;
    loop {
        printer.print(&mut session);
        if first_tick_ended.is_none() && session.host().tick() > 0 {
            first_tick_ended = Some(Instant::now());
        }
        if session.over() || interrupted.load(Ordering::Relaxed) || printer.must_stop() || printer.at_breakpoint {
            break;
        }
        // A recording shows whether its run went on past a limit. Any other run would only hit it again.
        let halted = printer.halted && !session.is_playback();
        match &mut pace {
            Some(pace) if !halted || session.last_tick().is_none() => pace.advance(&mut session, halted),
            _ if halted => break,
            _ => session.step(),
        }
    }
    if let Some(ended) = first_tick_ended {
        tracing::info!(micros = ended.elapsed().as_micros(), "ran every tick after the first");
    }
    let complete = session.over();
    session.finish();
    printer.print_end(&mut session);
    match printer.close() {
        Err(error) if !stdout::is_closed_pipe(&error) => {
            return Err(Diagnostic::new(format!("cannot write the events: {error}")));
        }
        Ok(()) if complete && !printer.at_breakpoint => explain_end(&session, how, printer.differs),
        _ => {}
    }
    if printer.failed && how.unshown_seed == Some(session.host().seed()) {
        stderr::note(&format!("to repeat this run, add --seed {}", session.host().seed()));
    }
    Ok(ExitCode::from(u8::from(printer.failed)))
}

/// Plays the recording that the run continues.
fn catch_up(session: &mut Session, interrupted: &AtomicBool) {
    let Some(progress) = session.progress().filter(|_| session.is_catching_up()) else { return };
    let bar = stderr::progress_bar(progress.total, "{pos}/{len} ticks of the recording, {eta} left");
    while session.is_catching_up() && !interrupted.load(Ordering::Relaxed) {
        session.step();
        bar.set_position(session.latest_tick());
    }
}

fn explain_end(session: &Session, how: &Headless, differs: bool) {
    let tick = session.host().tick();
    let time = session.host().time();
    if how.capped && !session.host().finished() {
        stderr::note("stopped after 60 simulated seconds; set the length with --for, or call world:finish");
    }
    for lua in session.breakpoints() {
        let hint = session.unknown_name_in(lua).map(|hint| format!("; {hint}")).unwrap_or_default();
        stderr::note(&format!("`{lua}` never turned true{hint}"));
    }
    if session.inputs_left() > 0 {
        stderr::note(&format!("the run ended at {} before {} of its inputs", clock(time), session.inputs_left()));
    }
    if how.cut_short {
        stderr::note("this recording was saved in mid-run or cut short, so it plays up to its last whole line");
    }
    if session.is_playback() && !differs {
        stderr::note(&format!("the replay agrees with the recording, up to tick {tick}"));
    }
}
