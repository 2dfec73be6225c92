//! The simulation's thread: it sleeps until a tick is due, a message comes or a file is saved.

use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Select, Sender, TryRecvError};
use ruleyard_lua::Diagnostic;

use super::first_load;
use super::frame::Frame;
use super::pacer::Pacer;
use super::request::Message;
use super::simulation::{Outcome, Simulation};
use crate::jobs::script_thread;
use crate::launch::Launch;

/// The least time between frames that nobody asked for.
const FRAME: Duration = Duration::from_millis(16);
/// The most time spent on ticks, or on a replay, before messages are looked at again.
const SLICE: Duration = Duration::from_millis(8);
/// A jump that takes less than this shows no progress, and none of the ticks on its way.
const SHORT_JUMP: Duration = Duration::from_millis(120);

/// Starts the run. Dropping the sender ends it.
pub fn spawn(launch: Launch) -> (Sender<Message>, Receiver<Frame>, JoinHandle<Result<Outcome, Diagnostic>>) {
    let (message_sender, messages) = crossbeam_channel::unbounded();
    let (frame_sender, frames) = crossbeam_channel::bounded(1);
    let unread = frames.clone();
    let run = move || {
        let send = |frame| {
            let _ = unread.try_recv();
            let _ = frame_sender.try_send(frame);
        };
        let (mut simulation, asked) = first_load::load(launch, &messages, send)?;
        drive(&mut simulation, asked, &messages, send);
        Ok(simulation.close())
    };
    let thread = script_thread().name("simulation".into()).spawn(run);
    (message_sender, frames, thread.expect("the system refused a thread"))
}

fn drive(simulation: &mut Simulation, asked: Option<Message>, messages: &Receiver<Message>, send: impl Fn(Frame)) {
    let publish = |simulation: &mut Simulation, shortfall| {
        let began = Instant::now();
        send(simulation.frame(shortfall));
        tracing::trace!(micros = began.elapsed().as_micros(), "built a frame");
        began
    };
    let saves = simulation.watch();
    simulation.start();
    let mut pacer = Pacer::new(Instant::now());
    let mut tick_length = None;
    let mut published = publish(simulation, None);
    let mut unpublished = false;
    // The first message says what is on screen. Until then nobody is watching, so no time should pass.
    let mut waiting = asked.or_else(|| messages.recv().ok());
    loop {
        let mut asked = false;
        for message in waiting.take().into_iter().chain(messages.try_iter()) {
            simulation.handle(message);
            asked = true;
        }
        if saves.try_iter().count() > 0 {
            simulation.reload();
            asked = true;
        }
        if tick_length != simulation.tick_length() {
            tick_length = simulation.tick_length();
            pacer = Pacer::new(Instant::now());
        }
        if asked && simulation.is_jumping() {
            simulation.work(SHORT_JUMP);
        }
        // An answer goes out before any more ticks, which may be slow.
        if asked {
            published = publish(simulation, pacer.shortfall);
            unpublished = false;
        }
        unpublished |= advance(simulation, &mut pacer, messages);
        if unpublished && published.elapsed() >= FRAME {
            published = publish(simulation, pacer.shortfall);
            unpublished = false;
        }

        let next_work = simulation.is_busy().then_some(Duration::ZERO);
        let next_tick = simulation.tick_length().map(|_| pacer.wait(Instant::now()));
        let next_frame = unpublished.then(|| FRAME.saturating_sub(published.elapsed()));
        let alarm = [next_work, next_tick, next_frame].into_iter().flatten().min();
        let mut ready = Select::new();
        ready.recv(messages);
        ready.recv(&saves);
        let _ = match alarm {
            Some(alarm) => ready.ready_timeout(alarm),
            None => Ok(ready.ready()),
        };
        match messages.try_recv() {
            Err(TryRecvError::Disconnected) => return,
            message => waiting = message.ok(),
        }
    }
}

/// Does one slice of whatever is due, and tells whether anything was.
fn advance(simulation: &mut Simulation, pacer: &mut Pacer, messages: &Receiver<Message>) -> bool {
    if simulation.is_busy() {
        simulation.work(SLICE);
        return true;
    }
    let began = Instant::now();
    let mut now = began;
    let mut ticked = false;
    while let Some(length) = simulation.tick_length().filter(|_| pacer.wait(now).is_zero()) {
        simulation.tick();
        now = Instant::now();
        ticked = true;
        pacer.ticked(now, length);
        if now - began >= SLICE || !messages.is_empty() {
            break;
        }
    }
    ticked
}
