//! The rows of the Objects pane.

use ruleyard_runtime::{Id, Kind, Object, World};
use unicode_width::UnicodeWidthStr;

use super::listing::Subjects;
use crate::dashboard::frame::{ObjectRow, Pool};

pub const SUBJECTS: Subjects = Subjects {
    kinds: &[Kind::Object],
    wired_kinds: &[],
    by_kind: false,
    value: |world, id| pool(world, id).map_or(-1.0, |pool| 1.0 - pool.health / pool.max),
    words: |world, id| world.room_of(id).map(|room| world.path(room)).unwrap_or_default(),
};

pub fn row(world: &World, id: Id, path: String) -> ObjectRow {
    let Some(object) = world.get::<Object>(id) else { return ObjectRow::default() };
    ObjectRow {
        path,
        glyph: glyph(world.name(id), &object),
        color: object.color.map(|color| color.name().to_owned()),
        room: (SUBJECTS.words)(world, id),
        pos: (object.pos.x, object.pos.y),
        speed: object.vel.length(),
        pool: pool(world, id),
    }
}

pub fn pool(world: &World, id: Id) -> Option<Pool> {
    world.pool(id).map(|(health, max)| Pool { health, max })
}

pub fn is_agent(world: &World, id: Id) -> bool {
    world.get::<Object>(id).is_some_and(|object| object.agent)
}

/// What stands for an object on the map. One that would take no room, or a great deal, is replaced.
pub fn glyph(name: &str, object: &Object) -> String {
    let fits = |glyph: &&str| (1..=4).contains(&glyph.width()) && !glyph.contains(char::is_control);
    match object.glyph.as_deref().filter(fits) {
        Some(glyph) => glyph.to_owned(),
        None if object.agent => "@".to_owned(),
        None if object.impact.is_some() => "•".to_owned(),
        None => name.chars().find(|c| c.is_alphanumeric()).unwrap_or('o').to_string(),
    }
}
