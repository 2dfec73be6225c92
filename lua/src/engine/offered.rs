//! Functions of Rust's that a game offers to its scenario.

use std::sync::Arc;

use super::setup::Setup;
use crate::diagnostic::Diagnostic;
use crate::formats::data::Data;

type Body = dyn Fn(&[Data]) -> Result<Data, Diagnostic> + Send + Sync;

#[derive(Clone)]
pub(crate) struct Offered {
    pub name: String,
    /// Whether a call can be made again, or left out, with nothing to show for it.
    pub pure: bool,
    pub body: Arc<Body>,
}

impl Setup {
    /// Lets the script call `function` as `game.NAME(…)`. Its error is raised at the script's line.
    ///
    /// It may read and change the game, so no run that calls it can be played again: a [`Host`](crate::Host) takes
    /// it, and a [`Session`](crate::Session) refuses it. A reload runs the top level again, with any calls there.
    ///
    /// ```
    /// use ruleyard_lua::{Data, Files, Host, Setup};
    ///
    /// let script = "function ring() game.play('bell') end";
    /// let mut setup = Setup::new(Files::in_memory("a.lua", [("a.lua".into(), script.into())]));
    /// let (speaker, sounds) = std::sync::mpsc::channel();
    /// setup.offer("play", move |arguments| Ok(speaker.send(arguments.to_vec()).is_ok().into()));
    /// Host::load(setup)?.call("ring", &[])?;
    /// assert_eq!(sounds.try_recv(), Ok(vec![Data::from("bell")]));
    /// # Ok::<(), ruleyard_lua::Diagnostic>(())
    /// ```
    pub fn offer(
        &mut self,
        name: &str,
        function: impl Fn(&[Data]) -> Result<Data, Diagnostic> + Send + Sync + 'static,
    ) {
        self.add_offered(Offered { name: name.into(), pure: false, body: Arc::new(function) });
    }

    /// Like [`offer`](Self::offer), for a function that changes nothing, and always gives the same answer for the same
    /// arguments. A session takes it, and calls it again whenever it plays a tick again.
    pub fn offer_pure(
        &mut self,
        name: &str,
        function: impl Fn(&[Data]) -> Result<Data, Diagnostic> + Send + Sync + 'static,
    ) {
        self.add_offered(Offered { name: name.into(), pure: true, body: Arc::new(function) });
    }

    /// They are kept by name, so that the order in which they were offered is no part of a run.
    fn add_offered(&mut self, function: Offered) {
        match self.offered.binary_search_by(|other| other.name.cmp(&function.name)) {
            Ok(index) => self.offered[index] = function,
            Err(index) => self.offered.insert(index, function),
        }
    }
}
