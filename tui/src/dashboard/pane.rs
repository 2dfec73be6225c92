//! The panes, by name.

use std::ops::{Index, IndexMut};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pane {
    Map,
    #[default]
    Sensors,
    Params,
    Combat,
    Events,
    Logic,
    Timers,
    Objects,
    Inspector,
    Profile,
    Why,
}

impl Pane {
    /// The first nine are in the order of their number keys.
    pub const ALL: [Self; 11] = [
        Self::Map,
        Self::Sensors,
        Self::Params,
        Self::Combat,
        Self::Events,
        Self::Logic,
        Self::Timers,
        Self::Objects,
        Self::Inspector,
        Self::Profile,
        Self::Why,
    ];

    pub fn title(self) -> &'static str {
        match self {
            Self::Map => "Map",
            Self::Sensors => "Sensors",
            Self::Params => "Params",
            Self::Combat => "Combat",
            Self::Events => "Events",
            Self::Logic => "Logic",
            Self::Timers => "Timers",
            Self::Objects => "Objects",
            Self::Inspector => "Inspector",
            Self::Profile => "Profile",
            Self::Why => "Why",
        }
    }

    /// A log grows at its end, and follows that end until its cursor is moved.
    pub fn is_log(self) -> bool {
        matches!(self, Self::Combat | Self::Events)
    }

    /// Whether its rows are things of the world, so that its cursor and the selection move together.
    pub fn lists_things(self) -> bool {
        matches!(self, Self::Sensors | Self::Params | Self::Logic | Self::Timers | Self::Objects)
    }
}

/// One value for each pane.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PerPane<T>([T; Pane::ALL.len()]);

impl<T> Index<Pane> for PerPane<T> {
    type Output = T;

    fn index(&self, pane: Pane) -> &T {
        &self.0[pane as usize]
    }
}

impl<T> IndexMut<Pane> for PerPane<T> {
    fn index_mut(&mut self, pane: Pane) -> &mut T {
        &mut self.0[pane as usize]
    }
}
