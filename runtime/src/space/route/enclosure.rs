//! Quick proofs that there is no way, which spare a search from trying every corner.

use super::geometry::Circle;
use super::graph::Graph;
use super::search::Search;
use super::visible::Eye;

impl Search<'_> {
    /// Whether all that can be reached from the goal is a pocket of a few corners, with no portal and not the start.
    /// Searching from the start would show that only after trying the whole of the rest.
    pub fn goal_is_shut_in(&mut self) -> bool {
        const MAX_POCKET: usize = 200;
        let region = self.region(self.goal.room) as usize;
        let eye = self.all_round(self.goal.pos);
        let graph = &mut self.regions[region].graph;
        let visible = &mut self.cache.visible;
        let is_clear =
            |graph: &Graph, a: Circle, b: Circle| a.tangent(b).is_some_and(|way| graph.is_clear(way.from, way.to));
        let mut pocket: Vec<u32> = Vec::new();
        let mut from = Circle::point(self.goal.pos);
        for next in 0..MAX_POCKET {
            visible.scan(&graph.buckets, Eye { pos: from.centre, ..eye });
            // A scan does not report a mouth that things only come out of.
            if !visible.mouths.is_empty()
                || graph.layout.mouths.iter().any(|mouth| !mouth.can_enter)
                || is_clear(graph, from, Circle::point(self.start.pos))
            {
                return false;
            }
            for &corner in &visible.corners {
                for bend in graph.bends_of(corner) {
                    if !pocket.contains(&bend) && is_clear(graph, from, graph.bends[bend as usize].circle) {
                        pocket.push(bend);
                    }
                }
            }
            let Some(&bend) = pocket.get(next) else { return true };
            from = graph.bends[bend as usize].circle;
            if pocket.len() > MAX_POCKET {
                break;
            }
        }
        false
    }

    /// Whether the cells of a map keep either end from the other, and from every portal.
    pub fn an_end_is_cut_off(&mut self) -> bool {
        [(self.start, self.goal), (self.goal, self.start)].into_iter().any(|(end, other)| {
            let region = self.region(end.room) as usize;
            let graph = &mut self.regions[region].graph;
            graph.island(end.pos).is_some_and(|island| {
                let is_joined = other.room == end.room && island.is_by(other.pos, other.pos);
                !is_joined && !graph.layout.mouths.iter().any(|mouth| island.is_by_mouth(mouth))
            })
        })
    }
}
