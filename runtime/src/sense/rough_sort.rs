//! Ordering a few things without branches that could not be predicted.
//!
//! The keys are cut to 32 bits, so the caller has to check the result, and sort it if it is wrong.

/// The most things that are ordered at once.
pub(super) const BATCH: usize = 64;
/// As many keys as the compiler compares with one or two vector instructions.
const LANES: usize = 8;

/// The indices of at most [`BATCH`] squared distances, least first. Squares that agree in their first five or so
/// digits stay in the order given.
#[inline]
pub(super) fn roughly_nearest_first(squares: impl ExactSizeIterator<Item = f64>) -> impl Iterator<Item = usize> {
    // Floats that are not negative are in the order of their bits.
    order_of(squares.map(|square| (square as f32).to_bits() / BATCH as u32))
}

/// The indices of at most [`BATCH`] ages, least first. Only the low 25 bits of an age count.
#[inline]
pub(super) fn roughly_oldest_first(ages: impl ExactSizeIterator<Item = u64>) -> impl Iterator<Item = usize> {
    order_of(ages.map(|age| age as u32))
}

/// Each value's position in the result is the number of values that are less.
#[inline]
fn order_of(values: impl ExactSizeIterator<Item = u32>) -> impl Iterator<Item = usize> {
    let count = values.len();
    // The index in the low bits makes each key unique.
    let mut keys = [i32::MAX; BATCH];
    for ((key, value), index) in keys.iter_mut().zip(values).zip(0..) {
        *key = (value.wrapping_mul(BATCH as u32) | index) as i32 & i32::MAX;
    }
    let mut order = [0_u8; BATCH];
    for (chunk, own) in keys.chunks_exact(LANES).take(count.div_ceil(LANES)).enumerate() {
        for (lane, rank) in ranks(own, &keys[..count]).into_iter().enumerate() {
            // The padding has the rank `count`, which is not read. A full batch has no padding.
            order[rank as usize % BATCH] = (chunk * LANES + lane) as u8;
        }
    }
    (0..count).map(move |rank| usize::from(order[rank]))
}

/// For each of `own`, how many of `keys` are less.
#[inline(never)]
fn ranks(own: &[i32], keys: &[i32]) -> [u32; LANES] {
    let own: [i32; LANES] = std::array::from_fn(|lane| own[lane]);
    let mut ranks = [0; LANES];
    for &key in keys {
        for (rank, own) in ranks.iter_mut().zip(own) {
            *rank += u32::from(key < own);
        }
    }
    ranks
}

#[cfg(test)]
mod tests {
    use super::{BATCH, roughly_nearest_first};
    use crate::Random;

    #[test]
    fn whole_numbers_come_out_as_a_stable_sort_leaves_them() {
        let mut random = Random::new(1);
        for count in 0..=BATCH {
            let squares: Vec<f64> = (0..count).map(|_| random.up_to(40) as f64).collect();
            let mut expected: Vec<usize> = (0..count).collect();
            expected.sort_by(|&a, &b| squares[a].total_cmp(&squares[b]));
            assert_eq!(roughly_nearest_first(squares.into_iter()).collect::<Vec<_>>(), expected);
        }
    }
}
