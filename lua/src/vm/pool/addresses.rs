//! The number of each object, by its address.
//!
//! Objects that were made together lie together, and are mostly visited together. So each page of the heap has its
//! numbers side by side, where a hash of the whole address would miss the cache for every object.

use rustc_hash::FxHashMap;

use super::Item;

/// No object of Lua's is smaller, so no two start within the same stretch of so many bytes.
const GRAIN: usize = 16;
const SLOTS_PER_PAGE: usize = 128;

#[derive(Default)]
pub(super) struct AddressMap {
    pages: FxHashMap<usize, Box<[Item; SLOTS_PER_PAGE]>>,
}

impl AddressMap {
    #[inline]
    pub fn get_or_insert(&mut self, address: usize, item: Item) -> Item {
        let slot = address / GRAIN;
        let page = self.pages.entry(slot / SLOTS_PER_PAGE).or_insert_with(|| Box::new([Item::NIL; SLOTS_PER_PAGE]));
        let found = &mut page[slot % SLOTS_PER_PAGE];
        if found.is_nil() {
            *found = item;
        }
        *found
    }
}
