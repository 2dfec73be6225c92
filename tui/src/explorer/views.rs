//! The ways of sorting states into cells. No one suits every game, so the search keeps all and takes turns.

use super::feature::{Class, Feature, Features, Place, Restless, hash, position, value_of};
use super::landmarks::Landmarks;

/// Each says what two states of one cell have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum View {
    /// The place, and every landmark: a maze with its keys and doors.
    Situation,
    /// The place, and one landmark. It gives a key its turn, however many coins there are.
    Landmark(Feature),
    /// The place, and how many landmarks have changed. It presses on where things can be done in any order.
    Depth(usize),
    /// The value of one feature: a code that is entered key by key.
    Value(Feature),
    /// The highest or the lowest that a number has been: an exploit.
    Record(Feature, bool),
    /// The situation, and the value that another feature has just taken: a guard to wait for, a crate to push.
    Context(Feature),
    /// All that does not change by itself: a puzzle.
    Position,
    /// The place and the script's hints.
    Hint,
}

/// How many kinds of view there are.
pub(super) const KINDS: usize = 8;

impl View {
    pub fn kind(self) -> usize {
        match self {
            Self::Situation => 0,
            Self::Landmark(_) => 1,
            Self::Depth(_) => 2,
            Self::Value(_) => 3,
            Self::Record(..) => 4,
            Self::Context(_) => 5,
            Self::Position => 6,
            Self::Hint => 7,
        }
    }
}

/// Of the turns, how many each kind of view gets.
pub(super) const SHARES: [f64; KINDS] = [25.0, 15.0, 20.0, 8.0, 10.0, 10.0, 12.0, 30.0];

/// A state, summed up for the views.
pub(super) struct Digest<'a> {
    pub place: Place,
    pub features: &'a Features,
    pub landmarks: u64,
    pub depth: usize,
    pub position: u64,
    pub hints: Option<u64>,
}

impl<'a> Digest<'a> {
    pub fn new(place: Place, features: &'a Features, landmarks: &Landmarks, restless: &Restless) -> Self {
        let mut digest = Self {
            place,
            features,
            landmarks: 0,
            depth: 0,
            position: position(place, features, restless),
            hints: None,
        };
        for &(feature, value) in features.iter().filter(|(feature, _)| landmarks.has(*feature)) {
            let term = hash((feature, value.coarse(feature)));
            digest.landmarks = digest.landmarks.wrapping_add(term);
            digest.depth += 1;
            if feature.class() == Class::Hint {
                digest.hints = Some(digest.hints.unwrap_or(0).wrapping_add(term));
            }
        }
        digest
    }

    /// Its cell in a view.
    pub fn key(&self, view: View) -> u64 {
        let value = |feature| value_of(self.features, feature).fine(feature);
        let Place { fine, coarse, .. } = self.place;
        let own = match view {
            View::Situation => [self.landmarks, fine, 0],
            View::Landmark(feature) => [value(feature), fine, 0],
            View::Depth(_) => [fine, 0, 0],
            View::Value(feature) => [value(feature), 0, 0],
            View::Record(..) => [0; 3],
            View::Context(feature) => [self.landmarks, value(feature), coarse],
            View::Position => [self.position, 0, 0],
            View::Hint => [self.hints.unwrap_or(0), fine, 0],
        };
        hash((view, own))
    }
}
