//! The stretches of a portal's width through which a disc's centre can pass.

use glam::{DAffine2, DVec3};

use super::graph::{Graph, LIFT, SLACK};
use crate::World;
use crate::space::face::{Face, Mouth, keep_positive};

/// From right to left, in metres to the left of the entry's middle.
pub type Span = (f64, f64);

pub struct Gates {
    /// The graph beyond, for which they were worked out.
    pub far_graph: u64,
    pub entry: Mouth,
    pub exit: Mouth,
    pub passage: DAffine2,
    /// Where a way goes straight through.
    pub spans: Vec<Span>,
    /// For each span, whether one can walk through the entry from behind, and back through the exit. A way can then
    /// turn round on the spot there.
    pub open_behind: Vec<[bool; 2]>,
    /// Where the far end is narrower, so that a point comes out at an end of a span: with twice that span's index,
    /// and one more for its left end.
    pub wings: Vec<(Span, usize)>,
}

impl Gates {
    /// How far to the left an end of a span is.
    pub fn end(&self, end: usize) -> f64 {
        let (right, left) = self.spans[end / 2];
        if end.is_multiple_of(2) { right } else { left }
    }
}

/// The part of a line just in front of `mouth` that is within `radius` of the front of `face`.
fn blocked_span(mouth: &Mouth, face: &Face, radius: f64) -> Span {
    const EVERYWHERE: Span = (f64::NEG_INFINITY, f64::INFINITY);
    let (at_0, at_1) = (mouth.point(0.0, LIFT), mouth.point(1.0, LIFT));
    let mut hull = (f64::INFINITY, f64::NEG_INFINITY);
    let mut add = |span: Span| {
        if span.0 <= span.1 {
            hull = (hull.0.min(span.0), hull.1.max(span.1));
        }
    };
    for end in [face.a, face.b] {
        let depth = mouth.depth(end) - LIFT;
        let half_chord = (radius * radius - depth * depth).sqrt();
        add((mouth.across(end) - half_chord, mouth.across(end) + half_chord));
    }
    let in_front = |span| keep_positive(span, face.depth(at_0), face.depth(at_1));
    if face.a != face.b {
        let along = face.b - face.a;
        let mut span = keep_positive(in_front(EVERYWHERE), radius - face.depth(at_0), radius - face.depth(at_1));
        span = keep_positive(span, along.dot(at_0 - face.a), along.dot(at_1 - face.a));
        add(keep_positive(span, along.dot(face.b - at_0), along.dot(face.b - at_1)));
    }
    in_front(hull)
}

fn without(spans: &[Span], (start, end): Span) -> Vec<Span> {
    let parts = spans.iter().flat_map(|&(right, left)| [(right, left.min(start)), (right.max(end), left)]);
    parts.filter(|(right, left)| right < left).collect()
}

/// The parts of a mouth on which the disc fits.
fn free_spans(graph: &Graph, mouth: &Mouth) -> Vec<Span> {
    let radius = graph.disc.radius + SLACK;
    let mut spans = vec![(-mouth.half_width, mouth.half_width)];
    let (right, left) = (mouth.point(-mouth.half_width, LIFT), mouth.point(mouth.half_width, LIFT));
    graph.buckets.any_bucket(right, left, radius, |bucket| {
        for face in graph.buckets.faces_in(bucket).filter(|face| face.needs_clearance()) {
            let blocked = blocked_span(mouth, face, radius);
            if blocked.0 < blocked.1 {
                spans = without(&spans, blocked);
            }
        }
        false
    });
    spans
}

impl World {
    pub(super) fn gates(&self, near: &Graph, far: &Graph, (entry, exit): (Mouth, Mouth)) -> Gates {
        let middle = |&(right, left): &Span| f64::midpoint(right, left);
        let is_floor = |mouth: &Mouth, across: f64| {
            !self.solid_at(self.things[mouth.portal].holder, mouth.point(across, LIFT).extend(0.0))
        };
        let comes_out = |across: f64| {
            let (_, pos) =
                self.emerge(entry.portal, exit.portal, entry.point(across, 0.0).extend(0.0), &mut DVec3::default());
            -exit.across(pos.truncate())
        };
        let mut near_spans = free_spans(near, &entry);
        near_spans.retain(|span| is_floor(&entry, middle(span)));
        let far_spans = free_spans(far, &exit);
        let shared = |a: &Span, b: &Span| (a.0.max(-b.1), a.1.min(-b.0));
        let mut spans: Vec<Span> =
            near_spans.iter().flat_map(|a| far_spans.iter().map(move |b| shared(a, b))).collect();
        spans.retain(|span| {
            span.0 < span.1 && is_floor(&exit, -middle(span)) && (comes_out(middle(span)) - middle(span)).abs() < 1e-4
        });
        let open_behind = |span: &Span| {
            let [entry_front, entry_back] = [LIFT, -1e-3].map(|depth| entry.point(middle(span), depth));
            let [exit_front, exit_back] = [LIFT, -1e-3].map(|depth| exit.point(-middle(span), depth));
            let is_solid = self.solid_at(self.things[entry.portal].holder, entry_back.extend(0.0));
            [!is_solid && near.is_clear(entry_back, entry_front), far.is_clear(exit_front, exit_back)]
        };
        let mut gates = Gates {
            far_graph: far.number,
            entry,
            exit,
            passage: entry.passage(&exit),
            open_behind: spans.iter().map(open_behind).collect(),
            spans,
            wings: Vec::new(),
        };
        if near.disc.is_point() {
            let rest = gates.spans.iter().fold(near_spans, |rest, &span| without(&rest, span));
            for wing in rest.into_iter().filter(|(right, left)| left - right > 1e-3) {
                let across = comes_out(middle(&wing));
                let end = (0..2 * gates.spans.len()).find(|&end| (gates.end(end) - across).abs() < 1e-3);
                gates.wings.extend(end.map(|end| (wing, end)));
            }
        }
        gates
    }
}
