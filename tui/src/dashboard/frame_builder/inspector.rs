//! The lines of the Inspector.

use ruleyard_lua::Host;
use ruleyard_runtime::{Id, Kind, Portal, World};

use super::listing::PageRequest;
use crate::dashboard::frame::{Anchor, Inspected, InspectorRow, Page, RowKey};
use crate::dashboard::history::clipped;
use crate::dashboard::paging::{self, Filter};
use crate::dashboard::words::number;

/// Of the things that it holds, and of the portals of its room.
const MAX_LISTED: usize = 100;

/// A line, and the thing that choosing it goes to.
type Line = (InspectorRow, Option<Id>);

pub fn inspect(host: &Host, path: String, wanted: PageRequest) -> (Inspected, Page<InspectorRow>) {
    let found = host.world().find(Id::WORLD, &path);
    let Some(id) = found else { return (Inspected { path, ..Inspected::default() }, Page::default()) };
    let origin = host.origin(id).map(|(file, line, source)| (format!("{file}:{line}"), clipped(source)));
    let fields = host
        .fields(id)
        .into_iter()
        .map(|field| (InspectorRow { name: field.name.to_owned(), value: clipped(field.value) }, None));

    let world = &*host.world();
    let filter = Filter::new(&wanted.query.filter);
    let lines = portals(world, id).into_iter().chain(fields).chain(relations(world, id));
    let lines: Vec<Line> = lines.filter(|(row, _)| filter.admits(|| format!("{} {}", row.name, row.value))).collect();
    let page = paging::page(lines.len(), wanted.query.position.unwrap_or(0), wanted.height, |position| {
        let (row, link) = &lines[position];
        let key =
            RowKey { anchor: Anchor::Entry(position as u64), subject: link.map(|id| world.path(id)), related: false };
        (key, row.clone())
    });
    (Inspected { path, kind: world.kind(id).map(|kind| kind.name().to_owned()), origin }, page)
}

/// How far an object is from each portal of its room, nearest first.
fn portals(world: &World, id: Id) -> Vec<Line> {
    let Some((room, pos)) = world.room_of(id).zip(world.pos(id)) else { return Vec::new() };
    let measure = |id: &Id| Some((world.get::<Portal>(*id)?.pos.distance(pos), *id));
    let mut distances: Vec<_> = world.portals(room).iter().take(MAX_LISTED).filter_map(measure).collect();
    distances.sort_by(|a, b| a.0.total_cmp(&b.0));
    let line = |(metres, id)| {
        (InspectorRow { name: "portal".into(), value: format!("{} m to {}", number(metres), world.path(id)) }, Some(id))
    };
    distances.into_iter().map(line).collect()
}

/// What holds it, and what it holds.
fn relations(world: &World, id: Id) -> impl Iterator<Item = Line> {
    let holder = world.holder(id).filter(|holder| *holder != Id::WORLD).map(|holder| ("held by", holder));
    let held = world.held(id).take(MAX_LISTED).filter_map(|id| Some((world.kind(id)?, id)));
    let held = held.filter(|(kind, _)| !matches!(kind, Kind::Subscription | Kind::Key | Kind::Readout));
    let related = holder.into_iter().chain(held.map(|(kind, id)| (kind.name(), id)));
    related.map(|(name, id)| (InspectorRow { name: name.to_owned(), value: format!("↳ {}", world.path(id)) }, Some(id)))
}
