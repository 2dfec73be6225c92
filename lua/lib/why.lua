-- The local variable that `ruleyard why` watches.

local heap = require "lib.heap"

local why = {}

---A function that uses the variable, and which of its upvalues that is.
---@type function?, integer
local holder, index = nil, 0

---@param fn function
---@param at integer
---@return boolean # Whether that is another variable than before.
local function watch(fn, at)
  local same = holder and debug.upvalueid(holder, index) == debug.upvalueid(fn, at)
  holder, index = fn, at
  return not same
end

---Watches a variable of this name that a function under `roots` uses.
---@param roots table[]
---@param name string
---@return boolean
function why.bind(roots, name)
  local found, found_at, kept = nil, 0, false
  heap.each_variable(roots, function(fn, at)
    if debug.getupvalue(fn, at) ~= name then return end
    kept = kept or holder ~= nil and debug.upvalueid(holder, index) == debug.upvalueid(fn, at)
    found, found_at = fn, at
  end)
  return not kept and found ~= nil and watch(found, found_at)
end

---@param fn function
---@param name string
---@param depth integer How many calls further to look.
---@return function?, integer?
local function search(fn, name, depth)
  local info = debug.getinfo(fn, "Su")
  if info.what == "C" or info.source == "=ruleyard" then return nil end
  for at = 1, info.nups do
    if debug.getupvalue(fn, at) == name then return fn, at end
  end
  for at = 1, depth > 0 and info.nups or 0 do
    local _, value = debug.getupvalue(fn, at)
    if type(value) == "function" then
      local found, found_at = search(value, name, depth - 1)
      if found then return found, found_at end
    end
  end
  return nil
end

---Watches the variable of this name that a handler uses, if it uses one.
---@param callbacks (function|thread)[] The handler, or its coroutine if it is waiting.
---@param name string
---@return boolean
function why.bind_in_handler(callbacks, name)
  for _, fn in ipairs(heap.functions_of(callbacks[1])) do
    local found, at = search(fn, name, 2)
    if found and at then return watch(found, at) end
  end
  return false
end

---@return any
function why.read() return holder and (select(2, debug.getupvalue(holder, index))) end

---The names of all the variables that the functions under `roots` use.
---@param roots table[]
---@return table<string, boolean>
function why.names(roots)
  local names = {}
  heap.each_variable(roots, function(fn, at) names[debug.getupvalue(fn, at)] = true end)
  return names
end

return why
