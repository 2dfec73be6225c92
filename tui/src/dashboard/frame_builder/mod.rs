//! Fills a frame from the world, with only what the request has on screen. It only reads.

mod effects;
mod inspector;
mod listing;
mod logic;
mod map;
mod objects;
mod params;
mod profile;
mod sensors;
mod timers;
mod why;

use ruleyard_lua::Host;
use ruleyard_runtime::{Id, Kind, Readout, World};

use super::frame::{BoundKey, EventRow, Frame};
use super::history::{History, clipped};
use super::pane::{Pane, PerPane};
use super::request::{Request, SLASH_COMMANDS};
use listing::{Listing, PageRequest};
use map::MapBuilder;
pub use profile::add_profile;
pub use why::{Explanation, add_explanation};

/// More of `world:show` than the top of any window holds.
const MAX_SHOWN: usize = 64;
/// How many of the oldest objects are looked through for the player, and for anything that can be hurt.
const MAX_SEARCHED: usize = 200;

#[derive(Default)]
pub struct FrameBuilder {
    listings: PerPane<Listing>,
    map_builder: MapBuilder,
    /// Kept from frame to frame, since they can cost a pass over the world.
    completions: (String, Vec<String>),
}

impl FrameBuilder {
    /// `running` says that more frames will follow without being asked for.
    pub fn build(&mut self, host: &Host, history: &mut History, request: &Request, running: bool, loads: u64) -> Frame {
        let selected = request.selected.as_deref();
        let wanted = |pane: Pane| {
            let (_, height) = request.sizes[pane]?;
            Some(PageRequest { query: &request.panes[pane], selected, height, running })
        };
        let world = &*host.world();
        let mut frame = overview(world, history);
        let chosen = selected.and_then(|path| world.find(Id::WORLD, path));
        let mut watcher = chosen.filter(|id| sensors::SUBJECTS.includes(world, *id));

        if let Some(wanted) = wanted(Pane::Sensors) {
            let row = |id, path| sensors::row(world, id, path, history);
            let (page, cursor) = self.listings[Pane::Sensors].page(world, &sensors::SUBJECTS, wanted, row);
            frame.sensing = cursor.map(|id| sensors::sensing(world, id, wanted.height.into()));
            frame.sensors = page;
            watcher = watcher.or(cursor);
        }
        if let Some(wanted) = wanted(Pane::Params) {
            let row = |id, path| params::row(world, id, path, history);
            let (page, cursor) = self.listings[Pane::Params].page(world, &params::SUBJECTS, wanted, row);
            frame.params = page;
            frame.breakdown = cursor.and_then(|id| effects::breakdown(world, id));
            frame.chart = cursor.and_then(|id| params::chart(world, id, history, request));
        }
        if let Some(wanted) = wanted(Pane::Logic) {
            let row = |id, path| logic::row(world, id, path);
            frame.logic = self.listings[Pane::Logic].page(world, &logic::SUBJECTS, wanted, row).0;
        }
        if let Some(wanted) = wanted(Pane::Timers) {
            let row = |id, path| timers::row(world, id, path);
            frame.timers = self.listings[Pane::Timers].page(world, &timers::SUBJECTS, wanted, row).0;
        }
        if let Some(wanted) = wanted(Pane::Objects) {
            let row = |id, path| objects::row(world, id, path);
            frame.objects = self.listings[Pane::Objects].page(world, &objects::SUBJECTS, wanted, row).0;
        }
        if let Some(wanted) = wanted(Pane::Events) {
            frame.events = history.events.page(wanted.query, selected, wanted.height);
            if wanted.query.is_at_end() && !wanted.query.is_narrowed() {
                let is_logged = |row: &EventRow| row.name == "log" || row.name == "warn";
                frame.logged = history.events.latest(wanted.height.into(), is_logged);
            }
        }
        if let Some(wanted) = wanted(Pane::Combat) {
            frame.combat = history.combat.page(wanted.query, selected, wanted.height);
            frame.totals = history.totals(wanted.query, selected, wanted.height.into());
            // A log that follows its end passes each death too soon for its recap to be read.
            if !wanted.query.is_at_end() || !wanted.query.filter.is_empty() || !running {
                let chosen = frame.combat.window.key(frame.combat.window.cursor);
                frame.recap = chosen.and_then(|row| history.recap(&row.anchor));
            }
            for target in &mut frame.totals.by_target {
                target.pool = world.find(Id::WORLD, &target.name).and_then(|id| objects::pool(world, id));
            }
        }
        if let Some(wanted) = wanted(Pane::Inspector) {
            // Until something is selected, it shows what the first screen is about.
            let first = || watcher.or(world.list(Kind::Param).first().copied()).or_else(|| player(world));
            let path = selected.map(str::to_owned).or_else(|| first().map(|id| world.path(id)));
            if let Some((inspected, page)) = path.map(|path| inspector::inspect(host, path, wanted, request)) {
                frame.inspected = Some(inspected);
                frame.inspector = page;
            }
        }
        if let Some(size) = request.sizes[Pane::Map].filter(|_| frame.row_counts[Pane::Map] > 0) {
            let filter = &request.panes[Pane::Map].filter;
            let interest = map::Interest { chosen, watcher, filter, running, loads };
            frame.map = Some(self.map_builder.build(world, &request.map, size, interest));
        }
        let line = request.completing.as_deref().unwrap_or_default();
        if self.completions.0 != line {
            self.completions = (line.to_owned(), completions(host, line));
        }
        frame.completions = self.completions.clone();
        frame
    }
}

fn completions(host: &Host, line: &str) -> Vec<String> {
    if line.starts_with('/') && !line.contains(' ') {
        return SLASH_COMMANDS.iter().filter(|name| name.starts_with(line)).map(|name| format!("{name} ")).collect();
    }
    if let Some(what) = line.strip_prefix("/why ") {
        const GET: &str = "world:get \"";
        let paths = host.completions(&format!("{GET}{what}"));
        let paths: Vec<_> = paths.iter().filter_map(|it| Some(format!("/why {}", it.strip_prefix(GET)?))).collect();
        if !paths.is_empty() {
            return paths;
        }
    }
    if line.is_empty() || line.starts_with("/goto") { Vec::new() } else { host.completions(line) }
}

/// What every frame has, whichever panes are showing.
fn overview(world: &World, history: &History) -> Frame {
    let readouts = world.list(Kind::Readout).iter().take(MAX_SHOWN);
    let shown = readouts.filter_map(|id| Some((world.name(*id).to_owned(), shown_value(&world.get(*id)?))));
    let key = |(key, label): (std::sync::Arc<str>, Option<std::sync::Arc<str>>)| BoundKey {
        key: key.to_string(),
        label: label.as_deref().map(str::to_owned),
    };
    let mut frame = Frame {
        shown: shown.collect(),
        keys: world.bound_keys().into_iter().map(key).collect(),
        room_extents: map::room_extents(world),
        last_save: history.last_save.clone(),
        ..Frame::default()
    };
    frame.status.title = world.config().title.as_deref().map(str::to_owned);

    let objects = world.list(Kind::Object);
    // An agent always has health, whether or not the scenario has any fighting.
    let armed = |id: &Id| objects::pool(world, *id).is_some() && !objects::is_agent(world, *id);
    let can_fight = !world.list(Kind::Armor).is_empty() || objects.iter().take(MAX_SEARCHED).any(armed);
    let row_counts = &mut frame.row_counts;
    row_counts[Pane::Map] = objects.len() + world.list(Kind::Room).len() - 1;
    row_counts[Pane::Sensors] = sensors::SUBJECTS.count(world);
    row_counts[Pane::Params] = params::SUBJECTS.count(world);
    row_counts[Pane::Combat] = if history.combat.len() > 0 { history.combat.len() + 1 } else { can_fight.into() };
    row_counts[Pane::Events] = history.events.len();
    row_counts[Pane::Logic] = logic::SUBJECTS.count(world);
    row_counts[Pane::Timers] = timers::SUBJECTS.count(world);
    row_counts[Pane::Objects] = objects.len();
    row_counts[Pane::Inspector] =
        [Pane::Map, Pane::Params, Pane::Logic, Pane::Timers].map(|pane| row_counts[pane]).iter().sum();
    frame
}

/// A fraction is cut to the digits that can be read as it changes; a whole number is kept exact.
fn shown_value(readout: &Readout) -> String {
    match readout.number {
        Some(fraction) if fraction.fract() != 0.0 => super::words::number(fraction),
        _ => clipped(readout.text.to_string()),
    }
}

/// The object that the map stays with until another is selected: the first agent, or else the first of all.
fn player(world: &World) -> Option<Id> {
    let objects = world.list(Kind::Object);
    objects.iter().take(MAX_SEARCHED).find(|id| objects::is_agent(world, **id)).or(objects.first()).copied()
}
