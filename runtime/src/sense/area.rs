//! Areas: parts of a room's floor that count what is on them.

use std::sync::Arc;

use glam::DVec2;

use super::shape::EDGE;
use super::tag::check_color_and_label;
use super::{Shape, TAGS_PER_COMPARISON};
use crate::digest::digest;
use crate::error::invalid;
use crate::thing::kind::{Behaviour, Holders};
use crate::{Color, EventKind, Happening, Id, Kind, Object, Result, Signal, Tag, World};

/// Counts the objects whose centres are in it, at any height. It is active while there are enough.
///
/// It has just one of `rect`, `circle` and `polygon`. Setting another takes away the one that it had.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Area {
    /// Two opposite corners.
    pub rect: Option<(DVec2, DVec2)>,
    /// A centre and a radius.
    pub circle: Option<(DVec2, f64)>,
    /// Corners. Its sides may not cross.
    pub polygon: Option<Arc<[DVec2]>>,
    /// How many objects make it active.
    pub required: u32,
    /// The colour and label of a tag that an object must have on, to count. Without it, agents and physical objects
    /// count, if they are no parts.
    pub tag: Option<(Color, Option<Arc<str>>)>,
    /// Its colour on a map.
    pub color: Option<Color>,
}

impl Default for Area {
    fn default() -> Self {
        Self { rect: None, circle: None, polygon: None, required: 1, tag: None, color: None }
    }
}

impl Area {
    fn shapes(&self) -> [Option<Shape<'_>>; 3] {
        [
            self.rect.map(|(a, b)| Shape::Rect(a, b)),
            self.circle.map(|(centre, radius)| Shape::Circle(centre, radius)),
            self.polygon.as_deref().map(Shape::Polygon),
        ]
    }

    /// The floor that it covers.
    pub fn shape(&self) -> Option<Shape<'_>> {
        self.shapes().into_iter().flatten().next()
    }
}

impl Behaviour for Area {
    /// What it counted at the last sensing, oldest first.
    type State = Vec<Id>;

    const HOLDERS: Holders = Holders::Only(&[Kind::Room]);

    fn check(&self, _: &World, _: Id, old: Option<(Id, &Self)>) -> Result<()> {
        let had = old.and_then(|(_, old)| old.shape());
        let new: Vec<Shape> = self.shapes().into_iter().flatten().filter(|&shape| Some(shape) != had).collect();
        if new.len() > 1 || self.shape().is_none() {
            return invalid(
                if new.is_empty() { "the area has no shape" } else { "the area has more than one shape" },
                "give it one of `rect = { x1, y1, x2, y2 }`, `circle = { x, y, radius }` and `polygon = { points }`",
            );
        }
        new.into_iter().try_for_each(Shape::check)?;
        self.tag.as_ref().map_or(Ok(()), |(color, label)| check_color_and_label((*color, label), None))
    }

    fn on_create(world: &mut World, id: Id) {
        Self::on_change(world, id, &Self::default());
    }

    fn on_change(world: &mut World, id: Id, old: &Self) {
        let area = &mut world.node_mut::<Self>(id).settings;
        if area.shapes().iter().flatten().count() > 1 {
            area.rect.take_if(|_| old.rect.is_some());
            area.circle.take_if(|_| old.circle.is_some());
            area.polygon.take_if(|_| old.polygon.is_some());
        }
        if let Some((_, label)) = &mut area.tag {
            label.take_if(|label| label.is_empty());
        }
        if world.alive(id) {
            world.senses.areas.note_edit(id);
        }
    }

    fn on_destroy(world: &mut World, id: Id) {
        world.senses.areas.note_end(id);
        for object in world.node::<Self>(id).state.clone() {
            world.senses.areas.note_exit(id, object);
        }
    }

    fn digest(world: &World, id: Id, hash: u64) -> u64 {
        let node = world.node::<Self>(id);
        let (min, max) = node.settings.shape().map(Shape::bounds).unwrap_or_default();
        digest!(hash, min, max, node.settings.required, node.state.len())
    }
}

/// What an area counts now, and what has only been through it.
struct Census {
    inside: Vec<Id>,
    passed: Vec<Id>,
}

impl World {
    /// The living objects that an area counted at the last sensing, oldest first.
    pub fn inside(&self, area: Id) -> impl Iterator<Item = Id> {
        let counted = self.try_node::<Area>(area).map_or(&[][..], |node| &node.state);
        counted.iter().copied().filter(|&object| self.alive(object))
    }

    /// Whether an object is of a sort that an area counts.
    pub(super) fn is_counted(&self, area: &Area, object: Id) -> bool {
        let Some(node) = self.try_node::<Object>(object) else { return false };
        let Some((color, label)) = &area.tag else {
            return node.settings.parent.is_none() && (node.settings.agent || node.settings.is_physical());
        };
        let mut tags = node.state.sensing.iter().filter_map(|&id| self.try_node::<Tag>(id));
        tags.any(|tag| tag.settings.color == *color && tag.settings.label == *label && tag.state.is_due())
    }

    fn census(&self, id: Id) -> Option<Census> {
        let area = &self.node::<Area>(id).settings;
        let shape = area.shape()?;
        let room = self.things[id].holder;
        let (min, max) = shape.bounds();
        let mut census = Census { inside: Vec::new(), passed: Vec::new() };
        let mut compared = 0;
        self.visit_objects(room, min, max, false, |object, pos| {
            // What else the index offers depends on when it was built, which a limit must not.
            if pos.truncate().cmpge(min - EDGE).all() && pos.truncate().cmple(max + EDGE).all() {
                compared += 1;
                census
                    .inside
                    .extend((self.is_counted(area, object) && shape.contains(pos.truncate())).then_some(object));
            }
        });
        if self.wanted(id, EventKind::Enter) || self.wanted(id, EventKind::Leave) {
            self.motion.trails.visit(room, min, max, |object, leg| {
                compared += 1;
                if self.is_counted(area, object) && shape.meets((leg.from.truncate(), leg.to.truncate())) {
                    census.passed.push(object);
                }
            });
        }
        self.things.sort(&mut census.inside);
        self.things.sort(&mut census.passed);
        census.passed.dedup();
        let corners = area.polygon.as_ref().map_or(0, |corners| corners.len());
        self.interrupt.allows(compared * (1 + corners / TAGS_PER_COMPARISON)).then_some(census)
    }

    pub(super) fn sense_areas(&mut self) {
        if self.list(Kind::Area).is_empty() {
            return;
        }
        let due = self.take_due_areas();
        let counts: Vec<(Id, Census)> = due.into_iter().map_while(|id| Some((id, self.census(id)?))).collect();
        match self.interrupt.finish() {
            Ok(()) => counts.into_iter().for_each(|(id, census)| self.update_area(id, census)),
            Err(limit) => {
                self.senses.areas.all_due = true;
                self.pass_limit(limit);
            }
        }
    }

    fn update_area(&mut self, id: Id, Census { inside, passed }: Census) {
        let before = std::mem::take(&mut self.node_mut::<Area>(id).state);
        let missing = |all: &[Id], others: &[Id]| -> Vec<Id> {
            let is_among =
                |object: Id| others.binary_search_by_key(&self.age(object), |&other| self.age(other)).is_ok();
            all.iter().copied().filter(|&object| !is_among(object)).collect()
        };
        let left = missing(&before, &inside);
        let through = missing(&missing(&passed, &before), &inside);
        let entered = missing(&inside, &before);
        for &object in &left {
            self.senses.areas.note_exit(id, object);
        }
        for &object in &entered {
            self.senses.areas.note_entry(id, object);
        }
        let through = through.into_iter().flat_map(|object| [Happening::Entered(object), Happening::Left(object)]);
        for what in
            left.into_iter().map(Happening::Left).chain(through).chain(entered.into_iter().map(Happening::Entered))
        {
            if self.wanted(id, what.kind()) {
                self.raise(id, what);
            }
        }
        let node = self.node_mut::<Area>(id);
        let signal = Signal { active: inside.len() >= node.settings.required as usize, value: inside.len() as f64 };
        node.state = inside;
        self.set_signal(id, signal);
    }
}
