//! What each event passes to its handlers.

use ruleyard_runtime::{Happening, World};
use smallvec::{SmallVec, smallvec};

use super::{Val, hit, record, scans, sensing};

/// The arguments of an event, each with a name for the event log. A hit and a combat entry are passed otherwise.
pub(crate) fn arguments(world: &World, what: &Happening) -> SmallVec<[(&'static str, Val); 2]> {
    let one = |name, value: Val| smallvec![(name, value)];
    match what {
        Happening::Tick(dt) => one("dt", (*dt).into()),
        Happening::Click(pos, room) => smallvec![("pos", (*pos).into()), ("room", (*room).into())],
        Happening::Change(value) => one("value", (*value).into()),
        Happening::Enter(seen) | Happening::Leave(seen) => one("detection", sensing::detection(seen)),
        Happening::Sensor(found) => one("found", scans::results(world, found)),
        Happening::Band(new, old) => smallvec![("band", new.clone().into()), ("old", old.clone().into())],
        Happening::Emit(object) => one("object", (*object).into()),
        Happening::Attach(parent) | Happening::Detach(parent) => one("parent", (*parent).into()),
        Happening::Wall(bump) => {
            one("contact", record! { "pos": bump.pos, "normal": bump.normal, "room": bump.room, "wall": bump.wall })
        }
        Happening::Arrive(index) => one("index", Val::Int(*index as i64)),
        Happening::Collide(other) => one("other", (*other).into()),
        Happening::Cross(way) => {
            one("crossing", record! { "object": way.object, "portal": way.portal, "from": way.from, "to": way.to })
        }
        Happening::FinalDamage(hit) | Happening::Death(hit) => one("hit", hit::fields(hit)),
        Happening::Flag(flag) => {
            one("flag", record! { "owner": flag.owner, "target": flag.target, "damage": flag.damage })
        }
        Happening::Message(said) => one(
            "message",
            record! { "channel": said.channel, "text": said.text.clone(), "name": said.name.clone(), "id": said.id.clone(), "sender": said.sender },
        ),
        _ => SmallVec::new(),
    }
}
