//! What each event passes to its handlers.

use std::sync::Arc;

use ruleyard_runtime::{Detection, Found, Happening, Hindrance, Hit, Id, World};
use smallvec::{SmallVec, smallvec};

use super::convert::Convert;
use super::val::{Val, record};

/// The arguments of an event, each with a name for the event log. A hit and a combat entry are passed otherwise.
pub(crate) fn arguments(world: &World, subject: Id, what: &Happening) -> SmallVec<[(&'static str, Val); 2]> {
    let one = |name, value: Val| smallvec![(name, value)];
    match what {
        Happening::Tick(dt) => one("dt", (*dt).into()),
        Happening::Click(pos, room) => smallvec![("pos", (*pos).into()), ("room", (*room).into())],
        Happening::Change(value) => one("value", (*value).into()),
        Happening::Enter(seen) | Happening::Leave(seen) => one("detection", detection(seen)),
        Happening::Sensor(found) => one("found", scan_results(world, found)),
        Happening::Band(new, old) => smallvec![("band", new.clone().into()), ("old", old.clone().into())],
        Happening::Emit(object) | Happening::Entered(object) | Happening::Left(object) => {
            one("object", (*object).into())
        }
        Happening::Attach(parent) | Happening::Detach(parent) => one("parent", (*parent).into()),
        Happening::Wall(bump) => {
            one("contact", record! { "pos": bump.pos, "normal": bump.normal, "room": bump.room, "wall": bump.wall })
        }
        Happening::Arrive(index) => one("index", Val::Int(*index as i64)),
        Happening::Blocked => one("reason", world.hindrance(subject).map(Hindrance::name).into()),
        Happening::Collide(other) => one("other", (*other).into()),
        Happening::Cross(way) => {
            one("crossing", record! { "object": way.object, "portal": way.portal, "from": way.from, "to": way.to })
        }
        Happening::FinalDamage(hit) | Happening::Death(hit) => one("hit", hit_fields(world, hit)),
        Happening::Flag(flag) => {
            one("flag", record! { "owner": flag.owner, "target": flag.target, "damage": flag.damage })
        }
        Happening::Message(said) => one(
            "message",
            record! { "channel": said.channel, "text": said.text.clone(), "name": said.name.clone(), "id": said.id.clone(), "sender": said.sender },
        ),
        Happening::Apply(effect) => one("effect", (*effect).into()),
        Happening::Resist(name) => one("name", name.clone().into()),
        Happening::State(new, old) => smallvec![("state", new.clone().into()), ("old", old.clone().into())],
        _ => SmallVec::new(),
    }
}

fn detection(seen: &Detection) -> Val {
    record! { "tag": seen.tag, "object": seen.object, "distance": seen.distance, "pos": seen.pos, "strength": seen.strength }
}

pub(crate) fn scan_results(world: &World, found: &[Found]) -> Val {
    Val::list(found.iter().map(|&Found { object, pos, distance, mask, .. }| {
        record! { "object": object, "name": world.name(object), "id": world.uuid(object), "pos": pos, "distance": distance, "type": mask.0 }
    }))
}

pub(crate) fn hit_fields(world: &World, hit: &Hit) -> Val {
    record! {
        "amount": hit.amount, "initial": hit.initial, "points": hit.points, "type": hit.damage_type.to_val(),
        "type_name": hit.damage_type.name(), "zone": hit.zone, "source": hit.source, "owner": hit.owner, "target": hit.target,
        "label": hit_label(world, hit),
    }
}

pub(crate) fn hit_label(world: &World, hit: &Hit) -> Option<Arc<str>> {
    world.label_text(hit.label?).cloned()
}
