-- Values as text, with no address in it.

local native = require "lib.native"
local order = require "lib.order"

local type, select, raw_tostring, raw_format = type, select, tostring, string.format
local concat, find, gsub, get_metatable = table.concat, string.find, string.gsub, debug.getmetatable

local text = {}

local HAS_ADDRESS = { table = true, ["function"] = true, thread = true }
local numbers, numbered = setmetatable({}, { __mode = "k" }), 0

---@param value any
---@return string
local function number_of(value)
  if not numbers[value] then numbered, numbers[value] = numbered + 1, numbered + 1 end
  return raw_format("0x%08x", numbers[value])
end

---Has a function that a save has put in the place of another show as that did.
---@param heir function
---@param old function
function text.inherit(heir, old) numbers[heir] = numbers[old] or numbers[heir] end

---@param value any
---@return boolean
local function describes_itself(value)
  local meta = get_metatable(value)
  return meta ~= nil and rawget(meta, "__tostring") ~= nil
end

---Numbers tables and functions in the order in which they are first shown.
---@param value any
---@return string
function text.tostring(value)
  if not HAS_ADDRESS[type(value)] or describes_itself(value) then return raw_tostring(value) end
  return type(value) .. ": " .. number_of(value)
end

---@param pattern string
---@param ... any
---@return string
local function format_safely(pattern, ...)
  local arguments, place = table.pack(...), 0
  pattern = gsub(pattern, "%%([-+ #%d.]*)(.)", function(flags, letter)
    if letter == "%" then return nil end
    place = place + 1
    local value = arguments[place]
    if letter == "p" then
      arguments[place] = HAS_ADDRESS[type(value)] and number_of(value) or "(null)"
      return "%" .. flags .. "s"
    end
    if letter == "s" and HAS_ADDRESS[type(value)] then arguments[place] = text.tostring(value) end
  end)
  return raw_format(pattern, table.unpack(arguments, 1, arguments.n))
end

---@param pattern string
---@param ... any
---@return string
function text.format(pattern, ...)
  if type(pattern) ~= "string" then return raw_format(pattern, ...) end
  if find(pattern, "%%[-+ #%d.]*p") then return format_safely(pattern, ...) end
  for place = 1, select("#", ...) do
    if HAS_ADDRESS[type((select(place, ...)))] then return format_safely(pattern, ...) end
  end
  return raw_format(pattern, ...)
end

local MOST_SHOWN, DEEPEST_SHOWN = 200, 6

---A value as it would be written in a script. A long table is cut short.
---@param value any
---@param state? { left: integer, depth: integer, open: table<table, boolean> }
---@return string
function text.show(value, state)
  local kind = type(value)
  if kind == "string" then return (gsub(raw_format("%q", value), "\\\n", "\\n")) end
  if kind == "function" or kind == "thread" then return kind end
  if kind ~= "table" or describes_itself(value) then return raw_tostring(value) end
  state = state or { left = MOST_SHOWN, depth = 0, open = {} }
  if state.open[value] or state.depth >= DEEPEST_SHOWN then return "{…}" end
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
  for place = 1, select("#", ...) do
    local value = pieces[place]
    pieces[place] = type(value) == "string" and value or text.show(value)
  end
  return concat(pieces, " ")
end

---@param ... any
function text.log(...) native.log(text.line(...)) end

---@param ... any
function text.warn(...) native.log(text.line(...), true) end

return text
