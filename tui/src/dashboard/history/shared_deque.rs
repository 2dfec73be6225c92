//! The last items of a series, in chunks that its copies share, so that a checkpoint can afford a copy.

use std::collections::VecDeque;
use std::rc::Rc;

const CHUNK: usize = 64;

#[derive(Clone, Debug)]
struct Chunk<T> {
    items: Vec<T>,
    /// What the items hold beside themselves.
    bytes: usize,
}

#[derive(Clone, Debug)]
pub struct SharedDeque<T> {
    /// All but the last are full.
    chunks: VecDeque<Rc<Chunk<T>>>,
    capacity: usize,
    len: usize,
    dropped: u64,
}

impl<T: Clone> SharedDeque<T> {
    pub fn new(capacity: usize) -> Self {
        Self { chunks: VecDeque::new(), capacity, len: 0, dropped: 0 }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// How many have gone from the front, which numbers the rest.
    pub fn dropped(&self) -> u64 {
        self.dropped
    }

    pub fn get(&self, index: usize) -> &T {
        let index = index + (self.dropped % CHUNK as u64) as usize;
        &self.chunks[index / CHUNK].items[index % CHUNK]
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> + ExactSizeIterator {
        (0..self.len).map(|index| self.get(index))
    }

    pub fn last_mut(&mut self) -> Option<&mut T> {
        Rc::make_mut(self.chunks.back_mut()?).items.last_mut()
    }

    /// Adds an item that holds so many bytes beside itself, and drops the oldest if it is full.
    pub fn push(&mut self, item: T, bytes: usize) {
        if let Some(last) = self.chunks.back_mut().filter(|last| last.items.len() < CHUNK) {
            let last = Rc::make_mut(last);
            last.items.push(item);
            last.bytes += bytes;
        } else {
            self.chunks.push_back(Rc::new(Chunk { items: vec![item], bytes }));
        }
        if self.len < self.capacity {
            self.len += 1;
            return;
        }
        self.dropped += 1;
        if self.dropped.is_multiple_of(CHUNK as u64) {
            self.chunks.pop_front();
        }
    }

    /// About how much memory it holds. What copies share counts for each in equal parts.
    pub fn bytes(&self) -> usize {
        let share = |chunk: &Rc<Chunk<T>>| {
            (chunk.items.capacity() * size_of::<T>() + chunk.bytes + size_of::<Chunk<T>>()) / Rc::strong_count(chunk)
        };
        self.chunks.iter().map(share).sum::<usize>() + self.chunks.capacity() * size_of::<usize>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_copy_keeps_the_last_items_that_it_had() {
        let mut series = SharedDeque::new(100);
        let mut copies = Vec::new();
        for item in 0..300_u64 {
            series.push(item, 0);
            copies.push(series.clone());
        }
        for (count, copy) in (1_u64..).zip(copies) {
            assert!(copy.iter().copied().eq(count.saturating_sub(100)..count), "{count}");
            assert_eq!(copy.dropped(), count.saturating_sub(100));
        }
    }
}
