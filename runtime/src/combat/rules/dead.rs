//! Finds rows that no hit can get through, by running the rules on whole ranges of amounts.

use std::collections::BTreeSet;

use super::{DamageType, EPSILON, Incoming, Op, Row, Rules, Sign, Types};

/// The search tries every type with every zone, so it is given up for rules far longer than people write.
const MAX_STEPS: usize = 10_000_000;

/// Every amount from `low` to `high`.
#[derive(Clone, Copy)]
struct Amounts {
    low: f64,
    high: f64,
}

impl Amounts {
    const NONE: Self = Self { low: f64::INFINITY, high: f64::NEG_INFINITY };

    fn with(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// What may come out of `op`; `None` if it ends the row for all of these amounts.
    fn through(self, op: Op) -> Option<Self> {
        let Self { low, high } = self;
        let turn = match op {
            Op::IfAbove(bound) => return op.admits(high).then_some(Self { low: low.max(bound), high }),
            Op::IfBelow(bound) => return op.admits(low).then_some(Self { low, high: high.min(bound) }),
            Op::Chance(..=0.0) => return None,
            Op::ZeroAbove(size) | Op::ZeroBelow(size) => size.abs(),
            _ => 0.0,
        };
        // Between the amounts at which a modifier changes direction, its extremes are at the ends.
        let results =
            [low, -turn, (-EPSILON).next_down(), 0.0, turn, high].map(|amount| op.adjust(amount.clamp(low, high)));
        Some(results.into_iter().fold(Self::NONE, |all, result| all.with(Self { low: result, high: result })))
    }

    /// What may come out of `row`, and how many of its modifiers some amount gets past.
    fn through_row(mut self, row: &Row) -> (Self, usize) {
        let mut left_early = Self::NONE;
        for (passed, &op) in row.modifiers.iter().enumerate() {
            if matches!(op, Op::IfAbove(_) | Op::IfBelow(_) | Op::Chance(_) | Op::Spend(_)) {
                left_early = left_early.with(self);
            }
            match self.through(op) {
                Some(next) => self = next,
                None => return (left_early, passed),
            }
        }
        (self.with(left_early), row.modifiers.len())
    }
}

impl Rules {
    /// A sentence for each row that no hit can get through, such as `fire|C5,>10,*2`, and for each `Z` without rows.
    ///
    /// A row that is named is certainly dead; one that is not may still be.
    #[doc(hidden)]
    pub fn dead_rows(&self) -> Vec<String> {
        let stopped = self.rows().zip(self.furthest_steps()).filter_map(|(row, passed)| {
            let gate = row.modifiers.get(passed)?;
            Some(format!("no hit can get past `{gate}` in the row `{row}`"))
        });
        let bare = self.sections.iter().filter(|section| section.rows.is_empty()).map(|section| {
            let zones: Vec<_> = section.zones.iter().map(ToString::to_string).collect();
            format!("`Z|{}` has no rows", zones.join(","))
        });
        stopped.chain(bare).collect()
    }

    /// For each row, the most of its modifiers that any hit gets past.
    fn furthest_steps(&self) -> Vec<usize> {
        let selectors = self.rows().flat_map(|row| &row.selectors);
        let mut kinds: BTreeSet<_> =
            selectors.filter_map(|it| if let Types::One(kind) = it.types { Some(kind) } else { None }).collect();
        let unnamed = (0..i64::MAX).map(DamageType::Code).find(|kind| !kinds.contains(kind));
        kinds.extend(unnamed);
        let zones: BTreeSet<_> = self.zones().map(Some).chain([None]).collect();
        let length = zones.len() + self.rows().map(|row| row.selectors.len() + row.modifiers.len()).sum::<usize>();
        if length.saturating_mul(kinds.len()).saturating_mul(zones.len()) > MAX_STEPS {
            return Vec::new();
        }

        let mut furthest = vec![0; self.rows().count()];
        for (kind, zone) in kinds.iter().flat_map(|&kind| zones.iter().map(move |&zone| (kind, zone))) {
            for (sign, low, high) in [
                (Some(Sign::Healing), f64::MIN, (-EPSILON).next_down()),
                (None, 0.0, 0.0),
                (Some(Sign::Damage), EPSILON.next_up(), f64::MAX),
            ] {
                let mut amounts = Amounts { low, high };
                self.each_match(Incoming { kind, sign, zone }, |index, row| {
                    let (after, passed) = amounts.through_row(row);
                    furthest[index] = furthest[index].max(passed);
                    amounts = after;
                });
            }
        }
        furthest
    }
}
