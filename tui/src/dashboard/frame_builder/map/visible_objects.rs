//! The objects on the map. In a big world it keeps a list of those near the view, and a frame looks at only a few
//! others.

use std::collections::{HashMap, HashSet};

use glam::DVec2;
use ruleyard_runtime::{Id, Kind, Object, World};

use super::camera::Bounds;
use super::placed_room::PlacedRoom;
use super::raster::Raster;
use crate::dashboard::frame::{Ground, Label, MapFrame, Marker};
use crate::dashboard::frame_builder::objects::glyph;
use crate::dashboard::paging::Filter;
use crate::dashboard::request::MapView;

const MAX_DRAWN: usize = 1000;
/// How many of the newest objects, and how many others in turn, each frame of a big world looks at.
const SEARCHED_PER_FRAME: usize = 500;
/// With fewer pixels than this to each object, only the selected one is named.
const PIXELS_PER_LABEL: usize = 100;

#[derive(Default)]
pub struct VisibleObjects {
    near: Vec<Id>,
    /// How far through the world's objects the search has come.
    searched: usize,
    filter: String,
    /// Whether the next frame looks at every object.
    thorough: bool,
}

impl VisibleObjects {
    pub fn prepare(&mut self, filter: &str, thorough: bool) {
        self.thorough = thorough || self.filter != filter;
        filter.clone_into(&mut self.filter);
    }

    /// Gives the markers and their names. `pinned`, the selected object and the player, are never left out.
    pub fn mark(
        &mut self,
        world: &World,
        raster: &Raster,
        placed_rooms: &[PlacedRoom],
        view: MapView,
        pinned: [Option<Id>; 2],
    ) -> MapFrame {
        let mut laid: HashMap<Id, Vec<(u16, &PlacedRoom)>> = HashMap::new();
        for (patch, placed) in (0..).zip(placed_rooms) {
            laid.entry(placed.room).or_default().push((patch, placed));
        }
        let positions = |id: Id| {
            let pos = world.pos(id).unwrap_or_default();
            let placed_rooms = world.room_of(id).and_then(|room| laid.get(&room));
            placed_rooms
                .into_iter()
                .flatten()
                .map(move |(patch, placed)| (*patch, placed.placement.transform_point2(pos.truncate())))
        };
        let in_view = raster.bounds();
        let margin = (in_view.max - in_view.min) / 8.0;
        let nearby = Bounds { min: in_view.min - margin, max: in_view.max + margin };
        let filter = Filter::new(&self.filter);
        self.refresh(world, |id| {
            world.alive(id) && positions(id).any(|(_, at)| nearby.contains(at)) && filter.admits(|| world.path(id))
        });

        // Against a wall, an object can fall in a pixel whose middle is in the wall.
        let in_sight = |patch: u16, at: DVec2| {
            let pixel = raster.camera.index_of(at).map(|index| raster.pixels[index]);
            view != MapView::AsSeen || pixel.is_some_and(|pixel| pixel.ground != Ground::Void && pixel.patch == patch)
        };
        let mut ranked = Vec::new();
        let missing = pinned.into_iter().flatten().filter(|star| !self.near.contains(star));
        for id in self.near.iter().copied().chain(missing) {
            let Some(object) = world.get::<Object>(id) else { continue };
            let selected = pinned[0] == Some(id);
            // A part with no glyph of its own would only hide what holds it.
            if object.parent.is_some() && object.glyph.is_none() && !selected {
                continue;
            }
            let name =
                Some(world.name(id)).filter(|_| selected || (object.parent.is_none() && object.rezzer.is_none()));
            for (_, at) in
                positions(id).filter(|(patch, at)| in_sight(*patch, *at) || (*patch == 0 && pinned[1] == Some(id)))
            {
                let glyph = glyph(world.name(id), &object);
                let color = object.color.map(|color| color.name().to_owned());
                let marker = Marker {
                    path: world.path(id),
                    at,
                    radius: object.radius,
                    solid: object.solid,
                    glyph,
                    color,
                    selected,
                };
                ranked.push(((selected, object.agent, object.parent.is_none()), name, marker));
            }
        }
        ranked.sort_by_key(|(rank, ..)| *rank);

        let few = view != MapView::Unfolded
            && ranked.iter().filter(|(_, name, _)| name.is_some()).count() <= raster.pixels.len() / PIXELS_PER_LABEL;
        let named = ranked.iter().rev().filter(|(_, _, marker)| few || marker.selected);
        let labels = named
            .filter_map(|(_, name, marker)| Some(Label { text: (*name)?.to_owned(), at: marker.at, side: DVec2::X }));
        MapFrame {
            labels: labels.collect(),
            markers: ranked.into_iter().map(|(.., marker)| marker).collect(),
            crowded: self.near.len() == MAX_DRAWN && world.list(Kind::Object).len() > MAX_DRAWN,
            ..MapFrame::default()
        }
    }

    fn refresh(&mut self, world: &World, is_near: impl Fn(Id) -> bool) {
        let all = world.list(Kind::Object);
        if self.thorough || all.len() <= MAX_DRAWN {
            self.near = all.iter().copied().filter(|id| is_near(*id)).take(MAX_DRAWN).collect();
            return;
        }
        self.near.retain(|id| is_near(*id));
        if self.near.len() == MAX_DRAWN {
            return;
        }
        let mut known: HashSet<Id> = self.near.iter().copied().collect();
        self.searched =
            if self.searched + SEARCHED_PER_FRAME < all.len() { self.searched + SEARCHED_PER_FRAME } else { 0 };
        let candidates =
            all.iter().rev().take(SEARCHED_PER_FRAME).chain(all[self.searched..].iter().take(SEARCHED_PER_FRAME));
        let room_left = MAX_DRAWN - self.near.len();
        self.near.extend(candidates.filter(|id| is_near(**id) && known.insert(**id)).take(room_left));
    }
}
