//! The lines of the Inspector.

use ruleyard_lua::{DataRow, Handler, Host};
use ruleyard_runtime::{Id, Kind, Portal, World};

use super::effects;
use super::listing::PageRequest;
use crate::dashboard::frame::{Anchor, Inspected, InspectorRow, Page, RowKey};
use crate::dashboard::history::clipped;
use crate::dashboard::paging::{self, Filter};
use crate::dashboard::request::Request;
use crate::dashboard::words::number;

/// Of the things that it holds, and of the portals of its room.
const MAX_LISTED: usize = 100;

/// A line, and what choosing it leads to.
type Line = (InspectorRow, Link);

enum Link {
    /// With the field that holds it, if one does.
    Thing(Id, Option<String>),
    Table(String),
    /// A field that is no table, as a script reaches it from the thing.
    Field(String),
    Handler(String, u32),
}

fn line(name: impl Into<String>, value: String, link: Link) -> Line {
    (InspectorRow { name: clipped(name.into()), value: clipped(value) }, link)
}

pub fn inspect(host: &Host, path: String, wanted: PageRequest, request: &Request) -> (Inspected, Page<InspectorRow>) {
    let found = host.world().find(Id::WORLD, &path);
    let Some(id) = found else { return (Inspected { path, ..Inspected::default() }, Page::default()) };
    let origin = host.origin(id);
    let fields = host.fields(id).into_iter().filter(|field| field.name != "data");
    let fields = fields.map(|field| line(field.name, field.value, Link::Field(field.name.into())));
    let data = host.data_rows(id, &|table| request.open_tables.contains(table)).into_iter().map(data_line);
    let handlers = host.handlers(id).into_iter().map(|Handler { when, file, line: number }| {
        let source = host.source_line(&file, number).unwrap_or_default();
        line(when, format!("{file}:{number}  {}", source.trim().replace('\t', " ")), Link::Handler(file, number))
    });

    let world = &*host.world();
    let filter = Filter::new(&wanted.query.filter);
    let lines = breakdown(world, id)
        .chain(route(world, id))
        .chain(data)
        .chain(portals(world, id))
        .chain(fields)
        .chain(handlers)
        .chain(relations(world, id));
    let lines: Vec<Line> = lines.filter(|(row, _)| filter.admits(|| format!("{} {}", row.name, row.value))).collect();
    let page = paging::page(lines.len(), wanted.query.position.unwrap_or(0), wanted.height, |position| {
        let (row, link) = &lines[position];
        let mut key = RowKey::new(Anchor::Entry(position as u64));
        key.line = origin.as_ref().map(|(file, number, _)| (file.as_str().into(), *number));
        let mut field = None;
        match link {
            Link::Thing(id, holder) => {
                key.subject = Some(world.path(*id));
                field = holder.as_ref();
            }
            Link::Table(table) => field = Some(key.table.insert(table.clone())),
            Link::Field(name) => field = Some(name),
            Link::Handler(file, number) => key.line = Some((file.as_str().into(), *number)),
        }
        key.field = field.map(|field| format!("{path}.{field}"));
        (key, row.clone())
    });
    let origin = origin.map(|(file, line, source)| (format!("{file}:{line}"), clipped(source)));
    (Inspected { path, kind: world.kind(id).map(|kind| kind.name().to_owned()), origin }, page)
}

/// How far an object has left to go by its route, or what keeps it from having one.
fn route(world: &World, id: Id) -> Vec<Line> {
    let row = |value: String, link| line("route", value, link);
    match (world.route_ahead(id), world.shut_ahead(id)) {
        (Some(route), _) => vec![row(format!("{} m to go", number(route.length)), Link::Field("order".into()))],
        (None, Some(shut)) if shut.is_empty() => {
            vec![row("none, even were every door open".into(), Link::Field("order".into()))]
        }
        (None, shut) => {
            let shut = shut.into_iter().flatten().take(MAX_LISTED);
            shut.map(|door| row(format!("none: {} is shut", world.path(door)), Link::Thing(door, None))).collect()
        }
    }
}

fn data_line(row: DataRow) -> Line {
    let sign = match row.is_open {
        Some(true) => "▾ ",
        Some(false) => "▸ ",
        None => "  ",
    };
    let name = format!("{}{sign}{}", "  ".repeat(row.depth), &row.path[row.key_start..]);
    match (row.is_open, row.thing) {
        (Some(true), _) => line(name, String::new(), Link::Table(row.path)),
        (Some(false), _) => line(name, row.value, Link::Table(row.path)),
        (None, Some(thing)) => line(name, format!("↳ {}", row.value), Link::Thing(thing, Some(row.path))),
        (None, None) => line(name, row.value, Link::Field(row.path)),
    }
}

/// What lies behind a stat or a machine. For an object, how its effects and their like stand.
fn breakdown(world: &World, id: Id) -> impl Iterator<Item = Line> {
    let behind = effects::breakdown(world, id).filter(|_| world.kind(id) != Some(Kind::Effect)).unwrap_or_default();
    let behind = behind.lines.into_iter().map(move |part| {
        let is_stat = world.kind(id) == Some(Kind::Stat);
        let link = match part.subject.and_then(|path| world.find(Id::WORLD, &path)) {
            Some(subject) => Link::Thing(subject, None),
            None => Link::Field(if is_stat { "value" } else { "state" }.into()),
        };
        let is_off = is_stat && !part.counts;
        line(part.what, format!("{}{}", part.about, if is_off { " (off)" } else { "" }), link)
    });
    let mut held: Vec<_> = world.held(id).take(MAX_LISTED).filter(|&id| has_summary(world, id)).collect();
    held.extend(world.effects(id).iter().take(MAX_LISTED));
    held.sort_by_key(|&id| (world.kind(id) != Some(Kind::Effect), world.age(id)));
    held.dedup();
    let summary =
        move |id| Some(line(world.name(id), format!("↳ {}", effects::summary(world, id)?), Link::Thing(id, None)));
    behind.chain(held.into_iter().filter_map(summary))
}

fn has_summary(world: &World, id: Id) -> bool {
    matches!(world.kind(id), Some(Kind::Effect | Kind::Machine | Kind::Cooldown | Kind::Stat))
}

/// How far an object is from each portal of its room, nearest first.
fn portals(world: &World, id: Id) -> Vec<Line> {
    let Some((room, pos)) = world.room_of(id).zip(world.pos(id)) else { return Vec::new() };
    let measure = |id: &Id| Some((world.get::<Portal>(*id)?.pos.distance(pos), *id));
    let mut distances: Vec<_> = world.portals(room).iter().take(MAX_LISTED).filter_map(measure).collect();
    distances.sort_by(|a, b| a.0.total_cmp(&b.0));
    let portal =
        |(metres, id)| line("portal", format!("{} m to {}", number(metres), world.path(id)), Link::Thing(id, None));
    distances.into_iter().map(portal).collect()
}

/// What holds it, and what it holds.
fn relations(world: &World, id: Id) -> impl Iterator<Item = Line> {
    let holder = world.holder(id).filter(|holder| *holder != Id::WORLD).map(|holder| ("held by", holder));
    let held = world.held(id).take(MAX_LISTED).filter_map(|id| Some((world.kind(id)?, id)));
    let held = held.filter(move |&(kind, id)| {
        !matches!(kind, Kind::Subscription | Kind::Key | Kind::Readout | Kind::Rule | Kind::EffectType)
            && !has_summary(world, id)
    });
    let related = holder.into_iter().chain(held.map(|(kind, id)| (kind.name(), id)));
    related.map(|(name, id)| match world.kind(id) {
        // It has no path of its own.
        Some(Kind::Modifier) => {
            let link = Link::Thing(world.modified_stat(id).or(world.holder(id)).unwrap_or(id), None);
            line(name, format!("↳ {} {}", world.name(id), world.modifier_words(id)), link)
        }
        _ => line(name, format!("↳ {}", world.path(id)), Link::Thing(id, None)),
    })
}
