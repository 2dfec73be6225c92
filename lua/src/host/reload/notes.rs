//! The lists of a save's report, as they are filled.

use ruleyard_runtime::{Id, Kind, World};
use rustc_hash::FxHashSet;

pub(super) const MAX_LINES: usize = 200;

/// Each line once, and no more of them than anyone would read.
#[derive(Default)]
pub(super) struct Lines {
    kept: Vec<String>,
    seen: FxHashSet<String>,
    more: usize,
}

impl Lines {
    /// A line that is only counted is never put into words.
    pub fn add(&mut self, line: impl FnOnce() -> String) {
        if self.kept.len() == MAX_LINES {
            self.more += 1;
        } else if let Some(line) = Some(line()).filter(|line| self.seen.insert(line.clone())) {
            self.kept.push(line);
        }
    }

    fn append(&mut self, later: Self) {
        self.more += later.more;
        later.kept.into_iter().for_each(|line| self.add(|| line));
    }

    pub fn finish(mut self) -> Vec<String> {
        self.kept.extend((self.more > 0).then(|| format!("and {} more", self.more)));
        self.kept
    }
}

#[derive(Default)]
pub(super) struct Notes {
    pub changed: Lines,
    pub dropped: Lines,
    pub unapplied: Lines,
}

impl Notes {
    pub fn append(&mut self, later: Self) {
        self.changed.append(later.changed);
        self.dropped.append(later.dropped);
        self.unapplied.append(later.unapplied);
    }
}

/// A thing as the report names it.
pub(super) fn label(world: &World, id: Id) -> String {
    match (world.kind(id), world.holder(id)) {
        (Some(Kind::Subscription), Some(holder)) => format!("the {} handler of {}", world.name(id), world.path(holder)),
        (Some(kind @ (Kind::Key | Kind::Readout | Kind::Rule)), _) => format!("{} {}", kind.name(), world.name(id)),
        (Some(Kind::EffectType), _) => format!("the effect {}", world.name(id)),
        (Some(Kind::Modifier), Some(holder)) => format!("the {} modifier of {}", world.name(id), world.path(holder)),
        _ => world.path(id),
    }
}
