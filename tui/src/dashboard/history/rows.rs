//! Reports, as rows of the logs.

use std::collections::HashSet;

use ruleyard_lua::{CombatReport, Data, Host, Report, What};
use ruleyard_runtime::{Flag, Happening, Kind, Object, Outcome, World};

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

pub fn flag_row(tick: u64, time: f64, world: &World, flag: &Flag) -> CombatRow {
    let what = CombatKind::Flag { damage: flag.damage };
    let source = Some(world.path(flag.owner));
    CombatRow {
        tick,
        time,
        source,
        target: world.path(flag.target),
        what,
        label: None,
        pool: None,
        effects: Vec::new(),
    }
}

/// Leaves out the `spawn`, `collide` and `destroy` of projectiles. Each shot has several, and Combat tells what came of
/// it.
pub fn without_shots<'a>(reports: &'a [Report], host: &Host) -> Vec<&'a Report> {
    let mut shots = HashSet::new();
    let mut kept: Vec<&Report> = reports.iter().collect();
    kept.retain(|report| {
        let of_a_shot =
            matches!(happening(report), Some(Happening::Spawn | Happening::Collide(_) | Happening::Destroy))
                && object_of(host, report).is_some_and(|object| object.impact.is_some());
        shots.extend(report.subject.filter(|_| of_a_shot));
        !of_a_shot
    });
    kept.retain(|report| !matches!(happening(report), Some(Happening::Collide(other)) if shots.contains(other)));
    kept
}

fn happening(report: &Report) -> Option<&Happening> {
    if let What::World { happening, .. } = &report.what { Some(happening) } else { None }
}

/// Whether an event would only repeat what another row or another pane says.
pub fn is_noise(happening: &Happening, report: &Report, host: &Host) -> bool {
    let world = host.world();
    let Some(subject) = report.subject else { return false };
    match (happening, world.kind(subject)) {
        // These have their `spawn` and their `press`, and Params shows a cooldown.
        (Happening::Emit(_), _) | (Happening::Rise | Happening::Fall, Some(Kind::Key | Kind::Cooldown)) => true,
        // They only pass a signal on, as Logic shows.
        (Happening::Rise | Happening::Fall, Some(Kind::Gate | Kind::Within | Kind::InState | Kind::Emitter)) => {
            world.subscribers(subject, happening.kind()).is_empty()
        }
        (Happening::Wall(_), _) => !object_of(host, report).is_some_and(|object| object.agent),
        _ => false,
    }
}

/// What follows a gate's name: `(card, NOT(alarm))`.
pub fn gate_formula(host: &Host, report: &Report) -> Option<String> {
    let world = host.world();
    let formula = world.label(report.subject.filter(|&id| world.kind(id) == Some(Kind::Gate))?);
    Some(formula[formula.find('(')?..].to_owned())
}

fn object_of(host: &Host, report: &Report) -> Option<Object> {
    host.world().get(report.subject?)
}

/// An event's fields, with few digits.
pub fn event_text(happening: &Happening, fields: &[(&str, Data)]) -> String {
    let field = |name: &str| fields.iter().find(|field| field.0 == name).map(|field| &field.1);
    let source = field("source").map(|source| format!("from {source}"));
    let words = |parts: [Option<String>; 3]| parts.into_iter().flatten().collect::<Vec<_>>().join(" ");
    match (happening, fields) {
        // `poison ×2 from spider`
        (Happening::Apply(_), _) => words([
            field("effect").and_then(|path| path.text()?.rsplit('/').next().map(str::to_owned)),
            field("stacks").filter(|stacks| stacks.number() > Some(1.0)).map(|stacks| format!("×{stacks}")),
            source,
        ]),
        // `of 35 poison from porter`
        (Happening::Death(hit), _) => words([
            Some(format!("of {}", number(hit.amount))),
            field("label").or(field("type_name")).map(Data::to_string),
            source,
        ]),
        (Happening::Wall(_), _) => {
            words([field("wall").map(Data::to_string), field("pos").map(|pos| format!("at {}", brief(pos))), None])
        }
        // `patrol → chase`
        (Happening::State(new, Some(old)) | Happening::Band(Some(new), Some(old)), _) => format!("{old} → {new}"),
        // A lone field needs no name.
        (_, [(_, only)]) => brief(only),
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
