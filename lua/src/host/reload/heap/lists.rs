//! The three-way merge of a list: what the edit added appears, what it removed goes, and what play did stays so.

use rustc_hash::FxHashSet;

use super::Heap;
use super::merge::{Change, Slot};
use crate::host::reload::align::{Alignment, Side};
use crate::vm::pool::{Item, Type};

/// How a list has become another.
struct Difference {
    alignment: Alignment,
    /// For each later item, whether it has left its place among the others.
    moved: Vec<bool>,
}

/// Whether a value says how much, and not which. Another one in its place is then the same item, changed.
fn is_quantity(heap: &Heap, item: Item) -> bool {
    matches!(heap.pool.type_of(item), Type::Number | Type::Boolean | Type::Nil)
}

/// `by_slot` says that the list is likelier to be a row of slots than a queue, if it has numbers.
fn compare(heap: &Heap, earlier: &[Item], later: &[Item], by_slot: bool) -> Difference {
    let tokens = [earlier, later].map(|items| items.iter().map(|&item| heap.token(item)).collect::<Vec<_>>());
    let token = |side: Side, at: usize| Some(tokens[side as usize][at]);
    let mut alignment = Alignment::new(earlier.len(), later.len());
    let steps = alignment.in_order(token).unmatched();
    let stayed: Vec<bool> = (0..later.len()).map(|at| alignment.old_of(at).is_some()).collect();
    let is_shuffled = alignment.anywhere(token).unmatched() == 0;
    let mut moved: Vec<bool> = (0..later.len()).map(|at| !stayed[at] && alignment.old_of(at).is_some()).collect();

    // Equal values, and numbers, may turn up elsewhere by chance.
    let has_numbers = earlier.iter().all(|&item| is_quantity(heap, item));
    let has_repeats = || tokens[0].iter().collect::<FxHashSet<_>>().len() < earlier.len();
    let differing = alignment.differing_positions(token);
    if differing.is_some_and(|count| count <= steps || (by_slot && has_numbers))
        && ((has_numbers && !is_shuffled) || has_repeats())
    {
        alignment.by_position();
        moved.fill(false);
    }
    alignment.by_place(|old, new| {
        later[new].is_nil()
            || heap.pool.type_of(earlier[old]) == heap.pool.type_of(later[new])
            || earlier.len() == later.len()
    });
    Difference { alignment, moved }
}

/// The list that `live` is to become, now that `old` is declared as `new`. Positions in `changes` are from 1.
pub(super) fn merge(heap: &Heap, old: &[Item], new: &[Item], live: &[Item], changes: &mut Vec<Change>) -> Vec<Item> {
    let edit = compare(heap, old, new, false);
    let play = compare(heap, old, live, old.len() == new.len()).alignment;
    let slot = |index: usize| Slot::Field(Item::position(index + 1));
    let mut kept: Vec<Option<Item>> = live.iter().copied().map(Some).collect();
    // Each item to put in, with how many of the live ones are to come before it.
    let mut insertions: Vec<(usize, Item)> = Vec::new();
    let mut before = 0;
    let mut reordered = false;
    for (index, &now) in new.iter().enumerate() {
        let source = edit.alignment.old_of(index);
        let was = source.map(|source| old[source]);
        match (was, source.and_then(|source| play.new_of(source))) {
            (Some(_), Some(at)) if edit.moved[index] => {
                insertions.extend(kept[at].take().map(|item| (before, item)));
                reordered = true;
            }
            (Some(was), Some(at)) => {
                before = at + 1;
                if !heap.equivalent(was, now) {
                    kept[at] = Some(now);
                    changes.push(Change::write(heap, slot(at), was, now, live[at]));
                }
            }
            (Some(was), None) if heap.equivalent(was, now) => {}
            (Some(was), None) if is_quantity(heap, now) => {
                changes.push(Change::Missed { position: index + 1, was, now });
            }
            _ => {
                insertions.push((before, now));
                changes.push(Change::Insert { position: index + 1, value: now });
            }
        }
    }
    for (index, &was) in old.iter().enumerate().filter(|&(index, _)| edit.alignment.new_of(index).is_none()) {
        let is_same_item = |&at: &usize| heap.equivalent(live[at], was) || is_quantity(heap, live[at]);
        changes.push(match play.new_of(index).filter(is_same_item) {
            Some(at) => {
                kept[at] = None;
                let lost = Some(live[at]).filter(|&played| !played.is_nil() && !heap.equivalent(played, was));
                Change::Remove { position: at + 1, value: was, lost }
            }
            None => Change::Missed { position: index + 1, was, now: Item::NIL },
        });
    }
    changes.extend(reordered.then_some(Change::Reorder));

    insertions.sort_by_key(|&(before, _)| before);
    let mut insertions = insertions.into_iter().peekable();
    let mut merged = Vec::with_capacity(live.len());
    for at in 0..=live.len() {
        merged.extend(std::iter::from_fn(|| insertions.next_if(|&(before, _)| before == at)).map(|(_, item)| item));
        merged.extend(kept.get(at).copied().flatten());
    }
    merged
}
