//! The geometries that an object can have, and their outlines.

use std::f64::consts::FRAC_PI_2;
use std::rc::Rc;

use super::document::{Body, Node, in_range, quoted};
use super::{Point, Result};
use crate::formats::data::Data;

/// A quarter of an ellipse is this many straight walls, which differ from it by under 1% of its radius.
const SIDES_PER_QUARTER: u32 = 6;

#[derive(Clone)]
pub(super) enum Geometry {
    Rectangle,
    Ellipse,
    Capsule,
    Point,
    Text,
    Polygon(Rc<[Point]>),
    Polyline(Rc<[Point]>),
}

impl Geometry {
    /// The geometry that `object` gives itself, if it does.
    pub fn read(object: Node) -> Result<Option<Self>> {
        if let Some(polygon) = object.child("polygon") {
            return Ok(Some(Self::Polygon(points(object, polygon)?)));
        }
        if let Some(polyline) = object.child("polyline") {
            return Ok(Some(Self::Polyline(points(object, polyline)?)));
        }
        let plain =
            [("ellipse", Self::Ellipse), ("capsule", Self::Capsule), ("point", Self::Point), ("text", Self::Text)];
        Ok(plain.into_iter().find_map(|(name, geometry)| object.child(name).and(Some(geometry))))
    }

    /// The outline at that size, in pixels from the top left. One without width or height is a line or a point.
    pub fn outline(&self, (width, height): Point) -> Vec<Point> {
        let mut points = match self {
            Self::Polygon(points) | Self::Polyline(points) => points.to_vec(),
            Self::Point => vec![(0.0, 0.0)],
            _ if width == 0.0 || height == 0.0 => vec![(0.0, 0.0), (width, height)],
            Self::Rectangle | Self::Text => vec![(0.0, 0.0), (width, 0.0), (width, height), (0.0, height)],
            Self::Ellipse => rounded((width, height), (width / 2.0, height / 2.0)),
            Self::Capsule => rounded((width, height), (width.min(height) / 2.0, width.min(height) / 2.0)),
        };
        points.dedup();
        if !matches!(self, Self::Polyline(_)) && points.len() > 1 && points.first() == points.last() {
            points.pop();
        }
        points
    }
}

/// A rectangle whose corners are quarters of an ellipse with these radii.
fn rounded((width, height): Point, (across, down): Point) -> Vec<Point> {
    let mut points = Vec::new();
    for (right, low) in [(true, true), (false, true), (false, false), (true, false)] {
        for step in 0..=SIDES_PER_QUARTER {
            let step = if right == low { step } else { SIDES_PER_QUARTER - step };
            // Sines alone are exactly 0 and 1 at the ends, so neighbouring quarters meet exactly.
            let sine = |step: u32| libm::sin(FRAC_PI_2 * (f64::from(step) / f64::from(SIDES_PER_QUARTER)));
            let x = across * (1.0 - sine(SIDES_PER_QUARTER - step));
            let y = down * (1.0 - sine(step));
            points.push((if right { width - x } else { x }, if low { height - y } else { y }));
        }
    }
    points
}

fn points(object: Node, line: Node) -> Result<Rc<[Point]>> {
    let points: Rc<[Point]> = match line.body {
        Body::Xml(_) => {
            let number = |text: &str| text.parse().ok().filter(|&number| in_range(number));
            let point = |pair: &str| {
                let point = pair.split_once(',').and_then(|(x, y)| number(x).zip(number(y)));
                point.ok_or_else(|| object.error(format_args!("has {} where a point `x,y` is needed", quoted(pair))))
            };
            line.required("points", Node::text)?.split_whitespace().map(point).collect::<Result<_>>()?
        }
        Body::Json(Data::List(items)) => {
            let point = |point: Node| Ok((point.required("x", Node::number)?, point.required("y", Node::number)?));
            items.iter().map(|item| point(line.json("point", item))).collect::<Result<_>>()?
        }
        Body::Json(_) => Rc::default(),
    };
    if points.is_empty() { Err(object.error("has a line without points")) } else { Ok(points) }
}

/// The centre and the size of the bounding box of `points`, of which there is at least one.
pub(super) fn bounds(points: &[Point]) -> (Point, Point) {
    let span = |part: fn(&Point) -> f64| {
        let (low, high) = points.iter().map(part).fold((f64::MAX, f64::MIN), |(l, h), v| (l.min(v), h.max(v)));
        (f64::midpoint(low, high), high - low)
    };
    let (x, width) = span(|point| point.0);
    let (y, height) = span(|point| point.1);
    ((x, y), (width, height))
}
