//! Rules in plain English.

use super::{DamageType, Op, Row, Rules, Selector, Sign, Types, Zone};

impl Rules {
    /// What the rules do in plain English, a line for each row.
    ///
    /// ```
    /// let rules: ruleyard_runtime::Rules = "1|*2,F5".parse()?;
    /// assert_eq!(rules.explain(), ["acid: multiply by 2, raise to at least 5"]);
    /// # Ok::<(), ruleyard_runtime::RuleError>(())
    /// ```
    pub fn explain(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for section in self.sections.iter() {
            let zones = join(section.zones.iter().map(zone), " or ");
            let in_zones = if zones.is_empty() { zones } else { format!(" in {zones}") };
            for row in &section.rows {
                lines.push(format!("{}{in_zones}: {}", join(row.selectors.iter().map(selector), ", "), effect(row)));
            }
        }
        lines
    }
}

fn join(parts: impl Iterator<Item = String>, between: &str) -> String {
    parts.collect::<Vec<_>>().join(between)
}

fn zone(zone: &Zone) -> String {
    match zone {
        Zone::Number(number) => format!("zone {number}"),
        Zone::Other => "any other zone".into(),
    }
}

fn selector(selector: &Selector) -> String {
    let types = match selector.types {
        Types::One(DamageType::Lba) => "LBA".into(),
        Types::One(kind) => kind.name().map_or_else(|| format!("type {kind}"), str::to_owned),
        Types::All => "every type".into(),
        Types::Other => "any other type".into(),
    };
    match selector.only {
        Some(Sign::Damage) => types + " (damage only)",
        Some(Sign::Healing) => types + " (healing only)",
        None => types,
    }
}

fn effect(row: &Row) -> String {
    if row.modifiers.is_empty() {
        return "leave as it is".into();
    }
    join(row.modifiers.iter().copied().map(step), ", ")
}

fn step(op: Op) -> String {
    match op {
        Op::Multiply(0.0) => "reduce to 0".into(),
        Op::Multiply(v) => format!("multiply by {v}"),
        Op::Cap(v) => format!("cap at {v}"),
        Op::Floor(v) => format!("raise to at least {v}"),
        Op::Add(v) => format!("add {v}"),
        Op::Subtract(v) => format!("take off {v}"),
        Op::ZeroAbove(v) => format!("ignore if over {v}"),
        Op::ZeroBelow(v) => format!("ignore if under {v}"),
        Op::Absolute => "turn healing into damage".into(),
        Op::NoHealing => "ignore healing".into(),
        Op::IfAbove(v) => format!("if above {v}"),
        Op::IfBelow(v) => format!("if below {v}"),
        Op::Chance(v) => format!("with a {v}% chance"),
        Op::Spend(index) => format!("spend one of consumable {index} or stop"),
    }
}
