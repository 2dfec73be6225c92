//! Armor rules: rows of damage types and the modifiers that they run.

mod dead;
mod explain;
mod modifier;
mod parse;
#[cfg(test)]
mod tests;

use std::fmt;
use std::sync::Arc;

use super::DamageType;
use crate::EPSILON;
pub use modifier::Modifier;
use modifier::Op;
pub use parse::RuleError;

/// A compiled rule string, cheap to clone. `Display` gives its wire form.
///
/// ```
/// let rules: ruleyard_runtime::Rules = "acid | *2, F5 | ? | C100".parse()?;
/// assert_eq!(rules.to_string(), "1|*2,F5|?|C100");
/// # Ok::<(), ruleyard_runtime::RuleError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rules {
    sections: Arc<[Section]>,
}

/// The rows under one `Z`, or those before the first.
#[derive(Debug, Default, PartialEq)]
struct Section {
    /// Empty before the first `Z`.
    zones: Vec<Zone>,
    rows: Vec<Row>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Zone {
    Number(i64),
    Other,
}

#[derive(Debug, PartialEq)]
struct Row {
    selectors: Vec<Selector>,
    modifiers: Vec<Op>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Selector {
    types: Types,
    only: Option<Sign>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Types {
    One(DamageType),
    All,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Sign {
    Damage,
    Healing,
}

/// What decides which rows a hit runs.
#[derive(Clone, Copy)]
struct Incoming {
    kind: DamageType,
    sign: Option<Sign>,
    zone: Option<i64>,
}

/// What rules need from the armor that runs them.
pub(crate) trait RuleContext {
    /// Whether a chance of so many per cent comes up.
    fn chance(&mut self, percent: f64) -> bool;
    /// Spends one of a consumable, if one is left.
    fn spend(&mut self, consumable: usize) -> bool;
    /// Told of each modifier that changed the amount, won its chance or spent a consumable.
    fn fired(&mut self, modifier: Modifier);
}

impl Rules {
    /// Whether there are no rules at all.
    pub fn is_empty(&self) -> bool {
        self.sections.is_empty()
    }

    /// The zones that a `Z` names, in the order written.
    pub fn zones(&self) -> impl Iterator<Item = i64> {
        self.sections.iter().flat_map(|section| &section.zones).filter_map(|zone| match zone {
            Zone::Number(number) => Some(*number),
            Zone::Other => None,
        })
    }

    /// How many consumables the armor needs for every `$i` to name one.
    #[doc(hidden)]
    pub fn consumables_needed(&self) -> usize {
        let needed = |op: &Op| if let Op::Spend(index) = *op { usize::from(index) + 1 } else { 0 };
        self.rows().flat_map(|row| &row.modifiers).map(needed).max().unwrap_or(0)
    }

    /// The points of a hit after every matching row. Finite if `points` is, and not yet clamped to the armor's `max`.
    pub(crate) fn apply(
        &self,
        points: f64,
        kind: DamageType,
        zone: Option<i64>,
        context: &mut impl RuleContext,
    ) -> f64 {
        let sign = (points.abs() > EPSILON).then_some(if points > 0.0 { Sign::Damage } else { Sign::Healing });
        let mut amount = points;
        self.each_match(Incoming { kind, sign, zone }, |_, row| amount = row.run(amount, context));
        // Adding zero turns -0 into 0.
        amount + 0.0
    }

    fn rows(&self) -> impl Iterator<Item = &Row> {
        self.sections.iter().flat_map(|section| &section.rows)
    }

    /// Visits the rows that `hit` matches, each with its index among all rows.
    fn each_match(&self, hit: Incoming, mut visit: impl FnMut(usize, &Row)) {
        let mut first_row = 0;
        let mut zone_named = false;
        let mut type_named = false;
        for section in self.sections.iter() {
            let common = section.zones.is_empty();
            let named_here = hit.zone.is_some_and(|zone| section.zones.contains(&Zone::Number(zone)));
            if common || named_here || (!zone_named && section.zones.contains(&Zone::Other)) {
                for (index, row) in (first_row..).zip(&section.rows) {
                    let by_type = row.selects(Types::One(hit.kind), hit.sign);
                    if by_type
                        || row.selects(Types::All, hit.sign)
                        || (!type_named && row.selects(Types::Other, hit.sign))
                    {
                        visit(index, row);
                    }
                    type_named |= by_type;
                }
            }
            // A zone's `?` looks back over that zone's own rows, not over those that every zone shares.
            type_named &= !common;
            zone_named |= named_here;
            first_row += section.rows.len();
        }
    }
}

impl Row {
    fn selects(&self, types: Types, sign: Option<Sign>) -> bool {
        self.selectors.iter().any(|it| it.types == types && (it.only.is_none() || it.only == sign))
    }

    fn run(&self, mut amount: f64, context: &mut impl RuleContext) -> f64 {
        for &op in &self.modifiers {
            let passed = match op {
                Op::Chance(percent) => context.chance(percent),
                Op::Spend(index) => context.spend(index.into()),
                _ => op.admits(amount),
            };
            if !passed {
                break;
            }
            let next = op.adjust(amount);
            if next != amount || matches!(op, Op::Chance(_) | Op::Spend(_)) {
                context.fired(Modifier(op));
            }
            amount = next;
        }
        amount
    }
}

fn write_list(f: &mut fmt::Formatter<'_>, items: &[impl fmt::Display]) -> fmt::Result {
    items.iter().enumerate().try_for_each(|(i, item)| write!(f, "{}{item}", if i == 0 { "" } else { "," }))
}

impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut bar = "";
        for section in self.sections.iter() {
            if !section.zones.is_empty() {
                write!(f, "{}Z|", std::mem::replace(&mut bar, "|"))?;
                write_list(f, &section.zones)?;
            }
            for row in &section.rows {
                write!(f, "{}{row}", std::mem::replace(&mut bar, "|"))?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_list(f, &self.selectors)?;
        f.write_str("|")?;
        write_list(f, &self.modifiers)
    }
}

impl fmt::Display for Zone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Other => f.write_str("?"),
        }
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.types {
            Types::One(kind) => kind.fmt(f),
            Types::All => f.write_str("*"),
            Types::Other => f.write_str("?"),
        }?;
        f.write_str(match self.only {
            Some(Sign::Damage) => "+",
            Some(Sign::Healing) => "-",
            None => "",
        })
    }
}
