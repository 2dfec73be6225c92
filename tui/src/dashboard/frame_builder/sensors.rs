//! The rows of the Sensors pane, and what the one under the cursor sees and misses.

use std::f64::consts::PI;

use ruleyard_runtime::{Area, Id, Kind, Scanner, Sensor, Shape, World};

use super::listing::Subjects;
use crate::dashboard::frame::{Finding, Sensing, SensorRow};
use crate::dashboard::history::History;
use crate::dashboard::words::{degrees, number};
use crate::words::counted;

/// Wider than a sparkline gets.
const MAX_HISTORY: usize = 240;

pub const SUBJECTS: Subjects = Subjects {
    kinds: &[Kind::Sensor, Kind::Scanner, Kind::Area],
    wired_kinds: &[],
    by_kind: false,
    value: |world, id| world.count(id).into(),
    words: |world, id| {
        let SensorRow { color, seeks, .. } = search_target(world, id);
        format!("{} {seeks}", color.unwrap_or_default())
    },
};

pub fn row(world: &World, id: Id, path: String, history: &mut History) -> SensorRow {
    let signal = world.signal(id);
    let count = world.count(id) as usize;
    let history = history.traces.of(world, id).latest(MAX_HISTORY);
    SensorRow { path, active: signal.active, value: signal.value, count, history, ..search_target(world, id) }
}

/// The part of a row that says what is looked for.
fn search_target(world: &World, id: Id) -> SensorRow {
    let quoted = |name: Option<&str>| name.filter(|name| !name.is_empty()).map(|name| format!("\"{name}\""));
    if let Some(sensor) = world.get::<Sensor>(id) {
        let color = Some(sensor.color.name().to_owned());
        let required = Some(sensor.required as usize);
        return SensorRow {
            color,
            required,
            seeks: quoted(sensor.label.as_deref()).unwrap_or_default(),
            ..SensorRow::default()
        };
    }
    if let Some(Area { tag, required, .. }) = world.get(id) {
        let seeks = tag.as_ref().map_or(Some("area".to_owned()), |(_, label)| quoted(label.as_deref()));
        let color = tag.map(|(color, _)| color.name().to_owned());
        return SensorRow {
            color,
            required: Some(required as usize),
            seeks: seeks.unwrap_or_default(),
            ..SensorRow::default()
        };
    }
    let scan = world.get::<Scanner>(id).unwrap_or_default().scan;
    let seeks = quoted(scan.named.as_deref()).unwrap_or_else(|| scan.mask.to_string().replace(' ', ""));
    SensorRow { seeks, ..SensorRow::default() }
}

pub fn sensing(world: &World, id: Id, limit: usize) -> Sensing {
    // Things that it sees must not crowd out all those that it misses.
    let verdicts = world.explain(id, limit.max(64));
    let seen = verdicts.iter().take_while(|verdict| verdict.misses.is_empty()).count();
    let kept = if seen < verdicts.len() { seen.min((limit / 4).max(1)) } else { seen };
    let findings = verdicts[..kept].iter().chain(&verdicts[seen..]).take(limit).map(|verdict| {
        let reasons: Vec<&str> = verdict.misses.iter().map(|miss| miss.detail.as_str()).collect();
        let distance = verdict.distance.map(|metres| format!("{} m away", number(metres))).unwrap_or_default();
        let distance = if world.kind(id) == Some(Kind::Area) { "inside".to_owned() } else { distance };
        let reason = if reasons.is_empty() { distance } else { reasons.join("; ") };
        Finding { path: world.path(verdict.subject), detected: reasons.is_empty(), reason }
    });
    Sensing { path: world.path(id), reach: reach(world, id), findings: findings.collect() }
}

fn reach(world: &World, id: Id) -> String {
    let Some(field) = world.field_of_view(id) else {
        return world.get::<Area>(id).unwrap_or_default().shape().map_or(String::new(), |shape| {
            let (min, max) = shape.bounds();
            match shape {
                Shape::Circle(_, radius) => format!("a circle of radius {} m", number(radius)),
                _ => format!("{} by {} m", number(max.x - min.x), number(max.y - min.y)),
            }
        });
    };
    let range = match (field.min_range, field.range) {
        (0.0, f64::INFINITY) => "any range".to_owned(),
        (0.0, far) => format!("{} m", number(far)),
        (near, far) => format!("{} to {} m", number(near), number(far)),
    };
    let words = [
        Some(range),
        (field.arc < PI).then(|| format!("±{}", degrees(field.arc))),
        world.get::<Scanner>(id).map(|scanner| format!("every {} s", number(scanner.every))),
        field.route.then(|| "by route".to_owned()),
        world.get::<Sensor>(id).filter(|sensor| sensor.swept).map(|_| "swept".to_owned()),
        field.line_of_sight.then(|| "in sight".to_owned()),
        (field.portals > 0).then(|| counted(field.portals as usize, "portal")),
    ];
    words.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
