//! What a game does to a session. Each is recorded, or else refused, so that the run can be played again.

use super::Session;
use super::input_log::Logged;
use super::plan::Plan;
use crate::diagnostic::Diagnostic;
use crate::formats::data::Data;
use crate::host::{Host, Input};
use crate::session::recording::{Action, Entry, When};

impl Session {
    /// Does a [`Host::call`], and records it. Like any input, it drops the future in the past; a playback refuses it.
    pub fn call(&mut self, function: &str, arguments: &[Data]) -> Result<Data, Diagnostic> {
        let input = Input::Call { function: function.into(), arguments: arguments.to_vec() };
        self.recorded(input, |host| host.call(function, arguments))
    }

    /// Does a [`Host::set`], and records it as [`call`](Self::call) does.
    pub fn set(&mut self, path: &str, field: &str, value: impl Into<Data>) -> Result<(), Diagnostic> {
        let value = value.into();
        let input = Input::Set { path: path.into(), field: field.into(), value: value.clone() };
        self.recorded(input, |host| host.set(path, field, value))
    }

    fn recorded<T>(
        &mut self,
        input: Input,
        work: impl FnOnce(&mut Host) -> Result<T, Diagnostic>,
    ) -> Result<T, Diagnostic> {
        check_recordable(&input)?;
        if !self.accepts(&input) {
            return Err(Diagnostic::usage(
                "a playback makes the calls and writes that were recorded, and takes no others",
            )
            .help("only step it, and read its world"));
        }
        self.branch_for_input();
        if !self.ended {
            let entry = Entry::new(When::After(self.host().tick()), Action::Input(Box::new(input)));
            self.journal.add(entry.clone());
            self.timeline.keep(Logged { entry, recorded: false });
        }
        let outcome = work(&mut self.timeline.host);
        self.collect();
        outcome
    }
}

pub(super) fn check_recordable(input: &Input) -> Result<(), Diagnostic> {
    match input {
        Input::Call { arguments, .. } => arguments.iter().try_for_each(Data::check_depth),
        Input::Set { value, .. } => value.check_depth(),
        Input::Key(key) | Input::Hold(key) => match Host::key_name(key)? {
            name if name == *key => Ok(()),
            name => Err(Diagnostic::new(format!("there is no key `{key}`")).help(format!("did you mean `{name}`?"))),
        },
        Input::Click { x, y, .. } if !(x.is_finite() && y.is_finite()) => {
            Err(Diagnostic::new(format!("a click cannot be at {x}, {y}")).help("use finite numbers"))
        }
        _ => Ok(()),
    }
}

pub(super) fn check_offered(plan: &Plan) -> Result<(), Diagnostic> {
    let offered = &plan.setup.offered;
    if let Some(function) = offered.iter().find(|function| !function.pure) {
        let problem = format!("a session plays ticks again, and `game.{}` might then answer otherwise", function.name);
        return Err(Diagnostic::usage(problem).help(
            "use `offer_pure` if it cannot; or else use a `Host`, or send in what it reads with `call` or `set`",
        ));
    }
    let mut needed = plan.playback.iter().flat_map(|recording| &recording.offered);
    match needed.find(|name| offered.iter().all(|function| function.name != **name)) {
        Some(name) => Err(Diagnostic::usage(format!("this recording is of a game that offers `game.{name}`"))
            .help("play it in that game, with the same functions offered")),
        None => Ok(()),
    }
}
