//! What each pane's rows say.

use std::sync::Arc;

use super::Tone;

#[derive(Clone, Debug, Default)]
pub struct SensorRow {
    pub path: String,
    pub active: bool,
    /// The colour of tag that it looks for. A scanner has none.
    pub color: Option<String>,
    /// The label, or what a scanner looks for.
    pub seeks: String,
    pub count: usize,
    pub required: Option<usize>,
    pub value: f64,
    /// The value in each of the last moments, oldest first; `None` while it was off.
    pub history: Vec<Option<f32>>,
}

/// What the sensor under the cursor makes of its surroundings.
#[derive(Clone, Debug, Default)]
pub struct Sensing {
    pub path: String,
    /// Its range and arc, in words.
    pub reach: String,
    pub findings: Vec<Finding>,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub path: String,
    pub detected: bool,
    /// How far it is, or why it is missed.
    pub reason: String,
}

#[derive(Clone, Debug, Default)]
pub struct ParamRow {
    pub path: String,
    pub value: f64,
    /// How full the gauge is, from 0 to 1.
    pub fill: f64,
    /// A param's band, or a machine's state.
    pub band: Option<String>,
    pub state: ParamState,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum ParamState {
    #[default]
    Idle,
    /// It would decay, had it been bumped.
    Unbumped,
    /// It starts down in this many seconds.
    WillFall(f64),
    WillRise(f64),
    Falling,
    Rising,
    /// Its decay is stopped by a speed of 0.
    Held,
    Resting,
    Computed,
    /// Its value is its stacks.
    Effect {
        can_stack: bool,
        left: Option<f64>,
    },
    /// Its value is the charges that are ready.
    Cooldown {
        charges: u32,
        left: f64,
    },
    Stat {
        base: f64,
    },
    /// It has been in its state for this many seconds.
    Machine(f64),
}

/// What lies behind the stat, the machine or the effect under the cursor.
#[derive(Clone, Debug, Default)]
pub struct Breakdown {
    pub path: String,
    pub lines: Vec<BreakdownLine>,
}

#[derive(Clone, Debug, Default)]
pub struct BreakdownLine {
    /// Such as `×0.5`, or a time.
    pub what: String,
    /// Where it comes from, or what it is about.
    pub about: String,
    /// The path of that, if it is a thing.
    pub subject: Option<String>,
    /// Whether it holds now.
    pub counts: bool,
}

/// The past of the param under the cursor.
#[derive(Clone, Debug, Default)]
pub struct Chart {
    pub path: String,
    /// The times at its two ends.
    pub from: f64,
    pub to: f64,
    pub is_whole_run: bool,
    /// Times and values, oldest first.
    pub points: Vec<(f64, f64)>,
    pub low: f64,
    pub high: f64,
    /// Names and lower edges.
    pub bands: Vec<(String, f64)>,
    /// The time of each reload.
    pub reloads: Vec<f64>,
}

#[derive(Clone, Debug)]
pub struct CombatRow {
    pub tick: u64,
    pub time: f64,
    pub source: Option<String>,
    pub target: String,
    pub what: CombatKind,
    pub label: Option<String>,
    pub pool: Option<Pool>,
    /// For a death, the effects that had lately been on its target.
    pub effects: Vec<PastEffect>,
}

#[derive(Clone, Debug, Default)]
pub struct PastEffect {
    pub name: String,
    pub stacks: u32,
    /// How many seconds before the death it ended, if it did.
    pub ended: Option<f64>,
}

/// The last seconds of the death under the cursor.
#[derive(Clone, Debug, Default)]
pub struct Recap {
    pub target: String,
    pub seconds: f64,
    pub damage: f64,
    pub healing: f64,
    /// By name and source, the most harmful first and healing last.
    pub hits: Vec<RecapLine>,
    pub effects: Vec<PastEffect>,
}

#[derive(Clone, Debug, Default)]
pub struct RecapLine {
    /// Its label, or else its type.
    pub name: String,
    pub source: String,
    pub hits: u64,
    pub damage: f64,
    pub killed: bool,
}

#[derive(Clone, Debug)]
pub enum CombatKind {
    Hit { kind: String, raw: f64, dealt: f64, rules: Vec<String> },
    Death,
    Flag { damage: f64 },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pool {
    pub health: f64,
    pub max: f64,
}

#[derive(Clone, Debug, Default)]
pub struct Totals {
    pub hits: u64,
    pub damage: f64,
    pub deaths: u64,
    /// Each of these has the greatest first.
    pub by_source: Vec<Tally>,
    pub by_target: Vec<Tally>,
    pub by_type: Vec<Tally>,
    /// Empty unless some hit has a label. One that has none goes by its type.
    pub by_label: Vec<Tally>,
    /// The time of the oldest row that is counted, if earlier ones could not be.
    pub since: Option<f64>,
}

#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub name: String,
    pub hits: u64,
    pub damage: f64,
    pub pool: Option<Pool>,
}

#[derive(Clone, Debug)]
pub struct EventRow {
    pub tick: u64,
    pub time: f64,
    pub name: String,
    pub path: Option<String>,
    pub text: String,
    /// The file and the line that logged it, or that failed.
    pub line: Option<(Arc<str>, u32)>,
    pub tone: Tone,
    /// How many times running it happened.
    pub repeats: u64,
}

#[derive(Clone, Debug, Default)]
pub struct GadgetRow {
    /// For a gate, its formula.
    pub path: String,
    pub kind: String,
    pub active: bool,
    pub value: f64,
    /// What it holds beside its output, such as `2/3`.
    pub state: String,
    pub wires: Vec<Wire>,
}

#[derive(Clone, Debug)]
pub struct Wire {
    /// The option that it is plugged into; empty for the main input.
    pub socket: String,
    pub source: String,
    pub active: bool,
}

#[derive(Clone, Debug, Default)]
pub struct TimerRow {
    pub path: String,
    /// Such as `every 2 s`.
    pub plan: String,
    /// Seconds until it is due, if that is known.
    pub remaining: Option<f64>,
    /// The share of its wait that has passed.
    pub progress: Option<f64>,
    pub paused: bool,
}

#[derive(Clone, Debug, Default)]
pub struct ObjectRow {
    pub path: String,
    pub glyph: String,
    pub color: Option<String>,
    pub room: String,
    pub pos: (f64, f64),
    pub speed: f64,
    pub pool: Option<Pool>,
}

/// A line of the inspector.
#[derive(Clone, Debug)]
pub struct InspectorRow {
    pub name: String,
    pub value: String,
}

#[derive(Clone, Debug, Default)]
pub struct Inspected {
    pub path: String,
    /// `None` if nothing has this path now.
    pub kind: Option<String>,
    /// The location and the text of the line that declared it.
    pub origin: Option<(String, String)>,
}

/// A handler, or a phase of the engine.
#[derive(Clone, Debug, Default)]
pub struct ProfileRow {
    pub name: String,
    /// The text of the line where it starts.
    pub source: String,
    /// A phase has none.
    pub calls: Option<u64>,
    pub seconds: f64,
    pub line: Option<(Arc<str>, u32)>,
}

/// A line of a chain of causes. A link that is long, or has remarks, takes several.
#[derive(Clone, Debug, Default)]
pub struct LinkRow {
    /// The time and the title come padded, so that they line up. Both are blank after a link's first line.
    pub time: String,
    pub title: String,
    pub detail: String,
    /// Whether the title is a line of a script.
    pub is_statement: bool,
    pub tone: Tone,
}
