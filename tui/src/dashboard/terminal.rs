//! Takes the terminal, and gives it back however the program ends.

use std::io::{self, Stdout};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;
use std::{panic, thread};

use crossbeam_channel::Sender;
use crossterm::event::{self, DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture};
use crossterm::event::{Event, MouseEvent, MouseEventKind};
use crossterm::terminal::{self, BeginSynchronizedUpdate, EndSynchronizedUpdate};
use crossterm::{cursor, execute, queue};
use ratatui::backend::{Backend, CrosstermBackend};
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};

use super::model::Model;
use super::view;

/// Whether the terminal is ours. It is held while drawing, so that no frame lands on a restored screen.
static TAKEN: Mutex<bool> = Mutex::new(false);

fn taken() -> MutexGuard<'static, bool> {
    TAKEN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Puts the screen, the cursor, the mouse and the keyboard back. Any thread may call it, any number of times.
pub fn restore_terminal() {
    if std::mem::take(&mut *taken()) {
        // If these fail the terminal has gone, and there is nothing left to restore.
        let _ = execute!(io::stdout(), DisableMouseCapture);
        let _ = execute!(io::stdout(), DisableBracketedPaste, terminal::LeaveAlternateScreen, cursor::Show);
        let _ = terminal::disable_raw_mode();
    }
}

pub enum TerminalEvent {
    Event(Event),
    /// The terminal has closed, or a signal asks the program to end.
    End,
}

pub struct Terminal {
    backend: CrosstermBackend<io::BufWriter<Stdout>>,
    /// What the screen holds, and where its cursor is.
    showing: (Buffer, Option<Position>),
    mouse: bool,
}

impl Terminal {
    /// From here on, whatever happens at the terminal goes to `events`, and a panic on any thread ends the process.
    pub fn take(events: &Sender<TerminalEvent>) -> io::Result<Self> {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            restore_terminal();
            report(panic);
            std::process::exit(101);
        }));
        listen_for_the_end(events)?;
        let backend = CrosstermBackend::new(io::BufWriter::with_capacity(1 << 16, io::stdout()));
        let mut this = Self { backend, showing: Default::default(), mouse: false };
        this.enter()?;

        let events = events.clone();
        thread::Builder::new().name("keys".into()).spawn(move || {
            while let Ok(event) = event::read() {
                let idle = matches!(event, Event::Mouse(MouseEvent { kind: MouseEventKind::Moved, .. }));
                if !idle && events.send(TerminalEvent::Event(event)).is_err() {
                    return;
                }
            }
            let _ = events.send(TerminalEvent::End);
        })?;
        Ok(this)
    }

    fn enter(&mut self) -> io::Result<()> {
        terminal::enable_raw_mode()?;
        *taken() = true;
        self.showing = Default::default();
        self.mouse = false;
        execute!(io::stdout(), terminal::EnterAlternateScreen, cursor::Hide)?;
        // Old Windows consoles have no bracketed paste, and do without.
        let _ = execute!(io::stdout(), EnableBracketedPaste);
        Ok(())
    }

    /// Stops the process as Ctrl-Z would outside raw mode, and returns once the shell has brought it back.
    pub fn suspend(&mut self) -> io::Result<()> {
        restore_terminal();
        #[cfg(unix)]
        rustix::process::kill_current_process_group(rustix::process::Signal::TSTP)?;
        self.enter()
    }

    pub fn area() -> Rect {
        let (width, height) = terminal::size().unwrap_or_default();
        Rect::new(0, 0, width, height)
    }

    /// Writes the cells that have changed, and nothing at all if none has.
    pub fn draw(&mut self, model: &mut Model) -> io::Result<()> {
        let began = Instant::now();
        let mut buffer = Buffer::empty(model.area);
        model.drawn = view::draw(model, &mut buffer);
        let wipe = std::mem::take(&mut model.needs_redraw) || buffer.area != self.showing.0.area;
        if wipe {
            self.showing.0 = Buffer::empty(model.area);
        }
        let changes = self.showing.0.diff(&buffer);
        tracing::trace!(micros = began.elapsed().as_micros(), "drew");
        let same = !wipe && changes.is_empty() && model.drawn.cursor == self.showing.1 && model.mouse == self.mouse;

        // Taken only now, since the panic hook needs it.
        let taken = taken();
        if same || !*taken {
            return Ok(());
        }
        let out = &mut self.backend;
        queue!(out, BeginSynchronizedUpdate)?;
        if wipe {
            queue!(out, terminal::Clear(terminal::ClearType::All))?;
        }
        match (self.mouse, model.mouse) {
            (false, true) => queue!(out, EnableMouseCapture)?,
            (true, false) => queue!(out, DisableMouseCapture)?,
            _ => {}
        }
        out.draw(changes.into_iter())?;
        match model.drawn.cursor {
            Some(at) => queue!(out, cursor::MoveTo(at.x, at.y), cursor::Show)?,
            None => queue!(out, cursor::Hide)?,
        }
        self.showing = (buffer, model.drawn.cursor);
        self.mouse = model.mouse;
        execute!(out, EndSynchronizedUpdate)
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        restore_terminal();
    }
}

/// crossterm spins, and reports nothing, once its terminal has gone; so that is watched for apart from it.
#[cfg(unix)]
fn listen_for_the_end(events: &Sender<TerminalEvent>) -> io::Result<()> {
    use rustix::event::{PollFd, PollFlags, poll};
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};

    let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ])?;
    let on_signal = events.clone();
    thread::Builder::new().name("signals".into()).spawn(move || {
        // Once caught, a file that passes its quota is an error to show, and no reason to end.
        for _ in signals.forever().filter(|signal| *signal != SIGXFSZ) {
            let _ = on_signal.send(TerminalEvent::End);
        }
    })?;

    let on_hang_up = events.clone();
    thread::Builder::new().name("hang-up".into()).spawn(move || {
        let out = io::stdout();
        let mut watched = [PollFd::new(&out, PollFlags::empty())];
        while poll(&mut watched, None) == Err(rustix::io::Errno::INTR) {}
        if watched[0].revents().intersects(PollFlags::HUP | PollFlags::ERR) {
            let _ = on_hang_up.send(TerminalEvent::End);
        }
    })?;
    Ok(())
}

/// Closing a Windows console ends its programs.
#[cfg(not(unix))]
fn listen_for_the_end(_: &Sender<TerminalEvent>) -> io::Result<()> {
    Ok(())
}
