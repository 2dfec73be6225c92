-- Reload, step two: which new table, function and variable stands for which old one.

local native = require "lib.native"
local order = require "lib.order"
local text = require "lib.text"

local type, rawget, get_upvalue, upvalue_id = type, rawget, debug.getupvalue, debug.upvalueid

local pairing = {}

---A thing of the new declaration that has code or data, as three handles.
---@class ruleyard.Link
---@field new any Its own.
---@field old any That of the thing that it matched, if any.
---@field live any That of the thing that stands for it from now on.

---How the things of the new declaration stand to those of the old.
---@class ruleyard.Ties
---@field live table<any, any> For each new handle, the one that stands for it from now on.
---@field replaced table<any, any> For a new handle, the one that it matched, if that is not the live one.
---@field links ruleyard.Link[]

---@class ruleyard.Pairs
---@field old table<any, any> For a new table, function or cell, the old one.
---@field vectors table<any, any> For a new vector that is a key, the old one.
---@field taken table<any, boolean> The old ones that are spoken for.
---@field names table<table, any> What to call each new table: see `name_of`.
---@field list table[] The new tables that are paired, in a fixed order.

---Names are needed only for what has changed, so until then they are a string, a handle for its `data`, or the name
---of a table and a key.
---@param name any
---@return string
function pairing.name_of(name)
  if type(name) == "string" then return name end
  if type(name) == "userdata" then return name.path .. ".data" end
  local key = name[2]
  name = pairing.name_of(name[1])
  if type(key) ~= "string" then return name .. "[" .. text.show(key) .. "]" end
  return name == "" and key or name .. "." .. key
end

---Groups by a key, keeping only the keys that one item has.
---@param list any[]
---@param key_of fun(item: any): string?
---@return table<string, any>
function pairing.unique(list, key_of)
  local only = {}
  for _, item in ipairs(list) do
    local key = key_of(item)
    if key then only[key] = only[key] == nil and item end
  end
  return only
end

---@param cell ruleyard.Cell
---@return string
function pairing.cell_key(cell) return cell.file .. ":" .. cell.name end

---What a key that a declaration made must share with its counterpart; nil for any other key.
---@param key any
---@param survey ruleyard.Survey
---@return string?
local function sort_of_key(key, survey)
  if type(key) == "userdata" then
    return native.type(key) == "vec" and string.pack("ddd", key.x, key.y, key.z) or nil
  end
  return survey.tables[key] and "table" or survey.functions[key] and "function " .. (survey.functions[key].name or "")
end

---Walks the two surveys side by side, from their roots.
---@param new ruleyard.Survey
---@param old ruleyard.Survey
---@param ties ruleyard.Ties
---@return ruleyard.Pairs
function pairing.find(new, old, ties)
  local found = { old = {}, vectors = {}, taken = {}, names = {}, list = {} }
  local olds, taken = found.old, found.taken
  local open, done, doubts, votes, odd_keys = {}, 0, {}, {}, {}
  local oddly_keyed = {}

  local function join(a, b, name)
    if olds[a] or taken[b] then return end
    olds[a], taken[b], found.names[a] = b, true, name
    if not new.flat[a] or new.metas[a] then open[#open + 1] = a end
    if new.tables[a] then found.list[#found.list + 1] = a end
  end

  -- One route proves little about a value that has several: after `state = idle` becomes `state = chase`, chase is
  -- still chase. So functions must agree in name, and shared tables wait for the votes of all their routes.
  local function meet(a, b, name, key)
    local kind = type(a)
    if kind ~= type(b) or olds[a] or taken[b] then return end
    if kind == "function" then
      if new.functions[a] and old.functions[b] and new.functions[a].name == old.functions[b].name then join(a, b) end
    elseif kind == "table" and new.tables[a] and old.tables[b] then
      name = key == nil and name or { name, key }
      local uses = new.uses[a] + (old.uses[b] or 1)
      if uses == 2 then return join(a, b, name) end
      votes[a] = votes[a] or {}
      if not votes[a][b] then
        votes[a][b] = { a, b, name, uses = uses, count = 0 }
        doubts[#doubts + 1] = votes[a][b]
      end
      votes[a][b].count = votes[a][b].count + 1
    end
  end

  local function join_cells(a, b)
    if not a or not b or olds[a] or taken[b] then return end
    olds[a], taken[b] = b, true
    meet(a.value, b.value, a.name)
  end

  local function meet_upvalues(a, b)
    local by_name = {}
    for index = 1, debug.getinfo(b, "u").nups do by_name[get_upvalue(b, index)] = old.cells[upvalue_id(b, index)] end
    for index = 1, debug.getinfo(a, "u").nups do
      join_cells(new.cells[upvalue_id(a, index)], by_name[get_upvalue(a, index)])
    end
  end

  local function meet_fields(a, b)
    local ours, theirs, name = new.tables[a], old.tables[b], found.names[a]
    for _, key in ipairs(order.branches(ours)) do
      if sort_of_key(key, new) then
        if oddly_keyed[#oddly_keyed] ~= a then oddly_keyed[#oddly_keyed + 1] = a end
        odd_keys[#odd_keys + 1] = { key, ours[key], theirs, name }
      else
        meet(ours[key], rawget(theirs, ties.replaced[key] or ties.live[key] or key), name, key)
      end
    end
    if new.metas[a] then meet(new.metas[a], old.metas[b], name, "(metatable)") end
  end

  local function follow()
    repeat
      while done < #open do
        done = done + 1
        local a = open[done]
        if type(a) == "function" then meet_upvalues(a, olds[a]) else meet_fields(a, olds[a]) end
      end
      for _, entry in ipairs(odd_keys) do
        local old_key = olds[entry[1]] or found.vectors[entry[1]]
        if old_key then meet(entry[2], rawget(entry[3], old_key), entry[4], "…") end
      end
      local round = doubts
      doubts, votes = {}, {}
      order.sort(round, function(a, b) return a.count > b.count or (a.count == b.count and a.uses < b.uses) end)
      for _, doubt in ipairs(round) do join(doubt[1], doubt[2], doubt[3]) end
    until done == #open
  end

  -- A key that no other route reaches is known only by its place among its like.
  local function join_lone_keys(a)
    local spare, keys = {}, order.branches(old.tables[olds[a]])
    for place = #keys, 1, -1 do
      local sort = not taken[keys[place]] and sort_of_key(keys[place], old)
      if sort then
        spare[sort] = spare[sort] or {}
        table.insert(spare[sort], keys[place])
      end
    end
    for _, key in ipairs(order.branches(new.tables[a])) do
      local alike = not olds[key] and not found.vectors[key] and spare[sort_of_key(key, new) or spare]
      local other = alike and table.remove(alike)
      if other and type(key) == "userdata" then
        found.vectors[key], taken[other] = other, true
      elseif other then
        join(key, other, { found.names[a], "(key)" })
      end
    end
  end

  if new.realm and old.realm then
    for _, root in ipairs { "env", "modules", "strings", "prefabs" } do
      join(new.realm[root], old.realm[root], root == "env" and "" or root)
    end
  end
  for _, link in ipairs(ties.links) do
    local code, old_code = new.code[link.new], old.code[link.old]
    if code and old_code and new.functions[code] and old.functions[old_code] then
      meet(code, old_code)
      if not olds[code] then meet_upvalues(code, old_code) end
    end
    if new.data[link.new] and link.old == link.live then
      meet(new.data[link.new], old.data[link.old], link.live)
    end
  end
  follow()

  local old_cells = pairing.unique(old.cell_list, pairing.cell_key)
  local new_cells = pairing.unique(new.cell_list, pairing.cell_key)
  for _, cell in ipairs(new.cell_list) do
    local key = pairing.cell_key(cell)
    if new_cells[key] then join_cells(cell, old_cells[key]) end
  end
  local function function_key(fn)
    local definition = new.functions[fn] or old.functions[fn]
    return definition.name and definition.file .. ":" .. definition.name
  end
  local old_functions = pairing.unique(old.function_list, function_key)
  local new_functions = pairing.unique(new.function_list, function_key)
  for _, fn in ipairs(new.function_list) do
    local key = function_key(fn)
    if new_functions[key] and old_functions[key] then join(fn, old_functions[key]) end
  end
  follow()
  local joined = 0
  while joined < #oddly_keyed do
    for place = joined + 1, #oddly_keyed do join_lone_keys(oddly_keyed[place]) end
    joined = #oddly_keyed
    follow()
  end
  return found
end

return pairing
