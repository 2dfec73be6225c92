//! Lua's allocator. It numbers each block as it is made, keeps the memory limit, and can be copied and put back.
//!
//! Small blocks lie in pages of one size each. A large block is a region of its own. A copy of the heap shares the
//! ownership of every region, so the addresses that it was taken from stay ours.
#![expect(clippy::cast_ptr_alignment, reason = "every block and page is aligned for what is put in it")]

use std::alloc::{self, Layout};
use std::ffi::c_void;
use std::ptr::{self, NonNull};
use std::rc::Rc;

/// Each block starts with its age. Lua needs no more alignment than this leaves.
const AGE: usize = size_of::<u64>();
/// A large block has its index among the large ones before that.
const INDEX: usize = size_of::<u64>();
const SIZE_STEP: usize = 16;
const PAGE: usize = 16 << 10;
const PAGES_IN_A_CHUNK: usize = 16;
/// A memory checker sees only what the system hands out, so in a build for one every block is large.
const MAX_SMALL: usize = if option_env!("RULEYARD_MEMCHECK").is_some() { 0 } else { 1024 };
const CLASSES: usize = MAX_SMALL / SIZE_STEP + 1;

/// Memory from the system.
pub(super) struct Region {
    start: NonNull<u8>,
    layout: Layout,
}

impl Region {
    fn new(size: usize, align: usize) -> Option<Self> {
        let layout = Layout::from_size_align(size, align).ok()?;
        // SAFETY: no caller asks for 0 bytes.
        NonNull::new(unsafe { alloc::alloc(layout) }).map(|start| Self { start, layout })
    }

    fn resize(&mut self, size: usize) -> Option<()> {
        let layout = Layout::from_size_align(size, self.layout.align()).ok()?;
        // SAFETY: these are the block and the layout that it was made with, and the new size makes a valid layout.
        self.start = NonNull::new(unsafe { alloc::realloc(self.start.as_ptr(), self.layout, size) })?;
        self.layout = layout;
        Some(())
    }
}

impl Drop for Region {
    fn drop(&mut self) {
        // SAFETY: these are the block and the layout that it was made with.
        unsafe { alloc::dealloc(self.start.as_ptr(), self.layout) };
    }
}

/// The start of a page. Its size keeps blocks of 64 bytes, as tables and vectors are, each in one cache line.
#[repr(C, align(64))]
struct Page {
    /// Blocks that have been freed, each holding the address of the next.
    free: *mut u8,
    /// How much of the page has ever been handed out, this header included.
    extent: usize,
    live: usize,
    /// Whether it is on its class's list of pages that have room.
    listed: bool,
    previous: *mut Page,
    next: *mut Page,
}

#[derive(Clone)]
pub(super) struct Heap {
    /// For each size, the pages that may have room. Blocks come from the first.
    classes: [*mut Page; CLASSES],
    unused_pages: Vec<*mut Page>,
    chunks: Vec<Rc<Region>>,
    large: Vec<Rc<Region>>,
    next_age: u64,
    used: usize,
    limit: usize,
    /// Whether a block past the limit is refused, which is so only while Lua is running and can raise the error.
    pub enforcing: bool,
    /// Whether the limit has been met since this was last cleared.
    pub refused: bool,
}

fn class_of(size: usize) -> Option<usize> {
    (size <= MAX_SMALL.saturating_sub(AGE)).then(|| (size + AGE).div_ceil(SIZE_STEP))
}

/// What a block counts for against the limit.
fn cost_of(size: usize) -> usize {
    class_of(size).map_or_else(|| size.saturating_add(INDEX + AGE), |class| class * SIZE_STEP)
}

/// The number of a block that [`allocate`] gave: greater for one that was made later.
pub(super) unsafe fn age_of(block: *const c_void) -> u64 {
    // SAFETY: the caller passes a live block.
    unsafe { block.cast::<u64>().sub(1).read() }
}

/// Lua's `lua_Alloc`, for a `heap` that nothing else is using.
pub(super) unsafe extern "C" fn allocate(heap: *mut c_void, block: *mut c_void, old: usize, new: usize) -> *mut c_void {
    // SAFETY: Lua passes back the heap that it was given, and a block of that heap with its size.
    unsafe {
        let (heap, block) = (&mut *heap.cast::<Heap>(), block.cast::<u8>());
        match (block.is_null(), new) {
            (true, 0) => ptr::null_mut(),
            (true, _) => heap.make(new).cast(),
            (false, 0) => {
                heap.free(block, old);
                ptr::null_mut()
            }
            (false, _) => heap.resize(block, old, new).cast(),
        }
    }
}

impl Heap {
    pub fn new(limit: usize) -> Self {
        Self {
            classes: [ptr::null_mut(); CLASSES],
            unused_pages: Vec::new(),
            chunks: Vec::new(),
            large: Vec::new(),
            next_age: 1,
            used: 0,
            limit,
            enforcing: false,
            refused: false,
        }
    }

    pub fn is_over_limit(&self) -> bool {
        self.used > self.limit
    }

    /// Whether `bytes` more would be within the limit.
    pub fn has_room_for(&self, bytes: usize) -> bool {
        self.used.saturating_add(bytes) <= self.limit
    }

    pub fn next_age(&self) -> u64 {
        self.next_age
    }

    /// Lua would raise its error through Rust's frames, so there the system's refusal is treated as Rust treats it.
    #[cold]
    fn refuse(&mut self, size: usize) -> *mut u8 {
        if !self.enforcing {
            alloc::handle_alloc_error(Layout::array::<u8>(size).unwrap_or(Layout::new::<u8>()));
        }
        self.refused = true;
        ptr::null_mut()
    }

    #[inline(always)]
    fn make(&mut self, size: usize) -> *mut u8 {
        if self.enforcing && !self.has_room_for(cost_of(size)) { self.refuse(size) } else { self.make_anyway(size) }
    }

    #[inline(always)]
    fn make_anyway(&mut self, size: usize) -> *mut u8 {
        let start = match class_of(size) {
            Some(class) => self.take_small(class),
            None => self.take_large(size),
        };
        if start.is_null() {
            return self.refuse(size);
        }
        self.used += cost_of(size);
        self.next_age += 1;
        // SAFETY: the block has room for its age, and is aligned for it.
        unsafe {
            start.cast::<u64>().write(self.next_age - 1);
            start.add(AGE)
        }
    }

    #[inline(always)]
    fn take_small(&mut self, class: usize) -> *mut u8 {
        let size = class * SIZE_STEP;
        // SAFETY: a listed page lies in one of our chunks, and its free list and extent stay within it.
        while let Some(page) = unsafe { self.classes[class].as_mut() } {
            let mut start = page.free;
            if !start.is_null() {
                // SAFETY: as above.
                page.free = unsafe { start.cast::<*mut u8>().read() };
            } else if page.extent + size <= PAGE {
                // SAFETY: as above.
                start = unsafe { self.classes[class].cast::<u8>().add(page.extent) };
                page.extent += size;
            } else {
                // SAFETY: it is listed in this class.
                unsafe { self.unlist(self.classes[class], class) };
                continue;
            }
            page.live += 1;
            return start;
        }
        self.take_from_new_page(class)
    }

    #[cold]
    fn take_from_new_page(&mut self, class: usize) -> *mut u8 {
        if self.unused_pages.is_empty() {
            // One live block holds a whole page, so what the system gives needs a bound of its own.
            let scattered = self.enforcing && self.chunks.len() * PAGES_IN_A_CHUNK * PAGE / 4 > self.limit;
            let Some(chunk) = (!scattered).then(|| Region::new(PAGES_IN_A_CHUNK * PAGE, PAGE)).flatten() else {
                return ptr::null_mut();
            };
            self.unused_pages.extend(pages_of(&chunk).rev());
            self.chunks.push(Rc::new(chunk));
        }
        let Some(page) = self.unused_pages.pop() else { return ptr::null_mut() };
        let null = ptr::null_mut::<Page>();
        let extent = size_of::<Page>();
        // SAFETY: the page is ours and unused.
        unsafe {
            page.write(Page { free: null.cast(), extent, live: 0, listed: false, previous: null, next: null });
            self.list(page, class);
        }
        self.take_small(class)
    }

    unsafe fn list(&mut self, page: *mut Page, class: usize) {
        let next = std::mem::replace(&mut self.classes[class], page);
        // SAFETY: the caller passes a page of this class that is not listed.
        unsafe {
            (*page).listed = true;
            (*page).previous = ptr::null_mut();
            (*page).next = next;
            if !next.is_null() {
                (*next).previous = page;
            }
        }
    }

    unsafe fn unlist(&mut self, page: *mut Page, class: usize) {
        // SAFETY: the caller passes a page that is listed in this class.
        unsafe {
            let Page { previous, next, .. } = *page;
            (*page).listed = false;
            *(if previous.is_null() { &raw mut self.classes[class] } else { &raw mut (*previous).next }) = next;
            if !next.is_null() {
                (*next).previous = previous;
            }
        }
    }

    #[cold]
    fn take_large(&mut self, size: usize) -> *mut u8 {
        let Some(region) = Region::new(cost_of(size), SIZE_STEP) else { return ptr::null_mut() };
        let start = region.start.as_ptr();
        self.large.push(Rc::new(region));
        // SAFETY: the region has room for its index, and is aligned for it.
        unsafe {
            start.cast::<usize>().write(self.large.len() - 1);
            start.add(INDEX)
        }
    }

    #[inline(always)]
    unsafe fn free(&mut self, block: *mut u8, size: usize) {
        self.used -= cost_of(size);
        // SAFETY: the caller passes a live block of this size. Pages are aligned to their own size.
        unsafe {
            let Some(class) = class_of(size) else { return self.free_large(block) };
            let start = block.sub(AGE);
            let page = start.map_addr(|address| address & !(PAGE - 1)).cast::<Page>();
            start.cast::<*mut u8>().write((*page).free);
            (*page).free = start;
            (*page).live -= 1;
            if !(*page).listed {
                self.list(page, class);
            } else if (*page).live == 0 {
                self.release(page, class);
            }
        }
    }

    #[cold]
    unsafe fn release(&mut self, page: *mut Page, class: usize) {
        // SAFETY: the caller passes a page that is listed in this class.
        unsafe { self.unlist(page, class) };
        self.unused_pages.push(page);
    }

    #[cold]
    unsafe fn free_large(&mut self, block: *mut u8) {
        // SAFETY: the caller passes a live large block, and each such starts with its index.
        unsafe {
            let index = block.sub(INDEX + AGE).cast::<usize>().read();
            self.large.swap_remove(index);
            if let Some(moved) = self.large.get(index) {
                moved.start.cast::<usize>().write(index);
            }
        }
    }

    #[inline(never)]
    unsafe fn resize(&mut self, block: *mut u8, old: usize, new: usize) -> *mut u8 {
        let growth = cost_of(new).saturating_sub(cost_of(old));
        if self.enforcing && growth > 0 && !self.has_room_for(growth) {
            return self.refuse(new);
        }
        if cost_of(new) == cost_of(old) && class_of(new) == class_of(old) {
            return block;
        }
        // SAFETY: the caller passes a live block of the old size.
        unsafe {
            if class_of(old).is_none() && class_of(new).is_none() {
                let index = block.sub(INDEX + AGE).cast::<usize>().read();
                // One that a copy of the heap also holds must stay where it is.
                if let Some(region) = Rc::get_mut(&mut self.large[index]) {
                    let Some(()) = region.resize(cost_of(new)) else { return self.refuse(new) };
                    self.used = self.used - cost_of(old) + cost_of(new);
                    return region.start.as_ptr().add(INDEX + AGE);
                }
            }
            let moved = self.make_anyway(new);
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, old.min(new));
                self.free(block, old);
            }
            moved
        }
    }

    /// The start and length of all that is in use, in pieces of at most a page.
    pub fn pieces(&self) -> Vec<(*mut u8, usize)> {
        let mut unused = self.unused_pages.clone();
        unused.sort_unstable();
        let pages = self.chunks.iter().flat_map(|chunk| pages_of(chunk));
        let pages = pages.filter(|page| unused.binary_search(page).is_err());
        // SAFETY: a page that is in use has a header.
        let small = pages.map(|page| (page.cast(), unsafe { (*page).extent }));
        let large = self.large.iter().flat_map(|region| {
            let size = region.layout.size();
            (0..size).step_by(PAGE).map(move |at| (region.start.as_ptr().wrapping_add(at), PAGE.min(size - at)))
        });
        small.chain(large).collect()
    }

    /// Takes the lists of an earlier copy of itself, whose bytes the caller puts back.
    pub fn go_back_to(&mut self, earlier: &Self) {
        let later = std::mem::replace(self, earlier.clone());
        // Keeping the newer chunks lets every future of one past share them.
        for chunk in later.chunks.into_iter().skip(earlier.chunks.len()) {
            self.unused_pages.extend(pages_of(&chunk));
            self.chunks.push(chunk);
        }
    }
}

fn pages_of(chunk: &Region) -> impl DoubleEndedIterator<Item = *mut Page> + use<> {
    let start = chunk.start.as_ptr();
    (0..PAGES_IN_A_CHUNK).map(move |page| start.wrapping_add(page * PAGE).cast())
}
