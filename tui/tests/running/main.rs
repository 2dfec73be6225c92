//! `run`, `demo` and `replay` without the dashboard, through the binary.

mod events;
#[cfg(unix)]
mod limits;
#[cfg(unix)]
#[path = "../yard/live.rs"]
mod live;
mod outputs;
mod programs;
mod released;
mod repeating;
mod stopping;
#[cfg(unix)]
mod watching;
mod why;
#[path = "../yard/mod.rs"]
mod yard;

use serde_json::Value;
use yard::{Done, Yard};

/// Logs `old 1`, `old 2` and so on, once a second.
const COUNTER: &str = r#"
local score = 0
local gain = 1
world:every(1, function() score = score + gain; log("old", score) end)
"#;

impl Done {
    fn events(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    fn names(&self) -> Vec<String> {
        self.events().iter().map(|event| event["event"].as_str().unwrap().to_owned()).collect()
    }

    fn logs(&self) -> Vec<String> {
        let logs = self.events().into_iter().filter(|event| event["event"] == "log");
        logs.map(|event| event["text"].as_str().unwrap().to_owned()).collect()
    }

    fn hash(&self) -> String {
        self.events().pop().unwrap()["hash"].as_str().unwrap().to_owned()
    }
}

impl Yard {
    /// A call that must succeed, with its events as JSON.
    #[track_caller]
    fn json(&self, call: &str) -> Done {
        self.call(&format!("{call} --format json")).exits(0)
    }
}
