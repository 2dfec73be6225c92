-- Reload, step three: what was declared differently takes its new value, and the rest keeps what play made of it.

local native = require "lib.native"
local order = require "lib.order"
local pairing = require "lib.pairing"
local sandbox = require "lib.sandbox"
local survey = require "lib.survey"
local tables = require "lib.tables"
local text = require "lib.text"

local type, next, rawget, rawset, rawequal, math_type = type, next, rawget, rawset, rawequal, math.type

local merge = {}

---What the merges of one reload add up to.
---@class ruleyard.Outcome
---@field successors table<any, any> What replaces each old function and handle.
---@field changed string[]
---@field dropped string[]

---@class ruleyard.Merging
---@field new ruleyard.Survey
---@field old ruleyard.Survey
---@field pairs ruleyard.Pairs
---@field outcome ruleyard.Outcome
---@field live fun(value: any): any What stands for a new value from now on.

---@param value any
---@param successors table<any, any>
---@return any
function merge.latest(value, successors)
  while successors[value] do value = successors[value] end
  return value
end

---Whether a function was made for the script by a library, as `coroutine.wrap` and `gmatch` do.
---@param fn function
---@return boolean
local function is_opaque(fn) return native.age(fn) > native.age(sandbox.enter) and not survey.definition(fn) end

---Whether two values are the same declaration. What cannot be looked into, such as a coroutine, counts as the same.
---@param a any
---@param b any
---@param successors table<any, any>
---@return boolean
local function alike(a, b, successors)
  if rawequal(a, b) then return math_type(a) == math_type(b) end
  local kind = type(a)
  if kind ~= type(b) then return false end
  if kind == "number" then return a ~= a and b ~= b end
  if kind == "table" then return tables.thaw(a) ~= a and text.show(a) == text.show(b) end
  a, b = merge.latest(a, successors), merge.latest(b, successors)
  if a == b or kind == "thread" then return true end
  return kind == "function" and is_opaque(a) and is_opaque(b)
end

---@param value any
---@return string
local function brief(value) return text.show(value, { left = 6, depth = 4, open = {} }) end

---@param outcome ruleyard.Outcome
---@param name any
---@param was any
---@param now any
---@param played any
local function note(outcome, name, was, now, played)
  name = pairing.name_of(name)
  if type(now) == "function" or type(was) == "function" or string.find(name, "^prefabs") then return end
  outcome.changed[#outcome.changed + 1] = name .. " " .. brief(was) .. " → " .. brief(now)
  if not alike(played, was, outcome.successors) and not alike(played, now, outcome.successors) then
    outcome.dropped[#outcome.dropped + 1] = name .. " was " .. brief(played)
  end
end

---@param a table
---@param b table
---@param successors table<any, any>
---@return boolean
local function same_list(a, b, successors)
  for place = 1, math.max(rawlen(a), rawlen(b)) do
    if not alike(rawget(a, place), rawget(b, place), successors) then return false end
  end
  return true
end

---@param a table
---@param b table
---@return boolean
local function identical(a, b)
  for key, value in next, a do
    local other = b[key]
    if not rawequal(value, other) or math_type(value) ~= math_type(other) then return false end
  end
  for key in next, b do
    if a[key] == nil then return false end
  end
  return true
end

---@param merging ruleyard.Merging
---@param t table The new table.
---@param now table What it declares, in live values.
local function merge_table(merging, t, now)
  local target, meta = merging.pairs.old[t], merging.new.metas[t]
  meta = meta and merging.live(meta)
  if not rawequal(meta, merging.old.metas[target]) then debug.setmetatable(target, meta) end
  if identical(now, merging.old.tables[target]) then return end
  local name, outcome = merging.pairs.names[t], merging.outcome
  local successors, was = outcome.successors, {}
  for key, value in next, merging.old.tables[target] do was[merge.latest(key, successors)] = value end
  local whole = 0
  if not same_list(now, was, successors) and not same_list(target, was, successors) then
    whole = math.max(rawlen(now), rawlen(was), rawlen(target))
    note(outcome, name, was, now, target)
    for place = 1, whole do rawset(target, place, now[place]) end
  end
  local edited = {}
  for _, side in ipairs { now, was } do
    for key in next, side do
      local listed = math_type(key) == "integer" and key >= 1 and key <= whole
      if not listed and not alike(now[key], was[key], successors) then edited[key] = true end
    end
  end
  for _, key in ipairs(next(edited) == nil and edited or order.keys(edited)) do
    note(outcome, { name, key }, was[key], now[key], rawget(target, key))
    rawset(target, key, now[key])
  end
end

---@param merging ruleyard.Merging
---@param baseline ruleyard.Survey
---@param applying boolean
local function merge_tables(merging, baseline, applying)
  local new, live, olds = merging.new, merging.live, merging.pairs.old
  for t, copy in next, new.tables do
    local now, target, meta = copy, olds[t] or t, new.metas[t]
    if not new.flat[t] then
      now = {}
      for key, value in next, copy do now[live(key)] = live(value) end
    end
    baseline.tables[target], baseline.uses[target] = now, new.uses[t]
    if meta then baseline.metas[target] = live(meta) end
    if not olds[t] then
      for key in next, t do rawset(t, key, nil) end
      for key, value in next, now do rawset(t, key, value) end
      debug.setmetatable(t, baseline.metas[t])
    end
  end
  for _, t in ipairs(applying and merging.pairs.list or {}) do merge_table(merging, t, baseline.tables[olds[t]]) end
end

---@param merging ruleyard.Merging
---@param baseline ruleyard.Survey
---@param applying boolean
local function merge_cells(merging, baseline, applying)
  local new, olds, outcome = merging.new, merging.pairs.old, merging.outcome
  for place, cell in ipairs(new.cell_list) do
    local now, was = merging.live(cell.value), olds[cell]
    if not was then
      debug.setupvalue(cell.holder, cell.index, now)
    elseif applying and not alike(now, was.value, outcome.successors) then
      note(outcome, cell.name, was.value, now, select(2, debug.getupvalue(was.holder, was.index)))
      debug.setupvalue(was.holder, was.index, now)
    end
    local id = (was or cell).id
    baseline.cells[id] = {
      id = id, name = cell.name, file = cell.file, holder = cell.holder, index = cell.index, value = now,
    }
    baseline.cell_list[place] = baseline.cells[id]
  end
  -- Joining frees the new cells, and the collector could give their ids to others.
  local joins = {}
  for _, fn in ipairs(new.function_list) do
    for index = 1, debug.getinfo(fn, "u").nups do
      local was = olds[new.cells[debug.upvalueid(fn, index)] or joins]
      if was then joins[#joins + 1] = { fn, index, was.holder, was.index } end
    end
  end
  for _, join in ipairs(joins) do debug.upvaluejoin(join[1], join[2], join[3], join[4]) end
end

---Keeps the variables that this text no longer has, in case the next one has them again.
---@param merging ruleyard.Merging
---@param baseline ruleyard.Survey
local function retire(merging, baseline)
  local old, open = merging.old, {}
  local only = pairing.unique(old.cell_list, pairing.cell_key)
  local in_use = pairing.unique(baseline.cell_list, pairing.cell_key)
  for _, cell in ipairs(old.cell_list) do
    local key = pairing.cell_key(cell)
    if not merging.pairs.taken[cell] and only[key] and in_use[key] == nil then
      baseline.cells[cell.id], baseline.cell_list[#baseline.cell_list + 1] = cell, cell
      cell.value = merge.latest(cell.value, merging.outcome.successors)
      open[#open + 1] = old.tables[cell.value] and cell.value or nil
    end
  end
  for _, t in ipairs(open) do
    if not baseline.tables[t] then
      baseline.tables[t], baseline.metas[t], baseline.uses[t] = old.tables[t], old.metas[t], old.uses[t]
      for _, value in next, old.tables[t] do open[#open + 1] = old.tables[value] and value or nil end
    end
  end
end

---Makes `new` the successor of `old`, and returns the next baseline: what `new` declared, in live values.
---@param new ruleyard.Survey
---@param old ruleyard.Survey
---@param ties ruleyard.Ties
---@param outcome ruleyard.Outcome
---@param applying boolean False to learn only which live values `new` stands for.
---@return ruleyard.Survey
function merge.apply(new, old, ties, outcome, applying)
  local links, handles, successors = ties.links, ties.live, outcome.successors
  local found = pairing.find(new, old, ties)
  local function live(value)
    return handles[value] or found.vectors[value] or new.tables[value] and found.old[value] or value
  end
  local merging, baseline = { new = new, old = old, pairs = found, outcome = outcome, live = live }, survey.empty()

  for _, fn in ipairs(new.function_list) do
    local before, definition = found.old[fn], new.functions[fn]
    if before then
      successors[before] = fn
      order.inherit(fn, before)
      text.inherit(fn, before)
      local rewritten = applying and definition.name and definition.hash ~= old.functions[before].hash
      if rewritten then outcome.changed[#outcome.changed + 1] = "the code of " .. definition.name end
    end
  end
  merge_tables(merging, baseline, applying)
  merge_cells(merging, baseline, applying)
  baseline.functions, baseline.function_list, baseline.realm = new.functions, new.function_list, old.realm
  for _, link in ipairs(links) do
    baseline.code[link.live], baseline.data[link.live] = new.code[link.new], live(new.data[link.new])
  end
  if old.realm then retire(merging, baseline) end
  return baseline
end

return merge
