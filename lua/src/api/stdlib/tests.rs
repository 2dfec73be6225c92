//! Each standard function that scripts have, against Lua's own, which our library's globals still have.

use crate::api::bindings;
use crate::engine::Engine;
use crate::engine::setup::Setup;
use crate::formats::files::Files;

/// Gives the first call that differs for each function, and how many functions were compared.
const COMPARE: &str = r#"
local sandbox = require "lib.sandbox"
local opened = sandbox.open()
sandbox.enter(opened)
local ours, format, concat = opened.env, string.format, table.concat
local SOURCES = {
  "''",
  "nil", "false", "0", "2", "-1", "0.5", "'2'", "'a%d'", "'%s'", "{}", "{ 3, 1, 2 }", "{ 'b', 1 }", "function(a) return a end",
  "setmetatable({}, { __name = 'Named' })", "coroutine.create(function(...) return ... end)",
}
local makers = {}
for index, source in ipairs(SOURCES) do makers[index] = load("return " .. source) end
local function shown(value)
  if type(value) == "table" then return "{" .. concat({ shown(rawget(value, 1)), shown(rawget(value, 3)) }, ",") .. "}" end
  if type(value) == "string" then return (string.gsub(value, "0x%x+", "address")) end
  if math.type(value) == "float" then return value ~= value and "nan" or format("%.13e", value) end
  return (type(value) == "function" or type(value) == "thread") and type(value) or tostring(value)
end
local function outcome(pcall, call, picks)
  local arguments = {}
  for index, pick in ipairs(picks) do arguments[index] = makers[pick]() end
  local results = table.pack(pcall(call, table.unpack(arguments, 1, #picks)))
  for index = 1, results.n do results[index] = string.gsub(shown(results[index]), "^test:1: ", "") end
  return concat(results, "|") .. (results[1] == "true" and " leaving " .. shown(arguments[1]) or "")
end
local calls = { {} }
for _, picks in ipairs(calls) do
  for pick = 1, #picks < 3 and #SOURCES or 0 do
    calls[#calls + 1] = { table.unpack(picks) }
    table.insert(calls[#calls], pick)
  end
end
local differences, compared = {}, 0
local function compare(path, own, stock, is_departure)
  if own == nil or own == stock or type(stock) ~= "function" or is_departure == true then return end
  compared = compared + 1
  local text = "local results = table.pack(" .. path .. "(...)) return table.unpack(results, 1, results.n)"
  own, stock = load(text, "@test", "t", ours), load(text, "@test", "t", _G)
  for _, picks in ipairs(calls) do
    local sources = {}
    for index, pick in ipairs(picks) do sources[index] = SOURCES[pick] end
    local expected, actual = outcome(pcall, stock, picks), outcome(ours.pcall, own, picks)
    if expected ~= actual and not (is_departure and is_departure(expected, actual, table.unpack(sources))) then
      differences[#differences + 1] = format("%s(%s): expected %s, got %s", path, concat(sources, ", "), expected, actual)
      return
    end
  end
end
local function both_work(expected, actual) return string.match(expected, "^%a+") == string.match(actual, "^%a+") end
local function with_no_argument(_, _, first) return first == nil end
-- As the manual lists them.
local DEPARTURES = {
  print = true, warn = true, require = true, collectgarbage = true, ["math.randomseed"] = true, ["debug.traceback"] = true,
  ["debug.getinfo"] = true, ["debug.setmetatable"] = true,
  ["coroutine.yield"] = true, tostring = with_no_argument, assert = with_no_argument, pcall = with_no_argument,
  pairs = function(expected, actual) return string.find(actual, "table expected") or both_work(expected, actual) end,
  ["table.sort"] = function(_, _, _, before) return before == "false" or before == "function(a) return a end" end,
  next = function(expected) return string.find(expected, "invalid key") end,
  load = function(expected, actual, _, name, mode) return mode or name and both_work(expected, actual) end,
  ["math.random"] = function(expected, actual, _, second, third) return both_work(expected, actual) or third or (second or _) == "nil" end,
}
for name, stock in next, _G do compare(name, ours[name], stock, DEPARTURES[name]) end
for _, library in ipairs { "coroutine", "debug", "math", "string", "table", "utf8" } do
  for name, stock in next, _G[library] do
    compare(library .. "." .. name, ours[library][name], stock, DEPARTURES[library .. "." .. name])
  end
end
table.sort(differences)
return { concat(differences, "\n"), compared }"#;

#[test]
fn results_and_errors_are_luas_own() {
    let engine = Engine::new(Setup::new(Files::in_memory("", [])), bindings).unwrap();
    let lua = engine.lua();
    let found =
        lua.call(&lua.compile("=compare", COMPARE, &lua.globals()).unwrap(), &[]).unwrap().into_table().unwrap();
    assert!(found.get_index(1).as_name().is_empty(), "\n{}", found.get_index(1).as_name());
    assert!(found.get_index(2).as_integer() > Some(30), "few functions were compared");
}
