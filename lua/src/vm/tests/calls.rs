//! Errors and panics between Rust and Lua, and the values that Rust holds.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use crate::error::{Error, Result};
use crate::vm::{Budget, Lua, Native, Value};

fn state() -> Rc<Lua> {
    Lua::new(1 << 20, Arc::new(Budget::new(Duration::from_secs(600), None)))
}

/// Runs `text`, which finds `native` as its argument.
fn run<'a>(lua: &'a Lua, text: &str, native: Native) -> Result<Value<'a>> {
    lua.call(&lua.compile("=test", text, &lua.globals())?, &[&lua.function(native)])
}

thread_local! {
    static ALIVE: Cell<i32> = const { Cell::new(0) };
}

/// Counts itself in `ALIVE` until it is dropped.
struct Counted;

impl Counted {
    fn new() -> Self {
        ALIVE.set(ALIVE.get() + 1);
        Self
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        ALIVE.set(ALIVE.get() - 1);
    }
}

#[test]
fn a_panic_gets_out_past_every_pcall_and_the_state_still_works() {
    let lua = state();
    let script = "local native = ... for _ = 1, 3 do pcall(pcall, native) went_on = true end";
    let panic = catch_unwind(AssertUnwindSafe(|| run(&lua, script, |_| panic!("ours")).map(drop))).unwrap_err();
    assert_eq!(panic.downcast_ref(), Some(&"ours"));
    assert!(lua.globals().get("went_on").is_nil());
    assert_eq!(run(&lua, "return (...)() + 1", |frame| frame.give(1_i64)).unwrap().as_integer(), Some(2));
}

#[test]
fn no_error_skips_a_destructor() {
    let natives: [Native; 4] = [
        |_| Err(Error::new(format!("{}", size_of_val(&Counted::new())))),
        |frame| {
            let _counted = Counted::new();
            frame.give(frame.lua().call(frame.get(0).as_function().unwrap(), &[])?)
        },
        |frame| {
            let _counted = Counted::new();
            frame.call(frame.get(0), &[], 0, |frame| frame.give(true))
        },
        |frame| {
            let _counted = Counted::new();
            frame.give(frame.lua().list((0..100_000_i64).map(|_| frame.lua().table())))
        },
    ];
    let lua = state();
    for native in natives {
        for failure in ["error()", "local s = 'x' while true do s = s .. s end", "local function f() f() end f()"] {
            assert!(run(&lua, &format!("(...)(function() {failure} end)"), native).is_err());
            assert_eq!(ALIVE.get(), 0, "{failure}");
        }
    }
}

#[test]
fn what_rust_holds_outlives_any_collection() {
    let lua = state();
    let held: Vec<_> = (0..1000).map(|index| lua.list([format!("{index:050}")])).collect();
    let churn = "for _ = 1, 3 do collectgarbage() for i = 1, 2000 do local _ = { ('%050d'):format(-i) } end end";
    run(&lua, churn, |frame| frame.give(true)).unwrap();
    for (index, list) in held.iter().enumerate() {
        assert_eq!(list.get_index(1).as_name(), format!("{index:050}"));
    }
}

#[test]
fn a_native_may_give_more_results_than_a_stack_has_room_for() {
    let lua = state();
    let give_many: Native = |frame| (0..frame.integer(0)).try_for_each(|index| frame.push(index)).and(frame.done());
    assert_eq!(run(&lua, "return select('#', (...)(5000))", give_many).unwrap().as_integer(), Some(5000));
    assert_eq!(run(&lua, "(...)(2000000)", give_many).map(drop).unwrap_err().message, "test:1: stack overflow");
}

#[test]
#[should_panic = "the heap is in use"]
fn the_heap_is_not_put_back_under_a_value_that_rust_holds() {
    let lua = state();
    let image = lua.image();
    let _held = lua.table();
    lua.restore(&image);
}

#[test]
#[should_panic = "a value belongs to one state"]
fn a_value_cannot_be_stored_in_another_state() {
    let [one, other] = [state(), state()];
    one.globals().set_field("stray", other.table());
}
