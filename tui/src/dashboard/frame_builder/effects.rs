//! Effects, machines, cooldowns and stats: their rows among the params, and what lies behind each.

use ruleyard_runtime::{Cooldown, Effect, Id, Kind, Stat, StatModifier, Wire, World};

use crate::dashboard::frame::{Breakdown, BreakdownLine, ParamRow, ParamState};
use crate::dashboard::words::{number, span};
use crate::events::clock;

/// More than any pane has rows for.
const MAX_LINES: usize = 100;

pub fn row(world: &World, id: Id, path: String) -> Option<ParamRow> {
    let row = ParamRow { path, value: world.signal(id).value, ..ParamRow::default() };
    Some(match world.kind(id)? {
        Kind::Effect => {
            let Effect { stacks, remaining, .. } = world.get(id)?;
            let state = ParamState::Effect { can_stack: world.effect_rules(id)?.max_stacks > 1, left: remaining };
            ParamRow { value: stacks.into(), fill: world.fraction_left(id)?, state, ..row }
        }
        Kind::Cooldown => {
            let Cooldown { duration, charges, remaining, .. } = world.get(id)?;
            let coming = if remaining > 0.0 { (1.0 - remaining / duration).max(0.0) } else { 0.0 };
            let state = ParamState::Cooldown { charges, left: remaining };
            ParamRow { fill: (row.value + coming) / f64::from(charges), state, ..row }
        }
        Kind::Stat => ParamRow { state: ParamState::Stat { base: world.get::<Stat>(id)?.base }, ..row },
        Kind::Machine => {
            let (since, state) = world.recent_states(id).next()?;
            ParamRow { band: Some(state.to_owned()), state: ParamState::Machine(world.time() - since), ..row }
        }
        _ => return None,
    })
}

/// How it stands, in a few words.
pub fn summary(world: &World, id: Id) -> Option<String> {
    let row = row(world, id, String::new())?;
    Some(match row.state {
        ParamState::Effect { can_stack, left } => {
            let stacks = can_stack.then(|| format!("×{}", row.value));
            stacks.into_iter().chain(left.map(|left| format!("{} left", span(left)))).collect::<Vec<_>>().join(", ")
        }
        ParamState::Cooldown { left, .. } if row.value == 0.0 => format!("in {}", span(left)),
        ParamState::Cooldown { charges: 1, .. } => "ready".to_owned(),
        ParamState::Cooldown { .. } => format!("{} ready", row.value),
        _ => row.band.unwrap_or_else(|| number(row.value)),
    })
}

fn line(what: impl Into<String>, about: impl Into<String>) -> BreakdownLine {
    BreakdownLine { what: what.into(), about: about.into(), subject: None, counts: true }
}

pub fn breakdown(world: &World, id: Id) -> Option<Breakdown> {
    let lines = match world.kind(id)? {
        Kind::Stat => stat_lines(world, id)?,
        Kind::Effect => effect_lines(world, id),
        Kind::Machine => {
            let entered = |(age, (time, state))| BreakdownLine { counts: age == 0, ..line(clock(time), state) };
            world.recent_states(id).enumerate().map(entered).collect()
        }
        _ => return None,
    };
    Some(Breakdown { path: world.path(id), lines })
}

/// What is on the same object as `near` needs no more than the rest of its path.
fn path_near(world: &World, id: Id, near: Id) -> String {
    let path = world.path(id);
    let object = world.object_of(near).map(|object| world.path(object) + "/").unwrap_or_default();
    path.strip_prefix(&object).map_or_else(|| path.clone(), str::to_owned)
}

fn stat_lines(world: &World, stat: Id) -> Option<Vec<BreakdownLine>> {
    let Stat { base, min, max, .. } = world.get(stat)?;
    let modifier = |id| {
        let holder = world.holder(id)?;
        let mut about = path_near(world, holder, stat);
        let mut subject = holder;
        if let Wire::From(input) = world.get::<StatModifier>(id)?.input {
            let from = if Some(holder) == world.holder(stat) { String::new() } else { about + ", " };
            about = format!("{from}while {}", path_near(world, input, stat));
            subject = input;
        }
        let counts = world.modifier_counts(id);
        Some(BreakdownLine { subject: Some(world.path(subject)), counts, ..line(world.modifier_words(id), about) })
    };
    let value = world.signal(stat).value;
    let bounds = [(min, "min"), (max, "max")].into_iter().filter(|(bound, _)| *bound == Some(value) && value != base);
    let mut lines = vec![line(number(base), "base")];
    lines.extend(world.modifiers(stat).take(MAX_LINES).filter_map(modifier));
    lines.extend(bounds.map(|(_, name)| line(number(value), name)));
    Some(lines)
}

fn effect_lines(world: &World, effect: Id) -> Vec<BreakdownLine> {
    let about = |what: &str, id: Id| BreakdownLine {
        subject: Some(world.path(id)),
        ..line(what, path_near(world, id, effect))
    };
    let held = |id| match world.kind(id)? {
        Kind::Modifier => Some(BreakdownLine {
            subject: world.modified_stat(id).map(|stat| world.path(stat)),
            counts: world.modifier_counts(id),
            ..line(world.modifier_words(id), world.name(id))
        }),
        Kind::Subscription => Some(line("on", world.name(id))),
        Kind::Schedule => Some(BreakdownLine {
            subject: Some(world.path(id)),
            ..line(world.name(id), format!("in {}", span(world.remaining(id)?)))
        }),
        kind => Some(about(kind.name(), id)),
    };
    let source = world.get::<Effect>(effect).and_then(|effect| effect.source).map(|source| about("from", source));
    source
        .into_iter()
        .chain(world.held(effect).filter(|&id| world.alive(id)).take(MAX_LINES).filter_map(held))
        .collect()
}
