//! Running totals of the combat log.

use std::collections::BTreeMap;

use crate::dashboard::frame::{CombatKind, CombatRow, Tally, Totals};

/// Past this many names in one table, new ones are counted together.
const MAX_NAMES: usize = 256;

#[derive(Clone, Debug, Default)]
pub struct CombatTotals {
    all: Tally,
    deaths: u64,
    has_labels: bool,
    /// By source, by target, by type and by label.
    tables: [BTreeMap<String, Tally>; 4],
}

impl CombatTotals {
    pub fn add(&mut self, row: &CombatRow) {
        let (kind, dealt) = match &row.what {
            CombatKind::Hit { kind, dealt, .. } => (kind, dealt),
            CombatKind::Death => return self.deaths += 1,
            CombatKind::Flag { .. } => return,
        };
        let count = |tally: &mut Tally, damage: f64| {
            tally.hits += 1;
            tally.damage += damage;
        };
        // Healing shows under its type and its label alone, where it cannot hide the damage that it undid.
        let harm = dealt.max(0.0);
        count(&mut self.all, harm);
        let source = family(row.source.as_deref().unwrap_or("(none)"));
        let target = family(&row.target);
        let entries = [(&source, harm), (&target, harm), (kind, *dealt), (row.label.as_ref().unwrap_or(kind), *dealt)];
        self.has_labels |= row.label.is_some();
        for (table, (name, damage)) in self.tables.iter_mut().zip(entries) {
            let name = if table.len() < MAX_NAMES || table.contains_key(name) { name } else { "(others)" };
            count(table.entry(name.to_owned()).or_default(), damage);
        }
    }

    pub fn bytes(&self) -> usize {
        self.tables.iter().map(BTreeMap::len).sum::<usize>() * 2 * size_of::<(String, Tally)>()
    }

    /// The totals, with at most `limit` names in each table.
    pub fn totals(&self, limit: usize) -> Totals {
        let [by_source, by_target, by_type, by_label] = self.tables.each_ref().map(|table| {
            let mut rows: Vec<_> = table.iter().collect();
            rows.sort_by(|a, b| b.1.damage.abs().total_cmp(&a.1.damage.abs()));
            rows.into_iter().take(limit).map(|(name, tally)| Tally { name: name.clone(), ..*tally }).collect()
        });
        let by_label = if self.has_labels { by_label } else { Vec::new() };
        let Tally { hits, damage, .. } = self.all;
        Totals { hits, damage, deaths: self.deaths, by_source, by_target, by_type, by_label, since: None }
    }
}

/// A path without the serial number of a thing made during play, so that every `creep@12` counts as `creep`.
pub fn family(path: &str) -> String {
    let unnumbered = |name| match str::rsplit_once(name, '@') {
        Some((name, serial)) if serial.parse::<u64>().is_ok() => name,
        _ => name,
    };
    path.split('/').map(unnumbered).collect::<Vec<_>>().join("/")
}
