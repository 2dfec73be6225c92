//! Which things a pane lists, in what order, and where its cursor is among them.

use std::time::Instant;

use ruleyard_runtime::{Id, Kind, World};

use crate::dashboard::frame::{Anchor, Page, RowKey};
use crate::dashboard::paging::{self, Filter, related};
use crate::dashboard::request::{Query, Sort};

/// Up to this many things are filtered and sorted again for every frame.
const MAX_SHORT_LIST: usize = 500;
/// A longer list is filtered again only once this many times its cost has passed.
const REFRESH_COST_FACTOR: u32 = 20;

/// What a pane lists.
pub struct Subjects {
    pub kinds: &'static [Kind],
    /// Kinds of which only those with a wire into them are listed.
    pub wired_kinds: &'static [Kind],
    /// Whether each kind's rows stay together, in the order of `kinds`.
    pub by_kind: bool,
    /// What sorting by value puts first is greatest.
    pub value: fn(&World, Id) -> f64,
    /// What a filter looks through, beside the path and the kind.
    pub words: fn(&World, Id) -> String,
}

impl Subjects {
    pub fn count(&self, world: &World) -> usize {
        self.kinds.iter().map(|kind| world.list(*kind).len()).sum::<usize>() + self.wired(world).count()
    }

    fn wired(&self, world: &World) -> impl Iterator<Item = Id> {
        self.wired_kinds.iter().flat_map(|kind| world.list(*kind)).copied().filter(|id| is_wired(world, *id))
    }

    pub fn includes(&self, world: &World, id: Id) -> bool {
        world
            .kind(id)
            .is_some_and(|kind| self.kinds.contains(&kind) || (self.wired_kinds.contains(&kind) && is_wired(world, id)))
    }

    /// The thing at `path` if it is listed, or else the listed thing that it holds or that holds it.
    fn nearest_to(&self, world: &World, path: &str) -> Option<Id> {
        let id = world.find(Id::WORLD, path)?;
        let holders = std::iter::successors(Some(id), |id| world.holder(*id));
        holders.chain(world.held(id).take(MAX_SHORT_LIST)).find(|id| self.includes(world, *id))
    }
}

fn is_wired(world: &World, id: Id) -> bool {
    world.sources(id).next().is_some()
}

/// What one pane wants of the world for one frame.
#[derive(Clone, Copy)]
pub struct PageRequest<'a> {
    pub query: &'a Query,
    pub selected: Option<&'a str>,
    pub height: u16,
    /// Whether more frames are coming, so that a long list may be a little out of date in this one.
    pub running: bool,
}

#[derive(Default)]
pub struct Listing {
    rows: Vec<Id>,
    /// The filter and the sort that it was made for.
    asked: (String, Sort),
    good_until: Option<Instant>,
}

impl Listing {
    /// Gives the page, and the thing under its cursor.
    pub fn page<T>(
        &mut self,
        world: &World,
        subjects: &Subjects,
        wanted: PageRequest,
        mut row: impl FnMut(Id, String) -> T,
    ) -> (Page<T>, Option<Id>) {
        let query = wanted.query;
        let plain = query.filter.is_empty() && query.sort == Sort::Age;
        // A long list that nothing narrows or sorts is paged without a copy, at a cost that does not grow with it.
        let in_place = plain && subjects.count(world) > MAX_SHORT_LIST;
        let runs: Vec<&[Id]> = if in_place {
            self.rows = subjects.wired(world).collect();
            self.rows.sort_by_key(|id| world.age(*id));
            self.good_until = None;
            subjects.kinds.iter().map(|kind| world.list(*kind)).chain([&self.rows[..]]).collect()
        } else {
            self.refresh(world, subjects, wanted);
            vec![&self.rows]
        };
        let at = |position: usize| runs.iter().copied().flatten().nth(position).copied();
        let position_of = |id: Id| {
            let mut before = 0;
            for run in &runs {
                let found = if in_place {
                    run.binary_search_by_key(&world.age(id), |other| world.age(*other)).ok()
                } else {
                    run.iter().position(|other| *other == id)
                };
                if let Some(position) = found {
                    return Some(before + position);
                }
                before += run.len();
            }
            None
        };

        let anchored = match &query.anchor {
            Some(Anchor::Path(path)) => subjects.nearest_to(world, path).and_then(position_of),
            _ => None,
        };
        let total = runs.iter().map(|run| run.len()).sum();
        let page = paging::page(total, anchored.or(query.position).unwrap_or(0), wanted.height, |position| {
            let id = at(position).unwrap_or(Id::WORLD);
            let path = world.path(id);
            let related = wanted.selected.is_some_and(|selected| related(&path, selected));
            (RowKey { subject: Some(path.clone()), related, ..RowKey::new(Anchor::Path(path.clone())) }, row(id, path))
        });
        let under_cursor = at(page.window.cursor);
        (page, under_cursor)
    }

    fn refresh(&mut self, world: &World, subjects: &Subjects, wanted: PageRequest) {
        let query = wanted.query;
        let began = Instant::now();
        let asked = (query.filter.clone(), query.sort);
        let lasts = self.asked == asked && self.good_until.is_some_and(|until| began < until);
        if lasts && wanted.running && subjects.count(world) > MAX_SHORT_LIST {
            return;
        }
        let filter = Filter::new(&query.filter);
        let kind = |id: Id| world.kind(id).map_or("", Kind::name);
        let passes =
            |id: &Id| filter.admits(|| format!("{} {} {}", world.path(*id), kind(*id), (subjects.words)(world, *id)));
        self.rows.clear();
        self.rows.extend(
            subjects
                .kinds
                .iter()
                .flat_map(|kind| world.list(*kind))
                .copied()
                .chain(subjects.wired(world))
                .filter(passes),
        );
        self.rows.sort_by_key(|id| world.age(*id));
        match query.sort {
            Sort::Age if subjects.by_kind => {
                self.rows.sort_by_key(|id| subjects.kinds.iter().position(|kind| world.kind(*id) == Some(*kind)));
            }
            Sort::Age => {}
            Sort::Name => self.rows.sort_by_cached_key(|id| natural(&world.path(*id))),
            Sort::Value => {
                self.rows.sort_by(|a, b| (subjects.value)(world, *b).total_cmp(&(subjects.value)(world, *a)));
            }
        }
        self.asked = asked;
        self.good_until = Some(began + began.elapsed() * REFRESH_COST_FACTOR);
    }
}

/// A key that puts `crate#2` before `crate#10`.
fn natural(path: &str) -> Vec<u8> {
    let mut key = Vec::with_capacity(path.len() + 4);
    for run in path.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            key.extend([b'0', run.len().min(255) as u8]);
        }
        key.extend(run.to_ascii_lowercase());
    }
    key
}
