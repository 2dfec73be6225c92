//! Takes the terminal, and gives it back however the program ends.

use std::io::{self, Stdout};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{panic, thread};

use crossbeam_channel::Sender;
use crossterm::event::{self, DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture};
use crossterm::event::{DisableFocusChange, EnableFocusChange, Event, MouseEvent, MouseEventKind};
use crossterm::event::{KeyboardEnhancementFlags, PopKeyboardEnhancementFlags, PushKeyboardEnhancementFlags};
use crossterm::terminal::{self, BeginSynchronizedUpdate, EndSynchronizedUpdate};
use crossterm::{cursor, execute, queue};
use ratatui::backend::{Backend, CrosstermBackend};
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};

use super::keys::{self, Action};
use super::model::Model;
use super::view;

/// Whether the terminal is ours. It is held while drawing, so that no frame lands on a restored screen.
static TAKEN: Mutex<bool> = Mutex::new(false);

/// Whether another program has the terminal, so that Ctrl-C is meant for that.
static LENT: AtomicBool = AtomicBool::new(false);

/// Whether Ctrl-C or its like has come. The handler itself sets it, since the thread that acts on it may wake late.
static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

fn taken() -> MutexGuard<'static, bool> {
    TAKEN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Puts the screen, the cursor, the mouse and the keyboard back. Any thread may call it, any number of times.
pub fn restore_terminal() {
    if std::mem::take(&mut *taken()) {
        // If these fail the terminal has gone, and there is nothing left to restore.
        let _ = execute!(io::stdout(), PopKeyboardEnhancementFlags);
        let _ = execute!(io::stdout(), DisableMouseCapture, DisableFocusChange);
        let _ = execute!(io::stdout(), DisableBracketedPaste, terminal::LeaveAlternateScreen, cursor::Show);
        let _ = terminal::disable_raw_mode();
    }
}

pub enum TerminalEvent {
    /// After an event that may open the editor, nothing more is read until the sender with it is dropped.
    Event(Event, Option<Sender<()>>),
    /// The terminal has said that it tells when keys come up.
    ReportsReleases,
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
        // crossterm hears of a change of size only once it has been polled, so that must come before the size is read.
        event::poll(Duration::ZERO)?;

        let events = events.clone();
        thread::Builder::new().name("keys".into()).spawn(move || {
            if reports_releases() {
                let _ = events.send(TerminalEvent::ReportsReleases);
            }
            // Only now, since some terminals answer it at once.
            write_if_taken(EnableFocusChange);
            while let Ok(event) = event::read() {
                let idle = matches!(event, Event::Mouse(MouseEvent { kind: MouseEventKind::Moved, .. }));
                let (hold, handled) = may_open_editor(&event).then(|| crossbeam_channel::bounded(0)).unzip();
                if !idle && events.send(TerminalEvent::Event(event, hold)).is_err() {
                    return;
                }
                let _ = handled.map(|handled| handled.recv());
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
        // Text stays text under these, so that dead keys and AltGr work. A terminal that lacks them ignores this.
        let flags = KeyboardEnhancementFlags::DISAMBIGUATE_ESCAPE_CODES
            | KeyboardEnhancementFlags::REPORT_EVENT_TYPES
            | KeyboardEnhancementFlags::REPORT_ALTERNATE_KEYS;
        let _ = execute!(io::stdout(), PushKeyboardEnhancementFlags(flags));
        Ok(())
    }

    /// Stops the process as Ctrl-Z would outside raw mode, and returns once the shell has brought it back.
    pub fn suspend(&mut self) -> io::Result<()> {
        self.lend(|| {
            #[cfg(unix)]
            rustix::process::kill_current_process_group(rustix::process::Signal::TSTP)?;
            Ok(())
        })?
    }

    /// Puts the terminal back as it was found for as long as `work` takes.
    pub fn lend<R>(&mut self, work: impl FnOnce() -> R) -> io::Result<R> {
        LENT.store(true, Ordering::SeqCst);
        restore_terminal();
        let result = work();
        self.enter()?;
        write_if_taken(EnableFocusChange);
        INTERRUPTED.store(false, Ordering::SeqCst);
        LENT.store(false, Ordering::SeqCst);
        Ok(result)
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

/// A click may be on that key's button in the footer.
fn may_open_editor(event: &Event) -> bool {
    match event {
        Event::Key(key) => keys::name_of(*key).is_some_and(|key| keys::action_of(&key) == Some(Action::Edit)),
        Event::Mouse(mouse) => matches!(mouse.kind, MouseEventKind::Down(_)),
        _ => false,
    }
}

/// Writes between frames.
fn write_if_taken(command: impl crossterm::Command) {
    let taken = taken();
    if *taken {
        let _ = execute!(io::stdout(), command);
    }
}

/// Asks which flags of the kitty protocol are in force. If that goes wrong, the first release still tells.
///
/// crossterm's own query holds up the keys for two seconds where no answer comes, and hides the flags, though Zellij
/// has the protocol without releases. So the first answer goes to crossterm, along with any typing. If it was no
/// typing, the terminal is known to answer, and the second answer is read here.
#[cfg(unix)]
fn reports_releases() -> bool {
    use std::io::IsTerminal;

    use rustix::event::{PollFd, PollFlags, Timespec, poll};

    let input = io::stdin();
    let has_input_within = |millis: i64| {
        let patience = Timespec { tv_sec: 0, tv_nsec: millis * 1_000_000 };
        let mut watched = [PollFd::new(&input, PollFlags::IN)];
        poll(&mut watched, Some(&patience)).is_ok() && watched[0].revents().contains(PollFlags::IN)
    };
    let ask = || {
        write_if_taken(crossterm::style::Print("\x1b[?u"));
        has_input_within(500)
    };
    // On a busy machine, one poll of crossterm's may run out of time before it has read anything.
    let is_quiet = || {
        while has_input_within(0) {
            if event::poll(Duration::from_millis(1)).unwrap_or(true) {
                return false;
            }
        }
        true
    };
    if !(input.is_terminal() && is_quiet() && ask() && is_quiet() && ask()) {
        return false;
    }
    let mut answer = [0; 16];
    let length = rustix::io::read(&input, &mut answer).unwrap_or(0);
    let answer = String::from_utf8_lossy(&answer[..length]);
    let flags = answer.strip_prefix("\x1b[?").and_then(|rest| rest.split_once('u')?.0.parse::<u8>().ok());
    flags.is_some_and(|flags| flags & KeyboardEnhancementFlags::REPORT_EVENT_TYPES.bits() != 0)
}

#[cfg(not(unix))]
fn reports_releases() -> bool {
    true
}

/// crossterm spins, and reports nothing, once its terminal has gone; so that is watched for apart from it.
#[cfg(unix)]
fn listen_for_the_end(events: &Sender<TerminalEvent>) -> io::Result<()> {
    use rustix::event::{PollFd, PollFlags, poll};
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};

    for signal in [SIGINT, SIGQUIT] {
        signal_hook::flag::register(signal, Arc::clone(&INTERRUPTED))?;
    }
    let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ])?;
    let on_signal = events.clone();
    thread::Builder::new().name("signals".into()).spawn(move || {
        let is_the_end = |&signal: &i32| match signal {
            // Once caught, a file that passes its quota is an error to show.
            SIGXFSZ => false,
            SIGINT | SIGQUIT => !LENT.load(Ordering::SeqCst) && INTERRUPTED.load(Ordering::SeqCst),
            _ => true,
        };
        for _ in signals.forever().filter(is_the_end) {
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
