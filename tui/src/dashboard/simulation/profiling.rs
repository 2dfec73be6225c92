//! When handlers are timed: while the Profile pane is open, and while the run cannot keep up.

use ruleyard_lua::Profile;

use super::Simulation;

impl Simulation {
    pub(super) fn open_profile(&mut self, open: bool) {
        self.profile_is_open = open;
        self.profile_afresh();
    }

    /// Forgets what has been timed, as a save requires, since lines move.
    pub(super) fn profile_afresh(&mut self) {
        self.session.set_profiling(self.profile_is_open || self.is_behind);
    }

    pub(super) fn set_behind(&mut self, is_behind: bool) {
        if std::mem::replace(&mut self.is_behind, is_behind) != is_behind && !self.profile_is_open {
            self.profile_afresh();
        }
    }
}

/// The slowest handler and its share of the time, after the slowest phase if that is slower.
pub(super) fn slowest(profile: &Profile) -> Option<String> {
    let total = Some(profile.seconds()).filter(|total| *total > 0.0)?;
    let share = |name: String, seconds: f64| format!("{name} takes {:.0}%", 100.0 * seconds / total);
    let handler = profile.handlers.first();
    let phase = profile.phases.iter().max_by(|a, b| a.1.total_cmp(&b.1));
    let phase = phase.filter(|phase| handler.is_none_or(|handler| handler.seconds < phase.1));
    let parts = [
        phase.map(|(phase, seconds)| share(format!("the {} phase", phase.name()), *seconds)),
        handler.map(|handler| share(format!("{}:{}", handler.file, handler.line), handler.seconds)),
    ];
    Some(parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
}
