//! Reports, as rows of the logs.

use std::collections::HashSet;

use ruleyard_lua::{CombatReport, Data, Host, Report, What};
use ruleyard_runtime::{Kind, Object, Outcome};

use crate::dashboard::frame::{CombatKind, CombatRow, Pool};
use crate::dashboard::words::number;

pub fn combat_row(tick: u64, time: f64, combat: &CombatReport) -> CombatRow {
    let entry = &combat.entry;
    let hit = &combat.entry.hit;
    let what = if entry.outcome == Outcome::Damage {
        let kind = hit.damage_type.name().map_or_else(|| format!("type {}", hit.damage_type), str::to_owned);
        let handler = (entry.adjusted != hit.initial).then(|| "handler".to_owned());
        let rules = handler.into_iter().chain(entry.fired.iter().map(ToString::to_string)).collect();
        CombatKind::Hit { kind, raw: hit.initial, dealt: hit.amount, rules }
    } else {
        CombatKind::Death
    };
    let pool = combat.pool.map(|(health, max)| Pool { health, max });
    let CombatReport { source, target, label, .. } = combat;
    let (source, target, label) = (source.clone(), target.clone(), label.clone());
    CombatRow { tick, time, source, target, what, label, pool, effects: Vec::new() }
}

pub fn flag_row(tick: u64, time: f64, fields: &[(&str, Data)]) -> CombatRow {
    let field = |name: &str| fields.iter().find(|field| field.0 == name).map(|field| &field.1);
    let text =
        |name: &str| field(name).and_then(|data| if let Data::Text(text) = data { Some(text.clone()) } else { None });
    let what = CombatKind::Flag { damage: field("damage").and_then(Data::number).unwrap_or_default() };
    let target = text("target").unwrap_or_default();
    CombatRow { tick, time, source: text("owner"), target, what, label: None, pool: None, effects: Vec::new() }
}

/// Leaves out the `spawn`, `collide` and `destroy` of projectiles. Each shot has several, and Combat tells what came of
/// it.
pub fn without_shots<'a>(reports: &'a [Report], host: &Host) -> Vec<&'a Report> {
    let mut shots = HashSet::new();
    let mut kept: Vec<&Report> = reports.iter().collect();
    kept.retain(|report| {
        let of_a_shot = matches!(report.what, What::World { event: "spawn" | "collide" | "destroy", .. })
            && object_of(host, report).is_some_and(|object| object.impact.is_some());
        shots.extend(report.path.as_ref().filter(|_| of_a_shot));
        !of_a_shot
    });
    kept.retain(|report| {
        let What::World { event: "collide", fields, .. } = &report.what else { return true };
        !matches!(&fields[..], [(_, Data::Text(other))] if shots.contains(other))
    });
    kept
}

pub fn is_agent(host: &Host, report: &Report) -> bool {
    object_of(host, report).is_some_and(|object| object.agent)
}

fn object_of(host: &Host, report: &Report) -> Option<Object> {
    host.world().get(report.subject?)
}

pub fn is_a(kind: Kind, host: &Host, report: &Report) -> bool {
    report.subject.is_some_and(|id| host.world().kind(id) == Some(kind))
}

/// `poison ×2 from spider`.
pub fn application(fields: &[(&str, Data)]) -> String {
    let part = |(name, value): &(&str, Data)| match *name {
        "effect" => value.to_string().rsplit('/').next().map(str::to_owned),
        "stacks" if value.number() > Some(1.0) => Some(format!("×{value}")),
        "source" => Some(format!("from {value}")),
        _ => None,
    };
    fields.iter().filter_map(part).collect::<Vec<_>>().join(" ")
}

/// `patrol → chase`.
pub fn state_change(fields: &[(&str, Data)]) -> String {
    fields.iter().rev().map(|(_, state)| state.to_string()).collect::<Vec<_>>().join(" → ")
}

/// An event's fields, with few digits. A lone one needs no name.
pub fn field_summary(fields: &[(&str, Data)]) -> String {
    match fields {
        [(_, only)] => brief(only),
        _ => fields.iter().map(|(name, value)| format!("{name} {}", brief(value))).collect::<Vec<_>>().join(", "),
    }
}

pub fn brief(value: &Data) -> String {
    match value {
        Data::Float(value) => number(*value),
        Data::List(items) => format!("({})", items.iter().map(brief).collect::<Vec<_>>().join(", ")),
        other => other.to_string(),
    }
}
