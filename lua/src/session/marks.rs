//! The ticks of a run that are worth going back to.

/// What happened at a marked tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mark {
    /// A handler failed, or a limit was passed.
    Error,
    /// A save took effect.
    Save,
    /// Something died. It is marked only while the [interest](super::Session::set_interest) has `death`.
    Death,
    /// A key, a click, a console line or a chat line landed.
    Input,
}

/// For each kind of mark, its ticks in order.
#[derive(Default)]
pub(super) struct Marks([Vec<u64>; 4]);

impl Marks {
    pub(super) fn add(&mut self, mark: Mark, tick: u64) {
        let ticks = &mut self.0[mark as usize];
        if ticks.last().is_none_or(|&last| last < tick) {
            ticks.push(tick);
        }
    }

    pub(super) fn of(&self, mark: Mark) -> &[u64] {
        &self.0[mark as usize]
    }

    pub(super) fn drop_after(&mut self, tick: u64) {
        for ticks in &mut self.0 {
            ticks.truncate(ticks.partition_point(|&marked| marked <= tick));
        }
    }
}
