//! Likely mistakes in a scenario that loads.

use ruleyard_runtime::{Kind, Portal};

use super::Host;
use crate::Diagnostic;

impl Host {
    /// What is probably a slip in what has been declared.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let world = self.world();
        let portals = || world.list(Kind::Portal).iter().filter_map(|&id| Some((id, world.get::<Portal>(id)?.to)));
        let unlinked = portals().filter(|&(id, to)| to.is_none() && portals().all(|(_, to)| to != Some(id)));
        let warn = |id| {
            let warning = Diagnostic::new(format!("{} leads nowhere", world.describe(id))).help("give it `to`");
            self.origin(id)
                .into_iter()
                .fold(warning, |warning, (file, line, _)| self.engine.place(warning, &file, line))
        };
        unlinked.map(|(id, _)| warn(id)).collect()
    }
}
