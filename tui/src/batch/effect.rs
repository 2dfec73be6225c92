//! How far a key moves a result, and the ranking of keys by that.

use super::measure::Measure;
use super::text::{clipped, in_columns, paragraph};

/// The values of a key that gave the least and the most of a measure, each with what it gave.
pub(crate) struct Effect<'a> {
    pub key: &'a str,
    pub measure: &'a Measure,
    least: (&'a str, f64),
    most: (&'a str, f64),
}

impl<'a> Effect<'a> {
    /// `means` has values of the key, each with its mean. There is no effect without one.
    pub fn new(key: &'a str, measure: &'a Measure, means: &[(&'a str, f64)]) -> Option<Self> {
        let least = *means.iter().min_by(|a, b| a.1.total_cmp(&b.1))?;
        let most = *means.iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(Self { key, measure, least, most })
    }

    pub fn size(&self) -> f64 {
        let size = self.most.1 - self.least.1;
        // The same numbers, summed in another order.
        if size <= self.most.1.abs() * 1e-12 { 0.0 } else { size }
    }
}

/// Largest first, without those that move nothing.
pub(crate) fn ranked(mut effects: Vec<Effect>) -> Vec<Effect> {
    effects.retain(|effect| effect.size() > 0.0);
    effects.sort_by(|a, b| b.size().total_cmp(&a.size()));
    effects
}

/// A line for each of the [`ranked`] effects on what is called `name`.
pub(crate) fn describe(name: &str, effects: &[Effect]) -> String {
    let line = |effect: &Effect| {
        let measure = effect.measure;
        let end = |(value, mean): (&str, f64)| format!("{} at {}", measure.shown(mean), clipped(value));
        let of = if measure.name() == name { String::new() } else { format!("{} ", clipped(&measure.name())) };
        let span = format!("{of}from {} to {}", end(effect.least), end(effect.most));
        vec![clipped(effect.key), measure.shown_difference(effect.size()), span]
    };
    let lines = in_columns(&effects.iter().map(line).collect::<Vec<_>>(), |column| column == 1);
    paragraph(&format!("what moves {name}"), &lines)
}

/// The line that names the keys that do nothing, if there are any.
pub(crate) fn describe_inert(keys: &[&str]) -> Option<String> {
    let names: Vec<_> = keys.iter().map(|key| clipped(key)).collect();
    (!names.is_empty()).then(|| format!("no effect: {}", names.join(", ")))
}
