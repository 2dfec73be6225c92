//! Which events are printed.

use ruleyard_lua::{Diagnostic, Host, Interest};

pub(crate) enum Filter {
    Default,
    Quiet,
    Only(Vec<String>),
}

impl Filter {
    pub(crate) fn new(quiet: bool, only: Vec<String>) -> Result<Self, Diagnostic> {
        let only: Vec<String> = only.into_iter().map(|name| name.trim().to_lowercase()).collect();
        let mut known = Host::event_names();
        known.extend(["rewind", "continue", "break", "profile"]);
        if let Some(name) = only.iter().find(|name| !known.contains(&name.as_str())) {
            return Err(Diagnostic::usage(format!("--only names `{name}`, which is no event")).suggest(name, known));
        }
        Ok(match (quiet, only.is_empty()) {
            (true, _) => Self::Quiet,
            (false, true) => Self::Default,
            (false, false) => Self::Only(only),
        })
    }

    pub(super) fn interest(&self) -> Interest {
        match self {
            Self::Default => Interest::Default,
            Self::Quiet => Interest::Essential,
            Self::Only(names) => Interest::Only(names.clone()),
        }
    }

    pub(super) fn shows(&self, name: &str, is_error: bool) -> bool {
        match self {
            Self::Default => true,
            Self::Quiet => is_error || matches!(name, "break" | "profile" | "end"),
            Self::Only(names) => {
                matches!(name, "start" | "break" | "profile" | "end") || names.iter().any(|wanted| wanted == name)
            }
        }
    }
}
