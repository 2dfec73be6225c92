//! A copy of the heap, which can be put back at the same addresses.

use std::mem::MaybeUninit;
use std::rc::Rc;

use super::Lua;
use super::heap::Heap;

/// Lua's structures have padding, so these bytes are never read as numbers in Rust.
type Bytes = Rc<[MaybeUninit<u8>]>;

/// Every Lua value as it was, suspended coroutines included.
pub(crate) struct Image {
    /// Only the state that it was taken from has its addresses.
    state: Rc<()>,
    heap: Heap,
    free_anchor: u32,
    /// By address. One that has not changed is shared with the image before.
    pieces: Vec<(*mut u8, Bytes)>,
}

impl Image {
    /// Its size, where a piece that several images share counts in equal parts.
    pub fn bytes(&self) -> usize {
        self.pieces.iter().map(|(_, bytes)| bytes.len() / Rc::strong_count(bytes)).sum()
    }

    /// Its copy of a piece, if that is still as it was. The piece must be readable.
    unsafe fn unchanged(&self, start: *mut u8, length: usize) -> Option<Bytes> {
        let (_, bytes) = &self.pieces[self.pieces.binary_search_by_key(&start, |piece| piece.0).ok()?];
        // SAFETY: both have this length.
        let same = bytes.len() == length && unsafe { libc::memcmp(bytes.as_ptr().cast(), start.cast(), length) } == 0;
        same.then(|| bytes.clone())
    }
}

impl Lua {
    /// Copies the heap. No call may be under way, and Rust may hold no value.
    pub fn image(&self) -> Rc<Image> {
        self.assert_at_rest();
        let heap = self.with_heap(|heap| heap.clone());
        let last = self.last_image.borrow().upgrade();
        // SAFETY: each piece lies in a region that the heap owns.
        let copy = |(start, length): (*mut u8, usize)| unsafe {
            let shared = last.as_ref().and_then(|last| last.unchanged(start, length));
            (start, shared.unwrap_or_else(|| std::slice::from_raw_parts(start.cast(), length).into()))
        };
        let mut pieces: Vec<_> = heap.pieces().into_iter().map(copy).collect();
        pieces.sort_unstable_by_key(|piece| piece.0);
        let image = Rc::new(Image { state: self.identity.clone(), heap, free_anchor: self.free_anchor.get(), pieces });
        self.last_image.replace(Rc::downgrade(&image));
        image
    }

    /// Whether an image was taken from this state.
    pub fn owns(&self, image: &Image) -> bool {
        Rc::ptr_eq(&self.identity, &image.state)
    }

    /// Puts back an image that it [owns](Self::owns). No call may be under way, and Rust may hold no value.
    pub fn restore(&self, image: &Rc<Image>) {
        self.assert_at_rest();
        assert!(self.owns(image), "an image goes back only into its own state");
        // The signal handler would otherwise write to a coroutine that is half put back.
        let _unwatched = self.interrupts.suspend();
        self.with_heap(|heap| heap.go_back_to(&image.heap));
        for (start, bytes) in &image.pieces {
            // SAFETY: the image has kept each region allocated, and nothing that Rust holds points into one.
            unsafe { start.copy_from_nonoverlapping(bytes.as_ptr().cast(), bytes.len()) };
        }
        self.free_anchor.set(image.free_anchor);
        self.last_image.replace(Rc::downgrade(image));
    }

    fn assert_at_rest(&self) {
        assert!(self.depth.get() == 0 && self.anchored.get() == 0, "the heap is in use");
    }
}
