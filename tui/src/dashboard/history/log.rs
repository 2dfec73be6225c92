//! The latest rows of a log.

use std::collections::VecDeque;

use crate::dashboard::frame::{Anchor, CombatKind, CombatRow, EventRow, Page, RowKey};
use crate::dashboard::paging::{self, Filter, related};
use crate::dashboard::request::Query;

pub const MAX_ROWS: usize = 5000;

pub trait Logged: Clone {
    fn time(&self) -> f64;
    /// The things that it concerns, the main one first.
    fn paths(&self) -> impl Iterator<Item = &str>;
    /// What a filter looks through.
    fn words(&self) -> String;
}

#[derive(Debug)]
pub struct Log<T> {
    rows: VecDeque<T>,
    /// How many have gone from the front, which numbers the rest.
    dropped: u64,
}

impl<T> Default for Log<T> {
    fn default() -> Self {
        Self { rows: VecDeque::new(), dropped: 0 }
    }
}

impl<T: Logged> Log<T> {
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// The newest row that is `wanted`.
    pub fn latest(&self, wanted: impl Fn(&T) -> bool) -> Option<&T> {
        self.rows.iter().rfind(|row| wanted(row))
    }

    pub fn last_mut(&mut self) -> Option<&mut T> {
        self.rows.back_mut()
    }

    pub fn push(&mut self, row: T) {
        if self.rows.len() == MAX_ROWS {
            self.rows.pop_front();
            self.dropped += 1;
        }
        self.rows.push_back(row);
    }

    /// Takes out the rows after `time`.
    pub fn rewind(&mut self, time: f64) -> impl Iterator<Item = T> {
        self.rows.drain(self.rows.partition_point(|row| row.time() <= time)..)
    }

    pub fn page(&self, query: &Query, selected: Option<&str>, height: u16) -> Page<T> {
        let concerns = |row: &T| selected.is_some_and(|selected| row.paths().any(|path| related(path, selected)));
        let filter = Filter::new(&query.filter);
        let wanted = |row: &T| (!query.only_selected || concerns(row)) && filter.admits(|| row.words());
        let listed: Vec<usize> = (0..self.rows.len()).filter(|at| wanted(&self.rows[*at])).collect();
        let cursor = match query.anchor {
            Some(Anchor::Entry(number)) => listed.partition_point(|at| self.dropped + (*at as u64) < number),
            _ => query.position.unwrap_or(listed.len()),
        };
        paging::page(listed.len(), cursor, height, |position| {
            let row = &self.rows[listed[position]];
            let anchor = Anchor::Entry(self.dropped + listed[position] as u64);
            (RowKey { anchor, subject: row.paths().next().map(str::to_owned), related: concerns(row) }, row.clone())
        })
    }
}

impl Logged for EventRow {
    fn time(&self) -> f64 {
        self.time
    }

    fn paths(&self) -> impl Iterator<Item = &str> {
        self.path.as_deref().into_iter()
    }

    fn words(&self) -> String {
        format!("{} {} {}", self.name, self.path.as_deref().unwrap_or_default(), self.text)
    }
}

impl Logged for CombatRow {
    fn time(&self) -> f64 {
        self.time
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
        format!("{} {} {what}", self.source.as_deref().unwrap_or_default(), self.target)
    }
}
