//! Plays, as a tree: each goes on from a moment of an earlier one.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use ruleyard_lua::Input;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Action {
    Tap(Arc<str>),
    Hold(Arc<str>),
    Release(Arc<str>),
    Click { room: Arc<str>, x: f64, y: f64 },
}

impl Action {
    pub(super) fn input(&self) -> Input {
        match self {
            Self::Tap(key) => Input::Key(key.to_string()),
            Self::Hold(key) => Input::Hold(key.to_string()),
            Self::Release(key) => Input::Release(key.to_string()),
            Self::Click { room, x, y } => Input::Click { room: room.to_string(), x: *x, y: *y },
        }
    }

    /// The name of its key, or for a click a name that no key has.
    pub(super) fn control(&self) -> &str {
        match self {
            Self::Tap(key) | Self::Hold(key) | Self::Release(key) => key,
            Self::Click { .. } => CLICK,
        }
    }
}

pub(super) const CLICK: &str = "click";

/// An input, and the tick in which it lands.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Move {
    pub tick: u64,
    pub action: Action,
}

/// A stretch of play.
pub(super) struct Leg {
    /// No other leg has it.
    pub id: u64,
    /// `None` for one that begins with the run.
    pub from: Option<Moment>,
    /// In order of tick.
    pub moves: Vec<Move>,
    /// The worker that is likeliest to have a checkpoint near it. It decides only where work is done.
    worker: AtomicUsize,
}

impl Leg {
    pub fn new(from: Option<Moment>, moves: Vec<Move>, worker: usize) -> Arc<Self> {
        static MADE: AtomicUsize = AtomicUsize::new(0);
        Arc::new(Self { id: MADE.fetch_add(1, Ordering::Relaxed) as u64, from, moves, worker: worker.into() })
    }

    pub fn worker(&self) -> usize {
        self.worker.load(Ordering::Relaxed)
    }

    pub fn set_worker(&self, worker: usize) {
        self.worker.store(worker, Ordering::Relaxed);
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.moves.capacity() * size_of::<Move>()
    }
}

/// A long chain would overflow the stack if each leg dropped the one before it.
impl Drop for Leg {
    fn drop(&mut self) {
        let mut from = self.from.take();
        while let Some(mut leg) = from.and_then(|moment| Arc::into_inner(moment.leg)) {
            from = leg.from.take();
        }
    }
}

/// The state after a tick of a leg.
#[derive(Clone)]
pub(super) struct Moment {
    pub leg: Arc<Leg>,
    pub tick: u64,
}

impl Moment {
    /// The state after `tick` of the play that has just these moves.
    pub fn after(moves: Vec<Move>, tick: u64) -> Self {
        Self { leg: Leg::new(None, moves, 0), tick }
    }

    /// This one, and where each leg before it was left, back to the start.
    pub fn lineage(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |moment| moment.leg.from.as_ref())
    }

    /// The moves that led here, latest first.
    pub fn moves_backwards(&self) -> impl Iterator<Item = &Move> {
        self.lineage().flat_map(|moment| moment.leg.moves.iter().rev().skip_while(|it| it.tick > moment.tick))
    }

    pub fn moves(&self) -> Vec<Move> {
        let mut moves: Vec<_> = self.moves_backwards().cloned().collect();
        moves.reverse();
        moves
    }
}
