//! Reads a recording, and refuses one that could not be played to its end.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::format::{ActionLine, FORMAT, Failure, FileLine, Found, Header, Kind, LineAction, MERGE_VERSION, VERSION};
use super::{Action, Entry, Load, Recording, When};
use crate::diagnostic::{Diagnostic, Fault};
use crate::engine::TimeOut;
use crate::engine::setup::Setup;
use crate::formats::files::{Answer, Files, Request, read_named_log};
use crate::formats::tuning::Overrides;
use crate::host::{Host, Input};
use crate::wording;

/// There is a hash every simulated second, so a longer gap between lines is damage, and would take very long to play.
const MAX_TICK_GAP: u64 = 100_000;

type Answers = BTreeMap<Request, Answer>;

impl Recording {
    /// Reads the recording at `path`.
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        Self::parse(&read_named_log(path)?).map_err(|error| error.in_file(path.to_string_lossy()))
    }

    /// Reads a recording from its text. A last line that was cut off is left out.
    pub fn parse(text: &str) -> Result<Self, Diagnostic> {
        let mut lines = (1_u32..).zip(text.split_inclusive('\n')).filter(|(_, line)| !line.trim().is_empty());
        let header = header(lines.next().map_or("", |(_, line)| line))?;
        let damaged = |number: u32, why: String| {
            Diagnostic::new(format!("this recording is damaged: {why}")).at_line(number, text)
        };
        let mut loads = Vec::new();
        let mut action_lines = Vec::new();
        for (number, line) in lines {
            let understood = match serde_json::from_str::<Value>(line) {
                Err(_) if !line.ends_with('\n') => break,
                Err(error) => Err(format!("this line is not JSON from column {}", error.column())),
                Ok(line) if line["kind"] == "file" || line["kind"] == "folder" => FileLine::deserialize(line)
                    .map_err(|error| error.to_string())
                    .and_then(|content| store(content, &mut loads)),
                Ok(line) => ActionLine::deserialize(line)
                    .map(|action_line| action_lines.push((number, action_line)))
                    .map_err(|error| error.to_string()),
            };
            understood.map_err(|why| damaged(number, why))?;
        }
        if action_lines.is_empty() {
            return Err(Diagnostic::new(
                "this recording was cut off before its run began, so there is nothing to play",
            ));
        }
        if !loads.first().is_some_and(|first: &Answers| first.contains_key(&Request::File(header.script.clone()))) {
            return Err(damaged(1, format!("it lacks the text of `{}`", header.script)));
        }

        let loads: Vec<Files> = loads.into_iter().map(|answers| Files::from_answers(&header.script, answers)).collect();
        let mut clock = Clock::default();
        let entries = action_lines.into_iter().map(|(number, action_line)| {
            entry(action_line, &loads).and_then(|entry| clock.pass(entry)).map_err(|why| damaged(number, why))
        });
        Ok(Self {
            entries: entries.collect::<Result<_, _>>()?,
            merged_otherwise: header.merge_version < MERGE_VERSION,
            offered: header.offered.clone(),
            setup: setup(header, loads[0].clone()),
        })
    }
}

fn header(line: &str) -> Result<Header, Diagnostic> {
    let header: Value = serde_json::from_str(line).unwrap_or_default();
    if header["format"] != FORMAT {
        let what = match line {
            "" => "this file is empty",
            _ if line.contains(FORMAT) => "this recording is damaged: its first line is not whole",
            _ => "this file is not a Ruleyard recording",
        };
        return Err(Diagnostic::new(what).help(format!("make a recording with {}", wording::recorder())));
    }
    match header["version"].as_u64() {
        Some(VERSION) => Header::deserialize(header)
            .map_err(|error| Diagnostic::new(format!("this recording is damaged: {error} in its first line"))),
        Some(newer) if newer > VERSION => Err(Diagnostic::new(format!(
            "this recording has format version {newer}, which is newer than the version {VERSION} that this program reads"
        ))
        .help("update Ruleyard")),
        _ => Err(Diagnostic::new(format!("this recording is damaged: its format version is {}", header["version"]))),
    }
}

fn setup(header: Header, files: Files) -> Setup {
    let mut setup = Setup::new(files);
    setup.seed = Some(header.seed);
    setup.overrides = Overrides { file: header.tuning, sets: header.set };
    setup.start_room = header.room;
    setup.start_at = header.at;
    // A recording from someone else may lower the limit, as its run did, but only the user may raise it.
    setup.limits.memory = header.memory_limit.clamp(1, setup.limits.memory);
    setup
}

fn store(FileLine { kind, load, name, found }: FileLine, loads: &mut Vec<Answers>) -> Result<(), String> {
    let request = match kind {
        Kind::File => Request::File(name),
        Kind::Folder => Request::Folder(name),
    };
    let answer = match found {
        Found::Text(text) => Answer::Text(text.into()),
        Found::Names(names) => Answer::Names(names),
        Found::Missing(_) => Answer::Missing,
        Found::Error { message, help, file, line } => {
            Answer::Refused(Box::new(Diagnostic { help, file, line, ..Diagnostic::new(message) }))
        }
        Found::AsIn(earlier) => {
            let answer = loads.get(earlier).and_then(|answers| answers.get(&request));
            answer.cloned().ok_or(format!("load {earlier} has no such file"))?
        }
    };
    if load == loads.len() {
        loads.push(Answers::new());
    }
    loads.get_mut(load).ok_or(format!("load {load} comes too early"))?.insert(request, answer);
    Ok(())
}

fn entry(ActionLine { action: written, tick, after, failed }: ActionLine, loads: &[Files]) -> Result<Entry, String> {
    let files = |load: usize| loads.get(load).cloned().ok_or(format!("the files of load {load} are missing"));
    let hash = |hex: &str| {
        u64::from_str_radix(hex, 16).ok().filter(|_| hex.len() == 16).ok_or(format!("`{hex}` is not a hash"))
    };
    let input = |input| Action::Input(Box::new(input));
    let key_name = |key: &str| Host::key_name(key).map_err(|error| error.message);
    let action = match written {
        LineAction::Key { key } => input(Input::Key(key_name(&key)?)),
        LineAction::Hold { key } => input(Input::Hold(key_name(&key)?)),
        LineAction::Release { key } => input(Input::Release(key_name(&key)?)),
        LineAction::Click { room, x, y } => input(Input::Click { room, x, y }),
        LineAction::Lua { line } => input(Input::Lua(line)),
        LineAction::Say { channel, text } => input(Input::Say { channel, text }),
        LineAction::Call { function, arguments } => {
            input(Input::Call { function, arguments: arguments.into_iter().map(Into::into).collect() })
        }
        LineAction::Set { path, field, value } => input(Input::Set { path, field, value: value.into() }),
        LineAction::Reload { load } => input(Input::Reload(files(load)?)),
        LineAction::Replay { load, seed } => Action::Replay(Box::new(Load { files: files(load)?, seed })),
        LineAction::Restart { load, seed } => Action::Restart(Box::new(Load { files: files(load)?, seed })),
        LineAction::Rewind { to } if to > tick => return Err(format!("a rewind leads forwards, to tick {to}")),
        LineAction::Rewind { to } => Action::Rewind(to),
        LineAction::Timeout { call, search } => Action::TimeOut(TimeOut { call, search }),
        LineAction::Hash { hash: hex } => Action::Hash(hash(&hex)?),
        LineAction::End { hash: hex } => Action::End(hash(&hex)?),
    };
    let when = match action {
        Action::Rewind(_) | Action::Hash(_) | Action::End(_) => When::After(tick),
        _ if after => When::After(tick),
        _ if tick == 0 => return Err("nothing can land in tick 0".into()),
        _ => When::In(tick),
    };
    let failed = failed.map(|Failure { message, help, file, line }| {
        Box::new(Diagnostic { help, file, line, ..Diagnostic::new(message).fault(Fault::Limit) })
    });
    let entry = Entry { when, action, failed };
    let is_save = entry.saved_files().is_some() || matches!(entry.action, Action::Replay(_) | Action::Restart(_));
    if entry.failed.is_some() && !is_save { Err("only a save can have `failed`".into()) } else { Ok(entry) }
}

/// The ticks between which the world can be, as the lines go by.
#[derive(Default)]
struct Clock {
    earliest: u64,
    latest: u64,
}

impl Clock {
    fn pass(&mut self, entry: Entry) -> Result<Entry, String> {
        let due = entry.when.due();
        let tick = entry.when.tick();
        if due < self.earliest || due > self.latest + MAX_TICK_GAP {
            return Err(format!("tick {tick} cannot follow tick {}", self.latest));
        }
        // A reload may have failed, and a replay may have finished sooner, or at once.
        let swapped = matches!(entry.action, Action::Replay(_) | Action::Restart(_) | Action::Rewind(_));
        self.earliest = if swapped { 0 } else { due };
        self.latest = due;
        Ok(entry)
    }
}
