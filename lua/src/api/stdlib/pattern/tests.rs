//! Our matcher against Lua's own, which our library's globals still have.

use proptest::prelude::*;

use crate::api::bindings;
use crate::engine::Engine;
use crate::engine::setup::Setup;
use crate::formats::files::Files;
use crate::vm::ToLua;

/// Gives the first call whose results or error differ, or nil.
const COMPARE: &str = r##"
local text, pattern, template, number = ...
local native = require "lib.native"
local ours = { find = native.patterns.find, match = native.patterns.match, gmatch = native.patterns.gmatch }
ours.gsub = require("lib.text").gsub
local function outcome(call, library)
  local results = table.pack(pcall(call, library))
  for i = 1, results.n do results[i] = tostring(results[i]) end
  return table.concat(results, "|")
end
local function all(...)
  local found = {}
  for a, b, c in ... do found[#found + 1] = ("%s,%s,%s"):format(a, b, c) end
  return table.concat(found, ";")
end
local function listed(...) return (("%q,"):rep(select("#", ...))):format(...) end
local by_key = { a = "A", b = false, [1] = 1.5, [""] = "-", ["("] = {} }
local proxy = setmetatable({}, { __index = function(_, key) return key ~= "b" and "<" .. key .. ">" end })
for name, call in next, {
  find = function(s) return listed(s.find(text, pattern, number)) end,
  plain = function(s) return listed(s.find(text, pattern, number, true)) end,
  match = function(s) return listed(s.match(text, pattern, number)) end,
  gmatch = function(s) return all(s.gmatch(text, pattern, number)) end,
  template = function(s) return listed(s.gsub(text, pattern, template, number)) end,
  table = function(s) return listed(s.gsub(text, pattern, by_key, number)) end,
  proxy = function(s) return listed(s.gsub(text, pattern, proxy)) end,
  call = function(s) return listed(s.gsub(text, pattern, function(...) return ... ~= "a" and listed(...) end, number)) end,
} do
  local expected, actual = outcome(call, string), outcome(call, ours)
  if expected ~= actual then return ("%s: expected %s, got %s"):format(name, expected, actual) end
end"##;

fn difference(arguments: [&dyn ToLua; 4]) -> Option<String> {
    thread_local! {
        static ENGINE: std::rc::Rc<Engine> = Engine::new(Setup::new(Files::in_memory("", [])), bindings).unwrap();
    }
    ENGINE.with(|engine| {
        let lua = engine.lua();
        let found = lua.call(&lua.compile("=test", COMPARE, &lua.globals()).unwrap(), &arguments).unwrap();
        found.as_string().map(|text| text.to_string_lossy().into_owned())
    })
}

const TEXT: &str = r"[aab1 ()\]%^$.\x00\x0bé-]{0,12}";
const TEMPLATE: &str = "(%[0-3%]|[x%]){0,3}";

proptest! {
    #![proptest_config(crate::fuzzing::seeded(3000))]

    #[test]
    fn likely_patterns_agree(
        text in TEXT,
        pattern in r"\^?(\(?([ab.]|%[adspwzADSW(%]|\[\^?(a-b|%d|[\]ab(-]){1,3}\])[*+?-]?\)?|\(\)|%[12]|%b\(\)|%baa|%f\[%w\]){0,4}\$?",
        template in TEMPLATE,
        number in proptest::option::of(-14_i64..14),
    ) {
        prop_assert_eq!(difference([&text, &pattern, &template, &number]), None);
    }

    #[test]
    fn any_pattern_agrees(text in TEXT, pattern in r"[ab1f0^$()%%.\[\[\]\]*+?\x00-]{0,9}", template in TEMPLATE) {
        prop_assert_eq!(difference([&text, &pattern, &template, &None::<i64>]), None);
    }
}

#[test]
fn every_class_has_the_same_bytes() {
    let bytes: Vec<u8> = (0..=255).collect();
    for letter in 0..=255 {
        for pattern in [&[b'%', letter][..], &[b'[', b'^', b'%', letter, b']']] {
            assert_eq!(difference([&&*bytes, &pattern, &"", &None::<i64>]), None, "{pattern:?}");
        }
    }
}

#[test]
fn the_limits_are_the_same() {
    let text = "a".repeat(300);
    let patterns = [("a?", 198..202), ("(a)", 31..35), ("()", 31..35)];
    for pattern in patterns.into_iter().flat_map(|(item, counts)| counts.map(|count| item.repeat(count))) {
        assert_eq!(difference([&text, &pattern, &"", &None::<i64>]), None);
    }
}

#[test]
fn arguments_are_converted_and_refused_alike() {
    let values: [&dyn ToLua; 8] = [&None::<i64>, &true, &12_i64, &1.5, &"2", &"x", &i64::MIN, &i64::MAX];
    for position in 0..4 {
        for value in values {
            let mut arguments: [&dyn ToLua; 4] = [&"x12 1.5", &"%d", &"y", &1_i64];
            arguments[position] = value;
            assert_eq!(difference(arguments), None);
        }
    }
}
