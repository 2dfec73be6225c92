//! Facts, and the chains that they make.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::{Id, World};

/// A fact lasts only while something that may yet matter leads back to it.
pub type Cause = Arc<Fact>;

/// The direct causes of a fact.
pub type Causes = SmallVec<[Cause; 2]>;

/// A chain that grows deeper is shortened, which bounds the memory of a loop that feeds itself.
const MAX_DEPTH: u32 = 600;
/// How often one note is listed in a chain. Further rounds of a loop are counted.
const MAX_REPEATS: usize = 2;
/// How many facts are listed from the newest end of a chain, and from the oldest.
const KEPT_AT_ENDS: (usize, usize) = (150, 50);

/// What a fact says.
#[derive(Clone, Debug, Default)]
pub struct Note {
    /// The name of its event. It is empty for a fact that only joins its causes.
    pub event: &'static str,
    /// The thing that it concerns.
    pub subject: Option<Id>,
    /// That thing's path.
    pub path: Option<Arc<str>>,
    /// What the subject did: `rose`. It is empty for a statement, and for a note with a `title`.
    pub verb: &'static str,
    /// What stands in place of the path and the verb.
    pub title: Option<Arc<str>>,
    /// The rest: `of 50 damage`.
    pub detail: Option<Arc<str>>,
    /// Further lines, such as a sensor's near misses.
    pub remarks: Vec<String>,
    /// The file and the line of its statement.
    pub line: Option<(Arc<str>, u32)>,
}

/// Something that happened, and what caused it.
#[derive(Clone, Debug, Default)]
pub struct Fact {
    /// Greater for a later fact. It is 0 for what came before the trace.
    pub order: u64,
    /// The tick in which it is reported.
    pub tick: u64,
    /// That tick's time.
    pub time: f64,
    /// What happened.
    pub note: Note,
    /// How many earlier facts with the same note are left out of its chain.
    pub repeats: u64,
    /// How many other facts are left out just before it.
    pub skipped: u64,
    pub(super) causes: Causes,
    untraced: bool,
    depth: u32,
}

impl Fact {
    pub(super) fn new(order: u64, (tick, time): (u64, f64), note: Note, causes: Causes) -> Cause {
        let depth = causes.iter().map(|cause| cause.depth + 1).max().unwrap_or(0);
        let mut fact = Self { order, tick, time, note, causes, depth, ..Self::default() };
        if depth > MAX_DEPTH {
            let kept = Self::chain(&fact.causes);
            fact.causes = kept.into_iter().map(Arc::new).collect();
            fact.depth = 1;
        }
        Arc::new(fact)
    }

    /// One that holds now, and that has no place among the others.
    pub(super) fn now(world: &World, note: Note) -> Self {
        Self { order: u64::MAX, tick: world.tick(), time: world.time(), note, ..Self::default() }
    }

    /// Stands for a cause that came before the trace.
    pub fn untraced() -> Cause {
        Arc::new(Self { untraced: true, ..Self::default() })
    }

    /// Whether it stands for a cause that only a trace from an earlier tick would find.
    pub fn is_untraced(&self) -> bool {
        self.untraced
    }

    /// `ends` and all that led to them, newest first, each without its causes.
    pub fn chain(ends: &[Cause]) -> Vec<Self> {
        let mut facts = Self::reachable(ends);
        facts.sort_by_key(|fact| Reverse(fact.order));
        let mut chain: Vec<Self> = Vec::new();
        let mut listed: FxHashMap<_, SmallVec<[usize; MAX_REPEATS]>> = FxHashMap::default();
        for fact in facts.iter().filter(|fact| !fact.note.event.is_empty()) {
            let Note { event, path, line, title, .. } = &fact.note;
            let same = listed.entry((*event, path, line, title.as_ref().filter(|_| path.is_none()))).or_default();
            match same.last() {
                Some(_) if same.iter().any(|&index| chain[index].order == fact.order) => {}
                Some(&last) if same.len() == MAX_REPEATS => chain[last].repeats += 1 + fact.repeats,
                _ => {
                    same.push(chain.len());
                    chain.push(Self { causes: Causes::new(), depth: 0, note: fact.note.clone(), ..**fact });
                }
            }
        }
        let (newest, oldest) = KEPT_AT_ENDS;
        if chain.len() > newest + oldest {
            let cut: u64 = chain.drain(newest..chain.len() - oldest).map(|fact| 1 + fact.skipped).sum();
            chain[newest - 1].skipped += cut;
        }
        chain.extend(facts.into_iter().find(|fact| fact.untraced).cloned());
        chain
    }

    /// Each fact once, before its own causes.
    fn reachable(ends: &[Cause]) -> Vec<&Self> {
        let mut open: Vec<&Cause> = ends.iter().rev().collect();
        let mut seen = FxHashSet::default();
        let mut facts = Vec::new();
        while let Some(fact) = open.pop() {
            if seen.insert(Arc::as_ptr(fact)) {
                facts.push(&**fact);
                open.extend(fact.causes.iter().rev());
            }
        }
        facts
    }
}

/// The latest of some causes. Of two from before the trace, the one that is not known may be the later.
pub(super) fn newest(causes: impl IntoIterator<Item = Cause>) -> Option<Cause> {
    let rank = |cause: &Cause| (cause.order, cause.untraced);
    causes.into_iter().reduce(|best, cause| if rank(&cause) > rank(&best) { cause } else { best })
}
