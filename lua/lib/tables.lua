-- Tables that the bindings hand out, copy and let go of.

local native = require "lib.native"

local tables = {}

---@type table<table, table>
local contents = native.frozen_contents

local FROZEN = { __metatable = "frozen" }

function FROZEN.__index(view, key) return contents[view][key] end

function FROZEN.__len(view) return #contents[view] end

function FROZEN.__pairs(view) return native.pairs(contents[view]) end

function FROZEN.__newindex(_, key)
  local name = native.tostring(key)
  error("writing `" .. name .. "` of this copy would change nothing; assign the whole option instead", 2)
end

---A view of `t` that refuses writes.
---@param t table
---@return table
function tables.freeze(t)
  local view = setmetatable({}, FROZEN)
  contents[view] = t
  return view
end

---@param value any
---@return boolean
local function is_plain(value) return type(value) == "table" and debug.getmetatable(value) == nil end

---A copy of `t`, and of the plain tables within it.
---@param t table
---@param copies table<table, table>
---@return table
local function copy(t, copies)
  local result = {}
  copies[t] = result
  for _, key in ipairs(native.keys(t)) do
    local value = rawget(t, key)
    if is_plain(value) then value = copies[value] or copy(value, copies) end
    result[key] = value
  end
  return result
end

---@param under table
---@param over table
local function overlay(under, over)
  for _, key in ipairs(native.keys(over)) do
    local value = rawget(over, key)
    if is_plain(value) and is_plain(under[key]) and value[1] == nil and under[key][1] == nil then
      overlay(under[key], value)
    else
      under[key] = value
    end
  end
end

---The `data` of a new instance: a deep copy of its prefab's, with its spawn's laid over that.
---@param prefab? table
---@param spawn? table
---@return table
function tables.instance_data(prefab, spawn)
  prefab = contents[prefab] or prefab
  spawn = contents[spawn] or spawn
  local data = prefab and copy(prefab, {}) or {}
  if spawn then overlay(data, spawn) end
  return setmetatable(data, debug.getmetatable(spawn) or debug.getmetatable(prefab))
end

---Lets go of the handles of things that have gone, and returns the indexes of those that a script still holds.
---@param handles table<integer, any>
---@param side_tables table<integer, any>[] What else is kept by index.
---@param links table<integer, integer[]> For each index to let go of, the indexes that can be reached from it.
---@return table<integer, boolean>
function tables.release_handles(handles, side_tables, links)
  local side_values, held = native.weak_keys(), native.weak_values()
  local function pack(index)
    local kept = { reached = {} }
    for i, other in ipairs(links[index]) do kept.reached[i] = handles[other] or held[other] end
    for i, side_table in ipairs(side_tables) do kept[i], side_table[index] = side_table[index], nil end
    side_values[handles[index]], held[index] = kept, handles[index]
  end
  for index in next, links do
    if handles[index] then pack(index) end
  end
  for index in next, links do handles[index] = nil end
  collectgarbage()
  local wanted = {}
  for index, handle in next, held do
    handles[index], wanted[index] = handle, true
    for i, side_table in ipairs(side_tables) do side_table[index] = side_values[handle][i] end
  end
  return wanted
end

---Writes through `__newindex`, which Rust's own writes do not.
---@param target any
---@param key any
---@param value any
function tables.assign(target, key, value) target[key] = value end

return tables
