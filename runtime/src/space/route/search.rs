//! A* over the bends of every room.
//!
//! Within a room it follows the graph's stretches. Portals are in `through.rs`.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec2;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Place;
use super::cache::Cache;
use super::estimate::Estimates;
use super::geometry::{Circle, SAME_DIRECTION, Tangent, Wedge, bearing};
use super::graph::{Disc, Graph, NONE};
use super::layout::Doors;
use super::through::{Approach, Doorway, View};
use super::visible::Eye;
use crate::space::face::Mouth;
use crate::{Id, World};

/// What one step of a search counts as against the time limit, in comparisons of two things.
const COMPARISONS_PER_STEP: usize = 256;
const STEPS_PER_CHECK: usize = 16;

/// A room that the search has come to.
pub struct Region {
    pub room: Id,
    pub graph: Graph,
    /// Its portals that may lead to the goal, shut or not, each with the least that is left beyond it.
    exits: Vec<(Mouth, f64)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spot {
    Start,
    Bend(u32),
    /// Just out of a portal, by the crossing with this index.
    Threshold(u32),
    Goal,
}

/// One way of getting to a spot.
#[derive(Clone, Copy)]
pub struct Visit {
    pub cost: f64,
    pub spot: Spot,
    pub region: u32,
    pub parent: u32,
    /// The view in which the parent sees it, or [`NONE`] within one room.
    pub view: u32,
    /// How far along its bend it arrives.
    pub progress: f32,
    /// The visit before it to the same bend.
    earlier: u32,
}

impl Visit {
    pub fn new(spot: Spot, region: u32, cost: f64, (parent, view): (u32, u32)) -> Self {
        Self { cost, spot, region, parent, view, progress: 0.0, earlier: NONE }
    }
}

/// What is queued. The index is among those of its kind.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Task {
    Visit,
    View,
    Approach,
}

pub enum Outcome {
    /// With the goal's visit.
    Found(u32),
    NoWay,
    /// It was stopped, or ran out of steps.
    Unfinished,
}

pub struct Search<'a> {
    pub world: &'a World,
    pub cache: &'a mut Cache,
    pub disc: Disc,
    pub doors: Doors,
    pub start: Place,
    pub goal: Place,
    pub regions: Vec<Region>,
    pub visits: Vec<Visit>,
    pub views: Vec<View>,
    pub approaches: Vec<Approach>,
    pub doorways: Vec<Doorway>,
    pub doorway_of: FxHashMap<Id, Option<u32>>,
    /// Each time that a portal's edge was taken: the doorway, the end of a span, and how far left it was entered.
    pub crossings: Vec<(u32, usize, f64)>,
    pub estimates: Estimates,
    /// No way that costs more is of use.
    pub limit: f64,
    number: u32,
    region_of: FxHashMap<Id, u32>,
    /// The corners that may see the goal, once a bend of its room has needed them.
    goal_corners: Option<FxHashSet<u32>>,
    /// By least cost, and then by age, so that ties never depend on what was cached.
    open: BinaryHeap<Reverse<u128>>,
}

impl Drop for Search<'_> {
    fn drop(&mut self) {
        for region in self.regions.drain(..) {
            self.cache.give_back(region.room, region.graph);
        }
    }
}

impl<'a> Search<'a> {
    pub fn new(
        world: &'a World,
        cache: &'a mut Cache,
        [start, goal]: [Place; 2],
        disc: Disc,
        doors: Doors,
        limit: f64,
    ) -> Self {
        cache.searches += 1;
        Self {
            estimates: Estimates::new(world, &cache.entries, start, goal, limit),
            number: cache.searches,
            world,
            cache,
            disc,
            doors,
            start,
            goal,
            limit,
            regions: Vec::new(),
            visits: Vec::new(),
            views: Vec::new(),
            approaches: Vec::new(),
            doorways: Vec::new(),
            doorway_of: FxHashMap::default(),
            crossings: Vec::new(),
            region_of: FxHashMap::default(),
            goal_corners: None,
            open: BinaryHeap::new(),
        }
    }

    pub fn region(&mut self, room: Id) -> u32 {
        *self.region_of.entry(room).or_insert_with(|| {
            let world = self.world;
            let walkways = world.portals(room).iter().filter_map(|&portal| world.walkway(portal, Doors::AllOpen));
            let exits = walkways.map(|(entry, _)| (entry, self.estimates.from(entry.portal)));
            self.regions.push(Region {
                room,
                exits: exits.filter(|(_, rest)| rest.is_finite()).collect(),
                graph: self.cache.take(world, room, self.disc, self.doors),
            });
            self.regions.len() as u32 - 1
        })
    }

    pub fn graph(&self, region: u32) -> &Graph {
        &self.regions[region as usize].graph
    }

    #[inline]
    pub fn estimate(&self, region: u32, pos: DVec2) -> f64 {
        let region = &self.regions[region as usize];
        let direct = if region.room == self.goal.room { pos.distance(self.goal.pos) } else { f64::INFINITY };
        let by_exit = |least: f64, (mouth, rest): &(Mouth, f64)| {
            if *rest < least { least.min(rest + mouth.distance(pos)) } else { least }
        };
        region.exits.iter().fold(direct, by_exit)
    }

    /// Whether a way that costs at least `least` could be the answer.
    pub fn is_worth(&self, least: f64) -> bool {
        least <= self.limit && least.is_finite()
    }

    #[inline]
    pub fn queue(&mut self, least: f64, task: Task, index: usize) {
        self.open.push(Reverse(u128::from(least.max(0.0).to_bits()) << 64 | (task as u128) << 32 | index as u128));
    }

    /// Moves the ends to where the disc fits, and queues the start. False if it fits at only one, or neither.
    pub fn begin(&mut self) -> bool {
        let regions = [self.start.room, self.goal.room].map(|room| self.region(room));
        let [start, goal] = [(regions[0], self.start), (regions[1], self.goal)].map(|(region, end)| {
            self.graph(region).settle(end.pos).filter(|_| !self.world.solid_at(end.room, end.pos.extend(0.0)))
        });
        let Some((start, goal)) = start.zip(goal) else { return false };
        self.start.pos = start;
        self.goal.pos = goal;
        self.visits.push(Visit::new(Spot::Start, regions[0], 0.0, (NONE, NONE)));
        self.queue(0.0, Task::Visit, 0);
        true
    }

    /// Goes on for at most `steps`.
    pub fn run(&mut self, steps: usize) -> Outcome {
        for step in 0..steps {
            if step % STEPS_PER_CHECK == 0 && !self.world.interrupt.allows(STEPS_PER_CHECK * COMPARISONS_PER_STEP) {
                break;
            }
            let Some(Reverse(key)) = self.open.pop() else { return Outcome::NoWay };
            let index = key as u32;
            match (key >> 32) as u32 {
                task if task == Task::View as u32 => self.look_through(index, f64::from_bits((key >> 64) as u64)),
                task if task == Task::Approach as u32 => self.approach(index),
                _ => match self.visits[index as usize].spot {
                    Spot::Goal => return Outcome::Found(index),
                    Spot::Bend(bend) => self.leave_bend(index, bend),
                    Spot::Start | Spot::Threshold(_) => self.leave_point(index),
                },
            }
        }
        Outcome::Unfinished
    }

    pub fn circle(&self, visit: &Visit) -> Circle {
        match visit.spot {
            Spot::Start => Circle::point(self.start.pos),
            Spot::Goal => Circle::point(self.goal.pos),
            Spot::Bend(bend) => self.graph(visit.region).bends[bend as usize].circle,
            Spot::Threshold(crossing) => Circle::point(self.threshold(crossing)),
        }
    }

    #[inline]
    fn arc_length(&self, region: u32, bend: u32, from: f32, to: f32) -> f64 {
        if self.disc.is_point() {
            return 0.0;
        }
        self.disc.radius * self.graph(region).bends[bend as usize].angle(from, to)
    }

    /// Whether a visit to a bend is no better than walking along the bend from one that was made after `since`.
    #[inline]
    fn is_beaten(&self, visit: &Visit, bend: u32, since: u32) -> bool {
        let (search, mut index) = self.graph(visit.region).bends[bend as usize].reached;
        while search == self.number && index != since {
            let other = &self.visits[index as usize];
            if other.cost <= visit.cost + 1e-9
                && other.cost + self.arc_length(visit.region, bend, other.progress, visit.progress) <= visit.cost + 1e-9
            {
                return true;
            }
            // A point's visits only ever get cheaper.
            index = if self.disc.is_point() { since } else { other.earlier };
        }
        false
    }

    /// The least that a way by this visit costs, if the visit is worth making.
    #[inline]
    fn promise(&self, visit: &Visit, bend: u32) -> Option<f64> {
        if self.is_beaten(visit, bend, NONE) {
            return None;
        }
        let centre = self.graph(visit.region).bends[bend as usize].circle.centre;
        Some(visit.cost + self.estimate(visit.region, centre) - self.disc.radius).filter(|&least| self.is_worth(least))
    }

    #[inline]
    fn reach_bend(&mut self, mut visit: Visit, bend: u32, least: f64) {
        let index = self.visits.len();
        let reached = &mut self.regions[visit.region as usize].graph.bends[bend as usize].reached;
        visit.earlier = if reached.0 == self.number { reached.1 } else { NONE };
        *reached = (self.number, index as u32);
        self.visits.push(visit);
        self.queue(least, Task::Visit, index);
    }

    fn leave_bend(&mut self, index: u32, bend: u32) {
        let visit = self.visits[index as usize];
        if self.is_beaten(&visit, bend, index) {
            return;
        }
        let region = visit.region as usize;
        let stretches = self.regions[region].graph.stretches_of(bend, &mut self.cache.visible);
        let from = self.regions[region].graph.bends[bend as usize];
        for at in stretches {
            let graph = &self.regions[region].graph;
            let stretch = graph.stretches[at];
            if stretch.leaves < visit.progress - SAME_DIRECTION as f32 {
                break;
            }
            if graph.is_blocked(at) {
                continue;
            }
            let cost =
                visit.cost + self.arc_length(visit.region, bend, visit.progress, stretch.leaves) + stretch.length;
            let next = Visit {
                progress: stretch.arrives,
                ..Visit::new(Spot::Bend(stretch.to), visit.region, cost, (index, NONE))
            };
            if let Some(least) = self.promise(&next, stretch.to)
                && self.regions[region].graph.test(from.circle, at)
            {
                self.reach_bend(next, stretch.to, least);
            }
        }
        if self.regions[region].room == self.goal.room && self.may_see_goal(visit.region, from.corner) {
            self.try_goal(index, NONE);
        }
        if from.sees_mouths {
            for mouth in self.regions[region].graph.mouths_seen_by(bend) {
                self.queue_approach(index, NONE, mouth);
            }
        }
    }

    pub fn all_round(&self, pos: DVec2) -> Eye<'static> {
        Eye { pos, wedge: Wedge::ALL, near: 2.0 * self.disc.radius, behind: None }
    }

    #[inline]
    fn may_see_goal(&mut self, region: u32, corner: u32) -> bool {
        let eye = self.all_round(self.goal.pos);
        let corners = self.goal_corners.get_or_insert_with(|| {
            self.cache.visible.scan(&self.regions[region as usize].graph.buckets, eye);
            self.cache.visible.corners.iter().copied().collect()
        });
        corners.contains(&corner)
    }

    fn leave_point(&mut self, index: u32) {
        let visit = self.visits[index as usize];
        if matches!(visit.spot, Spot::Threshold(crossing) if self.threshold_is_beaten(crossing, visit.cost)) {
            return;
        }
        let pos = self.circle(&visit).centre;
        if self.regions[visit.region as usize].room == self.goal.room {
            self.try_goal(index, NONE);
        }
        if visit.cost + self.estimate(visit.region, pos) < self.limit {
            self.look(index, NONE, self.all_round(pos));
        }
    }

    /// Tries every bend and mouth that `eye` may see, for a way that leaves the visit `root` and goes through `view`.
    pub fn look(&mut self, root: u32, view: u32, eye: Eye) {
        let region = self.region_seen(root, view);
        let mut visible = std::mem::take(&mut self.cache.visible);
        visible.scan(&self.graph(region).buckets, eye);
        for &corner in &visible.corners {
            for bend in self.regions[region as usize].graph.bends_of(corner) {
                let target = self.graph(region).bends[bend as usize];
                let Some((tangent, cost)) = self.aim(root, view, target.circle) else { continue };
                let Some(progress) = target.progress(bearing(tangent.direction)) else { continue };
                let next = Visit { progress, ..Visit::new(Spot::Bend(bend), region, cost, (root, view)) };
                if let Some(least) = self.promise(&next, bend)
                    && self.is_clear(root, view, &tangent)
                {
                    self.reach_bend(next, bend, least);
                }
            }
        }
        for &mouth in &visible.mouths {
            self.queue_approach(root, view, mouth);
        }
        self.cache.visible = visible;
    }

    /// The tangent from `root` to a circle of the room that `view` looks into, and the cost of the way to its end.
    pub fn aim(&self, root: u32, view: u32, target: Circle) -> Option<(Tangent, f64)> {
        let visit = &self.visits[root as usize];
        let from = self.root_circle(root, view);
        let same_spot =
            from.radius == 0.0 && target.radius == 0.0 && from.centre.distance_squared(target.centre) < 1e-16;
        let tangent = if same_spot {
            Tangent { from: from.centre, to: target.centre, direction: DVec2::X, length: 0.0 }
        } else {
            from.tangent(target)?
        };
        let Spot::Bend(bend) = visit.spot else { return Some((tangent, visit.cost + tangent.length)) };
        let direction =
            self.views.get(view as usize).map_or(tangent.direction, |view| view.turn_back * tangent.direction);
        let leaves = self.graph(visit.region).bends[bend as usize].progress(bearing(direction))?;
        let arc = (leaves >= visit.progress - SAME_DIRECTION as f32)
            .then(|| self.arc_length(visit.region, bend, visit.progress, leaves))?;
        Some((tangent, visit.cost + arc + tangent.length))
    }

    pub fn try_goal(&mut self, root: u32, view: u32) {
        if let Some((tangent, cost)) = self.aim(root, view, Circle::point(self.goal.pos))
            && self.is_worth(cost)
            && self.is_clear(root, view, &tangent)
        {
            self.limit = cost - 1e-9;
            self.queue(cost, Task::Visit, self.visits.len());
            self.visits.push(Visit::new(Spot::Goal, self.region_seen(root, view), cost, (root, view)));
        }
    }
}
