//! The latest rows of a log.

use std::sync::Arc;

use super::shared_deque::SharedDeque;
use crate::dashboard::frame::{Anchor, CombatKind, CombatRow, EventRow, Page, RowKey};
use crate::dashboard::paging::{self, Filter, related};
use crate::dashboard::request::Query;

pub const MAX_ROWS: usize = 5000;
/// About what the few strings of a row take, however short they are.
const ALLOCATIONS: usize = 96;

pub trait Logged: Clone {
    /// The first tick at which the world shows it.
    fn tick(&self) -> u64;
    /// About what its texts hold.
    fn bytes(&self) -> usize;
    /// The things that it concerns, the main one first.
    fn paths(&self) -> impl Iterator<Item = &str>;
    /// What a filter looks through.
    fn words(&self) -> String;
    fn time(&self) -> f64;
    /// What `ruleyard why` calls all such as this. An input has no cause, and so no such name.
    fn what(&self) -> Option<String>;
    /// How many reports it stands for.
    fn count(&self) -> usize {
        1
    }
    /// The file and the line that it came from.
    fn line(&self) -> Option<(Arc<str>, u32)> {
        None
    }
}

#[derive(Clone, Debug)]
pub struct Log<T> {
    rows: SharedDeque<T>,
}

impl<T: Clone> Default for Log<T> {
    fn default() -> Self {
        Self { rows: SharedDeque::new(MAX_ROWS) }
    }
}

impl<T: Logged> Log<T> {
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn bytes(&self) -> usize {
        self.rows.bytes()
    }

    /// The newest `count` rows that are `wanted`, oldest first, each with its index.
    pub fn latest(&self, count: usize, wanted: impl Fn(&T) -> bool) -> Vec<(usize, T)> {
        let newest_first = self.rows.iter().enumerate().rev().filter(|(_, row)| wanted(row));
        let mut rows: Vec<_> = newest_first.take(count).map(|(at, row)| (at, row.clone())).collect();
        rows.reverse();
        rows
    }

    pub fn last_mut(&mut self) -> Option<&mut T> {
        self.rows.last_mut()
    }

    pub fn push(&mut self, row: T) {
        let bytes = row.bytes();
        self.rows.push(row, bytes);
    }

    /// The row with this number, and how many reports with its [name](Logged::what) came later in its tick.
    pub fn entry(&self, number: u64) -> Option<(&T, usize)> {
        let mut rows = self.rows.iter().skip(usize::try_from(number.checked_sub(self.rows.dropped())?).ok()?);
        let row = rows.next()?;
        let what = row.what();
        let later = rows.take_while(|later| later.time() == row.time()).filter(|later| later.what() == what);
        Some((row, later.map(Logged::count).sum()))
    }

    /// The oldest row, if it has had older ones.
    pub fn first_kept(&self) -> Option<&T> {
        (self.rows.dropped() > 0).then(|| self.rows.get(0))
    }

    /// The row with this number and those before it, newest first.
    pub fn back_from(&self, number: u64) -> impl Iterator<Item = &T> {
        let count = (number + 1).saturating_sub(self.rows.dropped()) as usize;
        (0..count.min(self.rows.len())).rev().map(|at| self.rows.get(at))
    }

    /// The rows that a query lets through, each with its index.
    pub fn matching(&self, query: &Query, selected: Option<&str>) -> impl Iterator<Item = (usize, &T)> {
        let filter = Filter::new(&query.filter);
        let wanted = move |row: &T| (!query.only_selected || concerns(row, selected)) && filter.admits(|| row.words());
        self.rows.iter().enumerate().filter(move |(_, row)| wanted(row))
    }

    pub fn page(&self, query: &Query, selected: Option<&str>, height: u16) -> Page<T> {
        let listed: Vec<usize> = self.matching(query, selected).map(|(at, _)| at).collect();
        let cursor = match query.anchor {
            Some(Anchor::Entry(number)) => listed.partition_point(|at| self.rows.dropped() + (*at as u64) < number),
            _ => query.position.unwrap_or(listed.len()),
        };
        paging::page(listed.len(), cursor, height, |position| {
            let row = self.rows.get(listed[position]);
            let anchor = Anchor::Entry(self.rows.dropped() + listed[position] as u64);
            let subject = row.paths().next().map(str::to_owned);
            let (tick, related) = (Some(row.tick()), concerns(row, selected));
            (RowKey { subject, related, tick, line: row.line(), ..RowKey::new(anchor) }, row.clone())
        })
    }
}

fn concerns(row: &impl Logged, selected: Option<&str>) -> bool {
    selected.is_some_and(|selected| row.paths().any(|path| related(path, selected)))
}

impl Logged for EventRow {
    fn tick(&self) -> u64 {
        self.tick
    }

    fn bytes(&self) -> usize {
        ALLOCATIONS + self.text.len() + self.path.as_ref().map_or(0, String::len)
    }

    fn paths(&self) -> impl Iterator<Item = &str> {
        self.path.as_deref().into_iter()
    }

    fn words(&self) -> String {
        let line = self.line.as_ref().map(|(file, line)| format!("{file}:{line}")).unwrap_or_default();
        format!("{} {} {} {line}", self.name, self.path.as_deref().unwrap_or_default(), self.text)
    }

    fn time(&self) -> f64 {
        self.time
    }

    fn what(&self) -> Option<String> {
        match self.name.as_str() {
            "log" | "warn" | "error" => Some(format!("{}:", self.name)),
            "end" => Some("world:finish".to_owned()),
            "start" | "console" | "reload" | "replay" => None,
            event => Some(format!("{}:{event}", self.path.as_deref().unwrap_or("world"))),
        }
    }

    fn count(&self) -> usize {
        self.repeats as usize
    }

    fn line(&self) -> Option<(Arc<str>, u32)> {
        self.line.clone()
    }
}

impl Logged for CombatRow {
    fn tick(&self) -> u64 {
        self.tick
    }

    fn bytes(&self) -> usize {
        let texts = self.paths().chain(self.label.as_deref()).map(str::len).sum::<usize>();
        ALLOCATIONS + texts + self.effects.iter().map(|effect| size_of_val(effect) + effect.name.len()).sum::<usize>()
    }

    fn paths(&self) -> impl Iterator<Item = &str> {
        [self.target.as_str()].into_iter().chain(self.source.as_deref())
    }

    fn words(&self) -> String {
        let what = match &self.what {
            CombatKind::Hit { kind, rules, .. } => format!("{kind} {}", rules.join(" ")),
            CombatKind::Death => "dies death".to_owned(),
            CombatKind::Flag { .. } => "flagged".to_owned(),
        };
        let [source, label] = [&self.source, &self.label].map(|text| text.as_deref().unwrap_or_default());
        format!("{source} {} {label} {what}", self.target)
    }

    fn time(&self) -> f64 {
        self.time
    }

    fn what(&self) -> Option<String> {
        Some(match self.what {
            CombatKind::Hit { .. } => format!("{}:final_damage", self.target),
            CombatKind::Death => format!("{}:death", self.target),
            CombatKind::Flag { .. } => "world:flag".to_owned(),
        })
    }
}
