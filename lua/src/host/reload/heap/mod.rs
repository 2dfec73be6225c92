//! The Lua side of a reload.
//!
//! A declaration's values are copied as it ends ([`snapshot`]). The new copy is laid beside the old ([`pairing`]), and
//! what differs is written into the live values ([`merge`]). Each value that gives way to another has a *replacement*,
//! which a last [`walk`] of the heap puts wherever the value is held.

pub(super) mod backup;
pub(super) mod code;
pub(super) mod identify;
pub(super) mod inputs;
mod lists;
pub(super) mod merge;
pub(super) mod names;
pub(super) mod pairing;
mod signatures;
pub(super) mod snapshot;
pub(super) mod walk;

use std::cell::RefCell;

use ruleyard_runtime::{DVec3, Id};

use super::align::signature;
use crate::engine::{Engine, Root};
use crate::vm::pool::{Item, Pool, Type};
use code::Code;

/// Something for each value that has an identity. It is the default until it is set.
#[derive(Clone, Default)]
struct PerItem<T>(Vec<T>);

impl<T: Copy + Default> PerItem<T> {
    fn get(&self, item: Item) -> T {
        self.0.get(item.index()).copied().unwrap_or_default()
    }

    fn set(&mut self, item: Item, value: T) {
        if self.0.len() <= item.index() {
            self.0.resize(item.index() + 1, T::default());
        }
        self.0[item.index()] = value;
    }
}

pub(super) struct Heap<'a> {
    pub engine: &'a Engine,
    pub pool: Pool<'a>,
    pub code: Code,
    replacements: RefCell<PerItem<Item>>,
}

impl<'a> Heap<'a> {
    pub fn new(engine: &'a Engine) -> Self {
        Self { engine, pool: engine.lua().pool(), code: Code::default(), replacements: RefCell::default() }
    }

    pub fn stored(&self, table: Root, id: Id) -> Item {
        if id == Id::NOTHING { Item::NIL } else { self.pool.add(self.engine.stored(table, id)) }
    }

    pub fn sandbox_table(&self, name: &str) -> Item {
        self.pool.add(self.engine.sandbox_table(name))
    }

    pub fn text(&self, string: Item) -> String {
        self.pool.value(string).as_name().into_owned()
    }

    fn replacement_of(&self, item: Item) -> Option<Item> {
        Some(self.replacements.borrow().get(item)).filter(|replacement| !replacement.is_nil())
    }

    /// What stands for a value from now on.
    pub fn resolve(&self, mut item: Item) -> Item {
        while let Some(replacement) = self.replacement_of(item) {
            item = replacement;
        }
        item
    }

    /// Has what stands for `replacement` stand for `item` too.
    pub fn redirect(&self, item: Item, replacement: Item) {
        let [item, replacement] = [item, replacement].map(|item| self.resolve(item));
        if item != replacement && !item.is_nil() && !replacement.is_nil() {
            self.replacements.borrow_mut().set(item, replacement);
        }
    }

    /// Has a function take the place of a live one, with its rank as a key and the number that it is shown by.
    fn replace_function(&self, live: Item, replacement: Item) {
        let [old, new] = [live, replacement].map(|function| self.pool.value(function));
        let (ranks, numbers) = (self.engine.lua().ranks(), self.engine.table(Root::Numbers));
        ranks.set_object(&new, ranks.get(&old).as_integer().unwrap_or_else(|| self.pool.age(live)));
        if let Some(number) = numbers.get(&old).as_integer() {
            numbers.set_object(&new, number);
        }
        self.redirect(live, replacement);
    }

    /// A number that two values share if they are, or will be, the same. Vectors are the same if their parts are.
    fn token(&self, item: Item) -> u64 {
        if self.pool.type_of(item) == Type::Vector {
            return signature(self.pool.value(item).read::<DVec3>().map(|vector| vector.to_array().map(f64::to_bits)));
        }
        signature(self.resolve(item))
    }

    pub fn equivalent(&self, a: Item, b: Item) -> bool {
        a == b || self.token(a) == self.token(b)
    }
}
