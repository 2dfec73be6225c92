//! The combat log.

use glam::DVec3;
use serde_json::{Value, json};

use super::{Hit, Message, Modifier};
use crate::named::named;
use crate::{DamageType, Event, EventKind, Happening, Id, Object, World};

/// The channel on which each tick's entries go out, as one JSON array.
pub const COMBAT_CHANNEL: i64 = 2_147_483_646;

/// The UUID that they come from.
pub const COMBAT_LOG_ID: &str = "45e0fcfa-2268-4490-a51c-3e51bdfe80d1";

named! {
    /// What a [`CombatEntry`] records.
    pub enum Outcome {
        /// A hit landed.
        Damage = "DAMAGE",
        /// An agent's health ran out.
        Death = "DEATH",
        /// Another object's did.
        ObjectDeath = "OBJECT_DEATH",
    }
}

/// One line of the combat log.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CombatEntry {
    /// What happened.
    pub outcome: Outcome,
    /// The hit, as it landed.
    pub hit: Hit,
    /// The damage as the `damage` handlers left it, before any rules.
    pub adjusted: f64,
    /// The modifiers that did something to it, in order.
    pub fired: Vec<Modifier>,
    /// The object that spawned its source.
    pub rezzer: Option<Id>,
    /// Where its source was.
    pub source_pos: Option<DVec3>,
    /// Where its target was.
    pub target_pos: DVec3,
}

impl World {
    pub(super) fn entry(&self, outcome: Outcome, hit: Hit, adjusted: f64, fired: Vec<Modifier>) -> CombatEntry {
        let rezzer = hit.source.and_then(|source| self.try_node::<Object>(source)?.settings.rezzer);
        let source_pos = hit.source.and_then(|source| self.pos(source));
        let target_pos = self.pos(hit.target).unwrap_or_default();
        CombatEntry { outcome, hit, adjusted, fired, rezzer, source_pos, target_pos }
    }

    /// An entry as a JSON object, with UUIDs for things. A missing thing is the UUID of zeros.
    pub fn combat_json(&self, entry: &CombatEntry) -> String {
        self.combat_fields(entry).to_string()
    }

    /// What [`combat_json`](Self::combat_json) writes.
    #[doc(hidden)]
    pub fn combat_fields(&self, entry: &CombatEntry) -> Value {
        let hit = &entry.hit;
        let uuid = |id: Option<Id>| id.and_then(|id| self.uuid(id)).unwrap_or_else(|| uuid::Uuid::nil().to_string());
        let mut fields = json!({
            "event": entry.outcome.name(),
            "type": if let DamageType::Code(code) = hit.damage_type { json!(code) } else { json!("L") },
            "source": uuid(hit.source),
            "target": uuid(Some(hit.target)),
            "owner": uuid(hit.owner),
            "rezzer": uuid(entry.rezzer),
        });
        if entry.outcome == Outcome::Damage {
            fields["damage"] = json!(hit.amount);
            fields["initial"] = json!(hit.initial);
            let stages = [("damage", hit.initial, entry.adjusted), ("armor", entry.adjusted, hit.amount)];
            let changes = stages.into_iter().filter(|(_, before, after)| before != after);
            let changes = changes.map(
                |(script, _, after)| json!({ "task_id": fields["target"], "script": script, "new_damage": after }),
            );
            if let changes @ [_, ..] = &changes.collect::<Vec<_>>()[..] {
                fields["modifications"] = Value::from(changes);
            }
        } else {
            fields["source_pos"] = json!(entry.source_pos.unwrap_or_default().to_array());
            fields["target_pos"] = json!(entry.target_pos.to_array());
        }
        fields
    }

    #[expect(clippy::vec_box, reason = "each box goes into an event, so the entries are never held twice")]
    pub(super) fn publish(&mut self, entries: Vec<Box<CombatEntry>>) {
        if !entries.is_empty() && self.combat.mailbox.has_listeners(COMBAT_CHANNEL) {
            let array = entries.iter().map(|entry| self.combat_json(entry)).collect::<Vec<_>>().join(",");
            let message = Message {
                id: COMBAT_LOG_ID.into(),
                name: "combat log".into(),
                ..Message::new(COMBAT_CHANNEL, &format!("[{array}]"))
            };
            self.overflowed |= self.say(message).is_err();
        }
        if self.wanted(Id::WORLD, EventKind::Combat) {
            let events = entries.into_iter().map(|entry| Event { subject: Id::WORLD, what: Happening::Combat(entry) });
            self.outbox.extend(events);
        }
    }
}
