//! The numbers that `tostring` shows in place of addresses.
//!
//! A script may keep such text, as a key for one. So a declaration that runs again has to give each value the number of
//! the live value that it stands for.

use super::{Engine, Root};
use crate::vm::Value;

const LAST: i64 = 1;

/// The numbers that the declaration under way is to give to the values that it makes.
pub(super) struct Numbering {
    born: i64,
    /// In the order in which it shows them. 0 asks for a number that has not been given out.
    planned: Vec<i64>,
}

impl Engine {
    /// Plans the numbers of the declaration that runs next. Those beyond the plan are new.
    pub fn plan_numbers(&self, planned: &[i64]) {
        self.declaring.borrow_mut().numbering =
            Some(Numbering { born: self.lua.next_age(), planned: planned.to_vec() });
    }

    /// The greatest number that has been given out.
    pub fn last_number(&self) -> i64 {
        self.table(Root::Numbers).get_index(LAST).as_integer().unwrap_or(0)
    }

    /// A value gets its number when it is first shown.
    pub fn number_of(&self, value: &Value) -> i64 {
        let numbers = self.table(Root::Numbers);
        if let Some(number) = numbers.get(value).as_integer() {
            return number;
        }
        let declaring = &mut *self.declaring.borrow_mut();
        let numbering = declaring.numbering.as_ref().filter(|numbering| self.lua.age(value) >= numbering.born);
        let given = &mut declaring.declaration.numbers;
        let planned = numbering.and_then(|numbering| numbering.planned.get(given.len()).copied());
        let number = planned.filter(|&number| number != 0).unwrap_or_else(|| {
            let next = self.last_number() + 1;
            numbers.set_index(LAST, next);
            next
        });
        given.extend(numbering.map(|_| number));
        numbers.set_object(value, number);
        number
    }
}
