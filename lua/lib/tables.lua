-- Tables that the bindings hand out, copy and let go of.

local tables = {}

---@type table<table, table>
local contents = setmetatable({}, { __mode = "k" })

local FROZEN = { __metatable = "frozen" }

function FROZEN.__index(view, key) return contents[view][key] end

function FROZEN.__len(view) return #contents[view] end

function FROZEN.__pairs(view) return require("lib.order").pairs(contents[view]) end

function FROZEN.__newindex(_, key)
  error("writing `" .. tostring(key) .. "` of this copy would change nothing; assign the whole option instead", 2)
end

---A view of `t` that refuses writes.
---@param t table
---@return table
function tables.freeze(t)
  local view = setmetatable({}, FROZEN)
  contents[view] = t
  return view
end

---@param t table
---@return table
function tables.thaw(t) return contents[t] or t end

---@param value any
---@return boolean
local function is_plain(value) return type(value) == "table" and debug.getmetatable(value) == nil end

---@param value any
---@param copies table<table, table>
---@return any
local function copy(value, copies)
  if not is_plain(value) then return value end
  if copies[value] then return copies[value] end
  local twin = {}
  copies[value] = twin
  for _, key in ipairs(require("lib.order").keys(value)) do twin[key] = copy(value[key], copies) end
  return twin
end

---@param under table
---@param over table
local function lay_over(under, over)
  for key, value in next, over do
    if is_plain(value) and is_plain(under[key]) and value[1] == nil and under[key][1] == nil then
      lay_over(under[key], value)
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
  local data = {}
  for key, value in next, copy(prefab or data, {}) do data[key] = value end
  lay_over(data, spawn or {})
  return setmetatable(data, debug.getmetatable(spawn) or debug.getmetatable(prefab))
end

---Lets go of the handles of things that have gone, and returns the places of those that a script still holds.
---@param handles table<integer, any>
---@param shelves table<integer, any>[] What else is kept by place.
---@param links table<integer, integer[]> For each place to let go of, the places that can be reached from it.
---@return table<integer, boolean>
function tables.let_go(handles, shelves, links)
  local belongings, held = setmetatable({}, { __mode = "k" }), setmetatable({}, { __mode = "v" })
  local function pack(place)
    local kept = { reached = {} }
    for i, other in ipairs(links[place]) do kept.reached[i] = handles[other] or held[other] end
    for i, shelf in ipairs(shelves) do kept[i], shelf[place] = shelf[place], nil end
    belongings[handles[place]], held[place] = kept, handles[place]
  end
  for place in next, links do
    if handles[place] then pack(place) end
  end
  for place in next, links do handles[place] = nil end
  collectgarbage()
  local wanted = {}
  for place, handle in next, held do
    handles[place], wanted[place] = handle, true
    for i, shelf in ipairs(shelves) do shelf[place] = belongings[handle][i] end
  end
  return wanted
end

return tables
