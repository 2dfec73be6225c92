//! What the world tells its caller.

use std::sync::Arc;

use crate::named::named;
use crate::{Bump, CombatEntry, Crossing, DVec3, Detection, Flag, Found, Hit, Id, Message};

named! {
    /// What a [`Subscription`](crate::Subscription) can ask for.
    pub enum EventKind {
        Start = "start",
        Tick = "tick",
        Reload = "reload",
        Finish = "finish",
        Click = "click",
        Press = "press",
        Rise = "rise",
        Fall = "fall",
        Change = "change",
        Enter = "enter",
        Leave = "leave",
        Sensor = "sensor",
        NoSensor = "no_sensor",
        Band = "band",
        Min = "min",
        Max = "max",
        Emit = "emit",
        Spawn = "spawn",
        Destroy = "destroy",
        Attach = "attach",
        Detach = "detach",
        Wall = "wall",
        Arrive = "arrive",
        Blocked = "blocked",
        Collide = "collide",
        Cross = "cross",
        Damage = "damage",
        FinalDamage = "final_damage",
        Death = "death",
        Combat = "combat",
        Flag = "flag",
        Message = "message",
        Release = "release",
        Apply = "apply",
        Resist = "resist",
        State = "state",
    }
}

impl EventKind {
    pub(crate) fn bit(self) -> u64 {
        1 << self as u8
    }
}

/// Something that happened to a thing.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// The thing that it happened to.
    pub subject: Id,
    /// What happened.
    pub what: Happening,
}

/// What happened, with its details.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Happening {
    /// A tick of this many seconds is under way.
    Tick(f64),
    /// The map was clicked at this point, in this room.
    Click(DVec3, Id),
    /// A [`Key`](crate::Key) was pressed.
    Press,
    /// A [`Key`](crate::Key) ceased to be held.
    Release,
    /// A signal came on.
    Rise,
    /// A signal went off.
    Fall,
    /// A signal took this value.
    Change(f64),
    /// A sensor began to detect a tag.
    Enter(Box<Detection>),
    /// A sensor ceased to detect a tag; the detection is the last that it made.
    Leave(Box<Detection>),
    /// An [`Area`](crate::Area) began to count this object.
    Entered(Id),
    /// An area ceased to count this object.
    Left(Id),
    /// A scanner found these.
    Sensor(Vec<Found>),
    /// A scanner found nothing.
    NoSensor,
    /// A param entered the first band and left the second.
    Band(Option<Arc<str>>, Option<Arc<str>>),
    /// A param arrived at its minimum.
    Min,
    /// A param arrived at its maximum.
    Max,
    /// An emitter made this object.
    Emit(Id),
    /// An object was spawned.
    Spawn,
    /// A thing is about to go.
    Destroy,
    /// An object became a part of this one.
    Attach(Id),
    /// An object ceased to be a part of this one.
    Detach(Id),
    /// An object met a wall.
    Wall(Box<Bump>),
    /// An object reached this point of its route, counted from 1.
    Arrive(usize),
    /// An object cannot go on along its route. [`World::hindrance`](crate::World::hindrance) says why.
    Blocked,
    /// An object met this one. Both are told, or neither if the caller has destroyed one before the first is told.
    Collide(Id),
    /// An object went through a portal. Both are told.
    Cross(Box<Crossing>),
    /// A hit has landed.
    FinalDamage(Box<Hit>),
    /// This hit emptied the object's health.
    Death(Box<Hit>),
    /// An entry of the combat log.
    Combat(Box<CombatEntry>),
    /// An owner dealt more damage than moderation allows.
    Flag(Box<Flag>),
    /// A listener heard this.
    Message(Arc<Message>),
    /// This effect was applied to an object, for the first time or again.
    Apply(Id),
    /// An object resisted the effect of this name.
    Resist(Arc<str>),
    /// A machine entered the first state and left the second.
    State(Arc<str>, Option<Arc<str>>),
}

impl Happening {
    /// What to subscribe to for this.
    pub fn kind(&self) -> EventKind {
        match self {
            Self::Tick(_) => EventKind::Tick,
            Self::Click(..) => EventKind::Click,
            Self::Press => EventKind::Press,
            Self::Release => EventKind::Release,
            Self::Rise => EventKind::Rise,
            Self::Fall => EventKind::Fall,
            Self::Change(_) => EventKind::Change,
            Self::Enter(_) | Self::Entered(_) => EventKind::Enter,
            Self::Leave(_) | Self::Left(_) => EventKind::Leave,
            Self::Sensor(_) => EventKind::Sensor,
            Self::NoSensor => EventKind::NoSensor,
            Self::Band(..) => EventKind::Band,
            Self::Min => EventKind::Min,
            Self::Max => EventKind::Max,
            Self::Emit(_) => EventKind::Emit,
            Self::Spawn => EventKind::Spawn,
            Self::Destroy => EventKind::Destroy,
            Self::Attach(_) => EventKind::Attach,
            Self::Detach(_) => EventKind::Detach,
            Self::Wall(_) => EventKind::Wall,
            Self::Arrive(_) => EventKind::Arrive,
            Self::Blocked => EventKind::Blocked,
            Self::Collide(_) => EventKind::Collide,
            Self::Cross(_) => EventKind::Cross,
            Self::FinalDamage(_) => EventKind::FinalDamage,
            Self::Death(_) => EventKind::Death,
            Self::Combat(_) => EventKind::Combat,
            Self::Flag(_) => EventKind::Flag,
            Self::Message(_) => EventKind::Message,
            Self::Apply(_) => EventKind::Apply,
            Self::Resist(_) => EventKind::Resist,
            Self::State(..) => EventKind::State,
        }
    }
}
