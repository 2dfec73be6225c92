//! Facts in words.

use super::Note;
use crate::{Area, Counter, Gate, Happening, Hit, Id, Kind, Sensor, Timer, World};

/// A number to two decimals.
pub(crate) fn short(number: f64) -> f64 {
    (number * 100.0).round() / 100.0 + 0.0
}

impl World {
    /// A thing as a chain names it. A gate goes by its inputs: `AND(card, NOT(alarm))`.
    #[doc(hidden)]
    pub fn label(&self, id: Id) -> String {
        self.label_within(id, 2)
    }

    fn label_within(&self, id: Id, depth: usize) -> String {
        const MAX_INPUTS: usize = 3;
        let Some(gate) = self.try_node::<Gate>(id) else { return self.path(id) };
        let sources = self.wires_of(id);
        let shown = if depth == 0 { 0 } else { MAX_INPUTS };
        let mut inputs: Vec<_> = sources.iter().take(shown).map(|&id| self.label_within(id, depth - 1)).collect();
        inputs.extend((gate.settings.inputs.len() > inputs.len()).then(|| "…".to_owned()));
        format!("{}({})", gate.settings.operation.name(), inputs.join(", "))
    }

    pub(super) fn note_of(&self, event: &'static str, id: Id, verb: &'static str, detail: Option<String>) -> Note {
        let title = match self.kind(id) {
            Some(Kind::Gate) => Some(format!("{} {verb}", self.label(id)).into()),
            Some(Kind::Key) => Some(format!("key {} {verb}", self.name(id)).into()),
            _ => None,
        };
        Note { event, subject: Some(id), verb, title, detail: detail.map(Into::into), ..Note::default() }
    }

    pub(super) fn declared_note(&self, id: Id) -> Note {
        let mut note = self.note_of("declared", id, "was declared", None);
        let handled = self.holder(id).filter(|_| self.kind(id) == Some(Kind::Subscription));
        note.title = handled.map(|_| format!("a {} handler was declared", self.name(id)).into()).or(note.title);
        Note { path: Some(self.path(id).into()), ..note }
    }

    pub(super) fn damage_note(&self, hit: &Hit) -> Note {
        self.note_of("damage", hit.target, "was hit", Some(format!("for {}", self.hit_words(hit))))
    }

    /// An event that is not listed is told by its name.
    pub(super) fn event_note(&self, subject: Id, what: &Happening) -> Note {
        let path = |id: &Id| Some(self.path(*id));
        let (verb, detail) = match what {
            Happening::Rise | Happening::Fall => {
                let signal = self.things[subject].signal;
                let has_number = matches!(self.things[subject].kind(), Kind::Param | Kind::Stat);
                let verb = if *what == Happening::Rise { "rose" } else { "fell" };
                (verb, has_number.then(|| format!("to {}", short(signal.value))))
            }
            Happening::Change(_) if self.kind(subject) == Some(Kind::Counter) => {
                let Counter { count, target, .. } = self.node::<Counter>(subject).settings;
                ("counted", Some(format!("{count} of {target}")))
            }
            Happening::Change(value) => ("changed", Some(format!("to {}", short(*value)))),
            Happening::Tick(_) => ("ticked", None),
            Happening::Click(pos, room) => {
                ("was clicked", Some(format!("at {}, {} in {}", short(pos.x), short(pos.y), self.path(*room))))
            }
            Happening::Enter(seen) => {
                ("saw", Some(format!("{}, {} m away", self.path(seen.tag), short(seen.distance))))
            }
            Happening::Leave(seen) => ("lost sight", Some(format!("of {}", self.verdict_words(subject, seen.tag)))),
            Happening::Entered(object) => ("was entered", Some(format!("by {}", self.path(*object)))),
            Happening::Left(object) => ("was left", Some(format!("by {}", self.verdict_words(subject, *object)))),
            Happening::Sensor(found) => ("found", found.first().and_then(|found| path(&found.object))),
            Happening::NoSensor => ("found nothing", None),
            Happening::Band(band, _) => ("changed band", Some(format!("to {}", band.as_deref().unwrap_or("none")))),
            Happening::Min => ("reached its min", None),
            Happening::Max => ("reached its max", None),
            Happening::Emit(_) => ("emitted", None),
            Happening::Spawn => ("was spawned", None),
            Happening::Destroy => ("was destroyed", None),
            Happening::Attach(parent) => ("was attached", Some(format!("to {}", self.path(*parent)))),
            Happening::Detach(parent) => ("was detached", Some(format!("from {}", self.path(*parent)))),
            Happening::Wall(bump) => ("met a wall", bump.wall.as_ref().and_then(path)),
            Happening::Arrive(index) => ("arrived", Some(format!("at point {index}"))),
            Happening::Blocked => ("was blocked", self.blocking_words(subject)),
            Happening::Collide(other) => ("collided", Some(format!("with {}", self.path(*other)))),
            Happening::Cross(way) if way.object == subject => ("crossed", path(&way.portal)),
            Happening::Cross(way) => ("was crossed", Some(format!("by {}", self.path(way.object)))),
            Happening::FinalDamage(hit) => ("took", Some(self.hit_words(hit))),
            Happening::Death(hit) => ("died", Some(format!("of {}", self.hit_words(hit)))),
            Happening::Combat(entry) => {
                ("logged a hit", Some(format!("on {} of {}", self.path(entry.hit.target), self.hit_words(&entry.hit))))
            }
            Happening::Flag(flag) => ("flagged", path(&flag.owner)),
            Happening::Message(message) => {
                let text: String = message.text.chars().take(80).collect();
                ("heard", Some(format!("\"{text}\" on channel {}", message.channel)))
            }
            Happening::Apply(effect) => ("got", Some(self.effect_words(*effect))),
            Happening::Resist(name) => ("resisted", Some(name.to_string())),
            Happening::State(state, _) => ("entered", Some(state.to_string())),
            other => ("raised", Some(other.kind().name().to_owned())),
        };
        self.note_of(what.kind().name(), subject, verb, detail)
    }

    fn hit_words(&self, hit: &Hit) -> String {
        let is_plain = hit.damage_type == crate::DamageType::default();
        let kind = hit.damage_type.name().filter(|_| !is_plain).map(|name| format!("{name} ")).unwrap_or_default();
        let source = hit.source.map(|source| format!(" from {}", self.path(source))).unwrap_or_default();
        let label = hit.label.and_then(|label| self.label_text(label)).map(|label| format!(" ({label})"));
        format!("{} {kind}damage{}{source}", short(hit.amount), label.unwrap_or_default())
    }

    /// How a tag stands with a sensor, or an object with a scanner: `thief/tag: 10.84 m away, range is 9`.
    pub(super) fn verdict_words(&self, watcher: Id, subject: Id) -> String {
        let path = self.path(subject);
        match self.interrupt.uncounted(|| self.why(watcher, subject)) {
            Ok(verdict) if !verdict.misses.is_empty() => {
                let misses: Vec<_> = verdict.misses.into_iter().map(|miss| miss.detail).collect();
                format!("{path}: {}", misses.join("; "))
            }
            Ok(_) if self.kind(watcher) == Some(Kind::Area) => path,
            Ok(crate::Verdict { distance: Some(distance), .. }) => format!("{path}, {} m away", short(distance)),
            _ => path,
        }
    }

    /// `alarm is 40`, `vault/gate is shut`.
    pub(super) fn state_words(&self, id: Id, on: bool) -> String {
        let either = |yes: &str, no: &str| if on { yes.to_owned() } else { no.to_owned() };
        let state = match self.kind(id) {
            _ if !self.alive(id) => "destroyed".to_owned(),
            Some(Kind::Wall | Kind::Portal) => either("open", "shut"),
            Some(Kind::Param | Kind::Stat | Kind::Selector | Kind::Randomizer) => {
                short(self.signal(id).value).to_string()
            }
            Some(Kind::Cooldown) if on => "ready".to_owned(),
            Some(Kind::Cooldown) => format!("ready in {} s", short(self.remaining(id).unwrap_or_default())),
            Some(Kind::Counter) => {
                let Counter { count, target, .. } = self.node::<Counter>(id).settings;
                format!("at {count} of {target}")
            }
            Some(Kind::Timer) if !on => {
                let Timer { elapsed, duration, .. } = self.get(id).unwrap_or_default();
                format!("at {} of {} s", short(elapsed), short(duration))
            }
            Some(Kind::Sensor) if !on && self.node::<Sensor>(id).settings.required > 1 => {
                format!("off, with {} of {} tags", self.detected(id).len(), self.node::<Sensor>(id).settings.required)
            }
            Some(Kind::Area) if !on && self.node::<Area>(id).settings.required > 1 => {
                format!("off, with {} of {} objects", self.count(id), self.node::<Area>(id).settings.required)
            }
            _ => either("on", "off"),
        };
        let key = if self.kind(id) == Some(Kind::Key) { "key " } else { "" };
        format!("{key}{} is {state}", self.label(id))
    }
}
