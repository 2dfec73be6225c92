//! The allocator against a list of what each block should hold.

use std::mem::MaybeUninit;
use std::ptr;

use proptest::prelude::*;
use proptest::sample::Index;

use crate::vm::heap::{Heap, age_of, allocate};

#[derive(Clone, Debug)]
enum Action {
    Make(usize),
    Free(Index),
    Resize(Index, usize),
    Copy,
    Restore(Index),
}

/// A block that is filled with one byte.
#[derive(Clone, Copy)]
struct Block {
    start: *mut u8,
    size: usize,
    byte: u8,
}

impl Block {
    fn fill(self) {
        // SAFETY: the tests fill only live blocks.
        unsafe { self.start.write_bytes(self.byte, self.size) };
    }

    fn is_filled(self) -> bool {
        // SAFETY: the tests read only live blocks, which they have filled.
        unsafe { std::slice::from_raw_parts(self.start, self.size) }.iter().all(|&byte| byte == self.byte)
    }
}

fn resize(heap: &mut Heap, start: *mut u8, old: usize, new: usize) -> *mut u8 {
    // SAFETY: the tests pass null, or a live block with its size.
    unsafe { allocate(ptr::from_mut(heap).cast(), start.cast(), old, new).cast() }
}

struct Saved {
    heap: Heap,
    pieces: Vec<(*mut u8, Vec<MaybeUninit<u8>>)>,
    blocks: Vec<Block>,
}

fn actions() -> impl Strategy<Value = Vec<Action>> {
    let size = || prop_oneof![1..100_usize, 990..1040_usize, 1..40_000_usize];
    let action = prop_oneof![
        12 => size().prop_map(Action::Make),
        6 => any::<Index>().prop_map(Action::Free),
        4 => (any::<Index>(), size()).prop_map(|(index, size)| Action::Resize(index, size)),
        1 => Just(Action::Copy),
        1 => any::<Index>().prop_map(Action::Restore),
    ];
    prop::collection::vec(action, 0..400)
}

proptest! {
    #![proptest_config(crate::fuzzing::seeded(40))]

    #[test]
    fn blocks_keep_their_bytes_through_any_use_and_any_restore(actions in actions()) {
        let mut heap = Heap::new(0);
        let mut blocks = Vec::<Block>::new();
        let mut copies = Vec::new();
        for (step, action) in actions.into_iter().enumerate() {
            match action {
                Action::Make(size) => {
                    let age = heap.next_age();
                    let block = Block { start: resize(&mut heap, ptr::null_mut(), 0, size), size, byte: step as u8 };
                    // SAFETY: it has just been made.
                    prop_assert_eq!(unsafe { age_of(block.start.cast()) }, age);
                    prop_assert!(block.start.addr().is_multiple_of(align_of::<f64>()) && heap.next_age() > age);
                    block.fill();
                    blocks.push(block);
                }
                Action::Free(index) if !blocks.is_empty() => {
                    let block = blocks.swap_remove(index.index(blocks.len()));
                    prop_assert!(block.is_filled());
                    resize(&mut heap, block.start, block.size, 0);
                }
                Action::Resize(index, size) if !blocks.is_empty() => {
                    let block = index.get_mut(&mut blocks);
                    block.start = resize(&mut heap, block.start, block.size, size);
                    block.size = block.size.min(size);
                    prop_assert!(block.is_filled());
                    block.size = size;
                    block.fill();
                }
                Action::Copy => {
                    // SAFETY: each piece lies in a region that the heap owns.
                    let read = |(start, length): (*mut u8, _)| unsafe {
                        (start, std::slice::from_raw_parts(start.cast(), length).to_vec())
                    };
                    let pieces = heap.pieces().into_iter().map(read).collect();
                    copies.push(Saved { heap: heap.clone(), pieces, blocks: blocks.clone() });
                }
                Action::Restore(index) if !copies.is_empty() => {
                    let saved = index.get(&copies);
                    heap.go_back_to(&saved.heap);
                    for (start, bytes) in &saved.pieces {
                        // SAFETY: the copy has kept each region allocated.
                        unsafe { start.copy_from_nonoverlapping(bytes.as_ptr().cast(), bytes.len()) };
                    }
                    blocks.clone_from(&saved.blocks);
                }
                _ => {}
            }
        }
        for block in blocks {
            prop_assert!(block.is_filled() && heap.is_over_limit());
            resize(&mut heap, block.start, block.size, 0);
        }
        prop_assert!(!heap.is_over_limit(), "what was freed still counts");
    }
}

#[test]
fn the_limit_refuses_only_lua_and_never_a_block_that_shrinks() {
    let mut heap = Heap::new(10_000);
    heap.enforcing = true;
    let block = resize(&mut heap, ptr::null_mut(), 0, 9_000);
    assert!(!block.is_null() && !heap.refused);
    assert!(resize(&mut heap, ptr::null_mut(), 0, 2_000).is_null() && heap.refused);
    assert!(resize(&mut heap, block, 9_000, 11_000).is_null());
    assert!(resize(&mut heap, ptr::null_mut(), 0, usize::MAX).is_null());
    heap.enforcing = false;
    assert!(!resize(&mut heap, ptr::null_mut(), 0, 20_000).is_null() && heap.is_over_limit());
    heap.enforcing = true;
    assert!(!resize(&mut heap, block, 9_000, 10).is_null());
}
