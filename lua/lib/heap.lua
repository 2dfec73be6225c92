-- Walking all that a script holds: to put it back as it was, or to swap old functions for new.

local merge = require "lib.merge"
local native = require "lib.native"
local survey = require "lib.survey"

local type, next, rawset = type, next, rawset

local heap = {}

local LEADS_ON = { table = true, ["function"] = true, thread = true }

---@class ruleyard.Visitor
---@field table fun(t: table)
---@field cell fun(holder: function, index: integer, value: any)
---@field frame? fun(thread: thread, level: integer, index: integer, value: any)

---@param roots table[]
---@param visitor ruleyard.Visitor
local function walk(roots, visitor)
  local seen, open = {}, {}
  local function meet(value)
    if LEADS_ON[type(value)] and not seen[value] then seen[value], open[#open + 1] = true, value end
  end

  local function walk_function(fn)
    local info = debug.getinfo(fn, "Su")
    if info.what == "C" or info.source == "=ruleyard" then return end
    for index = 1, info.nups do
      local id, _, value = debug.upvalueid(fn, index), debug.getupvalue(fn, index)
      if not seen[id] then
        seen[id] = true
        meet(value)
        visitor.cell(fn, index, value)
      end
    end
  end

  local function walk_thread(thread)
    for level = 0, math.maxinteger do
      local info = debug.getinfo(thread, level, "fS")
      if not info then return end
      meet(info.func)
      for index = 1, info.source == "=ruleyard" and 0 or 255 do
        local name, value = debug.getlocal(thread, level, index)
        if not name or info.what == "C" then break end
        meet(value)
        if visitor.frame then visitor.frame(thread, level, index, value) end
      end
    end
  end

  for _, root in ipairs(roots) do meet(root) end
  while #open > 0 do
    local value = table.remove(open)
    if type(value) == "table" then
      for key, item in next, value do
        if LEADS_ON[type(key)] then meet(key) end
        if LEADS_ON[type(item)] then meet(item) end
      end
      meet(debug.getmetatable(value))
      visitor.table(value)
    elseif type(value) == "function" then
      walk_function(value)
    elseif value ~= coroutine.running() then
      walk_thread(value)
    end
  end
end

heap.walk = walk

---Returns a function that puts every table and variable back as it is now.
---@param roots table[]
---@return fun()
function heap.remember_values(roots)
  local copies, metas, cells = {}, {}, {}
  walk(roots, {
    table = function(t)
      local copy = {}
      for key, value in next, t do copy[key] = value end
      copies[t], metas[t] = copy, debug.getmetatable(t)
    end,
    cell = function(holder, index, value) cells[#cells + 1] = { holder, index, value } end,
  })
  return function()
    for t, copy in next, copies do
      for key in next, t do
        if copy[key] == nil then rawset(t, key, nil) end
      end
      for key, value in next, copy do rawset(t, key, value) end
      debug.setmetatable(t, metas[t])
    end
    for _, cell in ipairs(cells) do debug.setupvalue(cell[1], cell[2], cell[3]) end
  end
end

---Puts each successor wherever what it replaces is held.
---@param roots table[]
---@param successors table<any, any>
---@param in_frames boolean Whether to reach into waiting handlers too.
function heap.replace(roots, successors, in_frames)
  local latest = merge.latest
  walk(roots, {
    table = function(t)
      local moved
      for key, value in next, t do
        if successors[value] then rawset(t, key, latest(value, successors)) end
        if successors[key] then
          moved = moved or {}
          moved[#moved + 1] = key
        end
      end
      for _, key in ipairs(moved or {}) do
        local heir = latest(key, successors)
        if rawget(t, heir) == nil then rawset(t, heir, rawget(t, key)) end
        rawset(t, key, nil)
      end
    end,
    cell = function(holder, index, value)
      if successors[value] then debug.setupvalue(holder, index, latest(value, successors)) end
    end,
    frame = in_frames and function(thread, level, index, value)
      if successors[value] then debug.setlocal(thread, level, index, latest(value, successors)) end
    end or nil,
  })
end

---The text of each callback, from when its line numbers were still right.
---@type table<function, ruleyard.Definition>
local definitions = native.weak_keys()

---The functions that a callback is, or that a waiting coroutine is in the middle of.
---@param callback function|thread
---@return function[]
local function functions_of(callback)
  if type(callback) == "function" then return { callback } end
  local found = {}
  for level = 0, math.maxinteger do
    local info = debug.getinfo(callback, level, "f")
    if not info then break end
    found[level + 1] = info.func
  end
  return found
end

heap.functions_of = functions_of

---Notes the text of some callbacks, before the files change.
---@param callbacks table<any, function|thread>
function heap.remember(callbacks)
  for _, callback in next, callbacks do
    for _, fn in ipairs(functions_of(callback)) do definitions[fn] = definitions[fn] or survey.definition(fn) end
  end
end

---How many callbacks run text that the files no longer hold.
---@param callbacks table<any, function|thread>
---@return integer
function heap.count_stale(callbacks)
  local count = 0
  for _, callback in next, callbacks do
    for _, fn in ipairs(functions_of(callback)) do
      local was = definitions[fn]
      if was and not native.still_written(was.file, was.hash) then
        count = count + 1
        break
      end
    end
  end
  return count
end

return heap
