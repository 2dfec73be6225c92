//! What can be averaged over runs: a number, or whether a result is a given text.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::row::{Row, Status, number, unmarked};
use super::stats::{self, Estimate};
use super::text::short;

/// How many of a result's texts are shown, commonest first.
pub(crate) const MAX_LABELS: usize = 6;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Measure {
    Time,
    Mean {
        column: String,
    },
    /// A boolean's share is that of the label `true`.
    Share {
        column: String,
        label: String,
    },
}

impl Measure {
    /// Each that the rows have, with the commonest texts of a result.
    pub fn all<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Vec<Self> {
        let mut columns = BTreeMap::<&str, (bool, BTreeMap<&str, usize>)>::new();
        for (column, cell) in rows.into_iter().flat_map(|row| &row.results) {
            let (has_number, labels) = columns.entry(column).or_default();
            match number(cell) {
                Some(_) => *has_number = true,
                None => *labels.entry(unmarked(cell)).or_default() += 1,
            }
        }
        let mut all = vec![Self::Time];
        for (column, (has_number, labels)) in columns {
            all.extend(has_number.then(|| Self::Mean { column: column.into() }));
            let mut labels: Vec<_> = labels.into_iter().collect();
            if !labels.is_empty() && labels.iter().all(|(label, _)| matches!(*label, "true" | "false")) {
                labels = vec![("true", 0)];
            }
            labels.sort_by_key(|&(_, count)| Reverse(count));
            labels.truncate(MAX_LABELS);
            labels.sort_unstable();
            all.extend(labels.iter().map(|&(label, _)| Self::Share { column: column.into(), label: label.into() }));
        }
        all
    }

    /// The result that it is of.
    pub fn result(&self) -> &str {
        match self {
            Self::Time => "time",
            Self::Mean { column } | Self::Share { column, .. } => unmarked(column),
        }
    }

    /// As `--target` names it.
    pub fn name(&self) -> String {
        match self {
            Self::Share { label, .. } if label != "true" => format!("{}.{label}", self.result()),
            _ => self.result().to_owned(),
        }
    }

    pub fn is_share(&self) -> bool {
        matches!(self, Self::Share { .. })
    }

    /// What a run adds to it. A run that failed adds nothing, and nor does one that lacks a mean's number.
    pub fn sample(&self, row: &Row) -> Option<f64> {
        match self {
            _ if row.status == Status::Error => None,
            Self::Time => Some(row.time),
            Self::Mean { column } => number(row.results.get(column)?),
            Self::Share { column, label } => {
                Some(row.results.get(column).is_some_and(|cell| unmarked(cell) == label).into())
            }
        }
    }

    /// Its value over at least one sample, with the 95% interval.
    pub fn estimate(&self, samples: &[f64]) -> Estimate {
        if self.is_share() {
            stats::share(samples.iter().filter(|&&sample| sample == 1.0).count(), samples.len())
        } else {
            stats::mean(samples)
        }
    }

    /// A value of it, as `12.5` or `48.0%`.
    pub fn shown(&self, value: f64) -> String {
        if self.is_share() { format!("{:.1}%", value * 100.0) } else { short(value) }
    }

    /// A difference between two values, as `0.5` or `2.0 points`.
    pub fn shown_difference(&self, difference: f64) -> String {
        if self.is_share() { format!("{:.1} points", difference * 100.0) } else { short(difference) }
    }
}
