//! Finding the sweeps that may touch another.

use glam::{DVec2, DVec3};
use rustc_hash::FxHashMap;

use super::Grid;
use super::collide::Sweep;
use crate::{EPSILON, Id};

/// Sweeps that reach less far than this are all of one size.
const MIN_REACH: f64 = 0.05;

/// The sweeps of one room whose reaches are within a factor of two, indexed by their middles.
#[derive(Clone, Debug, Default)]
struct SizeClass {
    size: u64,
    /// How far from its middle any of them can touch.
    reach: f64,
    sweeps: Vec<usize>,
    middles: Vec<DVec3>,
    grid: Grid,
}

/// The sweeps of one tick. Each size has a grid of its own, so that a few long sweeps do not widen every query.
#[derive(Clone, Debug)]
pub(super) struct SweepIndex {
    rooms: FxHashMap<Id, Vec<SizeClass>>,
}

/// The binary exponent of a reach. It is scaled so that round numbers, which are common, lie on no boundary.
fn size_of_reach(reach: f64) -> u64 {
    (reach.max(MIN_REACH) * std::f64::consts::SQRT_2).to_bits() >> (f64::MANTISSA_DIGITS - 1)
}

impl SweepIndex {
    pub fn new(sweeps: &[Sweep], radius: impl Fn(Id) -> f64) -> Self {
        let mut rooms = FxHashMap::<Id, Vec<SizeClass>>::default();
        for (index, Sweep { id, leg }) in sweeps.iter().enumerate() {
            let reach = leg.from.distance(leg.to) / 2.0 + radius(*id);
            let size = size_of_reach(reach);
            let classes = rooms.entry(leg.room).or_default();
            let at = classes.iter().position(|class| class.size == size).unwrap_or_else(|| {
                classes.push(SizeClass { size, ..SizeClass::default() });
                classes.len() - 1
            });
            let class = &mut classes[at];
            class.reach = class.reach.max(reach);
            class.sweeps.push(index);
            class.middles.push(leg.from.midpoint(leg.to));
        }
        for class in rooms.values_mut().flatten() {
            class.grid.build(&class.middles, || 2.0 * class.reach.max(MIN_REACH));
        }
        Self { rooms }
    }

    /// Visits the index of at least each sweep of `room` that reaches into a box.
    pub fn visit(&self, room: Id, min: DVec2, max: DVec2, mut visit: impl FnMut(usize)) {
        for class in self.rooms.get(&room).into_iter().flatten() {
            let margin = class.reach + EPSILON;
            class.grid.visit(min - margin, max + margin, |entry| visit(class.sweeps[entry.item as usize]));
        }
    }
}
