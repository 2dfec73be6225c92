//! A hand-made frame with something in every pane.

use std::time::Instant;

use glam::DVec2;
use ruleyard_lua::Mark;

use crate::dashboard::frame::*;
use crate::dashboard::pane::Pane;

fn page<T>(rows: Vec<T>) -> Page<T> {
    let key = |at| RowKey::new(Anchor::Entry(at as u64));
    Page { window: Window { total: rows.len(), first: 0, cursor: 0, keys: (0..rows.len()).map(key).collect() }, rows }
}

/// `name` goes wherever a script's text can reach.
pub fn frame(name: &str) -> Frame {
    let arrows = ["left", "up", "right", "down"].map(|key| BoundKey { key: key.into(), label: Some("move".into()) });
    let mut frame = Frame {
        status: Status {
            script: format!("{name}.lua"),
            title: Some(format!("The {name}")),
            tick: 1263,
            time: 42.1,
            rate: 30.0,
            seed: 7,
            notice: Some(Notice {
                tone: Tone::Good,
                what: "reloaded".into(),
                detail: format!("{name}/eye range 8 → 12"),
                made: Instant::now(),
            }),
            loads: 1,
            ..Status::default()
        },
        shown: vec![("score".into(), "120".into()), (name.into(), name.into())],
        keys: arrows.into_iter().chain([BoundKey { key: "f".into(), label: Some(name.into()) }]).collect(),
        timeline: timeline(),
        map: Some(map(name)),
        transcript: vec![
            Exchange { line: "1 + 1".into(), answer: Ok("2".into()) },
            Exchange { line: name.into(), answer: Err(format!("{name} is nil")) },
        ],
        ..Frame::default()
    };
    signals(&mut frame, name);
    logs(&mut frame, name);
    things(&mut frame, name);
    for pane in Pane::ALL {
        frame.row_counts[pane] = frame.window(pane).map_or(1, |window| window.total);
    }
    // It shows only once it has the focus, as it would after a question.
    frame.row_counts[Pane::Why] = 0;
    frame
}

fn timeline() -> Timeline {
    let mut marks = vec![None; 68];
    for (column, mark) in [(9, Mark::Input), (20, Mark::Death), (41, Mark::Error), (62, Mark::Save)] {
        marks[column] = Some((mark, 0));
    }
    Timeline { latest: 1263, latest_time: 42.1, reach: 1263, end: 1263, marks }
}

fn signals(frame: &mut Frame, name: &str) {
    let sensor = |path: &str, seeks: &str, count, value| SensorRow {
        path: path.into(),
        active: count > 0,
        color: Some("red".into()),
        seeks: format!("\"{seeks}\""),
        count,
        required: Some(1),
        value,
        history: (0..80_u8).map(|slot| (slot % 16 > 7).then_some(f32::from(slot % 8) / 7.0)).collect(),
    };
    frame.sensors = page(vec![sensor("door/lock", "gold", 0, 0.0), sensor(&format!("{name}/eye"), name, 2, 0.64)]);
    frame.sensing = Some(Sensing {
        path: "door/lock".into(),
        reach: "within 3 m".into(),
        findings: vec![Finding {
            path: format!("{name}/key"),
            detected: false,
            reason: "4.2 m away, range is 3".into(),
        }],
    });
    let param = |path: &str, value, band: &str, state| ParamRow {
        path: path.into(),
        value,
        fill: value / 10.0,
        band: Some(band.into()),
        state,
    };
    frame.params = page(vec![
        param("shield", 7.0, "high", ParamState::WillFall(1.2)),
        param(&format!("{name}/heat"), 2.5, name, ParamState::Falling),
    ]);
    frame.chart = Some(Chart {
        path: "shield".into(),
        from: 12.1,
        to: 42.1,
        is_whole_run: false,
        points: (121..=420).map(|slot| (f64::from(slot) / 10.0, 10.0 - f64::from(slot % 130) / 13.0)).collect(),
        low: 0.0,
        high: 10.0,
        bands: vec![(name.into(), 0.0), ("high".into(), 6.0)],
        reloads: vec![39.0],
    });
}

fn logs(frame: &mut Frame, name: &str) {
    let pool = |health| Some(Pool { health, max: 50.0 });
    let entry = |time, what, health| CombatRow {
        tick: 1200,
        time,
        source: Some(name.into()),
        target: "tank".into(),
        what,
        label: None,
        pool: pool(health),
        effects: Vec::new(),
    };
    let hit = |kind: &str, raw, dealt, rules: &[&str]| CombatKind::Hit {
        kind: kind.into(),
        raw,
        dealt,
        rules: rules.iter().map(ToString::to_string).collect(),
    };
    frame.combat = page(vec![
        entry(40.0, hit("repair", -200.0, -200.0, &[]), 10.0),
        entry(41.0, CombatKind::Flag { damage: 900.0 }, 10.0),
        entry(41.9, hit("acid", 100.0, 500.0, &["*2", "F5"]), 5.0),
        entry(42.0, CombatKind::Death, 0.0),
    ]);
    let tally = |name: &str, damage, pool| vec![Tally { name: name.into(), hits: 2, damage, pool }];
    frame.totals = Totals {
        hits: 2,
        damage: 500.0,
        deaths: 1,
        by_source: tally(name, 500.0, None),
        by_target: tally("tank", 500.0, pool(0.0)),
        by_type: tally("acid", 500.0, None),
        ..Totals::default()
    };
    let event = |kind: &str, path: Option<&str>, text: &str, tone, repeats| EventRow {
        tick: 1245,
        time: 41.5,
        line: (kind == "log").then(|| (format!("{name}.lua").into(), 12)),
        name: kind.into(),
        path: path.map(str::to_owned),
        text: text.into(),
        tone,
        repeats,
    };
    frame.events = page(vec![
        event("rise", Some("door/lock"), "", Tone::Quiet, 1),
        event("log", None, &format!("{name} fires"), Tone::Plain, 3),
        event("warn", Some(name), "out of shells", Tone::Warning, 1),
    ]);
}

fn things(frame: &mut Frame, name: &str) {
    let wire = |socket: &str, source: &str, active| Wire { socket: socket.into(), source: source.into(), active };
    frame.logic = page(vec![GadgetRow {
        path: "door/visits".into(),
        kind: "counter".into(),
        active: false,
        value: 2.0 / 3.0,
        state: "2/3".into(),
        wires: vec![wire("", "door/lock", false), wire("reset_on", name, true)],
    }]);
    frame.timers = page(vec![TimerRow {
        path: format!("{name}/fire"),
        plan: "every 2 s".into(),
        remaining: Some(0.5),
        progress: Some(0.75),
        paused: false,
    }]);
    frame.objects = page(vec![ObjectRow {
        path: name.into(),
        glyph: "T".into(),
        color: Some("red".into()),
        room: "hall".into(),
        pos: (3.0, 4.0),
        speed: 1.5,
        pool: Some(Pool { health: 31.5, max: 50.0 }),
    }]);
    frame.inspector = page(vec![
        InspectorRow { name: "range".into(), value: "3".into() },
        InspectorRow { name: "label".into(), value: name.into() },
    ]);
    frame.asked = format!("{name}:death at 0:02.5");
    frame.why = page(vec![
        LinkRow {
            time: "0:02.5  ".into(),
            title: format!("{name} died  "),
            detail: "of 50 damage".into(),
            ..LinkRow::default()
        },
        LinkRow { time: "0:01.0  ".into(), title: "key a was pressed".into(), ..LinkRow::default() },
    ]);
    frame.profiled = (100, 0.2);
    frame.profile = page(vec![
        ProfileRow {
            name: format!("{name}.lua:4"),
            source: format!("local function {name}()"),
            calls: Some(1200),
            seconds: 0.15,
            line: None,
        },
        ProfileRow { name: "engine: sense".into(), seconds: 0.05, ..ProfileRow::default() },
    ]);
    frame.inspected = Some(Inspected {
        path: "door/lock".into(),
        kind: Some("sensor".into()),
        origin: Some((format!("{name}.lua:7"), format!("door:sensor(\"lock\", {{ label = \"{name}\" }})"))),
    });
}

/// A walled room with a portal in its east wall, and a cone.
fn map(name: &str) -> MapFrame {
    let camera = Camera { centre: DVec2::new(6.5, 3.5), scale: 2.0, width: 26, height: 14 };
    let eye = DVec2::new(3.0, 3.5);
    let pixel = |index: usize| {
        let (x, y) = (index % camera.width, index / camera.width);
        let ground = match (x, y) {
            (25, 5..9) => Ground::Portal,
            (0 | 25, _) | (_, 0 | 13) => Ground::Wall,
            _ => Ground::Floor,
        };
        let sight = camera.point_of(x, y) - eye;
        Pixel { ground, patch: 0, in_cone: sight.length() < 5.0 && sight.to_angle().abs() < 0.5 }
    };
    let marker = |glyph: &str, at| Marker { path: name.into(), at, glyph: glyph.into(), ..Marker::default() };
    MapFrame {
        room: name.into(),
        camera,
        pixels: (0..camera.width * camera.height).map(pixel).collect(),
        patches: vec![Patch { room: name.into(), light: 1.0, bounded: true, ..Patch::default() }],
        markers: vec![marker("T", eye), marker(&name.chars().take(1).collect::<String>(), DVec2::new(10.0, 5.0))],
        labels: vec![Label { text: name.into(), at: DVec2::new(12.9, 3.5), side: DVec2::X }],
        ..MapFrame::default()
    }
}
