//! Appends to a recording, in whole lines.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;

use super::format::{ActionLine, FORMAT, Failure, FileLine, Found, Header, Kind, LineAction, MERGE_VERSION, VERSION};
use super::{Action, Entry, When};
use crate::diagnostic::Fault;
use crate::engine::setup::Setup;
use crate::formats::data::push_json_line;
use crate::formats::files::{Answer, Files, Read, Request};
use crate::host::Input;

pub(crate) struct Writer<W> {
    out: W,
    pending: Vec<u8>,
    /// Each with the number of its reads that have been written.
    loads: Vec<(Files, usize)>,
    /// The last answer written out in full for each request, and its load.
    latest: BTreeMap<Request, (Answer, usize)>,
}

impl<W: Write> Writer<W> {
    /// A recording of the run that `setup` began. Nothing is written before the first `append`.
    pub(crate) fn new(out: W, setup: &Setup, seed: u64) -> Self {
        let loads = vec![(setup.files.clone(), 0)];
        let mut writer = Self { out, pending: Vec::new(), loads, latest: BTreeMap::new() };
        writer.line(&Header {
            format: FORMAT.into(),
            version: VERSION,
            program: concat!("ruleyard ", env!("CARGO_PKG_VERSION")).into(),
            script: setup.files.script().into(),
            seed,
            tuning: setup.overrides.file.clone(),
            set: setup.overrides.sets.clone(),
            room: setup.start_room.clone(),
            at: setup.start_at,
            memory_limit: setup.limits.memory,
            merge_version: MERGE_VERSION,
            offered: setup.offered.iter().map(|function| function.name.clone()).collect(),
        });
        writer
    }

    /// Writes and flushes `entries`, after every file read so far, so that wherever the recording is cut, what is left
    /// has the files that it needs.
    pub(crate) fn append(&mut self, entries: &[Entry]) -> io::Result<()> {
        let action_lines: Vec<ActionLine> = entries.iter().map(|entry| self.action_line(entry)).collect();
        for load in 0..self.loads.len() {
            let (files, written) = &mut self.loads[load];
            let reads = files.reads_after(*written);
            *written += reads.len();
            for read in reads {
                self.content(load, read);
            }
        }
        for action_line in &action_lines {
            self.line(action_line);
        }
        self.out.write_all(&std::mem::take(&mut self.pending))?;
        self.out.flush()
    }

    fn line(&mut self, line: &impl Serialize) {
        push_json_line(&mut self.pending, line);
    }

    fn content(&mut self, load: usize, Read { request, answer, .. }: Read) {
        let found = match (&answer, self.latest.get(&request)) {
            (Answer::Missing, _) => Found::Missing(true),
            (_, Some((earlier, load))) if *earlier == answer => Found::AsIn(*load),
            (Answer::Text(text), _) => Found::Text(text.to_string()),
            (Answer::Names(names), _) => Found::Names(names.clone()),
            (Answer::Refused(why), _) => {
                let why = (**why).clone();
                Found::Error { message: why.message, help: why.help, file: why.file, line: why.line }
            }
        };
        if !matches!(found, Found::AsIn(_)) {
            self.latest.insert(request.clone(), (answer, load));
        }
        let (kind, name) = match request {
            Request::File(name) => (Kind::File, name),
            Request::Folder(name) => (Kind::Folder, name),
        };
        self.line(&FileLine { kind, load, name, found });
    }

    fn action_line(&mut self, entry: &Entry) -> ActionLine {
        let action = match &entry.action {
            Action::Input(input) => match (**input).clone() {
                Input::Key(key) => LineAction::Key { key },
                Input::Hold(key) => LineAction::Hold { key },
                Input::Release(key) => LineAction::Release { key },
                Input::Click { room, x, y } => LineAction::Click { room, x, y },
                Input::Lua(line) => LineAction::Lua { line },
                Input::Say { channel, text } => LineAction::Say { channel, text },
                Input::Call { function, arguments } => {
                    LineAction::Call { function, arguments: arguments.into_iter().map(Into::into).collect() }
                }
                Input::Set { path, field, value } => LineAction::Set { path, field, value: value.into() },
                Input::Reload(files) => LineAction::Reload { load: self.number(&files) },
            },
            Action::TimeOut(at) => LineAction::Timeout { call: at.call, search: at.search },
            Action::Replay(load) => LineAction::Replay { load: self.number(&load.files), seed: load.seed },
            Action::Restart(load) => LineAction::Restart { load: self.number(&load.files), seed: load.seed },
            Action::Rewind(to) => LineAction::Rewind { to: *to },
            Action::Hash(hash) => LineAction::Hash { hash: format!("{hash:016x}") },
            Action::End(hash) => LineAction::End { hash: format!("{hash:016x}") },
        };
        let either = matches!(entry.action, Action::Input(_) | Action::Replay(_) | Action::Restart(_));
        let limit = entry.failed.as_deref().filter(|why| matches!(why.fault, Fault::Limit | Fault::TimeLimit)).cloned();
        let failed = limit.map(|why| Failure { message: why.message, help: why.help, file: why.file, line: why.line });
        ActionLine { action, tick: entry.when.tick(), after: either && matches!(entry.when, When::After(_)), failed }
    }

    fn number(&mut self, files: &Files) -> usize {
        self.loads.iter().position(|(known, _)| known.is(files)).unwrap_or_else(|| {
            // A reload that never got its tick has read nothing, yet its line must lead somewhere.
            let _ = files.read(files.script());
            self.loads.push((files.clone(), 0));
            self.loads.len() - 1
        })
    }
}
