//! The lists of a save's report, as they are filled.

use ruleyard_runtime::{Id, Kind, World};
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) const MAX_LINES: usize = 200;

/// Each line once, and no more of them than anyone would read.
#[derive(Default)]
pub(super) struct Lines {
    kept: Vec<String>,
    seen: FxHashSet<String>,
    /// Lines that are the same [without serial numbers](without_serials): the index of the first, and their count.
    groups: FxHashMap<String, (usize, usize)>,
    more: usize,
}

impl Lines {
    /// A line that is only counted is never put into words.
    pub fn add(&mut self, line: impl FnOnce() -> String) {
        if self.groups.len() == MAX_LINES {
            self.more += 1;
        } else if let Some(line) = Some(line()).filter(|line| self.seen.insert(line.clone())) {
            self.groups.entry(without_serials(&line)).or_insert((self.kept.len(), 0)).1 += 1;
            self.kept.push(line);
        }
    }

    fn append(&mut self, later: Self) {
        self.more += later.more;
        later.kept.into_iter().for_each(|line| self.add(|| line));
    }

    /// Whether the [brief](Self::brief) list is shorter.
    pub fn has_groups(&self) -> bool {
        self.groups.len() < self.kept.len()
    }

    /// One line for each group, with its count.
    pub fn brief(&self) -> Vec<String> {
        let mut groups: Vec<_> = self.groups.values().copied().collect();
        groups.sort_unstable();
        let line = |(first, count): (usize, usize)| match count - 1 {
            0 => self.kept[first].clone(),
            others => format!("{} (and {others} more like it)", self.kept[first]),
        };
        groups.into_iter().map(line).chain(rest(self.more)).collect()
    }

    pub fn finish(self) -> Vec<String> {
        let more = self.more + self.kept.len().saturating_sub(MAX_LINES);
        self.kept.into_iter().take(MAX_LINES).chain(rest(more)).collect()
    }
}

fn rest(count: usize) -> Option<String> {
    (count > 0).then(|| format!("and {count} more"))
}

/// `line` with each path such as `creep@12/eye` as `creep/eye`.
fn without_serials(line: &str) -> String {
    let mut pieces = line.split('@');
    let first = pieces.next();
    first.into_iter().chain(pieces.map(|piece| piece.trim_start_matches(|c: char| c.is_ascii_digit()))).collect()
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
