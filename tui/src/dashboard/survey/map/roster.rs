//! The objects on the map. In a big world it keeps a list of those near the view, and a frame looks at only a few others.

use std::collections::{HashMap, HashSet};

use glam::DVec2;
use ruleyard_runtime::{Id, Kind, Object, World};

use super::camera::Bounds;
use super::raster::Raster;
use super::sheet::Sheet;
use crate::dashboard::frame::{Ground, MapFrame, Marker, Signpost};
use crate::dashboard::paging::Filter;
use crate::dashboard::request::MapView;
use crate::dashboard::survey::objects::glyph;

const MOST_DRAWN: usize = 1000;
/// How many of the newest objects, and how many others in turn, each frame of a big world looks at.
const LOOKED_AT: usize = 500;
/// With fewer pixels than this to each object, only the selected one is named.
const ROOM_FOR_A_NAME: usize = 150;

#[derive(Default)]
pub struct Roster {
    near: Vec<Id>,
    /// How far through the world's objects the search has come.
    searched: usize,
    filter: String,
    /// Whether the next frame looks at every object.
    thorough: bool,
}

impl Roster {
    pub fn prepare(&mut self, filter: &str, thorough: bool) {
        self.thorough = thorough || self.filter != filter;
        filter.clone_into(&mut self.filter);
    }

    /// Gives the markers and their names. `stars`, the selected object and the player, are never left out.
    pub fn mark(
        &mut self,
        world: &World,
        raster: &Raster,
        sheets: &[Sheet],
        view: MapView,
        stars: [Option<Id>; 2],
    ) -> MapFrame {
        let mut laid: HashMap<Id, Vec<(u16, &Sheet)>> = HashMap::new();
        for (patch, sheet) in (0..).zip(sheets) {
            laid.entry(sheet.room).or_default().push((patch, sheet));
        }
        let places = |id: Id| {
            let (pos, sheets) = (world.pos(id).unwrap_or_default(), world.room_of(id).and_then(|room| laid.get(&room)));
            sheets
                .into_iter()
                .flatten()
                .map(move |(patch, sheet)| (*patch, sheet.placement.transform_point2(pos.truncate())))
        };
        let in_view = raster.bounds();
        let margin = (in_view.max - in_view.min) / 8.0;
        let nearby = Bounds { min: in_view.min - margin, max: in_view.max + margin };
        let filter = Filter::new(&self.filter);
        self.refresh(world, |id| {
            world.alive(id) && places(id).any(|(_, at)| nearby.contains(at)) && filter.admits(|| world.path(id))
        });

        // Against a wall, an object can fall in a pixel whose middle is in the wall.
        let in_sight = |patch: u16, at: DVec2| {
            let pixel = raster.camera.index_of(at).map(|index| raster.pixels[index]);
            view != MapView::AsSeen || pixel.is_some_and(|pixel| pixel.ground != Ground::Void && pixel.patch == patch)
        };
        let mut ranked = Vec::new();
        let missing = stars.into_iter().flatten().filter(|star| !self.near.contains(star));
        for id in self.near.iter().copied().chain(missing) {
            let Some(object) = world.get::<Object>(id) else { continue };
            let selected = stars[0] == Some(id);
            // A part with no glyph of its own would only hide what holds it.
            if object.parent.is_some() && object.glyph.is_none() && !selected {
                continue;
            }
            let name =
                Some(world.name(id)).filter(|_| selected || (object.parent.is_none() && object.rezzer.is_none()));
            for (_, at) in
                places(id).filter(|(patch, at)| in_sight(*patch, *at) || (*patch == 0 && stars[1] == Some(id)))
            {
                let (glyph, color) =
                    (glyph(world.name(id), &object), object.color.map(|color| color.name().to_owned()));
                let marker = Marker { path: world.path(id), at, radius: object.radius, glyph, color, selected };
                ranked.push(((selected, object.agent, object.parent.is_none()), name, marker));
            }
        }
        ranked.sort_by_key(|(rank, ..)| *rank);

        let few = view != MapView::Unfolded
            && ranked.iter().filter(|(_, name, _)| name.is_some()).count() <= raster.pixels.len() / ROOM_FOR_A_NAME;
        let named = ranked.iter().rev().filter(|(_, _, marker)| few || marker.selected);
        let signposts = named.filter_map(|(_, name, marker)| {
            Some(Signpost { text: (*name)?.to_owned(), at: marker.at, side: DVec2::X })
        });
        MapFrame {
            signposts: signposts.collect(),
            markers: ranked.into_iter().map(|(.., marker)| marker).collect(),
            crowded: self.near.len() == MOST_DRAWN && world.list(Kind::Object).len() > MOST_DRAWN,
            ..MapFrame::default()
        }
    }

    fn refresh(&mut self, world: &World, is_near: impl Fn(Id) -> bool) {
        let all = world.list(Kind::Object);
        if self.thorough || all.len() <= MOST_DRAWN {
            self.near = all.iter().copied().filter(|id| is_near(*id)).take(MOST_DRAWN).collect();
            return;
        }
        self.near.retain(|id| is_near(*id));
        if self.near.len() == MOST_DRAWN {
            return;
        }
        let mut known: HashSet<Id> = self.near.iter().copied().collect();
        self.searched = if self.searched + LOOKED_AT < all.len() { self.searched + LOOKED_AT } else { 0 };
        let candidates = all.iter().rev().take(LOOKED_AT).chain(all[self.searched..].iter().take(LOOKED_AT));
        let room_left = MOST_DRAWN - self.near.len();
        self.near.extend(candidates.filter(|id| is_near(**id) && known.insert(**id)).take(room_left));
    }
}
