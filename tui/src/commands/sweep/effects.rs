//! Which of several varied keys move each result most, averaged over the values of the others.

use std::collections::{BTreeMap, HashMap};

use super::table::Table;
use crate::batch::effect::{self, Effect};
use crate::batch::measure::Measure;

/// A ranking for each result, and the keys that do nothing. With fewer than two keys there is nothing to rank.
pub(super) fn paragraphs(table: &Table) -> Vec<String> {
    let axes = table.grid.axes;
    let varied: Vec<_> = (0..axes.len()).filter(|&axis| axes[axis].values.len() > 1).collect();
    if varied.len() < 2 {
        return Vec::new();
    }
    let (inert, active): (Vec<usize>, Vec<usize>) = varied.into_iter().partition(|&axis| is_inert(table, axis));
    let measures = Measure::all(table.rows.values());
    let mut paragraphs = Vec::new();
    for of_result in measures.chunk_by(|a, b| a.result() == b.result() && a.is_share() == b.is_share()) {
        let largest = |&axis: &usize| {
            let effects = of_result.iter().filter_map(|measure| main_effect(table, axis, measure));
            effects.max_by(|a, b| a.size().total_cmp(&b.size()))
        };
        let effects = effect::ranked(active.iter().filter_map(largest).collect());
        paragraphs.extend((!effects.is_empty()).then(|| effect::describe(of_result[0].result(), &effects)));
    }
    paragraphs.extend(effect::describe_inert(&inert.iter().map(|&axis| &*axes[axis].key).collect::<Vec<_>>()));
    if paragraphs.is_empty() {
        paragraphs.push("no key moves a result on average".into());
    }
    paragraphs
}

fn main_effect<'a>(table: &Table<'a>, axis: usize, measure: &'a Measure) -> Option<Effect<'a>> {
    let mut sums = BTreeMap::<usize, (f64, f64)>::new();
    for (&run, row) in &table.rows {
        if let Some(sample) = measure.sample(row) {
            let (mean, count) = sums.entry(table.grid.split(run, axis).0).or_default();
            *count += 1.0;
            *mean += (sample - *mean) / *count;
        }
    }
    let axis = &table.grid.axes[axis];
    let means: Vec<_> = sums.into_iter().map(|(index, (mean, _))| (&*axis.values[index], mean)).collect();
    Effect::new(&axis.key, measure, &means)
}

/// Whether there are runs that differ only in this key, and all such gave the same row.
fn is_inert(table: &Table, axis: usize) -> bool {
    let mut first_rows = HashMap::new();
    let agree =
        table.rows.iter().all(|(&run, row)| *first_rows.entry(table.grid.split(run, axis).1).or_insert(row) == row);
    agree && first_rows.len() < table.rows.len()
}
