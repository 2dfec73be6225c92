-- `pairs`, `next` and `table.sort` in an order that is the same in every process.

local native = require "lib.native"

local raw_next, raw_sort, type, rawget, move = next, table.sort, type, rawget, table.move
local age, get_metatable = native.age, debug.getmetatable

local order = {}

---Functions written in C have no age, so they go by name.
---@type table<function, string>
order.builtin_names = {}

local CLASS = { number = 1, boolean = 2, string = 3, builtin = 4, other = 5 }

---A function that a save has put in the place of another keeps its place among keys.
---@type table<function, integer>
local inherited = setmetatable({}, { __mode = "k" })

---@param heir function
---@param old function
function order.inherit(heir, old) inherited[heir] = inherited[old] or age(old) end

---The class of a key, and what orders it within that.
---@param key any
---@return integer, any
local function classify(key)
  local kind = type(key)
  if kind == "string" or kind == "number" then return CLASS[kind], key end
  if kind == "boolean" then return CLASS.boolean, key and 1 or 0 end
  local name = order.builtin_names[key]
  if name then return CLASS.builtin, name end
  return CLASS.other, inherited[key] or age(key)
end

---@param keys any[]
local function sort_mixed(keys)
  local classes, ranks = {}, {}
  for i = 1, #keys do
    local key = keys[i]
    classes[key], ranks[key] = classify(key)
  end
  raw_sort(keys, function(a, b)
    if classes[a] ~= classes[b] then return classes[a] < classes[b] end
    return ranks[a] < ranks[b]
  end)
end

---The keys of a table, in order.
---@param t table
---@param also? any A key to list even if it has been removed.
---@return any[]
function order.keys(t, also)
  local keys, count, kind, is_list = {}, 0, nil, true
  for key in raw_next, t do
    count = count + 1
    keys[count] = key
    if key ~= count then is_list = false end
    if kind ~= type(key) then kind = count == 1 and type(key) or "mixed" end
  end
  if also ~= nil and rawget(t, also) == nil then keys[count + 1], kind, is_list = also, "mixed", false end
  if is_list then return keys end
  if kind == "string" or kind == "number" then raw_sort(keys) else sort_mixed(keys) end
  return keys
end

local NO_KEYS, LEADS_ON = {}, { table = true, ["function"] = true }
local HAS_IDENTITY = { table = true, ["function"] = true, userdata = true }

---The keys of a table that are no plain value, or that hold a table or a function; in order. Most tables have none.
---@param t table
---@return any[]
function order.branches(t)
  local found
  for key, value in raw_next, t do
    if LEADS_ON[type(value)] or HAS_IDENTITY[type(key)] then
      found = found or {}
      found[key] = true
    end
  end
  return found and order.keys(found) or NO_KEYS
end

---@param t any
---@param name string
local function check_table(t, name)
  if type(t) ~= "table" then error("bad argument #1 to '" .. name .. "' (table expected, got " .. type(t) .. ")", 3) end
end

---Takes the keys once and reads the values live, so it skips removed keys and ignores added ones.
---@param t table
---@return function, any, any
function order.pairs(t)
  local meta = get_metatable(t)
  local own = meta and rawget(meta, "__pairs")
  if own then return own(t) end
  check_table(t, "pairs")
  local keys, place = order.keys(t), 0
  return function()
    while true do
      place = place + 1
      local key = keys[place]
      if key == nil then return nil end
      local value = rawget(t, key)
      if value ~= nil then return key, value end
    end
  end, t, nil
end

---The keys of each table that `next` is going through, and the place of each.
---@type table<table, { keys: any[], places: table<any, integer> }>
local walks = setmetatable({}, { __mode = "k" })

---@param t table
---@return any, any
local function first(t)
  local best, best_class, best_rank
  for key in raw_next, t do
    local class, rank = classify(key)
    if not best_class or class < best_class or (class == best_class and rank < best_rank) then
      best, best_class, best_rank = key, class, rank
    end
  end
  if best == nil then return nil end
  return best, rawget(t, best)
end

---@param t table
---@param key any
---@return any, any
function order.next(t, key)
  check_table(t, "next")
  local walk = walks[t]
  if key == nil then
    walks[t] = nil
    return first(t)
  end
  if not (walk and walk.places[key]) then
    walk = { keys = order.keys(t, key), places = {} }
    for place = 1, #walk.keys do walk.places[walk.keys[place]] = place end
    walks[t] = walk
  end
  for place = walk.places[key] + 1, #walk.keys do
    local value = rawget(t, walk.keys[place])
    if value ~= nil then return walk.keys[place], value end
  end
  walks[t] = nil
  return nil
end

local function less(a, b) return a < b end

---A merge sort, since Lua's own is not stable and picks its pivots by the clock.
---@param list any[]
---@param before? fun(a: any, b: any): boolean
function order.sort(list, before)
  check_table(list, "sort")
  before = before or less
  local count = #list
  local from, to, width = move(list, 1, count, 1, {}), {}, 1
  while width < count do
    for start = 1, count, 2 * width do
      local middle, stop = start + width, start + 2 * width
      if middle > count then middle = count + 1 end
      if stop > count then stop = count + 1 end
      local left, right = start, middle
      for place = start, stop - 1 do
        if right < stop and (left >= middle or before(from[right], from[left])) then
          to[place], right = from[right], right + 1
        else
          to[place], left = from[left], left + 1
        end
      end
    end
    from, to, width = to, from, 2 * width
  end
  move(from, 1, count, 1, list)
end

return order
