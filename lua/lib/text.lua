-- Values as text, with no address in it.

local native = require "lib.native"
local order = require "lib.order"

local type, select, raw_tostring, raw_format = type, select, tostring, string.format
local concat, get_metatable = table.concat, debug.getmetatable

local find, gsub = native.patterns.find, native.substituter(function(t, key) return t[key] end)

local text = { find = find, gsub = gsub, gmatch = native.patterns.gmatch }

---@param value any
---@return boolean
local function describes_itself(value)
  local meta = get_metatable(value)
  return meta ~= nil and rawget(meta, "__tostring") ~= nil
end

local MAX_SHOWN, MAX_DEPTH = 200, 6

---A value as it would be written in a script. A long table is cut short.
---@param value any
---@param state? { left: integer, depth: integer, open: table<table, boolean> }
---@return string
function text.show(value, state)
  local kind = type(value)
  if kind == "string" then return (gsub(raw_format("%q", value), "\\\n", "\\n")) end
  if kind == "function" or kind == "thread" then return kind end
  if kind ~= "table" or describes_itself(value) then return raw_tostring(value) end
  state = state or { left = MAX_SHOWN, depth = 0, open = {} }
  if state.open[value] or state.depth >= MAX_DEPTH then return "{…}" end
  state.open[value], state.depth = true, state.depth + 1
  local pieces = {}
  for key, item in order.pairs(value) do
    state.left = state.left - 1
    if state.left < 0 then
      pieces[#pieces + 1] = "…"
      break
    end
    local is_name = type(key) == "string" and find(key, "^[%a_][%w_]*$")
    local label = key == #pieces + 1 and "" or (is_name and key or "[" .. text.show(key, state) .. "]") .. " = "
    pieces[#pieces + 1] = label .. text.show(item, state)
  end
  state.open[value], state.depth = nil, state.depth - 1
  return #pieces == 0 and "{}" or "{ " .. concat(pieces, ", ") .. " }"
end

---@param ... any
---@return string
function text.line(...)
  local pieces = { ... }
  for index = 1, select("#", ...) do
    local value = pieces[index]
    pieces[index] = type(value) == "string" and value or text.show(value)
  end
  return concat(pieces, " ")
end

---@param ... any
function text.log(...) native.log(text.line(...)) end

---@param ... any
function text.warn(...) native.warn(text.line(...)) end

return text
