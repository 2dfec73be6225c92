//! What led up to a death.

use std::collections::BTreeMap;

use ruleyard_lua::{Report, What};
use ruleyard_runtime::{Effect, Happening, Id, World};

use super::History;
use super::combat_totals::family;
use super::shared_deque::SharedDeque;
use crate::dashboard::frame::{Anchor, CombatKind, PastEffect, Recap, RecapLine};

const SECONDS: f64 = 10.0;
const MAX_ENDED: usize = 2000;
/// Of the effects and the lines of one recap.
const MAX_LISTED: usize = 40;

#[derive(Clone, Debug)]
struct Ended {
    time: f64,
    object: Id,
    effect: PastEffect,
}

/// The latest effects to have ended, which the world soon forgets.
#[derive(Clone, Debug)]
pub struct EndedEffects(SharedDeque<Ended>);

impl Default for EndedEffects {
    fn default() -> Self {
        Self(SharedDeque::new(MAX_ENDED))
    }
}

fn past_effect(world: &World, id: Id) -> Option<PastEffect> {
    let stacks = world.get::<Effect>(id)?.stacks;
    Some(PastEffect { name: world.name(id).to_owned(), stacks, ended: None })
}

impl EndedEffects {
    pub fn follow(&mut self, world: &World, reports: &[Report]) {
        for report in
            reports.iter().filter(|report| matches!(report.what, What::World { happening: Happening::Destroy, .. }))
        {
            if let Some((effect, object)) = report.subject.and_then(|id| past_effect(world, id).zip(world.holder(id))) {
                let bytes = effect.name.len();
                self.0.push(Ended { time: report.time, object, effect }, bytes);
            }
        }
    }

    pub fn bytes(&self) -> usize {
        self.0.bytes()
    }

    /// The effects on an object now, and then the last of each other name that it has had within a recap's time.
    pub fn lately_on(&self, world: &World, object: Id, now: f64) -> Vec<PastEffect> {
        let present = world.effects(object).iter().filter_map(|&id| past_effect(world, id));
        let mut effects: Vec<_> = present.take(MAX_LISTED).collect();
        let lately = self.0.iter().rev().take_while(|ended| now - ended.time < SECONDS);
        for Ended { time, effect, .. } in lately.filter(|ended| ended.object == object) {
            let ended = Some(now - time).filter(|&ago| ago > 0.0);
            if effects.len() < MAX_LISTED && (ended.is_none() || effects.iter().all(|other| other.name != effect.name))
            {
                effects.push(PastEffect { ended, ..effect.clone() });
            }
        }
        effects
    }
}

impl History {
    /// The recap for a row of the combat log, if that is a death. It goes no further back than an earlier death.
    pub fn recap(&self, row: &Anchor) -> Option<Recap> {
        let Anchor::Entry(number) = *row else { return None };
        let mut rows = self.combat.back_from(number);
        let death = rows.next().filter(|row| matches!(row.what, CombatKind::Death))?;
        let mut recap = Recap {
            target: death.target.clone(),
            seconds: SECONDS,
            effects: death.effects.clone(),
            ..Recap::default()
        };
        let mut lines = BTreeMap::new();
        let mut has_killer = false;
        let own = rows.take_while(|row| death.time - row.time < SECONDS).filter(|row| row.target == death.target);
        for row in own.take_while(|row| !matches!(row.what, CombatKind::Death)) {
            let CombatKind::Hit { kind, dealt, .. } = &row.what else { continue };
            let name = row.label.as_ref().unwrap_or(kind);
            let source = family(row.source.as_deref().unwrap_or_default());
            let line = lines.entry((name, source.clone(), *dealt < 0.0));
            let line = line.or_insert_with(|| RecapLine { name: name.clone(), source, ..RecapLine::default() });
            line.hits += 1;
            line.damage += dealt;
            if !has_killer && *dealt > 0.0 && (&row.label, &row.source) == (&death.label, &death.source) {
                has_killer = true;
                line.killed = true;
            }
            recap.damage += dealt.max(0.0);
            recap.healing -= dealt.min(0.0);
        }
        recap.hits = lines.into_values().collect();
        recap.hits.sort_by(|a, b| b.damage.total_cmp(&a.damage));
        recap.hits.truncate(MAX_LISTED);
        Some(recap)
    }
}
