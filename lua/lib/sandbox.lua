-- The globals of a script. Each load has its own, and its own library tables, so a failed one leaves no trace.

local asserts = require "lib.asserts"
local native = require "lib.native"
local order = require "lib.order"
local tasks = require "lib.tasks"
local text = require "lib.text"

local sandbox = {}

---All that one load's code shares.
---@class ruleyard.Realm
---@field env table Its globals.
---@field modules table<string, any> What `require` has loaded.
---@field strings table The metatable of strings.
---@field prefabs table<string, { data: table?, build: function? }>
---@field born integer The age of the first thing that it made.

---@type ruleyard.Realm
local current

local MOST_MOVED = 16 * 1000 * 1000
local LOADING = {}

---@param ... table
---@return table
local function joined(...)
  local all = {}
  for _, part in ipairs { ... } do
    for key, value in next, part do all[key] = value end
  end
  return all
end

---@param ok boolean
---@param name string
---@param result any
---@return any
local function note_loaded(ok, name, result)
  if not ok then
    current.modules[name] = nil
    error(result, 0)
  end
  current.modules[name] = result == nil or result
  return current.modules[name]
end

local globals = {
  pairs = order.pairs, next = order.next, tostring = text.tostring,
  log = text.log, print = text.log, warn = text.warn,
  pcall = tasks.pcall, xpcall = tasks.xpcall,
  wait = tasks.wait, wait_for = tasks.wait_for, wait_until = tasks.wait_until, step = tasks.step,
  error = error, ipairs = ipairs, select = select, tonumber = tonumber, type = type, getmetatable = getmetatable,
  rawequal = rawequal, rawget = rawget, rawlen = rawlen, rawset = rawset, _VERSION = _VERSION,
}

---@param name string
---@return any
function globals.require(name)
  local known = current.modules[name]
  if known == LOADING then error("the module `" .. name .. "` requires itself; move what is shared to a third", 2) end
  if known ~= nil then return known end
  local chunk, argument = native.module(name, current.env)
  current.modules[name] = LOADING
  local ok, result = xpcall(chunk, native.capture, argument)
  return note_loaded(ok, name, result)
end

---Takes text only, since a binary chunk can corrupt the interpreter.
---@param chunk string|function
---@param name? string
---@param _ any
---@param env? table
---@return function?, string?
function globals.load(chunk, name, _, env)
  local label = name and "=" .. string.gsub(name, "^[=@]", "") .. " (loaded)"
  local loaded, problem = load(chunk, label, "t", env or current.env)
  if not loaded and native.halted(problem) then error(problem, 0) end
  return loaded, problem
end

---@param t table
---@param meta? table
---@return table
function globals.setmetatable(t, meta)
  if type(meta) == "table" and (rawget(meta, "__gc") ~= nil or rawget(meta, "__mode") ~= nil) then
    error("`__gc` and `__mode` are not allowed, since a run must not depend on the collector; "
      .. "use a `destroy` handler", 2)
  end
  return setmetatable(t, meta)
end

---Does nothing: what the collector does must not show.
---@return integer
function globals.collectgarbage() return 0 end

local libraries = {
  coroutine = tasks.coroutine,
  math = joined(math, native.math),
  os = { clock = native.time, time = function() return math.floor(native.time()) end },
  string = joined(string, { format = text.format }),
  table = joined(table, { sort = order.sort }),
  utf8 = utf8,
  json = native.globals.json,
}
libraries.string.dump = nil

-- These two loop in C, where the time limit cannot reach them.

---@param piece string
---@param count integer
---@param separator? string
---@return string
function libraries.string.rep(piece, count, separator)
  if piece == "" and (separator or "") == "" then return "" end
  return string.rep(piece, count, separator)
end

---@param from table
---@param first integer
---@param last integer
---@param ... any
---@return table
function libraries.table.move(from, first, last, ...)
  if (tonumber(last) or 0) + 0.0 - (tonumber(first) or 0) >= MOST_MOVED then
    error("table.move passes the limit of 16 million values", 2)
  end
  return table.move(from, first, last, ...)
end

for prefix, library in next, joined(libraries, { [""] = globals }) do
  for name, value in next, library do
    if type(value) == "function" and native.age(value) == 0 then order.builtin_names[value] = prefix .. "." .. name end
  end
end

---@param _ any
---@param value any
---@param ... any
---@return any ...
local function plain_assert(_, value, ...)
  if value then return value, ... end
  error(select("#", ...) == 0 and "assertion failed!" or (...), 0)
end

local STRINGS = joined(getmetatable "")

---@param world any The handle of the world.
---@return ruleyard.Realm
function sandbox.open(world)
  local born = native.age {}
  local env = joined(native.globals, globals, { world = world })
  for _, name in ipairs(order.keys(libraries)) do env[name] = joined(libraries[name]) end
  env._G, env.assert = env, setmetatable(joined(asserts), { __call = plain_assert })
  return { env = env, modules = {}, strings = joined(STRINGS, { __index = env.string }), prefabs = {}, born = born }
end

---@param realm ruleyard.Realm
function sandbox.enter(realm)
  current = realm
  debug.setmetatable("", realm.strings)
end

return sandbox
