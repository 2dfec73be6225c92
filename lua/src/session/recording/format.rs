//! The lines of a recording, as `docs/formats.md` gives them.

use serde::{Deserialize, Serialize};

use super::exact::Exact;

pub(super) const FORMAT: &str = "ruleyard-recording";
/// Raised when an older program would misread the lines. Added fields that it may ignore do not count.
pub(super) const VERSION: u64 = 1;
/// Raised when a save comes to merge otherwise, so that a recording which holds one may no longer repeat.
pub(super) const MERGE_VERSION: u64 = 2;

#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    pub format: String,
    pub version: u64,
    #[serde(default)]
    pub program: String,
    pub script: String,
    pub seed: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tuning: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub set: Vec<(String, String)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub room: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<(f64, f64, Option<f64>)>,
    pub memory_limit: usize,
    #[serde(default)]
    pub merge_version: u64,
    /// The functions that a game offered.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub offered: Vec<String>,
}

/// A line that says what a load found under a name.
#[derive(Serialize, Deserialize)]
pub(super) struct FileLine {
    pub kind: Kind,
    pub load: usize,
    pub name: String,
    #[serde(flatten)]
    pub found: Found,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    File,
    Folder,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Found {
    Text(String),
    Names(Vec<String>),
    Missing(bool),
    Error {
        message: String,
        help: Option<String>,
        file: Option<String>,
        line: Option<u32>,
    },
    /// The same as that load found.
    AsIn(usize),
}

/// A line that says what happened at a tick.
#[derive(Serialize, Deserialize)]
pub(super) struct ActionLine {
    #[serde(flatten)]
    pub action: LineAction,
    pub tick: u64,
    /// For an input or a reload: it came after that tick, not in its Input phase.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub after: bool,
    /// For a save that passed a limit, which it might not do again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failed: Option<Failure>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Failure {
    pub message: String,
    pub help: Option<String>,
    pub file: Option<String>,
    pub line: Option<u32>,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(super) enum LineAction {
    Key {
        key: String,
    },
    Hold {
        key: String,
    },
    Release {
        key: String,
    },
    Click {
        room: String,
        x: f64,
        y: f64,
    },
    Lua {
        line: String,
    },
    Say {
        channel: i64,
        text: String,
    },
    Call {
        function: String,
        arguments: Vec<Exact>,
    },
    Set {
        path: String,
        field: String,
        value: Exact,
    },
    Reload {
        load: usize,
    },
    Replay {
        load: usize,
        seed: Option<u64>,
    },
    Restart {
        load: usize,
        seed: Option<u64>,
    },
    Rewind {
        to: u64,
    },
    Timeout {
        call: u64,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        search: Option<u64>,
    },
    Hash {
        hash: String,
    },
    End {
        hash: String,
    },
}
